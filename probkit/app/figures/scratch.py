"""The scratchpad's job: formulas side by side, apart from any study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.app.figures.cells import MOST_ROWS, cells
from probkit.app.figures.charts import dice_view
from probkit.app.figures.jobs import View
from probkit.app.model.reading import Games
from probkit.base.errors import InputError
from probkit.charts.cases import WordedRows
from probkit.language import Words, capital
from probkit.study.tables import Row
from probkit.tables.asking import dice
from probkit.tables.frames import About, about_of, rows_of


class Scratch(NamedTuple):
    view: View | None
    summaries: dict[str, str]  # by formula
    refusals: dict[str, str]


def scratch(games: Games, formulas: Sequence[str], column: str, lang: str) -> Scratch:
    """The formulas side by side. One that is refused leaves the others standing."""
    words = Words(lang)
    rows: list[Row] = []
    notes: list[str] = []
    summaries = {}
    refusals = {}
    for formula in formulas:
        try:
            frame = dice(formula, lang=lang)
            [summary] = rows_of(dice(formula, summary=True))
        except InputError as error:
            refusals[formula] = str(error)
            continue
        rows += rows_of(frame)
        notes += about_of(frame).notes
        summaries[formula] = words("app.summary", mean=words.number(summary["mean"]), sd=words.number(summary["sd"]))
    if not rows:
        return Scratch(None, summaries, refusals)
    rows = _on_one_scale(rows)
    about = About("dice", ("value", "expression"), {column: "chance"}, chart="values")
    drawn = dice_view(WordedRows(about, rows, words), column)
    wide: dict[int, Row] = {}
    for row in rows:
        wide.setdefault(row["value"], {"value": row["value"]})[f"{row['expression']} "] = row[column]
    sideways = replace(about, keys=("value",), kinds={f"{name} ": "chance" for name in summaries}, own=True)
    grid = cells(sideways, list(wide.values()), words)
    grid = grid._replace(header=[capital(about.label("value", words)), *summaries])
    return Scratch(View(about, [], grid, [*notes, *drawn.notes], drawn), summaries, refusals)


def _on_one_scale(rows: Sequence[Row]) -> list[Row]:
    """Every formula's chances at every value that any of them takes, and at the gaps between if they are few."""
    values = sorted({row["value"] for row in rows})
    scale = range(values[0], values[-1] + 1) if values[-1] - values[0] < MOST_ROWS else values
    known = {(row["expression"], row["value"]): row for row in rows}
    filled = []
    for formula in dict.fromkeys(row["expression"] for row in rows):
        at_most = 0.0
        above = 1.0
        for value in scale:
            gap = {"expression": formula, "value": value, "chance": 0.0, "at_least": above, "at_most": at_most}
            row = known.get((formula, value), gap)
            filled.append(row)
            at_most = row["at_most"]
            above = max(row["at_least"] - row["chance"], 0.0)
    return filled
