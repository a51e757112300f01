"""Bringing a roster's characters into the text of a study."""

from typing import Any, NamedTuple

from probkit.base.errors import InputError, located, shown
from probkit.base.readers import fold
from probkit.study.editing import set_value, value_at
from probkit.study.games import built_in
from probkit.study.model import FORMAT
from probkit.study.rosters import Column, Entry, Roster, RosterContents, read_roster
from probkit.study.syntax import key_as_typed, parsed, value_in

_MOST_PROBLEMS = 20


class Change(NamedTuple):
    """One value that a roster gave a character. A character that it left as it was has one, with no ``key``."""

    game: str
    character: str
    change: str  # "added", "updated" or "unchanged"
    key: str | None = None
    before: str | None = None
    after: str | None = None


class Imported(NamedTuple):
    text: str
    changes: list[Change]
    notes: list[str]  # of all that was left out or assumed


def with_roster(content: bytes, file_name: str, text: str) -> Imported:
    """The study's ``text`` with the characters of a CSV or xlsx file: updated by name, and the rest added.

    ``file_name`` is for messages; the content tells the kind of file. The caller checks the result as a study.
    """
    rosters: dict[str, Roster] = {game.name: game.roster() for game in built_in() if game.roster}
    with located(file_name):
        found = read_roster(content, rosters)
        _refuse(found.problems)
    if not parsed(text):
        text = set_value(text, ["format"], FORMAT)
    changes = []
    for game in dict.fromkeys(entry.game for entry in found.entries):
        characters = _characters(text, game)
        by_name = {fold(value_in(character, ("name",))): character for character in characters}
        for entry in (entry for entry in found.entries if entry.game == game):
            character = by_name.get(fold(entry.name.text))
            if character:
                changes += _update(character, entry, found)
            else:
                characters.append({"name": entry.name.text})
                changes += _fill(characters[-1], entry, rosters[game], found)
        text = set_value(text, [game, "characters"], characters)
    with located(file_name):
        _refuse(found.problems)
    return Imported(text, changes, [f"{file_name}: {note}" for note in found.notes])


def _refuse(problems: list[str]) -> None:
    if len(problems) > _MOST_PROBLEMS:
        raise InputError(*problems[:_MOST_PROBLEMS], f"and {len(problems) - _MOST_PROBLEMS:,} more.")
    if problems:
        raise InputError(*problems)


def _characters(text: str, game: str) -> list[Any]:
    characters = value_at(text, [game, "characters"])
    if characters is None:
        return []
    return characters if isinstance(characters, list) else [characters]


def _put(character: dict[str, Any], keys: tuple[str, ...], value: object) -> None:
    table = character
    for key in keys[:-1]:
        typed = key_as_typed(table, key)
        if not isinstance(table.get(typed), dict):
            table[typed] = {}
        table = table[typed]
    table[key_as_typed(table, keys[-1])] = value


def _is_same(column: Column, typed: object, value: object) -> bool:
    """So that a study's "W8" stays when the roster says d8."""
    try:
        return typed is not None and column.read(typed) == value
    except InputError:
        return False


def _update(character: dict[str, Any], entry: Entry, found: RosterContents) -> list[Change]:
    name = str(value_in(character, ("name",)))
    changes = []
    for column, cell, value in entry.values:
        before = value_in(character, column.keys)
        if value is None and before is not None:
            found.notes.append(f"{cell.address}: this is empty, so {shown(name)} keeps {column.keys[-1]} {before}.")
        elif value is not None and not _is_same(column, before, value):
            _put(character, column.keys, value)
            was = None if before is None else str(before)
            changes.append(Change(entry.game, name, "updated", ".".join(column.keys), was, str(value)))
    return changes or [Change(entry.game, name, "unchanged")]


def _fill(character: dict[str, Any], entry: Entry, roster: Roster, found: RosterContents) -> list[Change]:
    name = entry.name.text
    changes = []
    for column, _, value in entry.values:
        if value is not None:
            _put(character, column.keys, value)
            changes.append(Change(entry.game, name, "added", ".".join(column.keys), None, str(value)))
    for column, cell, value in entry.values:
        if value is None and column in roster.columns.values():
            found.notes.append(f"{cell.address}: this is empty, so {shown(name)} is given no {column.keys[-1]}.")
    cells = {column.keys[0]: cell for column, cell, _ in reversed(entry.values)}
    for key in dict.fromkeys(column.keys[0] for column in roster.columns.values() if column.needed):
        if key not in character:
            cell = cells.get(key, entry.name)
            advice = "Fill it in" if key in cells else "Add a column for it"
            found.problems.append(f"{cell.address}: {shown(name)} is not in the study, and needs {key}. {advice}.")
    return changes
