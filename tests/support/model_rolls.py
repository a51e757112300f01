"""Single rolls of both games in icepool, written from the rule texts and sharing no code with probkit.

A die is its number of sides, or minus that number for a trait with a condition. A setting that is a formula is given
as a Python function.
"""

from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from functools import cache, wraps
from itertools import product
from math import ceil, log, prod

import icepool

BANDS = ("disaster", "failure", "partial", "success", "outstanding")
QIN = {"tie": "succeeds", "balance": "always-succeeds", "balance_margin": "face", "sides": 10, "critical_chi_loss": 5}
HERZ = {
    "explode": "unlimited",
    "refused_help": "worst-of-three",
    "lone_one": "failure",
    "helped_double_one": "rescued",
    "first_double_one": "locked",
    "contest_tie": "both",
    "emotion_layout": "wheel",
    "opposites": {
        "red": "green",
        "orange": "blue",
        "yellow": "indigo",
        "green": "red",
        "blue": "orange",
        "indigo": "yellow",
        "velvet": "green",
    },
    "stress_capacity": 3,
    "emotion_conditions": "mental",
    "base_spell_stress": 1,
    "strength": "step-up",
    "helper_stress": 1,
    "bands": [4, 8, 12],
    "close_gap": 4,
    "emotion_dice": [8, 6, 4],
    "reroll_cost": 1,
    "strength_cost": 1,
    "avoid_costs": [3, 3, 2, 1, 0],
    "out_share": 0.5,
    "herz_gain": [0, 0, 0, 0, 0],
}


OF_A_CHECK = ("explode", "die_roll", "hurt_roll", "check_result")


def reading(*settings):
    """For a function that ends with ``rules``. It sees only these settings, and is remembered by them."""

    def remembering(function):
        @cache
        def answer(arguments, seen):
            return function(*arguments, dict(seen))

        @wraps(function)
        def ask(*arguments):
            *others, rules = arguments
            seen = ((name, rules[name]) for name in settings if name in rules)
            return answer(tuple(others), tuple((name, tuple(v) if type(v) is list else v) for name, v in seen))

        return ask

    return remembering


def joint(rule, *dice):
    """``icepool.map`` for a rule that returns no dice, which is several times as quick without it."""
    counts = defaultdict(int)
    outcomes = product(*(die.outcomes() for die in dice))
    quantities = product(*(die.quantities() for die in dice))
    for faces, count in zip(outcomes, map(prod, quantities), strict=True):
        counts[rule(*faces)] += count
    return icepool.Die(counts)


def chances(die):
    return {outcome: Fraction(count, die.denominator()) for outcome, count in die.items()}


def capped(die, cap):
    return joint(lambda total: min(total, cap), die)


@reading("sides")
def yin_yang(rules):
    """The chance of each pair of faces."""
    return dict.fromkeys(product(range(rules["sides"]), repeat=2), Fraction(1, rules["sides"] ** 2))


def qin_margins(bonus, st, rules):
    """The chance to succeed with each margin."""
    margins = defaultdict(Fraction)
    for (yin, yang), chance in yin_yang(rules).items():
        if yin == yang == 0:
            continue
        if yin == yang and rules["balance"] == "always-succeeds":
            margins[max(yin, bonus - st) if rules["balance_margin"] == "better" else yin] += chance
            continue
        value = rules["roll_value"](yin, yang) if "roll_value" in rules else abs(yin - yang)
        result = bonus + (yin if yin == yang else value)
        if result > st or (result == st and rules["tie"] == "succeeds"):
            margins[result - st] += chance
    return dict(margins)


def chi_pools(start, top, tests, rules):
    """The Chi pool before the first test and after each."""

    def after(chi, faces):
        yin, yang = faces
        if yin != yang:
            return chi
        return min(top, chi + yin) if yin else max(0, chi - rules["critical_chi_loss"])

    pools, roll = [icepool.Die([start])], icepool.Die(list(yin_yang(rules)))
    for _ in range(tests):
        pools.append(joint(after, pools[-1], roll))
    return [chances(pool) for pool in pools]


@cache
def exploding(sides, explode):
    """Deep enough that less than 1e-15 is misplaced."""
    depth = {"never": 0, "once": 1, "unlimited": ceil(15 * log(10) / log(sides))}[explode]
    return icepool.d(sides).explode(depth=depth)


def die(sides, rules):
    """One trait's die. One side is a fixed 1."""
    if sides < 0 and "hurt_roll" in rules:
        return rules["hurt_roll"](-sides)
    if sides <= 1:
        return icepool.Die([1])
    return rules["die_roll"](sides) if "die_roll" in rules else exploding(sides, rules["explode"])


