"""What a designer does in the app, in a real browser. Chances of 2d6 are counted by hand, in 36ths."""

import json
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.browsing import (
    GOAL,
    PARTY,
    STUDY,
    cell,
    control,
    downloaded,
    enter,
    expect_text,
    figures,
    menu,
    needs_chromium,
    on_show,
    open_groups,
    pick,
    press,
    row,
    tab,
    text_of,
    type_over,
    type_without_figures,
    upload,
    with_study,
)

pytestmark = needs_chromium


def add(page, path, typed):
    page.locator(f'[data-id="{path}:add"] input').fill(typed)
    page.keyboard.press("Enter")


def test_the_built_in_study_shows_figures_and_findings(page):
    menu(page, "Open", "The built-in study")
    on_show(page.locator('[data-live="table"] tbody tr', has_text="d8/d6").locator("td").nth(1)).to_have_text("2.1 %")
    expect(page.locator(".dock .finding")).to_have_count(3)
    on_show(page.locator('[data-live="table"] svg')).to_contain_text("disaster")


def test_a_starter_is_never_saved_over_the_open_file_and_undo_brings_back_the_study(page, app, file):
    menu(page, "Open", "A card draw")
    on_show(page.locator('[data-live="table"] thead')).to_contain_text("Triumph")
    expect(page.locator(".file")).to_have_text("a study with no file yet")
    starter = text_of(page)
    page.keyboard.press("Control+s")
    for name, refusal in ((file.stem, "exists already"), ("../out", "plain file name")):
        page.get_by_label("File name").fill(name)
        page.keyboard.press("Enter")
        on_show(page.locator(".question")).to_contain_text(refusal)
    page.get_by_label("File name").fill("cards")
    page.keyboard.press("Enter")
    expect(page.locator(".file")).to_have_text("cards.toml")
    assert (app.folder / "cards.toml").read_text(encoding="utf-8") == starter
    assert file.read_text() == STUDY
    press(page, "Undo")
    expect_text(page, STUDY)
    expect(page.locator(".file")).to_have_text(file.name)


def test_controls_text_and_figures_follow_each_other_and_undo_covers_all(page):
    expect(row(page, 0)).to_have_text(["0", "58.3 %", "41.7 %"])
    expect(page.locator(".target")).to_have_attribute("data-met", "no")
    control(page, GOAL).press("ArrowDown")
    expect(row(page, 0)).to_have_text(["0", "41.7 %", "58.3 %"])
    expect(page.locator(".target")).to_have_attribute("data-met", "yes")
    assert text_of(page) == STUDY.replace("goal = 8", "goal = 7")
    type_over(page, "goal = 7", "goal = 12")
    expect(control(page, GOAL)).to_have_value("12")
    on_show(row(page, 0).nth(2)).to_have_text("2.8 %")
    for key, goal in (("Control+z", "7"), ("Control+z", "8"), ("Control+Shift+z", "7"), ("Control+y", "12")):
        page.keyboard.press(key)
        expect(control(page, GOAL)).to_have_value(goal)
        expect_text(page, f"goal = {goal} ")


def test_a_mistake_is_marked_where_it_stands_and_the_figures_stay_as_old(page):
    open_groups(page, "games.dawn.rolls", "games.dawn.rolls.check")
    control(page, "games.dawn.rolls.check.formula").fill("result = 2d6 + bonsu")
    on_show(page.locator('[data-id="games.dawn.rolls.check.formula"] .refusal')).to_contain_text("Did you mean 'bonus'")
    on_show(page.locator(".cm-line.mistaken")).to_have_text('formula = "result = 2d6 + bonsu"')
    on_show(figures(page, "table", "old")).to_contain_text("Old figures")
    on_show(row(page, 0).nth(2)).to_have_text("41.7 %")
    type_over(page, '"result = 2d6 + bonsu"', '"result = 2d6')
    on_show(page.locator(".mistakes")).to_contain_text("not valid TOML")
    expect(control(page, GOAL)).to_be_disabled()
    type_over(page, '"result = 2d6', '"result = 2d6 + 1 // bonus"')  # shows only when the dice are rolled
    expect(page.locator(".cm-line.mistaken")).to_have_attribute("title", re.compile("nothing divides by 0"))
    type_over(page, "1 // bonus", "1")
    on_show(row(page, 0).nth(2)).to_have_text("58.3 %")
    figures(page, "table")
    expect(page.locator(".cm-line.mistaken")).to_have_count(0)


def test_a_game_is_made_by_controls_alone(page):
    add(page, "games", "dusk")
    on_show(page.locator(".picker")).to_contain_text("dusk · Check")
    open_groups(page, "games.dusk.rules", "games.dusk.rolls", "games.dusk.rolls.check")
    add(page, "games.dusk.rules", "edge = d2")
    expect_text(page, 'edge = "d2"')
    control(page, "games.dusk.rolls.check.formula").fill("result = d6 + edge + bonus")
    expect(row(page, 0)).to_have_text(["0", "91.7 %", "8.3 %"])  # a 6 and a 2


