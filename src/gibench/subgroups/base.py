"""The interface that every way of slicing a data set implements."""

from __future__ import annotations

from collections.abc import Sequence

from gibench.lazy import pd
from gibench.plugin import Consumer
from gibench.records import Source
from gibench.registry import Registry


class Subgroup(Consumer):
    """A category, such as pose, that puts each row in one subgroup, such as side or front.

    A subclass needs `name`, `assign`, and `needs` or `features`. Costly work belongs in a
    `Feature`, which runs in workers and is cached.
    """

    source: Source = "measured"
    order: tuple[str, ...] = ()
    """Its subgroups, in their natural order."""

    def assign(self, rows: pd.DataFrame) -> Sequence[str | None] | pd.Series:
        """Return each row's subgroup, in order, or None where it cannot be judged."""
        raise NotImplementedError


SUBGROUPS = Registry(Subgroup, "gibench.subgroups", "subgroup")
