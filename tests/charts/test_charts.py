import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import probkit as pk
from probkit import herz, qin
from probkit.charts import standing_alone
from probkit.charts.description import Chart
from probkit.charts.drawing import draw
from probkit.charts.numerals import Numerals
from probkit.language import Words
from tests.support.running import AWKWARD, EXAMPLE, TABLES, probkit, study_with


def texts(ax):
    """Every text that is drawn, with its box."""
    figure = ax.get_figure(root=True)
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    unused = {
        label
        for axes in figure.axes
        for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, sorted(axes.get_ylim())))
        for tick in axis.majorTicks
        for label in [tick.label1]
        if tick.get_loc() is None or not low - 1e-9 <= tick.get_loc() <= high + 1e-9
    }
    drawn = [
        text for text in figure.findobj(Text) if text.get_visible() and text.get_text().strip() and text not in unused
    ]
    small = [
        (Text(text=label.text), box)
        for labels in figure.findobj(Numerals)
        for label, box in zip(labels.numerals, labels.boxes(renderer), strict=True)
    ]
    return [(text, text.get_window_extent(renderer)) for text in drawn] + small


def assert_legible(ax):
    found, page = texts(ax), ax.get_figure(root=True).bbox.padded(1)
    for text, box in found:
        assert page.contains(*box.min) and page.contains(*box.max), f"{text.get_text()!r} is cut off"
    level = sorted(
        ((text, box.padded(-1.5)) for text, box in found if text.get_rotation() % 90 == 0), key=lambda pair: pair[1].y0
    )
    for position, (one, first) in enumerate(level):
        for two, second in itertools.takewhile(lambda pair, top=first.y1: pair[1].y0 < top, level[position + 1 :]):
            assert not first.overlaps(second), f"{one.get_text()!r} overlaps {two.get_text()!r}"


@pytest.mark.parametrize(
    ("table", "lang"),
    [
        (qin.odds, "th"),
        (lambda: qin.margin(st=6), "de"),
        (qin.chi, "de"),
        (qin.chain, "en"),
        (herz.odds, "de"),
        (herz.assist, "de"),
        (lambda: herz.assist("d8/d6", "d6", simulate=100, rng=1), "en"),
        (lambda: herz.reroll("d4/d4", rules="first_double_one=rerollable"), "de"),
        (herz.contest, "de"),
        (herz.avoid, "th"),
        (herz.strength, "de"),
        (lambda: herz.scene(EXAMPLE, best=True), "de"),
        (lambda: herz.scene(EXAMPLE, by_step=True), "th"),
        (lambda: pk.dice("3d6", "d6!", "4dF"), "en"),
        (lambda: pk.dice("3d6", "-d4", summary=True), "en"),
        (lambda: pk.compare(rules="close_gap=3"), "de"),
        (pk.targets, "en"),
        (lambda: pk.tune(vary="close_gap=0..9"), "en"),
        (
            lambda: pk.sweep(
                lambda count, sides: pk.pool(count, sides).highest() >= 5, count=range(1, 5), sides=[6, 8]
            ),
            "en",
        ),
    ],
)
def test_nothing_overlaps_or_is_cut_off(table, lang):
    assert_legible(pk.plot(table(), lang=lang))


@pytest.mark.parametrize("name", [name for name in TABLES if name != "dice"])
def test_every_table_has_a_chart_when_simulated(name, tmp_path):
    few = "--dice d8/d6" if "dice" in TABLES[name].keys else "--bonus 4 --st 6" if "st" in TABLES[name].keys else ""
    assert probkit(f"{name} {few} --simulate 50 --seed 1 --plot", tmp_path / "chart.svg").code == 0
    assert "<svg" in (tmp_path / "chart.svg").read_text()


def test_the_heat_map_names_the_ladder_and_shows_the_chances():
    said = [text.get_text() for text, _ in texts(pk.plot(qin.odds([4, 5], [6, 9])))]
    assert {"6\nAverage", "9\nFairly hard", "81\u00a0%", "39\u00a0%"} <= set(said)


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_files_of_each_kind_repeat_byte_for_byte(kind, start, tmp_path):
    files = [tmp_path / f"{name}.{kind}" for name in "ab"]
    for file in files:
        pk.plot(pk.dice("2d6"), file, column="at_least")
    assert files[0].read_bytes().startswith(start)
    assert files[0].read_bytes() == files[1].read_bytes()


def test_a_chart_goes_into_the_given_axes():
    left, right = Figure().subplots(1, 2)
    assert pk.plot(herz.odds("d8/d6"), ax=left) is left
    assert pk.plot(qin.chi(), ax=right) is right
    assert left.collections
    assert len(right.child_axes) == 2


def test_names_stay_text_in_labels_and_legends():
    frame = pd.DataFrame(
        [{"who": name, "level": level, "chance": level / 4} for name in AWKWARD for level in (1, 2, 3)]
    )
    for table, lead in ((frame, "who "), (frame[frame.level == 1].drop(columns="level"), "")):
        found = {text.get_text(): text for text, _ in texts(pk.plot(table))}
        assert not any(found[lead + name].get_parse_math() for name in AWKWARD)
    chain = qin.Chain("c", steps=[{"aspect": "water", "st": 9, "on_failure": name} for name in AWKWARD])
    endings = qin.chain(chain=chain, character=qin.Character("a", aspects={"water": 3}))
    assert set(AWKWARD) <= {text.get_text() for text, _ in texts(pk.plot(endings))}


