"""A designer's rule, plain or in NumPy, gives the figures of a listing of every roll, or is refused."""

import enum
import functools
import itertools
import math
import random
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy import sort

from probkit import InputError, ProbkitWarning, Process, Roll, d, highest, pool
from probkit.engine import python_rules

TABLE = np.array([0, 2, 5, 7, 9, 10, 12])
TABLES = {"harm": TABLE}
FLAGS = np.array([False, True, False, True, False, True, True])


def listing(rule, *sides):
    falls = Counter(itertools.starmap(rule, itertools.product(*(range(1, n + 1) for n in sides))))
    return {result: Fraction(count, math.prod(sides)) for result, count in falls.items()}


def odds(rule, **dice):
    return Roll(rule, **dice).exact(fractions=True).to_series().to_dict()


def band(total):
    return (total >= 7) + (total >= 10)


def guessing(a, b):
    try:
        return {1: 5, 2: 9}[a] + b
    except (KeyError, TypeError):
        return b


def matching(a, b):
    match a, b:
        case 1, 1:
            return "fumble"
        case _:
            return "high" if a + b > 7 else "low"


class Grade(enum.IntEnum):
    LOW = 0
    HIGH = 1


@functools.cache
def remembered(a):
    return a * a


PLAIN = [
    lambda a, b: 1 if a > b else 0,
    lambda a, b: max(a, b),
    lambda a, b: a > 1 and b > 1,
    lambda a, b: not a > b,
    lambda a, b: 1 < a < b,
    lambda a, b: a in (1, 2),
    lambda a, b: int(a / b) + math.floor(b / a) + round(a / 2),
    lambda a, b: [0, 0, 1, 1, 2, 2, 3][a % 7],
    lambda a, b: {1: 0}.get(a, b),
    lambda a, b: len({a, b, 3}),
    lambda a, b: sorted([a, b, 4])[1],
    lambda a, b: a**40 > b**39,
    lambda a, b: (1 << 5 * a) > 1000**b,
    lambda a, b: f"{a % 2} and {b % 2}",
    lambda a, b: str(a % 3),
    lambda a, b: len(str(a * b)) + a,
    lambda a, b: b * ((a == 6) is True),
    lambda a, b: b + isinstance(a, int),
    lambda a, b: Fraction(a, b) >= Fraction(1, 2),
    lambda a, b: Grade.HIGH if a > b else Grade.LOW,
    lambda a, b: remembered(a) - b,
    lambda a, b: (a > 3) - (b > 3) - -(a == b),
    lambda a, b: a.bit_length() + b,
    guessing,
    matching,
]


@pytest.mark.parametrize("sides", [6, 14])
@pytest.mark.parametrize("rule", PLAIN)
def test_a_plain_rule_needs_no_flag(rule, sides):
    assert odds(rule, a=d(sides), b=d(sides)) == listing(rule, sides, sides)


def test_a_plain_rule_is_simulated_too():
    roll = Roll(matching, a=d(6), b=d(6)).named("fumble", "low", "high")
    assert 15 / 36 in roll.simulate(20_000, rng=1).chance("high")


@pytest.mark.parametrize(
    "rule",
    [
        lambda dice: len(set(dice)),
        lambda dice: dice.count(6),
        lambda dice: 6 in dice,
        lambda dice: dice == (6, 5, 4, 3),
        lambda dice: dice[:2] in {(6, 6), (2, 1)},
        lambda dice: sum([*dice[:1], *dice[2:]]),
        lambda dice: sum(dice[:2] + dice[2:]),
        lambda dice: sum((*dice, 1)) + len(dice),
        lambda dice: max(Counter(dice).values()),
        lambda dice: isinstance(dice, tuple) and all(type(die) is int for die in dice),
    ],
)
def test_a_plain_rule_gets_a_pool_as_a_tuple_from_high_to_low(rule):
    assert odds(rule, dice=pool(4, 6)) == listing(lambda *dice: rule(tuple(sorted(dice)[::-1])), 6, 6, 6, 6)


@dataclass(frozen=True)
class Chart:
    table: np.ndarray

    def read(self, a):
        return band(self.table[a])

    def rule(self, a, b):
        return self.read(a)


GAME = ModuleType("game")
exec("import numpy as np\ndef total(a, b): return np.sum([a, b], axis=0)", vars(GAME))
CHART, SPACE = Chart(TABLE), SimpleNamespace(table=TABLE)


def looked_up(a, b):
    return band(int(TABLE[a]))


