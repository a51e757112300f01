"""The limits on an exact scene or process. Work is counted as it is planned, and refused before it is done."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.limits import Limit
from probkit.engine.arrays import Array, Columns

TOO_LARGE = "Shorten it, or " + limits.SIMULATE_IT
_ROW = 12  # the cost of moving and regrouping one whole state, in updates of one chance
_CALL = 5_000  # and of rolling one kind of dice for a few states
_NARROW = 12  # a state with more columns counts as several


class Falls(NamedTuple):
    """Every fall of some dice."""

    dice: Columns
    chances: Array
    cutoff: float


class Budget:
    """What one calculation has spent and holds, and the dice that it has listed so far."""

    def __init__(self, fractions: bool, work: Limit = limits.STATE_WORK) -> None:
        self.fractions = fractions
        self._work = work
        self.falls: dict[object, Falls] = {}
        self._advice = "Leave out fractions. " + TOO_LARGE if fractions else TOO_LARGE
        self._spent = self._held = 0

    def ones(self, size: int) -> Array:
        """Chances of 1, of the kind that this calculation uses."""
        return np.full(size, Fraction(1)) if self.fractions else np.ones(size)

    def states(self, count: int, columns: int = 1) -> None:
        """Refuse more states than fit in memory at once."""
        limits.STATES.check(count * max(columns, _NARROW) // _NARROW * (20 if self.fractions else 1), self._advice)

    def charge(self, updates: int) -> None:
        self._spend(updates * (500 if self.fractions else 1))

    def calls(self, count: int) -> None:
        """Pay for Python's overhead, which is the same for few states as for many."""
        self._spend(_CALL * count)

    def rows(self, count: int, columns: int = 1) -> None:
        """Pay for handling whole states."""
        self.states(count, columns)
        self._spend(_ROW * count * max(columns, _NARROW) // _NARROW * (40 if self.fractions else 1))

    def foresee_rows(self, count: int) -> None:
        """Refuse at once what would have to handle so many whole states in all."""
        self._work.check(_ROW * count * (40 if self.fractions else 1), self._advice)

    def hold(self, size: int) -> None:
        """Count bytes that stay in memory until ``release``."""
        self._held += size
        limits.STATE_MEMORY.check(self._held / 1e6, self._advice)

    def release(self) -> None:
        self._held = 0

    def _spend(self, updates: int) -> None:
        self._spent += updates
        self._work.check(self._spent, self._advice)
