"""What the rows of a spreadsheet mean as characters. Each game says what its columns hold, in a ``Roster``."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, shown, worded
from probkit.base.readers import Reader, fold, text
from probkit.study.cells import BEYOND_HEADER, NO_VALUE, ROW_NUMBERS, Cell, Row, SizeLimits, plain_number
from probkit.study.files import SPLIT_THE_STUDY
from probkit.study.spreadsheets import (
    SUMS,
    Remarks,
    SheetTable,
    check_names_differ,
    is_listed,
    note_odd_row,
    read_spreadsheet,
)

ROSTER_SIZE = SizeLimits(
    limits.ROSTER_BYTES, limits.ROSTER_UNPACKED_BYTES, limits.ROSTER_CELLS, "Copy the characters alone to a new file."
)

_NAME_HEADINGS = ("name", "character_name", "character", "charakter", "figur", fold("ชื่อ"), fold("ตัวละคร"))  # best first
_TOTALS = (*SUMS, "average", "mean")
_LIKE_A_MISSPELLING = 0.8  # "boddy" is 0.89 like "body", and "food" 0.75 like "wood"


class Column(NamedTuple):
    """Where a column's values go in a character, and how a cell becomes the value to write."""

    keys: tuple[str, ...]
    read: Reader[int | str]
    needed: bool = False  # by a character that the study does not have yet


@dataclass(frozen=True)
class Roster:
    """The columns of one game's roster."""

    columns: Mapping[str, Column]  # by heading, folded; these tell the game
    other: Callable[[str, Sequence[str]], Column | None]  # for any other heading and its cells; None to leave it out
    example: str  # of a header


class RosterEntry(NamedTuple):
    """One character as the roster has it. An empty cell has the value None."""

    game: str
    name: Cell
    values: list[tuple[Column, Cell, int | str | None]]


@dataclass
class RosterContents(Remarks):
    entries: list[RosterEntry] = field(default_factory=list)


def read_roster(content: bytes, rosters: Mapping[str, Roster]) -> RosterContents:
    """Every character in a CSV or xlsx file. ``rosters`` holds each game's columns under its name."""
    spreadsheet = read_spreadsheet(content, ROSTER_SIZE, lambda texts: _is_header(texts, rosters))
    if not spreadsheet.tables:
        examples = "; or ".join(roster.example for roster in rosters.values())
        raise InputError(
            "no row has both the heading name and a heading of a game. "
            f"Give each character a row, under headings such as: {examples}. "
            "For the stats of your own game, "
            + worded("name their table: --into GAME.TABLE.", in_app="upload it as a sheet.")
        )
    found = RosterContents(notes=spreadsheet.notes)
    for table in spreadsheet.tables:
        _read_table(table, rosters, found)
    limits.ROSTER_CHARACTERS.check(len(found.entries), SPLIT_THE_STUDY)
    check_names_differ((((game, fold(name.text)), name) for game, name, _ in found.entries), found)
    if not found.entries and not found.problems:
        raise InputError("there is no character under the header. Give each a row, with its name and values.")
    return found


def _folded(heading: str) -> str:
    return fold(heading.strip("#*: ")) or fold(heading)


def _is_header(texts: Sequence[str], rosters: Mapping[str, Roster]) -> bool:
    headings = set(map(_folded, texts))
    if headings.isdisjoint(_NAME_HEADINGS):
        return False
    return any(headings & roster.columns.keys() for roster in rosters.values())


def _name_column(header: Row) -> int:
    headings = [_folded(heading) for heading in header.texts]
    best = next(heading for heading in _NAME_HEADINGS if heading in headings)
    return headings.index(best) + 1


def _headings_known(header: Row, roster: Roster) -> int:
    return sum(_folded(heading) in roster.columns for heading in header.texts)


def _read_table(table: SheetTable, rosters: Mapping[str, Roster], found: RosterContents) -> None:
    header = table.header
    game, *others = sorted(rosters, key=lambda game: -_headings_known(header, rosters[game]))
    mixed = [other for other in others if _is_mixed(header, rosters[game], rosters[other])]
    if mixed:
        advice = "Give each game a table of its own."
        found.problem(header.first, f"this header has columns of both {game} and {mixed[0]}. {advice}")
        return
    reader = _TableReader(game, rosters[game], header, found)
    reader.read(table.rows)
    reader.check_above(table.above)


def _is_mixed(header: Row, likeliest: Roster, other: Roster) -> bool:
    """One heading of another game may be chance, such as a skill that has the name of its attribute."""
    return _headings_known(header, other) >= min(2, _headings_known(header, likeliest))


