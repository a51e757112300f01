"""Rulings, compare and solve."""

import pandas as pd
import pytest

from probkit import (
    InputError,
    ProbkitWarning,
    Study,
    compare,
    findings,
    herz,
    load_study,
    qin,
    rules_in_force,
    rulings,
    solve,
)
from tests.support import model_rolls as model
from tests.support.running import EXAMPLE


@pytest.fixture(scope="module")
def example_rulings():
    return rulings(EXAMPLE)


def test_rulings_are_ranked_by_their_largest_shift(example_rulings):
    ranked = example_rulings.set_index(["ruling", "alternative"])
    assert ranked["shift"].is_monotonic_decreasing
    assert {name for name, _ in ranked.index} == {*list(model.HERZ)[:12], "helper_stress"}  # and no house rule
    assert ("explode", "never") not in ranked.index
    assert ranked["shift"]["lone_one", "disaster"] == pytest.approx(1 - 27 / 64 - 1 / 16)
    cellar = ranked.loc["emotion_conditions", "uncounted"]
    assert (cellar.before, cellar.after) == pytest.approx((0.150990965048595, 0), abs=1e-10)
    assert cellar.measure == "herz scene: out (scene=Cellar, character=Jördis)"


def test_no_ruling_moves_a_scene_further_than_its_rank_says(example_rulings):
    study = load_study(EXAMPLE)
    before = herz.scene(study)[["win", "out"]]
    for row in example_rulings.itertuples():
        after = herz.scene(study, rules={row.ruling: row.alternative})[["win", "out"]]
        assert (after - before).abs().max().max() <= row.shift + 1e-12, row.ruling


def test_compare_lists_only_what_moves_largest_first():
    moved = compare(EXAMPLE, rules="close_gap=3")
    assert set(moved.table) == {"herz contest"}
    assert set(moved.column) == {"both_suffer", "only_first_suffers", "only_second_suffers"}
    assert (moved.after - moved.before).abs().is_monotonic_decreasing
    row = moved.set_index(["where", "column"]).loc["dice=d8/d6, against=d4/d4", "both_suffer"]
    expected = [model.contest((8, 6), (4, 4), model.HERZ | {"close_gap": gap})["both_suffer"] for gap in (4, 3)]
    assert [row.before, row.after] == pytest.approx(expected, abs=1e-12)


def test_compare_two_studies():
    study = load_study(EXAMPLE)
    assert compare(EXAMPLE, study).empty
    wen = qin.Character("Old Wen", aspects={"water": 3})
    moved = compare(study, study.replace(qin=study.qin.replace(characters=[study.qin.characters[0], wen])))
    assert set(moved.table) == {"qin chain"}
    assert moved.iloc[0][["before", "after"]].tolist() == pytest.approx([0.49, 0.35])


def test_compare_follows_a_moved_rung_of_the_ladder():
    moved = compare(rules="ladder.average=7").set_index(["where", "column"])
    assert moved.loc["bonus=4, st=6→7", "success"][["before", "after"]].tolist() == pytest.approx([0.81, 0.65])


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        ({"bonus": 7, "chance": "70%"}, [(7, 9, 0.81, "above"), (7, 10, 0.65, "below")]),
        ({"st": "Average", "chance": 0.81}, [(4, 6, 0.81, "hit")]),
        ({"bonus": 40, "chance": "51 %"}, [(40, 44, 0.51, "hit")]),
        ({"bonus": 10_000, "chance": "51 %"}, [(10_000, 10_004, 0.51, "hit")]),
        ({"bonus": 7, "chance": "81%", "rules": "tie=fails"}, [(7, 8, 0.81, "hit")]),
    ],
)
def test_qin_solve(given, rows):
    found = qin.solve(**given).round(12)[["bonus", "st", "success", "match"]]
    assert list(found.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize(("chance", "st", "limit"), [("5%", 17, 0.09), (1, 8, 0.99)])
def test_qin_solve_gives_the_limit(chance, st, limit):
    with pytest.warns(ProbkitWarning, match=r"between 9\.0.% and 99\.0.%"):
        [row] = qin.solve(bonus=7, chance=chance).itertuples()
    assert (row.st, row.success, row.match) == (st, pytest.approx(limit), "limit")


@pytest.mark.parametrize("dice", ["?/d6", "d?/W6"])
def test_herz_solve_does_not_take_a_bigger_die_to_be_better(dice):
    found = herz.solve(dice=dice, goal=8, chance="25%")
    assert dict(zip(found.dice, found.match, strict=True)) == {"d6/d6": "above", "d8/d6": "below"}


def test_herz_solve_finds_herz_a_goal_or_an_opponents_match():
    two = float(model.reroll((8, 6), 2, 8, model.HERZ)["reach_goal"])
    assert herz.solve(dice="d8/d6", goal=8, chance=two)[["herz", "match"]].to_numpy().tolist() == [[2, "hit"]]
    assert herz.solve(dice="d8/d6", chance="50%").goal.tolist() == [5, 6]
    assert herz.solve(dice="d4/d4", chance=0, rules="explode=never").goal.tolist() == [5]
    win = float(model.contest((10, 6), (8, 6), model.HERZ)["win"])
    assert herz.solve(dice="?/d6", against="d8/d6", chance=win).dice.tolist() == ["d10/d6"]


def test_herz_solve_gives_the_limit():
    with pytest.warns(ProbkitWarning, match=r"between <0\.1.% and 97\.9.%"):
        assert herz.solve(dice="d8/d6", chance="99%").goal.tolist() == [2]


def test_solve_takes_any_table():
    table = pd.DataFrame({"side": [1, 1, 1, 2, 2], "pool": [1, 2, 3, 1, 2], "hit": [0.2, 0.7, 0.4, 0.5, 0.9]})
    with pytest.warns(ProbkitWarning, match="taken for chances: hit"):
        found = solve(table, "50%", along="pool")
    assert found[["side", "pool", "match"]].to_numpy().tolist() == [[1, 2, "above"], [1, 3, "below"], [2, 1, "hit"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qin.solve(bonus=7, chance=70), 'Write "70%" or 0.7'),
        (lambda: qin.solve(bonus=7, chance="70"), 'Write "70%" or 0.7'),
        (lambda: qin.solve(bonus=7, chance="170%"), "between 0% and 100%"),
        (lambda: qin.solve(chance=0.5), "either bonus or st"),
        (lambda: qin.solve(bonus=1, st=3, chance=0.5), "either bonus or st"),
        (lambda: herz.solve(chance=0.5), "exactly one"),
        (lambda: herz.solve(dice="d8/d6", herz=1, goal=4, chance=0.5), "exactly one"),
        (lambda: herz.solve(dice="d8/d6", goal="4,8", chance=0.5), "goal: give one value"),
        (lambda: herz.solve(dice="d8/d6", chance=0), "reach every goal now and then"),
        (lambda: solve(qin.odds(1), 0.5), "say which chance"),
        (lambda: solve(qin.odds(1), 0.5, column="sucess"), "Did you mean 'success'"),
        (lambda: compare(EXAMPLE), "nothing to compare with"),
        (lambda: compare(EXAMPLE, "missing.toml"), "no such file"),
        (lambda: rulings(rules="closegap=1"), "Did you mean 'close_gap'"),
        (lambda: findings(game="hertz"), "Did you mean 'herz'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_house_rule_is_never_taken_for_a_ruling():
    kinds = rules_in_force(rules="explode=never").set_index("setting").kind
    assert kinds[["explode", "lone_one", "close_gap"]].tolist() == ["house rule", "ruling", "as written"]
    assert "explode" not in set(rulings(Study(), rules="explode=never").ruling)
