"""The explorer's figures: every case that its menus offer, worked out and formatted here."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from probkit.charts.description import Series
from probkit.charts.layouts import columns_by_row
from probkit.report import defaults
from probkit.report.building import Report, ReportTable
from probkit.report.document import ExplorerGame, ExplorerPanel, Menu
from probkit.study.games import Declaration
from probkit.study.tables import Row
from probkit.tables.phrases import key_text

_MOST_CASES = 5_000  # for one table of a game that has no explorer of its own; more would bloat the page


def menus(report: Report, game: Declaration) -> ExplorerGame:
    """A panel for each table, and a menu for each input. Tables share a menu where they share an input's values."""
    shared: dict[tuple[str, object], Menu] = {}
    panels = []
    too_large = []
    for declared, table in defaults.worked_out(report, game):
        title = defaults.heading_of(declared) if declared.own else report.words(f"question.{declared.chart}")
        if len(table.rows) > _MOST_CASES:
            too_large.append(title)
            continue
        own = []
        for key in table.about.keys:
            options = options_of(table, key)
            name = f"{game.name}.{key}"
            label = table.label(key)
            if any(other == key for other, _ in shared):
                name = f"{declared.name.replace(' ', '.')}.{key}"
                label = f"{label} ({title})"
            middle = list(options)[len(options) // 2]
            own.append(shared.setdefault((key, tuple(options)), menu(name, label, options, middle)))
        figures = table.about.of_kind("chance", "mean", "change")
        panels.append(panel(declared.name, table, own, figures, row_finder(table), title))
    note = report.words("explorer.too_large", tables=report.words.join(too_large)) if too_large else ""
    return ExplorerGame(game.title_in(report.words), list(shared.values()), panels, note)


def options_of(table: ReportTable, key: str) -> dict[Any, str]:
    return {value: key_text(table.about, key, value, table.words) for value in table.values(key)}


def menu(name: str, label: str, options: Mapping[Any, str], default: object) -> Menu:
    return Menu(name, label, {str(value): text for value, text in options.items()}, str(default))


def row_finder(table: ReportTable) -> Callable[..., Row]:
    """A function from the value of each key, as a menu holds it, to the row. It is empty if the table has none."""
    rows = {tuple(str(row[key]) for key in table.about.keys): row for row in table.rows}
    return lambda *values: rows.get(values, {})


def _full_bar(series: Series, is_own: bool) -> float:
    """The figure that fills the track. A designer's mean shows where a row stands among the others."""
    if series.kind == "chance":
        return 1
    figures = [figure for figure in series.values if math.isfinite(figure)]
    return max(figures) if is_own and len(set(figures)) > 1 and min(figures) >= 0 else math.inf


def panel(
    name: str,
    table: ReportTable,
    menus: Sequence[Menu],
    columns: Sequence[str],
    row: Callable[..., Row],
    title: str = "",
) -> ExplorerPanel:
    """A bar chart of one row at a time. ``row`` gives it for one value of each menu."""
    cases = list(itertools.product(*(one.options for one in menus)))
    bars = columns_by_row(table, columns, [row(*case) for case in cases])

    full = {series.column: _full_bar(series, table.about.own) for series in bars}

    def figures(at: int) -> Iterator[tuple[float, str]]:
        for series in bars:
            found = series.rows[at]
            share = round(100 * series.values[at] / full[series.column], 1) if 0 < series.values[at] < math.inf else 0
            yield share, table.figure(found, series.column) if found else "–"

    return ExplorerPanel(
        name,
        title or table.words(f"explorer.{name}"),
        menus=[one.name for one in menus],
        default="|".join(one.default for one in menus),
        bars=[(series.column, series.name.full, series.colour) for series in bars],
        figures={"|".join(case): list(figures(at)) for at, case in enumerate(cases)},
    )