@with_study(PARTY)
def test_characters_and_scenes_have_controls_and_a_roster_comes_in(page):
    open_groups(page, "herz.characters", "herz.characters.0", "herz.scenes", "herz.scenes.0")
    control(page, "herz.scenes.0.emotion").select_option("blue")
    expect_text(page, 'name = "Door"\nemotion = "blue"')
    enter(page, "herz.characters.0.body", "d12")
    expect_text(page, 'name = "Ada"  # the strong one\nbody = "d12"')
    page.locator('[data-id="herz.characters:add"] button').click()
    on_show(control(page, "herz.characters.2.name")).to_be_focused()
    page.keyboard.type("Al")
    page.keyboard.press("Enter")
    expect_text(page, 'name = "Al"')
    upload(page, "roster", "party.csv", b"name,body,psyche\nCy,d6,d8\n")
    expect(page.locator('[data-live="table"] tbody tr td:nth-child(2)')).to_have_text(["Ada", "Bo", "Al", "Cy"])
    page.get_by_role("button", name="Undo").click()
    expect_text(page, "Cy", present=False)


def test_on_a_small_laptop_the_uploads_and_a_rosters_warnings_are_in_sight(page):
    tab(page, "Changes")  # where nothing is worked out
    press(page, "Open")
    for item in page.locator(".q-menu").get_by_text("Upload").all():
        on_show(item).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    names = "".join(f"Hero {number},d6,d6,\n" for number in range(20))
    upload(page, "roster", "party.csv", f"name,body,psyche,herz\n{names}".encode())
    on_show(page.locator(".question")).to_contain_text("Hero 19")
    on_show(page.locator(".question")).to_be_in_viewport(ratio=1)
    press(page, "Close")


def test_from_a_sheet_to_a_tuned_encounter_that_is_reopened(page, app):
    menu(page, "Open", "A blank game")
    expect_text(page, "[games.mine")
    upload(page, "sheet", "Folk.csv", b"Name,Health,Damage\nAda,9,1\nBat,1,1\nRat,1,1\n")
    press(page, "Bring it in")
    press(page.locator(".data-pane"), "Encounters")
    on_show(page.get_by_label("Name a new encounter")).to_be_focused()
    page.keyboard.type("fight\n")
    on_show(page.locator(".picker")).to_contain_text("Fight")
    on_show(row(page, 0).first).to_contain_text("100.0 %")  # Ada strikes first, and the rat falls
    fight = "games.mine.encounters.fight"
    enter(page, f"{fight}.simulate", "")
    enter(page, f"{fight}.sides.foes.rat", "2")
    page.locator(f'[data-id="{fight}.sides.foes:add"] select').select_option("Bat")
    expect_text(page, "foes = { Rat = 2, Bat = 1 }")
    pick(page, "Show", "By round")
    expect(row(page, 2)).to_have_text(["3", "100.0 %", "100.0 %"])
    pick(page, "Show", "By member")
    on_show(row(page, 0).nth(3)).to_have_text("6.00")  # two bite her, and then one

    row(page, 0).nth(3).dblclick()
    on_show(control(page, "targets.0.between")).to_be_focused()
    page.keyboard.type("8")
    page.keyboard.press("Tab")
    page.keyboard.type("8.5\n")
    on_show(page.locator(".cure")).to_contain_text("Ada: Health = 11")
    press(page.locator(".cure"), "Try this cure")
    on_show(cell(page, 0, 1)).to_have_text("11")
    expect(page.locator(".target")).to_have_attribute("data-met", "yes")
    cell(page, 0, 0).click()
    page.keyboard.type("Eve\n")
    expect_text(page, 'party = ["Eve"]')
    expect_text(page, 'member = "Eve"')

    page.keyboard.press("Control+s")
    page.get_by_label("File name").press("Enter")
    expect(page.locator(".file")).to_have_text("study.toml")
    menu(page, "Open", "A blank game")
    expect_text(page, "Eve", present=False)
    menu(page, "Open", "study.toml")
    on_show(page.locator(".picker")).to_contain_text("Fight")  # where its target is
    on_show(page.locator(".target")).to_contain_text(re.compile("Fight: .*8.00"))

    press(page, "Controls")
    open_groups(page, "games.mine.encounters", fight, f"{fight}.actions")
    add(page, f"{fight}.actions", "wait")
    control(page, f"{fight}.actions.wait.when").fill('me.side == "foes"')
    on_show(page.locator(".hint")).to_contain_text("A test that must hold")
    control(page, f"{fight}.actions.wait.do").fill("me.hp = 1")
    press(page, "Move up: Wait")
    pick(page, "Show", "Play one")
    on_show(page.locator(".trace")).to_contain_text("“wait”")
    first = figures(page, "table").locator(".trace").text_content()
    press(page, "Play another")
    expect(page.locator(".trace")).not_to_have_text(first)  # Eve picks her targets at random
    press(page, "Save")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert "me.hp = 1" in (app.folder / "study.toml").read_text(encoding="utf-8")


