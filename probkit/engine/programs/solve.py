"""Solving a program exactly, for a table of many states at once."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, add_up, group, locate, runs
from probkit.engine.programs.budget import FormulaBudget, shares
from probkit.engine.programs.loops import looped
from probkit.engine.programs.plan import Block, Scan, Task, plan_of
from probkit.engine.programs.scan import scanned
from probkit.engine.programs.simplify import with_small_pools_listed
from probkit.engine.programs.steps import FEWER_PASSES, Program, Step, calculated, refuse_failed

_IN_PYTHON = 100  # a case that is handled in plain Python costs as much as this many in an array
_ARITHMETIC = 1 / 8  # and one sum or comparison as much as this
_STEPS_PER_CALL = 8  # of a loop's body, which cost as much as one of the budget's calls
_MOST_REMEMBERED = 10_000  # outcomes of a task. With more, working them out costs little beside using them.
_MANY_KINDS_OF_DICE = 2000  # from here on, a sample of them is worked out first
_SAMPLED_ROWS = 64
_OUTLIERS = 3  # the largest results of the sample are left out,
_MARGIN = 1.5  # and the rest must be this far beyond the limit
_ROW = -1  # the column that says which row of the given table a case comes from


class Solved(NamedTuple):
    """The distinct cases, in order of ``rows``. The chances of each row's cases add up to 1."""

    rows: Array
    outputs: list[Array]
    chances: Array


@dataclass
class _Table:
    columns: dict[int, Array]
    chances: Array

    def __len__(self) -> int:
        return len(self.chances)

    def merged(self) -> "_Table":
        numbers, examples = group(list(self.columns.values()), len(self))
        columns = {at: column[examples] for at, column in self.columns.items()}
        return _Table(columns, add_up(numbers, self.chances, len(examples)))


class _Remembered(NamedTuple):
    cases: list[Array]  # of what a task reads
    size: int
    found: _Table
    cutoff: float


def solve(program: Program, inputs: Mapping[Any, Array], size: int, budget: FormulaBudget) -> Solved:
    if not size:
        return Solved(np.arange(0), [np.arange(0) for _ in program.outputs], budget.ones(0))
    return _Solver(program, budget).solved(inputs, size)


