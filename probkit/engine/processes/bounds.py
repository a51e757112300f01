"""Describing a set of states by bounds on their numbers."""

from collections.abc import Iterator

import numpy as np

from probkit.engine.arrays import Array, Columns

Bounds = dict[str, tuple[int | None, int | None]]  # the lowest and the highest value; None is no bound
_Ranks = dict[str, tuple[int, int]]  # the same, as positions among the values that occur
_CAUTIONS = (0.1, 1.0, 10.0)  # how much all barred states weigh against all wanted ones; each gives its own bounds


class BoundedStates:
    """A table of distinct states."""

    def __init__(self, states: Columns) -> None:
        self._states = states
        self._values, self._ranks = Columns(), Columns()
        for name, column in states.items():
            self._values[name], self._ranks[name] = np.unique(column, return_inverse=True)
        self._size = len(next(iter(states.values())))

    def within(self, bounds: Bounds) -> Array:
        inside = np.ones(self._size, bool)
        for name, (low, high) in bounds.items():
            if low is not None:
                inside &= self._states[name] >= low
            if high is not None:
                inside &= self._states[name] <= high
        return inside

    def bounds_around(self, wanted: Array, barred: Array) -> Iterator[Bounds]:
        """A few sets of bounds that hold no ``barred`` state, and much of the weight that is ``wanted``."""
        for caution in _CAUTIONS:
            narrow = self._narrowed(wanted / wanted.sum(), barred * (caution / max(barred.sum(), 1)))
            yield self._as_values(self._widened(narrow, barred))

    def _narrowed(self, wanted: Array, barred: Array) -> _Ranks:
        """Move in one bound after another, each time the one that tells the most, as in Quinlan's FOIL."""
        bounds = {name: (0, len(values) - 1) for name, values in self._values.items()}
        rows = ((wanted > 0) | (barred > 0)).nonzero()[0]
        while barred[rows].any():
            cuts = [cut for name in bounds for cut in self._cuts(name, bounds[name], rows, wanted[rows], barred[rows])]
            _, name, (low, high) = max(cuts)
            bounds[name] = low, high
            rows = rows[(self._ranks[name][rows] >= low) & (self._ranks[name][rows] <= high)]
        return bounds

    def _cuts(
        self, name: str, bounds: tuple[int, int], rows: Array, wanted: Array, barred: Array
    ) -> Iterator[tuple[float, str, tuple[int, int]]]:
        """The best new upper and lower bound on one name, each with its score."""
        ranks, size = self._ranks[name][rows], len(self._values[name])
        purity = wanted.sum() / (wanted.sum() + barred.sum())
        for upper in (True, False):
            order = ranks if upper else size - 1 - ranks
            good, bad = np.bincount(order, wanted, size).cumsum(), np.bincount(order, barred, size).cumsum()
            useful = ((good > 0) & (bad < bad[-1])).nonzero()[0]
            if len(useful):
                scores = good[useful] * (np.log(good[useful]) - np.log((good + bad)[useful] * purity))
                cut = int(useful[scores.argmax()])
                yield float(scores.max()), name, (bounds[0], cut) if upper else (size - 1 - cut, bounds[1])

    def _widened(self, bounds: _Ranks, barred: Array) -> _Ranks:
        """Drop each name that is not needed, and then move the other bounds out until they meet a barred state."""
        ranks = {name: column[barred] for name, column in self._ranks.items()}
        for drop_only in (True, False):
            for name, (low, high) in bounds.items():
                near = np.ones(len(ranks[name]), bool)
                for other in bounds.keys() - {name}:
                    near &= (ranks[other] >= bounds[other][0]) & (ranks[other] <= bounds[other][1])
                walls = ranks[name][near]
                if not drop_only or not len(walls):
                    above = walls[walls > high].min(initial=len(self._values[name]))
                    bounds[name] = int(walls[walls < low].max(initial=-1)) + 1, int(above) - 1
        return bounds

    def _as_values(self, bounds: _Ranks) -> Bounds:
        found = Bounds()
        for name, (low, high) in bounds.items():
            values = self._values[name].tolist()
            if (low, high) != (0, len(values) - 1):
                one = low == high
                found[name] = (
                    values[low] if low or one else None,
                    values[high] if high < len(values) - 1 or one else None,
                )
        return found
