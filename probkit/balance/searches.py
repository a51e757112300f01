"""What is searched for in a game, and how cases become findings.

A table's probes give a search by themselves. A built-in game's ``searches`` take the place of that for the tables that
they name, and a written game's come on top of it.
"""

import functools
import itertools
import math
import re
import statistics
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probkit.balance.comparing import Shift, moves, renamed_keys
from probkit.balance.detectors import Case, detect, gap, interval, relative_gap
from probkit.balance.lever_search import Lever, in_turn, levers_in, smallest_changes
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.base.readers import fold
from probkit.study.addresses import name_part
from probkit.study.data import data_in
from probkit.study.games import Declaration
from probkit.study.tables import Options, Row, Table
from probkit.tables.arranging import mean_of
from probkit.tables.frames import about_table

Findings = Mapping[str, Sequence[Case]]  # by id
_MOST_TRIED = 24  # nearby values for one finding
_NEAR = 4  # steps
EASED = 0.8  # a change that leaves the problem counts as a cure only if at most this share of it is left
UNEVEN = 0.25  # of the median
_FAIR = (0.02, 0.05, 0.1, UNEVEN)  # a price comes as near to the median as its steps allow
_MOST_STATS = 4  # changes to try where no price will do


class Cure(NamedTuple):
    """A change to try. Without ``advice``, it is put into words from the setting's label."""

    change: Change
    advice: str = ""


@dataclass(frozen=True, eq=False)
class Search:
    """``cases`` is asked again under other rules. ``cures`` and ``tell`` get a finding's most telling case."""

    table: str
    cases: Callable[[Survey], Iterable[Case]]
    cures: Callable[[Survey, Case], Iterable[Cure]]
    tell: Callable[[Survey, Case], Telling]
    rulings: tuple[str, ...] | None = None  # those to try it under, where all would be too much work
    # Those of a finding's cases that stand after a closer look.
    confirmed: Callable[[Survey, Sequence[Case]], Sequence[Case]] = lambda _, cases: [c for c in cases if not c.idle]
    promising: Callable[[Survey, Case, Change], bool] = lambda *_: True  # a quick test of a cure, before the search
    single: bool = False  # whether it has one finding at most
    doubt: str = ""  # why the closer look may dismiss a finding, if a reader should know: it names phrases
    contradicts: bool = True  # whether it can find a contradiction

    def suspects(self, survey: Survey) -> Findings:
        return survey.remembered(self, lambda: by_id(self.table, list(self.cases(survey))))

    def findings(self, survey: Survey, known: Container[str] = ()) -> Findings:
        """All but those that are ``known`` already, which spares them the closer look."""
        suspects = self.suspects(survey)
        found = {id: self.confirmed(survey, cases) for id, cases in suspects.items() if id not in known}
        return {id: cases for id, cases in found.items() if cases}

    def dismissed(self, survey: Survey) -> list[Sequence[Case]]:
        return [cases for cases in self.suspects(survey).values() if not self.confirmed(survey, cases)]

    def covers(self, names: Iterable[str]) -> bool:
        """Whether one of the names is its table's, or the id of a finding in that table."""
        return any(fold(name.replace(".", " ")).startswith(fold(self.table)) for name in names)


def _usual_search(table: Table) -> Search:
    cases = functools.partial(probed, table.name)
    cures = functools.partial(_usual_cures, table)
    tell = functools.partial(usual_telling, table.name)
    return Search(table.name, cases, cures, tell, promising=functools.partial(_narrows, table))


