"""Which figures a target speaks of."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from probkit.base.errors import InputError, listed, located, placed, shown, unknown, worded
from probkit.base.readers import fold, keyword, several, tidy, whole
from probkit.language import catalog
from probkit.study.games import Declaration
from probkit.study.model import Study, Target, games_in
from probkit.study.tables import Kind, Row, Table
from probkit.tables.catalog import FINDINGS, table_named, tables_of


class Selection(NamedTuple):
    table: Table
    options: Mapping[str, object]  # so that only the rows named are worked out
    filters: Mapping[str, object]  # for keys that no option picks
    column: str

    @property
    def kind(self) -> Kind:
        return self.table.columns[self.column]

    @property
    def picks_by_name(self) -> bool:
        """Whether it filters a column of names. A target gives those in English, and a table translates them."""
        return not self.filters.keys().isdisjoint(self.table.named_by.values())

    def among(self, rows: list[Row]) -> list[Row]:
        """Of the rows that its options give, those that pass the filters. Each value sought must be there."""
        for name in (*self.filters, self.column):
            if name not in rows[0]:
                raise InputError(f"with these options the table has no {name}. It has: {listed(rows[0])}.")
        for key, wanted in self.filters.items():
            present = {_label(row[key]): str(row[key]) for row in rows}
            typed = {_label(value): value for value in ([wanted] if _label(wanted) in present else _values(wanted))}
            missing = [value for label, value in typed.items() if label not in present]
            if missing:
                problem = unknown(key, missing[0], filter(None, present.values()))
                raise InputError(placed("where", "no row matches", problem))
            rows = [row for row in rows if _label(row[key]) in typed]
        return rows

    def matching(self, rows: Iterable[Any]) -> list[Row]:
        """Those that pass the filters, which may be none."""
        wanted = {key: {_label(one) for one in _values(value)} for key, value in self.filters.items()}
        return [row for row in rows if all(_label(row[key]) in labels for key, labels in wanted.items())]

    def places(self, study: Study) -> list[str]:
        """The tables that a target on findings names, itself or by an id."""
        named = [one for key in ("id", "table") if key in self.filters for one in _values(self.filters[key])]
        return [table_named(" ".join(one.split(".")[:2]), study).name for one in named]

    def games_of(self, study: Study) -> tuple[Declaration, ...]:
        """The games that a target on findings speaks of."""
        named = [place.split()[0] for place in self.places(study)]
        named += map(fold, _values(self.filters["game"])) if "game" in self.filters else ()
        return tuple(game for game in study.known_games if game.name in named) or games_in(study)


def _check_finding(key: str, value: object, study: Study) -> None:
    """A finding that is not there counts as 0, so a mistyped one would pass for cured."""
    known = {
        "game": [game.name for game in study.known_games],
        "table": list(tables_of(study)),
        "kind": [name.removeprefix("kind.") for name in catalog("en") if name.startswith("kind.")],
    }
    known["kind"].remove("missed")  # one target does not count the others
    for one in _values(value):
        if key != "id":
            keyword(key, *known[key])(one)
            continue
        game, table, kind, *_ = *one.split("."), "", ""
        with located(f"{shown(one)} is no finding's id" + worded(", which `probkit findings` shows", in_app="")):
            keyword("table", *known["table"])(f"{game} {table}")
            keyword("kind", *known["kind"])(kind)


def _label(value: object) -> object:
    """The form in which a key's values are compared."""
    try:
        return whole(-(10**40), 10**40)(value)
    except InputError:
        return fold(value)


_values = several(tidy)


def select(target: Target, study: Study) -> Selection:
    """Checks all that can be checked without working the table out. Unreadable fields of the target are None."""
    table = table_named(target.table, study)
    problems = []
    figures = [name for name, kind in table.columns.items() if kind != "text"]
    spelt = {fold(name): name for name in (*table.columns, *table.keys)}  # a designer's may have capitals
    column = spelt.get(target.column, target.column)
    if column and column not in figures:
        problems.append(unknown("column", column, figures))
    elif column and target.between and table.columns[column] != "mean":
        least = -1 if table.columns[column] == "change" else 0
        stray = [end for end in target.between if not least <= end <= 1]
        if stray:
            advice = f'For per cent, write "{stray[0] if 1 < stray[0] <= 100 else 40:g}%".'
            problems.append(placed("between", f"{column} is a chance from {least} to 1, not {stray[0]:g}. {advice}"))
    known = {option.name: option for option in table.options}
    names = [*dict.fromkeys([*table.keys, *known]), *table.named_by.values()]
    options: dict[str, object] = {}
    filters: dict[str, object] = {}
    for typed, value in target.where or ():
        name = spelt.get(typed, typed)
        try:
            if name not in names:
                raise InputError(unknown("key", name, names))
            with located(name):
                if table is FINDINGS:
                    _check_finding(name, filters.setdefault(name, value), study)
                elif name not in known:
                    _values(filters.setdefault(name, value))
                elif name in table.keys and known[name].form == "one":  # the table runs up to this value
                    options[name] = max(several(known[name].read)(filters.setdefault(name, value)))
                else:
                    known[name].read(options.setdefault(name, value))
        except InputError as error:
            problems += error.at("where").problems
    if problems:
        raise InputError(*problems)
    switches = {table.needs[name]: True for name in (column, *filters) if name in table.needs}
    return Selection(table, switches | options, filters, column)
