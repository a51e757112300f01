"""Formulas and pools, beside icepool and plain NumPy."""

import csv
import functools
from pathlib import Path

from benchmarks.cases import Case, icepool

_REFERENCE = Path(__file__).parent.parent / "tests" / "data" / "reference" / "formulas.csv"
_PUSH = "first = 6d6; kept = only(first == 1 or first == 6); count(pool(kept, (6 - count(kept))d6) == 6)"
_TRIALS = 2 * 10**6


def _ours(work, *arguments):
    return lambda: functools.partial(work, *arguments)


def _chances(text, values):
    from probkit import d

    found = d(text).exact()
    return (found.chance(value) for value in values)


def _figures(text, value):
    from probkit import d

    found = d(text).exact()
    return found.mean(), found.at_least(value)


def _pushed(trials):
    from probkit import d

    found = d(_PUSH).simulate(trials, rng=1)
    return (found.chance(sixes).value for sixes in range(7))


def _numpy_pushed(trials):
    import numpy as np

    rng = np.random.default_rng(1)
    first = rng.integers(1, 7, (trials, 6))
    dice = np.where((first == 1) | (first == 6), first, rng.integers(1, 7, (trials, 6)))
    return np.bincount((dice == 6).sum(axis=1), minlength=7) / trials


def _largest_set(icepool, values):
    found = icepool.d12.pool(60).largest_count()
    return (found.probability(value) for value in values)


def _set_and_straight(icepool, values):
    class Both(icepool.MultisetEvaluator):  # faster than icepool's two built-in readings in a multiset_function
        def initial_state(self, *_):
            return 0, 0, 0

        def next_state(self, state, order, face, count):
            largest, longest, run = state
            run = run + 1 if count else 0
            return max(largest, count), max(longest, run), run

        def final_outcome(self, state, *_):
            return state[0] + state[1]

    found = Both()(icepool.d12.pool(30))
    return (found.probability(value) for value in values)


def _cancel(icepool, values):
    found = (icepool.d6.pool(14) - icepool.d6.pool(14)).highest(1).sum()
    return (found.probability(value) for value in values)


def _against_icepool(text, model, values):
    return Case(f"`{text}`, exact", _ours(_chances, text, values), "icepool", icepool(model, values), faster=10)


def _reference(row):
    expected = float(row["mean"]), float(row["at_least"])
    ours, work = _ours(_figures, row["formula"], int(row["value"])), f"The reference formula {row['case']}, exact"
    return Case(work, ours, "its known figures", lambda: lambda: expected, seconds=0.05, megabytes=150, tolerance=1e-10)


CASES = {
    "largest-set": _against_icepool("largest_set(60d12)", _largest_set, range(5, 61)),
    "set-and-straight": _against_icepool("p = 30d12; largest_set(p) + straight(p)", _set_and_straight, range(4, 32)),
    "cancel": _against_icepool("highest(cancel(14d6, 14d6))", _cancel, range(7)),
    "push": Case(
        "2 million pushed pools of 6d6",
        _ours(_pushed, _TRIALS),
        "plain NumPy",
        lambda: functools.partial(_numpy_pushed, _TRIALS),
        faster=2,
        tolerance=2.5 * (2 / _TRIALS) ** 0.5,  # five standard errors of the difference
    ),
    **{
        f"formula-{row['case']}": _reference(row)
        for row in csv.DictReader(_REFERENCE.read_text(encoding="utf-8").splitlines())
    },
}
