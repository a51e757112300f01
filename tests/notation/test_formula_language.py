"""Formulas: known figures, how text is read, and what is refused."""

import csv
import math
import pickle
import re
from fractions import Fraction

import icepool
import pytest

import probkit
from probkit import InputError, LimitError, ProbkitWarning, d
from probkit.engine.programs import simplify
from tests.support.running import ROOT

REFERENCE = list(csv.DictReader((ROOT / "tests" / "data/reference/formulas.csv").read_text("utf-8").splitlines()))


def refusal(text, kind=InputError):
    with pytest.raises(kind) as caught:
        d(text).exact()
    return str(caught.value)


def mixed(counts):
    return icepool.Pool({icepool.d(sides): count for sides, count in counts.items()})


def fractions(text):
    return d(text).exact(fractions=True).to_series().to_dict()


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row["case"])
def test_reference_figures(row):
    dice, expected = d(row["formula"]), (float(row["mean"]), float(row["at_least"]))
    for found in (dice.exact(), dice.exact(fractions=True)):
        assert (found.mean(), found.at_least(int(row["value"]))) == pytest.approx(expected, abs=1e-12)
    rolled = pickle.loads(pickle.dumps(dice)).simulate(20_000, rng=1)
    assert rolled.mean().value == pytest.approx(expected[0], abs=5 * found.sd() / math.sqrt(20_000))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("Stärke = W6; STÄRKE + 1", 4.5),
        ("พลังน้ำ = d6\nพลังน้ำ × 2", 7),
        ("x = d6 +\n 3 # a bonus\n\nif x > 5\nthen 1\nelse 0\n", 2 / 3),
        ("x = d6\r\n+ 3\r\nx", 6.5),
        ("hp = 5; if d6 > 3 then hp = hp - 1; hp", 4.5),
        ("if d2 = 1 then hp = 1 else if d2 = 1 then hp = 2 else hp = 6; hp", 2.5),
        ("x = 1; y = (z = d6; z + z); x + y", 8),
        ("twice(n) = n + n; twice(d6) // 2", 3.5),
        ("a() = b() + 1; b() = d6; a()", 4.5),
        ("d6! or 0", 1),
        ("x = 3; d6 != x", 5 / 6),
        ("x = 5; (d6!) >= x", 1 / 3),
        ("not 1 == 2 and 0 or 2 + 3 * 2 == 8", 1),
        ("x = d6 - 1; x != 0 and 6 // x > 1", 0.5),
        ("if true then 1 else 1 // 0 + (-1)d6 + d(0)", 1),
        ("round(5 / 2) * 100 + round(-5 / 2) * 10 + ceil(-5 / 2)", 278),
        ("-7 // 2", -4),
        ("(2d4)d8", 22.5),
        ("(d2 - 1)d6", 1.75),
        ("(d2)d6kh3", 5.25),
        ("n = 2; d6min(n) + d{0:(n), 3}", 22 / 6 + 1),
        ("highest(only(3d6 > 6)) + set_face(0d6) + straight(pool())", 0),
        ("count(8d6 >= 5)", 8 / 3),
        ("x = d6; total(repeat(3, x + 0)) == 3 * x", 1),
        ("p = 3d6; total(repeat(d4, count(p >= d6)))", 2.5 * 3 * 21 / 36),
        ("die() = d{“Hit”, “hit hit”, “”}; count(repeat(4, die()), 'hit')", 4),
        ('count(repeat(2, if d2 == 1 then d{"a"} else d{"b"}), "a")', 1),
        ("count(draw(1, d{1..13:4}, pool(13, 13)) == 13)", 2 / 50),
        ("a = draw(1, d4); b = draw(1, d4, a); draw(1, d4, pool(a, b)) + a + b", 7.5),
        ("dice = 5d10!; count(dice >= 8)", 5 / 3),
        ("dice = 5d10!!; count(dice >= 8)", 1.5),
        ("count(100000d6 >= 5)", 100000 / 3),
        ("p = 20d20; total(p) + count(p == 20)", 211),
        ("p = 30d6; total(lowest(p, 3)) + total(highest(p, 3))", 21),
        (
            "".join(f"s{n} = d20;" for n in range(8)) + "min(s0,s1,s2,s3,s4,s5,s6,s7) * 0 + (s0+s1+s2+s3+s4+s5+s6+s7)",
            84,
        ),
        ("p = d2;" + "p = pool(p, d2);" * 99 + "largest_set(p)", 50 + 50 * math.comb(100, 50) / 2**100),
        ("p = 3d100; highest(p) + lowest(p)", 101),
        (
            "hits = 0; crits = 0\n"
            + "r = d20; hits = hits + (r > 10); crits = crits + (r == 20)\n" * 30
            + "hits + crits",
            16.5,
        ),
        ("x = 0\n" + "x = if x > 3 then x else x + d2 - 1\n" * 200 + "x", 4),
    ],
    ids=lambda value: str(value)[:40],
)
def test_mean(text, mean):
    assert d(text).exact().mean() == pytest.approx(mean, rel=1e-9)


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("straight(pool(4d12, 4d10, 4d8))", lambda: mixed({12: 4, 10: 4, 8: 4}).largest_straight()),
        ("largest_set(pool(5d6, 3d4, 2d6))", lambda: mixed({6: 7, 4: 3}).largest_count()),
        (
            "p = 6d{-2..4}; total(p) * count(p > 2)",
            lambda: (6 @ icepool.Die([icepool.Vector([face, int(face > 2)]) for face in range(-2, 5)])).map(math.prod),
        ),
        ("total(cancel(6d6, 5d8))", lambda: (icepool.d6.pool(6) - icepool.d8.pool(5)).sum()),
        ("largest_set(draw(13, d{1..13:4}))", lambda: icepool.Deck(range(13), times=4).deal(13).largest_count()),
    ],
)
def test_larger_pools_agree_with_icepool(text, peer):
    die = peer()
    expected = {value: die.probability(value) for value in die.outcomes() if die.quantity(value)}
    assert fractions(text) == expected
    assert d(text).exact().to_series().to_dict() == pytest.approx(expected, abs=1e-13)


