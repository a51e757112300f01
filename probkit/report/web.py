"""The HTML writer: one file, with its charts, font, style and script inside."""

import base64
import functools
import io
import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from fontTools import subset
from fontTools.ttLib import TTFont

from probkit.base.logs import quiet
from probkit.base.text import printable
from probkit.charts.fonts import FAMILY, THAI_FAMILY, has_thai, packaged_fonts
from probkit.language import Words, catalog
from probkit.report.document import Document, as_data, letters_of
from probkit.report.exports import shown_csv
from probkit.report.grids import Grid

_LONGEST_NAME = 70  # of a download, in characters; a Thai one takes three of a file system's 255 bytes
# With these always in, most pages need the same letters, and a font is cut down once for all of them.
_USUAL_LETTERS = string.printable + "ÄÖÜäöüß\u00a0–−“”„’…×≈·↑→"
# The SIL Open Font License reserves the name Fira for the unchanged font. Every copy must carry its notices.
_NEW_NAMES = {FAMILY: "Probkit Report", THAI_FAMILY: "Probkit Report Thai"}
# The numbers of the entries in a font's table of names.
_COPYRIGHT, _FAMILY_NAME, _STYLE, _UNIQUE_NAME, _FULL_NAME, _VERSION, _POSTSCRIPT_NAME = range(7)
_LICENCE = 13
_LICENCE_ADDRESS = 14


@functools.cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("probkit.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"encoded": _encoded, "picture": _picture}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates.get_template("document.html")


def as_html(document: Document) -> bytes:
    blocks = [as_data(block) for block in document.blocks]
    flat = list(_flattened(blocks))
    for position, block in enumerate(flat):
        block["id"] = f"part-{position}"
    letters = letters_of(flat)
    letters += "".join(
        phrase
        for key, phrase in catalog(document.words.lang).items()
        if key.startswith(("page.", "explorer.", "drafts."))
    )
    letters += document.words("report.download") + document.words.number(1234567890.0)
    _add_downloads(flat, document.words)
    page = _template().render(
        title=printable(document.title),
        words=document.words,
        blocks=blocks,
        ids={block["anchor"]: block["id"] for block in flat if block.get("anchor")},
        outline=[block for block in flat if block.get("level", 3) < 3 or block["kind"] == "explorer"],
        fonts=_web_fonts(letters),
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


class WebFont(NamedTuple):
    family: str
    weight: int
    woff: bytes
    notice: str  # the font's own words on its copyright and its licence


def _web_fonts(text: str) -> list[WebFont]:
    """Our fonts, cut down to the text. Each letter is in one family alone."""
    # A browser joins and splits letters as it draws them: Thai's sara am becomes two.
    text += _USUAL_LETTERS
    letters = set(text + unicodedata.normalize("NFC", text) + unicodedata.normalize("NFKD", text))
    fonts = []
    for family, faces in packaged_fonts(text).items():
        own = "".join(sorted(letter for letter in letters if has_thai(letter) == (family == THAI_FAMILY)))
        fonts += [_cut_down(faces.regular, family, 400, own), _cut_down(faces.bold, family, 700, own)]
    return fonts


@functools.lru_cache(maxsize=16)
def _cut_down(file: Path, family: str, weight: int, letters: str) -> WebFont:
    options = subset.Options(
        layout_features=["*"] if family == THAI_FAMILY else ["ccmp", "tnum"],
        hinting=False,
        name_IDs=[_COPYRIGHT, _STYLE, _VERSION, _LICENCE, _LICENCE_ADDRESS],
    )
    cutter = subset.Subsetter(options)
    cutter.populate(text=letters)
    stream = io.BytesIO()
    with TTFont(file, recalcTimestamp=False, recalcBBoxes=False, lazy=True) as font, quiet("fontTools.subset"):
        if family != THAI_FAMILY:  # placing marks takes a table that is slow to read, and that only Thai needs
            del font["GPOS"]
        cutter.subset(font)
        _rename(font, _NEW_NAMES[family])
        font.flavor = "woff"
        font.save(stream)
        notice = "\n".join(font["name"].getDebugName(entry) for entry in (_COPYRIGHT, _LICENCE))
    return WebFont(_NEW_NAMES[family], weight, stream.getvalue(), notice)


def _rename(font: TTFont, family: str) -> None:
    full_name = f"{family} {font['name'].getDebugName(_STYLE)}"
    names = {
        _FAMILY_NAME: family,
        _UNIQUE_NAME: full_name,
        _FULL_NAME: full_name,
        _POSTSCRIPT_NAME: full_name.replace(" ", ""),
    }
    for entry, name in names.items():
        font["name"].setName(name, entry, platformID=3, platEncID=1, langID=0x409)  # Windows, Unicode, English
