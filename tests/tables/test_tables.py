"""What a table's columns hold: declared, kept through pandas, or else asked for."""

import io
import json
from fractions import Fraction

import openpyxl
import pandas as pd
import pytest

import probkit as pk
from probkit import d, declare_columns, herz, qin

LOST = r"taken for chances.*declare_columns"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(table):
    """The header and the rows of a table as Markdown."""
    lines = pk.write_table(table, "table.md").read_text(encoding="utf-8").replace("\\", "").splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]


def records(table):
    return json.loads(pk.write_table(table, "table.json").read_text(encoding="utf-8"))


def graze(sides):
    return pk.highest(d(sides) - 2, 0)  # on a d4: 0, 0, 1, 2


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (lambda result: {"damage": result.mean()}, {"damage": "0.75"}),
        (lambda result: result.mean(), {"value": "0.75"}),
        (lambda result: {"damage": result.mean() / 3}, {"damage": "0.25"}),
        (lambda result: {"damage": (result - 1).mean() + 1}, {"damage": "0.75"}),
        (lambda result: {"damage": (result >= 1).mean()}, {"damage": "0.50"}),
        (lambda result: {"spread": result.sd()}, {"spread": "0.83"}),  # the root of 11/16
        (lambda result: {"hit": result.at_least(1), "damage": result.mean()}, {"hit": "50.0 %", "damage": "0.75"}),
        (lambda result: {"meanest": result.chance(2)}, {"meanest": "25.0 %"}),
        (lambda result: 1 - result.chance(2), {"chance": "75.0 %"}),
        (lambda result: result.chance(1) + result.chance(2), {"chance": "50.0 %"}),
        (lambda result: (result >= 1).mean(), {"chance": "50.0 %"}),
    ],
)
def test_a_measure_gives_a_mean_or_a_chance_by_what_it_asks(measure, expected):
    assert dict(zip(*shown(pk.sweep(graze, sides=[4], measure=measure)), strict=True)) == {"sides": "4", **expected}


def test_a_mean_of_a_part_stays_a_mean_when_simulated_and_in_a_spreadsheet():
    def attack(sides):
        return pk.Roll(lambda die: {"hit": die > 2, "damage": die // 4}, die=d(sides))

    def measure(result):
        return {"lands": result.chance(hit=True), "harm": result.given(hit=True)["damage"].mean()}

    for method in ({}, {"simulate": 100, "rng": 1}):
        table = pk.sweep(attack, sides=[4], measure=measure, **method)
        header, row = openpyxl.load_workbook(pk.write_table(table, "table.xlsx")).active
        formats = {name.value: cell.number_format for name, cell in zip(header, row, strict=True)}
        assert (formats["lands"], formats["harm"]) == ("0.0%", "General")


@pytest.mark.parametrize(
    "make",
    [
        lambda: pk.sweep(graze, sides=[4], measure=lambda result: {"damage": 1.5 * result.at_least(1)}),
        lambda: pk.sweep(lambda sides: {"damage": graze(sides).exact().mean()}, sides=[4]),
        lambda: pd.DataFrame({"sides": [4], "damage": [0.75]}),
    ],
)
def test_a_guess_is_never_silent_and_can_be_put_right(make):
    table = make()
    assert records(table) == [{"sides": 4, "damage": 0.75}]  # JSON needs no meaning
    for use in (shown, pk.plot, pk.findings, lambda table: pk.write_table(table, "table.xlsx")):
        with pytest.warns(pk.ProbkitWarning, match=LOST):
            use(table)
    assert shown(declare_columns(table, means="damage"))[1] == ["4", "0.75"]
    assert shown(declare_columns(table, chances=["damage"]))[1] == ["4", "75.0 %"]


def test_a_chance_that_was_scaled_or_summed_up_is_a_plain_number():
    odds = qin.odds(4, [6, 9])
    header, first, _ = shown(odds.assign(success=odds.success * 100))
    assert [first[header.index(name)] for name in ("success", "balance")] == ["81.00", "9.0 %"]
    header, *rows = shown(odds.describe())
    success = {row[0]: row[header.index("success")] for row in rows}
    assert (success["count"], success["mean"], success["max"]) == ("2.00", "0.60", "0.81")


@pytest.mark.parametrize(
    "reshape",
    [
        lambda table: table.merge(table[["dice"]].drop_duplicates()),
        lambda table: pd.read_csv(io.StringIO(table.to_csv(index=False))),
    ],
)
def test_a_built_in_table_is_known_by_its_columns(reshape):
    table = herz.reroll(["d4/d4", "d8/d6"])
    found, expected = pk.findings(reshape(table)), pk.findings(table)
    assert len(expected)
    pd.testing.assert_frame_equal(found, expected)


def test_like_brings_back_what_a_file_lost():
    table = pk.sweep(graze, sides=[3, 4], measure=lambda result: {"hit": result.at_least(1), "damage": result.mean()})
    read = pd.read_csv(pk.write_table(table, "table.csv"))
    with pytest.warns(pk.ProbkitWarning, match="hit, damage"):
        shown(read)
    assert shown(declare_columns(read, like=table))[1:] == [["3", "33.3 %", "0.33"], ["4", "50.0 %", "0.75"]]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"chances": "hti"}, "Did you mean 'hit'"),
        ({"chances": "hit"}, "Divide by 100"),
        ({"means": "weapon"}, "no figure"),
        ({"keys": "hit", "means": "hit"}, "just once"),
        ({"lower_is_better": "weapon"}, "Choose from: hit"),
        ({"player_chooses": "hit"}, "Choose from: weapon"),
        ({"like": "odds"}, "like: expected a table"),
    ],
)
def test_a_declaration_that_cannot_hold_is_refused(arguments, advice):
    with pytest.raises(pk.InputError, match=advice):
        declare_columns(pd.DataFrame({"weapon": ["axe"], "hit": [55.0]}), **arguments)


