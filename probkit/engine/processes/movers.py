"""The rows that make a move, and the fastest way to read and write their part of a column."""

from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns

_MOST = 0.8  # the share of the rows from which copying a whole column beats picking rows out of it


class Few(NamedTuple):
    """Rows that are picked out by their numbers, and written in place."""

    rows: Array

    def read(self, column: Array) -> Array:
        return column.take(self.rows)

    def written(self, column: Array, new: Array | int) -> Array:
        column[self.rows] = new
        return column


class _Most(NamedTuple):
    """Every row takes part. One that stays poses as a mover, so that no rule meets a state it was not made for."""

    stayers: Array
    a_mover: int

    def read(self, column: Array) -> Array:
        if len(self.stayers):
            column = column.copy()
            column[self.stayers] = column[self.a_mover]
        return column

    def written(self, column: Array, new: Array | int) -> Array:
        after = np.empty_like(column)  # not in place, since another change may be a view of the old column
        after[:] = new
        after[self.stayers] = column[self.stayers]
        return after


Movers = Few | _Most


def movers_among(moving: Array) -> Movers | None:
    count = np.count_nonzero(moving)
    if count >= _MOST * len(moving):
        return _Most((~moving).nonzero()[0], int(moving.argmax()))
    return Few(moving.nonzero()[0]) if count else None


class MoversState(dict[str, Array]):
    """The state as the movers have it. A column is fetched when a rule first reads it."""

    def __init__(self, state: Columns, movers: Movers) -> None:
        self._state, self._movers = state, movers

    def __missing__(self, name: str) -> Array:
        self[name] = column = self._movers.read(self._state[name])
        return column
