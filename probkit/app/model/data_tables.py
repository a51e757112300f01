"""A data table as a grid of cells, and what the grid does to the text."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from probkit.app.model.changes import unused_name
from probkit.app.model.reading import Path
from probkit.app.model.values import box_text
from probkit.base import limits, readers
from probkit.base.data import DEFAULT, numbers_of, row_key
from probkit.base.errors import InputError, shown
from probkit.base.readers import fold
from probkit.study.cells import NO_VALUE, Cell
from probkit.study.editing import order_keys, set_value
from probkit.study.splices import OnOneLine
from probkit.study.spreadsheets import Remarks
from probkit.study.stat_cells import read_column
from probkit.study.stat_sheets import field_name
from probkit.study.syntax import value_in

Rows = dict[str, dict[str, Any]]
Block = Sequence[Sequence[str]]


class Filled(NamedTuple):
    text: str
    notes: list[str]  # of how a cell was read


def data_tables(data: object) -> list[Path]:
    """The paths of all that can be shown as a grid."""
    games = value_in(data, ("games",))
    paths: list[Path] = []
    for game in games if isinstance(games, dict) else ():
        tables = value_in(games, (fold(game), "data"))
        for name, rows in tables.items() if isinstance(tables, dict) else ():
            if isinstance(rows, dict) and all(isinstance(fields, dict) for fields in rows.values()):
                paths.append(("games", fold(game), "data", fold(name)))
    return paths


def block_in(pasted: str) -> list[list[str]]:
    """The cells that a spreadsheet puts on the clipboard."""
    try:
        lines = list(csv.reader(io.StringIO(pasted, newline=""), delimiter="\t"))
    except csv.Error:
        raise InputError("these are no cells of a spreadsheet. Copy a block of cells, or upload the sheet.") from None
    return [[cell.strip() for cell in line] or [""] for line in lines]


@dataclass(frozen=True)
class DataGrid:
    """Each of its edits gives the study's new text. Rows and fields go by their names, as the text spells them."""

    text: str
    path: Path
    rows: Rows

    @property
    def fields(self) -> list[str]:
        """In the order of the fullest row, since the default row and others may have only some."""
        fullest_first = sorted(self.rows.values(), key=lambda fields: -len(fields))
        return list({fold(name): name for fields in fullest_first for name in fields}.values())

    def for_page(self) -> dict[str, Any]:
        """A row is its name, and then a text for each field. ``defaults`` are in force where a cell is empty."""
        fields = self.fields

        def texts(row: dict[str, Any]) -> list[str]:
            by_field = {fold(name): value for name, value in row.items()}
            return [box_text(by_field.get(fold(name))) for name in fields]

        rows = [[name, *texts(row)] for name, row in self.rows.items()]
        return {"fields": fields, "rows": rows, "defaults": ["", *texts(value_in(self.rows, (DEFAULT,)) or {})]}

    def with_cells(self, row: str, field: str, block: Block) -> Filled:
        """A block of cells, with its top left corner in this row and field."""
        names = list(self.rows)
        fields = self.fields
        if row not in names or field not in fields:
            raise InputError("type the row's name first.")
        names = names[names.index(row) :]
        if len(block) > len(names):
            raise InputError(f"the block has {len(block)} rows, and {len(names)} are left. Paste it with its names.")
        return self._filled(names[: len(block)], fields[fields.index(field) :], block)

    def with_named_rows(self, block: Block) -> Filled:
        """Each line begins with a row's name. A row that is not there yet is added."""
        lines = [line for line in block if any(line)]
        known = {row_key(name): name for name in self.rows}
        names = [known.get(row_key(line[0])) or readers.text(line[0]) for line in lines]
        if len(set(map(row_key, names))) < len(names):
            raise InputError("two of these rows have the same name. Give each its own.")
        return self._filled(names, self.fields, [line[1:] for line in lines])

    def with_row(self, like: str | None, name: str = "") -> str:
        """It begins as a copy, so that the study stays valid."""
        model = like if like in self.rows else list(self.rows)[-1] if self.rows else ""
        spans = list(filter(None, map(numbers_of, self.rows)))
        usual = str(max(span.stop for span in spans)) if numbers_of(model) else unused_name(model or "row", self.rows)
        if row_key(name) in map(row_key, self.rows):
            raise InputError(f"there is a {shown(name)} already. Choose another name.")
        return self._written({**self.rows, readers.text(name or usual): OnOneLine(self.rows.get(model, {}))})

    def with_field(self, heading: str) -> str:
        """A field is there only where a row has it, so each begins with 0."""
        name = field_name(heading)
        if not name or name == "name" or name in map(fold, self.fields):
            raise InputError(f"{shown(heading)} is taken, or has no letter. Choose another name.")
        return self._written({row: {**fields, name: 0} for row, fields in self.rows.items()})

    def without_row(self, row: str) -> str:
        return self._written({name: fields for name, fields in self.rows.items() if name != row})

    def without_field(self, field: str) -> str:
        kept = {
            row: {key: one for key, one in own.items() if fold(key) != fold(field)} for row, own in self.rows.items()
        }
        return self._written(kept)

    def sorted_by(self, field: str | None) -> str:
        """Upwards, or downwards if they stand so already. Without a field, by name. The default row stays on top."""
        default = value_in(self.rows, (DEFAULT,)) or {}

        def rank(row: str) -> tuple[float, str]:
            span = numbers_of(row)
            value = value_in({**default, **self.rows[row]}, (fold(field),)) if field else span.start if span else row
            return (value, "") if isinstance(value, int | float) else (math.inf, str(value).casefold())

        listed = [row for row in self.rows if fold(row) != DEFAULT]
        order = sorted(listed, key=rank, reverse=listed == sorted(listed, key=rank))
        return order_keys(self.text, {self.path: [DEFAULT, *order]})

    def with_fields_in_order(self, fields: Sequence[str]) -> str:
        return order_keys(self.text, {(*self.path, row): fields for row in self.rows})

    def _filled(self, names: Sequence[str], fields: Sequence[str], block: Block) -> Filled:
        """Cells are read as those of an uploaded sheet are."""
        limits.DATA_ROWS.check(len(names))
        width = max((at + 1 for line in block for at, typed in enumerate(line) if typed), default=0)
        if width > len(fields):
            raise InputError(f"the block has {width} fields, and {len(fields)} are left. Paste it with its headings.")
        rows = {**self.rows, **{name: OnOneLine(self.rows.get(name, {})) for name in names}}
        remarks = _GridRemarks()
        for column, field in enumerate(fields):
            cells = {
                name: Cell(at + 1, column + 1, line[column])
                for at, (name, line) in enumerate(zip(names, block, strict=True))
                if line[column:]
            }
            values = read_column([cell for cell in cells.values() if cell.text not in ("", *NO_VALUE)], None, remarks)
            for name, cell in cells.items():
                key = next((key for key in rows[name] if fold(key) == fold(field)), field)
                if cell.text in values:
                    rows[name][key] = values[cell.text]
                else:
                    rows[name].pop(key, None)
        if remarks.problems:
            raise InputError(*remarks.problems[:5])
        return Filled(self._written(rows), remarks.notes)

    def _written(self, rows: Rows) -> str:
        return set_value(self.text, self.path, rows)


class _GridRemarks(Remarks):
    def place_of(self, cell: Cell) -> str:
        return ""  # the grid has no cell called B2
