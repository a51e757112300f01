"""What the study file says of a game, as frozen data. Formulas stay text here: ``checking`` reads them."""

import contextlib
import copy
import dataclasses
import difflib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, cast

from probkit.base import limits
from probkit.base.data import DataRow
from probkit.base.errors import InputError, placed, shown, unknown
from probkit.base.readers import Reader, entries, flag, fold, keyword, list_of, mapping_of, optional, text, tidy, whole
from probkit.base.records import PartlyRead, Record, entries_of, entry, partly, record
from probkit.engine.processes.sides import AMONG
from probkit.notation.formulas import name_problem
from probkit.study.data import read_data
from probkit.study.games import free_name
from probkit.study.settings import Values
from probkit.study.variation import expanded

R = TypeVar("R", bound=Record)
Value = int | bool | str | DataRow  # text is a formula
Axis = tuple[tuple[int | str, Value], ...]  # an input's values, each after its label

Side = tuple[tuple[str, str], ...]  # its rows, each with the formula for its copies

_LETTER = r"[^\s=(),;<>!+*/-]"
WORD = rf"(?<!{_LETTER}){_LETTER}+"
SETTING = rf"({WORD})\s*(?:\([^()]*\)\s*)?=(?!=)"  # finds the names that lines set or define, even faulty lines
_GAME = "[games.NAME]"
_ROLL = "[games.NAME.rolls.TABLE]"
_PROCESS = "[games.NAME.processes.TABLE]"
_ENCOUNTER = "[games.NAME.encounters.TABLE]"
_TELLING_KEYS = ("formula", "step", "until", "out", "initiative")  # they show that a section is a table itself
_TYPO = 0.75  # a key this like a known one is taken for that one, misspelt
_number = whole(-limits.VALUE.most, limits.VALUE.most)


def formula(given: object) -> str:
    """A formula, which may be typed as a bare number, true or false, or as a list of lines."""
    if isinstance(given, list | tuple) and given:
        return "\n".join(map(formula, given))
    if isinstance(given, int | float):
        return str(value(given)).lower()
    if not isinstance(given, str) or not given.strip():
        raise InputError(f'expected a formula in quotes, such as "2d6 + 1"; not {shown(given)}.')
    return given


def value(given: object) -> Value:
    """A whole number, true or false, or a formula."""
    if isinstance(given, bool) or (isinstance(given, str) and fold(given) in ("true", "false")):
        return fold(given) == "true"
    if isinstance(given, str) and re.fullmatch(r"[+-]?\d+ *- *\d+", tidy(given)):
        raise _no_range(given)
    if isinstance(given, str) and not re.fullmatch(r"[+-]?[\d.,]+", tidy(given)):
        return formula(given).strip()
    try:
        return _number(given)
    except InputError:
        raise InputError(
            f'expected a whole number, true or false, or a formula such as "d8 + 1"; not {shown(given)}.'
        ) from None


def _no_range(given: str) -> InputError:
    first, _, last = tidy(given).replace(" ", "").rpartition("-")
    return InputError(f"{shown(given)} would subtract. A range of values is written {first}..{last}.")


def word(given: object) -> str:
    """A name as it was typed, but in one word."""
    return re.sub(r"[\s-]+", "_", text(given))


def _name(what: str) -> Callable[[object], str]:
    """A reader for a name that formulas read."""

    def read(given: object) -> str:
        problem = name_problem(word(given))
        if problem:
            raise InputError(problem)
        free_name(what)(given)
        return word(given)

    return read


def _state_name(given: object) -> str:
    """After the dot any word will do."""
    if not re.fullmatch(WORD, word(given)) or "." in word(given) or word(given)[0].isdigit():
        raise InputError(f"{shown(given)} cannot be a name. Use letters, digits and _, as in hit_points.")
    return word(given)


def _table_name(given: object) -> str:
    free_name("table")(given)
    return word(given)


def _label(given: Value) -> int | str:
    if isinstance(given, DataRow):
        return given.name
    return str(given).lower() if isinstance(given, bool) else given


