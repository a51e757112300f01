"""Seeded random Herz adventures that use every option."""

import functools
import random

from probkit import Study
from tests.support import model_rolls
from tests.support.model_scenes import EMOTIONS
from tests.support.random_scenes import AVOIDING, OTHER_RULES


def random_step(rng, names, emotions):
    attributes = ["body", "psyche", "agility"]
    traits, kind = ["body", "psyche", "base", *emotions[:2]], rng.random()
    step = {"who": rng.choice(["all", rng.choice(names), rng.sample(names, 2), rng.sample(names, 2)])}
    if kind < 0.12:
        return step | {"action": "recover", "trait": rng.choice(traits[:3])} | rng.choice([{}, {"on": names[0]}])
    step |= {"attribute": rng.choice(attributes), "emotion": rng.choice([*emotions, "base", "base"])}
    if kind < 0.24:
        return step | {"action": "cope", "trait": rng.choice(traits[:3])}
    friend, rival = rng.sample(names, 2)
    options = {
        "spell": True,
        "strength": True,
        "helper": rng.choice([3, {"who": friend, "trait": "base"}, {"who": friend, "trait": rng.choice(traits)}]),
        "harm_to": rng.choice(traits),
        "severity": rng.choice(["medium", "severe"]),
    }
    step |= {key: value for key, value in options.items() if rng.random() < 0.4}
    if kind < 0.5:
        opponent = {"who": rival, "attribute": rng.choice(attributes), "emotion": rng.choice(["base", *emotions[:1]])}
        return step | {"against": rng.choice([(4, 3), opponent, opponent])}
    return step | {"harm_on": rng.sample(model_rolls.BANDS, rng.randint(2, 4))} if kind < 0.8 else step


@functools.cache
def case(seed):
    """Characters, an adventure and rules, as dictionaries. The dice are small, since the model lists every total."""
    rng = random.Random(seed)
    rules = {name: rng.choice(values) for name, values in OTHER_RULES.items() if rng.random() < 0.3}
    rules |= {"explode": "never", "stress_capacity": rng.choice([0, 1, 1]), "helper_stress": rng.choice([1, 1, 0])}
    rules |= {
        "emotion_dice": [5, 4, 2],
        "close_gap": rng.choice([0, 1, 2]),
        "bands": rng.choice([[3, 4, 5], [4, 5, 6]]),
    }
    names = ["Ada", "Bo", "Cy"][: rng.choice([2, 2, 3])]
    characters = [
        {"name": name, "body": rng.choice([2, 3, 4]), "psyche": rng.choice([2, 4, 6]), "herz": rng.randint(0, 2)}
        | {rng.choice(["physical", "mental"]): {"agility": 5}}
        | rng.choice([{}, {"max_herz": 3}])
        for name in names
    ]
    bases = rng.sample(EMOTIONS, 2)
    emotions = [(model_rolls.HERZ | rules)["opposites"][bases[0]], *bases]

    def habits():
        options = {"reroll_below": rng.choice([0, 3, 4]), "avoid": rng.choice(AVOIDING)}
        return {key: value for key, value in options.items() if rng.random() < 0.5}

    scenes = [
        {
            "name": f"Scene {number}",
            "emotion": rng.choice([bases[0], {name: rng.choice(bases) for name in names}]),
            "need": rng.randint(0, 2),
            "rest": rng.choice(["none", "short", "long"]),
            "regain": rng.choice([0, 0, 1]),
            "steps": [random_step(rng, names, emotions) for _ in range(2)],
        }
        | habits()
        for number in range(5 - len(names))
    ]
    return characters, {"name": "Random", "party": rng.sample(names, len(names)), "scenes": scenes} | habits(), rules


def study_of(characters, adventure, rules):
    def typed(step):
        against = step.get("against")
        return step | {"against": "{}/{}".format(*against)} if isinstance(against, tuple) else step

    scenes = [scene | {"steps": list(map(typed, scene["steps"]))} for scene in adventure["scenes"]]
    return Study(herz={"rules": rules, "characters": characters, "adventures": [adventure | {"scenes": scenes}]})
