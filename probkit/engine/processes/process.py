"""A designer's own process with several steps."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError, listed, located, shown, unknown
from probkit.base.readers import optional, whole
from probkit.engine.arrays import Array, Columns, merge
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes import forward, sampled
from probkit.engine.processes.plans import END, Move, Plan, Stage
from probkit.engine.results.arithmetic import read_value
from probkit.engine.results.cases import Cases, merged
from probkit.engine.rolls import calling
from probkit.engine.rolls.crossing import Inputs
from probkit.engine.rolls.roll import Mechanic, Test, passes, split_inputs
from probkit.engine.running.budget import Budget

_LEFT = 1e-16  # an exact process is over when less than this is still running
DiceByName = Mapping[str, object]


class Process(Mechanic):
    """A state that changes step by step, for so many ``steps`` or ``until`` a test passes, whichever comes first.

    ``start`` gives the state's whole numbers by name. ``step`` takes any of them, and the ``dice``, by name and as
    arrays; it returns a dict of those that change. ``dice`` is a dict, or a function that makes one from the plain
    numbers of a state. The result is a Joint of the last state.
    """

    def __init__(
        self,
        step: Callable[..., object],
        *,
        start: Mapping[str, int],
        dice: DiceByName | Callable[..., DiceByName],
        until: Test | None = None,
        steps: int | None = None,
    ) -> None:
        if until is None and steps is None:
            raise InputError("say when the process ends: steps=10, or until=lambda hp: hp <= 0.")
        if not isinstance(start, Mapping) or not start:
            raise InputError(f'start names the numbers of the state, as in {{"hp": 10}}; not {shown(start)}.')
        with located("start"):
            first = {str(name): read_value(int(v) if isinstance(v, bool) else v) for name, v in start.items()}
        with located("steps"):
            count = optional(whole(0, limits.STEPS.most))(steps)
        names = tuple(first)
        by = tuple(calling.wanted(dice, names)) if callable(dice) else ()
        move = Move(functools.partial(_apply, step), dice=functools.partial(_dice, dice, by, names), by=by)
        stop = (Move(lambda _: {END: 1}, when=functools.partial(_over, until)),) if until else ()
        plan = Plan(first, (Stage(names, stop), Stage(names, (move, *stop))), watch=names)
        self._experiment = _Loop(plan, count)


def _dice(dice: object, by: tuple[str, ...], names: tuple[str, ...], *values: int) -> Inputs:
    given = dice(**dict(zip(by, values, strict=True))) if callable(dice) else dice
    if not isinstance(given, Mapping) or (found := split_inputs(given))[1]:
        raise InputError(f'dice names each die, as in {{"attack": d(6)}}; not {shown(given)}.')
    if shared := set(given) & set(names):
        raise InputError(f"{listed(shared)} names both dice and a part of the state. Rename one.")
    return found[0]


def _apply(step: Callable[..., object], state: Columns, /, **dice: Array) -> Columns:
    offered = {name: column for name, column in state.items() if name != END} | dice
    changes = calling.call(step, {name: offered[name] for name in calling.wanted(step, offered)}, len(state[END]))
    for name, column in changes.items():
        if name not in state:
            stray = unknown("part of the state", name, [part for part in state if part != END])
            raise InputError("a step returns a dict of what changes." if name == calling.RESULT else stray)
        if column.dtype.kind == "U":
            raise InputError(f"{name} must stay a whole number. Give numbers their words with .named({name}=[...]).")
    return changes


def _over(until: Test, state: Columns) -> Array:
    names = calling.wanted(until, [name for name in state if name != END])
    return passes(until, {name: state[name] for name in names}, len(state[END]))


@dataclass(frozen=True, eq=False)
class _Loop:
    """A plan whose second stage repeats."""

    plan: Plan
    steps: int | None
    task_size: int = 2**16

    def solve(self, fractions: bool) -> list[Cases]:
        plan, budget, kept = self.plan, Budget(fractions), (END, *self.plan.watch)
        cases = forward.advance(plan, plan.stages[0], forward.start(plan, fractions), kept, budget)
        taken, seen = 0, set[tuple[int, ...]]()
        while taken != self.steps and (running := cases.weights[cases[END] == 0].sum()):
            if running < _LEFT and not fractions and self.steps is None:
                cases = replace(cases.where(cases[END] != 0), cutoff=cases.cutoff + float(running))
                break
            if fractions and self.steps is None:
                live = cases.where(cases[END] == 0)
                seen.update(zip(*(live[name].tolist() for name in plan.watch), strict=True))
                if taken >= len(seen):  # a run has come back to a state, and so can do that for ever
                    raise InputError("this process can run on without end, so it has no fraction. Give steps= as well.")
            taken = self._one_more(taken, running)
            cases = forward.advance(plan, plan.stages[1], cases, kept, budget)
        return [merged({name: cases[name].astype(np.int64) for name in plan.watch}, cases.weights, cases.cutoff)]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        state, counts = sampled.played(self.plan.stages[0], self.plan.first_state(), np.array([trials]), rng)
        taken = 0
        while taken != self.steps and (running := counts[state[END] == 0].sum() / trials):
            taken = self._one_more(taken, running)
            state, counts = merge(*sampled.played(self.plan.stages[1], state, counts, rng))
        return [merged({name: state[name] for name in self.plan.watch}, counts)]

    def _one_more(self, taken: int, running: float) -> int:
        if taken == limits.STEPS.most:
            raise LimitError(
                f"after {taken:,} steps, the limit, a share of {float(running):.3g} is still running. "
                "Check that `until` can come true, or give steps= as well."
            )
        return taken + 1
