"""The tutorial, followed in a real browser. Its chances of 2d6 are counted here, roll by roll.

``python -m tests.app.test_tutorial`` takes the tutorial's picture anew.
"""

import re
import tempfile

from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.browsing import app_in, chromium, downloaded, enter, menu, needs_chromium, on_show, tab, watched_page
from tests.support.running import ROOT

TUTORIAL = " ".join((ROOT / "docs/tutorial.md").read_text(encoding="utf-8").split())


def said(words):
    """These words, which the tutorial must use too."""
    assert words in TUTORIAL
    return words


def chance(stat, lowest, highest=99):
    rolls = [first + second + stat for first in range(1, 7) for second in range(1, 7)]
    return f"{100 * sum(lowest <= roll <= highest for roll in rolls) / 36:.1f} %"


def press(page, label):
    said(f"**{label}**")
    page.get_by_role("button", name=label, exact=True).click()


def plain_row(page, stat):
    rows = page.locator('[data-live="table"] tbody tr')
    return rows.filter(has_text=re.compile(rf"^\s*{stat}\s*plain")).locator("td")


def strong_hits(page, stat):
    return plain_row(page, stat).nth(4)


def master_target(page):
    return page.locator(".target", has_text=said("Even a master pays a price most of the time"))


def read_the_odds(page):
    menu(page, said("Open"), said("A move"))
    master = ["3", "plain", chance(3, 0, 6), chance(3, 7, 9), chance(3, 10), chance(3, 7)]
    said(" | ".join(master))
    on_show(plain_row(page, 3)).to_have_text(master)
    on_show(strong_hits(page, -1)).to_have_text(chance(-1, 10))
    on_show(master_target(page)).to_contain_text(said("35.0 % to 50.0 %"))
    expect(master_target(page)).to_have_attribute("data-met", "no")


def change_a_rule(page):
    press(page, "Pin these rules")
    enter(page, "games.moves.rules.strong_from", "12")
    on_show(master_target(page)).to_contain_text(said(chance(3, 12)))
    expect(master_target(page)).to_have_attribute("data-met", "no")
    on_show(strong_hits(page, -1)).to_contain_text(said(chance(-1, 12)))


def find_the_number(page):
    on_show(page.locator(".cure")).to_contain_text(said("Strong from = 11"))
    page.locator(".cure").get_by_role("button", name=said("Try this cure")).click()
    on_show(master_target(page)).to_contain_text(said(chance(3, 11)))
    expect(page.locator('.target[data-met="yes"]')).to_have_count(2)


def see_what_else_has_changed(page):
    tab(page, said("Changes"))
    page.get_by_text("Stat -1, roll plain").first.wait_for()
    tab(page, said("Tables"))
    said(f"from {chance(-1, 10)} to {chance(-1, 11)}")
    on_show(strong_hits(page, -1)).to_contain_text(chance(-1, 11))


def save(page):
    press(page, "Save")
    page.get_by_label("File name").fill(said("moves.toml"))
    page.keyboard.press("Enter")
    expect(page.locator(".file")).to_have_text("moves.toml")


STEPS = [read_the_odds, change_a_rule, find_the_number, see_what_else_has_changed, save]


@needs_chromium
def test_the_tutorial_leads_to_a_met_target_and_a_pdf(page, app):
    for step in STEPS:
        step(page)
    report = downloaded(page, said("Balance report (.pdf)"))
    assert said("Targets met: 2 of 2") in " ".join(PdfReader(report.path()).pages[0].extract_text().split())
    assert "strong_from = 11" in (app.folder / "moves.toml").read_text(encoding="utf-8")


def take_the_picture():
    with tempfile.TemporaryDirectory() as folder, app_in(folder) as app, chromium() as browser:
        page, _ = watched_page(browser, app.address, painted=True)
        page.set_viewport_size({"width": 1280, "height": 860})
        for step in STEPS[: STEPS.index(save)]:
            step(page)
        expect(page.locator(".q-notification")).to_have_count(0)
        expect(page.locator(".status:visible")).to_have_count(0)
        page.mouse.move(0, 0)
        page.screenshot(path=ROOT / "docs/app.png")


if __name__ == "__main__":
    take_the_picture()
