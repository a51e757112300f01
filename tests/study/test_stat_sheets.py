"""Importing a sheet of stats: however it was kept, it gives the clean result or a message that names the cell."""

import datetime
import re
import tomllib

import pytest

from probkit import InputError, LimitError, ProbkitWarning, import_roster, load_study, table
from probkit.cli import main
from probkit.study.importing import with_stat_sheet
from tests.support.running import ROOT
from tests.support.workbooks import workbook

CSV = """\
Weapon,Shots,To hit,Pierce,Damage,Cost (pts)
Rifle,2,3+,-,1,4
Heavy gun,3,4+,-1,2,13
Lance,1,+3,-3,D6+1,12
"""
ROWS = [line.split(",") for line in CSV.splitlines()]
BODY = CSV.split("\n", 1)[1]
WEAPONS = {
    "Rifle": {"shots": 2, "to_hit": 3, "damage": 1, "cost_pts": 4},
    "Heavy gun": {"shots": 3, "to_hit": 4, "pierce": -1, "damage": 2, "cost_pts": 13},
    "Lance": {"shots": 1, "to_hit": 3, "pierce": -3, "damage": "D6+1", "cost_pts": 12},
}
GAME = '[games.war.rolls.shot]\nshow = { mean_roll = "d6" }\n'
STUDY = f"""\
{GAME}
# What the troops carry
[games.war.data.weapons]
default = {{ pierce = 0 }}
rifle   = {{ Shots = 1, cost_pts = 4 }}  # too weak?
Lance   = {{ shots = 1, to_hit = 3, pierce = -3, damage = "d6 + 1", cost_pts = 12 }}
Club    = {{ shots = 0 }}
"""


def read(content):
    imported = with_stat_sheet(content.encode() if isinstance(content, str) else content, "sheet", GAME, "war.weapons")
    return tomllib.loads(imported.text)["games"]["war"]["data"]["weapons"], "\n".join(imported.notes)


def column(*cells):
    """What these cells become, one below the other."""
    rows, notes = read("name\tx\ty\n" + "".join(f"row {at}\t{cell}\t1\n" for at, cell in enumerate(cells)))
    return [fields.get("x") for fields in rows.values()], notes


def short(value):
    return value[:20] if isinstance(value, str) else ""


def merged(*ranges):
    return lambda sheet: [sheet.merge_cells(cells) for cells in ranges]


CLEAN = {
    "plain": CSV,
    "German Excel": "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n").replace(";13", ";13,00"),
    "pasted": CSV.replace(",", "\t").rstrip(),
    "Markdown": "".join(f"| {' | '.join(row)} |\n" for row in [ROWS[0], ["---"] * 6, *ROWS[1:]]),
    "a title": "Weapons; as of May, with notes\n\n" + CSV,
    "a title right above": "Weapons,,,,,draft\n" + CSV,
    "a row of groups": ",Attack,,,Effect,\n" + CSV,
    "no heading for names": CSV.replace("Weapon", ""),
    "names further right": "".join(",".join([*row[1:], row[0]]) + "\n" for row in ROWS).replace("Weapon", "Name"),
    "typeset dashes": CSV.replace(",-,", ",—,").replace("-", "−"),
    "header twice": CSV.replace("\nLance", f"\n\n{CSV.splitlines()[0]}\nLance"),
    "xlsx": workbook([["Weapons"], [], *(["", *row] for row in ROWS)], merged("A1:G1")),
}


@pytest.mark.parametrize("saved", CLEAN)
def test_a_sheet_as_people_save_it(saved):
    assert read(CLEAN[saved]) == (WEAPONS, "")


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CSV.replace("Lance", "Heavy weapons,,,,,\nLance"), "A4: 'Heavy weapons' stands alone"),
        (CSV.replace("Lance", "Sum,5,,,,17\nLance") + "Total:,6,,,,29\n", "A6: the row 'Total:'"),
        (CSV + "Total cost,,,,,29\nAverage,2,,,,9.67\n", "A5: the row 'Total cost' is taken for a summary"),
        (CSV.replace("\nRifle", "\n,a turn,on a d6,,each,points\nRifle"), "B2: this row is taken to explain"),
        ("Version,3\n" + CSV, "A1: this row stands above the header"),
        (CSV.replace("\n", ",2024-05-01\n").replace("2024-05-01", "Edited", 1), "G2: '2024-05-01' is a date"),
        (workbook(ROWS, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True)), "'Heavy gun' is in a hidden"),
    ],
    ids=short,
)
def test_what_is_left_out_or_assumed_is_said(content, note):
    rows, notes = read(content)
    assert rows == WEAPONS
    assert note in notes


