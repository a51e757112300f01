"""A chart's description as a matplotlib figure.

Panels are placed in inches, by measured text, which is several times faster than automatic layout.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from probkit.base.text import printable
from probkit.charts import marks
from probkit.charts.description import BETWEEN_KEYS, GREY, Chart, Panel
from probkit.charts.fonts import fallback_fonts, packaged_fonts
from probkit.charts.theme import WIDTH, shortened, theme, width_of
from probkit.language import Words

# In inches.
_MARGIN = 0.25
_WIDEST_NAME = 2.5
_LINE = 0.17  # of text

Legend = dict[str, Artist]


def picture(ax: Axes, kind: str) -> bytes:
    """The whole figure as a file's content. The same chart gives the same bytes."""
    stream = io.BytesIO()
    figure = ax.get_figure(root=True)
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


def draw(chart: Chart, words: Words, host: Axes | None = None) -> Axes:
    """The first panel of a new figure; or the caller's axes ``host``, with the chart inside."""
    text = _all_text(chart, words)
    with theme([*packaged_fonts(text), *fallback_fonts(text)]):
        if not chart.panels:
            ax = host or _figure(chart, 0.9).add_axes((0.1, 0, 0.8, 0.5), axes_class=_Shown)
            ax.text(0, 0.5, words("chart.empty"))
            ax.set_axis_off()
            return ax
        axes = _placed(chart, words, host)
        for ax, panel in zip(axes, chart.panels, strict=True):
            marks.draw(ax, panel, chart, words)
    return host or axes[0]


def _all_text(chart: Chart, words: Words) -> str:
    texts = [chart.title, *chart.notes, words("chart.empty"), words("report.short_points", value="")]
    texts.append(words("chart.deepest", figure=""))
    for panel in chart.panels:
        texts += [panel.title, panel.figure_axis, panel.place_axis, panel.series_axis]
        texts += [place.full for place in panel.places]
        texts += [series.name.full for series in panel.series]
    return "".join(texts)


def _placed(chart: Chart, words: Words, host: Axes | None) -> list[Axes]:
    """Empty axes for each panel, with everything around them: titles, the names of the rows, legend and notes."""
    first = chart.panels[0]
    count = len(chart.panels)
    names, side = _row_names(first)
    left = 0.6
    if names:
        left = max(map(width_of, sorted(names.values(), key=len)[-6:])) + 0.2
    if side or (first.positions and not first.title):
        left += 0.2
    gap = 0.6 if first.positions else 0.42
    across = side_by_side(chart.panels)
    width = (WIDTH - left - _MARGIN - gap * (across - 1)) / across

    titles = [_title(panel, words) for panel in chart.panels]
    legend = _legend(chart.panels)
    legend_columns = _legend_columns(legend)
    top = 0.4 if chart.title else 0.08
    head = top + (0.2 * math.ceil(len(legend) / legend_columns) + 0.08 if legend else 0)
    above = 0.27 if any(titles) else 0.05
    height = max(marks.height_of(panel, count) for panel in chart.panels)
    below = max(marks.room_below(panel, width) for panel in chart.panels)
    pitch = above + height + below
    tall = head + math.ceil(count / across) * pitch + _LINE * len(_note(chart).splitlines())

    figure = None if host else _figure(chart, tall)
    axes = []
    for position, title in enumerate(titles):
        line, column = divmod(position, across)
        bottom = tall - head - (line + 1) * pitch + below
        box = ((left + column * (width + gap)) / WIDTH, bottom / tall, width / WIDTH, height / tall)
        ax = figure.add_axes(box, axes_class=_Shown) if figure else _inside(host, box, count)
        ax.set_title(shortened(title, width + gap / 2, bold=True))
        if names:
            shown = names if column == 0 else {}
            ax.set_yticks(list(shown), list(shown.values()))
            edge = len(first.places) / len(names) / 2  # half the room of a name
            ax.set_ylim(len(first.places) - 1 + edge, -edge)
        if side and column == 0:
            ax.set_ylabel(shortened(side, height + 0.4))
        axes.append(ax)
    if figure:
        _add_legend(figure, legend, ncols=legend_columns, loc="upper left", bbox_to_anchor=(0, 1 - top / tall))
    elif host:
        _add_legend(host, legend, ncols=legend_columns, loc="lower left", bbox_to_anchor=(0, 1))
    return axes