def rerolled_ones(a, b):
    result = a.copy()
    result[a == 1] = b[a == 1]
    return result


def added_up(a, b):
    total = np.zeros(len(a), int)
    for die in (a, b):
        total += die > 3
    return total


def with_shortcut(a, b):
    return np.where(a == 6, a + b, a) if (a == 6).any() else a


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        (lambda a, b: band(np.sum([a, b], axis=0)), lambda a, b: band(a + b)),
        (lambda a, b: band(2 * np.max([a, b], axis=0)), lambda a, b: band(2 * max(a, b))),
        (lambda a, b: band(2 * np.sort([a, b], axis=0)[0]), lambda a, b: band(2 * min(a, b))),
        (lambda a, b: band(2 * sort([a, b], axis=0)[0]), lambda a, b: band(2 * min(a, b))),
        (lambda a, b: band(np.array([a, b]).sum(axis=0)), lambda a, b: band(a + b)),
        (lambda a, b: band(np.add.reduce([a, b])), lambda a, b: band(a + b)),
        (lambda a, b: band(GAME.total(a, b)), lambda a, b: band(a + b)),
        (lambda a, b: band(np.select([a > 3], [a + b], 0)), lambda a, b: band(a + b) * (a > 3)),
        (lambda a, b: band(TABLE[a]), looked_up),
        (lambda a, b: band(TABLES["harm"][a]), looked_up),
        (lambda a, b: band(SPACE.table[a]), looked_up),
        (lambda a, b: band(np.array([0, 2, 5, 7, 9, 10, 12])[a]), looked_up),
        (lambda a, b, table=TABLE: band(table[a]), looked_up),
        (lambda a, b: band(TABLE[a]) if b else 0, looked_up),
        (lambda a, b: CHART.read(a), looked_up),
        (CHART.rule, looked_up),
        (lambda a, b: band(SERIES[a]) if b else 0, looked_up),
        (lambda a, b: FLAGS[a] + FLAGS[b], lambda a, b: int(FLAGS[a]) + int(FLAGS[b])),
        (lambda a, b: band(np.sum([a, b])), lambda a, b: band(a + b)),
        (lambda a, b: a + np.max([a, b]), lambda a, b: a + max(a, b)),
        (lambda a, b: np.sort([a, b])[1], max),
        (lambda a, b: np.maximum(a, b) if a > 1 else 0, lambda a, b: max(a, b) if a > 1 else 0),
        (lambda a, b: np.where(~(a > 3), 0, b), lambda a, b: b if a > 3 else 0),
        (lambda a, b: ~((a > 3) * (b > 3)), lambda a, b: not (a > 3 and b > 3)),
        (lambda a, b: a & ~b, lambda a, b: a & ~b),
        (lambda a, b: np.where(b > 1, a // (b - 1), 0), lambda a, b: a // (b - 1) if b > 1 else 0),
        (lambda a, b: a.astype(np.int8) * 100, lambda a, b: a * 100),
        (lambda a, b: np.vectorize(max)(a, b), max),
        (lambda a, b: np.array([max(x, y) for x, y in zip(a, b, strict=True)]), max),
        (lambda a, b: np.stack([a, b], axis=1).max(axis=1), max),
        (rerolled_ones, lambda a, b: b if a == 1 else a),
        (added_up, lambda a, b: (a > 3) + (b > 3)),
        (with_shortcut, lambda a, b: a + b if a == 6 else a),
    ],
)
def test_a_numpy_rule_counts_as_python_does(rule, meaning):
    expected = listing(meaning, 6, 6)
    assert odds(rule, a=d(6), b=d(6)) == expected
    rolled = Roll(rule, a=d(6), b=d(6)).simulate(20_000, rng=1).to_series().to_dict()
    assert rolled == pytest.approx({value: float(chance) for value, chance in expected.items()}, abs=0.015)


