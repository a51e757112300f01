"""The typeface inside a page: FiraGO, cut down to the page's letters.

Its licence, the SIL Open Font License, reserves the name Fira for the unchanged font, and asks that every copy carry
the copyright notice and the licence.
"""

import io
import unicodedata
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from probkit.base.logs import quiet
from probkit.charts.fonts import font_files
from probkit.report.thai_text import has_thai

_FAMILY = "Probkit Report"
# The numbers of the entries in a font's table of names.
_COPYRIGHT, _FAMILY_NAME, _STYLE, _UNIQUE_NAME, _FULL_NAME, _VERSION, _POSTSCRIPT_NAME = range(7)
_LICENCE = 13
_LICENCE_ADDRESS = 14


def web_fonts(letters: str) -> dict[int, bytes]:
    """By weight, a WOFF file that draws these letters."""
    regular, bold = font_files()
    return {400: _subset(regular, letters), 700: _subset(bold, letters)}


def font_notice() -> str:
    """The font's own words on its copyright and its licence."""
    with TTFont(font_files()[0], lazy=True) as font:
        return "\n".join(font["name"].getDebugName(entry) for entry in (_COPYRIGHT, _LICENCE))


def _subset(file: Path, letters: str) -> bytes:
    options = subset.Options(
        layout_features=["ccmp", "mark", "mkmk", "tnum"],
        hinting=False,
        name_IDs=[_COPYRIGHT, _STYLE, _VERSION, _LICENCE, _LICENCE_ADDRESS],
    )
    cutter = subset.Subsetter(options)
    # A browser joins and splits letters as it draws them: Thai's sara am becomes two.
    cutter.populate(text=letters + unicodedata.normalize("NFC", letters) + unicodedata.normalize("NFKD", letters))
    with TTFont(file, recalcTimestamp=False, recalcBBoxes=False, lazy=True) as font, quiet("fontTools.subset"):
        if not has_thai(letters):  # placing marks takes a table that is slow to read, and that only Thai needs
            del font["GPOS"]
        cutter.subset(font)
        _rename(font)
        font.flavor = "woff"
        font.save(stream := io.BytesIO())
    return stream.getvalue()


def _rename(font: TTFont) -> None:
    full_name = f"{_FAMILY} {font['name'].getDebugName(_STYLE)}"
    names = {
        _FAMILY_NAME: _FAMILY,
        _UNIQUE_NAME: full_name,
        _FULL_NAME: full_name,
        _POSTSCRIPT_NAME: full_name.replace(" ", ""),
    }
    for entry, name in names.items():
        font["name"].setName(name, entry, platformID=3, platEncID=1, langID=0x409)  # Windows, Unicode, English
