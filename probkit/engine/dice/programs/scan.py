"""Reading pools face by face, without listing the ways they can fall.

A state is what the readers remember, and how many dice of each heap are still to be placed. For each face, every
state is crossed with every number of its dice that could show that face, and equal states are merged. The method is
that of Liu, "Icepool: Efficient Computation of Dice Pool Probabilities" (2022), with all states of a face in one array.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array, add_up, group
from probkit.engine.dice.programs import readers
from probkit.engine.dice.programs.effort import Effort, runs
from probkit.engine.dice.programs.heaps import Heap, Sizes, deal, draw_weights, heaps_of
from probkit.engine.dice.programs.steps import (
    BY_NUMBER,
    CARDS,
    POOLS,
    SOURCES,
    Card,
    Step,
    calculate,
    parameters,
    pools_under,
)

Readings = tuple[Array, list[Array], Array]  # for each fall: its row, its readings, and a weight within that row


def scanned(
    steps: Sequence[Step], wanted: Sequence[int], given: Mapping[int, Array], size: int, effort: Effort
) -> Readings:
    """The joint readings for each row of ``given`` numbers. Rows with the same kinds of dice are scanned together."""
    used = pools_under(steps, wanted)
    shaping = [arg for at in used if steps[at].kind in SOURCES for arg in parameters(steps[at]) if arg in given]
    kinds, examples = group([given[arg] for arg in shaping], size)
    effort.calls(len(examples))
    parts, cutoff = [], 0.0
    for kind in range(len(examples)):
        rows = (kinds == kind).nonzero()[0]
        scan = _Scan(steps, used, {at: column[rows] for at, column in given.items()}, len(rows), effort)
        found, readings, weights = scan.run(wanted)
        parts.append((rows[found], *readings, weights))
        cutoff = max(cutoff, scan.cutoff)
    effort.cutoff += cutoff
    found, *readings, weights = map(np.concatenate, zip(*parts, strict=True))
    return found, readings, weights


class _Moves(NamedTuple):
    """The ways to deal one face, for each distinct set of dice left, one set after the other."""

    lengths: Array  # how many ways each set has
    shown: Array  # for each way, its entry in ``counts``
    left: Array  # and its entry in the sets of dice left after it
    weights: Array
    counts: dict[tuple[int, int], Array]  # by source and position of the card


class _Scan:
    def __init__(
        self, steps: Sequence[Step], used: Sequence[int], given: Mapping[int, Array], size: int, effort: Effort
    ) -> None:
        self.steps, self.used, self.given, self.size, self.effort = steps, used, given, size, effort
        self.kinds = {steps[at].kind for at in used}
        self.heaps: list[Heap] = []
        self.cutoff = 0.0
        self.shares: dict[int, Array] = {}  # of each deck that is drawn
        # A state is an entry in ``row`` and ``memory``, and an entry in ``left``.
        self.row = np.arange(size)
        self.memory = {at: [np.full(size, first) for first in readers.first_memory(steps[at])] for at in used}
        self.left: list[Array] = []
        self.memory_of, self.weights = np.arange(size), effort.ones(size)
        for at in used:
            if steps[at].kind in SOURCES:
                self._add_source(at)
        self.left_of, examples = group(self.left, len(self.weights))
        self.left, self.sets_left = [line[examples] for line in self.left], len(examples)

    def _numbers(self, at: int) -> Array:
        return self.given[at] if at in self.given else np.full(self.size, self.steps[at].detail)

    def _add_source(self, at: int) -> None:
        step = self.steps[at]
        counts = np.where(self._numbers(step.args[0]), self._numbers(step.args[1]), 0)
        if not counts.any():
            return
        limits.DICE.check(int(counts.max()), "Roll fewer dice.")
        die = step.detail(*(int(self._numbers(arg)[0]) for arg in parameters(step)))
        sizes_for: Callable[[int], Sizes]
        if step.kind == "draw":
            heaps, sizes_for = [Heap(at, dict(die.cards()), drawn=True)], lambda count: Sizes([(count,)], [1])
            deck = sum(heaps[0].weights.values())
            CARDS.check(int(counts.max()), "Draw fewer cards.")
            if (counts > np.maximum(deck - self._numbers(step.args[3]), 0)).any():
                raise InputError(f"this draws more cards than are left of the {deck} in the deck.")
            self.shares[at] = np.maximum(counts, 1) / deck
        else:
            heaps, sizes_for = heaps_of(at, die, self.effort)
        distinct, which = np.unique(counts, return_inverse=True)
        sizes = [sizes_for(count) for count in distinct.tolist()]
        self.cutoff += max(own.cutoff for own in sizes)
        ways, which = np.array([len(own.counts) for own in sizes]), which[self.memory_of]
        lengths = ways[which]
        self.effort.hold(int(lengths.sum()), len(self.left))
        picks = runs((ways.cumsum() - ways)[which], lengths)
        lines = np.array([counts for own in sizes for counts in own.counts])[picks].T
        weights = np.array([weight for own in sizes for weight in own.weights], self.weights.dtype)
        self.left = [*(line.repeat(lengths) for line in self.left), *lines]
        self.memory_of, self.weights = self.memory_of.repeat(lengths), self.weights.repeat(lengths) * weights[picks]
        self.heaps += heaps

    def run(self, wanted: Sequence[int]) -> Readings:
        stages = self._stages()
        self.effort.calls(len(stages) * (1 + len(self.used) // 8))
        order = [card for cards in stages for card in cards]
        rests = [heap.weight_after(order) for heap in self.heaps]
        finished, before = [], None
        for cards in stages:
            self._advance(cards, before == cards[0].number + 1, self._moves(cards, rests))
            before = cards[0].number
            if len(stages) > _FEW_FACES and self.kinds.isdisjoint({"one", "scan"}):
                placed = ~np.any(self.left, axis=0)[self.left_of]
                finished.append(self._take_out(placed, wanted))
                if not len(self.weights):
                    break
        finished.append(self._take_out(np.ones(len(self.weights), bool), wanted))
        rows, *readings, weights = map(np.concatenate, zip(*finished, strict=True))
        return rows, readings, weights

    def _take_out(self, which: Array, wanted: Sequence[int]) -> tuple[Array, ...]:
        """Finish some states."""
        entries, weights = self.memory_of[which], self.weights[which]
        self.memory_of, self.left_of, self.weights = self.memory_of[~which], self.left_of[~which], self.weights[~which]
        memories = ([line[entries] for line in self.memory[at]] for at in wanted)
        readings = [
            readers.reading(self.steps[at], memory) if len(entries) else entries
            for at, memory in zip(wanted, memories, strict=True)
        ]
        return self.row[entries], *readings, weights

    def _stages(self) -> list[list[Card]]:
        """The faces from high to low, with those that no reader tells apart as one."""
        steps = [self.steps[at] for at in self.used]
        loose = {Card(int(value)) for step in steps if step.kind == "one" for value in set(self._numbers(step.args[0]))}
        cards = sorted({*loose, *(card for heap in self.heaps for card in heap.weights)}, reverse=True)
        self.effort.spend(20 * len(cards))
        has_hand = any(step.kind == "draw" and self.steps[step.args[2]] != Step("pool") for step in steps)
        if not has_hand or _hands_fit(self.steps, steps):
            words = {step.detail for step in steps if step.kind == "word"}
            looks = self._looks([card.number for card in cards], steps)
            first: dict[object, Card] = {}
            stand_ins = {}
            for card, look in zip(cards, looks, strict=True):
                counted = tuple(word for word in card.words if word in words)
                stand_ins[card] = first.setdefault((look, counted), Card(card.number, counted))
            for heap in self.heaps:
                heap.merge_faces(stand_ins.__getitem__)
            cards = list(first.values())
        if self.kinds.isdisjoint(BY_NUMBER):
            return [[card] for card in cards]
        return [list(same) for _, same in itertools.groupby(cards, key=lambda card: card.number)]

    def _looks(self, numbers: list[int], steps: Sequence[Step]) -> list[int]:
        """A label for each number. Those with the same label pass the same tests, and nothing else looks at them."""
        if not numbers or not self.kinds.isdisjoint({"total", "one", *BY_NUMBER}):
            return numbers
        lines: list[Array] = []
        for step in steps:
            if step.kind == "only":
                self.effort.hold(len(numbers) * self.size)
                given = [self._numbers(arg)[:, None] for arg in step.args[1:]]
                lines += list(np.atleast_2d(calculate(step.detail, [np.array(numbers), *given]) != 0))
        return list(group([np.broadcast_to(line, len(numbers)) for line in lines], len(numbers))[0].tolist())

    def _moves(self, cards: Sequence[Card], rests: Sequence[Mapping[Card, Any]]) -> _Moves:
        origin, weights = np.arange(self.sets_left), self.effort.ones(self.sets_left)
        left, counts = list(self.left), dict[tuple[int, int], Array]()
        for (number, heap), (position, card) in itertools.product(enumerate(self.heaps), enumerate(cards)):
            if card in heap.weights:
                lengths, showing, own = deal(heap, card, rests[number][card], left[number], self.effort)
                origin, weights = origin.repeat(lengths), weights.repeat(lengths)
                left = [line.repeat(lengths) for line in left]
                counts = {key: line.repeat(lengths) for key, line in counts.items()}
                left[number] -= showing
                counts[heap.source, position] = counts.get((heap.source, position), 0) + showing
                weights = weights if own is None else weights * own
        shown, examples = group(list(counts.values()), len(origin))
        counts = {key: line[examples] for key, line in counts.items()}
        after, examples = group(left, len(origin))
        lengths = np.bincount(origin, minlength=self.sets_left)
        self.left, self.sets_left = [line[examples] for line in left], len(examples)
        return _Moves(lengths, shown, after, weights, counts)

    def _advance(self, cards: Sequence[Card], adjacent: bool, moves: _Moves) -> None:
        lengths = moves.lengths[self.left_of]
        self.effort.hold(int(lengths.sum()))
        picks = runs((moves.lengths.cumsum() - moves.lengths)[self.left_of], lengths)
        weights = self.weights.repeat(lengths) * moves.weights[picks]
        ways_to_show = int(moves.shown.max()) + 1
        pairs = (self.memory_of * ways_to_show).repeat(lengths) + moves.shown[picks]
        pair_of, distinct = _numbered(pairs, len(self.row) * ways_to_show)
        entries, shown = np.divmod(distinct, ways_to_show)
        self.effort.hold(len(entries), sum(map(len, self.memory.values())) + len(self.used))
        counts = {key: line[shown] for key, line in moves.counts.items()}
        next_entry, ways_to_draw = self._remember(cards, adjacent, entries, counts)
        if ways_to_draw is not None:
            weights *= ways_to_draw[pair_of]
        states = (next_entry * self.sets_left)[pair_of] + moves.left[picks]
        states, self.weights = _summed(states, weights, len(self.row) * self.sets_left)
        self.memory_of, self.left_of = np.divmod(states, self.sets_left)

    def _remember(
        self, cards: Sequence[Card], adjacent: bool, entries: Array, counts: Mapping[tuple[int, int], Array]
    ) -> tuple[Array, Array | None]:
        """Show the face to every reader. Returns each entry's place in the new memory, and the weight of any draws."""
        row, none = self.row[entries], np.zeros(len(entries), np.int64)
        pools: dict[int, readers.Counts] = {}
        ways_to_draw = None

        def number(at: int) -> Array:
            return self.given[at][row] if at in self.given else np.array(self.steps[at].detail)

        for at in self.used:
            step, memory = self.steps[at], [line[entries] for line in self.memory[at]]
            if step.kind in SOURCES or step == Step("pool"):
                pools[at] = [counts.get((at, position), none) for position in range(len(cards))]
            elif step.kind in POOLS:
                found, memory = readers.pool_at_face(step, cards, memory, pools.__getitem__, number)
                pools[at] = [count if count.ndim else count + none for count in found]
            else:
                memory = readers.read_face(step, cards, adjacent, memory, pools.__getitem__, number)
            self.memory[at] = memory
        for deck in (heap for heap in self.heaps if heap.drawn):
            step = self.steps[deck.source]
            drawing = number(step.args[0]) * number(step.args[1]) != 0
            for card, drawn, held in zip(cards, pools[deck.source], pools[step.args[2]], strict=True):
                copies = deck.weights.get(card, 0) - held * drawing
                ways = draw_weights(copies, drawn, self.shares[deck.source][row], self.effort.whole)
                ways_to_draw = ways if ways_to_draw is None else ways_to_draw * ways
        places, examples = group([row, *(line for memory in self.memory.values() for line in memory)], len(row))
        self.row = row[examples]
        self.memory = {at: [line[examples] for line in memory] for at, memory in self.memory.items()}
        return places, ways_to_draw


_FEW_FACES = 20  # with more, states whose dice are all placed are worth setting aside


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


def _numbered(keys: Array, span: int) -> tuple[Array, Array]:
    """Each key's place among the distinct keys, and those."""
    if span > 8 * len(keys) + 4096:
        distinct, places = np.unique(keys, return_inverse=True)
        return places, distinct
    seen, places = np.zeros(span, bool), np.empty(span, np.intp)
    seen[keys] = True
    distinct = seen.nonzero()[0]
    places[distinct] = np.arange(len(distinct))
    return places[keys], distinct


def _summed(keys: Array, weights: Array, span: int) -> tuple[Array, Array]:
    """The distinct keys that have any weight, and their weights."""
    if weights.dtype == float and span <= 2 * len(keys) + 4096:
        sums = np.bincount(keys, weights, span)
        distinct = sums.nonzero()[0]
        return distinct, sums[distinct]
    places, distinct = _numbered(keys, span)
    sums = np.bincount(places, weights) if weights.dtype == float else add_up(places, weights, len(distinct))
    return distinct[sums != 0], sums[sums != 0]
