"""Data tables in a study: how they are read, and how their fields are changed by name."""

import cloudpickle
import pytest

import probkit as pk
from probkit import InputError
from probkit.study.data import data_in
from probkit.study.overrides import changed_records, with_rules

WEAPONS = {"default": {"pierce": 0}, "Rifle": {"cost": 4}, "Heavy gun": {"cost": 13, "pierce": 1, "Range (m)": 1.5}}
LEVELS = {"1..4": {"hit": 5}, "5": {"hit": 7}, "-2..-1": {"hit": 0}}


def study(inputs=None, **data):
    roll = {"inputs": inputs or {}, "formula": "d6"}
    return pk.Study(games={"g": {"data": data or {"weapons": WEAPONS, "levels": LEVELS}, "rolls": {"t": roll}}})


@pytest.mark.parametrize(
    ("rule", "row", "field", "value", "said"),
    [
        ("weapons.Rifle.cost=5", "Rifle", "cost", 5, "weapons.Rifle.cost=5"),
        ("g.WEAPONS.heavy_gun.cost=0,25", "Heavy gun", "cost", 0.25, "weapons.Heavy_gun.cost=0.25"),
        ('weapons."Heavy gun".pierce=d3 + 1', "Heavy gun", "pierce", "d3 + 1", "weapons.Heavy_gun.pierce=d3 + 1"),
        ("weapons.Rifle.pierce=2", "Rifle", "pierce", 2, "weapons.Rifle.pierce=2"),
        ("weapons.default.pierce=3", "Rifle", "pierce", 3, "weapons.default.pierce=3"),
        ("weapons.all.cost=9", "Heavy gun", "cost", 9, "weapons.all.cost=9"),
        ("levels.1..4.hit=6", "1..4", "hit", 6, "levels.'1..4'.hit=6"),
        ("levels.'1..4'.hit=true", "1..4", "hit", True, "levels.'1..4'.hit=true"),
    ],
)
def test_a_field_is_changed_by_name(rule, row, field, value, said):
    before = study()
    after = with_rules(before, rule)
    assert data_in(after.g)[said.split(".")[0]].field(row, field) == value
    assert changed_records(after, "g", before) == [said]
    assert before == study() != after


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("wepons.Rifle.cost=5", "Did you mean 'weapons'"),
        ("weapons.Rifel.cost=5", "Did you mean 'Rifle'"),
        ("weapons.Rifle.cots=5", "Did you mean 'cost'"),
        ("weapons.Rifle=5", "weapons.ROW.FIELD"),
        ("Rifle.cost=5", "as in weapons.Rifle.cost"),
        ("cost=5", "as in weapons.all.cost"),
    ],
)
def test_a_wrong_name_says_the_right_one(rule, message):
    with pytest.raises(InputError, match=message):
        with_rules(study(), rule)


def test_a_row_goes_by_its_numbers():
    levels = data_in(study().g)["levels"]
    assert [levels.row_numbered(number) for number in (-2, 1, 4, 5)] == ["-2..-1", "1..4", "1..4", "5"]
    with pytest.raises(InputError, match="no row has the number 0"):
        levels.row_numbered(0)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"1..5": {}, "5..9": {}}, "overlap at 5"),
        ({"9..5": {}}, "runs backwards"),
        ({"Axe": {}, "axe": {}}, "given twice"),
        ({"Axe": 3}, "Axe: a row lists its fields in braces"),
        ({"Axe": {"cost": [1, 2]}}, "Axe: cost: a field holds"),
        ({"default": {"cost": 1}}, "has no row"),
        ([{"name": "Axe"}], "one heading"),
        (dict.fromkeys(map(str, range(10_001)), ()), "rows in a data table"),
    ],
)
def test_a_faulty_table_is_refused(rows, message):
    with pytest.raises(InputError, match=f"data: things: .*{message}"):
        study(things=rows)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ("weapons", ["Rifle", "Heavy gun"]),
        (['weapons["heavy gun"]', "weapons.rifle"], ["Heavy gun", "Rifle"]),
        ({"cheap": "weapons.Rifle"}, ["cheap"]),
        ("levels", ["1..4", "5", "-2..-1"]),
    ],
)
def test_an_input_has_a_row_for_each_row_of_data(values, labels):
    made = cloudpickle.loads(cloudpickle.dumps(study({"thing": values})))
    assert pk.table("g t", made)["thing"].tolist() == labels
    assert pk.table("g t", made, thing=labels[0])["thing"].tolist() == labels[:1]


def test_an_input_with_an_unknown_row_suggests_the_nearest():
    with pytest.raises(InputError, match=r"inputs: thing: weapons: unknown row 'Rifel'\. Did you mean 'Rifle'"):
        study({"thing": ["weapons.Rifel"]})
