"""Seeded random adventures that use every option, against a plain enumeration."""

import functools
import random
from fractions import Fraction

import pytest

from probkit import Study, herz
from tests.games.herz import test_scenes_random
from tests.games.herz.test_scenes_random import AVOIDING, OTHER_RULES
from tests.support import model_rolls
from tests.support.model_adventures import Evening
from tests.support.model_scenes import EMOTIONS

SEEDS = range(18)
FIGURES = ["win", "win_all", "out", "mean_successes", "mean_herz_left", "mean_conditions"]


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


pytestmark = pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")  # chance makes some steps pointless


def test_the_adventures_use_every_option():
    scenes = [scene for seed in SEEDS for scene in case(seed)[1]["scenes"]]
    assert {key for scene in scenes for key in scene} == set(herz.AdventureScene.__annotations__)
    assert {key for scene in scenes for step in scene["steps"] for key in step} == set(herz.Step.__annotations__)


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_matches_the_model(seed):
    characters, adventure, rules = case(seed)
    expected = Evening(characters, adventure, model_rolls.HERZ | rules).rows()
    rows = herz.adventure(study_of(*case(seed)))[FIGURES].to_dict("records")
    assert rows == [pytest.approx(row, abs=1e-10) for row in expected]


@pytest.mark.parametrize("seed", range(25))
def test_wounds_of_every_severity_heal_as_in_the_model(seed):
    rng = random.Random(seed)

    def step():
        trait, check = (
            rng.choice(["body", "body", "green"]),
            {"attribute": "body", "emotion": rng.choice(["red", "green"])},
        )
        harm = {
            "harm_to": trait,
            "severity": rng.choice(["light", "medium", "severe"]),
            "harm_on": ["failure", "partial"],
        }
        heals = [{"action": "recover", "trait": trait}, check | {"action": "cope", "trait": trait}]
        return rng.choice([check | harm, check | harm, rng.choice(heals)])

    rests = rng.choices(["none", "short", "long"], k=4)
    scenes = [
        {"name": str(at), "emotion": "red", "rest": rest, "steps": [step(), step()]} for at, rest in enumerate(rests)
    ]
    characters, adventure = [{"name": "Ada", "body": 4, "psyche": 2}], {"name": "Wounds", "scenes": scenes}
    rules = {"explode": "never", "stress_capacity": 1, "emotion_conditions": rng.choice(["mental", "uncounted"])}
    expected = Evening(characters, adventure, model_rolls.HERZ | rules).rows()
    rows = herz.adventure(study_of(characters, adventure, rules))[FIGURES].to_dict("records")
    assert rows == [pytest.approx(row, abs=1e-10) for row in expected]


@pytest.mark.parametrize("seed", SEEDS)
def test_simulation_agrees_with_exact(seed):
    study, rules = study_of(*case(seed)), {"explode": ["unlimited", "once", "never"][seed % 3]}
    exact, rolled = herz.adventure(study, rules=rules), herz.adventure(study, rules=rules, simulate=20_000, rng=seed)
    for name in FIGURES:
        width = rolled[f"{name}_high"] - rolled[f"{name}_low"]
        assert (abs(rolled[name] - exact[name]) <= 1.2 * width + 0.0005).all(), name  # nearly five standard errors


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_fractions_agree_with_floats(seed):
    exact, floats = herz.adventure(study_of(*case(seed)), fractions=True), herz.adventure(study_of(*case(seed)))
    for name in FIGURES:
        assert all(isinstance(figure, Fraction) for figure in exact[name])
        assert exact[name].astype(float).tolist() == pytest.approx(floats[name].tolist(), abs=1e-10)


@pytest.mark.parametrize("seed", test_scenes_random.SEEDS[:20])
def test_a_party_of_one_in_one_scene_is_that_scene(seed):
    character, scene, rules = test_scenes_random.case(seed)
    [alone] = test_scenes_random.table(seed).to_dict("records")
    [row] = herz.adventure(study_of([character], {"name": "Solo", "scenes": [scene]}, rules)).to_dict("records")
    assert [row[name] for name in FIGURES] == pytest.approx(
        [(alone | {"win_all": alone["win"]})[name] for name in FIGURES], abs=1e-10
    )
    assert row["assumes"] == alone["assumes"]
