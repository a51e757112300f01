"""Loops, against brute force and against figures that are known in closed form."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

from probkit import InputError
from probkit.engine.processes.best_play import best_play
from probkit.engine.processes.equations import Cycle
from probkit.engine.processes.model import ROUNDS, Loop, Move, Outcomes, Plan, Stage, StateNames
from probkit.engine.processes.rules_of_thumb import BoundedStates, advise
from probkit.engine.processes.solving import Run
from probkit.engine.running.method import Method
from tests.support.model_chains import NAMES, board

SEEDS = range(50)


def same(figure, expected):
    return figure == (expected if isinstance(figure, Fraction) else pytest.approx(float(expected), abs=1e-12))


def prize(game, cases):
    return cases.mean(np.array(game.prizes)[cases["square"]])


def best_on(game, fractions=False):
    rules = game.process()._rules
    return best_play(rules.plan(fractions), rules.goal, fractions)


def habit_always_ends(game):
    squares = [square for square in game.reachable(game.options) if square in game.squares]
    return game.rounds is not None or all(game.value(game.habit, start=square) is not None for square in squares)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_habit_agrees_with_brute_force(seed):
    game = board(seed)
    for fractions in (False, True):
        play = Run(game.process()._rules.plan(fractions))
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
        best = best_on(game, fractions)
        assert same(prize(game, best.checkpoints[0]), most) and same(prize(game, best.habit_checkpoints[0]), usual)
        if most == usual:  # ties keep the habit
            assert same(best.checkpoints[0].mean_of(ROUNDS), game.value(game.habit, [0] * len(game.prizes), fee=1))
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
    game = board(seed)
    best = best_on(game)
    [cases], [known] = Method(20_000, seed).run_one(best.run), best.checkpoints
    for rolled, exact in ((prize(game, cases), prize(game, known)), (cases.mean_of(ROUNDS), known.mean_of(ROUNDS))):
        assert abs(rolled.value - exact) <= (rolled.high - rolled.low) + 1e-12


class Coin:
    """It shows heads in one case of three."""

    reads = ("heads",)

    def __init__(self, share=1):
        self.share = share
        self.asked = []

    def listed(self, rows, budget):
        self.asked.extend(rows["heads"].tolist())
        chances = budget.ones(2) * [1, 2] / 3 * self.share
        sources = np.tile(np.arange(rows.size), 2)
        return Outcomes(
            sources, {"heads": rows["heads"][sources] + np.repeat([1, 0], rows.size)}, chances.repeat(rows.size)
        )

    def rolled(self, rows, counts, luck):
        sources = np.arange(rows.size).repeat(counts)
        heads = luck.rng.integers(3, size=len(sources)) == 0
        return Outcomes(sources, {"heads": rows["heads"][sources] + heads}, sources * 0 + 1)


def four_heads(states):
    return states["heads"] == 4


def tossing(coin, rounds=None):
    each_round = Stage([Move(sets=["heads"], dice=coin)], checkpoint=True)
    return Plan([Loop(each_round, StateNames(("heads",)), four_heads, rounds)], ("heads",), (ROUNDS,))


def test_a_loop_with_a_chance_of_its_own():
    run = pickle.loads(pickle.dumps(Run(tossing(Coin()))))
    assert run.solve(True)[0].mean_of(ROUNDS) == 12
    assert 12 in Method(100_000, 1).run_one(run)[0].mean_of(ROUNDS)


def test_each_state_is_worked_out_once():
    coin = Coin()
    best_play(tossing(coin, rounds=50), four_heads)
    assert coin.asked == [0, 1, 2, 3]


def test_a_round_that_loses_chance_is_an_error():
    with pytest.raises(ArithmeticError, match="not 1"):
        Run(tossing(Coin(share=0.9))).solve(False)


def ring(size, leak):
    states = np.arange(size)
    return Cycle(states, (states + 1) % size, np.full(size, 1 - leak), np.full(size, leak))


@pytest.mark.parametrize(("size", "leak"), [(3, 0.5), (3, 1e-13), (3, 1e-30), (3000, 0.1), (3000, 1e-4)])
def test_loops_keep_their_digits_however_long_they_last(size, leak):
    first = (np.arange(size) == 0) * 1.0
    laps = -1 / math.expm1(size * math.log1p(-leak))
    assert ring(size, leak).solve(first, forwards=True)[1] == pytest.approx(laps * (1 - leak), rel=1e-10)
    assert ring(size, leak).solve(first, forwards=False)[-1] == pytest.approx(laps * (1 - leak), rel=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_bounds_hold_no_barred_state(seed):
    rng = np.random.default_rng(seed)
    table = np.array(list(itertools.product(range(-3, 9, 2), range(7), range(2)))).T
    states = BoundedStates(dict(zip("abc", table, strict=True)))
    barred = (rng.normal(size=3) @ table > 1) | (rng.random(table.shape[1]) < 0.05)
    wanted = rng.random(len(barred)) * ~barred
    for bounds in states.bounds_around(wanted, barred):
        assert wanted[states.within(bounds)].any() and not barred[states.within(bounds)].any()