def own_result(attribute, emotion, rules):
    if attribute <= 1 and emotion <= 1:
        return 1
    return max(2, rules.get("check_result", max)(attribute, emotion))


def accepted_result(own, helper, rules):
    if own == 1 and rules["helped_double_one"] == "stands":
        return 1
    return max(1, rules.get("accepted_result", max)(own, helper))


def check(pair, rules, strong=False):
    """The result of a check. It is 1 on a double 1 and never otherwise."""
    return _check(pair, rules["strength"] if strong and pair[0] > 1 else None, rules)


@reading(*OF_A_CHECK)
def _check(pair, strength, rules):
    attribute, emotion = pair
    if strength == "step-up" and attribute < 12:
        attribute = min(12, attribute + 2)
    first, second = die(attribute, rules), die(emotion, rules)
    if strength == "extra-die":
        first = icepool.highest(first, first)
    if rules.keys() & {"die_roll", "hurt_roll", "check_result"}:
        result = joint(lambda one, two: own_result(one, two, rules), first, second)
    else:
        result = icepool.highest(first, second)
    return result.map(lambda total: total + 2 if total > 1 else 1) if strength == "plus-two" else result


def band(result, rules):
    return "disaster" if result == 1 else BANDS[1 + bisect_right(rules["bands"], result)]


def by_band(bands):
    return dict.fromkeys(BANDS, 0) | chances(bands)


@reading(*OF_A_CHECK, "bands")
def odds(pair, rules):
    return by_band(joint(lambda result: band(result, rules), check(pair, rules)))


def assist(pair, helper, accepted, rules):
    cap = 999 if rules.keys() & {"check_result", "accepted_result", "refused_result"} else max(rules["bands"])

    def outcome(attribute, emotion, other):
        own = own_result(attribute, emotion, rules)
        if accepted:
            return band(accepted_result(own, other, rules), rules)
        result = min(attribute, emotion, other) if rules["refused_help"] == "worst-of-three" else min(own, other)
        if "refused_result" in rules:
            result = rules["refused_result"](own, attribute, emotion, other)
        result = max(1, result)
        return "failure" if result == 1 and own > 1 and rules["lone_one"] == "failure" else band(result, rules)

    return by_band(joint(outcome, *(capped(die(sides, rules), cap) for sides in (*pair, helper))))


@reading(*OF_A_CHECK, "bands", "reroll_cost", "first_double_one")
def reroll(pair, herz, goal, rules):
    """The bands, the chance to reach the goal and the mean Herz spent."""
    cap, cost = max(goal, *rules["bands"]), rules["reroll_cost"]
    roll = capped(check(pair, rules), cap)

    def again(result, spent, stopped):
        if stopped or result >= goal or spent + cost > herz:
            return result, spent, True
        return roll.map(lambda new: (1, spent + cost, True) if new == 1 else (max(result, new), spent + cost, False))

    state = roll.map(lambda first: (first, 0, first == 1 and rules["first_double_one"] == "locked"))
    for _ in range(herz):
        state = state.map(again, star=True)
    result = state.marginals[0]
    figures = {"reach_goal": result.probability(">=", goal), "mean_herz_spent": state.marginals[1].mean()}
    return by_band(result.map(lambda total: band(total, rules))) | figures


@reading(*OF_A_CHECK)
def lead(pair, against, rules):
    return joint(lambda own, other: own - other, check(pair, rules), check(against, rules))


def contest(pair, against, rules):
    gap = lead(pair, against, rules)
    if rules["contest_tie"] == "reroll":
        gap = gap.reroll([0], depth="inf")
    close = rules["close_gap"]
    both_suffer = joint(abs, gap).probability("<=", close)
    return {
        "win": gap.probability(">", 0),
        "tie": gap.probability(0),
        "lose": gap.probability("<", 0),
        "both_suffer": both_suffer,
        "only_first_suffers": gap.probability("<", -close),
        "only_second_suffers": gap.probability(">", close),
    }


def avoid(pair, herz, rules):
    cost = joint(lambda result: rules["avoid_costs"][BANDS.index(band(result, rules))], check(pair, rules))
    return {"mean_cost": cost.mean(), "out": cost.probability(">", herz)}


def strength(pair, goal, spend, rules):
    if spend == "reroll":
        figures = reroll(pair, 1, goal, rules)
        return {name: figures[name] for name in ("reach_goal", "disaster")}
    result = check(pair, rules, strong=spend == "strength" and rules["strength_cost"] <= 1)
    return {"reach_goal": result.probability(">=", goal), "disaster": result.probability(1)}
