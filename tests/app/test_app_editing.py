"""Renaming, the data grid and the draft, without a browser. Each expected text is written out by hand."""

import pytest

import probkit as pk
from probkit.app.model.data_tables import DataGrid, block_in
from probkit.app.model.draft import ChangedOnDisk, Draft
from probkit.app.model.renaming import renamed
from probkit.study.editing import order_keys, rename_keys, value_at
from probkit.study.syntax import parsed
from tests.support.browsing import STUDY
from tests.support.running import ROOT

ADVENTURE = (ROOT / "tests" / "data" / "adventures" / "adventure.toml").read_text(encoding="utf-8")
SKIRMISH = (ROOT / "tests" / "data" / "skirmish.toml").read_text(encoding="utf-8")
FOES = """\
[games.g.data.foes]
default = { armour = 10 }
Wolf    = { health = 11, hit = 4 }  # fast
Ogre    = { health = 45, hit = 6, armour = 12 }
Bat     = { health = 2, hit = 1 }
"""
PATH = ("games", "g", "data", "foes")


def grid(text=FOES):
    return DataGrid(text, PATH, value_at(text, PATH))


def test_a_rule_is_renamed_in_formulas_but_not_in_comments_or_other_words():
    text = STUDY.replace('"result = 2d6 + bonus"', '"goals = 2d6; result = goals + bonus  # beat the goal"')
    expected = text.replace("goal = 8", "to_beat = 8").replace('>= goal"', '>= to_beat"')
    assert renamed(text, (), ("games", "dawn", "rules", "goal"), "to beat") == expected


def test_an_outcome_an_input_a_table_and_a_game_are_renamed_in_targets():
    text = 'intended = ["dawn.check.flat", "dawn.checkers.flat"]\n' + STUDY
    check = "games", "dawn", "rolls", "check"
    expected = text.replace('"otherwise", hit', '"otherwise", blow').replace('column = "hit"', 'column = "blow"')
    assert renamed(text, (), (*check, "outcomes", "hit"), "blow") == expected
    assert renamed(text, (), (*check, "inputs", "bonus"), "skill") == text.replace("bonus", "skill")
    expected = text.replace("rolls.check", "rolls.test").replace("dawn check", "dawn test").replace(".check.", ".test.")
    assert renamed(text, (), check, "test") == expected
    assert renamed(text, (), check[:2], "dusk") == text.replace("dawn", "dusk").replace("at dusk", "at dawn")


def test_a_character_is_renamed_wherever_a_scene_names_them():
    characters = [one["name"] for one in value_at(ADVENTURE, ["herz", "characters"])]
    for position, name in enumerate(characters):
        after = renamed(ADVENTURE, (), ("herz", "characters", position, "name"), "Zed")
        code, expected = ([line.partition("#")[0] for line in text.splitlines()] for text in (after, ADVENTURE))
        assert code == [line.replace(f'"{name}"', '"Zed"').replace(f"{name} =", "Zed =") for line in expected]


@pytest.mark.parametrize(
    ("path", "new", "refusal"),
    [
        (("rules", "goal"), "result", "for something else"),
        (("rules", "goal"), "d6", "reads as dice"),
        (("rolls", "check", "outcomes", "hit"), "Miss", "already"),
        (("rolls", "check"), "burst", "already"),
    ],
)
def test_a_name_that_would_change_the_meaning_is_refused(path, new, refusal):
    with pytest.raises(pk.InputError, match=refusal):
        renamed(STUDY, (), ("games", "dawn", *path), new)


@pytest.mark.parametrize(
    ("path", "new", "replacements"),
    [
        (("data", "monsters", "goblin"), "Cave imp", {"Goblin": '"Cave imp"'}),
        (("data", "heroes", "mage"), "Witch", {"Mage": "Witch"}),
        (("data", "monsters", 0, "hit"), "aim", {"hit": "aim"}),
        (("data", "monsters"), "beasts", {"monsters]": "beasts]", '"monsters"': '"beasts"'}),
        (("encounters", "duel", "start", "hp"), "life", {" hp =": " life =", ".hp": ".life"}),
        (
            ("encounters", "duel", "sides", "party"),
            "band",
            {"party =": "band =", '"party"': '"band"', "(party": "(band"},
        ),
        (("encounters", "ambush", "inputs", "goblins"), "n", {"goblins =": "n =", '"goblins"': '"n"'}),
        (("encounters", "duel", "inputs", "foe"), "beast", {"foe": "beast"}),
        (
            ("encounters", "ambush"),
            "trap",
            {".ambush": ".trap", '"ambush"': '"trap"', "skirmish ambush": "skirmish trap"},
        ),
    ],
)
def test_a_name_is_followed_through_encounters(path, new, replacements):
    expected = SKIRMISH
    for old, replacement in replacements.items():
        expected = expected.replace(old, replacement)
    assert renamed(SKIRMISH, (), ("games", "skirmish", *path), new) == expected


