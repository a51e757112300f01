"""Advice is a claim: each cure is applied and checked, planted flaws are found, and sound games pass."""

import html
import re
import shlex

import pytest

from probkit import Game, LimitError, ProbkitWarning, Study, Target, d, findings, load_study, targets, write_report
from probkit.balance.comparing import shifts_between
from probkit.balance.findings import findings_in
from probkit.balance.prescription import prescription_for
from probkit.balance.searches import searches_in
from probkit.balance.side_effects import objection
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import gauges_of
from probkit.study.model import games_in
from probkit.study.overrides import with_rules
from probkit.study.starter import starter_text, starters
from tests.support.sharing import searched


@pytest.fixture
def study_from(tmp_path):
    def read(text):
        (tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return load_study(tmp_path / "study.toml")

    return read


def uncured(study, only=()):
    return findings_in(Survey(study, games_in(study)), cures=False, only=only)


def contradictions(survey):
    """Each id by itself."""
    searches = [search for search in searches_in(survey) if search.contradicts]
    return {id for search in searches for id, cases in search.findings(survey).items() if cases[0].broken}


def largest_move(before, after):
    """Of any chance, as ``compare`` finds it."""
    return max((shift.size for shift in shifts_between(before, after) if shift.kind == "chance"), default=0)


@pytest.mark.parametrize("starter", [None, *starters()])
def test_every_cure_holds_and_page_one_meets_the_targets(starter):
    survey, listing = searched(starter)
    study = survey.study
    prescribed = prescription_for(survey, listing.findings)
    advice = {(finding.remedy.change,): finding.remedy.effects for finding in listing.findings if finding.remedy}
    advice |= {prescribed.changes: prescribed.effects} if prescribed else {}
    before = Survey(study, study.known_games)  # each side has a survey that has seen no other rules
    known = contradictions(before.with_games(survey.games))
    for changes, effects in advice.items():
        rules = [change.text_in(study) for change in changes]
        after = Survey(with_rules(study, rules), study.known_games)
        assert contradictions(after.with_games(survey.games)) <= known, rules
        assert effects.side_effect == pytest.approx(largest_move(before, after), abs=1e-9), rules
    followed = [change.text_in(study) for change in prescribed.changes] if prescribed else []
    assert targets(study, rules=followed, cures=False).met.all()


def test_the_line_printed_on_page_one_is_what_to_type(study_from, tmp_path):
    study = study_from(starter_text("pool"))
    page, _ = write_report(study, out=tmp_path)
    line = re.search(r">(--rule [^<]*)<", page.read_text(encoding="utf-8"))[1]
    assert not targets(study, cures=False).met.all()
    assert targets(study, rules=shlex.split(html.unescape(line))[1::2], cures=False).met.all()


@pytest.mark.parametrize(
    ("rule", "id", "figures"),
    [
        ("hurt_roll=d(max(sides-2,2))!", "herz.odds.inversion.condition", ["18.0 %", "19.3 %"]),
        ("refused_result=own+(own>=4)", "herz.assist.inversion.refused", ["refused"]),
    ],
)
def test_a_penalty_that_helps_is_a_contradiction_and_no_cure(rule, id, figures):
    plain = load_study()
    assert "brings a contradiction" in objection(Survey(plain, games_in(plain)), Change("herz", *rule.split("=", 1)))
    study = with_rules(plain, [rule])
    found = findings_in(Survey(study, games_in(study)), every=True, cures=False, only=[id]).query("id == @id")
    assert set(found.verdict) == {"broken"}
    assert any(all(figure in message for figure in figures) for message in found.message)


SHOP = """
[games.shop.data.weapons]
Dagger = {{ damage = "d4", price = 25 }}
Sword = {{ damage = "d8", price = 45 }}
Spear = {{ damage = "d6", price = 35 }}
Axe = {{ damage = "d12", price = {axe} }}

[games.shop.rolls.blow]
inputs = {{ weapon = "weapons", armour = "10..13" }}
show = {{ mean_damage = "if d20 >= armour then weapon.damage else 0" }}
figures = {{ per_coin = "mean_damage / weapon.price" }}
player_chooses = ["weapon"]
even = ["per_coin"]
"""
INJURY = """
[games.climb.rules]
hurt_sides = {hurt_sides}

[games.climb.rolls.check]
inputs = {{ goal = "3..8", state = {{ well = 0, hurt = 1 }} }}
show = {{ success = "(if state == 1 then d(hurt_sides)! else d6!) >= goal" }}
"""
BRAWL = """
[games.brawl.data.people]
default = {{ health = 6, hit = 3, salves = {salves} }}
Ann = {{}}
Bo = {{}}
Cy = {{ hit = {hit}, health = {health} }}
Thug = {{ salves = 0 }}

[games.brawl.encounters.yard]
sides = {{ party = ["Ann", "Bo", "Cy"], thugs = {{ Thug = {thugs} }} }}
start = {{ hp = "me.health", left = "me.salves" }}
out = "me.hp <= 0"
rounds = 30
simulate = 2000

[games.brawl.encounters.yard.actions.patch_up]
when = "me.left > 0 and me.hp < 3"
free = true
do = "me.left = me.left - 1; me.hp = me.hp + 1"

[games.brawl.encounters.yard.actions.punch]
target = {{ among = "enemies" }}
do = "if d6 <= me.hit then target.hp = target.hp - d4"
"""


def brawl(**changed):
    return BRAWL.format(**{"salves": 1, "hit": 3, "health": 6, "thugs": 3} | changed)


@pytest.mark.parametrize(
    ("text", "id", "cure"),
    [
        (SHOP.format(axe=130), "shop.blow.uneven.Axe", r"weapons\.Axe\.price=6[4-6]"),  # a tenth of a point a coin
        (INJURY.format(hurt_sides=4), "climb.check.inversion.state", r"hurt_sides=[23]"),
        (brawl(hit=0), "brawl.yard.weak_link.idle", r"people\.Cy\.hit=[12]"),
        (brawl(health=1, thugs=2), "brawl.yard.weak_link.out", r"people\.Cy\.health=\d"),
        (brawl(salves=0), "brawl.yard.unused.patch_up", r"people\.\w+\.salves=1"),
        (brawl(salves=0).replace("salves", "ขี้ผึ้ง"), "brawl.yard.unused.patch_up", r"people\.\w+\.ขี้ผึ้ง=1"),
    ],
    ids=["overpriced weapon", "helpful injury", "useless member", "frail member", "unused action", "in Thai"],
)
def test_a_planted_flaw_is_found_first_and_its_cure_removes_it(study_from, text, id, cure):
    study = study_from(text)
    first = findings(study).iloc[0]
    assert first.id == id
    assert re.fullmatch(cure, first.cure)
    assert first.cure in first.remedy
    assert id not in set(uncured(with_rules(study, [first.cure])).id)


@pytest.mark.parametrize("text", [SHOP.format(axe=65), INJURY.format(hurt_sides=3), brawl()], ids=str.__len__)
def test_the_same_games_without_the_flaw_have_nothing_broken(study_from, text):
    found = uncured(study_from(text))
    assert "broken" not in set(found.verdict)
    assert set(found.kind) <= {"plateau"}


@pytest.mark.parametrize(
    "table",
    [
        """inputs = { lead = "-1..6" }\nshow = { tie = "2d6 + lead == 2d6" }""",
        """inputs = { lead = "-4..4" }\nshow = { mean_gap = "abs(2d6 + lead - 2d6)" }""",
        """inputs = { dice = "1..8" }\nshow = { win = "total((dice)d6) >= 12 and total((dice)d6) <= 21" }""",
    ],
    ids=["a tie", "a gap", "pushing one's luck"],
)
def test_a_figure_that_turns_by_its_nature_is_not_broken(study_from, table):
    assert "broken" not in set(uncured(study_from(f"[games.own.rolls.roll]\n{table}")).verdict)


def test_a_mean_that_moves_the_wrong_way_is_broken(study_from):
    text = """
[games.own.rolls.blow]
inputs = { level = "1..8" }
show = { mean_damage = "d6 + level - 2 * (level == 5)" }
"""
    [found] = uncured(study_from(text)).itertuples()
    assert (found.verdict, found.size) == ("broken", pytest.approx(1 / 7.5))


def test_sampling_noise_is_no_finding(study_from):
    """Among a thousand steps that change nothing, about five have intervals that lie apart."""
    text = """
[games.own.rolls.coin]
inputs = { first = "1..25", second = "1..21" }
show = { success = "d20 + 0 * first * second > 10" }
simulate = 400
"""
    assert uncured(study_from(text)).empty


def test_an_action_that_has_its_place_in_another_encounter_is_no_finding(study_from):
    duel = '[games.brawl.encounters.spar]\nlike = "yard"\nsides = { party = ["Thug"], thugs = ["Thug"] }\n'
    assert uncured(study_from(brawl() + duel)).empty


def test_a_study_that_could_not_be_searched_gets_no_all_clear(study_from):
    study = study_from(brawl(health=900, thugs=20).replace("simulate = 2000", ""))
    with pytest.warns(ProbkitWarning, match="too large"):
        notes = findings(study).attrs["probkit"]["notes"]
    assert notes[0] == "No table could be searched, so this says nothing about the balance."
    assert "brawl yard" in notes[1]


def test_a_target_and_a_search_share_a_table_and_its_refusal():
    game = Game("duel", rules={"most": 6})
    calls = []

    @game.table()
    def attack(rules):
        calls.append(rules.most)
        if rules.most > 6:
            raise LimitError("too large.")
        return d(rules.most) >= 4

    study = Study(games=[game], targets=[Target("Aim", table="duel attack", column="chance", between=[0, 1])])
    survey = Survey(study, games_in(study))
    [gauge] = gauges_of(survey)
    larger = Change("duel", "most", "7")
    calls.clear()  # the declaration has called it, to learn its columns
    assert gauge.standing["value"] == survey.rows(survey.table("duel attack"))[0]["chance"] == pytest.approx(0.5)
    assert gauge.rows((larger,)) is None
    with pytest.raises(LimitError):
        survey.under(larger).rows(survey.table("duel attack"))
    assert calls == [6, 7]


def test_setting_a_cause_aside_covers_wherever_it_shows():
    study = load_study().replace(intended=["herz.odds.inversion"])
    assert set(uncured(study, only=["herz odds", "herz contest", "herz strength"]).kind) == {"spiral", "dominated"}


@pytest.mark.parametrize(
    ("starter", "id", "is_listed"),
    [
        ("trait", "traits.check.inversion", True),
        ("trait", "traits.check.cliff", False),
        ("pool", "pools.test.plateau.low", False),
        ("qin", "my_qin.odds.plateau.high", True),
    ],
)
def test_a_released_id_works_in_intended_and_in_a_target(study_from, starter, id, is_listed):
    """Even one that is no longer listed. A warning would fail this test."""
    gone = Target("Gone", table="findings", where={"id": id}, column="cases", between=[0, 0])
    study = study_from(starter_text(starter)).replace(targets=[gone])
    assert targets(study, cures=False).met.item() != is_listed
    assert targets(study.replace(intended=[id]), cures=False).met.item()
    assert id not in set(findings(study.replace(intended=[id])).id)


def test_a_report_names_nobody_as_most_often_out_by_luck(study_from, tmp_path):
    page, _ = write_report(study_from(brawl()), out=tmp_path)
    assert "no clear difference between Ann, Bo and Cy" in page.read_text(encoding="utf-8")
