"""The PDF writer. Content reaches Typst as JSON, never as markup, so it stays text."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import resources
from pathlib import Path

import typst

from probkit.base.readers import keyword
from probkit.base.text import printable
from probkit.charts.fonts import THAI_FAMILY, fallback_fonts, has_thai, packaged_fonts, room_for_temporary_files
from probkit.report.document import Document, as_data, letters_of
from probkit.report.thai_text import with_plain_thai

read_paper = keyword("paper", "a4", "letter")


def as_pdf(document: Document, paper: str) -> bytes:
    with typesetting(document, paper) as finished:
        return finished()


@contextmanager
def typesetting(document: Document, paper: str) -> Iterator[Callable[[], bytes]]:
    """Typst works in a thread of its own while the block runs. The function waits for the PDF."""
    blocks = [as_data(block) for block in document.blocks]
    title = printable(document.title)
    page = document.words("report.page")
    text = title + page + letters_of(blocks)
    packaged = packaged_fonts(text)
    fallbacks = fallback_fonts(text)
    content = {
        "title": title,
        "lang": document.words.lang,
        "paper": "us-letter" if paper == "letter" else paper,
        "fonts": [*packaged, *fallbacks],
        "page": page,
        "blocks": blocks,
    }
    template = resources.files(__package__).joinpath("templates", "document.typ").read_bytes()
    with ExitStack() as stack:
        with room_for_temporary_files():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            source = folder / "document.typ"
            source.write_bytes(template)
            for position, file in enumerate(fallbacks.values()):  # only these, so the result is the same anywhere
                shutil.copy(file, folder / f"{position}{file.suffix}")
        fonts = [*(faces.regular.parent for faces in packaged.values()), folder]
        inputs = {"content": json.dumps(content)}
        thread = stack.enter_context(ThreadPoolExecutor(1))
        pdf = thread.submit(
            lambda: typst.compile(source, font_paths=fonts, ignore_system_fonts=True, sys_inputs=inputs)
        )
        yield lambda: with_plain_thai(pdf.result(), packaged[THAI_FAMILY]) if has_thai(text) else pdf.result()
