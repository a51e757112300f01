"""Charts for any table: matrices, dice expressions, a designer's own sweeps, and the balancing tools."""

import itertools
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from probkit.base.errors import InputError
from probkit.charts import marks
from probkit.charts.canvas import (
    BAD_TO_GOOD,
    BLUE,
    FAINT,
    GREY,
    ORANGE,
    RUST,
    SERIES,
    WIDTH,
    Canvas,
    shortened,
    width_of,
)
from probkit.charts.data import Data
from probkit.charts.marks import Series, colour_at, rows_height
from probkit.study.tables import Row
from probkit.tables.kinds import could_be

DEEP_BLUE, DEEP_RUST = BAD_TO_GOOD[-1], "#a33f00"
FEW = 16  # more rows than this read better as a matrix
MOST_STACKS = 30  # more rows of outcomes than this read better as lines
_MOST_MOVES = 20


def matrices(
    canvas: Canvas, data: Data, colours: Mapping[str, str], down: str, across: str, names: Sequence[str] = ()
) -> list[Axes]:
    """One heat map for each column in ``colours``."""
    names, labels = names or data.names(across), data.names(down)
    labels = labels if len(labels) > 2 else data.labels(down)  # no room beside them to say what they are
    columns = len(colours) if len(names) <= 5 else 1
    room = (WIDTH - min(max(map(width_of, labels)), 2.5) - 0.65 - 0.3 * (columns - 1)) / columns
    panels = canvas.panels(
        [data.words("chart.in_percent", what=data.label(column)) for column in colours],
        height=rows_height(len(labels), 0.19 if len(labels) > 8 else 0.28),
        labels=labels,
        columns=columns,
        below=marks.room_below(names, room),
        side=data.label(down) if len(labels) > 2 else "",
    )
    for ax, (column, colour) in zip(panels, colours.items(), strict=True):
        marks.heat(ax, data.matrix(column, down, across), names, data.words, colour)
        ax.set_xlabel(data.label(across))
    return panels


def bar_chart(
    canvas: Canvas,
    labels: Sequence[str],
    series: Sequence[Series],
    axis: str,
    percent: bool = True,
    points: bool = False,
) -> list[Axes]:
    height = rows_height(len(labels) * len(series), 0.17) + 0.06 * len(labels)
    [ax] = canvas.panels(height=height, labels=labels, legend=marks.swatches(series) if len(series) > 1 else ())
    marks.bars(ax, series, canvas.words, percent=percent, points=points)
    ax.set_xlabel(axis)
    return [ax]


def stack_chart(canvas: Canvas, labels: Sequence[str], series: Sequence[Series]) -> list[Axes]:
    height = rows_height(len(labels), 0.2 if len(labels) > 8 else 0.28)
    [ax] = canvas.panels(height=height, labels=labels, legend=marks.swatches(series))
    marks.stacked(ax, series, canvas.words)
    ax.set_xlabel(canvas.words("column.chance"))
    return [ax]


def values(canvas: Canvas, data: Data) -> list[Axes]:
    if not data.has("value"):
        column = data.column or "mean"
        return bar_chart(canvas, data.values("expression"), [data.series(column, BLUE)], data.label(column), False)
    column = data.column or "chance"
    # A tail too thin to see would squeeze all else into a corner.
    seen = [row["value"] for row in data.rows if min(row.get("at_least", 1), row.get("at_most", 1)) >= 5e-4]
    low, high = min(seen, default=-math.inf), max(seen, default=math.inf)
    names = data.values("expression")
    rows = [row for row in data.rows if low <= row["value"] <= high]
    data = replace(data, rows=[*rows, *(_skipped(rows) if column == "chance" else ())]).sorted_by("value")
    series = [data.series(column, colour_at(at), ["value"], name, expression=name) for at, name in enumerate(names)]
    at = np.array(data.values("value"))
    [ax] = canvas.panels(height=2.8, legend=marks.strokes(series), side=data.label(column))
    if len(series) == 1 and len(at) <= 80 and column == "chance":
        ax.bar(at, series[0].values, color=BLUE)
        if series[0].ends:
            ax.vlines(at, *series[0].ends, color="black", linewidth=0.8)
        marks.scale_axis(ax.yaxis, data.words)
    else:
        marks.lines(ax, at, series, data.words)
    marks.count_axis(ax.xaxis, data.words, data.label("value"))
    return [ax]


