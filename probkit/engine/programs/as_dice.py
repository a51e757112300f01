"""A program with one result, as a node among plain dice."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array
from probkit.engine.dice import nodes, pmf
from probkit.engine.dice.cost import cost_of, finite_pmf
from probkit.engine.dice.depth import POOL_DEPTH
from probkit.engine.dice.nodes import Explode, Node, Planned, Pmf
from probkit.engine.programs.budget import FormulaBudget, whole_numbers
from probkit.engine.programs.sample import sample
from probkit.engine.programs.simplify import simplified
from probkit.engine.programs.solve import solve
from probkit.engine.programs.steps import RANDOM, Die, Program, calculate

_GLANCE = 0.002  # the share of the limits for a first look


def node_of(program: Program) -> Node:
    """Plain dice where the program, once simplified, is no more than that."""
    result = program.steps[program.outputs[0]]
    if result.kind == "number" and len(program.steps) == 1:
        return nodes.constant(result.detail)
    if result.kind == "roll" and isinstance(result.detail, Die) and len(program.steps) == 2:
        guard = program.steps[result.args[0]]
        return result.detail.node if guard.detail else nodes.constant(0)
    return Planned(_Runnable(program))


@dataclass(frozen=True)
class Repeated:
    """Makes the die whose faces are a program's results, from the values of its inputs."""

    program: Program
    _made: dict[tuple[int, ...], Die] = field(default_factory=dict, compare=False, repr=False)
    separate = False

    def __call__(self, *values: int) -> Die:
        if values not in self._made:
            self._made[values] = Die(node_of(simplified(self.program, dict(enumerate(values)))))
        return self._made[values]


def exploding(die: Die, test: Program, given: Sequence[int], most: int | None) -> Die:
    """The die, followed by another for each roll that passes the test, and by at most so many."""
    faces = finite_pmf(die.node).values
    passes = np.broadcast_to(calculate(test, [faces, *map(np.array, given)]) != 0, faces.shape)
    if most == 0 or not passes.any():
        return die
    edges = np.flatnonzero(np.diff(passes, prepend=False, append=False))  # where each run of such faces starts and ends
    on = tuple(zip(faces[edges[::2]].tolist(), faces[edges[1::2] - 1].tolist(), strict=True))
    node = Explode(die.node, on, most)
    cost_of(node, 1)  # which refuses a roll that never ends
    return Die(node, separate=True)


def dice_in(program: Program) -> float:
    """About how many dice one run rolls. A number of dice that is not known beforehand counts as 1."""
    total = 0.0
    for kind, args, maker in program.steps:
        if kind == "loop":
            passes = program.steps[args[0]]
            total += dice_in(maker) * (passes.detail if passes.kind == "number" else 1)
        if kind in RANDOM:
            count = program.steps[args[1]] if kind != "roll" else None
            if isinstance(maker, Die):
                each = maker.node.formula.dice if isinstance(maker.node, Planned) else cost_of(maker.node, 1).dice
            else:
                each = dice_in(maker.program) if isinstance(maker, Repeated) else 1
            total += max(each, 1) * (count.detail if count and count.kind == "number" else 1)
    limits.DICE.check(total, "Roll fewer dice.")
    return total


@dataclass(frozen=True)
class _Runnable:
    program: Program
    _solved: dict[tuple[int, bool], tuple[Pmf, float]] = field(default_factory=dict, compare=False, repr=False)
    _work: list[float] = field(default_factory=list, compare=False, repr=False)

    @property
    def work(self) -> float:
        return max(self._work, default=0)

    @functools.cached_property
    def dice(self) -> float:
        return dice_in(self.program)

    @functools.cached_property
    def glance(self) -> tuple[Pmf, float] | None:
        try:
            return self._odds(1, False, _GLANCE)
        except LimitError:
            return None

    def odds(self, digits: int, whole: bool) -> tuple[Pmf, float]:
        if whole and self.odds(digits, False)[1]:
            digits = 1  # no fraction will be given, so spend little
        return self._odds(min(digits, POOL_DEPTH), whole, 1)  # each case that is added is crossed with others

    def roll(self, size: int, rng: np.random.Generator) -> Array:
        return sample(self.program, {}, size, rng)[0]

    def _odds(self, digits: int, whole: bool, share: float) -> tuple[Pmf, float]:
        for (known_digits, known_whole), (odds, cutoff) in self._solved.items():
            if known_whole == whole and (known_digits == digits or not cutoff):
                return odds, cutoff
        budget = FormulaBudget(digits, whole, share)
        _, [values], chances = solve(self.program, {}, 1, budget)
        self._work.append(budget.work)
        limits.VALUE.check(np.abs(values).max(), "Use smaller numbers.")
        self._solved[digits, whole] = pmf.collect(values, whole_numbers(chances) if whole else chances), budget.cutoff
        return self._solved[digits, whole]
