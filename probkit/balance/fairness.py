"""Choices that a table wants even, such as weapons by what they do for their price, and the price that is fair."""

import functools
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence

from probkit.balance.changes import Lever, levers_in, smallest_changes
from probkit.balance.detectors import Case, gap, relative_gap
from probkit.balance.searches import Cure, Search, rows_named, shifts_in
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.study.tables import Row, Table
from probkit.tables.arranging import mean_of
from probkit.tables.frames import about_table

UNEVEN = 0.25  # of the median
_FAIR = (0.02, 0.05, 0.1, UNEVEN)  # a price comes as near to the median as its steps allow
_MOST_STATS = 4  # changes to try where no price will do


def search_of(table: Table) -> Search:
    cases = functools.partial(_cases, table)
    return Search(
        table.name, cases, functools.partial(_cures, table), functools.partial(_tell, table), contradicts=False
    )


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


def _cases(table: Table, survey: Survey) -> Iterator[Case]:
    for key, column in itertools.product(table.player_chooses, table.even):
        rows, median = _averages(table, survey, key, column)
        middle = {key: "", column: median}
        for row in rows:
            if _beyond(row, column, median, UNEVEN):
                size = abs(relative_gap(middle, row, column))
                yield Case("uneven", row[key], size, key, column, (middle, row), (0, len(rows)), of_means=True)


def _cures(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """The fair price if the choice has one, and else the smallest changes to its stats or to the rules."""
    names = rows_named(survey, table.game, [case.cause]) or survey.study.game(table.game).settings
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
            moved = {shift.column for shift in shifts_in(table, survey, survey.under(change))}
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


def _tell(table: Table, survey: Survey, case: Case) -> Telling:
    words = survey.words
    about = about_table(table, survey.study)
    middle, own = case.figures
    is_behind = (own < middle) != (case.column in table.lower_is_better)
    others = [about.spoken(key, words) for key in table.keys if key != case.key]
    averaged = words("detail.averaged", keys=words.join(others)) if others else ""
    blanks = {"first": words("detail.median"), "last": case.cause, "case": averaged}
    context = f" ({averaged})" if averaged else ""
    return told(about, case, words, "behind" if is_behind else "ahead", context=context, **blanks)
