"""Each kind of balance problem in small tables, and in a designer's own DataFrames."""

import pandas as pd
import pytest

from probkit import Game, InputError, Roll, Study, d, findings, herz, sweep
from probkit.balance.detectors import detect
from probkit.engine.results.estimates import Estimate
from probkit.study.tables import Probe

CHOICE = Probe("choice", "key", ("p",), values=(0, 1))
SETBACK = Probe("setback", "key", ("p",), then=lambda key: key + 1)
TIME = Probe("time", "key", ("p",), then=lambda _: 10)


@pytest.mark.parametrize(
    ("probe", "lines", "kinds"),
    [
        (Probe("steps", "key", ("p",)), [[0.1, 0.3, 0.5]], []),
        (Probe("steps", "key", ("p",)), [[0.1, 0.3, 0.29]], ["inversion"]),
        (Probe("steps", "key", ("p",)), [[0.1, 0.3, 0.3, 0.3]], ["plateau"]),
        (Probe("steps", "key", ("p",)), [[0.1, 0.5, 0.6]], ["cliff"]),
        (Probe("steps", "key", ("p",), sign=-1), [[0.5, 0.3, 0.1]], []),
        (Probe("steps", "key", ("p",)), [[0.0001, 0.0003, 0.0002]], []),
        (Probe("steps", "key", ("p",)), [[Estimate(0.3, 0.28, 0.32), Estimate(0.27, 0.25, 0.29)]], []),
        (Probe("steps", "key", ("p",)), [[Estimate(0.3, 0.29, 0.31), Estimate(0.27, 0.26, 0.28)]], []),
        (Probe("steps", "key", ("p",)), [[Estimate(0.3, 0.29, 0.31), Estimate(0.26, 0.25, 0.27)]], ["inversion"]),
        (Probe("steps", "key", ("p",), sign=0), [[0.1, 0.2], [0.0, 0.0]], []),
        (Probe("steps", "key", ("p",), sign=0), [[0.2, 0.2]], ["plateau"]),
        (CHOICE, [[0.0004, 0.0001]], []),
        (CHOICE, [[0.5, 0.4], [0.5, 0.5]], ["dominated"]),
        (CHOICE, [[0.5, 0.4], [0.5, 0.6]], []),
        (CHOICE, [[0.5, 0.5]], []),
        (Probe("spend", "key", ("p",)), [[0.5, 0.6, 0.4]], ["trap"]),
        (Probe("spend", "key", ("p",)), [[0.5, 0.5, 0.6]], []),
        (SETBACK, [[0.2, 0.5]], ["spiral"]),
        (SETBACK, [[0.2, 0.25]], []),
        (TIME, [[4, 3.5]], ["drift"]),
        (TIME, [[4, 4.01]], []),
    ],
)
def test_each_detector_fires_and_stays_quiet(probe, lines, kinds):
    rows = [{"line": at, "key": key, "p": p} for at, line in enumerate(lines) for key, p in enumerate(line)]
    cases = detect(probe, rows[:1] if probe is SETBACK else rows, ["line", "key"], lambda _: rows[1:])
    assert [case.kind for case in cases] == kinds


def test_an_inversion_goes_against_most_steps():
    table = pd.DataFrame({"bonus": range(6), "chance": [0.2, 0.3, 0.4, 0.5, 0.6, 0.1]})
    assert findings(table)[["kind", "size"]].to_numpy().tolist() == [["inversion", pytest.approx(0.5)]]


def test_a_wound_is_not_taken_for_something_good():
    wounds = sweep(lambda armour: d(6) > {"plate": 5, "cloth": 2}[armour], armour=["plate", "cloth"])
    assert findings(wounds).empty
    [asked] = findings(wounds, column="chance").itertuples()
    assert "never higher with plate than with cloth" in asked.headline
    assert "pays" not in asked.message


def test_a_rise_against_the_trend_is_not_called_worse():
    table = pd.DataFrame({"armour": range(5), "chance": [0.5, 0.4, 0.3, 0.35, 0.1]})
    [found] = findings(table).itertuples()
    assert "mostly falls, but rises from 30.0 % with armour 2 to 35.0 % with armour 3" in found.message
    assert "worse" not in found.message


def test_a_use_that_was_not_paid_for_is_not_the_worse_choice():
    assert "dominated" not in set(findings(herz.strength(rules=["reroll_cost=2", "bands=[5,9,13]"])).kind)


def test_only_a_players_choice_is_dominated_and_only_if_no_column_favours_it():
    def kinds(**advice):
        game = Game("raid")

        @game.table(stance=["safe", "wild"], **advice)
        def push(stance):
            bonus = 2 if stance == "wild" else 0
            return Roll(lambda die: {"hit": die + bonus >= 5, "burn": die <= bonus}, die=d(6))

        return findings(Study(games=[game])).id.tolist()

    assert kinds() == []
    assert kinds(player_chooses="stance") == ["raid.push.dominated.safe"]
    assert kinds(player_chooses="stance", lower_is_better="burn") == []


def test_a_built_in_table_is_searched_as_a_dataframe_too():
    helped = herz.assist()
    assert findings(helped).headline.tolist() == ["Refusing help never pays"]
    assert findings(helped, column="disaster").id.tolist() == ["herz.assist.dominated.accepted"]
    assert "pays" not in findings(helped, column="disaster").message[0]


@pytest.mark.filterwarnings("ignore:this table does not say")
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="success_or_better_high"), "needs numbers in both"),
        (lambda table: table.drop(columns="success_or_better_low"), "needs numbers in both"),
        (lambda table: table.assign(success_or_better="many"), "holds no chances"),
        (lambda table: table.assign(dice="d8/d6"), "several rows have dice=d8/d6"),
    ],
)
def test_a_table_that_would_give_false_findings_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        findings(spoil(herz.odds("d6/d4,d8/d4", simulate=100, rng=1)))
