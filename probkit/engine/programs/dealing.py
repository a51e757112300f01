"""The dice and cards of a scan, and the ways in which they can be dealt out to the faces."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array, group
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.nodes import Explode, Pmf
from probkit.engine.programs.budget import Effort, runs
from probkit.engine.programs.steps import NOT_IN_DECK, Card, Die

_COLUMNS_PER_WAY = 12  # about as many arrays are in use while a face is dealt, and two more for each heap
_CASES_PER_FACE = 1000  # faces are listed, sorted and merged in plain Python


@dataclass
class Heap:
    """Like dice, or a deck. Dice lose each face from ``weights`` as it is dealt."""

    source: int  # the step whose pool they are in
    weights: dict[Card, Any]  # for a deck, the copies
    drawn: bool = False
    after: dict[Card, Any] = field(default_factory=dict)  # for each face, the weight of those that follow it

    def merge_faces(self, stand_in: Callable[[Card], Card]) -> None:
        merged: dict[Card, Any] = {}
        for card, weight in self.weights.items():
            merged[stand_in(card)] = merged.get(stand_in(card), 0) + weight
        self.weights = merged

    def put_in_order(self, order: Sequence[Card]) -> None:
        """The weights after each face are summed from the end, so that small ones keep their digits."""
        self.weights, rest = {card: self.weights[card] for card in order if card in self.weights}, 0
        for card, weight in reversed(self.weights.items()):
            self.after[card], rest = rest, rest + weight

    def deals_like(self, other: "Heap", whole: bool) -> bool:
        """Whether the faces still to come are the same. Floats need only be in the same proportions."""
        if self.drawn or other.drawn or not self.weights or len(self.weights) != len(other.weights):
            return False
        own, theirs = (1 if whole else next(reversed(heap.weights.values())) for heap in (self, other))
        return all(
            weight * theirs == other.weights.get(card, 0) * own for card, weight in reversed(self.weights.items())
        )


class Sizes(NamedTuple):
    """How many dice the heaps of one source hold: several ways, where dice explode into more."""

    counts: list[tuple[int, ...]]
    weights: list[Any]
    cutoff: float = 0.0


def heaps_of(source: int, die: Die, effort: Effort) -> tuple[list[Heap], Callable[[int], Sizes]]:
    """The heaps of some dice, and their sizes for a number of dice."""
    if die.symbols:
        return [Heap(source, dict(die.symbols))], lambda count: Sizes([(count,)], [1])
    if not die.separate:
        odds, cut = effort.odds(die.node)
        effort.spend(_CASES_PER_FACE * len(odds.values))
        return [Heap(source, _faces(odds))], lambda count: Sizes([(count,)], [1], cut * count)
    assert isinstance(die.node, Explode)
    odds, _ = effort.odds(die.node.die)
    effort.spend(_CASES_PER_FACE * len(odds.values))
    again, scores = matches(die.node.on, odds.values), changed(die.node.each, odds.values)
    rests, explodes = odds.weights[~again].sum(), odds.weights[again].sum()
    parts = [Pmf(scores[which], odds.weights[which]) for which in (~again, again)]
    if die.node.times is not None:
        parts.append(Pmf(scores, odds.weights))
    sizes = _endless if die.node.times is None else _once
    return [Heap(source, _faces(part)) for part in parts], functools.partial(sizes, rests, explodes, effort)


def _faces(odds: Pmf) -> dict[Card, Any]:
    weights: dict[Card, Any] = {}
    for value, weight in zip(odds.values.tolist(), odds.weights.tolist(), strict=True):
        weights[Card(value)] = weights.get(Card(value), 0) + weight
    return weights


def _once(rests: Any, explodes: Any, effort: Effort, count: int) -> Sizes:
    """Dice that rest, dice that explode, and as many extra dice. Exact weights make up for extras not rolled."""
    extras = [extra for extra in range(count + 1) if (rests or extra == count) and (explodes or not extra)]
    if effort.whole:
        weights = [math.comb(count, extra) * (rests + explodes) ** (count - extra) for extra in extras]
    else:
        weights = _binomial(np.full(len(extras), count), np.array(extras), explodes, rests).tolist()
    return Sizes([(count - extra, extra, extra) for extra in extras], weights)


def _endless(rests: Any, explodes: Any, effort: Effort, count: int) -> Sizes:
    """Every die ends on a face that rests. The rolls that exploded before have a negative binomial distribution."""
    if not count or not explodes:
        return Sizes([(count, 0)], [1])
    chance, chances = explodes / (rests + explodes), list[float]()
    while True:
        extra = len(chances)
        log_ways = math.lgamma(count + extra) - math.lgamma(count) - math.lgamma(extra + 1)
        chances.append(math.exp(log_ways + extra * math.log(chance) + count * math.log1p(-chance)))
        ratio = chance * (count + extra) / (extra + 1)  # no later term is more than this times the one before
        if ratio < 1 and (tail := chances[-1] * ratio / (1 - ratio)) < 10.0**-effort.digits:
            break
        limits.DICE.check(count + extra, "Roll fewer dice.")
    extras = range(len(chances))
    exact = (math.comb(count + extra - 1, extra) * (rests + explodes) ** (extras[-1] - extra) for extra in extras)
    return Sizes([(count, extra) for extra in extras], list(exact) if effort.whole else chances, max(tail, 5e-324))


@functools.lru_cache(maxsize=8)
def _log_factorials(size: int) -> Array:
    return np.array([math.lgamma(n + 1) for n in range(size)])


def _log_ways(count: Array, picked: Array) -> Array:
    logs = _log_factorials(1 << int(count.max()).bit_length())
    return np.asarray(logs[count] - logs[picked] - logs[count - picked])


def _binomial(count: Array, picked: Array, weight: float, rest: float) -> Array:
    if not weight or not rest:
        return np.ones(len(count))
    here, later = math.log(weight / (weight + rest)), math.log(rest / (weight + rest))
    return np.asarray(np.exp(_log_ways(count, picked) + picked * here + (count - picked) * later))


def _ways(count: Array, picked: Array) -> Array:
    return np.asarray(np.frompyfunc(math.comb, 2, 1)(count.astype(object), picked.astype(object)))


def _deal(heap: Heap, card: Card, left: Array, heaps: int, effort: Effort) -> tuple[Array, Array, Array | None]:
    """Each way that some of the dice ``left`` show the card.

    Returns how many ways each entry has, and each way's number of dice and weight. Floats are chances, given that no
    die left shows an earlier face. Exact weights count the rolls. Cards get their weight from ``draw_weights``.
    """
    weight, rest = heap.weights[card] if heap.drawn else heap.weights.pop(card), heap.after[card]
    if heap.drawn:
        least, most = np.maximum(left - rest, 0), np.minimum(left, weight)
    else:
        least, most = np.zeros_like(left) if rest else left, left
    lengths = most - least + 1
    effort.hold(int(lengths.sum()), _COLUMNS_PER_WAY + 2 * heaps)
    showing = runs(least, lengths)
    if heap.drawn:
        return lengths, showing, None
    if effort.whole:
        return lengths, showing, _ways(left.repeat(lengths), showing) * weight ** showing.astype(object)
    return lengths, showing, _binomial(left.repeat(lengths), showing, weight, rest) if rest else None


def draw_weights(copies: Array, drawn: Array, share: Array, whole: bool) -> Array:
    """The ways to draw so many of so many copies. Floats are scaled by the ``share`` of the deck that is drawn."""
    if (copies < 0).any():
        raise InputError(NOT_IN_DECK)
    possible = drawn <= copies
    if whole:
        return _ways(copies, drawn)
    return np.asarray(np.exp(_log_ways(copies, drawn * possible) + drawn * np.log(share)) * possible)


class Moves(NamedTuple):
    """The ways to deal one face, for each distinct set of dice left, one set after the other."""

    lengths: Array  # how many ways each set has
    shown: Array  # for each way, its entry in ``counts``
    left: Array  # and its entry in the sets of dice left after it
    weights: Array
    counts: dict[tuple[int, int], Array]  # by source and position of the card
    ways_to_show: int
    sets_after: list[Array]  # the distinct sets of dice left after it, with one line for each heap


def moves_of(heaps: Sequence[Heap], cards: Sequence[Card], left: Sequence[Array], sets: int, effort: Effort) -> Moves:
    """Deal the cards of one face from every heap, for each of the ``sets`` of dice ``left``."""
    origin, weights = np.arange(sets), effort.ones(sets)
    left, counts = list(left), dict[tuple[int, int], Array]()
    for (number, heap), (position, card) in itertools.product(enumerate(heaps), enumerate(cards)):
        if card in heap.weights:
            lengths, showing, own = _deal(heap, card, left[number], len(heaps), effort)
            origin, weights = origin.repeat(lengths), weights.repeat(lengths)
            left = [line.repeat(lengths) for line in left]
            counts = {key: line.repeat(lengths) for key, line in counts.items()}
            left[number] -= showing
            counts[heap.source, position] = counts.get((heap.source, position), 0) + showing
            weights = weights if own is None else weights * own
    shown, ways = group(list(counts.values()), len(origin))
    after, examples = group(left, len(origin))
    counts, left = {key: line[ways] for key, line in counts.items()}, [line[examples] for line in left]
    return Moves(np.bincount(origin, minlength=sets), shown, after, weights, counts, len(ways), left)
