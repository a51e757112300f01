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
