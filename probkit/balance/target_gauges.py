"""The figures that a study's targets speak of, as the study stands and under changes."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from probkit.balance.detectors import NOISE, ends_of
from probkit.balance.lever_search import Lever, Shortfall, levers_in
from probkit.balance.searches import finding_rows
from probkit.balance.survey import GLANCE, Change, Survey, where_of
from probkit.base.data import DEFAULT
from probkit.base.errors import InputError, gathered_warnings, worded
from probkit.base.records import place_of
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.running.method import Method
from probkit.language import Words
from probkit.study.data import data_in
from probkit.study.model import Study, Target
from probkit.study.tables import Row, Table
from probkit.tables.catalog import FINDINGS, table_named
from probkit.tables.selection import Selection, select

T = TypeVar("T")
Changes = tuple[Change, ...]


def selections(study: Study) -> list[tuple[Target, Selection]]:
    if not study.targets:
        example = worded("; `probkit init` writes an example.", in_app=".")
        raise InputError("the study has no targets. Add one under [[targets]]" + example)
    return list(zip(study.targets, _for_each(study.targets, lambda at: select(study.targets[at], study)), strict=True))


def _for_each(wanted: Sequence[Target], work: Callable[[int], T]) -> list[T]:
    """The results for each target's position, or the problems of all of them together."""
    results = []
    errors = []
    for position, target in enumerate(wanted):
        try:
            results.append(work(position))
        except InputError as error:
            errors.append(error.at(place_of("target", target)))
    if errors:
        raise type(errors[0])(*(problem for error in errors for problem in error.problems))
    return results


def miss(value: Figure, low: float, high: float) -> float:
    """How far a value lies outside a range; negative inside it. A figure that does not exist misses by any amount.

    For a simulated value, it is the worse end of its interval that counts.
    """
    least, most = ends_of(value)
    return math.inf if math.isnan(float(value)) else float(max(low - least, most - high))


def gap_in(result: Row) -> Figure:
    """By how much a target is missed. For a simulated one, the least that it may be is the low end."""
    gap = miss(result["value"], result["low"], result["high"])
    width = _width(result["value"])
    return Estimate(gap, gap - width, gap) if width else gap


def undecided(result: Row) -> bool:
    """Whether a target is missed only for want of trials: the interval lies partly inside the range."""
    value = result["value"]
    return (
        not result["met"]
        and isinstance(value, Estimate)
        and value.low <= result["high"]
        and result["low"] <= value.high
    )


def gauges_of(survey: Survey) -> list["Gauge"]:
    return [Gauge(survey, target, selection) for target, selection in selections(survey.study)]


def results_of(gauges: Sequence["Gauge"]) -> list[Row]:
    return _for_each([gauge.target for gauge in gauges], lambda at: gauges[at].standing)


def lost_targets(gauges: Sequence["Gauge"], changes: Changes) -> list[str]:
    """The names of the targets that are met, or may be, and would not be under the changes."""
    return [gauge.target.name for gauge in gauges if not gauge.is_missed and not gauge.holds(changes)]


