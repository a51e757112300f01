"""The example's encounters against their reference figures, and in the tools."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from probkit import Study, load_study, table

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="module")
def skirmish():
    return load_study(DATA / "skirmish.toml")


def reference(name):
    return pd.read_csv(DATA / "reference" / f"skirmish-{name}.csv")


@pytest.mark.parametrize("name", ["duel", "ford", "ford-members"])
def test_exact_figures_match_the_reference(skirmish, name):
    found = table(f"skirmish {name.split('-')[0]}", skirmish, by_member="members" in name)
    pd.testing.assert_frame_equal(found, reference(name), rtol=0, atol=1e-10, check_dtype=False)


@pytest.mark.parametrize("name", ["ambush", "lair", "ambush-members", "lair-members"])
def test_simulated_figures_match_the_reference(skirmish, name):
    found = table(
        f"skirmish {name.split('-')[0]}", skirmish, by_member="members" in name, goblins=5, simulate=20000, rng=1
    )
    expected = reference(name).query("goblins == 5").reset_index(drop=True)
    for column in [column for column in expected if f"{column}_se" in expected]:
        own_error = (found[f"{column}_high"] - found[f"{column}_low"]) / 3.92
        assert (abs(found[column] - expected[column]) <= 4 * np.hypot(own_error, expected[f"{column}_se"])).all(), (
            column
        )


def test_rows_by_round_add_up_to_the_plain_row(skirmish):
    rounds = table("skirmish duel", skirmish, foe="Wolf", by_round=True, round=40)
    [expected] = reference("duel").query("foe == 'Wolf'").to_dict("records")
    assert list(rounds["round"]) == list(range(1, 41))
    assert rounds["win"].iloc[-1] == pytest.approx(expected["win"], abs=1e-10)
    assert 1 + (1 - rounds["over"]).sum() == pytest.approx(expected["mean_rounds"], abs=1e-9)


@pytest.mark.parametrize("how", [{}, {"simulate": 1000}])
def test_a_member_who_falls_in_before_is_among_all_the_fallen(how):
    rise = {
        "target": {"among": "fallen", "every": True},
        "before": "me.hp = 0",
        "do": "target.hp = 2; me.hp = me.hp + 1",
    }
    rite = {
        "sides": {"party": ["Dead", "Priest"]},
        "start": {"hp": "me.health"},
        "out": "me.hp <= 0",
        "rounds": 1,
        "actions": {"rise": rise},
    }
    game = {"data": {"folk": {"Dead": {"health": 0}, "Priest": {"health": 9}}}, "encounters": {"rite": rite}}
    found = table("cult rite", Study(games={"cult": game}), by_member=True, **how)
    assert list(found["mean_hp"]) == [2, 3]
