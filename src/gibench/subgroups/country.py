"""The country, where a data set gives one."""

from __future__ import annotations

from gibench.lazy import pd
from gibench.subgroups.base import Subgroup


class Country(Subgroup):
    """The data set's country column, as written."""

    name = "country"
    title = "Country"
    source = "labels"
    needs = ("country",)

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        return rows["country"]
