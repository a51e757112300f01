"""The game master's sheets: each game's parts, on as few pages as stay legible."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from probkit.language import Words
from probkit.report.building import Report
from probkit.report.document import Beside, Block, Heading, Items, Page, TableBlock, Text
from probkit.report.grids import Grid
from probkit.report.parts import parts_of

_LINES = 72  # of a page, in the smallest print that serves at the table
_LETTERS = 120  # of one such line
_ROWS = 50  # of one table on a page
_MOST_ROWS = 500


def pages(report: Report) -> Iterator[Page]:
    words = report.words
    for game in report.survey.games:
        title = Heading(words("sheet.title", game=game.title_in(words)), 1)
        changes = list(report.changed_rules(game))
        page: list[Block] = [title, *changes]
        for part in _parts(parts_of(game).sheet(report, game)):
            if len(page) > 1 + len(changes) and _lines(page) + _lines(part) > _LINES:
                yield Page(page, grey=True)
                page = [replace(title, level=3), *changes]
            page += part
        yield Page(page, grey=True)


def _parts(blocks: Iterable[Block]) -> list[list[Block]]:
    """The blocks that stay together: each heading with what follows it."""
    parts: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Heading | Beside):
            parts.append([])
        parts[-1].append(block)
    return parts


def _lines(blocks: Sequence[Block]) -> int:
    return sum(map(_lines_of, blocks))


def _lines_of(block: Block) -> int:
    if isinstance(block, Beside):
        return max(_lines(block.left), _lines(block.right)) + 1
    if isinstance(block, TableBlock):
        return len(block.grid.rows) + 2
    if isinstance(block, Items):
        return sum(math.ceil(len(text) / _LETTERS) for _, text in block.items)
    return math.ceil(len(block.text) / _LETTERS) if isinstance(block, Text) else 2


def sheet_table(
    words: Words, topic: str, header: Sequence[str], rows: Sequence[Sequence[str]], keys: int, text: str
) -> list[Block]:
    """A heading, a line on how to read the table, and the table, whose first ``keys`` columns are words.

    A table that is too long for a page comes in pieces, each under the heading.
    """
    numeric = [place >= keys for place in range(len(header))]
    pieces = [
        TableBlock(Grid(header, rows[at : at + _ROWS], numeric)) for at in range(0, min(len(rows), _MOST_ROWS), _ROWS)
    ]
    heading = Heading(words(f"sheet.{topic}"), 3)
    note = Text(text, "note")
    cut = [Text(words("sheet.cut", shown=_MOST_ROWS, count=len(rows)), "note")] if len(rows) > _MOST_ROWS else []
    return [*(block for piece in pieces for block in (heading, note, piece)), *cut]
