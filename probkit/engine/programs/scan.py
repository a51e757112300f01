"""Reading pools face by face, without listing the ways they can fall.

A state is what the readers remember, and how many dice of each kind are still to be placed. For each face, every
state is crossed with every number of its dice that could show that face, and equal states are merged. The method is
that of Liu, "Icepool: Efficient Computation of Dice Pool Probabilities" (2022), with all states of a face in one array.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array, group, runs
from probkit.engine.programs import readers
from probkit.engine.programs.budget import FormulaBudget, numbered, summed
from probkit.engine.programs.dealing import Deals, LikeDice, Sizes, deals_of, draw_weights, like_dice_of, stages_of
from probkit.engine.programs.steps import POOLS, SOURCES, SUMS, Card, Step, parameters, pools_under

_FEW_FACES = 20  # with more, states whose dice are all placed are worth setting aside
_FACES_FOR_SUMS = 5  # and as many dice
_PIECE = 2**19  # states and deals that are crossed at a time
_LARGE_FACE = 100_000  # crossings of a state and a move, from which on they make up nearly all the work
_CHEAPER = 0.5  # while faces get dearer, those to come are taken to cost at least this share of the present one
_SORTED = 6  # the work of a case that has to be sorted, where that of one that is only added up is 1
_IN_PYTHON = 100  # and of one that a designer's step function sees
_MOST_CELLS = 4_000_000  # a larger grid is mostly empty, and a scan does better
_MOST_SUMS = 16  # each is an axis of the grid
_SHIFTS_PER_CALL = 50  # adding one face to the grid has far less overhead than scanning one
_CELLS_PER_CASE = 10  # cells that are added up in the time of one case of a scan

ScanResults = tuple[Array, list[Array], Array]  # for each fall: its row, its readings, and a weight within that row


def scanned(
    steps: Sequence[Step], wanted: Sequence[int], given: Mapping[int, Array], size: int, budget: FormulaBudget
) -> ScanResults:
    """The joint readings for each row of ``given`` numbers. Rows with the same kinds of dice are scanned together."""
    used = pools_under(steps, wanted)
    shaping = [arg for at in used if steps[at].kind in SOURCES for arg in parameters(steps[at]) if arg in given]
    kinds, examples = group([given[arg] for arg in shaping], size)
    budget.calls(len(examples))
    parts = []
    cutoff = 0.0
    for kind in range(len(examples)):
        rows = (kinds == kind).nonzero()[0]
        scan = _Scan(steps, used, {at: column[rows] for at, column in given.items()}, len(rows), budget)
        found, readings, weights = scan.run(wanted)
        parts.append((rows[found], *readings, weights))
        cutoff = max(cutoff, scan.cutoff)
    budget.cutoff += cutoff
    found, *readings, weights = map(np.concatenate, zip(*parts, strict=True))
    return found, readings, weights


class _Piece(NamedTuple):
    memory: list[Array]  # the row, then all that the readers remember
    states: Array
    weights: Array


class _Scan:
    def __init__(
        self, steps: Sequence[Step], used: Sequence[int], given: Mapping[int, Array], size: int, budget: FormulaBudget
    ) -> None:
        self.steps = steps
        self.used = used
        self.given = given
        self.size = size
        self.budget = budget
        self.kinds = {steps[at].kind for at in used}
        self.kinds_of_dice: list[LikeDice] = []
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
        self.memory_of = np.arange(size)
        self.weights = budget.ones(size)
        for at in used:
            if steps[at].kind in SOURCES:
                self._add_source(at)
        self.left_of = self._merge_left(len(self.weights))

    def _merge_left(self, entries: int) -> Array:
        """Keep each distinct set of dice left once. Returns where each entry went."""
        places, examples = group(self.left, entries)
        self.left = [line[examples] for line in self.left]
        self.sets_left = len(examples)
        return places

    def _numbers(self, at: int) -> Array:
        return self.given[at] if at in self.given else np.full(self.size, self.steps[at].detail)

    def _add_source(self, at: int) -> None:
        step = self.steps[at]
        counts = np.where(self._numbers(step.args[0]), np.maximum(self._numbers(step.args[1]), 0), 0)
        if not counts.any():
            return
        limits.DICE.check(int(counts.max()), "Roll fewer dice.")
        self.budget.calls(1)
        die = step.detail(*(int(self._numbers(arg)[0]) for arg in parameters(step)))
        sizes_for: Callable[[int], Sizes]
        if step.kind == "draw":
            kinds_of_dice = [LikeDice(at, dict(die.cards()), drawn=True)]
            sizes_for = Sizes.fixed
            deck = sum(kinds_of_dice[0].weights.values())
            limits.CARDS.check(int(counts.max()), "Draw fewer cards.")
            if (counts > np.maximum(deck - self._numbers(step.args[3]), 0)).any():
                raise InputError(f"this draws more cards than are left of the {deck} in the deck.")
            self.shares[at] = np.maximum(counts, 1) / deck
        else:
            kinds_of_dice, sizes_for = like_dice_of(at, die, self.budget)
        distinct, which = np.unique(counts, return_inverse=True)
        sizes = [sizes_for(count) for count in distinct.tolist()]
        self.cutoff += max(own.cutoff for own in sizes)
        ways = np.array([len(own.counts) for own in sizes])
        which = which[self.memory_of]
        lengths = ways[which]
        self.budget.hold(int(lengths.sum()), len(self.left))
        picks = runs((ways.cumsum() - ways)[which], lengths)
        lines = np.array([counts for own in sizes for counts in own.counts])[picks].T
        weights = np.array([weight for own in sizes for weight in own.weights], self.weights.dtype)
        self.left = [*(line.repeat(lengths) for line in self.left), *lines]
        self.memory_of = self.memory_of.repeat(lengths)
        self.weights = self.weights.repeat(lengths) * weights[picks]
        self.kinds_of_dice += kinds_of_dice

    def run(self, wanted: Sequence[int]) -> ScanResults:
        stages = stages_of(self.steps, self.used, self.kinds_of_dice, self._numbers, self.budget)
        dice = self._most_dice()
        if "total" in self.kinds and stages:  # long before whole numbers would wrap round
            limits.VALUE.check(max(stages[0][0].number, -stages[-1][0].number) * dice // 1000, "Use smaller numbers.")
        summed_up = self._die_by_die(stages, wanted)
        if summed_up:
            return summed_up
        self.budget.calls(len(stages) * (1 + len(self.used) // 8))
        for like in self.kinds_of_dice:
            like.put_in_order([card for cards in stages for card in cards])
        finished = []
        set_aside = 0
        before = None  # the number on the last face
        for position, cards in enumerate(stages):
            self._join_like_dice()
            deals = deals_of(self.kinds_of_dice, cards, self.left, self.sets_left, self.budget)
            self.left = deals.sets_after
            self.sets_left = int(deals.left.max()) + 1
            self._foresee(int(deals.lengths[self.left_of].sum()), len(stages) - position)
            self._advance(cards, before == cards[0].number + 1, deals)
            before = cards[0].number
            if len(stages) > _FEW_FACES and self.kinds.isdisjoint({"one", "scan"}):
                placed = ~np.any(self.left, axis=0)[self.left_of]
                finished.append(self._take_out(placed, wanted))
                set_aside += len(finished[-1][0])
                self.budget.room_for(set_aside)
            if not len(self.weights):
                break
        finished.append(self._take_out(np.ones(len(self.weights), bool), wanted))
        rows, *readings, weights = map(np.concatenate, zip(*finished, strict=True))
        return rows, readings, weights

    def _foresee(self, crossings: int, faces_left: int) -> None:
        """Spare the long way to the limit, where the faces to come cannot fit even if they get much cheaper."""
        work_before, crossings_before = self.last_face
        if crossings >= max(crossings_before, _LARGE_FACE):
            each = (self.budget.work - work_before) / crossings_before if crossings_before >= _LARGE_FACE else 1
            self.budget.foresee(each * crossings * faces_left * _CHEAPER)
        self.last_face = self.budget.work, crossings

    def _most_dice(self) -> int:
        """A bound on the size of any pool. One that is joined to itself holds its dice twice."""
        most = Counter[int]()
        for like, line in zip(self.kinds_of_dice, self.left, strict=True):
            most[like.source] += int(line.max())
        for at in self.used:
            kind, args, _ = self.steps[at]
            parts = [most[arg] for arg in args]
            if kind == "one":
                most[at] = 1
            elif kind not in SOURCES:
                most[at] = sum(parts) if kind == "pool" else max(parts)
        dice = max(most.values())
        limits.VALUE.check(dice, "Join fewer pools.")
        return dice

    def _die_by_die(self, stages: Sequence[Sequence[Card]], wanted: Sequence[int]) -> ScanResults | None:
        """Sums over a known number of like dice are quicker to add up one die at a time, unless faces are few."""
        if not self.kinds <= {"dice", "only", *SUMS} or len(self.kinds_of_dice) != 1 or len(self.weights) != 1:
            return None
        dice = int(self.left[0][0])
        [like] = self.kinds_of_dice
        if len(stages) < _FACES_FOR_SUMS or dice < _FACES_FOR_SUMS:
            return None
        self.budget.calls(len(stages))
        first = np.zeros(1, np.intp)
        one = {(like.source, 0): np.ones(1, np.int64)}
        scores = np.array([self._remember(cards, False, first, one)[0][1:] for cards in stages])[:, :, 0]
        weights = np.array([like.weights[card] for [card] in stages], self.weights.dtype)
        found = _sums_on_a_grid(scores, weights, dice, self.budget)
        if not found:
            return None
        by_reader = dict(zip((at for at in self.used if self.memory[at]), found[0], strict=True))
        return np.zeros(len(found[1]), np.intp), [by_reader[at] for at in wanted], found[1]

    def _take_out(self, which: Array, wanted: Sequence[int]) -> tuple[Array, ...]:
        """Finish some states."""
        entries = self.memory_of[which]
        weights = self.weights[which]
        self.memory_of = self.memory_of[~which]
        self.left_of = self.left_of[~which]
        self.weights = self.weights[~which]
        memories = ([line[entries] for line in self.memory[at]] for at in wanted)
        readings = [
            readers.result(self.steps[at], memory) if len(entries) else entries
            for at, memory in zip(wanted, memories, strict=True)
        ]
        return self.row[entries], *readings, weights

    def _join_like_dice(self) -> None:
        """Dice that are only ever read together, and have the same faces to come, need one count between them."""
        for first, second in itertools.combinations(range(len(self.kinds_of_dice)), 2):
            one, two = self.kinds_of_dice[first], self.kinds_of_dice[second]
            if self.read_as[one.source] == self.read_as[two.source] and one.deals_like(two, self.budget.whole):
                self.left[first] = self.left[first] + self.left[second]
                self.left[second] = np.zeros_like(self.left[second])
                two.weights = {}
                places = self._merge_left(self.sets_left)
                states = self.memory_of * self.sets_left + places[self.left_of]
                self._keep(*summed(states, self.weights, len(self.row) * self.sets_left))

    def _keep(self, states: Array, weights: Array) -> None:
        self.memory_of, self.left_of = np.divmod(states, self.sets_left)
        self.weights = weights

    def _advance(self, cards: Sequence[Card], adjacent: bool, deals: Deals) -> None:
        """Deal one face to every state, a piece of the states at a time."""
        ends = deals.lengths[self.left_of].cumsum()
        self.budget.spend(int(ends[-1]))
        cuts = np.unique([0, *ends.searchsorted(np.arange(_PIECE, ends[-1], _PIECE)), len(ends)]).tolist()
        pieces: list[_Piece] = []
        for start, stop in itertools.pairwise(cuts):
            pieces.append(self._dealt(slice(start, stop), cards, adjacent, deals))
            first, *later = (len(piece.weights) for piece in pieces)
            self.budget.room_for(first + sum(later), len(pieces[0].memory))
            if later and (stop == cuts[-1] or sum(later) > first + _PIECE):
                pieces = [self._merged(pieces)]
        [(lines, states, weights)] = pieces
        self.row = lines[0]
        rest = iter(lines[1:])
        self.memory = {at: [next(rest) for _ in memory] for at, memory in self.memory.items()}
        self._keep(states, weights)

    def _merged(self, pieces: Sequence[_Piece]) -> _Piece:
        lines = [np.concatenate(parts) for parts in zip(*(piece.memory for piece in pieces), strict=True)]
        places, examples = group(lines, len(lines[0]))
        firsts = itertools.accumulate((len(piece.memory[0]) * self.sets_left for piece in pieces), initial=0)
        states = np.concatenate([first + piece.states for first, piece in zip(firsts, pieces, strict=False)])
        entries, left = np.divmod(states, self.sets_left)
        weights = np.concatenate([piece.weights for piece in pieces])
        self.budget.spend(len(weights) + _SORTED * len(places))
        merged = summed(places[entries] * self.sets_left + left, weights, len(examples) * self.sets_left)
        return _Piece([line[examples] for line in lines], *merged)

    def _dealt(self, which: slice, cards: Sequence[Card], adjacent: bool, deals: Deals) -> _Piece:
        """The readers see each distinct pair of a memory and a way to show the face only once."""
        left_of = self.left_of[which]
        memory_of = self.memory_of[which]
        lengths = deals.lengths[left_of]
        first = memory_of[0]
        picks = runs((deals.lengths.cumsum() - deals.lengths)[left_of], lengths)
        weights = self.weights[which].repeat(lengths) * deals.weights[picks]
        pairs = ((memory_of - first) * deals.ways_to_show).repeat(lengths) + deals.shown[picks]
        pair_of, distinct = numbered(pairs, (memory_of[-1] - first + 1) * deals.ways_to_show)
        entries, shown = np.divmod(distinct, deals.ways_to_show)
        self.budget.spend(len(entries) * (_SORTED + len(self.used) + _IN_PYTHON * ("scan" in self.kinds)))
        counts = {key: line[shown] for key, line in deals.counts.items()}
        memory, ways_to_draw = self._remember(cards, adjacent, entries + first, counts)
        if ways_to_draw is not None:
            weights *= ways_to_draw[pair_of]
        places, examples = group(memory, len(entries))
        states = (places * self.sets_left)[pair_of] + deals.left[picks]
        return _Piece([line[examples] for line in memory], *summed(states, weights, len(examples) * self.sets_left))

    def _remember(
        self, cards: Sequence[Card], adjacent: bool, entries: Array, counts: Mapping[tuple[int, int], Array]
    ) -> tuple[list[Array], Array | None]:
        """Show the face to every reader. Returns each entry's row and new memory, and the weight of any draws."""
        row = self.row[entries]
        none = np.zeros(len(entries), np.int64)
        pools: dict[int, readers.Counts] = {}
        remembered = [row]
        ways_to_draw = None

        def number(at: int) -> Array:
            return self.given[at][row] if at in self.given else np.array(self.steps[at].detail)

        for at in self.used:
            step = self.steps[at]
            memory = [line[entries] for line in self.memory[at]]
            if step.kind in SOURCES or step == Step("pool"):
                pools[at] = [counts.get((at, position), none) for position in range(len(cards))]
            elif step.kind in POOLS:
                found, memory = readers.pool_at_face(step, cards, memory, pools.__getitem__, number)
                pools[at] = [count if count.ndim else count + none for count in found]
            else:
                memory = readers.read_face(step, cards, adjacent, memory, pools.__getitem__, number)
            remembered += memory
        for deck in (like for like in self.kinds_of_dice if like.drawn):
            step = self.steps[deck.source]
            drawing = number(step.args[0]) * number(step.args[1]) != 0
            for card, drawn, held in zip(cards, pools[deck.source], pools[step.args[2]], strict=True):
                copies = deck.weights.get(card, 0) - held * drawing
                if ways_to_draw is not None:  # a hand that earlier draws cannot give is no mistake
                    copies = np.where(ways_to_draw == 0, 0, copies)
                ways = draw_weights(copies, drawn, self.shares[deck.source][row], self.budget.whole)
                ways_to_draw = ways if ways_to_draw is None else ways_to_draw * ways
        return remembered, ways_to_draw


