"""What the image subgroups share: the measurements, and GESIS's rule of single faces only."""

from __future__ import annotations

from collections.abc import Mapping

from gibench.faces.measurements import LIKELY_FACE, FaceMeasurements, measurements
from gibench.faces.siglip import SiglipEmbedding, logits
from gibench.lazy import np, pd

MEASURED = FaceMeasurements()
EMBEDDED = SiglipEmbedding()

SEVERAL_FACES = "several faces"
_SURE_FACE = 0.6


def measured(rows: pd.DataFrame) -> pd.DataFrame:
    """The `measurements`, with `single` and `multiple`. Where in doubt, both are false."""
    faces = measurements(rows[MEASURED.name])
    second = faces["second_face"]
    return faces.assign(single=second < LIKELY_FACE, multiple=second >= _SURE_FACE)


def likeness(rows: pd.DataFrame, *endings: str) -> np.ndarray:
    """SigLIP's log-odds for each image (a row) of "a photo of a person" with each ending."""
    prompts = [f"a photo of a person {ending}".strip() for ending in endings]
    return logits(np.stack(rows[EMBEDDED.name].tolist()), prompts)


def first_true(conditions: Mapping[str, pd.Series | np.ndarray]) -> pd.Series:
    """Each row's subgroup: the first whose condition holds, if any."""
    codes = np.select(list(conditions.values()), list(range(len(conditions))), -1)
    return pd.Series(pd.Categorical.from_codes(codes, list(conditions)))


def of_single_faces(
    faces: pd.DataFrame, conditions: Mapping[str, pd.Series | np.ndarray]
) -> pd.Series:
    """As `first_true`, but images with several faces form a subgroup of their own."""
    singles = {subgroup: faces["single"] & holds for subgroup, holds in conditions.items()}
    return first_true({**singles, SEVERAL_FACES: faces["multiple"]})
