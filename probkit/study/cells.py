"""The cells and rows of a spreadsheet, as clean text with the addresses that a spreadsheet shows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from probkit.base.limits import Limit
from probkit.base.readers import tidy

SAVE_AS = 'Save it as .xlsx or as "CSV UTF-8".'
GARBLED = f"some letters here are garbled. Type them again if need be. {SAVE_AS}"
NOT_CALCULATED = (
    "this formula has no saved result. Open the file in a spreadsheet, recalculate it (Ctrl+Shift+F9 in LibreOffice), "
    "and save it again."
)
BEYOND_HEADER = "this cell lies beyond the header. Put a cell that holds the separator in quotes."
MADE_A_DATE = "the spreadsheet has made this a date or a time. Format the cell as text, and type it again."
NO_VALUE = ("-", "–", "—", "−", "--")
ROW_NUMBERS = re.compile(r"#|id|no\.?|nr\.?|index|unnamed:_\d+")  # the folded heading of such a column
NO_FAULTS: Mapping[int, str] = MappingProxyType({})

# As Excel, LibreOffice and Google Sheets write them, in English and German.
_FORMULA_ERROR = re.compile(r"#(?:[A-Z]{3,9}!|DIV/0!|NAME\?|N/A|NV)|(?:Err|Fehler):\d{3}")
# What is left of letters that were lost, or of UTF-8 that was read as a Western code page and saved again.
_LOST_LETTERS = re.compile(r"\ufffd|[ÃÂ][\x80-\xbfŸœ–„]|à[¸¹]|^\?{2,}[? ]*$")
_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")  # of xlsx; it also survives in CSV files made from one
_ROUNDING_ERROR = 1e-9


class SizeLimits(NamedTuple):
    """How large a file may be for one purpose, and what to do with a larger one."""

    file_bytes: Limit
    unpacked_bytes: Limit
    cells: Limit
    advice: str


class Cell(NamedTuple):
    row: int  # from 1
    column: int  # from 1
    text: str
    sheet: str = ""
    fault: str = ""  # why the text cannot be trusted

    @property
    def address(self) -> str:
        letters = ""
        rest = self.column
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        place = f"{letters}{self.row}"
        return f"{self.sheet}!{place}" if self.sheet else place

    @property
    def has_no_result(self) -> bool:
        """Whether this is a formula that failed, or was never calculated."""
        return self.fault in (error_fault(self.text), NOT_CALCULATED)


@dataclass
class Row:
    """A row with at least one text. For a long file, read ``texts`` and ``faults``, and ask for a cell to report it."""

    number: int  # from 1
    texts: Sequence[str]  # from column A on; empty cells at the end may be missing
    faults: Mapping[int, str]  # by column
    sheet: str = ""
    width: int = 0  # in a text file, how many cells the line has
    hidden: bool = False
    merged: tuple[range, ...] = ()  # the columns of each value that spans several

    def cell(self, column: int) -> Cell:
        text = self.texts[column - 1] if column <= len(self.texts) else ""
        return Cell(self.number, column, text, self.sheet, self.faults.get(column, ""))

    @cached_property
    def cells(self) -> dict[int, Cell]:
        """By column, without the empty ones."""
        return {column: self.cell(column) for column, text in enumerate(self.texts, 1) if text}

    @property
    def first(self) -> Cell:
        return next(iter(self.cells.values()))

    def unmerged(self, column: int) -> "Row":
        """The row in which a merged cell that covers ``column`` stands only once, as a name or a caption does."""
        for span in self.merged:
            if column in span:
                copies = span[1:]
                texts = ["" if number in copies else text for number, text in enumerate(self.texts, 1)]
                faults = {number: fault for number, fault in self.faults.items() if number not in copies}
                return replace(self, texts=texts, faults=faults)
        return self


class Sheet(NamedTuple):
    name: str
    rows: list[Row]
    hidden: bool = False


def clean_text(typed: str) -> str:
    """The text on one line, without stray spaces."""
    text = _ESCAPED_CHARACTER.sub(lambda escape: chr(int(escape[1], 16)), typed)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is escaped in two halves
    return " ".join(text.strip("\ufeff\u200b").split()) if tidy(text) else ""


def error_fault(error: str) -> str:
    return f"this cell shows the error {error}. Mend its formula."


def fault_in(text: str) -> str:
    """Why the text cannot be trusted, if it cannot."""
    if _FORMULA_ERROR.fullmatch(text):
        return error_fault(text)
    return GARBLED if _LOST_LETTERS.search(text) else ""


def plain_number(text: str) -> str:
    """3 for 3.0, 3,00, 3.00E+00 and 3.0000000000000004. Any other text stays as it is."""
    if not re.fullmatch(r"[-+]?\d{1,15}(?:[.,]\d{1,20})?(?:[eE][-+]?\d{1,2})?", text) or text.lstrip("+-").isdigit():
        return text
    if re.fullmatch(r".*[.,]\d{3}", text):  # the mark may stand between thousands
        return text
    number = float(text.replace(",", "."))
    return str(round(number)) if abs(number - round(number)) < _ROUNDING_ERROR else text
