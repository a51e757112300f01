"""How matplotlib's charts look, and how wide their text is."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from probkit.base.logs import quiet
from probkit.base.text import printable
from probkit.charts.description import FAINT, GREY, INK
from probkit.charts.fonts import FAMILY, MATPLOTLIB

WIDTH = 6.6  # inches
SIZE = 8.5  # points

_THEME: dict[Any, Any] = {
    "font.size": SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlesize": SIZE + 0.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.3,
    "legend.borderpad": 0.2,
    "svg.fonttype": "path",
    "svg.hashsalt": "probkit",
    "pdf.fonttype": 3,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.color": INK for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


@contextmanager
def theme(families: Sequence[str] = (FAMILY,)) -> Iterator[None]:
    """Our settings alone, whatever a matplotlibrc or a style says. The caller's are back afterwards."""
    # Quiet, since a fallback font may lack a bold face.
    with MATPLOTLIB, mpl.rc_context(), warnings.catch_warnings(), quiet("matplotlib.font_manager"):
        mpl.rcdefaults()
        mpl.rcParams.update({**_THEME, "font.family": list(families)})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # fallback_fonts has said so once
        yield


def width_of(text: str, bold: bool = False) -> float:
    font = FontProperties(size=SIZE + 0.5 * bold, weight="bold" if bold else "normal")
    lines = printable(text).split("\n")
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines) / 72


def shortened(text: str, inches: float, bold: bool = False) -> str:
    """Cut from the middle, since long names often differ only at their end."""
    text = printable(text)
    keep = min(len(text), 150)
    while True:
        short = text if keep == len(text) else f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
        if len(short) < inches * 7 or keep < 4:
            return short
        width = width_of(short, bold)
        if width <= inches:
            return short
        keep = min(keep - 1, int(keep * inches / width))
