"""Changing one character's base emotion by name, in a scene that gives the whole party the same."""

from typing import Any

from probkit.base.errors import InputError
from probkit.study.addresses import Path, at


def spelt_out(section: Any, path: Path, value: object, entry: str) -> object:
    if path[-1] != "emotion" or path[-3:-2] != ("scenes",) or isinstance(value, tuple):
        return value
    if path[0] != "adventures":
        raise InputError("a scene outside an adventure has one base emotion for everyone. Leave out the name.")
    party = at(section, path[:2]).party or [character.name for character in section.characters]
    return tuple((name, value) for name in party)
