"""Herz's single rolls. A check's total is 1 exactly when both dice show 1, so the total alone tells a disaster."""

from collections.abc import Iterable

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Boost, Negate, RoundDown, comparison
from probkit.engine.dice.nodes import Changed, Node
from probkit.engine.processes.plans import Move, Plan, Stage
from probkit.engine.rolls.crossing import Throw, throw
from probkit.engine.rolls.dice import numbered
from probkit.games.herz.rules import ATTRIBUTE_DICE, CONDITION, DISASTER, FAILURE, Pair, Rules

CLEAR_LOSS, CLOSE_LOSS, TIE, CLOSE_WIN, CLEAR_WIN = range(5)


def die(sides: int, rules: Rules) -> Node:
    if sides == CONDITION or rules.explode == "never":
        return numbered(sides)
    return nodes.Explode(numbered(sides), comparison("=", sides), 1 if rules.explode == "once" else None)


def check(dice: Pair, rules: Rules, strong: bool = False) -> Node:
    """The higher of the two dice; if ``strong``, with a strength activated."""
    attribute, strength = dice.attribute, rules.strength if strong else None
    if strength == "step-up":
        attribute = max(attribute, min(attribute + 2, ATTRIBUTE_DICE[-1]))
    total = nodes.kept([(die(attribute, rules), 1 + (strength == "extra-die")), (die(dice.emotion, rules), 1)], 0, 1)
    return Changed(total, Boost(2, above=1)) if strength == "plus-two" else total


def strength_helps(attribute: int, rules: Rules) -> bool:
    return attribute != CONDITION and not (rules.strength == "step-up" and attribute >= ATTRIBUTE_DICE[-1])


def coarse(total: Node, cuts: Iterable[int]) -> Node:
    """A total, rounded down to all that matters of it: whether it is 1, and which of the cuts it reaches."""
    return Changed(total, RoundDown(tuple(sorted({1, 2, *(cut for cut in cuts if cut > 1)}))))


def band(total: Array, rules: Rules) -> Array:
    return np.searchsorted([2, *rules.bands], total, "right")


def banded_check(dice: Pair, rules: Rules) -> Throw:
    return throw(lambda total: {"band": band(total, rules)}, total=coarse(check(dice, rules), rules.bands))


def check_against_goal(dice: Pair, goal: int, rules: Rules, strong: bool) -> Throw:
    return throw(lambda total: {"own": total}, total=coarse(check(dice, rules, strong), [goal]))


def helped(own: Array, helper: Array, rules: Rules) -> Array:
    """The result with an accepted helper's die."""
    best = np.maximum(own, helper)
    return np.where(own == 1, 1, best) if rules.helped_double_one == "stands" else best


def assisted(dice: Pair, helper: int, accepted: bool, rules: Rules) -> Throw:
    def rule(attribute: Array, emotion: Array, other: Array) -> Columns:
        own = np.maximum(attribute, emotion)
        if accepted:
            result = band(helped(own, other, rules), rules)
        else:
            counted = np.minimum(attribute, emotion) if rules.refused_help == "worst-of-three" else own
            result = band(np.minimum(counted, other), rules)
            if rules.lone_one == "failure":
                result = np.where((result == DISASTER) & (own > 1), FAILURE, result)
        return {"band": result, "alone": band(own, rules)}

    attribute, emotion, other = (coarse(die(sides, rules), rules.bands) for sides in (*dice, helper))
    return throw(rule, attribute=attribute, emotion=emotion, other=other)


def first_roll(total: Array, rules: Rules) -> Columns:
    return {"own": total, "locked": (total == 1) & (rules.first_double_one == "locked")}


def rerolled(own: Array, total: Array) -> Columns:
    """The better result stands, but a double 1 replaces it and ends the rerolling."""
    return {"own": np.where(total == 1, 1, np.maximum(own, total)), "locked": total == 1}


def reroll_plan(dice: Pair, goal: int, rerolls: int, rules: Rules) -> Plan:
    """A checkpoint after the first roll and after each reroll. ``before`` is the result one checkpoint earlier."""
    roll = {"total": coarse(check(dice, rules), [*rules.bands, goal])}
    first = Move(lambda _, total: {**first_roll(total, rules), "before": total}, dice=lambda: roll)
    again = Move(
        lambda state, total: {**rerolled(state["own"], total), "spent": state["spent"] + rules.reroll_cost},
        when=lambda state: (state["own"] < goal) & (state["locked"] == 0),
        dice=lambda: roll,
    )
    columns = ("own", "locked", "before", "spent")
    later = Stage(columns, (Move(lambda state: {"before": state["own"]}), again), checkpoint=True)
    return Plan({}, (Stage(columns, (first,), checkpoint=True), *[later] * rerolls), ("own", "before"), ("spent",))


def gap_cuts(rules: Rules) -> list[int]:
    """Where a close loss, a tie, a close win and a clear win begin."""
    return [-rules.close_gap, 0, 1, rules.close_gap + 1]


def contest_result(gap: Array, rules: Rules) -> Array:
    return np.searchsorted(gap_cuts(rules), gap, "right")


def contest(dice: Pair, against: Pair, rules: Rules) -> Throw:
    gap = nodes.Sum((check(dice, rules), Changed(check(against, rules), Negate())))
    cuts = tuple(sorted({-rules.close_gap - 1, *gap_cuts(rules)}))
    return throw(lambda gap: {"result": contest_result(gap, rules)}, gap=Changed(gap, RoundDown(cuts)))


def avoid_cost(band: Array, rules: Rules) -> Array:
    return np.array(rules.avoid_costs)[band]
