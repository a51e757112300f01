"""Any table as options for ECharts, from its declaration. A user's words go in as data, never as markup or code."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from probkit.app.figures.cells import Pinned, change_text
from probkit.language import Words, capital
from probkit.report.grids import cell
from probkit.study.tables import Row
from probkit.tables.frames import About
from probkit.tables.phrases import case_text, key_text

OUTCOMES = "*"  # in place of a column: all the outcomes, stacked
Options = dict[str, Any]

_SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#b64a00", "#6b5b95", "#5f6875")  # as in the report
_BAD_TO_GOOD = ("#7a2e00", "#e8963a", "#eee6cf", "#7fb8dc", "#17548a")
_LIGHT_TO_DARK = ("#dbe9f4", "#7fb8dc", "#17548a")
_RAINBOW = ("#b64a00", "#e69f00", "#009e73", "#56b4e9", "#17548a")  # for more lines than there are colours
_INK = "#1d2430"
_MOST_STACKS = 30
_MOST_SERIES = 14
_MOST_PLACES = 2_000  # along the axis
_ALL_PLACES = 16  # up to this many, each has its label
_MOST_CELLS = 2_500


class Chart(NamedTuple):
    options: Options | None  # None if there is too much to draw
    columns: dict[str, str]  # what can be drawn, with labels
    column: str
    slices: dict[str, tuple[str, list[str], str]]  # keys for which there is no room: label, values, the one drawn


@dataclass(frozen=True)
class _Data:
    about: About
    rows: Sequence[Row]
    pinned: Pinned
    words: Words

    def text(self, key: str | None, row: Row) -> str:
        return key_text(self.about, key, row[key], self.words) if key else ""

    def values(self, key: str | None) -> list[str]:
        numeric = key and self.numeric(key)
        rows = sorted(self.rows, key=lambda row: row[str(key)]) if numeric else self.rows
        return list(dict.fromkeys(self.text(key, row) for row in rows))

    def numeric(self, key: str) -> bool:
        return all(type(row[key]) in (int, float) for row in self.rows)

    def label(self, name: str | None) -> str:
        return self.about.label(name, self.words).replace("_", " ") if name else ""

    def scaled(self, row: Row | None, column: str) -> float | None:
        figure = math.nan if row is None or row.get(column) is None else float(row[column])
        return None if math.isnan(figure) else figure if self.about.kinds[column] == "mean" else 100 * figure

    def point(self, row: Row | None, column: str, name: str, heading: str) -> Options:
        """A value with what its tooltip says: see ``tip`` in plot.js."""
        if row is None:
            return {"value": None}
        change = change_text(self.about, row, self.pinned.of(row), column, self.words)
        figure = cell(self.about, row, column, self.words) + (f"  ({change})" if change else "")
        return {"value": self.scaled(row, column), "tip": [heading, name, figure]}

    def case(self, keys: Sequence[str | None], row: Row) -> str:
        return " · ".join(case_text(self.about, key, row, self.words) for key in keys if key)


def chart(about: About, rows: Sequence[Row], pinned: Pinned, words: Words, column: str, at: Mapping[str, str]) -> Chart:
    """``column`` and the values ``at`` which other keys are held are wishes: what the table lacks is passed over."""
    data = _Data(about, rows, pinned, words)
    outcomes, keys = _outcomes(about, rows), _telling_keys(data)
    figures = about.of_kind("chance", "mean", "change")
    columns = ({OUTCOMES: words("app.outcomes")} if outcomes else {}) | {name: data.label(name) for name in figures}
    if not rows or not figures:
        return Chart(None, columns, "", {})
    if column not in columns:
        column = first_column(about, rows, pinned, words)
    room = len(keys) if column == OUTCOMES and len(rows) <= _MOST_STACKS else 1 if column == OUTCOMES else 2
    slices = {}
    for key in keys[room:]:
        values = data.values(key)
        chosen = at[key] if at.get(key) in values else values[len(values) // 2 if data.numeric(key) else 0]
        slices[key] = data.label(key), values, chosen
        data = _Data(about, [row for row in data.rows if data.text(key, row) == chosen], pinned, words)
    if column == OUTCOMES:
        drawn = [key for key in about.keys if key in keys[:room]]
        return Chart(
            _stacks(data, drawn, outcomes) if len(data.rows) <= _MOST_PLACES else None, columns, column, slices
        )
    along, by = (*keys, None, None)[:2]
    return Chart(_one_column(data, column, along, by), columns, column, slices)


def _outcomes(about: About, rows: Sequence[Row]) -> list[str]:
    """The declared outcomes; or else the first columns, if their chances add up to 1 in every row."""
    if len(about.ranked) > 1 and all(name in about.kinds for name in about.ranked):
        return list(about.ranked)
    chances = about.of_kind("chance")
    for count in range(3, len(chances) + 1):
        if all(abs(sum(row[name] for name in chances[:count]) - 1) < 1e-9 for row in rows):
            return chances[:count]
    return []


def first_column(about: About, rows: Sequence[Row], earlier: Pinned, words: Words) -> str:
    """The outcomes if there is room for them, or else one figure: one that has moved, and is not flat."""
    figures, outcomes = about.of_kind("chance", "mean", "change"), _outcomes(about, rows)
    moved = [name for name in figures if any(change_text(about, row, earlier.of(row), name, words) for row in rows)]
    if outcomes and len(rows) <= _MOST_STACKS and (not moved or set(moved) & set(outcomes)):
        return OUTCOMES
    ordered = sorted(moved or figures, key=lambda name: len(outcomes) > 3 and name in outcomes)
    return next((name for name in ordered if len({row[name] for row in rows}) > 1), ordered[0] if ordered else "")


def _telling_keys(data: _Data) -> list[str]:
    """The keys that tell the rows apart. The one for the axis comes first: a scale of numbers, or else the longest."""
    counts = {key: len({row[key] for row in data.rows}) for key in data.about.keys}
    ordered = sorted(counts, key=lambda key: (not (counts[key] > 3 and data.numeric(key)), -counts[key]))
    keys: list[str] = []
    for key in ordered:
        before, after = ({tuple(row[name] for name in names) for row in data.rows} for names in (keys, [*keys, key]))
        keys += [key] if len(after) > len(before) else []
    return keys or ordered[:1]


def _frame(data: _Data, places: Sequence[str], along: str, percent: bool, series: list[Options]) -> Options:
    named = list(dict.fromkeys(one["name"] for one in series))
    unit = data.words("format.percent", value="{value}") if percent else None
    return {
        "animation": False,
        "textStyle": {"color": _INK, "fontFamily": "Roboto, Thai, sans-serif"},
        "grid": {"left": 8, "right": 12, "top": 44 if len(named) > 1 else 14, "bottom": 26, "containLabel": True},
        "legend": {"show": len(named) > 1, "data": named, "top": 0, "itemWidth": 14, "itemHeight": 10, "itemGap": 8}
        | {"itemStyle": {"opacity": 1}},
        "tooltip": {"trigger": "axis", "confine": True, "formatter": "tip"}
        | {"axisPointer": {"type": "shadow" if series[0]["type"] == "bar" else "line"}},
        "xAxis": {
            "type": "category",
            "data": list(places),
            "name": capital(along),
            "nameLocation": "middle",
            "nameGap": 38 if len(places) <= _ALL_PLACES and any(len(place) > 4 for place in places) else 26,
            "axisLabel": {"hideOverlap": True, "textMargin": 0, "lineHeight": 13, "fontSize": 10.5}
            | ({"interval": 0, "formatter": "place"} if len(places) <= _ALL_PLACES else {}),
        },
        "yAxis": {"type": "value", "axisLabel": {"formatter": unit} if unit else {"formatter": "number"}},
        "series": [one | {"emphasis": {"disabled": True}} for one in series],
    }


def _blend(scale: Sequence[str], share: float) -> str:
    position = share * (len(scale) - 1)
    low = min(int(position), len(scale) - 2)
    ends = zip(*(bytes.fromhex(colour[1:]) for colour in scale[low : low + 2]), strict=True)
    return "#" + bytes(round(one + (two - one) * (position - low)) for one, two in ends).hex()


def _stacks(data: _Data, keys: Sequence[str], outcomes: Sequence[str]) -> Options:
    """A bar for each row. The pinned one stands narrow beside it."""
    scale = _BAD_TO_GOOD if data.about.ranked or len(outcomes) == len(_BAD_TO_GOOD) else _LIGHT_TO_DARK
    now, before = [], []
    for rank, column in enumerate(outcomes):
        bar = {"type": "bar", "name": data.label(column), "color": _blend(scale, rank / (len(outcomes) - 1))}
        points = [data.point(row, column, data.label(column), data.case(keys, row)) for row in data.rows]
        now.append(bar | {"stack": "now", "data": points, "barMaxWidth": 90})
        old = [data.scaled(data.pinned.of(row), column) for row in data.rows]
        before.append(bar | {"stack": "pinned", "data": old, "barWidth": "16%", "barMaxWidth": 14, "barGap": "12%"})
    places = [" · ".join(data.text(key, row) for key in keys) for row in data.rows]
    options = _frame(data, places, " · ".join(map(data.label, keys)), True, [*(before if data.pinned else ()), *now])
    options["yAxis"]["max"] = 100
    return options


def _one_column(data: _Data, column: str, along: str | None, by: str | None) -> Options | None:
    places, groups = data.values(along), data.values(by)
    lines = bool(along) and data.numeric(str(along)) and len(places) > 3
    if along and by and len(groups) > (_MOST_SERIES if lines else len(_SERIES)):
        return _heat(data, column, along, by) if len(places) * len(groups) <= _MOST_CELLS else None
    if len(places) > _MOST_PLACES:
        return None
    found = {(data.text(by, row), data.text(along, row)): row for row in data.rows}
    series: list[Options] = []
    for position, group in enumerate(groups):
        rows = [found.get((group, place)) for place in places]
        name = group if by == "expression" else data.case([by], next(filter(None, rows))) or data.label(column)
        colour = _SERIES[position] if len(groups) <= len(_SERIES) else _blend(_RAINBOW, position / (len(groups) - 1))
        mark = {"name": name, "color": colour} | ({"type": "line"} if lines else {"type": "bar", "barMaxWidth": 70})
        if data.pinned:
            old = [data.scaled(row and data.pinned.of(row), column) for row in rows]
            dashed = {"lineStyle": {"type": "dashed", "width": 1.5}, "symbol": "none"}
            faint = {"itemStyle": {"opacity": 0.35}, "barMaxWidth": 18, "barGap": "8%"}
            series.append(mark | (dashed if lines else faint) | {"data": old})
        points = [data.point(row, column, name, data.case([along], row) if row else "") for row in rows]
        series.insert(
            position if lines else len(series),
            mark | {"data": points, "showSymbol": len(places) <= 40, "symbolSize": 5},
        )
    return _frame(data, places, data.label(along), data.about.kinds[column] != "mean", series)


def _heat(data: _Data, column: str, across: str, down: str) -> Options:
    """A matrix. Where the figures have moved since they were pinned, its colours and numbers show the change."""
    columns, lines = data.values(across), data.values(down)
    figures = [data.scaled(row, column) for row in data.rows]
    before = [data.scaled(data.pinned.of(row), column) for row in data.rows]
    changes = [None if None in pair else pair[0] - pair[1] for pair in zip(figures, before, strict=True)]  # type: ignore[operator]
    moved = any(abs(change or 0) > 1e-9 for change in changes)
    drawn = changes if moved else figures
    known = [figure for figure in drawn if figure is not None] or [0.0]
    low, high = (-max(map(abs, known)), max(map(abs, known))) if moved else (min(known), max(known))
    digits = 1 if data.about.kinds[column] == "mean" else 0
    cells = [
        data.point(row, column, data.label(column), data.case([down, across], row))
        | {"value": [columns.index(data.text(across, row)), lines.index(data.text(down, row)), figure]}
        | {"short": data.words.number(figure, digits, sign=moved)}
        for row, figure in zip(data.rows, drawn, strict=True)
        if figure is not None
    ]
    label = {"show": len(columns) <= 20 and len(lines) <= 20, "fontSize": 10, "formatter": "short"}
    options = _frame(data, columns, data.label(across), False, [{"type": "heatmap", "name": "", "data": cells}])
    options["series"][0]["label"] = label
    options["tooltip"]["trigger"] = "item"
    options["grid"] |= {"left": 24, "top": 22}
    options["title"] = {"text": data.words("app.heat_change") if moved else "", "right": 8, "top": 0, "padding": 2}
    options["title"]["textStyle"] = {"fontSize": 12, "fontWeight": "normal"}
    options["yAxis"] = {"type": "category", "data": lines, "inverse": True, "axisLabel": {"fontSize": 11}}
    options["yAxis"] |= {"name": capital(data.label(down)), "nameLocation": "start", "nameGap": 8}
    colours = ("#e8963a", "#ffffff", "#4f9bcd") if moved else ("#f3f8fc", "#4f9bcd")
    options["visualMap"] = {"show": False, "min": low, "max": max(high, low + 1e-9), "inRange": {"color": colours}}
    return options
