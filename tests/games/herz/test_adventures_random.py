"""Seeded random adventures that use every option, against a plain enumeration."""

import random
from fractions import Fraction

import pytest

from probkit import herz
from tests.support import model_rolls, random_scenes
from tests.support.intervals import columns_that_differ
from tests.support.model_adventures import Evening
from tests.support.random_adventures import case, study_of

SEEDS = range(18)
FIGURES = ["win", "win_all", "out", "mean_successes", "mean_herz_left", "mean_conditions"]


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
    assert not columns_that_differ(exact, rolled, FIGURES, slack=0.0005)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_fractions_agree_with_floats(seed):
    exact, floats = herz.adventure(study_of(*case(seed)), fractions=True), herz.adventure(study_of(*case(seed)))
    for name in FIGURES:
        assert all(isinstance(figure, Fraction) for figure in exact[name])
        assert exact[name].astype(float).tolist() == pytest.approx(floats[name].tolist(), abs=1e-10)


@pytest.mark.parametrize("seed", range(20))
def test_a_party_of_one_in_one_scene_is_that_scene(seed):
    character, scene, rules = random_scenes.case(seed)
    [alone] = random_scenes.table(seed).to_dict("records")
    [row] = herz.adventure(study_of([character], {"name": "Solo", "scenes": [scene]}, rules)).to_dict("records")
    assert [row[name] for name in FIGURES] == pytest.approx(
        [(alone | {"win_all": alone["win"]})[name] for name in FIGURES], abs=1e-10
    )
    assert row["assumes"] == alone["assumes"]
