"""The chart of each of Qin's tables."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from probkit.charts import marks
from probkit.charts.canvas import BLUE, GREY, RUST, SERIES, Canvas
from probkit.charts.data import Data
from probkit.charts.general import DEEP_BLUE, FEW, bar_chart, matrices, stack_chart
from probkit.charts.marks import colour_at, rows_height
from probkit.games.qin.records import COMPLETED


def ladder(canvas: Canvas, data: Data) -> list[Axes]:
    names = [f"{row['st']}\n{row.get('difficulty', '')}".strip() for row in data.distinct("st")]
    return matrices(canvas, data, {"success": DEEP_BLUE}, "bonus", "st", names)


def margins(canvas: Canvas, data: Data) -> list[Axes]:
    thresholds, bonuses = data.distinct("st"), data.names("bonus")
    rows_height(len(thresholds) * len(bonuses))
    if len(thresholds) == len(bonuses) == 1:
        return bar_chart(canvas, data.labels("margin"), [data.series("chance", BLUE)], data.label("chance"))
    data = replace(data, rows=sorted(data.rows, key=lambda row: (row["margin"], row["bonus"])))
    bonuses = data.names("bonus")
    panels = canvas.panels(
        [data.words("chart.in_percent", what=f"{data.case('st', row)}: {data.label('chance')}") for row in thresholds],
        height=rows_height(len(bonuses), 0.16),
        labels=bonuses,
        columns=2 if len(data.values("margin")) <= 19 and len(thresholds) > 2 else 1,
        gap=0.15,
        side=data.label("bonus"),
    )
    top = float(data.series("chance", BLUE).values.max()) or 1
    for ax, row in zip(panels, thresholds, strict=True):
        marks.heat(
            ax,
            data.matrix("chance", "bonus", "margin", st=row["st"]),
            data.names("margin"),
            data.words,
            DEEP_BLUE,
            top,
        )
        ax.set_xlabel(data.label("margin"))
    return panels


def pool(canvas: Canvas, data: Data) -> list[Axes]:
    ends, tests = [data.series("full", BLUE), data.series("empty", RUST)], np.array(data.values("tests"))
    titles = [data.label("mean_chi"), data.words("chart.pool_ends")]
    panels = canvas.panels(titles, height=1.9, columns=2, gap=0.65, legend=marks.strokes(ends))
    marks.lines(panels[0], tests, [data.series("mean_chi", GREY)], data.words, percent=False)
    marks.lines(panels[1], tests, ends, data.words)
    for ax in panels:
        marks.count_axis(ax.xaxis, data.words, data.label("tests"))
    return panels


def endings(canvas: Canvas, data: Data) -> list[Axes]:
    keys = ("chain", "character")
    if (len(data.distinct(*keys)) > FEW or len(data.values("ending")) > len(SERIES)) and COMPLETED in data.values(
        "ending"
    ):
        passed = data.where(ending=COMPLETED)
        passed = replace(passed, rows=[row | {"completed": row["chance"]} for row in passed.rows])
        return matrices(canvas, passed, {"completed": DEEP_BLUE}, "character", "chain")
    names = zip(data.values("ending"), data.names("ending"), strict=True)
    series = [
        data.series("chance", colour_at(at), keys, name, ending=ending) for at, (ending, name) in enumerate(names)
    ]
    return stack_chart(canvas, data.labels(*keys), series)
