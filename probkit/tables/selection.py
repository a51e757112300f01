"""Which figures a target speaks of."""

from collections.abc import Mapping
from typing import NamedTuple

from probkit.base.errors import InputError, listed, located, unknown
from probkit.base.readers import fold, several, tidy, whole
from probkit.study.model import Study, Target
from probkit.study.tables import Query, Row, Table
from probkit.tables.catalog import table_named


class Selection(NamedTuple):
    table: Table
    options: Mapping[str, object]  # so that only the rows named are worked out
    filters: Mapping[str, object]  # for keys that no option picks
    column: str

    def rows(self, query: Query) -> list[Row]:
        rows = self.table.compute(query, self.options)
        for name in (*self.filters, self.column):
            if name not in rows[0]:
                raise InputError(f"with these options the table has no {name}. It has: {listed(rows[0])}.")
        for key, wanted in self.filters.items():
            present = {_label(row[key]): str(row[key]) for row in rows}
            typed = {_label(value): value for value in ([wanted] if _label(wanted) in present else _values(wanted))}
            if missing := [value for label, value in typed.items() if label not in present]:
                raise InputError(f"where: no row matches: {unknown(key, missing[0], filter(None, present.values()))}")
            rows = [row for row in rows if _label(row[key]) in typed]
        return rows


def _label(value: object) -> object:
    """The form in which a key's values are compared."""
    try:
        return whole(-(10**40), 10**40)(value)
    except InputError:
        return fold(value)


_values = several(tidy)


def select(target: Target, study: Study) -> Selection:
    """Checks all that can be checked without working the table out. Unreadable fields of the target are None."""
    table, problems = table_named(target.table, study), []
    figures = [name for name, kind in table.columns.items() if kind != "text"]
    if target.column and target.column not in figures:
        problems.append(unknown("column", target.column, figures))
    elif target.column and target.between and table.columns[target.column] != "mean":
        least = -1 if table.columns[target.column] == "change" else 0
        if stray := [end for end in target.between if not least <= end <= 1]:
            problems.append(
                f'between: {target.column} is a chance from {least} to 1, not {stray[0]:g}. For per cent, write "40%".'
            )
    known = {option.name: option for option in table.options}
    names = [*dict.fromkeys([*table.keys, *known]), *table.named_by.values()]
    options: dict[str, object] = {}
    filters: dict[str, object] = {}
    for name, value in target.where or ():
        try:
            if name not in names:
                raise InputError(unknown("key", name, names))
            with located(name):
                if name not in known:
                    _values(filters.setdefault(name, value))
                elif name in table.keys and known[name].form == "one":  # the table runs up to this value
                    options[name] = max(several(known[name].read)(filters.setdefault(name, value)))
                else:
                    known[name].read(options.setdefault(name, value))
        except InputError as error:
            problems += error.at("where").problems
    if problems:
        raise InputError(*problems)
    switches = {table.needs[name]: True for name in (target.column, *filters) if name in table.needs}
    return Selection(table, switches | options, filters, target.column)