def test_twenty_characters_with_long_names_in_ten_scenes(tmp_path):
    names = [f"{'The most honourable and long-winded ' * 4}{number}" for number in range(20)]
    (tmp_path / "study.toml").write_text(
        study_with(names, [f"A scene with a long name, number {n}" for n in range(10)])
    )
    ax = pk.plot(herz.scene(tmp_path / "study.toml"))
    assert_legible(ax)
    assert len({label.get_text() for label in ax.get_yticklabels()}) == 20


def test_two_thousand_monsters_fit_one_page():
    ax = pk.plot(pd.DataFrame({"monster": [f"m{at}" for at in range(2000)], "mean": [at + 0.5 for at in range(2000)]}))
    assert_legible(ax)
    assert ax.figure.get_figheight() < 8
    assert len(ax.collections[0].get_paths()) == 2000
    assert {"m0", "m1999"} <= {label.get_text() for label in ax.get_yticklabels()}


def test_a_heat_map_without_figures_names_its_columns_and_its_deepest_colour():
    rows = [{"who": f"n{one}", "foe": f"foe {two}", "mean": one + two + 0.5} for one in range(40) for two in range(38)]
    ax = pk.plot(pd.DataFrame(rows))
    assert len(ax.get_xticklabels()) == 38
    assert ax.get_xlabel() == "foe · deepest colour: 76.5"


def test_the_pages_of_a_long_chart_share_one_scale():
    chart = standing_alone(pd.DataFrame({"who": list("abcd"), "mean": [9.5, 8.5, 1.5, 0.5]}), Words(), None)
    parts = (Chart((chart.panels[0].only(rows),)) for rows in (slice(2), slice(2, 4)))
    first, second = (draw(part, Words()).get_xlim() for part in parts)
    assert second == pytest.approx(first, rel=0.01)


def test_a_letter_that_no_font_has_gets_a_warning():
    with pytest.warns(pk.ProbkitWarning, match="no installed font"):
        pk.plot(pk.dice("d6"), title="\U000e0100\U0010fffd")


def test_the_whole_gain_of_rerolls_is_drawn_when_herz_values_skip():
    ax = pk.plot(herz.reroll("d8/d6", herz=[0, 1, 3], goal=8, rules="explode=never"))
    stay = 41 / 48  # below 8, and no double 1
    reached = dict(ax.lines[0].get_xydata().tolist())
    assert reached[3] - reached[0] == pytest.approx((stay + stay**2 + stay**3) / 8)
    assert "Shown: d8/d6 · goal 8+. Rules changed: explode=never." in [text.get_text() for text, _ in texts(ax)]


def test_a_line_drops_to_nothing_at_a_value_that_cannot_come_up():
    assert dict(pk.plot(pk.dice("d6!", "d4")).lines[0].get_xydata().tolist())[6] == 0


@pytest.mark.parametrize(("column", "sixths"), [("at_least", [6, 5, 5, 5, 4]), ("at_most", [1, 1, 1, 2, 2])])
def test_a_line_of_summed_chances_is_level_across_values_that_cannot_come_up(column, sixths):
    drawn = pk.plot(pk.dice("d6*10"), column=column).lines[0].get_xydata()
    assert np.interp([10, 11, 15, 20, 21], *drawn.T) * 6 == pytest.approx(sixths)


def test_changes_in_a_chance_are_labelled_in_points():
    said = [text.get_text() for text, _ in texts(pk.plot(herz.reroll("d8/d6", goal=8), column="gain"))]
    assert "10 pts" in said
    assert not any("%" in text for text in said)


def test_several_columns_over_two_keys_get_a_panel_each():
    def measure(result):
        return {"hit": result.at_least(5), "crit": result.at_least(8)}

    ax = pk.plot(pk.sweep(lambda bonus, sides: pk.d(sides) + bonus, measure=measure, bonus=range(4), sides=[6, 8]))
    assert_legible(ax)
    assert [panel.get_title("left") for panel in ax.figure.axes] == ["hit", "crit"]
    assert ax.lines[0].get_ydata().tolist() == pytest.approx([2 / 6, 3 / 6, 4 / 6, 5 / 6])


def test_a_result_and_a_table_with_an_added_key_can_be_drawn():
    assert pk.plot(pk.d("2d6").exact()).lines[0].get_ydata().max() == pytest.approx(1 / 6)
    both = pd.concat([qin.odds(4, rules={"tie": tie}).assign(tie=tie) for tie in ("succeeds", "fails")])
    assert len(pk.plot(both).lines) == 2


def test_an_endless_mean_gets_its_figure_and_no_bar():
    ax = pk.plot(pd.DataFrame({"who": ["a", "b"], "mean": [1.5, float("inf")]}))
    assert [text.get_text().strip() for text in ax.texts] == ["1.50", "inf"]
    assert ax.get_xlim()[1] < 2
