"""A process as data. The same moves serve the exact answer, the simulation and best play.

A state is a set of whole numbers by name. States come in tables, with one column for each name and one row for each
case. A rule gets many rows at once, and its answer for one row may not depend on the others.

Each move says which columns it reads and sets. From that the engine knows which states a move treats alike, when a
column can be forgotten, and which moves change nothing that matters. A column is 0 until something sets it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.columns import Of, Rows, held
from probkit.engine.rolls.crossing import Inputs
from probkit.engine.running.budget import Budget

END = "(end)"  # a row in which this column is not 0 makes no more moves. A plan that sets it must watch it.
ROUNDS = "(rounds)"  # the total of rounds that a loop has played
Changes = Mapping[str, Array | int]
Test = Callable[[Columns], Array]  # gives one value for each row


def forget_after_the_end(table: Columns, reported: Collection[str]) -> None:
    """In rows that have ended, set all other columns to 0, so that more of those rows are equal."""
    if END in table and np.count_nonzero(table[END]):
        ended = table[END].nonzero()[0]
        for name in table.keys() - reported:
            table[name][ended] = 0


class Outcomes(NamedTuple):
    """What chance does to some rows: one entry for each row and each way that its dice fall."""

    sources: Array  # the position of the row
    columns: Columns  # what was rolled
    weights: Array  # chances that add up to 1 for each row, or counts of trials
    cutoff: float = 0.0  # the most chance that exploding dice leave out for any one row


class Luck(Protocol):
    """Where a simulation gets its dice from."""

    @property
    def rng(self) -> Generator: ...

    def throw(self, inputs: Sequence[Inputs], kinds: Array, rows: Rows, counts: Array, name: str) -> Outcomes:
        """Roll the dice ``inputs[kinds[row]]`` for each of the trials in each row."""

    def keys(self, rows: Rows, name: str) -> Array:
        """A random 32-bit number for each row, which is one trial. ``name`` says what it is for."""


class Chance(Protocol):
    """The part of a move that rolls dice."""

    @property
    def reads(self) -> Sequence[str]:
        """The columns that its outcomes depend on."""

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        """Every outcome."""

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        """The outcomes of ``counts[row]`` trials in each row. With ``PairedLuck``, the rows keep their order."""


def as_rolled(_: Columns, /, **rolled: Array) -> Changes:
    """The rule of a move whose chance gives the new values itself."""
    return rolled


@dataclass(eq=False)
class Move:
    """``rule(state, **rolled)`` returns the columns that change, for the rows that pass ``when``.

    ``reads`` names what the rule and the test look at. A column that is looked at only for its own new value, as in
    hits = hits + 1, need only be among the ``sets``. It is then forgotten unless another move reads it.
    """

    rule: Callable[..., Changes] = as_rolled
    reads: Sequence[str] = ()
    sets: Sequence[str] = ()
    when: Test | None = None
    dice: Chance | None = None
    name: str = ""  # as an option of a choice

    @property
    def needs(self) -> frozenset[str]:
        """The columns that it reads."""
        return held((*self.reads, *self.dice.reads) if self.dice else self.reads)

    @cached_property
    def columns(self) -> frozenset[str]:
        """Those that it reads or sets."""
        return held((*self.reads, *self.sets, *(self.dice.reads if self.dice else ())))

    def changes(self, rows: Rows, rolled: Columns) -> Iterator[tuple[str, Array | int]]:
        """What the rule sets, without the columns that the table has no use for."""
        for name, values in self.rule(rows, **rolled).items():
            if name not in self.sets:
                raise KeyError(f"the move does not say that it sets {[name]}")
            if name in rows.table or _column_of(name) in rows.table:
                yield name, values

    def make(self, rows: Rows, rolled: Columns) -> None:
        """Change the rows in place."""
        for name, values in self.changes(rows, rolled):
            rows.change(name, values)


PASS = Move()


def _column_of(name: str) -> str:
    return name.column if isinstance(name, Of) else name


@dataclass(eq=False)
class Block:
    """Moves for the rows that pass ``when``. With ``again``, a row makes them over and over for as long as it passes.

    Its ``own`` columns begin at 0 each time, and are gone afterwards. A move inside has no ``when`` of its own, and may
    be handed one number in place of a column that is the same in all rows. A simulation needs a row for each trial.
    """

    moves: Sequence["Move | Block"]
    when: Test | None = None
    reads: Sequence[str] = ()  # what ``when`` looks at
    again: bool = False
    own: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.moves = [move for move in self.moves if (move.moves if isinstance(move, Block) else move is not PASS)]
        self.sets: frozenset[str] = frozenset(_column_of(name) for move in self.moves for name in move.sets).difference(
            self.own
        )
        self.columns: frozenset[str] = (
            held(self.reads).union(*(move.columns for move in self.moves)).difference(self.own)
        )
        self.needs = self.columns


@dataclass(frozen=True)
class StateNames:
    """A designer's own state. Its ``flags`` started as truth values."""

    names: tuple[str, ...] = ()
    flags: frozenset[str] = frozenset()

    def shown(self, states: Columns, row: int) -> str:
        """One state, as it appears in a message."""
        parts = []
        for name in self.names:
            value = int(states[name][row])
            is_truth = name in self.flags and value in (0, 1)
            parts.append(f"{name} = {str(bool(value)).lower() if is_truth else value}")
        return ", ".join(parts)


