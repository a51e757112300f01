"""Loops, blocks and remainders. Each is set against a formula without them, or a figure worked out by hand."""

import re
from fractions import Fraction
from math import comb

import pytest

from probkit import InputError, ProbkitWarning, d
from probkit.base.errors import LimitError
from probkit.notation.formulas import read_formula

pytestmark = pytest.mark.filterwarnings("error::probkit.ProbkitWarning")


def odds(text):
    return d(text).exact(fractions=True).to_series().to_dict()


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("t = 0; for i in 1..3 do t = t + d6; t", "3d6"),
        ("t = 0; for i in 1..d4 do t = t + d6; t", "(d4)d6"),
        ("t = 0\nfor i in 2..4 do\n  t = 10 * t + i\nt", "234"),
        ("t = 7; for i in 1..0 do t = 1 // 0; t", "7"),
        ("t = 7; for i in 1..d2 - 3 do t = 0; t", "7"),
        ("t = 0; for i in -1..1 do t = t + 1; t", "3"),
        ("n = 2; t = 0; for i in 1..n do (n = n + 1; t = t + 1); t", "2"),
        ("t = 0; for i in d3..3 do t = t + i; t", "d{3, 5, 6}"),
        ("t = 0; for i in 1..3 do for j in 1..i do t = t + d2; t", "6d2"),
        ("best = d6; for i in 1..2 do best = max(best, d6); best", "3d6kh1"),
        ("roll = d6; for i in 1..1 do if roll < 3 then roll = d6; roll", "d6ro<=2"),
        ("fire = 2d4; t = 0; for i in 1..2 do t = t + (if d2 == 1 then fire else 0); t", "2d4 * 2d{0, 1}"),
        ("p = 3d4; n = 0; for face in 1..4 do n = max(n, count(p == face)); n", "largest_set(3d4)"),
        ("p = pool(); for i in 1..d3 do p = pool(p, d4); highest(p)", "highest((d3)d4)"),
        ("h = pool(); for i in 1..2 do h = pool(h, draw(1, d4, h)); total(h)", "draw(2, d4)"),
        ("twice(x) = (t = 0; for i in 1..2 do t = t + x; t); twice(d4)", "2 * d4"),
        ("repeat(2, (t = 0; for i in 1..d2 do t = t + d2; t))", "repeat(2, (d2)d2)"),
        ("a = 0; b = 0; if d2 == 1 then (a = 1; b = 2) else (b = 5); 10 * a + b", "d{5, 12}"),
        ("a = 0; if d2 == 1 then (c = d2; a = c + c) else a = 1; a", "d{1:2, 2, 4}"),
        ("a = 1; (a = a + 1; a * 10)", "20"),
        ("if d2 == 1 then (a = 3) else (a = 4)", "d{3, 4}"),
        ("for = 2; in = 3; do = 4; for + in * do", "14"),
        ("do = 2; in = 0; for for in 1..do do in = in + for; in", "3"),
        ("(d6 - 3) % 3", "d{0, 1, 2}"),
        ("x = 7; x % -2 + 7%4", "2"),
        ("1 + 2 * d6 % 4", "d{1, 3}"),
        ("d% % 2", "d{0, 1}"),
    ],
)
def test_it_is_the_same_as(text, same):
    expected = odds(same)
    assert odds(text) == expected
    rolled = d(text).simulate(4000, rng=1).to_series().to_dict()
    assert rolled.keys() <= expected.keys()
    assert all(abs(rolled.get(value, 0) - chance) < 0.04 for value, chance in expected.items())


def test_the_number_of_passes_may_explode():
    assert d("t = 0; for i in 1..d6! do t = t + d4; t").exact().mean() == pytest.approx(4.2 * 2.5, abs=1e-12)


def test_a_long_loop_costs_its_passes_and_not_their_combinations():
    text = "run = 0; for i in 1..2000 do if d2 == 1 then run = min(run + 1, 3) else run = 0; run"
    assert d(text).exact().to_series().to_dict() == pytest.approx({0: 1 / 2, 1: 1 / 4, 2: 1 / 8, 3: 1 / 8})


def test_a_loop_that_never_meets_a_state_again():
    assert odds("t = 0; for i in 1..60 do t = t + i * (d2 - 1); t")[0] == Fraction(1, 2**60)


