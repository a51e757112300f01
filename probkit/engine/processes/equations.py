"""States that lead back to each other, solved as linear equations.

With Q the chances from state to state within the cycle, and D the chance of leaving each state, the values x of the
states obey (D - Q) x = gains, and the visits y to them obey (D - Q)' y = arrivals.
"""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.progress import tracked
from probkit.engine.arrays import Array, add_up
from probkit.engine.running.budget import TOO_LARGE

LEFT = 1e-16  # a process is followed until less than this is still running
_QUICK = 10**8  # arithmetic steps; up to so many, factors are quicker than following the rounds
_UNINTERRUPTED = 10**9  # and up to so many they take about a second, during which Ctrl-C is not heard
_ACCURACY = 1e-11  # that a solver must show on a problem whose answer is known
_LEAST_ACCURACY = 1e-10  # where taking the states out one by one would be too much work
_REFINEMENTS = 3  # of an iterative solution; each adds up to seven digits
_BITS = 300  # the unit of length for a fraction, whose arithmetic costs the square of its length


@dataclass(frozen=True, eq=False)
class Cycle:
    """Transitions among states numbered from 0, none to itself; and each state's chance to lead out of the cycle."""

    owners: Array
    targets: Array
    chances: Array
    exits: Array

    def stuck(self) -> Array:
        """Which states have no way out."""
        if self.exits.all():
            return np.zeros(len(self.exits), bool)
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        outside = len(self.exits)
        doors = self.exits.nonzero()[0]
        backwards = np.append(self.targets, np.full(len(doors), outside)), np.append(self.owners, doors)
        links = csr_array((np.ones(len(backwards[0])), backwards), (outside + 1, outside + 1))
        stuck = np.ones(outside + 1, bool)
        stuck[breadth_first_order(links, outside, return_predecessors=False)] = False
        return stuck[:outside]

    def solve(self, known: Array, *, forwards: bool) -> Array:
        """The visits to each state from ``known`` arrivals, ``forwards``; or else the values from known gains."""
        if self.chances.dtype == object:
            return self._eliminated(known, forwards)
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        size = len(self.exits)
        leaving = self.exits + add_up(self.owners, self.chances, size)
        work = size**3 if size**3 <= _QUICK else self._work
        if work > _QUICK:
            within = csc_array((self.chances, (self.owners, self.targets)), (size, size))
            followed = _followed(within, leaving, known, forwards)
            if followed is not None:
                return followed
        diagonal = np.arange(size)
        cells = np.append(diagonal, self.owners), np.append(diagonal, self.targets)
        matrix = csc_array((np.append(leaving, -self.chances), cells), (size, size))
        with contextlib.suppress(RuntimeError):  # the way out is too unlikely to show in a float
            solver: Any = splu(matrix, diag_pivot_thresh=0) if work <= _UNINTERRUPTED else _Iterative(matrix)
            error = np.abs(solver.solve(self.exits) - 1).max()  # every state is sure to lead out
            if error < (_ACCURACY if work <= limits.SLOW_LOOP_WORK.most else _LEAST_ACCURACY):
                return np.asarray(solver.solve(known, "T" if forwards else "N"))
        limits.SLOW_LOOP_WORK.check(self._work, "Let it end sooner, limit its rounds, or use fewer states.")
        return self._eliminated(known, forwards)

    @cached_property
    def _joins_at(self) -> Array:
        """States are taken out from the last to the first. For each, the first of them that touches it."""
        joins = np.arange(len(self.exits))
        np.maximum.at(joins, self.owners, self.targets)
        np.maximum.at(joins, self.targets, self.owners)
        return joins

    @cached_property
    def _fronts(self) -> Array:
        """When each state is taken out, how many have been touched and are still there."""
        size = len(self.exits)
        return np.asarray(np.bincount(self._joins_at, minlength=size)[::-1].cumsum() - np.arange(size))

    @cached_property
    def _work(self) -> float:
        """A bound on the arithmetic steps of taking all states out."""
        return float((self._fronts.astype(float) ** 2).sum())

    def _eliminated(self, known: Array, forwards: bool) -> Array:
        """Take out one state after another, and reroute what led to it. Nothing is subtracted, so no digit is lost."""
        exits = self.exits.copy()
        found = known.astype(self.chances.dtype)
        front = _Front(self, int(self._fronts.max()))
        removed = []
        work = 0
        for state in tracked("Solving a loop", range(len(exits) - 1, -1, -1)):
            callers, inward, followers, onward = front.take_out(state)
            leaving = exits[state] + onward.sum()
            if found.dtype == object:
                length = 1 + leaving.denominator.bit_length() // _BITS
                work += (len(inward) + 1) * (len(onward) + 1) * length**2
                limits.FRACTION_LOOP_WORK.check(work, "Leave out fractions. " + TOO_LARGE)
            front.add(callers, followers, np.outer(inward / leaving, onward))
            exits[callers] += inward / leaving * exits[state]
            if forwards:
                found[followers] += onward / leaving * found[state]
                removed.append((state, leaving, callers, inward))
            else:
                found[callers] += inward / leaving * found[state]
                removed.append((state, leaving, followers, onward))
        for state, leaving, others, chances in reversed(removed):
            found[state] = (found[state] + (chances * found[others]).sum()) / leaving
        return found


