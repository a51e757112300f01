"""What can be known of dice before working them out: their range, their cost, and what a cut-off could touch."""

import functools
import math

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.base.progress import progress
from probkit.engine.dice import cost_model
from probkit.engine.dice.changes import Negate, changed, matches
from probkit.engine.dice.cost_model import Cost
from probkit.engine.dice.depth import POOL_DEPTH, RULE_DEPTH
from probkit.engine.dice.exact import extra_rolls, pmf_of
from probkit.engine.dice.nodes import (
    Changed,
    Cut,
    Explode,
    Faces,
    Formula,
    Keep,
    Known,
    Node,
    Planned,
    Pmf,
    Product,
    Reroll,
    Sum,
)

_ADVICE = "Use fewer or smaller dice, or " + limits.SIMULATE_IT

# Fractions are worked out with Python integers as weights, which are slow, and slower as they grow.
_STEPS_PER_INTEGER_PRODUCT = 400  # of two short integers, in steps of a float convolution
_KARATSUBA_EXPONENT = 1.6  # Python multiplies long integers in a time that grows with this power of their bits
_BIT_PRODUCTS_PER_STEP = 50
_BITS_PER_VALUE = 1000  # an integer of this length takes as much memory again as a value with a float weight

# The depths that are tried where the one asked for leaves doubt, or is more than it takes.
_SHALLOWER_DEPTHS = (2, 4, 8, 16)
_DEEPER_DEPTHS = (60, 120, 300)  # floats end near 1e-308
_LEAST_FRACTION_DEPTH = 4  # fractions are exact at any depth, so a shallow one only gives fewer of them
_STEPS_IN_A_MOMENT = 10**7  # less work than this needs no progress bar


def odds_of(node: Node, digits: int, whole: bool) -> tuple[Pmf, Cut | None]:
    """The distribution of dice, and what its cut-off could touch. Too much work is refused before any is done."""
    digits, cost = choose_depth(node, digits, whole)
    return work_out(node, digits, whole, cost), cost.cut


def work_out(node: Node, digits: int, whole: bool, cost: Cost) -> Pmf:
    """``pmf_of``, with a progress bar where the ``cost`` calls for one."""
    if steps_of(cost, whole) < _STEPS_IN_A_MOMENT:
        return pmf_of(node, digits, whole)
    with progress("Working out dice", None):
        return pmf_of(node, digits, whole)


def cost_of(node: Node, digits: int, whole: bool = False) -> Cost:
    """Also refuses dice that never stop rolling, and too many dice or points."""
    cost = _cost(node, digits, whole)
    limits.DICE.check(cost.dice, "Roll fewer dice.")
    limits.VALUE.check(max(-cost.low, cost.high), "Use smaller numbers.")
    size = min(cost.size, cost.width)
    return cost._replace(size=size, peak=max(cost.peak, size))


def check_cost(cost: Cost, whole: bool) -> None:
    """Refuse what needs too much memory or work. With ``whole``, the weights are whole numbers, for fractions."""
    memory_per_value = 1 + cost.bits / _BITS_PER_VALUE if whole else 1
    limits.VALUES.check(cost.peak * memory_per_value, _ADVICE)
    limits.WORK.check(steps_of(cost, whole), "Leave out fractions. " + _ADVICE if whole else _ADVICE)


def steps_of(cost: Cost, whole: bool) -> float:
    """All the work, in steps of a float convolution."""
    steps_per_product = 1.0
    if whole:
        steps_per_product = _STEPS_PER_INTEGER_PRODUCT + cost.bits**_KARATSUBA_EXPONENT / _BIT_PRODUCTS_PER_STEP
    steps_per_sort = max(steps_per_product, cost_model.STEPS_PER_SORT)
    return cost.steps * steps_per_product + cost.sorts * steps_per_sort


