"""A table, cut the ways that charts need it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from probkit.charts.canvas import shortened
from probkit.charts.marks import Series
from probkit.engine.arrays import Array
from probkit.language import Words
from probkit.study.tables import Row
from probkit.tables.frames import ENDS, About
from probkit.tables.phrases import case_text, key_text


@dataclass(frozen=True)
class Data:
    rows: Sequence[Row]
    about: About
    words: Words
    column: str | None = None  # the one that the caller wants drawn

    def has(self, name: str) -> bool:
        return name in self.rows[0]

    def distinct(self, *keys: str) -> list[Row]:
        """The first row with each combination of the keys."""
        firsts: dict[object, Row] = {}
        for row in self.rows:
            firsts.setdefault(tuple(row[key] for key in keys), row)
        return list(firsts.values())

    def values(self, key: str) -> list[Any]:
        return [row[key] for row in self.distinct(key)]

    def where(self, **equal: object) -> "Data":
        return replace(self, rows=[row for row in self.rows if all(row[key] == v for key, v in equal.items())])

    def label(self, column: str) -> str:
        return self.about.label(column, self.words)

    def case(self, key: str, row: Row) -> str:
        return case_text(self.about, key, row, self.words)

    def names(self, key: str) -> list[str]:
        return [key_text(self.about, key, value, self.words) for value in self.values(key)]

    def labels(self, *keys: str) -> list[str]:
        """One for each combination of the keys. Each part is shortened alone, so that none hides the next."""
        room = 2.4 / max(len(keys), 1)
        parts = [[self.case(key, row) for key in keys] for row in self.distinct(*keys)]
        return [
            " · ".join(shortened(part, room) if len(" · ".join(own)) > 42 else part for part in own) for own in parts
        ]

    def series(
        self, column: str, colour: Any, keys: Sequence[str] = (), name: str | None = None, **equal: object
    ) -> Series:
        """A column; or, with ``keys``, its value in the rows that are ``equal``, for each combination of them."""
        rows: Sequence[Row] = self.rows
        if keys:
            found = {tuple(row[key] for key in keys): row for row in self.where(**equal).rows}
            rows = [found.get(tuple(row[key] for key in keys), {}) for row in self.distinct(*keys)]
        values, low, high = (np.array([row.get(column + end) for row in rows], float) for end in ("", *ENDS))
        ends = (low, high) if all(self.has(column + end) for end in ENDS) else None
        return Series(self.label(column) if name is None else name, values, colour, ends)

    def matrix(self, column: str, down: str, across: str, **equal: object) -> Array:
        downs, acrosses = ({value: at for at, value in enumerate(self.values(key))} for key in (down, across))
        cells = np.full((len(downs), len(acrosses)), np.nan)
        for row in self.where(**equal).rows:
            cells[downs[row[down]], acrosses[row[across]]] = row[column]
        return cells

    def axis_key(self) -> str | None:
        """The key that a line can run along: of those that hold three numbers or more, the one with the most."""
        counts = {key: len(self.values(key)) for key in self.about.keys}
        numeric = [key for key in counts if all(type(value) in (int, float) for value in self.values(key))]
        return max((key for key in numeric if counts[key] >= 3), key=lambda key: counts[key], default=None)

    def line_keys(self, along: str) -> list[str]:
        """The keys that tell the lines along that one apart."""
        return [key for key in self.about.keys if len(self.distinct(along, key)) > len(self.values(along))]

    def sorted_by(self, key: str) -> "Data":
        return replace(self, rows=sorted(self.rows, key=lambda row: row[key]))
