"""Encounters written the way they first come to mind. Each is right, is refused, or gets a warning."""

import re
import warnings
from fractions import Fraction

import pytest

from probkit import InputError, ProbkitWarning, Study, compare, table, targets

DATA = {
    "heroes": {"Knight": {"health": 2, "damage": "d2", "mana": 1}, "Mage": {"health": 1, "damage": 1}},
    "monsters": {"Rat": {"health": 1, "damage": 1}, "Ogre": {"health": 3, "damage": 1}},
}
HIT = {"target": {"among": "enemies"}, "do": "target.hp = target.hp - me.damage"}
FIGHT = {
    "sides": {"party": ["Knight"], "foes": ["Ogre"]},
    "start": {"hp": "me.health"},
    "out": "me.hp <= 0",
    "actions": {"hit": HIT},
}
EACH_FOE = {"inputs": {"foe": "monsters"}, "sides": {"party": ["Knight"], "foes": ["foe"]}}


def hit(**keys):
    return {"actions": {"hit": HIT | keys}}


def study(keys, **later):
    encounters = {"e": {key: value for key, value in (FIGHT | keys).items() if value is not None}, **later}
    return Study(games={"g": {"rules": {"luck": "d2"}, "data": DATA, "encounters": encounters}})


def figures(keys, **options):
    return table("g e", study(keys), **options)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sides": {"party": ["Knigt"], "foes": ["Rat"]}}, "sides: party: unknown row 'Knigt'. Did you mean 'Knight'?"),
        ({"sides": {"party": ["Knight"], "foes": ["3 Rat"]}}, "{ Rat = 3 }"),
        ({"sides": {"party": ["Knight"], "foes": {"Rat": "d4"}}}, "may not be rolled"),
        ({"sides": {"party": ["Knight"], "foes": {"Rat": 250}}}, "251, and the limit is 250"),
        ({"sides": {"party": ["Knight"], "luck": ["Rat"]}}, "'luck' is also the name of a rule"),
        ({"shared": {"enemies": 0}}, "'enemies' is also the name of a word that encounters use"),
        ({"out": "hp <= 0"}, "write me.hp"),
        ({"out": "me.hp <= me.damage"}, "out: this may not roll dice"),
        ({"out": None}, "it cannot end"),
        ({"step": "me.hp = 0"}, "about the whole encounter"),
        ({"like": "e"}, "goes round in a circle"),
        ({"after": "e"}, "goes round in a circle"),
        (hit(when="me.mana > 0"), "when: column 1: monsters: there is no field mana in 'Ogre'"),
        (hit(when="target.hp > 0"), "where ="),
        (hit(when="me.side == party"), 'me.side == "party"'),
        (hit(do="target.health = 0"), "a field cannot change"),
        (hit(target={"among": "foes"}), "Choose from: enemies"),
        (hit(target={"among": "enemies", "every": True}, times=2), "times does not go with every"),
    ],
)
def test_a_slip_gets_one_message_that_says_what_would_be_right(keys, message):
    with pytest.raises(InputError) as caught:
        figures(keys)
    [problem] = caught.value.problems
    assert message in problem


def test_mistakes_come_together_when_the_study_is_read():
    keys = {"sides": {"party": ["Knigt", "Mage"], "foes": ["Rat"]}, "initiative": "me.sped"}
    with pytest.raises(InputError) as caught:
        study(keys | hit(when="me.mana > 0", do="target.health = 1"), later={"like": "e"})
    places = [problem.removeprefix("games: g: encounters: e: ") for problem in caught.value.problems]
    assert [re.match(r"(.*?): (column|unknown)", place)[1] for place in places] == [
        "sides: party",
        "initiative",
        "actions: hit: when",
        "actions: hit: do",
    ]


@pytest.mark.parametrize("options", [{}, {"simulate": 1000, "rng": 1}])
def test_one_that_cannot_end_says_who_is_left(options):
    with pytest.raises(InputError, match=re.escape("Knight (hp 1), Ogre (hp 1) are left")):
        figures(hit(do="target.hp = max(target.hp - me.damage, 1)"), **options)


