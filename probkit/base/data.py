"""Data tables: named rows of fields, such as weapons or levels, which formulas read."""

import bisect
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from probkit.base.errors import InputError, listed, shown, unknown
from probkit.base.readers import fold, tidy

Field = int | bool | float | str  # text is a formula or a word, as its reader needs
Fields = Mapping[str, Field]  # by the folded names
DEFAULT = "default"  # the row that gives the fields that the others lack
_NUMBERS = re.compile(r"([+-]?\d{1,15})(?:\s*\.{2,3}\s*([+-]?\d{1,15}))?")


@dataclass(frozen=True)
class DataRow:
    """One row, as the value of an input."""

    table: str
    name: str


def numbers_of(row: str) -> range | None:
    """The numbers that a row called 3 or 5..10 stands for."""
    match = _NUMBERS.fullmatch(tidy(row))
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else None


class DataTable(Mapping[str, Fields]):
    """The rows as they were written, ``default`` among them. Names are compared without regard to case."""

    def __init__(self, name: str, rows: Mapping[str, Fields]) -> None:
        self.name = name
        self._rows = dict(rows)
        self.default: Fields = next((fields for row, fields in rows.items() if fold(row) == DEFAULT), {})
        self.listed = tuple(row for row in rows if fold(row) != DEFAULT)
        self._spelt = {row_key(row): row for row in rows}
        numbered = [(numbers_of(row), row) for row in self.listed]
        self.numbered = sorted(
            ((span, row) for span, row in numbered if span is not None), key=lambda pair: pair[0].start
        )
        self._columns: dict[str, list[Field]] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._check_numbers()

    def __getitem__(self, row: str) -> Fields:
        return self._rows[row]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataTable) and list(self._rows.items()) == list(other._rows.items())

    def __hash__(self) -> int:
        return hash((self.name, len(self)))

    def __repr__(self) -> str:
        return repr(self._rows)

    def has_row(self, typed: str) -> bool:
        return row_key(typed) in self._spelt

    def row_named(self, typed: str) -> str:
        """The row's name as the table spells it."""
        if not self.has_row(typed):
            raise InputError(f"{self.name}: {unknown('row', typed, self.listed)}")
        return self._spelt[row_key(typed)]

    def row_numbered(self, number: int) -> str:
        position = bisect.bisect_right(self.numbered, number, key=lambda pair: pair[0].start) - 1
        if position >= 0 and number in self.numbered[position][0]:
            return self.numbered[position][1]
        if not self.numbered:
            raise InputError(f'{self.name}: no row goes by a number. Such rows are named 3 or "5..10".')
        rows = listed(row for _, row in self.numbered)
        raise InputError(f"{self.name}: no row has the number {number}. Add one; the rows are {rows}.")

    def fields_of(self, row: str) -> Fields:
        """With those that it takes from the default row."""
        return {**self.default, **self._rows[row]}

    def field_names(self) -> list[str]:
        return list(dict.fromkeys(name for fields in self._rows.values() for name in fields))

    def column(self, field: str) -> list[Field]:
        """What the rows that have this field hold in it."""
        if field not in self._columns:
            self._columns[field] = [fields[field] for fields in self._rows.values() if field in fields]
        return self._columns[field]

    def words(self, field: str) -> frozenset[str]:
        """The texts among them."""
        if field not in self._words:
            self._words[field] = frozenset(cell for cell in self.column(field) if isinstance(cell, str))
        return self._words[field]

    def get_field(self, row: str, field: str) -> Field | None:
        return self._rows[row].get(fold(field), self.default.get(fold(field)))

    def field(self, row: str, field: str) -> Field:
        value = self.get_field(row, field)
        if value is not None:
            return value
        if fold(field) in self.field_names():
            nothing = {bool: "false", str: '""'}.get(type(self.column(fold(field))[0]), "0")
            advice = f"Give it one, or add it to a row called {DEFAULT}: {DEFAULT} = {{ {fold(field)} = {nothing} }}."
            raise InputError(f"{self.name}: the row {shown(row)} has no field {fold(field)}. {advice}")
        raise InputError(f"{self.name}: {row}: {unknown('field', field, self.field_names())}")

    def _check_numbers(self) -> None:
        problems = [
            f"the row {shown(row)} runs backwards. Put the lower number first."
            for span, row in self.numbered
            if not span
        ]
        for (span, row), (next_span, next_row) in itertools.pairwise(self.numbered):
            if next_span.start < span.stop:
                problems.append(
                    f"the rows {shown(row)} and {shown(next_row)} overlap at {next_span.start}. Let only one have it."
                )
        if problems:
            raise InputError(*problems)


def row_key(row: str) -> object:
    """Names with the same key are one row. Folding would take the minus sign of -1 for a hyphen."""
    span = numbers_of(row)
    return fold(row) if span is None else (span.start, span.stop)
