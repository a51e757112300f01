"""The columns of a table of states, and some of its rows as a move sees them.

Most columns hold one number for each row, and go by a plain name. Two kinds of name say more: a ``PerMember`` column
has a line for each member of a group, and a ``View`` is worked out from other columns when it is asked for.
"""

import functools
from collections.abc import Callable, Collection, Iterable

import numpy as np

from probkit.engine.arrays import Array, Columns

KEY = "(key)"  # with paired luck, a random number that each trial keeps. The dice of any move may follow from it.


class PerMember(str):
    """The name of a column that is held as [member, row]."""

    members: int


class View(str):
    """The name of what ``rule`` works out from the columns that it ``reads``. Views of one name must be the same."""

    reads: frozenset[str]
    rule: Callable[[Columns], Array]


class Of(View):
    """In each row, the line of a ``column`` for the member that ``who`` holds. A move may set it, too."""

    who: str
    column: PerMember


class Lines(View):
    """The lines of a ``column`` for some ``members``. Where a simulation must copy them, it copies no others."""

    column: str
    members: slice


def per_member(name: str, members: int) -> PerMember:
    column = PerMember(name)
    column.members = members
    return column


def view(name: str, reads: Iterable[str], rule: Callable[[Columns], Array]) -> View:
    made = View(name)
    made.reads = held(reads)
    made.rule = rule
    return made


def of(who: str, column: PerMember) -> Of:
    return _of(who, column, column.members)


@functools.lru_cache(maxsize=1024)
def _of(who: str, column: PerMember, _members: int) -> Of:
    """Columns of one name may differ in their members."""
    made = Of(f"{column} of {who}")
    made.reads = frozenset((who, column))
    made.who = who
    made.column = column
    return made


def lines_of(column: PerMember, members: range) -> Lines:
    return _lines_of(column, members.start, members.stop, column.members)


@functools.lru_cache(maxsize=1024)
def _lines_of(column: PerMember, start: int, stop: int, _members: int) -> Lines:
    made = Lines(f"{column} [{start}:{stop}]")
    made.reads = frozenset([column])
    made.column = column
    made.members = slice(start, stop)
    made.rule = lambda state: state[column][made.members]
    return made


def held(names: Iterable[str]) -> frozenset[str]:
    """The columns of the table that lie behind these names."""
    columns: list[str] = []
    for name in names:
        if isinstance(name, View):
            columns += name.reads
        else:
            columns.append(name)
    return frozenset(columns)


def zeros(name: str, size: int, kind: type = np.int64) -> Array:
    return np.zeros((name.members, size) if isinstance(name, PerMember) else size, kind)


class Rows(dict[str, Array]):
    """Some rows of a table, as a move sees them. A column is copied when a rule first asks for it."""

    def __init__(self, table: Columns, rows: Array, visible: Collection[str]) -> None:
        self.table = table
        self.rows = rows
        self.visible = visible
        self.size = len(rows)

    def __missing__(self, name: str) -> Array:
        if name in self.table and name in self.visible:
            column = self.read(self.table[name])
        elif isinstance(name, View) and name not in self.table:
            column = self.table[name.column][self[name.who], self.rows] if isinstance(name, Of) else name.rule(self)
        elif name in self.visible:
            column = zeros(name, self.size, np.int32)
        elif name == KEY:
            column = self.read(self.table[name])
        else:
            raise KeyError(f"the move does not say that it reads {name!r}")
        self[name] = column
        return column

    def read(self, column: Array) -> Array:
        return column[self.rows] if column.ndim == 1 else column.take(self.rows, axis=1)

    def write(self, column: Array, values: Array | int) -> None:
        column[(slice(None), self.rows) if column.ndim > 1 else self.rows] = values

    def change(self, name: str, values: Array | int) -> None:
        if isinstance(name, Of):
            self.table[name.column][self[name.who], self.rows] = values
        else:
            self.write(self.table[name], values)
