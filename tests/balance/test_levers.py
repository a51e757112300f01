"""Which numbers matter."""

import math

import pytest

from probkit import Game, InputError, Study, d, levers, plot
from tests.support import model_rolls as model
from tests.support.running import EXAMPLE, ROOT, probkit

ARMOURY = ROOT / "tests" / "data" / "armoury.toml"
DUEL = """
[games.duel.rules]
armour = 12
damage = "d8 + 3"
price = 7
charges = 0

[games.duel.rolls.attack]
inputs = { bonus = [1, 5] }
formula = "lands = d20 + bonus >= armour"
show = { hit = "lands", mean_damage = "if lands then damage + max(charges, 0) * bonus else 0" }
"""


@pytest.fixture
def duel(tmp_path):
    file = tmp_path / "duel.toml"
    file.write_text(DUEL)
    return file


def test_each_target_has_its_levers_largest_first():
    def both_suffer(**rules):
        return model.contest((8, 6), (8, 6), model.HERZ | rules)["both_suffer"]

    found = levers(EXAMPLE)
    assert list(found.columns[:5]) == ["target", "lever", "value", "down", "up"]
    contest = found[found.table == "herz contest"].set_index("lever")
    assert list(contest.index) == ["close_gap", "contest_tie", "explode"]
    expected = [both_suffer(close_gap=gap) - both_suffer() for gap in (3, 5)]
    assert contest.loc["close_gap", ["value", "down", "up"]].tolist() == pytest.approx([4, *expected])
    assert math.isnan(contest.down["contest_tie"]) and contest.up_to["contest_tie"] == "reroll"
    assert found.set_index("lever").up["tie"] == pytest.approx(-0.16)  # a difference of 2 comes up 16 times in 100


def test_a_table_takes_its_options_and_dice_move_by_their_bonus(duel):
    found = levers(duel, table="attack", column="mean_damage", bonus=1)
    assert found[["lever", "down_to", "up_to"]].to_numpy().tolist() == [
        ["damage", "d8 + 2", "d8 + 4"],
        ["charges", "-1", "1"],
        ["armour", "11", "13"],
    ]
    assert found[["down", "up"]].to_numpy().ravel() == pytest.approx([-0.5, 0.5, 0, 0.5, 7.5 / 20, -7.5 / 20])
    assert found.attrs["probkit"]["notes"] == []


def test_of_several_rows_a_lever_shows_the_one_that_it_moves_most(duel):
    first = levers(duel, table="duel attack", column="mean_damage").iloc[0]
    assert (first.lever, first["where"], first.up) == ("charges", "bonus=5", pytest.approx(5 * 14 / 20))


def test_a_row_is_followed_when_its_threshold_moves():
    found = levers(table="qin odds", column="success", bonus=4, st="Average").set_index("lever")
    assert found.up["ladder.3"] == pytest.approx(0.65 - 0.81)


def test_a_step_on_which_a_designers_python_fails_is_left_empty():
    game = Game("own", rules={"share": 1})

    @game.table()
    def split(rules):
        return d(6) <= 6 // rules.share

    [row] = levers(Study(games=[game]), table="split").itertuples()
    assert math.isnan(row.down) and row.up == pytest.approx(-0.5)


def noisy(trials):
    """Only ``need`` matters. The other rules change which dice are rolled, and so they change the luck."""
    idle = {f"idle_{number}": 2 for number in range(12)}
    formula = f"rolled = total(({' + '.join(idle)})d6); rolled // 2 * 2 == rolled and d4 >= need"
    table = {"formula": formula, "simulate": trials}
    return Study(games={"own": {"rules": {**idle, "need": 3}, "rolls": {"roll": table}}})


@pytest.mark.parametrize(("trials", "seed"), [(5_000, 0), (5_000, 1), (30_000, 2)])
def test_noise_is_no_lever(trials, seed):
    [row] = levers(noisy(trials), table="roll", rng=seed).itertuples()
    assert row.lever == "need"
    assert row.down_low < 1 / 8 < row.down_high and row.up_low < -1 / 8 < row.up_high


def test_a_lever_that_a_glance_leaves_in_doubt_gets_all_the_trials():
    table = {"show": {"hit": "d100 <= need + 20 * coarse"}, "simulate": 200_000}
    study = Study(games={"own": {"rules": {"need": 30, "coarse": 1}, "rolls": {"roll": table}}})
    found = levers(study, table="roll").set_index("lever")
    widths = found.up_high - found.up_low
    assert found.up.tolist() == pytest.approx([0.2, 0.01], abs=0.009)
    assert widths["need"] == pytest.approx(2 * 1.96 * math.sqrt(0.5 / 200_000), rel=0.02) and widths["coarse"] > 0.02


def test_a_weapon_is_moved_by_its_own_fields_and_by_its_foes():
    found = levers(ARMOURY, table="volley", column="mean_wounds", weapon="Pistol", foe="Militia").set_index("lever")
    assert {name.rpartition(".")[0] for name in found.index} == {"weapons.Pistol", "troops.Militia"}
    assert found.up["weapons.Pistol.skill"] == pytest.approx(-1 / 6 * 4 / 6 * 4 / 6)
    assert "One step changes nothing for" in found.attrs["probkit"]["notes"][0]


def test_the_command_and_its_tornado(duel, tmp_path):
    done = probkit(f"levers {duel} --table attack --column hit --bonus 1 --plot {tmp_path / 'a.svg'}")
    assert done.code == 0 and ["armour", "12", "+5.0", "-5.0"] in [line.split() for line in done.out.splitlines()]
    assert "11 ← 12 → 13" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    names = [label.get_text() for label in plot(levers(EXAMPLE)).get_yticklabels()]
    assert names[:2] == ["close_gap\n3 ← 4 → 5", "contest_tie\nboth → reroll"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "no targets.*duel attack"),
        ({"table": "atack"}, "unknown table.*duel attack"),
        ({"table": "attack"}, "say which figure.*hit, mean_damage"),
        ({"table": "attack", "column": "hits"}, "unknown column"),
        ({"table": "attack", "column": "hit", "bonsu": 1}, "unknown key.*Did you mean 'bonus'"),
        ({"column": "hit"}, "say which table"),
    ],
    ids=str,
)
def test_bad_input(duel, given, message):
    with pytest.raises(InputError, match=message):
        levers(duel, **given)
