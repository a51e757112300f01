"""The dice of a move, and two kinds of luck to roll them with."""

import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, group_lines, histogram, stack, take
from probkit.engine.dice.nodes import Node
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.columns import KEY, Rows
from probkit.engine.processes.model import Luck, Outcomes
from probkit.engine.programs.paired import quantiles, salt
from probkit.engine.rolls import crossing
from probkit.engine.rolls.crossing import Inputs, Sorted, falls_of, lines_of, regrouped, rolled
from probkit.engine.running.budget import Budget, Falls

_FEW_FALLS = 1000
_REMEMBERED = 2000  # dice of moves, in one calculation
TRIAL = "(trial)"  # with paired luck, which trial a row is, once a loop has changed their order


@dataclass(eq=False)
class MoveDice:
    """``inputs`` gives dice by name, from one row's values of the columns in ``by``. Those are small, and 0 or more.

    A single die may have ``cuts``: for each row, rising values between which all results do the same.
    """

    inputs: Callable[..., Inputs]
    by: tuple[str, ...] = ()
    name: str = ""  # what they are rolled for
    cuts: Callable[[Columns], Sequence[Array | int]] | None = None

    @property
    def reads(self) -> tuple[str, ...]:
        return self.by

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        kinds, values = self._kinds(rows)
        parts = []
        size = 0
        for kind, own_values in enumerate(values):
            own = (kinds == kind).nonzero()[0] if len(values) > 1 else np.arange(rows.size)
            falls = self._falls(own_values, budget)
            cuts = self.cuts(Rows(rows.table, rows.rows[own], rows.visible)) if self.cuts else ()
            size += len(own) * (len(cuts) + 1 if cuts else len(falls.chances))
            budget.calls(1)
            budget.states(size, len(rows.table) + len(falls.dice))
            parts.append(_between_cuts(cuts, own, falls) if cuts else _crossed(own, falls))
        return joined(parts)

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        kinds, values = self._kinds(rows)
        return luck.throw([self.inputs(*own) for own in values], kinds, rows, counts, self.name)

    def _kinds(self, rows: Rows) -> tuple[Array, list[tuple[int, ...]]]:
        """For each row a number, and for each number the values of the columns in ``by``."""
        spans = [int(rows[name].max()) + 1 if np.count_nonzero(rows[name]) else 1 for name in self.by]
        if math.prod(spans) == 1:
            return np.zeros(rows.size, np.int32), [(0,) * len(spans)]
        kinds = np.zeros(rows.size, np.intp)
        for name, span in zip(self.by, spans, strict=True):
            if span > 1:
                kinds *= span
                kinds += rows[name]
        present = np.bincount(kinds).nonzero()[0]
        every = list(itertools.product(*map(range, spans)))
        numbers = np.zeros(len(every), np.int32)
        numbers[present] = np.arange(len(present))
        return numbers[kinds], [every[kind] for kind in present.tolist()]

    def _falls(self, values: tuple[int, ...], budget: Budget) -> Falls:
        falls = budget.falls.get((self.inputs, values))
        if falls:
            return falls
        budget.calls(4)
        inputs = self.inputs(*values)
        falls = _few_falls(tuple(inputs.items()), budget.fractions)
        if not falls:
            return _every_fall(inputs, budget)
        if len(budget.falls) < _REMEMBERED:
            budget.falls[self.inputs, values] = falls
        return falls


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    """Several sets of outcomes whose sources count from the same row, as one."""
    if len(parts) == 1:
        return parts[0]
    sources, columns, weights, cutoffs = zip(*parts, strict=True)
    return Outcomes(np.concatenate(sources), stack(columns), np.concatenate(weights), max(cutoffs))


def sorted_by_source(outcomes: Outcomes) -> Outcomes:
    order = outcomes.sources.argsort(kind="stable")
    return Outcomes(outcomes.sources[order], take(outcomes.columns, order), outcomes.weights[order], outcomes.cutoff)


# Every fall


@functools.lru_cache(maxsize=512)
def _few_falls(dice: tuple[tuple[str, Node | Sorted], ...], fractions: bool) -> Falls | None:
    """Nothing where they are not worth their memory."""
    falls = falls_of(dict(dice), fractions)
    return _written_out(falls) if falls.size <= _FEW_FALLS else None


def _every_fall(inputs: Inputs, budget: Budget) -> Falls:
    falls = falls_of(inputs, budget.fractions)
    budget.states(falls.size, len(falls.inputs))
    return _written_out(falls)


def _written_out(falls: crossing.Falls) -> Falls:
    dice, weights = falls.rows(0, falls.size)
    return Falls(dice, weights / Fraction(weights.sum()) if falls.fractions else weights, falls.cutoff)


def _crossed(rows: Array, falls: Falls) -> Outcomes:
    """Each of the rows with each fall."""
    count = len(falls.chances)
    fall = np.arange(len(rows) * count) % count
    return Outcomes(rows.repeat(count), take(falls.dice, fall), falls.chances[fall], falls.cutoff)


