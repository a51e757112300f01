"""A CSV or xlsx file as cells of clean text, each with the address that a spreadsheet shows."""

import csv
import io
import re
from collections.abc import Callable
from typing import NamedTuple

from probkit.base.errors import InputError
from probkit.base.limits import Limit
from probkit.base.readers import tidy
from probkit.study.files import MARKS, OTHER_FILES

SHEET_BYTES = Limit(5_000_000, "bytes in a roster file")
SHEET_CELLS = Limit(200_000, "cells in a roster")
ONLY_THE_ROSTER = "Copy the characters alone to a new file."
SAVE_AS = 'Save it as .xlsx or as "CSV UTF-8".'

_SEPARATORS = ",;\t|"
_ROWS_TO_FIND_THE_SEPARATOR = 100
_THAI_RUN = "(?:[เ-ไ]?[ก-ฮ][ะ-ู็-์ๆฯ]{0,3}){2,}|[เ-ไ][ก-ฮ]|[เ-ไ]?[ก-ฮ][ะ-ู็-์]+"  # consonants, each with its vowels and tones
# A file does not say which code page it is in. One is taken only if all that is not ASCII looks right in it.
_PUNCTUATION = "\xa0–—‘’“”…"
_CODE_PAGES = {
    "cp1252": ("Western European", re.compile(rf"[äöüÄÖÜßéèêëáàâçíóôúñÉ„{_PUNCTUATION}]{{1,3}}")),
    "cp874": ("Thai", re.compile(f"{_THAI_RUN}|[{_PUNCTUATION}]+")),
}
# What is left of letters that were lost, or of UTF-8 that was read as a Western code page and saved again.
_GARBLED = re.compile(r"[\ufffd\udc80-\udcff]|[ÃÂ][\x80-\xbfŸœ–„]|à[¸¹]|^\?{2,}[? ]*$")


class Cell(NamedTuple):
    row: int  # from 1
    column: int  # from 1
    text: str
    sheet: str = ""
    fault: str = ""  # why the text cannot be trusted

    @property
    def address(self) -> str:
        letters, rest = "", self.column
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{self.sheet}{'!' * bool(self.sheet)}{letters}{self.row}"


class Row(NamedTuple):
    cells: dict[int, Cell]  # by column, without the empty ones
    width: int = 0  # in a text file, how many cells the line has, empty ones included
    hidden: bool = False

    @property
    def first(self) -> Cell:
        return next(iter(self.cells.values()))

    def cell(self, column: int) -> Cell:
        return self.cells.get(column) or self.first._replace(column=column, text="", fault="")


class Sheet(NamedTuple):
    name: str
    rows: list[Row]  # without the empty ones
    hidden: bool = False
    notes: tuple[str, ...] = ()


def clean_cell(row: int, column: int, typed: str, sheet: str = "") -> Cell:
    text = " ".join(typed.strip("\ufeff\u200b").split()) if tidy(typed) else ""
    fault = f"some letters here are garbled. Type them again if need be. {SAVE_AS}" if _GARBLED.search(typed) else ""
    return Cell(row, column, text.encode(errors="replace").decode(), sheet, fault)


def read_csv(content: bytes, is_heading: Callable[[str], bool]) -> Sheet:
    """The separator is the one that gives a row with the most cells for which ``is_heading`` holds."""
    for start, kind in OTHER_FILES.items():
        if content.startswith(start):
            raise InputError(f"this is {kind}, which cannot be read. {SAVE_AS} Set no password.")
    text, notes = _decoded(content)
    text = re.sub(r"\r*\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a\0")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a zero byte, so this is not a table in plain text. {SAVE_AS}")
    text = re.sub(r'\A"?sep=.*\n', "", text, flags=re.IGNORECASE)  # Excel obeys this line, and does not show it
    top = text.split("\n", _ROWS_TO_FIND_THE_SEPARATOR)[:_ROWS_TO_FIND_THE_SEPARATOR]

    def most_headings(separator: str) -> int:
        lines = (line[: csv.field_size_limit()].split(separator) for line in top)
        return max(sum(is_heading(cell.strip(' "')) for cell in line) for line in lines)

    separator = max(_SEPARATORS, key=most_headings)
    SHEET_CELLS.check(text.count(separator) + text.count("\n"), ONLY_THE_ROSTER)
    return Sheet("", _rows(text, separator), notes=notes)


def _decoded(content: bytes) -> tuple[str, tuple[str, ...]]:
    encoding = next((name for mark, name in MARKS.items() if content.startswith(mark)), None)
    if not encoding and b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    if encoding:
        return content.decode(encoding, "replace"), ()
    text = content.decode("utf-8", "surrogateescape")
    unread = len(re.findall("[\udc80-\udcff]", text))
    if 2 * unread > len(re.findall(r"[^\0-\x7f]", text)):  # with fewer, it is UTF-8 that has been damaged
        for page, (script, plausible) in _CODE_PAGES.items():
            guess = content.decode(page, "replace")
            if all(plausible.fullmatch(run) for run in re.findall(r"[^\0-\x7f]+", guess)):
                return guess, (f"the file is not Unicode, and was read as {script} text. Check the names.",)
    return text, ()


def _rows(text: str, separator: str) -> list[Row]:
    text = re.sub(rf'" +(?=[{re.escape(separator)}\n]|$)', '"', text)  # spaces that line up the columns
    rows, number = [], 0
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for number, line in enumerate(reader, 1):
            cells = [clean_cell(number, column, _unguarded(typed)) for column, typed in enumerate(line, 1)]
            if filled := {cell.column: cell for cell in cells if cell.text}:
                rows.append(Row(filled, len(line)))
    except csv.Error:
        raise InputError(
            f'row {number + 1}: a cell opens with a quote (") and does not end with one, or is far too long. '
            "Put the whole cell in quotes, and write a quote inside it twice."
        ) from None
    return rows


def _unguarded(typed: str) -> str:
    """Some programs write ="3" or '3 to keep a spreadsheet from changing a cell."""
    found = re.fullmatch(r"""="([^"]*)"|'([-+]?\d+)""", typed)
    return (found[1] or found[2] or "") if found else typed
