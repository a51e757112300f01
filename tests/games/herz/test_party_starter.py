"""The starter ``herz-party`` writes Herz's scene in formulas, so the built-in game is its oracle."""

import pytest

import probkit as pk
from probkit.study.starter import starter_text

STARTER = starter_text("herz-party")
BUILT_IN = starter_text()
TWO_EXACTLY = {'["Fighter", "Mage", "Scout"]': '["Fighter", "Mage"]', "simulate = 10000": ""}
OTHER_SCENE = {
    '"psyche", emotion = "red" }': '"psyche", emotion = "velvet", spell = true }',
    "reroll_below = 4": "reroll_below = 8",
}
GATE_FOR_TWO = """
[[herz.adventures]]
name = "Gate"
reroll_below = 4

[[herz.adventures.scenes]]
name = "Together"
emotion = "red"
need = 10
steps = [
  { attribute = "body", emotion = "red" },
  { who = "Fighter", attribute = "body", emotion = "red", helper = { who = "Mage", trait = "base" } },
  { who = "Mage", attribute = "body", emotion = "red", helper = { who = "Fighter", trait = "base" } },
  { attribute = "psyche", emotion = "red" },
  { attribute = "body", emotion = "red" },
  { attribute = "body", emotion = "red", strength = true },
  { attribute = "psyche", emotion = "red" },
]
"""


@pytest.fixture
def study(tmp_path):
    def written(text, edits=()):
        for old, new in dict(edits).items():
            assert old in text
            text = text.replace(old, new)
        file = tmp_path / "study.toml"
        file.write_text(text, encoding="utf-8")
        return pk.load_study(file)

    return written


def conditions(members):
    return members.filter(like="mean_on_").sum(axis=1).tolist()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        (
            OTHER_SCENE | {"stress_capacity = 3": "stress_capacity = 1"},
            OTHER_SCENE | {"# stress_capacity = 2": "stress_capacity = 1"},
        ),
    ],
    ids=["as it stands", "with spells and other rules"],
)
def test_one_character_has_the_figures_of_the_built_in_scene(ours, theirs, study):
    scene = pk.table("herz scene", study(BUILT_IN, theirs), scene="Hold the gate")
    written = study(STARTER, ours)
    alone = pk.table("herz_party alone", written, hero=["Fighter", "Mage"])
    members = pk.table("herz_party alone", written, hero=["Fighter", "Mage"], by_member=True)
    assert alone["win"].tolist() == pytest.approx(scene["win"].tolist(), abs=1e-10)
    assert alone["mean_successes"].tolist() == pytest.approx(scene["mean_successes"].tolist(), abs=1e-10)
    assert members["out"].tolist() == pytest.approx(scene["out"].tolist(), abs=1e-10)
    assert members["mean_herz_left"].tolist() == pytest.approx(scene["mean_herz_left"].tolist(), abs=1e-10)
    assert conditions(members) == pytest.approx(scene["mean_conditions"].tolist(), abs=1e-10)


def test_two_characters_have_the_figures_of_the_built_in_adventure(study):
    adventure = pk.table("herz adventure", study(BUILT_IN + GATE_FOR_TWO), adventure="Gate")
    written = study(STARTER, TWO_EXACTLY | {"bystander = 6": "bystander = 0"})
    together = pk.table("herz_party together", written, need=10)
    members = pk.table("herz_party together", written, need=10, by_member=True)
    assert together["win"].item() == pytest.approx(adventure["win"][0], abs=1e-10)
    assert together["mean_successes"].item() == pytest.approx(adventure["mean_successes"].sum(), abs=1e-10)
    assert members["out"].tolist() == pytest.approx(adventure["out"].tolist(), abs=1e-10)
    assert members["mean_herz_left"].tolist() == pytest.approx(adventure["mean_herz_left"].tolist(), abs=1e-10)
    assert conditions(members) == pytest.approx(adventure["mean_conditions"].tolist(), abs=1e-10)


@pytest.mark.parametrize(("edits", "helpers"), [({}, 1), ({"# times = 2": "times = 2"}, 2)])
def test_a_second_helper_adds_a_die_and_takes_stress(edits, helpers, study):
    one_helped_step = {
        "rounds = 6": "rounds = 1",
        '1 = { attribute = "body", emotion = "red"': '1 = { attribute = "body", emotion = "red", help = true',
        "reroll_below = 4": "reroll_below = 0",
        "simulate = 10000": "",
    }
    written = study(STARTER, one_helped_step | edits)
    # A check fails if each die shows 3 or less. Each helper rolls a d8, and nobody's stress spills.
    failures = [3 / body * 3 / red * (3 / 8) ** helpers for body, red in ((10, 8), (4, 8), (8, 6))]
    together = pk.table("herz_party together", written, need=3)
    members = pk.table("herz_party together", written, need=3, by_member=True)
    assert together["mean_successes"].item() == pytest.approx(3 - sum(failures))
    assert members.filter(like="_stress").to_numpy().sum() == pytest.approx(2 + 3 * helpers)


def test_an_outstanding_result_can_clear_stress(study):
    switched_on = {"# if result >= outstanding_from": "if result >= outstanding_from", "rounds = 6": "rounds = 1"}
    written = study(STARTER, switched_on | {"reroll_below = 4": "reroll_below = 0"})
    fighter = pk.table("herz_party alone", written, hero="Fighter", by_member=True)
    # A d10 reaches 12 with a 10 and then 2 or more, and a d8 with an 8 and then 4 or more.
    assert fighter["mean_red_stress"].item() == pytest.approx((1 - 1 / 10 * 9 / 10) * (1 - 1 / 8 * 5 / 8))
