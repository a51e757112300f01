"""Random encounters against a plain model that shares no code with probkit."""

import pytest

from probkit import Study, table
from tests.support.model_encounters import figures
from tests.support.random_encounters import random_game

SEEDS = (0, 1, 4, 5, 6, 7, 8, 9)
TRIALS = 20000


def disagreements(seed):
    game, model = random_game(seed)
    study = Study(games={"random": game})
    plain, by_member, by_round = figures(model)
    asked = [
        ({}, [], {(name,): value for name, value in plain.items()}),
        ({"by_member": True}, ["side", "member"], by_member),
        ({"by_round": True, "round": 3}, ["round"], by_round),
    ]
    for options, keys, expected in asked:
        exact = table("random last", study, **options).to_dict("records")
        rolled = table("random last", study, simulate=TRIALS, rng=seed, **options).to_dict("records")
        assert len(expected) == len(exact) * (len(exact[0]) - len(keys))
        for one, other in zip(exact, rolled, strict=True):
            for column in one.keys() - keys:
                right = expected[*(one[key] for key in keys), column]
                room = 1.2 * (other[f"{column}_high"] - other[f"{column}_low"]) + 20 / TRIALS  # 4.7 standard errors
                if abs(one[column] - right) > 1e-10 or abs(other[column] - right) > room:
                    yield options, column, right, one[column], other[column]


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_exact_and_simulated_figures_are_the_models(seed):
    assert list(disagreements(seed)) == []


def keys_in(written):
    for key, value in written.items() if isinstance(written, dict) else ():
        yield from (key, *keys_in(value), *([value] if key == "among" else []))


def test_the_random_encounters_use_every_key():
    used = {key for seed in SEEDS for key in keys_in(random_game(seed)[0])}
    keys = (
        "sides start shared out initiative actions turn_start turn_end step until rounds goal like after rest show "
        "when free among where lowest highest every before times do enemies allies others fallen"
    )
    assert set(keys.split()) <= used
