"""A document as plain data. The HTML and the PDF writer each walk the same blocks, and every text in them is final."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Literal

from probkit.base.text import printable
from probkit.charts.cases import WordedRows
from probkit.charts.describing import describe
from probkit.charts.description import Chart, Panel
from probkit.charts.drawing import draw, picture, side_by_side
from probkit.charts.layouts import LONG_LIST
from probkit.language import Words
from probkit.report.grids import Grid

_MOST_CHART_ROWS = 3 * LONG_LIST  # before it takes only one value of some key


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
class ListingLine:
    key: str
    text: str  # without any, the key heads the inner lines that follow
    is_inner: bool = False


@dataclass(frozen=True)
class ListingBlock:
    """Formulas beside their keys. They keep their line breaks and indents."""

    lines: Sequence[ListingLine]


@dataclass(frozen=True)
class Link:
    """A line that leads to a heading or a table. On paper it also gives the page."""

    text: str
    to: str  # its anchor


@dataclass(frozen=True)
class FindingBlock:
    number: int
    headline: str
    detail: str
    cure: tuple[str, str]  # a lead in bold, and its text. Without a text, there is no such line.
    link: Link | None = None
    note: str = ""


@dataclass(frozen=True)
class ChartBlock:
    svg: str
    caption: str
    alt: str
    number: str = ""


@dataclass(frozen=True)
class TableBlock:
    grid: Grid
    caption: str = ""
    number: str = ""
    anchor: str = ""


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
class Menu:
    name: str
    label: str
    options: Mapping[str, str]  # by value, its text
    default: str


@dataclass(frozen=True)
class ExplorerPanel:
    name: str
    title: str
    menus: Sequence[str]  # by name. A case is their values, joined by |.
    default: str  # a case
    bars: Sequence[tuple[str, str, str]]  # each one's column, label and colour
    figures: Mapping[str, Sequence[tuple[float, str]]]  # by case, each bar's length in per cent and its text


@dataclass(frozen=True)
class ExplorerGame:
    title: str
    menus: Sequence[Menu]
    panels: Sequence[ExplorerPanel]
    note: str = ""
    rules: Sequence[Menu] = ()  # those that a reader may change
    drafts: Mapping[str, "ExplorerGame"] = field(default_factory=dict)  # by the values of those, joined by |


@dataclass(frozen=True)
class Explorer:
    """For the screen alone."""

    title: str
    games: Sequence[ExplorerGame]


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""


Block = (
    Title
    | Heading
    | Text
    | Items
    | ListingBlock
    | Link
    | FindingBlock
    | ChartBlock
    | TableBlock
    | Contents
    | Beside
    | Page
    | Explorer
)


@dataclass(frozen=True)
class Document:
    title: str
    words: Words
    blocks: Sequence[Block]


def chart_blocks(table: WordedRows, caption: str, answer: str, *columns: str) -> list[ChartBlock]:
    """The table's chart, in as many figures as keep it legible. Each is drawn once, for both writers."""
    words = table.words
    chart = describe(table, *columns, most_places=_MOST_CHART_ROWS)
    parts = list(_page_sized(chart.panels))
    blocks = []
    for number, panels in enumerate(parts, 1):
        which = [words("report.chart_part", part=number, count=len(parts))] if len(parts) > 1 else []
        text = " ".join([caption, *which, *chart.notes])
        svg = picture(draw(Chart(panels), words), "svg").decode()
        blocks.append(ChartBlock(svg, text, f"{text} {answer}".strip()))
    return blocks


def _page_sized(panels: tuple[Panel, ...]) -> Iterator[tuple[Panel, ...]]:
    """All the panels at once, if they fit. Else those that stand side by side, a page of rows at a time."""
    rows = len(panels[0].places)
    across = side_by_side(panels)
    if panels[0].positions or rows * math.ceil(len(panels) / across) <= LONG_LIST:
        yield panels
        return
    size = rows if panels[0].is_overview else math.ceil(rows / math.ceil(rows / LONG_LIST))
    for first in range(0, len(panels), across):
        for start in range(0, rows, size):
            yield tuple(panel.only(slice(start, start + size)) for panel in panels[first : first + across])


def warning_list(warnings: Sequence[str], words: Words) -> list[Block]:
    return [Heading(words("report.warnings"), 3), Items([("", text) for text in warnings])] if warnings else []


def numbered(blocks: Iterable[Block], words: Words) -> list[Block]:
    """Number the charts and the tables that have a caption."""
    counts = {"figure": 0, "table": 0}
    result = []
    for block in blocks:
        if isinstance(block, ChartBlock | TableBlock) and block.caption:
            word = "figure" if isinstance(block, ChartBlock) else "table"
            counts[word] += 1
            block = replace(block, number=f"{words(f'report.{word}')} {counts[word]}")
        result.append(block)
    return result


def as_data(value: Any) -> Any:
    """A block as a template sees it: plain data that names its kind, with no control character in any text."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, list | tuple):
        return [as_data(entry) for entry in value]
    if isinstance(value, Mapping):
        return {as_data(key): as_data(entry) for key, entry in value.items()}
    if isinstance(value, Block):
        return {"kind": type(value).__name__.removesuffix("Block").lower(), **as_data(vars(value))}
    return as_data(vars(value)) if is_dataclass(value) else value


def letters_of(blocks: Iterable[Mapping[str, Any]]) -> str:
    """All that a font must draw for blocks as data. Charts bring their own letters."""
    return json.dumps([{**block, "svg": ""} for block in blocks], ensure_ascii=False)
