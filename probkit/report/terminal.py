"""A table for people, in 80 columns."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from rich.cells import cell_len, chop_cells

from probkit.language import Words
from probkit.report.grids import Grid, long_grid, notes_of, wide_grid
from probkit.study.tables import Row
from probkit.tables.frames import About, about_of, rows_of

WIDTH = 80
_GAP = 2
_BRIEF = {"findings": ("size", "message"), "targets": ("value", "low", "high", "met"), "rulings": ("shift", "measure")}
_MOST_MOVES = 30


def as_text(frame: pd.DataFrame, words: Words) -> str:
    about, rows = about_of(frame), rows_of(frame)
    if not rows:
        parts = [[words("chart.empty")]]
    elif about.name == "rules":
        texts = (
            f"{row['game']}.{row['setting']}={row['value']} ({row['kind']}): {row['meaning']}".rstrip(": ")
            for row in rows
        )
        parts = [[line for text in texts for line in wrapped(text, WIDTH, "    ")]]
    elif about.name == "findings":
        parts = [
            [line for row in rows for line in wrapped(f"{row['game']} {row['kind']}: {row['message']}", WIDTH, "  ")]
        ]
    else:
        parts = [block for grid in _grids(about, rows, words) for block in _blocks(grid)]
        parts += [
            [line for text in texts for line in wrapped(text, WIDTH, "  ")] for texts in _remarks(about, rows, words)
        ]
    parts.append([line for note in notes_of(about, words) for line in wrapped(note, WIDTH, "  ")])
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _grids(about: About, rows: list[Row], words: Words) -> Iterator[Grid]:
    columns = [name for name in _BRIEF.get(about.name, about.kinds) if name not in (*about.remarks, *about.unlisted)]
    across = about.across
    if across and 1 < len({row[across] for row in rows}) < len(rows) and not about.trials:
        for column in about.of_kind("chance", "mean"):
            if len({round(row[column], 12) for row in rows}) == 1 and len(columns) > 1:
                yield Grid([], [], [], title=f"{column}: {long_grid(about, rows[:1], [column], words).rows[0][-1]}")
                continue
            in_percent = about.kinds[column] == "chance" and isinstance(rows[0][column], float)
            title = f"{column}{' in %' * in_percent}, by {across}:"
            yield replace(wide_grid(about, rows, column, across, words, worded=False), title=title)
    else:
        yield long_grid(about, rows[:_MOST_MOVES] if about.name == "compare" else rows, columns, words, labelled=False)


def _remarks(about: About, rows: list[Row], words: Words) -> Iterator[list[str]]:
    for column, keys in about.remarks.items():
        if column in about.kinds:
            lines = ((", ".join(str(row[key]) for key in keys if key in row), row[column]) for row in rows)
            yield list(dict.fromkeys(": ".join(filter(None, line)) for line in lines))
    for key, column in about.named_by.items():
        if column in about.kinds and about.across and len(rows) > 1 and not about.trials:
            named = dict.fromkeys(f"{row[key]}\u00a0{row[column]}" for row in rows if row[column])
            yield [f"{about.label(key, Words())}: {', '.join(named)}."] if named else []
    if about.name == "targets":
        yield [f"Missed at {row['table']}, {row['where']}: {row['column']}" for row in rows if not row["met"]]
    if about.name == "compare" and len(rows) > _MOST_MOVES:
        counts = pd.Series([row["table"] for row in rows]).value_counts()
        tables = ", ".join(f"{count:,} in {table}" for table, count in counts.items())
        yield [f"{words('chart.largest', shown=_MOST_MOVES, count=f'{len(rows):,}')} {tables}. --format csv lists all."]


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Break at spaces, else after an underscore, else anywhere. A figure stays with its per cent sign."""
    lines = [""]
    for word in re.split(r" (?!%)", text):
        room = width - len(indent)
        pieces = [word] if cell_len(word) <= room else _pieces(word, room)
        for position, piece in enumerate(pieces):
            joined = lines[-1] + (" " if lines[-1] and not position else "") + piece
            if cell_len(joined) <= width:
                lines[-1] = joined
            else:
                lines.append(indent + piece)
    return [line.replace("\u00a0", " ") for line in lines]


def _pieces(word: str, room: int) -> list[str]:
    """A number that goes on in the next line ends in an ellipsis."""
    if re.fullmatch(r"-?[\d/]+", word):
        *firsts, last = chop_cells(word, room - 1)
        return [*(f"{piece}…" for piece in firsts), last]
    return [piece for part in re.split("(?<=_)", word) for piece in chop_cells(part, room)]


def _widths(grid: Grid) -> list[int]:
    """Headers are broken only if the grid needs the room, and cells of text only after that."""
    cells = [max(cell_len(row[column]) for row in grid.rows) for column in range(len(grid.header))]
    widths = [max(width, cell_len(name)) for width, name in zip(cells, grid.header, strict=True)]
    if _fits(widths):
        return widths
    pieces = [max(map(cell_len, re.split("(?<=_)| ", name))) for name in grid.header]
    texts = [column for column, numeric in enumerate(grid.numeric) if not numeric]
    widths = [
        max(min(width, 40 if column in texts else 48), min(piece, 16), 12 * (cell_len(grid.header[column]) > 24))
        for column, (width, piece) in enumerate(zip(cells, pieces, strict=True))
    ]
    narrow = list(widths)
    while not _fits(narrow) and texts and narrow[widest := max(texts, key=lambda column: narrow[column])] > 18:
        narrow[widest] -= 1
    return narrow


def _fits(widths: Sequence[int]) -> bool:
    return sum(widths) + _GAP * (len(widths) - 1) <= WIDTH


def _blocks(grid: Grid) -> Iterator[list[str]]:
    """A grid that is too wide goes on below, with its keys again."""
    if not grid.rows:
        yield [grid.title]
        return
    widths, keys = _widths(grid), list(range(grid.keys))
    groups = [list(keys)]
    for column in range(grid.keys, len(widths)):
        if len(groups[-1]) > len(keys) and not _fits([widths[at] for at in [*groups[-1], column]]):
            groups.append(list(keys))
        groups[-1].append(column)
    for group in groups:

        def lines(row: Sequence[str], columns: list[int] = group) -> Iterator[str]:
            cells = [[row[at]] if cell_len(row[at]) <= widths[at] else wrapped(row[at], widths[at]) for at in columns]
            for parts in itertools.zip_longest(*cells, fillvalue=""):
                pads = [" " * (widths[at] - cell_len(part)) for at, part in zip(columns, parts, strict=True)]
                both = zip(columns, parts, pads, strict=True)
                yield (
                    (" " * _GAP).join(pad + part if grid.numeric[at] else part + pad for at, part, pad in both).rstrip()
                )

        filled = [row for row in grid.rows if group == keys or any(row[at] for at in group[grid.keys :])]
        rule = (" " * _GAP).join("-" * widths[at] for at in group)
        yield [*filter(None, [grid.title]), *lines(grid.header), rule, *(line for row in filled for line in lines(row))]