def test_listing_a_pushed_pool_changes_no_figure(monkeypatch):
    again = "kept = matched(dice); dice = if count(kept) > 2 then dice else pool(kept, (3 - count(kept))d3);"
    text = f"first = 3d4; dice = first; {again * 3} 10 * total(dice) + highest(first)"
    listed = fractions(text)
    monkeypatch.setattr(simplify, "_MOST_FALLS", 0)
    assert fractions(text) == listed


def test_five_of_a_kind_in_three_rolls():
    again = "face = set_face(dice); kept = only(dice == face); dice = pool(kept, (5 - count(kept))d6);"
    assert d(f"dice = 5d6; {again * 2} largest_set(dice)").exact().chance(5) == pytest.approx(347897 / 7558272)


def test_extra_dice_are_dice_of_the_pool():
    # Every 2 explodes, so there are as many 2s as explosions, and always two 1s.
    found = d("largest_set(2d2!)").exact()
    assert [found.chance(size) for size in (3, 4, 5)] == pytest.approx([4 / 32, 5 / 64, 6 / 128], rel=1e-13)
    assert 0 < found.cutoff < 1e-15
    assert d("largest_set(2d2!)").simulate(20_000, rng=1).chance(3).value == pytest.approx(4 / 32, abs=0.012)
    with pytest.raises(InputError, match="no fraction"):
        probkit.dice("largest_set(2d2!)", fractions=True)
    assert d("r = d6!; r >= 8").exact(fractions=True).chance(1) == Fraction(5, 36)


@pytest.mark.parametrize(
    "text",
    [
        "p = 3d6!>=5min2; largest_set(p) + count(p == 2)",
        "p = (d2)d4ro1!; total(lowest(p, 2))",
        'deck() = d{1..2 "a":2, 1..2 "b"}; a = draw(d3, deck()); count(draw(3, deck(), a), "b") + count(a == 1)',
    ],
)
def test_real_dice_agree_with_the_plan(text):
    rolled = d(text).simulate(40_000, rng=1).to_series()
    assert rolled.sub(d(text).exact().to_series(), fill_value=0).abs().max() < 0.012


def test_a_formula_is_dice_like_any_other():
    doubled = d("x = d2; x + x")
    assert (doubled + doubled).exact(fractions=True).chance(6) == Fraction(1, 2)
    assert probkit.pool(2, doubled).highest().exact().mean() == 3.5
    assert probkit.Roll(lambda hit: ~hit, hit=d("x = d4; x * x > 9")).exact().mean() == 0.75