def _between_cuts(cuts: Sequence[Array | int], rows: Array, falls: Falls) -> Outcomes:
    """The lowest fall between two cuts stands for all of them."""
    [values] = falls.dice.values()
    bounds = np.zeros((len(cuts) + 2, len(rows)), np.int64)
    bounds[-1] = len(values)
    for position, cut in enumerate(cuts, 1):
        bounds[position] = values.searchsorted(cut)
    kinds, examples = group_lines(bounds)  # rows with the same bounds share their sums
    chances = np.add.reduceat(np.append(falls.chances, 0), bounds.T[examples].ravel()).reshape(len(examples), -1)
    owners, places = (bounds[:-1] < bounds[1:]).T.nonzero()
    return Outcomes(
        rows[owners], take(falls.dice, bounds[places, owners]), chances[kinds[owners], places], falls.cutoff
    )


# Luck


@dataclass(frozen=True)
class FreshLuck:
    """Every trial rolls real dice. Trials in the same state may share a row, so that a rule sees each case once."""

    rng: Generator

    def throw(self, inputs: Sequence[Inputs], kinds: Array, rows: Rows, counts: Array, name: str) -> Outcomes:
        groups = ((kinds == kind).nonzero()[0] for kind in range(len(inputs)))
        return joined([thrown(dice, own, counts[own], self.rng) for dice, own in zip(inputs, groups, strict=True)])

    def keys(self, rows: Rows, name: str) -> Array:
        return self.rng.integers(2**32, size=rows.size, dtype=np.uint32)


def thrown(inputs: Inputs, rows: Array, counts: Array, rng: Generator) -> Outcomes:
    """Real dice for each of the trials in each row, and how many trials had each fall."""
    if not inputs:
        return Outcomes(rows, {}, counts)
    owners = np.arange(len(rows), dtype=np.min_scalar_type(len(rows))).repeat(counts)
    pooled = sum(dice.copies for dice in inputs.values() if isinstance(dice, Sorted))
    limits.STATE_MEMORY.check(24e-6 * pooled * len(owners), "Add, keep or count dice before the step sees them.")
    throws = rolled(inputs, len(owners), rng)
    [owner, *lines], alike = histogram([owners, *lines_of(throws)], len(owners))
    return Outcomes(rows[owner], regrouped(throws, lines), alike)


class PairedLuck:
    """Random numbers that hardly depend on the plan, for a table with one row for each trial.

    Each roll of each trial has a number of its own, fixed by the seed, the stage's name, the round, the name of the
    dice, and how often the trial has rolled those in the stage. The result is the quantile of the dice at that number.
    So two plans that differ in a rule or a die meet the same luck at the same places, and their difference has far
    less noise than either figure (common random numbers).
    """

    def __init__(self, rng: Generator, trials: int) -> None:
        self._seed = int(rng.integers(2**63))
        self._trials = trials
        self.begin("")

    def begin(self, place: str) -> None:
        """Go on to the numbers of another stage or round."""
        self._place = place
        self._made: dict[str, Array] = {}  # by row, how many rolls of each name it has made here
        self._streams: dict[tuple[str, int], Array] = {}
        self._rng: Generator | None = None

    @property
    def rng(self) -> Generator:
        """For a move that rolls its dice itself."""
        if self._rng is None:
            self._rng = np.random.Generator(self._bits("", 0))
        return self._rng

    def throw(self, inputs: Sequence[Inputs], kinds: Array, rows: Rows, counts: Array, name: str) -> Outcomes:
        results = {}
        for die in inputs[0]:
            table = quantiles(tuple(cast(Node, own[die]) for own in inputs))
            results[die] = table.at(self._next_numbers(f"{name} {die}", rows), kinds).astype(np.int32)
        return Outcomes(np.arange(rows.size), results, counts)

    def trial_keys(self) -> Array:
        return np.random.SFC64(self._seed).random_raw(math.ceil(self._trials / 2)).view(np.uint32)[: self._trials]

    def keys(self, rows: Rows, name: str) -> Array:
        """The same each time that it is asked at one place: see ``scrambled``."""
        return np.add(rows[KEY], salt(self._seed, self._place, name), out=np.empty(rows.size, np.uint32))

    def _next_numbers(self, name: str, rows: Rows) -> Array:
        if name not in self._made:
            self._made[name] = np.zeros(len(rows.table[TRIAL]) if TRIAL in rows.table else self._trials, np.int16)
        made = rows.read(self._made[name])
        fewest = int(made.min())
        numbers = rows.read(self._stream(name, fewest, rows.table))
        for count in range(fewest + 1, int(made.max()) + 1):
            numbers = np.where(made == count, rows.read(self._stream(name, count, rows.table)), numbers)
        rows.write(self._made[name], made + 1)
        return numbers

    def _stream(self, name: str, count: int, table: Columns) -> Array:
        """One number for each row of the table."""
        if (name, count) not in self._streams:
            numbers = self._bits(name, count).random_raw(math.ceil(self._trials / 2)).view(np.uint32)
            self._streams[name, count] = numbers[table[TRIAL]] if TRIAL in table else numbers[: self._trials]
        return self._streams[name, count]

    def _bits(self, name: str, count: int) -> np.random.SFC64:
        key = hashlib.blake2b(repr((self._place, name, count)).encode(), digest_size=8)
        return np.random.SFC64([self._seed, int.from_bytes(key.digest())])
