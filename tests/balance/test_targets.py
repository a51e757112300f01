"""Targets, and tuning towards them."""

import itertools

import pandas as pd
import pytest

from probkit import InputError, LimitError, ProbkitWarning, Study, Target, load_study, qin, targets, tune
from tests.support import model_rolls as model
from tests.support.running import EXAMPLE


def aiming(table, column, between=(0, 1), **where):
    target = Target("Aim", table=table, column=column, between=between, where=where)
    return load_study(EXAMPLE).replace(targets=[target])


def both_suffer(gap):
    return model.contest((8, 6), (8, 6), model.HERZ | {"close_gap": gap})["both_suffer"]


def test_the_example_misses_its_first_target_and_meets_the_second():
    found = targets(EXAMPLE)
    assert found.met.tolist() == [False, True]
    assert found.value.tolist() == pytest.approx([both_suffer(4), 0.81], abs=1e-12)
    assert found[["low", "high"]].to_numpy().tolist() == [[0.4, 0.55], [0.7, 0.9]]
    assert targets(EXAMPLE, rules="close_gap=2").met.all()


@pytest.mark.parametrize(
    ("table", "column", "where", "value"),
    [
        ("qin odds", "success", {"bonus": 0, "difficulty": "child's play"}, 0.65),
        ("qin margin", "chance", {"bonus": 0, "st": 9, "margin": 2.0}, 0.01),
        ("qin chi", "mean_chi", {"tests": 1}, 4.4),
        ("qin chi", "empty", {"tests": "0..1", "start": 9}, 0),
        ("qin chain", "chance", {"character": "old wen", "ending": "Retreat"}, 0.49),
        ("herz assist", "change", {"dice": "W8/W6", "helper": 6, "help": "Refused"}, 5 / 32 - 13 / 16),
        ("herz strength", "disaster", {"dice": "d4/d4", "spend": "strength"}, 1 / 24),
        ("herz scene", "win", {"scene": "Cellar", "character": "Emil"}, 0.874950625424227),
        ("herz scene", "win", {"scene": "Cellar", "character": "Emil", "best": True}, 0.900433199365455),
        ("herz scene", "out", {"scene": "Cellar", "character": "Jördis", "step": 7}, 0.150990965048595),
        ("dice", "mean", {"expression": "3d6"}, 10.5),
        ("dice", "chance", {"expression": "d4-3", "value": -1}, 1 / 4),
    ],
)
def test_a_target_on_any_table_counts_both_ends(table, column, where, value):
    [row] = targets(aiming(table, column, (value, value), **where)).itertuples()
    assert (row.value, row.met) == (pytest.approx(value, abs=1e-12), True)


def test_a_target_names_a_difficulty_in_english_whatever_the_language():
    study = aiming("qin odds", "success", ("90%", "95%"), bonus=4, difficulty="Average")
    assert targets(study, lang="de", cures=False).value.tolist() == pytest.approx([0.81])


def test_every_matching_row_must_be_in_range():
    [row] = targets(aiming("qin odds", "success", ("60%", "90%"), bonus="2..4", st=6)).itertuples()
    assert (row.value, row.met, row.where) == (pytest.approx(0.51), False, "bonus=2, st=6")


def test_a_figure_that_does_not_exist_misses():
    study = aiming("qin odds", "mean_margin", (0, 99), bonus=0, st=[3, 15])
    assert not targets(study, rules="balance=adds-face").met[0]


def test_an_ending_may_hold_a_comma():
    study = aiming("qin chain", "chance", (1, 1), ending="fell, hurt")
    chain = qin.Chain("Leap", steps=[{"outcome": "impossible", "on_failure": "Fell, hurt"}])
    assert targets(study.replace(qin=study.qin.replace(chains=[chain]))).met[0]


@pytest.mark.parametrize(
    ("table", "column", "where", "message"),
    [
        ("herz contests", "win", {}, "unknown table.*qin odds.*herz scene"),
        ("herz contest", "wins", {}, "unknown column.*win, tie, lose"),
        ("herz contest", "win", {"die": "d8/d6"}, "where: unknown key.*dice, against"),
        ("herz contest", "win", {"dice": "d8"}, "where: dice: a pair"),
        ("herz assist", "success", {"help": "declined"}, "no row matches.*accepted, refused"),
        ("herz scene", "win", {"scene": "Attic"}, "unknown scene.*Cellar, Brawl"),
        ("herz scene", "win", {"step": 99}, "no row matches.*1, 2"),
        ("herz scene", "out", {"best": True}, "has no out"),
        ("qin margin", "chance", {"margin": -1}, "no row matches: unknown margin '-1'"),
        ("qin odds", "success", {"st": "Avrage"}, "Did you mean 'Average'"),
        ("qin odds", "difficulty", {}, "unknown column"),
    ],
)
def test_a_target_that_matches_nothing_is_an_error(table, column, where, message):
    for call in (targets, lambda study: tune(study, vary="close_gap=1,2")):
        with pytest.raises(InputError, match=f"target 'Aim': .*{message}"):
            call(aiming(table, column, **where))