def _usual_cures(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """Values near those that the case's last row reads, or else near those of every setting that its table may."""
    read = survey.reads_of(table, _only(table, case.rows[-1]))
    if read is None:
        settings = survey.study.game(table.game).settings if table.reads is None else table.reads
        return nearby_cures(survey, table.game, *settings)
    return nearby_cures(survey, table.game, *(".".join(map(name_part, path)) for path in read))


def _only(table: Table, row: Row) -> Options:
    """The options of a designer's table that give this one row."""
    return {key: [row[key]] for key in table.keys if key in row and table.own}


def _narrows(table: Table, survey: Survey, case: Case, change: Change) -> bool:
    """Whether a change helps in the few rows of one case. Only then is the whole table worth working out."""
    ends = case.rows[0], case.rows[-1]
    if not table.own:
        return True
    trial = (survey.at_a_glance(table) if interval(ends[0], case.column) else survey).under(change)
    first, last = (trial.rows(table, _only(table, row))[0] for row in ends)
    before = gap(*ends, case.column)
    if not before:
        return bool(gap(first, last, case.column))
    after = float(last[case.column]) - float(first[case.column])
    return after / before < (1 if case.kind == "dominated" else EASED)


def probed(name: str, survey: Survey, options: Options | None = None) -> list[Case]:
    """What a table's probes find, in the rows that cover the study or in those of some ``options``."""
    table = survey.table(name)
    rows = survey.rows(table, options)

    def more(key: str, values: list[object]) -> list[Row]:
        return survey.rows(table, {key: values})

    # Choices that should be even differ in price, so one may well do less than another.
    probes = [probe for probe in table.probes if probe.looks_for != "choice" or not table.even]
    return [case for probe in probes for case in detect(probe, rows, table.keys, functools.partial(more, probe.key))]


def shifts_in(table: Table, survey: Survey, changes: Sequence[Change]) -> list[Shift]:
    """What ``compare`` lists for the table."""

    def compared() -> list[Shift]:
        trial = survey.under(*changes)
        renames = renamed_keys(table, survey.study, trial.study)
        return list(moves(table, survey.rows(table), trial.rows(table), renames))

    return survey.remembered(("shifts", table.name, *changes), compared)


def _rows_named(survey: Survey, game: str, values: Iterable[object]) -> list[str]:
    """The rows of the game's data tables that go by these values, as ``--rule`` names them."""
    tables = data_in(survey.study.section(game)).values()
    names = [str(value) for value in values if isinstance(value, str)]
    return [f"{table.name}.{name_part(name)}" for name in names for table in tables if table.has_row(name)]


def nearby_cures(survey: Survey, game: str, *names: str) -> Iterator[Cure]:
    """Values near those of the levers named. Each lever's nearest come before any lever's further ones."""
    each = [lever.near(_NEAR) for lever in levers_in(survey.study, game, names)]
    return map(Cure, in_turn(each)[:_MOST_TRIED])


def usual_telling(name: str, survey: Survey, case: Case) -> Telling:
    return told(about_table(survey.table(name), survey.study), case, survey.words)


def by_id(table: str, cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Each finding's cases, the most telling first.

    That is a contradiction if there is one, then one that the study's characters meet, and a chance before a mean. Of
    those it is the largest, or the longest along the first key probed.
    """

    def order(case: Case) -> tuple[object, ...]:
        standing = not case.broken, not case.met, not case.who, case.of_means
        return *standing, -round(case.size, 12), case.key != cases[0].key, -len(case.rows)

    found: dict[str, list[Case]] = {}
    for case in sorted(cases, key=order):
        parts = [*table.split(), case.kind, *([] if case.cause is None else [str(case.cause)])]
        found.setdefault(".".join(re.sub(r"\s+", "_", part) for part in parts), []).append(case)
    return found


# A study's searches


def _searches_of(game: Declaration) -> Iterator[Search]:
    declared: Sequence[Search] = game.searches()
    yield from declared
    covered = set() if game.own else {search.table for search in declared}
    for table in game.tables:
        if table.probes and table.name not in covered:
            yield _usual_search(table)
        if table.even:
            yield _search_for_evenness(table)


def searches_in(survey: Survey, only: Sequence[str] = ()) -> list[Search]:
    """``only`` may hold names of tables, or ids. Then no other table than theirs is searched."""
    searches = survey.remembered("searches", lambda: [one for game in survey.games for one in _searches_of(game)])
    return [search for search in searches if not only or search.covers(only)]


def finding_rows(survey: Survey, only: Sequence[str] = ()) -> list[Row]:
    """The findings as a target sees them: each id by itself, though several may have one cause."""
    return [
        {"game": survey.table(search.table).game, "kind": cases[0].kind, "table": search.table, "id": id}
        | {"cases": len(cases), "size": cases[0].size}
        for search in searches_in(survey, only)
        for id, cases in search.findings(survey, survey.study.intended).items()
    ]


# Choices that a table wants even, such as weapons by what they do for their price


def _search_for_evenness(table: Table) -> Search:
    cases = functools.partial(_uneven_cases, table)
    cures = functools.partial(_evening_cures, table)
    tell = functools.partial(_tell_uneven, table)
    return Search(table.name, cases, cures, tell, contradicts=False)


def _averages(table: Table, survey: Survey, key: str, column: str) -> tuple[list[Row], float]:
    """For each value of the key, the column's mean over the other inputs; and the median of those."""
    cells: dict[object, list[object]] = {}
    for row in survey.rows(table):
        cells.setdefault(row[key], []).append(row.get(column))
    rows: list[Row] = [{key: value, column: mean_of(own)} for value, own in cells.items()]
    known = [row for row in rows if not math.isnan(float(row[column]))]
    return known, statistics.median([float(row[column]) for row in known] or [math.nan])


def _beyond(row: Row, column: str, median: float, share: float) -> float:
    """How far a figure lies outside a band round the median: below 0 under it, 0 in it, and above 0 over it."""
    under = gap({column: median - share * abs(median)}, row, column)
    over = gap({column: median + share * abs(median)}, row, column)
    return min(under, 0.0) + max(over, 0.0)


def _uneven_cases(table: Table, survey: Survey) -> Iterator[Case]:
    for key, column in itertools.product(table.player_chooses, table.even):
        rows, median = _averages(table, survey, key, column)
        middle = {key: "", column: median}
        for row in rows:
            if _beyond(row, column, median, UNEVEN):
                size = abs(relative_gap(middle, row, column))
                yield Case("uneven", row[key], size, key, column, (middle, row), (0, len(rows)), of_means=True)


def _evening_cures(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """The fair price if the choice has one, and else the smallest changes to its stats or to the rules."""
    names = _rows_named(survey, table.game, [case.cause]) or survey.study.game(table.game).settings
    levers = levers_in(survey.study, table.game, names)
    prices = [lever for lever in levers if is_price(table, survey, lever)]
    for share in _FAIR:
        for change in itertools.islice(_evening(table, survey, case, prices, share), 1):
            yield Cure(change)
            return
    yield from map(Cure, itertools.islice(_evening(table, survey, case, levers, UNEVEN), _MOST_STATS))


def is_price(table: Table, survey: Survey, lever: Lever) -> bool:
    """Whether it moves what should be even, and nothing that happens in play."""
    for change in lever.near(1):
        try:
            moved = {shift.column for shift in shifts_in(table, survey, [change])}
        except survey.failures([change]):
            continue
        return bool(moved) and moved <= set(table.even)
    return False


def _evening(table: Table, survey: Survey, case: Case, levers: Sequence[Lever], share: float) -> Iterator[Change]:
    """The changes that bring a choice within a share of the median, the smallest first."""
    middle, own = case.figures

    def shortfall(*changes: Change) -> float | None:
        try:
            rows, median = _averages(table, survey.under(*changes), case.key, case.column)
        except survey.failures(changes):
            return None
        row = next((row for row in rows if row[case.key] == case.cause), None)
        return None if row is None else math.copysign(1, own - middle) * _beyond(row, case.column, median, share)

    return (found.change for found in smallest_changes(levers, shortfall))


def _tell_uneven(table: Table, survey: Survey, case: Case) -> Telling:
    words = survey.words
    about = about_table(table, survey.study)
    middle, own = case.figures
    is_behind = (own < middle) != (case.column in table.lower_is_better)
    others = [about.spoken(key, words) for key in table.keys if key != case.key]
    averaged = words("detail.averaged", keys=words.join(others)) if others else ""
    blanks = {"first": words("detail.median"), "last": case.cause, "case": averaged}
    context = f" ({averaged})" if averaged else ""
    return told(about, case, words, "behind" if is_behind else "ahead", context=context, **blanks)
