"""Each step option and each ruling of a scene, on dice small enough to work out on paper.

A d4 shows 4+ on 1/4 of its rolls, so d4/d4 misses on 9/16 and is a disaster on 1/16, and 1/d4 misses on 3/4.
Blue is far from the base emotion red, so it rolls a d4 and takes no stress.
"""

from fractions import Fraction

import pytest

from probkit import InputError, LimitError, herz
from probkit.base import limits
from tests.support import model_rolls
from tests.support.running import EXAMPLE

ALWAYS = list(model_rolls.BANDS)
MISS, DISASTER = 9 / 16, 1 / 16


def check(**options):
    return {"attribute": "body", "emotion": "blue"} | options


def safe(**options):
    return check(harm_on=[], **options)


def hurt(**options):
    return check(harm_on=ALWAYS, **options)


def cope(trait):
    return {"action": "cope", "attribute": "psyche", "emotion": "blue", "trait": trait}


def recover(trait):
    return {"action": "recover", "trait": trait}


def play(steps, scene=(), rules=None, who=(), **options):
    character = herz.Character("Kim", **{"body": 4, "psyche": 4} | dict(who))
    scene = herz.Scene("Test", **{"emotion": "red", "steps": steps} | dict(scene))
    return herz.scene(scene=scene, character=character, rules=rules, **options).iloc[-1]


def last_success(steps, **given):
    """The chance that the last step succeeds."""
    return play(steps, **given).mean_successes - play(steps[:-1], **given).mean_successes


def approx(value):
    return pytest.approx(value, abs=1e-12)


def test_need():
    assert [play([safe()] * 2, {"need": need}).win for need in (0, 1, 2)] == approx([1, 1 - MISS**2, (1 - MISS) ** 2])


@pytest.mark.parametrize(
    ("emotion", "rules", "miss"),
    [
        ("red", {}, 3 / 8),
        ("orange", {}, 3 / 6),
        ("velvet", {}, 3 / 6),
        ("velvet", {"emotion_layout": "line"}, 3 / 4),
        ("red", {"emotion_dice": [20, 6, 4]}, 3 / 20),
        ("blue", {"bands": [3, 8, 12]}, 1 / 3),
    ],
)
def test_the_base_emotion_sets_the_dice(emotion, rules, miss):
    assert play([safe(emotion=emotion)], rules=rules).mean_successes == approx(1 - 3 / 4 * miss)


def test_harm_on():
    assert play([check()]).mean_conditions == approx(MISS)
    assert play([check(harm_on=["disaster"])]).mean_conditions == approx(DISASTER)


def test_a_condition_turns_its_trait_into_a_one():
    assert last_success([hurt(), safe()]) == approx(1 / 4)
    assert last_success([hurt(harm_to="psyche"), safe()]) == approx(1 - MISS)
    assert last_success([hurt(), hurt(harm_to="blue"), safe()]) == approx(0)


def test_more_conditions_than_half_the_die_put_a_character_out():
    assert play([hurt()] * 2).out == 0
    row = play([hurt()] * 5, by_step=True)
    assert (row.out_body, row.out_mind, row.mean_conditions) == approx((1, 0, 3))
    assert row.mean_successes == approx(1 - MISS + 2 / 4)  # the step that takes the character out still counts
    assert play([hurt()] * 3, who={"body": 7}).out == 0
    assert play([hurt()] * 2, rules={"out_share": 0.25}).out == approx(1)


@pytest.mark.parametrize(("kind", "cause"), [("physical", "out_body"), ("mental", "out_mind")])
def test_further_attributes_count_against_body_or_psyche(kind, cause):
    assert play([hurt(attribute="knack")] * 3, who={kind: {"knack": 20}}, by_step=True)[cause] == approx(1)


def test_conditions_on_emotions_are_mental_unless_ruled_otherwise():
    steps = [hurt(harm_to="green")] * 3
    assert play(steps, by_step=True).out_mind == approx(1)
    assert play(steps, rules={"emotion_conditions": "uncounted"})[["out", "mean_conditions"]].tolist() == approx([0, 3])