def _axis(given: object) -> Axis:
    if type(given) is tuple and all(isinstance(item, tuple) for item in given):
        return given  # read already
    if isinstance(given, str) and re.fullmatch(r"[dw]\d+ *- *[dw]\d+", tidy(given), re.IGNORECASE):
        raise _no_range(given)
    if isinstance(given, Mapping):
        axis: Axis = mapping_of(text, value, '{ axe = "d12" }')(given)
    else:
        values = [
            value(one) for item in entries(given) for one in (expanded(item) if isinstance(item, str) else [item])
        ]
        axis = tuple({_label(one): one for one in values}.items())
    if not axis:
        raise InputError('give at least one value, as in "2..6", [12, 15] or { axe = "d12" }.')
    return axis


def _paragraph(given: object) -> str:
    return text(" ".join(given.split()) if isinstance(given, str) else given)


def one_section(given: object, heading: str) -> object:
    if isinstance(given, list) and given and all(isinstance(item, Mapping) for item in given):
        raise InputError(f"double brackets make a list. Write the heading with single ones: [{heading}].")
    return given


def _figure(given: object) -> str:
    """Here alone, a bare number may be a decimal."""
    return str(given) if isinstance(given, float) else formula(given)


def _rule_name(given: object) -> str:
    if fold(given) == "define":
        raise InputError("define belongs under [games.NAME], above the heading of the rules.")
    return _name("setting")(given)


_inputs = mapping_of(_name("input"), _axis, '{ rating = "2..6" }')
_outcomes = mapping_of(word, formula, '{ miss = "otherwise", hit = "result >= 7" }')
_show = mapping_of(word, formula, '{ mean_hits = "hits" }')
_figures = mapping_of(word, _figure, '{ per_point = "mean_damage / weapon.cost" }')


class WrittenTable(Record):
    """The keys of any table."""

    title: str | None = entry(optional(text), None)
    about: str | None = entry(optional(_paragraph), None)
    inputs: tuple[tuple[str, Axis], ...] = entry(_inputs, ())
    show: tuple[tuple[str, str], ...] = entry(_show, (), last=True)
    figures: tuple[tuple[str, str], ...] = entry(_figures, (), last=True)
    lower_is_better: tuple[str, ...] = entry(list_of(word), (), last=True)
    player_chooses: tuple[str, ...] = entry(list_of(word), (), last=True)
    even: tuple[str, ...] = entry(list_of(word), (), last=True)
    simulate: int | None = entry(optional(whole(1, limits.TRIALS.most)), None, last=True)

    def _home_of(self, key: str) -> str | None:
        return _home_of(key)


class WrittenRoll(WrittenTable):
    """``formula``, ``outcomes`` and ``show`` all describe one and the same roll."""

    formula: str | None = entry(optional(formula), None)
    outcomes: tuple[tuple[str, str], ...] = entry(_outcomes, ())

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if not given & {"formula", "outcomes", "show"}:
            yield 'a roll needs a formula, as in formula = "result = 2d6", and outcomes or show to read it.'


class WrittenChoice(Record):
    do: str | None = entry(optional(formula), None)
    when: str | None = entry(optional(formula), None, usual="true")

    def _home_of(self, key: str) -> str | None:
        return f"{_PROCESS}, above the headings of its choices" if key in entries_of(WrittenProcess) else None


@functools.wraps(record(WrittenChoice))
def _choice(given: object) -> WrittenChoice:
    if isinstance(given, str):
        raise InputError(
            'a choice is written as in { do = "hp = hp + 1" }. A key of the process itself goes above the heading '
            "of its choices."
        )
    return record(WrittenChoice)(given)


