"""The revision document, and the explorer's menus for rules. Expected chances are counted on the dice."""

import pytest
from playwright.sync_api import expect

import probkit as pk
from probkit.balance.survey import Survey
from probkit.report.building import Report
from probkit.report.document import Document
from probkit.report.drafts import explorer_of, varied_rules
from probkit.report.web import as_html
from tests.support.browsing import needs_chromium
from tests.support.pdfs import pages
from tests.support.running import probkit, study_with

OLD = """
[games.tale.rules]
armour = 11
[games.tale.data.weapons]
Axe = { damage = "d8" }
"</td><b>" = { damage = "d6" }
Club = { damage = "d4" }
[games.tale.rolls.attack]
inputs = { bonus = [0, 2] }
show = { hit = "d20 + bonus >= armour" }
[games.tale.rolls.harm]
inputs = { weapon = "weapons" }
show = { mean_harm = "weapon.damage" }
[games.tale.rolls.luck]
formula = "d6 == 6"
[games.tale.rolls.climb]
inputs = { skill = "1..3" }
formula = "result = d10 + (if skill == 3 then 0 else skill)"
outcomes = { fall = "otherwise", top = "result >= 8" }
[[targets]]
name = "Often"
table = "tale attack"
where = { bonus = 0 }
column = "hit"
between = ["45%", "55%"]
[[targets]]
name = "Seldom"
table = "tale attack"
where = { bonus = 0 }
column = "hit"
between = ["20%", "30%"]
"""
NEW = OLD.replace("= 11", "= 16").replace('"d6" }', '"d12" }').replace("(if skill == 3 then 0 else skill)", "skill")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("drafts")
    (made / "old.toml").write_text(OLD)
    (made / "new.toml").write_text(NEW)
    return made


@pytest.fixture(scope="module")
def revision(folder):
    assert probkit(f"report {folder}/new.toml --against {folder}/old.toml --out {folder}").code == 0
    return folder


@pytest.fixture
def page(browser):
    """It must raise no error, and needs no network."""
    opened = browser.new_page(offline=True, viewport={"width": 375, "height": 800})
    trouble = []
    opened.on("pageerror", lambda error: trouble.append(error))
    yield opened
    opened.close()
    assert not trouble


def rows_in(page, caption):
    rows = page.locator(".table", has_text=caption).locator("tbody tr").all()
    return [[text.replace("\u00a0", " ") for text in row.locator("td").all_inner_texts()] for row in rows]


@needs_chromium
def test_the_revision_page(revision, page):
    page.goto((revision / "changes.html").as_uri())
    assert rows_in(page, "all that differs") == [
        ["armour", "11", "16"],
        ["weapons.</td><b>.damage", "d6", "d12"],
        ["rolls.climb.formula", "result = d10 + (if skill == 3 then 0 else skill)", "result = d10 + skill"],
    ]
    assert [row[:4] for row in rows_in(page, "its own targets")] == [
        ["Often", "lost", "50.0 % (met)", "25.0 % (missed)"],
        ["Seldom", "gained", "50.0 % (missed)", "25.0 % (met)"],
    ]
    assert ["Hit (bonus 2)", "60.0 %", "35.0 %", "−25.0 pts"] in rows_in(page, "Attack: every figure")
    assert rows_in(page, "Harm: every figure") == [["Mean harm (weapon </td><b>)", "3.50", "6.50", "+3.00"]]
    expect(page.locator("h3:has-text('Problems that are gone') + ul")).to_contain_text("skill")
    expect(page.locator("main")).to_contain_text("Nothing moves in tale luck.")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_revision_on_paper(revision):
    text = " ".join(pages(revision / "changes.pdf"))
    for passage in ("old.toml → new.toml", "armour 11 16", "Gained: “Seldom”. Lost: “Often”.", "0 new, 1 gone"):
        assert passage in text
    assert not (revision / "balance.pdf").exists()


