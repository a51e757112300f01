"""The games that come with probkit. They sit on top of the toolkit, so ``probkit.games`` hands them down to here.

``probkit --help`` needs this, and would wait half as long again for dataclasses and pathlib.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class BuiltInGame(NamedTuple):
    """What is known of a game before it is loaded, which takes too long for ``probkit --help``."""

    name: str
    folder: str  # holds starter.toml, and the folders phrases and starters
    commands: Mapping[str, str]  # each with its line in the help
    load: Callable[[], Any]  # gives its Declaration


class Registry(NamedTuple):
    games: Sequence[BuiltInGame]
    read_written_game: Callable[[object, object], Any]  # makes a Declaration of the name and keys of [games.NAME]
    written_folder: str  # holds the folder starters


_registry: Registry


def register(games: Registry) -> None:
    global _registry
    _registry = games


def registered() -> Registry:
    return _registry


def built_in_names() -> tuple[str, ...]:
    return tuple(game.name for game in _registry.games)