def test_other_bad_targets():
    with pytest.raises(InputError, match="reversed"):
        aiming("qin odds", "success", ("90%", "70%"))
    with pytest.raises(InputError, match="per cent"):
        targets(aiming("qin odds", "success", (70, 90)))
    with pytest.raises(InputError, match="no targets"):
        targets(Study())
    [first] = aiming("qin chain", "chance", ending="lost").targets
    with pytest.raises(InputError, match=r"(?s)2 problems.*'Aim'.*'Other'"):
        targets(load_study(EXAMPLE).replace(targets=[first, first.replace(name="Other")]))


def test_tune_finds_the_one_gap_that_meets_the_example():
    [(gap, contest, test, met)] = tune(EXAMPLE, vary="herz.close_gap=0..9").itertuples(index=False)
    assert (gap, met) == (2, True)
    assert (contest, test) == pytest.approx((both_suffer(2), 0.81))
    assert round(contest, 3) == 0.455


def test_tune_gives_the_nearest_miss():
    with pytest.warns(ProbkitWarning, match="nearest miss"):
        found = tune(EXAMPLE, vary={"close_gap": [9, 3, 0]})
    assert found[["close_gap", "met"]].to_numpy().tolist() == [[3, False]]


def test_tune_returns_every_combination_fewest_and_smallest_changes_first():
    study = aiming("herz odds", "partial", ("35%", "60%"), dice="d8/d6")
    vary = {"bands.1": range(3, 6), "bands.2": range(6, 10), "explode": ["unlimited", "never"]}
    expected = {
        (low, high, explode)
        for low, high, explode in itertools.product(*vary.values())
        if 0.35 <= model.odds((8, 6), model.HERZ | {"bands": [low, high, 12], "explode": explode})["partial"] <= 0.6
    }
    found = tune(study, vary=vary)
    rows = list(found[list(vary)].itertuples(index=False, name=None))
    assert sorted(rows) == sorted(expected)
    gaps = [(abs(low - 4), abs(high - 8), explode == "never") for low, high, explode in rows]
    order = [(sum(map(bool, own)), sum(own)) for own in gaps]
    assert order == sorted(order)
    pd.testing.assert_frame_equal(tune(study, vary=vary, workers=2), found)


@pytest.mark.parametrize(
    ("vary", "values"),
    [
        ("ladder.3=6..8", [7]),
        ("qin.ladder.average=6,7,8,7", [7]),
        ("ladder=[3,5,6..8,9,11,13,15]", ["[3,5,7,9,11,13,15]"]),
        ("ladder=[3,5,6,9,11,13,15],[1,2,7,9,11,13,15]", ["[1,2,7,9,11,13,15]"]),
        ({"ladder": [3, 5, 7, 9, 11, 13, 15]}, ["[3,5,7,9,11,13,15]"]),
        ("tie=succeeds,Fails,fails", ["fails"]),
    ],
    ids=str,
)
def test_ways_to_say_what_varies(vary, values):
    study = aiming("qin odds", "success", ("60%", "70%"), bonus=4, st="Average")
    assert tune(study, vary=vary).iloc[:, 0].tolist() == values


def test_tune_passes_over_combinations_that_make_no_rules():
    with pytest.warns(ProbkitWarning, match="2 of 4 combinations.*rising order"):
        assert tune(EXAMPLE, vary=["close_gap=2", "bands.2=3..6"])["bands.2"].tolist() == [6, 5]
    with pytest.warns(ProbkitWarning, match="1 of 2 combinations.*'Average'"):
        assert len(tune(aiming("qin odds", "success", st="Average"), vary="ladder=[1,2],[Average:4]")) == 1


def test_tune_against_a_scene():
    study = aiming("herz scene", "out", (0, 0), scene="Cellar", character="Jördis")
    assert tune(study, vary="emotion_conditions=mental,uncounted").emotion_conditions.tolist() == ["uncounted"]


def test_a_search_too_large_says_how_large():
    with pytest.raises(LimitError, match="1,002,001"):
        tune(EXAMPLE, vary=["close_gap=0..1000", "stress_capacity=0..1000"])


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("closegap=0..9", "vary: unknown setting.*Did you mean 'close_gap'"),
        ("close_gap", "a name and a value"),
        ("close_gap=9..0", "backwards"),
        ("close_gap=-1..2", "close_gap: expected a whole number"),
        ("explode=once,twice", "unknown value 'twice'"),
        ("bands.2=x,9", "bands.2: expected a whole number"),
        ("bands.7=9", "bands.7: .*from 1 to 3"),
        ("bands.2=2..4", "no combination makes valid rules"),
        (["close_gap=1", "herz.close_gap=2"], "varied twice"),
        (["ladder.3=6,7", "ladder.average=6,7"], "varied twice"),
        (["bands.2=7,9", "bands=[4,8,12]"], "varied twice"),
        ([], "say what to vary"),
        ({1: 2}, "unknown setting"),
    ],
    ids=str,
)
def test_bad_things_to_vary(vary, message):
    with pytest.raises(InputError, match=message):
        tune(EXAMPLE, vary=vary)
