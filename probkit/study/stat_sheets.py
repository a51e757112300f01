"""What a spreadsheet means as a data table: which row is the header, what names the rows, and their fields."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from probkit.base import limits
from probkit.base.data import DEFAULT, Field, numbers_of, row_key
from probkit.base.errors import InputError, listed, shown
from probkit.base.readers import fold, text, tidy
from probkit.study.cells import BEYOND_HEADER, MADE_A_DATE, NO_VALUE, ROW_NUMBERS, Cell, Row, SizeLimits, plain_number
from probkit.study.spreadsheets import (
    Remarks,
    SheetTable,
    check_names_differ,
    is_listed,
    note_odd_row,
    read_spreadsheet,
)
from probkit.study.stat_cells import decimal_mark, is_date, is_dice, is_stat, read_column, stats_and_remarks

STAT_SHEET_SIZE = SizeLimits(
    limits.STAT_SHEET_BYTES,
    limits.STAT_SHEET_UNPACKED_BYTES,
    limits.STAT_SHEET_CELLS,
    "Copy the rows and columns that you need to a new file.",
)
_NAME_HEADINGS = ("name", fold("ชื่อ"))
_LAYOUT = "Put a row of headings on top, such as: name, shots, cost. Under it, give each thing a row."
_NAMES_THE_ROWS = "this column names the rows. To have another do that, give it the heading name."
_SAMPLE = 50  # rows that tell what a column holds
# Such a row may sum up the others, or be a thing like Total cover, or a difficulty like Average.
_SUMMARY = re.compile(
    r"(?:(?:sub|grand_)?totals?|sum|summe|gesamt|average|avg)(?:_.*)?|.*_(?:(?:sub)?total|average|gesamt)"
    r"|mean|median|min|max|minimum|maximum|durchschnitt|mittelwert|zwischensumme"
)
_USUAL_FIELDS = {
    *("hp", "health", "hit_points", "wounds", "ac", "armour", "armor", "damage", "cost", "speed", "range", "save"),
    *("str", "dex", "con", "strength", "dexterity", "toughness", "attacks", "shots", "points"),
    *("stärke", "rüstung", "schaden", "kosten", "reichweite", "lebenspunkte"),
}


class StatRow(NamedTuple):
    name: Cell
    fields: dict[str, Field]
    source: Row
    columns: dict[str, int]  # by field, those that are empty in this row among them


@dataclass
class StatSheet(Remarks):
    rows: list[StatRow] = field(default_factory=list)


@functools.lru_cache(maxsize=1024)
def field_name(heading: str) -> str:
    """In lower case, with _ for spaces and punctuation. Thai vowel signs are no letters to Python, and must stay."""
    letters = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in fold(heading))
    return "_".join("".join(letters).split())


def read_stat_sheet(content: bytes, table: str) -> StatSheet:
    """The rows in a CSV or xlsx file. Of several sheets, the one that is named like the ``table`` is read."""
    spreadsheet = read_spreadsheet(content, STAT_SHEET_SIZE)
    found = StatSheet(notes=spreadsheet.notes)
    header, below = _header_and_rows(_chosen(spreadsheet.tables, table, found), found)
    limits.DATA_ROWS.check(len(below), "Split the table.")
    for own_header, rows in _sections(header, below):
        _check_one_table(own_header, rows, found)
        _read_section(own_header, rows, found)
    _drop_summaries(found)
    _note_captions(found)
    _name_ranges(found)
    check_names_differ(((row_key(row.name.text), row.name) for row in found.rows), found)
    found.refuse()
    if all(fold(row.name.text) == DEFAULT for row in found.rows):
        raise InputError(f"there is no row under the header. {_LAYOUT}")
    if len(_USUAL_FIELDS.intersection(field_name(row.name.text) for row in found.rows)) > 1:
        found.notes.append(f"the rows are named like stats, so the sheet may lie on its side. {_LAYOUT}")
    return found


def _chosen(tables: list[SheetTable], name: str, found: StatSheet) -> SheetTable:
    wide = [table for table in tables if any(len(row.cells) > 1 for row in (table.header, *table.rows))]
    if not wide:
        raise InputError(f"there is no table of two or more columns here. {_LAYOUT}")
    same = [table for table in wide if field_name(table.header.sheet) == name]
    alike = [table for table in wide if name in field_name(table.header.sheet)]
    chosen, *rivals = same or alike or wide
    if rivals:
        sheets = listed(shown(table.header.sheet) for table in wide)
        raise InputError(
            f"there are several sheets, and none is called {shown(name)}: {sheets}. "
            "Give the table the name of its sheet, or save that sheet alone as CSV."
        )
    others = [shown(table.header.sheet) for table in tables if table is not chosen]
    if others:
        found.notes.append(f"only the sheet {shown(chosen.header.sheet)} is read, and not {listed(others)}.")
    return chosen


def _named_column(row: Row) -> int | None:
    return next((cell.column for cell in row.cells.values() if field_name(cell.text) in _NAME_HEADINGS), None)


def _heading_of_names(header: Row) -> Cell:
    return header.cell(_named_column(header) or header.first.column)


def _stats_in(row: Row) -> int:
    """Beside its first cell, which may head a table of rolls with d100."""
    return sum(is_stat(cell.text) for cell in row.cells.values() if cell is not row.first)


def _header_and_rows(table: SheetTable, found: StatSheet) -> tuple[Row, list[Row]]:
    rows = [*table.above, table.header, *table.rows]
    position = rows.index(_likeliest_header([table.header, *table.rows[:_SAMPLE]]))
    above = rows[:position]
    header, *below = rows[position:]
    if not _named_column(header) and 2 * _stats_in(header) >= len(header.cells) - 1 > 0:
        raise InputError(f"{header.first.address}: this row holds values, and no headings stand above it. {_LAYOUT}")
    if len(below) > 1 and _goes_on(header, below[0]):
        header = _with_lower_row(header, below.pop(0), found)
    elif above and above[-1].number == header.number - 1 and len(above[-1].cells) > 1 and not _stats_in(above[-1]):
        header = _joined(above[-1], header, found)
    for row in above:
        is_full = 2 * len(row.cells) > len(header.cells)
        if is_full and 2 * _stats_in(row) >= len(row.cells) - 1 > 1:
            found.problem(row.first, "this row holds values, and stands above the header. Move it, or delete it.")
        elif _stats_in(row):
            found.note(row.first, f"this row stands above the header in row {header.number}, and is left out.")
    return header, below


def _likeliest_header(top: list[Row]) -> Row:
    """It has the heading name. Or else it is the fullest row of words on top, since titles have gaps."""
    of_words = list(itertools.takewhile(lambda row: not _stats_in(row), top))
    if len(of_words) == len(top):  # no number tells the rows from the header
        of_words = top[:1]
    named = [row for row in of_words or top if _named_column(row) and 2 * len(row.cells) > len(top[0].cells)]
    return named[0] if named else max(of_words or top[:1], key=lambda row: len(set(row.texts) - {""}))


def _goes_on(header: Row, row: Row) -> bool:
    """Whether the row is the second of a header: it has words alone, and names nothing."""
    heading = _heading_of_names(header)
    is_unnamed = row.cell(heading.column).text in ("", heading.text) and row.first.column >= heading.column
    return is_unnamed and not _stats_in(row) and not is_stat(row.first.text)


def _with_lower_row(header: Row, lower: Row, found: StatSheet) -> Row:
    """Under headings that are whole by themselves, a further row gives units or explanations."""
    if lower.cells.keys() <= header.cells.keys() and len(set(header.texts) - {""}) == len(header.cells):
        found.note(lower.first, "this row is taken to explain the headings above it, and is left out.")
        return header
    return _joined(header, lower, found)


def _joined(upper: Row, lower: Row, found: StatSheet) -> Row:
    """The upper row fills the gaps of the lower, and tells its twins apart: hit under Melee is melee_hit."""
    counts = Counter(map(field_name, lower.texts))
    texts = []
    group = ""
    for over, own in itertools.zip_longest(upper.texts, lower.texts, fillvalue=""):
        group = over or group
        texts.append(f"{group} {own}" if own and counts[field_name(own)] > 1 else own or over)
    header = replace(lower, texts=texts, width=max(upper.width, lower.width))
    if header.cells != lower.cells:
        fields = listed(filter(None, map(field_name, texts)))
        found.note(upper.first, f"this row and the next are read as one header: {fields}.")
    return header


def _sections(header: Row, rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """A header may stand again further down, even with other columns."""
    heading = _heading_of_names(header)
    sections: list[tuple[Row, list[Row]]] = [(header, [])]
    for row in rows:
        if fold(row.cell(heading.column).text) == fold(heading.text) and len(row.cells) > 1 and not _stats_in(row):
            sections.append((row, []))
        else:
            sections[-1][1].append(row)
    return sections


def _check_one_table(header: Row, rows: list[Row], found: StatSheet) -> None:
    """A row with a different word in each column of numbers heads other things."""
    sample = rows[:_SAMPLE]
    of_stats = [n for n in header.cells if 2 * sum(is_stat(row.cell(n).text) for row in sample) > len(sample)]
    for row in rows if of_stats else ():
        words = [row.cell(n).text for n in of_stats if n <= len(row.texts) and row.texts[n - 1]]
        if len(set(words)) == len(words) > 1 and all(word[0].isalpha() and not is_stat(word) for word in words):
            found.problem(row.first, "this row looks like the header of another table. Give each table its own sheet.")


def _name_column(header: Row, rows: list[Row], found: StatSheet) -> int:
    named = _named_column(header)
    if named:
        return named
    corner = header.first.column - 1  # the column of names may have no heading
    beside = [row.cell(corner).text for row in rows if corner and len(row.cells) > 1]
    if 2 * sum(bool(name) and not name.isdigit() for name in beside) > len(beside):
        return corner
    if ROW_NUMBERS.fullmatch(fold(header.first.text)) or any(
        "name" in fold(text) for text in header.texts[corner + 1 :]
    ):
        found.note(header.first, _NAMES_THE_ROWS)
    names = [row.cell(header.first.column).text for row in rows if len(row.cells) > 1]
    if len(names) > 2 and 3 * len(set(names) - {""}) <= 2 * len(names):  # such as a column of kinds
        found.problem(header.first, f"many of its cells are empty or the same, but {_NAMES_THE_ROWS}")
    return header.first.column


def _read_section(header: Row, rows: list[Row], found: StatSheet) -> None:
    name_column = _name_column(header, rows, found)
    rows = [row.unmerged(name_column) for row in rows]
    rows = [row for row in rows if is_listed(row, name_column, found)]
    cells = _different_cells(rows)
    cells.pop(name_column, None)
    columns = _columns(header, name_column, cells, found)
    mark = decimal_mark(cell.text for number in columns.values() for cell in cells.get(number, ()))
    values: dict[str, dict[str, Field]] = {}
    for field_of_column, number in list(columns.items()):
        fields_of_column = _read_fields(field_of_column, cells.get(number, ()), columns, mark, found)
        values |= fields_of_column
        columns |= dict.fromkeys(fields_of_column, number)
    for row in rows:
        texts = dict(enumerate(row.texts, 1))
        fields = {name: values[name][texts[n]] for name, n in columns.items() if texts.get(n) in values[name]}
        name = row.cell(name_column)
        if not fields and not name.text:
            continue  # only a remark or a row number
        try:
            found.rows.append(StatRow(_checked_name(name), fields, row, columns))
        except InputError as error:
            found.problem(name, str(error))
        note_odd_row(row, name, max(columns.values(), default=0), found)


def _read_fields(
    name: str, cells: Sequence[Cell], taken: Container[str], mark: str | None, found: StatSheet
) -> dict[str, dict[str, Field]]:
    """What each text of a column gives, by field. What follows a stat, as in 7 (2d6), gets a field of its own."""
    parts = stats_and_remarks(cells)
    second = f"{name}_dice" if all(is_dice(rest) for _, rest in parts.values()) else f"{name}_note"
    if not parts or second in taken:
        return {name: read_column(cells, mark, found)}
    first = next(cell for cell in cells if cell.text in parts)
    stat, rest = parts[first.text]
    found.note(first, f"{shown(first.text)} gives two fields: {name} {stat}, and {second} {rest}. So do cells like it.")
    stats = {cell.text: cell._replace(text=parts[cell.text][0]) if cell.text in parts else cell for cell in cells}
    values = read_column(list(stats.values()), mark, found)
    return {
        name: {typed: values[cell.text] for typed, cell in stats.items() if cell.text in values},
        second: {typed: own for typed, (_, own) in parts.items()},
    }


def _different_cells(rows: list[Row]) -> dict[int, list[Cell]]:
    """By column, the first cell with each text. A long sheet repeats few values, and each is read once."""
    first: dict[int, dict[str, Cell]] = {}
    for row in rows:
        for number, typed in enumerate(row.texts, 1):
            if typed and typed not in NO_VALUE and typed not in first.setdefault(number, {}):
                first[number][typed] = row.cell(number)
    return {number: list(cells.values()) for number, cells in first.items()}


def _columns(header: Row, name_column: int, cells: dict[int, list[Cell]], found: StatSheet) -> dict[str, int]:
    columns: dict[str, int] = {}
    for number in sorted({*header.cells, *cells} - {name_column}):
        heading = header.cell(number)
        name = field_name(heading.text)
        if heading.fault or is_date(heading):
            found.problem(heading, heading.fault or MADE_A_DATE)
        elif 0 < header.width < number:
            found.problem(cells[number][0], BEYOND_HEADER)
        elif name in columns or (name and name == field_name(header.cell(name_column).text)):
            twin = header.cell(columns.get(name, name_column)).address
            found.problem(heading, f"{shown(heading.text)} gives the field {name}, as {twin} does. Rename one.")
        elif name:
            columns[name] = number
        elif number in cells:
            found.note(cells[number][0], "this column has no word for a heading, and is left out.")
    for number in columns.values():
        follows_gap = number - 1 > name_column and number - 1 not in {*header.cells, *cells}
        if follows_gap and cells.get(number) and not any(is_stat(cell.text) for cell in cells[number]):
            advice = "If another table begins here, give it its own sheet."
            found.note(header.cell(number), f"the columns after this gap go to the same rows. {advice}")
    limits.DATA_FIELDS.check(len(columns), STAT_SHEET_SIZE.advice)
    return columns


def _checked_name(cell: Cell) -> Cell:
    if is_date(cell) or cell.fault:
        raise InputError(cell.fault or MADE_A_DATE)
    if not cell.text or cell.text in NO_VALUE:
        raise InputError("this row has no name. Give it one, or delete the row.")
    return cell._replace(text=text(plain_number(cell.text)))


def _drop_summaries(found: StatSheet) -> None:
    while found.rows and _SUMMARY.fullmatch(field_name(found.rows[-1].name.text)):
        name = found.rows.pop().name
        found.note(name, f"the row {shown(name.text)} is taken for a summary, and left out. To keep it, move it up.")
    for row in found.rows:
        if _SUMMARY.fullmatch(field_name(row.name.text)):
            found.note(row.name, f"the row {shown(row.name.text)} is brought in. If it sums up others, delete it.")


def _note_captions(found: StatSheet) -> None:
    """A caption with a remark beside it cannot be told from a thing that has no stats yet."""
    bare = [
        row.name for row in found.rows if all(isinstance(one, str) and not is_stat(one) for one in row.fields.values())
    ]
    for name in bare if 2 * len(bare) < len(found.rows) else ():
        found.note(name, f"the row {shown(name.text)} has no stats, and is brought in. If it is a caption, delete it.")


def _name_ranges(found: StatSheet) -> None:
    """Among rows that go by numbers, 1st is 1, 1-4 is the range 1..4, and the 00 of a d100 is 100."""
    renamed: list[StatRow] = []
    for row in found.rows:
        name = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\d)\.$", "", tidy(row.name.text))
        name = re.sub(r"^([+-]?\d+) ?(?:-|—|to|bis) ?([+-]?\d+)$", r"\1..\2", name)
        name = re.sub(r"^(\d*[1-9]\d*\.\.)00$", r"\g<1>100", name)
        if name == "00" and renamed:
            name = "100"
        renamed.append(row._replace(name=row.name._replace(text=name)) if numbers_of(name) is not None else row)
    unnumbered = [row.name for row in renamed if numbers_of(row.name.text) is None]
    if 2 * len(unnumbered) > len(renamed):
        return
    found.rows = renamed
    for cell in unnumbered:
        if fold(cell.text) != DEFAULT:
            found.note(cell, f"no number finds the row {shown(cell.text)}. For that, name it like 17 or 17..20.")