def test_a_proposal_in_which_a_finding_is_only_set_aside(folder, tmp_path):
    [finding] = pk.findings(folder / "old.toml").query("table == 'tale climb'").id
    calm = pk.load_study(folder / "old.toml").replace(intended=[finding])
    html, _ = pk.write_report(calm, against=folder / "old.toml", rules="armour=12", out=tmp_path, lang="de")
    text = html.read_text(encoding="utf-8")
    assert "Ein Vorschlag" in text
    assert "von 50,0\u00a0% auf 45,0\u00a0%" in text
    assert "Behobene Probleme" not in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--against", "there is nothing to compare with"),
        ("--against none.toml", "none.toml: there is no such file"),
        ("--against --rule armour=12 --vary armour=1..2", "belong to the balance report"),
        ("--vary armour=1..2000", "too many rows in the tables of a report: 18,000"),
        ("--vary herz.close_gap=1..2", "belongs to a game that is left out"),
    ],
)
def test_what_is_refused(folder, tmp_path, options, message):
    ran = probkit(f"report {folder}/old.toml --out {tmp_path} {options}")
    assert (ran.code, list(tmp_path.iterdir())) == (2, [])
    assert message in ran.err


@needs_chromium
def test_the_rule_menus(folder, tmp_path, page):
    vary = {"armour": [11, 16], "weapons.Axe.damage": ["d10", "2d6"]}
    html, _ = pk.write_report(folder / "new.toml", vary=vary, out=tmp_path)
    page.goto(html.as_uri())
    hit = page.locator("[data-panel='tale attack'] b")
    harm = page.locator("[data-panel='tale harm'] b")
    assert page.locator(".rules option:checked").all_inner_texts() == ["16 (in force)", "as in this report"]
    page.select_option("[name='tale.bonus']", "0")
    page.select_option("[name='tale.weapon']", "Axe")
    expect(hit).to_have_text("25.0 %")
    expect(harm).to_have_text("4.50")
    page.select_option("[name='rule.armour']", "11")
    page.select_option("[name='rule.weapons.Axe.damage']", "2d6")
    shared = page.url
    for _ in ("as chosen", "from the shared address"):
        expect(hit).to_have_text("50.0 %")
        expect(harm).to_have_text("7.00")
        page.goto("about:blank")
        page.goto(shared)
    page.select_option("[name='tale.bonus']", "2")
    expect(hit).to_have_text("60.0 %")
    expect(page.locator(".code").last).to_contain_text('--vary "armour=11,16"')


@needs_chromium
def test_a_built_in_game_s_labels_and_panels_follow_the_draft(tmp_path, page):
    (tmp_path / "study.toml").write_text(study_with(["Ann"]))
    study = pk.load_study(tmp_path / "study.toml")
    report = Report(Survey(study, (study.game("herz"),)), study)
    with pytest.warns(pk.ProbkitWarning, match="bands.2=3.* makes no valid rules"):
        explorer = explorer_of(report, varied_rules(report, ["bands.2=3,9", "scenes.Door.need=1,2"]))
    (html := tmp_path / "explorer.html").write_bytes(as_html(Document("The explorer alone", report.words, [explorer])))
    page.goto(html.as_uri())
    success = page.locator("[data-panel='check'] [data-column='success_or_better']")
    expect(success).to_contain_text("(8+)")
    page.select_option("[name='rule.bands.2']", "9")
    page.select_option("[name='rule.scenes.Door.need']", "1")
    expect(success).to_contain_text("(9+)")
    assert page.input_value("[name='goal']") == "9"
    [win] = pk.herz.scene(tmp_path / "study.toml", rules=["bands.2=9", "scenes.Door.need=1"]).win
    expect(page.locator("[data-panel='herz scene'] [data-column='win'] b")).to_have_text(f"{100 * win:.1f} %")
    page.select_option("[name='rule.bands.2']", "3")
    expect(page.locator(".draft")).to_have_text("These values make no valid rules. Choose others.")
