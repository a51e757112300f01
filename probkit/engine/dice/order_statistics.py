"""Kept and dropped dice, without listing the rolls.

Walk the faces from high to low, and track how many dice show this face or more. Each kept die among them adds the gap
to the next face down. So the state is (dice so far, sum so far), and one face is one matrix product.
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.dice import pmf
from probkit.engine.dice.changes import Change, Negate, changed
from probkit.engine.dice.nodes import Pmf

Parts = Sequence[tuple[Pmf, int]]


def keep(parts: Parts, skip: int, count: int, each: tuple[Change, ...] = ()) -> Pmf:
    """The sum of ``count`` dice after the ``skip`` highest, with ``each`` change made to them."""
    dice = sum(copies for _, copies in parts)
    if count == dice and not each:
        return functools.reduce(pmf.add, (pmf.power(odds, copies, pmf.add) for odds, copies in parts))
    below = dice - skip - count
    if below < skip:  # fewer states from the other end
        flipped = [(pmf.negate(odds), copies) for odds, copies in parts]
        return keep(flipped, below, count, (Negate(), *each)) if each else pmf.negate(keep(flipped, below, count))
    if skip + count == 1 and not each:
        return functools.reduce(pmf.higher, (pmf.power(odds, copies, pmf.higher) for odds, copies in parts))
    return weighted(parts, [0] * skip + [1] * count, each)


def weighted(parts: Parts, times: Sequence[int], each: tuple[Change, ...] = ()) -> Pmf:
    """The sum of the highest dice, where ``times`` says how often each counts, from the highest down."""
    reach = len(times)
    count = sum(times)
    faces = functools.reduce(np.union1d, [odds.values for odds, _ in parts])
    scores = changed(each, faces).astype(np.int64)
    stride = int(np.gcd.reduce(scores - scores.min())) or 1
    heights = ((scores - scores.min()) // stride).tolist()
    # A state says how many dice of each part are placed. It is open until the last kept die is among them.
    placed = functools.reduce(np.add.outer, [np.arange(copies + 1) for _, copies in parts]).ravel()
    sources = functools.reduce(np.add.outer, [np.arange(min(n + 1, reach)) for _, n in parts]).ravel()
    is_open = np.flatnonzero(placed < reach)
    is_closed = np.flatnonzero(placed >= reach)
    from_open = np.flatnonzero(sources < reach)
    kept = np.cumsum([0, *times])[placed[is_open]].tolist()
    transitions = [_transition(pmf.spread_over(odds, faces), copies, reach) for odds, copies in parts]
    kind = parts[0][0].weights.dtype
    margin = 0 if not each else (count - 1) * int(np.abs(np.diff(heights)).sum())  # scores need not rise with faces
    totals = np.zeros(count * max(heights) + 1 + 2 * margin, kind)
    origin = margin
    state = np.zeros((len(kept), 1), kind)
    state[0, 0] = 1
    for face in reversed(range(len(faces))):
        moves, rests = zip(*(transition(face) for transition in transitions), strict=True)
        move = functools.reduce(np.kron, moves).take(from_open, 1)
        closing = functools.reduce(np.kron, rests)[is_closed] @ move.take(is_closed, 0)
        start = origin + count * heights[face]
        width = state.shape[1]
        totals[start : start + width] += closing @ state
        if face:
            moved = move.take(is_open, 0) @ state
            gap = heights[face] - heights[face - 1]
            back = max(0, -gap * (count - 1))
            origin -= back
            state = np.zeros((len(kept), width + abs(gap) * (count - 1)), kind)
            for row, dice in enumerate(kept):
                state[row, back + gap * dice : back + gap * dice + width] = moved[row]
    return pmf.trimmed((np.arange(len(totals)) - margin) * stride + count * scores.min(), totals)


def _transition(weights: Array, dice: int, most: int) -> Callable[[int], tuple[Array, Array]]:
    """For a face: the weights [placed after, placed before], and the weight of the unplaced dice all being lower."""
    after = np.arange(dice + 1)[:, None]
    before = np.arange(min(dice + 1, most))
    showing = np.maximum(after - before, 0)
    left = dice - after
    up_to = np.concatenate([np.zeros(1, weights.dtype), weights.cumsum()])
    if weights.dtype == object:
        ways = np.frompyfunc(math.comb, 2, 1)(dice - before, showing) * (after >= before).astype(object)
        showing = showing.astype(object)
        left = left.astype(object)
        return lambda face: (ways * weights[face] ** showing, up_to[face] ** left[:, 0])

    # Floats take chances given "this face or lower", in logarithms, since the ways overflow in a large pool.
    log_factorial = _log_factorials(dice)
    log_ways = log_factorial[dice - before] - log_factorial[showing] - log_factorial[left]
    log_ways[after < before] = -np.inf
    ones = np.ones(dice + 1)

    def move(face: int) -> tuple[Array, Array]:
        if weights[face] == 0:
            return (after == before) * 1.0, ones
        if up_to[face] == 0:
            return (left + 0 * before == 0) * 1.0, ones
        here = math.log(weights[face] / up_to[face + 1])
        lower = math.log(up_to[face] / up_to[face + 1])
        chances = np.exp(log_ways + showing * here + left * lower)
        return chances / chances.sum(axis=0), ones

    return move


def sorted_rolls(odds: Pmf, dice: int) -> tuple[Array, Array]:
    """Each way a pool can fall, as one line per die from high to low, and its weight."""
    picks = _falling_picks(len(odds.values), dice)
    if odds.weights.dtype != object and odds.weights.min() ** dice <= pmf.SMALLEST:
        return odds.values[picks], _chances_by_logarithms(odds.weights, picks)
    weights = odds.weights[picks[0]]
    run = np.ones(len(weights), np.int64)
    for position in range(1, dice):  # the multinomial coefficient, one die at a time
        run = np.where(picks[position] == picks[position - 1], run + 1, 1)
        weights = weights * odds.weights[picks[position]] * (position + 1)
        weights = weights // run.astype(object) if weights.dtype == object else weights / run
    return odds.values[picks], weights


def _falling_picks(faces: int, dice: int) -> Array:
    """Every way to pick faces that never rise from one die to the next, from the highest down: one line per die."""
    lines = [np.arange(faces, dtype=np.int32)[::-1]]
    parents = []
    for _ in range(dice - 1):  # each way so far goes on with its last face, and with each lower one
        choices = lines[-1] + 1
        parent = np.arange(len(choices), dtype=np.int32).repeat(choices)
        last_child = choices.cumsum(dtype=np.int32) - 1
        lines.append(last_child[parent] - np.arange(len(parent), dtype=np.int32))
        parents.append(parent)
    picks = np.empty((dice, len(lines[-1])), np.int32)
    ways: Array = np.arange(picks.shape[1])
    for position in reversed(range(dice)):
        picks[position] = lines.pop()[ways]
        ways = parents.pop()[ways] if position else ways
    return picks


def _chances_by_logarithms(chances: Array, picks: Array) -> Array:
    """For a pool so large that a product of chances can fall below the smallest float on its way."""
    log_factorial = _log_factorials(len(picks))
    logs = np.full(picks.shape[1], log_factorial[-1])
    for face, chance in enumerate(chances):
        showing = (picks == face).sum(axis=0)
        logs += showing * math.log(chance) - log_factorial[showing]
    return np.asarray(np.exp(logs))


def _log_factorials(most: int) -> Array:
    return np.array([math.lgamma(number + 1) for number in range(most + 1)])
