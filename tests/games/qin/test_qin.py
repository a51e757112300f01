"""Qin's tables against an icepool model, and what they refuse."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from probkit import InputError, ProbkitWarning, Study, qin
from tests.support import model_rolls as model

RULES = [
    {},
    {"tie": "fails"},
    {"balance": "adds-face"},
    {"balance_margin": "better"},
    {"sides": 2},
    {"sides": 7, "critical_chi_loss": 0},
    {"sides": 20, "critical_chi_loss": 9},
    {"tie": "fails", "balance": "adds-face", "balance_margin": "better"},
    {"tie": "fails", "balance_margin": "better"},
]
each_rule = pytest.mark.parametrize("rules", RULES, ids=str)
WEN = qin.Character("Wen", aspects={"water": 3, "fire": 1}, skills={"Climbing": 2})


@each_rule
def test_odds_and_margins(rules):
    full = model.QIN | rules
    asked = {"bonus": [-3, 0, 4, 16], "st": [0, 6, 9, 30], "rules": rules}
    floats, margins = qin.odds(**asked), qin.margin(**asked, fractions=True)
    for row, inexact in zip(qin.odds(**asked, fractions=True).itertuples(), floats.itertuples(), strict=True):
        expected = model.qin_margins(row.bonus, row.st, full)
        success = sum(expected.values())
        mean = sum(margin * chance for margin, chance in expected.items()) / success if success else math.nan
        assert row.success == success
        assert (inexact.success, inexact.mean_margin) == pytest.approx((success, mean), abs=1e-12, nan_ok=True)
        assert row.critical_failure == Fraction(1, full["sides"] ** 2)
        assert row.balance == Fraction(full["sides"] - 1, full["sides"] ** 2)
        own = margins[(margins.bonus == row.bonus) & (margins.st == row.st)]
        assert dict(zip(own.margin, own.chance, strict=True)) == (expected or {0: 0})


@each_rule
@pytest.mark.parametrize(("start", "top"), [(4, 12), (0, 1), (30, 30)])
def test_chi(rules, start, top):
    pools = model.chi_pools(start, top, 3, model.QIN | rules)
    expected = [(sum(chi * p for chi, p in pool.items()), pool.get(0, 0), pool.get(top, 0)) for pool in pools]
    exact, inexact = (qin.chi(start, top, 3, rules=rules, fractions=fractions) for fractions in (True, False))
    assert list(zip(exact.mean_chi, exact["empty"], exact.full, strict=True)) == expected
    assert inexact[["mean_chi", "empty", "full"]].to_numpy() == pytest.approx(np.array(expected, float), abs=1e-12)


@each_rule
def test_chain(rules):
    steps = [
        qin.Step(outcome="certain", on_failure="unreachable"),
        qin.Step(aspect="water", skill="climbing", st="Fairly hard", on_failure="fell"),
        qin.Step(aspect="fire", st=5),
        qin.Step(aspect="water", st=4, on_failure="fell"),
    ]
    one, two, three = (sum(model.qin_margins(*test, model.QIN | rules).values()) for test in [(5, 9), (1, 5), (3, 4)])
    table = qin.chain(chain=qin.Chain("Wall", steps=steps), character=WEN, rules=rules, fractions=True)
    assert dict(zip(table.ending, table.chance, strict=True)) == {
        "completed": one * two * three,
        "fell": 1 - one + one * two * (1 - three),
        "failed": one * (1 - two),
    }


@pytest.mark.parametrize("how", [{}, {"fractions": True}, {"simulate": 50, "rng": 1}], ids=str)
@pytest.mark.parametrize(("outcome", "completed"), [("certain", 1), ("impossible", 0)])
def test_a_step_with_an_outcome_needs_no_roll(outcome, completed, how):
    table = qin.chain(chain=qin.Chain("Leap", steps=[{"outcome": outcome}]), character=WEN, **how)
    assert table.chance.tolist() == ([1] if completed else [0, 1])


def test_an_impossible_step_takes_all_who_reach_it():
    steps = [{"aspect": "water", "st": 6}, {"outcome": "impossible", "on_failure": "wall"}, {"aspect": "fire", "st": 3}]
    table = qin.chain(chain=qin.Chain("Leap", steps=steps), character=WEN)
    assert dict(zip(table.ending, table.chance, strict=True)) == pytest.approx(
        {"completed": 0, "failed": 0.35, "wall": 0.65}
    )


def test_a_skill_that_no_one_has_is_a_warning_from_python_too():
    chain = qin.Chain("Wall", steps=[{"aspect": "water", "skill": "climbng", "st": 6}])
    with pytest.warns(ProbkitWarning, match="climbng.*Climbing"):
        study = Study(qin={"characters": [WEN], "chains": [chain]})
    with pytest.warns(ProbkitWarning, match="climbng"):
        assert qin.chain(study, rules="critical_chi_loss=1").chance[0] == pytest.approx(0.65)
    with pytest.warns(ProbkitWarning, match="climbng"):
        qin.chain(chain=chain, character=WEN)


@pytest.mark.parametrize(
    "name", ["Child's play", " child’s PLAY", "childs-play", "เด็กๆ", "3", 3.0, np.float32(3), np.array(3)]
)
def test_a_threshold_by_name_or_number(name):
    assert qin.odds(0, name)[["st", "difficulty"]].to_numpy().tolist() == [[3, "Child's play"]]


def test_a_ladder_sets_the_default_rows():
    assert qin.odds(0, rules={"ladder": [2, 4]}).st.tolist() == [2, 4]
    assert qin.odds(0, "hard", rules={"ladder": {"Easy": 2, "Hard": 8}}).st.tolist() == [8]
    assert qin.odds(0, "Average", rules="ladder.average=7").st.tolist() == [7]
    assert qin.odds(0, "Average", rules="qin.ladder.3=8").st.tolist() == [8]


@pytest.mark.parametrize("typed", ["-1..1,5", "−1..1, 5", [range(-1, 2), 5], np.array([-1, 0, 1, 5, 5])], ids=str)
def test_lists_and_ranges(typed):
    assert qin.odds(typed, 6).bonus.tolist() == [-1, 0, 1, 5]


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(some.integers(-30, 30), some.integers(-30, 30), some.sampled_from(RULES), some.integers(2, 30))
def test_margins_sum_to_success_and_a_bonus_never_hurts(bonus, st, rules, sides):
    rules = rules | {"sides": sides}
    lower, higher = qin.odds([bonus, bonus + 1], st, rules=rules).success
    assert qin.margin(bonus, st, rules=rules).chance.sum() == pytest.approx(lower, abs=1e-12)
    assert 0 <= lower <= higher + 1e-15 < 1


@pytest.mark.parametrize(
    ("table", "given", "message"),
    [
        (qin.odds, {"bonus": "0..99999999999"}, "bonus: too many.*200,000"),
        (qin.odds, {"bonus": range(10**30)}, "bonus: too many"),
        (qin.odds, {"bonus": "0..999", "st": "0..999"}, "too many rows"),
        (qin.odds, {"bonus": "5..2"}, r"backwards. Write 2\.\.5"),
        (qin.odds, {"bonus": 1.5}, "bonus: expected a whole number"),
        (qin.odds, {"bonus": True}, "bonus: expected a whole number"),
        (qin.odds, {"bonus": np.float64("inf")}, "bonus: expected a whole number"),
        (qin.odds, {"bonus": b"4"}, "bonus: expected a whole number"),
        (qin.odds, {"bonus": []}, "at least one"),
        (qin.odds, {"st": "Avrage"}, "st: .*Did you mean 'Average'"),
        (qin.odds, {"simulate": -5}, "simulate: expected a whole number from 1"),
        (qin.odds, {"rules": "tie=maybe"}, "tie: .*succeeds, fails"),
        (qin.odds, {"rules": "ladder=[5,3]"}, "must rise"),
        (qin.odds, {"rules": "ladder.9=3"}, "from 1 to 7"),
        (qin.odds, {"rules": "sides=1"}, "sides: .*from 2 to 100"),
        (qin.chi, {"start": 13}, "above max"),
        (qin.chi, {"tests": -1}, "tests: "),
        (qin.chain, {"chain": "The clif"}, "Did you mean 'The cliff'"),
        (qin.chain, {"study": Study()}, r"no chain.*\[\[qin.chains\]\]"),
        (qin.chain, {"character": qin.Character("Ash", aspects={"fire": 1})}, "'Ash' has no water"),
    ],
)
def test_bad_input(table, given, message):
    with pytest.raises(InputError, match=message):
        table(**given)
