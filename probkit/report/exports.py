"""Tables as CSV, JSON, Markdown and spreadsheets. In each, a user's text stays text."""

import csv
import json
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import pandas as pd

from probkit.base.files import PathLike, kind_of, write_files
from probkit.base.text import exact_text, printable
from probkit.language import Words, read_language
from probkit.report.grids import Grid, kind_in, long_grid, notes_of
from probkit.tables.frames import ENDS, AnyTable, about_of, checked, rows_of

FILE_KINDS = ("csv", "json", "md", "xlsx")
Plain = str | int | float | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_FORMULA_AFTER_SPLIT = re.compile(r"[,;\t]\s*[=+\-@]")
_FIGURE = re.compile(r"[+-]?\d[\d.,/]*( ?%)?( \([-+<>\d.,–…]+\))?")  # as shown, with any interval
_MONTH = r"(?:0?[1-9]|1[0-2])"
_DATE = re.compile(rf"{_MONTH}[/-]\d{{1,4}}|\d{{1,4}}[/-]{_MONTH}")


def write_table(table: AnyTable, file: PathLike, *, lang: str = "en") -> Path:
    """Write any table to a file, whole or not at all, and return its path.

    Args:
        table: A DataFrame or a Series, or the result of ``exact()`` or ``simulate()``. Labels in the index are kept.
        file: Its name ends in .csv, .json, .md or .xlsx. Missing folders are made.
        lang: "en", "de" or "th", for the numbers and notes of a .md file.

    >>> from probkit import d, write_table
    >>> write_table(d(2).exact(), "coin.csv").read_text().split()
    ['value,chance', '1,0.5', '2,0.5']
    """
    write_files({Path(file): table_file(checked(table), kind_of(file, FILE_KINDS), Words(read_language(lang)))})
    return Path(file)


def table_file(frame: pd.DataFrame, kind: str, words: Words) -> bytes:
    if kind == "xlsx":
        return _as_xlsx(frame)
    if kind == "csv":
        text = as_csv(frame, guarded=True)
    elif kind == "json":
        text = as_json(frame)
    else:
        text = as_markdown(frame, words)
    return text.encode(errors="backslashreplace")


def _plain(value: object) -> Plain:
    """A figure that does not exist is None, and a fraction is text such as 1/48."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int | str | None):
        return value
    return exact_text(value) if isinstance(value, Fraction) else str(value)


def _no_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _no_date(text: str) -> str:
    """A spreadsheet takes 1/6 for a date, but not after a space. ``Fraction`` reads it either way."""
    return f" {text}" if _DATE.fullmatch(text) else text


def _csv_lines(rows: Iterable[Iterable[Plain]], separator: str = ",", quote_text: bool = False) -> list[str]:
    lines: list[str] = []
    quoting: Literal[0, 2] = csv.QUOTE_NONNUMERIC if quote_text else csv.QUOTE_MINIMAL
    # The writer quotes a lone \r only if its own lines end in \r\n.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=separator, quoting=quoting).writerows(rows)
    return [line.removesuffix("\r\n") for line in lines]


def _splits_into_formula(rows: Iterable[Iterable[object]]) -> bool:
    """Spreadsheets differ in where they split a line, so text such as ``a;=1`` must be quoted."""
    return any(isinstance(value, str) and _FORMULA_AFTER_SPLIT.search(value) for row in rows for value in row)


def as_csv(frame: pd.DataFrame, guarded: bool = False) -> str:
    """``guarded`` keeps a spreadsheet from running text as a formula, and from reading a fraction as a date."""

    def field(value: object) -> Plain:
        if guarded and isinstance(value, str):
            return _no_formula(value)
        return _no_date(exact_text(value)) if guarded and isinstance(value, Fraction) else _plain(value)

    rows = [list(frame.columns), *(list(row.values()) for row in rows_of(frame))]
    lines = _csv_lines((map(field, row) for row in rows), quote_text=guarded and _splits_into_formula(rows))
    return "\n".join(lines) + "\n"


def shown_csv(grid: Grid, words: Words) -> str:
    """A grid as its reader sees it, for a spreadsheet in the same language. Each row is exactly one line."""

    def field(cell: str) -> str:
        text = " ".join(cell.split())
        figure = text.replace("−", "-")
        return _no_date(figure if _FIGURE.fullmatch(figure) else _no_formula(text))

    rows = [[field(cell) for cell in row] for row in (grid.header, *grid.rows)]
    separator = ";" if words("format.point") == "," else ","
    # The byte order mark tells Excel that this is UTF-8.
    return "\ufeff" + "".join(f"{line}\r\n" for line in _csv_lines(rows, separator, _splits_into_formula(rows)))


def as_json(frame: pd.DataFrame) -> str:
    rows = (
        json.dumps({name: _plain(value) for name, value in row.items()}, ensure_ascii=False) for row in rows_of(frame)
    )
    return "[" + ",".join(f"\n  {row}" for row in rows) + "\n]\n"


def _escaped(text: str) -> str:
    line = " ".join(printable(text).splitlines())
    return re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)


def as_markdown(frame: pd.DataFrame, words: Words) -> str:
    about = about_of(frame)
    grid = long_grid(about, rows_of(frame), list(about.kinds), words, labelled=False)
    header, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (grid.header, *grid.rows))
    rule = f"|{'|'.join('---:' if numeric else '---' for numeric in grid.numeric)}|"
    notes = [f"\n{re.sub(r'^[-+]', lambda sign: chr(92) + sign[0], _escaped(note))}" for note in notes_of(about, words)]
    return "\n".join([header, rule, *rows, *notes]) + "\n"


def _as_xlsx(frame: pd.DataFrame) -> bytes:
    from probkit.report.spreadsheet import workbook

    about = about_of(frame)
    rows = rows_of(frame)
    figures = {name: re.sub(f"({'|'.join(ENDS)})$", "", name) for name in frame.columns}
    cells = [
        [(_plain(value), kind_in(about, row, figures[name]) in ("chance", "change")) for name, value in row.items()]
        for row in rows
    ]
    return workbook(about.name, list(frame.columns), cells)
