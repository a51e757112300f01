"""A table's rows by their keys, and as the names and series of a chart."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from probkit.charts.description import BETWEEN_KEYS, Name, Series, plain
from probkit.language import Words
from probkit.study.probes import position_of
from probkit.study.tables import Row
from probkit.tables.frames import ENDS, About
from probkit.tables.phrases import case_text, key_text

Case = tuple[Any, ...]  # a value for each of some keys


def case_of(row: Row, keys: Sequence[str]) -> Case:
    return tuple(row[key] for key in keys)


def number_in(row: Row | None, column: str) -> float:
    return math.nan if row is None or row.get(column) is None else float(row[column])


@dataclass(frozen=True)
class WordedRows:
    """Some rows of a table, with what their columns mean and the language to say it in."""

    about: About
    rows: Sequence[Row]
    words: Words

    def where(self, /, **among: Any) -> Self:
        """The rows with these values, or with one of those in a list."""
        wanted = {key: value if isinstance(value, list) else [value] for key, value in among.items()}
        kept = [row for row in self.rows if all(row[key] in values for key, values in wanted.items())]
        return replace(self, rows=kept)

    def values(self, key: str) -> list[Any]:
        return list(dict.fromkeys(row[key] for row in self.rows))

    def count(self, keys: Sequence[str]) -> int:
        """How many combinations of these keys there are."""
        if tuple(keys) not in self._counts:
            self._counts[tuple(keys)] = len({case_of(row, keys) for row in self.rows})
        return self._counts[tuple(keys)]

    @functools.cached_property
    def _counts(self) -> dict[tuple[str, ...], int]:
        return {}

    def cases(self, keys: Sequence[str]) -> dict[Case, Row]:
        """The first row with each combination of the keys. They keep their order, unless all are on scales."""
        firsts: dict[Case, Row] = {}
        for row in self.rows:
            firsts.setdefault(case_of(row, keys), row)
        if not all(map(self.is_scale, keys)):
            return firsts
        return {case: firsts[case] for case in sorted(firsts, key=lambda case: [position_of(one) or 0 for one in case])}

    def is_scale(self, key: str) -> bool:
        """Whether the key's values are numbers, or dice of different sizes."""
        positions = [position_of(value) for value in self.values(key)]
        return None not in positions and len(set(positions)) == len(positions)

    def spread(self, column: str, keys: Sequence[str] = ()) -> float:
        """The widest gap between the column's figures, among rows that agree on the keys."""
        figures: dict[Case, list[float]] = {}
        for row in self.rows:
            if not math.isnan(number_in(row, column)):
                figures.setdefault(case_of(row, keys), []).append(float(row[column]))
        return max((max(own) - min(own) for own in figures.values()), default=0)

    def label(self, name: str) -> str:
        return self.about.spoken(name, self.words)

    def key_and_value(self, key: str, row: Row) -> str:
        if self.about.own and self.about.name != "tune":
            return f"{self.label(key)} {row[key]}"
        return case_text(self.about, key, row, self.words)

    def name(self, row: Row, keys: Sequence[str]) -> Name:
        full = BETWEEN_KEYS.join(self.key_and_value(key, row) for key in keys)
        if len(keys) != 1:
            return plain(full)
        short = key_text(self.about, keys[0], row[keys[0]], self.words)
        word = row.get(self.about.named_by.get(keys[0], ""))
        return Name(full, f"{short}\n{word}" if word else short)

    def series(self, column: str, colour: str, rows: Sequence[Row | None], name: Name | None = None) -> Series:
        """The column's figures in these rows, with any intervals."""
        values = tuple(number_in(row, column) for row in rows)
        low, high = (column + end for end in ENDS)
        is_simulated = low in self.rows[0] and high in self.rows[0]
        ranges = tuple((number_in(row, low), number_in(row, high)) for row in rows if is_simulated)
        name = name or plain(self.label(column))
        return Series(name, self.about.kinds[column], colour, values, ranges, column, tuple(rows))
