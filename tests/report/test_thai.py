"""Every Thai consonant with every mark, in a chart, the page and the PDF."""

import re

import pypdf
import pytest
from matplotlib.textpath import TextPath

import probkit as pk
from probkit.charts.theme import theme
from tests.support.browsing import needs_chromium

CONSONANTS = [chr(code) for code in range(0x0E01, 0x0E2F)]
VOWELS = "\u0e31\u0e34\u0e35\u0e36\u0e37\u0e38\u0e39\u0e3a"
TONES = "\u0e48\u0e49\u0e4a\u0e4b"
MARKS = [*VOWELS, *TONES, *"\u0e47\u0e4c\u0e4d\u0e4e", "\u0e33", "\u0e49\u0e33", "\u0e35\u0e48", "\u0e39\u0e49"]
SYLLABLES = [consonant + mark for consonant in CONSONANTS for mark in MARKS]
OVERHANG = 0.2  # of the font's size. A mark that stands on the letter before starts further left than this.


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    lines = "\n\n".join(" ".join(consonant + mark for mark in MARKS) for consonant in CONSONANTS)
    return pk.write_document("ใหญ่", [pk.Section("ญี่ปุ่น", lines)], lang="th", out=tmp_path_factory.mktemp("thai"))


def misplaced(left_edge_of):
    return [text for text in SYLLABLES if left_edge_of(text) < left_edge_of(text[0]) - OVERHANG]


def test_in_a_chart_each_mark_stands_on_its_own_consonant():
    [title] = pk.plot(pk.dice("d2"), title="ใหญ่").figure.texts
    font = title.get_fontproperties()
    with theme():
        edges = {text: TextPath((0, 0), text, 1, font).vertices[:, 0].min() for text in (*CONSONANTS, *SYLLABLES)}
    assert misplaced(edges.get) == []


@needs_chromium
def test_in_the_page_each_mark_stands_on_its_own_consonant(browser, sheet):
    page = browser.new_page()
    page.goto(sheet[0].as_uri())
    texts = [*CONSONANTS, *SYLLABLES]
    edges = page.evaluate(
        """async (texts) => {
            const pen = document.createElement("canvas").getContext("2d");
            pen.font = `100px ${getComputedStyle(document.body).fontFamily}`;
            await document.fonts.load(pen.font, texts.join(""));
            return texts.map(text => -pen.measureText(text).actualBoundingBoxLeft / 100);
        }""",
        texts,
    )
    page.close()
    assert misplaced(dict(zip(texts, edges, strict=True)).get) == []


def test_the_pdf_sets_all_thai_in_the_same_font_and_reads_back(sheet):
    by_font = {}

    def note(text, _matrix, _text_matrix, font, _size):
        if re.search("[\u0e00-\u0e7f]", text):
            by_font[font["/BaseFont"].partition("+")[2]] = text

    text = "".join(page.extract_text(visitor_text=note) for page in pypdf.PdfReader(sheet[1]).pages)
    assert {name.split("-")[0] for name in by_font} == {"NotoSansThai"}
    # Without its label, sara am reads as the ring and the vowel that draw it.
    text = re.sub("\u0e4d([\u0e48-\u0e4b]?)\u0e32", "\\1\u0e33", re.sub(r"\s", "", text))
    assert [consonant for consonant in CONSONANTS if "".join(consonant + mark for mark in MARKS) not in text] == []
