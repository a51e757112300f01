"""Bringing a roster's characters, or a sheet of stats, into the text of a study."""

import difflib
from collections.abc import Mapping
from typing import Any, NamedTuple

from probkit.base.data import DEFAULT, Field, row_key
from probkit.base.errors import InputError, listed, located, shown, worded
from probkit.base.readers import fold
from probkit.study.cells import NO_VALUE
from probkit.study.editing import set_value, value_at
from probkit.study.games import built_in, free_name
from probkit.study.model import FORMAT
from probkit.study.rosters import Column, Roster, RosterContents, RosterEntry, read_roster
from probkit.study.settings import typed
from probkit.study.splices import OnOneLine
from probkit.study.spreadsheets import first_of
from probkit.study.stat_cells import is_dice
from probkit.study.stat_sheets import StatRow, StatSheet, field_name, read_stat_sheet
from probkit.study.syntax import key_as_typed, parsed, value_in

_LIKE_A_SLIP = 0.7
_MOST_NOTES = 50
_FIELDS_IN_A_FIRST_TABLE = 3


class ImportedValue(NamedTuple):
    """One value that a roster gave a character. A character that it left as it was has one, with no ``key``.

    For a sheet of stats, ``game`` is GAME.TABLE, and ``character`` is the row's name.
    """

    game: str
    character: str
    change: str  # "added", "updated" or "unchanged"
    key: str | None = None
    before: str | None = None
    after: str | None = None


class Imported(NamedTuple):
    text: str
    changes: list[ImportedValue]
    notes: list[str]  # of all that was left out or assumed


def with_roster(content: bytes, file_name: str, text: str) -> Imported:
    """The study's ``text`` with the characters of a CSV or xlsx file: updated by name, and the rest added.

    ``file_name`` is for messages; the content tells the kind of file. The caller checks the result as a study.
    """
    rosters: dict[str, Roster] = {game.name: game.roster() for game in built_in() if game.roster}
    with located(file_name):
        found = read_roster(content, rosters)
        found.refuse()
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
        found.refuse()
    return Imported(text, changes, [f"{file_name}: {note}" for note in found.notes])


def _characters(text: str, game: str) -> list[Any]:
    characters = value_at(text, [game, "characters"])
    if characters is None:
        return []
    return characters if isinstance(characters, list) else [characters]


def _put(character: dict[str, Any], keys: tuple[str, ...], value: object) -> None:
    table = character
    for key in keys[:-1]:
        spelling = key_as_typed(table, key)
        if not isinstance(table.get(spelling), dict):
            table[spelling] = {}
        table = table[spelling]
    table[key_as_typed(table, keys[-1])] = value


def _is_same(column: Column, before: object, value: object) -> bool:
    """So that a study's "W8" stays when the roster says d8."""
    try:
        return before is not None and column.read(before) == value
    except InputError:
        return False


def _update(character: dict[str, Any], entry: RosterEntry, found: RosterContents) -> list[ImportedValue]:
    name = str(value_in(character, ("name",)))
    changes = []
    for column, cell, value in entry.values:
        before = value_in(character, column.keys)
        if value is None and before is not None:
            found.note(cell, f"this is empty, so {shown(name)} keeps {column.keys[-1]} {before}.")
        elif value is not None and not _is_same(column, before, value):
            _put(character, column.keys, value)
            was = None if before is None else str(before)
            changes.append(ImportedValue(entry.game, name, "updated", ".".join(column.keys), was, str(value)))
    return changes or [ImportedValue(entry.game, name, "unchanged")]


def _fill(character: dict[str, Any], entry: RosterEntry, roster: Roster, found: RosterContents) -> list[ImportedValue]:
    name = entry.name.text
    changes = []
    for column, _, value in entry.values:
        if value is not None:
            _put(character, column.keys, value)
            changes.append(ImportedValue(entry.game, name, "added", ".".join(column.keys), None, str(value)))
    for column, cell, value in entry.values:
        if value is None and column in roster.columns.values():
            found.note(cell, f"this is empty, so {shown(name)} is given no {column.keys[-1]}.")
    cells = {column.keys[0]: cell for column, cell, _ in reversed(entry.values)}
    for key in dict.fromkeys(column.keys[0] for column in roster.columns.values() if column.needed):
        if key not in character:
            cell = cells.get(key, entry.name)
            advice = "Fill it in" if key in cells else "Add a column for it"
            found.problem(cell, f"{shown(name)} is not in the study, and needs {key}. {advice}.")
    return changes