class WrittenProcess(WrittenTable):
    """A state that changes round by round: first by the player's choice, then by ``step``."""

    start: tuple[tuple[str, Value], ...] = entry(mapping_of(_name("setting"), value, "{ hp = 10 }"))
    until: str | None = entry(optional(formula), None)
    rounds: str | None = entry(optional(formula), None)
    choices: tuple[tuple[str, WrittenChoice], ...] = entry(
        mapping_of(text, _choice, '{ rest = { do = "hp = hp + 1" } }'), ()
    )
    habit: str | None = entry(optional(formula), None)
    step: str | None = entry(optional(formula), None)
    goal: str | None = entry(optional(formula), None)

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if self.start == ():
            yield placed("start", "name at least one part of the state, as in { hp = 10 }.")
        if not given & {"until", "rounds"}:
            yield 'say when the process ends, as in until = "hp <= 0" or rounds = 10.'
        if not given & {"step", "choices"}:
            yield 'say what happens each round, as in step = "hp = hp - d6".'
        if "habit" in given and "choices" not in given:
            yield "habit picks one of the choices, and there are none. Add choices, or remove it."


_group = keyword("group", *AMONG)


@functools.wraps(_group)
def _among(given: object) -> str:
    """The nearest word to a side's name would be the wrong one."""
    try:
        return _group(given)
    except InputError:
        raise InputError(
            f"unknown group {shown(given)}. Choose from: enemies, allies (with me), others (allies without me), "
            """fallen (allies who are out). For one side of several, add where = 'target.side == "raiders"'."""
        ) from None


class WrittenTarget(Record):
    """Whom an action is aimed at. Without ``lowest``, ``highest`` or ``every``, one is picked at random."""

    among: str = entry(_among)
    where: str | None = entry(optional(formula), None)
    lowest: str | None = entry(optional(formula), None)
    highest: str | None = entry(optional(formula), None)
    every: bool = entry(flag, False)

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        ways = [key for key in ("lowest", "highest", "every") if key in given]
        if len(ways) > 1:
            yield f"{' and '.join(ways)} each say who is picked. Keep one, and narrow the choice with where."


@functools.wraps(record(WrittenTarget))
def _target(given: object) -> WrittenTarget:
    if isinstance(given, str):
        raise InputError('write it with its keys, as in { among = "enemies", lowest = "target.hp" }.')
    return record(WrittenTarget)(given)


class WrittenAction(Record):
    when: str | None = entry(optional(formula), None, usual="true")
    free: bool = entry(flag, False)
    target: WrittenTarget | None = entry(optional(_target), None)
    before: str | None = entry(optional(formula), None)
    times: str | None = entry(optional(formula), None, usual="1")
    do: str | None = entry(optional(formula), None)

    def _home_of(self, key: str) -> str | None:
        if key in entries_of(WrittenTarget):
            return 'target, as in target = { among = "enemies", lowest = "target.hp" }'
        return f"{_ENCOUNTER}, above the headings of its actions" if key in entries_of(WrittenEncounter) else None

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if "times" in given and self.target and self.target.every:
            yield "times does not go with every, which runs do once for each target. Use a for loop in do."


@functools.wraps(record(WrittenAction))
def _action(given: object) -> WrittenAction:
    if isinstance(given, str):
        raise InputError(
            'an action is written as in { target = { among = "enemies" }, do = "target.hp = target.hp - d6" }. '
            "A key of the encounter itself goes above the heading of its actions."
        )
    return record(WrittenAction)(given)


_all_actions = mapping_of(text, _action, '{ rest = { do = "me.hp = me.hp + 1" } }')


@functools.wraps(_all_actions)
def _actions(given: object) -> tuple[tuple[str, WrittenAction], ...]:
    """Where some are at fault, the others are kept, so that their formulas are checked too."""
    try:
        return _all_actions(one_section(given, "games.NAME.encounters.TABLE.actions.ACTION"))
    except InputError as error:
        sound: list[tuple[str, WrittenAction]] = []
        for pair in given.items() if isinstance(given, Mapping) else ():
            with contextlib.suppress(InputError):
                sound += _all_actions((pair,))
        raise partly(tuple(sound), error.problems) from None


def _side(given: object) -> Side:
    if type(given) is tuple and all(isinstance(item, tuple) for item in given):
        return given  # read already
    if isinstance(given, Mapping):
        side = mapping_of(text, _copies, "{ Goblin = 3 }")(dict(_undotted(given)))
    else:
        side = tuple((text(row), "1") for row in entries(given))
    if not side:
        raise InputError('name its members, as in ["Knight", "Mage"] or { Goblin = 3 }.')
    return side