@dataclass(eq=False)
class Choice:
    """The player makes one of the ``options``, in the rows that pass ``when``. An option's own ``when`` allows it.

    Best play picks freely. Any other player follows the ``habit``, which gives a position among the options. Without
    one, or where that option is not allowed, the first allowed one is made. ``topics`` name the situations for which
    best play's decisions are summed up.
    """

    options: Sequence[Move]
    habit: Test | None = None
    reads: Sequence[str] = ()
    when: Test | None = None
    topics: Mapping[str, Test] = field(default_factory=dict)
    state: StateNames = StateNames()

    @property
    def sets(self) -> frozenset[str]:
        return frozenset().union(*[option.sets for option in self.options])

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(self.reads).union(self.state.names, *[option.needs for option in self.options])

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(self.reads).union(self.state.names, *[option.columns for option in self.options])

    def allowed(self, rows: Rows) -> Array:
        """[option, row]"""
        allowed = np.ones((len(self.options), rows.size), bool)
        for line, option in zip(allowed, self.options, strict=True):
            if option.when:
                line[:] = option.when(rows)
        possible = allowed.any(axis=0)
        if not possible.all():
            raise InputError(
                f"no choice is allowed at {self.state.shown(rows, int(possible.argmin()))}. "
                "Leave one choice without `when`, or let `until` end the process there."
            )
        return allowed

    def by_habit(self, rows: Rows, allowed: Array | None = None) -> Array:
        """The option that the habit makes in each row. Pass on what is ``allowed`` if that is known."""
        if allowed is None and any(option.when for option in self.options):
            allowed = self.allowed(rows)
        wished = np.zeros(rows.size, np.int16)
        if self.habit:
            wished[:] = self.habit(rows)
        if allowed is None or allowed.all():
            return wished
        return np.where(allowed[wished, np.arange(rows.size)], wished, allowed.argmax(axis=0))


def optional(move: Move, habit: Test, topics: Mapping[str, Test]) -> Choice:
    """A move that the player may make or pass up, wherever its ``when`` holds. The ``habit`` says where it is made."""
    return Choice((PASS, Move(move.rule, move.reads, move.sets, dice=move.dice)), habit, when=move.when, topics=topics)


@dataclass(frozen=True, eq=False)
class Stage:
    """Moves that are worked out together. The fewer columns they touch between them, the faster that is."""

    moves: Sequence[Move | Choice | Block]
    forget: tuple[str, ...] = ()  # columns and totals that are 0 again afterwards
    only_if: tuple[str, ...] = ()  # a row makes a move only while none of these columns is 0
    checkpoint: bool = False  # the plan reports afterwards
    name: str = ""  # tells this stage's rolls from all others, for ``PairedLuck``

    def taking_part(self, move: Move | Choice, table: Columns, size: int) -> Array:
        """For each row, whether it makes the move."""
        taking = table[END] == 0 if END in table else np.ones(size, bool)
        for name in self.only_if:
            taking &= table[name] != 0
        if move.when:
            taking &= move.when(table)
        return np.asarray(taking)


