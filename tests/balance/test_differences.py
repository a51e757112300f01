"""Naming what two studies say differently."""

import pytest

from probkit import Game, Study, compare, d, load_study, qin
from probkit.balance.differences import differences
from probkit.language import Words
from tests.support.running import DATA, EXAMPLE, probkit

EMBERS = (DATA / "own-game.toml").read_text(encoding="utf-8")
SKIRMISH = (DATA / "skirmish.toml").read_text(encoding="utf-8")
SHOP = """
[games.shop.data.weapons]
default = { bonus = 0 }
"Long sword" = { cost = 4 }
Axe = { cost = 3, bonus = 1 }
[games.shop.rolls.hit]
formula = "d20 >= 12"
"""


def differing(folder, text, old, new):
    assert old in text
    (folder / "old.toml").write_text(text, encoding="utf-8")
    (folder / "new.toml").write_text(text.replace(old, new), encoding="utf-8")
    return [
        one.in_words(Words()) for one in differences(load_study(folder / "old.toml"), load_study(folder / "new.toml"))
    ]


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        (EMBERS, "hit_from = 5", "hit_from = 4", "Changed hit_from: 5 → 4"),
        (EMBERS, "hit_from = 5", "hit_from = 5\nluck = true", "Added luck: true"),
        (EMBERS, '"2..6"', '"2..4"', "Changed rolls.action.inputs.rating: [2,3,4,5,6] → [2,3,4]"),
        (EMBERS, 'sword = "2d6", ', "", "Removed rolls.damage.inputs.weapon.sword: 2d6"),
        (EMBERS, '"potions > 0"', '"hero < 9"', "Changed processes.duel.choices.drink.when: potions > 0 → hero < 9"),
        (EMBERS, "(rating)d6", "3d6", "Changed rolls.action.formula (line 1): first = (rating)d6 → first = 3d6"),
        (EMBERS, "59%", "50%", "Changed targets.“The ogre is a fair fight”.between: [0.59,0.61] → [0.5,0.61]"),
        (
            EMBERS,
            'weak = "hits >= 1", strong = "hits >= 2"',
            'strong = "hits >= 2", weak = "hits >= 1"',
            "Changed rolls.action.outcomes (their order): miss, weak, strong, blaze → miss, strong, weak, blaze",
        ),
        (SKIRMISH, "Goblin = 2 }", "Goblin = 3 }", "Changed encounters.ford.sides.raiders.Goblin: 2 → 3"),
        (
            SKIRMISH,
            '"fallen"',
            '"allies"',
            "Changed encounters.(duel, ford, ambush, lair).actions.heal.target.among: fallen → allies",
        ),
        (SHOP, "cost = 4", "cost = 4, bonus = 2", "Changed weapons.Long_sword.bonus: 0 → 2"),
        (SHOP, "bonus = 0", "bonus = -1", "Changed weapons.default.bonus: 0 → -1"),
        (SHOP, "Axe = { cost = 3, bonus = 1 }", "", "Removed weapons.Axe: cost = 3; bonus = 1"),
    ],
    ids=lambda value: value if value.startswith(("Changed", "Added", "Removed")) else "",
)
def test_one_edit_is_one_difference(tmp_path, text, old, new, expected):
    assert differing(tmp_path, text, old, new) == [expected]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (EMBERS, '"d8 + 1"', '"d8+1"'),
        (EMBERS, "first = (rating)d6\n", "\n  first=(rating)d6\n\n"),
        (EMBERS, '"2..6"', "[2, 3, 4, 5, 6]"),
        (SHOP, "cost = 4", "bonus = 0, cost = 4"),
    ],
    ids=["spaces", "lines", "range", "default"],
)
def test_another_spelling_is_no_difference(tmp_path, text, old, new):
    assert differing(tmp_path, text, old, new) == []


def test_characters_are_matched_by_name():
    ann = qin.Character("Ann", aspects={"water": 3})
    before = Study(qin={"characters": [qin.Character("Bo", aspects={"fire": 2}), ann]})
    after = Study(qin={"characters": [ann.replace(aspects={"water": 4})], "rules": {"tie": "fails"}})
    found = {one.name: (one.before, one.after) for one in differences(before, after)}
    assert found == {
        "tie": ("succeeds", "fails"),
        "characters.Ann.aspects.water": ("3", "4"),
        "characters.Bo": ("aspects.fire = 2", ""),
    }


def test_compare_names_what_differs():
    ran = probkit(f"compare {EXAMPLE} --game herz --rule close_gap=3 --rule tie=fails")
    assert ran.out.endswith("\nChanged close_gap: 4 → 3\n")
    assert "Geändert, close_gap: 4 → 3" in probkit(f"compare {EXAMPLE} --rule close_gap=3 --lang de").out
    assert compare(EXAMPLE, EXAMPLE).attrs["probkit"]["notes"] == ["No rule, field or formula differs."]


def test_python_code_is_never_said_to_be_the_same():
    def study(sides):
        game = Game("duel")

        @game.table()
        def attack():
            return d(sides) >= 4

        return Study(games=[game])

    [note] = compare(study(6), study(8)).attrs["probkit"]["notes"]
    assert note.startswith("The Python code of duel is not compared")
