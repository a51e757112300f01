"""A plan played with one row for each trial, and with random numbers that hardly depend on the plan.

This suits plans with so many states that trials seldom share one. Each roll of each trial has a random number of its
own, fixed by the seed, the stage's ``name``, the move's ``roll``, and how often the trial has made that roll in the
stage. The roll's result is the quantile of its dice at that number. So two plans that differ in a rule or a die meet
the same luck at the same places, and their difference has far less noise than either figure (common random numbers).
"""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from probkit.base import limits
from probkit.base.limits import Limit
from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes import forward
from probkit.engine.processes.movers import Movers, MoversState, movers_among
from probkit.engine.processes.plans import Move, Plan, Stage
from probkit.engine.results.cases import Cases
from probkit.engine.rolls.crossing import pmf_and_cutoff

_BLOCK = 2**16  # trials at a time. It is the same for every plan, since a trial's numbers follow from its place.
_BITS = 32  # of a random number
_GUIDE_BITS = 12  # its leading bits, which for most numbers settle the result

_UNSETTLED = np.iinfo(np.int32).min


class _Quantiles(NamedTuple):
    """The result of some dice for each random number."""

    results: Array
    starts: Array  # the number at which each result but the first begins
    guide: Array  # the result by the leading bits alone, or _UNSETTLED


Tables = Callable[[Node], _Quantiles]


@dataclass(frozen=True, eq=False)
class Trials:
    """An experiment that reports each column on its own, so that its results stay small however many there are."""

    plan: Plan
    work: Limit = limits.STATE_WORK  # for an exact answer
    task_size: int = _BLOCK

    @property
    def reported(self) -> tuple[str, ...]:
        return (*self.plan.watch, *self.plan.totals)

    def by_checkpoint(self, results: list[Cases]) -> list[Mapping[str, Cases]]:
        names = self.reported
        return [dict(zip(names, results[at:], strict=False)) for at in range(0, len(results), len(names))]

    def solve(self, fractions: bool) -> list[Cases]:
        return [cases for cases in forward.solve(self.plan, fractions, self.work) for _ in self.reported]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        plan, seed, reports = self.plan, int(rng.integers(2**63)), []
        tables = functools.cache(_quantile_table)
        state: Columns = defaultdict(lambda: np.zeros(trials, np.int32))
        state |= {name: np.full(trials, value, np.int32) for name, value in plan.start.items()}
        for stage, kept in zip(plan.stages, plan.remembered(), strict=True):
            _play(stage, state, _Luck(seed, stage.name, trials), tables)
            if stage.checkpoint:
                reports += [_tallied(name, state[name]) for name in self.reported]
            lasting = kept.union(plan.totals).difference(plan.fresh if stage.checkpoint else ())
            for name in state.keys() - lasting:
                del state[name]
        return reports


def _tallied(name: str, column: Array) -> Cases:
    lowest = int(column.min())
    counts = np.bincount(column - lowest)
    seen = counts.nonzero()[0]
    return Cases({name: seen + lowest}, counts[seen])


def _play(stage: Stage, state: Columns, luck: "_Luck", tables: Tables) -> None:
    for move in stage.moves:
        if (movers := movers_among(move.passing(state, free=False))) is not None:
            state |= {
                name: movers.written(state[name], new)
                for name, new in _changes(move, MoversState(state, movers), movers, luck, tables).items()
            }


def _changes(move: Move, own: Columns, movers: Movers, luck: "_Luck", tables: Tables) -> Mapping[str, Array | int]:
    """A function of its own, so that the dice and the movers' columns are freed before the new ones are made."""
    dice = _rolled(move, own, movers, luck, tables) if move.dice is not dict else {}
    return move.apply(own, **dice)


class _Luck:
    """The random numbers of one stage."""

    def __init__(self, seed: int, stage: str, trials: int) -> None:
        self._seed, self._stage, self._trials = seed, stage, trials
        self._made: dict[str, Array] = defaultdict(lambda: np.zeros(trials, np.int16))  # rolls so far, by trial
        self._streams: dict[tuple[str, int], Array] = {}

    def next(self, roll: str, movers: Movers) -> Array:
        """For some trials, the number that belongs to their next roll of this kind."""
        made = movers.read(self._made[roll])
        fewest, most = int(made.min()), int(made.max())
        numbers = movers.read(self._stream(roll, fewest))
        for count in range(fewest + 1, most + 1):
            numbers = np.where(made == count, movers.read(self._stream(roll, count)), numbers)
        self._made[roll] = movers.written(self._made[roll], made + 1)
        return numbers

    def _stream(self, roll: str, count: int) -> Array:
        if (roll, count) not in self._streams:
            place = int.from_bytes(hashlib.blake2b(repr((self._stage, roll, count)).encode(), digest_size=8).digest())
            words = np.random.SFC64([self._seed, place]).random_raw((self._trials + 1) // 2)
            self._streams[roll, count] = words.view(np.uint32)[: self._trials]
        return self._streams[roll, count]


def _rolled(move: Move, state: Columns, movers: Movers, luck: _Luck, tables: Tables) -> Columns:
    """The move's dice for the movers. Rows differ in their dice by the few small values of the columns in ``by``."""
    columns = [state[name] for name in move.by]
    shape = [int(column.max()) + 1 for column in columns]
    kinds: Array | int = 0
    for column, size in zip(columns, shape, strict=True):
        kinds = kinds * size + column if size > 1 else kinds
    present = [0] if isinstance(kinds, int) else np.bincount(kinds).nonzero()[0].tolist()
    dice = {kind: move.dice(*map(int, np.unravel_index(kind, shape) if shape else ())) for kind in present}
    results = {}
    for name in dice[present[0]]:
        own = {kind: tables(cast(Node, inputs[name])) for kind, inputs in dice.items()}
        results[name] = _looked_up(own, kinds, luck.next(f"{move.roll} {name}", movers))
    return results


def _quantile_table(node: Node) -> _Quantiles:
    odds = pmf_and_cutoff(node, False)[0]
    starts = np.rint(odds.weights.cumsum()[:-1] / odds.weights.sum() * 2**_BITS).astype(np.int64)
    width = 2 ** (_BITS - _GUIDE_BITS)
    lows = np.arange(2**_GUIDE_BITS) * width
    first, last = starts.searchsorted(lows, "right"), starts.searchsorted(lows + width - 1, "right")
    return _Quantiles(odds.values, starts, np.where(first == last, odds.values[first], _UNSETTLED).astype(np.int32))


def _looked_up(tables: Mapping[int, _Quantiles], kinds: Array | int, numbers: Array) -> Array:
    """Each row's result: from the guide where the leading bits settle it, and otherwise by a search."""
    guides = np.empty((max(tables) + 1, 2**_GUIDE_BITS), np.int32)
    for kind, table in tables.items():
        guides[kind] = table.guide
    leading = (numbers >> (_BITS - _GUIDE_BITS)).view(np.int32)
    results = guides.ravel().take(leading + (kinds << _GUIDE_BITS))
    unsettled = (results == _UNSETTLED).nonzero()[0]
    for kind, table in tables.items():
        own = unsettled if isinstance(kinds, int) else unsettled[kinds[unsettled] == kind]
        results[own] = table.results[table.starts.searchsorted(numbers[own], "right")]
    return results
