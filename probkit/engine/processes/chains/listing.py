"""Listing rounds exactly, a block of states at a time, and numbering the states that they lead to."""

import functools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, add_up, group, stack, take
from probkit.engine.processes.chains.model import Chain, Round, count, whole_numbers
from probkit.engine.processes.chains.refusals import still_running
from probkit.engine.processes.chains.sampling import played_out
from probkit.engine.results.cases import no_fractions
from probkit.engine.rolls.crossing import BLOCK
from probkit.engine.running.budget import Budget

LEFT = 1e-16  # a process is followed until less than this is still running
ROW_COST = 12  # of listing one transition, in updates of one chance
_FIRST_BLOCK = 256  # states, until it is known how many transitions each has
_SUSPICIOUS = 500_000  # transitions, after which a few trials look ahead for a state that runs away
_SCOUTS = 16  # the number of those trials
_RUNAWAY = 4  # times as far from 0 as the states that were listed last
_LARGE_BLOCK = 2**24  # bytes
_ROUNDING = 1e-9  # how far from 1 the chances of a round may add up


class Numbering:
    """Gives each state a number when it is first seen."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._found: list[Columns] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def of(self, states: Columns) -> Array:
        """The number of each row."""
        known, numbers = len(self), self._numbers
        kinds, examples = group(list(states.values()), count(states))
        distinct = take(states, examples)
        table = np.stack(list(distinct.values()), axis=1)
        keys = table.view(f"V{table.itemsize * table.shape[1]}").ravel().tolist()
        found = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
        self._found.append(take(distinct, found >= known))
        return np.asarray(found[kinds])

    def fresh(self) -> Columns:
        """The states that got their numbers since the last call, in order."""
        found, self._found = self._found, []
        return stack(found)


@functools.cache
def _keep_freed_memory() -> None:
    """The GNU C library hands freed memory back to the system, unless it has seen a larger block freed before.

    Each block of states would then fetch its pages anew, which takes twice as long as the arithmetic on them.
    """
    np.empty(_LARGE_BLOCK, np.uint8)


class Lister:
    """Calls the choices of one chain, checks what they return, and pays for it."""

    def __init__(self, chain: Chain, fractions: bool) -> None:
        self.chain, self.fractions, self.budget = chain, fractions, Budget(fractions)
        self.cutoff = 0.0  # the largest of any round
        self._block = [_FIRST_BLOCK] * len(chain.choices)
        self._listed = 0
        _keep_freed_memory()

    def rounds(self, choice: int, states: Columns, rows: Array) -> Iterator[tuple[Array, Round]]:
        """Some of the ``rows`` at a time, with their round. Its sources count from the first of those rows."""
        while len(rows):
            some, rows = rows[: self._block[choice]], rows[self._block[choice] :]
            found = self.chain.choices[choice].solve(take(states, some), self.fractions)
            size = len(found.weights)
            self.budget.charge(size if self.fractions else ROW_COST * size)
            self._block[choice] = max(1, min(BLOCK * len(some) // size, 8 * self._block[choice]))
            self.cutoff = max(self.cutoff, found.cutoff)
            after = whole_numbers({name: found.states[name] for name in states})
            if self._listed < _SUSPICIOUS <= self._listed + size and self.chain.rounds is None:
                self._refuse_runaway(after)
            self._listed += size
            yield some, _possible(Round(found.sources, after, self._chances(found, len(some))))

    def _refuse_runaway(self, latest: Columns) -> None:
        """Spare the long way to a limit, if real play runs on to the last round and far beyond the states so far."""
        running = played_out(self.chain, None, _SCOUTS, np.random.default_rng(0))[1]
        reach = {name: _RUNAWAY * max(int(np.abs(column).max()), 1) for name, column in latest.items()}
        if any((np.abs(running[name]) > most).any() for name, most in reach.items()):
            raise still_running(self.chain, running.columns)

    def _chances(self, found: Round, size: int) -> Array:
        if self.fractions and found.cutoff:
            raise no_fractions("this process")
        totals = add_up(found.sources, found.weights, size)
        if self.fractions:
            return np.asarray(found.weights / np.array([Fraction(total) for total in totals])[found.sources])
        if np.abs(totals - 1).max() > _ROUNDING + found.cutoff:
            raise ArithmeticError(f"the chances of a round add up to {totals[np.abs(totals - 1).argmax()]}, not 1")
        return found.weights


def _possible(found: Round) -> Round:
    if found.weights.all():
        return found
    kept = found.weights.nonzero()[0]
    return Round(found.sources[kept], take(found.states, kept), found.weights[kept], found.cutoff)


class Spans(NamedTuple):
    """Several stretches of one long array, laid end to end."""

    owners: Array  # for each entry, which stretch it is in
    places: Array  # and its position in the long array


def spans(firsts: Array, lengths: Array) -> Spans:
    owners = np.arange(len(lengths)).repeat(lengths)
    return Spans(owners, np.arange(len(owners)) + (firsts - (lengths.cumsum() - lengths))[owners])


def merged_round(found: Round) -> Round:
    """Each way to go once, in the order of the sources."""
    numbers, examples = group([found.sources, *found.states.values()], len(found.weights))
    weights = add_up(numbers, found.weights, len(examples))
    return Round(found.sources[examples], take(found.states, examples), weights, found.cutoff)


class Remembered:
    """The later part of a round, which several choices share. It is worked out once for each state."""

    def __init__(self, solve: Callable[[Columns, bool], Round]) -> None:
        self._solve, self._numbering = solve, Numbering()
        self._known: Round | None = None

    def after(self, first: Round, fractions: bool) -> Round:
        """The whole round. The weights of both parts must be chances, and ``fractions`` the same in every call."""
        before = len(self._numbering)
        middles = self._numbering.of(first.states)
        fresh, known = self._numbering.fresh(), self._known
        limits.STATES.check(len(self._numbering), "Shorten the process, or simulate it.")
        if known is None or count(fresh):
            found = merged_round(self._solve(fresh, fractions))
            known = self._known = joined([*([known] if known else []), found._replace(sources=found.sources + before)])
        firsts = known.sources.searchsorted(middles)
        owners, places = spans(firsts, known.sources.searchsorted(middles, "right") - firsts)
        weights = first.weights[owners] * known.weights[places]
        return Round(first.sources[owners], take(known.states, places), weights, first.cutoff + known.cutoff)


def joined(parts: list[Round]) -> Round:
    """Several rounds whose sources count from the same row, as one."""
    if len(parts) == 1:
        return parts[0]
    sources, states, weights, cutoffs = zip(*parts, strict=True)
    return Round(np.concatenate(sources), stack(states), np.concatenate(weights), max(cutoffs))
