"""The jobs of the balancing loop: targets, findings, levers, tuning, and what has changed since the pin."""

import contextlib
import math
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from probkit.app.figures.cells import MOST_ROWS, Cells
from probkit.app.model.changes import path_in_text
from probkit.app.model.reading import Games, Path, Source, study_in
from probkit.app.model.suggestions import option_values
from probkit.app.model.wording import AdviceWords, column_label, lever_label, sentence, spoken, table_title
from probkit.balance.comparing import Shift, shifts_between
from probkit.balance.detectors import NOISE
from probkit.balance.differences import Difference, differences
from probkit.balance.findings import Listing, as_frame, listing_of
from probkit.balance.levers import levers
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import gauges_of, results_of, selections
from probkit.balance.targets import cure_of, fewest_changes, side_effects, targets_frame
from probkit.balance.tuning import every_combination
from probkit.base.errors import InputError, message_of, warn
from probkit.base.readers import several
from probkit.language import Words, capital
from probkit.report.grids import cell, figure_text
from probkit.study.addresses import address
from probkit.study.model import Study, Target, games_in
from probkit.study.tables import Kind, Row
from probkit.study.variation import axes_of
from probkit.tables.asking import tools_method
from probkit.tables.frames import ENDS, About, about_of, about_table, rows_of
from probkit.tables.phrases import cases_text
from probkit.tables.selection import select

_MOST_RESULTS = 30
_MOST_LEVERS = 15  # for each target
_MOST_DIFFERENCES = 40
TypedChanges = Sequence[tuple[str, object]]  # names as for --rule, with their values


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
    remedy: str = ""  # if it is missed: what its cure does, or why there is none
    cure: TypedChanges = ()


def changes_text(changes: TypedChanges, study: Study, words: Words) -> str:
    return words("format.comma").join(f"{lever_label(name, study, words)} = {value}" for name, value in changes)


def _survey(games: Games, source: Source, lang: str) -> Survey:
    study = study_in(source.text, games)
    return Survey(study, games_in(study), AdviceWords(lang, typeset=True, study=study), tools_method(None, None))


def _typed(changes: Sequence[Change], study: Study) -> TypedChanges:
    return [(change.name_in(study), str(change.value)) for change in changes]


def targets(games: Games, source: Source, lang: str) -> Generator[list[Verdict], None, list[Verdict]]:
    """First whether each is met, and then their cures. One that cannot be worked out leaves the others standing."""
    survey = _survey(games, source, lang)
    study = survey.study
    words = Words(lang)
    verdicts = []
    gauges = {}
    for position, gauge in enumerate(gauges_of(survey) if study.targets else ()):
        try:
            frame = targets_frame(results_of([gauge]), study)
        except InputError as error:
            warn(message_of(error))
            verdicts.append(Verdict(gauge.target.name, False, words("app.no_figure")))
            continue
        gauges[position] = gauge
        verdict = _verdict(about_of(frame), rows_of(frame)[0], words)
        remedy = "" if verdict.met else words("app.working_on")
        verdicts.append(verdict._replace(link=_link(gauge.target, study), remedy=remedy))
    for position, gauge in gauges.items():
        if not verdicts[position].met:
            yield list(verdicts)
            found = cure_of(survey, gauge, list(gauges.values()))
            remedy = sentence(found.remark)
            verdicts[position] = verdicts[position]._replace(
                remedy=remedy, cure=_typed(found.changes, study) if found.met else ()
            )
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


class Found(NamedTuple):
    """The findings, as rows of probkit's own table of them. Each also has a ``title``, a ``link`` and ``changes``."""

    rows: list[Row]
    aside: dict[str, str]  # the headlines of those that are set aside, by their ids
    notes: list[str]


def findings(games: Games, source: Source, lang: str) -> Generator[Found, None, Found]:
    """The problems are found at once. Their cures take longer."""
    survey = _survey(games, source, lang)
    yield _found(listing_of(survey, cures=False), survey.study, survey.words)
    return _found(listing_of(survey), survey.study, survey.words)


def _found(listing: Listing, study: Study, words: Words) -> Found:
    rows = []
    for finding, row in zip(listing.findings, rows_of(as_frame(listing, study)), strict=True):
        remedy = f"{words('remedy.none')}: {finding.tried}" if finding.tried else row["remedy"]
        link = Link(finding.table, row["column"])
        extra = {"title": table_title(finding.table, study, words), "link": link, "ids": [finding.id, *finding.also]}
        changes = _typed([finding.remedy.change] if finding.remedy else [], study)
        rows.append(row | extra | {"broken": finding.broken, "remedy": remedy, "changes": changes})
    aside = {id: id for id in study.intended} | {one.id: one.telling.headline for one in listing.aside}
    return Found(rows, aside, list(map(sentence, listing.notes)))


