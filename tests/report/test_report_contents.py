"""What the report and the sheet say: findings and their links, adventures, house rules, and a designer's own game."""

import itertools
import re

import pypdf
import pytest

import probkit as pk
from tests.support.pdfs import pages
from tests.support.running import ROOT, probkit, study_with

EMBERS = ROOT / "tests" / "data" / "own-game.toml"
BODY = {"attribute": "body", "emotion": "red"}


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    """One check each, with dice that do not explode and are added up."""
    scene = {"name": "Ford", "emotion": "red", "need": 2, "steps": [BODY]}
    study = pk.Study(
        herz={
            "rules": {"check_result": "attribute + emotion", "die_roll": "d(sides)", "hurt_roll": "2", "out_share": 0},
            "characters": [{"name": "Ann", "body": 20, "psyche": 6}, {"name": "Bo", "body": 2, "psyche": 6}],
            "adventures": [
                {"name": "Counted", "scenes": [scene]},
                {"name": "Rolled", "simulate": 2000, "scenes": [scene]},
            ],
        }
    )
    page, pdf = pk.write_report(study, out=tmp_path_factory.mktemp("evening"), appendix=True)
    texts = pages(pdf)
    return page.read_text(encoding="utf-8"), pdf, texts, " ".join(texts)


def test_each_adventure_has_its_answer_and_only_a_simulated_one_has_intervals(evening):
    *_, text = evening
    # d20 + d8 stays below 4 on 3 of 160 rolls, and d2 + d8 on 3 of 16. One condition puts either out.
    assert "In “Counted”, the party wins 79.7 % of the time." in text
    assert (
        "The weak link is Bo, who is out 18.8 % of the time at the end of “Ford”. Next comes Ann, with 1.9 %." in text
    )
    low, high = map(float, re.search(r"In “Rolled”, the party wins [\d.]+ % \(([\d.]+)– ?([\d.]+)\)", text).groups())
    assert low - 1 < 79.7 < high + 1
    assert "The figures for Rolled are simulated" in text
    assert "Every figure is calculated exactly" not in text


def test_the_chapter_and_the_explorer_follow_formula_house_rules(evening):
    source, *_, text = evening
    assert "a house rule makes its result attribute + emotion" in text
    assert "the higher counts" not in text
    # d20 + d6 stays below 4 on 3 of 120 rolls; with a 2 in place of the d20, on 1 of 6.
    assert "For Ann (d20/d6), a check fails 2.5 % of the time. With a condition on the attribute that is 16.7 %" in text
    assert '<option value="d8*">d8 with a condition' in source
    assert "condition (1)" not in source


def test_each_finding_links_to_its_section_and_the_appendix_comes_on_request(evening):
    source, pdf, texts, text = evening
    links = re.findall(r'<a href="#(part-\d+)">See “([^”]+)”', source)
    assert len(links) >= source.count("id: herz.") > 0
    assert all(re.search(f'id="{id}"[^>]*>{re.escape(section)}<', source) for id, section in links)
    printed = re.findall(r"See its figures \(page (\d+)\)", texts[0])
    assert len(pypdf.PdfReader(pdf).pages[0]["/Annots"]) >= len(printed) > 0
    assert all(f"behind finding {number}." in texts[int(page) - 1] for number, page in enumerate(printed, 1))
    assert "Appendix: full tables" in text
    assert "--appendix" in text


def test_the_report_of_a_written_game(tmp_path):
    assert probkit("report --rule ogre_health=18 --out", tmp_path, EMBERS).code == 0
    first, *rest = pages(tmp_path / "balance.pdf")
    text = " ".join(rest)
    assert "Choosing knife never pays" in first
    assert "What to decide" not in first
    assert "runs from 64.9 % (armour 15) to 76.0 % (armour 12)" in text
    assert "Best play reaches the goal 82.6 % of the time, and the habit 76.0 %" in text
    assert "choose “drink”" in text
    assert "ogre_health 18 18" in text
    assert "probkit report own-game.toml" in text
    assert not re.search("Herz|Qin|--load|ruling", text)
    assert "mean_" not in text.rpartition("The rules of Embers")[0]


def test_an_appendix_too_large_to_typeset_is_refused_before_any_work(tmp_path):
    (file := tmp_path / "large.toml").write_text(study_with([f"c{n}" for n in range(50)], map(str, range(50))))
    ran = probkit("report --appendix --out", tmp_path, file)
    assert ran.code == 2 and "Leave out --appendix" in ran.err


