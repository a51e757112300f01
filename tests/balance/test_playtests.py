"""Logs of real rolls, held against the rules. The logs are rolled here, with Python's own dice."""

import datetime
import io
import itertools
import json
import math
import random
from collections import Counter

import openpyxl
import pandas as pd
import pytest
from scipy import stats

from probkit import InputError, ProbkitWarning, Study, playtest, plot
from probkit.charts import standing_alone
from probkit.language import Words
from tests.support.running import DATA, EXAMPLE, probkit

MOVE = {
    "inputs": {"stat": "0..2"},
    "formula": "result = 2d6 + stat",
    "outcomes": {"miss": "otherwise", "weak": "result >= 7", "strong": "result >= 10"},
}
ROLLS = {
    "move": MOVE,
    "coin": {"formula": "d2 == 2"},
    "wound": {"show": {"hurt": "d4 == 1"}, "lower_is_better": ["hurt"]},
    "both": {"formula": "roll = d20", "show": {"hits": "roll >= 11", "crits": "roll == 20"}},
    "guess": {"formula": "d2 == 2", "simulate": 100},
}
GAME = Study(games={"tale": {"rolls": ROLLS}})
CLEAN = "player,roll,result\nAda,2d6+1,9\nAda,d20,13\nBo,2d6+1,4\nBo,d4-3,-2\n"


