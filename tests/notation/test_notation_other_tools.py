"""Forms from other dice tools: warned of with both readings, accepted, or refused with a true hint."""

import itertools
import re
import warnings

import pytest

import probkit
from probkit import InputError, ProbkitWarning, d
from probkit.cli import main
from tests.support.rewrites import rewrites_in
from tests.support.running import ROOT


def mean(text):
    return d(text).exact().mean()


def warned(text):
    """The mean as read, and the rewrites of the first warning."""
    with pytest.warns(ProbkitWarning) as caught:
        found = mean(text)
    return found, rewrites_in(caught[0].message)


def refusal(text):
    with pytest.raises(InputError) as caught:
        d(text)
    return str(caught.value)


def listed(count, sides, score):
    throws = itertools.product(range(1, sides + 1), repeat=count)
    return sum(score(sorted(throw, reverse=True)) for throw in throws) / sides**count


@pytest.mark.parametrize(
    ("text", "here", "at_home"),
    [
        ("1d20cs20+5", 5.05, 15.5),
        ("1d20cs=20", 0.05, 10.5),
        ("/r 1d20cs>=19 + 5", 5.1, 15.5),
        ("2d20kh1cs20", 39 / 400, 13.825),
        ("2d6cs6", 1 / 3, 7),
        ("2d6cs=6+3", 10 / 3, 10),
        ("{5d6!!}>8", None, 5 * 5 / 36),
        ("{3d20+5}>21", listed(3, 20, lambda dice: sum(dice) > 16), 0.75),
        ("{2+3d6-1}<=3", 0, 1),
        ("{3d6*2}>=10", 212 / 216, 1),
        ("{1d20+5}>15", 0.5, 0.55),
        ("{d6,d8}>=5", 42 / 48, 1 / 3 + 1 / 2),
        ("{d6,d6}kh1>5", 11 / 36, 20 / 36),
        ("1d20>10", 0.5, 0.55),
        ("d%<30", 0.29, 0.3),
        ("3*(d6>4)", 1, 1.5),
        ("2d20kh1>10", 0.75, 1 - 0.45**2),
        ("4d6kh3>4", 1291 / 1296, listed(4, 6, lambda dice: sum(die >= 4 for die in dice[:3]))),
        ("4d6dl1=6", 21 / 1296, listed(4, 6, lambda dice: dice[:3].count(6))),
        ("10d6>=5+2", 1, 10 / 3 + 2),
        ("8d6>=(5)", 1, 8 / 3),
        ("3d6xrr1", 15, 14.4),
        ("d6xro1", (20 + 3.5) / 6 / (1 - 7 / 36), (20 + 3.5) / 6 * 1.2),
        ("d10xrr<=2cs>=8", 3 / 8 * 8 / 7, (0.3 + 0.2 * 3 / 8) / 0.9),
        ("4d6min3cs>=3", 4, 8 / 3),
        ("4d6max4cs>=5", 0, 4 / 3),
        ("6d6min2cs>=5f1", 2, 1),
        ("(d20>10)+(d6>3)", 1, 1.05),
    ],
)
def test_a_clash_warns_with_a_quiet_rewrite_for_each_reading(text, here, at_home):
    found, rewrites = warned(text)
    assert here is None or found == pytest.approx(here)
    assert [mean(rewrite) for rewrite in rewrites][:2] == pytest.approx([found, at_home])


def test_a_rolled_target():
    found, rewrites = warned("2d10 < (1d6 + 4)")
    assert found == pytest.approx((6 + 10 + 15 + 21 + 28 + 36) / 600) == mean(rewrites[0])
    assert rewrites[1:] == ["count(2d10<(1d6+4))", "count(2d10<=(1d6+4))"]


def test_penetrating_dice_before_a_keep():
    found, rewrites = warned("4d6!pkh3")
    assert rewrites[0] == "4d6!!pkh3"

    # Kept apart, only two extra rolls can be among the best three. Each counts 1 less.
    def best_three(dice, first, second):
        rolls_second = dice[1] == 6 or dice[0] == first == 6
        return sum(sorted([*dice, (first - 1) * (dice[0] == 6), (second - 1) * rolls_second])[-3:])

    extra_rolls = list(itertools.product(range(1, 7), repeat=2))
    apart = listed(4, 6, lambda dice: sum(best_three(dice, *extra) for extra in extra_rolls) / 36)
    assert mean(rewrites[1]) == pytest.approx(apart)
    assert found == mean(rewrites[0]) == pytest.approx(14.24, abs=0.005)