def _skipped(rows: Sequence[Row]) -> Iterator[Row]:
    """The chance 0 at each end of a gap, so that no line passes over a value that cannot come up."""
    for one, two in itertools.pairwise(rows):
        if one["expression"] == two["expression"] and two["value"] > one["value"] + 1:
            for value in dict.fromkeys((one["value"] + 1, two["value"] - 1)):
                yield dict.fromkeys(one, 0.0) | {"expression": one["expression"], "value": value}


def own(canvas: Canvas, data: Data) -> list[Axes]:
    """Outcomes as stacks, figures along a number as lines, and any others as bars."""
    about, keys = data.about, list(data.about.keys)
    ranked = [name for name in about.ranked if data.has(name)]
    columns = [data.column] if data.column else about.of_kind("chance") or about.of_kind("mean", "change")
    columns = [name for name in columns if not np.ptp(data.series(name, GREY).values) < 1e-12] or columns
    if not columns or not (keys or about.game):
        raise InputError("a chart needs a table with a key, such as bonus, and a column of figures.")
    if len(data.distinct(*keys)) < len(data.rows):
        raise InputError(f"several rows have the same {', '.join(keys)}. Keep the columns that tell them apart.")
    along = data.axis_key()
    if len(ranked) > 1 and ranked == list(about.ranked) and not data.column:
        if along is None or len(data.rows) <= MOST_STACKS:
            colours = marks.scale_of(len(ranked))
            return stack_chart(canvas, data.labels(*keys), list(map(data.series, ranked, colours)))
        columns = [name for name in columns if name not in ranked[:-1]] or columns  # their _or_better columns say more
    kinds = {about.kinds[column] for column in columns}
    if len(kinds) > 1 or (along and len(columns) > 1 and data.line_keys(along)):
        return _panel_for_each(canvas, data, columns)
    unit = _unit(data, columns[0])
    axis = data.label(columns[0]) if len(columns) == 1 else data.words("column.chance") * (kinds == {"chance"})
    if along is None:
        series = [data.series(column, colour_at(at)) for at, column in enumerate(columns)]
        return bar_chart(canvas, data.labels(*keys), series, axis, **unit)
    if len(keys) == 2 and kinds == {"chance"} and len(data.distinct(*data.line_keys(along))) > len(SERIES):
        return matrices(canvas, data.sorted_by(along), {columns[0]: DEEP_BLUE}, data.line_keys(along)[0], along)
    data = data.sorted_by(along)
    if len(columns) > 1:
        series = [data.series(column, colour_at(at)) for at, column in enumerate(columns)]
    else:
        series = _lines(data, columns[0], along)
    [ax] = canvas.panels(height=2.8, legend=marks.strokes(series) if len(series) > 1 else (), side=shortened(axis, 2.8))
    _draw_lines(ax, data, along, series, columns[0])
    return [ax]


def each_column(canvas: Canvas, data: Data) -> list[Axes]:
    return _panel_for_each(canvas, data, data.about.of_kind("chance", "mean", "change"))


def _panel_for_each(canvas: Canvas, data: Data, columns: Sequence[str]) -> list[Axes]:
    """Each column on a scale of its own."""
    titles, along = [data.label(column) for column in columns], data.axis_key()
    across = 3 if len(columns) % 3 == 0 and along else 2
    if along is None:
        labels = data.labels(*data.about.keys)
        rows_height(len(labels) * math.ceil(len(columns) / across))
        panels = canvas.panels(titles, height=rows_height(len(labels)), labels=labels, columns=across, below=0.3)
        for ax, column in zip(panels, columns, strict=True):
            marks.bars(ax, [data.series(column, BLUE)], data.words, **_unit(data, column))
        return panels
    data = data.sorted_by(along)
    lines = [_lines(data, column, along) for column in columns]
    legend = marks.strokes(lines[0]) if len(lines[0]) > 1 else ()
    rows_height(len(columns) * len(lines[0]))
    panels = canvas.panels(titles, height=1.6, columns=across, gap=0.6, legend=legend)
    for ax, series, column in zip(panels, lines, columns, strict=True):
        _draw_lines(ax, data, along, series, column)
    return panels


