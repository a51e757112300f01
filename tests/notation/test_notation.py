"""Dice notation: known values, and what is refused."""

import random
import re
from fractions import Fraction

import pytest

import probkit
from probkit import InputError, LimitError, d
from tests.support.dice_oracle import noise
from tests.support.rewrites import rewrites_in


def refusal(text, kind=InputError):
    with pytest.raises(kind) as caught:
        d(text).exact()
    return str(caught.value)


def offers(text):
    return rewrites_in(refusal(text))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("4d6dl1", 15869 / 1296),
        ("4d6d1", 15869 / 1296),
        ("4 W 6 K 3", 15869 / 1296),
        ("2d20kh1", 13.825),
        ("2d20k1", 13.825),
        ("2d20kl", 7.175),
        ("2d6ro<=2", 25 / 3),
        ("2d6ro1ro2", 25 / 3),
        ("2d6rr1", 8),
        ("2d2!", 6),
        ("10d10!>=4", 550 / 3),
        ("20d20!>=3", 2100),
        ("d6x", 4.2),
        ("d6xo", 3.5 + 3.5 / 6),
        ("d6!p", 4),
        ("30d10!cs>=8", 10),
        ("5d10cs>=8f1", 1),
        ("d%", 50.5),
        ("4dF+1", 1),
        ("d{0..9}", 4.5),
        ("d{1,1,2,5}", 2.25),
        ("d6min2", 22 / 6),
        ("d6max5", 20 / 6),
        ("2+3*d4", 9.5),
        ("2×d6 − 1", 6),
        ("d6*d6", 12.25),
        ("abs(d6-d6)", 35 / 18),
        ("max(d6,d6)", 161 / 36),
        ("3d6<=12", 160 / 216),
        ("2d6>=8", 15 / 36),
        ("2d6+3>=8", 30 / 36),
        ("0d6", 0),
        ("100d20", 1050),
    ],
)
def test_mean(text, mean):
    assert d(text).exact().mean() == pytest.approx(mean, rel=1e-12)


def test_a_smaller_exploding_die_can_be_the_better_one():
    assert d("d4!").exact(fractions=True).at_least(6) == Fraction(3, 16)
    assert d("d6!").exact(fractions=True).at_least(6) == Fraction(1, 6)
    assert d("2d6!!k1").exact().mean() == pytest.approx(5.80, abs=0.005)


@pytest.mark.parametrize(("n", "sides"), [(2, 6), (3, 8), (8, 10), (12, 20)])
def test_forms_on_which_dice_tools_disagree(n, sides):
    dice, high = f"{n}d{sides}", sides - 2
    expected = {
        f"{dice}!k1": [f"{dice}!!k1", f"highest({dice}!, 1)"],
        f"{dice}xdl1": [f"{dice}!!dl1", f"(all_dice = {dice}x; highest(all_dice, (max(count(all_dice) - 1, 0))))"],
        f"{dice}!>={high}kl": [f"{dice}!!>={high}kl", f"lowest({dice}!>={high}, 1)"],
        f"{dice}kh1!": [f"{dice}!!kh1", f"highest({dice}!, 1)"],
        f"{dice}r1": [f"{dice}ro1", f"{dice}rr1"],
        f"{dice}r<3": [f"{dice}ro<=3", f"{dice}rr<=3", f"{dice}ro<=2", f"{dice}rr<=2"],
        f"{dice}!>{high}": [f"{dice}!>={high}", f"{dice}!>={high + 1}"],
        f"{dice}ro<2": [f"{dice}ro<=2", f"{dice}ro<=1"],
        f"{dice}cs>{high}": [f"{dice}cs>={high}", f"{dice}cs>={high + 1}"],
        f"{dice}cs>={high}f<2": [f"{dice}cs>={high}f<=2", f"{dice}cs>={high}f<=1"],
        f"{dice}>={high}": [f"({dice})>={high}", f"{dice}cs>={high}"],
        f"{dice}ro1<={high}": [f"({dice}ro1)<={high}", f"{dice}ro1cs<={high}"],
        f"{dice}={sides}": [f"({dice})={sides}", f"{dice}cs={sides}"],
        f"{dice}x100": [f"{dice}*100"],
        f"{dice}x{sides}": [f"{dice}*{sides}", f"{dice}!{sides}"],
        f"{dice}xd20": [f"{dice}*d20"],
        f"{dice}!={sides}": [f"({dice})!={sides}", f"{dice}!{sides}"],
        f"{dice}!=99": [f"({dice})!=99"],
        f"{{{dice},d4}}kh1!=3": [f"({{{dice},d4}}kh1)!=3"],
        f"{dice}cs>=2kh1": [f"{dice}kh1cs>=2"],
        f"1+{dice}r1+d4": [f"1+{dice}ro1+d4", f"1+{dice}rr1+d4"],
    }
    for text, rewrites in expected.items():
        assert offers(text) == rewrites
        for rewrite in rewrites:
            d(rewrite)


