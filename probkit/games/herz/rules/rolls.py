"""The rules of Herz's single rolls. A check's result is 1 exactly on a double 1, so the result alone tells a disaster.

Dice are described here, and rolled or worked out elsewhere. The other rules work on many cases at once.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns, reached
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Boost, Clamp, comparison
from probkit.engine.dice.combined import combined
from probkit.engine.dice.nodes import Changed, Node
from probkit.engine.rolls.crossing import pmf_and_cutoff
from probkit.engine.rolls.dice import numbered
from probkit.games.herz.rules.settings import (
    ACCEPTED_RESULT,
    ATTRIBUTE_DICE,
    BANDS,
    CHECK_RESULT,
    CONDITION,
    DIE_ROLL,
    DOUBLE_ONE,
    HURT_ROLL,
    LOWEST_FAILURE,
    REFUSED_RESULT,
    Die,
    Hurt,
    Pair,
    Rules,
)

CONTEST_RESULTS = CLEAR_LOSS, CLOSE_LOSS, TIE, CLOSE_WIN, CLEAR_WIN = range(5)
_STRENGTH = 2  # the sides that a step up adds, and the points that plus-two does


# A check


class _Rolling(NamedTuple):
    """The only settings that the dice depend on, so that dice once described serve any rules that share these."""

    explode: str
    die_roll: str
    hurt_roll: str
    check_result: str


def _rolling(rules: Rules) -> _Rolling:
    return _Rolling(rules.explode, rules.die_roll, rules.hurt_roll, rules.check_result)


def die(sides: Die, rules: Rules) -> Node:
    return _die(sides, _rolling(rules))


@functools.lru_cache(maxsize=256)
def _die(sides: Die, rules: _Rolling) -> Node:
    """A die that shows its top face is rolled again and added. A trait with a condition counts as a 1."""
    if isinstance(sides, Hurt):
        return HURT_ROLL.dice(rules.hurt_roll, sides=sides.sides) if HURT_ROLL.is_set(rules) else numbered(CONDITION)
    if sides == CONDITION:
        return numbered(CONDITION)
    if DIE_ROLL.is_set(rules):
        return DIE_ROLL.dice(rules.die_roll, sides=sides)
    if rules.explode == "never":
        return numbered(sides)
    return nodes.Explode(numbered(sides), comparison("=", sides), 1 if rules.explode == "once" else None)


def own_result(attribute: Array, emotion: Array, formula: str) -> Array:
    """The higher die counts, or whatever ``check_result`` makes of the two. Only a double 1 comes to less than 2."""
    higher = np.maximum(attribute, emotion)
    result = np.maximum(higher, DOUBLE_ONE)
    counts = higher > 1
    if formula != CHECK_RESULT.as_written:
        by_formula = CHECK_RESULT.evaluate(formula, attribute=attribute[counts], emotion=emotion[counts])
        result[counts] = np.maximum(by_formula, LOWEST_FAILURE)
    return result


@dataclass(frozen=True)
class _OwnResult:
    formula: str

    def __call__(self, attribute: Array, emotion: Array) -> Array:
        return own_result(attribute, emotion, self.formula)


def check(dice: Pair, rules: Rules, strong: bool = False) -> Node:
    """The result of a check, as dice; if ``strong``, with a strength activated."""
    return _check(dice, _rolling(rules), rules.strength if strong else None)


@functools.lru_cache(maxsize=1024)
def _check(dice: Pair, rules: _Rolling, strength: str | None) -> Node:
    sides = dice.attribute
    if strength == "step-up" and isinstance(sides, int) and sides < ATTRIBUTE_DICE[-1]:
        sides = min(sides + _STRENGTH, ATTRIBUTE_DICE[-1])
    attribute = _die(sides, rules)
    emotion = _die(dice.emotion, rules)
    if strength == "extra-die":
        attribute = _higher(attribute, attribute)

    if CHECK_RESULT.is_set(rules):
        result = combined(attribute, emotion, _OwnResult(rules.check_result))
    elif DIE_ROLL.is_set(rules) or HURT_ROLL.is_set(rules):  # such dice may come to less than 1
        result = Changed(_higher(attribute, emotion), Clamp(low=DOUBLE_ONE))
    elif attribute == numbered(CONDITION):  # the other die never shows less
        result = emotion
    elif emotion == numbered(CONDITION):
        result = attribute
    else:
        result = _higher(attribute, emotion)
    return Changed(result, Boost(_STRENGTH, above=DOUBLE_ONE)) if strength == "plus-two" else result


def _higher(first: Node, second: Node) -> Node:
    return nodes.kept([(first, 1), (second, 1)], skip=0, keep=1)


def band(result: Array, rules: Rules) -> Array:
    return reached(result, (LOWEST_FAILURE, *rules.bands))


# Help


def accepted(own: Array, helper: Array, rules: Rules) -> Array:
    """With help accepted, the best of the three dice counts."""
    if ACCEPTED_RESULT.is_set(rules):
        result = np.maximum(ACCEPTED_RESULT.evaluate(rules.accepted_result, own=own, helper=helper), DOUBLE_ONE)
    else:
        result = np.maximum(own, helper)
    return np.where(own == DOUBLE_ONE, DOUBLE_ONE, result) if rules.helped_double_one == "stands" else result


def with_any_help(own: Array, helper: Array, is_helped: Array, rules: Rules) -> Array:
    """The result, where only some cases have a helper to accept."""
    if is_helped.all():
        return accepted(own, helper, rules)
    result = own.copy()
    result[is_helped] = accepted(own[is_helped], helper[is_helped], rules)
    return result


def refused_band(rolled: Columns, rules: Rules) -> Array:
    """With help refused, the worst counts. ``rolled`` has own, helper, and the two dice if the rule reads them."""
    own = rolled["own"]
    helper = rolled["helper"]
    if REFUSED_RESULT.is_set(rules):
        result = REFUSED_RESULT.evaluate(rules.refused_result, **rolled)
    elif rules.refused_help == "worst-of-three":
        result = np.minimum(np.minimum(rolled["attribute"], rolled["emotion"]), helper)
    else:
        result = np.minimum(own, helper)
    is_a_lone_one = (result <= 1) & (own != DOUBLE_ONE)
    return np.where(is_a_lone_one, BANDS.index(rules.lone_one), band(result, rules))


# Spending Herz


def first_roll(total: Array, rules: Rules) -> Columns:
    return {"own": total, "locked": (total == DOUBLE_ONE) & (rules.first_double_one == "locked")}


def rerolled(own: Array, total: Array) -> Columns:
    """The better result stands, but a double 1 replaces it and ends the rerolling."""
    return {"own": np.where(total == DOUBLE_ONE, DOUBLE_ONE, np.maximum(own, total)), "locked": total == DOUBLE_ONE}


def rerolls_for(herz: int, rules: Rules) -> int:
    return herz // rules.reroll_cost


def strength_helps(attribute: Die, rules: Rules) -> bool:
    """It does nothing for an attribute with a condition, and cannot step up the largest die."""
    if isinstance(attribute, Hurt) or attribute == CONDITION:
        return False
    return not (rules.strength == "step-up" and attribute >= ATTRIBUTE_DICE[-1])


def can_pay_for_strength(herz: Array | int, rules: Rules) -> Array | bool:
    return herz >= rules.strength_cost


def avoid_cost(band: Array, rules: Rules) -> Array:
    return np.array(rules.avoid_costs)[band]


# Contests


def gap_cuts(rules: Rules) -> list[int]:
    """Where a close loss, a tie, a close win and a clear win begin."""
    return [-rules.close_gap, 0, 1, rules.close_gap + 1]


def contest_result(gap: Array, rules: Rules) -> Array:
    return reached(gap, gap_cuts(rules))


def standing_results(rules: Rules) -> list[int]:
    """The results that end a contest. After any other, both sides roll again."""
    return [result for result in CONTEST_RESULTS if result != TIE or rules.contest_tie != "reroll"]


def refuse_endless_contests(firsts: Sequence[Pair], seconds: Sequence[Pair], rules: Rules) -> None:
    """Two checks that always come to the same result would reroll their tie for ever."""

    def fixed_results(side: Sequence[Pair]) -> dict[int, Pair]:
        results = {pair: pmf_and_cutoff(check(pair, rules), False)[0].values for pair in side}
        return {int(values[0]): pair for pair, values in results.items() if len(values) == 1}

    if TIE not in standing_results(rules):
        first = fixed_results(firsts)
        second = fixed_results(seconds)
        for result in first.keys() & second.keys():
            pairing = f"{first[result]} against {second[result]}"
            raise InputError(f"{pairing} always ties, so rerolling ties never ends. Use contest_tie=both.")


def explodes_without_end(dice: Pair, rules: Rules) -> bool:
    return pmf_and_cutoff(check(dice, rules), False)[1] > 0
