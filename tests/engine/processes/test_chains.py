"""The chain solver, against brute force and against figures that are known in closed form."""

import itertools
import math
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from probkit import InputError
from probkit.engine.processes.chains.advice import advise
from probkit.engine.processes.chains.boxes import Features
from probkit.engine.processes.chains.loops import Loop
from probkit.engine.processes.chains.model import ROUNDS, Chain, Choice, Fixed, Round
from probkit.engine.processes.chains.solving import Play, best_play, goal_of
from probkit.engine.running.method import Method
from tests.support.model_chains import NAMES, board

SEEDS = range(50)


def same(figure, expected):
    return figure == (expected if isinstance(figure, Fraction) else pytest.approx(float(expected), abs=1e-12))


def habit_always_ends(game):
    squares = [square for square in game.reachable(game.options) if square in game.squares]
    return game.rounds is not None or all(game.value(game.habit, start=square) is not None for square in squares)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_habit_agrees_with_brute_force(seed):
    game = board(seed)
    for fractions in (False, True):
        play = Play(game.process()._rules.chain(fractions))
        if game.value(game.habit) is None:
            with pytest.raises(InputError, match=r"may never end.*square = \d"):
                play.solve(fractions)
            continue
        [cases] = play.solve(fractions)
        assert isinstance(cases.mean_of(ROUNDS), Fraction) == fractions
        assert same(cases.mean_of(ROUNDS), game.value(game.habit, [0] * len(game.prizes), fee=1))
        for square in range(len(game.prizes)):
            only = [int(other == square) for other in range(len(game.prizes))]
            assert same(cases.chance(cases["square"] == square), game.value(game.habit, only))


@pytest.mark.parametrize("seed", SEEDS)
def test_best_play_and_its_advice_agree_with_brute_force(seed):
    game = board(seed)
    if not habit_always_ends(game):
        with pytest.raises(InputError, match="may never end"):
            game.process().best().exact()
        return
    most, usual = game.best(), game.value(game.habit)
    for fractions in (False, True):
        best = best_play(game.process()._rules.chain(fractions), fractions)
        assert same(best.goal, most) and same(best.habit_goal, usual)
        if most == usual:  # ties keep the habit
            assert same(best.cases.mean_of(ROUNDS), game.value(game.habit, [0] * len(game.prizes), fee=1))
        advice, rules, reached = advise(best), [], usual
        for tip in advice.tips:
            rules += tip.rules
            before, reached = reached, game.value(following(game, rules))
            assert reached > before and same(tip.gain, reached - before)
        assert same(advice.rest, most - reached)
    if game.rounds is None:
        check_that_no_choice_is_better(game, rules)


def check_that_no_choice_is_better(game, rules):
    squares = set(game.reachable(game.options)) & set(game.squares)
    most = [game.best(square) if square in squares else prize for square, prize in enumerate(game.prizes)]
    for rule, square in itertools.product(rules, squares):
        if (choice := following(game, [rule])(square)) != game.habit(square):
            ways = game.leads_to[choice][square]
            assert sum(most[to] for to in ways) == len(ways) * most[square]


def following(game, rules):
    def policy(square, played=0):
        state = {"square": square, ROUNDS: played + 1}
        for rule in rules:
            holds = all(
                (one.low is None or state[one.name] >= one.low) and (one.high is None or state[one.name] <= one.high)
                for one in rule.conditions
            )
            if holds and NAMES.index(rule.choice) in game.options(square):
                return NAMES.index(rule.choice)
        return game.habit(square)

    return policy


@pytest.mark.parametrize("seed", [seed for seed in range(12) if habit_always_ends(board(seed))])
def test_real_dice_agree_with_best_play(seed):
    chain, trials = board(seed).process()._rules.chain(False), 20_000
    best = best_play(chain)
    [cases] = Method(trials, seed).run_one(best.play)
    for rolled, exact in ((goal_of(chain, cases), best.goal), (cases.mean_of(ROUNDS), best.cases.mean_of(ROUNDS))):
        assert abs(rolled.value - exact) <= (rolled.high - rolled.low) + 1e-12


def toss_listed(states, fractions):
    """A coin that shows heads in one case of three, with weights in proportion where they are exact."""
    size = len(states["heads"])
    weights = np.array([1, 2], object) if fractions else np.array([1 / 3, 2 / 3])
    sources = np.tile(np.arange(size), 2)
    return Round(sources, {"heads": states["heads"][sources] + np.repeat([1, 0], size)}, weights.repeat(size))


def toss_rolled(states, trials, rng):
    sources = np.arange(len(trials)).repeat(trials)
    return Round(
        sources, {"heads": states["heads"][sources] + (rng.integers(3, size=len(sources)) == 0)}, sources * 0 + 1
    )


def four_heads(states):
    return states["heads"] == 4


TOSSING = Chain(Fixed({"heads": 0}), (Choice("toss", toss_listed, toss_rolled),), until=four_heads)


def test_a_chain_from_plain_callbacks():
    play = pickle.loads(pickle.dumps(Play(TOSSING)))
    assert play.solve(True)[0].mean_of(ROUNDS) == 12
    assert 12 in Method(100_000, 1).run_one(play)[0].mean_of(ROUNDS)


def test_each_state_is_worked_out_once():
    asked = []

    def listed(states, fractions):
        asked.extend(states["heads"].tolist())
        return toss_listed(states, fractions)

    best_play(replace(TOSSING, choices=(Choice("toss", listed, toss_rolled),), goal=four_heads, rounds=50))
    assert asked == [0, 1, 2, 3]


def test_a_round_that_loses_chance_is_an_error():
    def leaky(states, fractions):
        found = toss_listed(states, fractions)
        return found._replace(weights=found.weights * 0.9)

    with pytest.raises(ArithmeticError, match="not 1"):
        Play(replace(TOSSING, choices=(Choice("toss", leaky, toss_rolled),))).solve(False)


def ring(size, leak):
    states = np.arange(size)
    return Loop(states, (states + 1) % size, np.full(size, 1 - leak), np.full(size, leak))


@pytest.mark.parametrize(("size", "leak"), [(3, 0.5), (3, 1e-13), (3, 1e-30), (3000, 0.1), (3000, 1e-4)])
def test_loops_keep_their_digits_however_long_they_last(size, leak):
    first = (np.arange(size) == 0) * 1.0
    laps = -1 / math.expm1(size * math.log1p(-leak))
    assert ring(size, leak).solve(first, forwards=True)[1] == pytest.approx(laps * (1 - leak), rel=1e-10)
    assert ring(size, leak).solve(first, forwards=False)[-1] == pytest.approx(laps * (1 - leak), rel=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_a_box_holds_no_barred_state(seed):
    rng = np.random.default_rng(seed)
    table = np.array(list(itertools.product(range(-3, 9, 2), range(7), range(2)))).T
    features = Features(dict(zip("abc", table, strict=True)))
    barred = (rng.normal(size=3) @ table > 1) | (rng.random(table.shape[1]) < 0.05)
    wanted = rng.random(len(barred)) * ~barred
    for box in features.boxes(wanted, barred):
        assert wanted[features.inside(box)].any() and not barred[features.inside(box)].any()