def test_d66():
    assert offers("d66") == offers("d 66") == ["d{1..66}", "d6*10+d6"]
    assert [d(text).exact().mean() for text in offers("2W66")] == pytest.approx([67, 77])
    assert [d(text).exact().mean() for text in offers("2*d66")] == pytest.approx([67, 77])
    assert [d(text).exact().mean() for text in offers("d666")] == pytest.approx([333.5, 388.5])


@pytest.mark.parametrize(
    "text", ["d10!>10", "dFr", "dF!=-1", "d6!==6", "d1r1", "4d6r1!k3", "4dF>0", "d6max5!", "d6!>1"]
)
def test_every_offer_can_be_rolled(text):
    for rewrite in offers(text):
        d(rewrite).exact()


@pytest.mark.parametrize(
    "text", ["d1!", "d6!>=1", "3d8!!<=8", "d6rr<=6", "d2rr1rr2", "d6rr<=3rr>=4", "d6rr<=5!", "d{2,2}x", "1+dFrr>=-1"]
)
def test_a_roll_that_never_ends(text):
    assert "never ends" in refusal(text)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("2d6+", 5),
        ("2d6 + ?", 7),
        ("(2d6", 5),
        ("2d6)", 4),
        ("3d6 / 2", 5),
        ("d0", 2),
        ("2d6 1", 5),
        ("d²", 2),
        ("²d6", 1),
        ("4d6 kh5", 5),
        ("d{6..1}", 3),
        ("d6 ro", 6),
        ("2d6*1.5", 6),
        ("abs(d6, d6)", 9),
        ("{d6, d8}!", 9),
    ],
)
def test_an_error_points_at_its_column(text, column):
    message, line, caret = refusal(text).splitlines()[:3]
    assert message.startswith(f"column {column}:")
    assert caret.index("^") - line.index(text) == column - 1


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("88888888d88888888", "dice in one roll"),
        ("d88888888", "faces on one die"),
        ("d{1..900000,1..900000}", "faces on one die"),
        ("(" * 9000 + "d6" + ")" * 9000, "levels of nesting"),
        ("d6+" * 4000 + "1", "characters"),
        ("9" * 500, "points"),
        ("d6*999999999*999999999", "points"),
        ("100000d1000000", "distinct results"),
        ("5000d100kh2500", "distinct results|arithmetic steps"),
        ("d100000rr>=2", "rolls on average"),
        ("d999999!+" * 100 + "1", "distinct results"),
        ("100000d1+100000d1", "dice in one roll"),
    ],
    ids=lambda value: value[:20],
)
def test_huge_input_names_its_limit(text, limit):
    assert re.search(f"too many ({limit}).*the limit is", refusal(text, LimitError))


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
def test_any_text_gives_an_answer_or_a_refusal():
    rng, answered = random.Random(1), 0
    for _ in range(1500):
        text = noise(rng)
        try:
            dice = d(text)
            if not re.search(r"\d{3}|%", text.replace(" ", "")):
                assert dice.exact().at_most(10**15) == pytest.approx(1), text
                answered += 1
        except InputError as error:
            assert not re.search(r"[A-Z]{4}|Token", str(error).splitlines()[0]), text
    assert answered > 200


def test_the_table_says_how_an_expression_was_read():
    [note] = probkit.dice("4d6ro1dl1").attrs["probkit"]["notes"]
    assert "4 6-sided dice, rerolling 1 once, dropping the lowest 1" in note