@pytest.mark.parametrize(
    "text",
    [
        "t = 0; for i in 1..99999999 do t = t + 1; t",
        "t = 0; for i in 1..5000 do for j in 1..5000 do t = t + 1; t",
        "t = 0; for i in 1..d2 * 99999999 do t = t + 1; t",
    ],
)
def test_too_many_passes_are_refused(text):
    with pytest.raises(LimitError, match="too many passes"):
        d(text).exact()
    with pytest.raises(LimitError, match="too many passes"):
        d(text).simulate(100, rng=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("for i in 1..3 do t = d6; t", "'t' was made in a loop or in brackets"),
        ("t = 0; for i in 1..3 do t = i; i", "'i' was made in a loop"),
        ("t = 0; for i in 1..3 do d6; t", "its line must set a name"),
        ("t = 0; for i in 1..3 do t = 1", "the last line must give the result"),
        ("t = 0; for i in 1..3 do (i = i + 1; t = t + 1); t", "counts the passes"),
        ("t = 0; for t in 1..3 do u = 1; t", "a name already"),
        ("t = 0; for i in range(3): t = t + 1", "A loop counts through numbers"),
        ("t = 0; for i = 1 to 3 do t = t + 1", "in belongs here"),
        ("t = 0; for i in 3 do t = t + 1", "two dots"),
        ("t = 0; for i in 1..3: t = t + 1", "do belongs here"),
        ("t = 0; u = 0\nfor i in 1..3 do\n  t = t + 1\n  u = u + t\nu", "do takes one line"),
        ("t = 0; u = 0; for i in 1..3 do u = 6 // (d2 - 1); t", "nothing divides by 0"),
        ("t = 0; for i in 1..d2 do t = 1 // 0; t", "nothing divides by 0"),
        ("t = 0; u = 1 + (for i in 1..3 do t = t + 1; 1); u", "cannot be set inside"),
        ("p = pool(); for i in 1..d6! do p = pool(p, d6); total(p)", "100 times at most"),
        ("6 % (d2 - 1)", "nothing divides by 0"),
        ("d100 <= 50% + 5", "no percentage"),
        ("chance = 50 %\nd100 <= chance", "no percentage"),
        ("d100 <= 50%", "no percentage"),
        ("skill = 40; d100 <= skill% + 5", "no percentage"),
        ("t = 0; while t < 3 do t = t + 1; t", "To stop early"),
        ("t = 0; u = 0\nif d2 == 1 then\n  for i in 1..3 do if d2 == 1 then t = 1\nelse u = 1\nu", "the inner if"),
        ("t = 0; u = 0\nif d2 == 1 then for i in 1..3 do\n  t = t + 1\n  u = u + t\nu", "do takes one line"),
    ],
)
def test_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        d(text).exact()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hurt = 0; if d2 == 1 then (hurtt = 1); hurt", "hurtt is made here and stays inside.*Did you mean 'hurt'"),
        ("a = 0; b = 0; if d2 == 1 then (a = 1; b == 2); a + b", "nothing uses this line"),
        ("t = 0; u = 0; for i in 1..3 do t = t + 1; u = u + t; u", r"(?s)no part of the loop.*u = u \+ t\); u"),
        ("t = 0; for i in 1..2 do t = t + draw(1, d4); t", "each pass draws as if"),
    ],
)
def test_warned(text, message):
    with pytest.warns(ProbkitWarning, match=message):
        d(text)


def test_in_words():
    formula = read_formula("t = 0; for i in 1..3 do if i % 2 == 1 then (t = t + i); t")
    assert formula.in_words == (
        "t is 0; for each i from 1 to 3: if (the remainder of i divided by 2) is exactly 1, then (t becomes t plus i); "
        "the result is t"
    )


@pytest.mark.parametrize(
    "unreached", ["0", "12 // (5 - hits)", "(if hits > 3 then d6! else 0)", "(if hits > 3 then (hits * 900)d99 else 0)"]
)
def test_a_long_loop_is_untouched_by_states_that_never_come_up(unreached):
    """It works out states ahead of their time, and here some of those fail, explode or are too large."""
    text = f"hits = 0; for i in 1..20 do hits = min(hits + (d4 == 1) + 0 * {unreached}, 3); hits"
    fewer = {hits: Fraction(comb(20, hits) * 3 ** (20 - hits), 4**20) for hits in range(3)}
    expected = fewer | {3: 1 - sum(fewer.values())}
    assert d(text).exact().to_series().to_dict() == pytest.approx(expected, abs=1e-14)
    assert odds(text) == expected


def test_a_long_loop_may_count_down_and_up_at_once():
    text = "hp = 30; won = 0; for i in 1..30 do if d2 == 1 then hp = hp - 1 else won = won + 2; 100 * won + hp"
    expected = {200 * wins + wins: comb(30, wins) / 2**30 for wins in range(31)}
    assert d(text).exact().to_series().to_dict() == pytest.approx(expected, abs=1e-14)
