"""The HTML writer: one file, with its charts, font, style and script inside."""

import base64
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import jinja2

from probkit.base.text import printable
from probkit.language import Words, catalog
from probkit.report.document import Document, as_data, letters_of
from probkit.report.exports import shown_csv
from probkit.report.grids import Grid
from probkit.report.web_fonts import web_fonts

_LONGEST_NAME = 70  # of a download, in characters; a Thai one takes three of a file system's 255 bytes


def as_html(document: Document) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("probkit.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"encoded": _encoded, "picture": _picture}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    blocks = [as_data(block) for block in document.blocks]
    flat = list(_flattened(blocks))
    for position, block in enumerate(flat):
        block["id"] = f"part-{position}"
    letters = letters_of(flat)
    letters += "".join(
        phrase for key, phrase in catalog(document.words.lang).items() if key.startswith(("page.", "explorer."))
    )
    letters += document.words("report.download") + document.words.number(1234567890.0) + "–↑"
    _add_downloads(flat, document.words)
    page = templates.get_template("document.html").render(
        title=printable(document.title),
        words=document.words,
        blocks=blocks,
        ids={block["anchor"]: block["id"] for block in flat if block.get("anchor")},
        outline=[block for block in flat if block.get("level", 3) < 3 or block["kind"] == "explorer"],
        fonts=web_fonts(letters),
    )
    return page.encode()


def _flattened(blocks: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The blocks in reading order, with those of a page or of two columns in its place."""
    for block in blocks:
        if block["kind"] in ("page", "beside"):
            yield from _flattened(block["blocks"] if block["kind"] == "page" else block["left"] + block["right"])
        else:
            yield block


def _add_downloads(blocks: Sequence[dict[str, Any]], words: Words) -> None:
    """Give each table its content as CSV, and a file name from its caption or else from the heading above it."""
    heading = ""
    for block in blocks:
        if block["kind"] in ("title", "heading"):
            heading = block["text"]
        elif block["kind"] == "table":
            block["download"] = shown_csv(Grid(**block["grid"]), words)
            block["file"] = _file_name(f"{block['number']} {block['caption'] or heading}")


def _file_name(title: str) -> str:
    """The words of the title's first sentence, as in table-3-the-bands-of-a-check.csv."""
    sentence = title.lower().split(". ")[0]
    words = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in sentence).split()
    name = "-".join(words)
    if len(name) > _LONGEST_NAME:
        whole_words = name[: _LONGEST_NAME + 1].rpartition("-")[0]
        name = whole_words if len(whole_words) > _LONGEST_NAME / 2 else name[:_LONGEST_NAME]
    return f"{name or 'table'}.csv"


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _picture(svg: str) -> str:
    """A chart as an image's address. As images, charts cannot clash on their ids."""
    short = re.sub(
        r'<!--.*?-->| id="(?:text|patch|line2d|[xy]tick)_\d+"', "", svg[svg.index("<svg") :], flags=re.DOTALL
    )
    short = re.sub(r"\s+", " ", short).replace('"', "'").replace("> <", "><").replace("xlink:href", "href")
    short = re.sub(r"([1-9]\d*\.\d\d)\d+", r"\1", short)
    short = re.sub(
        r" clip-path='[^']*'( style='fill: #\w+); stroke: #ffffff; stroke-width: 0.5'", r"\1' class='c'", short
    )
    texts: dict[str, int] = {}  # a figure that a chart repeats is spelt out once

    def shared(letters: re.Match[str]) -> str:
        return f"<use href='#t{texts.setdefault(letters[0], len(texts))}'/>"

    short = re.sub(r"(?:<use href='#FiraGO[^>]*>){2,}", shared, short)
    spelt = "".join(f"<g id='t{number}'>{letters}</g>" for letters, number in texts.items())
    short = short.replace("</svg>", f"<defs>{spelt}<style>.c{{stroke:#fff;stroke-width:.5}}</style></defs></svg>")
    return "data:image/svg+xml," + short.replace("%", "%25").replace("#", "%23")
