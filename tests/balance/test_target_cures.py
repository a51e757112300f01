"""The cure of a missed target, and tune with levers of its own."""

import pytest

from probkit import ProbkitWarning, Study, Target, compare, load_study, targets, tune
from probkit.base import limits
from tests.support.running import EXAMPLE, probkit


def game(rules, simulate=None, **aims):
    """Each aim is a formula with its range, and has a table of its own."""
    more = {"simulate": simulate} if simulate else {}
    rolls = {
        name: {"formula": f"got = ({formula})", "show": {"it": "got"}, **more} for name, (formula, _) in aims.items()
    }
    wanted = [Target(name, table=f"own {name}", column="it", between=span) for name, (_, span) in aims.items()]
    return Study(games={"own": {"rules": rules, "rolls": rolls}}, targets=wanted)


def changes(found):
    return {name: found[name][0] for name in found.attrs["probkit"]["keys"]}


def test_the_example_is_cured_by_a_smaller_gap():
    found = targets(EXAMPLE)
    assert found.cure.tolist() == ["close_gap=2", ""]
    assert found.remedy[0].startswith("close_gap=2 takes it from 67.3 % to 45.5 %, and loses no other target.")
    most = compare(EXAMPLE, rules="close_gap=2").query("table == 'herz contest'").iloc[0]
    assert f"from {100 * most.before:.1f} % to {100 * most.after:.1f} %" in found.remedy[0]
    assert "\n--rule close_gap=2\n" in probkit("targets").out
    assert "--rule" not in probkit("targets --no-cures").out
    assert probkit("tune --format csv").out.splitlines()[1].startswith("2,0.45")


def test_the_cure_takes_the_fewest_steps_and_then_the_smallest_share():
    aim = ("d100 <= weak + 5 * small + 5 * large", (0.95, 1))
    assert targets(game({"weak": 25, "small": 2, "large": 10}, aim=aim)).cure[0] == "large=12"


def test_a_cure_does_not_take_another_missed_target_further_from_its_range():
    """One step of rats would meet the second target, and take the first from 50 % to 30 %."""
    gate = ("d100 > 10 + 20 * rats", (0.7, 0.8))
    lair = ("d100 > 20 * rats + 5 * orc", (0.3, 0.35))
    assert targets(game({"rats": 2, "orc": 1}, gate=gate, lair=lair)).cure.tolist()[1] == "orc=5"
    lair = ("d100 > 5 + 20 * rats", (0.3, 0.35))
    remedy = targets(game({"rats": 2}, gate=gate, lair=lair)).remedy[1]
    assert "rats=3 would give 35.0 %, but that takes “gate” further from its range" in remedy


