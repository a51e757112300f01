"""The many small figures inside a chart, drawn letter by letter. As a Text each, they would take most of its time."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

from probkit.charts.fonts import FAMILY

_DIGIT_HEIGHT = 0.66  # as a share of the font's size


class Numeral(NamedTuple):
    x: float
    y: float
    text: str
    colour: Any


@functools.cache
def _outline(letter: str) -> Path:
    """At a font size of 1."""
    return TextPath((0, 0), letter, size=1, prop=FontProperties(family=FAMILY))


@functools.cache
def _advance(letter: str) -> float:
    """How far a letter moves the next one on, at a font size of 1."""
    font = FontProperties(family=FAMILY, size=1)
    around, bare = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in (f"|{letter}|", "||"))
    return float(around - bare)


class Numerals(Artist):
    """Numbers, each centred on its point of the data. ``size`` is that of the font."""

    zorder = 3

    def __init__(self, ax: Axes, numerals: Sequence[Numeral], size: float) -> None:
        super().__init__()
        self.numerals = numerals
        self._size = size
        self.set_transform(ax.transData)
        self._widths = np.array([sum(map(_advance, numeral.text)) for numeral in numerals])

    def _em(self, renderer: RendererBase) -> float:
        """The font's size in pixels."""
        return float(np.asarray(renderer.points_to_pixels(self._size)))

    def boxes(self, renderer: RendererBase) -> list[Bbox]:
        """Where each numeral lies, in pixels."""
        em = self._em(renderer)
        centres = self.get_transform().transform(np.reshape([numeral[:2] for numeral in self.numerals], (-1, 2)))
        halves = np.column_stack([self._widths, np.full(len(centres), _DIGIT_HEIGHT)]) * em / 2
        return [Bbox([centre - half, centre + half]) for centre, half in zip(centres, halves, strict=True)]

    def draw(self, renderer: RendererBase) -> None:
        em = self._em(renderer)
        places: dict[str, list[tuple[float, float, Any]]] = {}
        for numeral, box in zip(self.numerals, self.boxes(renderer), strict=True):
            x, y = box.p0
            for letter in numeral.text:
                if not letter.isspace():
                    places.setdefault(letter, []).append((x, y, numeral.colour))
                x += _advance(letter) * em
        for letter, own in places.items():
            copies = PathCollection(
                [_outline(letter)],
                offsets=[place[:2] for place in own],
                offset_transform=IdentityTransform(),
                transform=Affine2D().scale(em),
                facecolors=[place[2] for place in own],
                edgecolors="none",
                snap=False,
                figure=self.get_figure(),
            )
            copies.draw(renderer)