def test_200_members_are_too_many_to_be_exact_and_can_be_simulated():
    horde = {"sides": {"party": {"Mage": 100}, "foes": {"Rat": 100}}}
    for by_round in (False, True):
        with pytest.raises(InputError, match="Add simulate = "):
            figures(horde, by_round=by_round)
    assert figures(horde, simulate=5, rng=1).loc[0, ["win", "any_out", "mean_rounds"]].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"out": "me.hp == 0"}, "Write me.hp <= 0."),
        ({"shared": {"alarm": 0}, "step": "alarm = alarm + d2", "until": "alarm == 3"}, "Write alarm >= 3."),
        ({"out": "me.health <= 0"}, "reads nothing that changes"),
        ({"out": "me.hp > 0"}, "no round is ever played"),
        ({"until": "this_round == 2"}, "in the middle of a round"),
        ({"goal": "total(party.hp)"}, "this is no test"),
        ({"goal": "count(party.hp) > 0"}, "count(party.hp != 0)"),
        ({"turn_start": "me.hp = min(me.hp + 1, 3)"}, "can bring them back in"),
        ({"sides": {"all": ["Knight", "Rat"]}}, "nobody has enemies"),
        ({"actions": {"hit": HIT, "heal": {"when": "me.hp < 2", "do": "me.hp = 2"}}}, "nobody gets to heal"),
        (hit(target={"among": "enemies", "lowest": "me.hp"}), "Read target.hp"),
        (hit(target={"among": "allies", "where": "target.hp<=0"}), 'among = "fallen"'),
        (hit(times=2, do="target.hp = target.hp - luck"), "'luck' is rolled once for the whole turn"),
        (hit(when='me.side == "heroes"'), "the sides are party and foes"),
        (hit(do="hp = target.hp - 1"), "Write me.hp."),
    ],
)
def test_a_doubtful_encounter_warns(keys, message):
    with pytest.warns(ProbkitWarning, match=re.escape(message)):
        figures({"rounds": 2} | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"out": "me.hp == 0"} | hit(do="target.hp = max(target.hp - me.damage, 0)"),
        {"out": "me.hp == 0"} | hit(do="target.hp = target.hp - 1"),
        {"turn_start": "if not (me.hp <= 0) then me.hp = min(me.hp + 1, 3)"},
        {"turn_start": "if true then me.hp = min(me.hp + 1, 3)"},
        {"turn_end": "me.hp = me.hp - 1"},
        {"actions": {"hit": HIT | {"free": True}, "heal": {"do": "me.hp = 2"}}},
        hit(times=2, before="roll = luck", do="target.hp = target.hp - roll"),
        hit(before="พลัง = d2", do="target.hp = target.hp - พลัง"),
    ],
)
def test_what_a_warning_offers_is_in_no_doubt(keys):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        study(keys)
    assert caught == []


def test_rows_by_round_are_averaged_over_encounters_that_have_ended_too():
    """The rat falls at once. The ogre falls to two blows 3 times in 4, and otherwise wins in round 2."""
    rows = figures(EACH_FOE, by_round=True, average="foe", fractions=True)
    assert rows.to_numpy().tolist() == [[1, Fraction(1, 2), Fraction(1, 2)], [2, 1, Fraction(7, 8)]]


def test_varied_rows_by_round_are_averaged_only_over_the_same_rounds():
    options = {"by_round": True, "vary": {"monsters.Ogre.health": [1, 3]}, "average": "monsters.Ogre.health"}
    with pytest.raises(InputError, match="Add --round 2"):
        figures({}, **options)
    assert figures({}, round=2, **options)["win"].tolist() == [0.5, 0.875]


