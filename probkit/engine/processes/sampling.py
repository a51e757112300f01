"""A plan played with dice, for a block of trials at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.progress import progress
from probkit.engine.arrays import Array, Columns, keep_freed_memory, locate, merge, stack, take
from probkit.engine.processes.columns import KEY, PerMember, Rows, zeros
from probkit.engine.processes.dice import TRIAL, FreshLuck, PairedLuck
from probkit.engine.processes.errors import still_running
from probkit.engine.processes.model import PASS, ROUNDS, Block, Choice, Loop, Move, Plan, Step, forget_after_the_end
from probkit.engine.processes.trial_rows import BlockRows, MostRows
from probkit.engine.results.cases import Cases

_MOST = 0.8  # the share of the rows from which copying a whole column beats picking rows out of it
_FEW = 100  # rows that cost less to carry along than to merge
_LONG = (30, 120, 480)  # rounds
_NARROW = {np.int16: 2**12, np.int32: 2**24}  # the numbers that each type holds, with room for a rule's sums


class Decisions(NamedTuple):
    """What best play does at one choice. Anywhere else it follows the habit."""

    states: Columns
    rests: Columns
    made: Array  # [state, rest]

    def applied(self, habit: Array, rows: Rows) -> Array:
        whole = Rows(rows.table, rows.rows, {*self.states, *self.rests})
        state = locate(self.states, self.made.shape[0], whole, rows.size)
        rest = locate(self.rests, self.made.shape[1], whole, rows.size)
        return np.where((state >= 0) & (rest >= 0), self.made[state, rest], habit)


# By the position of a choice in its stage, and by the round if that matters to it.
StepDecisions = Mapping[tuple[int, int | None], Decisions]


@dataclass(eq=False)
class Trials:
    """A table of states, and the number of trials in each row. With paired luck, each trial keeps a row of its own."""

    table: Columns
    counts: Array
    luck: FreshLuck | PairedLuck
    examine: Callable[[Step, Loop, Columns], None] | None = None  # may refuse a loop, given a trial that takes long

    @classmethod
    def starting(cls, plan: Plan, count: int, luck: FreshLuck | PairedLuck) -> "Trials":
        first = plan.first_state()
        if isinstance(luck, FreshLuck):
            return cls(first, np.array([count]), luck)
        table: Columns = {name: column.astype(_type_for(column)).repeat(count) for name, column in first.items()}
        return cls(table | {KEY: luck.trial_keys()}, np.ones(count, np.int64), luck)

    @property
    def paired(self) -> bool:
        return isinstance(self.luck, PairedLuck)

    def checkpoints(self, plan: Plan, decisions: Sequence[StepDecisions]) -> Iterator[Cases]:
        reported = (*plan.watch, *plan.totals)
        with progress("Playing", len(plan.steps)) as advance:
            for position, step in enumerate(plan.steps):
                decided = decisions[position] if decisions else {}
                if step.loop:
                    self._loop(step, step.loop, decided)
                else:
                    self._stage(step, decided)
                    self._forget(step, reported)
                if step.stage.checkpoint:
                    self._add_columns(reported)
                    yield Cases({name: self.table[name] for name in reported}, self.counts)
                advance(1)

    def rounds(self, step: Step, loop: Loop, decided: StepDecisions) -> Iterator[Cases]:
        """Yields the trials that end after 0, 1, 2, ... rounds, and keeps those that outlast the limit."""
        self._add_columns([name for name in step.columns if name in step.kept])
        if self.paired:
            self.table.setdefault(TRIAL, np.arange(len(self.counts)))
        for played in range(limits.STEPS.most + 1):
            over = loop.is_over(self.table, len(self.counts), played * loop.turns)
            ended = Cases(*self._only(over.nonzero()[0]))
            self.table, self.counts = self._only((~over).nonzero()[0])
            yield ended
            if over.all() or played == limits.STEPS.most:
                return
            self._stage(step, decided, played)
            self._forget(step, tuple(self.table))

    def _only(self, rows: Array) -> tuple[Columns, Array]:
        if len(rows) == len(self.counts):
            return dict(self.table), self.counts
        return {name: column.take(rows, axis=-1) for name, column in self.table.items()}, self.counts.take(rows)

    def _loop(self, step: Step, loop: Loop, decided: StepDecisions) -> None:
        ends = []
        with progress("Playing rounds", int(self.counts.sum())) as advance:
            for played, ended in enumerate(self.rounds(step, loop, decided)):
                ended.columns[ROUNDS] = ended.columns.get(ROUNDS, 0) + np.full(len(ended.weights), played)
                ends.append(ended)
                advance(int(ended.weights.sum()))
                if self.examine and played in _LONG and len(self.counts) and loop.rounds is None:
                    self.examine(step, loop, self._only(np.arange(1))[0])
        if len(self.counts):
            raise still_running(loop, self.table)
        self.table = stack([ended.columns for ended in ends])
        self.counts = np.concatenate([ended.weights for ended in ends])

    def _stage(self, step: Step, decided: StepDecisions, played: int | None = None) -> None:
        if isinstance(self.luck, PairedLuck):
            self.luck.begin(step.stage.name if played is None else f"{step.stage.name} {played}")
        self._add_columns(step.columns)
        for position, move in enumerate(step.stage.moves):
            if isinstance(move, Block):
                self._play(move, step.loop.turns if step.loop else 1)
                continue
            taking = step.stage.taking_part(move, self.table, len(self.counts))
            if isinstance(move, Choice):
                self._choose(move, taking, decided.get((position, played)) or decided.get((position, None)))
            elif taking.any():
                self._make(move, self._rows(move, taking))

    def _play(self, block: Block, turns: int) -> None:
        self.table = {name: np.ascontiguousarray(column) for name, column in self.table.items()}
        keep_freed_memory()
        everyone = BlockRows(self.table, len(self.counts))
        for _ in range(turns):
            everyone.play(block, self.luck)
        everyone.leave()

    def _rows(self, move: Move, taking: Array) -> Rows:
        if self.paired and np.count_nonzero(taking) >= _MOST * len(taking):
            return MostRows(self.table, taking, move.columns)
        return Rows(self.table, taking.nonzero()[0], move.columns)

    def _choose(self, choice: Choice, taking: Array, decisions: Decisions | None) -> None:
        rows = Rows(self.table, taking.nonzero()[0], choice.columns)
        if not rows.size:
            return
        made = choice.by_habit(rows)
        if decisions:
            made = decisions.applied(made, rows)
        for position, option in enumerate(choice.options):
            own = () if option is PASS else rows.rows[made == position]
            if len(own):
                self._make(option, Rows(self.table, np.asarray(own), option.columns))

    def _make(self, move: Move, rows: Rows) -> None:
        rolled: Columns = {}
        if move.dice and self.paired:
            rolled = move.dice.rolled(rows, self.counts[: rows.size], self.luck).columns
        elif move.dice:
            sources, rolled, counts, _ = move.dice.rolled(rows, self.counts[rows.rows], self.luck)
            rows = Rows(self.table, self._split(rows.rows, sources, counts), move.columns)
        for name, values in move.changes(rows, rolled):
            if self.table[name].dtype != np.int64:
                kind = np.promote_types(self.table[name].dtype, _type_for(values))
                self.table[name] = self.table[name].astype(kind, copy=False)
            rows.write(self.table[name], values)

    def _split(self, rows: Array, sources: Array, counts: Array) -> Array:
        """Give each outcome a row: first the rows themselves, then new ones. All other rows keep their places."""
        size = len(self.counts)
        places = np.concatenate([rows, np.arange(size, size + len(sources) - len(rows))])
        copied = np.arange(size + len(sources) - len(rows))
        copied[places] = rows[sources]
        self.table.update(take(self.table, copied))
        self.counts = self.counts[copied]
        self.counts[places] = counts
        return places

    def _add_columns(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.table:
                kind = np.int8 if isinstance(name, PerMember) else np.int16 if self.paired else np.int64
                self.table[name] = zeros(name, len(self.counts), kind)

    def _forget(self, step: Step, reported: Sequence[str]) -> None:
        """Drop what no longer matters, and let trials in the same state share a row."""
        self.table = {name: column for name, column in self.table.items() if name in step.kept or name in (TRIAL, KEY)}
        if self.paired or len(self.counts) <= _FEW:
            return
        forget_after_the_end(self.table, reported)
        self.table, self.counts = merge(self.table, self.counts)


def _type_for(values: Array | int) -> type:
    """The narrowest that will do, since narrow numbers are quicker."""
    values = np.asarray(values)
    reach = 0 if values.itemsize == 1 else max(-int(values.min()), int(values.max()))
    return next((kind for kind, most in _NARROW.items() if reach < most), np.int64)
