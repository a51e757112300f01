"""Herz's single rolls against an icepool model, under every ruling and house rule that touches them."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from probkit import InputError, ProbkitWarning, herz
from tests.support import model_rolls as model

DICE = ["d8/d6", "d2/d7", "d20/d2", "d11/1", "1/d6", "1/1"]
EVERYWHERE = [{}, {"explode": "once"}, {"explode": "never"}, {"bands": [5, 9, 13]}, {"bands": [2, 3, 30]}]
BANDS = list(model.BANDS)


def under(*rules):
    return pytest.mark.parametrize("rules", [*EVERYWHERE, *rules], ids=str)


def pair(text):
    return tuple(int(die.removeprefix("d")) for die in text.split("/"))


def assert_matches(table, expected, **options):
    """Every row agrees with the model as floats, and is equal to it as fractions."""
    rows = (table(**options, fractions=fractions).to_dict("records") for fractions in (False, True))
    for row, exact in zip(*rows, strict=True):
        figures = expected(row)
        assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-12), row
        assert {name: exact[name] for name in figures} == figures, row
        assert all(isinstance(exact[name], Fraction) for name in figures)


@under()
def test_odds(rules):
    def expected(row):
        bands = model.odds(pair(row["dice"]), model.HERZ | rules)
        failing = bands["disaster"] + bands["failure"]
        reached = {"partial_or_better": 1 - failing, "success_or_better": bands["success"] + bands["outstanding"]}
        return bands | reached | {"failure_or_worse": failing}

    assert_matches(herz.odds, expected, dice=[*DICE, "d100/d3"], rules=rules)


@under(
    {"refused_help": "worse-of-two"},
    {"lone_one": "disaster"},
    {"helped_double_one": "stands"},
    {"refused_help": "worse-of-two", "lone_one": "disaster", "helped_double_one": "stands"},
)
def test_assist(rules):
    def expected(row):
        full, dice = model.HERZ | rules, pair(row["dice"])
        bands = model.assist(dice, *pair(row["helper"]), row["help"] == "accepted", full)
        alone, helped = (sum(each[name] for name in BANDS[2:]) for each in (model.odds(dice, full), bands))
        return bands | {"alone": alone, "change": helped - alone}

    assert_matches(herz.assist, expected, dice=DICE, helper=["d2", "d7", "1"], rules=rules)


@under({"first_double_one": "rerollable"}, {"reroll_cost": 2})
def test_reroll(rules):
    def expected(row):
        full, dice = model.HERZ | rules, pair(row["dice"])
        now, before = (model.reroll(dice, held, row["goal"], full) for held in (row["herz"], max(row["herz"] - 1, 0)))
        added = now["disaster"] - before["disaster"]
        return now | {"gain": now["reach_goal"] - before["reach_goal"], "added_disaster": added}

    assert_matches(herz.reroll, expected, dice=["d2/d7", "d20/1", "1/1"], herz=[0, 3, 2], goal=[2, 9], rules=rules)


@under({"contest_tie": "reroll"}, {"close_gap": 0}, {"close_gap": 9, "contest_tie": "reroll", "explode": "once"})
def test_contest(rules):
    def expected(row):
        return model.contest(pair(row["dice"]), pair(row["against"]), model.HERZ | rules)

    options = {"dice": DICE, "against": ["d2/d7", "d20/1"], "rules": rules}
    if "explode" in rules:
        assert_matches(herz.contest, expected, **options)
    for row in herz.contest(**options).to_dict("records"):
        figures = expected(row)
        assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-12)


@under({"avoid_costs": [5, 1, 4, 0, 2]})
def test_avoid(rules):
    def expected(row):
        return model.avoid(pair(row["dice"]), row["herz"], model.HERZ | rules)

    assert_matches(herz.avoid, expected, dice=DICE, herz=[0, 2, 4], rules=rules)


@under(
    {"strength": "plus-two"},
    {"strength": "extra-die"},
    {"first_double_one": "rerollable"},
    {"strength_cost": 0},
    {"strength_cost": 2},
    {"reroll_cost": 2},
)
def test_strength(rules):
    def expected(row):
        return model.strength(pair(row["dice"]), row["goal"], row["spend"], model.HERZ | rules)

    assert_matches(herz.strength, expected, dice=[*DICE, "d12/d4"], goal=[3, 12], rules=rules)


def test_a_disaster_with_d8_and_d6_is_one_in_48():
    assert herz.odds("d8/d6", fractions=True).disaster[0] == Fraction(1, 48)


def test_a_contest_of_exploding_dice_has_no_fractions():
    with pytest.raises(InputError, match=r"contest.*explod|explod.*contest"):
        herz.contest("d8/d6", "d8/d6", fractions=True)


@pytest.mark.parametrize("explode", ["unlimited", "once"])
def test_a_contest_against_a_fixed_one_has_fractions(explode):
    row = herz.contest("d4/d4", "1/1", fractions=True, rules={"explode": explode}).iloc[0]
    assert (row.win, row.tie, row.both_suffer) == (Fraction(15, 16), Fraction(1, 16), Fraction(13, 16) ** 2)


@pytest.mark.parametrize(
    ("base", "rules", "dice"),
    [
        ("red", {}, [8, 6, 4, 4, 4, 4, 6]),
        ("Velvet", {}, [6, 4, 4, 4, 4, 6, 8]),
        ("red", {"emotion_layout": "line"}, [8, 6, 4, 4, 4, 4, 4]),
        ("green", {"emotion_dice": [12, 7, 2]}, [2, 2, 7, 12, 7, 2, 2]),
    ],
)
def test_which_emotion_rolls_which_die(base, rules, dice):
    assert list(herz.emotion_dice(base, rules=rules).values()) == [f"d{sides}" for sides in dice]


def test_house_rules_set_the_default_rows():
    assert herz.reroll("d8/d6", 1, rules="bands.2=9").goal.tolist() == [4, 9, 12]
    assert herz.odds(rules="emotion_dice=[d10,d7,d7]").dice[:3].tolist() == ["d4/d7", "d4/d10", "d6/d7"]


@pytest.mark.parametrize(
    "typed",
    ["W8/W6", "8/6", " D8 / w6 ", "1d8/1d6", herz.Step(attribute="body", emotion="red", against="d8/d6").against],
)
def test_ways_to_type_a_pair(typed):
    assert herz.odds(typed).dice.tolist() == ["d8/d6"]


def test_a_rule_of_the_other_game_is_a_warning():
    with pytest.warns(ProbkitWarning, match="no effect"):
        herz.odds("d8/d6", rules="tie=fails")


pairs = some.builds("{}/{}".format, some.integers(1, 100), some.integers(1, 100))
explosions = some.fixed_dictionaries({"explode": some.sampled_from(["unlimited", "once", "never"])})
seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)


@seeded
@given(pairs, some.integers(2, 100), some.integers(2, 60), explosions)
def test_the_bands_sum_to_one(dice, helper, goal, rules):
    for table in (
        herz.odds(dice, rules=rules),
        herz.assist(dice, helper, rules=rules),
        herz.reroll(dice, 3, goal, rules=rules),
    ):
        assert table[BANDS].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-12)
        assert table[BANDS].min().min() >= 0


@seeded
@given(pairs, some.integers(2, 100), explosions)
def test_accepted_help_never_hurts_and_refused_help_never_helps(dice, helper, rules):
    [alone] = herz.odds(dice, rules=rules)[BANDS].cumsum(axis=1).to_numpy()
    accepted, refused = herz.assist(dice, helper, rules=rules)[BANDS].cumsum(axis=1).to_numpy()
    assert (accepted <= alone + 1e-12).all()
    assert (refused >= alone - 1e-12).all()


@seeded
@given(pairs, pairs, some.integers(0, 20), explosions)
def test_a_contest_mirrors_when_the_sides_swap(dice, against, gap, rules):
    rules = rules | {"close_gap": gap}
    one, two = (herz.contest(*sides, rules=rules).iloc[0] for sides in [(dice, against), (against, dice)])
    assert (one.win, one.tie, one.both_suffer, one.only_first_suffers) == pytest.approx(
        (two.lose, two.tie, two.both_suffer, two.only_second_suffers), abs=1e-12
    )
    assert one.win + one.tie + one.lose == pytest.approx(1, abs=1e-12)
    assert one.both_suffer + one.only_first_suffers + one.only_second_suffers == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("table", "given", "message"),
    [
        (herz.odds, {"dice": "d0/d6"}, "dice: 'd0' is not a die.*d2 to d100"),
        (herz.odds, {"dice": "d8/d101"}, "'d101' is not a die"),
        (herz.odds, {"dice": "2d8/d6"}, "'2d8' is not a die"),
        (herz.odds, {"dice": "d8/d6/d4"}, "a pair is two dice"),
        (herz.odds, {"dice": "d8"}, "a pair is two dice"),
        (herz.odds, {"dice": 10**5000}, "a pair is two dice"),
        (herz.odds, {"simulate": -1}, "simulate: "),
        (herz.odds, {"simulate": 10, "fractions": True}, "Choose one"),
        (herz.odds, {"rules": "bands=[8,4,12]"}, "bands: .*rising order"),
        (herz.odds, {"rules": "bands=[4,8]"}, "a list of 3"),
        (herz.odds, {"rules": "bands.4=20"}, "from 1 to 3"),
        (herz.odds, {"rules": "explode=twice"}, "explode: .*unlimited, once, never"),
        (herz.odds, {"rules": "closegap=2"}, "Did you mean 'close_gap'"),
        (herz.odds, {"rules": "close_gap"}, "a name and a value"),
        (herz.odds, {"rules": "close_gap.1=2"}, "single value"),
        (herz.odds, {"rules": "opposites.velvet=bleu"}, "Did you mean 'blue'"),
        (herz.odds, {"rules": "opposites=[red:blue,green]"}, "opposites: expected names with values"),
        (herz.odds, {"rules": 5}, "a name and a value"),
        (herz.odds, {"rules": ["closegap=2", "explode=twice"]}, "(?s)close_gap.*once"),
        (herz.odds, {"rules": ["tie=maybe", "explode=twice"]}, "(?s)succeeds.*once"),
        (herz.assist, {"helper": "d8/d6"}, "helper: .*not a die"),
        (herz.reroll, {"herz": -1, "goal": 1}, "(?s)2 problems.*herz: .*goal: "),
        (herz.contest, {"dice": "1/1", "against": "1/1", "rules": "contest_tie=reroll"}, "never ends"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(table, given, message):
    with pytest.raises(ValueError, match=message) as caught:
        table(**given)
    assert isinstance(caught.value, InputError)


def test_a_seeded_simulation_of_help_keeps_its_figures():
    """These are the figures of the first release, which a designer may have noted down."""
    assert herz.assist("d8/d6", "d6", simulate=2000, rng=1).partial.tolist() == [0.5415, 0.152]
