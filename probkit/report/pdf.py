"""The PDF writer. Content reaches Typst as JSON, never as markup, so it stays text."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

import typst

from probkit.base.readers import keyword
from probkit.base.text import printable
from probkit.charts.fonts import FAMILY, fallback_fonts, font_files
from probkit.report.document import Document, as_data
from probkit.report.thai_text import has_thai, with_plain_thai

read_paper = keyword("paper", "a4", "letter")


def as_pdf(document: Document, paper: str) -> bytes:
    with typesetting(document, paper) as finished:
        return finished()


@contextmanager
def typesetting(document: Document, paper: str) -> Iterator[Callable[[], bytes]]:
    """Typst works in a thread of its own while the block runs. The function waits for the PDF."""
    blocks = [as_data(block) for block in document.blocks]
    text = json.dumps([{k: v for k, v in block.items() if k != "svg"} for block in blocks], ensure_ascii=False)
    fallbacks = fallback_fonts(text + document.title)
    content = {
        "title": printable(document.title),
        "lang": document.words.lang,
        "paper": "us-letter" if paper == "letter" else paper,
        "fonts": [FAMILY, *fallbacks],
        "page": document.words("report.page"),
        "blocks": blocks,
    }
    template = resources.files(__package__).joinpath("templates", "document.typ").read_bytes()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        for position, file in enumerate(fallbacks.values()):  # only these, so the result is the same on any machine
            shutil.copy(file, Path(folder) / f"{position}{file.suffix}")
        fonts = [font_files()[0].parent, Path(folder)]
        inputs = {"content": json.dumps(content)}
        (source := Path(folder) / "document.typ").write_bytes(template)
        pdf = thread.submit(
            lambda: typst.compile(source, font_paths=fonts, ignore_system_fonts=True, sys_inputs=inputs)
        )
        yield lambda: with_plain_thai(pdf.result()) if has_thai(text) else pdf.result()
