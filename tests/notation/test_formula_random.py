"""Random formulas from the whole grammar, against playing out every roll, and against their own simulation."""

import math
import random
import re

import pytest

from probkit import InputError, d
from probkit.engine.programs import scan
from tests.support.dice_oracle import expression
from tests.support.formula_oracle import Impossible, TooMany, Writer, odds

pytestmark = pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
TRIALS = 4000
SCRAPS = [
    *("d6", "2d4", "d", "(n)", "n", "p", "n = ", "p = 3d4", "f(a) = ", "f(", "1", "0", "2", "-", "+", "*", "/", "//"),
    *("(", ")", ")", "{", "}", "d{", ",", ";", "\n", "#", ":", "..", '"', '"a"', "=", "==", "!=", ">=", "<", "!", "x"),
    *("if ", " then ", " else ", " and ", " or ", "not ", "true", "kh", "dl1", "ro", "cs", "min", "f", " ", "ก้", "²"),
    *("count(", "only(", "pool(", "draw(", "repeat(", "highest(", "floor(", "cancel(", "sets(", "max("),
]


def agrees(seed):
    """Whether the formula was small enough to check."""
    formula = Writer(random.Random(seed)).formula()
    try:
        expected = odds(formula.play, most_rolls=250)
    except TooMany:
        return False
    except Impossible:
        with pytest.raises(InputError, match=r"column \d+: this can"):
            d(formula.text).exact()
        return True
    dice = d(formula.text)
    assert dice.exact(fractions=True).to_series().to_dict() == expected, formula.text
    assert dice.exact().to_series().to_dict() == pytest.approx(expected, abs=1e-12), formula.text
    rolled = dice.simulate(TRIALS, rng=seed).to_series().to_dict()
    assert rolled.keys() <= expected.keys(), formula.text
    for value, chance in expected.items():
        assert abs(rolled.get(value, 0) - chance) <= 5 * math.sqrt(chance / TRIALS) + 3 / TRIALS, formula.text
    return True


def test_formulas_agree_with_every_roll_played_out():
    assert sum(map(agrees, range(170))) > 80


def test_a_scan_in_pieces_gives_the_same(monkeypatch):
    monkeypatch.setattr(scan, "_PIECE", 5)
    assert sum(map(agrees, range(1000, 1040))) > 15


def test_notation_means_the_same_inside_a_formula():
    for seed in range(120):
        case = expression(random.Random(seed))
        found = d(f"roll = {case.text}; roll + roll - roll").exact().to_series().to_dict()
        assert all(abs(found.get(value, 0) - case.odds.get(value, 0)) < 1e-11 for value in {*found, *case.odds}), (
            case.text
        )


def damaged(rng):
    """Scraps of formulas, or a sound one with a few of its pieces changed."""
    if rng.random() < 0.5:
        return rng.choice(["", "n = 2; p = 3d4; "]) + "".join(rng.choices(SCRAPS, k=rng.randint(1, 9)))
    pieces = re.findall(r"\w+|\W", Writer(rng).lines(rng.randint(0, 1), 1).text)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randint(0, 1)] = [rng.choice(["", *SCRAPS])]
    return "".join(pieces)


def test_any_text_gives_an_answer_or_a_refusal():
    rng, answered = random.Random(1), 0
    for _ in range(1200):
        text = damaged(rng)
        try:
            dice = d(text)
            if not re.search(r"\d\d", text):
                assert dice.exact().at_most(10**15) == pytest.approx(1), text
                answered += 1
        except InputError as error:
            assert re.match(r"(line \d+, )?column \d+: |too many|the \w+ is empty|the hand|this draws", str(error)), (
                text
            )
    assert answered > 50
