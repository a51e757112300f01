"""The chart of each of Herz's tables."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from probkit.charts import marks
from probkit.charts.canvas import BAD_TO_GOOD, BLUE, GREY, ORANGE, ROW, RUST, SERIES, SKY, Canvas
from probkit.charts.data import Data
from probkit.charts.general import DEEP_BLUE, DEEP_RUST, FEW, bar_chart, matrices, stack_chart
from probkit.charts.marks import Series, rows_height
from probkit.games.herz.rules.settings import BANDS
from probkit.language import Words

_MOST_IN_A_PARTY_CHART = len(SERIES) - 1  # characters, each with a colour. The last colour is grey, like the party's.
_PALE = "#b9c0c9"
_SHORTEST_SCALE = 0.1  # so that a tiny risk gets a tiny bar
SeriesOf = Callable[[tuple[str, ...], dict[str, object]], list[Series]]


def bands(canvas: Canvas, data: Data) -> list[Axes]:
    series = [data.series(band, colour) for band, colour in zip(BANDS, BAD_TO_GOOD, strict=True)]
    return stack_chart(canvas, data.labels("dice"), series)


def _side_by_side(canvas: Canvas, data: Data, key: str, axis: str, series_of: SeriesOf) -> list[Axes]:
    """A few bars per pair of dice and value of ``key``; or, for many, a panel of dots for each value."""
    if len(data.distinct("dice", key)) <= 8:
        return bar_chart(canvas, data.labels("dice", key), series_of(("dice", key), {}), axis)
    firsts, labels = data.distinct(key), data.labels("dice")
    rows_height(len(labels) * -(-len(firsts) // 5))
    panels = canvas.panels(
        [data.case(key, row) for row in firsts],
        height=rows_height(len(labels)),
        labels=labels,
        columns=5,
        gap=0.42,
        legend=marks.markers(series_of(("dice",), {})),
    )
    for ax, row in zip(panels, firsts, strict=True):
        marks.dots(ax, series_of(("dice",), {key: row[key]}), data.words, ticks=2 if len(firsts) > 2 else 5)
    panels[min(len(panels), 5) // 2].set_xlabel(axis)
    return panels


def help(canvas: Canvas, data: Data) -> list[Axes]:
    def series_of(keys: tuple[str, ...], equal: dict[str, object]) -> list[Series]:
        helped = [
            data.series("partial_or_better", BLUE if how == "accepted" else RUST, keys, name, help=how, **equal)
            for how, name in zip(data.values("help"), data.names("help"), strict=True)
        ]
        return [data.series("alone", GREY, keys, None, **equal), *helped]

    return _side_by_side(canvas, data, "helper", data.label("partial_or_better"), series_of)


def spending(canvas: Canvas, data: Data) -> list[Axes]:
    def series_of(keys: tuple[str, ...], equal: dict[str, object]) -> list[Series]:
        colours = {"nothing": GREY, "reroll": BLUE, "strength": ORANGE}
        return [
            data.series("reach_goal", colours[row["spend"]], keys, data.case("spend", row), spend=row["spend"], **equal)
            for row in data.distinct("spend")
        ]

    return _side_by_side(canvas, data, "goal", data.label("reach_goal"), series_of)


def rerolls(canvas: Canvas, data: Data) -> list[Axes]:
    data, keys = data.sorted_by("goal"), ("goal", "dice")
    held = sorted(data.values("herz"))
    if len(held) == 1:
        series = [data.series("reach_goal", BLUE), data.series("disaster", RUST)]
        return bar_chart(canvas, data.labels(*keys, "herz"), series, data.label("chance"))

    def added(column: str, less: int, more: int, shade: str) -> Series:
        before, after = (data.series(column, shade, keys, herz=herz).values for herz in (less, more))
        number = more if more == less + 1 else f"{less + 1}–{more}"
        return Series(data.words("chart.nth_herz", number=number), after - before, shade)

    steps = list(zip(pairwise(held), marks.scale_of(len(held) - 1, (DEEP_BLUE, SKY, "#cfe6f5")), strict=True))
    sides = [[added(column, *step, shade) for step, shade in steps] for column in ("reach_goal", "disaster")]
    figures = np.nan_to_num([[one.values for one in side] for side in sides])
    span = 1.05 * np.minimum(figures, 0).sum(axis=1).min(), max(1.05 * np.maximum(figures, 0).sum(axis=1).max(), 0.01)
    labels = data.labels(*keys)
    titles = [data.words("chart.gain"), data.words("chart.risk")]
    panels = canvas.panels(
        titles, height=rows_height(len(labels)), labels=labels, columns=2, below=0.3, legend=marks.swatches(sides[0])
    )
    for ax, side in zip(panels, sides, strict=True):
        marks.stacked(ax, side, data.words, span)
    return panels


def contests(canvas: Canvas, data: Data) -> list[Axes]:
    return matrices(canvas, data, {"win": DEEP_BLUE, "both_suffer": DEEP_RUST}, "dice", "against")


def avoiding(canvas: Canvas, data: Data) -> list[Axes]:
    return matrices(canvas, data, {"out": DEEP_RUST}, "dice", "herz")


def scenes(canvas: Canvas, data: Data) -> list[Axes]:
    if data.has("step"):
        return _steps(canvas, data)
    best, keys = data.has("policy_win"), ("scene", "character")
    if best:
        data = replace(data, rows=[row | {"best_win": row["win"]} for row in data.rows])
    if len(data.rows) > (FEW // 2 if best else FEW):
        colours = {"policy_win": DEEP_BLUE, "best_win": DEEP_BLUE} if best else {"win": DEEP_BLUE, "out": DEEP_RUST}
        return matrices(canvas, data, colours, "character", "scene")
    if best:
        series = [data.series("unspent_win", GREY), data.series("policy_win", ORANGE)]
        series.append(data.series("win", BLUE, name=data.label("best_win")))
        return bar_chart(canvas, data.labels(*keys), series, data.label("chance"))
    won, out = data.series("win", DEEP_BLUE), data.series("out", BAD_TO_GOOD[0])
    short = Series(data.words("chart.too_few"), 1 - won.values - out.values, BAD_TO_GOOD[2])
    return stack_chart(canvas, data.labels(*keys), [won, short, out])


def _steps(canvas: Canvas, data: Data) -> list[Axes]:
    """Where a scene turns: what becomes of those who could still win."""
    pairs = data.distinct("scene", "character")
    if len(pairs) > 8 or len(data.values("character")) > 4:
        return _steps_of_many(canvas, data)
    causes = {"out_body": BAD_TO_GOOD[0], "out_mind": BAD_TO_GOOD[1], "out_unpaid": SERIES[3]}

    def layers(own: Data) -> list[Series]:
        hope = own.series("can_win", BAD_TO_GOOD[3])
        short = Series(data.words("chart.too_few"), 1 - hope.values - own.series("out", GREY).values, BAD_TO_GOOD[2])
        return [hope, short, *(own.series(cause, colour) for cause, colour in causes.items())]

    panels = canvas.panels(
        data.labels("scene", "character"), height=1.35, columns=2, gap=0.6, legend=marks.swatches(layers(data))
    )
    for ax, pair in zip(panels, pairs, strict=True):
        own = data.where(scene=pair["scene"], character=pair["character"])
        edges = np.array([*own.values("step"), own.rows[-1]["step"] + 1]) - 0.5
        parts = layers(own)
        heights = [np.append(part.values, 0) for part in parts]
        ax.stackplot(edges, heights, colors=[part.colour for part in parts], step="post", linewidth=0)
        ax.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))
        marks.scale_axis(ax.yaxis, data.words, ticks=2)
        marks.count_axis(ax.xaxis, data.words, data.words("chart.after_step"))
    return panels


def _steps_of_many(canvas: Canvas, data: Data) -> list[Axes]:
    names, labels = data.values("scene"), data.names("character")
    rows_height(len(names) * len(labels))
    titles = [data.words("chart.in_percent", what=f"{name}: {data.label('can_win')}") for name in names]
    panels = canvas.panels(titles, height=rows_height(len(labels), 0.18), labels=labels)
    for ax, name in zip(panels, names, strict=True):
        steps = data.where(scene=name).names("step")
        marks.heat(
            ax, data.matrix("can_win", "character", "step", scene=name)[:, : len(steps)], steps, data.words, DEEP_BLUE
        )
        ax.set_xlabel(data.words("chart.after_step"))
    return panels


def adventures(canvas: Canvas, data: Data) -> list[Axes]:
    """Each evening from top to bottom: the party's chance, and each character's Herz and risk of being out."""
    keys = ("adventure", "scene") if len(data.values("adventure")) > 1 else ("scene",)
    names, labels, words = data.values("character"), data.labels(*keys), data.words
    if len(names) > _MOST_IN_A_PARTY_CHART:
        return _adventures_of_many(canvas, data, keys)

    def each(column: str) -> list[Series]:
        return [data.series(column, marks.colour_at(at), keys, name, character=name) for at, name in enumerate(names)]

    party = [data.series("win", _PALE, keys, words("chart.this_scene")), data.series("win_all", GREY, keys)]
    herz, out = each("mean_herz_left"), each("out")
    panels = canvas.panels(
        [words("chart.party"), words("chart.herz_left"), words("chart.out_risk")],
        height=rows_height(len(labels), ROW * (0.5 + 0.7 * max(len(names), 2))),
        labels=labels,
        columns=3,
        below=0.3,
        legend=marks.swatches([*party, *herz]),
    )
    for ax, series in zip(panels, (party, herz, out), strict=True):
        marks.bars(ax, series, words, percent=series is not herz)
        _fit_a_narrow_panel(ax, words, percent=series is not herz)
    return panels


def _fit_a_narrow_panel(ax: Axes, words: Words, percent: bool) -> None:
    """Room for the bars' figures, and few ticks."""
    longest = max(ax.get_xlim()[1], _SHORTEST_SCALE)
    ax.set_xlim(0, longest)
    marks.scale_axis(ax.xaxis, words, percent=percent, ticks=3)
    ticks = [tick for tick in ax.get_xticks() if 0 <= tick <= (min(longest, 1) if percent else longest)]
    ax.set(xlim=(0, 1.3 * longest), xticks=ticks)


def _adventures_of_many(canvas: Canvas, data: Data, keys: tuple[str, ...]) -> list[Axes]:
    """For a large party: its chance and each one's risk as matrices, and each one's Herz as a dot."""
    labels, words, names = data.labels(*keys), data.words, data.names("character")

    def each(column: str) -> list[Series]:
        return [data.series(column, GREY, keys, character=name) for name in data.values("character")]

    titles = [words(f"chart.{title}") for title in ("party", "out_risk", "herz_left")]
    titles[1] = words("chart.in_percent", what=titles[1])
    panels = canvas.panels(titles, height=rows_height(len(labels)), labels=labels, below=marks.room_below(names, 4))
    chances = [data.series(column, GREY, keys).values for column in ("win", "win_all")]
    marks.heat(panels[0], np.transpose(chances), [words("chart.this_scene"), data.label("win_all")], words, DEEP_BLUE)
    marks.heat(panels[1], np.transpose([one.values for one in each("out")]), names, words, DEEP_RUST)
    for one in each("mean_herz_left"):
        marks.dots(panels[2], [one], words, percent=False)
    return panels
