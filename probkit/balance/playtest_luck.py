"""What luck alone does to a number of rolls. Every chance here is exact, so it holds for few rolls and skewed dice."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import signal, stats

from probkit.engine.arrays import Array

FALSE_ALARMS = 0.05  # the most that a fair log may be called surprising, over the whole answer
MOST_LIKELY = 0.8  # a difference counts as one that the rolls would show, if they would this often
OVERALL_SHARE = 0.2  # of the false alarms, for a test of all rolls together. It finds what no row alone shows.
LEAST_P_VALUE = 1e-12  # smaller ones are lost in the rounding of floats

_NEGLIGIBLE = 1e-14  # a total's chance, as a share of the likeliest one's
_MEAN_SHARE = 0.75  # of the false alarms. The rest goes to results that come up too often or too seldom.
_BANDS = 20  # of results whose counts are tested: one for each face of a d20
# Results that lie far apart are rounded and capped before they are added. The test of that total is just as exact.
_STEPS_PER_SD = 100
_MOST_STEPS = 50 * _STEPS_PER_SD
_SCORE_PER_SD = 5  # of the narrowest dice, when all are tested together
_MOST_SCORE = 10  # of an outcome, likewise


class Total(NamedTuple):
    """The chances of a sum of independent whole numbers."""

    least: int
    chances: Array  # of least, least + 1 and so on

    def plus(self, other: "Total") -> Self:
        return self.trimmed(self.least + other.least, signal.convolve(self.chances, other.chances))

    def times(self, count: int) -> "Total":
        """The sum of so many like this one."""
        if count == 1:
            return self
        half = self.times(count // 2)
        both = half.plus(half)
        return both.plus(self) if count % 2 else both

    @classmethod
    def trimmed(cls, least: int, chances: Array) -> Self:
        kept = np.flatnonzero(chances > _NEGLIGIBLE * chances.max())
        return cls(least + int(kept[0]), chances[kept[0] : kept[-1] + 1].clip(0))

    def low(self, tail: float) -> int:
        """Anything lower comes up with a chance of at most ``tail``."""
        return self.least + int(self.chances.cumsum().searchsorted(tail, "right"))

    def high(self, tail: float) -> int:
        """Anything higher comes up with a chance of at most ``tail``."""
        return self.least + len(self.chances) - 1 - int(self.chances[::-1].cumsum().searchsorted(tail, "right"))

    def p_value(self, total: int) -> float:
        """Twice the chance of this total or one further out on its side."""
        at = total - self.least
        if not 0 <= at < len(self.chances):
            return 0.0
        return 2 * float(min(self.chances[: at + 1].sum(), self.chances[at:].sum()))


def count_of(rolls: Iterable[tuple[int, float]]) -> Total:
    """How often something happens in some numbers of rolls, each with a chance of its own."""
    return functools.reduce(Total.plus, (_binomial(count, chance) for count, chance in rolls))


@functools.lru_cache(maxsize=4096)
def _binomial(count: int, chance: float) -> Total:
    chance = min(max(chance, 0.0), 1.0) if chance > _NEGLIGIBLE**2 else 0.0  # scipy overflows on the tiniest
    return Total.trimmed(0, stats.binom.pmf(np.arange(count + 1), count, chance))


def visible_change(rolls: int, expected: float, low: int, high: int) -> float:
    """By how much a chance must be off for its count to most likely leave this range. NaN if no count can."""
    usual = expected / rolls
    changes = []
    if high < rolls:
        changes.append(stats.beta.ppf(MOST_LIKELY, high + 1, rolls - high) - usual)
    if low > 0:
        changes.append(usual - stats.beta.ppf(1 - MOST_LIKELY, low, rolls - low + 1))
    return float(max(changes, default=math.nan))


class Band(NamedTuple):
    """Some neighbouring results, and how often they came up."""

    first: int
    last: int
    observed: int
    expected: float


class Fit(NamedTuple):
    """How well some results fit their dice."""

    mean: float
    expected_mean: float
    low: float  # the means that luck allows
    high: float
    p_value: float
    odd_band: Band | None  # if that tells more against the dice than the mean does
    visible_change: float  # a bonus of this size would most likely have shown


def fit_of(values: Array, chances: Array, counts: Array, level: float) -> Fit:
    """``counts`` says how often each of the dice's ``values`` came up. ``level`` is this row's share of false alarms.

    There are two tests, which share the p-value: one of the total, and one of how often each band of results came up.
    """
    rolls = int(counts.sum())
    expected_mean = float(chances @ values)
    step = max(1, math.ceil(math.sqrt(chances @ (values - expected_mean) ** 2) / _STEPS_PER_SD))
    steps = _in_steps(values - round(expected_mean), step)
    total = _total_of(steps, chances).times(rolls)

    def as_mean(sum_of_steps: int) -> float:
        return expected_mean + step * (sum_of_steps / rolls - float(chances @ steps))

    low = total.low(level * _MEAN_SHARE / 2)
    high = total.high(level * _MEAN_SHARE / 2)
    to_leave = max(high + 1 - total.low(1 - MOST_LIKELY), total.high(1 - MOST_LIKELY) - (low - 1))
    p_of_mean = total.p_value(int(counts @ steps)) / _MEAN_SHARE
    band, p_of_band = _oddest_band(values, chances, counts)
    p_of_band /= 1 - _MEAN_SHARE
    return Fit(
        mean=float(counts / rolls @ values),
        expected_mean=expected_mean,
        low=as_mean(low),
        high=as_mean(high),
        p_value=max(min(p_of_mean, p_of_band, 1.0), LEAST_P_VALUE),
        odd_band=band if p_of_band < p_of_mean and p_of_mean > level else None,
        visible_change=step * to_leave / rolls,
    )


class Rolls(NamedTuple):
    """Some dice, and what they gave."""

    values: Array
    chances: Array
    results: Mapping[int, int]  # how often each came up


def shift_of(kinds: Sequence[Rolls]) -> tuple[float, float]:
    """By how much all results lie above their dice's means, as with a bonus; and the p-value of that.

    Narrow dice show a bonus better, so each result is weighed by its dice's variance. One that lies outside their
    range counts as one step outside. So it tells of a forgotten bonus, while a slip of the pen does little harm.
    """
    means = [float(kind.chances @ kind.values) for kind in kinds]
    variances = [float(kind.chances @ (kind.values - mean) ** 2) for kind, mean in zip(kinds, means, strict=True)]
    scale = _SCORE_PER_SD * math.sqrt(min(variances))
    totals = []
    score = 0
    shift = 0.0
    weight = 0.0
    for kind, mean, variance in zip(kinds, means, variances, strict=True):
        results = np.clip(list(kind.results), kind.values[0] - 1, kind.values[-1] + 1)
        counts = np.array(list(kind.results.values()))
        possible = _in_steps(kind.values - mean, variance / scale)
        totals.append(_total_of(possible, kind.chances).times(int(counts.sum())))
        score += int(counts @ _in_steps(results - mean, variance / scale))
        shift += float(counts @ (results - mean)) / variance
        weight += int(counts.sum()) / variance
    return shift / weight, functools.reduce(Total.plus, totals).p_value(score)


def dependence_of(chances: Array, counts: Array) -> tuple[bool, float]:
    """Whether the outcomes depend on the case less than they should, rather than more; and the p-value of that.

    Both arrays have a row for each case and a column for each outcome. A roll scores by how much likelier its outcome
    is in its own case than in the whole log.
    """
    rolls = counts.sum(axis=1)
    usual = rolls @ chances / rolls.sum()
    leads = (chances - usual) / np.maximum(chances + usual, _NEGLIGIBLE)
    scores = _in_steps(leads, max(np.abs(leads).max(), _NEGLIGIBLE) / _MOST_SCORE)
    totals = (_total_of(*case).times(int(count)) for *case, count in zip(scores, chances, rolls, strict=True))
    score = int((scores * counts).sum())
    expected = rolls @ (scores * chances).sum(axis=1)
    return bool(score < expected), functools.reduce(Total.plus, totals).p_value(score)


def _in_steps(offsets: Array, step: float) -> Array:
    steps: Array = np.rint(offsets / step).clip(-_MOST_STEPS, _MOST_STEPS).astype(np.int64)
    return steps


def _total_of(steps: Array, chances: Array) -> Total:
    return Total(int(steps.min()), np.bincount(steps - steps.min(), chances))


def _oddest_band(values: Array, chances: Array, counts: Array) -> tuple[Band, float]:
    """The band whose count fits least, with a p-value that allows for the number of bands."""
    starts = np.arange(len(values))
    if len(values) > _BANDS:
        middles = chances.cumsum() - chances / 2
        starts = np.unique(np.minimum(middles * _BANDS, _BANDS - 1).astype(int), return_index=True)[1]
    ends = np.append(starts[1:], len(values)) - 1
    shares = np.add.reduceat(chances, starts).clip(0, 1)
    seen = np.add.reduceat(counts, starts)
    rolls = int(counts.sum())
    tails = np.minimum(stats.binom.cdf(seen, rolls, shares), stats.binom.sf(seen - 1, rolls, shares))
    odd = int(tails.argmin())
    band = Band(int(values[starts[odd]]), int(values[ends[odd]]), int(seen[odd]), float(rolls * shares[odd]))
    return band, 2 * len(starts) * float(tails[odd])
