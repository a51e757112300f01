"""What the page asks a worker for: tables and documents. A job calls probkit's own tools, and gives plain data."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from probkit.app.figures.cells import MOST_ROWS, Cells, Pinned, cells, change_text, remarks
from probkit.app.figures.charts import ChartView, chart_view, described_view
from probkit.app.model.changes import trials_in_study
from probkit.app.model.reading import Games, Source, study_in
from probkit.app.model.suggestions import option_values
from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, located, message_of, warn
from probkit.base.readers import split, whole
from probkit.charts.cases import WordedRows
from probkit.engine.running.method import SIMULATE
from probkit.language import Words
from probkit.report.exports import table_file
from probkit.report.grids import notes_of
from probkit.study.model import Study
from probkit.study.tables import Row
from probkit.tables.asking import ask
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, about_of, rows_of

SEED = 0  # the tools' own, so that a simulated table agrees with its targets, and with its pinned self
_FIRST_TRIALS = 1_000  # of a rough look. Each further one has ten times as many.
_KEPT_TABLES = 6
_kept: dict[object, pd.DataFrame] = {}  # the last that were worked out in full


class Question(NamedTuple):
    """A table with its options."""

    table: str
    options: tuple[tuple[str, Any], ...] = ()
    vary: str = ""
    simulate: str = ""
    seed: int = SEED

    @property
    def is_trace(self) -> bool:
        """Whether it asks for one trial in words."""
        return ("trace", True) in self.options


class View(NamedTuple):
    about: About
    rows: list[Row]
    cells: Cells
    notes: list[str]
    chart: ChartView | None = None


def _worked_out(games: Games, source: Source, question: Question, lang: str) -> pd.DataFrame:
    common = {"lang": lang, "vary": question.vary or None, "simulate": question.simulate or None, "rng": SEED}
    if question.is_trace:
        common = {"lang": lang, "rng": question.seed}
    with gathered_warnings(pass_on=False):  # the table carries them
        return ask(question.table, study_in(source.text, games), dict(question.options), common)


def _answered(games: Games, source: Source, question: Question, lang: str) -> pd.DataFrame:
    key = games, source, question, lang
    _kept[key] = _kept.pop(key) if key in _kept else _worked_out(*key)
    if len(_kept) > _KEPT_TABLES:
        del _kept[next(iter(_kept))]
    return _kept[key]


class Drawing(NamedTuple):
    """Unless a ``column`` is chosen, the chart shows one that has moved: against the pin, or else ``since``."""

    pin: Source | None = None
    column: str = ""
    held: Mapping[str, str] = {}
    since: Source | None = None


def table(games: Games, source: Source, question: Question, drawing: Drawing, lang: str) -> Generator[View, None, View]:
    """One that is simulated first gives rough looks."""
    is_known = (games, source, question, lang) in _kept
    for rough in () if is_known else _rough_questions(study_in(source.text, games), question):
        with gathered_warnings(pass_on=False):  # they come with the answer
            look = _view(functools.partial(_worked_out, games, question=rough, lang=lang), source, drawing, lang)
        yield look
    return _view(functools.partial(_answered, games, question=question, lang=lang), source, drawing, lang)


def trace(games: Games, source: Source, question: Question, lang: str) -> str:
    return "\n".join(_worked_out(games, source, question, lang)["trace"])


def _rough_questions(study: Study, question: Question) -> Iterator[Question]:
    """With ever more trials. Where turns are played, a row takes long even with few, so the first comes alone."""
    asked = table_named(question.table, study)
    trials = _trials(study, question)
    given = dict(question.options)
    inputs = [option.name for option in asked.options if option.form == "many"]
    values = {name: given.get(name) or option_values(asked, name, study) for name in inputs}
    if trials and asked.trace and any(len(own) > 1 for own in values.values()):
        first_row = given | {name: tuple(own[:1]) for name, own in values.items()}
        yield question._replace(options=tuple(first_row.items()), simulate=str(min(trials, _FIRST_TRIALS)))
    few = _FIRST_TRIALS
    while 4 * few <= trials:
        yield question._replace(simulate=str(few))
        few *= 10


def _trials(study: Study, question: Question) -> int:
    if question.simulate:
        with located(SIMULATE):
            return whole(1, limits.TRIALS.most)(question.simulate)
    return trials_in_study(table_named(question.table, study), study)


def _view(frame_for: Callable[[Source], pd.DataFrame], source: Source, drawing: Drawing, lang: str) -> View:
    words = Words(lang)
    frame = frame_for(source)
    about = about_of(frame)
    rows = rows_of(frame)
    pinned = Pinned()
    for message in about.warnings:
        warn(message)
    if drawing.pin and drawing.pin != source:
        try:
            pinned = Pinned(about.keys, rows_of(frame_for(drawing.pin)))
        except InputError as error:
            warn(words("app.pin_lacks", reason=message_of(error).in_app))
        new = sum(pinned.of(row) is None for row in rows)
        if pinned and new:
            warn(words("app.pin_new_rows", count=new))
        if not any(change_text(about, row, pinned.of(row), name, words) for row in rows for name in about.kinds):
            pinned = Pinned()
    earlier = pinned
    if drawing.since and not pinned and not drawing.column and not about.trials:
        with contextlib.suppress(InputError):
            earlier = Pinned(about.keys, rows_of(frame_for(drawing.since)))
    drawn = chart_view(WordedRows(about, rows, words), pinned, earlier, drawing.column, drawing.held)
    notes = [*remarks(about, rows, words), *notes_of(about, words)]
    return View(about, rows[:MOST_ROWS], cells(about, rows, words, pinned), notes, drawn)


class LogFile(NamedTuple):
    """A playtest's file, with the table that was rolled on and the columns to split it by."""

    name: str = ""
    content: bytes = b""
    table: str = ""
    by: str = ""


def playtest(games: Games, source: Source, log: LogFile, lang: str) -> View:
    from probkit.balance import playtests  # which takes a second, for SciPy

    words = Words(lang)
    by = list(filter(None, split(log.by)))
    with located(log.name):
        frame = playtests.playtest(log.content, study_in(source.text, games), table=log.table or None, by=by, lang=lang)
    about = about_of(frame)
    rows = rows_of(frame)
    drawn = described_view(WordedRows(about, rows, words))
    return View(about, [], cells(about, rows, words), [*about.notes, *drawn.notes], drawn)


class Download(NamedTuple):
    name: str
    content: bytes


def table_download(games: Games, source: Source, question: Question, kind: str, lang: str) -> Download:
    frame = _answered(games, source, question, lang)
    return Download(f"{question.table.replace(' ', '-')}.{kind}", table_file(frame, kind, Words(lang)))


def document(games: Games, source: Source, name: str, pin: Source | None, folder: str, lang: str) -> Download:
    """The report, the sheet or the changes since the pin, by way of a folder that the caller clears away."""
    from probkit.report.balance import write_report, write_sheet

    tempfile.tempdir = folder  # for the report's fonts too: a worker that is ended clears nothing away
    study = study_in(source.text, games)
    if name.startswith("sheet"):
        write_sheet(study, out=folder, lang=lang)
    else:
        write_report(study, against=study_in(pin.text, games) if pin else None, out=folder, lang=lang)
    return Download(name, (Path(folder) / name).read_bytes())
