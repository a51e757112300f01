"""Rows, fields and words in formulas. The means are worked out by hand."""

import math
import re
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning
from tests.support.running import probkit

pytestmark = pytest.mark.filterwarnings("error::probkit.ProbkitWarning")
FILES = Path(__file__).parents[2] / "data"
DATA = {
    "weapons": {
        "default": {"pierce": 0, "range": 12},
        "Rifle": {"cost": 4, "damage": "d6", "weight": 2.5, "d": 3, "w": 5, "loud": True, "pool": "3d2"},
        "Heavy gun": {"cost": 13, "damage": "2d6 + bonus", "pierce": 2, "loud": False, "note": "Big, and slow."},
        "Club": {"cost": 1, "damage": 2, "range": "melee", "roll": "1-6", "self": "weapons.Club.self + 1"},
    },
    "heroes": {
        "Ann": {"weapon": "rifle", "kind": "Undead", "might": 3, "wits": "d4", "arm": "weapons.Club"},
        "Bo": {"weapon": "Rifel", "kind": "elf", "might": 1, "wits": 7, "die": "d4"},
    },
    "tasks": {"1": {"skill": "might", "who": "Ann"}, "2..4": {"skill": "Wits", "who": "Bo"}, "6": {"skill": "luck"}},
}


def study(formula, **more):
    game = {"define": "worth(w) = 2 * w.cost", "rules": {"bonus": 1}, "data": DATA}
    return pk.Study(games={"g": game | {"rolls": {"t": {"formula": formula, **more}}}})


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ('weapons.rifle.COST + weapons["heavy gun"].cost + weapons.Heavy_gun.pierce', 19),
        ("weapons.Rifle.pierce", 0),
        ("foe = weapons.Rifle; foe.d + foe.w % 2", 4),
        ("worth(weapons.Club)", 2),
        ("weapons[heroes.Ann.weapon].cost", 4),
        ("heroes.Ann.arm.cost", 1),
        ("(if d2 == 1 then weapons.Rifle else weapons.Club).damage", Fraction(11, 4)),
        ('w = weapons.Club; if d2 == 1 then w = weapons["Heavy gun"]; w.damage', 5),
        ('weapons[if d2 == 1 then "Rifle" else "Club"].cost', Fraction(5, 2)),
        ("heroes.Ann[tasks[d4].skill]", Fraction(21, 8)),
        ("task = tasks[d4]; heroes[task.who][task.skill]", 6),
        ('tasks[heroes.Bo.die].skill == "wits"', Fraction(3, 4)),
        ("weapons.Rifle.damage == 0 + weapons.Rifle.damage", Fraction(1, 6)),
        ("once = weapons.Rifle.damage; abs(once - once)", 0),
        ("repeat(2, weapons.Rifle.damage) == 12", Fraction(1, 36)),
        ("count(weapons.Rifle.pool == 1 or weapons.Rifle.pool == 2)", 3),
        ("t = 0; for i in 1..4 do t = t + heroes[tasks[i].who].might; t", 6),
        ('heroes.Ann.kind == "UNDEAD" and heroes.Bo.kind != "undead" and heroes.Ann.kind != heroes.Bo.kind', 1),
        ('kind = heroes[tasks[d4].who].kind; kind == "elf"', Fraction(3, 4)),
        ('weapons.Rifle.range == "melee" or weapons.Rifle.range == weapons.Rifle.cost * 3', 1),
        ('weapons.Rifle.name == "rifle" and weapons.Rifle == "Rifle" and weapons.Rifle != weapons.Club', 1),
        ("weapons.Rifle.name == heroes.Ann.weapon", 1),
        ("weapons.Rifle.loud", 1),
        ("w = weapons.Rifle; if w.damage > 0 then w.damage else 0", 3.5),
        ("w = weapons.Rifle; rolled = w.damage; if rolled > 4 then rolled else w.damage", Fraction(25, 6)),
        ('w = if d2 == 1 then weapons.Club else weapons.Rifle; if w.range == "melee" then 0 else w.range + w.d', 7.5),
    ],
)
def test_mean(formula, mean):
    made = study(formula)
    assert pk.table("g t", made, fractions=True).iloc[0, -1] == mean
    assert pk.table("g t", made, simulate=4000, rng=1).iloc[0, 0] == pytest.approx(float(mean), rel=0.05, abs=0.02)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("wepons.Rifle.cost", "unknown name 'wepons'. Did you mean 'weapons'"),
        ("weapons.Rifel.cost", "weapons: unknown row 'Rifel'. Did you mean 'Rifle'"),
        ('weapons["Heavy"].cost', "Did you mean 'Heavy gun'"),
        ("weapons.Rifle.cots", "weapons: Rifle: unknown field 'cots'. Did you mean 'cost'"),
        ("weapons.Club.loud", "weapons: the row 'Club' has no field loud"),
        ("weapons.Club.loud", "default = { loud = false }"),
        ("weapons[heroes.Bo.weapon].cost", "heroes: Bo: weapon: weapons: unknown row 'Rifel'. Did you mean 'Rifle'"),
        ("weapons.Rifle.weight", "weapons: Rifle: weight: 2.5 is a decimal"),
        ("weapons.Club.range + 1", "weapons: Club: range: 'melee' serves here as a number"),
        ("weapons.Club.roll", "weapons: Club: roll: '1-6' serves here as a number or dice, and cannot be read so: it"),
        ("weapons.Club.self", "weapons: Club: self: "),
        ("tasks[d6].name == '1'", "tasks: no row has the number 5"),
        ("heroes.Ann[tasks[6].skill]", "heroes: Ann: unknown field 'luck'"),
        ("heroes[tasks[d{1, 6}].who].might", "tasks: the row '6' has no field who"),
        ("weapons[1].cost", "no row goes by a number"),
        ("weapons.Rifle + 1", "Read a field, as in weapons.Rifle."),
        ("count(weapons)", "a whole data table"),
        ("heroes.Ann.weapon.cost", "write weapons[heroes.Ann.weapon]"),
        ("heroes.Ann[3]", "a word belongs here"),
        ("bonus.cost", "bonus is a number here"),
        ("weapons.Rifle.name + 1", "this is a word"),
        ('weapons.Rifle.cost == "four"', "a word in quotes is no number"),
        ("weapons.Rifle.cost = 3; 1", "cannot change data"),
        ("weapons.Heavy gun.cost", "goes in square brackets"),
        ("weapons.Very heavy gun.cost", "goes in square brackets"),
        ("weapons.Rifle.to hit", "write weapons.Rifle.to_hit"),
        ("weapons.cost", 'cost is a field, so say of which row: weapons["Rifle"].cost'),
        ("task = tasks[1]; task + 1", 'write the input as task = "1..6", and the row as tasks[task]'),
        ("t = 0; for w in weapons do t = t + w.cost; t", 'write inputs = { w = "weapons" }'),
        ("t = 0\nfor i in 1..2 do t = t + 1\nend\nt", "'end' is not needed"),
        ('heroes.Ann.kind in ("elf", "undead")', "Test each word"),
        ("weapons.Rifle.damage()", "leave out the brackets"),
        ("Rifle.cost", "For the row, write weapons.Rifle."),
        ("heroes.Bo.kind == elf", 'A word goes in quotes: "elf"'),
        ("d(weapons.Rifle.damage)", "holds a die"),
    ],
)
def test_refused(formula, message):
    with pytest.raises(InputError, match=re.escape(message)):
        pk.table("g t", study(formula))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('heroes.Ann.kind == "undaed"', "no row has 'undaed' as its kind.*Did you mean 'Undead'"),
        ('weapons.Rifle.name == "Rifel"', "no row is called 'Rifel'"),
        ("count(weapons.Rifle.d * d6 >= 4)", "this multiplies one die"),
        ("count(d6 * 3 >= 4)", "this multiplies one die"),
        ("weapons.Rifle.pool >= 2", "this compares the total"),
        ("w = weapons.Club; if w.damage >= 3 then 3 else w.damage", "column 48: w.damage can hold dice, and rolls"),
        ("w = weapons.Rifle; hp = 4; if w.damage < hp then hp = hp - w.damage; hp", "not the roll that was tested"),
        ("t = 0; for i in 3..1 do t = t + i; t", "never runs. Write 1..3"),
    ],
)
def test_warned(formula, message):
    with pytest.warns(ProbkitWarning, match=message):
        pk.table("g t", study(formula))


