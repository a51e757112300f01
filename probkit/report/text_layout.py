"""Grids and sentences as lines of 80 columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len, chop_cells

from probkit.base.text import printable
from probkit.report.grids import Grid

WIDTH = 80
_GAP = 2
# Widths in a grid that is short of room.
_WIDEST_FIGURE = 48
_WIDEST_TEXT = 40
_NARROWEST_TEXT = 18
# A longer word is cut; a header of many lines gets this width.
_HEADER_WORD = 16
_HEADER_LINES = 2
_HEADER_WIDTH = 12
_WORD_BREAK = r"(?<=_)|(?<=[^\W\d]\.)"  # after an underscore, or the dot in a name such as weapons.Rifle.cost


def blocks(grid: Grid) -> Iterator[list[str]]:
    """A grid that is too wide goes on below, with its keys again."""
    title = wrapped(grid.title, WIDTH) if grid.title else []
    if not grid.rows:
        yield title
        return
    header, *rows = map(_on_one_line, (grid.header, *grid.rows))
    grid = replace(grid, header=header, rows=rows)
    widths = _widths(grid)
    for columns in _side_by_side(widths, grid.keys):
        figures = [column for column in columns if column >= grid.keys]
        filled = [row for row in rows if not figures or any(row[column] for column in figures)]
        yield title + _drawn(replace(grid, rows=filled), {column: widths[column] for column in columns})


def _on_one_line(row: Sequence[str]) -> Sequence[str]:
    return row if "".join(row).isprintable() else [printable(cell).replace("\n", " ") for cell in row]


def _drawn(grid: Grid, widths: dict[int, int]) -> list[str]:
    header = [_lines_of(grid.header[column], width, grid.numeric[column]) for column, width in widths.items()]
    lines = [
        line
        for row in grid.rows
        for line in _row_lines([_lines_of(row[at], width, grid.numeric[at]) for at, width in widths.items()])
    ]
    tallest = max(map(len, header))
    raised = [[" " * width] * (tallest - len(name)) + name for name, width in zip(header, widths.values(), strict=True)]
    gap = " " * _GAP
    rule = "-" * _total(list(widths.values()))
    return [line.rstrip() for line in (*map(gap.join, zip(*raised, strict=True)), rule, *map(gap.join, lines))]


def _lines_of(cell: str, width: int, flush_right: bool) -> list[str]:
    """A cell's lines, each exactly as wide as its column."""
    spare = width - cell_len(cell)
    if spare < 0:
        return [padded for line in wrapped(cell, width) for padded in _lines_of(line, width, flush_right)]
    return [" " * spare + cell if flush_right else cell + " " * spare]


def _row_lines(cells: Sequence[list[str]]) -> Iterator[tuple[str, ...]]:
    height = max(map(len, cells))
    filled = (
        lines if len(lines) == height else lines + [" " * cell_len(lines[0])] * (height - len(lines)) for lines in cells
    )
    return zip(*filled, strict=True)


def _widths(grid: Grid) -> list[int]:
    """Headers are broken only if the grid needs the room, and cells of text only after that."""
    cells = [max(map(cell_len, column)) for column in zip(*grid.rows, strict=True)]
    widths = [max(width, cell_len(name), 1) for width, name in zip(cells, grid.header, strict=True)]
    if _total(widths) <= WIDTH:
        return widths
    widths = [
        max(min(width, _WIDEST_FIGURE if numeric else _WIDEST_TEXT), _room_for_header(name))
        for width, name, numeric in zip(cells, grid.header, grid.numeric, strict=True)
    ]
    texts = [column for column, numeric in enumerate(grid.numeric) if not numeric]
    while _total(widths) > WIDTH and any(widths[column] > _NARROWEST_TEXT for column in texts):
        widest = max(texts, key=lambda column: widths[column])
        widths[widest] -= 1
    return widths


def _room_for_header(name: str) -> int:
    word = min(max(map(cell_len, re.split(f"{_WORD_BREAK}| ", name))), _HEADER_WORD)
    return max(word, _HEADER_WIDTH if cell_len(name) > _HEADER_LINES * _HEADER_WIDTH else 1)


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _side_by_side(widths: Sequence[int], keys: int) -> list[list[int]]:
    """The columns of each block. Keys that leave no room for a figure go on below like any other column."""
    while keys > 1 and _total([*widths[:keys], max(widths[keys:], default=0)]) > WIDTH:
        keys -= 1
    groups = [list(range(keys))]
    for column in range(keys, len(widths)):
        if len(groups[-1]) > keys and _total([widths[at] for at in [*groups[-1], column]]) > WIDTH:
            groups.append(list(range(keys)))
        groups[-1].append(column)
    return groups


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Break at spaces, else within a name, else anywhere. A figure stays with its per cent sign."""
    lines = [""]
    for word in re.split(r" (?!%)", printable(text).replace("\n", " ")):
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
    return [piece for part in re.split(_WORD_BREAK, word) for piece in chop_cells(part, room)]