def with_stat_sheet(content: bytes, file_name: str, text: str, into: str) -> Imported:
    """As ``with_roster``, for the rows of the data table that ``into`` names as GAME.TABLE. Both may be new."""
    game, table = game_and_table(into)
    with located(file_name):
        found = read_stat_sheet(content, table)
    study = parsed(text)
    if not study:
        text = set_value(text, ["format"], FORMAT)
    written = value_in(study, ["games", game]) or {}
    rows = value_in(written, ["data", table]) or {}
    if not isinstance(rows, dict) or not all(isinstance(fields, dict) for fields in rows.values()):
        raise InputError(f"{game}.{table} in the study is no table of rows. Mend it, or import into another table.")
    changes = _merge(rows, found, f"{game}.{table}")
    notes = [f"{file_name}: {note}" for note in first_of(found.notes, _MOST_NOTES)]
    notes += _notes_on_new_names(study, game, table)
    if not any(value_in(written, [kind]) for kind in ("rolls", "processes", "encounters")):
        text = set_value(text, ["games", game, "rolls", f"{table}_list"], _first_table(table, rows))
        note = f"{game} had no table, so it gets one to start from: `probkit {game} {table}_list STUDY`."
        notes.append(worded(f"{note} Delete it once you have your own.", in_app=""))
    if any(change.key or change.change == "added" for change in changes):
        text = set_value(text, ["games", game, "data", table], rows)
    return Imported(text, changes, notes)


def game_and_table(into: object) -> tuple[str, str]:
    names = into.split(".") if isinstance(into, str) else []
    if len(names) == 4 and (fold(names[0]), fold(names[2])) == ("games", "data"):  # as in the table's heading
        names = names[1::2]
    if len(names) != 2 or not all(name.strip() for name in names):
        raise InputError(f"into: name your game and its table, as in armoury.weapons; not {shown(into)}.")
    with located("into"):
        if fold(names[0]) in (game.name for game in built_in()):
            raise InputError(f"{fold(names[0])} has no data tables. To import its characters, leave this option out.")
        return free_name("game")(names[0]), free_name("setting")(names[1])


def _notes_on_new_names(study: Mapping[str, object], game: str, table: str) -> list[str]:
    """A slip of the finger would make a second game or table, and leave the first as it was."""
    for what, name, path in (("game", game, ["games"]), ("data table", table, ["games", game, "data"])):
        known = value_in(study, path)
        names = list(map(fold, known)) if isinstance(known, dict) else []
        near = difflib.get_close_matches(name, names, 1, _LIKE_A_SLIP)
        if near and near != [name]:
            return [f"the {what} {name} is new, and {near[0]} stays as it was. Did you mean that one?"]
    return []


def _first_table(table: str, rows: Mapping[str, Mapping[str, object]]) -> dict[str, Any]:
    """A game needs a table. This one lists the rows, and shows how a formula reads their fields."""
    things = [fields for name, fields in rows.items() if fold(name) != DEFAULT]
    whole = [name for name in things[0] if all(type(fields.get(name)) is int for fields in things)]
    readable = [name for name in whole if name.isidentifier() and fold(name) != "name"]
    show = {f"mean_{name}": f"row.{name}" for name in readable[:_FIELDS_IN_A_FIRST_TABLE]}
    return {"inputs": OnOneLine(row=table), "show": OnOneLine(show or {"mean_roll": "d6"})}


def _merge(rows: dict[str, Any], found: StatSheet, place: str) -> list[ImportedValue]:
    """Put the sheet's rows among the study's."""
    only_in_study = {row_key(name): name for name in rows}
    changes = []
    for row in found.rows:
        name = only_in_study.pop(row_key(row.name.text), None)
        if name is None:
            name = row.name.text
            rows[name] = OnOneLine(row.fields)
            added = [ImportedValue(place, name, "added", key, None, typed(value)) for key, value in row.fields.items()]
            changes += added or [ImportedValue(place, name, "added")]
        else:
            updates = _update_row(rows[name], row, found)
            changes += [ImportedValue(place, name, "updated", *update) for update in updates]
            changes += [] if updates else [ImportedValue(place, name, "unchanged")]
    only_in_study.pop(DEFAULT, None)
    if only_in_study:
        found.notes.append(f"the study keeps rows that are not in this file: {listed(only_in_study.values(), 10)}.")
    return changes


def _update_row(fields: dict[str, Any], row: StatRow, found: StatSheet) -> list[tuple[str, str | None, str]]:
    """Gives each changed field, with its values before and after."""
    spellings = {field_name(spelling): spelling for spelling in fields}
    updates = []
    for name, column in row.columns.items():
        spelling = spellings.get(name, name)
        before = fields.get(spelling)
        value = row.fields.get(name)
        if value is None and before is not None:
            cell = row.source.cell(column)
            lack = "is empty" if cell.text in ("", *NO_VALUE) else f"gives no {name}"
            found.note(cell, f"this {lack}, so {shown(row.name.text)} keeps {name} {shown(before)}.")
        elif value is not None and not _is_same_field(before, value):
            fields[spelling] = value
            updates.append((name, None if before is None else typed(before), typed(value)))
    return updates


def _is_same_field(before: object, value: Field) -> bool:
    """So that a study's "d3 + 1" stays when the sheet says D3+1. True is not 1."""
    if isinstance(before, str) and isinstance(value, str) and before != value and is_dice(value):
        return "".join(before.lower().split()) == "".join(value.lower().split())
    return before == value and isinstance(before, bool) == isinstance(value, bool)
