"""The few kinds of mark that all charts are made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from probkit.base import limits
from probkit.base.text import printable
from probkit.charts.canvas import BAD_TO_GOOD, FAINT, INK, ROW, SERIES, WIDTH, shortened, width_of
from probkit.charts.labels import Label, Labels
from probkit.engine.arrays import Array
from probkit.language import Words

_MARKERS = "osD^vP*X"
_DASHES = ("-", "--", ":", "-.")


class Series(NamedTuple):
    name: str
    values: Array
    colour: str
    ends: tuple[Array, Array] | None = None  # of simulated values' intervals


def colour_at(position: int) -> str:
    return SERIES[position % len(SERIES)]


def scale_of(count: int, colours: Sequence[str] = BAD_TO_GOOD) -> list[Any]:
    """``count`` colours along a scale."""
    return list(LinearSegmentedColormap.from_list("", colours)(np.linspace(0, 1, count) if count > 1 else [0.0]))


def rows_height(count: int, each: float = ROW) -> float:
    limits.CHART_ROWS.check(count, "Chart fewer rows.")
    return max(count * each, 0.5)


def swatches(series: Sequence[Series]) -> list[tuple[Artist, str]]:
    return [(Patch(facecolor=one.colour), one.name) for one in series]


def markers(series: Sequence[Series]) -> list[tuple[Artist, str]]:
    return [(Line2D([], [], **_dot(one, at)), one.name) for at, one in enumerate(series)]


def strokes(series: Sequence[Series]) -> list[tuple[Artist, str]]:
    limits.CHART_ROWS.check(10 * len(series), "A line counts ten times. Chart fewer rows, or one column=.")
    return [(Line2D([], [], color=one.colour, linestyle=_dash(at)), one.name) for at, one in enumerate(series)]


def _dot(series: Series, position: int) -> dict[str, Any]:
    return {"color": series.colour, "marker": _MARKERS[position % len(_MARKERS)], "markersize": 4.5, "linestyle": ""}


def _dash(position: int) -> Any:
    return _DASHES[(position + position // len(SERIES)) % len(_DASHES)]


def scale_axis(
    axis: Axis, words: Words, label: str = "", *, percent: bool = True, points: bool = False, ticks: int = 5
) -> None:
    """With ``points``, the figures are changes in a chance."""
    unit = "report.short_points" if points else "format.percent"

    def text(value: float, _: int) -> str:
        shown = round(100 * value if percent else value, 8)
        number = words.number(shown, len(f"{shown:.8f}".rstrip("0").split(".")[1]))
        return words(unit, value=number) if percent else number

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(text))
    axis.grid(True)
    if label:
        axis.set_label_text(printable(label))


def count_axis(axis: Axis, words: Words, label: str) -> None:
    scale_axis(axis, words, label, percent=False)
    axis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axis.grid(False)


def _ink_on(colour: Any) -> str:
    return INK if np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) > 0.56 else "white"


def _boxes(ax: Axes, rows: Array, starts: Array, ends: Array, thick: float, colour: Any) -> None:
    top, bottom = rows - thick / 2, rows + thick / 2
    corners = np.array([(starts, top), (ends, top), (ends, bottom), (starts, bottom)]).transpose(2, 0, 1)
    ax.add_collection(PolyCollection(list(corners), facecolors=colour, linewidths=0), autolim=False)


def stacked(ax: Axes, series: Sequence[Series], words: Words, span: tuple[float, float] | None = None) -> None:
    """Shares laid end to end in each row. Without a ``span`` they add up to 100 %, and with one they are changes."""
    low, high = span or (0, 1)
    rows = np.arange(len(series[0].values))
    rights, lefts = np.zeros(len(rows)), np.zeros(len(rows))
    room = 0.2 / (ax.get_position().width * WIDTH) * (high - low)
    labels: list[Label] = []
    for one in series:
        values = np.nan_to_num(one.values)
        starts = np.where(values >= 0, rights, lefts)
        _boxes(ax, rows, starts, starts + values, 0.8, one.colour)
        middles, ink = starts + values / 2, _ink_on(one.colour)
        labels += [Label(middles[row], row, words.share(values[row], 0), ink) for row in rows[np.abs(values) >= room]]
        rights, lefts = rights + np.maximum(values, 0), lefts + np.minimum(values, 0)
    ax.add_artist(Labels(ax, labels, size=7))
    ax.set_xlim(low, high)
    scale_axis(ax.xaxis, words, points=span is not None, ticks=4)


def _figure(value: float, words: Words, percent: bool, points: bool) -> str:
    if points:
        return words("report.short_points", value=words.number(100 * value, 1))
    return words.percent(value) if percent else words.number(value)


def bars(ax: Axes, series: Sequence[Series], words: Words, *, percent: bool = True, points: bool = False) -> None:
    """One bar per series in each row, with its figure."""
    thick, known = 0.8 / len(series), np.nan_to_num([one.values for one in series])
    for position, one in enumerate(series):
        rows = np.arange(len(one.values)) - 0.4 + thick * (position + 0.5)
        _boxes(ax, rows, 0 * rows, known[position], 0.92 * thick, one.colour)
        if one.ends:
            ax.hlines(rows, *one.ends, color=INK, linewidth=0.8)
        for row, value, end in zip(rows, one.values, one.ends[1] if one.ends else known[position], strict=True):
            text = "" if np.isnan(value) else _figure(value, words, percent, points)
            ax.text(max(end, 0) if np.isfinite(end) else 0, row, f"  {text}", va="center_baseline", size=7.5)
    low, high = min(known.min(), 0), max(known.max(), 0.01)
    ax.set_xlim(low, high + 0.16 * (high - low))
    scale_axis(ax.xaxis, words, percent=percent, points=points)
    if percent:
        ax.set_xticks([tick for tick in ax.get_xticks() if low <= tick <= min(1, ax.get_xlim()[1])])


def dots(ax: Axes, series: Sequence[Series], words: Words, *, percent: bool = True, ticks: int = 5) -> None:
    """One marker per series in each row, joined by a line."""
    values = np.array([one.values for one in series])
    rows = np.arange(values.shape[1])
    ax.hlines(rows, np.fmin.reduce(values), np.fmax.reduce(values), color=FAINT, linewidth=2.5, zorder=1)
    for position, one in enumerate(series):
        ax.plot(one.values, rows, clip_on=False, zorder=3, **_dot(one, position))
        if one.ends:
            ax.hlines(rows, *one.ends, color=one.colour, linewidth=0.8)
    if percent:
        ax.set_xlim(0, 1)
    scale_axis(ax.xaxis, words, percent=percent, ticks=ticks)


def lines(
    ax: Axes, at: Array, series: Sequence[Series], words: Words, *, percent: bool = True, points: bool = False
) -> None:
    for position, one in enumerate(series):
        known = ~np.isnan(one.values)
        marker = "o" if known.sum() <= 30 else ""
        style = {"color": one.colour, "linestyle": _dash(position), "marker": marker, "markersize": 2.8}
        ax.plot(at[known], one.values[known], linewidth=1.5, **style)
        if one.ends:
            ax.fill_between(at[known], one.ends[0][known], one.ends[1][known], color=one.colour, alpha=0.2, linewidth=0)
    if not any((one.values < 0).any() for one in series):
        ax.set_ylim(bottom=0)
    scale_axis(ax.yaxis, words, percent=percent, points=points)


def heat(ax: Axes, matrix: Array, names: Sequence[str], words: Words, colour: str, top: float = 1) -> None:
    """A matrix of chances, deeper for higher, with each figure where it fits. ``names`` are the columns'."""
    rows, columns = matrix.shape
    limits.CHART_ROWS.check(columns, "Chart fewer columns.")
    shades = LinearSegmentedColormap.from_list("", ["#fbfbf8", colour])
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    ax.pcolormesh(
        *edges, np.ma.masked_invalid(matrix), cmap=shades, vmin=0, vmax=top, edgecolors="white", linewidth=0.5
    )
    room = ax.get_position().width * WIDTH / columns
    if room > 0.13 and matrix.size <= 3000:
        say, colours = words.percent if room > 0.5 else words.share, shades(matrix / top)
        labels = [
            Label(column, row, say(value, 0), _ink_on(colours[row, column]))
            for (row, column), value in np.ndenumerate(matrix)
            if not np.isnan(value)
        ]
        ax.add_artist(Labels(ax, labels, size=7.5 if room > 0.25 else 6))
    every = int(np.ceil(0.15 / room))
    if max(map(width_of, sorted(names, key=len)[-3:])) < room * every - 0.015:
        ax.set_xticks(range(0, columns, every), [printable(name) for name in names[::every]])
    else:
        slanted = [shortened(name.replace("\n", " "), 1.1) for name in names[::every]]
        ax.set_xticks(range(0, columns, every), slanted, rotation=35, ha="right", rotation_mode="anchor")
    ax.spines["bottom"].set_visible(False)


def room_below(names: Sequence[str], inches: float) -> float:
    """What ``heat`` needs under a panel this wide for its column names, and for a line that says what they are."""
    widest = max(map(width_of, sorted(names, key=len)[-3:]))
    if widest < inches / len(names) - 0.015:
        return 0.45 + 0.15 * any("\n" in name for name in names)
    return 0.5 + 0.6 * min(widest + 0.3, 1.1)