def log_of(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def verdict(frame):
    return frame.attrs["probkit"]["notes"][0]


def move(dice, stat):
    result = dice.randint(1, 6) + dice.randint(1, 6) + stat
    return "strong" if result >= 10 else "weak" if result >= 7 else "miss"


def exploding(dice):
    face = dice.randint(1, 4)
    return face + exploding(dice) if face == 4 else face


def test_the_range_is_exact_for_just_those_rolls():
    stats_rolled = [0] * 5 + [2] * 6
    found = playtest(log_of("stat,outcome", [(stat, "miss") for stat in stats_rolled]), GAME, table="move")
    ways = {"miss": {0: 15, 2: 6}, "weak": {0: 15, 2: 15}, "strong": {0: 6, 2: 15}}  # of 36
    assert found.outcome.tolist() == list(ways)
    for row in found.itertuples():
        chances = [ways[row.outcome][stat] / 36 for stat in stats_rolled]
        counts = Counter()
        for happened in itertools.product((0, 1), repeat=len(chances)):
            counts[sum(happened)] += math.prod(p if yes else 1 - p for p, yes in zip(chances, happened, strict=True))
        tails = {k: min(sum(counts[j] for j in range(k + 1)), sum(counts[j] for j in range(k, 12))) for k in range(12)}
        allowed = [k for k, tail in tails.items() if tail > 0.04 / 6]  # the rest is for all rolls together
        assert (row.rolls, row.low, row.high) == (11, min(allowed), max(allowed))
        assert row.expected == pytest.approx(sum(chances))
    assert found.observed.tolist() == [11, 0, 0]
    assert found.surprising.tolist() == [True, True, False]
    assert "did not run as designed: 11 of 11 rolls gave “miss”" in verdict(found)


def test_won_and_lost_are_one_test_and_the_visible_difference_is_true():
    found = playtest(log_of("outcome", [["won"], ["Lost"], ["yes"], ["verloren"]] * 25), GAME, table="coin")
    assert found.values.tolist() == [[name, 100, 50, 50, 40, 60, False] for name in ("lost", "won")]
    assert verdict(found).startswith("The game ran as designed, as far as 100 rolls can tell")
    assert "off by 14.5 points" in verdict(found)
    assert stats.binom.sf(60, 100, 0.5 + 0.145) == pytest.approx(0.8, abs=0.005)


def test_too_few_rolls_are_never_called_proof():
    assert "cannot show whether" in verdict(playtest(b"outcome\nwon\nwon\nwon", GAME, table="coin"))


def test_a_simulated_table_gets_wider_ranges():
    log = log_of("outcome", [["won"], ["lost"]] * 5000)
    found = playtest(log, GAME, table="guess")
    assert not found.surprising.any()
    assert (found.high - found.low).min() > 1800  # 100 trials leave ten points open on either side


def test_the_p_value_of_a_mean_is_exact():
    [row] = playtest(log_of("roll,result", [("d6", face) for face in (6, 6, 5, 4, 6)])).itertuples()
    as_high = sum(sum(faces) >= 27 for faces in itertools.product(range(1, 7), repeat=5)) / 6**5
    assert (row.rolls, row.mean, row.expected_mean) == pytest.approx((5, 5.4, 3.5))
    assert row.p_value == pytest.approx(2 * as_high / 0.75)
    assert row.surprising


def test_fair_logs_raise_a_false_alarm_at_most_one_time_in_twenty():
    dice = random.Random(1)
    alarms = 0
    for _ in range(100):
        rows = [(player, "d4!", exploding(dice)) for player in "AB" for _ in range(dice.randint(1, 30))]
        alarms += "probably" in verdict(playtest(log_of("player,roll,result", rows), by="player"))
        rows = [(player, stat, move(dice, stat)) for player in "AB" for stat in (0, 2) * dice.randint(1, 30)]
        alarms += "probably" in verdict(playtest(log_of("player,stat,outcome", rows), GAME, table="move", by="player"))
    assert 1 <= alarms <= 10


def test_a_forgotten_bonus_is_found_in_600_rolls():
    dice = random.Random(2)
    rows = [(stat, move(dice, stat - 1)) for stat in (0, 1, 2) * 200]
    assert playtest(log_of("stat,outcome", rows), GAME, table="move").surprising[0]
    with pytest.warns(ProbkitWarning, match="d20\\+1 cannot give 1"):
        found = playtest(log_of("roll,result", [("d20+1", dice.randint(1, 20)) for _ in range(600)]))
    assert found.surprising.tolist() == [True]


def test_a_forgotten_bonus_is_found_though_each_kind_of_roll_has_too_few():
    """Each face comes up as often as any other, and every result is one too low."""
    rows = [(f"d20+{bonus}", face + bonus - 1) for bonus in range(1, 7) for face in [*range(1, 21)] * 5]
    with pytest.warns(ProbkitWarning, match="cannot give"):
        found = playtest(log_of("roll,result", rows))
    assert not found.surprising.any()
    assert "no row alone shows it: the results are about 1.0 too low" in verdict(found)


def test_one_slip_of_the_pen_is_no_forgotten_bonus():
    rows = [(f"d{sides}", face) for sides in (4, 6) for face in [*range(1, sides + 1)] * 10]
    with pytest.warns(ProbkitWarning, match="cannot give 444"):
        assert verdict(playtest(log_of("roll,result", [*rows, ("d4", 444)]))).startswith("Either the log has slips")


@pytest.mark.parametrize(("played", "told"), [((1, 1, 1), "less"), ((-1, 1, 3), "more"), ((0, 1, 2), "")])
def test_faults_that_cancel_among_easy_and_hard_rolls_are_found(played, told):
    totals = [sum(faces) for faces in itertools.product(range(1, 7), repeat=2)] * 3
    names = ["miss"] * 7 + ["weak"] * 3 + ["strong"] * 6
    rows = [(stat, names[total + bonus]) for stat, bonus in enumerate(played) for total in totals]
    found = playtest(log_of("stat,outcome", rows), GAME, table="move")
    assert not found.surprising.any()
    assert (f"depend on stat {told} than they should" if told else "The game ran as designed") in verdict(found)


def test_other_dice_with_the_same_mean_are_found():
    found = playtest(log_of("roll,result", [("2d6", result) for result in range(2, 13)] * 30))
    assert found["mean"].tolist() == pytest.approx([7])
    assert "30 of 330 rolls of 2d6 gave " in verdict(found)
    assert found.surprising.all()


def test_wide_dice_are_tested_too():
    dice = random.Random(3)
    rows = [(most, "d1000000", dice.randint(1, most)) for most in (1_000_000, 900_000) for _ in range(1000)]
    found = playtest(log_of("most,roll,result", rows), by="most")
    assert found[["most", "surprising"]].values.tolist() == [[1_000_000, False], [900_000, True]]
    half_width = stats.norm.isf(0.04 * 0.75 / 4) * 1e6 / math.sqrt(12 * 1000)
    assert found.high[0] - 500_000.5 == pytest.approx(half_width, rel=0.01)


@pytest.mark.parametrize(
    ("table", "log", "expected"),
    [
        ("qin odds", "bonus,st,outcome\n4,9,success\n4,Fairly hard,failed", {"lost": 1.22, "won": 0.78}),
        ("herz contest", "dice,against,outcome\nW6/W6,d6/d6,won", None),
        ("herz odds", "dice,Ergebnis\nd8/d6,Erfolg", None),
        ("herz scene", "scene,character,outcome\ncellar,Jördis,lost", None),
        ("herz assist", "dice,helper,help,outcome\nd8/d6,d6,refused,partial", None),
        ("qin margin", "bonus,st,outcome\n4,9,lost\n4,9,2", None),
    ],
)
def test_the_outcomes_of_built_in_tables(table, log, expected):
    found = playtest(log.encode(), EXAMPLE, table=table)
    assert found.observed.sum() == log.count("\n") == pytest.approx(found.expected.sum())
    assert not expected or dict(zip(found.outcome, found.expected, strict=True)) == pytest.approx(expected)


def test_a_log_of_fights():
    duels = pd.read_csv(DATA / "reference" / "skirmish-duel.csv").set_index("foe").win
    log = b"foe,round,outcome\nGoblin,2,won\nogre,4,defeat\nOgre,7,victory"
    found = playtest(log, DATA / "skirmish.toml", table="duel")
    assert found.observed.tolist() == [1, 2]
    assert found.expected[1] == pytest.approx(duels["Goblin"] + 2 * duels["Ogre"])
    lair = playtest(b"goblins,outcome\n3,won", DATA / "skirmish.toml", table="lair", simulate=100)
    assert any("both were won" in note for note in lair.attrs["probkit"]["notes"])


def test_a_bad_thing_is_never_taken_for_a_win():
    with pytest.warns(ProbkitWarning, match="row 4 is left out: unknown outcome 'won'"):
        found = playtest(b"outcome\nhurt\nno\nwon", GAME, table="wound")
    assert found[["outcome", "observed", "expected"]].values.tolist() == [["not hurt", 1, 1.5], ["hurt", 1, 0.5]]
    assert verdict(found).startswith("Too many rows are left out (1)")


def test_rows_that_cannot_be_used_are_counted_and_named():
    log = "roll,result\nd6,3\nd6,7\nd6,\n2x,3\nd6,three\n,4\n14,14\nd6,#REF!\nd6,7"
    with pytest.warns(ProbkitWarning) as caught:
        found = playtest(log.encode())
    messages = sorted(str(warning.message) for warning in caught)
    assert messages[0] == "2 rows (3, 10) are left out: d6 cannot give 7."
    assert [message.split(" is left out")[0] for message in messages[1:]] == [f"row {at}" for at in range(4, 10)]
    assert found.rolls.tolist() == [1]
    assert "results that cannot come up (2)" in verdict(found)
    assert found.attrs["probkit"]["notes"][1].startswith("Rows left out, as they could not be used: 8.")


def test_cases_and_outcomes_that_the_table_lacks_are_named():
    log = "rating,stance,outcome\n3,safe,weak\n2,safe,blaze\n3,bold,weak\n3,safe,strng\n,safe,weak\n2..4,safe,weak"
    with pytest.warns(ProbkitWarning) as caught:
        found = playtest(log.encode(), DATA / "own-game.toml", table="embers action")
    messages = sorted(str(warning.message) for warning in caught)
    wanted = ["blaze cannot come up with rating=2", "'bold'", "Did you mean 'strong'", "depend on rating", "several"]
    assert all(f"row {at} " in one and part in one for at, one, part in zip(range(3, 8), messages, wanted, strict=True))
    assert set(found.rolls) == {1}


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        ("stat,outcome\n1,miss", {}, "name the table that was rolled on.*tale move"),
        ("roll,result\nd6,1", {"table": "move"}, "no row has the headings stat, outcome"),
        ("roll,result", {}, "there is no roll under the header"),
        ("roll,result\nd6,9", {}, "row 2 is left out: d6 cannot give 9"),
        ("roll,result,result\nd6,1,2", {}, "two columns have the heading 'result'"),
        (CLEAN, {"by": "playr"}, "Did you mean 'player'"),
        (CLEAN, {"by": "result"}, "cannot be split by its results"),
        ("outcome\nhits", {"table": "both"}, "hits, crits may happen together"),
        ("outcome\nwon", {"table": "tale"}, "say which is meant"),
    ],
)
def test_a_log_that_cannot_be_used_is_refused(log, options, message):
    with pytest.raises(InputError, match=message):
        playtest(log.encode(), GAME, **options)


