"""Quick ways to hand a move its trials, where each has a row of its own. Nothing here changes a result."""

import functools

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.columns import Lines, Of, PerMember, Rows, View
from probkit.engine.processes.model import Block, Luck, Move
from probkit.engine.programs.steps import ARITHMETIC, narrow

_ZERO = np.zeros((), np.int16)
_NO_COUNTS = np.ones(0, np.int64)  # each row is one trial


class MostRows(Rows):
    """For a move that most trials make. Every row takes part.

    One that should not poses as one that does, so a rule meets no strange state.
    """

    def __init__(self, table: Columns, taking: Array, visible: frozenset[str]) -> None:
        self.table = table
        self.visible = visible
        self.size = len(taking)
        self._posing = (~taking).nonzero()[0]
        self._model = int(taking.argmax())

    @functools.cached_property
    def rows(self) -> Array:  # type: ignore[override]
        return np.arange(self.size)

    def read(self, column: Array) -> Array:
        column = column.copy()
        column[self._posing] = column[self._model]
        return column

    def write(self, column: Array, values: Array | int) -> None:
        unchanged = column[self._posing]
        column[:] = values
        column[self._posing] = unchanged


class BlockRows(Rows):
    """The trials in a block: all those of the table, or those of an ``outer`` block that are ``taking`` part.

    They are picked once. Each column is copied for them when a move first asks for it, and copied back when they
    leave. A number that is the same in all rows is held once, and numbers stay as narrow as they can.
    """

    def __init__(
        self, table: Columns, size: int, outer: "BlockRows | None" = None, taking: Array | None = None
    ) -> None:
        chosen = None if taking is None else taking.nonzero()[0]
        self._taking = taking
        self.table = table
        self.size = size
        self._outer = outer
        self._chosen = chosen
        self._rows: Array | None = chosen  # in the table
        if outer is not None and outer._rows is not None and chosen is not None:
            self._rows = outer._rows.take(chosen)
        self._changed: set[str] = set()
        self._views: dict[str, list[View]] = {}  # those that rest on each column
        self._cells: dict[str, Array] = {}  # for a column that holds members, their places in a flat [member, row]

    def play(self, block: Block, luck: Luck) -> None:
        entered = [self]
        while True:
            inner = entered[-1]._entering(block)
            if inner is None:
                break
            if inner is not entered[-1]:
                entered.append(inner)
            for name in block.own:
                inner._forget(name)
                inner[name] = _ZERO
            for move in block.moves:
                if isinstance(move, Block):
                    inner.play(move, luck)
                else:
                    inner._make(move, luck)
            inner._changed.difference_update(block.own)
            if not block.again:
                break
        while len(entered) > 1:
            entered.pop().leave()

    def leave(self) -> None:
        """Hand back what has changed."""
        for name in self._changed:
            values = self[name]
            if self._outer is None:
                self.table[name] = np.full(self.size, values, np.result_type(values, np.int32))
            elif self._taking is not None and not values.ndim:
                self._outer.change(name, _with_one_number(self._outer[name], self._taking, values))
            else:
                before = self._outer[name]
                column = np.empty(self._outer.size, np.promote_types(before.dtype, values.dtype))
                column[:] = before
                column[self._chosen] = values
                self._outer.change(name, column)

    def _entering(self, block: Block) -> "BlockRows | None":
        if block.when is None:
            return self
        taking = np.asarray(block.when(self), bool)
        if not taking.ndim:
            return self if taking else None
        count = int(np.count_nonzero(taking))
        if count in (0, self.size):
            return self if count else None
        return BlockRows(self.table, count, self, taking)

    def _make(self, move: Move, luck: Luck) -> None:
        rolled = move.dice.rolled(self, _NO_COUNTS, luck).columns if move.dice else {}
        for name, values in move.rule(self, **rolled).items():
            self.change(name, values)

    # Reading

    def __missing__(self, name: str) -> Array:
        if isinstance(name, View):
            column = self._view(name)
            self._note(name)
        elif isinstance(name, PerMember) and name in self.table:
            column = self.read(self.table[name])
        elif self._outer is not None and self._chosen is not None:
            column = self._outer[name]
            column = column.take(self._chosen, axis=-1) if column.ndim else column
        else:
            column = self.table[name]
            column = column[0] if self.size > 1 and column.min() == column.max() else column
        self[name] = column
        return column

    def read(self, column: Array) -> Array:
        return column if self._rows is None else column.take(self._rows, axis=-1)

    def _view(self, name: View) -> Array:
        if isinstance(name, Lines):
            return self.read(self.table[name.column][name.members])
        if not isinstance(name, Of):
            return name.rule(self)
        column = self.table[name.column]
        who = self[name.who]
        if not who.ndim:
            line: Array = column[int(who)]
            return line.copy() if self._rows is None else line.take(self._rows)
        return column.ravel().take(self._cells_of(name))

    def _cells_of(self, name: Of) -> Array:
        if name.who not in self._cells:
            trials = self.table[name.column].shape[1]
            cells = self[name.who].astype(np.intp)
            cells *= trials
            cells += self._all_rows if self._rows is None else self._rows
            self._cells[name.who] = cells
        return self._cells[name.who]

    @functools.cached_property
    def _all_rows(self) -> Array:
        return np.arange(self.size)

    # Writing

    def change(self, name: str, values: Array | int) -> None:
        if isinstance(values, int):
            values = narrow(values)
        if isinstance(name, Of):
            column = self._to_write(name.column, values)
            values = values.astype(column.dtype, copy=False)  # quicker than on the way
            if self[name.who].ndim:
                column.ravel()[self._cells_of(name)] = values
            else:
                column[int(self[name.who])][slice(None) if self._rows is None else self._rows] = values
            self[name] = values
            self._note(name)
        elif isinstance(name, PerMember) and name in self.table:
            self._to_write(name, values)[:, slice(None) if self._rows is None else self._rows] = values
        else:
            self._forget(name)
            self[name] = values
            self._changed.add(name)

    def _to_write(self, name: PerMember, values: Array) -> Array:
        """The table's own column, made wide enough."""
        column = self.table[name]
        if values.itemsize > column.itemsize:
            needed = np.min_scalar_type(min(int(values.min()), -int(values.max()) - 1, -1))
            if needed.itemsize > column.itemsize:
                column = column.astype(needed)
                self.table[name] = column
        rows: BlockRows | None = self
        while rows is not None:
            rows._forget(name)
            rows = rows._outer
        return column

    def _note(self, name: View) -> None:
        for column in name.reads:
            self._views.setdefault(column, []).append(name)

    def _forget(self, column: str) -> None:
        """The column, and the views that rest on it."""
        self.pop(column, None)
        self._cells.pop(column, None)
        for name in self._views.pop(column, ()):
            self.pop(name, None)


def _with_one_number(column: Array, rows: Array, number: Array) -> Array:
    """The column with the number in the rows of a mask."""
    if column.dtype == number.dtype == bool:
        return np.asarray(ARITHMETIC["or"](column, rows) if number else ARITHMETIC["and"](column, ~rows))
    return np.asarray(ARITHMETIC["if"](rows, number, column))
