"""In a real browser: no work is lost, no control writes a wrong value, and no old answer passes for a new one."""

from playwright.sync_api import expect

from tests.support.browsing import (
    GOAL,
    PARTY,
    STUDY,
    cell,
    control,
    enter,
    expect_text,
    figures,
    menu,
    needs_chromium,
    on_show,
    open_groups,
    paste,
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
CHECK = "games.dawn.rolls.check"
MORE_TARGETS = """
[games.dawn.rolls.leap]
show = { far = "d6 > 3" }
[games.dawn.rolls.huge]
show = { hit = "highest(300d1000, 150) > 1" }
[[targets]]
name = "Leap"
table = "dawn leap"
column = "far"
between = ["90%", "100%"]
[[targets]]
name = "Huge"
table = "dawn huge"
column = "hit"
between = [0, 1]
"""


def test_a_study_that_was_reopened_is_saved_to_its_own_file(page, file):
    enter(page, GOAL, "9")
    menu(page, "Open", "A blank game")
    press(page, "Cancel")
    page.locator(".unsaved").wait_for()
    menu(page, "Open", "A blank game")
    press(page, "Save them first")
    expect_text(page, "games.mine")
    assert file.read_text() == STUDY.replace("= 8", "= 9")
    (file.parent / "pyproject.toml").write_text("[project]")
    press(page, "Open")
    on_show(page.locator(".q-menu")).to_contain_text(file.name)
    expect(page.locator(".q-menu")).not_to_contain_text("pyproject")
    page.locator(".q-menu").get_by_text(file.name).click()
    expect(control(page, GOAL)).to_have_value("9")
    enter(page, GOAL, "10")
    page.locator(".unsaved").wait_for()
    press(page, "Save")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert file.read_text() == STUDY.replace("= 8", "= 10")


def test_an_outside_edit_shows_at_once_and_is_never_overwritten_unasked(page, file):
    file.write_text(STUDY.replace("= 8", "= 7"))
    press(page, "Controls")  # whatever else happens before the app looks at the file
    expect(control(page, GOAL)).to_have_value("7")
    enter(page, GOAL, "9")
    page.locator(".unsaved").wait_for()
    file.write_text(theirs := f"{STUDY}# from another editor\n")
    press(page, "Load the file")
    expect_text(page, theirs)
    press(page, "Undo")
    expect(control(page, GOAL)).to_have_value("9")
    press(page, "Save")
    on_show(page.locator(".question")).to_contain_text("has changed on disk")
    assert file.read_text() == theirs
    press(page, "Overwrite it")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert file.read_text() == STUDY.replace("= 8", "= 9")


def test_a_box_keeps_what_is_typed_into_it(page):
    tab(page, "Changes")  # where no table is worked out
    for pause_after, rest in (("3", "d6"), ("true", " + 1"), ("1", "e")):
        control(page, GOAL).fill(pause_after)
        expect_text(page, f"goal = {pause_after} ")
        page.keyboard.type(rest)
        expect_text(page, f'goal = "{pause_after}{rest}"')
        expect(control(page, GOAL)).to_have_value(pause_after + rest)


def test_ticks_and_names_show_what_is_in_force_and_a_double_click_removes_one(page):
    type_without_figures(page, PARTY)
    step = "herz.adventures.0.scenes.0.steps.0"
    open_groups(page, *(step.rsplit(".", depth)[0] for depth in range(5, -1, -1)))
    page.locator(f'[data-id="{step}.harm_on"]').get_by_label("partial").check()
    expect_text(page, 'harm_on = ["disaster", "failure", "partial"]')
    offers = page.locator('[data-id="herz.adventures.0.party"] option')
    assert [offer.get_attribute("value") for offer in offers.all()] == ["Ada", "Bo", "Ada, Bo"]
    enter(page, f"{step}.who", "Ada, Bo")
    expect_text(page, 'who = ["Ada", "Bo"]')
    page.locator(f'[data-id="{step}"] > .line').get_by_role("button", name="Remove").dblclick()
    enter(page, "herz.adventures.0.name", "Night")
    expect_text(page, "Night")
    assert text_of(page).count('{ attribute = "psyche"') == 2
    enter(page, "herz.adventures.0.party", "Ada, Bo")
    open_groups(page, "herz.characters", "herz.characters.1")
    enter(page, "herz.characters.1.name", "Cy")
    expect_text(page, 'party = ["Ada", "Cy"]')


def test_a_paste_of_over_a_megabyte_is_saved(page, file):
    long = ("# " + "ก😀" + "x" * 1000 + "\n") * 1100
    page.locator(".cm-content").press("Control+End")
    paste(page, long)
    page.locator(".unsaved").wait_for()
    page.keyboard.press("Control+s")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert file.read_text(encoding="utf-8") == STUDY + long


def test_a_page_that_is_cut_off_takes_no_typing_and_comes_back_with_the_work(page):
    enter(page, GOAL, "9")
    page.locator(".unsaved").wait_for()
    page.evaluate("socket.disconnect(), null")
    page.locator(".cut-off").wait_for()
    page.keyboard.type("1")
    with page.expect_download() as download:
        page.locator(".cut-off button").click()
    assert download.value.path().read_text() == STUDY.replace("= 8", "= 9")
    with page.expect_navigation():  # as after a long sleep, the server knows this page no more
        page.evaluate("socket.io.opts.query.client_id = 'forgotten', socket.connect(), null")
    expect(page.locator(".cut-off")).to_be_hidden()
    expect(control(page, GOAL)).to_have_value("9")


def test_tuning_answers_the_question_on_the_screen_and_outlives_a_reload(page):
    tab(page, "Tune")
    pick(page, "Add something to vary", "Goal")
    values = page.locator(".varied input")
    on_show(values).to_be_focused()
    values.fill("1..50000")
    values.press("Enter")
    search = figures(page, "tune", "working")
    page.wait_for_function("document.querySelector('[data-live=tune] progress').value > 0", polling=50)
    press(search, "Stop")
    on_show(search).to_contain_text("Stopped.")
    values.fill("9..12")
    press(search, "Start again")
    expect(search.locator(".headline")).to_have_text(["Goal = 9"])
    on_show(search.locator(".target")).to_contain_text("27.8 %missed: 55.0 % to 60.0 %")
    type_over(page, '"55%", "60%"', '"27.8%", "60%"')
    figures(page, "tune", "old")
    values.press("Enter")
    on_show(search.locator(".target .value")).to_have_text("27.7778 %")  # 10 in 36, with the digits that show the miss
    press(page, "Undo")
    values.fill("2..12")
    figures(page, "tune", "old")
    values.press("Enter")
    expect(search.locator(".headline")).to_have_text(["Goal = 7"])
    page.reload()
    press(figures(page, "tune"), "Adopt")
    expect(page.locator('[data-live="targets"] .target')).to_have_attribute("data-met", "yes")
    figures(page, "tune", "old")


@with_study(STUDY + MORE_TARGETS)
def test_a_target_without_a_figure_leaves_the_others_and_tune_names_one_that_it_cannot_move(page):
    expect(page.locator(".target .value")).to_have_text(["41.7 %", "50.0 %", "no figure"])
    on_show(figures(page, "targets").locator(".warning")).to_contain_text("under Trials")  # and no option of a command
    type_over(page, "highest(300d1000, 150)", "d2")
    on_show(page.locator(".target .value").last).to_have_text("50.0 %")
    tab(page, "Tune")
    pick(page, "Add something to vary", "Goal")
    page.locator(".varied input").press("Enter")
    figures(page, "tune").locator(".note", has_text="Leap").wait_for()


def test_a_figure_becomes_a_target_that_keeps_its_trials_and_leads_to_its_column(page):
    page.get_by_label("Trials").last.fill("2000")
    page.keyboard.press("Enter")
    on_show(row(page, 1).nth(2)).to_contain_text("(")
    simulated = row(page, 1).nth(2).inner_text()
    row(page, 1).nth(2).dblclick()
    expect_text(page, "simulate = 2000")
    expect_text(page, 'where = { bonus = 1 }\ncolumn = "hit"\nbetween = ["5')
    expect(page.locator(".target").nth(1)).to_have_attribute("data-met", "yes")
    on_show(page.locator(".target .value").nth(1)).to_have_text(simulated)
    enter(page, "targets.1.between", "62")
    expect(control(page, "targets.1.between")).to_have_value("62%")
    expect(page.locator(".target").nth(1)).to_have_attribute("data-met", "no")
    pick(page, "Table", "Burst")
    page.locator(".target").first.click()
    on_show(page.locator(".picker")).to_contain_text("Check")
    expect(page.locator(".chart-controls")).to_have_text("The chart showsHitarrow_drop_down", ignore_case=True)


def test_outcomes_are_inserted_reordered_and_renamed(page):
    open_groups(page, "games.dawn.rolls", CHECK, f"{CHECK}.outcomes")
    page.locator(f'[data-id="{CHECK}.outcomes:add"] input').fill("graze = result >= 6")
    page.keyboard.press("Enter")
    press(page, "Move up: Graze")
    on_show(row(page, 0).nth(2)).to_have_text("30.6 %")  # a 6 or a 7
    press(page, "Rename: Hit")
    page.keyboard.type("wound")
    page.keyboard.press("Enter")
    expect_text(page, '{ miss = "otherwise", graze = "result >= 6", wound = "result >= goal" }')
    expect_text(page, 'column = "wound"')
    press(page, "Rename: Goal")
    page.keyboard.type("to beat\n")
    expect_text(page, 'wound = "result >= to_beat"')


def test_a_warning_shows_once(page):
    type_over(page, '"result >= goal" }', '"result >= goal", fail = "result == 2" }')
    on_show(page.locator(".mistakes")).to_contain_text("comes after hit")
    type_over(page, '"otherwise"', '"result <= 8"')
    for name in ("targets", "table", "top-findings"):
        expect(figures(page, name)).not_to_contain_text("comes after hit")
    warnings = [
        line for part in page.locator(".results .warning:visible").all_inner_texts() for line in part.split("\n")
    ]
    assert len(warnings) == len(set(warnings))


@with_study(STUDY.partition("[[targets]]")[0])
def test_the_grid_edits_like_a_spreadsheet(page):
    tab(page, "Changes")  # where no table is worked out
    upload(page, "sheet", "Foes.csv", b"Name,Health,To hit\nWolf,11,+4\n<b>Ogre</b>,45,+6\n")
    press(page, "Bring it in")
    on_show(cell(page, 1, 0)).to_have_text("<b>Ogre</b>")
    cell(page, 0, 1).click()
    page.keyboard.type("12\n46\n")
    expect_text(page, 'Wolf = { health = 12, to_hit = 4 }\n"<b>Ogre</b>" = { health = 46,')
    cell(page, 2, 0).click()
    paste(page, "Bat\t2\t1\r\nImp\t9\t3\r\n")
    on_show(cell(page, 3, 2)).to_have_text("3")
    cell(page, 0, 0).click()
    page.keyboard.type("Bat\n")  # taken
    page.get_by_text("There is a 'Bat' already").wait_for()
    on_show(cell(page, 0, 0)).to_have_text("Wolf")
    cell(page, 0, 1).click()
    press(page, "Sort")
    on_show(cell(page, 0, 0)).to_have_text("Bat")
    press(page, "Remove row")
    on_show(cell(page, 0, 0)).to_have_text("Imp")
    press(page, "Rename field")
    page.locator(".question input").fill("Hit points")
    page.keyboard.press("Enter")
    expect_text(page, "Imp = { hit_points = 9, to_hit = 3 }")
    cell(page, 0, 0).click()
    page.keyboard.press("Control+z")
    expect(page.locator(".ag-header-cell-text")).to_have_text(["name", "health", "to_hit"], ignore_case=True)
    press(page, "Field")
    page.locator(".question input").fill("Speed")
    page.keyboard.press("Enter")
    cell(page, 0, 3).wait_for()
    cell(page, 0, 2).click()
    press(page, "Remove field")
    expect_text(page, "Imp = { health = 9, speed = 0 }")
    press(page, "Row")
    on_show(cell(page, 3, 0)).to_contain_text(" 2")
    press(page, "Controls")
    expect(cell(page, 0, 0)).to_have_count(0)  # a hidden grid would keep the browser busy
    press(page, "Data")
    on_show(cell(page, 0, 0)).to_have_text("Imp")