def choose_depth(node: Node, digits: int, whole: bool) -> tuple[int, Cost]:
    """The depth to work at: deeper than ``digits`` where that ends all doubt, as it does for ``d6! >= 500``."""
    cost = cost_of(node, digits, whole)
    if whole and not cost.cut:  # long weights are costly, so go no deeper than it takes
        for shallower in _SHALLOWER_DEPTHS:
            if shallower >= digits:
                break
            shallow_cost = cost_of(node, shallower, whole)
            if not shallow_cost.cut:
                check_cost(shallow_cost, whole)
                return shallower, shallow_cost
    if cost.cut and math.isfinite(cost.cut.high - cost.cut.low):
        for deeper in _DEEPER_DEPTHS:
            try:
                deep_cost = cost_of(node, deeper, whole)
                check_cost(deep_cost, whole)
            except LimitError:
                break
            if not deep_cost.cut:
                return deeper, deep_cost
    least = _LEAST_FRACTION_DEPTH if whole else POOL_DEPTH
    while cost.cut and digits > least:
        try:
            check_cost(cost, whole)
            break
        except LimitError:
            digits = max(digits // 2, least)
            cost = cost_of(node, digits, whole)
    check_cost(cost, whole)
    return digits, cost


def fewest_values(node: Node) -> int:
    """So many values are sure to have a chance that a float holds. A ``Cost`` tells only how many there are at most."""
    match node:
        case Faces(range() as faces):
            return len(faces)
        case Changed(inner, Negate()):
            return fewest_values(inner)
        case Sum(parts):
            return max(map(fewest_values, parts))
        case Keep([(Faces(range() as faces), count)], _, keep, ()) if keep == count:
            return cost_model.fewest_sums(count, len(faces))
    return 1


def finite_pmf(die: Node, cost: Cost | None = None) -> Pmf:
    """The faces of a die that is to be rerolled or exploded. Its ``cost``, if known, saves a walk of the tree."""
    if not isinstance(die, Faces):
        cost = cost or cost_of(die, RULE_DEPTH)
        if cost.cut:
            raise InputError(
                "these dice already explode without end. Reroll first, and explode once, as the last step."
            )
        check_cost(cost, False)
    return pmf_of(die, RULE_DEPTH, False)


def _cost(node: Node, digits: int, whole: bool) -> Cost:
    def inner(part: Node) -> Cost:
        return cost_of(part, digits, whole)

    def add(one: Cost, two: Cost) -> Cost:
        return cost_model.added(one, two, whole)

    match node:
        case Faces(faces):
            return cost_model.of_faces(faces)
        case Known(Pmf(values, weights), cut):
            low = int(values[0])
            high = int(values[-1])
            bits = int(weights.sum()).bit_length()
            return Cost(low, high, len(values), (high - low) / 2, 0, bits, cut=cut)
        case Planned(formula):
            return _planned(formula, digits, whole)
        case Changed(part, change):
            return cost_model.after_change(inner(part), change)
        case Reroll(die, _, once):
            cost = inner(die)
            chance = _repeat_chance(node, finite_pmf(die, None if cost.cut else cost), endless=not once)
            return cost._replace(dice=cost.dice * (2 if once else 1 / (1 - chance)), bits=cost.bits * (1 + once))
        case Explode():
            return _exploded(node, inner(node.die), digits)
        case Sum(parts):
            return functools.reduce(add, map(inner, parts))
        case Product(parts):
            return functools.reduce(cost_model.multiplied, map(inner, parts))
        case Keep(counted, _, keep):
            limits.DICE.check(node.count, "Roll fewer dice.")
            costs = [(inner(part), count) for part, count in counted]
            # In a pool, even a die with one face takes a place.
            costs = [(cost._replace(dice=max(cost.dice, 1)), count) for cost, count in costs]
            if keep < node.count or node.each:
                return cost_model.kept(node, costs)
            return functools.reduce(add, (cost_model.repeated(cost, count, whole) for cost, count in costs))


def _planned(formula: Formula, digits: int, whole: bool) -> Cost:
    """A formula counts its own work as it goes, so it is worked out here, and keeps the result.

    A depth of one digit is what a simulation asks for, to learn the number of dice. That must never wait for an exact
    answer, so a large formula then gives the number of dice and no true range.
    """
    found = formula.glance if digits == 1 and not whole else formula.odds(digits, whole)
    if not found:
        return Cost(0, 1, 2, 1, formula.dice)
    odds, cutoff = found
    return _cost(Known(odds, Cut(cutoff) if cutoff else None), digits, whole)._replace(dice=formula.dice)


def _repeat_chance(node: Reroll | Explode, die: Pmf, endless: bool) -> float:
    again = matches(node.on, die.values)
    if endless:
        if again.all():
            verb = "is rerolled" if isinstance(node, Reroll) else "explodes"
            raise InputError(f"this roll never ends: every face that can come up {verb}. Leave a face that stops it.")
        limits.REPEATS.check(round(1 / die.weights[~again].sum()), "Let more faces stop it.")
    return float(die.weights[again].sum())


def _exploded(node: Explode, die: Cost, digits: int) -> Cost:
    odds = finite_pmf(node.die)
    chance = _repeat_chance(node, odds, endless=node.times is None)
    times = extra_rolls(node, chance, digits) if chance else 0
    scores = changed(node.each, odds.values)
    again = matches(node.on, odds.values)
    return cost_model.exploded(node, die, scores, again, chance, times)
