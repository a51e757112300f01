"""Findings in whole studies: their rank, their words and their cures."""

import re

import pytest

from probkit import Game, LimitError, ProbkitWarning, Study, d, findings, herz, load_study
from probkit.balance.findings import as_frame, findings_in
from probkit.balance.survey import Survey
from probkit.games.herz.tables import planning
from probkit.language import LANGUAGES, Words
from probkit.study.games import built_in
from probkit.study.model import games_in
from probkit.study.overrides import with_rules
from tests.support import model_rolls as model
from tests.support.running import ROOT
from tests.support.sharing import searched

DATA = ROOT / "tests" / "data"
REROLLED = model.reroll((4, 4), 3, 12, model.HERZ)


def uncured(*rules, study=None, only=(), every=False, lang="en"):
    """The findings without the search for cures, which is most of the work."""
    changed = with_rules(study or load_study(), rules)
    return findings_in(Survey(changed, games_in(changed), Words(lang)), every, cures=False, only=only).set_index("id")


@pytest.fixture(scope="module")
def found():
    survey, listing = searched(None)
    return as_frame(listing, survey.study).set_index("id")


@pytest.fixture(scope="module")
def every_finding():
    return uncured(study=Study(), every=True)


def test_contradictions_come_first_and_a_penalty_that_nobody_meets_comes_late(found):
    assert list(found.index[:2]) == ["herz.odds.inversion", "qin.odds.inversion.margin"]
    assert found.headline.iloc[0] == "A d8 is worse than a d6 for 8+"
    order = list(found.index)
    assert order.index("herz.assist.dominated.refused") > order.index("qin.odds.plateau.characters")
    assert found.headline["herz.assist.dominated.refused"] == "Refusing help never pays"
    assert set(found.kind) >= {"inversion", "plateau", "cliff", "dominated", "trap", "spiral", "drift"}
    assert found["size"].between(0, 1).all()
    assert found.index.is_unique


def test_every_cure_gives_its_cured_size(found):
    cured = found[(found.cure != "") & (found.kind != "missed")]
    assert len(cured) >= 6
    for id, row in cured.iterrows():
        after = uncured(row.cure, only=[id])
        assert after["size"].get(id, 0) == pytest.approx(row.cured_size, abs=1e-12), id
        assert (id not in after.index) == ("removes the problem" in row.remedy), id
        assert row.cure in row.remedy
    assert found[found.cure == ""][["cured_size", "side_effect"]].isna().all(axis=None)


def test_the_inversion_is_cured_by_the_gentler_of_two_rules(found):
    assert tuple(found.loc["herz.odds.inversion", ["cure", "cured_size"]]) == ("die_roll=d(sides)!p", 0)
    assert uncured("explode=never", only=["herz odds"]).kind.tolist().count("inversion") == 0


def test_the_studys_characters_illustrate_what_they_meet(found):
    assert "Scout (bonus 5)" in found.message["qin.odds.cliff"]
    assert "Fighter (d10/d4)" in found.message["herz.odds.spiral"]
    assert "Child's play (ST 3), Easy (ST 5) and Average (ST 6)" in found.message["qin.odds.plateau.characters"]
    assert "43 of 45" in found.message["herz.strength.dominated.strength"]


def test_no_finding_speaks_in_code(found):
    assert not [
        text for text in found.message if re.search(r"one of \d+ cases|1/d|\*/d|<0\.1|(?<!\()\b[a-z]+_[a-z]", text)
    ]
    assert "“Effect of a strength” (strength)" in found.message["herz.strength.dominated.strength"]
    assert found.rests_on[["herz.strength.dominated.strength", "herz.odds.spiral"]].tolist() == ["strength", ""]


@pytest.mark.parametrize("lang", ["de", "th"])
def test_ids_and_sizes_are_the_same_in_every_language(found, lang):
    other = uncured(lang=lang)
    assert other["size"].to_dict() == pytest.approx(found[found.kind != "missed"]["size"].to_dict())
    assert not set(other.headline) & set(found.headline)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_setting_has_a_label(lang):
    assert not [name for game in built_in() for name in game.settings if game.label_of(name, Words(lang)) == name]


@pytest.mark.parametrize(
    ("kind", "words", "size"),
    [
        ("inversion", ["d6/d6", "25.8", "d8/d6", "24.7"], (7 / 8) * (31 / 36) - (31 / 36) ** 2),
        ("plateau", ["bonus 0", "ST 11", "ST 15", "9.0"], 0),
        ("cliff", ["bonus 4", "Average", "81.0", "Fairly hard", "39.0"], 0.42),
        ("dominated", ["d8/d6", "d6 helper", "90.6", "15.6"], 0.75),
        (
            "trap",
            ["d4/d4", "12+", "3 Herz", "21.7"],
            (REROLLED["disaster"] - 1 / 16) - (REROLLED["reach_goal"] - (1 - (1 - 1 / 64) ** 2)),
        ),
        ("spiral", ["d8/d6", "18.8", "50.0"], 1 / 2 - 3 / 16),
        ("inversion", ["bonus 4", "2.63 at Average", "5.00 at Legendary"], 1 - (213 / 81) / 5),
        ("drift", ["Chi", "0.40"], 0.4 / 12),
    ],
)
def test_a_known_case_is_found_with_its_figures(every_finding, kind, words, size):
    own = every_finding[every_finding.kind == kind]
    sizes = [row.size for row in own.itertuples() if all(word in row.message for word in words)]
    assert pytest.approx(size, abs=1e-12) in sizes


