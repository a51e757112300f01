"""What a table's chart shows, whoever draws it."""

import json
import math
import subprocess
import sys

import pandas as pd
import pytest

import probkit as pk
from probkit import herz, qin
from probkit.app.figures import jobs
from probkit.charts import standing_alone
from probkit.language import Words
from tests.app.test_app_model import answer
from tests.support.running import ROOT

FIGHT = ROOT / "probkit" / "games" / "written" / "starters" / "fight.toml"
WEAPONS = {f"blade{number}": f"d6 + {number * 7 % 20}" for number in range(20)}


def chart_of(table, column=None):
    return standing_alone(table, Words(), column)


def own_table(inputs, **show):
    return pk.table("game roll", pk.Study(games={"game": {"rolls": {"roll": {"inputs": inputs, "show": show}}}}))


def figures_in(chart):
    return [value for panel in chart.panels for one in panel.series for value in one.values if not math.isnan(value)]


def test_describing_a_chart_needs_no_matplotlib():
    code = "import sys, probkit.charts.describing; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_files_and_the_app_open_on_a_column_in_which_the_weapons_differ():
    sword, axe = chart_of(pk.table("fight attack", FIGHT)).panels[0].series
    # Only a natural 20 lets the sword deal 12, on 6 of its 8 faces. The axe needs 11 or 12, or else 5 and a 20.
    assert sword.values[0] == pytest.approx(1 / 20 * 6 / 8)
    assert axe.values[0] == pytest.approx(15 / 20 * 2 / 12 + 1 / 20 * 8 / 12)
    view = answer(jobs.table, FIGHT.read_text(), jobs.Question("fight attack"), jobs.Drawing(), "en").value
    drawn = [[point["value"] / 100 for point in series["data"]] for series in view.chart.options["series"]]
    assert drawn == [pytest.approx(sword.values), pytest.approx(axe.values)]


def test_many_names_get_sorted_bars():
    [panel] = chart_of(own_table({"weapon": WEAPONS}, mean_damage="weapon")).panels
    assert panel.mark == "bars"
    assert panel.series[0].values == pytest.approx([22.5 - place for place in range(20)])
    assert panel.places[0].short == "blade17"  # 17 * 7 leaves 19


def test_many_names_along_a_number_get_a_heat_map_of_them_all():
    [panel] = chart_of(own_table({"weapon": WEAPONS, "armour": [1, 2, 3]}, mean_damage="weapon - armour")).panels
    assert panel.mark == "heat"
    assert {place.short for place in panel.places} == set(WEAPONS)
    assert [one.values[0] for one in panel.series] == pytest.approx([21.5, 20.5, 19.5])


@pytest.mark.parametrize("sizes", [(1,), (40,), (2, 2), (3, 3, 3), (20, 4), (9, 9), (2, 17, 3), (70, 12), (2, 2, 2, 2)])
@pytest.mark.parametrize("named", [False, True])
def test_every_row_of_any_grid_is_drawn_once(sizes, named):
    axes = [[f"n{value}" if named else value for value in range(size)] for size in sizes]
    table = pd.MultiIndex.from_product(axes, names=list("abcd"[: len(sizes)])).to_frame(index=False)
    table["mean"] = [number + 0.5 for number in range(len(table))]
    assert sorted(figures_in(chart_of(table))) == table["mean"].tolist()


def grid(*sizes):
    """Each row has a figure of its own, and the last rows have the highest."""
    axes = [[f"{key}{value}" for value in range(size)] for key, size in zip("abc", sizes, strict=False)]
    table = pd.MultiIndex.from_product(axes, names=list("abc"[: len(sizes)])).to_frame(index=False)
    return table.assign(mean=[number + 0.5 for number in range(len(table))])


@pytest.mark.parametrize("sizes", [(2000,), (500, 3), (50, 60), (200, 20, 3)])
def test_a_whole_bestiary_is_drawn(sizes):
    chart = chart_of(grid(*sizes))
    assert sorted(figures_in(chart)) == grid(*sizes)["mean"].tolist()
    assert ("only some names" in "".join(chart.notes)) == (len(sizes) < 3)


def test_a_chart_follows_the_sorting_and_leads_with_its_column():
    roll = {
        "inputs": {"weapon": {"axe": 2, "bow": 1, "club": 3}},
        "show": {"hit": "d4 <= weapon", "mean_noise": "weapon"},
        "lower_is_better": ["mean_noise"],
    }
    study = pk.Study(games={"game": {"rolls": {"roll": roll}}})
    first = chart_of(pk.table("game roll", study, sort="mean_noise")).panels[0]
    assert ([place.short for place in first.places], first.series[0].values) == (["bow", "axe", "club"], (1, 2, 3))


def test_what_is_left_out_is_named():
    assert chart_of(own_table({"bonus": "0..3"}, hit="d20 + bonus > 10", crit="d20 == 20")).notes == (
        "Not drawn: crit.",
    )
    assert "Drawn from 1 to 27." in chart_of(pk.dice("d6!")).notes[0]  # 28 or more: 3 in 6 ** 5, below 0.05 %
    table = pd.MultiIndex.from_product([range(20), range(21), range(22)], names=list("abc")).to_frame(index=False)
    chart = chart_of(table.assign(mean=table.a + table.b / 2 + table.c))
    assert chart.notes == ("Shown: a 10.", "The table has further values of a, for which there is no room here.")
    assert len(figures_in(chart)) == 21 * 22


def test_lines_that_never_meet_keep_their_names():
    table = pd.DataFrame({"who": list("aaabbb"), "level": range(6), "mean": [1.5] * 3 + [2.5] * 3})
    assert [one.name.full for one in chart_of(table).panels[0].series] == ["who a", "who b"]
    dice = chart_of(pk.dice("d8", "d4", "d4 + 10")).panels[0].series
    assert [(one.name.full, max(figure for figure in one.values if figure > 0)) for one in dice] == [
        ("d8", pytest.approx(1 / 8)),
        ("d4", pytest.approx(1 / 4)),
        ("d4 + 10", pytest.approx(1 / 4)),
    ]


def test_a_figure_that_no_choice_changes_is_drawn_once():
    [panel] = chart_of(herz.assist("d8/d6", "d6")).panels
    assert [one.name.full for one in panel.series] == ["alone", "help accepted", "help refused"]
    assert panel.series[0].values == pytest.approx([1 - 9 / 48])


def test_a_scenes_stacks_are_whole():
    for chart in (chart_of(herz.scene()), chart_of(herz.scene(by_step=True))):
        for panel in chart.panels:
            stacks = zip(*(one.values for one in panel.series), strict=True)
            assert [sum(shares) for shares in stacks] == pytest.approx([1] * len(panel.places))


def test_a_layout_survives_a_file_that_keeps_attrs_as_json():
    table = qin.odds()
    table.attrs = json.loads(json.dumps(table.attrs))
    assert chart_of(table).panels[0].mark == "heat"
