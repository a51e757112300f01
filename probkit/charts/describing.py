"""Where a table becomes the description of its chart: by its layout, or by a function of the tool that made it."""

import itertools
import math
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from probkit.base import limits
from probkit.base.errors import InputError, unknown
from probkit.base.readers import fold
from probkit.charts import layouts
from probkit.charts.cases import WordedRows, number_in
from probkit.charts.description import (
    BETWEEN_KEYS,
    BLUE,
    FAINT,
    GREY,
    ORANGE,
    RUST,
    Chart,
    Name,
    Panel,
    Series,
    colour_at,
    plain,
)
from probkit.charts.encounters import arranged
from probkit.study.settings import typed
from probkit.study.tables import Kind, Layout, Mark, Row
from probkit.tables.kinds import could_be

_UNSEEN = 5e-4  # a tail of dice that is thinner than this would squeeze all else into a corner
_MOST_VALUE_BARS = 80
_MOST_MOVES = 20
_MOST_NAMED = 400  # rows of a panel. More make an overview, and so do more than three times as many in all panels.
_MOST_NAMED_COLUMNS = 40
_MOST_VARIED = 2  # columns


def describe(table: WordedRows, *columns: str, most_places: int = _MOST_NAMED) -> Chart:
    """The table's chart, of these columns or else the usual ones. Its title is the question that it answers."""
    table, left_out = arranged(table)
    about = table.about
    words = table.words
    columns = tuple(_figure_named(table, column) for column in columns)
    if not table.rows:
        return Chart((), _question(table, about.chart))
    if about.chart in _TOOLS and not about.reshaped and not columns:
        return replace(_TOOLS[about.chart](table), title=_question(table, about.chart))
    if about.chart == "values" and "value" in about.keys and not about.reshaped:
        return replace(_dice(table, *columns), title=_question(table, about.chart))

    layout = layout_of(table, columns)
    held = {key: usual_value(table, key) for key in keys_without_room(table, layout, most_places)}
    chart = layouts.filled(table.where(**held), layout)
    notes = [*chart.notes, *left_out]
    if held:
        notes.append(words("chart.no_room", keys=words.join(map(table.label, held))))
    if not columns and not layouts.declared_layouts(table):
        notes += _columns_left_out(table, layout)
    panels = chart.panels
    if _is_too_long(panels):
        panels = tuple(replace(panel, is_overview=True) for panel in panels)
    if panels[0].is_overview or _is_too_wide(table, layout):
        notes.append(words("chart.overview"))
    topic = layout.topic or about.chart
    is_usual = topic == "varied" or not (columns or about.reshaped)
    title = _question(table, topic) if is_usual else about.title
    return Chart(panels, words("question.tuning") if about.name == "tune" else title, tuple(notes))


def _is_too_long(panels: Sequence[Panel]) -> bool:
    rows = 0 if panels[0].positions else len(panels[0].places)
    return rows > _MOST_NAMED or (rows > layouts.LONG_LIST and rows * len(panels) > 3 * _MOST_NAMED)


def _is_too_wide(table: WordedRows, layout: Layout) -> bool:
    """Whether a heat map has more columns than there is room to name. On a scale, the other names go without saying."""
    across = layout.across if layout.mark == "heat" else None
    return across is not None and table.count([across]) > _MOST_NAMED_COLUMNS and not table.is_scale(across)


def _figure_named(table: WordedRows, column: str) -> str:
    figures = table.about.of_kind("chance", "mean", "change")
    matches = [name for name in figures if fold(name) == fold(column)]
    if not matches:
        raise InputError(unknown("column", column, figures))
    return column if column in matches else matches[0]


def _question(table: WordedRows, topic: str) -> str:
    if not table.words.has(f"question.{topic}"):
        return table.about.title
    name = table.about.keys[0] if table.about.keys else ""
    return table.words(f"question.{topic}", name=name, title=table.about.title)


def layout_of(table: WordedRows, columns: Sequence[str] = ()) -> Layout:
    """Where a rule was varied, it runs across, and the figures are those that it moves most."""
    about = table.about
    if about.chart != "varied" or about.reshaped:
        return layouts.layout_for(table, columns)
    varied, *others = about.keys
    figures = about.of_kind("chance") or about.of_kind("mean", "change")
    moves = {column: table.spread(column, others) for column in figures}
    moved = sorted((column for column in figures if moves[column] > layouts.NOISE), key=lambda name: -moves[name])
    largest = [column for column in figures if column in moved[:_MOST_VARIED]]
    return layouts.completed(table, Layout(tuple(columns or largest or figures[:1]), across=varied))