def test_an_input_may_list_rows_fields_and_words_by_name():
    inputs = {"hero": ["Ann", "bo"], "skill": ["might", "Wits"], "foe": ["elf"], "more": ["bonus"]}
    found = pk.table("g t", study("hero[skill] + 10 * (hero.kind == foe) + more", inputs=inputs))
    assert found["mean"].tolist() == [4, 3.5, 12, 18]


def test_names_as_they_stand_in_rulebooks():
    guns = {"Will-o'-Wisp": {"hit": "3+"}, "Sword +1": {"hit": 4}, "Mk. II (long)": {"hit": 5}, "Max": {"hit": 6}}
    roll = {"inputs": {"gun": list(guns), "bonus": [0, 2]}, "formula": "gun.hit + bonus"}
    made = pk.Study(games={"g": {"data": {"guns": guns}, "rolls": {"t": roll}}})
    assert pk.table("g t", made, bonus=0)["mean"].tolist() == [3, 4, 5, 6]
    assert pk.table("g t", made, rules="guns.Mk. II (long).hit=2+", bonus=0)["mean"].tolist() == [3, 4, 2, 6]
    assert pk.table("g t", made, average=["gun,bonus"])["mean"].tolist() == [5.5]


@pytest.mark.parametrize(
    ("keys", "inputs", "message"),
    [
        ({}, {"hero": "hero"}, "no data table or row is called 'hero'. Did you mean 'heroes'?"),
        ({}, {"weapon": ["Club", "Rifl"]}, "Did you mean 'Rifle'?"),
        ({}, {"weapons": "weapons"}, 'Rename the input, as in row = "weapons".'),
        ({"weapons": 3}, {"weapon": "weapons"}, "'weapons' is also the name of a rule. Rename one."),
    ],
)
def test_a_slip_in_the_inputs_gets_one_message(keys, inputs, message):
    roll = {"inputs": inputs, "formula": f"{next(iter(inputs))}.cost"}
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        pk.Study(games={"g": {"rules": keys, "data": DATA, "rolls": {"t": roll}}})
    assert len(caught.value.problems) == 1


