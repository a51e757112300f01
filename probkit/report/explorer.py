"""The explorer's figures: every case that its menus offer, worked out and formatted here."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from probkit.report import defaults
from probkit.report.grids import cell
from probkit.report.study_tables import Found, Material
from probkit.report.wording import column_in_words
from probkit.study.games import Declaration
from probkit.study.tables import Row
from probkit.tables.phrases import key_text

Data = dict[str, Any]
_MOST_CASES = 5_000  # for one table of a game that has no explorer of its own; more would bloat the page


def menus(material: Material, game: Declaration) -> Data:
    """A panel for each table, and a menu for each input. Tables share a menu where they share an input's values."""
    controls: dict[tuple[str, object], Data] = {}
    panels = []
    for table, found in defaults.worked_out(material, game):
        if len(found.rows) > _MOST_CASES:
            continue
        own = []
        for key in found.about.keys:
            options = {row[key]: key_text(found.about, key, row[key], found.words) for row in found.rows}
            taken = any(other == key for other, _ in controls)
            name = f"{table.name.replace(' ', '.')}.{key}" if taken else f"{game.name}.{key}"
            label = column_in_words(found, key) + (f" ({defaults.heading_of(table)})" if taken else "")
            made = control(name, label, options, list(options)[len(options) // 2])
            own.append(controls.setdefault((key, tuple(options)), made))
        figures, rows = found.about.of_kind("chance", "mean", "change"), index(found)
        title = defaults.heading_of(table)
        panels.append(panel(table.name, found, own, figures, lambda *key, rows=rows: rows[key], title))
    return {"title": game.title_in(material.words), "controls": list(controls.values()), "panels": panels}


def control(name: str, label: str, options: Mapping[Any, str], default: object) -> Data:
    choices = [(str(value), text) for value, text in options.items()]
    return {"name": name, "label": label, "options": choices, "default": str(default)}


def panel(
    name: str, found: Found, controls: Sequence[Data], columns: Sequence[str], rows: Callable[..., Row], title: str = ""
) -> Data:
    """``rows`` gives the row for one value of each control."""
    cases = itertools.product(*([value for value, _ in control["options"]] for control in controls))
    about, words = found.about, found.words

    def figures(row: Row) -> list[tuple[float, str]]:
        shares = (round(100 * row[column], 1) if about.kinds[column] == "chance" else 0 for column in columns)
        return list(zip(shares, (cell(about, row, column, words) for column in columns), strict=True))

    return {
        "name": name,
        "title": title or words(f"explorer.{name}"),
        "controls": [control["name"] for control in controls],
        "default": "|".join(control["default"] for control in controls),
        "columns": [(column, column_in_words(found, column)) for column in columns],
        "rows": {"|".join(case): figures(rows(*case)) for case in cases},
    }


def index(found: Found) -> dict[tuple[str, ...], Row]:
    return {tuple(str(row[key]) for key in found.about.keys): row for row in found.rows}