def test_a_target_reads_the_row_of_a_member_or_a_round():
    """The Knight falls only if both of his blows roll 1. The rat is gone after round 1, and stays so."""
    game = {"data": DATA, "encounters": {"e": FIGHT | EACH_FOE}}
    wanted = [
        {"name": "falls", "where": {"foe": "Ogre", "member": "Knight"}, "column": "out"},
        {"name": "late", "where": {"foe": "Rat", "round": 3}, "column": "over"},
    ]
    aims = [aim | {"table": "g e", "between": [0, 1]} for aim in wanted]
    assert targets(Study(games={"g": game}, targets=aims))["value"].tolist() == [0.25, 1]


def test_compare_finds_what_a_stat_does_to_an_encounter():
    rows = compare(study({}), rules={"monsters.Ogre.health": 4})
    assert rows.query("column == 'win'")[["before", "after"]].to_numpy().tolist() == [[0.75, 0.25]]


def test_a_trace_tells_who_did_what_to_whom():
    keys = {"sides": {"party": ["Mage"], "foes": {"Rat": 2}}} | hit(target={"among": "enemies", "lowest": "target.hp"})
    assert figures(keys, trace=True)["trace"].tolist()[-8:] == [
        "Round 1",
        "  Mage takes the action “hit”.",
        "    On Rat 1: hp goes from 1 to 0; Rat 1 is out.",
        "  Rat 2 takes the action “hit”.",
        "    On Mage: hp goes from 1 to 0; Mage is out.",
        "Not won by party. Rounds begun: 1.",
        "  It ends because a side has nobody in.",
        "  Still in: Rat 2",
    ]


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ({"rounds": 1}, "  It ends because its rounds have run out."),
        ({"until": "total(foes.hp) < 3"}, "  It ends because until holds: total(foes.hp) < 3"),
        ({"after": "first"}, "  It is not played, because the encounter before it was not won."),
        (hit(do="harm = me.damage; target.hp = target.hp - harm"), "    On Knight: harm = 1; hp goes from 2 to 1."),
    ],
)
def test_a_trace_tells_what_was_rolled_and_why_it_ends(keys, line):
    assert line in table("g e", study(keys, first=FIGHT | {"rounds": 1}), trace=True)["trace"].tolist()


def test_an_action_that_the_rules_switch_off_may_hold_a_die_without_sides():
    helped = HIT | {"when": 'me.side == "party" and helper > 0', "do": "target.hp = target.hp - 2 - d(helper)"}
    fight = FIGHT | {"actions": {"helped": helped, "hit": HIT}}
    game = {"rules": {"helper": 0}, "data": DATA, "encounters": {"e": fight}}
    assert table("g e", Study(games={"g": game}), vary={"helper": [0, 4]})["win"].tolist() == [0.75, 1]


def test_foes_that_are_sure_to_lose_are_ranked_by_the_harm_they_do():
    sides = {"party": ["Knight", "Mage"], "foes": ["foe"]}
    start = {"hp": 'if me.name == "Knight" then 9 else me.health'}
    rows = figures({"inputs": {"foe": ["monsters.Ogre", "monsters.Rat"]}, "sides": sides, "start": start}, sort="win")
    assert rows[["win", "any_out"]].to_numpy().tolist() == [[1, 0], [1, 0.25]]


@pytest.mark.parametrize(
    "keys", [{"turn_end": "me.health = min(me.health + 1, me.health)"}, hit(when="2 * me.health > me.health")]
)
def test_state_that_is_set_against_the_field_which_it_hides_gets_a_warning(keys):
    blow = {"hit": keys.get("actions", FIGHT["actions"])["hit"] | {"do": "target.health = target.health - 1"}}
    fight = keys | {"out": "me.health <= 0", "actions": blow}
    with pytest.warns(ProbkitWarning) as caught:
        study(fight | {"start": {"health": "me.health"}})
    assert any('add it to start, as in full_health = "me.health"' in str(one.message) for one in caught)


def test_a_test_for_exactly_no_health_is_mended_downwards_though_a_potion_comes_first():
    actions = {"drink": {"when": "me.hp == 1", "do": "me.hp = me.hp + 2"}, "hit": HIT}
    with pytest.warns(ProbkitWarning, match="Write me.hp <= 0"):
        study({"out": "me.hp == 0", "actions": actions})
