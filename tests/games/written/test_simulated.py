"""The key simulate, and --simulate, on a designer's own tables in every tool. A d20 reaches 11 on half its faces."""

import pytest

import probkit as pk


def study(**keys):
    roll = {"show": {"hit": "d20 >= armour"}, **keys}
    target = {"name": "Even", "table": "g attack", "column": "hit", "between": ["48%", "52%"]}
    return pk.Study(games={"g": {"rules": {"armour": 11}, "rolls": {"attack": roll}}}, targets=[target])


def test_a_table_that_says_simulate_is_rolled_with_a_fixed_seed():
    found = pk.table("g attack", study(simulate=20000))
    assert found["hit_low"][0] < 0.5 < found["hit_high"][0]
    assert found["hit_high"][0] - found["hit_low"][0] == pytest.approx(2 * 1.96 * (0.25 / 20000) ** 0.5, rel=0.01)
    assert found.equals(pk.table("g attack", study(simulate=20000)))
    assert not found.equals(pk.table("g attack", study(simulate=20000), rng=5))
    assert "hit_low" not in pk.table("g attack", study(simulate=20000), fractions=True)


@pytest.mark.parametrize(("keys", "asked"), [({"simulate": 20000}, {}), ({}, {"simulate": 20000})])
def test_every_tool_simulates(keys, asked):
    tested = pk.targets(study(**keys), **asked)
    assert tested["value_low"][0] < 0.5 < tested["value_high"][0]
    assert pk.tune(study(**keys), vary="armour=9..13", **asked)["armour"].tolist() == [11]
    [change] = pk.compare(study(**keys), rules="armour=12", **asked)["change"]
    assert change == pytest.approx(-0.05, abs=0.005)
    assert change != pytest.approx(-0.05, abs=1e-9)


@pytest.mark.parametrize(("table", "column"), [("volley", "dealt"), ("fight", "goal")])
def test_both_sides_meet_the_same_luck(table, column):
    """With the same dice, one more point helps in one trial of a hundred or so, and harms in none."""
    volley = {"formula": "t = 0; for i in 1..d4 do if d1000 <= skill then t = t + d8", "show": {"dealt": "t"}}
    step = "if d1000 <= skill then foe = foe - d8\nhero = hero - d4"
    fight = {"start": {"hero": 20, "foe": 20}, "step": step, "until": "hero <= 0 or foe <= 0", "goal": "foe <= 0"}
    game = pk.Study(games={"g": {"rules": {"skill": 500}, "rolls": {"volley": volley}, "processes": {"fight": fight}}})
    for seed in range(3):
        figures = pk.table(f"g {table}", game, vary="skill=500..505", simulate=1000, rng=seed)[column].tolist()
        assert figures == sorted(figures)
        assert figures[0] < figures[-1]
