"""The jobs of the balancing loop: targets, findings, tuning, and what has changed since the pin."""

import contextlib
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from probkit.app.figures.cells import MOST_ROWS, Cells
from probkit.app.figures.jobs import study_of
from probkit.app.model.reading import Games, Source
from probkit.app.model.suggestions import option_values
from probkit.app.model.wording import column_label, lever_label, spoken, table_title
from probkit.balance import tuning
from probkit.balance.comparing import Shift, shifts_between
from probkit.balance.detectors import NOISE
from probkit.balance.differences import Difference, differences
from probkit.balance.findings import findings_in
from probkit.balance.survey import Survey, games_covered
from probkit.balance.targets import targets as test
from probkit.base.errors import InputError, warn
from probkit.base.readers import several
from probkit.language import Words, capital
from probkit.report.grids import cell, figure_text
from probkit.study.model import Study, Target
from probkit.study.tables import Row
from probkit.tables.asking import tools_method
from probkit.tables.frames import ENDS, About, about_of, about_table, rows_of
from probkit.tables.phrases import cases_text
from probkit.tables.selection import select

_MOST_RESULTS = 30
_MOST_DIFFERENCES = 40
Changes = list[tuple[str, object]]  # names as for --rule, with their values


class Link(NamedTuple):
    """Where a figure is to be seen: see ``Session.turn_to``."""

    table: str
    column: str = ""
    options: Mapping[str, object] = {}
    held: Mapping[str, str] = {}


class Verdict(NamedTuple):
    """A target, with its figures as text."""

    name: str
    met: bool
    value: str
    low: str = ""
    high: str = ""
    link: Link | None = None


def changes_text(changes: Changes, study: Study, words: Words) -> str:
    return words("format.comma").join(f"{lever_label(name, study, words)} = {value}" for name, value in changes)


def targets(games: Games, source: Source, lang: str) -> list[Verdict]:
    """One that cannot be worked out leaves the others standing."""
    study = study_of(games, source)
    words = Words(lang)
    verdicts = []
    for target in study.targets:
        try:
            frame = test(study.replace(targets=[target]), cures=False)
            verdicts.append(_verdict(about_of(frame), rows_of(frame)[0], words)._replace(link=_link(target, study)))
        except InputError as error:
            warn(str(error))
            verdicts.append(Verdict(target.name, False, words("app.no_figure")))
    return verdicts


def _verdict(about: About, row: Row, words: Words) -> Verdict:
    value, low, high = (cell(about, row, name, words) for name in ("value", "low", "high"))
    return Verdict(row["name"], row["met"], value, low, high)


def _link(target: Target, study: Study) -> Link | None:
    """The table keeps its usual rows, as long as the target's are among them."""
    selection = select(target, study)
    table = selection.table
    if table.game == table.name:
        return None
    options: dict[str, object] = {}
    for option in (option for option in table.options if option.name in selection.options):
        given = selection.options[option.name]
        if option.form != "many":
            options[option.name] = option.read(given) if option.form == "switch" else str(given)
        elif not set(several(str)(given)) <= set(option_values(table, option.name, study)):
            options[option.name] = several(str)(given)
    return Link(table.name, selection.column, options, {key: str(value) for key, value in target.where})


def findings(games: Games, source: Source, lang: str) -> Generator[list[Row], None, list[Row]]:
    """The problems are found at once. Their cures take longer."""
    study = study_of(games, source)
    words = Words(lang, typeset=True)
    survey = Survey(study, games_covered(None, study, study), words)

    def rows(cures: bool) -> list[Row]:
        found = rows_of(findings_in(survey, cures=cures))
        return [row | {"title": table_title(row["table"], study, words), "link": Link(row["table"])} for row in found]

    yield rows(cures=False)
    return rows(cures=True)


class Result(NamedTuple):
    """Of tuning."""

    changes: Changes
    headline: str
    met: bool
    verdicts: list[Verdict]


class Results(NamedTuple):
    results: list[Result]
    notes: list[str]


def tune(games: Games, source: Source, vary: Sequence[str], lang: str) -> Results:
    study = study_of(games, source)
    words = Words(lang)
    frame = tuning.tune(study, vary=vary)
    about = about_of(frame)
    results = []
    for row in rows_of(frame.head(_MOST_RESULTS)):
        changes: Changes = [(name, row[name]) for name in about.keys]
        figures = zip(study.targets, about.of_kind("chance", "mean", "change"), strict=True)
        verdicts = [_tuned(target, about, row, column, words) for target, column in figures]
        results.append(Result(changes, changes_text(changes, study, words), row["met"], verdicts))
    more = [words("app.first_results", shown=_MOST_RESULTS, count=len(frame))] if len(frame) > _MOST_RESULTS else []
    return Results(results, [*about.notes, *more])


def _tuned(target: Target, about: About, row: Row, column: str, words: Words) -> Verdict:
    """As a row of targets, in which a near miss gets the digits that show it."""
    low, high = target.between
    figures = {f"value{end}": row[column + end] for end in ("", *ENDS) if column + end in row}
    met = all(low - NOISE <= figure <= high + NOISE for figure in figures.values())
    as_targets = About("targets", ("name",), dict.fromkeys(("value", "low", "high"), about.kinds[column]))
    return _verdict(as_targets, {"name": target.name, "met": met, "low": low, "high": high} | figures, words)


class Moved(NamedTuple):
    differences: list[str]
    largest: Cells  # in each column of each table
    every: Cells


def changes(games: Games, source: Source, pin: Source, lang: str) -> Moved:
    before = study_of(games, pin)
    after = study_of(games, source)
    words = Words(lang)
    method = tools_method(None, None)
    shifts = shifts_between(
        Survey(before, before.known_games, method=method), Survey(after, after.known_games, method=method)
    )
    largest: dict[tuple[str, str], Shift] = {}
    for shift in shifts:
        largest.setdefault((shift.table.name, shift.column), shift)
    found = differences(before, after)
    lines = [_difference_text(one, after, words) for one in found[:_MOST_DIFFERENCES]]
    if len(found) > _MOST_DIFFERENCES:
        lines.append(words("differs.more", count=len(found) - _MOST_DIFFERENCES))
    return Moved(lines, _shift_cells(list(largest.values()), after, words), _shift_cells(shifts, after, words))


def _difference_text(difference: Difference, study: Study, words: Words) -> str:
    name = " › ".join(spoken(words.term("field", part)) for part in difference.name.split("."))
    with contextlib.suppress(InputError):  # a formula has no name for --rule
        name = lever_label(f"{difference.game}.{difference.name}", study, words)
    return difference._replace(name=name).in_words(words)


def _shift_cells(shifts: Sequence[Shift], study: Study, words: Words) -> Cells:
    columns = ["table", "where", "column", "before", "after", "change"]
    tables = {shift.table.name: shift.table for shift in shifts}
    abouts = {name: about_table(table, study) for name, table in tables.items()}
    titles = {name: table_title(name, study, words) for name in tables}
    rows = []
    for table, row, column, before, after in shifts[:MOST_ROWS]:
        kind = table.columns[column]
        change = float(after) - float(before)
        case = capital(cases_text(abouts[table.name], table.keys, row, words))
        figures = [figure_text(float(figure), kind, words) for figure in (before, after)]
        figures.append(words.number(change, sign=True) if kind == "mean" else figure_text(change, "change", words))
        rows.append([titles[table.name], case, column_label(table, column, study, words), *figures])
    header = [spoken(words.term("column", name)) for name in columns]
    return Cells(header, rows, [False] * 3 + [True] * 3, [], columns, len(shifts))
