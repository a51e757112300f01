"""One panel of a chart's description, drawn into matplotlib's axes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from probkit.base.text import printable
from probkit.charts.description import BETWEEN_KEYS, COLOURS, FAINT, INK, RUST, Chart, Panel, Series
from probkit.charts.numerals import Numeral, Numerals
from probkit.charts.theme import WIDTH, shortened, width_of
from probkit.engine.arrays import Array
from probkit.language import Words
from probkit.study.tables import Kind

_MARKERS = "osD^vP*X"
_DASHES = ("-", "--", ":", "-.")
_NAMES_IN_OVERVIEW = 25
_MOST_NUMERALS = 10_000  # in a heat map
_NARROWEST_NAME = 0.12  # inches, for a name that stands upright
_SHORTEST_SCALE = 0.1  # of bars of chances, so that a tiny risk gets a tiny bar


def draw(ax: Axes, panel: Panel, chart: Chart, words: Words) -> None:
    if panel.mark == "heat":
        _heat(ax, panel, _largest(panel, chart), words)
    elif panel.positions:
        {"lines": _lines, "bars": _upright_bars, "stacks": _upright_stacks}[panel.mark](ax, panel)
        _figure_axis(ax.yaxis, panel.kind, words, ticks=2 if panel.mark == "stacks" else 5)
        _scale_axis(ax, panel, words)
        if not panel.title:
            ax.set_ylabel(shortened(panel.figure_axis, 2.8))
    else:
        _figure_axis(ax.xaxis, panel.kind, words, ticks=5 if _inches(ax) > 2.6 else 2)
        {"bars": _bars, "stacks": _stacks, "dots": _dots}[panel.mark](ax, panel, words)
        is_middle = panel is chart.panels[min(len(chart.panels), 5) // 2]
        if is_middle and panel.title != panel.figure_axis:
            ax.set_xlabel(shortened(panel.figure_axis, 4))


def named_rows(panel: Panel) -> list[int]:
    """In an overview, some at even distances from the first to the last."""
    last = len(panel.places) - 1
    if not panel.is_overview:
        return list(range(last + 1))
    return [round(last * step / (_NAMES_IN_OVERVIEW - 1)) for step in range(_NAMES_IN_OVERVIEW)]


def height_of(panel: Panel, panel_count: int) -> float:
    """In inches."""
    if panel.positions:
        return 2.8 if panel_count == 1 else 1.6
    rows = len(named_rows(panel))
    each = 0.2 if rows > 8 or panel.mark == "dots" else 0.28
    if panel.mark == "bars" and (rows <= 16 or len(panel.series) > 1):
        each = 0.06 + 0.17 * len(panel.series)
    if any("\n" in place.full for place in panel.places):
        each = max(each, 0.36)
    return max(rows * each, 0.5)


def room_below(panel: Panel, inches: float) -> float:
    """What a panel this wide needs for its ticks, and for a line that says what they are."""
    if panel.mark != "heat":
        return 0.5
    names = [series.name.short for series in panel.series]
    if _fit_level(names, inches):
        return 0.68 if any("\n" in name for name in names) else 0.5
    if _are_crowded(names, inches):
        return 0.5 + min(_widest(names), 1.1)
    return 0.55 + 0.6 * min(_widest(names) + 0.3, 1.1)


def legend_key(panel: Panel, series: Series, position: int) -> Artist:
    if panel.mark == "lines":
        return Line2D([], [], color=series.colour, linestyle=_dash(position))
    if panel.mark == "dots" and series.values:
        return Line2D([], [], **_dot(series, position))
    return Patch(facecolor=series.colour)


def _inches(ax: Axes) -> float:
    return ax.get_position().width * WIDTH


def _figures(panel: Panel) -> Array:
    """A line for each series that has figures."""
    return np.array([series.values for series in panel.series if series.values])


def _finite(figures: Sequence[float] | Array) -> Array:
    return np.where(np.isfinite(figures), figures, 0)


def _dot(series: Series, position: int) -> dict[str, Any]:
    return {"color": series.colour, "marker": _MARKERS[position % len(_MARKERS)], "markersize": 4.5, "linestyle": ""}


def _dash(position: int) -> Any:
    return _DASHES[(position + position // len(COLOURS)) % len(_DASHES)]


def _ink_on(colour: Any) -> str:
    return INK if np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) > 0.56 else "white"


def _with_unit(number: str, kind: Kind, words: Words) -> str:
    if kind == "mean":
        return number
    if kind == "change":
        return words("report.short_points", value=number)
    return words("format.percent", value=number).replace(" ", "\u00a0")


def _figure_axis(axis: Axis, kind: Kind, words: Words, ticks: int) -> None:
    def text(value: float, _: int) -> str:
        shown = round(value if kind == "mean" else 100 * value, 8)
        decimals = f"{shown:.8f}".rstrip("0").split(".")[1]
        return _with_unit(words.number(shown, len(decimals)), kind, words)

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(text))
    axis.grid(True)


def _scale_axis(ax: Axes, panel: Panel, words: Words) -> None:
    """A few places have a tick each, and dice go by their names. Many numbers get round ticks."""
    _figure_axis(ax.xaxis, "mean", words, ticks=5)
    ax.xaxis.grid(False)
    names = [place.short.partition("\n")[0] for place in panel.places]
    if names[0][:1].isalpha():
        every = math.ceil(len(names) / 12)
        ax.set_xticks(panel.positions[::every], names[::every])
    elif 1 < len(names) <= 8 and all(type(position) is int for position in panel.positions) and _has_room(ax, panel):
        ax.set_xticks(panel.positions, [words.number(position, 0) for position in panel.positions])
    elif all(type(position) is int for position in panel.positions):
        ticks = 8 if _inches(ax) > 2 else 4
        ax.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    ax.set_xlabel(shortened(panel.place_axis, _inches(ax) + 0.4))


def _has_room(ax: Axes, panel: Panel) -> bool:
    """For a tick at each place."""
    closest = np.diff(panel.positions).min() / np.ptp(panel.positions)
    widest = _widest([f"{position:,}" for position in panel.positions])
    return bool(0.9 * closest * _inches(ax) > widest + 0.08)


def _lines(ax: Axes, panel: Panel) -> None:
    for position, series in enumerate(panel.series):
        values = np.array(series.values)
        known = ~np.isnan(values)
        at = np.array(panel.positions)[known]
        marker = "o" if known.sum() <= 30 else ""
        dash = _dash(position)
        ax.plot(at, values[known], color=series.colour, linestyle=dash, linewidth=1.5, marker=marker, markersize=2.8)
        if series.ranges:
            ax.fill_between(at, *np.array(series.ranges)[known].T, color=series.colour, alpha=0.2, linewidth=0)
    if not (_figures(panel) < 0).any():
        ax.set_ylim(bottom=0)


def _upright_bars(ax: Axes, panel: Panel) -> None:
    for series in panel.series:
        ax.bar(panel.positions, series.values, color=series.colour)
        if series.ranges:
            ax.vlines(panel.positions, *np.transpose(series.ranges), color=INK, linewidth=0.8)


def _upright_stacks(ax: Axes, panel: Panel) -> None:
    edges = np.array([*panel.positions, panel.positions[-1] + 1]) - 0.5
    heights = [[*series.values, 0] for series in panel.series]
    ax.stackplot(edges, heights, colors=[series.colour for series in panel.series], step="post", linewidth=0)
    ax.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))


def _boxes(ax: Axes, rows: Array, starts: Array, ends: Array, thickness: float, colour: str) -> None:
    top = rows - thickness / 2
    bottom = rows + thickness / 2
    corners = np.array([(starts, top), (ends, top), (ends, bottom), (starts, bottom)]).transpose(2, 0, 1)
    is_seamless = thickness == 1
    boxes = PolyCollection(list(corners), facecolors=colour, linewidths=0, antialiased=not is_seamless)
    boxes.set_rasterized(is_seamless)
    ax.add_collection(boxes, autolim=False)


def _stacks(ax: Axes, panel: Panel, words: Words) -> None:
    rows = np.arange(len(panel.places))
    starts = np.zeros(len(rows))
    numerals = []
    for series in panel.series:
        shares = np.nan_to_num(series.values)
        _boxes(ax, rows, starts, starts + shares, 1 if panel.is_overview else 0.8, series.colour)
        for row in () if panel.is_overview else rows[shares >= 0.2 / _inches(ax)]:
            middle = starts[row] + shares[row] / 2
            numerals.append(Numeral(middle, row, words.share(shares[row], 0), _ink_on(series.colour)))
        starts = starts + shares
    ax.add_artist(Numerals(ax, numerals, size=7))
    ax.set_xlim(0, 1)


def _bars(ax: Axes, panel: Panel, words: Words) -> None:
    """One bar for each series in each row, with its figure."""
    thickness = 0.8 / len(panel.series)
    low = min((0.0, *panel.reach))
    high = max((_SHORTEST_SCALE if panel.kind == "chance" else 0.01, *panel.reach))
    for position, series in enumerate(panel.series):
        rows = np.arange(len(panel.places)) - 0.4 + thickness * (position + 0.5)
        lengths = _finite(series.values)
        _boxes(ax, rows, 0 * rows, lengths, 1 if panel.is_overview else 0.92 * thickness, series.colour)
        ends = lengths
        if series.ranges and not panel.is_overview:
            lows, highs = np.transpose(series.ranges)
            ax.hlines(rows, lows, highs, color=INK, linewidth=0.8)
            ends = np.where(np.isfinite(highs), highs, lengths)
        for at in named_rows(panel):
            if not np.isnan(series.values[at]):
                text = _with_unit(_number(series.values[at], panel.kind, words, 1), panel.kind, words)
                end = ends.max() if panel.is_overview else ends[at]
                ax.text(max(end, 0), rows[at], f"  {text}", va="center_baseline", size=7.5)
        low = min(low, lengths.min())
        high = max(high, ends.max())
    for_figures = min(0.55 / _inches(ax), 0.5)  # their share of the panel
    ax.set_xlim(low, low + (high - low) / (1 - for_figures))
    last = ax.get_xlim()[1] if panel.kind == "mean" else min(ax.get_xlim()[1], 1)
    ax.set_xticks([tick for tick in ax.get_xticks() if low <= tick <= last])


def _number(value: float, kind: Kind, words: Words, digits: int) -> str:
    """Without its unit. A mean gets one digit more."""
    if kind == "chance":
        return words.share(value, digits)
    return words.number(100 * value, digits) if kind == "change" else words.number(value, digits + 1)


def _dots(ax: Axes, panel: Panel, _: Words) -> None:
    """One marker for each series in each row, joined by a line."""
    figures = _figures(panel)
    rows = np.arange(len(panel.places))
    ax.hlines(rows, np.fmin.reduce(figures), np.fmax.reduce(figures), color=FAINT, linewidth=2.5, zorder=1)
    for position, series in enumerate(panel.series):
        if series.ranges:
            thickness = 0.8 if series.values else 12
            ax.hlines(rows, *np.transpose(series.ranges), color=series.colour, linewidth=thickness)
        if series.values:
            ax.plot(series.values, rows, clip_on=False, zorder=3, **_dot(series, position))
    if panel.kind == "chance":
        ax.set_xlim(min(np.nan_to_num(figures).min(), 0), 1)


def _largest(panel: Panel, chart: Chart) -> float:
    """The figure with the deepest colour. Heat maps of chances share it, and a mean has a scale of its own."""
    alike = [panel] if panel.kind == "mean" else [other for other in chart.panels if other.kind == panel.kind]
    return max(float(np.abs(_finite(np.append(_figures(one), one.reach))).max()) for one in alike) or 1


def _heat(ax: Axes, panel: Panel, largest: float, words: Words) -> None:
    """Deeper for larger figures, each of which is written where it fits."""
    matrix = _figures(panel).T
    rows, columns = matrix.shape
    colour = panel.series[0].colour
    shades = LinearSegmentedColormap.from_list("", [COLOURS[0] if colour == RUST else RUST, "#fbfbf8", colour])
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    cells = np.ma.masked_invalid(matrix)
    look: dict[str, Any] = {"rasterized": True} if panel.is_overview else {"edgecolors": "white", "linewidth": 0.5}
    ax.pcolormesh(*edges, cells, cmap=shades, vmin=-largest, vmax=largest, **look)

    room = _inches(ax) / columns
    has_room = room > (0.22 if panel.kind == "mean" else 0.13) and not panel.is_overview
    below = shortened(panel.series_axis, _inches(ax))
    if has_room and matrix.size <= _MOST_NUMERALS:
        colours = shades((matrix / largest + 1) / 2)
        digits = int(panel.kind == "mean" and largest < 3 and room > 0.3)
        numerals = []
        for (row, column), value in np.ndenumerate(matrix):
            if not np.isnan(value):
                number = _number(value, panel.kind, words, digits)
                text = _with_unit(number, panel.kind, words) if room > 0.5 else number
                numerals.append(Numeral(column, row, text, _ink_on(colours[row, column])))
        ax.add_artist(Numerals(ax, numerals, size=7.5 if room > 0.3 else 6))
    else:
        deepest = _with_unit(_number(largest, panel.kind, words, 0), panel.kind, words)
        below = shortened(f"{below}{BETWEEN_KEYS}{words('chart.deepest', figure=deepest)}", _inches(ax) + 0.4)

    names = [series.name.short for series in panel.series]
    ticks = range(0, columns, _every(names, _inches(ax)))
    if _fit_level(names, _inches(ax)):
        ax.set_xticks(ticks, [printable(names[tick]) for tick in ticks])
    else:
        slanted = [shortened(names[tick].replace("\n", " "), 1.1) for tick in ticks]
        slant = 90 if _are_crowded(names, _inches(ax)) else 35
        align = "center_baseline" if slant == 90 else "top"
        ax.set_xticks(ticks, slanted, rotation=slant, ha="right", va=align, rotation_mode="anchor")
    ax.set_xlabel(below)
    ax.spines["bottom"].set_visible(False)


def _every(names: Sequence[str], inches: float) -> int:
    """Of many narrow columns, only every so many have their name."""
    room = _NARROWEST_NAME if names[0][:1].isalpha() else 0.15
    return math.ceil(room * len(names) / inches)


def _are_crowded(names: Sequence[str], inches: float) -> bool:
    """Whether slanted names would touch."""
    return inches / len(names) * _every(names, inches) < 0.2


def _fit_level(names: Sequence[str], inches: float) -> bool:
    return _widest(names) < inches / len(names) * _every(names, inches) - 0.015


def _widest(names: Sequence[str]) -> float:
    return max(map(width_of, sorted(names, key=len)[-3:]))