def test_a_row_is_followed_into_formulas_cells_inputs_and_targets():
    text = """
[games.g.data.arms]
Axe = { damage = 3, lore = "Axe" }
[games.g.data.folk]
Ada = { weapon = "axe" }
[games.g.rolls.r]
inputs = { arm = ["arms.Axe"] }
show = { a = 'd6 > arms.Axe.damage + arms[folk.Ada.weapon].damage and arm.name == "axe"' }
[[targets]]
name = "Axe"
table = "g r"
where = { arm = "Axe" }
column = "a"
between = [0, 1]
"""
    expected = (
        text.replace("Axe = {", '"Axe (big)" = {')
        .replace('"axe"', '"Axe (big)"')
        .replace('arms.Axe"', 'arms.Axe (big)"')
    )
    expected = expected.replace("arms.Axe.", 'arms["Axe (big)"].').replace('arm = "Axe"', 'arm = "Axe (big)"')
    assert parsed(renamed(text, (), ("games", "g", "data", "arms", "axe"), "Axe (big)")) == parsed(expected)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("for n in 1..goal do x = Goal × 2", "for n in 1..aim do x = aim × 2"),
        ("foe.goal + goalie + goaĺ + (goal", "foe.goal + goalie + goaĺ + (aim"),
        ("kind == “goal” and goal  # the goal", "kind == “goal” and aim  # the goal"),
    ],
)
def test_a_formula_is_taken_apart_as_the_parser_does_even_if_it_is_at_fault(before, after):
    text = '[games.g]\nrules = {{ {} = 3 }}\nrolls.r.formula = "{}"\n'
    assert renamed(text.format("goal", before), (), ("games", "g", "rules", "goal"), "aim") == text.format("aim", after)


def test_a_row_whose_name_another_table_has_too_is_followed_where_it_is_picked():
    text = """
[games.g.data]
arms = { Axe = { cost = 3 } }
tools = { Axe = { cost = 1 } }
[games.g.rolls.r]
formula = "d6 > arms.Axe.cost + tools.Axe.cost"
"""
    expected = text.replace("arms = { Axe", "arms = { Mace").replace("arms.Axe", "arms.Mace")
    assert renamed(text, (), ("games", "g", "data", "arms", "axe"), "Mace") == expected


def test_keys_are_renamed_and_ordered_however_they_are_written():
    text = "[a.x]  # first\nn = 1\n[a.x.deep]\nm.k = 2\n\n# about y\n[a.y]\nn = 3\n"
    assert rename_keys(text, {("a", "x"): "z z", ("a", "x", "deep", "m"): "p"}) == (
        '[a."z z"]  # first\nn = 1\n[a."z z".deep]\np.k = 2\n\n# about y\n[a.y]\nn = 3\n'
    )
    ordered = order_keys(text, {("a",): ["y", "x"]})
    assert list(value_at(ordered, ["a"])) == ["y", "x"]
    assert ordered.startswith("# about y\n[a.y]\nn = 3\n")


def test_the_grid_shows_each_cell_and_the_defaults():
    assert grid().for_page() == {
        "fields": ["health", "hit", "armour"],
        "rows": [["default", "", "", "10"], ["Wolf", "11", "4", ""], ["Ogre", "45", "6", "12"], ["Bat", "2", "1", ""]],
        "defaults": ["", "", "", "10"],
    }


def test_a_block_is_read_as_a_sheet_is_and_changes_only_its_cells():
    filled = grid().with_cells("Wolf", "hit", block_in("+5\t1/2\r\nD6+1\t-\r\n"))
    assert filled.text == FOES.replace("hit = 4", "hit = 5, armour = 0.5").replace("6, armour = 12", '"D6+1"')
    named = grid().with_named_rows(block_in('bat\t3\n"Orc, big"\t15\t5\n'))
    assert named.text == FOES.replace("= 2,", "= 3,") + '"Orc, big" = { health = 15, hit = 5 }\n'
    for pasted, refusal in (("1\n2\n3\n4", "4 rows, and 3"), ("1\t2\t3", "3 fields, and 2"), ("1-Apr\n4", "a date")):
        with pytest.raises(pk.InputError, match=refusal):
            grid().with_cells("Wolf", "hit", block_in(pasted))


def test_rows_and_fields_are_added_sorted_and_removed():
    head, default, wolf, ogre, bat = FOES.splitlines(keepends=True)
    assert grid().sorted_by("health") == head + default + bat + wolf + ogre
    assert grid(grid().sorted_by("health")).sorted_by("health") == head + default + ogre + wolf + bat
    assert grid().sorted_by(None) == head + default + bat + ogre + wolf
    assert grid().with_row("Wolf") == FOES + '"Wolf 2" = { health = 11, hit = 4 }\n'
    assert grid().without_row("Ogre") == FOES.replace(ogre, "")
    assert grid().with_field("Max. speed") == FOES.replace(" }", ", max_speed = 0 }")
    assert grid(grid().with_field("speed")).without_field("speed") == FOES
    assert "Ogre    = { hit = 6, armour = 12, health = 45 }" in grid().with_fields_in_order(["hit", "armour", "health"])


def test_undoing_a_load_does_not_let_save_overwrite_the_outside_edit(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text("# mine")
    draft = Draft.open(str(file), "")
    file.write_text("# theirs")
    draft.load_from_disk()
    draft.undo()
    with pytest.raises(ChangedOnDisk):
        draft.save()
    assert (draft.text, file.read_text()) == ("# mine", "# theirs")


def test_only_studies_in_the_two_folders_are_at_hand(tmp_path, monkeypatch):
    for name in ("here/a.toml", "here/deeper/b.toml", "there/c.toml", "there/D.TOML", "elsewhere/e.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(STUDY)
    (tmp_path / "here/broken.toml").write_text("title = ")
    (tmp_path / "here/pyproject.toml").write_text("[project]")
    (tmp_path / "here/link.toml").symlink_to(tmp_path / "elsewhere/e.toml")
    monkeypatch.chdir(tmp_path / "here")
    draft = Draft.open("../there/c.toml", "")
    assert [file.name for file in draft.studies_at_hand()] == ["a.toml", "broken.toml", "c.toml", "D.TOML"]
    for name in ("elsewhere/e.toml", "here/link.toml"):
        with pytest.raises(pk.InputError):
            draft.switch_to(tmp_path / name)
    draft.take_upload(STUDY.encode(), "a.toml")
    assert draft.home.file == tmp_path / "here/a.toml"
    draft.take_upload(b"# another", "a.toml")
    assert draft.home.file is None
