"""A designer's own document, from text and any tables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from probkit.base import readers
from probkit.base.errors import InputError, located, shown
from probkit.base.files import PathLike, write_files
from probkit.language import Words, read_language
from probkit.report.building import report_table
from probkit.report.document import (
    Block,
    Contents,
    Document,
    Heading,
    Items,
    TableBlock,
    Text,
    Title,
    chart_blocks,
    numbered,
    warning_list,
)
from probkit.report.grids import notes_of
from probkit.report.pdf import read_paper, typesetting
from probkit.tables.frames import AnyTable, checked


@dataclass(frozen=True, eq=False)
class Section:
    """One part of your own document, for ``write_document``.

    Args:
        title: Its heading, and the caption of its chart and its table.
        text: Plain text. An empty line starts a paragraph.
        table: A DataFrame or a Series, or the result of ``exact()`` or ``simulate()``.
        chart: Whether to draw the table's chart above it.
        column: The column to chart in place of the usual.

    >>> from probkit import Section, dice
    >>> section = Section("Two dice", "Seven is the likeliest.", dice("2d6"), column="at_least")
    >>> len(section.table)
    11
    """

    title: str
    text: str = ""
    table: AnyTable | None = None
    chart: bool = True
    column: str | None = None


def write_document(
    title: str,
    sections: Iterable[Section],
    *,
    out: PathLike = "reports",
    name: str = "report",
    lang: str = "en",
    paper: str = "a4",
) -> tuple[Path, Path]:
    """Write your own sections as NAME.html and NAME.pdf, both or neither, and return their paths.

    Args:
        title: The document's title.
        sections: Each a ``Section``. More than five get a list of contents.
        out: The folder to write to. It is made if it is missing.
        name: The name of both files, without an ending.
        lang: "en", "de" or "th", for probkit's own words and the numbers. Your text stays as it is.
        paper: "a4" or "letter".

    >>> from probkit import Section, dice, write_document
    >>> page, pdf = write_document("Damage", [Section("A greatsword", table=dice("2d6"))], name="damage")
    >>> page.as_posix(), pdf.name
    ('reports/damage.html', 'damage.pdf')
    """
    words = Words(read_language(lang), typeset=True)
    size = read_paper(paper)
    parts = [sections] if isinstance(sections, Section | pd.DataFrame | str) else list(sections)
    blocks: list[Block] = [Title(readers.text(title))]
    if len(parts) > 5:
        blocks.append(Contents(words("report.contents")))
    for part in parts:
        if not isinstance(part, Section):
            raise InputError(f"expected sections, as in Section('Odds', table=table); not a {type(part).__name__}.")
        with located(f"section {shown(part.title)}"):
            blocks += _blocks(part, words)
    document = Document(readers.text(title), words, numbered(blocks, words))
    return write_both(document, lambda: document, Path(out), name, size)


def _blocks(section: Section, words: Words) -> Iterator[Block]:
    if not isinstance(section.text, str):
        raise InputError("text must be text. Give a table as table=.")
    title = readers.text(section.title)
    yield Heading(title, 1)
    yield from (Text(" ".join(paragraph.split())) for paragraph in section.text.split("\n\n") if paragraph.strip())
    if section.table is None:
        return
    table = report_table(checked(section.table), words)
    yield from warning_list(table.about.warnings, words)
    if not table.rows:
        yield Text(words("chart.empty"))
    elif table.about.name == "findings" and "message" in table.rows[0]:
        yield Items([("", row["message"]) for row in table.rows])
    else:
        if section.chart:
            columns = [] if section.column is None else [section.column]
            yield from chart_blocks(table, title, section.text, *columns)
        yield TableBlock(table.long(*table.about.kinds), title)
    yield from (Text(note, "note") for note in notes_of(table.about, words))


def write_both(
    on_paper: Document, on_screen: Callable[[], Document], folder: Path, name: str, paper: str
) -> tuple[Path, Path]:
    """All that only the page needs is done while the PDF is being typeset."""
    page = folder / f"{name}.html"
    pdf = folder / f"{name}.pdf"
    with typesetting(on_paper, paper) as finished:
        from probkit.report.web import as_html

        contents = {page: as_html(on_screen()), pdf: finished()}
    write_files(contents)
    return page, pdf
