"""Charts as plain data, so that they can be cached and drawn in another process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

WIDTH = 5.2
"""In inches, as are the heights: about the text width of a journal's page."""


@dataclass(frozen=True)
class Series:
    """Points, and the intervals of `y`, as lists of floats. `style` picks colour and marker."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    style: int = 0


@dataclass(frozen=True)
class Plot:
    """Shares, which are shown as percentages.

    In an `intervals` plot, each `x` is an index into `rows`, and `y` runs across the page. In a
    `points` plot, `x` is a positive quantity on a logarithmic axis.
    """

    kind: Literal["intervals", "lines", "points"]
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    rows: Sequence[str] = ()
    diagonal: bool = False

    @property
    def axes_height(self) -> float:
        if self.kind != "intervals":
            return 2.3
        return len(self.rows) * (0.2 + 0.06 * len(self.series)) + 0.1

    @property
    def legend_columns(self) -> int:
        widths = sorted((len(series.label) + 6 for series in self.series), reverse=True)
        return next((columns for columns in (3, 2) if sum(widths[:columns]) <= 74), 1)

    @property
    def legend_height(self) -> float:
        return 0.2 * -(-len(self.series) // self.legend_columns)

    @property
    def height(self) -> float:
        return self.axes_height + self.legend_height + 0.7
