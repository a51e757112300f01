"""The dice and cards of a scan, the faces that it has to tell apart, and the ways to deal the dice out to those."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array, group, runs
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.nodes import Explode, Pmf
from probkit.engine.programs.budget import FormulaBudget
from probkit.engine.programs.steps import BY_NUMBER, NOT_IN_DECK, Card, Die, Step, calculate, parameters

_COLUMNS_PER_WAY = 12  # about as many arrays are in use while a face is dealt, and two more for each kind of dice
_CASES_PER_SIZE = 10  # so are the numbers of dice that explode
_CASES_PER_CARD = 20  # sorting and merging faces is done in plain Python
_CASES_PER_FACE = 1000  # faces are listed, sorted and merged in plain Python


@dataclass
class LikeDice:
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
        self.weights = {card: self.weights[card] for card in order if card in self.weights}
        rest = 0
        for card, weight in reversed(self.weights.items()):
            self.after[card] = rest
            rest += weight

    def deals_like(self, other: "LikeDice", whole: bool) -> bool:
        """Whether the faces still to come are the same. Floats need only be in the same proportions."""
        if self.drawn or other.drawn or not self.weights or len(self.weights) != len(other.weights):
            return False
        own, theirs = (1 if whole else next(reversed(like.weights.values())) for like in (self, other))
        return all(
            weight * theirs == other.weights.get(card, 0) * own for card, weight in reversed(self.weights.items())
        )


class Sizes(NamedTuple):
    """How many dice the kinds of dice of one source hold: several ways, where dice explode into more."""

    counts: list[tuple[int, ...]]
    weights: list[Any]
    cutoff: float = 0.0

    @classmethod
    def fixed(cls, count: int) -> "Sizes":
        return cls([(count,)], [1])


def like_dice_of(source: int, die: Die, budget: FormulaBudget) -> tuple[list[LikeDice], Callable[[int], Sizes]]:
    """The kinds of dice in a source, and their sizes for a number of dice."""
    if die.symbols:
        return [LikeDice(source, dict(die.symbols))], Sizes.fixed
    if not die.separate:
        odds, cut = budget.odds(die.node)
        budget.spend(_CASES_PER_FACE * len(odds.values))
        return [LikeDice(source, _faces(odds))], lambda count: Sizes([(count,)], [1], cut * count)
    assert isinstance(die.node, Explode)
    odds, _ = budget.odds(die.node.die)
    budget.spend(_CASES_PER_FACE * len(odds.values))
    again = matches(die.node.on, odds.values)
    scores = changed(die.node.each, odds.values)
    rests = odds.weights[~again].sum()
    explodes = odds.weights[again].sum()
    parts = [Pmf(scores[which], odds.weights[which]) for which in (~again, again)]
    if die.node.times is not None:
        parts.append(Pmf(scores, odds.weights))
    sizes = _endless if die.node.times is None else functools.partial(_limited, die.node.times)
    return [LikeDice(source, _faces(part)) for part in parts], functools.partial(sizes, rests, explodes, budget)


def _faces(odds: Pmf) -> dict[Card, Any]:
    weights: dict[Card, Any] = {}
    for value, weight in zip(odds.values.tolist(), odds.weights.tolist(), strict=True):
        weights[Card(value)] = weights.get(Card(value), 0) + weight
    return weights


def _limited(most: int, rests: Any, explodes: Any, budget: FormulaBudget, count: int) -> Sizes:
    """Rolls that rest, rolls that explode, and last rolls that may show anything, as the ``most`` extra dice are out.

    A die either rests after fewer explosions than that, or has them all and a last roll. Exact weights make up for the
    rolls that were not made.
    """
    budget.hold(_CASES_PER_SIZE * (count + 1) * (count * (most - 1) / 2 + 1))
    if budget.whole:
        ways_to_rest = np.array([(rests + explodes) ** (most - extra) for extra in range(most)], object)
        ways_to_split = [math.comb(count, resting) for resting in range(count + 1)]
    else:
        chance = explodes / (rests + explodes)
        ways_to_rest = chance ** np.arange(most)
        rests_early = (1 - chance) * ways_to_rest.sum()
        ways_to_rest /= ways_to_rest.sum()
        ways_to_split = _binomial(np.full(count + 1, count), np.arange(count + 1), rests_early, chance**most).tolist()
    can_run_out = explodes and (budget.whole or chance**most > 0)
    sizes = Sizes([], [])
    by_explosions = budget.ones(1)  # the weight of each number of explosions among the dice that rest
    for resting in range(count + 1 if rests else 1):
        unfinished = count - resting
        for explosions, weight in enumerate(by_explosions[: None if explodes else 1].tolist()):
            if weight and (can_run_out or not unfinished):
                sizes.counts.append((resting, explosions + most * unfinished, unfinished))
                sizes.weights.append(ways_to_split[resting] * weight)
        by_explosions = np.convolve(by_explosions, ways_to_rest)
    return sizes


def _endless(rests: Any, explodes: Any, budget: FormulaBudget, count: int) -> Sizes:
    """Every die ends on a face that rests. The rolls that exploded before have a negative binomial distribution."""
    if not count or not explodes:
        return Sizes([(count, 0)], [1])
    chance = explodes / (rests + explodes)
    chances: list[float] = []
    while True:
        extra = len(chances)
        log_ways = math.lgamma(count + extra) - math.lgamma(count) - math.lgamma(extra + 1)
        chances.append(math.exp(log_ways + extra * math.log(chance) + count * math.log1p(-chance)))
        ratio = chance * (count + extra) / (extra + 1)  # no later term is more than this times the one before
        tail = chances[-1] * ratio / (1 - ratio) if ratio < 1 else math.inf
        if tail < 10.0**-budget.digits:
            break
        limits.DICE.check(count + extra, "Roll fewer dice.")
    extras = range(len(chances))
    exact = (math.comb(count + extra - 1, extra) * (rests + explodes) ** (extras[-1] - extra) for extra in extras)
    return Sizes([(count, extra) for extra in extras], list(exact) if budget.whole else chances, max(tail, 5e-324))


@functools.lru_cache(maxsize=8)
def _log_factorials(size: int) -> Array:
    return np.array([math.lgamma(n + 1) for n in range(size)])


def _log_ways(count: Array, picked: Array) -> Array:
    logs = _log_factorials(1 << int(count.max()).bit_length())
    return np.asarray(logs[count] - logs[picked] - logs[count - picked])


def _binomial(count: Array, picked: Array, weight: float, rest: float) -> Array:
    if not weight or not rest:
        return np.ones(len(count))
    here = math.log(weight / (weight + rest))
    later = math.log(rest / (weight + rest))
    return np.asarray(np.exp(_log_ways(count, picked) + picked * here + (count - picked) * later))


def _ways(count: Array, picked: Array) -> Array:
    return np.asarray(np.frompyfunc(math.comb, 2, 1)(count.astype(object), picked.astype(object)))


def _deal(
    like: LikeDice, card: Card, left: Array, kinds_of_dice: int, budget: FormulaBudget
) -> tuple[Array, Array, Array | None]:
    """Each way that some of the dice ``left`` show the card.

    Returns how many ways each entry has, and each way's number of dice and weight. Floats are chances, given that no
    die left shows an earlier face. Exact weights count the rolls. Cards get their weight from ``draw_weights``.
    """
    weight = like.weights[card] if like.drawn else like.weights.pop(card)
    rest = like.after[card]
    if like.drawn:
        least = np.maximum(left - rest, 0)
        most = np.minimum(left, weight)
    else:
        least = np.zeros_like(left) if rest else left
        most = left
    lengths = most - least + 1
    budget.hold(int(lengths.sum()), _COLUMNS_PER_WAY + 2 * kinds_of_dice)
    showing = runs(least, lengths)
    if like.drawn:
        return lengths, showing, None
    if budget.whole:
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


class Deals(NamedTuple):
    """The ways to deal one face, for each distinct set of dice left, one set after the other."""

    lengths: Array  # how many ways each set has
    shown: Array  # for each way, its entry in ``counts``
    left: Array  # and its entry in the sets of dice left after it
    weights: Array
    counts: dict[tuple[int, int], Array]  # by source and position of the card
    ways_to_show: int
    sets_after: list[Array]  # the distinct sets of dice left after it, with one line for each kind of dice


def deals_of(
    kinds_of_dice: Sequence[LikeDice], cards: Sequence[Card], left: Sequence[Array], sets: int, budget: FormulaBudget
) -> Deals:
    """Deal the cards of one face from every kind of dice, for each of the ``sets`` of dice ``left``."""
    origin = np.arange(sets)
    weights = budget.ones(sets)
    left = list(left)
    counts: dict[tuple[int, int], Array] = {}
    for (number, like), (position, card) in itertools.product(enumerate(kinds_of_dice), enumerate(cards)):
        if card in like.weights:
            lengths, showing, own = _deal(like, card, left[number], len(kinds_of_dice), budget)
            origin = origin.repeat(lengths)
            weights = weights.repeat(lengths)
            left = [line.repeat(lengths) for line in left]
            counts = {key: line.repeat(lengths) for key, line in counts.items()}
            left[number] -= showing
            counts[like.source, position] = counts.get((like.source, position), 0) + showing
            weights = weights if own is None else weights * own
    shown, ways = group(list(counts.values()), len(origin))
    after, examples = group(left, len(origin))
    counts = {key: line[ways] for key, line in counts.items()}
    left = [line[examples] for line in left]
    return Deals(np.bincount(origin, minlength=sets), shown, after, weights, counts, len(ways), left)


def stages_of(
    program: Sequence[Step],
    used: Sequence[int],
    kinds_of_dice: Sequence[LikeDice],
    numbers: Callable[[int], Array],
    budget: FormulaBudget,
) -> list[list[Card]]:
    """The cards on show at each stage, from high to low. Like faces become one, also on the dice."""
    steps = [program[at] for at in used]
    loose = {int(value) for step in steps if step.kind == "one" for value in np.unique(numbers(step.args[0]))}
    loose.update(face for step in steps if step.kind == "scan" for face in step.detail.faces)
    cards = sorted({*map(Card, loose), *(card for like in kinds_of_dice for card in like.weights)}, reverse=True)
    budget.spend(_CASES_PER_CARD * len(cards))
    if _hands_fit(program, steps):
        words = {step.detail for step in steps if step.kind == "word"}
        first: dict[object, Card] = {}
        stand_ins = {}
        for card, look in zip(cards, _looks([card.number for card in cards], steps, numbers, budget), strict=True):
            counted = tuple(word for word in card.words if word in words)
            stand_ins[card] = first.setdefault((look, counted), Card(card.number, counted))
        for like in kinds_of_dice:
            like.merge_faces(stand_ins.__getitem__)
        cards = list(first.values())
    if not any(step.kind in BY_NUMBER for step in steps):
        return [[card] for card in cards]
    return [list(same) for _, same in itertools.groupby(cards, key=lambda card: card.number)]


def _looks(
    faces: list[int], steps: Sequence[Step], numbers: Callable[[int], Array], budget: FormulaBudget
) -> list[int]:
    """A label for each face. Those with the same label pass the same tests, and nothing else looks at them."""
    if not faces or any(step.kind in ("total", "one", *BY_NUMBER) for step in steps):
        return faces
    lines: list[Array] = []
    for step in steps:
        if step.kind == "only":
            given = [numbers(arg)[:, None] for arg in step.args[1:]]
            budget.hold(len(faces) * max(map(len, given), default=1))
            lines += list(np.atleast_2d(calculate(step.detail, [np.array(faces), *given]) != 0))
    return list(group([np.broadcast_to(line, len(faces)) for line in lines], len(faces))[0].tolist())


def _hands_fit(steps: Sequence[Step], used: Sequence[Step]) -> bool:
    """Whether no hand can hold a card twice, so that cards need not be told apart to find that out.

    That is sure where each hand is one draw, or a hand together with what was drawn after it.
    """

    def parts(pool: int) -> list[int]:
        return [part for arg in steps[pool].args for part in parts(arg)] if steps[pool].kind == "pool" else [pool]

    for step in used:
        if step.kind == "draw":
            hand = sorted(parts(step.args[2]))
            for position, part in enumerate(hand):
                draw = steps[part]
                same_deck = draw.kind == "draw" and draw.detail == step.detail and parameters(draw) == parameters(step)
                if not same_deck or sorted(parts(draw.args[2])) != hand[:position]:
                    return False
    return True
