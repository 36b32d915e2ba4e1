"""Whether the given name has letters beyond A to Z."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups._names import first_match
from gibench.subgroups.base import Subgroup

_PATTERNS = {
    "not Latin": r"^\PL*[^\PL\p{Latin}\p{Lm}]",
    "with": r"[^\P{Latin}A-Za-z]|\p{Latin}\pM",
    "without": r"[A-Za-z]",
}


class Diacritics(Subgroup):
    """Whether a given name in Latin script has accents or other letters beyond A to Z."""

    name = "diacritics"
    title = "Diacritics"
    needs = ("given_name",)
    order = ("without", "with", "not Latin")

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        return first_match(rows["given_name"], _PATTERNS, self.order)