@pytest.mark.parametrize(
    ("table", "rules", "kind"),
    [
        ("qin odds", "ladder=[5,6,7]", "cliff"),
        ("herz odds", "emotion_dice=[100,99,98]", "spiral"),
    ],
)
def test_a_house_rule_removes_a_finding(every_finding, table, rules, kind):
    assert kind in set(every_finding[every_finding.table == table].kind)
    assert kind not in set(uncured(rules, study=Study(qin={"rules": {}}, herz={"rules": {}}), only=[table]).kind)


def test_a_house_rule_causes_a_finding():
    cliffs = uncured("bands=[5,8,12]", "emotion_dice=[20,4,2]", only=["herz odds"])
    assert cliffs.headline["herz.odds.cliff"] == "The next die size is a cliff"
    drain = uncured("sides=2", "critical_chi_loss=4", only=["qin chi"]).loc["qin.chi.drift"]
    assert drain["size"] == pytest.approx(3 / 4 / 12)
    assert "loses 0.75" in drain.message
    assert uncured("sides=2", "critical_chi_loss=1", only=["qin chi"]).empty


@pytest.mark.parametrize(
    ("rules", "loser"),
    [
        (["reroll_cost=2", "bands=[5,9,13]"], []),
        (["strength_cost=0"], []),
        (["strength_cost=2"], ["herz.strength.dominated.strength"]),
        (["strength_cost=2", "reroll_cost=2"], ["herz.strength.dominated.strength"]),
    ],
)
def test_a_strength_and_a_reroll_are_compared_at_their_costs(rules, loser):
    assert list(uncured(*rules, only=["herz strength"]).query("kind == 'dominated'").index) == loser


def test_a_reroll_is_a_trap_only_where_it_risks_more_than_it_gains(every_finding):
    traps = every_finding[every_finding.table == "herz reroll"]
    assert len(traps) == 3
    assert all("12+" in text and "d4/d4" in text for text in traps.message)


def test_a_scenes_own_habit_is_no_fault_of_the_game(found):
    ritual = herz.scene(scene="The ritual")
    assert (ritual.win < ritual.unspent_win).all()
    assert "trap" not in set(found[found.table == "herz scene"].kind)


def test_a_weak_link_that_comes_from_a_habit_is_only_noted(found):
    assert "herz.scene.weak_link" not in found.index
    assert "gone with best play: “Fighter is the party's weak link”" in " ".join(found.attrs["probkit"]["notes"])


def test_the_best_build_agrees_with_the_table_of_scenes(found):
    swapped = herz.Character("Swapped", body="d10", psyche="d4", herz=3)
    win = herz.scene(character=["Fighter", "Mage", swapped]).set_index(["scene", "character"]).win
    build = win["Hold the gate", "Mage"] - win["Hold the gate", "Swapped"]
    assert found["size"]["herz.scene.dominant.build_psyche"] == pytest.approx(build)


def test_a_base_emotion_that_is_plainly_best():
    steps = [{"attribute": "body", "emotion": "blue"}] * 2
    scene = herz.Scene("Fog", emotion="red", need=2, steps=[step | {"harm_on": []} for step in steps])
    study = Study(herz={"characters": [herz.Character("Ida", body="d4", psyche="d4")], "scenes": [scene]})
    [best] = uncured(study=study, only=["herz scene"]).itertuples()
    assert best.headline == "In Fog, the base emotion to pick is plainly blue"
    assert best.size == pytest.approx((1 - 3 / 4 * 3 / 8) ** 2 - (1 - 3 / 4 * 3 / 4) ** 2)


def test_a_partys_weak_link_in_a_study_of_one_game():
    pit = uncured(study=load_study(DATA / "adventures" / "harsh-adventure.toml"))
    assert set(pit.game) == {"herz"}
    assert pit.headline["herz.adventure.weak_link.out"] == "Digger is the party's weak link"
    assert pit["size"]["herz.adventure.weak_link.out"] == pytest.approx(0.987 - 0.762, abs=1e-3)


@pytest.mark.parametrize(("trials", "is_found"), [(2, False), (2000, True)])
def test_a_simulated_gap_counts_only_outside_the_intervals(trials, is_found):
    study = load_study(DATA / "adventures" / "adventure.toml")
    study = study.replace(herz=study.herz.replace(adventures=[study.herz.adventures[1].replace(simulate=trials)]))
    messages = uncured(study=study, only=["herz adventure"]).message
    assert ("herz.adventure.weak_link.conditions" in messages) == is_found
    assert all("simulated" in text for text in messages)


