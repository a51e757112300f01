"""A table as cells, each beside its change since the rules were pinned."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from probkit.language import Words, capital
from probkit.report.grids import long_grid
from probkit.study.tables import Row
from probkit.tables.frames import About
from probkit.tables.phrases import cases_text

MOST_ROWS = 2_000  # on the page; a download has them all
_NOISE = 1e-9


class Pinned:
    """The rows under the pinned rules, found by their keys. It is false if there are none."""

    def __init__(self, keys: Sequence[str] = (), rows: Sequence[Row] = ()) -> None:
        self._keys = keys
        self._rows = {self._key(row): row for row in rows}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def of(self, row: Row) -> Row | None:
        return self._rows.get(self._key(row))

    def _key(self, row: Row) -> tuple[object, ...]:
        return tuple(row.get(key) for key in self._keys)


class Cells(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    changes: list[list[str]]  # for each cell; no rows at all if nothing is pinned
    columns: list[str]
    total: int  # rows, with those that are left out


def change_text(about: About, row: Row, before: Row | None, column: str, words: Words) -> str:
    """How far a figure has moved: in points for a chance. Nothing if it has not, or if one side lacks it."""
    if before is None or about.kinds.get(column, "text") == "text" or None in (row[column], before.get(column)):
        return ""
    change = float(row[column]) - float(before[column])
    if math.isnan(change) or abs(change) < _NOISE:
        return ""
    size = words.number(abs(change)) if about.kinds[column] == "mean" else words.share(abs(change))
    return f"{'+' if change > 0 else '−'}{size}"


def cells(about: About, rows: Sequence[Row], words: Words, pinned: Pinned | None = None) -> Cells:
    """Columns of sentences are left out: see ``remarks``."""
    shown = rows[:MOST_ROWS]
    figures = [name for name in about.kinds if name not in about.remarks]
    grid = long_grid(about, shown, figures, words)
    columns = list(dict.fromkeys([*about.keys, *figures]))
    changes = [[change_text(about, row, pinned.of(row), name, words) for name in columns] for row in shown if pinned]
    labels = [about.spoken(name, words) for name in columns] if about.own else grid.header
    header = [capital(label.replace("_", " ")) for label in labels]
    return Cells(header, [list(row) for row in grid.rows], list(grid.numeric), changes, columns, len(rows))


def remarks(about: About, rows: Sequence[Row], words: Words) -> list[str]:
    """The table's sentences, such as advice, each once and after the case that it speaks of."""
    lines = (
        ": ".join(filter(None, [capital(cases_text(about, keys, row, words)), row[column]]))
        for column, keys in about.remarks.items()
        for row in rows[:MOST_ROWS]
        if isinstance(row.get(column), str) and row[column]
    )
    return list(dict.fromkeys(lines))