def test_a_bestiary_as_it_is_printed():
    sheet = "Name,CR,AC,HP,Damage\nGoblin,1/4 (50 XP),15 (leather),7 (2d6),1d6+2 slashing\nRat,0,10,1 (1d4 - 1),1"
    rows, notes = read(sheet)
    assert rows["Rat"] == {"cr": 0, "ac": 10, "hp": 1, "hp_dice": "1d4 - 1", "damage": 1}
    stats = {"cr": 0.25, "ac": 15, "hp": 7, "hp_dice": "2d6", "damage": "1d6+2"}
    assert rows["Goblin"] == stats | {"cr_note": "50 XP", "ac_note": "leather", "damage_note": "slashing"}
    assert "D2: '7 (2d6)' gives two fields: hp 7, and hp_dice 2d6" in notes
    assert list(read("Level,Bonus\n1st,+2\n2nd-4th,+2\n5.,+3")[0]) == ["1", "2..4", "5"]


TWO_ROWS = [["Name", "Melee", "", "Ranged", "", "Cost"], ["", "hit", "damage", "hit", "range", ""]]
UNITS = [["Orc", 3, "d8", 5, 12, 6], ["Elf", 4, "d6", 2, 24, 9]]


@pytest.mark.parametrize(
    "content",
    [
        "".join(",".join(map(str, row)) + "\n" for row in TWO_ROWS + UNITS),
        ",Melee,,Ranged,,\nName,hit,damage,hit,range,cost\nOrc,3,d8,5,12,6\nElf,4,d6,2,24,9",
        "Unit,Melee,Melee,Ranged,Ranged,Cost\n,hit,damage,hit,range,\nOrc,3,d8,5,12,6\nElf,4,d6,2,24,9",
        workbook(TWO_ROWS + UNITS, merged("A1:A2", "B1:C1", "D1:E1", "F1:F2")),
    ],
    ids=range(4),
)
def test_a_header_of_two_rows(content):
    rows, notes = read(content)
    assert list(rows) == ["Orc", "Elf"]
    assert rows["Orc"] == {"melee_hit": 3, "damage": "d8", "ranged_hit": 5, "range": 12, "cost": 6}
    assert "read as one header" in notes


@pytest.mark.parametrize(
    ("cells", "fields", "note"),
    [
        (["+5", "3+", "4++", "−2", "07", "3.0", ""], [5, 3, 4, -2, 7, 3, None], ""),
        (["1/4", "0,25", "½", "1 1/2", "2"], [0.25, 0.25, 0.5, 1.5, 2], ""),
        (["D6+1", "2W6", "d3", "2"], ["D6+1", "2W6", "d3", 2], ""),
        (["✓", "✗", ""], [True, False, None], ""),
        (["x", "", "X"], [True, None, True], "taken for a tick"),
        (["2 handed", "1 action", "3 (rare)", "none"], ["2 handed", "1 action", "3 (rare)", "none"], ""),
        (["yes", "No", "TRUE"], [True, False, True], ""),
        (["Fire, cold", "No", "undead"], ["Fire, cold", "No", "undead"], ""),
        (["1,000", "12,500,000", "25"], [1000, 12_500_000, 25], ""),
        (["1.500", "2,5"], [1500, 2.5], ""),
        (["1,100", "25"], [1100, 25], "'1,100' is read as 1100. If that is wrong"),
        (['6"', "24”", "Melee"], [6, 24, "Melee"], "'Melee' is no number"),
        (["50%", "12,5 %"], [0.5, 0.125], "'50%' is read as 0.5"),
        (["5 gp", "2 sp"], ["5 gp", "2 sp"], "several units"),
        (["1-3", "2"], ["1-3", 2], "a formula would subtract"),
        (["20/60", "5"], ["20/60", 5], "looks like two numbers"),
        (["4-", "5-"], ["4-", "5-"], "the minus sign may mean"),
        (["1 or 2"], ["1 or 2"], "looks like two numbers"),
        (["(2)", "5"], ["(2)", 5], "write a minus sign"),
        (["12", "15 (shield)"], [12, 15], "B3: '15 (shield)' gives two fields"),
        (["1", "2", "45661"], [1, 2, 45661], "B4: '45661' is how a spreadsheet stores a date"),
        (["25", "1800", "41000"], [25, 1800, 41000], ""),
    ],
    ids=lambda value: value[0] if isinstance(value, list) and isinstance(value[0], str) else "",
)
def test_what_a_cell_means(cells, fields, note):
    found, notes = column(*cells)
    assert repr(found) == repr(fields)
    assert note in notes if note else not notes