@pytest.mark.parametrize(
    ("steps", "rules", "conditions"),
    [
        ([safe(emotion="red")] * 3, {}, 0),
        ([safe(emotion="red")] * 5, {}, 2),
        ([safe(emotion="red")] * 3, {"stress_capacity": 2}, 1),
        ([safe(emotion="red")] * 5, {"stress_capacity": 4}, 1),
        ([safe()] * 4, {}, 0),
        ([safe(spell=True)] * 4, {}, 1),
        ([safe(emotion="red", spell=True)] * 2, {}, 0),
        ([safe(emotion="red", spell=True)] * 2, {"base_spell_stress": 2}, 1),
        ([safe(spell=True)] * 3 + [cope("body")] + [safe(spell=True)] * 3, {}, 0),
        ([hurt(harm_to="blue"), safe(spell=True)], {"stress_capacity": 0}, 2),
    ],
)
def test_stress_overflows(steps, rules, conditions):
    assert play(steps, rules=rules).mean_conditions == approx(conditions)


@pytest.mark.parametrize(
    ("opposites", "struck"), [("default", "orange"), ("three-on", "red"), ({"blue": "green"}, "green")]
)
def test_an_overflow_strikes_the_opposite_emotion(opposites, struck):
    rules = {"stress_capacity": 0, "opposites": opposites}
    assert last_success([safe(spell=True), safe(emotion=struck)], rules=rules) == approx(1 / 4)


@pytest.mark.parametrize(
    ("rules", "held", "rerolls"),
    [({}, 1, MISS - DISASTER), ({"first_double_one": "rerollable"}, 1, MISS), ({"reroll_cost": 2}, 3, MISS - DISASTER)],
)
def test_reroll_below(rules, held, rerolls):
    row = play([safe()], {"reroll_below": 4}, rules, {"herz": held})
    assert row.mean_successes == approx((1 - MISS) * (1 + rerolls))
    assert row.mean_herz_left == approx(held - rerolls * rules.get("reroll_cost", 1))


def test_a_double_one_on_a_reroll_replaces_a_success():
    row = play([safe()], {"reroll_below": 5}, {"explode": "never"}, {"herz": 1})
    assert row.mean_successes == approx((1 - MISS) * (1 - DISASTER) + (MISS - DISASTER) * (1 - MISS))


def test_avoiding():
    below_8, below_12 = (15 / 16) ** 2, (63 / 64) ** 2
    row = play([hurt()], {"avoid": "always"}, who={"herz": 2}, by_step=True)
    assert (row.out_unpaid, row.mean_conditions) == approx((MISS, 0))
    assert row.mean_herz_left == approx(2 * MISS + (below_12 - below_8) + 2 * (1 - below_12))
    assert play([hurt()], {"avoid": "if-safe"}, who={"herz": 2}).mean_conditions == approx(1)
    assert play([hurt()], {"avoid": "if-safe"}, who={"herz": 3}).mean_conditions == approx(0)
    assert play([hurt()], {"avoid": "if-safe"}, {"avoid_costs": [2, 1, 0, 0, 0]}, {"herz": 2}).mean_herz_left == approx(
        2 - MISS - DISASTER
    )


def test_a_helper():
    assert play([safe(helper="d6")]).mean_successes == approx(1 - MISS / 2)
    stands = play([safe(helper="d6")], rules={"helped_double_one": "stands"})
    assert stands.mean_successes == approx(1 - MISS / 2 - DISASTER / 2)
    rerolling = play([safe(helper="d6")], {"reroll_below": 4}, who={"herz": 1})  # the helper's miss stands
    assert rerolling.mean_successes == approx(1 - MISS / 2 + (MISS - DISASTER) / 2 * (1 - MISS))


@pytest.mark.parametrize(
    ("rules", "who", "miss", "left"),
    [
        ({}, {"herz": 1}, 3 / 6 * 3 / 4, 0),
        ({"strength": "plus-two"}, {"herz": 1}, DISASTER, 0),
        ({"strength": "extra-die"}, {"herz": 1}, 27 / 64, 0),
        ({"strength_cost": 2}, {"herz": 1}, MISS, 1),
        ({}, {"herz": 1, "body": 12}, 3 / 12 * 3 / 4, 1),
    ],
)
def test_a_strength(rules, who, miss, left):
    row = play([safe(strength=True)], rules=rules, who=who)
    assert (row.mean_successes, row.mean_herz_left) == approx((1 - miss, left))


def test_a_strength_is_not_paid_for_an_attribute_with_a_condition_nor_used_to_avoid():
    assert play([hurt(), safe(strength=True)], who={"herz": 1}).mean_herz_left == approx(1)
    assert play([hurt(strength=True)], {"avoid": "always"}, who={"herz": 3}).out == approx(MISS)


