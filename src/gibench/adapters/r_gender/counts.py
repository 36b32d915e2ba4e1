"""The algorithm of R's `gender` 0.6.0, for many names and ranges of years at once."""

from __future__ import annotations

from gibench.lazy import np, pa, pc, pd

_YEARS = 4096


def index_counts(counts: pd.DataFrame) -> pa.Table:
    """Arrange the columns name, year, female and male for `Counts`."""
    counts = counts.dropna(subset=["name", "year"])
    codes, names = pd.factorize(counts["name"].astype("str"))
    keys = codes * _YEARS + counts["year"].to_numpy(np.int64)
    order = np.argsort(keys, kind="stable")
    columns = {"key": keys[order]}
    for sex in ("female", "male"):
        births = counts[sex].to_numpy(float, na_value=0)
        columns[sex] = np.r_[0, births[order].cumsum()]
        columns[f"all_{sex}"] = np.r_[0, np.bincount(keys % _YEARS, births, _YEARS).cumsum()]
    # The arrays differ in length, so each is the single cell of a list column.
    arrays = {"name": pa.array(names.tolist(), pa.string())}
    arrays |= {column: pa.array(values) for column, values in columns.items()}
    return pa.table({k: pa.ListArray.from_arrays([0, len(v)], v) for k, v in arrays.items()})


class Counts:
    """Running totals of births, ordered by name and year, so that any range is one subtraction.

    `correct_skew` weights the sexes as if as many girls as boys had been counted in those years.
    """

    def __init__(self, table: pa.Table, *, correct_skew: bool) -> None:
        self._names = table["name"][0].values
        self._keys, self._female, self._male, self._all_female, self._all_male = (
            table[column][0].values.to_numpy()
            for column in ("key", "female", "male", "all_female", "all_male")
        )
        self._correct_skew = correct_skew

    def p_female(self, names: pd.Series, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Each name's female share from its first year to its last; NaN if no one bore it."""
        lower = pc.utf8_lower(pa.array(names.astype("str").array)).cast(pa.string())
        codes = pc.index_in(lower, self._names).fill_null(-1).to_numpy().astype(np.int64)
        start = self._keys.searchsorted(codes * _YEARS + first)
        stop = self._keys.searchsorted(codes * _YEARS + last + 1)
        female = self._female[stop] - self._female[start]
        male = self._male[stop] - self._male[start]
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._correct_skew:
                all_female = self._all_female[last + 1] - self._all_female[first]
                all_male = self._all_male[last + 1] - self._all_male[first]
                ratio = all_female / (all_male + all_female)
                female, male = female * (0.5 / ratio), male * (0.5 / (1 - ratio))
            return round_like_r(female / (male + female))


def round_like_r(shares: np.ndarray) -> np.ndarray:
    """R 4's `round(x, 4)`: the nearer neighbour in floating point, or the even one of a tie.

    NumPy and Python each differ from it on shares such as 1/160.
    """
    scaled = shares * 1e4
    down, up = np.floor(scaled) / 1e4, np.ceil(scaled) / 1e4
    below, above = shares - down, up - shares
    return np.where((below < above) | ((below == above) & (np.floor(scaled) % 2 == 0)), down, up)
