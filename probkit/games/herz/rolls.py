"""Herz's single rolls. A check's total is 1 exactly when both dice show 1, so the total alone tells a disaster."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Boost, Negate, RoundDown, comparison
from probkit.engine.dice.nodes import Changed, Node
from probkit.engine.processes.plans import Move, Plan, Stage
from probkit.engine.processes.sampled import Run
from probkit.engine.processes.thresholds import reached
from probkit.engine.rolls.crossing import Throw, pmf_and_cutoff, throw
from probkit.engine.rolls.dice import numbered
from probkit.engine.running.method import Experiment
from probkit.games.herz.rules import ATTRIBUTE_DICE, CONDITION, DISASTER, DOUBLE_ONE, FAILURE, Die, Hurt, Pair, Rules

CONTEST_RESULTS = CLEAR_LOSS, CLOSE_LOSS, TIE, CLOSE_WIN, CLEAR_WIN = range(5)


def die(sides: Die, rules: Rules) -> Node:
    if isinstance(sides, Hurt):
        return numbered(CONDITION)
    if sides == CONDITION or rules.explode == "never":
        return numbered(sides)
    return nodes.Explode(numbered(sides), comparison("=", sides), 1 if rules.explode == "once" else None)


@functools.lru_cache(maxsize=1024)
def check(dice: Pair, rules: Rules, strong: bool = False) -> Node:
    """The higher of the two dice; if ``strong``, with a strength activated."""
    attribute, strength = dice.attribute, rules.strength if strong else None
    if strength == "step-up" and isinstance(attribute, int):
        attribute = max(attribute, min(attribute + 2, ATTRIBUTE_DICE[-1]))
    total = nodes.kept([(die(attribute, rules), 1 + (strength == "extra-die")), (die(dice.emotion, rules), 1)], 0, 1)
    return Changed(total, Boost(2, above=1)) if strength == "plus-two" else total


def strength_helps(attribute: Die, rules: Rules) -> bool:
    """It does nothing for an attribute with a condition, and cannot step up the largest die."""
    if isinstance(attribute, Hurt) or attribute == CONDITION:
        return False
    return not (rules.strength == "step-up" and attribute >= ATTRIBUTE_DICE[-1])


def can_pay_for_strength(herz: Array | int, rules: Rules) -> Array | bool:
    return herz >= rules.strength_cost


def spending(dice: Pair, goal: int, herz: int, spend: str, rules: Rules) -> Experiment:
    """A check by a player who would ``spend`` this much Herz on a reroll or a strength, if that pays for it."""
    if spend == "reroll" and (rerolls := herz // rules.reroll_cost):
        return Run(reroll_plan(dice, goal, rerolls, rules))
    strong = spend == "strength" and bool(can_pay_for_strength(herz, rules)) and strength_helps(dice.attribute, rules)
    return throw(lambda total: {"own": total}, total=coarse(check(dice, rules, strong), [goal]))


def coarse(total: Node, cuts: Iterable[int]) -> Node:
    """A total, rounded down to all that matters of it: whether it is 1, and which of the cuts it reaches."""
    return Changed(total, RoundDown(tuple(sorted({1, 2, *(cut for cut in cuts if cut > 1)}))))


def band(total: Array, rules: Rules) -> Array:
    return reached(total, (DOUBLE_ONE + 1, *rules.bands))


def banded_check(dice: Pair, rules: Rules) -> Throw:
    return throw(lambda total: {"band": band(total, rules)}, total=coarse(check(dice, rules), rules.bands))


def helped(own: Array, helper: Array, rules: Rules) -> Array:
    """The result with an accepted helper's die."""
    best = np.maximum(own, helper)
    return np.where(own == DOUBLE_ONE, DOUBLE_ONE, best) if rules.helped_double_one == "stands" else best


def with_any_help(own: Array, helper: Array, is_helped: Array, rules: Rules) -> Array:
    """The result, where only some cases have a helper."""
    if is_helped.all():
        return helped(own, helper, rules)
    result = own.copy()
    result[is_helped] = helped(own[is_helped], helper[is_helped], rules)
    return result


def assisted(dice: Pair, helper: Die, accepted: bool, rules: Rules) -> Throw:
    def rule(attribute: Array, emotion: Array, other: Array) -> Columns:
        own = np.maximum(attribute, emotion)
        if accepted:
            result = band(helped(own, other, rules), rules)
        else:
            counted = np.minimum(attribute, emotion) if rules.refused_help == "worst-of-three" else own
            result = band(np.minimum(counted, other), rules)
            if rules.lone_one == "failure":
                result = np.where((result == DISASTER) & (own > DOUBLE_ONE), FAILURE, result)
        return {"band": result, "alone": band(own, rules)}

    attribute, emotion, other = (coarse(die(sides, rules), rules.bands) for sides in (*dice, helper))
    return throw(rule, attribute=attribute, emotion=emotion, other=other)


def first_roll(total: Array, rules: Rules) -> Columns:
    return {"own": total, "locked": (total == DOUBLE_ONE) & (rules.first_double_one == "locked")}


def rerolled(own: Array, total: Array) -> Columns:
    """The better result stands, but a double 1 replaces it and ends the rerolling."""
    return {"own": np.where(total == DOUBLE_ONE, DOUBLE_ONE, np.maximum(own, total)), "locked": total == DOUBLE_ONE}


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
    return reached(gap, gap_cuts(rules))


def contest(dice: Pair, against: Pair, rules: Rules) -> Throw:
    gap = nodes.Sum((check(dice, rules), Changed(check(against, rules), Negate())))
    cuts = tuple(sorted({-rules.close_gap - 1, *gap_cuts(rules)}))
    return throw(lambda gap: {"result": contest_result(gap, rules)}, gap=Changed(gap, RoundDown(cuts)))


def standing_results(rules: Rules) -> list[int]:
    """The results that end a contest. After any other, both sides roll again."""
    return [result for result in CONTEST_RESULTS if result != TIE or rules.contest_tie != "reroll"]


def refuse_endless_contests(firsts: Sequence[Pair], seconds: Sequence[Pair], rules: Rules) -> None:
    """Two checks that always come to the same result would reroll their tie for ever."""

    def fixed_results(side: Sequence[Pair]) -> dict[int, Pair]:
        results = {pair: pmf_and_cutoff(check(pair, rules), False)[0].values for pair in side}
        return {int(values[0]): pair for pair, values in results.items() if len(values) == 1}

    if TIE not in standing_results(rules):
        first, second = fixed_results(firsts), fixed_results(seconds)
        for result in first.keys() & second.keys():
            pairing = f"{first[result]} against {second[result]}"
            raise InputError(f"{pairing} always ties, so rerolling ties never ends. Use contest_tie=both.")


def explodes_without_end(dice: Pair, rules: Rules) -> bool:
    return pmf_and_cutoff(check(dice, rules), False)[1] > 0


def avoid_cost(band: Array, rules: Rules) -> Array:
    return np.array(rules.avoid_costs)[band]