def test_dice_in_a_later_row_count_too():
    data = {"guns": {"Club": {"harm": 2}, "Bow": {"harm": "d6"}, "Wand": {"harm": "spell"}}}
    outcomes = {"miss": "otherwise", "weak": "gun.harm >= 3", "strong": "gun.harm >= 6"}

    def game(**roll):
        rolls = {"t": {"inputs": {"gun": "guns"}, **roll}}
        return pk.Study(games={"g": {"rules": {"spell": "d8"}, "data": data, "rolls": rolls}})

    with pytest.raises(InputError, match="weak, strong each roll dice of their own"):
        game(outcomes=outcomes)
    with pytest.warns(ProbkitWarning, match="guns: Wand: harm: column 1: spell holds one roll"):
        pk.table("g t", game(formula="repeat(2, gun.harm)"))


def test_solve_finds_the_value_of_a_field(tmp_path):
    file = tmp_path / "study.toml"
    rolls = '[games.g.rolls.t]\ninputs = { Foe = "foes" }\nformula = "d20 + guns.Bow.hit >= foe.armour"\n'
    file.write_text(f"[games.g.data]\nguns.Bow.hit = 1\nfoes.Orc.armour = 13\nfoes.Elf.armour = 15\n{rolls}")
    ran = probkit(f"g solve {file} --chance 60% --vary guns.Bow.hit=0..9 --format csv")
    assert [line.split(",")[:2] for line in ran.out.split()[1:]] == [["4", "Orc"], ["6", "Elf"]]
    ran = probkit(f"g solve {file} --chance 40% --along foe --simulate 2000 --seed 1 --format csv")
    assert "chance_low" in ran.out and ran.out.count("above") == ran.out.count("below") == 1


def test_a_process_reads_rows_and_loops_over_its_state():
    process = {
        "inputs": {"weapon": "weapons"},
        "start": {"shots": "weapon.cost % 3 + 1", "dealt": 0},
        "step": "for shot in 1..shots do (dealt = dealt + weapon.damage); shots = shots - 1",
        "until": "shots == 0",
        "show": {"harm": "dealt"},
    }
    made = pk.Study(games={"g": {"rules": {"bonus": 1}, "data": DATA, "processes": {"t": process}}})
    assert pk.table("g t", made, fractions=True)["harm"].tolist() == [Fraction(21, 2), 24, 6]
    assert pk.table("g t", made, simulate=4000, rng=1)["harm"].tolist() == pytest.approx([10.5, 24, 6], rel=0.02)