def test_a_table_has_options_and_values_on_hover(page):
    page.locator('[data-live="table"] svg').hover()
    on_show(page.locator(".tip")).to_have_text("bonus 1miss41.7 %hit58.3 %")
    page.get_by_label("Bonus", exact=True).fill("1..2")
    page.keyboard.press("Tab")  # which keeps it, as Enter does
    expect(row(page, 1)).to_have_text(["2", "27.8 %", "72.2 %"])
    page.get_by_label("Vary a rule").fill("goal=10,11")
    page.keyboard.press("Enter")
    expect(row(page, 3)).to_have_text(["11", "2", "72.2 %", "27.8 %"])
    pick(page, "Table", "Burst")
    expect(row(page, 1)).to_have_text(["8", "12.5 %"])


def test_changes_show_against_the_pin(page):
    page.get_by_role("button", name="Pin these rules").click()
    enter(page, GOAL, "7")
    expect(row(page, 0).locator("small")).to_have_text(["−16.7", "+16.7"])
    tab(page, "Changes")
    on_show(row(page, 0, "changes").nth(5)).to_contain_text("16.7")
    on_show(figures(page, "changes")).to_contain_text(re.compile("Goal: 8.*7"))
    on_show(row(page, 0, "changes").first).to_have_text("dawn · Check")
    type_over(page, "2d6 + bonus", "2d8 + bonus")
    on_show(page.locator(".difference").last).to_contain_text(re.compile("Formula: .*2d6.*2d8"))


def test_a_finding_is_cured_or_set_aside(page):
    tab(page, "Findings")
    finding = page.locator(".finding.card", has_text="Inversion")
    on_show(finding).to_contain_text(re.compile(r"Goal = 7.*removes the problem"))
    press(finding, "Show the table")
    on_show(page.locator(".picker")).to_contain_text("Burst")
    tab(page, "Findings")
    finding.get_by_role("button", name="Try this cure").click()
    expect(control(page, GOAL)).to_have_value("7")
    expect(finding).to_have_count(0)
    page.get_by_role("button", name="Pin again").wait_for()
    page.get_by_role("button", name="Undo").click()
    headline = finding.locator(".headline").inner_text()
    finding.get_by_role("button", name="It is meant to be so").click()
    expect_text(page, 'intended = ["dawn.burst.inversion"]')
    expect(finding).to_have_count(0)
    on_show(page.locator(".aside")).to_contain_text(headline)
    press(page, "Bring it back")
    expect(finding).to_have_count(1)


def test_a_missed_target_has_levers_and_a_cure_and_tune_needs_no_ranges(page):
    tab(page, "Levers")
    expect(page.locator(".lever .step")).to_have_text(["7: +16.7", "9: -13.9"])
    page.locator(".lever").click()
    expect(control(page, GOAL)).to_be_focused()
    on_show(page.locator(".cure")).to_contain_text(re.compile(r"Goal = 7 takes it from 41.7\s% to 58.3"))
    tab(page, "Tune")
    press(page, "Search")
    expect(figures(page, "tune").locator(".headline")).to_have_text(["Goal = 7"])
    press(page.locator(".cure"), "Try this cure")
    expect(control(page, GOAL)).to_have_value("7")
    expect(page.locator(".cure")).to_have_count(0)


def test_a_playtest_log_is_held_against_the_rules(page):
    tab(page, "Playtest")
    upload(page, "log", "friday.csv", b"bonus,outcome\n" + b"0,hit\n" * 30 + b"0,miss\n" * 6)
    on_show(page.locator('[data-live="playtest"] .refusal')).to_contain_text("under Rolled on")
    pick(page, "Rolled on", "Check")
    on_show(figures(page, "playtest").locator(".headline")).to_contain_text("probably did not run as designed")
    on_show(row(page, 1, "playtest").nth(3)).to_have_text("15.00")  # 15 in 36, of 36 rolls
    on_show(page.locator('[data-live="playtest"] svg')).to_contain_text("what luck allows")


def test_slow_work_never_passes_for_the_answer_to_a_later_question(page):
    page.get_by_label("Trials").fill("100000000000")
    page.keyboard.press("Enter")
    table = figures(page, "table", "refining")
    on_show(row(page, 0).nth(2)).to_contain_text(re.compile(r"4\d\.\d % \(\d"))  # rough, with its interval
    enter(page, GOAL, "12")
    on_show(row(page, 0).nth(1)).to_contain_text("97.")
    press(table, "Stop")
    on_show(figures(page, "table", "refining")).to_contain_text("Stopped.")
    page.get_by_label("Trials").fill("")
    page.keyboard.press("Enter")
    figures(page, "table")
    assert row(page, 0).all_inner_texts() == ["0", "97.2 %", "2.8 %"]


