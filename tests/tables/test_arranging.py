"""--average and --sort, on any table. A d20 reaches n on 21 - n faces."""

import math
from fractions import Fraction

import pytest

import probkit as pk
from probkit import InputError
from probkit.engine.results.estimates import Estimate
from probkit.tables.arranging import mean_of
from tests.support.running import probkit

ATTACK = {
    "inputs": {"bonus": [2, 0, 5], "armour": [10, 15]},
    "show": {"hit": "d20 + bonus >= armour + cover", "missed": "d20 + bonus < armour + cover"},
    "lower_is_better": ["missed"],
}
STUDY = pk.Study(games={"g": {"rules": {"cover": 0}, "rolls": {"attack": ATTACK}}})


def test_average_drops_a_key_and_gives_the_plain_mean():
    found = pk.table("g attack", STUDY, average="armour", fractions=True)
    assert list(found.columns) == ["bonus", "hit", "missed"]
    assert found["hit"].tolist() == [Fraction(13 + 8, 40), Fraction(11 + 6, 40), Fraction(16 + 11, 40)]


def test_average_repeats_and_takes_a_varied_name():
    found = pk.table("g attack", STUDY, bonus=0, vary="cover=0..1", average=["armour", "Cover"])
    assert found["hit"].tolist() == pytest.approx([(11 + 6 + 10 + 5) / 80])


@pytest.mark.parametrize("column", ["hit", "missed"])
def test_sort_puts_the_best_first_whichever_way_is_better(column):
    assert pk.table("g attack", STUDY, average="armour", sort=column)["bonus"].tolist() == [5, 2, 0]


def test_built_in_tables_take_both():
    ran = probkit("herz odds --dice d4/d4 --dice d12/d8 --dice d8/d6 --sort disaster --format csv")
    assert [line.split(",")[0] for line in ran.out.splitlines()[1:]] == ["d12/d8", "d8/d6", "d4/d4"]
    found = pk.herz.odds(["d4/d4", "d8/d6"], average="dice")
    assert found["disaster"].tolist() == pytest.approx([(1 / 16 + 1 / 48) / 2])


@pytest.mark.parametrize("line", ["qin odds --average st", "qin odds --sort success", "herz scene --average scene"])
def test_an_arranged_table_prints_and_draws(line, tmp_path):
    ran = probkit(line, "--plot", tmp_path / "chart.svg")
    assert ran.code == 0
    assert "%" in ran.out


def test_empty_cells_are_left_out_of_a_mean():
    assert mean_of([1.0, math.nan, None, 2.0]) == 1.5
    assert math.isnan(mean_of([math.nan]))
    assert mean_of([Estimate(2.0, 1.0, 3.0), Estimate(4.0, 2.0, 7.0)]) == Estimate(3, 1.5, 5)


def test_an_input_called_sort_keeps_its_option(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('[games.g.rolls.t]\ninputs = { sort = "1..3", average = "1..2" }\nformula = "sort * average"')
    assert probkit(f"g t {file} --sort 3 --average 2 --format csv").out.splitlines()[1:] == ["3,2,6.0"]
    assert pk.table("g t", file, sort=3, average=2)["mean"].tolist() == [6]


@pytest.mark.parametrize(("option", "message"), [({"average": "armor"}, "'armour'"), ({"sort": "hti"}, "'hit'")])
def test_an_unknown_name_suggests_the_nearest(option, message):
    with pytest.raises(InputError, match=f"Did you mean {message}"):
        pk.table("g attack", STUDY, **option)
