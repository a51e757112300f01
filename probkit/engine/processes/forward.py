"""A plan worked out exactly: cross states with outcomes, advance, merge equal states."""

import contextlib
import math
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from probkit.base import limits
from probkit.base.limits import Limit
from probkit.engine.arrays import Array, Columns, add_up, group, merge, take
from probkit.engine.processes import graphs, rowwise
from probkit.engine.processes.graphs import Graph
from probkit.engine.processes.plans import END, Move, Plan, Stage
from probkit.engine.processes.transitions import Crowded, Transitions, listed
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE, Budget

_FEW_ROWS = 16_000  # the most rows for which a stage is quicker without its graph
_HANDFUL = 200  # with so few states, setting up a stage costs as much as its moves do
_PACKED = 3  # columns that a graph leaves alone are narrow, so that this many cost as much as one


@dataclass(frozen=True, eq=False)
class Entry:
    """States on their way into a stage. ``cells`` gives each one's place in the matrix [local state, rest]."""

    graph: Graph
    rests: Columns
    shape: tuple[int, int]
    cells: Array

    def matrix(self, chances: Array) -> Array:
        return add_up(self.cells, chances, self.shape[0] * self.shape[1]).reshape(self.shape)


def enter(plan: Plan, stage: Stage, state: Columns, kept: Collection[str], budget: Budget, *, free: bool) -> Entry:
    size = len(state[END])
    names = [END, *(name for name in stage.columns if name not in plan.totals and name != END)]
    local = {name: state[name] if name in state else np.zeros(size, np.int8) for name in names}
    rest = {name: column for name, column in state.items() if name not in local}
    rows, local_examples = group(list(local.values()), size)
    columns, rest_examples = group(list(rest.values()), size)
    distinct = {name: column[local_examples].astype(np.int64) for name, column in local.items()}
    graph = graphs.build(stage, distinct, plan.totals, kept, budget, free=free)
    shape = len(local_examples), len(rest_examples)
    cells = max(shape[0], len(graph.exit_states[END])) * shape[1]
    budget.states(cells // 8)
    budget.rows(size, len(state) // _PACKED)
    if free:  # best play is refused while it explores, which is quick, so it may plan twice the work
        budget.charge(cells + graph.cost * shape[1] // 2)
        budget.hold(8 * size + shape[1] * sum(len(layer.movers) for layer in graph.layers if layer.offered))
    else:
        budget.charge(cells + graph.cost * min(shape[1], 2 * shape[0]))
        budget.release()
    return Entry(graph, take(rest, rest_examples), shape, (rows * shape[1] + columns).astype(np.int32))


def states_at(plan: Plan, entry: Entry, cells: Array, remembered: Collection[str]) -> Columns:
    """The whole states in some cells of the matrix [exit state, rest], less all that no longer matters."""
    limits.STATES.check(len(cells), TOO_LARGE)
    rows, columns = np.divmod(cells, entry.shape[1])
    state = {name: _narrow(column)[rows] for name, column in entry.graph.exit_states.items() if name in remembered}
    state |= {name: column[columns] for name, column in entry.rests.items() if name in remembered}
    if len(ended := state[END].nonzero()[0]):
        for name in state.keys() - {END, *plan.watch}:
            state[name][ended] = 0
    return state


def _narrow(column: Array) -> Array:
    return column.astype(np.int8) if np.abs(column).max() < 128 else column


def totals_in(plan: Plan, stage: Stage) -> list[str]:
    return [name for name in plan.totals if name in stage.columns]


def _zero(fractions: bool) -> Fraction | float:
    return Fraction(0) if fractions else 0.0


def start(plan: Plan, fractions: bool) -> Cases:
    zero = _zero(fractions)
    return Cases(plan.first_state(), np.array([zero + 1]), 0.0, dict.fromkeys(plan.totals, zero))


def arrive(plan: Plan, stage: Stage, entry: Entry, before: Cases, pushed: Array, kept: Collection[str]) -> Cases:
    """The cases after a stage, from chances laid out as ``graphs.leave`` gives them."""
    exits, means = len(entry.graph.exit_states[END]), dict(before.means)
    for name, gains in zip(totals_in(plan, stage), pushed[exits:], strict=True):
        means[name] += gains.sum()
    chances = pushed[:exits].ravel()
    cells = (chances > 0).nonzero()[0]
    return Cases(states_at(plan, entry, cells, kept), chances[cells], before.cutoff + entry.graph.cutoff, means)


def advance(plan: Plan, stage: Stage, before: Cases, kept: Collection[str], budget: Budget) -> Cases:
    """Row by row while the states are few, or if the stage's graph would save nothing; otherwise by that graph."""
    whole = before.columns.keys() <= {END, *stage.columns}
    if whole and sum(move.dice is not dict for move in stage.moves) <= 1 and not budget.fractions:
        return _row_by_row(plan, stage, before, kept, budget, math.inf)
    if len(before.weights) <= _FEW_ROWS // 4:
        with contextlib.suppress(Crowded):
            return _row_by_row(plan, stage, before, kept, budget, _FEW_ROWS // (20 if budget.fractions else 1))
    entry = enter(plan, stage, before.columns, kept, budget, free=False)
    pushed = graphs.push(entry.graph, entry.matrix(before.weights), totals_in(plan, stage))
    return arrive(plan, stage, entry, before, pushed, kept)


def _row_by_row(plan: Plan, stage: Stage, before: Cases, kept: Collection[str], budget: Budget, room: float) -> Cases:
    cutoffs = [before.cutoff]

    def spread(move: Move, state: Columns, movers: Array, weights: Array) -> list[Transitions]:
        parts, cutoff = listed(move, state, movers, budget, room - len(weights))
        cutoffs.append(cutoff)
        return [Transitions(sources, dice, weights[sources] * chances) for sources, dice, chances in parts]

    start = {name: column for name, column in before.columns.items() if name not in plan.totals}
    state, weights = rowwise.through(stage, start, before.weights, rowwise.by_habit, spread)
    budget.rows(len(weights), len(state))
    gains = {name: state.pop(name).astype(weights.dtype) @ weights for name in totals_in(plan, stage)}
    means = {name: mean + gains.get(name, 0) for name, mean in before.means.items()}
    return Cases(*rowwise.settled(state, weights, kept, plan.watch), sum(cutoffs), means)


def report(plan: Plan, cases: Cases) -> Cases:
    watched = {name: cases[name].astype(np.int64, copy=False) for name in (END, *plan.watch)}
    exact = cases.weights.dtype == object
    means = {name: mean if exact else max(float(mean), 0.0) for name, mean in cases.means.items()}
    return Cases(*merge(watched, cases.weights), cases.cutoff, means)


def _joined(first: Stage, second: Stage) -> Stage | None:
    """The two as one, if the second rolls no dice and nothing is reported or set back to 0 between them."""
    if first.checkpoint or first.spent or any(move.dice is not dict for move in second.moves):
        return None
    if not set(first.scratch).isdisjoint((*second.columns, *second.scratch)):
        return None
    columns, scratch = tuple(dict.fromkeys(first.columns + second.columns)), first.scratch + second.scratch
    return Stage(columns, first.moves + second.moves, scratch, second.checkpoint, second.spent)


def solve(plan: Plan, fractions: bool, work: Limit = limits.STATE_WORK) -> list[Cases]:
    cases, budget, reports = start(plan, fractions), Budget(fractions, work), []
    ahead = deque(zip(plan.stages, plan.remembered(), strict=True))
    while ahead:
        stage, kept = ahead.popleft()
        while len(cases.weights) <= _HANDFUL and ahead and (both := _joined(stage, ahead[0][0])):
            stage, kept = both, ahead.popleft()[1]
        cases = advance(plan, stage, cases, kept, budget)
        if stage.checkpoint:
            reports.append(report(plan, cases))
            cases = replace(cases, means={**cases.means, **dict.fromkeys(plan.fresh, _zero(fractions))})
    return reports
