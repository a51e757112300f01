"""Random formulas with loops, blocks and rows: against playing out every roll, and against their own simulation."""

import itertools
import math
import random
import re

import pytest

import probkit as pk
from probkit import InputError
from tests.notation.test_formula_random import SCRAPS
from tests.support.formula_oracle import Impossible, TooMany, odds
from tests.support.game_oracle import ROWS, GameWriter

pytestmark = pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
TRIALS = 2000
SIZES = (1, 2)
NEW_SCRAPS = [
    *(
        "for i in ",
        "for ",
        " in ",
        " do ",
        "1..",
        "..",
        "..2 do ",
        "%",
        "[",
        "]",
        ".",
        ".size",
        ".harm",
        ".next",
        ".name",
    ),
    *("gear", "gears", "steps[", '"Axe"', '"old"', ".kind", ".rare", "gear.size = ", "t = t + ", "i", "t", "0.5"),
]


def game(writer, text, show):
    """The formula as a roll, and as the one round of a process."""
    inputs = {"gear": "gears", "size": list(SIZES)}
    roll = {"inputs": inputs, "formula": f"result = ({text})", "show": show}
    process = {"inputs": inputs, "start": {"result": 0}, "step": roll["formula"], "rounds": 1, "show": show}
    keys = {"rules": {"bonus": 1}, "data": writer.data, "rolls": {"roll": roll}, "processes": {"process": process}}
    return pk.Study(games={"g": keys})


def agrees(seed):
    """Whether the formula was small enough to check."""
    writer = GameWriter(random.Random(seed))
    formula = writer.formula()
    rows = list(itertools.product(ROWS, SIZES))
    try:
        expected = [odds(writer.playing(formula, *row), most_rolls=120) for row in rows]
    except TooMany:
        return False
    except Impossible:
        with pytest.raises(InputError, match=r"column \d+: (this can|gears: |steps: )"):
            pk.table("g roll", game(writer, formula.text, {"mean": "result"}))
        return True
    values = sorted(set().union(*expected))[:8]
    show = {"mean": "result", **{f"is_{position}": f"result == ({value})" for position, value in enumerate(values)}}
    figures = [
        [sum(value * chance for value, chance in own.items()), *(own.get(value, 0) for value in values)]
        for own in expected
    ]

    def found(table, **options):
        return pk.table(f"g {table}", study, **options)[list(show)].to_numpy().tolist()

    study = game(writer, formula.text, show)
    one_row = {"gear": rows[seed % 6][0], "size": rows[seed % 6][1]}
    assert found("roll", fractions=True, **one_row) == [figures[seed % 6]], formula.text
    assert found("process", fractions=True, **one_row) == [figures[seed % 6]], formula.text
    assert found("roll") == [pytest.approx(own, abs=1e-12) for own in figures], formula.text
    [rolled] = found("roll" if seed % 2 else "process", simulate=TRIALS, rng=seed, **one_row)
    for share, chance in zip(rolled[1:], figures[seed % 6][1:], strict=True):
        assert abs(share - chance) <= 5 * math.sqrt(chance / TRIALS) + 3 / TRIALS * bool(chance), formula.text
    return True


def test_formulas_agree_with_every_roll_played_out():
    assert sum(map(agrees, (*range(45), 206))) > 30


def answers(seed):
    """Whether a damaged formula gives figures. If not, it must be refused with a message that has a place."""
    rng = random.Random(seed)
    writer = GameWriter(rng)
    scraps = [*SCRAPS, *NEW_SCRAPS, *NEW_SCRAPS]
    pieces = re.findall(r"\w+|\W", writer.formula().text) if seed % 2 else ["t = 0; ", "", "", "", "; t"]
    for _ in range(rng.randint(1, 2 if seed % 2 else 7)):
        at = rng.randrange(1, len(pieces))
        pieces[at : at + rng.randint(0, 1)] = [rng.choice(scraps)]
    roll = {"inputs": {"gear": "gears", "size": [2]}, "formula": "".join(pieces)}
    try:
        study = pk.Study(games={"g": {"rules": {"bonus": 1}, "data": writer.data, "rolls": {"t": roll}}})
        pk.table("g t", study, explain=True)
    except InputError as error:
        assert re.search(r"column \d+: |too many|the hand|this draws|a chance", str(error)), roll["formula"]
        return False
    return True


def test_any_text_gives_an_answer_or_a_refusal():
    assert 0 < sum(map(answers, range(250))) < 250