def _undotted(rows: Mapping[object, object]) -> Iterator[tuple[object, object]]:
    """TOML reads monsters.Goblin = 2, without quotes, as a table in a table."""
    for name, copies in rows.items():
        if isinstance(copies, Mapping):
            yield from ((f"{name}.{row}", own) for row, own in copies.items())
        else:
            yield name, copies


def _copies(given: object) -> str:
    return formula(value(given))


class WrittenEncounter(WrittenTable):
    """Sides whose members take turns. In a game, it also holds the keys that it takes from the one it is like."""

    like: str | None = entry(optional(word), None)
    sides: tuple[tuple[str, Side], ...] = entry(mapping_of(_name("setting"), _side, '{ party = ["Knight"] }'), ())
    start: tuple[tuple[str, Value], ...] = entry(mapping_of(_state_name, value, '{ hp = "me.health" }'), ())
    shared: tuple[tuple[str, Value], ...] = entry(mapping_of(_name("setting"), value, "{ alarm = 0 }"), ())
    out: str | None = entry(optional(formula), None)
    initiative: str | None = entry(optional(formula), None)
    actions: tuple[tuple[str, WrittenAction], ...] = entry(_actions, ())
    turn_start: str | None = entry(optional(formula), None)
    turn_end: str | None = entry(optional(formula), None)
    step: str | None = entry(optional(formula), None)
    until: str | None = entry(optional(formula), None)
    rounds: str | None = entry(optional(formula), None)
    goal: str | None = entry(optional(formula), None)
    after: str | None = entry(optional(word), None)
    rest: str | None = entry(optional(formula), None)
    # For each key that it takes from another encounter, the name of that one
    taken: Mapping[str, str] = dataclasses.field(default_factory=dict, compare=False)

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if not given & {"sides", "like"}:
            yield 'say who takes part, as in sides = { party = ["Knight"], raiders = { Goblin = 3 } }.'
        if "rest" in given and "after" not in given:
            yield 'rest runs between two encounters. Name the earlier one, as in after = "ambush".'


def _encounters(given: object) -> tuple[tuple[str, WrittenEncounter], ...]:
    """Each with the keys of the one that it is like. Its sides are None if there is no telling what those are."""
    problems: list[str] = []
    try:
        written = dict(_tables(WrittenEncounter, _ENCOUNTER)(given))
    except PartlyRead as error:
        written = dict(cast(Any, error.value))
        problems += error.problems
    names = {fold(name): name for name in written}
    typed = {fold(name): keys for name, keys in given.items()} if isinstance(given, Mapping) else {}
    complete = []
    for name, encounter in written.items():
        encounter = copy.copy(encounter)
        if isinstance(typed.get(fold(name)), Mapping):
            try:
                vars(encounter).update(_taken(name, written, names, typed))
            except InputError as error:
                problems += error.at("like").at(name).problems
                vars(encounter).update(sides=None, taken={})
        complete.append((name, encounter))
    if problems:
        raise partly(tuple(complete), problems)
    return tuple(complete)


def _taken(
    name: str, written: Mapping[str, WrittenEncounter], names: Mapping[str, str], typed: Mapping[str, Any]
) -> dict[str, object]:
    chain = [name]
    like = written[name].like
    while like:
        if fold(like) not in names:
            raise InputError(unknown("encounter", like, [other for other in written if other != name]))
        if names[fold(like)] in chain:
            raise InputError(f"this goes round in a circle: {' is like '.join([*chain, like])}. Write one of them out.")
        chain.append(names[fold(like)])
        like = written[chain[-1]].like
    owners = {fold(key): other for other in reversed(chain) for key in typed[fold(other)]}
    keys = entries_of(WrittenEncounter).keys() - {"after", "rest"}
    taken = {key: owner for key, owner in owners.items() if owner != name and key in keys}
    return {"taken": taken} | {key: getattr(written[owner], key) for key, owner in taken.items()}


