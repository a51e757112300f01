"""``explode(pool test)`` and ``damage()``, against playing out every roll."""

import math
import pickle
from fractions import Fraction

import pytest

from probkit import InputError, d
from probkit.engine.results.distribution import distribution_of
from probkit.notation.formulas import Scope, node_of, read_definitions, read_formula
from tests.support.formula_oracle import odds


def chain(pick, sides, passes, most, first=None):
    """One die and its extra dice."""
    dice = [first or pick(sides) + 1]
    while passes(dice[-1]) and len(dice) <= most:
        dice.append(pick(sides) + 1)
    return dice


def exploded(pick, all_sides, passes, most):
    return [die for sides in all_sides for die in chain(pick, sides, passes, most)]


def largest_set(dice):
    return max(map(dice.count, dice))


def best_two_exploded(pick):
    kept = sorted(pick(3) + 1 for _ in range(3))[1:]
    return sum(sum(chain(pick, 3, lambda die: die == 3, 2, first)) for first in kept)


def with_rolled_numbers(pick):
    target = pick(3) + 1
    most = pick(3)
    return len(exploded(pick, [3, 3], lambda die: die >= target, most))


@pytest.mark.parametrize(
    ("text", "play"),
    [
        ("explode(2d4 == 4, 3)", lambda pick: sum(exploded(pick, [4, 4], lambda die: die == 4, 3))),
        (
            "largest_set(explode(3d3 >= 2, 2))",
            lambda pick: largest_set(exploded(pick, [3] * 3, lambda die: die >= 2, 2)),
        ),
        ("largest_set(explode(2d2 >= 1, 2))", lambda pick: largest_set(exploded(pick, [2, 2], lambda _: True, 2))),
        ("highest(explode(2d3 == 9, 2))", lambda pick: max(exploded(pick, [3, 3], lambda _: False, 2))),
        ("count(explode(2d3 == 3, 0))", lambda _: 2),
        (
            "p = 2d4; total(lowest(explode(p == 1 or p == 4, 2), 3)) - 0 * total(p)",
            lambda pick: sum(sorted(exploded(pick, [4, 4], lambda die: die in (1, 4), 2))[:3]),
        ),
        ("explode(pool(d3, d4) >= 3, 2)", lambda pick: sum(exploded(pick, [3, 4], lambda die: die >= 3, 2))),
        (
            "p = if d2 == 1 then 2d2 else d4; explode(p == 2, 1)",
            lambda pick: sum(exploded(pick, [4] if pick(2) else [2, 2], lambda die: die == 2, 1)),
        ),
        ("explode(3d3kh2 == 3, 2)", best_two_exploded),
        ("count(explode(2d3 >= d3, d3 - 1))", with_rolled_numbers),
    ],
)
def test_a_limited_explosion(text, play):
    expected = odds(lambda _, pick: play(pick), 10_000)
    dice = pickle.loads(pickle.dumps(d(text)))
    assert dice.exact(fractions=True).to_series().to_dict() == expected
    assert dice.exact().to_series().to_dict() == pytest.approx(expected, abs=1e-12)
    rolled = dice.simulate(10_000, rng=1).to_series().to_dict()
    assert rolled.keys() <= expected.keys()
    assert all(
        abs(rolled.get(value, 0) - chance) < 5 * math.sqrt(chance / 10_000) + 3e-4 for value, chance in expected.items()
    )


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("again = 9; explode(d10 >= again)", 5.5 / 0.8),
        ("count(explode(6d10 >= 9) >= 8)", 6 * 0.3 / 0.8),
        ("dice = 6d10; count(explode(dice >= 9) >= 8) - count(dice >= 8)", 6 * 0.3 / 0.8 - 1.8),
        ("explode((d3)d6ro1 == 6)", 2 * (20 + 3.5) / 6 / (1 - 7 / 36)),
        ("more(p) = explode(p == 6); more(2d6)", 8.4),
        ("explode(repeat(2, 2d2) == 4)", 8),
    ],
)
def test_an_endless_explosion(text, mean):
    assert d(text).exact().mean() == pytest.approx(mean)
    assert d(text).simulate(20_000, rng=1).mean().value == pytest.approx(mean, rel=0.04)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("explode(d6 >= 1)", "column 1: this roll never ends"),
        ("explode(6d10)", "takes a test"),
        ("explode(6d10! >= 9)", "leave out the !"),
        ("explode((6d10!) >= 9)", "explode already"),
        ("explode(draw(2, d6) == 6)", "numbers or cards"),
        ('explode(2d{1 "a", 2} == 2)', "words do not explode"),
        ("explode(highest(pool(d6, d8)) >= 6)", "several kinds"),
        ("explode(d6 == 6, -1)", "fewer than none"),
        ("draw(2, explode(d6 == 6))", "one plain die"),
        ("largest_set(explode(9000d6 == 6, 900))", "too many cases"),
        ("hit = d6; hit()", "define it with brackets"),
    ],
)
def test_refused(text, message):
    with pytest.raises(InputError, match=message):
        d(text).exact()


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("dmg() == dmg()", Fraction(1, 4)),
        ("dmg == dmg()", Fraction(1, 4)),
        ("once = dmg; dmg() * 0 + (once == dmg)", 1),
        ("twice() == twice()", Fraction(1, 4)),
        ("bonus() + bonus", 4),
        ("own()", 7),
        ("swing() == swing()", Fraction(1, 4)),
        ("largest_set(draw(2, deck()))", 1),
        ("explode(dmg() == 4, 1)", Fraction(25, 8)),
        ("if bonus == 0 then risky() else 1", 1),
    ],
)
def test_a_rule_with_brackets_rolls_anew(text, mean):
    rules = {"dmg": "d4", "twice": "2 * dmg", "bonus": 2, "own": "d4", "deck": "d6", "risky": "1 // (d2 - 1)"}
    scope = Scope(rules, read_definitions("own() = 7; swing() = dmg(); hand() = draw(2, deck())", list(rules)))
    formula = read_formula(text, scope)
    assert distribution_of(node_of(formula, scope), True).mean() == mean


def test_a_rule_that_rolls_itself_anew_is_refused():
    with pytest.raises(InputError, match="from itself"):
        read_formula("dmg()", Scope({"dmg": "dmg() + 1"}))
