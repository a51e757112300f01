"""What an exact formula may cost, and the ways in which its tables grow and shrink."""

import functools
import math
from fractions import Fraction

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array, add_up
from probkit.engine.dice.cost import choose_depth
from probkit.engine.dice.cost_model import Cost
from probkit.engine.dice.exact import pmf_of
from probkit.engine.dice.nodes import Node, Pmf, formulas_in

_FRACTION = 40  # a case with fractions costs as much as this many with floats
_CALL = 10_000  # and so does Python's overhead for one face or one kind of dice
_PLAN = 300_000  # and so does making a plan
_FRACTION_MEMORY = 10  # times the memory of a case with floats
_MERGED = 3  # a case that is held and merged costs as much as this many in a scan
_NARROW = 6  # a case with more numbers than this counts as several
_KEPT_VALUES = 2000  # the odds of dice with more results are not kept for other calculations
_STEPS_PER_CASE = limits.WORK.most // limits.FORMULA_WORK.most


class FormulaBudget:
    """How one calculation is made, what it has spent, and what it has cut off."""

    def __init__(self, digits: int, whole: bool, share: float = 1.0) -> None:
        """``share`` is the part of the limits that it may use."""
        self.digits = digits
        self.whole = whole
        self.cutoff = 0.0
        self._scale = _FRACTION if whole else 1
        self._plans_spared = 0
        self._share = share
        self._spent = 0.0
        self._odds: dict[Node, tuple[Pmf, float]] = {}
        self._advice = "Leave out fractions. " * whole + (
            "Use fewer or smaller dice, or fewer readings of one pool; or " + limits.SIMULATE_IT
        )

    @classmethod
    def sparing(cls, plans: int, digits: int, whole: bool) -> "FormulaBudget":
        """For rows that share a plan: it may spend what that spares, beyond which each is better off with its own."""
        budget = cls(digits, whole, min(plans * _PLAN / limits.FORMULA_WORK.most, 1))
        budget._plans_spared = plans
        return budget

    def hold(self, cases: float, columns: int = 1) -> None:
        """Pay for cases that are in memory together, and will be merged."""
        self.room_for(cases, columns)
        self.spend(_MERGED * cases)

    def room_for(self, cases: float, columns: int = 1) -> None:
        size = max(columns / _NARROW, 1) * (_FRACTION_MEMORY if self.whole else 1)
        limits.FORMULA_CASES.check(cases * size / self._share, self._advice)

    def spend(self, cases: float) -> None:
        self._spend(cases * self._scale)

    def foresee(self, work: float) -> None:
        """Refuse at once what would take this much more ``work``."""
        limits.FORMULA_WORK.check((self._spent + work) / self._share, self._advice)

    def calls(self, count: int) -> None:
        self._spend(count * _CALL)

    def begin_loop(self, passes: int) -> None:
        """A shared plan also spares the overhead of each pass."""
        self._share = min(self._share + self._plans_spared * passes * _CALL / limits.FORMULA_WORK.most, 1)

    def foresee_holding(self, cases: float) -> None:
        self.foresee(_MERGED * cases * self._scale)

    def odds(self, node: Node) -> tuple[Pmf, float]:
        """The distribution of plain dice, and the chance that was cut off."""
        if node not in self._odds:
            formulas = formulas_in(node)
            if self._share < 1 and not all(formula.glance for formula in formulas):
                raise LimitError("a formula inside this one is too large for a first look.")
            depth_for = choose_depth if formulas else _kept_depth
            digits, cost = depth_for(node, self.digits, self.whole)
            self._spend(sum(formula.work for formula in formulas))
            self._spend((cost.steps / _STEPS_PER_CASE + cost.sorts) * self._scale + _CALL)
            work_out = pmf_of if formulas or cost.size > _KEPT_VALUES else _kept_pmf
            self._odds[node] = work_out(node, digits, self.whole), cost.cut.chance if cost.cut else 0.0
        return self._odds[node]

    @property
    def work(self) -> float:
        return self._spent

    def ones(self, size: int) -> Array:
        return np.ones(size, object if self.whole else float)

    def _spend(self, work: float) -> None:
        self._spent += work
        limits.FORMULA_WORK.check(self._spent / self._share, self._advice)


# The rows of a table roll the same dice again and again. A budget pays for them each time, so no limit rests on what
# was asked before.
@functools.lru_cache(maxsize=1024)
def _kept_depth(node: Node, digits: int, whole: bool) -> tuple[int, Cost]:
    return choose_depth(node, digits, whole)


@functools.lru_cache(maxsize=1024)
def _kept_pmf(node: Node, digits: int, whole: bool) -> Pmf:
    return pmf_of(node, digits, whole)


def shares(weights: Array, totals: Array) -> Array:
    """Weights over their totals, as fractions where the weights are exact."""
    return np.asarray(np.frompyfunc(Fraction, 2, 1)(weights, totals) if weights.dtype == object else weights / totals)


def whole_numbers(chances: Array) -> Array:
    """Python integers in the proportions of these fractions."""
    scale = math.lcm(*(chance.denominator for chance in chances))
    return np.array([int(chance * scale) for chance in chances], object)


def numbered(keys: Array, span: int) -> tuple[Array, Array]:
    """Each key's place among the distinct keys, and those."""
    if span > 8 * len(keys) + 4096:
        distinct, places = np.unique(keys, return_inverse=True)
        return places, distinct
    seen = np.zeros(span, bool)
    places = np.empty(span, np.intp)
    seen[keys] = True
    distinct = seen.nonzero()[0]
    places[distinct] = np.arange(len(distinct))
    return places[keys], distinct


def summed(keys: Array, weights: Array, span: int) -> tuple[Array, Array]:
    """The distinct keys that have any weight, and their weights."""
    if weights.dtype == float and span <= 2 * len(keys) + 4096:
        sums = np.bincount(keys, weights, span)
        distinct = sums.nonzero()[0]
        return distinct, sums[distinct]
    places, distinct = numbered(keys, span)
    sums = np.bincount(places, weights) if weights.dtype == float else add_up(places, weights, len(distinct))
    return distinct[sums != 0], sums[sums != 0]