def test_the_report_shows_every_row_or_says_which_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr("probkit.report.explorer._MOST_CASES", 1000)
    weapons = {f"blade{number}": f"d6 + {number}" for number in range(20)}
    rolls = {
        "cube": {"inputs": {"a": [1, 2, 3], "b": [4, 5, 6], "c": [7, 8, 9]}, "show": {"hit": "d20 + a + b > 2 * c"}},
        "arms": {"inputs": {"weapon": weapons}, "show": {"mean_damage": "weapon"}},
        "vast": {"inputs": {"x": "1..13", "y": "1..14", "z": "1..16"}, "show": {"hit": "d20 + x + y > z + 15"}},
    }
    page, pdf = pk.write_report(pk.Study(games={"big": {"rolls": rolls}}), out=tmp_path)
    text = " ".join(pages(pdf))
    for a, b, c in itertools.product([1, 2, 3], [4, 5, 6], [7, 8, 9]):
        assert f"{a} {b} {c} {5 * (20 - 2 * c + a + b)}.0 %" in text
    assert "Shown: x 7. The table has further values of x" in text
    assert "The HTML page's appendix has the full table." in text
    source = page.read_text(encoding="utf-8")
    assert "too many cases for this page: Vast." in source
    [target] = re.findall(r'<a href="#(part-\d+)">See the full table in the appendix', source)
    assert re.search(f'id="{target}"><b>Table \\d+</b> Vast', source)


def test_the_sheet_shows_the_characters_and_advises_for_their_dice(tmp_path):
    rules = ["explode=never", "emotion_layout=line", "strength=plus-two", "strength_cost=2", "roll_value=yin+yang"]
    qin, herz = pages(pk.write_sheet(out=tmp_path, rules=rules))
    assert "Scout Water + climbing 5" in qin
    assert "0 ST 4 ST 7 ST 9 ST 13" in qin  # of 100 rolls, 91, 75, 59 and 27 reach these sums or are Balance
    assert "Mage 3 Body d4 3 72 / 13 / 0" in herz  # d4/d8 reaches 4 on 23 of 32 rolls, and 8 on 4
    assert "with a condition 63 / 13 / 0" in herz
    assert "red orange green" in herz and "orange red, yellow blue" in herz
    assert "d6/d6 75 / 92 / 97 0 / 0* / 31" in herz  # plus two: all but a double 1 reach 4, and any 6 reaches 8
    assert "d10/d6 85 / 96 / 98 30 / 51 / 58" in herz  # 8+: 0.3 + (0.7 - 1/60) * 0.3, against 1 - 5/10 * 5/6
    assert "With these dice, a reroll never reaches the goal more often than a strength." in herz


def test_a_large_party_gets_further_pages_of_the_sheet(tmp_path):
    names = [f"Hero{number:02}" for number in range(30)]
    (tmp_path / "study.toml").write_text(study_with(names))
    texts = pages(pk.write_sheet(tmp_path / "study.toml", out=tmp_path))
    assert len(texts) > 1
    assert all(f"{name} 1 Body" in " ".join(texts) for name in names)


def test_the_built_in_skills_are_translated(tmp_path):
    [text] = pages(pk.write_sheet(out=tmp_path, game="qin", lang="de"))
    assert "Wasser + Klettern" in text
    assert not re.search("climbing|throwing", text)


def test_warnings_stand_on_the_first_page_of_every_document(tmp_path):
    outcomes = {"best": "r >= 19", "rest": "true"}  # in the wrong order
    rolls = {f"roll{number}": {"formula": "r = d20", "outcomes": outcomes} for number in range(5)}
    study = pk.Study(games={"game": {"rolls": rolls}})
    with pytest.warns(pk.ProbkitWarning, match="best never happens"):
        page, report = pk.write_report(study, out=tmp_path)
    with pytest.warns(pk.ProbkitWarning, match="best never happens"):
        sheet = pk.write_sheet(study, out=tmp_path)
    with pytest.warns(pk.ProbkitWarning, match="best never happens"):
        table = pk.table("game roll0", study)
    _, own = pk.write_document("Mine", [pk.Section("Odds", table=table)], out=tmp_path)
    for pdf in (report, sheet, own):
        assert re.search("Check these first.*roll0.*best never happens", pages(pdf)[0])
    first, *rest = pages(report)
    assert "See all 5 warnings" in first
    assert re.search("roll4: outcomes: best never happens", " ".join(rest))
    assert "best never happens" in page.read_text(encoding="utf-8")
