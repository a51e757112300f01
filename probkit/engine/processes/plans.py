"""Processes with several steps, as data. The same moves serve the exact, the sampled and the best-play calculation.

A state is a set of small integer columns, with one row per case. A row whose ``END`` is not 0 makes no more moves.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from probkit.engine.arrays import Array, Columns, group_lines
from probkit.engine.dice.nodes import Node
from probkit.engine.rolls.crossing import Inputs, Sorted

END = "(end)"
_FEW = 40  # rows that Python groups faster than NumPy does
Test = Callable[[Columns], Array]


@dataclass(frozen=True)
class Move:
    """``apply(state, **dice)`` returns the columns that change, for the rows that pass ``when``.

    ``dice`` is called with one row's values of the columns in ``by``. A move with a ``habit`` is a choice: best play
    decides it freely, and any other player makes it where the habit says so. ``topics`` name the situations for which
    best play's decisions are summed up.

    A move with a single die may give ``cuts``: for each row, rising values between which all results do the same.
    ``roll`` says what the dice are rolled for, so that ``trials`` can give that roll random numbers of its own.
    """

    apply: Callable[..., Mapping[str, Array | int]]
    when: Test | None = None
    dice: Callable[..., Inputs] = dict
    by: tuple[str, ...] = ()
    habit: Test | None = None
    topics: Mapping[str, Test] = field(default_factory=dict)
    cuts: Callable[[Columns], Sequence[Array | int]] | None = None
    roll: str = ""

    def only_where(self, test: Test) -> "Move":
        """The same move, for those of its rows that pass a further test."""
        when = self.when
        return replace(self, when=(lambda state: test(state) & when(state)) if when else test)

    def rows(self, state: Columns, free: bool) -> Array:
        """The rows that make this move or, with a ``free`` choice, may make it."""
        return np.asarray(self.passing(state, free).nonzero()[0])

    def passing(self, state: Columns, free: bool) -> Array:
        """For each row, whether it is among ``rows``."""
        passing: Array = state[END] == 0
        if self.when:
            passing &= self.when(state)
        if self.habit and not free and np.count_nonzero(passing):
            passing &= self.habit(state)
        return passing

    def alike(self, state: Columns, rows: Array) -> list[tuple[Array, tuple[int, ...]]]:
        """The rows, in groups with the same values of the columns in ``by``."""
        if not self.by:
            return [(rows, ())]
        if len(rows) <= _FEW:
            groups: dict[tuple[int, ...], list[int]] = {}
            for row, *values in zip(rows.tolist(), *(state[name][rows].tolist() for name in self.by), strict=True):
                groups.setdefault(tuple(values), []).append(row)
            return [(np.array(groups[values]), values) for values in sorted(groups)]
        table = np.array([state[name][rows] for name in self.by], np.int64)
        numbers, examples = group_lines(table)
        kinds = map(tuple, table[:, examples].T.tolist())
        if len(examples) <= 8:
            return [(rows[numbers == number], values) for number, values in enumerate(kinds)]
        parts = np.split(rows[numbers.argsort(kind="stable")], np.bincount(numbers).cumsum()[:-1])
        return list(zip(parts, kinds, strict=True))

    def dice_for(self, state: Columns, rows: Array) -> Iterator[tuple[Array, Inputs]]:
        """The rows, in groups that roll the same dice."""
        kinds: dict[tuple[tuple[str, Node | Sorted], ...], list[Array]] = {}
        for own, values in self.alike(state, rows):
            kinds.setdefault(tuple(self.dice(*values).items()), []).append(own)
        return ((np.concatenate(parts), dict(inputs)) for inputs, parts in kinds.items())


@dataclass(frozen=True)
class Stage:
    """Moves that touch only ``columns``, and ``scratch`` columns that start at 0 and are then dropped.

    The fewer columns a stage names, the faster it is. A column that no later stage names is forgotten, and so are
    the ``spent`` ones, which start at 0 if they are named again. ``name`` tells the stage's rolls from all others.
    """

    columns: tuple[str, ...]
    moves: tuple[Move, ...]
    scratch: tuple[str, ...] = ()
    checkpoint: bool = False
    spent: tuple[str, ...] = ()
    name: str = ""


@dataclass(frozen=True)
class Plan:
    """Columns start at 0 unless ``start`` says otherwise. Each checkpoint reports the ``watch`` columns.

    Moves only add to the ``totals`` and never read them, so the exact engine can keep their means out of the state.
    The ``fresh`` ones among them start again from 0 after each checkpoint.
    """

    start: Mapping[str, int]
    stages: tuple[Stage, ...]
    watch: tuple[str, ...]
    totals: tuple[str, ...] = ()
    fresh: tuple[str, ...] = ()

    def first_state(self) -> Columns:
        return {name: np.full(1, self.start.get(name, 0)) for name in (END, *self.watch, *self.start)}

    def without_choices(self) -> "Plan":
        """The plan for a player who passes up every choice."""
        stages = (replace(one, moves=tuple(move for move in one.moves if not move.habit)) for one in self.stages)
        return replace(self, stages=tuple(stages))

    def remembered(self) -> list[frozenset[str]]:
        """After each stage, the columns that still matter."""
        needed, after = frozenset((END, *self.watch)), []
        for stage in reversed(self.stages):
            after.append(needed.difference(stage.spent))
            needed = after[-1].union(stage.columns)
        return after[::-1]
