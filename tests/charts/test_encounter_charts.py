"""The charts of an encounter, and its sections in the report.

The hero strikes first, and each blow decides. She lands one in 2, the rat one in 4, and the wolf one in 2.
So she falls to the rat 1 time in 5, and to the wolf 1 in 3. After a round, 3 in 8 and 1 in 4 of those fights go on.
"""

import tomllib

import pytest

import probkit as pk
from probkit.app.figures import jobs
from probkit.app.model.reading import read
from probkit.charts import standing_alone
from probkit.language import Words
from tests.app.test_app_model import answer
from tests.charts.test_charts import assert_legible
from tests.support.pdfs import pages

TEXT = """
[games.pit.data.heroes]
Ada = { lands = 2 }

[games.pit.data.beasts]
Rat = { lands = 1 }
Wolf = { lands = 2 }

[games.pit.encounters.bout]
inputs = { foe = "beasts" }
sides = { party = ["Ada"], pack = ["foe"] }
start = { hp = 1 }
out = "me.hp <= 0"
actions.strike = { target = { among = "enemies" }, do = "if d4 <= me.lands then target.hp = 0" }

[games.pit.encounters.final]
like = "bout"
after = "bout"
simulate = 500
"""
STUDY = pk.Study(**tomllib.loads(TEXT))


def chart_of(**options):
    return standing_alone(pk.table("pit bout", STUDY, **options), Words(), None)


def test_who_ends_up_out_is_a_grid_in_which_the_chosen_foe_has_one_row():
    chart = chart_of(by_member=True)
    [panel] = chart.panels
    assert chart.title == "Bout: who ends up out?"
    assert [place.short for place in panel.places] == ["Ada", "foe (pack)"]
    assert {one.name.short: one.values for one in panel.series} == {
        "Rat": pytest.approx((1 / 5, 4 / 5)),
        "Wolf": pytest.approx((1 / 3, 2 / 3)),
    }


def test_rounds_are_drawn_until_nearly_all_is_over():
    chart = chart_of(by_round=True)
    rounds = range(1, 7)  # (3/8) ** 6 is the first power below 0.5 %
    assert chart.notes == ("Drawn up to round 6. Less than 0.5 % last longer.",)
    over, won = chart.panels
    assert over.series[0].values == pytest.approx([1 - (3 / 8) ** n for n in rounds])
    assert won.series[1].values == pytest.approx([2 / 3 * (1 - (1 / 4) ** n) for n in rounds])


def test_a_fight_that_is_soon_over_stays_over():
    [rat, wolf] = chart_of(by_round=True, rules="beasts.Wolf.lands=4").panels[0].series
    assert wolf.values == pytest.approx([1] * len(rat.values))


@pytest.mark.parametrize("switch", ["by_member", "by_round"])
@pytest.mark.parametrize("options", [{"foe": "Rat"}, {"vary": "heroes.Ada.lands=1..3"}, {"average": "foe"}], ids=str)
def test_they_are_legible_however_the_table_is_asked_for(switch, options):
    assert_legible(pk.plot(pk.table("pit bout", STUDY, **{switch: True}, **options)))


def test_our_own_columns_are_translated_and_the_designers_are_not():
    chances, rounds = standing_alone(pk.table("pit bout", STUDY), Words("de"), None).panels
    assert [one.name.full for one in chances.series] == ["Sieg", "alle ausgeschieden", "jemand ausgeschieden"]
    assert (rounds.title, rounds.place_axis) == ("Runden (Mittel)", "foe")
    assert rounds.series[0].colour not in [one.colour for one in chances.series]


def test_a_bestiary_is_ranked_in_one_row_of_panels():
    beasts = "".join(f"Beast{number} = {{ lands = {number % 4} }}\n" for number in range(30))
    text = TEXT.replace("Rat = ", beasts + "Rat = ")
    text = text.replace("start = ", 'show = { mean_hp = "total(party.hp) * 2" }\nstart = ')
    ranking = pk.table("pit bout", pk.Study(**tomllib.loads(text)), sort="win")
    chart = standing_alone(ranking, Words(), None)
    assert [panel.title for panel in chart.panels] == ["win", "mean rounds", "mean hp"]
    assert chart.notes == ("Not drawn: wiped out and any out.",)


def test_the_app_draws_the_same_grid():
    question = jobs.Question("pit bout", (("by_member", True),))
    pinned = read(TEXT.replace("Rat = { lands = 1 }", "Rat = { lands = 2 }")).source
    view = answer(jobs.table, TEXT, question, jobs.Drawing(pinned), "en").value
    assert view.chart.options["series"][0]["data"][0]["value"] == pytest.approx([0, 0, 100 * (1 / 5 - 1 / 3)])
    assert view.chart.options["yAxis"]["data"] == ["Ada", "foe (pack)"]


def test_the_report_tells_who_falls_and_when_and_prints_the_rules(tmp_path):
    _, pdf = pk.write_report(STUDY, out=tmp_path)
    text = " ".join(pages(pdf))
    assert "The chance to win runs from 66.7 % (foe Wolf) to 80.0 % (foe Rat)." in text
    assert "The chance to end up out is 26.7 % for Ada. That is the mean over all values of foe." in text
    assert "Wolf party Ada 33.3 %" in text
    assert "Half the time it is over by round 1, and nine times in ten by round 2–3." in text
    assert "Rat 2 85.9 % 68.8 %" in text
    assert "This comes after “Bout”" in text
    assert "The figures for Final are simulated" in text
    assert "sides party: Ada pack: foe" in text
    assert text.count("do if d4 <= me.lands then target.hp = 0") == 1
