"""Arithmetic on distributions.

Every function works on float chances and on Python integers. Weights are only added and multiplied, never
subtracted or sent through an FFT, so the smallest tail keeps its relative accuracy and no chance turns negative.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from probkit.base import limits
from probkit.base.progress import tracked
from probkit.engine.arrays import Array, add_up, group
from probkit.engine.dice.nodes import Pmf

T = TypeVar("T")
SMALLEST = 1e-300  # below this, floats lose digits
DENSE_GAIN = 400  # how many steps of a float convolution cost as much as one sorted pair
_PIECE = 2048  # values of the shorter side in one convolution
_STRETCH = 2**16  # and of the longer side
_ROOMY_EXPONENT = 490  # a sum of many products of such floats stays below the largest, 2**1024


def collect(values: Array, weights: Array) -> Pmf:
    """A pmf from values that may repeat."""
    values = values.astype(np.int64, copy=False)
    if not (values[1:] > values[:-1]).all():
        numbers, examples = group([values], len(values))
        values = values[examples]
        weights = add_up(numbers, weights, len(examples))
    return trimmed(values, weights)


def trimmed(values: Array, weights: Array) -> Pmf:
    possible = weights.nonzero()[0]
    return Pmf(values, weights) if len(possible) == len(values) else Pmf(values[possible], weights[possible])


def mix(*parts: Pmf) -> Pmf:
    return collect(np.concatenate([part.values for part in parts]), np.concatenate([part.weights for part in parts]))


def select(pmf: Pmf, which: Array) -> Pmf:
    return Pmf(pmf.values[which], pmf.weights[which])


def scaled(pmf: Pmf, factor: object) -> Pmf:
    return Pmf(pmf.values, pmf.weights * factor)


def spread_over(pmf: Pmf, values: Array) -> Array:
    """The weight of each of ``values``, which include the pmf's own."""
    weights = np.zeros(len(values), pmf.weights.dtype)
    weights[values.searchsorted(pmf.values)] = pmf.weights
    return weights


def combine(first: Pmf, second: Pmf, operation: np.ufunc) -> Pmf:
    return collect(
        operation.outer(first.values, second.values).ravel(), np.outer(first.weights, second.weights).ravel()
    )


def cheaper_in_pairs(widths: Sequence[float], pairs: float, whole: bool) -> bool:
    """Whether adding every pair of values beats a convolution over both ranges."""
    gain = 2 if whole else DENSE_GAIN
    return widths[0] * widths[1] + gain * sum(widths) // 8 > gain * pairs


def add(first: Pmf, second: Pmf) -> Pmf:
    """The sum of two independent values."""
    widths = [int(pmf.values[-1] - pmf.values[0]) + 1 for pmf in (first, second)]
    pairs = len(first.values) * len(second.values)
    if pairs <= limits.VALUES.most and cheaper_in_pairs(widths, pairs, first.weights.dtype == object):
        return combine(first, second, np.add)
    weights = _convolved(_dense(first, widths[0]), _dense(second, widths[1]))
    start = int(first.values[0] + second.values[0])
    return trimmed(np.arange(start, start + len(weights)), weights)


def _convolved(first: Array, second: Array) -> Array:
    """Long arrays are scaled up meanwhile, which is exact. Products of their tails would underflow, which is slow."""
    if first.dtype == object or min(len(first), len(second)) <= _PIECE:
        return _convolved_in_pieces(first, second)
    up_first, up_second = (_ROOMY_EXPONENT - math.frexp(weights.max())[1] for weights in (first, second))
    raised = _convolved_in_pieces(np.ldexp(first, up_first), np.ldexp(second, up_second))
    return np.ldexp(raised, -up_first - up_second)


def _convolved_in_pieces(first: Array, second: Array) -> Array:
    """Ctrl-C waits for each piece, and BLAS shares a longer product among threads, which stall on busy cores."""
    longer, shorter = sorted((first, second), key=len, reverse=True)
    stretch = _PIECE if longer.dtype == object else _STRETCH
    if len(longer) <= stretch and len(shorter) <= _PIECE:
        return np.convolve(first, second)
    weights = np.zeros(len(first) + len(second) - 1, first.dtype)
    starts = itertools.product(range(0, len(shorter), _PIECE), range(0, len(longer), stretch))
    for short_start, long_start in tracked("Adding dice", list(starts)):
        part = np.convolve(longer[long_start : long_start + stretch], shorter[short_start : short_start + _PIECE])
        start = long_start + short_start
        weights[start : start + len(part)] += part
    return weights


def _dense(pmf: Pmf, width: int) -> Array:
    if width == len(pmf.values):
        return pmf.weights
    return spread_over(pmf, pmf.values[0] + np.arange(width))


def power(item: T, count: int, join: Callable[[T, T], T]) -> T:
    """``count`` copies joined, by repeated squaring."""
    if count == 1:
        return item
    half = power(item, count // 2, join)
    both = join(half, half)
    return join(both, item) if count % 2 else both


def negate(pmf: Pmf) -> Pmf:
    return Pmf(-pmf.values[::-1], pmf.weights[::-1])


def higher(first: Pmf, second: Pmf) -> Pmf:
    """P(max = v) = P(first = v) P(second <= v) + P(first < v) P(second = v)."""
    values = np.union1d(first.values, second.values)
    one = spread_over(first, values)
    two = spread_over(second, values)
    weights = one * two.cumsum()
    weights[1:] += one.cumsum()[:-1] * two[1:]
    return trimmed(values, weights)


def explode(rests: Pmf, goes_on: Pmf, last: Pmf, times: int) -> Pmf:
    """A roll either ``rests`` or ``goes_on`` to another. After ``times`` extra rolls, the ``last`` always rests."""
    whole = last.weights.sum() if last.weights.dtype == object else 1.0
    if len(goes_on.values) == 1:
        step = goes_on.values[0]
        weight = goes_on.weights[0]
        runs = np.arange(times)
        shares = np.array([weight**run * whole ** (times - run) for run in range(times)], last.weights.dtype)
        return collect(
            np.concatenate([np.add.outer(runs * step, rests.values).ravel(), last.values + times * step]),
            np.concatenate([np.outer(shares, rests.weights).ravel(), last.weights * weight**times]),
        )
    for run in range(1, times + 1):
        last = mix(scaled(rests, whole**run), add(goes_on, last))
    return last