class _TableReader:
    """Reads the rows under one header as characters of one game."""

    def __init__(self, game: str, roster: Roster, header: Row, found: RosterContents) -> None:
        self.game = game
        self.roster = roster
        self.header = header
        self.found = found
        self.name_column = _name_column(header)
        self.columns: dict[int, Column] = {}

    def read(self, rows: list[Row]) -> None:
        rows = [row.unmerged(self.name_column) for row in rows]
        rows = [row for row in rows if is_listed(row, self.name_column, self.found, _TOTALS)]
        cells_by_column: dict[int, list[Cell]] = {number: [] for number in self.header.cells}
        for row in rows:
            for cell in row.cells.values():
                cells_by_column.setdefault(cell.column, []).append(cell)
        for number, cells in sorted(cells_by_column.items()):
            if number != self.name_column:
                self._add_column(self.header.cell(number), cells)
        for row in rows:
            self._read_row(row)

    def check_above(self, rows: list[Row]) -> None:
        """Sorting a sheet can move its header down among the characters."""
        for row in rows:
            values = sum(self._holds_a_value(row.unmerged(self.name_column), number) for number in self.columns)
            if self.name_column in row.cells and 2 * values > len(self.columns):
                self.found.problem(row.first, "this row looks like a character, and stands above the header. Move it.")

    def _holds_a_value(self, row: Row, number: int) -> bool:
        try:
            return _value(self.columns[number], row.cell(number)) is not None
        except InputError:
            return False

    def _add_column(self, heading: Cell, cells: list[Cell]) -> None:
        if not heading.text and 0 < self.header.width < heading.column:
            self.found.problem(cells[0], BEYOND_HEADER)
            return
        try:
            column = self._meaning(heading, [cell.text for cell in cells if cell.text not in NO_VALUE])
        except InputError as error:
            self.found.problem(heading, str(error))
            return
        if column is None:
            self._leave_out(heading, cells)
            return
        twins = [number for number, other in self.columns.items() if _same_place(other, column)]
        if twins:
            self.found.problem(
                heading, f"{shown(heading.text)} also heads {self.header.cell(twins[0]).address}. Keep one."
            )
        else:
            self.columns[heading.column] = column

    def _leave_out(self, heading: Cell, cells: list[Cell]) -> None:
        values = [cell for cell in cells if cell.text not in NO_VALUE]
        if heading.text and values and all(cell.has_no_result for cell in values):  # it may be meant to hold a trait
            self.found.problem(values[0], f"{values[0].fault} Or delete the column {shown(heading.text)}.")
        elif heading.text and cells:
            self.found.note(heading, f"the column {shown(heading.text)} is left out.")
        elif cells:
            self.found.note(cells[0], "this column has no heading, and is left out.")

    def _meaning(self, heading: Cell, cells: list[str]) -> Column | None:
        if heading.fault:
            raise InputError(heading.fault)
        word = _folded(heading.text)
        if word in self.roster.columns:
            return self.roster.columns[word]
        if word == _folded(self.header.cell(self.name_column).text):
            raise InputError("a second column of names. Put tables below each other, not side by side.")
        if not word or not cells or ROW_NUMBERS.fullmatch(word):
            return None
        present = {self.roster.columns.get(_folded(cell.text)) for cell in self.header.cells.values()}
        missing = [known for known, column in self.roster.columns.items() if column not in present]
        without_remark = fold(re.sub(r"\(.*\)", "", heading.text))
        column = self.roster.other(heading.text, cells)
        near = difflib.get_close_matches(word if column else without_remark, missing, 1, _LIKE_A_MISSPELLING)
        if near:
            raise InputError(f"did you mean {shown(near[0])}? If {shown(heading.text)} is something else, rename it.")
        return column

    def _read_row(self, row: Row) -> None:
        name = row.cell(self.name_column)
        if not name.text and not row.cells.keys() & self.columns.keys():
            return  # only a remark or a row number
        try:
            if name.fault or not name.text:
                raise InputError(name.fault or "this character has no name. Give it one, or delete the row.")
            name = name._replace(text=text(name.text))
        except InputError as error:
            self.found.problem(name, str(error))
            return
        values = []
        for number, column in self.columns.items():
            cell = row.cell(number)
            try:
                values.append((column, cell, _value(column, cell)))
            except InputError as error:
                self.found.problem(cell, f"{column.keys[-1]} of {shown(name.text)}: {error}")
        note_odd_row(row, name, max(self.columns, default=0), self.found)
        self.found.entries.append(RosterEntry(self.game, name, values))


def _same_place(one: Column, other: Column) -> bool:
    return list(map(fold, one.keys)) == list(map(fold, other.keys))


def _value(column: Column, cell: Cell) -> int | str | None:
    if cell.fault:
        raise InputError(cell.fault)
    if not cell.text or cell.text in NO_VALUE:
        return None
    return column.read(plain_number(cell.text))