@pytest.mark.parametrize(
    ("rule", "count", "meaning"),
    [
        (lambda dice: len(np.unique(dice)) == 5, 5, lambda *dice: len(set(dice)) == 5),
        (lambda dice: np.count_nonzero(dice == 6) == 2, 4, lambda *dice: dice.count(6) == 2),
        (lambda dice: (dice == 6).sum(), 3, lambda *dice: dice.count(6)),
        (lambda dice: np.sum(dice[dice > 4]), 3, lambda *dice: sum(die for die in dice if die > 4)),
        (lambda dice: band(np.sum(dice)), 3, lambda *dice: band(sum(dice))),
        (lambda dice: (np.diff(dice) != 0).sum() == 2, 3, lambda *dice: len(set(dice)) == 3),
        (lambda dice: dice.max() if 1 in dice else 0, 3, lambda *dice: max(dice) if 1 in dice else 0),
        (lambda dice: sum(dice >= 5), 3, lambda *dice: sum(die >= 5 for die in dice)),
        (lambda dice: sum(dice + 1) + (dice * 2)[0], 3, lambda *dice: sum(dice) + 3 + 2 * max(dice)),
        (lambda dice: (~(dice == 6)).sum(axis=0), 3, lambda *dice: 3 - dice.count(6)),
        (lambda dice: (np.diff(dice, axis=0) != 0).sum(axis=0), 4, lambda *dice: len(set(dice)) - 1),
    ],
)
def test_numpy_on_a_pool(rule, count, meaning):
    assert odds(rule, dice=pool(count, 6)) == listing(meaning, *[6] * count)


def test_a_comparison_of_dice_arrives_as_a_truth_value():
    def mean(rule, hit=None):
        return Roll(rule, hit=d(20) >= 11 if hit is None else hit, dmg=d(6)).exact(fractions=True).mean()

    def filled(hit, dmg):
        result = np.zeros_like(hit)
        result[hit == 1] = dmg[hit == 1]
        return result

    def masked(hit, dmg):
        dmg[~hit] = 0
        return dmg

    for rule in (
        lambda hit, dmg: np.where(~hit, 0, dmg),
        lambda hit, dmg: dmg if hit is True else 0,
        lambda hit, dmg: hit * dmg,
        lambda hit, dmg: np.array([0, 1])[hit] * dmg,
        lambda hit, dmg: [0, dmg][hit],
        filled,
        masked,
    ):
        assert mean(rule) == Fraction(7, 4)
    assert mean(masked, highest(d(2) > 1, d(2) > 1)) == Fraction(21, 8)
    assert mean(masked, (d(2) > 1) * (d(2) > 1)) == Fraction(7, 8)
    rolled = Roll(masked, hit=d(20) >= 11, dmg=d(6)).simulate(1_000_000, rng=1)
    assert rolled.mean().value == pytest.approx(1.75, abs=0.01)
    assert odds(lambda hit: np.array([3, 5])[hit], hit=d(4) > 1) == {3: Fraction(1, 4), 5: Fraction(3, 4)}


def test_numbers_do_not_wrap_around():
    assert Roll(lambda a: (1 << a) > 1000, a=d(100)).exact().chance(1) == pytest.approx(0.91)
    assert Roll(lambda a: 2**a + 2**a + 2**a > 0, a=d(62)).exact().chance(1) == pytest.approx(1)
    with pytest.raises(InputError, match="2\\*\\*63"):
        Roll(lambda dice: np.prod(dice * 10**7, axis=0) > 0, dice=pool(3, 6)).exact()


def test_a_fixed_numpy_number_does_not_spoil_a_sum():
    def rule(a, target):
        return (a >= target) + (a >= target + 2) if a else 0

    assert odds(rule, a=d(6), target=np.int64(3)) == listing(lambda a: rule(a, 3), 6)


GENERATOR, OWN_RANDOM, SERIES, DRAWN = np.random.default_rng(1), random.Random(1), pd.Series(TABLE), itertools.count()


def imports_numpy(a, b):
    import numpy

    return band(numpy.sum([a, b], axis=0))


def imports_random(a, b):
    import random

    return a >= 4 or (a == b == 1 and random.random() < 1e-9)


def changes_an_alias(a, b):
    total = a
    total += b
    return np.maximum(total, 2 * a)