@dataclass(frozen=True, eq=False)
class Gauge:
    """One target. Its rows come from the survey, so every set of changes meets the same luck."""

    survey: Survey
    target: Target
    selection: Selection

    @property
    def study(self) -> Study:
        return self.survey.study

    @property
    def method(self) -> Method:
        return self.survey.method

    @functools.cached_property
    def standing(self) -> Row:
        """Its result as the study stands. Only here do errors and warnings reach the user."""
        return self._result_of(self._selected((), self.method))

    @property
    def is_missed(self) -> bool:
        """Whether it is missed beyond doubt."""
        return not self.standing["met"] and not undecided(self.standing)

    @functools.cached_property
    def levers(self) -> list[Lever]:
        """Those that its rows read."""
        return self.levers_after(())

    def levers_after(self, made: Changes) -> list[Lever]:
        """A change may bring others into play, as a first prayer does the dice of healing."""
        table = self.selection.table
        if not table.reader or self.selection.options.get("best") is True:  # best play reads more than the habit
            return self._levers_of_its_tables
        trial = self.survey.under(*made)
        reads = trial.reads_of(table, self.selection.options) or set()
        data = data_in(trial.study.section(table.game))
        fields = [read for read in reads if len(read) == 3]
        inherited = Counter((name, DEFAULT, field) for name, row, field in fields if field not in data[name][row])
        reads |= {read for read, count in inherited.items() if count > 1}  # for one row, its own lever does the same
        return [lever for lever in self._levers_of_its_tables if lever.source in reads]

    @functools.cached_property
    def _levers_of_its_tables(self) -> list[Lever]:
        games = dict.fromkeys(table.game for table in self._tables if table.game != table.name)
        return [lever for game in games for lever in levers_in(self.study, game) if self._reads(lever.unchanged)]

    @functools.cached_property
    def glance(self) -> Method:
        """A method for a first look. It has fewer trials, if the table takes many."""
        figure = self.standing["value"]
        few = replace(self.method, trials=GLANCE)
        trials = self.selection.table.method_for(self.method).trials  # 0 where a record has its own number
        if not isinstance(figure, Estimate) or 0 < trials < 2 * few.trials:
            return self.method
        rough = self.result((), few)
        return few if rough and _width(rough["value"]) > math.sqrt(2) * _width(figure) else self.method

    def rows(self, changes: Changes, method: Method | None = None) -> list[Row] | None:
        """None where the game does not work with the changes, or no longer has the target's rows."""
        try:
            with gathered_warnings(pass_on=False):
                return self._selected(tuple(filter(self._reads, changes)), method or self.method)
        except self.survey.failures(changes):
            return None

    def result(self, changes: Changes, method: Method | None = None) -> Row | None:
        rows = self.rows(changes, method)
        return self._result_of(rows) if rows else None

    def holds(self, changes: Changes) -> bool:
        """Whether it is met under the changes. One that the trials leave open need only stay open."""
        result = self.result(changes)
        return bool(result and (result["met"] or (undecided(result) and undecided(self.standing))))

    def holds_again(self, changes: Changes) -> bool:
        """Among many changes, one may meet a simulated target by luck. So it must be in range with other luck too."""
        if not isinstance(self.standing["value"], Estimate) or undecided(self.standing):
            return True
        rows = self.rows(changes, replace(self.method, seed=self.method.seed + 1))
        return bool(rows and all(miss(float(row[self.selection.column]), *self.target.between) <= 0 for row in rows))

    def shortfall_after(self, made: Changes) -> Shortfall:
        """How far it is missed under further changes. Only those that look promising get all the trials."""
        start = self.result(made) or self.standing

        def shortfall(*changes: Change) -> Figure | None:
            result = self.result((*made, *changes), self.glance)
            if result and self._is_unstirred(made, changes):
                result = start
            elif result and (result["met"] or undecided(result)):
                result = self.result((*made, *changes))
            if result and result["met"]:
                return 0.0
            if not result or math.isnan(result["value"]):
                return math.inf if result and math.isnan(start["value"]) else None
            is_past = not math.isnan(start["value"]) and _is_above(result) != _is_above(start)
            return -float(gap_in(result)) if is_past else gap_in(result)

        return shortfall

    def _is_unstirred(self, made: Changes, changes: Changes) -> bool:
        """Whether a glance gives the very same rows with the changes as without. One that saw nothing cannot tell."""
        before = self.rows(made, self.glance)
        if not before or repr(before) != repr(self.rows((*made, *changes), self.glance)):  # NaN equals itself as text
            return False
        return self.glance is self.method or all(float(row[self.selection.column]) not in (0, 1) for row in before)

    @functools.cached_property
    def _tables(self) -> list[Table]:
        if self.selection.table is not FINDINGS:
            return [self.selection.table]
        named = [table_named(name, self.study) for name in self.selection.places(self.study)]
        return named or [table for game in self.selection.games_of(self.study) for table in game.tables]

    def _reads(self, change: Change) -> bool:
        return any(change.touches(table, self.study) for table in self._tables)

    def _selected(self, changes: Changes, method: Method) -> list[Row]:
        selection = self.selection
        survey = self.survey.with_method(method)
        if selection.table is FINDINGS:
            trial = survey.with_games(selection.games_of(self.study)).under(*changes)
            found = finding_rows(trial, selection.places(self.study))
            return selection.matching(found) or [{**selection.filters, "cases": 0, "size": 0.0}]
        if selection.picks_by_name:
            survey = survey.with_words(Words())
        return selection.among(survey.under(*changes).worked_out(selection.table, selection.options))

    def worst_of(self, rows: Sequence[Row]) -> Row:
        return max(rows, key=lambda row: _badness(row[self.selection.column], *self.target.between))

    def _result_of(self, rows: Sequence[Row]) -> Row:
        table = self.selection.table
        column = self.selection.column
        low, high = self.target.between
        worst = self.worst_of(rows)
        met = all(miss(row[column], low, high) <= NOISE for row in rows)
        figures = {"name": self.target.name, "value": worst[column], "low": low, "high": high, "met": met}
        return figures | {"table": table.name, "where": where_of(table, worst), "column": column}


def _width(figure: Figure) -> float:
    return figure.high - figure.low if isinstance(figure, Estimate) else 0.0


def _is_above(result: Row) -> bool:
    return bool(float(result["value"]) > (result["low"] + result["high"]) / 2)


def _badness(value: Figure, low: float, high: float) -> tuple[bool, float]:
    """A row that surely misses is worse than one that may."""
    surely = value.high < low or high < value.low if isinstance(value, Estimate) else miss(value, low, high) > NOISE
    return surely, miss(value, low, high)
