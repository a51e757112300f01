"""The rows of a written table: one for each combination of its inputs."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.data import DataRow
from probkit.base.errors import InputError, gathered_warnings, located, placed, warn
from probkit.base.progress import progress
from probkit.engine.arrays import Columns
from probkit.engine.running.method import Method
from probkit.games.written.figures import Figures
from probkit.games.written.processes import ProcessFormulas
from probkit.games.written.records import Value
from probkit.games.written.rolls import Overlaps, RollFormulas, warn_of_hidden_outcomes
from probkit.games.written.row_cache import Given, Labels, Read, RowCache, T, Worked
from probkit.notation.formulas import Formula, RowColumn, Scope, read_formula
from probkit.notation.words import in_words
from probkit.study.data import data_in
from probkit.study.settings import Values
from probkit.study.tables import Query, Row, switch

Found = tuple[Row, Overlaps]
_FEWEST_TOGETHER = 3  # rows of a roll that are solved with one plan
_MOST_TOGETHER = 1000
EXPLAIN = switch("explain", "say in plain words how each formula was read")


@dataclass(frozen=True)
class WrittenRows:
    """One row for each combination of the inputs."""

    game: str
    place: str
    formulas: RollFormulas | ProcessFormulas
    scope: Scope  # with the rules as written
    inputs: Mapping[str, Mapping[Any, Value]]  # by label
    read: Sequence[tuple[str, Formula]]  # its formulas, each after its key
    figures: Figures
    _cache: RowCache[Any] = field(default_factory=RowCache, compare=False, repr=False)

    def __call__(self, query: Query, /, best: bool = False, **labels: Sequence[object]) -> list[Row]:
        if EXPLAIN.name not in self.inputs and labels.pop(EXPLAIN.name, False):
            query.notes.extend(self._in_words(query))
        limits.ROWS.check(math.prod(map(len, labels.values())), "Choose fewer values.")
        given = given_in(query.study.section(self.game))
        found = list(self.worked_out(query, given, labels, best))
        rows = [row for row, _ in found]
        if isinstance(self.formulas, ProcessFormulas):
            if not any(float(row["mean_rounds"]) for row in rows):
                warn(placed(self.place, "no round is ever played. until says when it ends, not how long it goes on."))
        elif self.formulas.outcomes:
            by_case = {_case({name: row[name] for name in labels}): overlaps for row, overlaps in found}
            warn_of_hidden_outcomes(self.place, next(iter(self.formulas.outcomes)), by_case)
        return rows

    def _in_words(self, query: Query) -> Iterator[str]:
        """How each formula was read. A rule is told as it is in force."""
        rules = vars(query.study.section(self.game).rules)
        scope = replace(self.scope, given={**self.scope.given, **dict.fromkeys([*self.inputs, *rules])})
        for name, value in rules.items():
            if isinstance(value, str):
                yield f"{name}: {read_formula(value, scope, pool=True, warn=lambda _: None).in_words}."
        for definition in self.scope.definitions.values():
            yield f"{definition.name}({', '.join(definition.arguments)}): {in_words(definition.body)}."
        for key, formula in self.read:
            yield f"{key}{formula.in_words}."

    def reads_of(self, query: Query, options: Mapping[str, Any]) -> set[Read]:
        reads = set[Read]()
        with gathered_warnings(pass_on=False):
            self._rows(query, options, reads)
        return {read for read in reads if len(read) == 3 or read[0] in vars(query.study.section(self.game).rules)}

    def _rows(self, query: Query, options: Mapping[str, Any], reads: set[Read]) -> list[Row]:
        """``reads`` gains what they have read."""
        given = given_in(query.study.section(self.game))
        return [row for row, _ in self.worked_out(query, given, options, reads=reads)]

    def worked_out(
        self,
        query: Query,
        given: Given,
        labels: Mapping[str, Sequence[Any]],
        best: bool = False,
        reads: set[Read] | None = None,
    ) -> Iterator[Found]:
        combinations = self._combinations(labels)
        work_out = functools.partial(self._fresh, query, given, best)
        worked = self._cached((best, query.words), query.method, given, combinations, work_out)
        for combination, own in zip(combinations, worked, strict=True):
            row, overlaps = own.result
            [row] = self._finished([row], combination, own, given, query.method, reads)
            yield row, overlaps

    def _combinations(self, options: Mapping[str, Sequence[Any]]) -> list[Labels]:
        return list(itertools.product(*(options[name] for name in self.inputs)))

    def _values(self, labels: Labels) -> Given:
        return {name: axis.get(label, label) for (name, axis), label in zip(self.inputs.items(), labels, strict=True)}

    def _cached(
        self,
        asked: Hashable,
        method: Method,
        given: Given,
        combinations: Sequence[Labels],
        work_out: Callable[[Sequence[Labels]], Iterable[tuple[Labels, Worked[T]]]],
    ) -> list[Worked[T]]:
        """The result of each combination. ``asked`` is whatever else decides it, besides the method."""
        question = (asked, method.fractions, method.trials, method.seed if method.trials else 0)
        worked = self._cache.found(question, given, combinations)
        fresh = dict(work_out([labels for labels in combinations if labels not in worked]))
        self._cache.keep(question, given, fresh)
        return [worked.get(labels) or fresh[labels] for labels in combinations]

    def _finished(
        self, rows: Sequence[Row], labels: Labels, own: Worked[T], given: Given, method: Method, reads: set[Read] | None
    ) -> list[Row]:
        """The rows of one combination, with their keys and ``figures``. Its warnings are given again."""
        for message in own.warnings:
            warn(message)
        keys = dict(zip(self.inputs, labels, strict=True))
        scope = replace(self.scope, given={**given, **own.inputs}, seen=set())
        with located(self._place_of(labels)):
            finished = [keys | self.figures.added_to(row, scope, method.fractions) for row in rows]
        if reads is not None:
            reads.update(own.reads(), scope.seen)
        return finished

    def _fresh(
        self, query: Query, given: Given, best: bool, combinations: Sequence[Labels]
    ) -> Iterable[tuple[Labels, Worked[Found]]]:
        """Together with other rows; or else one by one, which also says what is wrong with a row."""
        method = query.method
        inputs = {labels: self._values(labels) for labels in combinations}
        fresh: dict[Labels, Worked[Found]] = {}
        with progress("Working out rows", len(inputs)) as advance:
            if isinstance(self.formulas, RollFormulas) and not method.trials:
                for found in self._together(self.formulas, given, inputs, method.fractions):
                    fresh |= found
                    advance(len(found))
            for labels in [labels for labels in inputs if labels not in fresh]:
                with located(self._place_of(labels)):
                    fresh[labels] = self._alone(query, given, inputs[labels], labels, best)
                advance(1)
        return fresh.items()

    def _alone(self, query: Query, given: Given, inputs: Given, labels: Labels, best: bool) -> Worked[Found]:
        scope = replace(self.scope, given={**given, **inputs}, seen=set())
        kinds = dict(self.formulas.columns)
        with gathered_warnings(pass_on=False) as warnings:
            if isinstance(self.formulas, RollFormulas):
                found = self.formulas.row(query, scope, labels, kinds)
            else:
                found = self.formulas.row(query, scope, labels, kinds, best), Overlaps()
        return Worked(found, tuple(warnings), inputs, scope.seen)

    def _together(
        self, roll: RollFormulas, given: Given, inputs: Mapping[Labels, Given], fractions: bool
    ) -> Iterator[dict[Labels, Worked[Found]]]:
        """Rows that differ only in numbers and in rows of data share one plan, in which those are columns."""
        groups: dict[tuple[object, ...], list[Labels]] = {}
        for labels, values in inputs.items():
            shape = tuple(type(value) if type(value) in (int, DataRow) else value for value in values.values())
            groups.setdefault(shape, []).append(labels)
        for group in groups.values():
            for start in range(0, len(group) - _FEWEST_TOGETHER + 1, _MOST_TOGETHER):
                rows = group[start : start + _MOST_TOGETHER]
                varying, columns = _as_columns([inputs[labels] for labels in rows])
                scope = replace(self.scope, given={**given, **inputs[rows[0]], **varying}, seen=set())
                try:
                    with gathered_warnings(pass_on=False) as warnings:
                        found = roll.exact_rows(scope, columns, len(rows), dict(roll.columns), fractions)
                except InputError:
                    break
                yield {
                    labels: Worked(own, tuple(warnings), inputs[labels], scope.seen)
                    for labels, own in zip(rows, found, strict=True)
                }

    def _place_of(self, labels: Labels) -> str:
        return self.place + f" ({_case(dict(zip(self.inputs, labels, strict=True)))})" if labels else self.place


def _as_columns(rows: Sequence[Given]) -> tuple[dict[str, RowColumn | None], Columns]:
    """The inputs in which the rows differ: as a scope gives them, and their columns."""
    given: dict[str, RowColumn | None] = {}
    columns: Columns = {}
    for name, first in rows[0].items():
        values = [row[name] for row in rows]
        positions = {value: position for position, value in enumerate(dict.fromkeys(values))}
        if len(positions) > 1 and isinstance(first, DataRow):
            given[name] = RowColumn(tuple(positions))
            columns[name] = np.array([positions[value] for value in values])
        elif len(positions) > 1:
            given[name] = None
            columns[name] = np.array(values)
    return given, columns


def _case(keys: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={label}" for name, label in keys.items())


def given_in(section: Values) -> dict[str, Any]:
    """What every formula of a game can read: its data tables and its rules, as they are in force."""
    return {**data_in(section), **vars(section.rules)}
