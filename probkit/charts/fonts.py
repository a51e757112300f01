"""The typefaces of charts and reports: FiraGO, Noto Sans Thai, and system fonts for other scripts.

FiraGO has Thai letters too, but it sets every mark above ญ on the letter before.
"""

import atexit
import functools
import io
import re
import shutil
import tempfile
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from probkit.base.errors import InputError, listed, warn
from probkit.base.logs import quiet
from probkit.base.text import printable

FAMILY = "FiraGO"
THAI_FAMILY = "Noto Sans Thai"
MATPLOTLIB = threading.RLock()  # its settings and its fonts belong to the whole process, so threads take turns


class Faces(NamedTuple):
    regular: Path
    bold: Path


def has_thai(text: str) -> bool:
    return bool(re.search("[\u0e00-\u0e7f]", text))


def packaged_fonts(text: str) -> dict[str, Faces]:
    """By family, those of our fonts that the text needs. A letter is set in the first that has it."""
    with MATPLOTLIB:
        return {THAI_FAMILY: _thai(), FAMILY: _fira()} if has_thai(text) else {FAMILY: _fira()}


@contextmanager
def room_for_temporary_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to the temporary folder: {error.strerror}. Make room there, or set TMPDIR to another folder."
        ) from None


def _as_files(regular: bytes, bold: bytes) -> Faces:
    """Our libraries want files. They last until Python ends."""
    from matplotlib import font_manager

    with room_for_temporary_files():
        folder = Path(tempfile.mkdtemp(prefix="probkit-fonts-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        faces = Faces(folder / "regular.ttf", folder / "bold.ttf")
        faces.regular.write_bytes(regular)
        faces.bold.write_bytes(bold)
    for file in faces:
        font_manager.fontManager.addfont(file)
    return faces


@functools.cache
def _fira() -> Faces:
    import pymupdf_fonts

    return _as_files(pymupdf_fonts.myfont("figo"), pymupdf_fonts.myfont("figbo"))


def thai_source() -> Path:
    """One file for all weights, with Latin letters too."""
    import fontpkg_noto_sans_thai

    return Path(fontpkg_noto_sans_thai.ROOT) / "files" / "NotoSansThai[wdth,wght].ttf"


@functools.cache
def _thai() -> Faces:
    return _as_files(_thai_face(400), _thai_face(700))


def _thai_face(weight: int) -> bytes:
    """One weight, since matplotlib cannot choose one; and Thai alone, so that all else falls to FiraGO."""
    from fontTools import subset
    from fontTools.ttLib import TTFont
    from fontTools.varLib import instancer

    cutter = subset.Subsetter(subset.Options(name_IDs=["*"], glyph_names=True, notdef_outline=True))
    cutter.populate(unicodes=range(0x0E00, 0x0E80))
    stream = io.BytesIO()
    with TTFont(thai_source(), recalcTimestamp=False) as font, quiet("fontTools"):
        cutter.subset(font)
        instancer.instantiateVariableFont(font, {"wght": weight, "wdth": 100}, inplace=True, updateFontNames=True)
        font.save(stream)
    return stream.getvalue()


def fallback_fonts(text: str) -> dict[str, Path]:
    """By family, the system fonts that the text needs. Warns of letters that no font has."""
    from matplotlib import font_manager

    visible = {letter for letter in set(printable(text)) if unicodedata.category(letter) not in ("Cc", "Cf", "Zs")}
    missing = visible - set("\ufe0e\ufe0f")
    for faces in packaged_fonts(text).values():
        missing = _lacking(str(faces.regular), missing)
    found = {}
    fonts = font_manager.fontManager.ttflist if missing else []
    for font in sorted(fonts, key=lambda font: (font.style != "normal", font.weight != 400, font.name, font.fname)):
        if not missing or "Last Resort" in font.name:
            continue
        still_missing = _lacking(font.fname, missing)
        if still_missing != missing:
            found[font.name] = Path(font.fname)
            missing = still_missing
    if missing:
        warn(f"no installed font has {listed(sorted(missing), 10)}, so boxes are drawn. Install one that does.")
    return found


def _lacking(file: str, letters: set[str]) -> set[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return letters
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
