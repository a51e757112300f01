"""The .xlsx writer. What a spreadsheet cannot hold is refused, since it would be cut without a word."""

import contextlib
import io
import re
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import Cell, WriteOnlyCell
from openpyxl.utils import get_column_letter

from probkit.base.errors import InputError, shown
from probkit.base.text import exact_text, printable

Value = str | int | float | None

# Excel's own limits.
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_LONGEST_NAME = 31
_MOST_DIGITS = 15
_INSTEAD = "Write .csv or .json instead."


def workbook(name: str, header: Sequence[str], rows: Sequence[Sequence[tuple[Value, bool]]]) -> bytes:
    """One sheet. Each cell is a value, and whether it is shown in per cent."""
    if len(rows) >= _MOST_ROWS or len(header) > _MOST_COLUMNS:
        raise InputError(f"a spreadsheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns at most. {_INSTEAD}")
    lines = [[(_held(value), percent) for value, percent in row] for row in [[(n, False) for n in header], *rows]]
    book = Workbook(write_only=True)
    sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]'\n]", " ", printable(name))[:_LONGEST_NAME].strip() or "table")
    sheet.freeze_panes = "A2"
    for position, title in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(position)].width = min(max(12, len(title) + 2), 60)

    def cell(value: Value, percent: bool) -> Cell:
        made = WriteOnlyCell(sheet, value)
        if isinstance(value, str):
            made.data_type = "s"  # else text that starts with = is a formula
        elif percent:
            made.number_format = "0.0%"
        return made

    stream = io.BytesIO()
    try:
        for line in lines:
            sheet.append([cell(*entry) for entry in line])
        book.save(stream)
    except OSError as error:  # the sheet passes through a temporary file
        with contextlib.suppress(Exception):
            sheet.close()  # or its writer reports the same fault again when Python ends
        raise InputError(f"cannot write the spreadsheet: {error.strerror}. Make room for temporary files.") from None
    return stream.getvalue()


def _held(value: Value) -> Value:
    if isinstance(value, int) and abs(value) > 10**_MOST_DIGITS:
        value = exact_text(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    length = len(text.encode("utf-16-le")) // 2
    if length > _LONGEST_TEXT:
        raise InputError(
            f"{shown(text)} has {length:,} characters, and a spreadsheet's cell holds {_LONGEST_TEXT:,}. {_INSTEAD}"
        )
    return text
