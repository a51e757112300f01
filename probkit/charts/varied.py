"""The chart of a table that was worked out for each value of something varied: what does that change?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from probkit.charts import marks
from probkit.charts.canvas import BLUE, SERIES, WIDTH, Canvas, width_of
from probkit.charts.data import Data
from probkit.charts.general import DEEP_BLUE, FEW, bar_chart
from probkit.charts.marks import colour_at, rows_height
from probkit.study.probes import position_of

_MOST_PANELS = 2
_MOST_LINES = 40  # of a heat map; a table with more cases shows those that move most
_STILL = 1e-12


def varied(canvas: Canvas, data: Data) -> list[Axes]:
    """The first key is the one varied. It runs across, and the figures that it moves most get a panel each."""
    along, *others = data.about.keys
    figures = data.about.of_kind("chance") or data.about.of_kind("mean", "change")
    movement = {column: max(_movements(data, column, others).values()) for column in figures}
    moving = sorted((column for column in figures if movement[column] > _STILL), key=lambda column: -movement[column])
    columns = (
        [data.column] if data.column else [name for name in figures if name in moving[:_MOST_PANELS]] or figures[:1]
    )
    keys = _telling_keys(data, along, others, columns)
    percent = data.about.kinds[columns[0]] != "mean"
    on_a_scale = all(position_of(value) is not None for value in data.values(along))
    if on_a_scale and len(data.distinct(*keys)) <= len(SERIES):
        return _lines(canvas, data, along, keys, columns, percent)
    if keys and data.about.kinds[columns[0]] == "chance" and len(data.distinct(*keys, along)) > FEW // 2:
        return _heat(canvas, data, along, keys, columns)
    series = [data.series(column, colour_at(at), [*keys, along]) for at, column in enumerate(columns)]
    return bar_chart(canvas, data.labels(*keys, along), series, data.label(columns[0]) * (len(columns) == 1), percent)


def _movements(data: Data, column: str, keys: Sequence[str]) -> dict[tuple[object, ...], float]:
    """For each combination of the keys, how far apart the column's figures lie."""
    found: dict[tuple[object, ...], list[float]] = {}
    for row in data.rows:
        found.setdefault(tuple(row[key] for key in keys), []).append(float(row[column]))
    return {case: float(np.ptp(np.nan_to_num(figures))) for case, figures in found.items()}


def _telling_keys(data: Data, along: str, keys: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Those that the figures depend on. A party's chance, for one, is the same for each of its characters."""
    kept = list(keys)
    for key in keys:
        rest = [along, *(other for other in kept if other != key)]
        if all(max(_movements(data, column, rest).values()) <= _STILL for column in columns):
            kept.remove(key)
    return kept


def _lines(
    canvas: Canvas, data: Data, along: str, keys: Sequence[str], columns: Sequence[str], percent: bool
) -> list[Axes]:
    cases = list(enumerate(zip(data.distinct(*keys), data.labels(*keys), strict=True)))
    lines = [
        [
            data.series(column, colour_at(at) if keys else BLUE, [along], name, **{key: row[key] for key in keys})
            for at, (row, name) in cases
        ]
        for column in columns
    ]
    legend = marks.strokes(lines[0]) if keys else ()
    panels = canvas.panels([data.label(column) for column in columns], height=2.2, columns=2, gap=0.65, legend=legend)
    places = np.array([position_of(value) for value in data.values(along)])
    order = places.argsort()
    for ax, series in zip(panels, lines, strict=True):
        ordered = [
            one._replace(values=one.values[order], ends=one.ends and (one.ends[0][order], one.ends[1][order]))
            for one in series
        ]
        marks.lines(ax, places[order], ordered, data.words, percent=percent)
        if len(places) <= 12:
            ax.set_xticks(places, data.names(along))
        ax.set_xlabel(along)
    return panels


def _heat(canvas: Canvas, data: Data, along: str, keys: Sequence[str], columns: Sequence[str]) -> list[Axes]:
    movement = _movements(data, columns[0], keys)
    if len(movement) > _MOST_LINES:
        shown = set(sorted(movement, key=lambda case: -movement[case])[:_MOST_LINES])
        note = data.words("chart.largest", shown=_MOST_LINES, count=data.words.number(len(movement), 0))
        canvas = replace(canvas, note=f"{canvas.note}\n{note}".strip())
        data = replace(data, rows=[row for row in data.rows if tuple(row[key] for key in keys) in shown])
    labels, names = data.labels(*keys), data.names(along)
    side_by_side = len(columns) if len(names) <= 5 else 1
    room = (WIDTH - min(max(map(width_of, labels)), 2.5) - 0.65 - 0.3 * (side_by_side - 1)) / side_by_side
    panels = canvas.panels(
        [data.words("chart.in_percent", what=data.label(column)) for column in columns],
        height=rows_height(len(labels), 0.19 if len(labels) > 8 else 0.28),
        labels=labels,
        columns=side_by_side,
        below=marks.room_below(names, room),
    )
    for ax, column in zip(panels, columns, strict=True):
        cells = [data.series(column, BLUE, keys, **{along: value}).values for value in data.values(along)]
        marks.heat(ax, np.array(cells).T, names, data.words, DEEP_BLUE)
        ax.set_xlabel(along)
    return panels
