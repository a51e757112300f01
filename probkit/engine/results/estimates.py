"""Simulated figures with their 95 % intervals."""

import math
from dataclasses import dataclass
from fractions import Fraction

from probkit.engine.arrays import Array

_Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A simulated figure. The true one lies from ``low`` to ``high`` in about 95 % of simulations.

    ``value`` is what the trials gave. ``float(estimate)`` is that value, and ``in`` tests the interval.

    >>> from probkit import Estimate
    >>> hit = Estimate(0.5, 0.47, 0.53)
    >>> f"{hit:.0%}", 0.52 in hit
    ('50% (95 %: 47% to 53%)', True)
    """

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value

    def __contains__(self, figure: float) -> bool:
        return self.low <= figure <= self.high

    def __format__(self, spec: str) -> str:
        spec = spec or ".5g"
        return f"{self.value:{spec}} (95 %: {self.low:{spec}} to {self.high:{spec}})"

    def __repr__(self) -> str:
        return format(self)


Figure = float | Fraction | Estimate


def wilson(hits: int, trials: int) -> Estimate:
    if not trials:
        return Estimate(math.nan, 0.0, 1.0)
    share = hits / trials
    pad = _Z**2 / trials
    middle = (share + pad / 2) / (1 + pad)
    half = math.sqrt(share * (1 - share) * pad + pad**2 / 4) / (1 + pad)
    return Estimate(share, middle - half if hits else 0.0, middle + half if hits < trials else 1.0)


def student(mean: float, variance: float, trials: int) -> Estimate:
    """A mean with Student's interval, from the variance of the sample as it stands."""
    if trials < 2:
        return Estimate(mean, -math.inf, math.inf)
    half = _quantile(trials - 1) * math.sqrt(variance / (trials - 1))
    return Estimate(mean, mean - half, mean + half)


def deviation(values: Array, counts: Array) -> Estimate:
    """A standard deviation, from the interval of the mean squared distance."""
    shares = counts / counts.sum()
    squares = (values - values[0] - shares @ (values - values[0])) ** 2
    variance = float(shares @ squares)
    square = student(variance, float(shares @ (squares - variance) ** 2), int(counts.sum()))
    return Estimate(math.sqrt(variance), math.sqrt(max(square.low, 0)), math.sqrt(square.high))


def median(values: Array, counts: Array) -> Estimate:
    """A median of sorted values, between the two ranks that enclose it."""
    trials = int(counts.sum())
    reach = _Z * math.sqrt(trials) / 2
    ranks = [trials / 2, trials / 2 - reach, min(trials / 2 + reach + 1, trials)]
    return Estimate(*values[counts.cumsum().searchsorted(ranks)].tolist())


def _quantile(freedom: int) -> float:
    if freedom >= 100:  # Fisher's expansion is good to six places here, and spares a slow import
        return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def difference(first: Figure, second: Figure) -> Figure:
    """``first - second``. Two estimates get Newcombe's interval."""
    if not isinstance(first, Estimate) and not isinstance(second, Estimate):
        return first - second
    one, two = (end if isinstance(end, Estimate) else Estimate(*[float(end)] * 3) for end in (first, second))
    gap = one.value - two.value
    down = math.hypot(one.value - one.low, two.high - two.value)
    return Estimate(gap, gap - down, gap + math.hypot(one.high - one.value, two.value - two.low))
