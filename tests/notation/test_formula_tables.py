"""Formulas in a scope of rules, inputs and state, as a study runs them."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from probkit import InputError, ProbkitWarning, d
from probkit.engine.results.distribution import distribution_of
from probkit.notation.formulas import (
    Scope,
    compile_formulas,
    name_problem,
    node_of,
    one_roll,
    read_definitions,
    read_formula,
)

BLOW = """
blow(bonus, armour, damage) =
    (roll = d20; if roll == 20 then 2 * damage else if roll + bonus >= armour then damage else 0)
"""
ACTION = """
first = (rating)d6
kept = only(first == 1 or first >= hit_from)    # a push rerolls the rest
dice = if stance then pool(kept, (rating - count(kept))d6) else first
hits = count(dice >= hit_from)
"""


def fight_round():
    scope = Scope({"club": "d8 + 1", "armour": 12}, read_definitions(BLOW, ["club", "armour"]), ["hero", "Ogre"])
    do = read_formula("ogre = ogre - blow(5, armour, d8 + 2)", scope, result=False)
    step = read_formula("hero = hero - (if ogre > 0 then blow(3, 14, club) else 0)", scope, result=False, after=[do])
    return do, step, compile_formulas(scope, [do, step], {"hero": "hero", "ogre": "ogre"})


def test_a_formula_knows_what_it_reads_and_sets():
    do, step, _ = fight_round()
    assert (do.reads, do.sets, do.rolls, do.is_test) == ({"Ogre", "armour"}, {"Ogre"}, True, False)
    assert step.reads == {"hero", "Ogre", "club"}
    until = read_formula("hp = 0 or hp < 0", Scope(state=["hp"]), test=True)
    assert (until.sets, until.rolls, until.is_test) == (set(), False, True)


def test_a_round_over_many_states_exactly_and_rolled():
    turn = pickle.loads(pickle.dumps(fight_round()[2]))
    states = {"hero": np.array([14, 3]), "Ogre": np.array([100, 1])}
    rows, columns, chances, cutoff = turn.spread(states, 2, fractions=True)
    club = Fraction(11, 2) * Fraction(9 + 2, 20)  # 11 to 19 hit, and 20 counts twice
    assert cutoff == 0
    assert (chances * columns["hero"])[rows == 0].sum() == 14 - club
    assert (chances * columns["hero"])[rows == 1].sum() == 3 - club * Fraction(6, 20)  # only after a miss
    many = {name: column.repeat(40_000) for name, column in states.items()}
    rolled = turn.roll(many, 80_000, np.random.default_rng(1))["hero"].reshape(2, -1).mean(axis=1)
    assert rolled == pytest.approx([float(14 - club), float(3 - club * Fraction(6, 20))], abs=0.08)


@pytest.mark.parametrize("in_columns", [False, True])
def test_outputs_describe_one_roll(in_columns):
    values = {"rating": 3, "hit_from": 5, "stance": True}
    unknown = Scope(dict.fromkeys(values))
    lines = read_formula(ACTION, unknown, result=False)
    blaze = read_formula("hits = 3 and largest_set(dice) >= 3", unknown, test=True, after=[lines])
    compiled = compile_formulas(unknown if in_columns else Scope(values), [lines], {"hits": "hits", "blaze": blaze})
    _, columns, chances, _ = compiled.spread({name: np.array([value]) for name, value in values.items()}, 1, True)
    five = Fraction(1, 6) + Fraction(1, 2) * Fraction(1, 6)
    assert compiled.tests == {"blaze"}
    assert (chances * columns["hits"]).sum() == 3 * 2 * five
    assert (chances * columns["blaze"]).sum() == 2 * five**3


def test_an_input_may_say_how_often_a_pool_is_read():
    formula = read_formula("p = 2d2; total(repeat(times, count(p >= d2)))", Scope({"times": None}))
    assert distribution_of(node_of(formula, Scope({"times": 3})), True).mean() == Fraction(9, 2)


def test_a_rule_with_dice_is_rolled_once():
    scope = Scope({"club": "d6", "twice": "2 * club"})
    with pytest.warns(ProbkitWarning, match="holds one roll"):
        formula = read_formula("total(repeat(2, club + 0)) - twice", scope)
    assert formula.rolls
    assert distribution_of(node_of(formula, scope), False).outcomes == (0,)
    with pytest.raises(InputError, match="from itself"):
        read_formula("a", Scope({"a": "b + 1", "b": "a"}))


def test_a_definition_does_not_see_the_state():
    with pytest.raises(InputError, match="unknown name 'hp'"):
        read_definitions("hurt() = hp < 3", ["armour"])


def test_choices_come_as_positions():
    scope = Scope(state=["hp"], choices=["strike", "hold back", "draw"])
    habit = read_formula('if hp = 1 then "hold back" else if hp = 2 then draw else Strike', scope, test=True)
    found = compile_formulas(scope, [], {"habit": habit}).evaluate({"hp": np.array([1, 2, 3])})
    assert found["habit"].tolist() == [1, 2, 0]
    for text, message in [("strke", "Did you mean 'strike'"), ('"strke"', "unknown choice"), ("hp", "be a choice")]:
        with pytest.raises(InputError, match=message):
            read_formula(text, scope, test=True)


def test_arithmetic_keeps_the_shape_of_arrays():
    scope = Scope({"own": None, "helper": None})
    compiled = compile_formulas(scope, [], {"result": read_formula("own * 100 + (helper >= 4)", scope)})
    found = compiled.evaluate({"own": np.array([[1], [2]], np.int8), "helper": np.array([3, 4])})["result"]
    assert found.tolist() == [[100, 101], [200, 201]]


@pytest.mark.parametrize(
    ("formula", "notation"),
    [
        ("d(sides)!p", "d8!p"),
        ("d(max(sides - 2, 2))!", "d6!"),
        ("(sides // 2)d6kh3", "4d6kh3"),
        ("5d10cs>=(sides)", "5d10cs>=8"),
        ("d(sides)! - 1", "d8!-1"),
        ("{d(sides)!, d6!}kh1", "{d8!,d6!}kh1"),
        ("1", "1"),
    ],
)
def test_what_notation_can_say_becomes_its_tree(formula, notation):
    found = node_of(read_formula(formula, Scope({"sides": None})), Scope({"sides": 8}))
    expected = d(notation)._node
    assert type(found) is type(expected)
    found, expected = (distribution_of(node, True) for node in (found, expected))
    assert found._cut == expected._cut
    assert found.to_series().equals(expected.to_series())


def test_an_offending_roll_is_shown():
    lines = read_formula("dice = 2d6; sum = total(dice)", result=False)
    assert one_roll(Scope(), [lines], [read_formula("sum > 2", after=[lines])]) == "dice = [1, 1], sum = 2"
    rare = read_formula("dice = 20d6", result=False)
    assert one_roll(Scope(), [rare], [read_formula("total(dice) > 20", after=[rare])]) == "dice = 20"


def test_what_can_be_a_name():
    assert not any(map(name_problem, ["hp", "Stärke", "พลังชีวิต", "x", "d6_bonus", "drive"]))
    assert all(map(name_problem, ["d6", "W8", "d6x", "if", "count", "2a", "hit points", ""]))