def test_what_is_too_large_to_solve_can_be_simulated():
    text = "a = d1000; b = d1000; c = d1000; a * b + b * c > a * c + 0 * b"
    assert "--simulate" in refusal(text, LimitError)
    assert list(probkit.dice(text, simulate=1000, rng=1)["value"]) == [0, 1]
    assert d("count(matched(3000d6))").simulate(800, rng=1).outcomes == (3000,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rol = d20\nroll + 1", r"line 2, column 1: unknown name 'roll'. Did you mean 'rol'"),
        ("x = 1\n\n  8d6 / 2", r"(?s)line 3, column 7: .*floor\(8d6 / 2\).*ceil.*round.*8d6 // 2"),
        ("floor(d6 / 2 + 1)", "how this division rounds"),
        ('count(4d{"hit", "miss"}, "hti")', "unknown symbol 'hti'. Did you mean 'hit'"),
        ("if false then nothing else 1", "unknown name 'nothing'"),
        ("unused() = nothing; 1", "unknown name 'nothing'"),
        ("x = 1; f() = x; f()", "not the names of its caller"),
        ("f(x) = g(x); g(x) = f(x); 1", "calls itself"),
        ("f(x) = x; f(1, 2)", r"f\(x\)"),
        ("sum(3d6)", "Did you mean 'total'"),
        ("n = 3; nd6", r"write \(n\)d6"),
        ("d6 = 3; d6", "reads as dice"),
        ("count = 3; count", "is a function"),
        ("hp = 5; 1 + (hp = 3; hp)", "cannot be set inside"),
        ("x = (y = 3; y); y", "unknown name 'y'"),
        ("if d2 == 1 then y = 1; y", "no value where this test fails"),
        ("if d2 == 1 then 1", "Expected else"),
        ("(4d6)d1", "4d6dl1"),
        ("x = 1; 8d6 >= 5", r"count\(8d6 >= 5\)"),
        ("x = 1; 2d6r1", "2d6ro1"),
        ("n = 2; (n)d6!kh1", "!!"),
        ("n = 2; (n)d6rocs(n)", "say which faces"),
        ("n = 2; (n)d66", "digits"),
        ("count(5d10! >= 8)", r"count\(\(5d10!\) >=8\)"),
        ("if d6! >= 5 then 1 else 0", "says when the dice explode"),
        ("t = 4; dice = 5d6; count(t <= dice)", "begins with its pool"),
        ("dice = 5d6; count(dice == highest(dice))", "top = highest"),
        ("p = 2d6; q = 2d6; count(p > count(q > p))", "only arithmetic"),
        ("highest(d6, d8)", r"max\(d6, d8\)"),
        ('count(highest(4d{1 "a", 1 "b"}), "a")', "open which words"),
        ("x = d6; draw(2, x)", "already rolled"),
        ("draw(2, 2d6)", "one plain die"),
        ("draw(53, d{1..13:4})", "The deck has 52"),
        ("a = draw(4, d6); draw(3, d6, a)", "more cards than there are"),
        ("a = draw(1, d6); b = draw(1, d6, a); draw(1, d6, b)", r"pool\(a, b\)"),
        ("draw(1, d6, pool(draw(1, d6), draw(1, d6, pool())))", "more often than the deck"),
        ("(d4 - 2)d6", "fewer than no dice"),
        ("d(total(d4 - 1))", "no side"),
        ("unused = 6 // (d6 - 1); 1", "nothing divides by 0"),
        ("p = 3d{0..2}; count(p >= 2 // p)", "nothing divides by 0"),
        ("d(total(d2))!", "never ends"),
    ],
)
def test_refused(text, message):
    assert re.search(message, refusal(text))
    with pytest.raises(InputError, match=message):
        d(text).simulate(2000, rng=1)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("repeat(99999, repeat(99999, d6))", "dice in one roll"),
        ("x = 1;" * 2000, "characters in an expression or formula"),
        ("x = 1; " + "not " * 60 + "x", "levels of nesting"),
        ("x = " + "(" * 900 + "1" + ")" * 900, "levels of nesting"),
        ("f0() = d6\n" + "".join(f"f{n + 1}() = f{n}() + f{n}()\n" for n in range(40)) + "f40()", "parts in a formula"),
        ("f0() = d6\n" + "".join(f"f{n + 1}() = f{n}()\n" for n in range(300)) + "1", "levels of calls"),
        ("x = d6 * 99999; x * x * x * x", "points"),
        ("p = 5d6;" + "p = pool(p, only(p > 0));" * 70 + "largest_set(p)", "(points|parts)"),
        ("draw(600, d1000)", "cards in one draw"),
        ("x = 1; d{1..999999:2}", "faces on one die"),
    ],
    ids=lambda value: value[:20],
)
def test_huge_input_names_its_limit(text, limit):
    assert re.search(f"too many {limit}.*the limit is", refusal(text, LimitError))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dice = 5d6; dice >= 5", r"count\(dice >= 5\)"),
        ("a = d6; b = d8; highest(a, b)", r"max\(a, b\)"),
        ("x = d6; x == 1 or 6", "no comparison"),
        ('largest_set(4d{"hit", "miss"})', "only words"),
        ("hp = 3; hp - 1; hp", "nothing uses this line"),
        ("W8 = 3\nW8", "cannot be a name"),
    ],
)
def test_warned(text, message):
    with pytest.warns(ProbkitWarning, match=message):
        d(text)


def test_the_table_says_how_a_formula_was_read():
    [note] = probkit.dice("dice = (d4)d6; count(dice >= 5) + largest_set(dice)").attrs["probkit"]["notes"]
    assert "dice is as many 6-sided dice as 1 4-sided die, rolled once" in note
    assert "the number of dice in dice where the die is at least 5" in note
