"""What the page asks a worker for. Each job calls one of probkit's own tools, and lays its answer out as plain data."""

import contextlib
import functools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from probkit.app.figures.cells import MOST_ROWS, Cells, Pinned, cells, change_text, remarks
from probkit.app.figures.charts import ChartView, chart_view, dice_view
from probkit.app.model.reading import Games, Source, study_in
from probkit.balance import comparing, tuning
from probkit.balance.findings import findings_in
from probkit.balance.survey import Survey, games_covered
from probkit.balance.targets import targets as test
from probkit.base.errors import InputError, gathered_warnings, warn
from probkit.charts.cases import WordedRows
from probkit.language import Words, capital
from probkit.report.exports import table_file
from probkit.report.grids import cell, notes_of
from probkit.study.model import Study
from probkit.study.overrides import changed_settings
from probkit.study.tables import Row
from probkit.tables.asking import ask, dice
from probkit.tables.frames import About, about_of, rows_of

_SEED = 0  # the tools' own, so that a simulated table agrees with its targets, and with its pinned self


class Question(NamedTuple):
    """A table with its options."""

    table: str
    options: tuple[tuple[str, Any], ...] = ()
    vary: str = ""
    simulate: str = ""


class View(NamedTuple):
    about: About
    rows: list[Row]
    cells: Cells
    notes: list[str]
    chart: ChartView | None = None


@functools.lru_cache(maxsize=4)
def _study(games: Games, source: Source) -> Study:
    with gathered_warnings(pass_on=False):  # the page shows these beside the text
        return study_in(source.text, games)


def _view(frame: pd.DataFrame, words: Words, pinned: Pinned | None = None) -> View:
    about = about_of(frame)
    rows = rows_of(frame)
    notes = [*remarks(about, rows, words), *notes_of(about, words)]
    return View(about, rows[:MOST_ROWS], cells(about, rows, words, pinned), notes)


@functools.lru_cache(maxsize=4)
def _answered(games: Games, source: Source, question: Question, lang: str) -> pd.DataFrame:
    common = {"lang": lang, "vary": question.vary or None, "simulate": question.simulate or None, "rng": _SEED}
    with gathered_warnings(pass_on=False):  # the table carries them
        return ask(question.table, _study(games, source), dict(question.options), common)


def table(
    games: Games,
    source: Source,
    pin: Source | None,
    question: Question,
    lang: str,
    column: str = "",
    held: Mapping[str, str] | None = None,
    since: Source | None = None,
) -> View:
    """Unless a ``column`` is chosen, the chart shows one that has moved: against the pin, or else ``since``."""
    words = Words(lang)
    frame = _answered(games, source, question, lang)
    about = about_of(frame)
    rows = rows_of(frame)
    pinned = Pinned()
    for message in about.warnings:
        warn(message)
    if pin and pin != source:
        try:
            pinned = Pinned(about.keys, rows_of(_answered(games, pin, question, lang)))
        except InputError as error:
            warn(words("app.pin_lacks", reason=error))
        new = sum(pinned.of(row) is None for row in rows)
        if pinned and new:
            warn(words("app.pin_new_rows", count=new))
        if not any(change_text(about, row, pinned.of(row), name, words) for row in rows for name in about.kinds):
            pinned = Pinned()
    earlier = pinned
    if since and not pinned and not column:
        with contextlib.suppress(InputError):
            earlier = Pinned(about.keys, rows_of(_answered(games, since, question, lang)))
    drawn = chart_view(WordedRows(about, rows, words), pinned, earlier, column, held or {})
    return _view(frame, words, pinned)._replace(chart=drawn)


def findings(games: Games, source: Source, lang: str) -> Iterator[list[Row]]:
    """The problems are found at once. Their cures take longer."""
    study = _study(games, source)
    survey = Survey(study, games_covered(None, study, study), Words(lang, typeset=True))
    yield rows_of(findings_in(survey, cures=False))
    yield rows_of(findings_in(survey))


def targets(games: Games, source: Source, lang: str) -> list[Row]:
    """Each target's row, with its figures as text."""
    if not (study := _study(games, source)).targets:
        return []
    about, words = about_of(frame := test(study, cures=False)), Words(lang)
    return [row | {name: cell(about, row, name, words) for name in ("value", "low", "high")} for row in rows_of(frame)]


def changes(games: Games, source: Source, pin: Source, lang: str) -> tuple[View, Cells]:
    """All that has moved, and the largest move in each column."""
    before, after, words = _study(games, pin), _study(games, source), Words(lang)
    view = _view(frame := comparing.compare(before, after), words)
    largest = cells(view.about, rows_of(frame.drop_duplicates(["table", "column"])), words)
    earlier = {game.name: game.settings.keys() for game in before.known_games}
    shared = [game.name for game in after.known_games if earlier.get(game.name) == game.settings.keys()]
    changed = [setting for game in shared for setting in changed_settings(after, game, before)]
    return view._replace(notes=[words("note.rules", rules=", ".join(changed))] * bool(changed) + view.notes), largest


def tune(games: Games, source: Source, vary: Sequence[str], lang: str) -> View:
    return _view(tuning.tune(_study(games, source), vary=vary), Words(lang))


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


class Download(NamedTuple):
    name: str
    content: bytes


def table_download(games: Games, source: Source, question: Question, kind: str, lang: str) -> Download:
    frame = _answered(games, source, question, lang)
    return Download(f"{question.table.replace(' ', '-')}.{kind}", table_file(frame, kind, Words(lang)))


def document(games: Games, source: Source, name: str, lang: str, folder: str) -> Download:
    """balance.html, balance.pdf or sheet.pdf, by way of a folder that the caller clears away."""
    from probkit.report.balance import write_report, write_sheet

    tempfile.tempdir = folder  # for the report's fonts too: a worker that is ended clears nothing away
    (write_sheet if name.startswith("sheet") else write_report)(_study(games, source), out=folder, lang=lang)
    return Download(name, (Path(folder) / name).read_bytes())