def _tables(cls: type[R], heading: str) -> Reader[tuple[tuple[str, R], ...]]:
    """Where some tables are at fault, what could be read of each is kept, so that their formulas are checked too."""
    read_all = mapping_of(_table_name, record(cls), heading)

    @functools.wraps(read_all)
    def read(given: object) -> tuple[tuple[str, R], ...]:
        try:
            return read_all(_by_name(given, heading))
        except InputError as error:
            raise partly(tuple(_readable(cls, given)), error.problems) from None

    return read


def _by_name(tables: object, heading: str) -> object:
    """Refuse tables that are listed in double brackets, or have no name."""
    for section in (tables, *(tables.values() if isinstance(tables, Mapping) else ())):
        one_section(section, heading.strip("[]"))
    if isinstance(tables, Mapping) and any(isinstance(tables.get(key), str) for key in _TELLING_KEYS):
        raise InputError(f"the table needs a name. Put it last in the heading: {heading}.")
    return tables


def _readable(cls: type[R], tables: object) -> Iterator[tuple[str, object]]:
    for name, table in tables.items() if isinstance(tables, Mapping) else ():
        with contextlib.suppress(InputError):
            try:
                yield word(name), record(cls)(table)
            except PartlyRead as error:
                yield word(name), error.value


class WrittenGame(Record):
    title: str | None = entry(optional(text), None)
    about: str | None = entry(optional(_paragraph), None)
    define: str | None = entry(optional(formula), None)
    rules: tuple[tuple[str, Value], ...] = entry(mapping_of(_rule_name, value, "{ armour = 12 }"), ())
    data: Values = entry(read_data, Values({}))
    rolls: tuple[tuple[str, WrittenRoll], ...] = entry(_tables(WrittenRoll, _ROLL), ())
    processes: tuple[tuple[str, WrittenProcess], ...] = entry(_tables(WrittenProcess, _PROCESS), ())
    encounters: tuple[tuple[str, WrittenEncounter], ...] = entry(_encounters, ())

    def _home_of(self, key: str) -> str | None:
        misspelt = difflib.get_close_matches(key, entries_of(WrittenGame), cutoff=_TYPO)
        return _home_of(key) or (None if misspelt else "[games.NAME.rules], if it is a setting")

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if not given & KINDS.keys():
            yield f"the game has no table. Add one under {_ROLL}, {_PROCESS} or {_ENCOUNTER}."
        seen: dict[str, str] = {}
        for kind, (_, noun) in KINDS.items():
            for name, _ in getattr(self, kind) or ():
                if seen.setdefault(fold(name), noun) != noun:
                    yield f"{shown(name)} names both {seen[fold(name)]} and {noun}. Give each its own name."


KINDS: dict[str, tuple[type[WrittenTable], str]] = {
    "rolls": (WrittenRoll, "a roll"),
    "processes": (WrittenProcess, "a process"),
    "encounters": (WrittenEncounter, "an encounter"),
}


def _home_of(key: str) -> str | None:
    homes = {_GAME: WrittenGame, _ROLL: WrittenRoll, _PROCESS: WrittenProcess, _ENCOUNTER: WrittenEncounter}
    return " or ".join(home for home, cls in homes.items() if key in entries_of(cls)) or None


def stray_names(game: object) -> frozenset[str]:
    """The names that keys in the wrong section were meant to give, so that a formula is not blamed for using them."""
    if not isinstance(game, Mapping):
        return frozenset()
    sections: list[tuple[object, type[Record]]] = [(game, WrittenGame)]
    for kind, (cls, _) in KINDS.items():
        tables = game.get(kind)
        sections += [(table, cls) for table in (tables.values() if isinstance(tables, Mapping) else ())]
    names = set[object]()
    for section, record_class in sections:
        for key, given in section.items() if isinstance(section, Mapping) else ():
            if fold(key) not in entries_of(record_class):
                names |= {key, *(given if isinstance(given, Mapping) else re.findall(SETTING, str(given)))}
    return frozenset(map(fold, names))
