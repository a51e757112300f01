"""Choosing a table's layout, and filling it with the table's figures."""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.charts.cases import Case, WordedRows, case_of, number_in
from probkit.charts.description import (
    BAD_TO_GOOD,
    BETWEEN_KEYS,
    COLOURS,
    GREY,
    ORANGE,
    PALE,
    PINK,
    RUST,
    Chart,
    Panel,
    Series,
    colour_at,
    plain,
    shades,
)
from probkit.study.probes import position_of
from probkit.study.tables import Layout, Mark, Row

NOISE = 1e-12
LONG_LIST = 44  # rows of a chart that fill a page
_MOST_COLUMNS = 12
_MOST_PANELS = 12
_MOST_BARS = 16  # more rows than this read better as a heat map, or else sorted
_MOST_STACKS = 30
_LONG_SCALE = 60  # values. A heat map has no room for the figures of more.
_MOST_LINES = 40
_MOST_LONG_PANELS = 3  # they fit side by side, so that a long list is drawn once
_WARM = (RUST, ORANGE, PINK)  # for a designer's columns in which lower is better


def default_columns(table: WordedRows) -> list[str]:
    """The columns in which the rows differ.

    First comes the one that is sorted by, or is meant to be even. Then those that depend on the most keys, and of those
    the chances.
    """
    about = table.about
    keys = varying_keys(table)

    def rank(column: str) -> tuple[bool, bool, int, bool]:
        telling = [key for key in keys if table.spread(column, _without(keys, key)) > NOISE]
        return column != about.sorted_by, column not in about.even, -len(telling), about.kinds[column] != "chance"

    figures = about.of_kind("chance", "mean", "change")
    differing = [column for column in figures if table.spread(column) > NOISE]
    return sorted(differing or figures, key=rank)


def varying_keys(table: WordedRows) -> list[str]:
    return [key for key in table.about.keys if table.count([key]) > 1]


def _without(names: Sequence[str], *others: str | None) -> list[str]:
    return [name for name in names if name not in others]


def layout_for(table: WordedRows, columns: Sequence[str] = ()) -> Layout:
    """The first of the table's own layouts that suits these rows, or else the default. ``columns`` replace its own."""
    about = table.about
    if not about.of_kind("chance", "mean", "change") or not (about.keys or about.game):
        raise InputError("a chart needs a table with a key, such as bonus, and a column of figures.")
    if table.count(about.keys) < len(table.rows):
        raise InputError(f"several rows have the same {', '.join(about.keys)}. Keep the columns that tell them apart.")
    for layout in declared_layouts(table):
        if columns and layout.mark == "stacks" and len(layout.columns) > 1:  # its outcomes are what it stacks
            layout = layout._replace(mark=None, rest=None)
        chosen = completed(table, layout._replace(columns=tuple(columns or layout.columns)))
        if layout.mark is None or _suits(table, chosen):
            return chosen
    if columns:
        return completed(table, Layout(tuple(columns)))
    differing = default_columns(table)
    if len(about.ranked) > 1 and set(about.ranked) <= set(about.kinds) and set(about.ranked) & set(differing):
        stacks = Layout(tuple(about.ranked), "stacks")
        if _suits(table, stacks):
            return stacks
        differing = _without(differing, *about.ranked[:-1]) or differing  # their _or_better columns say more
    layout = completed(table, Layout(tuple(differing[:_MOST_COLUMNS])))
    if layout.mark == "bars" and len(layout.columns) > _MOST_LONG_PANELS and len(table.rows) > _MOST_STACKS:
        return layout._replace(columns=_without_opposites(table, layout.columns)[:_MOST_LONG_PANELS])
    return layout


def _without_opposites(table: WordedRows, columns: Sequence[str]) -> tuple[str, ...]:
    """A chance says nothing new if it is what an earlier one leaves of 100 % in every row."""

    def are_opposite(one: str, two: str) -> bool:
        return all(math.isclose(number_in(row, one) + number_in(row, two), 1) for row in table.rows)

    kept: list[str] = []
    for column in columns:
        if not any(are_opposite(earlier, column) for earlier in kept):
            kept.append(column)
    return tuple(kept)