def _figure(chart: Chart, tall: float) -> Figure:
    figure = Figure((WIDTH, tall))
    if chart.title:
        figure.text(0.012, 1 - 0.1 / tall, printable(chart.title), size=11, weight="bold", va="top")
    if chart.notes:
        figure.text(0.012, 0.07 / tall, _note(chart), size=7.5, color=GREY, va="bottom")
    return figure


def _note(chart: Chart) -> str:
    return textwrap.fill(printable(" ".join(chart.notes)), 115)


def _inside(host: Axes | None, box: tuple[float, float, float, float], count: int) -> Axes:
    assert host
    if count == 1:
        return host
    host.set_axis_off()
    return host.inset_axes(box)


def _title(panel: Panel, words: Words) -> str:
    """A heat map has no axis of figures, so its title says what they are."""
    if panel.mark != "heat":
        return panel.title
    title = panel.title or panel.figure_axis
    if not title.endswith(panel.figure_axis):
        title += f": {panel.figure_axis}"
    if panel.kind == "mean":
        return title
    return words("chart.in_percent" if panel.kind == "chance" else "report.in_points", what=title)


def _row_names(panel: Panel) -> tuple[dict[int, str], str]:
    """By row. Also what they are, if the names do not say so themselves."""
    if panel.positions:
        return {}, ""
    places = {row: panel.places[row] for row in marks.named_rows(panel)}
    say_the_axis = all(place.full == f"{panel.place_axis} {place.short}" for place in places.values())
    are_words = say_the_axis and all(place.short[:1].isalpha() for place in places.values())
    is_clear = len(places) > (1 if are_words else 3)
    if (panel.mark == "heat" or say_the_axis) and is_clear and BETWEEN_KEYS not in panel.place_axis:
        return {row: _fitted(place.short.replace("\n", " ")) for row, place in places.items()}, panel.place_axis
    return {row: _fitted(place.full) for row, place in places.items()}, ""


def _fitted(name: str) -> str:
    """Each line, and each key's part of a long line, is shortened alone, so that none hides the next."""
    lines = []
    for line in name.split("\n"):
        parts = line.split(BETWEEN_KEYS) if len(line) > 42 else [line]
        lines.append(BETWEEN_KEYS.join(shortened(part, _WIDEST_NAME / len(parts)) for part in parts))
    return "\n".join(lines)


def side_by_side(panels: Sequence[Panel]) -> int:
    if panels[0].mark == "heat":
        most = 2 if max(len(panel.series) for panel in panels) <= 5 else 1
    elif panels[0].mark == "dots":
        most = 5
    else:
        most = 3 if len(panels) % 3 == 0 else 2
    return min(most, len(panels))


def _legend(panels: Sequence[Panel]) -> Legend:
    """A series that is alone in its panel needs no entry, if the panel says what it is."""
    legend = {}
    for panel in panels:
        for position, series in enumerate(panel.series):
            if panel.mark != "heat" and (len(panel.series) > 1 or series.name.full != panel.figure_axis):
                legend[series.name.full] = marks.legend_key(panel, series, position)
    return legend


def _legend_columns(legend: Legend) -> int:
    widths = [width_of(_fitted(name)) + 0.45 for name in legend]
    if sum(widths) < WIDTH - 0.2:
        return max(len(widths), 1)
    return max(int((WIDTH - 0.2) / max(widths)), 1)


def _add_legend(owner: Figure | Axes, legend: Legend, **place: Any) -> None:
    if not legend:
        return
    blanks = [" "] * len(legend)  # matplotlib would drop a name that starts with "_"
    drawn = owner.legend(list(legend.values()), blanks, **place)
    for text, name in zip(drawn.get_texts(), legend, strict=True):
        text.set_text(_fitted(name))