def _unit(data: Data, column: str) -> dict[str, bool]:
    return {"percent": data.about.kinds[column] != "mean", "points": data.about.kinds[column] == "change"}


def _lines(data: Data, column: str, along: str) -> list[Series]:
    """One for each combination of the other keys."""
    others = data.line_keys(along)
    return [
        data.series(column, colour_at(at), [along], name, **{key: row[key] for key in others})
        for at, (row, name) in enumerate(zip(data.distinct(*others), data.labels(*others), strict=True))
    ]


def _draw_lines(ax: Axes, data: Data, along: str, series: Sequence[Series], column: str) -> None:
    marks.lines(ax, np.array(data.values(along)), series, data.words, **_unit(data, column))
    if all(type(value) is int for value in data.values(along)):
        marks.count_axis(ax.xaxis, data.words, data.label(along))
    ax.set_xlabel(data.label(along))


def findings(canvas: Canvas, data: Data) -> list[Axes]:
    labels = [f"{at}. {data.words.term('kind', row['kind'])} · {row['table']}" for at, row in enumerate(data.rows, 1)]
    return bar_chart(canvas, labels, [data.series("size", RUST)], data.label("size"))


def rulings(canvas: Canvas, data: Data) -> list[Axes]:
    labels = [" = ".join(row[key] for key in ("ruling", "alternative") if key in row) for row in data.rows]
    return bar_chart(canvas, labels, [data.series("shift", BLUE)], data.words("chart.shift"), points=True)


def moves(canvas: Canvas, data: Data) -> list[Axes]:
    """The largest moves of chances, or of means where no chance moves."""
    chances = [row for row in data.rows if data.about.quoted_kind(row) != "mean"]
    shown = replace(data, rows=(chances or data.rows)[:_MOST_MOVES])
    labels = [f"{row['table']}: {shown.label(row['column'])}\n{shortened(row['where'], 2.4)}" for row in shown.rows]
    series = [shown.series("before", GREY), shown.series("after", RUST)]
    note = data.words("chart.largest", shown=len(shown.rows), count=data.words.number(len(data.rows), 0))
    [ax] = replace(canvas, note=note * (len(shown.rows) < len(data.rows))).panels(
        height=rows_height(len(labels), 0.34), labels=labels, legend=marks.markers(series)
    )
    percent = bool(chances) and all(could_be("chance", one.values) for one in series)
    marks.dots(ax, series, data.words, percent=percent)
    ax.set_xlim(left=min(ax.get_xlim()[0], np.nanmin([one.values for one in series])))
    return [ax]


def targets(canvas: Canvas, data: Data) -> list[Axes]:
    met = np.array([row["met"] for row in data.rows])
    found = data.series("value", BLUE).values
    series = [
        Series(data.words("report.met"), np.where(met, found, np.nan), BLUE),
        Series(data.words("report.missed"), np.where(met, np.nan, found), ORANGE),
    ]
    labels = [textwrap.fill(row["name"], 38, max_lines=2, placeholder="…") for row in data.rows]
    legend = [(Patch(facecolor=FAINT), data.words("report.wanted")), *marks.markers(series)]
    [ax] = canvas.panels(height=rows_height(len(met), 0.4), labels=labels, legend=legend)
    low, high = (data.series(end, GREY).values for end in ("low", "high"))
    ax.hlines(range(len(met)), low, high, color=FAINT, linewidth=12)
    percent = all(data.about.quoted_kind(row) != "mean" for row in data.rows) and could_be("chance", found)
    marks.dots(ax, series, data.words, percent=percent)
    return [ax]
