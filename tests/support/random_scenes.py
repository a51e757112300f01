"""Seeded random Herz scenes that use every option."""

import functools
import random

from probkit import herz
from tests.support import model_rolls
from tests.support.model_scenes import EMOTIONS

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


@functools.cache
def table(seed, reroll_below=None, avoid=None, **options):
    """Under the case's own habit, or another. Tests share the answer, so none may change it."""
    character, scene, rules = case(seed)
    steps = [
        step | {"against": "{}/{}".format(*step["against"])} if "against" in step else step for step in scene["steps"]
    ]
    habit = {"reroll_below": reroll_below, "avoid": avoid} if avoid else {}
    scene = herz.Scene(**scene | {"steps": steps} | habit)
    return herz.scene(scene=scene, character=herz.Character(**character), rules=rules, **options)
