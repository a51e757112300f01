"""Reading a game's data tables, from the study file or with some fields changed."""

import functools
import math
import numbers
import re
from collections.abc import Mapping

from probkit.base import limits
from probkit.base.data import DataTable, Field
from probkit.base.errors import InputError, located, shown
from probkit.base.readers import fold, mapping_of, number, text, tidy, whole
from probkit.base.records import partly
from probkit.study.settings import Values

_ROW = "Rifle = { shots = 2, cost = 4 }"
_field_name = functools.lru_cache(limits.DATA_FIELDS.most, typed=True)(text)  # each row repeats the same names
_whole = whole(-limits.VALUE.most, limits.VALUE.most)


class _ReadFields(dict[str, Field]):
    """A row that has been read. It is not read again when another row changes."""


def read_field(given: object) -> Field:
    if isinstance(given, str) and re.fullmatch(r"\d{1,2}\+{1,2}", given):  # a roll of 3+ needs a 3, as in a sheet
        return int(given.rstrip("+"))
    if isinstance(given, bool | str):
        return given
    if isinstance(given, numbers.Real) and math.isfinite(given):
        return _whole(given) if float(given).is_integer() else float(given)
    raise InputError(f"a field holds a number, true or false, or text in quotes; not {shown(given)}.")


def typed_field(given: object) -> Field:
    """A field as it is typed after ``--rule``, where everything is text."""
    if not isinstance(given, str):
        return read_field(given)
    if fold(given) in ("true", "false"):
        return fold(given) == "true"
    if re.fullmatch(r"[+-]?\d{1,15}", tidy(given)):
        return _whole(given)
    if re.fullmatch(r"[+-]?\d*[.,]\d+|\d+/[1-9]\d*", tidy(given)):
        return read_field(number(given))
    return read_field(given.strip())


def _read_row(given: object) -> _ReadFields:
    if isinstance(given, _ReadFields):
        return given
    if not isinstance(given, Mapping):
        raise InputError(f"a row lists its fields in braces, as in {_ROW}; not {shown(given)}.")
    limits.DATA_FIELDS.check(len(given))
    fields = mapping_of(_field_name, read_field, _ROW)(given)
    return _ReadFields((fold(name), value) for name, value in fields)


def _read_table(name: str, given: object) -> DataTable:
    if isinstance(given, DataTable):
        return given
    if not isinstance(given, Mapping):
        raise InputError(
            f"write one heading, [games.NAME.data.{name}], and under it a line for each row, as in {_ROW}."
        )
    limits.DATA_ROWS.check(len(given), "Split the table.")
    table = DataTable(name, dict(mapping_of(text, _read_row, _ROW)(given)))
    if not table.listed:
        raise InputError(f"the table has no row. Add one, as in {_ROW}.")
    return table


def read_data(given: object) -> Values:
    """Each table, by its folded name. Where some are at fault, the error holds the others."""
    written = vars(given) if isinstance(given, Values) else given
    if not isinstance(written, Mapping):
        raise InputError(f"write each table under a heading such as [games.NAME.data.weapons]; not {shown(given)}.")
    tables: dict[str, DataTable] = {}
    problems: list[str] = []
    for typed, rows in written.items():
        try:
            with located(str(typed)):
                if fold(typed) in tables:
                    raise InputError("this table is given twice. Keep one.")
                tables[fold(typed)] = _read_table(fold(typed), rows)
        except InputError as error:
            problems += error.problems
    if problems:
        raise partly(Values(tables), problems)
    return Values(tables)


def data_in(section: object) -> Mapping[str, DataTable]:
    """The data tables of a game's section of a study. Most games have none."""
    tables: Values = vars(section).get("data", Values({}))
    return vars(tables)
