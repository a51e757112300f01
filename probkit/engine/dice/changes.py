"""Changes to a single value, such as a clamp or a success count.

Each works on an array, and ``span`` gives the range of its results for a range of inputs, which may be endless.
"""

import bisect
import math
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array

Span = tuple[float, float]
Match = tuple[Span, ...]  # the values in any of these closed ranges


def comparison(sign: str, target: int) -> Match:
    below = (-math.inf, target - 1)
    above = (target + 1, math.inf)
    return {
        "=": ((target, target),),
        "!=": (below, above),
        "<": (below,),
        ">": (above,),
        "<=": ((-math.inf, target),),
        ">=": ((target, math.inf),),
    }[sign]


def matches(match: Match, values: Array) -> Array:
    found: Array | None = None
    for low, high in match:
        if low == high:
            inside = values == low
        elif math.isinf(low) or math.isinf(high):
            inside = values <= high if math.isinf(low) else values >= low
        else:
            inside = (values >= low) & (values <= high)
        found = inside if found is None else found | inside
    return np.zeros(values.shape, bool) if found is None else found


def _match_span(match: Match, low: float, high: float) -> Span:
    always = any(first <= low and high <= last for first, last in match)
    sometimes = any(first <= high and low <= last for first, last in match)
    return int(always), int(sometimes)


@dataclass(frozen=True)
class Clamp:
    low: float = -math.inf
    high: float = math.inf

    def __call__(self, values: Array) -> Array:
        low = int(max(self.low, -(2**62)))
        high = int(min(self.high, 2**62))
        return np.minimum(np.maximum(values.astype(np.int64), low), high)

    def span(self, low: float, high: float) -> Span:
        return min(max(low, self.low), self.high), min(max(high, self.low), self.high)


@dataclass(frozen=True)
class Count:
    """1 for a success, less 1 for a failure."""

    success: Match
    failure: Match = ()

    def __call__(self, values: Array) -> Array:
        hits = matches(self.success, values).view(np.int8)
        return hits - matches(self.failure, values).view(np.int8) if self.failure else hits

    def span(self, low: float, high: float) -> Span:
        hits = _match_span(self.success, low, high)
        misses = _match_span(self.failure, low, high)
        return hits[0] - misses[1], hits[1] - misses[0]


@dataclass(frozen=True)
class Negate:
    def __call__(self, values: Array) -> Array:
        return -values

    def span(self, low: float, high: float) -> Span:
        return -high, -low


@dataclass(frozen=True)
class Absolute:
    def __call__(self, values: Array) -> Array:
        return np.asarray(np.abs(values))

    def span(self, low: float, high: float) -> Span:
        return max(low, -high, 0), max(-low, high)


@dataclass(frozen=True)
class Divide:
    """Division by a positive number, rounded down."""

    by: int

    def __call__(self, values: Array) -> Array:
        return values.astype(np.int64) // self.by

    def span(self, low: float, high: float) -> Span:
        return (low if math.isinf(low) else low // self.by), (high if math.isinf(high) else high // self.by)


@dataclass(frozen=True)
class RoundDown:
    """The highest cut that a value reaches, or else the lowest: all that a rule with these thresholds can see."""

    cuts: tuple[int, ...]

    def __call__(self, values: Array) -> Array:
        cuts = np.array(self.cuts)
        if len(values) > 4096 and values.dtype == np.int8:  # a look-up beats a search
            return self(np.arange(256, dtype=np.uint8).view(np.int8)).take(values.view(np.uint8))
        return cuts[cuts[1:].searchsorted(values, "right")]

    def span(self, low: float, high: float) -> Span:
        first, last = (self.cuts[max(bisect.bisect_right(self.cuts, end) - 1, 0)] for end in (low, high))
        return first, last


@dataclass(frozen=True)
class Boost:
    """A bonus for the values above a floor."""

    bonus: int
    above: int

    def __call__(self, values: Array) -> Array:
        return np.asarray(values + self.bonus * (values > self.above))

    def span(self, low: float, high: float) -> Span:
        return low + self.bonus * (low > self.above), high + self.bonus * (high > self.above)


Change = Clamp | Count | Negate | Absolute | Divide | RoundDown | Boost


def changed(changes: tuple[Change, ...], values: Array) -> Array:
    for change in changes:
        values = change(values)
    return values
