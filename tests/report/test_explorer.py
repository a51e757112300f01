"""The HTML report in a real browser."""

import base64
import csv
import io
import re

import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from playwright.sync_api import expect

import probkit as pk
from probkit import herz, qin
from tests.support.browsing import needs_chromium
from tests.support.running import AWKWARD, study_with

RULES = {"close_gap": 2, "tie": "fails"}
WIDTHS = {"desktop": 1280, "phone": 375}

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "study.toml").write_text("\n".join([study_with(AWKWARD), "[qin.rules]", "sides = 10"]))
    return pk.write_report(folder / "study.toml", out=folder, rules=RULES)[0].as_uri()


@pytest.fixture(scope="module")
def own_address(tmp_path_factory):
    """A German document with a long table, a wide one and a chart."""
    names = ["Jördis", "หลี่เหลียน", "=2*3", "1/6", 'two;\n"lines"']
    long = pk.sweep(lambda who, bonus: pk.d(20) + bonus >= 20, who=names, bonus=range(-1, 11))
    wide = pk.sweep(
        lambda sides, bonus: pk.d(sides) + bonus,
        measure=lambda result: {f"reaches_{goal}": result.at_least(goal) for goal in range(2, 20)},
        sides=[6, 8],
        bonus=[0, 1],
    )
    sections = [
        pk.Section("Würfe: wer trifft?", table=long, chart=False),
        pk.Section("Breit", table=wide, chart=False),
        pk.Section("Bänder", table=herz.odds("d8/d6")),
    ]
    return pk.write_document("Meins", sections, out=tmp_path_factory.mktemp("own"), lang="de")[0].as_uri()


@pytest.fixture(scope="module", params=WIDTHS)
def window(request, browser):
    page = browser.new_page(viewport={"width": WIDTHS[request.param], "height": 800})
    page.set_default_timeout(60_000)
    yield page
    page.close()


def visit(window, address):
    """The page, which must raise no error and ask for nothing from the network."""
    trouble = []
    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error),
        "request": lambda request: request.url.startswith((address, "data:")) or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    window.goto(address)
    yield window
    window.goto("about:blank")
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture
def page(window, address):
    yield from visit(window, address)


@pytest.fixture
def own_page(window, own_address):
    yield from visit(window, own_address)


def assert_shows(page, panel, table):
    [row] = table.to_dict("records")
    lines = page.locator(f"[data-panel={panel}] .line").evaluate_all(
        """lines => lines.map(line =>
            [line.dataset.column, line.querySelector("b").innerText, line.querySelector(".bar").style.width])"""
    )
    assert len(lines) >= 4
    for column, text, width in lines:
        scale = 100 if "%" in text else 1
        assert float(text.strip("<>%\u00a0")) == pytest.approx(scale * row[column], abs=0.1 if "<" in text else 0.051)
        if scale == 100:
            assert float(width.rstrip("%")) == pytest.approx(100 * row[column], abs=0.051)


def choose(page, **choices):
    for name, value in choices.items():
        page.select_option(f"[name={name}]", str(value))


def test_the_explorer_shows_what_python_computes(page):
    assert_shows(page, "check", herz.odds("d8/d6"))
    choose(page, attribute="d12", emotion="d4", helper="d10", help="refused", herz=3, goal=12, against="d4/d8")
    assert_shows(page, "check", herz.assist("d12/d4", "d10").query("help == 'refused'"))
    assert_shows(page, "rerolls", herz.reroll("d12/d4", 3, 12))
    assert_shows(page, "contest", herz.contest("d12/d4", "d4/d8", rules={"close_gap": 2}))
    choose(page, attribute="1", helper="none", bonus=7, st=10)
    assert_shows(page, "check", herz.odds("1/d4"))
    assert_shows(page, "test", qin.odds(7, 10, rules={"tie": "fails"}))

    # A menu is off while it has no effect.
    assert page.locator("select:disabled").evaluate_all("menus => menus.map(menu => menu.name)") == ["help"]
    choose(page, helper="d6", attribute="d8", emotion="d6", help="accepted")
    assert page.locator("[data-panel=check] [data-column=success_or_better] b").inner_text() == "35.1\u00a0%"
    assert page.locator("select:disabled").count() == 0