class _Front:
    """The chances among the states that have been touched and not yet taken out, as a small full matrix."""

    def __init__(self, cycle: Cycle, size: int) -> None:
        states = len(cycle.exits)
        self._cycle = cycle
        self._matrix = np.zeros((size, size), cycle.chances.dtype)
        self._free = list(range(size))
        self._slot_of = np.zeros(states, np.intp)
        self._state_in = np.zeros(size, np.intp)
        self._joining = _by_value(cycle._joins_at, states)
        self._edges = _by_value(np.maximum(cycle.owners, cycle.targets), states)

    def take_out(self, state: int) -> tuple[Array, Array, Array, Array]:
        """The states that lead to it and their chances, then those that it leads to and theirs."""
        for other in self._joining[state]:
            self._slot_of[other] = self._free.pop()
            self._state_in[self._slot_of[other]] = other
        edges = self._edges[state]
        cycle = self._cycle
        self._matrix[self._slot_of[cycle.owners[edges]], self._slot_of[cycle.targets[edges]]] += cycle.chances[edges]
        slot = self._slot_of[state]
        self._matrix[slot, slot] = 0
        column = self._matrix[:, slot]
        row = self._matrix[slot]
        callers = column.nonzero()[0]
        followers = row.nonzero()[0]
        found = self._state_in[callers], column[callers], self._state_in[followers], row[followers]
        column[callers] = 0
        row[followers] = 0
        self._free.append(slot)
        return found

    def add(self, owners: Array, targets: Array, chances: Array) -> None:
        self._matrix[np.ix_(self._slot_of[owners], self._slot_of[targets])] += chances


def _by_value(values: Array, size: int) -> list[Array]:
    """For each number below ``size``, the positions that hold it."""
    return np.split(values.argsort(kind="stable"), np.bincount(values, minlength=size).cumsum()[:-1])


def _followed(within: Any, leaving: Array, known: Array, forwards: bool) -> Array | None:
    """The solution as a sum over the rounds, if play leaves soon enough. Even the least chances keep their digits."""
    matrix = within.T if forwards else within
    term = known / leaving
    total = term.copy()
    remaining = np.ones(len(leaving))  # from each state, the chance to be in the cycle still
    for _ in tracked("Following a loop", range(min(limits.STEPS.most, limits.STATE_WORK.most // within.nnz))):
        term = matrix @ term / leaving
        remaining = within @ remaining / leaving
        total += term
        if remaining.max() < LEFT:
            return np.asarray(total)
    return None


@dataclass(frozen=True)
class _Iterative:
    """Stands in for factors that would take too long. It hears Ctrl-C between its steps, whose number is bounded."""

    matrix: Any

    def solve(self, known: Array, transposed: str = "N") -> Array:
        from scipy.sparse.linalg import bicgstab

        matrix = self.matrix.T if transposed == "T" else self.matrix
        found = np.zeros(len(known))
        for _ in tracked("Solving a loop", range(_REFINEMENTS)):
            missing = known - matrix @ found
            scale = np.abs(missing).max() or 1
            missing = missing / scale
            correction, failed = bicgstab(
                matrix, missing, x0=missing, rtol=1e-7, maxiter=limits.STATE_WORK.most // matrix.nnz
            )
            if failed:
                raise RuntimeError("the solution does not settle")
            found += scale * correction
        return found
