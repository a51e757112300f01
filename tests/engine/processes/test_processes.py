"""A designer's own process in Python: choices, best play, and what is refused."""

import functools
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from probkit import InputError, LimitError, Process, d, pool, sweep
from probkit.base import limits
from probkit.engine.processes.model import ROUNDS
from probkit.engine.processes.solving import Run
from tests.support.running import ROOT

D6 = {"die": d(6)}


def blow(roll, bonus, armour, damage):
    return np.where(roll == 20, 2 * damage, np.where(roll + bonus >= armour, damage, 0))


def duel(armour, **more):
    """The duel of Embers. Its figures come from plain enumeration."""
    return Process(
        lambda hero, ogre, swing, club: {"hero": hero - np.where(ogre > 0, blow(swing, 3, 14, club), 0)},
        start={"hero": 14, "ogre": 18, "potions": 1},
        dice={"roll": d(20), "blade": d(8), "healing": d("2d4 + 4"), "swing": d(20), "club": d("d8 + 1")},
        until=lambda hero, ogre: (hero <= 0) | (ogre <= 0),
        choices={
            "strike": lambda ogre, roll, blade: {"ogre": ogre - blow(roll, 5, armour, blade + 2)},
            "lunge": lambda ogre, roll, blade: {"ogre": ogre - blow(roll, 1, armour, blade + 6)},
            "drink": lambda hero, potions, healing: {"hero": min(hero + healing, 14), "potions": potions - 1},
        },
        when={"drink": lambda potions: potions > 0},
        habit=lambda hero, potions: "drink" if hero <= 5 and potions > 0 else "strike",
        goal=lambda ogre: ogre <= 0,
        **more,
    )


def reference(name):
    return pd.read_csv(ROOT / "tests" / "data" / "reference" / f"{name}.csv").set_index("armour")


@pytest.mark.parametrize("armour", [12, 15])
def test_the_duel_matches_the_reference(armour):
    usual, end = reference("embers-duel").loc[armour], duel(armour).exact()
    health = sum(hero * end.chance(hero=hero) for hero in range(1, 15))
    rounds = Run(duel(armour)._rules.plan()).solve(False)[0].mean_of(ROUNDS)
    assert [end.chance(goal=True), health, rounds] == pytest.approx(usual.tolist(), abs=1e-10)
    most = reference("embers-duel-best").goal[armour]
    assert duel(armour).best().exact().chance(goal=True) == pytest.approx(most, abs=1e-10)


def test_the_duel_with_real_dice():
    figures = reference("embers-duel-best").loc[15]
    assert figures.habit_goal in duel(15).simulate(100_000, rng=2).chance(goal=True)
    alone = duel(15).best().simulate(100_000, rng=2).chance(goal=True)
    assert figures.goal in alone
    with ThreadPoolExecutor(2) as workers:  # they get pickled tasks, as worker processes do
        assert duel(15).best().simulate(100_000, rng=2, workers=workers).chance(goal=True) == alone


def test_a_sweep_shows_the_goal():
    table = sweep(lambda armour: duel(armour).best(), armour=[12, 15])
    assert table.goal.tolist() == pytest.approx(reference("embers-duel-best").goal.tolist(), abs=1e-10)


def test_a_fight_as_one_rule_over_four_dice():
    def one_round(hero, ogre, roll, blade, swing, club):
        ogre = ogre - blow(roll, 5, 13, blade + 2)
        return {"ogre": ogre, "hero": hero - np.where(ogre > 0, blow(swing, 3, 14, club + 1), 0)}

    dice = {"roll": d(20), "blade": d(8), "swing": d(20), "club": d(8)}
    fight = Process(one_round, start={"hero": 12, "ogre": 15}, dice=dice, until=lambda hero, ogre: min(hero, ogre) <= 0)
    assert fight.exact().chance(lambda ogre: ogre <= 0) == pytest.approx(0.6702819950126726, abs=1e-12)  # icepool's


def test_truth_values_stay_truth_values():
    life = Process(
        lambda n, a: {"alive": a > 1, "n": n + 1},
        start={"alive": True, "n": 0},
        dice={"a": d(6)},
        until=lambda alive: ~alive,
    )
    end = life.exact()
    assert end["n"].mean() == pytest.approx(6, abs=1e-12)
    assert 0 < end.cutoff < 1e-15
    assert end.chance(lambda alive: ~alive) == 1
    assert 6 in life.simulate(20_000, rng=1)["n"].mean()


def test_a_flag_may_be_counted_up():
    sixes = Process(lambda hits, die: {"hits": hits + (die == 6)}, start={"hits": False}, dice=D6, steps=3)
    assert sixes.exact(fractions=True)["hits"].mean() == Fraction(1, 2)


