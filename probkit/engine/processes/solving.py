"""A plan as an experiment: worked out exactly from the first step to the last, or rolled."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.base.limits import Limit
from probkit.base.progress import tracked
from probkit.engine.arrays import Columns, histogram, merge
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes import loops, stages
from probkit.engine.processes.dice import FreshLuck, PairedLuck
from probkit.engine.processes.errors import still_running
from probkit.engine.processes.model import Loop, Move, Plan, Stage, Step
from probkit.engine.processes.sampling import StepDecisions, Trials
from probkit.engine.results.cases import Cases, merged
from probkit.engine.running.budget import Budget

_BLOCK = 2**16  # trials at a time, where few of them share a state
_GLANCE = limits.STATE_WORK._replace(most=30_000_000)
_MOST_CUTOFF = 1e-10  # an answer that could be further out than this is not exact


@dataclass(frozen=True, eq=False)
class Run:
    """Gives one set of cases for each checkpoint. ``cases.mean_of`` gives the mean of a total, exact or sampled."""

    plan: Plan
    decisions: Sequence[StepDecisions] = ()  # best play's, which a simulation follows in place of the habits
    paired: bool = False  # each trial has a key of its own, and so meets the same luck in each round under any rules

    @functools.cached_property
    def task_size(self) -> int:
        """Many trials, so that many share a row; but few enough to fit in memory if none do."""
        if any(step.loop for step in self.plan.steps):
            return _BLOCK
        columns = {name for step in self.plan.steps for name in step.columns}
        return min(2**19, 2**23 // (len(columns) + 8))

    def solve(self, fractions: bool) -> list[Cases]:
        return list(solve(self.plan, Budget(fractions)))

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        luck = PairedLuck(rng, trials) if self.paired else FreshLuck(rng)
        played = Trials.starting(self.plan, trials, luck)
        return [merged(cases.columns, cases.weights) for cases in played.checkpoints(self.plan, self.decisions)]


@dataclass(frozen=True, eq=False)
class PairedRun:
    """For a plan with so many states that trials seldom share one.

    It rolls with ``PairedLuck``, and reports each column on its own, so that its results stay small.
    """

    plan: Plan
    work: Limit = limits.STATE_WORK  # for an exact answer
    task_size: int = _BLOCK  # the same for every plan, since a trial's numbers follow from its place

    def by_checkpoint(self, results: list[Cases]) -> list[Mapping[str, Cases]]:
        """For each checkpoint, and each column or total that the plan reports, cases that hold it."""
        names = (*self.plan.watch, *self.plan.totals)
        return [dict(zip(names, results[at:], strict=False)) for at in range(0, len(results), len(names))]

    def solve(self, fractions: bool) -> list[Cases]:
        names = (*self.plan.watch, *self.plan.totals)
        return [cases for cases in solve(self.plan, Budget(fractions, self.work)) for _ in names]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        reports = []
        played = Trials.starting(self.plan, trials, PairedLuck(rng, trials))
        played.examine = self._refuse_if_endless
        for cases in played.checkpoints(self.plan, ()):
            for name, column in cases.columns.items():
                [values], counts = histogram([column], trials)
                reports.append(merged({name: values}, counts))
        return reports

    def _refuse_if_endless(self, step: Step, loop: Loop, trial: Columns) -> None:
        """Spare all trials the long way to the limit: work out where one can lead, or else play it on alone."""
        state = {name: column for name, column in trial.items() if name in step.kept and name not in self.plan.totals}
        start = replace(first_cases(self.plan, Budget(False)), columns=state)
        try:
            loops.advance(self.plan, step, loop, start, Budget(False, _GLANCE))
        except LimitError:
            alone = Trials(dict(state), np.ones(1, np.int64), FreshLuck(np.random.default_rng(0)))
            for _ in alone.rounds(step, loop, {}):
                pass
            if len(alone.counts):
                raise still_running(loop, alone.table) from None


def solve(plan: Plan, budget: Budget) -> Iterator[Cases]:
    cases = first_cases(plan, budget)
    waiting = None
    for step, following in tracked("Working out steps", list(itertools.zip_longest(plan.steps, plan.steps[1:]))):
        joined = _joined(waiting, step) if waiting else step
        waiting = None
        if step.loop:
            cases = loops.advance(plan, step, step.loop, cases, budget)
        elif len(cases.weights) <= stages.FEW_STATES and _can_wait(step.stage) and following and not following.loop:
            waiting = joined
        else:
            cases = stages.advance(plan, joined, cases, budget)
        if step.stage.checkpoint:
            yield report(plan, cases)


def _can_wait(stage: Stage) -> bool:
    """A stage without dice makes no more states, so it can be worked out with the next at no cost of its own."""
    return not (stage.checkpoint or stage.forget) and all(type(move) is Move and not move.dice for move in stage.moves)


def _joined(first: Step, second: Step) -> Step:
    columns = tuple(dict.fromkeys(first.columns + second.columns))
    return Step(second.stage, None, columns, second.kept, (*first.leading, first.stage))


def first_cases(plan: Plan, budget: Budget) -> Cases:
    one = budget.ones(1)
    return Cases(plan.first_state(), one, 0.0, dict.fromkeys(plan.totals, 0 * one[0]))


def report(plan: Plan, cases: Cases) -> Cases:
    if cases.cutoff > _MOST_CUTOFF:
        raise InputError(
            "the process takes so many rounds that the rarest rolls of its exploding dice matter. "
            "Limit the explosions, or let it end sooner."
        )
    forgotten = np.zeros(len(cases.weights), np.int64)
    watched = {name: cases.columns.get(name, forgotten).astype(np.int64, copy=False) for name in plan.watch}
    exact = cases.weights.dtype == object
    means = {name: mean if exact else max(float(mean), 0.0) for name, mean in cases.means.items()}
    return Cases(*merge(watched, cases.weights), cases.cutoff, means)
