"""The interface that every method implements."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from gibench.lazy import pd
from gibench.plugin import Computation
from gibench.records import Prediction
from gibench.registry import Registry


class Adapter(Computation):
    """A gender-inference tool behind one `predict`. A subclass needs `name`, `needs` and that.

    `given_name` is the prepared given name, and `name` the full name as written. Missing text
    arrives as "". An adapter never sees the label of a row that it is asked about.
    """

    training_data: str = ""
    """What the tool was built from, in words."""
    trained_on: tuple[str, ...] = ()
    """The data sets on which its results are flagged, and win no ranking."""
    probably_trained_on: tuple[str, ...] = ()
    recorded_in: str = ""
    """The study that recorded these answers, if the adapter replays them and runs no tool."""
    parts: tuple[str, ...] = ()
    """Methods whose answers this one builds on.

    Each arrives as a column under its text here: the probability of female, 0 or 1 from a method
    that gives none, and NaN where it gave no answer.
    """

    def predict(self, batch: pd.DataFrame) -> Sequence[Prediction]:
        """Return one prediction for each row, in order."""
        raise NotImplementedError

    def vocabulary(self) -> Collection[str] | None:
        """The given names that the loaded tool knows, if it is particular about their spelling.

        With parsed names, the runner then asks for "Anaïs" where the data say "Anais".
        """
        return None

    def fit(self, batch: pd.DataFrame, labels: pd.Series, seed: int) -> None:
        """Learn from labelled rows, after `load`. Defining this makes a method trainable.

        `labels` holds "female" or "male". The batch also has `person`, for splitting it further.
        A training set need not fit in memory, so `image` holds `Picture`s: call their `open`.
        """
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write what `fit` learned, in files that run no code when they are read."""
        raise NotImplementedError

    def restore(self, folder: Path) -> None:
        """Read what `save` wrote, after `load`."""
        raise NotImplementedError

    @classmethod
    def trainable(cls) -> bool:
        return cls.fit is not Adapter.fit


ADAPTERS = Registry(Adapter, "gibench.adapters", "method")
