"""Random expressions from the whole grammar, against brute force, icepool and their own simulation."""

import functools
import math
import random
from fractions import Fraction

import pytest

from probkit import d
from probkit.engine.dice.cost import cost_of
from probkit.engine.dice.exact import pmf_of
from tests.support.dice_oracle import expression

TRIALS = 20_000
pytestmark = pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")  # some forms clash with other tools

read = functools.cache(d)


@functools.cache
def cases():
    return [expression(random.Random(seed)) for seed in range(400)]


def finite(case):
    return all(isinstance(chance, Fraction) for chance in case.odds.values())


def chances(mass):
    total = mass.weights.sum()
    return {value: weight / total for value, weight in zip(mass.values.tolist(), mass.weights, strict=True)}


def gap(found, expected):
    return max(abs(found.get(value, 0) - expected.get(value, 0)) for value in {*found, *expected})


def test_floats_agree_with_brute_force():
    for case in cases():
        assert gap(chances(read(case.text).exact()._pmf), case.odds) < 1e-11, case.text


def test_fractions_agree_with_brute_force():
    for case in cases():
        found = read(case.text).exact(fractions=True).to_series().to_dict()
        if finite(case):
            assert found == case.odds, case.text
        else:
            assert all(abs(chance - case.odds.get(value, 0)) < 1e-11 for value, chance in found.items()), case.text


@pytest.mark.parametrize("digits", [1, 2])
def test_a_cut_off_keeps_to_its_bound_and_its_range(digits):
    """At a shallow depth, a wrong bound is large enough to see."""
    for case in cases():
        node = read(case.text)._node
        shape, found = cost_of(node, digits, True), chances(pmf_of(node, digits, True))
        assert shape.low <= min(found) and max(found) <= shape.high and len(found) <= shape.size, case.text
        for value in {*found, *case.odds}:
            doubt = shape.cut.chance if shape.cut and shape.cut.low <= value <= shape.cut.high else 0
            assert abs(found.get(value, 0) - case.odds.get(value, 0)) < doubt + 1e-11, case.text


def test_icepool_agrees():
    expressible = [case for case in cases() if case.peer][:150]
    assert len(expressible) == 150
    for case in expressible:
        peer = case.peer()
        expected = {value: peer.probability(value) for value in peer.outcomes()}
        assert gap(chances(read(case.text).exact()._pmf), expected) < 1e-10, case.text


def test_simulation_agrees():
    for seed, case in enumerate(cases()):
        rolled = chances(read(case.text).simulate(TRIALS, rng=seed)._pmf)
        for value in {*rolled, *case.odds}:
            chance = float(case.odds.get(value, 0))
            allowed = 5 * math.sqrt(chance / TRIALS) + 3 / TRIALS if chance else 0
            assert abs(rolled.get(value, 0) - chance) <= allowed, case.text