def test_a_tally_is_warned_of():
    with pytest.warns(ProbkitWarning, match="'Count' is ignored"):
        playtest(b"outcome,Count\nwon,30\nlost,2", GAME, table="coin")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Our first evening\n\n" + CLEAN.replace("player,roll,result", "Player,Wurf ,Ergebnis:,Notes")).encode(),
        CLEAN.replace("Bo,2d6+1,4", "player,roll,result\nBo,2W6 + 1,4.0").replace("-2", "−2").encode(),
        CLEAN.replace("Ada,d20", " ada ,d20").encode(),
        pd.read_csv(io.StringIO(CLEAN)),
    ],
    ids=["excel", "unicode text", "title", "joined", "spelling", "frame"],
)
def test_a_log_as_people_save_it(saved):
    found = playtest(saved, by="player")
    rows = [["Ada", "2d6+1", 1, 9], ["Ada", "d20", 1, 13], ["Bo", "2d6+1", 1, 4], ["Bo", "d4-3", 1, -2]]
    assert found[["player", "roll", "rolls", "mean"]].values.tolist() == rows


def test_a_workbook_with_a_sheet_for_each_evening(tmp_path):
    book = openpyxl.Workbook()
    for day in (1, 8):
        sheet = book.create_sheet(f"Day {day}")
        for row in (["date", "roll", "result"], [datetime.date(2030, 3, day), "d6", day], [None, "d6", 2.0]):
            sheet.append(row)
    book.save(tmp_path / "log.xlsx")
    with pytest.warns(ProbkitWarning, match="row Day 8!2 is left out"):
        found = playtest(tmp_path / "log.xlsx", by="date")
    assert found[["date", "rolls"]].values.tolist() == [["2030-03-01", 1], ["–", 2]]


def test_the_chart_shows_what_came_up_on_what_luck_allows():
    found = playtest(log_of("outcome", [["won"]] * 70 + [["lost"]] * 30), GAME, table="coin")
    chart = standing_alone(found, Words(), None)
    [panel] = chart.panels
    allowed, expected, usual, surprising = panel.series
    assert [place.full for place in panel.places] == ["lost (30 of 100)", "won (70 of 100)"]
    assert (allowed.ranges, expected.values, surprising.values) == (((0.4, 0.6),) * 2, (0.5, 0.5), (0.3, 0.7))
    assert all(map(math.isnan, usual.values))
    assert verdict(found) in chart.notes
    assert plot(playtest(CLEAN.encode())).get_xlabel() == "mean, less the expected mean"


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (log := tmp_path / "log").write_text("bonus,st,outcome\n4,9,won\n")
    ran = probkit(f"playtest log {EXAMPLE} --table 'qin odds' --rule tie=fails --format json")
    assert json.loads(ran.out)[1]["expected"] == pytest.approx(0.29)
    log = log.rename("log.csv")
    assert "is the log, and would be overwritten" in probkit("playtest log.csv --table 'qin odds' --out log.csv").err
    assert log.read_text().endswith("won\n")
