"""The two data sets of the GESIS benchmark that have no public copy, each read as a table."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gibench.assets import Asset
from gibench.datasets.base import Dataset
from gibench.datasets.table import Table
from gibench.errors import InputError
from gibench.lazy import np, pd
from gibench.records import UNKNOWN, Samples
from gibench.tables import column_key, first_row, read_numbers

_CONFIDENT = 0.8
_PROFILE = ("screen_name", "description", "lang", "confidence")


def _table(name: str) -> Asset:
    how = "make a table with the columns name, image and gender from your copy"
    return Asset(name=name, file=f"{name}.csv", how=how)


class Scholar(Dataset):
    """1,854 scientists with a name and a photograph, from the GESIS benchmark."""

    name = "scholar"
    title = "Scholar"
    licence = "Not published"
    citation = "The GESIS benchmark of gender inference methods."
    labelled_by = "The makers of the copy that you supply."
    provides = ("name", "image")
    assets = (_table(name),)

    def load(self) -> Samples:
        return Table(self.assets[0].path()).load()


@dataclass
class Twitter(Dataset):
    """3,326 Twitter profiles with a display name and a picture, from the GESIS benchmark.

    A label whose confidence is under `min_confidence` counts as unknown.
    """

    name = "twitter"
    title = "Twitter"
    licence = "Not published"
    citation = Scholar.citation
    labelled_by = "Crowd workers; `confidence` is how far they agreed."
    label_meaning = "Gender as other people perceived it in a profile."
    provides = ("name", "image", "screen_name", "description", "lang")
    assets = (_table(name),)

    min_confidence: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError("The min_confidence of twitter must lie between 0 and 1.")

    def load(self) -> Samples:
        samples = Table(self.assets[0].path(), labels={"brand": UNKNOWN}).load()
        usual = {column_key(column): column for column in _PROFILE}
        frame = samples.frame.rename(columns=lambda c: usual.get(column_key(c), c))
        if "confidence" not in frame:
            if self.min_confidence:
                raise InputError("min_confidence needs a column called confidence in twitter.csv.")
            return replace(samples, frame=frame)

        confidence = read_numbers(frame["confidence"], "the column 'confidence'")
        if (outside := (confidence < 0) | (confidence > 1)).any():
            place = first_row(outside, True)
            raise InputError(f"In {place} of twitter.csv, confidence is not between 0 and 1.")
        bands = [f"under {_CONFIDENT}", f"{_CONFIDENT} or more"]
        frame["label_confidence"] = pd.cut(
            confidence, [0, _CONFIDENT, np.inf], right=False, labels=bands
        )
        notes = samples.notes
        if (doubtful := confidence < self.min_confidence).any():
            frame["gender"] = frame["gender"].mask(doubtful, UNKNOWN)
            count, least = doubtful.sum(), self.min_confidence
            notes += (f"{count:,} labels with a confidence under {least} count as unknown.",)
        return Samples(frame, ("label_confidence",), notes)
