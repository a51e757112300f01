"""The one reader of CSV, TSV and xlsx files. It gives headers and the rows under them, whatever these mean."""

import csv
import functools
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base.errors import InputError, shown
from probkit.base.files import UNICODE, document_kind, encoding_of
from probkit.base.readers import fold
from probkit.study.cells import GARBLED, NO_FAULTS, SAVE_AS, Cell, Row, Sheet, SizeLimits, clean_text, fault_in

IsHeader = Callable[[Sequence[str]], bool]

SUMS = ("total", "totals", "grand_total", "sum", "subtotal", "summe", "gesamt", fold("รวม"))

_MOST_PROBLEMS = 20
_SEPARATORS = ",;\t|"
_QUOTED_CELL = re.compile(rf'(?<![^{_SEPARATORS}\n ])"(?:[^"]|"")*+"')
_TOP_LINES = 100  # in which the separator is looked for
_CODE_PAGES = {
    "cp1252": "Western European",
    "cp1254": "Western European or Turkish",  # without it, chardet takes some short lists of Western names for Thai
    "cp874": "Thai",
}
# Signs that the file is in another code page than the one in which it was read: Mac umlauts, or another script.
_MISREAD = re.compile(r"[a-zA-Z][šŠŸŽ†‡ˆ§][a-z]|[\xa1-\xff]{4}|[\xa1-\xaa\xac-\xba\xbc-\xbe][\xa1-\xff]|[a-zA-Z][ะ-ู็-์]")
_OTHER_TEXTS = {
    "JSON": re.compile(r'\A\s*(?:\[\s*)*(?:\{\s*"|\[\s*["\d])'),
    "HTML or XML": re.compile(r"\A\s*<[?!a-zA-Z]"),
    "TOML, as a study is": re.compile(r"""\A(?:\s*(?:#.*|\[.*)\n)*+\s*[\w."' -]+= *["'\[{\w]"""),
}


class SheetTable(NamedTuple):
    """A header, and the rows down to the next header or the end of the sheet."""

    header: Row
    rows: list[Row]
    above: list[Row]  # what stands over a sheet's first header, such as a title


class Spreadsheet(NamedTuple):
    tables: list[SheetTable]
    notes: list[str]  # of all that was left out or assumed


@dataclass
class Remarks:
    """What a reader of the rows has to say, by cell."""

    notes: list[str] = field(default_factory=list)  # of all that was left out or assumed
    problems: list[str] = field(default_factory=list)

    def place_of(self, cell: Cell) -> str:
        return f"{cell.address}: "

    def note(self, cell: Cell, message: str) -> None:
        self.notes.append(self.place_of(cell) + message)

    def problem(self, cell: Cell, message: str) -> None:
        self.problems.append(self.place_of(cell) + message)

    def refuse(self) -> None:
        """Raise the problems, if there are any."""
        if self.problems:
            raise InputError(*first_of(self.problems, _MOST_PROBLEMS))


def first_of(messages: list[str], most: int) -> list[str]:
    return [*messages[:most], f"and {len(messages) - most:,} more."] if len(messages) > most else messages


def is_listed(row: Row, name_column: int, remarks: Remarks, totals: Collection[str] = SUMS) -> bool:
    """Whether the row stands for something, and is no caption, ruled line, remark or total."""
    texts = list(filter(None, row.texts))
    name = row.cell(name_column).text or texts[0]
    if len(texts) == 1 and row.first.column <= name_column:
        remarks.note(row.first, f"{shown(name)} stands alone in its row, which is left out.")
    elif fold(name.strip("#*: ")) in totals or texts[0].startswith("# "):
        remarks.note(row.first, f"the row {shown(name)} is taken for a total or a remark, and left out.")
    else:
        return not all(re.fullmatch(r"[-–—:=+]+", text) for text in texts)
    return False


def note_odd_row(row: Row, name: Cell, last_column: int, remarks: Remarks) -> None:
    if row.hidden:
        remarks.note(name, f"{shown(name.text)} is in a hidden row, and is brought in too.")
    if 0 < row.width < last_column:
        remarks.note(name, "this row has fewer cells than the header. Its last ones are taken to be empty.")


def check_names_differ(names: Iterable[tuple[object, Cell]], remarks: Remarks) -> None:
    """Each name comes after the form in which it is compared."""
    first: dict[object, Cell] = {}
    for key, name in names:
        earlier = first.setdefault(key, name)
        if earlier is not name:
            remarks.problem(name, f"{shown(name.text)} is also in {earlier.address}. Give each its own name.")


def read_spreadsheet(content: bytes, size: SizeLimits, is_header: IsHeader | None = None) -> Spreadsheet:
    """The tables in a file, whose kind is told by its content.

    Each row whose texts pass ``is_header`` begins a table. Without that test a sheet has one table, which begins at
    the first row that is more than half as full as the fullest.
    """
    size.file_bytes.check(len(content), size.advice)
    if content.startswith(b"PK\x03\x04"):
        from probkit.study.workbooks import read_workbook

        return _tables_in(read_workbook(content, size), is_header)
    return _read_csv(content, size, is_header)


