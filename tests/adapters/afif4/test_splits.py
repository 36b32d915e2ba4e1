import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibench.adapters.afif4.splits import PAPER_SHARES, split
from gibench.errors import InputError


def test_the_papers_split_is_75_15_10_of_each_gender():
    signs = np.repeat([1, -1], [200, 100])
    parts = split(pd.Series(range(300)), signs, PAPER_SHARES, 0)
    assert [(signs[rows] > 0).sum() for rows in parts] == [150, 30, 20]
    assert [(signs[rows] < 0).sum() for rows in parts] == [75, 15, 10]


@given(st.lists(st.integers(1, 50), min_size=20, max_size=60), st.integers(0, 99))
def test_every_row_is_in_one_part_with_its_person_and_both_genders(images, seed):
    people = np.random.default_rng(seed).permutation(np.arange(len(images)).repeat(images))
    signs = people % 2 * 2 - 1
    parts = split(pd.Series(people), signs, PAPER_SHARES, seed)
    assert sorted(np.concatenate(parts)) == list(range(len(people)))
    assert sum(len(set(people[rows])) for rows in parts) == len(images)
    assert all(set(signs[rows]) == {1, -1} for rows in parts)


def test_too_few_people_are_refused_however_many_their_images():
    people = pd.Series([*range(20), *[20, 21] * 50])
    with pytest.raises(InputError, match=r"at least 10 women.*2 women"):
        split(people, np.where(people < 20, 1, -1), PAPER_SHARES, 0)
