"""Tables as CSV, JSON, Markdown and spreadsheets. In each, a user's text stays text."""

import csv
import io
import json
import math
import re
from fractions import Fraction
from pathlib import Path

import pandas as pd

from probkit.base.files import PathLike, kind_of, write_files
from probkit.language import Words, read_language
from probkit.report.grids import kind_in, long_grid, notes_of
from probkit.tables.frames import ENDS, about_of, checked, rows_of

FILE_KINDS = ("csv", "json", "md", "xlsx")


def write_table(table: pd.DataFrame, file: PathLike, *, lang: str = "en") -> Path:
    """Write any table as .csv, .json, .md or .xlsx, whole or not at all."""
    write_files({Path(file): table_file(checked(table), kind_of(file, FILE_KINDS), Words(read_language(lang)))})
    return Path(file)


def table_file(frame: pd.DataFrame, kind: str, words: Words) -> bytes:
    if kind == "xlsx":
        return _as_xlsx(frame)
    text = as_csv(frame, guarded=True) if kind == "csv" else as_json(frame) if kind == "json" else None
    return (as_markdown(frame, words) if text is None else text).encode()


def _plain(value: object) -> object:
    """A figure that does not exist is None, and a fraction is text such as 1/48."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def as_csv(frame: pd.DataFrame, guarded: bool = False) -> str:
    """``guarded`` puts an apostrophe before text that a spreadsheet would run as a formula."""

    def field(value: object) -> object:
        risky = guarded and isinstance(value, str) and re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", value)
        return f"'{value}" if risky else _plain(value)

    stream = io.StringIO()
    rows = [list(frame.columns), *(list(row.values()) for row in rows_of(frame))]
    # Some spreadsheets split at semicolons, so guarded text that holds one is quoted.
    split_here = guarded and any(isinstance(v, str) and re.search(r"[;\t]\s*[=+\-@]", v) for row in rows for v in row)
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC if split_here else csv.QUOTE_MINIMAL)
    writer.writerows([field(value) for value in row] for row in rows)
    return stream.getvalue()


def as_json(frame: pd.DataFrame) -> str:
    rows = (
        json.dumps({name: _plain(value) for name, value in row.items()}, ensure_ascii=False) for row in rows_of(frame)
    )
    return "[" + ",".join(f"\n  {row}" for row in rows) + "\n]\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.splitlines()))


def as_markdown(frame: pd.DataFrame, words: Words) -> str:
    about = about_of(frame)
    grid = long_grid(about, rows_of(frame), list(about.kinds), words, labelled=False)
    header, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (grid.header, *grid.rows))
    rule = f"|{'|'.join('---:' if numeric else '---' for numeric in grid.numeric)}|"
    notes = [f"\n{re.sub(r'^[-+]', lambda sign: chr(92) + sign[0], _escaped(note))}" for note in notes_of(about, words)]
    return "\n".join([header, rule, *rows, *notes]) + "\n"


def _as_xlsx(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    about, book = about_of(frame), Workbook(write_only=True)
    sheet = book.create_sheet(about.name or "table")
    sheet.freeze_panes = "A2"
    for position, name in enumerate(frame.columns, 1):
        sheet.column_dimensions[get_column_letter(position)].width = max(12, len(name) + 2)

    def made(value: object, chance: bool = False) -> object:
        plain = _plain(value)
        one = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", plain) if isinstance(plain, str) else plain)  # type: ignore[arg-type]
        if isinstance(value, str | Fraction):
            one.data_type = "s"  # else text that starts with = is a formula
        elif chance:
            one.number_format = "0.0%"
        return one

    sheet.append([made(name) for name in frame.columns])
    figures = {name: re.sub(f"({'|'.join(ENDS)})$", "", name) for name in frame.columns}
    for row in rows_of(frame):
        sheet.append([made(v, kind_in(about, row, figures[name]) in ("chance", "change")) for name, v in row.items()])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