def test_a_plain_step_returns_only_what_changes():
    def step(wounds, die):
        if die == 6:
            return {"fled": True}
        return {"wounds": wounds + 1} if die <= 2 else {}

    flight = Process(step, start={"wounds": 0, "fled": False}, dice=D6, until=lambda wounds, fled: fled or wounds == 2)
    assert flight.exact(fractions=True).chance(fled=False) == Fraction(4, 9)
    assert 4 / 9 in flight.simulate(20_000, rng=1).chance(fled=False)


def test_a_loop_has_a_fraction():
    ruin = Process(
        lambda coins, die: {"coins": coins + (1 if die <= 2 else -1)},
        start={"coins": 3},
        dice=D6,
        until=lambda coins: coins in (0, 5),
    )
    assert ruin.exact(fractions=True).chance(coins=5) == Fraction(7, 31)
    assert ruin.exact().cutoff == 0


def test_a_walk_without_an_upper_bound_is_cut_off():
    def step(coins, rich, die):
        return {"coins": coins + np.where(die <= 2, 1, -1), "rich": rich | (coins == 5)}

    end = Process(step, start={"coins": 3, "rich": False}, dice=D6, until=lambda coins: coins == 0).exact()
    assert end.chance(rich=True) == pytest.approx(7 / 31, abs=1e-14)
    assert 0 < end.cutoff < 1e-15


def test_a_rolled_start():
    process = Process(lambda hp: {"hp": hp - 2}, start={"hp": d("2d6")}, dice={}, until=lambda hp: hp <= 0)
    assert process.exact(fractions=True).chance(hp=0) == Fraction(1, 2)
    assert 0.5 in process.simulate(20_000, rng=1).chance(hp=0)


@pytest.mark.parametrize("dice", [D6, lambda: D6], ids=["fixed", "by state"])
def test_a_choice_and_a_step_that_ask_for_one_die_get_one_roll(dice):
    choices = {"only": lambda die: {"a": die}}
    process = Process(lambda die: {"b": die}, start={"a": 0, "b": 0}, dice=dice, steps=1, choices=choices)
    assert process.exact().chance(lambda a, b: a == b) == 1
    assert process.simulate(100, rng=1).chance(lambda a, b: a == b).value == 1


def test_a_calculation_sees_values_as_they_are_then():
    rules = {"bonus": 1}
    process = Process(
        lambda x: {"x": x + rules["bonus"]}, start={"x": 0}, dice=D6, steps=1, choices={"roll": lambda die: {"x": die}}
    )
    assert process.exact(fractions=True)["x"].mean() == Fraction(9, 2)
    rules["bonus"] = 2
    assert process.exact(fractions=True)["x"].mean() == Fraction(11, 2)


def dive(**more):
    """One turn of Pig: roll on and add, but a 1 loses all."""
    return Process(
        start={"gold": 0, "over": False},
        dice=D6,
        choices={
            "dive": lambda gold, die: {"gold": 0, "over": True} if die == 1 else {"gold": gold + die},
            "leave": lambda: {"over": True},
        },
        until=lambda over: over,
        goal=lambda gold: gold,
        **more,
    )


@functools.cache
def gold_when_leaving_at(enough, gold=0):
    return gold if gold >= enough else sum(gold_when_leaving_at(enough, gold + die) for die in range(2, 7)) / 6


def test_best_play_where_the_state_has_no_bound():
    assert dive().best().exact()["goal"].mean() == pytest.approx(gold_when_leaving_at(20), abs=1e-12)
    assert gold_when_leaving_at(20) in dive().best().simulate(50_000, rng=1)["goal"].mean()


def rerolls(steps, **more):
    choices = {"keep": lambda: {"kept": True}, "reroll": lambda die: {"shown": die}}
    start = {"shown": d(6), "kept": False}
    return Process(
        start=start, dice=D6, until=lambda kept: kept, steps=steps, choices=choices, goal=lambda shown: shown, **more
    )


def test_best_play_counts_the_rounds_left():
    means = [rerolls(steps).best().exact(fractions=True)["goal"].mean() for steps in range(3)]
    assert means == [Fraction(7, 2), Fraction(17, 4), Fraction(14, 3)]
    assert 14 / 3 in rerolls(2).best().simulate(50_000, rng=1)["goal"].mean()


def test_best_play_never_stalls_to_put_off_a_loss():
    choices = {"jump": lambda die: {"hurt": die}, "wait": lambda: {}, "pace": lambda side: {"side": not side}}
    start = {"hurt": 0, "side": False}
    cliff = Process(start=start, dice=D6, until=lambda hurt: hurt > 0, choices=choices, goal=lambda hurt: -hurt)
    assert cliff.best().exact(fractions=True)["goal"].mean() == Fraction(-7, 2)
    assert cliff.best().exact().chance(side=False) == 1


