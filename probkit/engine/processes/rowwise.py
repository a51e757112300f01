"""Weighted states taken through a stage row by row. The weights are chances, or counts of trials in that state."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from probkit.engine.arrays import Array, Columns, add_up, group_lines
from probkit.engine.processes.movers import Few, MoversState
from probkit.engine.processes.plans import END, Move, Stage
from probkit.engine.processes.transitions import Transitions, arrivals

Chooser = Callable[[int, Move, Columns], Array]  # the rows that make the move at this position
Spreader = Callable[
    [Move, Columns, Array, Array], Sequence[Transitions]
]  # shares out the movers' weights by their dice
_FEW = 100  # rows that cost less to carry along than to merge


def by_habit(_: int, move: Move, state: Columns) -> Array:
    return move.rows(state, free=False)


def through(stage: Stage, before: Columns, weights: Array, choose: Chooser, spread: Spreader) -> tuple[Columns, Array]:
    """The states after the stage's moves, with its scratch columns. Equal states are not merged."""
    names = list(dict.fromkeys([*before, *stage.columns, *stage.scratch]))
    table = np.zeros((len(names), len(weights)), np.int64)
    table[: len(before)] = list(before.values())
    state = dict(zip(names, table, strict=True))
    for position, move in enumerate(stage.moves):
        movers = choose(position, move, state)
        if not len(movers):
            continue
        if move.dice is dict:  # no dice, so the rows stay in place
            for name, column in move.apply(MoversState(state, Few(movers))).items():
                state[name][movers] = column
            continue
        parts, stayers = spread(move, state, movers, weights), others(movers, len(weights))
        table = arrivals(move, names, table, stayers, parts)
        weights = np.concatenate([weights[stayers], *(part.weights for part in parts)])
        state = dict(zip(names, table, strict=True))
    return state, weights


def others(rows: Array, size: int) -> Array:
    taken = np.zeros(size, bool)
    taken[rows] = True
    return (~taken).nonzero()[0]


def settled(state: Columns, weights: Array, kept: Collection[str], shown: Collection[str]) -> tuple[Columns, Array]:
    """Only the ``kept`` columns, with equal states merged. Once a state has ended, only ``shown`` ones matter."""
    names = [name for name in state if name in kept]
    if len(weights) <= _FEW:
        return {name: state[name] for name in names}, weights
    table = np.array([state[name] for name in names])
    if len(ended := state[END].nonzero()[0]):
        table[
            np.array([at for at, name in enumerate(names) if name != END and name not in shown], int)[:, None], ended
        ] = 0
    numbers, examples = group_lines(table)
    sums = add_up(numbers, weights, len(examples))
    possible = sums.nonzero()[0]  # a chance can be too small for a float
    return dict(zip(names, table.take(examples[possible], axis=1), strict=True)), sums[possible]
