"""States that lead back to each other, solved as linear equations.

With Q the chances from state to state within the loop, and D the chance of leaving each state, the values x of the
states obey (D - Q) x = gains, and the rounds y spent in them obey (D - Q)' y = arrivals.
"""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.limits import Limit
from probkit.engine.arrays import Array, add_up
from probkit.engine.processes.chains.listing import LEFT
from probkit.engine.running.budget import TOO_LARGE

LOOP_WORK = Limit(250_000, "arithmetic steps for fractions in a process that comes back to a state")
LOOP_STATES = Limit(50_000, "states in a loop that takes thousands of rounds to leave")
_FEW = 2_000  # up to this many states, factors are quicker than following the rounds
_ACCURACY = 1e-11  # that the factors must show on a problem whose answer is known
_BITS = 300  # the unit of length for a fraction, whose arithmetic costs the square of its length


@dataclass(frozen=True, eq=False)
class Loop:
    """Transitions among states numbered from 0, none to itself; and each state's chance to lead out of the loop."""

    owners: Array
    targets: Array
    chances: Array
    exits: Array

    def stuck(self) -> Array:
        """Which states have no way out."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        outside, doors = len(self.exits), self.exits.nonzero()[0]
        backwards = np.append(self.targets, np.full(len(doors), outside)), np.append(self.owners, doors)
        links = csr_array((np.ones(len(backwards[0])), backwards), (outside + 1, outside + 1))
        stuck = np.ones(outside + 1, bool)
        stuck[breadth_first_order(links, outside, return_predecessors=False)] = False
        return stuck[:outside]

    def solve(self, known: Array, *, forwards: bool) -> Array:
        """The rounds in each state from ``known`` arrivals, ``forwards``; or else the values from known gains."""
        if self.chances.dtype == object:
            return self._eliminated(known, forwards)
        from scipy.sparse import csc_array, diags_array
        from scipy.sparse.linalg import splu

        size = len(self.exits)
        within = csc_array((self.chances, (self.owners, self.targets)), (size, size))
        leaving = self.exits + add_up(self.owners, self.chances, size)
        if size > _FEW and (followed := _followed(within, leaving, known, forwards)) is not None:
            return followed
        LOOP_STATES.check(size, TOO_LARGE)
        with contextlib.suppress(RuntimeError):  # the way out is too unlikely to show in a float
            factors: Any = splu(csc_array(diags_array(leaving) - within), diag_pivot_thresh=0)
            if np.abs(factors.solve(self.exits) - 1).max() < _ACCURACY:  # every state is sure to lead out
                return np.asarray(factors.solve(known, "T" if forwards else "N"))
        return self._eliminated(known, forwards)

    def _eliminated(self, known: Array, forwards: bool) -> Array:
        """Take out one state after another, and reroute what led to it. Nothing is subtracted, so no digit is lost."""
        size, exits, found = len(self.exits), self.exits.tolist(), known.tolist()
        onward: list[dict[int, Any]] = [{} for _ in range(size)]
        callers: list[set[int]] = [set() for _ in range(size)]
        for owner, target, chance in zip(self.owners.tolist(), self.targets.tolist(), self.chances, strict=True):
            onward[owner][target] = chance
            callers[target].add(owner)
        removed, work = [], 0
        for state in reversed(range(size)):
            leaving = exits[state] + sum(onward[state].values())
            inward = {caller: onward[caller].pop(state) for caller in callers[state] if caller < state}
            length = 1 + getattr(leaving, "denominator", 1).bit_length() // _BITS
            work += (len(inward) + 1) * (len(onward[state]) + 1) * length**2
            LOOP_WORK.check(work, f"Leave out fractions. {TOO_LARGE}" if known.dtype == object else TOO_LARGE)
            for caller, chance in inward.items():
                share = chance / leaving
                exits[caller] += share * exits[state]
                for target, further in onward[state].items():
                    if target != caller:
                        onward[caller][target] = onward[caller].get(target, 0) + share * further
                        callers[target].add(caller)
            passed_to, taken_from = (onward[state], inward) if forwards else (inward, onward[state])
            for other, chance in passed_to.items():
                found[other] += chance / leaving * found[state]
            removed.append((state, leaving, taken_from))
        for state, leaving, taken_from in reversed(removed):
            found[state] = (found[state] + sum(chance * found[other] for other, chance in taken_from.items())) / leaving
        return np.array(found, known.dtype)


def _followed(within: Any, leaving: Array, known: Array, forwards: bool) -> Array | None:
    """The solution as a sum over the rounds, if play leaves the loop soon enough. It needs no memory for factors."""
    matrix = within.T if forwards else within
    term = known / leaving
    total, remaining = term.copy(), np.ones(len(leaving))
    for _ in range(min(limits.STEPS.most, 10 * limits.STATE_WORK.most // within.nnz)):
        term, remaining = matrix @ term / leaving, within @ remaining / leaving
        total += term
        if remaining.max() < LEFT:
            return np.asarray(total)
    return None
