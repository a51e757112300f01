"""Calling a rule once for many rolls, on arrays, and checking what that could not prove."""

import functools
from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns, take
from probkit.engine.python_rules.guarded_arrays import Guarded, Rolls, bare
from probkit.engine.python_rules.guarded_function import GuardedFunction
from probkit.engine.python_rules.observations import OBSERVED, Refusal, Seen
from probkit.engine.python_rules.return_values import RESULT, array_column, by_name
from probkit.engine.python_rules.single_calls import LOST_SUM, each_result

_GOLDEN = 0.618034  # its multiples scatter rows out of their order, which shows up a sort or a running sum
_BATCH = 48  # rolls that are tried a second time
_ROLLS_PER_TRY = 100_000  # a call for one roll takes about a hundredth of the time of one for so many


class Attempt(NamedTuple):
    """The ``results`` of a call on arrays, or its ``error``; and what was ``seen`` on the way."""

    results: Columns
    seen: set[Seen]
    error: Exception | None = None


class ArrayCall(NamedTuple):
    """A ``rule`` and ``size`` rolls for it. The ``settings`` change what the arrays do, to learn if that matters."""

    rule: GuardedFunction
    columns: Columns
    size: int
    settings: frozenset[Seen] = frozenset()

    def in_place(self) -> "ArrayCall":
        return self._replace(settings=self.settings | {Seen.CHANGE_ARRAYS})

    def other_quotient(self) -> "ArrayCall":
        return self._replace(settings=self.settings | {Seen.OTHER_QUOTIENT})

    def attempt(self, rows: Array | None = None) -> Attempt:
        """The call for these rows, or all. A rule that cannot work with truth values gets them as 0 and 1."""
        columns = self.columns if rows is None else take(self.columns, rows)
        size = self.size if rows is None else len(rows)
        first = self._attempt(columns, size)
        if Seen.TRUTHS in first.seen or (first.error and (Seen.NUMPY in first.seen or self.rule.names_numpy)):
            truths = {name: column.astype(np.int64) for name, column in columns.items() if column.dtype == bool}
            if truths:
                second = self._attempt(columns | truths, size)
                return first if second.error else second
        return first

    def _attempt(self, columns: Columns, size: int) -> Attempt:
        seen = set(self.settings)
        token = OBSERVED.set(seen)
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
            OBSERVED.reset(token)

    def _column(self, value: object, size: int, seen: set[Seen]) -> Array:
        column = array_column(bare(value), size)
        if not isinstance(value, (Rolls, int, str)):
            seen.update((Seen.NUMPY, Seen.UNPROVEN))
            if not isinstance(value, Guarded) and column.dtype == bool and self.rule.code.adds_comparisons:
                raise Refusal(LOST_SUM)
        return column

    def agrees(self, results: Columns, rows: Array) -> bool:
        """Whether these rows give the same results without the others."""
        apart = self.attempt(rows)
        return not apart.error and same(apart.results, take(results, rows))

    def agrees_in_samples(self, results: Columns) -> bool:
        """Tries a scattered batch, and some rows alone: among them the extreme results, which are often rare."""
        alone = set[int]()
        for column in results.values():
            alone |= {0, self.size - 1} if column.dtype.kind == "U" else {int(column.argmin()), int(column.argmax())}
        alone.update(scattered(self.size, (len(alone) < 2) + self.size // _ROLLS_PER_TRY).tolist())
        return self.repeats(results) and all(self.agrees(results, np.array([row])) for row in alone)

    def repeats(self, results: Columns) -> bool:
        """Whether a second call, on scattered rows, gives the same."""
        return self.agrees(results, scattered(self.size, _BATCH))

    def agrees_one_by_one(self, results: Columns, most: int) -> bool:
        """Whether up to so many rows give the same results in plain Python."""
        rows = sample(self.size, most)
        found = each_result(self.rule.for_one_roll(), take(self.columns, rows), len(rows))
        expected = [column[rows].tolist() for column in results.values()]
        if list(results) == [RESULT] and found == expected[0]:
            return True
        return found == [dict(zip(results, row, strict=True)) for row in zip(*expected, strict=True)]


def sample(size: int, most: int) -> Array:
    return scattered(size, most) if size > most else np.arange(size)


@functools.lru_cache(maxsize=64)
def scattered(size: int, count: int) -> Array:
    return (np.arange(1, min(size, count) + 1) * _GOLDEN % 1 * size).astype(int)


def same(first: Columns, second: Columns) -> bool:
    return first.keys() == second.keys() and not any(np.count_nonzero(first[name] != second[name]) for name in first)