@pytest.mark.parametrize(
    "text",
    [
        "2d6+3>=8",
        "2d6>7",
        "3d6<=12",
        "d20>=10",
        "d20+5>15",
        "(d20)>10",
        "d8>d6",
        "2d6>2d6",
        "2d20kh1>=15",
        "4d6kh3>=15",
        "5d10!!kh3>=25",
        "d20>=10+2",
        "5d10cs>=8",
        "5d10cs>=8+1",
        "8d6cs=6",
        "d10!cs>=8",
        "5d10cs>=8>=3",
        "d6cs>=4+d8cs>=4",
        "3d6!p",
        "3d6rr1!",
        "3d6!ro1",
        "4d6min2cs>=5",
        "{d8!,d6!}kh1>=4",
        "{d20+5}>=15",
        "{2d6,d12}cs>=7",
    ],
)
def test_plain_forms_stay_quiet(text):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        d(text)
    assert not caught


def test_python_warns_every_time_and_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for _ in range(2):
            d("1d20>10")
    assert [warning.filename for warning in caught] == [__file__] * 2
    with pytest.warns(ProbkitWarning, match="Roll20 includes"):
        probkit.dice("1d20>10")


def test_the_command_warns(capsys):
    assert main(["dice", "1d20cs20+5"]) == 0
    assert "only marks a critical" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/r 1d20+5", 15.5),
        ("/roll 1d20 + 5 # to hit", 15.5),
        ("/GMROLL d20", 10.5),
        ("[[1d20+5]]", 15.5),
        ("[[/r 2d6[fire]]]", 7),
        ("[[d6+1]]*2", 9),
        ("2d6[fire]", 7),
        ("2d6 [Feuer, groß] + 1d4[ไฟ] + 3[STR 16]", 12.5),
        ("output 3d6", 10.5),
        ('output 3d6+1 named "a [b] 2"', 11.5),
        ("5d10cs>=8df=1", 1),
        ("5d10cs>=8df<=2", 0.5),
        ("d{0:6,1..2:2}", 0.6),
    ],
)
def test_pasted_forms_are_read(text, expected):
    assert mean(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("{2d6+3}cs>=8", "(2d6+3)>=8 "),
        ("{4d6+d8}kh3", "{d6,d6,d8}kh2"),
        ("1d20cs>19", "1d20          add up the dice, as in Roll20"),
        ("3d6cs>5", "only marks a critical"),
        ("1d20cf1", "only mark fumbles"),
        ("1d20cs>19cf<2+5", "only mark fumbles"),
        ("10d2e2k3", "10d2!!k3 "),
        ("3d6ie6", "3d6! "),
        ("13d10t7", "13d10cs>=7 "),
        ("13d10 t7 f1", "cs>=7f<=1"),
        ("5d10df=1", "cs>=8df=1"),
        ("5d10cs>=8df>=9", "both a success and a failure"),
        ("output [highest 3 of 4d6]", "write 4d6kh3"),
        ("1+[highest 3 of 4d6]", "write 4d6kh3"),
        ("3d[explode d6]", "write d6!"),
        ("output 2d6d2", "AnyDice rolls that many"),
        ("output {1,2,3}", "d{1,2,3}"),
        ("4d6[a]d1", "end of a term"),
        ("d6![fire]>=5", "end of a term"),
        ("2d6[+3]", "end of a term"),
        ("/r 2d6[fire] + ?", "column 16"),
        ("d{1..999:99999}", "faces on one die"),
    ],
)
def test_a_refusal_gives_a_true_hint(text, hint):
    assert hint in refusal(text)


def column(heading, number):
    section = (ROOT / "docs/notation.md").read_text("utf-8").split(f"## {heading}\n")[1]
    rows = [line for line in section.split("\n##")[0].splitlines() if line.startswith("| `")]
    return [re.findall("`(.*?)`", row.split("|")[number]) for row in rows]


def test_the_guide_shows_the_rewrites_that_are_offered():
    for typed, here, other in zip(*(column("Forms that warn", number) for number in (1, 4, 5)), strict=True):
        for text in typed:
            assert warned(text)[1][: len(here + other)] == here + other
    for typed in column("Pasted forms", 1):
        assert all(mean(text) > 0 for text in typed)
