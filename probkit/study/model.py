"""A study as frozen data. Its fields mirror the file."""

import dataclasses
import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Protocol

from probkit.base.errors import InputError, placed, shown
from probkit.base.readers import entries, fold, keyword, list_of, mapping_of, number, optional, text
from probkit.base.records import Entry, Record, entries_of, entry, partly, read_entries, records
from probkit.base.registry import built_in_names, registered
from probkit.study.games import Declaration, built_in

FORMAT = 1


def _between(value: object) -> tuple[float, float]:
    ends = entries(value)
    if len(ends) != 2:
        raise InputError(f'expected a low and a high end, such as ["40%", "55%"]; not {shown(value)}.')
    low, high = map(number, ends)
    if low > 1 and "%" not in str(ends[0]) and "%" in str(ends[1]):
        raise InputError(f'{shown(ends[0])} lacks its per cent sign. Write "{low:g}%".')
    if low > high:
        raise InputError(f"the range is reversed. Write [{shown(ends[1])}, {shown(ends[0])}].")
    return low, high


def _format(value: object) -> int:
    version = number(value)
    if version != FORMAT:
        raise InputError(f"there is no format {version:g}. Write format = {FORMAT}, or leave it out.")
    return FORMAT


def _name(value: object) -> str:
    return fold(text(value))


