"""The sheets of an xlsx file, as a person sees them."""

import datetime
import io
import warnings
import zipfile
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.utils.cell import range_boundaries

from probkit.base.errors import InputError
from probkit.base.limits import Limit
from probkit.study.spreadsheets import ONLY_THE_ROSTER, SAVE_AS, SHEET_CELLS, Cell, Row, Sheet, clean_cell

UNPACKED_BYTES = Limit(20_000_000, "bytes in an xlsx roster once it is unpacked")
_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576  # of a sheet


def read_workbook(content: bytes) -> list[Sheet]:
    try:
        _check_size(content)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it leaves out
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), data_only=results, keep_links=False)
                for results in (True, False)
            )
    except InputError:
        raise
    except Exception:  # a damaged file fails in the zip, the XML or openpyxl, with errors of every kind
        raise InputError(f"this is not an xlsx workbook, or it is damaged. {SAVE_AS}") from None
    return [_sheet(sheet, formulas[sheet.title]) for sheet in values.worksheets]


def _check_size(content: bytes) -> None:
    """Refuse before openpyxl makes an object for every cell, and for each one that a merged range or link covers."""
    cells = 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        UNPACKED_BYTES.check(sum(part.file_size for part in archive.infolist()), ONLY_THE_ROSTER)
        for part in archive.infolist():
            if part.filename.endswith(".xml"):
                with archive.open(part) as stream:
                    for _, element in ElementTree.iterparse(stream):
                        cells += _cells_in(element)
                        SHEET_CELLS.check(cells, ONLY_THE_ROSTER)
                        element.clear()


def _cells_in(element: ElementTree.Element) -> int:
    tag = element.tag.rpartition("}")[2]
    if tag not in ("mergeCell", "hyperlink"):
        return int(tag == "c")
    left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
    return (abs((right or _LAST_COLUMN) - (left or 1)) + 1) * (abs((bottom or _LAST_ROW) - (top or 1)) + 1)


def _sheet(sheet: Any, formulas: Any) -> Sheet:
    # The public ways to walk a sheet fill in the whole rectangle up to its last formatted cell.
    cells = {place: _cell(cell, formulas.cell(*place).data_type == "f") for place, cell in sheet._cells.items()}
    for merged in sheet.merged_cells.ranges:
        if first := cells.get((merged.min_row, merged.min_col)):
            # A value holds for all that it spans. Text that spans columns is a caption.
            is_caption = not any(letter.isdigit() for letter in first.text) or " " in first.text
            for row, column in merged.cells:
                if column == first.column or not is_caption:
                    cells[row, column] = first._replace(row=row, column=column)
    rows: dict[int, Row] = {}
    for (row, column), cell in sorted(cells.items()):
        if cell.text:
            rows.setdefault(row, Row({}, hidden=bool(sheet.row_dimensions[row].hidden))).cells[column] = cell
    return Sheet(sheet.title, list(rows.values()), sheet.sheet_state != "visible")


def _cell(cell: Any, is_formula: bool) -> Cell:
    value, fault = cell.value, ""
    if value is None and is_formula and cell.data_type != "str":  # a formula whose result is empty text has this type
        value, fault = "=", "this formula has no saved result. Open the file in a spreadsheet, and save it again."
    elif cell.data_type == "e":
        fault = f"this cell shows the error {value}. Mend its formula."
    elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        fault = "the spreadsheet has made this a date or a time. Format the cell as text, and type it again."
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    clean = clean_cell(cell.row, cell.column, "" if value is None else str(value), cell.parent.title)
    return clean._replace(fault=fault or clean.fault)
