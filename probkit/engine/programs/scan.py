"""Reading pools face by face, without listing the ways they can fall.

A state is what the readers remember, and how many dice of each heap are still to be placed. For each face, every
state is crossed with every number of its dice that could show that face, and equal states are merged. The method is
that of Liu, "Icepool: Efficient Computation of Dice Pool Probabilities" (2022), with all states of a face in one array.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array, group
from probkit.engine.programs import readers
from probkit.engine.programs.budget import Effort, numbered, runs, summed
from probkit.engine.programs.dealing import Heap, Moves, Sizes, draw_weights, heaps_of, moves_of
from probkit.engine.programs.faces import stages_of
from probkit.engine.programs.steps import CARDS, POOLS, SOURCES, SUMS, Card, Step, parameters, pools_under
from probkit.engine.programs.sums import sums_of_dice

_FEW_FACES = 20  # with more, states whose dice are all placed are worth setting aside
_FACES_FOR_SUMS = 5  # and as many dice
_PIECE = 2**19  # states and moves that are crossed at a time
_LARGE_FACE = 100_000  # crossings of a state and a move, from which on they make up nearly all the work
_CHEAPER = 0.5  # while faces get dearer, those to come are taken to cost at least this share of the present one
_SORTED = 6  # the work of a case that has to be sorted, where that of one that is only added up is 1
_IN_PYTHON = 100  # and of one that a designer's step function sees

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


class _Piece(NamedTuple):
    memory: list[Array]  # the row, then all that the readers remember
    states: Array
    weights: Array


class _Scan:
    def __init__(
        self, steps: Sequence[Step], used: Sequence[int], given: Mapping[int, Array], size: int, effort: Effort
    ) -> None:
        self.steps, self.used, self.given, self.size, self.effort = steps, used, given, size, effort
        self.kinds = {steps[at].kind for at in used}
        self.heaps: list[Heap] = []
        uses = Counter(arg for at in used for arg in steps[at].args)
        self.read_as = {at: at for at in used}  # a source that is only read as part of a mixed pool counts as that pool
        self.read_as |= {arg: at for at in used if steps[at].kind == "pool" for arg in steps[at].args if uses[arg] == 1}
        self.cutoff = 0.0
        self.last_face = 0.0, 0  # the work done before it, and its crossings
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
        counts = np.where(self._numbers(step.args[0]), np.maximum(self._numbers(step.args[1]), 0), 0)
        if not counts.any():
            return
        limits.DICE.check(int(counts.max()), "Roll fewer dice.")
        self.effort.calls(1)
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
        stages = stages_of(self.steps, self.used, self.heaps, self._numbers, self.effort)
        dice = self._most_dice()
        if "total" in self.kinds and stages:  # long before whole numbers would wrap round
            limits.VALUE.check(max(stages[0][0].number, -stages[-1][0].number) * dice // 1000, "Use smaller numbers.")
        if summed_up := self._die_by_die(stages, wanted):
            return summed_up
        self.effort.calls(len(stages) * (1 + len(self.used) // 8))
        for heap in self.heaps:
            heap.put_in_order([card for cards in stages for card in cards])
        finished, set_aside, before = [], 0, None
        for position, cards in enumerate(stages):
            self._pool_like_heaps()
            moves = moves_of(self.heaps, cards, self.left, self.sets_left, self.effort)
            self.left, self.sets_left = moves.sets_after, int(moves.left.max()) + 1
            self._foresee(int(moves.lengths[self.left_of].sum()), len(stages) - position)
            self._advance(cards, before == cards[0].number + 1, moves)
            before = cards[0].number
            if len(stages) > _FEW_FACES and self.kinds.isdisjoint({"one", "scan"}):
                placed = ~np.any(self.left, axis=0)[self.left_of]
                finished.append(self._take_out(placed, wanted))
                self.effort.room_for(set_aside := set_aside + len(finished[-1][0]))
            if not len(self.weights):
                break
        finished.append(self._take_out(np.ones(len(self.weights), bool), wanted))
        rows, *readings, weights = map(np.concatenate, zip(*finished, strict=True))
        return rows, readings, weights

    def _foresee(self, crossings: int, faces_left: int) -> None:
        """Spare the long way to the limit, where the faces to come cannot fit even if they get much cheaper."""
        work_before, crossings_before = self.last_face
        if crossings >= max(crossings_before, _LARGE_FACE):
            each = (self.effort.work - work_before) / crossings_before if crossings_before >= _LARGE_FACE else 1
            self.effort.foresee(each * crossings * faces_left * _CHEAPER)
        self.last_face = self.effort.work, crossings

    def _most_dice(self) -> int:
        """A bound on the size of any pool. One that is joined to itself holds its dice twice."""
        most = Counter[int]()
        for heap, line in zip(self.heaps, self.left, strict=True):
            most[heap.source] += int(line.max())
        for at in self.used:
            kind, args, _ = self.steps[at]
            parts = [most[arg] for arg in args]
            if kind not in SOURCES:
                most[at] = 1 if kind == "one" else sum(parts) if kind == "pool" else max(parts)
        limits.VALUE.check(dice := max(most.values()), "Join fewer pools.")
        return dice

    def _die_by_die(self, stages: Sequence[Sequence[Card]], wanted: Sequence[int]) -> Readings | None:
        """Sums over a known number of like dice are quicker to add up one die at a time, unless faces are few."""
        if not self.kinds <= {"dice", "only", *SUMS} or len(self.heaps) != 1 or len(self.weights) != 1:
            return None
        dice, [heap] = int(self.left[0][0]), self.heaps
        if len(stages) < _FACES_FOR_SUMS or dice < _FACES_FOR_SUMS:
            return None
        self.effort.calls(len(stages))
        first, one = np.zeros(1, np.intp), {(heap.source, 0): np.ones(1, np.int64)}
        scores = np.array([self._remember(cards, False, first, one)[0][1:] for cards in stages])[:, :, 0]
        weights = np.array([heap.weights[card] for [card] in stages], self.weights.dtype)
        if not (found := sums_of_dice(scores, weights, dice, self.effort)):
            return None
        by_reader = dict(zip((at for at in self.used if self.memory[at]), found[0], strict=True))
        return np.zeros(len(found[1]), np.intp), [by_reader[at] for at in wanted], found[1]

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

    def _pool_like_heaps(self) -> None:
        """Dice that are only ever read together, and have the same faces to come, need one count between them."""
        for first, second in itertools.combinations(range(len(self.heaps)), 2):
            one, two = self.heaps[first], self.heaps[second]
            if self.read_as[one.source] == self.read_as[two.source] and one.deals_like(two, self.effort.whole):
                self.left[first] = self.left[first] + self.left[second]
                self.left[second] = np.zeros_like(self.left[second])
                two.weights = {}
                places, examples = group(self.left, self.sets_left)
                self.left, self.sets_left = [line[examples] for line in self.left], len(examples)
                states = self.memory_of * self.sets_left + places[self.left_of]
                self._keep(*summed(states, self.weights, len(self.row) * self.sets_left))

    def _keep(self, states: Array, weights: Array) -> None:
        (self.memory_of, self.left_of), self.weights = np.divmod(states, self.sets_left), weights

    def _advance(self, cards: Sequence[Card], adjacent: bool, moves: Moves) -> None:
        """Deal one face to every state, a piece of the states at a time."""
        ends = moves.lengths[self.left_of].cumsum()
        self.effort.spend(int(ends[-1]))
        cuts = np.unique([0, *ends.searchsorted(np.arange(_PIECE, ends[-1], _PIECE)), len(ends)]).tolist()
        pieces: list[_Piece] = []
        for start, stop in itertools.pairwise(cuts):
            pieces.append(self._dealt(slice(start, stop), cards, adjacent, moves))
            first, *later = (len(piece.weights) for piece in pieces)
            self.effort.room_for(first + sum(later), len(pieces[0].memory))
            if later and (stop == cuts[-1] or sum(later) > first + _PIECE):
                pieces = [self._merged(pieces)]
        [(lines, states, weights)] = pieces
        self.row, rest = lines[0], iter(lines[1:])
        self.memory = {at: [next(rest) for _ in memory] for at, memory in self.memory.items()}
        self._keep(states, weights)

    def _merged(self, pieces: Sequence[_Piece]) -> _Piece:
        lines = [np.concatenate(parts) for parts in zip(*(piece.memory for piece in pieces), strict=True)]
        places, examples = group(lines, len(lines[0]))
        firsts = itertools.accumulate((len(piece.memory[0]) * self.sets_left for piece in pieces), initial=0)
        states = np.concatenate([first + piece.states for first, piece in zip(firsts, pieces, strict=False)])
        entries, left = np.divmod(states, self.sets_left)
        weights = np.concatenate([piece.weights for piece in pieces])
        self.effort.spend(len(weights) + _SORTED * len(places))
        merged = summed(places[entries] * self.sets_left + left, weights, len(examples) * self.sets_left)
        return _Piece([line[examples] for line in lines], *merged)

    def _dealt(self, which: slice, cards: Sequence[Card], adjacent: bool, moves: Moves) -> _Piece:
        """The readers see each distinct pair of a memory and a way to show the face only once."""
        left_of, memory_of = self.left_of[which], self.memory_of[which]
        lengths, first = moves.lengths[left_of], memory_of[0]
        picks = runs((moves.lengths.cumsum() - moves.lengths)[left_of], lengths)
        weights = self.weights[which].repeat(lengths) * moves.weights[picks]
        pairs = ((memory_of - first) * moves.ways_to_show).repeat(lengths) + moves.shown[picks]
        pair_of, distinct = numbered(pairs, (memory_of[-1] - first + 1) * moves.ways_to_show)
        entries, shown = np.divmod(distinct, moves.ways_to_show)
        self.effort.spend(len(entries) * (_SORTED + len(self.used) + _IN_PYTHON * ("scan" in self.kinds)))
        counts = {key: line[shown] for key, line in moves.counts.items()}
        memory, ways_to_draw = self._remember(cards, adjacent, entries + first, counts)
        if ways_to_draw is not None:
            weights *= ways_to_draw[pair_of]
        places, examples = group(memory, len(entries))
        states = (places * self.sets_left)[pair_of] + moves.left[picks]
        return _Piece([line[examples] for line in memory], *summed(states, weights, len(examples) * self.sets_left))

    def _remember(
        self, cards: Sequence[Card], adjacent: bool, entries: Array, counts: Mapping[tuple[int, int], Array]
    ) -> tuple[list[Array], Array | None]:
        """Show the face to every reader. Returns each entry's row and new memory, and the weight of any draws."""
        row, none = self.row[entries], np.zeros(len(entries), np.int64)
        pools: dict[int, readers.Counts] = {}
        remembered, ways_to_draw = [row], None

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
            remembered += memory
        for deck in (heap for heap in self.heaps if heap.drawn):
            step = self.steps[deck.source]
            drawing = number(step.args[0]) * number(step.args[1]) != 0
            for card, drawn, held in zip(cards, pools[deck.source], pools[step.args[2]], strict=True):
                copies = deck.weights.get(card, 0) - held * drawing
                ways = draw_weights(copies, drawn, self.shares[deck.source][row], self.effort.whole)
                ways_to_draw = ways if ways_to_draw is None else ways_to_draw * ways
        return remembered, ways_to_draw
