"""A game's parts of the report, from its tables alone. A game's folder may replace each: see ``part_of``."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from probkit.base.errors import LimitError
from probkit.language import capital
from probkit.report import document
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import cell, notes_of
from probkit.report.material import Found, Material
from probkit.study.games import Declaration
from probkit.study.tables import Options, Table

T = TypeVar("T")
_SHEET_ROWS = 40  # with more, a table would shrink the whole sheet to small print


def part_of(game: Declaration, module: str, default: Callable[[Material, Declaration], T], material: Material) -> T:
    """The function of the same name as ``default`` in that module of the game's folder; or else the default."""
    own: Any = getattr(game.module(module), default.__name__, None)
    return own(material) if own else default(material, game)


def worked_out(material: Material, game: Declaration) -> Iterator[tuple[Table, Found]]:
    """The game's tables, less any that are too large."""
    return ((table, found) for table in game.tables if (found := material(table.name)).rows)


def heading_of(table: Table) -> str:
    return table.title or capital(table.name.removeprefix(f"{table.game} ").replace("_", " "))


def chapter(material: Material, game: Declaration) -> Iterator[Block]:
    yield Heading(game.title_in(material.words), 1, new_page=True)
    if game.about:
        yield Text(game.about)
    for table, found in worked_out(material, game):
        yield Heading(heading_of(table), 2)
        if table.text:
            yield Text(table.text)
        yield Text(answer := _answer(found), "answer")
        try:
            yield document.chart(found.frame, material.words, heading_of(table), answer)
        except LimitError as error:
            yield Text(capital(str(error)), "note")
        yield from material.placed(found.table(heading_of(table)))
        yield from (Text(note, "note") for note in notes_of(found.about, material.words))
    yield from material.skipped()


def _answer(found: Found) -> str:
    """The range of the figure that says most: reaching the second outcome, or else the first column."""
    about, words = found.about, found.words
    figures = about.of_kind("chance", "mean", "change")
    ranked = [name for name in figures if name.endswith("_or_better")] or list(about.ranked[-1:])
    column = (ranked or figures)[0]
    rows = [row for row in found.rows if not math.isnan(row[column])] or found.rows
    low, high = min(rows, key=lambda row: row[column]), max(rows, key=lambda row: row[column])
    what, figure = capital(about.label(column, words)), cell(about, low, column, words)
    if figure == cell(about, high, column, words):
        return words("answer.figure", what=what, figure=figure)
    cases = {"worst": found.case(low, *about.keys), "best": found.case(high, *about.keys)}
    return words("answer.range", what=what, low=figure, high=cell(about, high, column, words), **cases)


def strengths(material: Material, game: Declaration) -> Iterator[str]:
    """What works. Of a game that we do not know, we can say only where the search found nothing wrong."""
    troubled = {row["table"] for row in material.findings.rows}
    for table, _ in worked_out(material, game):
        if table.probes and table.name not in troubled:
            yield material.words("works.table", table=heading_of(table))


def sheet(material: Material, game: Declaration) -> Iterator[Block]:
    for table, found in worked_out(material, game):
        yield Heading(heading_of(table), 3)
        yield Tabulation(found.long()) if len(found.rows) <= _SHEET_ROWS else Text(_answer(found))


def checked(material: Material, game: Declaration) -> tuple[str, Sequence[str], Options] | None:
    """For the simulation that checks the exact figures: a table, its columns, and the keys of the rows to print."""
    for table, found in worked_out(material, game):
        if chances := found.about.of_kind("chance"):
            middle = found.rows[len(found.rows) // 2]
            return table.name, chances, {key: middle[key] for key in found.about.keys}
    return None
