"""What can be known of dice before working them out: their range, their cost, and what a cut-off could touch."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.engine.dice import pmf
from probkit.engine.dice.changes import Span, changed, matches
from probkit.engine.dice.exact import extra_rolls, pmf_of
from probkit.engine.dice.nodes import Changed, Cut, Explode, Faces, Keep, Known, Node, Pmf, Product, Reroll, Sum

_SORT = pmf.DENSE_GAIN  # the cost of one sorted value, in steps of a convolution
_CALL = 300_000  # the cost of a few NumPy calls, in the same steps
_ADVICE = "Use fewer or smaller dice, or simulate it (--simulate 1000000)."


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


def cost_of(node: Node, digits: int, whole: bool = False) -> Cost:
    """Also refuses dice that never stop rolling, and too many dice or points."""
    cost = _cost(node, digits, whole)
    limits.DICE.check(cost.dice, "Roll fewer dice.")
    limits.VALUE.check(max(-cost.low, cost.high), "Use smaller numbers.")
    size = min(cost.size, cost.width)
    return cost._replace(size=size, peak=max(cost.peak, size))


def check_cost(cost: Cost, whole: bool) -> None:
    limits.VALUES.check(cost.peak * (1 + cost.bits / 1000 if whole else 1), _ADVICE)
    step = 400 + cost.bits**1.6 / 50 if whole else 1
    advice = f"Leave out fractions. {_ADVICE}" if whole else _ADVICE
    limits.WORK.check(cost.steps * step + cost.sorts * max(step, _SORT), advice)


def choose_depth(node: Node, digits: int, whole: bool) -> tuple[int, Cost]:
    """The depth to work at: deeper than ``digits`` where that ends all doubt, as it does for ``d6! >= 500``."""
    cost = cost_of(node, digits, whole)
    if whole and not cost.cut:  # long weights are costly, so go no deeper than it takes
        for shallower in (2, 4, 8, 16):
            if shallower < digits and not (better := cost_of(node, shallower, whole)).cut:
                digits, cost = shallower, better
                break
    if cost.cut and math.isfinite(cost.cut.high - cost.cut.low):
        for deeper in (60, 120, 300):
            try:
                check_cost(better := cost_of(node, deeper, whole), whole)
            except LimitError:
                break
            if not better.cut:
                return deeper, better
    # Fractions are exact at any depth, so a shallow one only gives fewer of them. Floats must leave less than 1e-15.
    while cost.cut and digits > (least := 4 if whole else 20):
        try:
            check_cost(cost, whole)
            break
        except LimitError:
            digits = max(digits // 2, least)
            cost = cost_of(node, digits, whole)
    check_cost(cost, whole)
    return digits, cost


def finite_pmf(die: Node, cost: Cost | None = None) -> Pmf:
    """The faces of a die that is to be rerolled or exploded. Its ``cost``, if known, saves a walk of the tree."""
    if not isinstance(die, Faces):
        cost = cost or cost_of(die, 16)
        if cost.cut:
            raise InputError(
                "these dice already explode without end. Reroll first, and explode once, as the last step."
            )
        check_cost(cost, False)
    return pmf_of(die, 16, False)


def _cost(node: Node, digits: int, whole: bool) -> Cost:
    def inner(part: Node) -> Cost:
        return cost_of(part, digits, whole)

    def add(one: Cost, two: Cost) -> Cost:
        return _added(one, two, whole)

    low: float
    high: float
    match node:
        case Faces(faces):
            low, high, count = faces[0], faces[-1], len(faces)
            return Cost(low, high, count, (high - low) / 2, int(count > 1), math.log2(count), sorts=count / 10)
        case Known(Pmf(values, weights), cut):
            low, high = int(values[0]), int(values[-1])
            bits = int(weights.sum()).bit_length()
            return Cost(low, high, len(values), (high - low) / 2, 0, bits, cut=cut)
        case Changed(part, change):
            cost = inner(part)
            low, high = change.span(cost.low, cost.high)
            cut = _carry([cost], lambda span: change.span(*span))
            spread = min(cost.spread + 1, (high - low) / 2)
            return cost._replace(low=low, high=high, spread=spread, sorts=cost.sorts + cost.size / 4, cut=cut)
        case Reroll(die, _, once):
            cost = inner(die)
            chance = _repeat_chance(node, finite_pmf(die, None if cost.cut else cost), endless=not once)
            return cost._replace(dice=cost.dice * (2 if once else 1 / (1 - chance)), bits=cost.bits * (1 + once))
        case Explode():
            return _exploded(node, inner(node.die), digits)
        case Sum(parts):
            return functools.reduce(add, map(inner, parts))
        case Product(parts):
            return functools.reduce(_multiplied, map(inner, parts))
        case Keep(counted, _, keep):
            limits.DICE.check(node.count, "Roll fewer dice.")
            costs = [(inner(part), count) for part, count in counted]
            # In a pool, even a die with one face takes a place.
            costs = [(cost._replace(dice=max(cost.dice, 1)), count) for cost, count in costs]
            if keep < node.count or node.each:
                return _kept(node, costs)
            return functools.reduce(add, (_repeated(cost, count, whole) for cost, count in costs))


def _repeat_chance(node: Reroll | Explode, die: Pmf, endless: bool) -> float:
    again = matches(node.on, die.values)
    if endless:
        if again.all():
            verb = "is rerolled" if isinstance(node, Reroll) else "explodes"
            raise InputError(f"this roll never ends: every face that can come up {verb}. Leave a face that stops it.")
        limits.REPEATS.check(round(1 / die.weights[~again].sum()), "Let more faces stop it.")
    return float(die.weights[again].sum())


def _exploded(node: Explode, die: Cost, digits: int) -> Cost:
    odds = finite_pmf(node.die)
    chance = _repeat_chance(node, odds, endless=node.times is None)
    times = extra_rolls(node, chance, digits) if chance else 0
    scores = changed(node.each, odds.values)
    again = matches(node.on, odds.values)
    least, most = int(scores.min()), int(scores.max())
    if not times:
        return die._replace(low=least, high=most)
    down, up = int(scores[again].min()) - node.penalty, int(scores[again].max()) - node.penalty
    low, high = least + min(0, down * times), most + max(0, up * times)
    cut = None
    if node.times is None:
        doubt = (least + down * times if down >= 0 else -math.inf, most + up * times if up <= 0 else math.inf)
        cut = Cut(max(chance ** (times + 1), 5e-324), *doubt)
    rolls = min(times + 1, 1 / (1 - chance) if chance < 1 else math.inf)
    size = min(high - low + 1, die.size * (times + 1) if down == up else math.inf)
    steps, sorts = (0, size) if down == up else (times * size * (up - down + 1) / 2, times * (size / 4 + _CALL / _SORT))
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


def _added(one: Cost, two: Cost, whole: bool, reach: float = math.inf) -> Cost:
    """``reach`` bounds the width of a sum whose tails are too unlikely for a float to hold."""
    pairs = one.size * two.size
    spread = math.hypot(one.spread, two.spread)
    both = _joined(one, two, lambda a, b: (a[0] + b[0], a[1] + b[1]), min(pairs, reach), spread)
    widths = min(one.width, reach), min(two.width, reach)
    if pmf.cheaper_in_pairs(widths, pairs, whole):
        return both._replace(sorts=both.sorts + pairs, peak=max(both.peak, pairs))
    return both._replace(steps=both.steps + widths[0] * widths[1], peak=max(both.peak, sum(widths)))


def _repeated(die: Cost, count: int, whole: bool) -> Cost:
    def join(one: tuple[Cost, int], two: tuple[Cost, int]) -> tuple[Cost, int]:
        copies = one[1] + two[1]
        reach = math.inf if whole else 60 * die.spread * math.sqrt(copies) + 11 * die.width
        both = _added(one[0], two[0]._replace(steps=0, sorts=0), whole, reach)
        if die.size < 20:  # few faces make few sums, however far apart they lie
            both = both._replace(size=min(both.size, math.comb(copies + int(die.size) - 1, int(die.size) - 1)))
        return both, copies

    return pmf.power((die, 1), count, join)[0]


def _multiplied(one: Cost, two: Cost) -> Cost:
    def span(first: Span, second: Span) -> Span:
        corners = [a * b if a and b else 0 for a in first for b in second]
        return min(corners), max(corners)

    pairs = one.size * two.size
    both = _joined(one, two, span, pairs, 0)
    return both._replace(spread=both.width / 2, sorts=both.sorts + pairs, peak=max(both.peak, pairs))


def _kept(node: Keep, parts: Sequence[tuple[Cost, int]]) -> Cost:
    def ranked(ends: Sequence[float]) -> list[tuple[float, int]]:
        """The kept values, as (value, how many), if each part showed its end."""
        found, passed = [], 0
        for end, (_, count) in sorted(zip(ends, parts, strict=True), key=lambda pair: -pair[0]):
            if (inside := min(passed + count, node.skip + node.keep) - max(passed, node.skip)) > 0:
                found.append((end, inside))
            passed += count
        return found

    costs = [cost for cost, _ in parts]
    low = sum(end * count for end, count in ranked([cost.low for cost in costs]))
    high = sum(end * count for end, count in ranked([cost.high for cost in costs]))
    cut = _hull([cost.cut._replace(chance=cost.cut.chance * count) for cost, count in parts if cost.cut])
    if cut:  # the sum is in doubt only where a kept die is
        least, most = ranked([s.span[0] for s in costs])[-1][0], ranked([s.span[1] for s in costs])[0][0]
        first, last, others = max(cut.low, least), min(cut.high, most), node.keep - 1
        doubt = (first + others * least, last + others * most) if others else (first, last)
        cut = Cut(cut.chance, *doubt) if first < last else None

    width = max(cost.high for cost in costs) - min(cost.low for cost in costs) + 1
    faces = min(width, sum(cost.size for cost in costs))
    steps, sorts = sum(cost.steps for cost in costs), sum(cost.sorts for cost in costs)
    peak = max(cost.peak for cost in costs)
    reach = min(node.skip + node.keep, node.count - node.skip)
    for change in node.each:
        least, most = change.span(min(cost.span[0] for cost in costs), max(cost.span[1] for cost in costs))
        low, high, width = node.keep * least, node.keep * most, 4 * (most - least + 1)
        doubts = [change.span(*cost.cut[1:]) for cost in costs if cost.cut]
        cut = Cut(cut.chance, low, high) if cut and any(first < last for first, last in doubts) else None
    if reach == 1 and not node.each:
        size, sorts = faces, sorts + faces * sum(2 * count.bit_length() for _, count in parts) / 4
    else:
        limits.GROUP.check(len(parts), "Keep only the highest or the lowest, or use fewer parts.")
        every = math.prod(count + 1 for _, count in parts)
        sources = math.prod(min(count + 1, reach) for _, count in parts)
        states, size = (reach if len(parts) == 1 else sources), node.keep * width
        steps += faces * states * states * size / 4
        sorts += faces * (_CALL * len(parts) + 3000 * states + 100 * every * sources + 10 * states * size) / _SORT
        peak = max(peak, every * sources / 4, states * size / 4)
    dice, bits = sum(s.dice * count for s, count in parts), sum(s.bits * count for s, count in parts)
    return Cost(low, high, size, node.keep * max(s.spread for s in costs), dice, bits, steps, sorts, peak, cut)
