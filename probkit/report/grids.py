"""Tables as formatted cells, for the terminal, Markdown, HTML and PDF alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from probkit.base.text import exact_text
from probkit.language import Words
from probkit.study.tables import Kind, Row
from probkit.tables.frames import ENDS, About
from probkit.tables.kinds import could_be
from probkit.tables.phrases import case_text, key_text


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]  # by column: whether it is set flush right
    keys: int = 1  # how many columns name the row
    title: str = ""


def figure_text(value: Any, kind: Kind, words: Words, digits: int = 1, unit: bool = True) -> str:
    if isinstance(value, bool):
        return words("report.yes" if value else "report.no")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if not isinstance(value, float) and isinstance(value, Fraction | int):
        return exact_text(value)
    if kind == "text" or isinstance(value, str):
        return str(value)
    if kind == "mean":
        return words.mean(value, digits + 1 if digits == 1 else 4)
    if kind == "change":
        return words.number(100 * value, digits, sign=True)
    return words.percent(value, digits) if unit else words.share(value, digits)


def kind_in(about: About, row: Row, column: str) -> Kind:
    """In a comparison or a list of targets, each row says which table's column it holds."""
    kind = about.kinds.get(column, "text")
    quoted = about.quoted_kind(row) if kind == "mean" and about.figure_kinds else None
    if column in ("change", "down", "up") and quoted == "chance":
        quoted = "change"
    return quoted if quoted and could_be(quoted, [row.get(column)]) else kind


def cell(about: About, row: Row, column: str, words: Words, unit: bool = True) -> str:
    if column in about.keys:
        return "–" if row[column] is None else key_text(about, column, row[column], words)
    kind = kind_in(about, row, column)
    digits = 2 if about.name == "dice" else 1
    if about.name == "targets" and not about.reshaped and not row.get("met", True) and column == "value":
        gap = min(abs(row["value"] - row[end]) for end in ("low", "high"))
        digits = 4 if gap < 0.001 else digits  # or a miss could look like its bound
    text = figure_text(row[column], kind, words, digits, unit)
    if column + ENDS[0] not in row or column + ENDS[1] not in row or text == "–":
        return text
    if row[column + ENDS[0]] == row[column + ENDS[1]]:  # an exact figure among simulated ones
        return text
    low, high = (figure_text(row[column + end], kind, words, digits, unit=False) for end in ENDS)
    return f"{text} ({low}{'…' if kind == 'change' or low.startswith(('-', '−')) else '–'}{high})"


def long_grid(about: About, rows: Sequence[Row], columns: Sequence[str], words: Words, labelled: bool = True) -> Grid:
    """One line per row. Without ``labelled``, the header has the columns' own names."""
    names = [name for name in dict.fromkeys([*about.keys, *columns]) if not rows or name in rows[0]]
    numeric = [
        about.kinds.get(name, "text") != "text" or all(type(row[name]) in (int, float) for row in rows)
        for name in names
    ]
    header = [_two_lines(about.label(name, words)) if labelled else name for name in names]
    cells = [[cell(about, row, name, words) for name in names] for row in rows]
    return Grid(header, cells, numeric, sum(name in about.keys for name in names))


def wide_grid(about: About, rows: Sequence[Row], column: str, across: str, words: Words, worded: bool) -> Grid:
    """One column of figures, with the key ``across`` laid out sideways. Unless ``worded``, all is kept short."""
    keys = [key for key in about.keys if key != across and key in rows[0]]
    tops = {row[across]: case_text(about, across, row, words) if worded else str(row[across]) for row in rows}
    values = sorted(tops) if all(type(value) is int for value in tops) else list(tops)
    lines: dict[tuple[str, ...], dict[object, str]] = {}
    for row in rows:
        line = lines.setdefault(tuple(cell(about, row, key, words) for key in keys), {})
        line[row[across]] = cell(about, row, column, words, unit=worded)
    header = [
        *(about.label(key, words) if worded else about.labels.get(key, key) for key in keys),
        *(_two_lines(tops[at]) for at in values),
    ]
    cells = [[*names, *(line.get(value, "") for value in values)] for names, line in lines.items()]
    numeric = [*(type(rows[0][key]) is int for key in keys), *[True] * len(values)]
    return Grid(header, cells, numeric, len(keys))


def _two_lines(header: str) -> str:
    """A header's closing bracket, such as (8+), on a line of its own."""
    return re.sub(r" (\([^()]*\d[^()]*\))$", lambda found: "\n" + found[1].replace(" ", "\u00a0"), header)


def notes_of(about: About, words: Words) -> list[str]:
    simulated = words("note.simulated", trials=words.number(about.trials, 0), seed=about.seed)
    return [*about.notes, *([simulated] if about.trials else [])]