def test_findings_know_which_way_a_player_wants_each_column():
    table = pd.DataFrame({"stance": ["bold", "wary"], "hit": [0.6, 0.4], "wounds": [0.9, 0.3]})
    table = declare_columns(table, chances="hit", means="wounds", player_chooses="stance")
    assert pk.findings(table).kind.tolist() == ["dominated"]  # if wounds were good, nobody would be wary
    assert pk.findings(declare_columns(table, lower_is_better="wounds")).empty


def test_a_key_may_be_a_fraction_of_one_and_the_table_given_stays_as_it_was():
    table = pd.DataFrame({"cover": [0.25, 0.5], "hit": [0.6, 0.4]})
    assert shown(declare_columns(table, keys="cover", chances="hit"))[1] == ["0.25", "60.0 %"]
    assert table.attrs == {}


@pytest.mark.parametrize("tie", ["succeeds", "fails"])
def test_the_labels_of_concat_are_written_and_drawn(tie):
    both = pd.concat({"old": qin.odds(4, [5, 6, 7]), "new": qin.odds(4, [5, 6, 7], rules={"tie": tie})})
    assert [(row["label"], row["st"]) for row in records(both)] == [(v, st) for v in ("old", "new") for st in (5, 6, 7)]
    assert shown(both)[2][:4] == ["old", "4", "6", "81.0 %"]
    assert len(pk.plot(both, column="success").lines) == 2


def test_a_column_is_the_end_of_an_interval_only_with_the_other_end():
    assert shown(pd.DataFrame({"die": [6], "cost": [2.5], "cost_low": [1.5]}))[1] == ["6", "2.50", "1.50"]


def test_scaled_targets_are_not_in_per_cent():
    met = pk.targets()
    scaled = met.assign(value=met.value * 100)
    assert shown(scaled)[2][1] == "81.00"
    assert not any("%" in label.get_text() for label in pk.plot(scaled).get_xticklabels())


def test_rows_that_no_label_tells_apart_are_not_drawn_over_each_other():
    with pytest.raises(pk.InputError, match="several rows have the same bonus, st"):
        pk.plot(pd.concat([qin.odds(4), qin.odds(4, rules={"tie": "fails"})]))


def test_any_index_and_any_columns_are_written_whole():
    odds = qin.odds([4, 5], [6, 9])[["bonus", "st", "success", "balance"]].round(2)
    wide = odds.pivot(index="bonus", columns="st", values=["success", "balance"])
    assert records(wide)[0] == {
        "bonus": 4,
        "success st=6": 0.81,
        "success st=9": 0.39,
        "balance st=6": 0.09,
        "balance st=9": 0.09,
    }
    assert records(odds.set_index("st", drop=False)) == records(odds)
    assert records(odds[odds.st == 9]) == records(odds)[1::2]
    assert records(odds.head(1).T)[2] == {"label": "success", "0": 0.81}
    assert records(pd.concat([odds.success, odds.success], axis=1))[0] == {"success": 0.81, "success (2)": 0.81}
    stacked = pd.DataFrame([[1.5, 2.5]], index=["axe"], columns=[4, 6]).stack()
    assert [list(row.values()) for row in records(stacked)] == [["axe", 4, 1.5], ["axe", 6, 2.5]]


def test_missing_values_and_lists_reach_every_output():
    odds = qin.odds(4, [6, 7, 9]).convert_dtypes()
    odds.loc[0, ["success", "difficulty"]] = pd.NA
    assert (records(odds)[0]["success"], shown(odds)[1].count("–")) == (None, 2)
    lists = pk.sweep(lambda dice: sum(map(d, dice)) >= 8, dice=[[4, 4], [6, 6]])
    assert shown(lists)[1:] == [["[4, 4]", "6.3 %"], ["[6, 6]", "41.7 %"]]
    page, _ = pk.write_document("Mine", [pk.Section("Gaps", table=odds), pk.Section("Lists", table=lists)])
    assert "<td>[6, 6]</td>" in page.read_text(encoding="utf-8")
    assert "<NA>" not in page.read_text(encoding="utf-8").replace("&lt;", "<").replace("&gt;", ">")


@pytest.mark.parametrize("method", [{}, {"simulate": 2000, "rng": 1}, {"simulate": 2000, "rng": 1, "workers": 2}])
def test_a_mechanic_may_set_a_value_that_its_rule_or_the_measure_reads(method):
    shared = {}

    def test(target):
        shared["target"] = target
        return pk.Roll(lambda die: die >= shared["target"], die=d(6))

    def total(target):
        shared["target"] = target
        return d(6)

    expected = pytest.approx([5 / 6, 3 / 6, 1 / 6], abs=0.04 if method else 1e-12)
    assert pk.sweep(test, target=[2, 4, 6], **method).chance.tolist() == expected
    measured = pk.sweep(total, target=[2, 4, 6], measure=lambda result: result.at_least(shared["target"]), **method)
    assert measured.chance.tolist() == expected


def test_fractions_keep_their_meaning():
    table = pk.sweep(graze, sides=[4], fractions=True, measure=lambda result: {"damage": result.mean()})
    assert table.damage[0] == Fraction(3, 4)
    assert pk.plot(table).get_xticklabels()[-1].get_text().count("%") == 0
