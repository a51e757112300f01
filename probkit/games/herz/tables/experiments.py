"""Herz's single rolls as experiments for the engine: the rules of ``rolls``, over totals rounded to what matters."""

from collections.abc import Iterable

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Negate, RoundDown
from probkit.engine.dice.nodes import Changed, Node
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import Move, Plan, Stage
from probkit.engine.processes.solving import Run
from probkit.engine.rolls.crossing import Throw, throw
from probkit.engine.running.method import Experiment
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.settings import (
    ACCEPTED_RESULT,
    CHECK_RESULT,
    DOUBLE_ONE,
    LOWEST_FAILURE,
    REFUSED_RESULT,
    Die,
    Pair,
    Rules,
)

HELP = ("accepted", "refused")
BOTH = "both"
_FORMULA_FOR = {"accepted": ACCEPTED_RESULT, "refused": REFUSED_RESULT}


def coarse(total: Node, cuts: Iterable[int]) -> Node:
    """A total, rounded down to whether it is above 1 and which of the cuts it reaches.

    That loses nothing where totals are only compared, as the rules as written do. A formula needs them whole.
    """
    above = {cut for cut in cuts if cut > LOWEST_FAILURE}
    return Changed(total, RoundDown((DOUBLE_ONE, LOWEST_FAILURE, *sorted(above))))


def banded_check(dice: Pair, rules: Rules) -> Throw:
    return throw(lambda total: {"band": rolls.band(total, rules)}, total=coarse(rolls.check(dice, rules), rules.bands))


def shares_a_throw(rules: Rules) -> bool:
    """Whether accepted and refused help can be worked out together. A formula would make its dice costly for both."""
    return not any(setting.is_set(rules) for setting in (CHECK_RESULT, ACCEPTED_RESULT, REFUSED_RESULT))


def assisted(dice: Pair, helper: Die, help: str, rules: Rules) -> Throw:
    """The band alone, and with help "accepted", "refused" or BOTH.

    Dice that a formula reads stay whole, and the rest are rounded.
    """
    ways = HELP if help == BOTH else (help,)

    def rule(**rolled: Array) -> Columns:
        if "own" not in rolled:
            rolled["own"] = rolls.own_result(rolled["attribute"], rolled["emotion"], rules.check_result)
        bands = {"alone": rolls.band(rolled["own"], rules)}
        if "accepted" in ways:
            bands["accepted"] = rolls.band(rolls.accepted(rolled["own"], rolled["helper"], rules), rules)
        if "refused" in ways:
            bands["refused"] = rolls.refused_band(rolled, rules)
        return bands

    formulas = [_FORMULA_FOR[way] for way in ways if _FORMULA_FOR[way].is_set(rules)]
    read = {name for setting in formulas for name in setting.names_in(getattr(rules, setting.name))}
    other = _die(helper, rules, whole="helper" in read)
    if "own" not in read and not CHECK_RESULT.is_set(rules):
        attribute, emotion = (_die(sides, rules, whole=name in read) for name, sides in dice._asdict().items())
        return throw(rule, attribute=attribute, emotion=emotion, helper=other)
    worst_of_three = "refused" in ways and not formulas and rules.refused_help == "worst-of-three"
    if worst_of_three or read.intersection(Pair._fields):
        return throw(
            rule, attribute=rolls.die(dice.attribute, rules), emotion=rolls.die(dice.emotion, rules), helper=other
        )
    return throw(rule, own=rolls.check(dice, rules), helper=other)  # one total is far fewer cases than two dice


def _die(sides: Die, rules: Rules, whole: bool) -> Node:
    return rolls.die(sides, rules) if whole else coarse(rolls.die(sides, rules), rules.bands)


def reroll_plan(dice: Pair, goal: int, rerolls: int, rules: Rules) -> Plan:
    """A checkpoint after the first roll and after each reroll. ``before`` is the result one checkpoint earlier."""
    total = coarse(rolls.check(dice, rules), [*rules.bands, goal])
    check = MoveDice(lambda: {"total": total})
    first = Move(
        lambda _, total: {**rolls.first_roll(total, rules), "before": total},
        sets=["own", "locked", "before"],
        dice=check,
    )
    remember = Move(lambda state: {"before": state["own"]}, reads=["own"], sets=["before"])
    again = Move(
        lambda state, total: {**rolls.rerolled(state["own"], total), "spent": state["spent"] + rules.reroll_cost},
        reads=["own", "locked"],
        sets=["own", "locked", "spent"],
        when=lambda state: (state["own"] < goal) & (state["locked"] == 0),
        dice=check,
    )
    later = Stage([remember, again], checkpoint=True)
    return Plan([Stage([first], checkpoint=True), *[later] * rerolls], watch=("own", "before"), totals=("spent",))


def spending(dice: Pair, goal: int, herz: int, spend: str, rules: Rules) -> Experiment:
    """A check by a player who would ``spend`` this much Herz on a reroll or a strength, if that pays for it."""
    rerolls = rolls.rerolls_for(herz, rules)
    if spend == "reroll" and rerolls:
        return Run(reroll_plan(dice, goal, rerolls, rules))
    is_possible = bool(rolls.can_pay_for_strength(herz, rules)) and rolls.strength_helps(dice.attribute, rules)
    total = rolls.check(dice, rules, strong=spend == "strength" and is_possible)
    return throw(lambda total: {"own": total}, total=coarse(total, [goal]))


def contest(dice: Pair, against: Pair, rules: Rules) -> Throw:
    gap = nodes.Sum((rolls.check(dice, rules), Changed(rolls.check(against, rules), Negate())))
    cuts = tuple(sorted({-rules.close_gap - 1, *rolls.gap_cuts(rules)}))
    return throw(lambda gap: {"result": rolls.contest_result(gap, rules)}, gap=Changed(gap, RoundDown(cuts)))
