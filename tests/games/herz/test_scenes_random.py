"""Seeded random scenes that use every option, against a plain recursive model."""

import functools
import itertools
import random
from fractions import Fraction

import pytest

from probkit import herz
from tests.support import model_rolls
from tests.support.model_scenes import EMOTIONS, Play

SEEDS = range(40)
AVOIDING = ["never", "always", "if-safe", "if-fatal"]
OTHER_RULES = {
    "explode": ["once", "never"],
    "helped_double_one": ["stands"],
    "first_double_one": ["rerollable"],
    "contest_tie": ["reroll"],
    "emotion_layout": ["line"],
    "opposites": [dict(zip(EMOTIONS, EMOTIONS[shift:] + EMOTIONS[:shift], strict=True)) for shift in (0, 1, 3)],
    "emotion_conditions": ["uncounted"],
    "base_spell_stress": [2],
    "strength": ["plus-two", "extra-die"],
    "bands": [[3, 5, 7], [5, 6, 9]],
    "close_gap": [0, 2],
    "emotion_dice": [[7, 3, 2]],
    "reroll_cost": [2],
    "strength_cost": [0, 2],
    "avoid_costs": [[2, 1, 1, 0, 0], [1, 2, 0, 1, 0]],
    "out_share": [0.25, 0.34, 0.75],
    "herz_gain": [[1, 0, 0, 0, 0], [0, 1, 0, 2, 1]],
}


def random_step(rng, attributes, emotions):
    traits, kind = attributes + emotions, rng.random()
    if kind < 0.1:
        return {"action": "recover", "trait": rng.choice(traits[:3])}
    step = {"attribute": rng.choice(attributes), "emotion": rng.choice(emotions)}
    if kind < 0.25:
        return step | {"action": "cope", "trait": rng.choice(traits[:3])}
    options = {
        "spell": True,
        "strength": True,
        "helper": rng.choice([2, 6]),
        "harm_to": rng.choice(traits),
        "severity": rng.choice(["medium", "severe"]),
    }
    step |= {key: value for key, value in options.items() if rng.random() < 0.35}
    if kind < 0.4:
        return step | {"against": rng.choice([(6, 1), (8, 6), (1, 1)])}
    return step | {"harm_on": rng.sample(model_rolls.BANDS, rng.randint(0, 4))} if kind < 0.7 else step


@functools.cache
def case(seed):
    """A character, a scene and rules, as dictionaries."""
    rng = random.Random(seed)
    rules = {name: rng.choice(values) for name, values in OTHER_RULES.items() if rng.random() < 0.3}
    rules["stress_capacity"] = rng.choice([0, 1, 1, 2])
    character = {"name": "Kim", "body": rng.choice([3, 4, 8]), "psyche": rng.choice([4, 7, 12])}
    character |= {"herz": rng.randint(0, 4), "physical": {"agility": 11}, "mental": {"wits": 2}}
    character |= {"max_herz": 4} if rng.random() < 0.3 else {}
    attributes = rng.sample(["body", "psyche", "agility", "wits"], 2)
    base = rng.choice(EMOTIONS)
    emotions = [base, "base", (model_rolls.HERZ | rules)["opposites"][base], rng.choice(EMOTIONS)]
    steps = [random_step(rng, attributes, emotions) for _ in range(rng.randint(3, 5))]
    if any(step.get("against", (1, 1)) != (1, 1) for step in steps):
        rules.setdefault("explode", "never")  # the model walks through every total of every die
    scene = {"name": "Random", "emotion": base, "steps": steps, "avoid": rng.choice(AVOIDING)}
    scene["need"] = rng.randint(0, sum("action" not in step for step in steps))
    return character, scene | ({"reroll_below": rng.choice([2, 4, 6, 10])} if rng.random() < 0.6 else {}), rules


def table(seed, policy=None, **options):
    character, scene, rules = case(seed)
    steps = [
        step | {"against": "{}/{}".format(*step["against"])} if "against" in step else step for step in scene["steps"]
    ]
    scene = herz.Scene(**scene | {"steps": steps} | (policy or {}))
    return herz.scene(scene=scene, character=herz.Character(**character), rules=rules, **options)


def model(seed):
    character, scene, rules = case(seed)
    return Play(character, scene, model_rolls.HERZ | rules)


def test_the_scenes_use_every_option():
    cases = [case(seed) for seed in SEEDS]
    keys = {key for _, scene, _ in cases for step in scene["steps"] for key in step}
    assert set(herz.Step.__annotations__) - keys == {"who", "on"}  # these need a party
    assert {key for _, scene, _ in cases for key in scene} == set(herz.Scene.__annotations__)
    unused = set(herz.Rules.__annotations__) - {key for _, _, rules in cases for key in rules}
    formulas = {name for name in unused if name.endswith(("_roll", "_result"))}  # they have tests of their own
    assert unused - formulas == {"refused_help", "lone_one", "helper_stress"}  # these need a refusal or a party


@pytest.mark.parametrize("seed", SEEDS)
def test_own_policy_matches_the_model(seed):
    expected = model(seed).by_step()
    for row, figures in zip(table(seed, by_step=True).to_dict("records"), expected, strict=True):
        assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-10)
    [row] = table(seed).to_dict("records")
    shared = row.keys() & expected[-1].keys()
    assert {name: row[name] for name in shared} == pytest.approx(
        {name: expected[-1][name] for name in shared}, abs=1e-10
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_best_play_matches_the_model(seed):
    best = model(seed).best()
    row, last = table(seed, best=True).iloc[0], table(seed, best=True, by_step=True).iloc[-1]
    assert (row.win, last.win) == pytest.approx((best, best), abs=1e-10)
    assert (row.policy_win, last.policy_win) == pytest.approx([table(seed).win[0]] * 2, abs=1e-10)
    assert row.win >= max(row.policy_win, row.unspent_win) - 1e-10


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_best_play_is_never_below_a_fixed_policy(seed):
    best = table(seed, best=True).win[0]
    for below, avoid in itertools.product([0, 4, 8], AVOIDING):
        assert table(seed, {"reroll_below": below, "avoid": avoid}).win[0] <= best + 1e-10


@pytest.mark.parametrize("options", [{}, {"best": True}, {"by_step": True}, {"best": True, "by_step": True}], ids=str)
@pytest.mark.parametrize("seed", SEEDS[:12])
def test_simulation_agrees_with_exact(seed, options):
    exact, rolled = table(seed, **options), table(seed, **options, simulate=4000, rng=seed)
    for name in exact.select_dtypes("float"):
        width = rolled[f"{name}_high"] - rolled[f"{name}_low"]
        assert (abs(rolled[name] - exact[name]) <= 1.2 * width + 0.003).all(), name  # nearly five standard errors


@pytest.mark.parametrize("best", [False, True])
@pytest.mark.parametrize("seed", SEEDS[:8])
def test_fractions_agree_with_floats(seed, best):
    exact, floats = table(seed, best=best, fractions=True), table(seed, best=best)
    for name in floats.select_dtypes("float"):
        assert isinstance(exact[name][0], Fraction)
        assert float(exact[name][0]) == pytest.approx(floats[name][0], abs=1e-10)
