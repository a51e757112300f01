"""A warning is part of the result: it comes under any option or rule, and from every tool."""

import pytest

import probkit as pk
from probkit import LimitError, ProbkitWarning
from tests.support.running import DATA, probkit

FUMBLES = """
[games.g]
rules = { ac = 12, locks = 3 }
[games.g.rolls.attack]
inputs = { b = "0..12" }
formula = "r = d20 + 0 * locks"
outcomes = { fumble = "r == 1", miss = "r + b < ac", hit = "r + b >= ac and r > 1" }
[[targets]]
name = "Fumbles are rare"
table = "g attack"
where = { b = 1 }
column = "fumble"
between = ["0%", "2%"]
"""


@pytest.fixture
def fumbles(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text(FUMBLES)
    return file


def roll(**keys):
    return pk.Study(games={"g": {"rules": {"locks": 3, "idle": 1}, "rolls": {"t": keys}}})


@pytest.mark.parametrize(
    "line",
    [
        "g attack {}",
        "g attack {} --b 1",
        "g attack {} --rule ac=13",
        "g attack {} --vary ac=11..12",
        "g attack {} --simulate 2000 --seed 1",
        "targets {}",
        "tune {} --vary ac=11..13",
        "compare {} --rule ac=13",
        "findings {}",
    ],
)
def test_a_hidden_outcome_is_named_by_every_command(fumbles, line):
    assert "since miss hides it" in probkit(line.format(fumbles)).err


def test_a_table_carries_its_warnings(fumbles):
    with pytest.warns(ProbkitWarning, match="fumble never happens with b=0 and 10 more") as warned:
        found = pk.table("g attack", fumbles)
    assert found["fumble"].tolist() == pytest.approx([0] * 11 + [0.05] * 2)  # r + b < 12 holds for a 1 up to b = 10
    assert found.attrs["probkit"]["warnings"] == [str(one.message) for one in warned]
    assert [one.filename for one in warned] == [__file__]


def test_a_better_kind_of_an_outcome_may_hide_it_in_some_rows():
    outcomes = {"miss": "otherwise", "hit": "r >= ac", "critical": "r >= 19"}
    found = pk.table("g t", roll(inputs={"ac": [10, 20]}, formula="r = d20", outcomes=outcomes))
    assert found["hit"].tolist() == pytest.approx([0.45, 0])


def test_a_doubtful_formula_warns_each_time_that_its_study_is_used():
    with pytest.warns(ProbkitWarning, match="nothing uses this line"):
        study = roll(formula="d6; d8")
    for tool in (lambda: pk.table("g t", study), lambda: pk.findings(study)):
        with pytest.warns(ProbkitWarning, match="nothing uses this line") as warned:
            tool()
        assert len(warned) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("g attack {} --b 12 --vary locks=3..4 --rule locks=9", "locks is also varied"),
        ("tune {} --vary locks=3..4 --rule locks=9", "locks is also varied"),
        ("herz odds --vary bands.2=7..8 --rule bands=[4,9,12]", "bands.2 is also varied"),
        ("herz scene --vary characters.all.herz=0..1 --rule characters.Mage.herz=7", "is also varied"),
        ("herz odds --rule die_roll=d(sides) --rule explode=never", "explode has no effect"),
        ("herz odds --vary close_gap=1..2", "close_gap has no effect on `herz odds`"),
    ],
)
def test_a_rule_that_does_nothing_is_named(fumbles, line, message):
    ran = probkit(line.format(fumbles))
    assert ran.code == 0
    assert message in ran.err


def test_a_rule_beside_another_entry_that_is_varied_is_no_mistake():
    assert probkit("herz odds --vary bands.2=7..8 --rule bands.1=3").err == ""


def test_too_many_varied_rows_are_refused_after_the_first_combination():
    study = roll(inputs={"x": "1..8"}, formula="d6 + x + idle >= locks")
    with pytest.raises(LimitError, match="792,000"):
        pk.table("g t", study, vary={"locks": "1..1000", "idle": "1..99"})


def test_an_own_table_says_how_its_formulas_were_read():
    said = " ".join(probkit("embers duel --explain --rule club=2d4", DATA / "own-game.toml").out.split())
    assert "club: 2 4-sided dice, added up." in said
    assert "blow(bonus, armour, damage): roll is 1 20-sided die, rolled once;" in said
    assert "habit: if hero is at most 5 and potions is more than 0, then drink, otherwise strike." in said
    assert "sided" not in probkit("embers duel", DATA / "own-game.toml").out


def test_an_input_called_explain_keeps_its_option():
    assert pk.table("g t", roll(inputs={"explain": "1..3"}, formula="2 * explain"), explain=3)["mean"].tolist() == [6]
