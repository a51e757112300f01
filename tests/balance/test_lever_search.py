"""What can be changed in a study, and the search for the smallest change."""

import random

import pytest

from probkit import Game, Study, d, load_study
from probkit.balance.lever_search import levers_in, smallest_changes
from probkit.study.overrides import changed_records, changed_settings, with_rules


def levers_of(**rules):
    game = Game("own", rules=rules)

    @game.table()
    def coin():
        return d(2) == 1

    return levers_in(Study(games=[game]), "own")


@pytest.mark.parametrize(
    ("value", "near"),
    [
        (20, ["19", "21"]),
        (0, ["-1", "1"]),
        (0.25, ["0.24", "0.26"]),
        (True, ["false"]),
        ([4, 8], ["3", "5", "7", "9"]),
        ("d8 + 3", ["d8 + 2", "d8 + 4", "d6 + 3", "d10 + 3", "2d8 + 3"]),
        ("2W6-1", ["2W6 - 2", "2W6", "2W4-1", "2W8-1", "1W6-1", "3W6-1"]),
        ("d12", ["d10", "d20", "d12 - 1", "d12 + 1", "2d12"]),
        ("d4 - 1", ["d4", "d3 - 1", "d6 - 1", "2d4 - 1"]),
        ("d20 >= 11", ["d20 >= 10", "d20 >= 12", "d12 >= 11"]),
        ("1 * d6 // 2", ["2 * d6 // 2", "1 * d6 // 1", "1 * d6 // 3", "1 * d4 // 2", "1 * d8 // 2"]),
        ("sword", []),
    ],
)
def test_one_step(value, near):
    assert [change.value for lever in levers_of(x=value) for change in lever.near(1)] == near


def test_every_lever_of_the_built_in_study_changes_just_what_it_names():
    study = load_study()
    levers = {lever.name: lever for game in ("qin", "herz") for lever in levers_in(study, game)}
    assert [change.value for change in levers["characters.Mage.psyche"].near(1)] == ["d8", "d12"]
    assert [change.value for change in levers["explode"].near(1)] == ["once", "never"]
    assert {"ladder.3", "characters.Scout.skills.climbing", "chains.The_cliff.steps.2.st"} < levers.keys()
    assert not [name for name in levers if name.endswith(("reroll_below", "simulate", "name"))]
    for lever in levers.values():
        same = with_rules(study, lever.unchanged.text_in(study))
        assert not changed_settings(same, lever.game) and not changed_records(same, lever.game, study)


def test_fields_are_levers_also_where_they_come_from_the_default_row():
    rows = {"default": {"hit": 1}, "Big gun": {"kind": "heavy", "hurt": "d6"}, "5..10": {"hit": 3}}
    study = Study(games={"war": {"data": {"guns": rows}, "rolls": {"coin": {"show": {"heads": "d2 == 1"}}}}})
    names = ["guns.Big_gun.hit", "guns.Big_gun.hurt", "guns.'5..10'.hit", "guns.default.hit"]
    assert [lever.name for lever in levers_in(study, "war")] == names
    assert [lever.name for lever in levers_in(study, "war", ["guns.big gun"])] == names[:2]


@pytest.mark.parametrize("seed", range(40))
def test_the_search_finds_what_trying_every_value_finds(seed):
    """The figure is a staircase of each of three numbers."""
    luck = random.Random(seed)
    now = {name: luck.randint(1, 30) for name in "abc"}
    slopes = {name: luck.choice([-3, -1, 0, 1, 2, 7]) for name in now}
    treads = {name: luck.choice([1, 1, 2, 5]) for name in now}
    low = luck.randint(1, 25)

    def shortfall(*changes):
        gain = sum(
            slopes[one.name] * (int(one.value) // treads[one.name] - now[one.name] // treads[one.name])
            for one in changes
        )
        return low - gain if gain < low else min(low + 2 - gain, 0)

    levers = levers_of(**now)
    every = [lever.unchanged._replace(value=str(value)) for lever in levers for value in range(200)]
    steps = [abs(int(one.value) - now[one.name]) for one in every if shortfall(one) == 0]
    found = next(smallest_changes(levers, shortfall), None)
    assert (found and found.steps) == min(steps, default=None)


def test_a_field_stays_on_the_side_of_zero_where_its_column_is():
    rows = {"Imp": {"health": 1, "spells": 0, "speed": 0}, "Ogre": {"health": 9, "spells": 1, "speed": -1}}
    study = Study(games={"war": {"data": {"foes": rows}, "rolls": {"coin": {"show": {"heads": "d2 == 1"}}}}})
    near = {lever.name: [change.value for change in lever.near(1)] for lever in levers_in(study, "war")}
    assert near["foes.Imp.health"] == ["2"]
    assert near["foes.Imp.spells"] == ["1"]
    assert near["foes.Ogre.spells"] == ["0", "2"]
    assert near["foes.Imp.speed"] == ["-1", "1"]


def test_a_zero_that_only_fills_in_for_another_table_is_no_lever():
    data = {"heroes": {"Ann": {"potions": 1}}, "foes": {"default": {"potions": 0, "armour": 0}, "Rat": {"bite": 1}}}
    study = Study(games={"war": {"data": data, "rolls": {"coin": {"show": {"heads": "d2 == 1"}}}}})
    names = {lever.name for lever in levers_in(study, "war")}
    assert names == {"heroes.Ann.potions", "foes.Rat.armour", "foes.Rat.bite", "foes.default.armour"}


def test_a_number_of_sides_moves_among_real_dice():
    assert [change.value for change in levers_of(lucky_sides=6)[0].near(1)] == ["4", "8"]


def test_step_by_step_a_peak_between_two_strides_is_found():
    def shortfall(*changes):
        return 0 if changes and changes[0].value == "26" else 1

    assert [found.change.value for found in smallest_changes(levers_of(x=20), shortfall, every_step=True)] == ["26"]


def test_the_search_tries_no_more_than_it_must():
    tried = []

    def shortfall(*changes):
        tried.extend(changes)
        return 0 if changes and (changes[0].name, changes[0].value) == ("large", "41") else 1

    assert next(smallest_changes(levers_of(small=2, large=40), shortfall)).change.value == "41"
    assert {change.name for change in tried} == {"large"}
