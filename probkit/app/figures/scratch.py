"""The scratchpad's job: formulas side by side, apart from any study."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from probkit.anydice_language import looks_like_a_program
from probkit.app.figures.cells import MOST_ROWS, cells
from probkit.app.figures.charts import described_view
from probkit.app.figures.jobs import SEED, View
from probkit.app.model.changes import unused_name
from probkit.app.model.reading import Games
from probkit.base.errors import InputError, message_of, warn
from probkit.charts.cases import WordedRows
from probkit.language import Words, capital
from probkit.report.grids import notes_of
from probkit.study.tables import Row
from probkit.tables.anydice import anydice
from probkit.tables.asking import ask
from probkit.tables.frames import ENDS, About, about_of, rows_of


class Scratch(NamedTuple):
    view: View | None
    summaries: dict[str, str]  # by formula
    refusals: dict[str, str]


def scratch(games: Games, formulas: Sequence[str], column: str, simulate: str, lang: str) -> Scratch:
    """One that is refused leaves the others standing. An AnyDice program gives a line for each of its outputs."""
    words = Words(lang)
    rows: list[Row] = []
    notes: list[str] = []
    summaries = {}
    refusals: dict[str, str] = {}
    for formula in formulas:
        try:
            frame = _odds(formula, simulate, lang)
        except InputError as error:
            refusals[formula] = message_of(error)
            continue
        taken = {row["expression"] for row in rows}
        own = [
            row | {"expression": unused_name(row["expression"], taken)} if row["expression"] in taken else row
            for row in rows_of(frame)
        ]
        rows += own
        notes += notes_of(about_of(frame), words)
        summaries[formula] = _summary(own, "≈" if about_of(frame).trials else "", words)
    if not rows:
        return Scratch(None, summaries, refusals)
    rows = _on_one_scale(rows)
    names = dict.fromkeys(row["expression"] for row in rows)
    about = About("dice", ("value", "expression"), {column: "chance"}, chart="values")
    drawn = described_view(WordedRows(about, rows, words), column)
    wide: dict[int, Row] = {}
    for row in rows:
        line = wide.setdefault(row["value"], {"value": row["value"]})
        line |= {f"{row['expression']} {end}": row[column + end] for end in ("", *ENDS) if column + end in row}
    sideways = replace(about, keys=("value",), kinds={f"{name} ": "chance" for name in names}, own=True)
    grid = cells(sideways, list(wide.values()), words)
    grid = grid._replace(header=[capital(about.label("value", words)), *names])
    return Scratch(View(about, [], grid, [*dict.fromkeys(notes), *drawn.notes], drawn), summaries, refusals)


def _odds(formula: str, simulate: str, lang: str) -> pd.DataFrame:
    try:
        return ask("dice", None, {"expression": [formula]}, {"lang": lang, "simulate": simulate or None, "rng": SEED})
    except InputError:
        if not looks_like_a_program(formula):
            raise
    if simulate:
        warn("an AnyDice program is always worked out exactly.")
    return anydice(formula)


def _summary(rows: Sequence[Row], roughly: str, words: Words) -> str:
    """A line for each expression."""
    lines = {}
    for name, group in itertools.groupby(rows, lambda row: row["expression"]):
        chances = {row["value"]: row["chance"] for row in group}
        mean = sum(value * chance for value, chance in chances.items())
        variance = sum((value - mean) ** 2 * chance for value, chance in chances.items())
        figures = {"mean": mean, "sd": math.sqrt(variance)}
        lines[name] = words("app.summary", **{key: roughly + words.number(one) for key, one in figures.items()})
    return "\n".join(line if len(lines) == 1 else f"{name}: {line}" for name, line in lines.items())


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
