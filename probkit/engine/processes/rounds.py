"""The rounds of a loop, listed exactly for a block of states at a time."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, count_rows, group, keep_freed_memory, merge, spans, stack, take
from probkit.engine.processes import stages
from probkit.engine.processes.columns import Rows, zeros
from probkit.engine.processes.dice import FreshLuck, joined, sorted_by_source
from probkit.engine.processes.errors import still_running
from probkit.engine.processes.model import PASS, Block, Chance, Choice, Loop, Luck, Move, Outcomes, Plan, Step
from probkit.engine.processes.sampling import Trials
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE, Budget

AnyMove = TypeVar("AnyMove", bound=Move | Choice | Block)
_ORIGIN = "(origin)"  # the column that says from which state of a block a row comes
_BLOCK = 2**18  # transitions at a time
_ROUNDING = 1e-9  # how far from 1 the chances of a round may add up
_SUSPICIOUS = 1_000_000  # transitions, after which a few trials look ahead
_SCOUTS = 32  # the number of those trials
_SCOUTED_ROUNDS = 400  # for which they are followed, unless they may be running away
_SCOUTED = 100_000  # transitions that are listed along their way,
_LOOKS = 6  # at most so many times,
_PROMISING = 5_000_000  # while the states found have this many transitions in all
_RUNAWAY = 4  # times as far from 0 as the states that were listed last


def sums_by_source(sources: Array, chances: Array, size: int) -> Array:
    """For sorted sources, none of which is missing."""
    return np.asarray(np.add.reduceat(chances, sources.searchsorted(np.arange(size))))


class Numbering:
    """Gives each state a number when it is first seen."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._found: list[Columns] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def of(self, states: Columns) -> Array:
        """The number of each row."""
        known = len(self)
        kinds, examples = group(list(states.values()), count_rows(states))
        distinct = take(states, examples)
        table = np.ascontiguousarray(np.vstack(list(distinct.values()), dtype=np.int64).T)
        keys = table.view(f"V{table.itemsize * table.shape[1]}").ravel().tolist()
        numbers = self._numbers
        found = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
        self._found.append(take(distinct, found >= known))
        return np.asarray(found[kinds])

    def fresh(self) -> Columns:
        """The states that got their numbers since the last call, in order."""
        found = stack(self._found)
        self._found = []
        return found


class _Remembered:
    """The chance of a move that many ways lead to. It is listed once for all states that agree on what it reads."""

    def __init__(self, chance: Chance) -> None:
        self.reads = chance.reads
        self._chance = chance
        self._numbering = Numbering()
        self._known: list[Outcomes] = []  # in the order of their sources, which are the numbers
        self._lengths = np.zeros(0, np.intp)  # how many each number has

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        before = len(self._numbering)
        numbers = self._numbering.of({name: rows[name] for name in self.reads})
        fresh = self._numbering.fresh()
        limits.STATES.check(len(self._numbering), TOO_LARGE)
        if count_rows(fresh):
            found = sorted_by_source(self._chance.listed(Rows(fresh, np.arange(count_rows(fresh)), self.reads), budget))
            self._known = [joined([*self._known, found._replace(sources=found.sources + before)])]
            self._lengths = np.append(self._lengths, np.bincount(found.sources))
        [known] = self._known
        firsts = (self._lengths.cumsum() - self._lengths)[numbers]
        lengths = self._lengths[numbers]
        budget.states(int(lengths.sum()))
        owners, places = spans(firsts, lengths)
        return Outcomes(owners, take(known.columns, places), known.weights[places], known.cutoff)

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        return self._chance.rolled(rows, counts, luck)


