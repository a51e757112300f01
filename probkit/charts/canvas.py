"""One theme, and a layout in inches. Placing panels by measured text is several times faster than automatic layout."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from probkit.base.logs import quiet
from probkit.base.text import printable
from probkit.charts.fonts import FAMILY, MATPLOTLIB
from probkit.language import Words

INK, GREY, FAINT = "#1d2430", "#5f6875", "#dfe3e8"
BLUE, ORANGE, SKY, RUST = "#0072b2", "#e69f00", "#56b4e9", "#b64a00"
SERIES = (BLUE, ORANGE, "#009e73", "#cc79a7", SKY, RUST, "#6b5b95", GREY)  # after Okabe and Ito
BAD_TO_GOOD = ("#7a2e00", "#e8963a", "#eee6cf", "#7fb8dc", "#17548a")
WIDTH, ROW, SIZE = 6.6, 0.2, 8.5  # inches, inches, points
FORMATS = ("png", "svg", "pdf")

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
    "svg.fonttype": "path",
    "svg.hashsalt": "probkit",
    "pdf.fonttype": 3,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{f"{axis}tick.color": INK for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


@contextmanager
def theme(families: Sequence[str] = ()) -> Iterator[None]:
    """Our settings alone, whatever a matplotlibrc or a style says. The caller's are back afterwards."""
    # Quiet, since a fallback font may lack a bold face.
    with MATPLOTLIB, mpl.rc_context(), warnings.catch_warnings(), quiet("matplotlib.font_manager"):
        mpl.rcdefaults()
        mpl.rcParams.update({**_THEME, "font.family": [FAMILY, *families]})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # fallback_fonts has said so once
        yield


def picture(ax: Axes, kind: str) -> bytes:
    """The whole figure as a file's content. The same chart gives the same bytes."""
    stream, figure = io.BytesIO(), ax.get_figure(root=True)
    assert figure
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {"Software": None}}[kind]
    with theme():
        figure.savefig(stream, format=kind, dpi=150, metadata=undated, facecolor="white")
    # An SVG file repeats each label in a comment, where a control character would make it invalid.
    return printable(stream.getvalue().decode()).encode() if kind == "svg" else stream.getvalue()


class _Shown(Axes):
    """Shows its figure in a notebook, without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return picture(self, "png"), {"width": 680}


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
        if len(short) < inches * 7 or keep < 4 or (width := width_of(short, bold)) <= inches:
            return short
        keep = min(keep - 1, int(keep * inches / width))


@dataclass(frozen=True)
class Canvas:
    words: Words
    title: str = ""
    note: str = ""
    host: Axes | None = None  # the caller's axes, if the chart is to go there

    def panels(
        self,
        titles: Sequence[str] = ("",),
        *,
        height: float,
        labels: Sequence[str] = (),
        columns: int = 1,
        legend: Sequence[tuple[Artist, str]] = (),
        below: float = 0.45,
        gap: float = 0.3,
        side: str = "",
    ) -> list[Axes]:
        """One panel per title. ``labels`` name the rows, once for all panels in a line; ``side`` says what they are."""
        labels = [shortened(label, 2.5) for label in labels]
        left = (max(map(width_of, sorted(labels, key=len)[-6:])) + 0.2 if labels else 0.6) + 0.2 * bool(side)
        names = [shortened(name, 2.8) for _, name in legend]
        widths = [width_of(name) + 0.45 for name in names]
        across = len(names) if sum(widths) < WIDTH - 0.2 else max(1, int((WIDTH - 0.2) / max(widths)))
        top = 0.08 + 0.32 * bool(self.title)
        head = top + (0.2 * math.ceil(len(names) / across) + 0.08 if names else 0)
        columns = min(columns, len(titles))
        above, wide = 0.27 if any(titles) else 0.05, (WIDTH - left - 0.25 - gap * (columns - 1)) / columns
        tall = head + math.ceil(len(titles) / columns) * (above + height + below) + 0.17 * len(self.note.splitlines())
        figure = None if self.host else Figure((WIDTH, tall))
        made = []
        for position, title in enumerate(titles):
            line, place = divmod(position, columns)
            bottom = tall - head - line * (above + height + below) - above - height
            box = ((left + place * (wide + gap)) / WIDTH, bottom / tall, wide / WIDTH, height / tall)
            ax = figure.add_axes(box, axes_class=_Shown) if figure else self._inside(box, len(titles))
            if title or (self.host and len(titles) == 1):
                ax.set_title(shortened(title, wide + gap / 2, bold=True))
            if labels:
                ax.set_yticks(range(len(labels) * (place == 0)), labels * (place == 0))
                ax.set_ylim(len(labels) - 0.5, -0.5)
            if side and place == 0:
                ax.set_ylabel(printable(side))
            made.append(ax)
        self._dress(figure, tall, top, [handle for handle, _ in legend], names, across)
        return made

    def _inside(self, box: tuple[float, float, float, float], count: int) -> Axes:
        assert self.host
        if count == 1:
            return self.host
        self.host.set_axis_off()
        return self.host.inset_axes(box)

    def _dress(
        self, figure: Figure | None, tall: float, top: float, keys: list[Artist], names: list[str], across: int
    ) -> None:
        if figure and self.title:
            figure.text(0.012, 1 - 0.1 / tall, printable(self.title), size=11, weight="bold", va="top")
        if figure and self.note:
            figure.text(0.012, 0.07 / tall, printable(self.note), size=7.5, color=GREY, va="bottom")
        if names:
            style: dict[str, Any] = {"ncols": across, "handlelength": 1.2, "columnspacing": 1.3, "handletextpad": 0.5}
            blanks = [" "] * len(names)  # matplotlib would drop a name that starts with "_"
            if figure:
                legend = figure.legend(
                    keys, blanks, loc="upper left", bbox_to_anchor=(0, 1 - top / tall), borderpad=0.2, **style
                )
            else:
                assert self.host
                legend = self.host.legend(keys, blanks, loc="lower left", bbox_to_anchor=(0, 1), **style)
            for text, name in zip(legend.get_texts(), names, strict=True):
                text.set_text(name)
