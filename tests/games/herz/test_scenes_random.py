"""Seeded random scenes that use every option, against a plain recursive model."""

import functools
import itertools
from fractions import Fraction

import pytest

from probkit import herz
from tests.support import model_rolls
from tests.support.intervals import columns_that_differ
from tests.support.model_scenes import Play
from tests.support.random_scenes import AVOIDING, case, table

SEEDS = range(40)


@functools.cache
def model(seed):
    character, scene, rules = case(seed)
    return Play(character, scene, model_rolls.HERZ | rules)


def test_the_scenes_use_every_option():
    cases = [case(seed) for seed in SEEDS]
    keys = {key for _, scene, _ in cases for step in scene["steps"] for key in step}
    assert set(herz.Step.__annotations__) - keys == {"who", "on"}  # these need a party
    assert {key for _, scene, _ in cases for key in scene} == set(herz.Scene.__annotations__)
    unused = set(herz.Rules.__annotations__) - {key for _, _, rules in cases for key in rules}
    formulas = {name for name in unused if name.endswith(("_roll", "_result"))}  # they have tests of their own
    assert unused - formulas == {"refused_help", "lone_one", "helper_stress"}  # these need a refusal or a party


@pytest.mark.parametrize("seed", SEEDS)
def test_own_policy_matches_the_model(seed):
    expected = model(seed).by_step()
    for row, figures in zip(table(seed, by_step=True).to_dict("records"), expected, strict=True):
        assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-10)
    [row] = table(seed).to_dict("records")
    shared = row.keys() & expected[-1].keys()
    assert {name: row[name] for name in shared} == pytest.approx(
        {name: expected[-1][name] for name in shared}, abs=1e-10
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_best_play_matches_the_model(seed):
    best = model(seed).best()
    row, last = table(seed, best=True).iloc[0], table(seed, best=True, by_step=True).iloc[-1]
    assert (row.win, last.win) == pytest.approx((best, best), abs=1e-10)
    assert (row.policy_win, last.policy_win) == pytest.approx([table(seed).win[0]] * 2, abs=1e-10)
    assert row.win >= max(row.policy_win, row.unspent_win) - 1e-10


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_best_play_is_never_below_a_fixed_policy(seed):
    best = table(seed, best=True).win[0]
    for below, avoid in itertools.product([0, 4, 8], AVOIDING):
        assert table(seed, below, avoid).win[0] <= best + 1e-10


@pytest.mark.parametrize("options", [{}, {"best": True}, {"by_step": True}, {"best": True, "by_step": True}], ids=str)
@pytest.mark.parametrize("seed", SEEDS[:12])
def test_simulation_agrees_with_exact(seed, options):
    exact, rolled = table(seed, **options), table(seed, **options, simulate=4000, rng=seed)
    assert not columns_that_differ(exact, rolled, exact.select_dtypes("float"), slack=0.003)


@pytest.mark.parametrize("options", [{}, {"best": True}], ids=str)
@pytest.mark.parametrize("seed", SEEDS[:8])
def test_fractions_agree_with_floats(seed, options):
    exact, floats = table(seed, **options, fractions=True), table(seed, **options)
    for name in floats.select_dtypes("float"):
        assert isinstance(exact[name][0], Fraction)
        assert float(exact[name][0]) == pytest.approx(floats[name][0], abs=1e-10)
