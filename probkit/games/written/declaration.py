"""``[games.NAME]`` as an ordinary declaration."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from probkit.base.data import DataTable
from probkit.base.errors import InputError, LimitError, gathered_warnings, is_thorough, located, placed, shown, warn
from probkit.base.readers import Reader, fold
from probkit.base.records import Entry, PartlyRead, partly, record
from probkit.engine.running.method import Method
from probkit.games.written import records
from probkit.games.written.checking import Checker
from probkit.games.written.encounter_reading import without_repeats
from probkit.games.written.records import Value, WrittenGame
from probkit.games.written.rows import WrittenRows, given_in
from probkit.games.written.tables import Encounters, table_of
from probkit.notation.formulas import Scope, name_problem
from probkit.study.data import read_data
from probkit.study.games import Declaration, free_name, with_settings
from probkit.study.model import Study
from probkit.study.settings import Setting, Values, section_reader
from probkit.study.tables import Query, Row, Table

_TRIAL = Method(trials=200, seed=0)
_TRUTHS = dict.fromkeys(("yes", "on", "1"), True) | dict.fromkeys(("no", "off", "0"), False)


def read_game(typed: object, given: object) -> Declaration:
    """All its mistakes come together. The error then holds as much of the game as could be read."""
    with gathered_warnings() as warnings:
        game = _read_game(typed, given)
    return replace(game, warnings=tuple(warnings))


def _read_game(typed: object, given: object) -> Declaration:
    with located("games"):
        name = free_name("game")(typed)
        problems = list[str]()
    place = placed("games", records.word(typed), "")
    try:
        written = record(WrittenGame)(records.one_section(given, f"games.{records.word(typed)}"))
    except PartlyRead as error:
        assert isinstance(error.value, WrittenGame)
        written = error.value
        problems = [place + problem for problem in error.problems]
    except InputError as error:
        raise InputError(*(place + problem for problem in error.problems)) from None

    rules = {fold(key): value for key, value in written.rules or ()}
    tables = [(kind, key, table) for kind in records.KINDS for key, table in getattr(written, kind) or ()]
    check = Checker(place, problems if written.rules is not None else [])  # else there is no telling which names exist
    check = replace(check, doubtful=records.stray_names(given))
    inputs = [key for _, _, table in tables for key, _ in table.inputs or ()]
    data: Mapping[str, DataTable] = vars(written.data or Values({}))
    _check_data_names(data, list(rules), check.at("data"))
    check = replace(check, doubtful=check.doubtful | (data.keys() & rules.keys()))
    rules = {key: value for key, value in rules.items() if key not in data}
    definitions, check = check.definitions(written.define, [*data, *rules, *inputs])
    scope = Scope({**data, **rules}, definitions)
    any_row = Scope({**dict.fromkeys(inputs), **data, **rules}, definitions)
    check = replace(check, doubtful=check.at("rules").values(rules.items(), any_row).doubtful)
    encounters = Encounters({fold(key): table for key, table in written.encounters or ()}, {})
    checks = [check.at(kind).at(key) for kind, key, _ in tables]
    with gathered_warnings(pass_on=False) as doubts:
        made = [
            table_of(name, key, table, scope, data, own, encounters)
            for (_, key, table), own in zip(tables, checks, strict=True)
        ]
    for doubt in without_repeats(doubts, place, dict(written.encounters or ())):
        warn(doubt)

    settings = [Setting(key, value, (), _reader_like(value)) for key, value in rules.items()]
    game = with_settings(
        name, settings, made, written.title or records.word(typed).replace("_", " "), written.about or ""
    )
    if problems:
        sound = [table for table, own in zip(made, checks, strict=True) if not own.has_problem_among(problems)]
        can_roll = written.rules is not None and not check.doubtful
        faults = _faults(sound, scope.given) if can_roll and is_thorough() else ()
        raise partly(game, without_repeats([*problems, *faults], place, dict(written.encounters or ())))
    read_rules = functools.partial(_checked_rules, game.read_rules, any_row)
    return replace(
        game,
        tables=tuple(
            table if table.trace else replace(table, rows=functools.partial(_all_faults_or_rows, table, made))
            for table in made
        ),
        read_rules=read_rules,
        read_section=section_reader(name, read_rules, **({"data": Entry(read_data, written.data)} if data else {})),
        written=written,
        searches=functools.partial(_searches, made),
    )


def _searches(tables: Sequence[Table]) -> Sequence[Any]:
    from probkit.games.written.balancing import searches_for  # only the balancing tools need it

    return list(searches_for(tables))


def _check_data_names(data: Mapping[str, DataTable], rules: Sequence[str], check: Checker) -> None:
    check.apart(data, rules, "a rule")
    for name in data:
        if name_problem(name):
            check.at(name).report(name_problem(name))


def _reader_like(default: Value) -> Reader[Value]:
    return _truth if isinstance(default, bool) else records.value


def _truth(given: object) -> Value:
    """A rule that is true or false may become a formula, such as "d6 == 6", but no other number."""
    if fold(given) in _TRUTHS:
        return _TRUTHS[fold(given)]
    found = records.value(given)
    if type(found) is int:
        raise InputError(f"expected true or false, not {shown(given)}.")
    return found


def _checked_rules(read: Reader[Any], scope: Scope, given: object) -> Any:
    rules = read(given)
    check = Checker("")
    changed = [(name, value) for name, value in vars(rules).items() if value != scope.given[name]]
    check.values(changed, replace(scope, given={**scope.given, **vars(rules)}))
    if check.problems:
        raise InputError(*check.problems)
    return rules


def _rows_of(table: Table) -> WrittenRows:
    assert isinstance(table.rows, WrittenRows)
    return table.rows


def _all_faults_or_rows(table: Table, tables: Sequence[Table], query: Query, /, **options: Any) -> list[Row]:
    """Some mistakes show only when the dice are rolled. Once one has, those of the other tables are sought too."""
    own = _rows_of(table)
    rules = given_in(query.study.section(table.game))
    try:
        return own(query, **options)
    except InputError as error:
        labels = {key: options[key] for key in own.inputs}
        if not query.method.trials and _merely_large(error, own, rules, labels):
            raise
        as_written = rules == own.scope.given
        others = _faults([other for other in tables if other is not table], rules) if as_written else ()
        raise InputError(*error.problems, *others) from None


def _faults(tables: Sequence[Table], rules: Mapping[str, Any]) -> Iterator[str]:
    """Encounters are left out: each could take seconds, and most of their mistakes show without dice."""
    for rows in (_rows_of(table) for table in tables if not table.trace):
        labels = {key: tuple(axis) for key, axis in rows.inputs.items()}
        error = _fault(rows, rules, labels, Method())
        if error and not _merely_large(error, rows, rules, labels):
            yield from error.problems


def _merely_large(
    error: InputError, rows: WrittenRows, rules: Mapping[str, Any], labels: Mapping[str, Sequence[object]]
) -> bool:
    """A table that is too large to be exact is no mistake, if it can be simulated."""
    return isinstance(error, LimitError) and not _fault(rows, rules, labels, _TRIAL)


def _fault(
    rows: WrittenRows, rules: Mapping[str, Any], labels: Mapping[str, Sequence[object]], method: Method
) -> InputError | None:
    try:
        list(rows.worked_out(Query(Study(), method), rules, labels))
    except InputError as error:
        return error
    return None
