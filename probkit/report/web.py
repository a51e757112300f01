"""The HTML writer: one file, with its charts, font, style and script inside."""

import base64
import io
import json
import logging
import re
import unicodedata

import jinja2
from fontTools import subset
from fontTools.ttLib import TTFont

from probkit.charts.fonts import font_files
from probkit.report.document import Document
from probkit.report.printing import printable_data
from probkit.report.thai_text import has_thai


def as_html(document: Document) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("probkit.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"encoded": lambda text: _encoded(text.encode()), "picture": _picture}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    blocks = [printable_data(block) for block in document.blocks]
    flat = [inner for block in blocks for inner in block.get("blocks", [block])]
    for position, block in enumerate(flat):
        block["id"] = f"part-{position}"
    letters = json.dumps([{k: v for k, v in block.items() if k != "svg"} for block in flat], ensure_ascii=False)
    letters += "".join(map(document.words, ("report.download", "explorer.intro", "explorer.no_script")))
    page = templates.get_template("document.html").render(
        title=document.title,
        words=document.words,
        blocks=blocks,
        outline=[block for block in flat if block.get("level", 3) < 3 or block["kind"] == "explorer"],
        fonts=zip((400, 700), (_subset(str(file), letters) for file in font_files()), strict=True),
    )
    return page.encode()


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


def _subset(file: str, letters: str) -> str:
    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)
    font = TTFont(file, recalcTimestamp=False, recalcBBoxes=False, lazy=True)
    # Placing marks takes tables that are slow to cut down, and that only Thai needs.
    options = subset.Options(layout_features=["ccmp", "mark", "mkmk", "tnum"], hinting=False)
    options.drop_tables += [] if has_thai(letters) else ["GPOS"]
    cutter = subset.Subsetter(options)
    # A browser joins and splits letters as it draws them: Thai's sara am becomes two.
    cutter.populate(text=letters + unicodedata.normalize("NFC", letters) + unicodedata.normalize("NFKD", letters))
    cutter.subset(font)
    font.flavor = "woff"
    font.save(stream := io.BytesIO())
    return _encoded(stream.getvalue())