def test_a_selection_can_be_shared_and_a_broken_one_does_no_harm(page, address):
    choose(page, attribute="d4", herz=2)
    shared = page.url
    page.goto("about:blank")
    page.goto(shared)
    assert_shows(page, "rerolls", herz.reroll("d4/d6", 2, 8))
    page.goto(f"{address}#attribute=<b>&emotion=d8&herz=%")
    page.wait_for_function("() => document.querySelector('[name=emotion]').value === 'd8'")
    assert_shows(page, "check", herz.odds("d8/d8"))


def test_the_choice_outlasts_links_back_and_a_reload(page):
    links = page.locator("nav a")
    links.nth(3).click()
    choose(page, attribute="d4")
    links.last.click()
    heading = page.locator(links.last.get_attribute("href"))
    expect(page).to_have_url(re.compile("attribute=d4.*@=part"))
    expect(heading).to_be_in_viewport()
    shared = page.url
    for _ in range(2):  # the second step leads to an address from before the choice
        page.go_back()
        expect(page).to_have_url(re.compile("attribute=d4[^@]*$"))
    page.reload()
    assert_shows(page, "check", herz.odds("d4/d6"))
    page.goto("about:blank")
    page.goto(shared)
    expect(heading).to_be_in_viewport()
    assert page.input_value("[name=attribute]") == "d4"


def test_back_undoes_a_pasted_address_and_forward_brings_it_back(page, address):
    attribute = page.locator("[name=attribute]")
    page.goto(f"{address}#attribute=d12")
    expect(attribute).to_have_value("d12")
    choose(page, attribute="d10")
    page.goto(f"{address}#attribute=d4")
    expect(attribute).to_have_value("d4")
    for step, die in ((page.go_back, "d10"), (page.go_back, "d8"), (page.go_forward, "d10"), (page.go_forward, "d4")):
        step()
        expect(attribute).to_have_value(die)
    assert_shows(page, "check", herz.odds("d4/d6"))


def test_links_lead_to_the_appendix_and_back_to_the_contents(page):
    assert "appendix has the full table" not in page.text_content("main")
    page.get_by_role("link", name="See the full table in the appendix").first.click()
    expect(page.locator(".caption:target")).to_be_in_viewport()
    expect(page.locator(".caption:target")).to_contain_text("A check alone, and with help")
    page.locator(".to-contents").click()
    expect(page.locator("nav h2")).to_be_in_viewport()


def test_every_row_of_a_sheet_says_whose_it_is_however_it_is_sorted(page):
    assert page.locator(".page td:first-child:empty").count() == 0
    party = page.locator(".table", has=page.locator("th", has_text="out at"))
    party.locator("button", has_text="attribute").click()
    rows = party.locator("tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(one => one.textContent))")
    assert [row[0] for row in rows if row[2].startswith("Psyche")] == list(AWKWARD)


def downloaded(page, table):
    with page.expect_download() as download:
        table.locator(".download").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_the_report_fits_the_screen_and_its_tables_sort_by_keyboard(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    charts = page.evaluate("[...document.images].map(chart => [chart.naturalWidth, chart.alt])")
    assert len(charts) > 10
    assert all(width > 0 and len(words) > 40 for width, words in charts)
    assert page.locator("h1").inner_text() == page.title() == AWKWARD[0]
    table = page.locator(".table", has_text="The bands of a check")
    table.locator("button", has_text="outstanding").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert table.locator("tbody td").first.inner_text() == "d10/d8"  # 12+ on 9 % of d10 and 7.8 % of d8
    name, content = downloaded(page, table)
    assert re.fullmatch(r"table-\d+-the-bands-of-a-check[\w-]*\.csv", name)
    assert pd.read_csv(io.BytesIO(content)).dice[0] == "d10/d8"


def test_a_long_table_says_its_length_sorts_from_the_top_and_downloads_as_shown(own_page):
    table = own_page.locator(".table").first
    assert table.locator(".count").inner_text() == "60 Zeilen"
    header = table.locator("button").last
    assert header.evaluate("button => parseFloat(getComputedStyle(button, '::after').width)") > 4  # the sign of sorting
    table.locator(".scroll").evaluate("scroller => scroller.scrollTop = 600")
    header.click()
    header.click()
    assert table.locator(".scroll").evaluate("scroller => scroller.scrollTop") == 0
    name, content = downloaded(own_page, table)
    assert name == "tabelle-1-würfe-wer-trifft.csv"
    assert content.startswith(b"\xef\xbb\xbf")  # without this mark, Excel garbles umlauts and Thai
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=";"))
    assert rows[1:6] == [[who, "10", "55,0 %"] for who in ("Jördis", "หลี่เหลียน", "'=2*3", " 1/6", 'two; "lines"')]
    assert rows[-1][1:] == ["-1", "0,0 %"]
    shown = table.locator("tr").evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
    assert [[cell.lstrip("' ") for cell in row] for row in rows] == [
        [" ".join(cell.split()) for cell in row] for row in shown
    ]


