"""A document as plain data. The HTML and the PDF writer each walk the same blocks, and every text in them is final."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from probkit.charts import draw
from probkit.charts.canvas import picture
from probkit.language import Words
from probkit.report.grids import Grid


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2, 3]  # chapters and sections are listed in the contents
    new_page: bool = False
    anchor: str = ""  # what a link calls it. A section's is how the ids of the findings that it shows begin.


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "answer", "note", "code"] = "plain"


@dataclass(frozen=True)
class Items:
    items: Sequence[tuple[str, str]]  # a lead in bold, which may be empty, and its text


@dataclass(frozen=True)
class Link:
    """A line that leads to a heading. On paper it also gives the page."""

    text: str
    to: str  # the heading's anchor


@dataclass(frozen=True)
class Finding:
    number: int
    headline: str
    detail: str
    cure: tuple[str, str]  # a lead in bold, which may be empty, and its text
    link: Link | None = None
    note: str = ""


@dataclass(frozen=True)
class Chart:
    svg: str
    caption: str
    alt: str
    number: str = ""


@dataclass(frozen=True)
class Tabulation:
    grid: Grid
    caption: str = ""
    number: str = ""


@dataclass(frozen=True)
class Contents:
    title: str


@dataclass(frozen=True)
class Beside:
    """Two columns, where there is room for them."""

    left: Sequence["Block"]
    right: Sequence["Block"]


@dataclass(frozen=True)
class Page:
    """Blocks that must fit one page, and shrink until they do."""

    blocks: Sequence["Block"]
    grey: bool = False  # without colour


@dataclass(frozen=True)
class Explorer:
    """For the screen alone."""

    title: str
    games: Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""


Block = Title | Heading | Text | Items | Link | Finding | Chart | Tabulation | Contents | Beside | Page | Explorer


@dataclass(frozen=True)
class Document:
    title: str
    words: Words
    blocks: Sequence[Block]


def chart(frame: pd.DataFrame, words: Words, caption: str, alt: str, column: str | None = None) -> Chart:
    """Drawn once, for both writers."""
    return Chart(picture(draw(frame, words, column, title=""), "svg").decode(), caption, f"{caption} {alt}".strip())


def numbered(blocks: Iterable[Block], words: Words) -> list[Block]:
    """Number the charts and the tables that have a caption."""
    counts, result = {Chart: 0, Tabulation: 0}, list[Block]()
    for block in blocks:
        if isinstance(block, Chart | Tabulation) and block.caption:
            counts[type(block)] += 1
            word = words("report.figure" if isinstance(block, Chart) else "report.table")
            block = replace(block, number=f"{word} {counts[type(block)]}")
        result.append(block)
    return result


def as_data(block: Block) -> dict[str, Any]:
    """A block as a template sees it."""
    data = {"kind": "table" if isinstance(block, Tabulation) else type(block).__name__.lower(), **vars(block)}
    if isinstance(block, Page):
        data["blocks"] = [as_data(inner) for inner in block.blocks]
    if isinstance(block, Beside):
        data |= {side: [as_data(inner) for inner in data[side]] for side in ("left", "right")}
    if isinstance(block, Finding) and block.link:
        data["link"] = as_data(block.link)
    if isinstance(block, Tabulation):
        data["grid"] = vars(block.grid)
    return data
