"""The part of a method that chooses the years in which to count a name."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import ClassVar, Protocol

from gibench.adapters.base import Adapter
from gibench.errors import InputError
from gibench.lazy import np, pd
from gibench.names.lookup import predictions
from gibench.records import Prediction

BIRTH = "birth"
_NOT_COVERED = Prediction.abstain("born outside the table's years")


class Engine(Protocol):
    def p_female(self, names: pd.Series, first: np.ndarray, last: np.ndarray) -> np.ndarray: ...


@dataclass
class ByYear(Adapter):
    """A method that counts the women and men who bore a name. `load` sets `_engine`.

    `years` is a year, an inclusive range such as 1990-2000, or `birth` for each row's own year.
    """

    years: str = ""

    table_years: ClassVar[tuple[int, int]]
    default_years: ClassVar[tuple[int, int]]

    def __post_init__(self) -> None:
        self._engine: Engine
        self.years = str(self.years).strip() or "{}-{}".format(*self.default_years)
        self.needs = ("given_name", "birth_year") if self.years == BIRTH else ("given_name",)
        self._range = self.default_years if self.years == BIRTH else self._read_years()

    def predict(self, batch: pd.DataFrame) -> list[Prediction]:
        first, last = (np.full(len(batch), year) for year in self._range)
        covered = np.ones(len(batch), bool)
        if self.years == BIRTH:
            born = np.floor(pd.to_numeric(batch["birth_year"], errors="coerce").astype(float))
            known = born.between(*self.table_years).to_numpy()
            first[known] = last[known] = born[known]
            covered = known | born.isna().to_numpy()
        answers = predictions(self._engine.p_female(batch["given_name"], first, last))
        for row in np.flatnonzero(~covered):
            answers[row] = _NOT_COVERED
        return answers

    def _read_years(self) -> tuple[int, int]:
        match = re.fullmatch(r"(\d{4})(?:\s*[-–:]\s*(\d{4}))?", self.years)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise InputError(
                f"The setting years of {self.name} must be a year, a range such as 1900-1910 with "
                f"the earlier year first, or {BIRTH}, not {self.years!r}."
            )
        earliest, latest = self.table_years
        first, last = max(int(match[1]), earliest), min(int(match[2] or match[1]), latest)
        if first > last:
            raise InputError(f"{self.name} covers {earliest}-{latest}, not {self.years}.")
        return first, last
