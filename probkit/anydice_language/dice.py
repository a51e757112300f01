"""AnyDice's dice: distributions that know how many dice they are, and whether a depth has cut them short."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from probkit.anydice_language.arithmetic import COMPARISONS, EFFORT, calculate
from probkit.anydice_language.run import EXPLODE_DEPTH, SMALLER, Run, remembered
from probkit.base import limits
from probkit.base.errors import InputError, warn
from probkit.engine.arrays import Array
from probkit.engine.dice import order_statistics, pmf
from probkit.engine.dice.cost import cost_of, steps_of
from probkit.engine.dice.exact import pmf_of
from probkit.engine.dice.nodes import Explode, Keep, Known, Node, Pmf, Sum, repeated

_STEPS_PER_OPERATION = 600  # the overhead of making any dice
_ENGINE_STEPS_PER_STEP = 700
_BITS_PER_STEP = 250  # two weights of this length are multiplied in one step
_FADING = 1e-280  # next to a chance this small, others may have been rounded to 0


class Cut(NamedTuple):
    """With at most this ``chance``, a roll meets one of these ``depths``: a setting with its value."""

    chance: float = 0.0
    depths: frozenset[tuple[str, int]] = frozenset()

    def or_else(self, other: "Cut") -> "Cut":
        """Of two rolls that have nothing to do with each other."""
        return Cut(self.chance + other.chance - self.chance * other.chance, self.depths | other.depths)

    def repeated(self, count: int) -> "Cut":
        return Cut(-math.expm1(count * math.log1p(-self.chance)), self.depths) if 0 < self.chance < 1 else self


@dataclass(frozen=True, eq=False)
class Dice:
    """``count`` dice, each with the same ``odds``. The empty die has no values."""

    odds: Pmf
    cut: Cut = Cut()  # noqa: RUF009 - of one die
    count: int = 1
    sides: str = "{?}"  # as the name of an output shows them

    @property
    def is_empty(self) -> bool:
        return not len(self.odds.values)


def empty(cut: Cut) -> Dice:
    return Dice(Pmf(np.zeros(0, np.int64), np.zeros(0)), cut, sides="{}")


EMPTY = empty(Cut())


def die_of(odds: Pmf, cut: Cut) -> Dice:
    """Chances are brought back to a sum of 1, since a loop of ``X: X + X`` would double their error each time."""
    if odds.weights.dtype == object:
        return Dice(Pmf(odds.values, odds.weights // math.gcd(*odds.weights)), cut)
    return Dice(Pmf(odds.values, odds.weights / odds.weights.sum()), cut)


@remembered
def numbered(run: Run, sides: int) -> Dice:
    """A d0 shows 0, and a d-3 shows -3 to -1."""
    limits.FACES.check(abs(sides))
    faces = np.arange(1, sides + 1) if sides > 0 else np.arange(sides, 0 if sides else 1)
    return _with_faces(run, faces, str(sides) if sides > 0 else f"{{{faces[0]}..{faces[-1]}}}")


@remembered
def with_faces(run: Run, faces: tuple[int, ...]) -> Dice:
    return _with_faces(run, np.array(faces), "{?}") if faces else EMPTY


def _with_faces(run: Run, faces: Array, sides: str) -> Dice:
    run.spend(_STEPS_PER_OPERATION + 2 * len(faces))
    weights = np.ones(len(faces), object) if run.fractions else np.full(len(faces), 1 / len(faces))
    return Dice(pmf.collect(faces, weights), sides=sides)


def spend_on_values(run: Run, values: float, bits: float) -> None:
    """For so many weights that are multiplied and merged. ``bits`` is their length, if they are whole numbers."""
    limits.VALUES.check(values, SMALLER)
    run.spend(_STEPS_PER_OPERATION + values * (2 + (3 + (bits / _BITS_PER_STEP) ** 2 if run.fractions else 0)))


def bits_of(odds: Pmf) -> int:
    return int(odds.weights.sum()).bit_length()


def _steps_for(run: Run, node: Node) -> float:
    cost = cost_of(node, 1, run.fractions)
    memory = 2 * cost.peak * (1 + cost.bits / _BITS_PER_STEP if run.fractions else 1)
    reducing = cost.size * (cost.bits / _BITS_PER_STEP) ** 2 if run.fractions else 0
    return 2 * _STEPS_PER_OPERATION + reducing + memory + steps_of(cost, run.fractions) / _ENGINE_STEPS_PER_STEP


def _worked_out(run: Run, node: Node, cut: Cut) -> Dice:
    run.spend(_steps_for(run, node))
    return die_of(pmf_of(node, 1, run.fractions), cut)


def _node(die: Dice) -> Node:
    return Known(die.odds, None)


def summed(run: Run, dice: Dice) -> Dice:
    """Several dice as one."""
    return dice if dice.count == 1 else _summed(run, dice)


@remembered
def _summed(run: Run, dice: Dice) -> Dice:
    return _worked_out(run, repeated(_node(dice), dice.count), dice.cut.repeated(dice.count))


@remembered
def several(run: Run, count: int, dice: Dice) -> Dice:
    """As in ``3d6``. A negative count negates the dice."""
    if count == 1 or dice.is_empty:
        return dice
    if count == 0:
        return numbered(run, 0)
    limits.DICE.check(abs(count), "Roll fewer dice.")
    die = summed(run, dice) if count > 0 else combined(run, "-", 0, dice)
    return Dice(die.odds, die.cut, abs(count), die.sides)


@remembered
def rolled_number_of(run: Run, counts: Dice, dice: Dice) -> Dice:
    """As in ``(d4)d6``."""
    counts = summed(run, counts)
    shares: Counter[Dice] = Counter()
    for count, weight in zip(counts.odds.values.tolist(), counts.odds.weights.tolist(), strict=True):
        shares[several(run, count, dice)] += weight
    return mixed(run, shares, counts.cut)


def faces_of(run: Run, dice: Dice) -> Array:
    """The totals that can come up."""
    die = summed(run, dice)
    run.spend(40 + 3 * len(die.odds.values))
    if not run.fractions and die.odds.weights.min(initial=1) < _FADING:
        raise InputError("some totals of these dice are too rare to be listed. Ask for fractions, or use fewer dice.")
    warn_if_cut(die)
    return die.odds.values


def warn_if_cut(dice: Dice) -> None:
    """For dice that become a number or a sequence, which cannot carry the chance of a cut to the output."""
    for setting, depth in sorted(dice.cut.depths):
        warn(f'the program reads which totals some dice can show, and those are cut short by "{setting}" {depth}.')


def with_values(run: Run, die: Dice, values: Array) -> Dice:
    """One die, with each of its values replaced."""
    spend_on_values(run, len(values), 0)
    return Dice(pmf.collect(values, die.odds.weights), die.cut)


@remembered
def combined(run: Run, sign: str, first: Dice | int, second: Dice | int) -> Dice:
    """One of the ``OPERATIONS``, on the totals of two rolls. One of them may be a number."""
    one = summed(run, first) if isinstance(first, Dice) else with_faces(run, (first,))
    two = summed(run, second) if isinstance(second, Dice) else with_faces(run, (second,))
    cut = one.cut.or_else(two.cut)
    if one.is_empty or two.is_empty:
        if sign not in ("+", "-", "|") or (one.is_empty and two.is_empty):
            return empty(cut)
        rest = combined(run, sign, 0, two) if one.is_empty else combined(run, sign, one, 0)
        return Dice(rest.odds, cut)
    if sign in ("*", "&") and cut.chance:  # where one side is 0, it does not matter whether the other was cut
        bounds = (side.cut.chance + _not_zero(side) * other.cut.chance for side, other in ((one, two), (two, one)))
        cut = Cut(min(cut.chance, *bounds), cut.depths)
    sizes = (len(one.odds.values), len(two.odds.values))
    if min(sizes) > 1:
        if sign == "+":
            return _worked_out(run, Sum((_node(one), _node(two))), cut)
        if sign == "-":
            return _worked_out(run, Sum((_node(one), Known(pmf.negate(two.odds), None))), cut)
        if sign in COMPARISONS:
            return combined(run, sign, combined(run, "-", one, two), 0)
        if sign in ("highest", "lowest"):
            return _worked_out(run, Keep(((_node(one), 1), (_node(two), 1)), int(sign == "lowest"), 1), cut)
    spend_on_values(run, math.prod(sizes), bits_of(one.odds) + bits_of(two.odds))
    run.spend(math.prod(sizes) * min(EFFORT.get(sign, 1) / 10, 1))
    values = calculate(sign, one.odds.values[:, None], two.odds.values)
    return die_of(pmf.collect(values.ravel(), np.outer(one.odds.weights, two.odds.weights).ravel()), cut)


def _not_zero(die: Dice) -> float:
    return float(die.odds.weights[die.odds.values != 0].sum() / die.odds.weights.sum())


def mixed(run: Run, shares: Mapping[Dice, Any], cut: Cut) -> Dice:
    """Each of the dice with its weight, as decided by a roll with this ``cut``. Empty dice drop out."""
    parts = [(summed(run, dice), weight) for dice, weight in shares.items()]
    whole = sum(shares.values())
    touched = cut.chance + sum(die.cut.chance * (weight / whole) for die, weight in parts)
    kept = sum(weight / whole for die, weight in parts if die.cut.chance or not die.is_empty)  # not thrown away
    # If all else is thrown away, the cut rolls are all there is.
    chance = min(touched / kept, 1) if kept else touched > 0
    cut = Cut(float(chance), cut.depths.union(*(die.cut.depths for die, _ in parts)))
    parts = [(die, weight) for die, weight in parts if weight and not die.is_empty]
    if not parts:
        return empty(cut)
    values = sum(len(die.odds.values) for die, _ in parts)
    run.spend(len(parts) * 40)
    scale = _common_multiple(run, (die.odds.weights.sum() for die, _ in parts)) if run.fractions else 1
    spend_on_values(run, values, (scale * whole).bit_length() if run.fractions else 0)
    if run.fractions:
        odds = pmf.mix(*(pmf.scaled(die.odds, weight * scale // die.odds.weights.sum()) for die, weight in parts))
        return die_of(odds, cut)
    return die_of(pmf.mix(*(pmf.scaled(die.odds, weight / whole) for die, weight in parts)), cut)


def _common_multiple(run: Run, totals: Iterable[int]) -> int:
    multiple = 1
    for total in totals:
        run.spend((multiple.bit_length() / _BITS_PER_STEP) * (total.bit_length() / _BITS_PER_STEP + 1))
        multiple = math.lcm(multiple, total)
    return multiple


@remembered
def exploded(run: Run, dice: Dice) -> Dice:
    die = summed(run, dice)
    if die.is_empty:
        return die
    depth = run.settings[EXPLODE_DEPTH]
    top = int(die.odds.values[-1])
    again = float(die.odds.weights[-1] / die.odds.weights.sum())
    run.spend(_STEPS_PER_OPERATION + depth * 5)
    rolls = (1 - again ** (depth + 1)) / (1 - again) if again < 1 else depth + 1
    cut = Cut(min(again ** (depth + 1) + rolls * die.cut.chance, 1.0), die.cut.depths | {(EXPLODE_DEPTH, depth)})
    return _worked_out(run, Explode(_node(die), ((top, top),), depth), cut)


def _steps_to_list(run: Run, dice: Dice) -> float:
    """For ``sorted_rolls``. Logarithms spare a count with thousands of digits."""
    faces = len(dice.odds.values)
    log_rolls = math.lgamma(faces + dice.count) - math.lgamma(faces) - math.lgamma(dice.count + 1)
    effort = 8 + (bits_of(dice.odds) * dice.count / _BITS_PER_STEP) ** 2 if run.fractions else 1
    return _STEPS_PER_OPERATION + (dice.count + 1) * (250 + math.exp(min(log_rolls, 100)) * effort)


@remembered
def sorted_rolls(run: Run, dice: Dice) -> tuple[Array, Array]:
    """Each way that the dice can fall, as one line for each die from high to low, and its weight."""
    run.spend(_steps_to_list(run, dice))
    return order_statistics.sorted_rolls(dice.odds, dice.count)


@remembered
def at_ranks(run: Run, ranks: tuple[int, ...], *pools: Dice) -> Dice:
    """The sum of some of the dice. Rank 0 is the highest die of all, and a rank that is listed twice counts twice."""
    cut = Cut()
    for pool in pools:
        cut = cut.or_else(pool.cut.repeated(pool.count))
    pools = tuple(pool for pool in pools if not pool.is_empty)
    if not pools:
        return empty(cut)
    if not ranks:
        return numbered(run, 0)
    limits.VALUE.check(len(ranks) * max(int(np.abs(pool.odds.values).max()) for pool in pools), "Use smaller numbers.")
    run.spend(_STEPS_PER_OPERATION * len(pools))
    times = np.bincount(ranks)
    span = len(times) - min(ranks)
    node = Keep(tuple((_node(pool), pool.count) for pool in pools), min(ranks), span)
    if len(ranks) == span == np.count_nonzero(times):
        if len(pools) > 1 or _steps_for(run, node) < _steps_to_list(run, pools[0]):
            return _worked_out(run, node, cut)
    else:  # which only one pool can be asked for
        steps = _steps_for(run, Keep(((_node(pools[0]), pools[0].count + 1),), min(ranks), span)) * int(times.max())
        if steps < _steps_to_list(run, pools[0]):
            run.spend(steps)
            return die_of(order_statistics.weighted([(pools[0].odds, pools[0].count)], times.tolist()), cut)
    lines, weights = sorted_rolls(run, pools[0])
    run.spend(_STEPS_PER_OPERATION + lines.size / 10 + len(weights))
    return die_of(pmf.collect(times @ lines[: len(times)], weights), cut)
