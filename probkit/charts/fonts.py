"""The typeface of charts and reports: FiraGO, which covers German and Thai, and system fonts for other scripts."""

import atexit
import functools
import shutil
import tempfile
import threading
import unicodedata
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from probkit.base.errors import listed, warn
from probkit.base.text import printable

FAMILY = "FiraGO"
MATPLOTLIB = threading.RLock()  # its settings and its fonts belong to the whole process, so threads take turns


def font_files() -> tuple[Path, Path]:
    """The regular and the bold face. Their package holds them as bytes, and our libraries want files."""
    with MATPLOTLIB:
        return _unpacked()


@functools.cache
def _unpacked() -> tuple[Path, Path]:
    import pymupdf_fonts

    folder = Path(tempfile.mkdtemp(prefix="probkit-fonts-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name in ("figo", "figbo"):
        (folder / f"{name}.ttf").write_bytes(pymupdf_fonts.myfont(name))
        font_manager.fontManager.addfont(folder / f"{name}.ttf")
    return folder / "figo.ttf", folder / "figbo.ttf"


def _lacking(file: str, letters: set[str]) -> set[str]:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return letters
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def fallback_fonts(text: str) -> dict[str, Path]:
    """By family, the system fonts that the text needs. Warns of letters that no font has."""
    visible = {letter for letter in set(printable(text)) if unicodedata.category(letter) not in ("Cc", "Cf", "Zs")}
    missing = _lacking(str(font_files()[0]), visible - set("\ufe0e\ufe0f"))
    found = {}
    fonts = font_manager.fontManager.ttflist if missing else []
    for font in sorted(fonts, key=lambda font: (font.style != "normal", font.weight != 400, font.name, font.fname)):
        if missing and "Last Resort" not in font.name and (left := _lacking(font.fname, missing)) != missing:
            found[font.name], missing = Path(font.fname), left
    if missing:
        warn(f"no installed font has {listed(sorted(missing), 10)}, so boxes are drawn. Install one that does.")
    return found
