"""A chart as plain data. It says what is shown, in final words; matplotlib, ECharts and the explorer only draw it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from probkit.study.tables import Kind, Mark, Row

INK = "#1d2430"
GREY = "#5f6875"
PALE = "#b9c0c9"
FAINT = "#dfe3e8"
BLUE = "#0072b2"
ORANGE = "#e69f00"
RUST = "#b64a00"
PINK = "#cc79a7"
COLOURS = (BLUE, ORANGE, "#009e73", PINK, "#56b4e9", RUST, "#6b5b95", GREY)  # after Okabe and Ito
BAD_TO_GOOD = ("#7a2e00", "#e8963a", "#eee6cf", "#7fb8dc", "#17548a")
BETWEEN_KEYS = " · "  # in the name of a place or a series


class Name(NamedTuple):
    full: str  # "bonus 4"
    short: str  # "4", for where an axis says "bonus"


@dataclass(frozen=True)
class Series:
    """One figure for each place of its panel, or NaN where there is none. With ranges alone, it is a band."""

    name: Name
    kind: Kind
    colour: str
    values: tuple[float, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()  # such as a simulation's intervals

    # Where the figures stand in the table, if they do. The app's tooltips and the explorer quote these cells.
    column: str = ""
    rows: tuple[Row | None, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Panel:
    """One scale of figures. In a heat map, the places are its rows and the series its columns."""

    mark: Mark
    places: tuple[Name, ...]
    series: tuple[Series, ...]
    title: str = ""
    figure_axis: str = ""  # what the figures are
    place_axis: str = ""
    series_axis: str = ""
    positions: tuple[float, ...] = ()  # of places that lie on a scale, which runs from left to right
    is_overview: bool = False  # its places are so many that each is a thin stripe, and only some have their name
    reach: tuple[float, ...] = ()  # figures that its scale must cover, so that the parts of one panel share a scale

    @property
    def kind(self) -> Kind:
        return self.series[0].kind

    def only(self, part: slice) -> "Panel":
        """With some of its places."""
        series = (
            replace(one, values=one.values[part], ranges=one.ranges[part], rows=one.rows[part]) for one in self.series
        )
        figures = [figure for one in self.series for figure in one.values if math.isfinite(figure)]
        reach = (min(figures, default=0), max(figures, default=0))
        return replace(
            self, places=self.places[part], positions=self.positions[part], series=tuple(series), reach=reach
        )


@dataclass(frozen=True)
class Chart:
    """Its panels have one mark. Unless their places lie on a scale, they also share those."""

    panels: tuple[Panel, ...]
    title: str = ""
    notes: tuple[str, ...] = ()  # among them, whatever the chart leaves out


def plain(text: str) -> Name:
    return Name(text, text)


def colour_at(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def blend(scale: Sequence[str], share: float) -> str:
    """The colour at a ``share`` of the way along a scale."""
    position = share * (len(scale) - 1)
    below = min(int(position), len(scale) - 2)
    start = bytes.fromhex(scale[below][1:])
    end = bytes.fromhex(scale[below + 1][1:])
    mixed = (round(one + (two - one) * (position - below)) for one, two in zip(start, end, strict=True))
    return f"#{bytes(mixed).hex()}"


def shades(scale: Sequence[str], count: int) -> list[str]:
    """Colours from one end of a scale to the other."""
    return [blend(scale, step / max(count - 1, 1)) for step in range(count)]
