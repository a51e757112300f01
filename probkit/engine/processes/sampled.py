"""A plan as an experiment: solved exactly, or played through with real dice for a block of trials at a time.

Every trial rolls its own dice. Trials in the same state share a row, so the rules see each state and fall once.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array, Columns, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes import forward, rowwise
from probkit.engine.processes.best_play import Decisions
from probkit.engine.processes.plans import END, Move, Plan, Stage
from probkit.engine.processes.transitions import Transitions, thrown
from probkit.engine.results.cases import Cases, merged


@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan
    decisions: Sequence[Decisions] = ()  # best play's decisions, in place of the moves' habits

    @functools.cached_property
    def task_size(self) -> int:
        """Many trials, so that many share a row; but few enough to fit in memory if none do."""
        columns = {name for stage in self.plan.stages for name in (*stage.columns, *stage.scratch)}
        return min(2**19, 2**23 // (len(columns) + 8))

    def solve(self, fractions: bool) -> list[Cases]:
        return forward.solve(self.plan, fractions)

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        plan, reports = self.plan, []
        shown = (END, *plan.watch, *plan.totals)
        state, counts = plan.first_state() | {name: np.zeros(1, int) for name in plan.totals}, np.array([trials])
        for position, (stage, kept) in enumerate(zip(plan.stages, plan.remembered(), strict=True)):
            state, counts = played(stage, state, counts, rng, self.decisions[position] if self.decisions else None)
            state, counts = rowwise.settled(state, counts, kept.union(shown), shown)
            if stage.checkpoint:
                reports.append(merged({name: state[name] for name in shown}, counts))
        return reports


def played(
    stage: Stage, before: Columns, counts: Array, rng: Generator, decided: Decisions | None = None
) -> tuple[Columns, Array]:
    """The states after the stage, not yet merged, and how many trials are in each."""

    def choose(position: int, move: Move, state: Columns) -> Array:
        movers = move.rows(state, free=decided is not None)
        if decided and move.habit and len(movers):
            return np.asarray(movers[decided.takes(position, take(state, movers), len(movers))])
        return movers

    def spread(move: Move, state: Columns, movers: Array, counts: Array) -> list[Transitions]:
        return [thrown(inputs, rows, counts[rows], rng) for rows, inputs in move.dice_for(state, movers)]

    return rowwise.through(stage, before, counts, choose, spread)