def _sums_on_a_grid(
    scores: Array, weights: Array, dice: int, budget: FormulaBudget
) -> tuple[list[Array], Array] | None:
    """The joint sums and their weights, where ``scores[face, sum]`` is what a face adds. None if it is too large."""
    lows = scores.min(axis=0)
    steps = (scores - lows).tolist()
    reach = (scores.max(axis=0) - lows).tolist()
    cells = math.prod(dice * extent + 1 for extent in reach)
    if cells > _MOST_CELLS or len(reach) > _MOST_SUMS:
        return None
    budget.room_for(cells / _CELLS_PER_CASE)
    budget.spend(cells * dice / (len(reach) + 1) * len(steps) / _CELLS_PER_CASE)  # the grid grows with each die
    budget.calls(dice * len(steps) // _SHIFTS_PER_CALL)
    shares = weights if budget.whole else weights / weights.sum()
    grid = np.ones((1,) * len(reach), shares.dtype)
    for _ in range(dice):
        wider = np.zeros([size + extent for size, extent in zip(grid.shape, reach, strict=True)], grid.dtype)
        for step, share in zip(steps, shares, strict=True):
            wider[tuple(slice(start, start + size) for start, size in zip(step, grid.shape, strict=True))] += (
                grid * share
            )
        grid = wider
    possible = grid.nonzero()
    return [sums + dice * low for sums, low in zip(possible, lows, strict=True)], grid[possible]
