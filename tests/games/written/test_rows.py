"""One plan for many rows, and rows that are worked out again only after a change that they read."""

from fractions import Fraction
from pathlib import Path

import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning
from probkit.games.written.rolls import RollFormulas
from probkit.study.tables import Query

ARMOURY = Path(__file__).parents[2] / "data" / "armoury.toml"


def roll(formula, inputs, **game):
    return pk.Study(games={"g": {"rolls": {"t": {"formula": formula, "inputs": inputs}}, **game}})


@pytest.fixture(scope="module")
def armoury():
    return pk.load_study(ARMOURY)


@pytest.fixture
def plans(monkeypatch):
    """For each plan that is made, how many rows it serves."""
    made = []
    row, exact_rows = RollFormulas.row, RollFormulas.exact_rows
    monkeypatch.setattr(RollFormulas, "row", lambda *given: made.append(1) or row(*given))
    monkeypatch.setattr(RollFormulas, "exact_rows", lambda *given: made.append(given[3]) or exact_rows(*given))
    return made


def test_a_table_is_planned_once(plans):
    found = pk.table("g t", roll("d20 + a >= b", {"a": "0..9", "b": "5..30"}), fractions=True)
    assert plans == [260]
    assert found["chance"].tolist() == [
        Fraction(min(max(21 + a - b, 0), 20), 20) for a in range(10) for b in range(5, 31)
    ]


def test_inputs_that_are_dice_or_tests_get_a_plan_each(plans):
    found = pk.table("g t", roll("die * (1 + twice) + a", {"a": "1..3", "die": ["d4", "d6"], "twice": [False, True]}))
    assert plans == [3] * 4
    assert found["mean"].tolist() == pytest.approx([a + mean for a in (1, 2, 3) for mean in (2.5, 5, 3.5, 7)])


def test_an_error_names_the_row_at_fault():
    with pytest.raises(InputError, match=r"\(a=7\): column \d+: this can be 0"):
        pk.table("g t", roll("12 // (d6 + 6 - a)", {"a": "1..7"}))


def test_rows_that_need_a_plan_of_their_own_get_one():
    assert pk.table("g t", roll("(d6!) >= a", {"a": "6..8"}), fractions=True)["chance"].tolist() == [
        Fraction(1, 6),
        Fraction(1, 6),
        Fraction(5, 36),
    ]


@pytest.mark.parametrize("simulate", [None, 200])
@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ({"weapons.Rifle.shots": 3}, 3),
        ({"weapons.Rifle.damage": "d6"}, 3),
        ({"weapons.default.pierce": 1}, 12),
        ({"troops.Guard.save": 2}, 6),
        ({"weapons.Rifle.cost": 5}, 0),
        ({"levels.all.hit": 1}, 0),
        ({"squad": 1}, 18),
    ],
)
def test_a_change_works_out_again_only_the_rows_that_read_it(armoury, plans, change, rows, simulate):
    pk.table("armoury volley", armoury, simulate=simulate, rng=1)
    plans.clear()
    changed = pk.table("armoury volley", armoury, rules=change, simulate=simulate, rng=1)
    assert sum(plans) == rows
    anew = pk.table("armoury volley", pk.load_study(ARMOURY), rules=change, simulate=simulate, rng=1)
    assert changed.iloc[:, 2:].to_numpy(float) == pytest.approx(anew.iloc[:, 2:].to_numpy(float), abs=1e-13)


def test_a_change_can_open_a_branch_that_was_not_read():
    data = {"foes": {"Orc": {"hit": 1, "rage": 5}}}
    study = roll("if angry then foes.Orc.rage else foes.Orc.hit", {}, data=data, rules={"angry": False})
    changes = [{}, {"foes.Orc.rage": 7}, {"foes.Orc.rage": 7, "angry": True}, {"angry": True}, {}]
    assert [pk.table("g t", study, rules=change)["mean"][0] for change in changes] == [1, 1, 7, 5, 1]


def test_a_remembered_row_warns_again():
    study = roll("repeat(2, 0 + harm)", {"harm": [1, "d6"]})
    for _ in range(2):
        with pytest.warns(ProbkitWarning, match="holds one roll of d6"):
            pk.table("g t", study)


def test_what_rows_read():
    study = pk.load_study(ARMOURY)
    volley, classes = study.game("armoury").tables
    assert volley.reads_of(Query(study), {"weapon": "Rifle", "foe": "Guard"}) == {
        ("squad",),
        *(("weapons", "Rifle", field) for field in ("shots", "skill", "strength", "pierce", "damage", "cost")),
        *(("troops", "Guard", field) for field in ("toughness", "save", "wounds", "worth")),
    }
    rogue = classes.reads_of(Query(study), {"level": 5, "class": "rogue"})
    assert rogue == {("levels", "5..10", field) for field in ("hit", "armour", "sneak")}