def test_the_scratchpad_sets_formulas_side_by_side(page):
    tab(page, "Scratchpad")
    page.get_by_label("Formula 1", exact=True).fill("d4")
    page.get_by_label("Formula 2", exact=True).fill("roll = d2; roll + roll")
    on_show(page.locator('[data-live="scratchpad"] thead th').last).to_have_text("roll = d2; roll + roll")
    for way, chance in (
        ("Chance", ["25.00 %", "0.00 %"]),
        ("At least", ["50.00 %"] * 2),
        ("At most", ["75.00 %", "50.00 %"]),
    ):
        page.get_by_role("button", name=way).click()
        expect(row(page, 2, "scratchpad")).to_have_text(["3", *chance])
    on_show(page.locator(".formula .note").first).to_contain_text("mean 2.50")
    page.get_by_role("button", name="Add a formula").click()
    page.get_by_label("Formula 3", exact=True).fill("1000000d6")
    on_show(page.locator(".formula .refusal")).to_contain_text("the limit is 100,000")
    expect(row(page, 2, "scratchpad")).to_have_count(3)
    page.get_by_label("Formula 3", exact=True).fill('loop N over {1..2} {\n output Nd2 named "[N] coins"\n}')
    expect(row(page, 2, "scratchpad")).to_have_text(["3", "75.00 %", "50.00 %", "100.00 %", "75.00 %"])
    page.get_by_label("Trials").last.fill("20000")
    page.keyboard.press("Enter")
    on_show(row(page, 2, "scratchpad").nth(1)).to_have_text(re.compile(r"7[45]\.\d\d % \(7.*\)"))
    on_show(page.locator(".formula .note").first).to_contain_text("mean ≈2.")
    page.get_by_label("Trials").last.fill("100000000000")
    page.keyboard.press("Enter")
    press(figures(page, "scratchpad", "working"), "Stop")
    expect(page.locator(".formula .note").first).to_be_empty()
    page.get_by_label("Trials").last.fill("")
    page.keyboard.press("Enter")


def test_a_table_the_report_the_revision_and_the_sheet_are_downloaded(page, app, file):
    press(page, "Pin these rules")
    enter(page, GOAL, "7")
    expect_text(page, "goal = 7")
    table = downloaded(page, "This table (.json)")
    assert table.suggested_filename == "dawn-check.json"
    assert json.loads(table.path().read_text())[0]["hit"] == pytest.approx(21 / 36)
    assert "Dice at dawn" in downloaded(page, "report (.html)").path().read_text(encoding="utf-8")
    revision = downloaded(page, "since the pin (.html)").path().read_text(encoding="utf-8")
    assert "41.7" in revision and "58.3" in revision
    assert "58.3" in PdfReader(downloaded(page, "sheet").path()).pages[0].extract_text()
    assert {one.name for one in app.folder.iterdir()} == {"random.py", file.name}


def test_it_speaks_three_languages(page):
    type_without_figures(page, STUDY + PARTY)
    open_groups(page, "herz", "herz.scenes", "herz.scenes.0", "herz.scenes.0.steps", "herz.scenes.0.steps.0")
    menu(page, "Language", "Deutsch")
    on_show(page.locator(".target .value")).to_have_text("41,7 %")
    on_show(page.locator('label[for="in-herz.scenes.0.steps.0.attribute"]')).to_have_text("Attribut")
    menu(page, "Sprache", "ไทย")
    page.get_by_role("button", name="บันทึก").wait_for()
    expect(page.locator("html")).to_have_attribute("lang", "th")
    page.wait_for_function(
        "[...document.fonts].some(font => font.family === 'Thai' && font.status === 'loaded')", polling=50
    )
    menu(page, "ภาษา", "English")
    page.get_by_role("button", name="Save").wait_for()


def test_it_fits_800_pixels_and_the_keyboard_passes_through_the_text(page):
    page.set_viewport_size({"width": 800, "height": 700})
    for part in (control(page, GOAL), page.locator(".cm-line").first, page.locator(".target")):
        on_show(part).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 800
    page.locator(".cm-content").focus()
    page.keyboard.press("Tab")
    on_show(page.locator(".target")).to_be_focused()
    control(page, GOAL).press("F6")
    on_show(page.get_by_role("tab", name="Tables")).to_be_focused()
    page.keyboard.press("F6")
    expect(control(page, GOAL)).to_be_focused()
    assert text_of(page) == STUDY
    page.set_viewport_size({"width": 1366, "height": 650})