def test_a_workbooks_percent_cells_and_decimals():
    def percent(sheet):
        sheet["B2"].number_format = "0%"

    rows, notes = read(workbook([["name", "crit", "weight"], ["Axe", 0.15, 1.125]], percent))
    assert (rows, notes) == ({"Axe": {"crit": 0.15, "weight": 1.125}}, "")


def test_rows_that_go_by_numbers():
    rows, notes = read("d100,Hazard,Damage\n01-40,Pit,d6\n41–99,Darts,2d4\n00,Boulder,4d10\n")
    assert (list(rows), notes) == (["01..40", "41..99", "100"], "")
    assert "no number finds the row '17+'" in read("Level,Hit\n1,2\n2-16,3\n17+,4\n")[1]


def test_average_may_be_a_difficulty():
    rows, notes = read("Difficulty,Dice\nEasy,1\nAverage,2\nHard,3\n")
    assert list(rows) == ["Easy", "Average", "Hard"]
    assert "'Average' is brought in" in notes


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Name,Goblin,Wolf\nHP,7,11\nArmour,14,13\n", "may lie on its side"),
        ("Weapon,Damage,,Armour,Save\nAxe,d8,,Mail,4\nBow,d6,,Plate,3\n", "D1: the columns after this gap"),
        ("CR,Monster name,HP\n1/4,Orc,7\n1/2,Elf,5\n", "A1: this column names the rows"),
        (CSV.replace("Lance", "Rare ones,,,,see below,\nLance"), "A4: the row 'Rare ones' has no stats"),
    ],
    ids=short,
)
def test_a_layout_that_may_be_meant_otherwise_is_pointed_out(content, note):
    assert note in read(content)[1]


def test_the_sheet_with_the_tables_name_is_chosen():
    def add(title):
        def change(sheet):
            other = sheet.parent.create_sheet(title)
            for row in ROWS:
                other.append(row)

        return workbook([["name", "save"], ["Guard", 3]], change)

    assert read(add("Weapons v2"))[0] == WEAPONS
    with pytest.raises(InputError, match="several sheets, and none is called 'weapons'"):
        read(add("Guns"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *(
            (CSV.replace("D6+1", date), f"E4: '{date}' may once have been 1/4")
            for date in ("4-Jan", "Jan-04", "01. Apr", "1/4/2025", "04.01.2025", "2025-01-04", "4-ม.ค.")
        ),
        (workbook([*ROWS, ["Club", datetime.date(2025, 1, 4)]]), "Sheet!B5: .* a date"),
        ("d6,Loot\n1-Mar,0\n4-Jun,5\n", "A2: the spreadsheet has made this a date"),
        (CSV.replace("D6+1", "#REF!"), "E4: this cell shows the error"),
        (CSV.replace("D6+1", "####"), "E4: the column was too narrow"),
        (CSV.replace("D6+1", "2²"), "E4: .* footnote"),
        (CSV.replace("Lance", "RIFLE"), "A4: 'RIFLE' is also in A2"),
        (CSV.replace("Pierce", "shots"), "D1: 'shots' gives the field shots, as B1 does"),
        (CSV.replace("Heavy gun", "Gun, heavy"), "G3: this cell lies beyond the header"),
        (CSV + ",6,,,,29\n", "A5: this row has no name"),
        (CSV + "\nArmour,Save,Weight\nMail,4+,3\n", "A6: this row looks like the header of another table"),
        ("Kind,Weapon,Cost\nMelee,Axe,1\n,Club,2\nRanged,Bow,3\n", "A1: .* give it the heading name"),
        (BODY, "A1: this row holds values, and no headings"),
        ("Club,1,3+,-,1,0\n" + CSV.replace("Weapon", "Name"), "A1: this row holds values, and stands above"),
        (CSV.splitlines()[0], "no row under the header"),
        ("Rifle\nLance\n", "no table of two or more columns"),
        (b"", "no table of two or more columns"),
        (STUDY, "looks like TOML"),
    ],
    ids=short,
)
def test_a_doubtful_sheet_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_limits():
    with pytest.raises(LimitError, match="rows in a data table"):
        read("name,x\n" + "a,1\n" * 10_001)
    with pytest.raises(LimitError, match="fields in a row"):
        read("name," + ",".join(f"x{at}" for at in range(501)) + "\na" + ",1" * 501)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weapons.csv").write_text(CSV, "utf-8")
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    return tmp_path


