"""The sheets of an xlsx file, as a person sees them.

openpyxl's public readers give either a formula or its result, and only the slow one knows merged cells and hidden
rows. The parser under both gives all of these in one pass, so this module builds on that.
"""

import datetime
import functools
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from probkit.base.errors import InputError
from probkit.study.cells import (
    MADE_A_DATE,
    NOT_CALCULATED,
    SAVE_AS,
    Row,
    Sheet,
    SizeLimits,
    clean_text,
    error_fault,
    fault_in,
)

_LAST_COLUMN = 16_384
_LAST_ROW = 1_048_576
_RUN_TAG = f"{{{SHEET_MAIN_NS}}}r"
_TEXT_TAG = f"{{{SHEET_MAIN_NS}}}t"
_TRUE = ("1", "true")
_GAP_PER_CELL = 100  # an empty place in a row costs memory too, though far less than a cell


class _Content(NamedTuple):
    text: str
    fault: str = ""


_EMPTY = _Content("")
_UNCALCULATED = _Content("=", NOT_CALCULATED)
_Grid = dict[int, dict[int, _Content]]  # by row and column, without the empty cells


def read_workbook(content: bytes, size: SizeLimits) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size.unpacked_bytes.check(sum(part.file_size for part in archive.infolist()), size.advice)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it leaves out
            return _WorkbookReader(content, size).sheets()
    except InputError:
        raise
    except Exception:  # a damaged file fails in the zip, the XML or openpyxl, with errors of every kind
        raise InputError(f"this is not an xlsx workbook, or it is damaged. {SAVE_AS}") from None


class _SheetParser(WorkSheetParser):
    """Gives each cell's saved result, and with it the element of its formula."""

    def parse_cell(self, element: Any) -> Any:
        inline = element.find(INLINE_STRING)
        if inline is not None:  # openpyxl would build objects for its fonts, which is slow
            element.remove(inline)
        cell: Any = super().parse_cell(element)
        if inline is not None:
            pieces = [piece for run in (inline, *inline.findall(_RUN_TAG)) for piece in run.findall(_TEXT_TAG)]
            cell["value"] = "".join(piece.text or "" for piece in pieces)
        cell["formula"] = element.find(FORMULA_TAG)
        return cell


class _WorkbookReader:
    def __init__(self, content: bytes, size: SizeLimits) -> None:
        self.excel: Any = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        self.excel.read()
        self.size = size
        self.cells_read = 0
        self.content_of = functools.lru_cache(maxsize=None, typed=True)(_content_of)
        self.awaits_calculation = _awaits_calculation(self.excel.archive.read(self.excel.parser.workbook_part_name))

    def sheets(self) -> list[Sheet]:
        return [self._sheet(sheet) for sheet in self.excel.wb.worksheets]

    def _count(self, cells: int) -> None:
        self.cells_read += cells
        self.size.cells.check(self.cells_read, self.size.advice)

    def _sheet(self, sheet: Any) -> Sheet:
        book = self.excel.wb
        with sheet._get_source() as source:
            parser: Any = _SheetParser(
                source, self.excel.shared_strings, data_only=True, epoch=book.epoch, date_formats=book._date_formats
            )
            grid = self._grid(parser)
        merged = self._spread_merged(grid, parser.merged_cells.mergeCell if parser.merged_cells else [])
        rows = []
        for number, contents in sorted(grid.items()):
            last = max(contents)
            self._count(last // _GAP_PER_CELL)
            texts = [contents.get(column, _EMPTY).text for column in range(1, last + 1)]
            faults = {column: content.fault for column, content in contents.items() if content.fault}
            hidden = parser.row_dimensions.get(str(number), {}).get("hidden") in _TRUE
            rows.append(Row(number, texts, faults, sheet.title, hidden=hidden, merged=merged.get(number, ())))
        return Sheet(sheet.title, rows, hidden=sheet.sheet_state != "visible")

    def _grid(self, parser: Any) -> _Grid:
        grid: _Grid = {}
        array_results: set[tuple[int, int]] = set()  # only the first cell of an array holds its formula
        for _, cells in parser.parse():
            self._count(len(cells))
            for cell in cells:
                formula = cell["formula"]
                if formula is not None and formula.get("t") == "array":
                    array_results.update(self._places(formula.get("ref", "A1")))
                is_result = formula is not None or (cell["row"], cell["column"]) in array_results
                if is_result and self._is_uncalculated(cell):
                    content = _UNCALCULATED
                else:
                    content = self.content_of(cell["value"], cell["data_type"])
                if content.text:
                    grid.setdefault(cell["row"], {})[cell["column"]] = content
        return grid

    def _is_uncalculated(self, cell: dict[str, Any]) -> bool:
        if self.awaits_calculation:  # a program that cannot calculate stores 0, or nothing
            return not cell["value"]
        return cell["value"] is None and cell["data_type"] != "str"  # a result of empty text has this type

    def _places(self, reference: str) -> Iterator[tuple[int, int]]:
        """The row and column of each cell in a range such as A1:C2."""
        left, top, right, bottom = range_boundaries(reference)
        rows = range(top or 1, (bottom or _LAST_ROW) + 1)
        columns = range(left or 1, (right or _LAST_COLUMN) + 1)
        self._count(len(rows) * len(columns))
        return ((row, column) for row in rows for column in columns)

    def _spread_merged(self, grid: _Grid, ranges: list[Any]) -> dict[int, tuple[range, ...]]:
        """Let a merged value hold for all that it spans. Returns the columns of such values, by row."""
        spans: dict[int, tuple[range, ...]] = {}
        for merged in ranges:
            places = self._places(merged.ref)
            content = grid.get(merged.min_row, {}).get(merged.min_col, _EMPTY)
            is_value = " " not in content.text and any(letter.isdigit() for letter in content.text)
            for row, column in places:
                if content.text and (is_value or column == merged.min_col):  # words that span columns are a caption
                    grid.setdefault(row, {})[column] = content
                elif column in grid.get(row, ()):  # LibreOffice keeps what a merged cell hides
                    del grid[row][column]
                    if not grid[row]:
                        del grid[row]
            if is_value:
                for row in range(merged.min_row, merged.max_row + 1):
                    spans[row] = (*spans.get(row, ()), range(merged.min_col, merged.max_col + 1))
        return spans


def _awaits_calculation(workbook_xml: bytes) -> bool:
    """Whether the file says that its formulas were not calculated. openpyxl says so of a file that is silent, too."""
    settings = ElementTree.fromstring(workbook_xml).find("{*}calcPr")
    if settings is None:
        return False
    return settings.get("fullCalcOnLoad") in _TRUE or settings.get("calcOnSave", "1") not in _TRUE


def _content_of(value: object, data_type: str) -> _Content:
    if value is None:
        return _EMPTY
    if isinstance(value, float):
        value = f"{value:.15g}"  # the digits that a spreadsheet shows
    text = clean_text(str(value))
    if data_type == "e":
        return _Content(text, error_fault(text))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return _Content(text, MADE_A_DATE)
    return _Content(text, fault_in(text))
