"""Calling a rule once for many rolls, on arrays, and checking what that could not prove."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns, take
from probkit.engine.rolls.guarded import Guarded, Rolls, bare
from probkit.engine.rolls.plain import LOST_SUM
from probkit.engine.rolls.rebinding import Rebound
from probkit.engine.rolls.returned import array_column, by_name
from probkit.engine.rolls.watch import WATCH, Refusal, Seen

_GOLDEN = 0.618034  # its multiples scatter rows out of their order, which shows up a sort or a running sum
_BATCH = 48
_ROLLS_PER_TRY = 100_000  # a call for one roll takes about a hundredth of the time of one for so many


class Attempt(NamedTuple):
    """The ``results`` of a call on arrays, or its ``error``; and what was ``seen`` on the way."""

    results: Columns
    seen: set[Seen]
    error: Exception | None = None


class Bulk:
    def __init__(self, function: Callable[..., object], columns: Columns, size: int) -> None:
        self.function, self.columns, self.size = function, columns, size
        self.rule = Rebound(function, one_roll=False)

    def attempt(self, rows: Array | None = None, other_reading: bool = False) -> Attempt:
        """The call for these rows, or all. A rule that cannot work with truth values gets them as 0 and 1."""
        columns, size = (self.columns, self.size) if rows is None else (take(self.columns, rows), len(rows))
        first = self._attempt(columns, size, other_reading)
        if first.error and (Seen.NUMPY in first.seen or self.rule.names_numpy):
            truths = {name: column.astype(np.int64) for name, column in columns.items() if column.dtype == bool}
            if truths and not (second := self._attempt(columns | truths, size, other_reading)).error:
                return second
        return first

    def _attempt(self, columns: Columns, size: int, other_reading: bool) -> Attempt:
        seen = {Seen.OTHER_READING} if other_reading else set()
        token = WATCH.set(seen)
        try:
            with np.errstate(all="ignore"):
                returned = self.rule.function(**{name: column.copy().view(Rolls) for name, column in columns.items()})
            results = {str(name): self._column(value, size, seen) for name, value in by_name(returned).items()}
            return Attempt(results, seen)
        except Refusal:
            raise
        except Exception as error:
            return Attempt({}, seen, error)
        finally:
            WATCH.reset(token)

    def _column(self, value: object, size: int, seen: set[Seen]) -> Array:
        column = array_column(bare(value), size)
        if not isinstance(value, Rolls | int | str):
            seen.update((Seen.NUMPY, Seen.UNPROVEN))
            unguarded_truth = not isinstance(value, Guarded) and column.dtype == bool
            if unguarded_truth and any(code.adds_comparisons for code in self.rule.code):
                raise Refusal(LOST_SUM)
        return column

    def agrees(self, results: Columns, rows: Array, other_reading: bool = False) -> bool:
        """Whether these rows give the same results without the others."""
        apart = self.attempt(rows, other_reading)
        return not apart.error and _same(apart.results, take(results, rows))

    def agrees_in_samples(self, results: Columns) -> bool:
        """Tries a scattered batch, and some rows alone: among them the extreme results, which are often rare."""
        alone = set(scattered(self.size, 1 + self.size // _ROLLS_PER_TRY).tolist())
        for column in results.values():
            alone |= {0, self.size - 1} if column.dtype.kind == "U" else {int(column.argmin()), int(column.argmax())}
        return self.repeats(results) and all(self.agrees(results, np.array([row])) for row in alone)

    def repeats(self, results: Columns) -> bool:
        """Whether a second call, on scattered rows, gives the same."""
        return self.agrees(results, scattered(self.size, _BATCH))


def scattered(size: int, count: int) -> Array:
    return (np.arange(1, min(size, count) + 1) * _GOLDEN % 1 * size).astype(int)


def _same(first: Columns, second: Columns) -> bool:
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)