def declared_layouts(table: WordedRows) -> list[Layout]:
    """Those for the question that the table answers, which depends on the columns that it has."""
    about = table.about
    layouts = [] if about.reshaped else [Layout(*layout) for layout in about.layouts]  # JSON makes lists of them
    possible = [layout for layout in layouts if set(_without(layout.columns, layout.rest)) <= set(about.kinds)]
    possible = [layout for layout in possible if not layout.topic or layout.across in (None, *about.keys)]
    return [layout for layout in possible if layout.topic == possible[0].topic]


def completed(table: WordedRows, layout: Layout) -> Layout:
    """With a mark, and a key to run across, where the layout leaves those open."""
    if layout.mark:
        return layout
    keys = _without(_drawn_keys(table, layout), *layout.panels)
    across = layout.across if layout.across in keys else _scale_key(table, keys) or _grid_key(table, keys)
    mark = _mark(table, across, _without(keys, across))
    if mark == "heat" and len(keys) > 2 and not layout.panels and table.count(_without(keys, across)) > 3 * LONG_LIST:
        shortest = min(_without(keys, layout.across), key=lambda key: table.count([key]))
        if (
            table.count([shortest]) * len(layout.columns) <= 2 * _MOST_PANELS
            and table.count([shortest]) <= _MOST_PANELS
        ):
            return completed(table, layout._replace(panels=(shortest,)))
    return layout._replace(across=across, mark=mark)


def _drawn_keys(table: WordedRows, layout: Layout) -> list[str]:
    """The keys that vary, less one on which none of the columns depends."""
    idle = {table.about.same_for_each.get(column) for column in layout.columns}
    return [key for key in varying_keys(table) if idle != {key}]


def _scale_key(table: WordedRows, keys: Sequence[str]) -> str | None:
    """The key that a line can run along: of the scales with three values or more, the longest."""
    scales = [key for key in keys if table.is_scale(key) and table.count([key]) >= 3]
    return max(scales, key=lambda key: table.count([key]), default=None)


def _grid_key(table: WordedRows, keys: Sequence[str]) -> str | None:
    """The key that can head the columns of a grid which is at least half full: the longest that fits."""
    dense = [key for key in keys if table.count([key]) * table.count(_without(keys, key)) <= 2 * table.count(keys)]
    if len(keys) < 2 or not dense:
        return None
    by_length = sorted(dense, key=lambda key: table.count([key]))
    fitting = [key for key in by_length if table.count([key]) <= _MOST_BARS]
    return by_length[0] if table.count(keys) <= _MOST_BARS or not fitting else fitting[-1]


def _mark(table: WordedRows, across: str | None, others: Sequence[str]) -> Mark:
    if across is None:
        return "bars"
    length = table.count([across])
    if length >= 3 and table.is_scale(across):
        most = _MOST_LINES if length > _LONG_SCALE else len(COLOURS)
        return "lines" if table.count(_splitting(table, across, others)) <= most else "heat"
    return "bars" if table.count([across, *others]) <= _MOST_BARS and length <= len(COLOURS) else "heat"


def _splitting(table: WordedRows, across: str, keys: Sequence[str]) -> list[str]:
    """The keys that tell lines apart. One with a value for each place on the scale only names those places."""
    length = table.count([across])
    return [key for key in keys if table.count([across, key]) > length or 1 < table.count([key]) < length]


def _is_on_scale(layout: Layout) -> bool:
    """Whether the key across gives the places. Otherwise it gives the series."""
    stacks_columns = layout.mark == "stacks" and len(layout.columns) > 1
    return layout.across is not None and (layout.mark == "lines" or stacks_columns)


def place_keys(table: WordedRows, layout: Layout) -> list[str]:
    if layout.across and _is_on_scale(layout):
        return [layout.across]
    taken = (layout.across, *layout.panels)
    constant = _without(table.about.keys, *varying_keys(table), *taken)
    return _without(_drawn_keys(table, layout), *taken) or constant[-1:]  # a single place still gets a name


