"""A chart's description as options for ECharts. A user's words go in as data, never as markup or code.

The page has room for one panel. Menus beside it choose the column, and a value for each key that it cannot show.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from probkit.app.figures.cells import Pinned, change_text
from probkit.base.errors import InputError, LimitError
from probkit.base.readers import fold
from probkit.charts import layouts
from probkit.charts.cases import WordedRows, number_in
from probkit.charts.describing import describe, keys_without_room, layout_of, usual_value
from probkit.charts.description import INK, Panel, Series
from probkit.charts.encounters import arranged
from probkit.language import capital
from probkit.report.grids import cell

TOGETHER = "*"  # in place of a column: the several that the table's usual chart shows together
Options = dict[str, Any]

_MOST_PLACES = 30  # before a key gets a menu
_MOST_POINTS = 16_000
_NAMED_PLACES = 16  # up to this many, each has its name on the axis
_NUMBERED_CELLS = 20  # along either side of a heat map that shows its figures
_SLIDER = {"type": "slider", "showDetail": False, "showDataShadow": False, "brushSelect": False}  # to zoom in on rows


class ChartView(NamedTuple):
    options: Options | None  # None if there is too much to draw
    columns: dict[str, str]  # what can be drawn, with labels
    column: str
    slices: dict[str, tuple[str, list[str], str]]  # keys for which there is no room: label, values, the one drawn
    notes: tuple[str, ...] = ()


def chart_view(table: WordedRows, pinned: Pinned, earlier: Pinned, column: str, held: Mapping[str, str]) -> ChartView:
    """``column`` and the values ``held`` are wishes: what the table lacks is passed over."""
    columns = {name: table.about.spoken(name, table.words) for name in table.about.of_kind("chance", "mean", "change")}
    if not table.rows or not columns:
        return ChartView(None, columns, "", {})
    table, notes = arranged(table)
    try:
        layout = layout_of(table)
        usual = layouts.first_columns(table, layout)
        if len(usual) > 1:
            label = table.words("app.outcomes") if layout.mark == "stacks" else ""
            columns = {TOGETHER: label or table.words.join(map(table.label, usual))} | columns
        if column not in columns:
            column = _opening_column(table, usual, earlier)
        if column != TOGETHER:
            layout = layout_of(table, [column])
        slices = {}
        shown = table
        for key in [*layout.panels, *keys_without_room(table, layout, _MOST_PLACES)]:
            values = {shown.name(row, [key]).short.replace("\n", " "): row[key] for row in shown.cases([key]).values()}
            as_typed = {fold(value): value for value in values.values()}
            value = values.get(held.get(key, ""), as_typed.get(fold(held.get(key, "")), usual_value(shown, key)))
            if len(values) > 1:
                slices[key] = table.label(key), list(values), next(text for text in values if values[text] == value)
            shown = shown.where(**{key: value})
        panel = layouts.filled(shown, layout).panels[0]
    except InputError:  # too many rows, or rows that no key tells apart
        return ChartView(None, columns, column if column in columns else "", {})
    return ChartView(_Renderer(shown, pinned, panel).options(), columns, column, slices, tuple(notes))


def described_view(table: WordedRows, *columns: str) -> ChartView:
    """The first panel of a table that has no menus."""
    try:
        chart = describe(table, *columns)
    except LimitError:
        return ChartView(None, {}, "", {})
    options = _Renderer(table, Pinned(), chart.panels[0]).options()
    if options:  # no menu says what the figures are
        options["yAxis"] |= {
            "name": capital(chart.panels[0].figure_axis),
            "nameTextStyle": {"align": "left"},
            "nameGap": 10,
        }
        options["grid"]["top"] += 12
    return ChartView(options, {}, "", {}, chart.notes)


def _opening_column(table: WordedRows, usual: Sequence[str], earlier: Pinned) -> str:
    """What the usual chart shows, unless only other columns have moved."""

    def has_moved(column: str) -> bool:
        return any(change_text(table.about, row, earlier.of(row), column, table.words) for row in table.rows)

    if earlier and not any(has_moved(column) for column in usual):
        candidates = [*layouts.default_columns(table), *table.about.of_kind("chance", "mean", "change")]
        for column in filter(has_moved, candidates):
            return column
    return TOGETHER if len(usual) > 1 else usual[0]


@dataclass(frozen=True)
class _Renderer:
    """The page is wide, so the places always run from left to right, except in a heat map."""

    table: WordedRows
    pinned: Pinned
    panel: Panel

    def options(self) -> Options | None:
        panel = self.panel
        if len(panel.places) * len(panel.series) > _MOST_POINTS:
            return None
        if panel.mark == "heat":
            return self._heat()
        marks: list[Options] = []
        for series in panel.series:
            if not series.values:
                marks += self._band(series)
                continue
            now = self._mark(series) | {"data": [self._point(series, at) for at in range(len(panel.places))]}
            marks += [self._pinned_mark(series), now] if self.pinned else [now]
        options = self._axes([place.short for place in panel.places], panel.place_axis, marks)
        if panel.mark == "stacks":
            options["yAxis"]["max"] = 100
        if len(panel.places) > _MOST_PLACES and not panel.positions:
            options["grid"]["bottom"] += 24
            options["dataZoom"] = [_SLIDER | {"xAxisIndex": 0, "height": 16, "bottom": 8}]
        return options

    def _scaled(self, figure: float) -> float | None:
        if not math.isfinite(figure):
            return None
        return figure if self.panel.kind == "mean" else 100 * figure

    def _before(self, series: Series, at: int) -> float:
        """The figure under the pinned rules. A series that is no column is what the others leave of a stack."""
        if not series.column:
            return 1 - sum(self._before(other, at) for other in self.panel.series if other.column)
        row = series.rows[at]
        return number_in(row and self.pinned.of(row), series.column)

    def _point(self, series: Series, at: int) -> Options:
        """A value with what its tooltip says: see ``tip`` in plot.js."""
        about = self.table.about
        words = self.table.words
        point: Options = {"value": self._scaled(series.values[at])}
        row = series.rows[at] if series.rows else None
        if row is not None:
            figure = cell(about, row, series.column, words)
            change = change_text(about, row, self.pinned.of(row), series.column, words)
            point["tip"] = [self.panel.places[at].full, series.name.full, f"{figure}  ({change})" if change else figure]
        return point

    def _mark(self, series: Series) -> Options:
        forms: dict[str, Options] = {
            "lines": {"type": "line", "connectNulls": True, "showSymbol": len(series.values) <= 40, "symbolSize": 5},
            "dots": {"type": "scatter", "symbolSize": 10, "itemStyle": {"opacity": 1}},
            "bars": {"type": "bar", "barMaxWidth": 70},
            "stacks": {"type": "bar", "barMaxWidth": 90, "stack": "now"},
        }
        figures = zip(*(one.values for one in self.panel.series if one.values), strict=True)
        if all(sum(map(math.isfinite, at_a_place)) <= 1 for at_a_place in figures) and not self.pinned:
            forms["bars"]["stack"] = "now"  # each place has one bar, which then stands over its name
        return forms[self.panel.mark] | {"name": series.name.full, "color": series.colour}

    def _band(self, series: Series) -> list[Options]:
        """A bar that stands on an unseen one."""
        bar: Options = {
            "type": "bar",
            "stack": "band",
            "stackStrategy": "all",
            "barMaxWidth": 24,
            "name": series.name.full,
        }
        lows = [{"value": self._scaled(low), "itemStyle": {"opacity": 0}} for low, _ in series.ranges]
        widths = [self._scaled(high - low) for low, high in series.ranges]
        return [bar | {"color": series.colour, "data": data} for data in (lows, widths)]

    def _pinned_mark(self, series: Series) -> Options:
        """Fainter or narrower, beside today's."""
        forms: dict[str, Options] = {
            "lines": {"lineStyle": {"type": "dashed", "width": 1.5}, "showSymbol": False},
            "dots": {"itemStyle": {"opacity": 0.3}},
            "bars": {"itemStyle": {"opacity": 0.35}, "barMaxWidth": 18, "barGap": "8%"},
            "stacks": {"stack": "pinned", "barWidth": "16%", "barMaxWidth": 14, "barGap": "12%"},
        }
        figures = [self._scaled(self._before(series, at)) for at in range(len(series.values))]
        return self._mark(series) | forms[self.panel.mark] | {"data": figures}

    def _axes(self, places: Sequence[str], axis: str, marks: Sequence[Options]) -> Options:
        names = list(dict.fromkeys(mark["name"] for mark in marks))
        has_legend = len(names) > 1
        each_named = len(places) <= _NAMED_PLACES
        unit = "number" if self.panel.kind == "mean" else self.table.words("format.percent", value="{value}")
        if self.panel.kind == "change":
            unit = self.table.words("report.short_points", value="{value}")
        legend = {"show": has_legend, "data": names, "top": 0, "itemWidth": 14, "itemHeight": 10, "itemGap": 8}
        pointer = {"type": "line" if self.panel.mark == "lines" else "shadow"}
        ticks: Options = {"hideOverlap": True, "textMargin": 0, "lineHeight": 13, "fontSize": 10.5}
        are_slanted = _NAMED_PLACES < len(places) <= _MOST_PLACES and len(max(places, key=len)) > 7
        if are_slanted:
            ticks |= {"interval": 0, "rotate": 60, "width": 70, "overflow": "truncate", "hideOverlap": False}
        return {
            "animation": False,
            "textStyle": {"color": INK, "fontFamily": "Roboto, Thai, sans-serif"},
            "grid": {
                "left": 8,
                "right": 12,
                "top": 44 if has_legend else 14,
                "bottom": 0 if are_slanted else 26,
                "containLabel": True,
            },
            "legend": legend | {"itemStyle": {"opacity": 1}},
            "tooltip": {"trigger": "axis", "confine": True, "formatter": "tip", "axisPointer": pointer},
            "xAxis": {
                "type": "category",
                "data": list(places),
                "name": "" if are_slanted else capital(axis),
                "nameLocation": "middle",
                "nameGap": 38 if each_named and any(len(place) > 4 for place in places) else 26,
                "axisLabel": ticks | ({"interval": 0, "formatter": "place"} if each_named else {}),
            },
            "yAxis": {"type": "value", "axisLabel": {"formatter": unit}},
            "series": [mark | {"emphasis": {"disabled": True}} for mark in marks],
        }

    def _heat(self) -> Options:
        """Where the figures have moved since they were pinned, its colours and numbers show the change."""
        panel = self.panel
        words = self.table.words
        figures = {}
        changes = {}
        for column, series in enumerate(panel.series):
            for line, figure in enumerate(series.values):
                figures[column, line] = self._scaled(figure)
                changes[column, line] = self._scaled(figure - self._before(series, line))
        has_moved = any(abs(change or 0) > 1e-9 for change in changes.values())
        drawn = {at: figure for at, figure in (changes if has_moved else figures).items() if figure is not None}

        cells = []
        for (column, line), figure in drawn.items():
            short = words.number(figure, 1 if panel.kind == "mean" else 0, sign=has_moved)
            cells.append(self._point(panel.series[column], line) | {"value": [column, line, figure], "short": short})
        numbers = {"show": max(len(panel.places), len(panel.series)) <= _NUMBERED_CELLS, "formatter": "short"}
        mark = {"type": "heatmap", "name": "", "data": cells, "label": numbers | {"fontSize": 10}}

        options = self._axes([series.name.short for series in panel.series], panel.series_axis, [mark])
        options["tooltip"]["trigger"] = "item"
        options["grid"] |= {"left": 24, "top": 22}
        options["title"] = {"text": words("app.heat_change") if has_moved else "", "right": 8, "top": 0, "padding": 2}
        options["title"]["textStyle"] = {"fontSize": 12, "fontWeight": "normal"}
        options["yAxis"] = {"type": "category", "data": [place.short for place in panel.places], "inverse": True}
        options["yAxis"] |= {"name": capital(panel.place_axis), "nameLocation": "start", "nameGap": 8}
        options["yAxis"]["axisLabel"] = {"fontSize": 11, "hideOverlap": True, "textMargin": 1}
        if len(panel.places) > _MOST_PLACES:
            options["grid"]["right"] += 24
            options["dataZoom"] = [_SLIDER | {"yAxisIndex": 0, "width": 16, "right": 8}]
        options["visualMap"] = _colour_scale(list(drawn.values()) or [0.0], has_moved)
        return options


def _colour_scale(figures: Sequence[float], are_changes: bool) -> Options:
    if are_changes:
        high = max(map(abs, figures))
        return {"show": False, "min": -high, "max": high, "inRange": {"color": ("#e8963a", "#ffffff", "#4f9bcd")}}
    high = max(*figures, min(figures) + 1e-9)
    return {"show": False, "min": min(figures), "max": high, "inRange": {"color": ("#f3f8fc", "#4f9bcd")}}
