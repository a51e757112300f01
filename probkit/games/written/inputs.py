"""Inputs whose values are rows of a data table, or words that stand in one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from probkit.base.data import DataRow, DataTable
from probkit.base.errors import InputError, hint, shown
from probkit.base.readers import fold
from probkit.games.written.records import Axis, Value
from probkit.notation.formulas import name_problem
from probkit.study.stat_cells import is_stat

_ROW_OF_TABLE = re.compile(r"""([^.\[]+)(?:\.(?P<dotted>.+)|\[\s*["'](?P<quoted>.+)["']\s*\])""")
_WORDS = re.compile(r"[^.()\[\]<>=+*/%,;-]+")


def with_rows(axis: Axis, data: Mapping[str, DataTable], taken: Collection[str]) -> Axis:
    """A table's name stands for all its rows, and TABLE.ROW for one. Without a label, each is shown by its name.

    ``taken`` are the names of rules and other inputs, which keep their meaning.
    """
    resolved = tuple(pair for label, value in axis for pair in _resolved(label, value, data))
    resolved = tuple((label, value if fold(value) in taken else _as_word(value, data)) for label, value in resolved)
    for label, count in Counter(label for label, _ in resolved).items():
        if count > 1:
            raise InputError(
                f'{shown(label)} comes twice. Give each a label of its own, as in {{ first = "TABLE.{label}" }}.'
            )
    return resolved


def _resolved(label: int | str, value: Value, data: Mapping[str, DataTable]) -> Iterator[tuple[int | str, Value]]:
    if isinstance(value, str) and fold(value) in data:
        table = data[fold(value)]
        if label != value:
            raise InputError(f'{label} stands for one row, such as "{table.name}.{table.listed[0]}", and no table.')
        yield from ((name, DataRow(table.name, name)) for name in table.listed)
        return
    row = row_named_by(value, data) if isinstance(value, str) else None
    if row is None:
        yield label, value
    else:
        yield row.name if label == value else label, row


def _as_word(value: Value, data: Mapping[str, DataTable]) -> Value:
    """A bare word that the data knows: the row of that name, or else the word in quotes."""
    if not isinstance(value, str) or is_stat(value):
        return value
    rows = [DataRow(table.name, table.row_named(value)) for table in data.values() if table.has_row(value)]
    if len(rows) == 1:
        return rows[0]
    if not _WORDS.fullmatch(value) or name_problem(fold(value)):
        return value
    for table in data.values():
        words = {fold(word) for field in table.field_names() for word in (field, *table.words(field))}
        if rows or fold(value) in words:
            return f'"{value}"'
    advice = hint(value, [*data, *(row for table in data.values() for row in table.listed)])
    if advice:
        raise InputError(
            f"no data table or row is called {shown(value)}. {advice}A word of your own needs a number, as in "
            f"{{ {value} = 1 }}."
        )
    return value


def row_named_by(text: str, data: Mapping[str, DataTable]) -> DataRow | None:
    """The row in weapons.Rifle or weapons["Heavy gun"]. Any longer formula, such as weapons.Rifle.cost, is none."""
    match = _ROW_OF_TABLE.fullmatch(text.strip())
    if not match or fold(match[1]) not in data:
        return None
    table = data[fold(match[1])]
    name = match["dotted"] or match["quoted"]
    if table.has_row(name) or _WORDS.fullmatch(name):
        return DataRow(table.name, table.row_named(name))
    return None