def test_hidden_columns_have_a_cue_and_the_keys_stay_in_view(own_page):
    narrow, wide = own_page.locator(".table").all()[:2]
    expect(wide.locator(".cue")).to_be_visible()
    expect(narrow.locator(".cue")).to_be_hidden()
    cells = wide.locator("tbody tr").first.locator("td")
    before = [cells.nth(position).bounding_box()["x"] for position in range(3)]
    wide.locator(".scroll").evaluate("scroller => scroller.scrollLeft = 200")
    after = [cells.nth(position).bounding_box()["x"] for position in range(3)]
    assert after == pytest.approx([before[0], before[1], before[2] - 200], abs=1)


def test_a_charts_text_stays_legible(own_page):
    chart = own_page.locator("figure img")
    drawn_points = 0.75 * chart.evaluate("chart => chart.naturalWidth")
    assert 7 * chart.bounding_box()["width"] / drawn_points > 9.5  # pixels, for the small figures within the bars
    is_cut = own_page.viewport_size["width"] == WIDTHS["phone"]
    expect(own_page.locator("figure .cue")).to_be_visible(visible=is_cut)
    assert own_page.evaluate("document.documentElement.scrollWidth") == own_page.viewport_size["width"]


def test_with_scripts_off(browser, address):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(address)
    assert page.locator("[data-panel=check] [data-column=disaster] b").inner_text() == "2.1\u00a0%"  # 1 in 48
    assert page.locator("table").count() > 10


def test_the_font_inside_the_page_draws_all_of_its_thai(browser, tmp_path):
    page = browser.new_page()
    section = pk.Section("สำเร็จ", table=qin.odds(4), chart=False)
    page.goto(pk.write_document("ตาราง", [section], lang="th", out=tmp_path)[0].as_uri())
    # In a font that lacks a part of a letter, the browser draws a gap or borrows from another font.
    widths = page.evaluate("""async () => {
        await document.fonts.ready;
        await document.fonts.load('100px "Probkit Report Thai"', "ส");
        const pen = document.createElement("canvas").getContext("2d");
        pen.font = `100px ${getComputedStyle(document.body).fontFamily}`;
        return ["สำ", "สา"].map(text => pen.measureText(text).width);
    }""")
    assert widths[0] == pytest.approx(widths[1], abs=1)  # the ring of sara am sits above, and takes no room
    regular = re.findall(r"400; src: [^,]*,([\w+/=]+)", page.content())
    held = {letter for font in regular for letter in TTFont(io.BytesIO(base64.b64decode(font))).getBestCmap()}
    assert {letter for letter in page.text_content("main") if ord(letter) not in held} <= set("\n\t")
    page.close()


def test_the_font_inside_the_page_has_its_own_name_and_its_licence(own_page):
    source = own_page.content()
    assert "SIL Open Font License" in source
    fonts = [TTFont(io.BytesIO(base64.b64decode(font))) for font in re.findall(r"woff;base64,([\w+/=]+)", source)]
    names = [f"Probkit Report {face}" for face in ("Thai Regular", "Thai Bold", "Regular", "Bold")]
    assert [font["name"].getDebugName(4) for font in fonts] == names
    for font in fonts:
        named = {entry.nameID for entry in font["name"].names if re.search("Fira|Noto", str(entry))}
        assert named == {0}  # the copyright notice
        assert "SIL Open Font License" in font["name"].getDebugName(13)
