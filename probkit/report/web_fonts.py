"""The typefaces inside a page, cut down to the page's letters.

Their licence, the SIL Open Font License, reserves the name Fira for the unchanged font, and asks that every copy carry
the copyright notice and the licence.
"""

import io
import unicodedata
from pathlib import Path
from typing import NamedTuple

from fontTools import subset
from fontTools.ttLib import TTFont

from probkit.base.logs import quiet
from probkit.charts.fonts import FAMILY, THAI_FAMILY, has_thai, packaged_fonts

_NEW_NAMES = {FAMILY: "Probkit Report", THAI_FAMILY: "Probkit Report Thai"}
# The numbers of the entries in a font's table of names.
_COPYRIGHT, _FAMILY_NAME, _STYLE, _UNIQUE_NAME, _FULL_NAME, _VERSION, _POSTSCRIPT_NAME = range(7)
_LICENCE = 13
_LICENCE_ADDRESS = 14


class WebFont(NamedTuple):
    family: str
    weight: int
    woff: bytes
    notice: str  # the font's own words on its copyright and its licence


def web_fonts(text: str) -> list[WebFont]:
    """Those that draw the text. Each letter is in one family alone."""
    # A browser joins and splits letters as it draws them: Thai's sara am becomes two.
    letters = set(text + unicodedata.normalize("NFC", text) + unicodedata.normalize("NFKD", text))
    fonts = []
    for family, faces in packaged_fonts(text).items():
        own = "".join(sorted(letter for letter in letters if has_thai(letter) == (family == THAI_FAMILY)))
        fonts += [_cut_down(faces.regular, family, 400, own), _cut_down(faces.bold, family, 700, own)]
    return fonts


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