def _frozen(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


class Target(Record):
    """What "balanced" means for one figure: a range that it must lie in.

    Args:
        name: What the target stands for, in your words.
        table: A table, as its command is typed.
        column: The figure.
        between: The lowest and the highest value allowed, as numbers or as text such as "40%".
        where: The rows that must all be in range, by the values of their keys. By default, every row.

    >>> from probkit import Target
    >>> seven = {"expression": "2d6", "value": 7}
    >>> Target("Sevens", table="dice", where=seven, column="chance", between=["10%", 0.2]).between
    (0.1, 0.2)
    """

    name: str = entry(text)
    table: str = entry(lambda value: _name(value).replace("_", " "))
    column: str = entry(_name)
    between: tuple[float, float] = entry(_between)
    where: tuple[tuple[str, object], ...] = entry(mapping_of(_name, _frozen, "{ bonus = 4 }"), ())


class PythonGame(Protocol):
    """A ``Game``, as a study sees it."""

    @property
    def _declaration(self) -> Declaration: ...


def _games(value: object) -> tuple[Declaration, ...]:
    """Games from Python, and mappings of written games by name, as in a file."""
    games = list[Declaration]()
    problems = list[str]()
    given: list[Any] = entries(value)
    for item in given:
        if isinstance(item, Declaration) or hasattr(type(item), "_declaration"):
            games.append(item if isinstance(item, Declaration) else item._declaration)
        elif not isinstance(item, Mapping):
            advice = "write each game under [games.NAME], or make it with Game(...)"
            problems.append(placed("games", f"{advice}; not {shown(item)}."))
        for name, written in item.items() if isinstance(item, Mapping) else ():
            try:
                games.append(registered().read_written_game(name, written))
            except InputError as error:
                games += filter(None, [getattr(error, "value", None)])
                problems += error.problems
    for name, count in Counter(game.name for game in games).items():
        if count > 1:
            problems.append(f"more than one game is named {shown(name)}. Give each its own name.")
    if problems:
        raise partly(tuple(games), problems)
    return tuple(games)


class _Sections(dict[str, Any]):
    """The sections that a study states, by game."""


class Study(Record):
    """What a study file holds: games, their rules and records, and targets.

    Args:
        title: The heading of its report.
        games: Your own games, each a ``Game``; or a dict of written games, as under ``[games]`` in the file.
        targets: Each a ``Target``, or a dict of its fields.
        intended: The ids of findings that are meant to be so, and are set aside.
        format: The version of the study file's format.

    Each game's section is a further keyword, and an attribute, named after the game. It is a dict as in the file, or
    a built-in game's own record.

    >>> from probkit import Game, Study, d
    >>> game = Game("duel", rules={"armour": 12})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) >= rules.armour
    >>> Study(games=[game], duel={"rules": {"armour": 15}}).duel.rules.armour
    15
    """

    format: int = entry(_format, FORMAT)
    title: str | None = entry(optional(text), None)
    games: tuple[Declaration, ...] = entry(_games, (), placed=True)
    targets: tuple[Target, ...] = entry(records(Target, "target"), (), placed=True)
    intended: tuple[str, ...] = entry(list_of(text), ())
    stated: Mapping[str, Any] = dataclasses.field(default_factory=_Sections)

    def __init__(self, **given: object) -> None:
        super().__init__(**given)
        self._warn()

    @property
    def known_games(self) -> tuple[Declaration, ...]:
        return (*built_in(), *self.games)

    def game(self, name: str) -> Declaration:
        known = {game.name: game for game in self.known_games}
        return known.get(name) or known[keyword("game", *known)(name)]

    def section(self, game: str) -> Any:
        return self.stated[game] if game in self.stated else self.game(game).blank

    def __getattr__(self, name: str) -> Any:
        if "stated" in vars(self) and any(game.name == name for game in self.known_games):
            return self.section(name)
        raise AttributeError(f"a study has no {name!r}.")

    def _fill(self, items: Iterable[tuple[object, object]]) -> list[str]:
        """The games are read first, since each adds a key for its section."""
        given = list(items)
        earlier = next((value for _, value in given if isinstance(value, _Sections)), _Sections())
        given = [(key, value) for key, value in given if value is not earlier]
        keys = {fold(key) for key, _ in given}
        given += [(name, section) for name, section in earlier.items() if name not in keys]

        own = entries_of(Study)
        declared = read_entries({"games": own["games"]}, [item for item in given if fold(item[0]) == "games"])
        vars(self)["games"] = declared.values["games"] or ()
        sections = {game.name: Entry(game.read_section, None) for game in self.known_games}
        others = [item for item in given if fold(item[0]) != "games"]
        rest = read_entries({**own, **sections}, others, "key", self._home_of)
        vars(self).update({name: rest.values[name] for name in own if name != "games"})
        vars(self)["stated"] = _Sections({name: rest.values[name] for name in sections if rest.values[name]})
        return [*declared.problems, *rest.problems]

    def _warn(self) -> None:
        for section in self.stated.values():
            if isinstance(section, Record):
                section._warn()

    def _home_of(self, key: str) -> str | None:
        homes = []
        for game in sorted(self.known_games, key=lambda game: game.name):
            if key == "rules" or key in game.settings:
                homes.append(f"[{'.'.join(game.rules_path)}]")
            elif key in vars(game.blank):
                homes.append(f"[[{game.name}.{key}]]")
        return " or ".join(homes) or None

    def _fields(self) -> dict[str, object]:
        sections = {game.name: self.section(game.name) for game in self.known_games}
        return {name: getattr(self, name) for name in entries_of(Study)} | sections

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Study) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(tuple(self._fields().values()))

    def __repr__(self) -> str:
        return f"Study({', '.join(f'{name}={value!r}' for name, value in self._fields().items())})"


@dataclasses.dataclass(frozen=True)
class _BuiltInSection:
    """A built-in game's section as an attribute. Like any field, on the class it gives the default."""

    game: str

    def __get__(self, study: Study | None, _: type) -> Any:
        return (study or Study()).section(self.game)


for _game in built_in_names():
    setattr(Study, _game, _BuiltInSection(_game))
Study.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in (
            *((name, known.default) for name, known in entries_of(Study).items()),
            *((name, MappingProxyType({})) for name in built_in_names()),
        )
    ]
)


def games_in(study: Study) -> tuple[Declaration, ...]:
    """The games that a study speaks of; the built-in ones, if it speaks of none."""
    aimed_at = {fold(target.table) for target in study.targets}
    spoken = [
        game
        for game in study.known_games
        if game.own or game.name in study.stated or any(fold(table.name) in aimed_at for table in game.tables)
    ]
    return tuple(spoken) or built_in()


def games_at_hand(study: Study) -> tuple[Declaration, ...]:
    """Every game, unless the study speaks only of a designer's own."""
    spoken = games_in(study)
    return spoken if all(game.own for game in spoken) else study.known_games