def _tables_in(sheets: list[Sheet], is_header: IsHeader | None) -> Spreadsheet:
    found = Spreadsheet([], [])
    for sheet in sheets:
        rows = sheet.rows
        starts = [] if sheet.hidden else _header_positions(rows, is_header)
        for start, end in itertools.pairwise([*starts, len(rows)]):
            above = rows[:start] if start == starts[0] else []
            found.tables.append(SheetTable(rows[start], rows[start + 1 : end], above))
        if rows and not starts:
            why = "is hidden" if sheet.hidden else "has no header"
            found.notes.append(f"the sheet {shown(sheet.name)} {why}, and is left out.")
    return found


def _header_positions(rows: list[Row], is_header: IsHeader | None) -> list[int]:
    if is_header:
        return [position for position, row in enumerate(rows) if is_header(row.texts)]
    filled = [len(row.cells) for row in rows[:_TOP_LINES]]
    full_rows = [position for position, count in enumerate(filled) if 2 * count > max(filled)]
    return full_rows[:1]


def _read_csv(content: bytes, size: SizeLimits, is_header: IsHeader | None) -> Spreadsheet:
    kind = document_kind(content)
    if kind:
        raise InputError(f"this is {kind}, which cannot be read. {SAVE_AS} Set no password.")
    encoding = encoding_of(content, ["ascii", *UNICODE, *_CODE_PAGES])
    script = _CODE_PAGES.get(encoding)
    text = _plain_lines(content.decode(encoding, "replace"))
    separator = _separator(text, is_header)
    size.cells.check(text.count(separator) + text.count("\n"), size.advice)
    try:
        rows = _csv_rows(text, separator, is_guessed=bool(script))
    except InputError:
        _refuse_other_text(text)
        raise
    found = _tables_in([Sheet("", rows)], is_header)
    if not found.tables or not is_header:
        _refuse_other_text(text)
    if script:
        found.notes.append(f"the file is not Unicode, and was read as {script} text. Check the names.")
    return found


def _plain_lines(text: str) -> str:
    text = re.sub(r"\r+\n?", "\n", text)
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a zero byte, so this is not a table in plain text. {SAVE_AS}")
    return re.sub(r'\A"?sep=.*\n', "", text, flags=re.IGNORECASE)  # Excel obeys this line, and does not show it


def _refuse_other_text(text: str) -> None:
    for kind, beginning in _OTHER_TEXTS.items():
        if beginning.match(text[:10_000]):
            raise InputError(f"this looks like {kind}, and a table is needed here. Give a CSV or xlsx file.")


def _separator(text: str, is_header: IsHeader | None) -> str:
    """The one that gives the widest header, or else that splits the most lines, and into cells of one number."""
    top = [line[: csv.field_size_limit()] for line in text.split("\n", _TOP_LINES)[:_TOP_LINES]]

    def width_of_header(separator: str) -> int:
        lines = [line.split(separator) for line in top if separator in line]
        headers = [line for line in lines if is_header and is_header([_unguarded(cell).strip(' "') for cell in line])]
        return max(map(len, headers), default=0)

    def evenness(separator: str) -> tuple[int, int]:
        unquoted = _QUOTED_CELL.sub("", "\n".join(top)).split("\n")
        counts = Counter(line.count(separator) for line in unquoted if separator in line)
        return max(((counts.total() + lines, count) for count, lines in counts.items()), default=(0, 0))

    return max(_SEPARATORS, key=width_of_header if is_header else evenness)


def _csv_rows(text: str, separator: str, is_guessed: bool) -> list[Row]:
    faults: dict[str, str] = {}  # by text

    @functools.cache  # a long file repeats the same few texts
    def cleaned(typed: str) -> str:
        clean = clean_text(_unguarded(typed))
        fault = GARBLED if is_guessed and _MISREAD.search(clean) else fault_in(clean)
        if fault:
            faults[clean] = fault
        return clean

    text = re.sub(rf'" +(?=[{re.escape(separator)}\n]|$)', '"', text)  # spaces that line up the columns
    lines = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            texts = tuple(map(cleaned, line))
            if any(texts):
                rows.append(Row(number, texts, NO_FAULTS, width=len(line)))
    except csv.Error:
        raise InputError(
            f'row {number + 1}: a cell opens with a quote (") and does not end with one, or is far too long. '
            "Put the whole cell in quotes, and write a quote inside it twice."
        ) from None
    if faults:
        for row in rows:
            row.faults = {column: faults[clean] for column, clean in enumerate(row.texts, 1) if clean in faults}
    return rows


def _unguarded(typed: str) -> str:
    """Some programs write ="3" or '3 to keep a spreadsheet from changing a cell."""
    guarded = re.fullmatch(r"""="([^"]*)"|'([-+]?\d+)""", typed)
    if not guarded:
        return typed
    return guarded[1] or guarded[2] or ""
