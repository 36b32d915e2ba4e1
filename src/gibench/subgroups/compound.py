"""Whether the given name has several parts."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._names import first_match
from gibench.subgroups.base import Subgroup

_PATTERNS = {"hyphenated": r"[\pL\pM]\p{Pd}\pL", "several names": r"\S\s+\S", "simple": r"\pL"}


class Compound(Subgroup):
    """Whether the given name is simple, hyphenated or several names. Several are seen only
    where given names are kept apart from the surname.
    """

    name = "compound"
    title = "Compound names"
    needs = ("given_name",)
    order = ("simple", "hyphenated", "several names")

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        return first_match(rows["given_name"], _PATTERNS, self.order)