def test_a_simulated_adventures_problems_get_cures_that_work():
    """More trials than a glance has, and a Witch whose spells overflow a capacity of 1 twice."""
    spell = {"who": "Witch", "attribute": "psyche", "emotion": "blue", "spell": True, "harm_on": []}
    fog = {"name": "Fog", "emotion": "red", "need": 3, "steps": [spell] * 3}
    party = [herz.Character(name, body="d6", psyche="d6") for name in ("Witch", "Brute")]
    evening = {"name": "Moor", "scenes": [fog], "simulate": 12_000}
    study = Study(herz={"rules": {"stress_capacity": 1}, "characters": party, "adventures": [evening]})
    cured = findings_in(Survey(study, games_in(study)), only=["herz adventure"]).set_index("id")
    assert cured.cure["herz.adventure.weak_link.conditions"] == "stress_capacity=3"
    for id, row in cured[cured.cure != ""].iterrows():
        assert uncured(row.cure, study=study, only=[id])["size"].get(id, 0) == row.cured_size


def test_a_weak_links_cure_names_any_character():
    party = [herz.Character("Dr. O'No = 1", body="d4", psyche="d12"), herz.Character("Brute", body="d12", psyche="d4")]
    falls = [{"attribute": "body", "emotion": "blue"}] * 3
    evening = {"name": "Cliff", "scenes": [{"name": "Climb", "emotion": "red", "need": 4, "steps": falls}]}
    study = Study(herz={"characters": party, "adventures": [evening]})
    cured = findings_in(Survey(study, games_in(study)), only=["herz adventure"]).set_index("id")
    weak = cured.loc["herz.adventure.weak_link.out"]
    assert weak.cure == """characters."Dr._O'No_=_1".body=d6"""
    before, after = (herz.adventure(study, rules=rules).out[0] for rules in (None, weak.cure))
    assert weak.side_effect == pytest.approx(before - after)


def test_an_intended_finding_is_set_aside_and_an_unknown_id_warns():
    study = load_study().replace(intended=["qin.odds.clif", "qin.chi.drift", "herz.odds.spiral"])
    with pytest.warns(ProbkitWarning, match="Did you mean 'qin.odds.cliff'") as warned:
        left = findings(study, game="qin")
    assert len(warned) == 1
    assert "qin.chi.drift" not in set(left.id)
    assert "qin.odds.cliff" in set(left.id)
    assert left.attrs["probkit"]["notes"][-1] == "Set aside as intended: qin.chi.drift."


def test_a_designers_game_is_cured_by_a_nearby_value_that_works():
    game = Game("duel", rules={"goal": 6, "armour": 3})

    @game.table(sides=[4, 6, 8])
    def attack(sides, rules):
        return d(sides).explode() >= rules.goal

    @game.table()
    def parry(rules):
        if rules.goal < 6:
            raise ValueError("never meant to be so low")
        return d(20) >= rules.goal

    [row] = findings(Study(games=[game])).itertuples()
    assert (row.id, row.size) == ("duel.attack.inversion", pytest.approx(3 / 16 - 1 / 6))
    assert (row.cure, row.cured_size, row.side_effect) == ("goal=7", 0, pytest.approx(1 / 8))  # for the d8


def test_a_game_in_a_study_file():
    [knife] = uncured(study=load_study(next(DATA.rglob("own-game.toml")))).itertuples()
    assert (knife.Index, knife.headline) == ("embers.damage.dominated.knife", "Choosing knife never pays")
    assert "The figure for mean damage (armour 12) is 2.63 with knife" in knife.detail


def test_a_cure_names_its_game_where_another_has_the_same_setting():
    game = Game("own", rules={"ladder": 1})

    @game.table()
    def coin():
        return d(2) == 1

    cures = findings(Study(games=[game]), game="qin").set_index("id").cure
    assert cures["qin.odds.cliff"] == "qin.ladder.3=7"


def test_a_scene_that_is_too_large_is_left_out_and_the_rest_is_searched(monkeypatch, fresh_tables):
    def refusing(scene, *more, **named):
        if scene.name == "The ritual":
            raise LimitError("too many states.")
        return planning.scene_plan(scene, *more, **named)

    for module in ("what_if", "tables.scene_table"):
        monkeypatch.setattr(f"probkit.games.herz.{module}.scene_plan", refusing)
    study = load_study()
    survey = Survey(study, (study.game("herz"),))
    with pytest.warns(ProbkitWarning, match="left out.*The ritual") as warned:
        [build] = findings_in(survey, only=["herz scene"]).itertuples()
    assert "Hold the gate" in build.message
    assert build.cure == "stress_capacity=4"
    assert (len(warned), survey.skipped) == (1, ["The ritual"])
