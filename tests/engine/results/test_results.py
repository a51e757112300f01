"""Comparing dice, and results that say so when they cannot be trusted."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from probkit import Distribution, InputError, LimitError, ProbkitWarning, Roll, d, herz, pool, sweep
from probkit.engine.dice import pmf
from probkit.engine.dice.nodes import Pmf
from probkit.engine.results.cases import Cases
from probkit.engine.rolls import crossing
from probkit.engine.running.method import Method


def mean(dice):
    return dice.exact(fractions=True).mean()


def test_equality_of_dice_is_a_roll():
    assert mean(d(6) + 10 * (d(20) == 20)) == 4
    assert mean(10 * (d(20) != 20)) == Fraction(19, 2)
    assert mean(6 * (d(6) == d(6))) == mean(6 * (np.int64(3) == d(6))) == mean(6 * (d(6) == 3.0)) == 1
    assert mean((d(4) > 1) == True) == Fraction(3, 4)  # noqa: E712
    assert mean(d(6) == 7) == 0
    assert 4 in (d(6) + 10 * (d(20) == 20)).simulate(100_000, rng=1).mean()
    assert (
        Roll(lambda six: "six" if six is True else "less", six=d(6) == 6).exact(fractions=True).chance("six") * 6 == 1
    )


def test_equality_of_distributions_is_a_roll():
    six, twenty = d(6).exact(fractions=True), d(20).exact(fractions=True)
    assert (six + 10 * (twenty == 20)).mean() == 4
    assert (six != six).mean() == Fraction(5, 6)
    words = Roll(lambda a: "hit" if a > 4 else "miss", a=d(6)).exact(fractions=True)
    assert (six + 3 * (words == "hit")).mean() == Fraction(9, 2)


def test_dice_still_compare_and_hash_as_objects():
    assert d(6) == d(6) and d(6) + 1 != d(6) and not d(6) == d(8) and not d(6) != d(6)  # noqa: SIM201, SIM202
    assert {d(6): "small", d(20): "large"}[d(20)] == "large"
    assert [None, "d6", 0, d(4), d(6)].index(d(6)) == 4
    assert len({d(6), d(6), d(8)}) == 2
    six, words = d(6).exact(), Roll(lambda a: str(a), a=d(2)).exact()
    assert [words, d(4).exact(fractions=True), d(6), six].index(six) == 3
    assert {six: 1}[six] == 1


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: 10 if d(20) == 20 else 0,
        lambda: 10 if d(20).exact() != 20 else 0,
        lambda: d(20) in (19, 20),
        lambda: d(6) + 10 * (d(20) == [19, 20]),
        lambda: d(6) + (d(20) == "20"),
        lambda: d(6) * (d(20) == d(20).exact()),
    ],
)
def test_equality_that_is_no_roll_is_refused(mistake):
    with pytest.raises(InputError):
        mistake()


def test_a_very_large_pool_loses_no_chances():
    assert Roll(lambda p: p.sum(axis=0), p=pool(3000, 2)).exact().mean() == pytest.approx(4500, rel=1e-11)


def test_given_beyond_the_cutoff():
    joint = Roll(lambda a: {"a": a}, a=d("d6!")).exact()
    with pytest.raises(InputError, match="beyond the cut-off"):
        joint.given(lambda a: a >= 140)


def test_a_plain_test_does_not_compare_a_number_with_its_name():
    joint = Roll(lambda a: {"band": a // 4, "a": a}, a=d(6)).named(band=["lo", "hi"]).exact()
    assert joint.chance(lambda band, a: a > 4 and band == 1) == pytest.approx(1 / 3)
    with pytest.raises(InputError, match="number with a word"):
        joint.chance(lambda band, a: a > 4 and band == "hi")
    with pytest.raises(InputError, match="no order"):
        Roll(lambda a: {"word": str(a), "a": a}, a=d(6)).exact().chance(lambda word, a: a > 1 and word >= "3")


@pytest.mark.parametrize("fractions", [False, True])
def test_scipy_gets_the_same_quantiles(fractions):
    for sides in (6, 10, 12, 20, 30, 100, 1000):
        faces = d(sides).exact(fractions=fractions).to_scipy()
        assert faces.median() == faces().median() == sides // 2
        assert faces.ppf(np.arange(1, min(sides, 30)) / sides).tolist() == list(range(1, min(sides, 30)))
    assert d("30d6").exact(fractions=fractions).to_scipy().pmf(180) == pytest.approx(6.0**-30, rel=1e-12, abs=0)


JACKPOTS = [
    d(6) + 1000 * (d(1000) == 1000),
    Roll(lambda die, luck: 1000 if luck == 500 else die, die=d(6), luck=d(1000)),
]


@pytest.mark.parametrize("jackpot", JACKPOTS)
def test_a_mean_with_a_rare_jackpot_warns_whether_or_not_it_came_up(jackpot):
    samples = [jackpot.simulate(1000, rng=seed) for seed in range(8)]
    assert {sample.outcomes[-1] > 6 for sample in samples} == {False, True}
    for sample in samples:
        with pytest.warns(ProbkitWarning, match="rare results"):
            sample.mean()
    assert pickle.loads(pickle.dumps(samples[0])).outcomes == samples[0].outcomes
    with pytest.warns(ProbkitWarning, match="rare results"):
        sweep(lambda n: jackpot, n=[1], simulate=1000, rng=1)


def test_with_the_trials_that_the_warning_asks_for_the_interval_holds():
    with pytest.warns(ProbkitWarning, match="30,000 trials"):
        next(one for seed in range(9) if (one := JACKPOTS[0].simulate(1000, rng=seed)).outcomes[-1] <= 6).mean()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        held = [4.5 in JACKPOTS[0].simulate(30_000, rng=seed).mean() for seed in range(300)]
    assert np.mean(held) > 0.92


def test_ordinary_dice_do_not_warn():
    for text in ("d6", "d4!", "d20!", "d100!", "4d6dl1", "1d20>=19"):
        assert d(text).simulate(500, rng=1).mean().value > 0


class Leaking:
    def __init__(self, *weights, cutoff=0.0):
        self.cases = Cases({"x": np.arange(len(weights))}, np.array(weights), cutoff)

    def solve(self, fractions):
        return [self.cases]


def test_exact_chances_must_sum_to_one(monkeypatch):
    assert Method().run_one(Leaking(0.5, 0.4999, cutoff=0.001))
    for weights in (
        [0.5, 0.4999],
        [0.5, 0.5001],
        [0.5, np.nan],
        [Fraction(1, 2), Fraction(1, 2) - Fraction(1, 10**20)],
    ):
        with pytest.raises(LimitError, match="not to 1"):
            Method().run_one(Leaking(*weights))
    with pytest.raises(LimitError, match="not to 1"):
        Distribution(Pmf(np.array([1, 2]), np.array([0.5, 0.4])))
    with pytest.raises(LimitError, match="not to 1"):
        crossing.pair_chances(np.maximum, 6, [d(6)._node], [d(6)._node])
    monkeypatch.setattr(pmf, "_convolved", lambda first, second: 0.99 * np.convolve(first, second))
    for work in (d("41d43").exact, Roll(lambda a: a > 9, a=d("41d43")).exact):
        with pytest.raises(LimitError, match="not to 1"):
            work()


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_exact_work_runs_on_one_blas_thread_and_restores_the_setting():
    import scipy.linalg  # noqa: F401  (so that its BLAS is loaded before the limit is set)

    with threadpool_limits(2, "blas"):
        before, inside = blas_threads(), []
        Roll(lambda a: inside.append(blas_threads()) or a, a=d(2)).exact()
        assert inside and set().union(*inside) <= {1}
        assert blas_threads() == before
        with ThreadPoolExecutor(4) as threads:
            assert all(threads.map(lambda sides: len(herz.contest(f"d{sides}/d6", "d4/d4")), range(4, 16)))
        assert blas_threads() == before
