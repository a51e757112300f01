"""The cost of each operation on dice, from the costs of its parts.

Work is counted in steps of a float convolution. The ratios below are rough: they decide what is refused as too large,
and never change a chance.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from probkit.base import limits
from probkit.engine.arrays import Array
from probkit.engine.dice import pmf
from probkit.engine.dice.changes import Change, Span
from probkit.engine.dice.nodes import Cut, Explode, Keep

STEPS_PER_SORT = pmf.DENSE_GAIN  # sorting and merging one value
_STEPS_PER_CALL = 300_000  # the overhead of a few NumPy calls
_LISTED_PER_SORT = 10  # faces that can be listed in the time that one value is sorted
_PASSED_PER_SORT = 4  # values in order that can be changed or merged in that time

# A sum of many dice has no float chance above 0 beyond some 30 standard deviations on either side of its mean.
# A lopsided die has a longer tail than that suggests, so a few of its whole widths are added.
_FLOAT_REACH_IN_SPREADS = 60
_FLOAT_REACH_IN_WIDTHS = 11
_FEW_FACES = 20  # below this, counting the ways to pick faces is a useful bound on the number of sums
_LEAST_FLOAT = math.ulp(0.0)  # the chance of a cut-off never rounds to 0

# In the middle 85 % of a sum's range, the logarithm of a chance falls at most 1.5 times as fast as a normal curve's.
_SURE_DIGITS = 280
_SURE_SHARE_OF_WIDTH = 0.85
_SURE_SPREADS = 56  # both sides together

# Keeping dice, for each face (see order_statistics.py).
_STEPS_PER_STATE = 3000  # a Python loop shifts each state's row
_STEPS_PER_TRANSITION = 100  # each entry of the transition matrix takes an exponential
_STEPS_PER_SUM = 10  # each sum so far is copied into the next state
_MATRIX_GAIN = 4  # a matrix product does this many multiplications in one step
_FLOATS_PER_VALUE = 4  # a bare float in a matrix takes this much less memory than a value being sorted
_SCORE_MARGIN = 4  # scores need not rise with faces, so their sums get room on both sides


class Cost(NamedTuple):
    low: float  # the range of the values that are computed, stand-ins included
    high: float
    size: float  # at most this many distinct values
    spread: float  # about the standard deviation, or more
    dice: float = 1  # dice rolled on average
    bits: float = 1  # the length of a whole-number weight
    steps: float = 0  # multiplications
    sorts: float = 0  # values to sort and merge
    peak: float = 0  # the longest array on the way
    cut: Cut | None = None

    @property
    def width(self) -> float:
        return self.high - self.low + 1

    @property
    def span(self) -> Span:
        """The range of the true values."""
        return (min(self.low, self.cut.low), max(self.high, self.cut.high)) if self.cut else (self.low, self.high)


def of_faces(faces: Sequence[int]) -> Cost:
    low = faces[0]
    high = faces[-1]
    count = len(faces)
    return Cost(low, high, count, (high - low) / 2, int(count > 1), math.log2(count), sorts=count / _LISTED_PER_SORT)


def after_change(cost: Cost, change: Change) -> Cost:
    low, high = change.span(cost.low, cost.high)
    cut = _carry([cost], lambda span: change.span(*span))
    spread = min(cost.spread + 1, (high - low) / 2)
    sorts = cost.sorts + cost.size / _PASSED_PER_SORT
    return cost._replace(low=low, high=high, spread=spread, sorts=sorts, cut=cut)


def exploded(node: Explode, die: Cost, scores: Array, again: Array, chance: float, times: int) -> Cost:
    """Each face has one of ``scores``. Those marked ``again`` come up with ``chance``, and are followed ``times``."""
    least = int(scores.min())
    most = int(scores.max())
    if not times:
        return die._replace(low=least, high=most)
    down = int(scores[again].min()) - node.penalty
    up = int(scores[again].max()) - node.penalty
    low = least + min(0, down * times)
    high = most + max(0, up * times)
    cut = None
    if node.times is None:
        doubt = (least + down * times if down >= 0 else -math.inf, most + up * times if up <= 0 else math.inf)
        cut = Cut(max(chance ** (times + 1), _LEAST_FLOAT), *doubt)
    rolls = min(times + 1, 1 / (1 - chance) if chance < 1 else math.inf)
    size = min(high - low + 1, die.size * (times + 1) if down == up else math.inf)
    if down == up:  # every explosion adds the same, so all results are listed at once
        steps = 0.0
        sorts = size
    else:  # one convolution for each extra roll, on average half as long as the last
        steps = times * size * (up - down + 1) / 2
        sorts = times * (size / _PASSED_PER_SORT + _STEPS_PER_CALL / STEPS_PER_SORT)
    spread = max(abs(least), abs(most), 1) * rolls
    bits = die.bits * (times + 1)
    return Cost(low, high, size, spread, die.dice * rolls, bits, die.steps + steps, die.sorts + sorts, die.peak, cut)


def _carry(costs: Sequence[Cost], span: Callable[..., Span]) -> Cut | None:
    """The cut of a result, by interval arithmetic: each part in doubt in turn, with the others anywhere."""
    cuts = []
    for position, cost in enumerate(costs):
        if cost.cut:
            spans = [cost.cut[1:] if other == position else part.span for other, part in enumerate(costs)]
            low, high = span(*spans)
            if low < high:
                cuts.append(Cut(cost.cut.chance, low, high))
    return _hull(cuts)


def _hull(cuts: Sequence[Cut]) -> Cut | None:
    if not cuts:
        return None
    return Cut(sum(cut.chance for cut in cuts), min(cut.low for cut in cuts), max(cut.high for cut in cuts))


def _joined(one: Cost, two: Cost, span: Callable[[Span, Span], Span], size: float, spread: float) -> Cost:
    low, high = span((one.low, one.high), (two.low, two.high))
    limits.VALUE.check(max(-low, high), "Use smaller numbers.")
    costs = one.steps + two.steps, one.sorts + two.sorts, max(one.peak, two.peak)
    size = min(size, high - low + 1)
    return Cost(low, high, size, spread, one.dice + two.dice, one.bits + two.bits, *costs, _carry([one, two], span))


def added(one: Cost, two: Cost, whole: bool, reach: float = math.inf) -> Cost:
    """``reach`` bounds the width of a sum whose tails are too unlikely for a float to hold."""
    pairs = one.size * two.size
    spread = math.hypot(one.spread, two.spread)
    both = _joined(one, two, lambda a, b: (a[0] + b[0], a[1] + b[1]), min(pairs, reach), spread)
    widths = min(one.width, reach), min(two.width, reach)
    if pmf.cheaper_in_pairs(widths, pairs, whole):
        return both._replace(sorts=both.sorts + pairs, peak=max(both.peak, pairs))
    return both._replace(steps=both.steps + widths[0] * widths[1], peak=max(both.peak, sum(widths)))


def repeated(die: Cost, count: int, whole: bool) -> Cost:
    def join(one: tuple[Cost, int], two: tuple[Cost, int]) -> tuple[Cost, int]:
        copies = one[1] + two[1]
        float_reach = _FLOAT_REACH_IN_SPREADS * die.spread * math.sqrt(copies) + _FLOAT_REACH_IN_WIDTHS * die.width
        reach = math.inf if whole else float_reach
        both = added(one[0], two[0]._replace(steps=0, sorts=0), whole, reach)
        if die.size < _FEW_FACES:  # few faces make few sums, however far apart they lie
            both = both._replace(size=min(both.size, math.comb(copies + int(die.size) - 1, int(die.size) - 1)))
        return both, copies

    return pmf.power((die, 1), count, join)[0]


def fewest_sums(count: int, sides: int) -> int:
    """How many totals of so many numbered dice are sure to have a chance above 1e-280."""
    width = count * (sides - 1) + 1
    if count * math.log10(sides) < _SURE_DIGITS:
        return width
    spread = math.sqrt(count * (sides**2 - 1) / 12)
    return int(min(_SURE_SHARE_OF_WIDTH * width, _SURE_SPREADS * spread))


def multiplied(one: Cost, two: Cost) -> Cost:
    def span(first: Span, second: Span) -> Span:
        corners = [a * b if a and b else 0 for a in first for b in second]
        return min(corners), max(corners)

    pairs = one.size * two.size
    both = _joined(one, two, span, pairs, 0)
    return both._replace(spread=both.width / 2, sorts=both.sorts + pairs, peak=max(both.peak, pairs))


def kept(node: Keep, parts: Sequence[tuple[Cost, int]]) -> Cost:
    costs = [cost for cost, _ in parts]
    low, high, cut = _kept_range(node, parts)
    width = max(cost.high for cost in costs) - min(cost.low for cost in costs) + 1
    faces = min(width, sum(cost.size for cost in costs))
    steps = sum(cost.steps for cost in costs)
    sorts = sum(cost.sorts for cost in costs)
    peak = max(cost.peak for cost in costs)
    reach = min(node.skip + node.keep, node.count - node.skip)  # dice to place, from the nearer end of the pool
    for change in node.each:
        least, most = change.span(min(cost.span[0] for cost in costs), max(cost.span[1] for cost in costs))
        low = node.keep * least
        high = node.keep * most
        width = _SCORE_MARGIN * (most - least + 1)
        doubts = [change.span(*cost.cut[1:]) for cost in costs if cost.cut]
        cut = Cut(cut.chance, low, high) if cut and any(first < last for first, last in doubts) else None
    if reach == 1 and not node.each:  # the highest or lowest alone: at most two passes for each doubling of the pool
        passes = sum(2 * count.bit_length() for _, count in parts)
        size = faces
        sorts += faces * passes / _PASSED_PER_SORT
    else:
        limits.GROUP.check(len(parts), "Keep only the highest or the lowest, or use fewer parts.")
        targets = math.prod(count + 1 for _, count in parts)
        sources = math.prod(min(count + 1, reach) for _, count in parts)
        states = reach if len(parts) == 1 else sources
        size = node.keep * width
        steps += faces * states * states * size / _MATRIX_GAIN
        overhead_per_face = (
            _STEPS_PER_CALL * len(parts)
            + _STEPS_PER_STATE * states
            + _STEPS_PER_TRANSITION * targets * sources
            + _STEPS_PER_SUM * states * size
        )
        sorts += faces * overhead_per_face / STEPS_PER_SORT
        peak = max(peak, targets * sources / _FLOATS_PER_VALUE, states * size / _FLOATS_PER_VALUE)
    dice = sum(cost.dice * count for cost, count in parts)
    bits = sum(cost.bits * count for cost, count in parts)
    return Cost(low, high, size, node.keep * max(cost.spread for cost in costs), dice, bits, steps, sorts, peak, cut)


def _kept_range(node: Keep, parts: Sequence[tuple[Cost, int]]) -> tuple[float, float, Cut | None]:
    """The least and the greatest sum of the kept dice, and what a cut-off could touch."""

    def ranked(ends: Sequence[float]) -> list[tuple[float, int]]:
        """The kept values, as (value, how many), if each part showed its end."""
        found = []
        passed = 0
        for end, (_, count) in sorted(zip(ends, parts, strict=True), key=lambda pair: -pair[0]):
            inside = min(passed + count, node.skip + node.keep) - max(passed, node.skip)
            if inside > 0:
                found.append((end, inside))
            passed += count
        return found

    costs = [cost for cost, _ in parts]
    low = sum(end * count for end, count in ranked([cost.low for cost in costs]))
    high = sum(end * count for end, count in ranked([cost.high for cost in costs]))
    cut = _hull([cost.cut._replace(chance=cost.cut.chance * count) for cost, count in parts if cost.cut])
    if cut:  # the sum is in doubt only where a kept die is
        least = ranked([cost.span[0] for cost in costs])[-1][0]
        most = ranked([cost.span[1] for cost in costs])[0][0]
        first = max(cut.low, least)
        last = min(cut.high, most)
        others = node.keep - 1
        doubt = (first + others * least, last + others * most) if others else (first, last)
        cut = Cut(cut.chance, *doubt) if first < last else None
    return low, high, cut
