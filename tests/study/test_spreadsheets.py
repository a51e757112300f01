"""The reader of spreadsheets by itself, on a table that is no roster."""

import pytest

from probkit.study.cells import plain_number
from probkit.study.rosters import ROSTER_SIZE
from probkit.study.spreadsheets import read_spreadsheet
from tests.support.workbooks import repacked, workbook

ROWS = [["Weapons, May"], [], ["weapon", "cost", "weight"], ["Rifle", "5", "0,25"], ["Club", "#REF!", "1,5"]]


@pytest.mark.parametrize("is_header", [None, lambda texts: "cost" in texts])
@pytest.mark.parametrize("separator", [";", "\t", "|", "xlsx"])
def test_a_header_and_rows_with_addresses(separator, is_header):
    content = workbook(ROWS) if separator == "xlsx" else "\n".join(map(separator.join, ROWS)).encode()
    (table,), notes = read_spreadsheet(content, ROSTER_SIZE, is_header)
    assert [list(row.texts) for row in [*table.above, table.header, *table.rows]] == [row for row in ROWS if row]
    assert table.header.number == 3
    broken = table.rows[1].cell(2)
    assert broken.address == ("Sheet!B5" if separator == "xlsx" else "B5")
    assert [dict(row.faults) for row in table.rows] == [{}, {2: "this cell shows the error #REF!. Mend its formula."}]
    assert not notes


def test_text_that_is_stored_in_its_cell_in_several_fonts():
    runs = b"<r><t>Ri</t></r><r><rPr><b/></rPr><t>fle</t></r><rPh><t>reading aid</t></rPh>"
    row = b'<row r="2"><c t="inlineStr"><is>' + runs + b'</is></c><c t="inlineStr"><is><t>5</t></is></c></row>'
    content = repacked(workbook([["weapon", "cost"]]), lambda xml: xml.replace(b"</sheetData>", row + b"</sheetData>"))
    (table,), _ = read_spreadsheet(content, ROSTER_SIZE)
    assert table.rows[0].texts == ["Rifle", "5"]


def test_one_letter_at_the_end_of_a_long_file_tells_its_encoding():
    text = "player,roll\n" + "Ada,2d6\n" * 40_000 + "Søren,d20\n"
    for encoding in ("utf-8", "cp1252"):
        (table,), _ = read_spreadsheet(text.encode(encoding), ROSTER_SIZE)
        assert table.rows[-1].texts == ("Søren", "d20")


@pytest.mark.parametrize(
    ("text", "plain"),
    [("3,00", "3"), ("-2.0", "-2"), ("1.2E+01", "12"), ("5.55E-17", "0"), ("3.000", "3.000"), ("0,25", "0,25")],
)
def test_plain_numbers(text, plain):
    assert plain_number(text) == plain
