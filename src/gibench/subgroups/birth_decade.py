"""The decade of birth."""

from __future__ import annotations

from gibench.lazy import np, pd
from gibench.subgroups.base import Subgroup

_FIRST = 1800


class BirthDecade(Subgroup):
    """The decade of the year of birth that the data set gives."""

    name = "birth_decade"
    title = "Birth decade"
    source = "labels"
    needs = ("birth_year",)
    order = (f"before {_FIRST}",)

    def assign(self, rows: pd.DataFrame) -> pd.Series:
        years = rows["birth_year"].to_numpy(float, na_value=np.nan)
        codes, decades = pd.factorize(np.floor(np.maximum(years, _FIRST - 1) / 10))
        names = [f"{d:.0f}0s" if d * 10 >= _FIRST else self.order[0] for d in decades]
        return pd.Series(pd.Categorical.from_codes(codes, names))
