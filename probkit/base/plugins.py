"""Finding the built-in games. They sit on top of the toolkit, which knows them only through ``games.BUILT_IN``."""

import importlib
import importlib.util
from types import ModuleType

_GAMES = "probkit.games"


def built_in_names() -> tuple[str, ...]:
    return tuple(importlib.import_module(_GAMES).BUILT_IN)


def written() -> ModuleType:
    """What reads the games that a study file writes out itself."""
    return importlib.import_module(f"{_GAMES}.written.declaration")


def package_of(game: str) -> ModuleType:
    """A built-in game's folder. Importing it imports nothing else."""
    return importlib.import_module(f"{_GAMES}.{game}")


def module_of(game: str, name: str) -> ModuleType | None:
    """A module of a game's folder, if the game has a folder and that has the module."""
    in_report = game == "herz" and name in ("chapter", "charts", "explorer", "gm_sheet")
    path = f"{_GAMES}.{game}.report.{name}" if in_report else f"{_GAMES}.{game}.{name}"
    return importlib.import_module(path) if game in built_in_names() and importlib.util.find_spec(path) else None