def test_an_exact_target_has_no_interval_beside_a_simulated_one(tmp_path, monkeypatch):
    rolls = '[games.g.rolls.a]\nformula = "d4 == 1"\n[games.g.rolls.b]\nformula = "d2 == 1"\nsimulate = 100\n'
    aims = [f'[[targets]]\nname = "{it}"\ntable = "g {it}"\ncolumn = "chance"\nbetween = [0, 1]\n' for it in "ab"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mixed.toml").write_text(rolls + "".join(aims), "utf-8")
    exact, simulated = probkit("targets mixed.toml").out.splitlines()[2:4]
    assert "25.0 %" in exact
    assert "(" not in exact
    assert "(" in simulated


def test_a_few_points_of_health_are_a_smaller_change_than_twice_the_damage():
    aim = ("hurt + 2 * health", (45, 47))
    assert targets(game({"hurt": "1d12+3", "health": 15}, aim=aim)).cure[0] == "health=18"


def test_dice_are_cured_by_their_bonus_or_their_size():
    assert targets(game({"hurt": "d8 + 3"}, aim=("hurt", (9.4, 9.6)))).cure[0] == "hurt=d8 + 5"
    assert targets(game({"hurt": "d8 + 3"}, aim=("hurt >= 13", (0.2, 0.3)))).cure[0] == "hurt=d12 + 3"


def test_a_cure_is_found_beyond_a_plateau_and_for_tiny_chances():
    assert targets(game({"bonus": 0}, aim=("d100 + bonus >= 130", (0.05, 0.1)))).cure[0] == "bonus=34"
    assert targets(game({"size": 20}, aim=("highest((size)d2) == 1", (0, 1e-9)))).cure[0] == "size=30"


def test_a_price_is_changed_before_anything_that_happens_in_play():
    """The axe does 7 for 2 points. One die fewer would be a single step."""
    weapons = {"Axe": {"dice": 2, "cost": 2}, "Club": {"dice": 1, "cost": 2}}
    blow = {"inputs": {"weapon": "weapons"}, "show": {"mean_harm": "total((weapon.dice)d6)"}}
    blow |= {"figures": {"per_point": "mean_harm / weapon.cost"}, "player_chooses": ["weapon"], "even": ["per_point"]}
    aim = Target("aim", table="own blow", column="per_point", where={"weapon": "Axe"}, between=(1.7, 1.8))
    study = Study(games={"own": {"data": {"weapons": weapons}, "rolls": {"blow": blow}}}, targets=[aim])
    assert targets(study).cure[0] == "weapons.Axe.cost=4"


def test_a_cure_loses_no_other_target():
    aims = {"aim": ("d20 <= 2 * shared + alone", (0.7, 0.7)), "kept": ("d20 <= shared", (0.2, 0.2))}
    assert targets(game({"shared": 4, "alone": 2}, **aims)).cure.tolist() == ["alone=6", ""]
    aims["aim"] = ("d20 <= 2 * shared + 2", (0.7, 0.7))
    found = targets(game({"shared": 4}, **aims))
    assert found.cure[0] == "" and "shared=6 would give 70.0 %, but that loses “kept”." in found.remedy[0]


def test_a_cure_brings_no_contradiction():
    """With a goal of 6, an exploding d4 beats an exploding d6."""
    outcomes = {"miss": "otherwise", "hit": "result >= goal"}
    check = {"inputs": {"sides": [4, 6, 8, 10, 12]}, "formula": "result = total(d(sides)!)", "outcomes": outcomes}
    aim = Target("aim", table="own check", column="hit", where={"sides": 4}, between=(0.18, 0.19))
    found = targets(Study(games={"own": {"rules": {"goal": 5}, "rolls": {"check": check}}}, targets=[aim]))
    assert found.cure[0] == "" and "goal=6 would give 18.8 %, but that brings a contradiction" in found.remedy[0]


def test_where_no_amount_will_do_the_figure_is_said_to_level_off():
    study = game({"bonus": 3}, aim=("roll = d20; roll > 2 and roll + bonus >= 15", (0.95, 1)))
    assert "No amount of bonus will do: the figure levels off at 90.00 %" in targets(study).remedy[0]
    assert "bleibt bei 90,00" in targets(study, lang="de").remedy[0]


def test_a_figure_that_jumps_over_its_range_or_peaks_does_not_level_off():
    assert (
        "need=9 comes nearest, with 45.00 %" in targets(game({"need": 3}, aim=("d20 <= need", (0.46, 0.47)))).remedy[0]
    )
    assert "aim=7 comes nearest" in targets(game({"aim": 5}, hit=("total(2d6) == aim", (0.3, 1)))).remedy[0]


def test_mages_herz_never_gets_the_adventure_past_four_in_five():
    aim = Target("Pass", table="herz adventure", where={"scene": "The storm"}, column="win_all", between=(0.85, 1))
    with pytest.warns(ProbkitWarning, match="nearest miss"):
        found = tune(load_study().replace(targets=[aim]), vary="characters.Mage.herz=2..4")
    assert (
        "No amount of characters.Mage.herz will do: the figure levels off at 79.96 %"
        in found.attrs["probkit"]["notes"][1]
    )


@pytest.mark.parametrize(
    ("vary", "note"), [("need=4..6", "need=15 would give 75.0 %"), ("idle=0..2", "None of the varied")]
)
def test_tune_says_what_lies_beyond_the_values_tried(vary, note):
    with pytest.warns(ProbkitWarning, match="nearest miss"):
        found = tune(game({"need": 3, "idle": 1}, aim=("d20 <= need", (0.75, 0.8))), vary=vary)
    assert note in found.attrs["probkit"]["notes"][1]


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(limits, "CURE_TRIES", limits.Limit(3, "tries"))
    assert "with changes still untried" in targets(EXAMPLE).remedy[0]


def test_tune_prefers_one_change_that_meets_both_targets():
    aims = {"one": ("d100 <= 10 * a + both", (0.4, 0.4)), "two": ("d100 <= 10 * b + both", (0.5, 0.5))}
    assert changes(tune(game({"a": 2, "b": 3, "both": 10}, **aims))) == {"both": 20}


def test_tune_finds_a_change_for_each_of_three_targets():
    aims = {f"aim_{name}": (f"d20 <= {name}", (0.5, 0.5)) for name in "abc"}
    found = tune(game({"a": 2, "b": 11, "c": 17, "idle": 3}, **aims))
    assert changes(found) == {"a": 10, "b": 10, "c": 10} and found.met[0]


def test_tune_moves_two_levers_together_where_each_alone_loses_a_target():
    aims = {"both": ("d20 <= a + b", (0.6, 0.6)), "level": ("d20 <= 10 + a - b", (0.5, 0.5))}
    assert changes(tune(game({"a": 4, "b": 4}, **aims))) == {"a": 6, "b": 6}


def test_tune_finds_two_changes_of_which_neither_helps_alone():
    study = game({"a": 2, "b": 2}, aim=("d20 <= min(a, b)", (0.25, 0.25)))
    assert changes(tune(study)) == {"a": 5, "b": 5}


def test_tune_goes_as_far_as_the_more_demanding_target_needs():
    aims = {"easy": ("d100 <= both", (0.41, 0.9)), "hard": ("d100 <= both", (0.7, 0.9))}
    assert changes(tune(game({"both": 40}, **aims))) == {"both": 70}


def test_tune_shares_the_steps_where_no_lever_is_enough():
    study = game({"a": 2, "b": 2}, aim=("d20 <= min(a, 9) + min(b, 9)", (0.6, 0.6)))
    assert changes(tune(study)) == {"a": 6, "b": 6}


def test_tune_changes_nothing_where_all_is_met_and_says_where_nothing_will_do():
    assert tune(EXAMPLE, rules="close_gap=2").attrs["probkit"]["notes"] == ["Every target is met as it stands."]
    with pytest.warns(ProbkitWarning, match="nearest miss"):
        found = tune(game({"a": 2}, aim=("d20 <= min(a, 9)", (0.6, 0.6))))
    assert (found.met[0], found.aim[0]) == (False, pytest.approx(0.45))
    assert "levels off at 45.00 %" in found.attrs["probkit"]["notes"][0]


def test_tune_speaks_the_language_asked_for():
    found = tune(game({"a": 2}, aim=("d20 <= a", (0.15, 0.15))), lang="de")
    assert "von 10,0" in found.attrs["probkit"]["notes"][0]


def test_a_simulated_cure_is_confirmed_with_all_its_trials():
    """A glance cannot tell 47 % from 48 %, and only 48 % is surely in range."""
    study = game({"need": 45}, simulate=100_000, aim=("d100 <= need", (0.472, 0.52)))
    assert targets(study).cure[0] == "need=48"
    assert targets(study, rules="need=48").met[0]


@pytest.mark.filterwarnings("ignore:.*More trials")
@pytest.mark.parametrize("seed", range(4))
def test_other_luck_is_no_cure(seed):
    """The chance is one half whatever the rules are, and they only change which dice are rolled."""
    rules = {f"idle_{number}": 2 for number in range(5)}
    study = game(
        rules, simulate=500, aim=(f"rolled = total(({' + '.join(rules)})d6); rolled // 2 * 2 == rolled", (0.5, 0.7))
    )
    assert targets(study, rng=seed).cure[0] == ""