@dataclass(frozen=True, eq=False)
class Loop:
    """One ``round`` after another. It needs ``until``, a most number of ``rounds``, or both.

    A round has at most one choice, and that comes first. The loop counts the total ``ROUNDS``, and sets no other.
    With several ``turns``, a round is one block played that often, and ``until`` must hold only between rounds.
    """

    round: Stage
    state: StateNames  # all that ``until`` reads
    until: Test | None = None  # tested before each round
    rounds: int | None = None
    rounds_key: str = "rounds"  # what the designer calls ``rounds``, for messages
    turns: int = 1
    endless: Callable[[Columns, int], str] | None = None  # its own advice for a row that does not end

    @property
    def last_turn(self) -> int | None:
        return None if self.rounds is None else self.rounds * self.turns

    def is_over(self, table: Columns, size: int, played: int) -> Array:
        """After ``played`` turns."""
        if played == self.last_turn:
            return np.ones(size, bool)
        over = np.asarray(self.until(table), bool) if self.until else np.zeros(size, bool)
        return over | (table[END] != 0) if END in table else over


class Step(NamedTuple):
    """A stage or a loop of a plan, with what the plan as a whole tells about it."""

    stage: Stage  # without the moves that set nothing that matters
    loop: Loop | None
    columns: tuple[str, ...]  # those that it touches, and that matter
    kept: frozenset[str]  # those that matter afterwards
    leading: tuple[Stage, ...] = ()  # earlier stages that an exact answer works out with it


@dataclass(frozen=True, eq=False)
class Plan:
    """Stages and loops in order. Each checkpoint reports the ``watch`` columns and the means of the ``totals``.

    Moves only add to a total and never read it, so an exact answer keeps its mean apart from the state.
    """

    parts: Sequence[Stage | Loop]
    watch: tuple[str, ...]
    totals: tuple[str, ...] = ()
    start: Mapping[str, int] = field(default_factory=dict)

    def first_state(self) -> Columns:
        return {name: np.full(1, self.start.get(name, 0)) for name in (*self.watch, *self.start)}

    def without_choices(self) -> "Plan":
        """The plan for a player who passes up every optional move."""
        return replace(self, parts=[_without_choices(part) for part in self.parts])

    @cached_property
    def steps(self) -> list[Step]:
        """Found from the last part back to the first: a column matters for as long as a later move reads it."""
        needed = {*self.watch, *self.totals}
        steps = []
        alike: dict[frozenset[str], frozenset[str]] = {}  # equal sets are held once
        for part in reversed(self.parts):
            loop = part if isinstance(part, Loop) else None
            stage = part.round if isinstance(part, Loop) else part
            if loop:
                needed.update(loop.state.names, stage.only_if, *(move.needs for move in stage.moves))
            kept = frozenset(needed.difference(stage.forget))
            kept = alike.setdefault(kept, kept)
            if not loop:
                needed = {*kept, *stage.only_if}
                stage = _without_idle_moves(stage, needed)
            touched = _touched(stage, loop.state.names if loop else ())
            steps.append(Step(stage, loop, tuple(name for name in touched if name in needed), kept))
            needed.update(self.watch, self.totals)
        return steps[::-1]


def _without_choices(part: Stage | Loop) -> Stage | Loop:
    if isinstance(part, Loop):
        return part
    return replace(part, moves=[move for move in part.moves if isinstance(move, Move)])


def _without_idle_moves(stage: Stage, needed: set[str]) -> Stage:
    """Only the moves that set a column that is ``needed`` after them. That set gains what they read."""
    moves = []
    for move in reversed(stage.moves):
        if not needed.isdisjoint(move.sets):
            moves.append(move)
            needed.update(move.needs)
    return stage if len(moves) == len(stage.moves) else replace(stage, moves=moves[::-1])


def _touched(stage: Stage, first: Iterable[str]) -> Iterable[str]:
    """In an order that is the same in every run."""
    others = set(stage.only_if).union(*(move.columns for move in stage.moves))
    return dict.fromkeys([*first, *sorted(others)])
