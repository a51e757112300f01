"""Solving a loop exactly. Equal cases merge after each pass, and a pass is worked out once for each state it meets."""

import math
from collections.abc import Callable

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, group_lines, runs
from probkit.engine.programs.budget import FormulaBudget, summed

# States are the columns of an array that has a line for each of the loop's numbers.
# For some states: the state that each outcome comes from, the numbers that a pass sets, and the chances.
OnePass = Callable[[Array, FormulaBudget], tuple[Array, list[Array], Array]]
_STALE = 4  # states that the loop has left behind are forgotten when all outnumber the present ones by this factor
_FEW = 4000  # and are more than this many
_LONG = 8  # passes. With more still to come, states are worked out ahead of their time,
_AHEAD = (12, 6, 3)  # as many steps ahead in each number
_MOST_AHEAD = 1500  # as give no more states than this, which cost about as much as a handful
_SHARE_AHEAD = 0.002  # of the limits, for that


def looped(one_pass: OnePass, passes: Array, firsts: Array, budget: FormulaBudget) -> tuple[Array, Array, Array]:
    """Each outcome's row, last state and chance. A row starts in its state of ``firsts``, and makes its ``passes``."""
    rows = np.arange(len(passes))
    chances = budget.ones(len(rows))
    moves = _Moves(one_pass, len(firsts), budget)
    states = moves.numbered(firsts)
    ended = []
    played = 0
    budget.begin_loop(int(passes.max()))
    for end in np.unique(passes).tolist():
        for _ in range(played, end):
            if moves.size > _STALE * len(states) + _FEW:
                present = moves.states[:, states]
                moves = _Moves(one_pass, len(firsts), budget)
                states = moves.numbered(present)
            lengths, targets, odds = moves.outcomes(states, end - played)
            keys = rows.repeat(lengths) * moves.size + targets
            keys, chances = summed(keys, chances.repeat(lengths) * odds, len(passes) * moves.size)
            rows, states = np.divmod(keys, moves.size)
            played += 1
            budget.foresee_holding(len(targets) * (end - played) / 2)  # later passes may have fewer states
        over = passes[rows] == end
        ended.append((rows[over], moves.states[:, states[over]], chances[over]))
        rows, states, chances = (column[~over] for column in (rows, states, chances))
    rows, lasts, chances = (np.concatenate(column, axis=-1) for column in zip(*ended, strict=True))
    return rows, lasts, chances


class _Moves:
    """The states so far, by number, and where one pass leads from each."""

    def __init__(self, one_pass: OnePass, width: int, budget: FormulaBudget) -> None:
        self.one_pass = one_pass
        self.budget = budget
        self.states = np.zeros((width, 0), np.int64)
        self.starts = np.zeros(0, np.intp)  # of each state's outcomes
        self.lengths = np.zeros(0, np.intp)  # 0 until they are worked out
        self.targets = np.zeros(0, np.intp)
        self.chances = budget.ones(0)
        self.cutoff = 0.0  # of one pass, from any state
        self.changing = 0  # how many of the numbers a pass sets, once one has been made
        self.looks_ahead = not budget.whole

    @property
    def size(self) -> int:
        return len(self.starts)

    def numbered(self, states: Array) -> Array:
        """The number of each state. Those that are new are added."""
        old = self.size
        both = np.concatenate([self.states, states], axis=1)
        places, examples = group_lines(both)
        numbers = np.full(len(examples), -1)
        numbers[places[:old]] = np.arange(old)
        new = (numbers < 0).nonzero()[0]
        numbers[new] = np.arange(old, old + len(new))
        self.states = np.concatenate([self.states, both[:, examples[new]]], axis=1)
        self.starts = np.concatenate([self.starts, np.zeros_like(new)])
        self.lengths = np.concatenate([self.lengths, np.zeros_like(new)])
        return numbers[places[old:]]

    def outcomes(self, states: Array, passes_left: int) -> tuple[Array, Array, Array]:
        """How many outcomes each state has; then the state and the chance of each of those."""
        lengths = self.lengths[states]
        if not lengths.all() and self.looks_ahead and self.changing and passes_left > _LONG:
            self._look_ahead(states[lengths == 0])
            lengths = self.lengths[states]
        if not lengths.all():
            self._work_out(np.unique(states[lengths == 0]))
            lengths = self.lengths[states]
        self.budget.cutoff += self.cutoff
        self.budget.calls(1)
        self.budget.hold(int(lengths.sum()))
        picks = runs(self.starts[states], lengths)
        return lengths, self.targets[picks], self.chances[picks]

    def _look_ahead(self, states: Array) -> None:
        """Some of those states may never come up, so nothing that goes wrong in them may count."""
        around = _around(self.states[:, states], self.states[: self.changing, 0])
        self.looks_ahead = around is not None
        if around is None:
            return
        budget = FormulaBudget(self.budget.digits, whole=False, share=_SHARE_AHEAD)
        numbers = self.numbered(around)
        new = numbers[self.lengths[numbers] == 0]
        try:
            found = self.one_pass(self.states[:, new], budget)
        except InputError:
            self.looks_ahead = False
            return
        self.looks_ahead = not budget.cutoff
        if self.looks_ahead:
            self.budget.spend(budget.work)
            self._keep(new, *found)

    def _work_out(self, states: Array) -> None:
        before = self.budget.cutoff
        found = self.one_pass(self.states[:, states], self.budget)
        self.cutoff = max(self.cutoff, self.budget.cutoff - before)
        self.budget.cutoff = before
        self._keep(states, *found)

    def _keep(self, states: Array, sources: Array, changed: list[Array], chances: Array) -> None:
        self.changing = len(changed)
        self.budget.room_for(len(self.targets) + len(sources), len(self.states))
        after = self.states[:, states[sources]]
        after[: len(changed)] = changed
        lengths = np.bincount(sources)
        self.lengths[states] = lengths
        self.starts[states] = len(self.targets) + lengths.cumsum() - lengths
        self.targets = np.concatenate([self.targets, self.numbered(after)])
        self.chances = np.concatenate([self.chances, chances])


def _around(states: Array, first: Array) -> Array | None:
    """These states and those some steps on, in each direction that a number has gone from ``first``, if few."""
    changing, fixed = np.split(states, [len(first)])
    settings = fixed[:, group_lines(fixed)[1]] if len(fixed) else fixed[:, :1]
    lows = np.minimum(changing.min(axis=1), first)
    highs = np.maximum(changing.max(axis=1), first)
    for steps in _AHEAD:
        starts = lows - steps * (lows < first)
        widths = (highs + steps * (highs > first) - starts + 1).tolist()
        if settings.shape[1] * math.prod(widths) <= _MOST_AHEAD:
            which, *offsets = np.unravel_index(
                np.arange(settings.shape[1] * math.prod(widths)), (settings.shape[1], *widths)
            )
            return np.concatenate([np.array(offsets) + starts[:, None], settings[:, which]])
    return None
