"""Figures that are worked out from other columns. A d6 has a mean of 7/2, and shows 5 or more a third of the time."""

import math
from fractions import Fraction

import pytest

import probkit as pk
from probkit import InputError


def study(**figures):
    roll = {"inputs": {"cost": [0, 4]}, "show": {"hit": "d6 >= 5", "harm": "d6"}, "figures": figures}
    return pk.Study(games={"g": {"rules": {"worth": 3, "club": "d8", "tax": "worth + 1"}, "rolls": {"t": roll}}})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("harm * worth / cost", Fraction(21, 8)),
        ("1 / hit - tax", -1),
        ("worth / 2", Fraction(3, 2)),
        ("harm // 2 + floor(harm) + ceil(harm) + round(harm)", 12),
        ("max(hit, 1 / cost) + min(harm, 2, 3) + abs(-hit)", Fraction(8, 3)),
        ("if hit * 3 == 1 and not harm < 3 then 7 else 9", 7),
        ("cost == 4 or 1 / 0 > 1", 1),
    ],
)
def test_a_figure_is_exact(text, value):
    assert pk.table("g t", study(x=text), cost=4, fractions=True)["x"].tolist() == [value]
    assert pk.table("g t", study(x=text), cost=4)["x"].tolist() == pytest.approx([float(value)])


def test_dividing_by_zero_leaves_the_cell_empty_and_out_of_an_average():
    made = study(per_point="harm / cost", twice="2 * per_point")
    found = pk.table("g t", made)
    assert math.isnan(found["per_point"][0]) and math.isnan(found["twice"][0])
    assert pk.table("g t", made, average="cost")["twice"].tolist() == pytest.approx([1.75])


def test_simulated_figures_have_intervals_that_hold_the_true_value():
    made = study(ratio="harm / hit", gap="abs(harm - 7 / 2)", fixed="worth / cost")
    held = 0
    for seed in range(40):
        [row] = pk.table("g t", made, cost=4, simulate=2000, rng=seed).to_dict("records")
        held += row["ratio_low"] <= 10.5 <= row["ratio_high"] and row["gap_low"] == 0
        assert row["ratio_high"] - row["ratio_low"] < 2.5
        assert row["fixed"] == 0.75 and "fixed_low" not in row
    assert held >= 36


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({"x": "hram / cost"}, "Did you mean 'harm'"),
        ({"x": "harm + d6"}, "rolls no dice"),
        ({"x": "harm / club"}, "rolls no dice"),
        ({"x": "y", "y": "harm"}, "only the columns and the figures before it"),
        ({"x": "highest(harm)"}, "a column may stand only in"),
        ({"hit": "harm"}, "another column"),
    ],
)
def test_a_faulty_figure_is_refused(figures, message):
    with pytest.raises(InputError, match=message):
        study(**figures)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("harm * gun.weight", Fraction(7, 20)),
        ("guns[gun.next].weight * 0.5 + .25", Fraction(3, 2)),
        ('gun["weight"] + (if cost > 0 then guns.Big else gun).weight', Fraction(13, 5)),
        ("gun.price / cost", 2),
        ('if gun.next == "big" and gun.weight != guns.Big.weight then 1 else gun.rare', 1),
        (0.1, Fraction(1, 10)),
        ("guns.Big.threat * 3", 1),
    ],
)
def test_figures_read_fields_and_decimals(text, value):
    guns = {
        "Small": {"weight": 0.1, "next": "Big", "price": "2 * cost"},
        "Big": {"weight": 2.5, "rare": 1, "threat": "1/3"},
    }
    roll = {"inputs": {"cost": [4], "gun": ["guns.Small"]}, "show": {"harm": "d6"}, "figures": {"x": text}}
    made = pk.Study(games={"g": {"data": {"guns": guns}, "rolls": {"t": roll}}})
    assert pk.table("g t", made, fractions=True)["x"].tolist() == [value]


def test_a_figure_reads_no_field_that_holds_dice():
    roll = {"inputs": {"gun": "guns"}, "show": {"harm": "d6"}, "figures": {"x": "harm / gun.cost"}}
    made = pk.Study(games={"g": {"data": {"guns": {"A": {"cost": 1}, "B": {"cost": "d6"}}}, "rolls": {"t": roll}}})
    with pytest.raises(InputError, match=r"gun=B.*a figure rolls no dice"):
        pk.table("g t", made)
