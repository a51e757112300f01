"""Two rolls and any rule that makes one number of them, as dice like any others."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array
from probkit.engine.dice import pmf, sampling
from probkit.engine.dice.cost import cost_of, odds_of
from probkit.engine.dice.depth import RULE_DEPTH
from probkit.engine.dice.nodes import Node, Planned, Pmf

Rule = Callable[[Array, Array], Array]


def combined(first: Node, second: Node, rule: Rule) -> Node:
    """Dice are cached by their value, so a rule that is equal from call to call saves work."""
    return Planned(_Combined(first, second, rule))


@dataclass(frozen=True)
class _Combined:
    first: Node
    second: Node
    rule: Rule
    glance = None
    work = 0.0  # it is never part of a larger formula, whose limit that would count towards

    @property
    def dice(self) -> float:
        return cost_of(self.first, 1).dice + cost_of(self.second, 1).dice

    def odds(self, digits: int, whole: bool) -> tuple[Pmf, float]:
        return _odds(self, min(digits, RULE_DEPTH), whole)  # a rule may read any total, so no depth ends all doubt

    def roll(self, size: int, rng: sampling.Generator) -> Array:
        first, second = (sampling.roll(node, size, rng).astype(np.int64) for node in (self.first, self.second))
        return self.rule(first, second)


@functools.lru_cache(maxsize=16)  # the cost and the odds ask one after the other
def _odds(dice: _Combined, digits: int, whole: bool) -> tuple[Pmf, float]:
    one, first_cut = odds_of(dice.first, digits, whole)
    two, second_cut = odds_of(dice.second, digits, whole)
    cutoff = sum(cut.chance for cut in (first_cut, second_cut) if cut)
    limits.VALUES.check(len(one.values) * len(two.values), "Use smaller dice.")
    results = dice.rule(one.values.repeat(len(two.values)), np.tile(two.values, len(one.values)))
    return pmf.collect(results, np.outer(one.weights, two.weights).ravel()), cutoff