@pytest.mark.parametrize(
    "way", [lambda roll: roll.exact(), lambda roll: roll.simulate(1000, rng=1)], ids=["exact", "sim"]
)
@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (lambda a, b: (a >= 4) | (np.random.random(a.shape) < 1e-9), "pass every die in"),  # noqa: NPY002
        (lambda a, b: a + np.random.default_rng().integers(100, size=len(a)), "pass every die in"),
        (lambda a, b: (a >= 4) | (GENERATOR.random(a.shape) < 1e-9), "random numbers"),
        (lambda a, b: a >= 4 or (a == b == 1 and random.random() < 1e-9), "random numbers"),
        (lambda a, b: a >= 4 or OWN_RANDOM.random() < 1e-9, "random numbers"),
        (lambda a, b, draw=random.random: a >= 4 or draw() < 1e-9, "random numbers"),
        (lambda a, b, draw=random.randint: a >= 4 or draw(1, 10**9) == 1, "random numbers"),
        (lambda a, b: a if a + b > 2 else d(6).simulate(1).outcomes[0] // 9, "random numbers"),
        (imports_random, "random numbers"),
        (lambda a, b: max(a, next(DRAWN)), "remembers"),
        (lambda a, b: a > a.mean(), "other rolls"),
        (lambda a, b: a > np.mean(a), "other rolls"),
        (lambda a, b: (a == 3) & (b == 4) & (a.sum() < 10), "other rolls"),
        (lambda a, b: np.cumsum(a), "other rolls"),
        (lambda a, b: a + b[::-1], "other rolls"),
        (lambda a, b: a + np.arange(len(a)), "other rolls"),
        (lambda a, b: np.where(~(a % 2), 0, b), "x == 0"),
        (lambda a, b: np.where(~(a % 2) & ~(b % 2), 0, b), "x == 0"),
        (lambda a, b: 0 if ~(a > 3) else b, "`not`"),
        (lambda a, b: 0 if a > 1 and ~(a > 3) else b, "`not`"),
        (lambda a, b: np.abs(a // (b - 1)), "divides by zero"),
        (changes_an_alias, "total = total"),
        (imports_numpy, "True \\+ True"),
        (lambda a, b: a / b, "//"),
        (lambda a, b: a**40, "smaller numbers"),
        (lambda a, b: (a, b), "dict"),
        (lambda a, b: {}, "dict"),
        (lambda a, b: a if a > 1 else None, "for a=1, b=1 the rule returns nothing"),
        (lambda a, b: a if a > 1 else "fumble", "words for some rolls"),
        (lambda a, b: {"a": 0} if a > 1 else {"b": 0}, "some rolls only"),
        (lambda a, b: {"x": 0} if a > 1 else 0, "some rolls only"),
        (lambda a, b: a + d(6) if a > 1 else 0, "every die in"),
    ],
)
def test_what_cannot_be_right_is_refused(rule, advice, way):
    with pytest.raises(InputError, match=advice):
        way(Roll(rule, a=d(6), b=d(6)))


def test_a_mistake_in_a_plain_rule_names_the_roll():
    with pytest.raises(ZeroDivisionError) as caught:
        Roll(lambda a, b: a // (b - 1), a=d(20), b=d(20)).exact()
    assert caught.value.__notes__ == ["The rule was reading a=1, b=1."]


def test_a_rule_that_looks_at_too_many_rolls_to_check_says_so():
    with pytest.warns(ProbkitWarning, match="all rolls together"):
        mean = Roll(with_shortcut, a=d(200), b=d(200)).exact().mean()
    assert mean == pytest.approx(100.5 + 100.5 / 200)


def test_the_designers_objects_are_left_alone():
    odds(CHART.rule, a=d(6), b=d(6))
    assert type(CHART.table) is type(TABLE) is np.ndarray
    assert vars(CHART).keys() == {"table"}
    assert GAME.np is np


def test_a_plain_rule_is_called_once_for_each_distinct_roll():
    calls = Counter()

    def rule(a):
        calls[int(a)] += 1
        return a

    found = python_rules.call(rule, {"a": np.arange(100_000) % 1000}, 100_000)
    assert (found["value"] == np.arange(100_000) % 1000).all()
    assert len(calls) == 1000
    assert calls.total() < 1050


def test_a_step_may_return_only_what_changes():
    def step(hp, alive, die):
        assert type(alive) is bool
        return {"hp": hp - die} if alive and die > 3 else {}

    state = {"hp": np.array([9, 8, 7]), "alive": np.array([True, True, False]), "die": np.array([4, 1, 6])}
    assert python_rules.call(step, state, 3)["hp"].tolist() == [5, 8, 7]


def test_the_functions_of_a_process_are_guarded_too():
    def step(score, a, b):
        return {"score": score + band(np.sum([a, b], axis=0))}

    twice = Process(step, start={"score": 0}, dice={"a": d(6), "b": d(6)}, steps=2)
    assert twice.exact(fractions=True).chance(score=4) == Fraction(1, 36)
    for until in (lambda alive: ~alive, lambda alive: not alive):
        life = Process(
            lambda n, a: {"alive": a > 1, "n": n + 1}, start={"alive": True, "n": 0}, dice={"a": d(6)}, until=until
        )
        assert life.exact()["n"].mean() == pytest.approx(6)