@pytest.mark.parametrize("rules", [{}, {"close_gap": 0}, {"explode": "once"}, {"contest_tie": "reroll"}], ids=str)
def test_an_opposed_step_is_a_contest_in_which_a_tie_stands(rules):
    contest = model_rolls.contest((4, 4), (8, 6), model_rolls.HERZ | rules | {"contest_tie": "both"})
    row = play([check(against="d8/d6")], rules=rules)
    assert (row.mean_successes, row.mean_conditions) == approx((contest["win"], 1 - contest["only_second_suffers"]))


def test_an_opposed_step_is_rerolled_while_not_winning_against_the_same_roll():
    own = model_rolls.chances(model_rolls.check((4, 4), model_rolls.HERZ))
    win = 0
    for foe, chance in model_rolls.chances(model_rolls.check((8, 6), model_rolls.HERZ)).items():
        beats = float(sum(share for total, share in own.items() if total > foe))
        win += chance * beats * (1 + (1 - beats - DISASTER))
    assert play([check(against="d8/d6")], {"reroll_below": 2}, who={"herz": 1}).mean_successes == approx(win)


def test_a_scene_has_fractions_unless_exploding_dice_are_opposed():
    assert play([check()], {"need": 1}, fractions=True).win == Fraction(7, 16)
    with pytest.raises(InputError, match="no fraction"):
        play([check(against="d8/d6")], fractions=True)


def test_coping_may_remove_the_worst_condition():
    assert play([hurt(severity="severe"), cope("body")]).mean_conditions == approx(MISS)
    assert play([hurt(harm_to="psyche"), cope("psyche")]).mean_conditions == approx(3 / 4)
    assert play([hurt(), hurt(severity="medium"), cope("body"), recover("body")]).mean_conditions == approx(MISS)
    assert play([cope("body")]).mean_successes == 0


def test_recovering_removes_one_light_condition():
    assert last_success([hurt(), recover("body"), safe()]) == approx(1 - MISS)
    assert last_success([hurt(), hurt(), recover("body"), safe()]) == approx(1 / 4)
    assert play([hurt(severity="medium"), recover("body"), recover("psyche")]).mean_conditions == approx(1)


def test_best_play_risks_an_avoiding_check_it_may_not_afford():
    row = play([hurt(harm_to="psyche")], rules={"out_share": 0}, who={"herz": 2}, best=True)
    assert (row.win, row.policy_win) == approx((1 - MISS, 0))


def test_best_play_passes_up_a_strength_for_a_better_reroll():
    row = play([safe(strength=True)], {"need": 1}, who={"herz": 1}, best=True)
    assert (row.win, row.policy_win) == approx(((1 - MISS) * (1 + MISS - DISASTER), 5 / 8))


def test_best_play_keeps_its_herz_between_equal_chances():
    row = play([check(strength=True)], {"reroll_below": 8}, who={"herz": 3}, best=True, by_step=True)
    assert (row.win, row.mean_herz_left) == approx((1, 3))
    assert row.advice == "No use of Herz changes the chance to win."


def test_the_habit_is_the_danger_in_the_brawl():
    row = herz.scene(EXAMPLE, scene="Brawl", character="Jördis", best=True).iloc[0]
    assert (round(row.policy_win, 2), round(row.win, 2)) == (0.66, 0.99)
    assert "Reroll a miss: always" in row.advice
    assert "always avoid conditions" in row.assumes


def test_a_name_given_twice_counts_once():
    assert len(herz.scene(EXAMPLE, scene=["Brawl", " brawl"], character="emil")) == 1


def test_a_scene_too_large_is_refused_and_can_be_simulated(monkeypatch):
    monkeypatch.setattr(limits, "STATES", limits.STATES._replace(most=100_000))  # test_scale meets the real limit
    traits = [f"knack {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    steps = [check(attribute=trait) for trait in traits] * 2
    who = {"body": 100, "physical": dict.fromkeys(traits, 4)}
    with pytest.raises(LimitError, match=r"scene 'Test' for 'Kim': too many.*--simulate"):
        play(steps, who=who)
    assert play(steps, who=who, simulate=2000, rng=1).mean_successes == pytest.approx(
        26 * (1 - MISS + (1 - MISS) ** 2 + MISS / 4), abs=0.4
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scene": "Celar"}, "Did you mean 'Cellar'"),
        ({"character": []}, "character: give at least one"),
        ({"best": "maybe"}, "best: expected true or false"),
        (
            {"scene": herz.Scene("Leap", emotion="red", steps=[check(attribute="agility")])},
            "step 1: attribute: unknown",
        ),
    ],
)
def test_bad_input(given, message):
    with pytest.raises(InputError, match=message):
        herz.scene(EXAMPLE, **given)
