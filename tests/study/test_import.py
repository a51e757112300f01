"""Importing a roster: however it was saved, it gives the clean result or a message that names the cell."""

import datetime
import json
import re
import tomllib

import pytest

from probkit import InputError, LimitError, ProbkitWarning, load_study
from probkit.cli import main
from probkit.study.importing import with_roster
from probkit.study.starter import starter_text
from probkit.tables.importing import import_roster
from tests.support.running import ROOT
from tests.support.workbooks import repacked, workbook

CSV = "name,body,psyche,herz,agility (physical)\nJördis,d8,d6,3,d10\nBo,d10,d4,2,\n"
ROWS = [line.split(",") for line in CSV.splitlines()]
PARTY = [
    {"name": "Jördis", "body": "d8", "psyche": "d6", "herz": 3, "physical": {"agility": "d10"}},
    {"name": "Bo", "body": "d10", "psyche": "d4", "herz": 2},
]
STUDY = """\
# Our party
[[Herz.Characters]]
Name = "Jördis"  # the scout
body = "W8"
Psyche = 4  # too low?
herz = 3

# Rules for Qin
[qin.rules]
tie = "fails"
"""


def read(content, text="", game="herz"):
    imported = with_roster(content.encode() if isinstance(content, str) else content, "party", text)
    return tomllib.loads(imported.text)[game]["characters"], "\n".join(imported.notes)


def with_formula(stored, settings, formula="<f>1+2</f>"):
    """The party with a formula for Jördis's Herz and a plain 0 for Bo's. ``settings`` are those for calculating."""
    plain = workbook([ROWS[0], ["Jördis", "d8", "d6", 77], ["Bo", "d10", "d4", 88]])

    def change(xml):
        xml = xml.replace(b"<v>77</v>", f"{formula}<v>{stored}</v>".encode()).replace(b"<v>88</v>", b"<v>0</v>")
        return re.sub(rb"<calcPr[^>]*>", f"<calcPr {settings}/>".encode(), xml)

    return repacked(plain, change, parts="")


CLEAN = {
    "rounding errors": CSV.replace(",3,", ",3.0000000000000004,").replace(",2,", ",1.9999999999999998,"),
    "xlsx rounding errors": repacked(
        workbook([ROWS[0], ["Jördis", 8, 6, 3, 10], ["Bo", 10, 4, 2]]),
        lambda xml: xml.replace(b"<v>3</v>", b"<v>3.0000000000000004</v>"),
    ),
    "escaped line ends": CSV.replace("Bo", "Bo_x000D_"),
    "xlsx escaped line ends": workbook([[f"{cell}_x000D_\n" if cell else "" for cell in row] for row in ROWS]),
    "a title in brackets": "[Party]\nevening = 3\n" + CSV,
    "plain": CSV,
    "semicolons": "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n").replace(";3;", ";3,0;"),
    "tabs in UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "separator line": "sep=;\n" + CSV.replace(",", ";"),
    "title and gaps": "Our party; as of May, with notes\n\n" + CSV.replace("\nBo", "\n,,,,\n\nBo") + "\n\n",
    "spelling": CSV.replace("name,body", "NAME , Körper").replace("d8", "W8").replace("d6,3", "6.0,3.00E+00"),
    "quotes": CSV.replace("Bo,d10,d4,2", '"Bo" , "D10",1d4,="2"').replace("(physical)", "[Physical]"),
    "header twice": CSV.replace("\nBo", f"\n{CSV.splitlines()[0]}\nBo"),
    "row numbers": "".join(f"{number or ''},{line}\n" for number, line in enumerate(CSV.splitlines())),
    "xlsx": workbook([["Party"], [], *(["", *row] for row in ROWS)], lambda sheet: sheet.merge_cells("A1:F1")),
    "xlsx numbers": workbook([ROWS[0], ["Jördis", 8, 6.0, 3.0, 10], ["Bo", 10, 4, 2]]),
}