class Rounds:
    """Lists the rounds of one loop, option by option. A loop without a choice has one option."""

    def __init__(self, step: Step, loop: Loop, start: Cases, budget: Budget) -> None:
        self.loop = loop
        self.budget = budget
        self.cutoff = 0.0  # the largest of any round
        self.bytes_each = 0  # what the caller keeps of each transition
        blank = {name: zeros(name, len(start.weights)) for name in step.columns if name in step.kept}
        given = {name: column.astype(np.int64) for name, column in start.columns.items()}
        self.start = replace(start, columns=blank | given)

        first, *later = step.stage.moves or [PASS]
        self.choice = first if isinstance(first, Choice) else Choice([PASS])
        options: list[Move | Choice | Block] = [_remembering(first) if isinstance(first, Block) else first]
        if isinstance(first, Choice):
            options = [replace(option, when=None) for option in first.options]
        later = [_remembering(move) for move in later]
        self._step = step
        self._steps = [_with_origin(step, [option, *later]) for option in options]
        self._plan = Plan((), watch=(_ORIGIN, *self.start.columns))
        self._blocks = [1] * len(options)  # states at a time, which follows how many transitions each has
        self._listed = 0
        self._weight = stages.FRACTION if budget.fractions else 1
        keep_freed_memory()

    def offered(self, states: Columns) -> tuple[Array, Array]:
        """Which options are allowed, as [option, state], and the one that the habit makes in each state."""
        rows = Rows(states, np.arange(count_rows(states)), self.choice.columns)
        allowed = self.choice.allowed(rows)
        return allowed, self.choice.by_habit(rows, allowed)

    def listed(self, option: int, states: Columns, rows: Array) -> Iterator[tuple[Array, Outcomes]]:
        """Some of the ``rows`` at a time, with the distinct states after their round, in the order of the sources."""
        for some, found in self._in_blocks(option, states, rows):
            before = self._listed
            self._listed += len(found.weights) * self._weight
            if before < _SUSPICIOUS <= self._listed:
                self._look_ahead(found.columns)
            yield some, found

    def _in_blocks(self, option: int, states: Columns, rows: Array) -> Iterator[tuple[Array, Outcomes]]:
        most = _BLOCK // self._weight
        while len(rows):
            some = rows[: self._blocks[option]]
            rows = rows[len(some) :]
            block = Cases({_ORIGIN: np.arange(len(some)), **take(states, some)}, self.budget.ones(len(some)))
            after = stages.carried_whole(self._plan, self._steps[option], block, self.budget)
            self._blocks[option] = max(1, min(most * len(some) // len(after.weights), 256 * self._blocks[option]))
            self.cutoff = max(self.cutoff, after.cutoff)
            totals = sums_by_source(after[_ORIGIN], after.weights, len(some)).astype(float)
            if np.abs(totals - 1).max() > _ROUNDING + after.cutoff:
                raise ArithmeticError(f"the chances of a round add up to {totals[np.abs(totals - 1).argmax()]}, not 1")
            yield some, Outcomes(after[_ORIGIN], {name: after[name] for name in states}, after.weights)

    # Sparing the long way to a limit

    def _look_ahead(self, latest: Columns) -> None:
        """Refuse a loop if a few trials run away, or if the states along their way alone would pass a limit."""
        rng = np.random.default_rng(0)
        chances = self.start.weights.astype(float)
        rows = rng.choice(len(chances), _SCOUTS, p=chances / chances.sum())
        scouts = Trials(take(self.start.columns, rows), np.ones(_SCOUTS, np.int64), FreshLuck(rng))
        reach = {name: max(int(np.abs(column).max()), 1) for name, column in latest.items()}

        def is_beyond(times: int) -> bool:
            return any((np.abs(scouts.table[name]) > times * most).any() for name, most in reach.items())

        visited = []
        for _ in scouts.rounds(self._step, self.loop, {}):
            visited.append(copy.deepcopy(scouts.table))
            if len(visited) == _SCOUTED_ROUNDS and not is_beyond(1):
                break
        if len(visited) > limits.STEPS.most and is_beyond(_RUNAWAY):
            raise still_running(self.loop, scouts.table)
        if self.loop.rounds is not None:
            visited = visited[: max(self.loop.rounds - _LOOKS, 0)]  # the looks must stay within the rounds
        if visited:
            self._refuse_too_many(self._running(visited), rng)

    def _refuse_too_many(self, known: Columns, rng: np.random.Generator) -> None:
        """All ``known`` states have to be listed. A few of them tell what that costs, and lead to further ones."""
        for _ in range(_LOOKS):
            found, each = self._some_rounds(known, rng)
            transitions = int(count_rows(known) * each)
            self.budget.foresee_rows(transitions)
            limits.STATE_MEMORY.check(self.bytes_each * transitions / 1e6, TOO_LARGE)
            known = self._running([known, *found])
            if count_rows(known) * each * self._weight < _PROMISING:
                return

    def _running(self, tables: Sequence[Columns]) -> Columns:
        """The distinct states among these from which a round is played."""
        states = stack(tables)
        states = merge(states, np.ones(count_rows(states)))[0]
        return take(states, ~self.loop.is_over(states, count_rows(states), -1))

    def _some_rounds(self, states: Columns, rng: np.random.Generator) -> tuple[list[Columns], float]:
        """Where the habit leads from a random few of the states, and their mean number of transitions."""
        order = rng.permutation(count_rows(states))
        found: list[Columns] = []
        done = 0
        transitions = 0
        while done < len(order) and transitions < _SCOUTED // self._weight:
            some = take(states, order[done : 2 * done + 8])
            habit = self.offered(some)[1]
            for option in range(len(self._steps)):
                found += [own.columns for _, own in self._in_blocks(option, some, (habit == option).nonzero()[0])]
            done += count_rows(some)
            transitions = sum(map(count_rows, found))
        return found, transitions / max(done, 1)


def _remembering(move: AnyMove) -> AnyMove:
    if isinstance(move, Block):
        return replace(move, moves=[_remembering(inner) for inner in move.moves])
    if isinstance(move, Move) and move.dice and move.dice.reads:
        return replace(move, dice=_Remembered(move.dice))
    return move


def _with_origin(step: Step, moves: Sequence[Move | Choice | Block]) -> Step:
    return Step(replace(step.stage, moves=moves), None, step.columns, step.kept | {_ORIGIN})
