"""Drawing plots with matplotlib. `charts` runs this module as a process of its own.

Sizes are set by hand, because matplotlib's automatic layouts draw each figure twice.
"""

import io
import os
import pickle
import sys
import warnings
from math import ceil, floor, log10
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends import backend_svg  # noqa: F401  Loaded while waiting for the plots.
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gibench.reports.plots import WIDTH, Plot, Series

# Okabe and Ito's palette without its yellow. Markers and dashes also tell series apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_MARKERS = "osD^vPX<"
_DASHES = ("-", "--", ":")
_STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["Inter", "Helvetica", "Arial", "DejaVu Sans"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gibench",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#999999",
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.6,
    "xtick.bottom": False,
    "ytick.left": False,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(plot: Plot, file_format: str) -> bytes:
    figure = Figure(figsize=(WIDTH, plot.height))
    rows = [_two_lines(_label(row, 56)) for row in plot.rows]
    left = 0.2 + 0.072 * max(map(len, "\n".join(rows).split("\n"))) if rows else 0.7
    box = (left, plot.legend_height + 0.58, WIDTH - left - 0.25, plot.axes_height)
    axes = figure.add_axes(tuple(np.divide(box, (WIDTH, plot.height) * 2)))
    if plot.kind == "intervals":
        _intervals(axes, plot, rows)
    else:
        _scatter(axes, plot)
    labels = [_label(series.label, 64) for series in plot.series]
    handles = [line for line in axes.lines if line.get_label() == "series"]
    figure.legend(handles, labels, loc="lower center", ncols=plot.legend_columns, borderpad=0)
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=300, metadata=_UNDATED.get(file_format))
    return file.getvalue()


def _intervals(axes: Axes, plot: Plot, rows: list[str]) -> None:
    for position, series in enumerate(plot.series):
        offset = (position - (len(plot.series) - 1) / 2) * 0.22
        y, look = np.add(series.x, offset), _look(series)
        look["linestyle"] = ""
        if series.low:
            axes.plot(*_bars(y, series)[::-1], color=look["color"])
        axes.plot(series.y, y, **look)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_yticks(np.arange(len(rows) - 1) + 0.5, minor=True)
    axes.grid(False, axis="y")
    axes.grid(True, axis="y", which="minor")
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=plot.y_label)
    axes.set_xlim(left=-0.01 * axes.get_xlim()[1])
    _percentages(axes.xaxis)


def _scatter(axes: Axes, plot: Plot) -> None:
    if plot.diagonal:
        axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle="--")
    for series in plot.series:
        look = _look(series)
        x = np.log10(series.x) if plot.kind == "points" else np.asarray(series.x)
        if series.low and len(x) > 12:
            axes.fill_between(x, series.low, series.high, color=look["color"], alpha=0.13, lw=0)
        elif series.low:
            axes.plot(*_bars(x, series), color=look["color"], linewidth=0.8, alpha=0.6)
        if plot.kind == "points":
            look |= {"linestyle": "", "markersize": 6.5}
        elif plot.diagonal:  # A line across the bins that are left out would look calibrated.
            look["linestyle"] = ""
        axes.plot(x, series.y, markevery=ceil(len(x) / 12), **look)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    _percentages(axes.yaxis)
    if plot.kind == "lines":
        _percentages(axes.xaxis)
        return
    powers = [log10(x) for series in plot.series for x in series.x]
    ticks = range(floor(min(powers) - 0.05), ceil(max(powers) + 0.05) + 1)
    axes.set_xticks(ticks, [_magnitude(power) for power in ticks])


def _bars(positions: np.ndarray, series: Series) -> tuple[np.ndarray, np.ndarray]:
    """All the intervals of a series as one broken line, which is far cheaper than `errorbar`."""
    ends = np.column_stack([series.low, series.high, np.full(len(positions), np.nan)])
    return np.repeat(positions, 3), ends.ravel()


def _look(series: Series) -> dict[str, Any]:
    round_, colour = divmod(series.style, len(_COLOURS))
    return {
        "label": "series",
        "color": _COLOURS[colour],
        "marker": _MARKERS[series.style % len(_MARKERS)],
        "linestyle": _DASHES[round_ % len(_DASHES)],
    }


def _percentages(axis: mpl.axis.Axis) -> None:
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(_percentage))


def _percentage(share: float, _position: int) -> str:
    return f"{round(100 * share, 4):g}%" if -1e-9 < share < 1 + 1e-9 else ""


def _magnitude(power: int) -> str:
    if power < 3:
        return f"{10.0**power:g}"
    thousands = min(power // 3, 3)
    return f"{10 ** (power - 3 * thousands)}{' kMG'[thousands]}"


def _label(text: str, width: int) -> str:
    """Shorten in the middle, as settings differ at the end. XML cannot hold control characters."""
    text = "".join(character if character.isprintable() else " " for character in text)
    half = width // 2
    return text if len(text) <= width else f"{text[: half - 1]}…{text[-half:]}"


def _two_lines(text: str) -> str:
    """Break a long label after the punctuation that is nearest its middle."""
    if len(text) <= 28:
        return text
    middle = len(text) // 2
    breaks = [i + 1 for i in range(middle - 7, middle + 7) if text[i] in " :,=+/"]
    cut = min(breaks, key=lambda i: abs(i - middle), default=middle)
    return f"{text[:cut].rstrip()}\n{text[cut:]}"


def main() -> None:
    """Read plots and a file format from standard input, and write back the files."""
    mpl.rcdefaults()
    mpl.rcParams.update(_STYLE)
    warnings.filterwarnings("ignore", "Glyph .* missing")  # An SVG's viewer supplies the fonts.
    plots, file_format = pickle.load(sys.stdin.buffer)
    pickle.dump([draw(plot, file_format) for plot in plots], sys.stdout.buffer)
    sys.stdout.buffer.flush()
    os._exit(0)  # The caller is waiting, and unloading matplotlib is slow.


if __name__ == "__main__":
    main()