def test_it_updates_by_name_and_keeps_all_else(folder):
    with pytest.warns(ProbkitWarning, match="the study keeps rows that are not in this file: Club"):
        changes = import_roster("weapons.csv", "study.toml", into="war.weapons")
    rifle = "{ Shots = 2, cost_pts = 4, to_hit = 3, damage = 1 }"
    added = '"Heavy gun" = { shots = 3, to_hit = 4, pierce = -1, damage = 2, cost_pts = 13 }\n'
    assert (folder / "study.toml").read_text("utf-8") == STUDY.replace("{ Shots = 1, cost_pts = 4 }", rifle) + added
    assert list(changes.columns[:2]) == ["table", "row"]
    assert list(changes.iloc[0]) == ["war.weapons", "rifle", "updated", "shots", "1", "2"]
    assert changes.groupby("row").change.first().to_dict()["Lance"] == "unchanged"


def test_a_slip_in_the_tables_name_is_pointed_out():
    assert "weapons stays as it was" in with_stat_sheet(CSV.encode(), "sheet", STUDY, "war.weapon").notes[0]
    assert not with_stat_sheet(CSV.encode(), "sheet", STUDY, "war.guns").notes


def test_a_new_game_gets_a_table_to_start_from(folder, capsys):
    assert main(["import", "weapons.csv", "new.toml", "--into", "war.weapons"]) == 0
    assert "added      Rifle (war.weapons): shots 2, to_hit 3" in capsys.readouterr().out
    assert dict(load_study("new.toml").war.data.weapons) == WEAPONS
    assert main(["war", "weapons_list", "new.toml", "--format", "csv"]) == 0
    assert "Heavy gun,3" in capsys.readouterr().out


def test_the_manuals_example(folder, capsys):
    sheet, session = re.findall(r"```text\n(.*?)```", (ROOT / "docs/stat-sheets.md").read_text("utf-8"), re.DOTALL)
    command, output = session.split("\n", 1)
    (folder / "weapons.csv").write_text(sheet, "utf-8")
    assert main(command.split()[2:]) == 0
    assert capsys.readouterr().out == output


def test_the_tutorials_sheet_gives_its_data():
    page = (ROOT / "docs/stat-tables.md").read_text("utf-8")
    sheet, study = re.findall(r"```(?:text|toml)\n(.*?)```", page, re.DOTALL)
    assert read(sheet) == (tomllib.loads(study)["games"]["war"]["data"]["weapons"], "")


@pytest.mark.parametrize(
    ("into", "sheet", "message"),
    [
        ("weapons", CSV, "name your game and its table"),
        ("herz.weapons", CSV, "herz has no data tables"),
        ("war.weapons", CSV.replace("D6+1", "4-Jan"), "E4"),
        ("war.levels", "level,hit\n1-4,2\n4-9,3\n", "overlap at 4"),
        ("war.if", CSV, "would not be valid"),
    ],
    ids=range(5),
)
def test_a_failed_import_touches_nothing(folder, capsys, into, sheet, message):
    (folder / "weapons.csv").write_text(sheet, "utf-8")
    assert main(["import", "weapons.csv", "study.toml", "--into", into]) == 2
    assert message in capsys.readouterr().err
    assert (folder / "study.toml").read_text("utf-8") == STUDY


def test_rules_that_wait_for_two_sheets_take_one_after_the_other(folder):
    rules = '[games.war.rolls.hit]\ninputs = { gun = "guns", foe = "foes" }\nformula = "d6 + gun.aim >= foe.cover"\n'
    (folder / "war.toml").write_text(rules, "utf-8")
    (folder / "guns.csv").write_text("name,aim\nRifle,1\nPistol,0", "utf-8")
    (folder / "foes.csv").write_text("name,cover\nScout,5\nGuard,4", "utf-8")
    with pytest.raises(InputError, match="would not be valid"):
        import_roster("guns.csv", "war.toml", into="war.if")
    with pytest.raises(InputError, match="would not be valid"):
        import_roster("guns.csv", "war.toml", into="other.guns")
    with pytest.warns(ProbkitWarning, match="still needs work.*foes"):
        import_roster("guns.csv", "war.toml", into="war.guns")
    import_roster("foes.csv", "war.toml", into="war.foes")
    assert table("war hit", "war.toml")["chance"].tolist() == pytest.approx([3 / 6, 4 / 6, 2 / 6, 3 / 6])


def test_stat_blocks_side_by_side_are_pointed_out():
    assert "may lie on its side" in read("Stat,Orc,Elf\nStr,3,2\nDex,1,4")[1]