@pytest.mark.parametrize("saved", CLEAN)
def test_a_roster_as_people_save_it(saved):
    characters, notes = read(CLEAN[saved])
    assert characters == PARTY
    assert not notes or saved == "row numbers"


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CSV.encode("cp1252"), "read as Western European"),
        (workbook([*ROWS, [2]], lambda sheet: sheet.merge_cells("A4:E4")), "A4: '2' stands alone"),
        (CSV + "Total,,,5,\n", "A4: the row 'Total'"),
        (CSV + "\nSaved in May\n", "A5: 'Saved in May' stands alone"),
        (CSV.replace("\n", ",player\n"), "F1: the column 'player' is left out"),
        (CSV.replace("2,\n", "2\n"), "A3: this row has fewer cells"),
        (workbook(ROWS, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True)), "A3: 'Bo' is in a hidden"),
        (workbook(ROWS, lambda sheet: sheet.parent.create_sheet("Notes").append(["x"])), "'Notes' has no header"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_left_out_or_assumed_is_said(content, note):
    characters, notes = read(content)
    assert characters == PARTY
    assert note in notes


def test_a_merged_cell_holds_for_each_of_its_rows():
    characters, _ = read(workbook(ROWS, lambda sheet: sheet.merge_cells("D2:D3")))
    assert [one["herz"] for one in characters] == [3, 3]


@pytest.mark.parametrize(("stored", "settings"), [(0, 'calcId="191029"'), (3, 'fullCalcOnLoad="1"')])
def test_a_formula_counts_as_its_saved_result(stored, settings):
    characters, _ = read(with_formula(stored, settings))
    assert [one["herz"] for one in characters] == [stored, 0]


def test_a_merged_value_holds_for_each_of_its_columns():
    characters, _ = read(workbook([ROWS[0], ["R2", "d8"]], lambda sheet: sheet.merge_cells("B2:C2")))
    assert characters == [{"name": "R2", "body": "d8", "psyche": "d8"}]


WESTERN = ["Jördis", "Weiß", "Özlem", "Søren", "Åse", "João", "Inês", "Conceição", "Zoë", "Núñez", "O’Neil"]
THAI = ["สมชาย", "น้ำฝน", "มด", "มา"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_even_a_single_name_is_read_as_it_was_typed(encoding, separator):
    for name in WESTERN if encoding == "cp1252" else WESTERN + THAI:
        characters, notes = read(f"name,body,psyche\r\n{name},d8,d6\r\n".replace(",", separator).encode(encoding))
        assert characters[0]["name"] == name
        assert ("read as Western European" in notes) == (encoding == "cp1252")


def test_qin_skills_are_the_other_columns_of_numbers():
    roster = "No.,Name,Water,ไฟ,sword play,medal (skill),notes\n1,สมชาย,3,2,1,0,tall\n2,น้ำฝน,1,,-,2,\n"
    characters, notes = read(roster.encode("cp874"), game="qin")
    assert characters == [
        {"name": "สมชาย", "aspects": {"water": 3, "fire": 2}, "skills": {"sword play": 1, "medal": 0}},
        {"name": "น้ำฝน", "aspects": {"water": 1}, "skills": {"medal": 2}},
    ]
    assert "read as Thai" in notes and "'notes' is left out" in notes and "D3: this is empty" in notes


def test_one_file_may_hold_both_games():
    both = CSV + "\nname,water\nBo,3\n"
    assert read(both)[0] == PARTY
    assert read(both, game="qin")[0] == [{"name": "Bo", "aspects": {"water": 3}}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_formula(0, 'fullCalcOnLoad="1"'), "Sheet!D2: .* no saved result"),
        (with_formula(0, 'calcMode="manual" calcOnSave="0"'), "Sheet!D2: .* no saved result"),
        (with_formula(0, 'fullCalcOnLoad="1"', '<f t="array" ref="D2:D3">X</f>'), "Sheet!D3: .* no saved result"),
        (workbook([["name", "water", "climbing"], ["Wen", 1, "#REF!"]]), "Sheet!C2: this cell shows the error #REF!"),
        (workbook([["name", "water", "climbing"], ["Wen", 1, "=B2"]]), "Sheet!C2: .* no saved result"),
        ("name,water,climbing\nWen,1,#BEZUG!\nLi,1,-", "C2: this cell shows the error.*delete the column 'climbing'"),
        (CSV.replace("Bo", "#N/A"), "A3: this cell shows the error"),
        (CSV.replace(",3,", ",3.0001,"), "D2: herz"),
        (json.dumps(PARTY), "looks like JSON"),
        (json.dumps({"party": PARTY}, indent=2), "looks like JSON"),
        (STUDY, "looks like TOML"),
        (starter_text(), "looks like TOML"),
        ("<html><table><tr><td>name</td><td>body</td></tr></table>", "looks like HTML"),
        (CSV.replace("d4", "d4+1"), "C3: psyche of 'Bo'"),
        (CSV.replace(",3,", ",3.5,"), "D2: herz"),
        (CSV.replace(",3,", ",3.000,"), "D2: herz"),
        (CSV.replace("d4", ""), "C3: 'Bo' is not in the study, and needs psyche"),
        ("name,herz\nBo,3", "A2: 'Bo' is not in the study, and needs body"),
        (CSV.replace("Bo", ""), "A3: this character has no name"),
        (CSV.replace("Bo", "JÖRDIS "), "A3: 'JÖRDIS' is also in A2"),
        (CSV.replace("Jördis", "Jördis, the Bold"), "F2: this cell lies beyond"),
        (CSV.replace("Jördis", '"Jördis'), "row 2: a cell opens with a quote"),
        (CSV.replace(" (physical)", ""), r"E1: .*'agility \(physical\)' or"),
        (CSV.replace("herz", "hertz"), "D1: did you mean 'herz'"),
        (CSV.replace("herz", "Body"), "D1: 'Body' also heads B1"),
        ("name,watr,fire\nWen,1,2", "B1: did you mean 'water'"),
        ("name,water,climbing\nWen,1,2\nLi,1,two", "C3: climbing of 'Li'"),
        ("name,body,psyche,water,fire\nBo,d4,d4,1,1", "columns of both"),
        ("Bo,d10,d4,2,\n" + CSV, "A1: this row looks like a character"),
        (CSV.encode("mac-roman"), "A2: some letters here are garbled"),
        (CSV.replace("Jördis", "Воро").encode("cp1251"), "A2: some letters here are garbled"),
        (CSV.encode().decode("cp1252"), "A2: some letters here are garbled"),
        (CSV.replace("Bo", "????"), "A3: some letters here are garbled"),
        ("name,Ada,Bo\nbody,d8,d6", "Give each character a row"),
        (CSV.splitlines()[0], "no character under the header"),
        (b"", "no row has"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (workbook(ROWS)[:500], "damaged"),
        (workbook([ROWS[0], ["Bo", "d4", "d4", "=1+2"]]), "Sheet!D2: .* no saved result"),
        (workbook([ROWS[0], ["#REF!", "d4", "d4"]]), "Sheet!A2: this cell shows the error"),
        (workbook([ROWS[0], ["Bo", "d4", "d4", datetime.date(2020, 3, 1)]]), "Sheet!D2: .* a date"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_doubtful_roster_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_limits():
    everything = b'</sheetData><mergeCells><mergeCell ref="A9:XFD1048576"/></mergeCells>'
    for content, limit in [
        (b"x" * 5_000_001, "bytes in a roster"),
        (CSV + "," * 200_001, "cells"),
        (CSV + "".join(f"n{number},4,4,0,\n" for number in range(999)), "characters"),
        (repacked(workbook(ROWS), lambda xml: xml + b" " * 20_000_000), "unpacked"),
        (repacked(workbook(ROWS), lambda xml: xml.replace(b"</sheetData>", everything)), "cells"),
    ]:
        with pytest.raises(LimitError, match=limit):
            read(content)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "party.csv").write_text(CSV, "utf-8")
    return tmp_path


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_it_updates_by_name_and_keeps_all_else(folder, encoding, newline):
    study = folder / "study.toml"
    study.write_bytes(STUDY.replace("\n", newline).encode(encoding))
    changes = import_roster("party.csv", study)
    added = (
        'physical = { agility = "d10" }\n\n[[Herz.Characters]]\nname = "Bo"\nbody = "d10"\npsyche = "d4"\nherz = 2\n'
    )
    expected = STUDY.replace("= 4", '= "d6"').replace("herz = 3\n", f"herz = 3\n{added}")
    assert study.read_bytes() == expected.replace("\n", newline).encode(encoding)
    assert list(changes.iloc[0]) == ["herz", "Jördis", "updated", "psyche", "4", "d6"]
    assert list(import_roster("party.csv", study).change) == ["unchanged"] * 2


def test_an_empty_cell_keeps_the_studys_value_and_says_so(folder):
    (folder / "study.toml").write_text(STUDY, "utf-8")
    (folder / "party.csv").write_text("name,body,herz\njördis,d12,", "utf-8")
    with pytest.warns(ProbkitWarning, match="C2: this is empty, so 'Jördis' keeps herz 3"):
        import_roster("party.csv", "study.toml")
    assert (folder / "study.toml").read_text("utf-8") == STUDY.replace("W8", "d12")


def test_the_command_creates_a_study_and_says_what_changed(folder, capsys):
    assert main(["import", "party.csv", "made/study.toml"]) == 0
    assert [(one.name, one.body) for one in load_study("made/study.toml").herz.characters] == [
        ("Jördis", 8),
        ("Bo", 10),
    ]
    (folder / "party.csv").write_text(CSV.replace("d4", "d6"), "utf-8")
    assert main(["import", "party.csv", "made/study.toml"]) == 0
    assert "unchanged  Jördis (herz)\nupdated    Bo (herz): psyche d4 -> d6\n" in capsys.readouterr().out


def test_the_starter_keeps_every_line():
    edited = iter(with_roster(CSV.encode(), "party", starter_text()).text.splitlines())
    assert all(line in edited for line in starter_text().splitlines())


@pytest.mark.parametrize(
    ("arguments", "study", "message"),
    [
        (["party.csv", "study.toml"], STUDY.replace("herz = 3", 'mental = { agility = "d4" }'), "already a trait"),
        (["party.csv", "study.toml"], "title = oops\n", "study.toml: line 1"),
        (["party.csv", "study.toml"], "format = 2\n", "Update probkit"),
        (["party.csv", "study.toml"], "herz = 3\n", "not a table"),
        (["prty.csv", "study.toml"], STUDY, "Did you mean 'party.csv'"),
        (["study.toml", "party.csv"], STUDY, "Give the roster first"),
        ([".", "study.toml"], STUDY, "cannot be read"),
    ],
    ids=range(7),
)
def test_a_failed_import_touches_nothing(folder, capsys, arguments, study, message):
    (folder / "study.toml").write_text(study, "utf-8")
    assert main(["import", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text("utf-8") for path in folder.iterdir()} == {"party.csv": CSV, "study.toml": study}


def test_a_study_in_plain_ascii_takes_any_name(folder):
    (folder / "study.toml").write_text('title = "Our party"\n', "ascii")
    import_roster("party.csv", "study.toml")
    assert tomllib.loads((folder / "study.toml").read_text("utf-8"))["herz"]["characters"] == PARTY


def test_a_read_only_study_is_not_replaced(folder, capsys):
    study = folder / "study.toml"
    study.write_text(STUDY, "utf-8")
    study.chmod(0o444)
    assert main(["import", "party.csv", "study.toml"]) == 2
    assert "study.toml: it is read-only" in capsys.readouterr().err
    assert {path.name: path.read_text("utf-8") for path in folder.iterdir()} == {"party.csv": CSV, "study.toml": STUDY}


def test_the_manuals_example(folder, capsys):
    manual = (ROOT / "docs/rosters.md").read_text("utf-8")
    roster, session = re.findall(r"```text\n(.*?)```", manual, re.DOTALL)
    command, output = session.split("\n", 1)
    (folder / "party.csv").write_text(roster, "utf-8")
    (folder / "study.toml").write_text(starter_text(), "utf-8")
    assert main(command.split()[2:]) == 0
    assert capsys.readouterr().out == output