def _series_keys(table: WordedRows, layout: Layout, column: str) -> list[str]:
    if layout.across is None:
        return []
    keys = [layout.across]
    if _is_on_scale(layout):
        keys = _splitting(table, layout.across, _without(table.about.keys, layout.across, *layout.panels))
    return _without(keys, table.about.same_for_each.get(column))


def _suits(table: WordedRows, layout: Layout) -> bool:
    places = place_keys(table, layout)
    if table.count(layout.panels) > _MOST_PANELS:
        return False
    if layout.mark == "heat":
        return table.count(places) > 1 and table.count([layout.across] if layout.across else places) > 1
    if _is_on_scale(layout):
        return True
    if layout.across and table.count([layout.across]) > len(COLOURS):
        return False
    has_other_form = len(places) > 1 or _scale_key(table, places) is not None
    return table.count(places) <= _MOST_STACKS or not has_other_form


def filled(table: WordedRows, layout: Layout) -> Chart:
    """A panel for each value of the layout's panel keys, and each group of its columns."""
    keys = place_keys(table, layout)
    places = _in_order(table, layout, keys)
    panel_keys = [key for key in layout.panels if table.count([key]) > 1]
    groups = _column_groups(table, layout, len(places))
    if not _is_on_scale(layout):
        limits.CHART_ROWS.check(len(places), "Chart fewer rows.")

    panels = []
    for case, first in table.cases(panel_keys).items():
        part = table.where(**dict(zip(panel_keys, case, strict=True)))
        own_places = part.cases(keys) if _is_on_scale(layout) else places
        for columns in groups:
            panel = _panel(table, part, layout, columns, own_places)
            titles = [table.name(first, panel_keys).full, panel.figure_axis if len(groups) > 1 else ""]
            if len(panel.series) == 1 and max(map(len, groups)) > 1:  # the legend has given the colours to others
                panel = replace(panel, series=(replace(panel.series[0], colour=GREY),))
            panels.append(replace(panel, title=": ".join(filter(None, titles))))

    unnamed = _without(table.about.keys, *varying_keys(table), *keys, layout.across)
    notes = [table.words("chart.case", case=table.name(table.rows[0], unnamed).full)] if unnamed else []
    return Chart(tuple(panels), notes=tuple(notes))


def _in_order(table: WordedRows, layout: Layout, keys: Sequence[str]) -> dict[Case, Row]:
    """A long list of a designer's names comes sorted, with the highest figures first. So does any that was sorted."""
    about = table.about
    cases = table.cases(keys)
    is_long = about.own and len(cases) > _MOST_BARS
    if not (is_long or about.sorted_by) or len(keys) != 1 or table.is_scale(keys[0]):
        return cases
    first = about.sorted_by or layout.columns[-1 if layout.mark == "stacks" else 0]
    columns = [first, *_without(layout.columns, first, layout.rest)]  # the others settle ties
    is_bad = [column in (*about.lower_is_better, *about.ranked[:1]) for column in columns]
    is_bad[0] = is_bad[0] and bool(about.sorted_by)
    rows: dict[Case, list[Row]] = {}
    for row in table.rows:
        rows.setdefault(case_of(row, keys), []).append(row)

    def rank(case: Case, column: str, lowest_first: bool) -> float:
        figures = [float(row[column]) for row in rows[case] if not math.isnan(number_in(row, column))]
        return round(statistics.fmean(figures), 12) * (1 if lowest_first else -1) if figures else math.inf

    ranks = {case: [rank(case, *pair) for pair in zip(columns, is_bad, strict=True)] for case in cases}
    return {case: cases[case] for case in sorted(cases, key=lambda case: ranks[case])}


def first_columns(table: WordedRows, layout: Layout) -> list[str]:
    """Those of the first panel."""
    groups = _column_groups(table, layout, table.count(place_keys(table, layout)))
    return _without(groups[0], layout.rest)


def _column_groups(table: WordedRows, layout: Layout, place_count: int) -> list[list[str]]:
    """The columns of each panel. Chances share one, as long as no key needs the colours and there is room."""
    if layout.mark in ("stacks", "dots"):
        return [list(layout.columns)]
    has_room = layout.mark != "bars" or place_count <= _MOST_BARS
    groups: dict[object, list[str]] = {}
    for column in layout.columns:
        kind = table.about.kinds[column]
        shares = has_room and kind != "mean" and not _series_keys(table, layout, column)
        groups.setdefault(kind if shares else (column,), []).append(column)
    return list(groups.values())


