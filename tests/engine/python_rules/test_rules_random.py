"""Random small rules, each written in plain Python and in NumPy, against a listing of every roll."""

import functools
import itertools
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from probkit import InputError, Roll, d, pool

# A form is (plain Python, ways to write it in NumPy). {n} and {m} are numbers, {t} and {u} truth values.
NUMBERS = [
    ("({n} + {m})", ["({n} + {m})", "np.sum([{n}, {m}], axis=0)", "np.array([{n}, {m}]).sum(axis=0)"]),
    ("({n} - {m})", ["({n} - {m})", "np.subtract({n}, {m})"]),
    ("({n} * {m})", ["({n} * {m})", "np.prod([{n}, {m}], axis=0)"]),
    ("({n} // 2)", ["({n} // 2)"]),
    ("max({n}, {m})", ["np.maximum({n}, {m})", "np.max([{n}, {m}], axis=0)", "np.sort([{n}, {m}], axis=0)[1]"]),
    ("({n} if {t} else {m})", ["np.where({t}, {n}, {m})", "np.where(~{t}, {m}, {n})", "np.select([{t}], [{n}], {m})"]),
    ("({t} + {u})", ["({t} + {u})", "np.sum([{t}, {u}], axis=0)"]),
    ("({t} - {u})", ["({t} - {u})"]),
    ("({t} * {n})", ["({t} * {n})"]),
    ("[0, 5][{t}]", ["np.array([0, 5])[{t} + 0]", "np.choose({t}, [0, 5])"]),
    ("TABLE[{n} % 5]", ["ARRAY[{n} % 5]", "np.array(TABLE)[{n} % 5]", "np.take(TABLE, {n} % 5)"]),
    ("band({n})", ["band({n})", "np.digitize({n}, [3, 6])"]),
    ("min(max({n}, 1), 4)", ["np.clip({n}, 1, 4)"]),
]
TRUTHS = [
    ("({n} > {m})", ["({n} > {m})", "~({n} <= {m})"]),
    ("({n} == {m})", ["({n} == {m})"]),
    ("({t} and {u})", ["({t} & {u})", "({t} * {u})", "np.all([{t}, {u}], axis=0)"]),
    ("({t} or {u})", ["({t} | {u})", "np.logical_or({t}, {u})"]),
    ("(not {t})", ["(~{t})", "np.logical_not({t})"]),
    ("({n} in (1, 4))", ["np.isin({n}, [1, 4])"]),
    ("FLAGS[{n} % 3]", ["np.array(FLAGS)[{n} % 3]"]),
]
NUMBER_LEAVES = [
    ("a", ["a"]),
    ("b", ["b"]),
    ("dice[0]", ["dice[0]", "dice.max(axis=0)"]),
    ("sum(dice[:2])", ["dice[:2].sum(axis=0)", "sum(dice[:2])"]),
    ("dice.count(3)", ["(dice == 3).sum(axis=0)", "np.count_nonzero(dice == 3, axis=0)"]),
    ("len(set(dice))", ["(1 + (np.diff(dice, axis=0) != 0).sum(axis=0))"]),
]
TRUTH_LEAVES = [("hit", ["hit"]), ("(2 in dice)", ["(dice == 2).any(axis=0)"]), ("(a >= 3)", ["(a >= 3)"])]
NAMES = {"np": np, "TABLE": [2, 0, 7, 7, -1], "ARRAY": np.array([2, 0, 7, 7, -1]), "FLAGS": [True, False, True]}
DICE = {"a": d(4), "b": d([-1, 0, 2]), "hit": d(3) >= 2, "dice": pool(3, 3)}
ROLLS = Counter(
    (a, b, third >= 2, tuple(sorted(dice, reverse=True)))
    for a, b, third, *dice in itertools.product(range(1, 5), [-1, 0, 2], *[range(1, 4)] * 4)
)


def written(rng, depth, truth=False):
    """An expression in plain Python, in NumPy, and in a careless mixture of the two that leaves out axis=0."""
    forms = (TRUTHS if truth else NUMBERS) if depth else (TRUTH_LEAVES if truth else NUMBER_LEAVES)
    plain, ways = rng.choice(forms)
    careless = rng.choice([plain, rng.choice(ways), rng.choice(ways).replace(", axis=0", "").replace("axis=0", "")])
    parts = {name: written(rng, rng.randrange(depth), name in "tu") for name in "nmtu" if f"{{{name}}}" in plain}
    texts = (plain, rng.choice(ways), careless)
    return [text.format(**{name: part[way] for name, part in parts.items()}) for way, text in enumerate(texts)]


def rule_of(text):
    names = dict(NAMES)
    exec(f"def band(x): return (x >= 3) + (x >= 6)\ndef rule(a, b, hit, dice): return {text}", names)
    return names["rule"]


def exact(text):
    return Roll(rule_of(text), **DICE).exact(fractions=True).to_series().to_dict()


@functools.cache
def case(seed):
    rng = random.Random(seed)
    texts = written(rng, 4, truth=rng.random() < 0.25)
    rule, expected = rule_of(texts[0]), Counter()
    for roll, ways in ROLLS.items():
        expected[rule(*roll)] += Fraction(ways, ROLLS.total())
    return texts, dict(expected)


@pytest.mark.parametrize("way", [0, 1], ids=["plain", "numpy"])
def test_a_sound_rule_equals_brute_force(way):
    for texts, expected in map(case, range(150)):
        assert exact(texts[way]) == expected, texts[way]


def test_a_careless_rule_equals_brute_force_or_is_refused():
    answered = 0
    for texts, expected in map(case, range(150)):
        try:
            found = exact(texts[2])
        except InputError:
            continue
        assert found == expected, texts[2]
        answered += 1
    assert answered > 110