def test_advice_finds_the_rule_for_pig():
    gain = gold_when_leaving_at(20) - gold_when_leaving_at(10)
    timid = dive(habit=lambda gold: "dive" if gold < 10 else "leave")
    assert timid.advice() == f"When gold is at most 20, choose “dive”. That gains {gain:.2f} on average."


def test_advice_names_the_round():
    assert rerolls(2).advice().splitlines() == [
        "When shown is at most 3, choose “reroll”. That gains 1.13 on average.",  # 37/8 - 7/2
        "When shown is at most 4 and the round is 1, choose “reroll”. That gains 0.042 on average.",  # 14/3 - 37/8
    ]
    assert rerolls(0).advice() == "The habit is already best play."
    assert "Wenn shown höchstens 3 ist, wähle „reroll“." in rerolls(2).advice(lang="de")
    assert "“reroll”" in rerolls(2).advice(lang="th")


def test_rules_that_pay_only_together_are_told_together():
    choices = {
        "punch": lambda die: {"hit": die >= 5, "over": True},
        "aim": lambda: {"aimed": True},
        "shoot": lambda aimed, die: {"hit": aimed and die >= 2, "over": True},
    }
    start = {"aimed": False, "hit": False, "over": False}
    shot = Process(start=start, dice=D6, until=lambda over: over, choices=choices, goal=lambda hit: hit)
    assert shot.advice() == (
        "When aimed is false, choose “aim”; when aimed is true, choose “shoot”. Together these gain 50.0 points."
    )


def count(**more):
    return Process(**{"step": lambda x, die: {"x": x + die}, "start": {"x": 0}, "dice": D6, "steps": 2} | more)


GO = {"go": lambda: {}}


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: count(step=None), "give a step, or choices"),
        (lambda: count(choices=["go"]), "a function for each name"),
        (lambda: count(choices={"go": 1}), "a function for each name"),
        (lambda: count(choices=GO, when={"og": lambda x: x > 0}), "when: unknown choice 'og'"),
        (lambda: count(choices=GO, habit="goo"), "Did you mean 'go'"),
        (lambda: count(choices=GO, habit=lambda x: "stay").exact(), "habit: unknown choice 'stay'"),
        (lambda: count(choices=GO, habit=lambda x: 0).exact(), "name of a choice"),
        (lambda: count(choices=GO, habit=lambda die: "go"), "habit: .* may ask for: x"),
        (lambda: count(habit="go"), "Give choices="),
        (lambda: count(choices=GO).best(), "needs choices= and a goal"),
        (lambda: count(goal=lambda x: "won").exact(), "goal: "),
        (lambda: count(start={"goal": 0}, goal=lambda goal: goal), "another name"),
        (lambda: count(start={"x": pool(2, 6)}), "start"),
        (lambda: count(choices=GO, when={"go": lambda x: x < 6}).exact(), "no choice is allowed at x = 6"),
        (lambda: count(choices=GO, when={"go": lambda x: x < 6}).simulate(99, rng=1), "no choice is allowed at x = 6"),
        (lambda: count(dice={"die": d("d6!")}).exact(fractions=True), "no fraction"),
        (
            lambda: count(step=lambda x, die: {"x": min(x + die, 9)}, steps=None, until=lambda x: x == 7).exact(),
            "may never end: it can come to x = 9",
        ),
    ],
)
def test_mistakes_get_advice(mistake, advice):
    with pytest.raises(InputError, match=advice):
        mistake()


def test_a_goal_whose_mean_lies_beyond_the_cut_off_is_refused():
    def double(pot, die):
        return {"pot": 2 * pot} if die <= 9 else {"over": True}

    start = {"pot": 1, "over": False}
    game = Process(double, start=start, dice={"die": d(20)}, until=lambda over: over, goal=lambda pot: pot)
    with pytest.raises(InputError, match="grows so fast"):
        game.exact()


def test_a_trap_off_the_habit_s_path_refuses_best_play_only():
    choices = {"leave": lambda room: {"room": 2 if room == 0 else room}, "enter": lambda: {"room": 1}}
    maze = Process(start={"room": 0}, dice={}, until=lambda room: room == 2, choices=choices, goal=lambda room: room)
    assert maze.exact().chance(room=2) == 1
    with pytest.raises(InputError, match="may never end: it can come to room = 1"):
        maze.best().exact()


@pytest.mark.parametrize(
    "step",
    [lambda x, die: {"x": x + 2 * die}, lambda x, y, die, other: {"x": x + 2 * die, "y": y + other}],
    ids=["one number", "two"],
)
def test_a_state_that_grows_without_bound_is_shown(step, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", limits.STEPS._replace(most=200))
    dice = {"die": d(6), "other": d(20)}
    with pytest.raises(LimitError, match=r"as at x = \d{4}.*without bound"):
        Process(step, start={"x": 0, "y": 0}, dice=dice, until=lambda x: x == 7).exact()
