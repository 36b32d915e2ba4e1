import numpy as np
import pytest
from PIL import Image

from gibench.errors import InputError
from gibench.faces.degradations import LEVELS, STRENGTHS, Degradation, Face, parse_degradations
from tests.adapters.portraits import portrait

FACE = Face(135 + 138j, 135 + 164j, 110)


@pytest.mark.parametrize("kind", STRENGTHS)
def test_each_level_changes_more_than_the_last_and_leaves_the_original_alone(kind):
    before = np.asarray(portrait()).astype(int)
    copies = [Degradation(kind, level).apply(portrait(), FACE, 0) for level in LEVELS]
    easy, medium, hard = (abs(np.asarray(copy) - before).mean() for copy in copies)
    assert 0 < easy < medium < hard
    assert (np.asarray(portrait()) == before).all()


def test_noise_has_its_stated_deviation_and_follows_the_seed():
    grey = Image.new("RGB", (100, 100), (128, 128, 128))
    first, again, other = (Degradation("noise", "medium").apply(grey, None, s) for s in (1, 1, 2))
    assert np.std(first) == pytest.approx(25, rel=0.03)
    assert first == again != other


def test_posterisation_leaves_evenly_spaced_values():
    ramp = Image.linear_gradient("L").convert("RGB")
    copy = Degradation("posterisation", "hard").apply(ramp, None, 0)
    assert np.unique(copy).tolist() == [0, 128, 255]


def test_kinds_and_levels_are_read_as_people_type_them():
    assert len(parse_degradations(["all", "blur"])) == 15
    asked = parse_degradations(["Posterization:hard, blur:easy"])
    assert list(map(str, asked)) == ["blur (easy)", "posterisation (hard)"]


@pytest.mark.parametrize(("typed", "hint"), [("blurr", "'blur'"), ("blur:3", "easy, medium, hard")])
def test_a_mistyped_degradation_lists_the_choices(typed, hint):
    with pytest.raises(InputError, match=hint):
        parse_degradations([typed])
