"""Simulated tables against exact ones."""

import numpy as np
import pandas as pd
import pytest

from probkit import herz, qin
from tests.support.running import EXAMPLE

TABLES = {
    "qin odds": qin.odds,
    "qin margin": qin.margin,
    "qin chi": qin.chi,
    "qin chain": lambda **how: qin.chain(EXAMPLE, **how),
    "herz odds": herz.odds,
    "herz assist": herz.assist,
    "herz reroll": herz.reroll,
    "herz contest": herz.contest,
    "herz avoid": herz.avoid,
    "herz strength": herz.strength,
    "herz scene": lambda **how: herz.scene(EXAMPLE, **how),
}


def held(exact, rolled):
    """For each figure that is open to chance, whether its interval holds the exact value."""
    figures = [name for name in exact if f"{name}_low" in rolled]
    assert set(figures) == set(exact.select_dtypes("float"))
    pd.testing.assert_frame_equal(rolled[exact.columns.drop(figures)], exact.drop(columns=figures))
    true, low, high = (
        table[[name + end for name in figures]].to_numpy()
        for table, end in [(exact, ""), (rolled, "_low"), (rolled, "_high")]
    )
    inside = (low - 1e-12 <= true) & (true <= high + 1e-12)
    certain = (true == 0) | (low == high)
    assert inside[true == 0].all()
    return inside[~certain]


def test_about_95_per_cent_of_intervals_hold_the_exact_value():
    by_table = {name: held(table(), table(simulate=5000, rng=2024)) for name, table in TABLES.items()}
    assert 0.935 < np.concatenate(list(by_table.values())).mean() < 0.965
    for name, inside in by_table.items():
        assert len(inside) < 300 or 0.91 < inside.mean() < 0.985, name


@pytest.mark.parametrize(
    "rules",
    [
        {"explode": "once", "contest_tie": "reroll", "strength": "plus-two", "refused_help": "worse-of-two"},
        {"explode": "never", "strength": "extra-die", "first_double_one": "rerollable", "reroll_cost": 2},
        {"bands": [3, 7, 21], "lone_one": "disaster", "helped_double_one": "stands", "close_gap": 0},
    ],
    ids=str,
)
def test_simulation_follows_the_rules_and_odd_dice(rules):
    given = {"dice": ["d2/d7", "d20/1", "1/1"], "rules": rules}
    tables = [herz.odds, herz.assist, herz.reroll, herz.contest, herz.avoid, herz.strength]
    inside = [held(table(**given), table(**given, simulate=5000, rng=5)) for table in tables]
    assert np.concatenate(inside).mean() > 0.91


def test_one_seed_gives_one_result_whatever_the_workers():
    for table in (lambda **how: herz.contest("d8/d6", "d4/d4", **how), TABLES["qin chain"]):
        one, two = (table(simulate=300_000, rng=7, workers=workers) for workers in (1, 2))
        pd.testing.assert_frame_equal(one, two, check_exact=True)
        assert not one.equals(table(simulate=300_000, rng=8))


@pytest.mark.parametrize("name", TABLES)
def test_a_single_trial_gives_a_table(name):
    assert len(TABLES[name](simulate=1, rng=0)) == len(TABLES[name]())