class LeverStep(NamedTuple):
    share: float  # of the largest change for this target, with its sign
    text: str


class LeverBar(NamedTuple):
    label: str
    path: Path  # of its control
    steps: dict[str, LeverStep]  # "down" and "up", where there is such a step


class Tornadoes(NamedTuple):
    by_target: dict[str, list[LeverBar]]
    notes: list[str]


def tornadoes(games: Games, source: Source, lang: str) -> Tornadoes:
    study = study_in(source.text, games)
    words = Words(lang)
    frame = levers(study, lang=lang)
    about = about_of(frame)
    by_target = {}
    notes = list(about.notes)
    for target in study.targets:
        rows = [row for row in rows_of(frame) if row["target"] == target.name]
        largest = max((abs(row[way]) for row in rows for way in _ways(row)), default=1.0)
        by_target[target.name] = [_lever_bar(about, row, largest, study, words) for row in rows[:_MOST_LEVERS]]
        if len(rows) > _MOST_LEVERS:
            notes.append(f"{target.name}: {words('lever.largest', shown=_MOST_LEVERS, count=len(rows))}")
    return Tornadoes(by_target, notes)


def _ways(row: Row) -> list[str]:
    return [way for way in ("down", "up") if not math.isnan(row[way])]


def _lever_bar(about: About, row: Row, largest: float, study: Study, words: Words) -> LeverBar:
    place = address(row["lever"], study)
    kind = about.quoted_kind(row) or "mean"
    steps = {
        way: LeverStep(row[way] / largest, f"{row[f'{way}_to']}: {_signed(row[way], kind, words)}")
        for way in _ways(row)
    }
    label = changes_text([(row["lever"], row["value"])], study, words)
    return LeverBar(label, path_in_text(place, place.paths[0], study), steps)


def _signed(change: float, kind: Kind, words: Words) -> str:
    """In points, for a chance."""
    return words.number(change, sign=True) if kind == "mean" else figure_text(change, "change", words)


class TuningResult(NamedTuple):
    """Of tuning."""

    changes: TypedChanges
    headline: str
    met: bool
    verdicts: list[Verdict]


class TuningResults(NamedTuple):
    results: list[TuningResult]
    notes: list[str]


def tune(games: Games, source: Source, vary: Sequence[str], lang: str) -> TuningResults:
    """With nothing to ``vary``, it picks its own levers."""
    survey = _survey(games, source, lang)
    study = survey.study
    words = Words(lang)
    if not vary:
        return _fewest_changes(survey, words)
    selections(study)  # which refuses a study without targets
    frame = every_combination(study, axes_of(study, vary), survey.method, survey.words)
    about = about_of(frame)
    results = []
    for row in rows_of(frame.head(_MOST_RESULTS)):
        changes = [(name, row[name]) for name in about.keys]
        figures = zip(study.targets, about.of_kind("chance", "mean", "change"), strict=True)
        verdicts = [_tuned(target, about, row, column, words) for target, column in figures]
        results.append(TuningResult(changes, changes_text(changes, study, words), row["met"], verdicts))
    more = [words("app.first_results", shown=_MOST_RESULTS, count=len(frame))] if len(frame) > _MOST_RESULTS else []
    return TuningResults(results, [*about.notes, *more])


def _fewest_changes(survey: Survey, words: Words) -> TuningResults:
    study = survey.study
    found = fewest_changes(survey)
    frame = targets_frame(found.results, study)
    verdicts = [_verdict(about_of(frame), row, words) for row in rows_of(frame)]
    changes = _typed(found.changes, study)
    headline = changes_text(changes, study, words) or words("app.as_it_stands")
    result = TuningResult(changes, headline, all(verdict.met for verdict in verdicts), verdicts)
    notes = found.remark, side_effects(survey, found)
    return TuningResults([result], list(filter(None, notes)))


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
    before = study_in(pin.text, games)
    after = study_in(source.text, games)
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
    name = " › ".join(spoken(words.term("field", part)) for part in difference.path)
    with contextlib.suppress(InputError):  # a formula has no name for --rule
        name = lever_label(f"{difference.game}.{difference.name}", study, words)
    return difference._replace(path=(name,)).in_words(words)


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
        figures.append(_signed(change, kind, words))
        rows.append([titles[table.name], case, column_label(table, column, study, words), *figures])
    header = [spoken(words.term("column", name)) for name in columns]
    return Cells(header, rows, [False] * 3 + [True] * 3, [], columns, len(shifts))