def keys_without_room(table: WordedRows, layout: Layout, most_places: int) -> list[str]:
    """The keys to hold at one value each, the shortest first, until the places fit or one key gives them all."""
    keys = sorted(layouts.place_keys(table, layout), key=lambda key: table.count([key]))
    held = []
    while len(keys) > 1 and table.count(keys) > most_places:
        held.append(keys.pop(0))
    return held


def usual_value(table: WordedRows, key: str) -> Any:
    """The middle of a scale, or else the first."""
    values = [value for (value,) in table.cases([key])]
    return values[len(values) // 2] if table.is_scale(key) else values[0]


def _columns_left_out(table: WordedRows, layout: Layout) -> list[str]:
    """An outcome's ``_or_better`` says nothing that the outcomes do not."""
    drawn = {*layout.columns, *(f"{column}_or_better" for column in layout.columns)}
    left = [table.label(column) for column in table.about.of_kind("chance", "mean", "change") if column not in drawn]
    return [table.words("chart.not_drawn", columns=table.words.join(left))] if left else []


def _dice(table: WordedRows, column: str = "chance") -> Chart:
    """A line for each expression, or bars for a single one."""
    seen = [row["value"] for row in table.rows if min(row.get("at_least", 1), row.get("at_most", 1)) >= _UNSEEN]
    low = min(seen, default=-math.inf)
    high = max(seen, default=math.inf)
    rows = [row for row in table.rows if low <= row["value"] <= high]
    found = {(row["expression"], row["value"]): row for row in (*rows, *_gaps(rows))}
    values = tuple(sorted({value for _, value in found}))
    series = []
    for position, expression in enumerate(table.values("expression")):
        own = [found.get((expression, value)) for value in values]
        series.append(table.series(column, colour_at(position), own, plain(expression)))
    limits.CHART_SERIES.check(10 * len(series), "A line counts ten times. Chart fewer expressions.")

    as_bars = len(series) == 1 and len(values) <= _MOST_VALUE_BARS and column == "chance"
    axis = table.label("value")
    places = tuple(Name(f"{axis} {value}", str(value)) for value in values)
    mark: Mark = "bars" if as_bars else "lines"
    panel = Panel(mark, places, tuple(series), figure_axis=table.label(column), place_axis=axis, positions=values)
    tails = table.words("chart.tails", low=low, high=high, chance=table.words.percent(_UNSEEN, 2))
    return Chart((panel,), notes=(tails,) if len(rows) < len(table.rows) else ())


def _gaps(rows: Sequence[Row]) -> Iterator[Row]:
    """A row for each end of a gap, so that no line slopes across values that cannot come up."""
    for one, two in itertools.pairwise(rows):
        if one["expression"] == two["expression"] and two["value"] > one["value"] + 1:
            level = {name: cell for name, cell in one.items() if name.startswith("at_most")}
            level |= {name: cell for name, cell in two.items() if name.startswith("at_least")}
            for value in dict.fromkeys((one["value"] + 1, two["value"] - 1)):
                yield dict.fromkeys(one, 0.0) | level | {"expression": one["expression"], "value": value}


def _bars(table: WordedRows, names: Sequence[str], column: str, colour: str, axis: str) -> Chart:
    series = table.series(column, colour, table.rows)
    return Chart((Panel("bars", tuple(map(plain, names)), (series,), figure_axis=axis),))


def _findings(table: WordedRows) -> Chart:
    kinds = (f"{table.words.term('kind', row['kind'])} · {row['table']}" for row in table.rows)
    names = [f"{number}. {kind}" for number, kind in enumerate(kinds, 1)]
    return _bars(table, names, "size", RUST, table.label("size"))


def _rulings(table: WordedRows) -> Chart:
    names = [" = ".join(row[key] for key in ("ruling", "alternative") if key in row) for row in table.rows]
    return _bars(table, names, "shift", BLUE, table.words("chart.shift"))


def _quoted_kind(table: WordedRows, rows: Sequence[Row], *columns: str) -> Kind:
    """In a comparison or a list of targets, each row quotes a figure of another table."""
    if any(table.about.quoted_kind(row) == "mean" for row in rows):
        return "mean"
    return "chance" if could_be("chance", [row[column] for row in rows for column in columns]) else "mean"


def _moves(table: WordedRows) -> Chart:
    """The largest moves of chances, or of means where no chance moves."""
    chances = [row for row in table.rows if table.about.quoted_kind(row) != "mean"]
    rows = (chances or table.rows)[:_MOST_MOVES]
    names = tuple(plain(f"{row['table']}: {table.label(row['column'])}\n{row['where']}") for row in rows)
    kind = _quoted_kind(table, rows, "before", "after")
    before = replace(table.series("before", GREY, rows), kind=kind)
    after = replace(table.series("after", RUST, rows), kind=kind)
    note = table.words("chart.largest", shown=len(rows), count=table.words.number(len(table.rows), 0))
    return Chart((Panel("dots", names, (before, after)),), notes=(note,) if len(rows) < len(table.rows) else ())


def _targets(table: WordedRows) -> Chart:
    words = table.words
    rows = table.rows
    kind = _quoted_kind(table, rows, "value")
    ranges = tuple((number_in(row, "low"), number_in(row, "high")) for row in rows)
    wanted = Series(plain(words("report.wanted")), kind, FAINT, ranges=ranges)
    met = table.series("value", BLUE, [row if row["met"] else None for row in rows], plain(words("report.met")))
    missed = table.series("value", ORANGE, [None if row["met"] else row for row in rows], plain(words("report.missed")))
    names = tuple(plain(textwrap.fill(row["name"], 38, max_lines=2, placeholder="…")) for row in rows)
    return Chart((Panel("dots", names, (wanted, replace(met, kind=kind), replace(missed, kind=kind))),))


def _playtest(table: WordedRows) -> Chart:
    """What came up, on a band of what luck allows: as shares of the rolls, or as distances from the expected mean."""
    words = table.words
    *groups, key = table.about.keys
    of_outcomes = key == "outcome"
    kind: Kind = "chance" if of_outcomes else "mean"
    limits.CHART_ROWS.check(len(table.rows), "Chart fewer rows.")

    def figures(column: str) -> list[float]:
        return [row[column] / row["rolls"] if of_outcomes else row[column] - row["expected_mean"] for row in table.rows]

    def seen(surprising: bool) -> tuple[float, ...]:
        found = zip(table.rows, figures("observed" if of_outcomes else "mean"), strict=True)
        return tuple(figure if row["surprising"] == surprising else math.nan for row, figure in found)

    def place(row: Row) -> Name:
        own = f"{row[key]} ({row['rolls']}×)"
        if of_outcomes:
            own = words("playtest.place", outcome=table.label(row[key]), observed=row["observed"], rolls=row["rolls"])
        return plain(BETWEEN_KEYS.join([*(f"{group} {row[group]}" for group in groups), own]))

    ranges = tuple(zip(figures("low"), figures("high"), strict=True))
    expected = tuple(figures("expected" if of_outcomes else "expected_mean"))
    series = (
        Series(plain(words("playtest.allowed")), kind, FAINT, ranges=ranges),
        Series(plain(words("playtest.expected")), kind, GREY, expected),
        Series(plain(words("playtest.observed")), kind, BLUE, seen(False)),
        Series(plain(words("playtest.odd")), kind, RUST, seen(True)),
    )
    axis = words("playtest.share" if of_outcomes else "playtest.from_expected")
    return Chart((Panel("dots", tuple(map(place, table.rows)), series, figure_axis=axis),))


def _levers(table: WordedRows) -> Chart:
    """A tornado for each target. They share their rows: the largest levers of each, taken in turn."""
    words = table.words
    parts = [table.where(target=target) for target in table.values("target")]
    by_rank = sorted((pair for part in parts for pair in enumerate(part.rows)), key=lambda pair: pair[0])
    steps = {row["lever"]: _steps(row) for _, row in by_rank}
    drawn = list(steps)[:_MOST_MOVES]
    by_target = [lever for lever in table.values("lever") if lever in drawn]
    places = tuple(plain(f"{lever}\n{steps[lever]}") for lever in by_target)
    panels = []
    for part in parts:
        own = {row["lever"]: row for row in part.rows}
        kind: Kind = "mean" if table.about.quoted_kind(part.rows[0]) == "mean" else "change"
        series = tuple(
            replace(table.series(way, colour, list(map(own.get, by_target)), plain(words(f"lever.{way}"))), kind=kind)
            for way, colour in (("down", ORANGE), ("up", BLUE))
        )
        panels.append(Panel("bars", places, series, part.rows[0]["target"], words("lever.change")))
    note = words("lever.largest", shown=len(drawn), count=len(steps))
    return Chart(tuple(panels), notes=(note,) if len(drawn) < len(steps) else ())


def _steps(row: Row) -> str:
    down = f"{row['down_to']} ← " if row["down_to"] else ""
    up = f" → {row['up_to']}" if row["up_to"] else ""
    return f"{down}{typed(row['value'])}{up}"


def _values(table: WordedRows) -> Chart:
    if "value" in table.about.keys:
        return _dice(table)
    return _bars(table, [row["expression"] for row in table.rows], "mean", BLUE, table.label("mean"))


# By ``About.chart``, the tables whose rows are no grid of cases.
_TOOLS: Mapping[str, Callable[[WordedRows], Chart]] = {
    "values": _values,
    "findings": _findings,
    "rulings": _rulings,
    "moves": _moves,
    "targets": _targets,
    "playtest": _playtest,
    "levers": _levers,
}