def _panel(
    table: WordedRows, part: WordedRows, layout: Layout, columns: Sequence[str], places: dict[Case, Row]
) -> Panel:
    """The figures are those of ``part``. The series are those of the whole table, so that panels agree on them."""
    keys = place_keys(table, layout)
    labels = {column: table.label(dict(layout.renamed).get(column, column)) for column in columns}
    series: list[Series] = []
    for column in _without(columns, layout.rest):
        by = _series_keys(table, layout, column)
        cases = _in_order(table, layout, by) if layout.mark == "heat" else table.cases(by)
        limits.CHART_SERIES.check(len(cases), "Chart fewer rows.")
        rows = {case_of(row, [*by, *keys]): row for row in part.rows}
        for case, first in cases.items():
            name = table.name(first, by) if by else plain(labels[column])
            series.append(table.series(column, "", [rows.get(case + place) for place in places], name))
    if layout.rest:
        series.insert(columns.index(layout.rest), _rest(series, labels[layout.rest]))

    keyed = [column for column in columns if _series_keys(table, layout, column)]
    measured = keyed or columns
    of_all = table.words("column.chance") if series[0].kind == "chance" else table.words.join(labels.values())
    assert layout.mark
    colours = _colours(table, layout, series)
    return Panel(
        layout.mark,
        tuple(table.name(row, keys) for row in places.values()),
        tuple(replace(one, colour=colour) for one, colour in zip(series, colours, strict=True)),
        figure_axis=labels[measured[0]] if len(measured) == 1 else of_all,
        place_axis=BETWEEN_KEYS.join(map(table.label, keys)),
        series_axis=table.label(layout.across) if layout.across and keyed else "",
        positions=tuple(position_of(value) or 0 for (value,) in places) if _is_on_scale(layout) else (),
    )


def columns_by_row(table: WordedRows, columns: Sequence[str], rows: Sequence[Row]) -> list[Series]:
    """A series for each column, for looking at one row at a time. Outcomes have the colours of their stacks."""
    stacked = next((one.columns for one in declared_layouts(table) if one.mark == "stacks"), table.about.ranked)
    colours = dict(zip(stacked, shades(BAD_TO_GOOD, len(stacked)), strict=True))
    return [table.series(column, colours.get(column, COLOURS[0]), rows) for column in columns]


def _rest(series: Sequence[Series], label: str) -> Series:
    """What the chances leave of 100 %."""
    shares = zip(*(one.values for one in series), strict=True)
    return Series(plain(label), "chance", "", tuple(max(1 - sum(own), 0) for own in shares))


def _colours(table: WordedRows, layout: Layout, series: Sequence[Series]) -> list[str]:
    about = table.about
    if layout.mark == "heat":
        return [RUST if one.column in about.lower_is_better else BAD_TO_GOOD[-1] for one in series]
    if layout.rest:  # it lies between the bad outcomes and the good
        bad = layout.columns.index(layout.rest)
        good = len(series) - bad - 1
        return [*shades(BAD_TO_GOOD[:2], bad), BAD_TO_GOOD[2], *shades(BAD_TO_GOOD[:2:-1], good)[::-1]]
    if layout.mark == "stacks" and len(layout.columns) > 1:
        return shades(BAD_TO_GOOD, len(series))
    is_bad = [one.column in about.lower_is_better for one in series]
    if about.own and len({one.column for one in series}) == len(series) and 0 < sum(is_bad) <= len(_WARM):
        warm = iter(_WARM)
        others = itertools.cycle(colour for colour in COLOURS if colour not in _WARM)
        return [next(warm if bad else others) for bad in is_bad]
    # A figure that is the same for each of the coloured cases comes first, in grey.
    shared = [one for one in series if layout.across and about.same_for_each.get(one.column) == layout.across]
    return [*shades((GREY, PALE), len(shared)), *map(colour_at, range(len(series) - len(shared)))]
