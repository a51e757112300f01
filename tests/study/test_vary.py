"""Changing characters and scenes by name, and varying anything on any table."""

import json

import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning, Study, herz, qin
from tests.support.running import probkit

CHECK = {"attribute": "body", "emotion": "red"}
CHARACTERS = [{"name": "Old Tom", "body": 4, "psyche": 6}, {"name": "Dr. No", "body": 8, "psyche": 6, "herz": 1}]
STUDY = Study(
    herz={"characters": CHARACTERS, "scenes": [{"name": "Door", "emotion": "red", "need": 1, "steps": [CHECK]}]}
)


def passes(body, emotion=8):
    """A check fails when both dice show 3 or less."""
    return pytest.approx(1 - 3 / body * 3 / emotion)


@pytest.mark.parametrize(
    ("rule", "wins"),
    [
        ("characters.old_tom.body=d12", [passes(12), passes(8)]),
        ('herz.characters."Dr. No".body=W6', [passes(4), passes(6)]),
        ("characters.all.body=10", [passes(10), passes(10)]),
        ("scenes.Door.emotion=green", [passes(4, 4), passes(8, 4)]),
        ("scenes.door.steps.1.attribute=psyche", [passes(6), passes(6)]),
        ("scenes.all.need=0", [1, 1]),
    ],
)
def test_a_rule_reaches_into_the_study(rule, wins):
    table = herz.scene(STUDY, rules=rule)
    assert table["win"].tolist() == wins
    [note] = table.attrs["probkit"]["notes"]
    again = note.removeprefix("Changed: ").removesuffix(".").split(", ")
    assert herz.scene(STUDY, rules=again)["win"].tolist() == wins


def test_the_built_in_characters_answer_to_their_translated_names():
    assert herz.scene(rules="characters.Kämpferin.herz=5").equals(herz.scene(rules="characters.Fighter.herz=5"))


def test_the_key_tells_the_game():
    table = qin.chain(character="Scholar", rules="characters.all.aspects.water=11")
    assert table["chance"].tolist() == pytest.approx([0.99**2, 0.01, 0.99 * 0.01])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("characters.Old_Tim.body=d6", "Did you mean 'Old Tom'"),
        ("characters.Old_Tom.bdy=d6", "Did you mean 'body'"),
        ("characters.Old_Tom=3", r"characters\.NAME\.KEY"),
        ("characters.Old_Tom.body=huge", "Old Tom.*not a die"),
        ("character.Old_Tom.body=d6", "Did you mean 'characters'"),
        ("Old_Tom.herz=3", r"as in characters\.Old_Tom\.herz"),
        ("herz=3", r"as in characters\.all\.herz"),
        ("characters.all.physical.agility=d6", "no entry 'agility'"),
        ("scenes.Door.steps.2.spell=true", "from 1 to 1"),
        ("scenes.Door.emotion.Old_Tom=blue", "one base emotion for everyone"),
    ],
)
def test_a_wrong_name_says_what_would_be_right(rule, message):
    with pytest.raises(InputError, match=message):
        herz.scene(STUDY, rules=rule)


def test_vary_adds_a_key_column_named_as_typed():
    table = herz.scene(STUDY, character="Old Tom", vary="characters.Old_Tom.body=d4..d8")
    assert table.columns[0] == "characters.Old_Tom.body"
    assert table.iloc[:, 0].tolist() == ["d4", "d6", "d8"]
    assert table["win"].tolist() == [passes(4), passes(6), passes(8)]


def test_several_names_vary_together_on_the_command_line():
    ran = probkit("qin odds --bonus 4 --st 6 --vary tie=succeeds,fails --vary sides=2,10 --format json")
    rows = {(row["tie"], row["sides"]): row["success"] for row in json.loads(ran.out)}
    wanted = {("succeeds", 2): 0.25, ("succeeds", 10): 0.81, ("fails", 2): 0.25, ("fails", 10): 0.65}
    assert rows == pytest.approx(wanted)
    assert probkit("qin odds --vary tie=succeeds,fails").code == 0


def test_a_label_that_holds_for_only_some_rows_is_left_off():
    marks = herz.odds("d8/d6", vary="bands.2=7..9").attrs["probkit"]["marks"]
    assert marks["partial_or_better"] == "4+" and "success_or_better" not in marks


def test_simulated_rows_share_their_dice():
    with pytest.warns(ProbkitWarning, match="close_gap has no effect"):
        table = herz.odds("d8/d6", vary="close_gap=1..3", simulate=500, rng=1)
    assert table["disaster"].nunique() == 1


@pytest.mark.parametrize(
    ("vary", "message"),
    [("tie=fails", "another game"), (["characters.all.herz=1", "characters.Old_Tom.herz=2"], "varied twice")],
)
def test_a_variation_that_would_mislead_is_refused(vary, message):
    with pytest.raises(InputError, match=message):
        herz.scene(STUDY, vary=vary)


def test_tune_varies_characters_too():
    target = {"name": "t", "table": "herz scene", "column": "win", "between": [0.85, 0.9]}
    found = pk.tune(STUDY.replace(targets=[target]), vary="characters.Old_Tom.body=d4..d12")
    assert found.iloc[:, 0].tolist() == ["d8", "d10"]


def test_a_name_means_the_scenes_that_have_the_step_or_entry():
    """Alone in the single scene, Old Tom has no base emotion of his own, and there is no second step."""
    twice = {"name": "Door", "emotion": "red", "need": 2, "steps": [CHECK | {"harm_on": []}] * 2}
    both = STUDY.replace(herz=STUDY.herz.replace(adventures=[{"name": "Raid", "party": "Old Tom", "scenes": [twice]}]))
    rules = ["scenes.Door.emotion.Old_Tom=green", "scenes.all.steps.2.attribute=psyche"]
    assert herz.adventure(both, rules=rules)["win"][0] == pytest.approx((1 - 9 / 16) * (1 - 9 / 24))
    assert herz.scene(both, rules=rules)["win"].tolist() == [passes(4), passes(8)]
    parties = herz.adventure(both, vary="adventures.Raid.party=[Dr. No,Old Tom],[Dr. No]")
    assert parties["character"].tolist() == ["Dr. No", "Old Tom", "Dr. No"]


def test_a_qin_character_can_gain_a_skill_that_the_study_knows():
    steps = [{"aspect": "water", "skill": skill, "st": 6} for skill in ("climbing", "swimming")]
    wen = {"name": "Wen", "aspects": {"water": 0}}
    li = wen | {"name": "Li", "skills": {"climbing": 1, "swimming": 1}}
    study = Study(qin={"characters": [wen, li], "chains": [{"name": "Moat", "steps": steps}]})
    table = qin.chain(study, rules=["characters.Wen.skills.climbing=4", "characters.all.skills.swimming=5"])
    assert table["chance"][0] == pytest.approx(0.81 * 0.99)
    with pytest.raises(InputError, match="climbng"):
        qin.chain(study, rules="characters.Wen.skills.climbng=4")


def test_varying_what_a_table_does_not_read_warns():
    with pytest.warns(pk.ProbkitWarning, match="reads none of the study's characters"):
        herz.odds("d8/d6", vary="characters.all.herz=0,1")