class _Solver:
    def __init__(self, program: Program, budget: FormulaBudget, passes_around: int = 1) -> None:
        program = with_small_pools_listed(program)
        self.steps = program.steps
        self.outputs = program.outputs
        self.plan = plan_of(program)
        self.budget = budget
        self.passes_around = passes_around
        self.remembered: dict[int, _Remembered] = {}  # in a loop's body: each task's last outcomes, by its id

    def paid_by(self, budget: FormulaBudget) -> "_Solver":
        """With the same plan. What another budget has cut off is not remembered."""
        if budget is self.budget:
            return self
        other = copy.copy(self)
        other.budget = budget
        other.remembered = dict(self.remembered)
        return other

    def solved(self, inputs: Mapping[Any, Array], size: int) -> Solved:
        given = {at: inputs[step.detail] for at, step in enumerate(self.steps) if step.kind == "input"}
        table = self.run(self.plan, given, size, self.outputs)
        outputs = [self._column(at, table.columns, len(table)) for at in self.outputs]
        return Solved(table.columns[_ROW], outputs, table.chances)

    def run(self, tasks: Sequence[Task], given: Mapping[int, Array], size: int, results: Collection[int]) -> _Table:
        """The results for each given row. A column is forgotten after its last use, and equal cases are merged."""
        tasks = [part for task in tasks for part in _opened(task, len(tasks) == 1)]
        last_use = {read: position for position, task in enumerate(tasks) for read in task.reads}
        last_use |= dict.fromkeys([_ROW, *results], len(tasks))
        table = _Table({_ROW: np.arange(size), **given}, self.budget.ones(size))
        tidy = True  # no two cases are equal
        for position, task in enumerate(tasks):
            if task.random:
                table = table if tidy or len(table) == size else table.merged()
                cases, found = self._outcomes(task, table)
                alive = {at: column for at, column in table.columns.items() if last_use.get(at, 0) > position}
                tidy = len(alive) == len(table.columns)
                table = self._crossed(_Table(alive, table.chances), cases, found)
            else:
                self._calculate(task.sets[0], table)
            for dead in [at for at in table.columns if last_use.get(at, -1) <= position]:
                del table.columns[dead]
                tidy = False
        table.columns = {at: column for at, column in table.columns.items() if at == _ROW or at in results}
        return table if tidy or len(table) == size else table.merged()

    def _values(self, at: int, columns: Mapping[int, Array]) -> Array:
        return columns[at] if at in columns else np.array(self.steps[at].detail)

    def _column(self, at: int, columns: Mapping[int, Array], size: int) -> Array:
        return columns[at].astype(np.int64, copy=False) if at in columns else np.full(size, self.steps[at].detail)

    def _calculate(self, at: int, table: _Table) -> None:
        step = self.steps[at]
        values = [self._values(arg, table.columns) for arg in step.args]
        self.budget.spend(len(table) * _ARITHMETIC)
        if step.kind == "check":
            refuse_failed(step, values)
        else:
            table.columns[at] = calculated(step, values)

    def _outcomes(self, task: Task, table: _Table) -> tuple[Array, _Table]:
        """For each row the number of its case, and what the task can give in each case."""
        columns = [table.columns[at] for at in task.reads]
        before = self.remembered.get(id(task))
        if before:
            cases = locate(dict(enumerate(before.cases)), before.size, dict(enumerate(columns)), len(table))
            if cases.min() >= 0:
                self.budget.cutoff += before.cutoff
                return cases, before.found
        cases, examples = group(columns, len(table))
        distinct = [column[examples] for column in columns]
        cutoff = self.budget.cutoff
        found = self._worked_out(task, dict(zip(task.reads, distinct, strict=True)), len(examples))
        if self.passes_around > 1 and len(found) <= _MOST_REMEMBERED:
            self.remembered[id(task)] = _Remembered(distinct, len(examples), found, self.budget.cutoff - cutoff)
        return cases, found

    def _worked_out(self, task: Task, given: Mapping[int, Array], size: int) -> _Table:
        if isinstance(task, Block):
            return self.run(task.tasks, given, size, task.sets)
        if isinstance(task, Scan):
            return self._read(task, given, size)
        if self.steps[task.sets[0]].kind == "carried":
            return self._looped(task.sets, given, size)
        return self._rolled(task.sets[0], given, size)

    def _crossed(self, table: _Table, cases: Array, found: _Table) -> _Table:
        counts = np.bincount(found.columns[_ROW])
        lengths = counts[cases]
        self.budget.hold(int(lengths.sum()), len(table.columns) + len(found.columns) - 1)
        picks = runs((counts.cumsum() - counts)[cases], lengths)
        columns = {at: column.repeat(lengths) for at, column in table.columns.items()}
        columns |= {at: column[picks] for at, column in found.columns.items() if at != _ROW}
        return _Table(columns, table.chances.repeat(lengths) * found.chances[picks])

    def _looped(self, carried: Sequence[int], given: Mapping[int, Array], size: int) -> _Table:
        loop = self.steps[self.steps[carried[0]].args[0]]
        passes, *firsts = (self._column(arg, given, size) for arg in loop.args)
        most = int(passes.max()) * self.passes_around
        limits.PASSES.check(most, FEWER_PASSES)
        body = _Solver(loop.detail, self.budget, most)

        def one_pass(states: Array, budget: FormulaBudget) -> Solved:
            budget.calls(len(body.steps) // _STEPS_PER_CALL)
            return body.paid_by(budget).solved(dict(enumerate(states)), states.shape[1])

        rows, lasts, chances = looped(one_pass, passes, np.array(firsts), self.budget)
        return _Table({_ROW: rows, **{at: lasts[self.steps[at].detail] for at in carried}}, chances).merged()

    def _rolled(self, at: int, given: Mapping[int, Array], size: int) -> _Table:
        step = self.steps[at]
        self.budget.spend(_IN_PYTHON * size)
        lines = [self._column(arg, given, size) for arg in step.args]
        if size > _MANY_KINDS_OF_DICE:
            self._foresee(step, lines)
        values = []
        chances = []
        cutoff = 0.0
        held = 0
        for guard, *parameters in zip(*(line.tolist() for line in lines), strict=True):
            if guard:
                odds, cut = self.budget.odds(step.detail(*parameters).node)
                held += len(odds.values)
                self.budget.room_for(held)
                cutoff = max(cutoff, cut)
            values.append(odds.values if guard else np.zeros(1, np.int64))
            chances.append(shares(odds.weights, odds.weights.sum()) if guard else self.budget.ones(1))
        self.budget.cutoff += cutoff
        lengths = [len(own) for own in values]
        self.budget.hold(sum(lengths))
        return _Table({_ROW: np.arange(size).repeat(lengths), at: np.concatenate(values)}, np.concatenate(chances))

    def _foresee(self, step: Step, lines: Sequence[Array]) -> None:
        """Refuse at once where a sample of the rows shows that their results cannot fit, as in ``(d1000)d(d1000)``."""
        size = len(lines[0])
        lengths = []
        for row in np.sort(np.random.default_rng(0).choice(size, _SAMPLED_ROWS, replace=False)):
            guard, *parameters = (int(line[row]) for line in lines)
            if guard:
                lengths.append(len(self.budget.odds(step.detail(*parameters).node)[0].values))
                usual = sorted(lengths)[:-_OUTLIERS]
                self.budget.room_for(sum(usual) * size / _SAMPLED_ROWS / _MARGIN)

    def _read(self, task: Scan, given: Mapping[int, Array], size: int) -> _Table:
        """Scan for the earlier readings too, and keep the falls in which they are as the table has them."""
        settings, examples = group([given[at] for at in task.parameters], size)
        parameters = {at: given[at][examples].astype(np.int64) for at in task.parameters}
        readers = task.earlier + task.sets
        rows, readings, weights = scanned(self.steps, readers, parameters, len(examples), self.budget)
        sought = [settings, *(given[at].astype(np.int64) for at in task.earlier)]
        keys = [np.concatenate(pair) for pair in zip(sought, [rows, *readings], strict=False)]
        numbers, distinct = group(keys, size + len(rows))
        case_of = np.full(len(distinct), -1)
        case_of[numbers[:size]] = np.arange(size)
        cases = case_of[numbers[size:]]
        columns = {_ROW: cases, **dict(zip(task.sets, readings[len(task.earlier) :], strict=True))}
        # A case so rare that floats lose it in the scan would be left with no outcome, so it gets zeros.
        lost = np.setdiff1d(np.arange(size), cases)
        columns = {at: np.concatenate([column[cases >= 0], lost * (at == _ROW)]) for at, column in columns.items()}
        found = _Table(columns, np.concatenate([weights[cases >= 0], self.budget.ones(len(lost))])).merged()
        totals = add_up(found.columns[_ROW], found.chances, size)
        return _Table(found.columns, shares(found.chances, totals[found.columns[_ROW]]))


def _opened(task: Task, alone: bool) -> Sequence[Task]:
    """A block without dice gains nothing from being solved apart."""
    return task.tasks if isinstance(task, Block) and (not task.random or (alone and not task.reads)) else [task]