@pytest.mark.parametrize("table", ["volley", "classes"])
@pytest.mark.parametrize("fractions", [False, True])
def test_the_armoury_has_the_reference_figures(table, fractions):
    expected = pd.read_csv(FILES / "reference" / f"armoury-{table}.csv")
    found = pk.table(f"armoury {table}", pk.load_study(FILES / "armoury.toml"), fractions=fractions)
    assert list(found.columns) == list(expected.columns)
    assert found.iloc[:, :2].to_numpy().tolist() == expected.iloc[:, :2].to_numpy().tolist()
    assert found.iloc[:, 2:].to_numpy(float) == pytest.approx(expected.iloc[:, 2:].to_numpy(float), abs=1e-10)


def test_a_released_study_keeps_the_later_words_as_its_own_names():
    """These figures come from the release before loops and data."""
    made = pk.load_study(FILES / "later-words.toml")
    row = pk.table("levers sort", made, sort=2, average=1, fractions=True).iloc[0]
    assert row.tolist() == [2, 1, 4, Fraction(193, 12), Fraction(305, 576)]
    assert pk.table("playtest for", made).iloc[0].tolist() == pytest.approx([7.5, 0.9375, 3])
    assert pk.table("anydice data", made)["mean"][0] == pytest.approx(3.5)


def _blows(inputs, test):
    data = {
        "weapons": {"Axe": {"damage": "d8", "dice": 1}, "Flail": {"damage": "2d4", "dice": 2}},
        "foes": {"Troll": {"hide": 9}, "Knight": {"hide": 7}, "Rat": {"hide": 3}},
    }
    return pk.Study(games={"g": {"data": data, "rolls": {"t": {"inputs": inputs, "formula": test}}}})


@pytest.mark.parametrize(
    ("inputs", "test"),
    [
        ({"weapon": "weapons"}, "weapon.damage >= 3"),
        ({"weapon": "weapons", "foe": "foes"}, "weapon.damage >= foe.hide + 1"),
        ({"foe": "foes"}, "2d6 >= foe.hide"),
        ({"damage": {"axe": "d8", "flail": "2d4"}}, "damage >= 3"),
        ({"need": [9, 5]}, "roll = 2d6; roll >= need"),
    ],
)
def test_a_test_that_compares_the_total_is_pointed_out_whichever_row_shows_it(inputs, test):
    with pytest.warns(ProbkitWarning, match="this compares the total") as caught:
        _blows(inputs, test)
    assert len(caught) == 1


@pytest.mark.parametrize("test", ["weapon.damage >= foe.hide + 2", "roll = (weapon.dice)d6; roll >= 2 * foe.hide + 1"])
def test_a_total_that_no_die_could_reach_in_any_row_gets_no_warning(test):
    assert len(pk.table("g t", _blows({"weapon": "weapons", "foe": "foes"}, test))) == 6


@pytest.mark.parametrize("values", [[False, True], {"no": 0, "yes": 1}])
@pytest.mark.parametrize(("typed", "chance"), [("yes", 0.5), ("WAHR", 0.5), (True, 0.5), ("No", 0.25), ("false", 0.25)])
def test_an_input_that_holds_or_not_takes_the_words_of_a_sheet(values, typed, chance):
    assert pk.table("g t", _blows({"cover": values}, "d4 + cover >= 4"), cover=typed)["chance"].tolist() == [chance]


def test_a_word_that_merely_looks_like_a_table_is_told_to_take_a_number():
    with pytest.raises(InputError, match=re.escape("'foes'? A word of your own needs a number, as in { yes = 1 }.")):
        _blows({"cover": ["no", "yes"]}, "d4 + cover")


def test_a_loop_may_move_from_row_to_row_many_times():
    """Each of 40 coins moves one rank on, round a ring of three."""
    ranks = {"A": {"next": "B", "worth": 1}, "B": {"next": "C", "worth": 2}, "C": {"next": "A", "worth": 4}}
    formula = "rank = first\nfor flip in 1..40 do (if d2 == 1 then rank = ranks[rank.next])"
    roll = {"inputs": {"first": "ranks"}, "formula": formula, "show": {"mean_worth": "rank.worth"}}
    study = pk.Study(games={"g": {"data": {"ranks": ranks}, "rolls": {"climb": roll}}})

    def mean(start):
        return sum(Fraction(math.comb(40, heads), 2**40) * 2 ** ((start + heads) % 3) for heads in range(41))

    assert pk.table("g climb", study, fractions=True).mean_worth.tolist() == [mean(start) for start in range(3)]
    dearer = pk.table("g climb", study, fractions=True, rules="ranks.C.worth=5").mean_worth
    assert all(new > mean(start) for start, new in enumerate(dearer))
