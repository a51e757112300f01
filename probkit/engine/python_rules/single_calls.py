"""Calling a rule that is written for one roll, once for each distinct roll."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

import numpy as np

from probkit.base.errors import InputError, listed, shown
from probkit.base.progress import progress
from probkit.engine.arrays import Array, Columns, group, take
from probkit.engine.python_rules.guarded_arrays import WORDS_IN_ORDER, Guarded
from probkit.engine.python_rules.guarded_function import OWN_CHANCE, GuardedFunction
from probkit.engine.python_rules.observations import OBSERVED, Refusal
from probkit.engine.python_rules.return_values import ONE_OR_DICT, RESULT, listed_column

LOST_SUM = (
    "the rule adds up comparisons of numbers from NumPy or pandas, where True + True is True. "
    "Put int(...) around the number that it looks up, or write 1 * (x >= 7) + (x >= 10)."
)
TWO_SUMS = "+ has two meanings for pools. Write [*a, *b] to join them, or np.add(a, b) to add them die by die."
_AT_A_TIME = 8192  # rolls between two reports of progress
_REPEATED = 16  # rolls that are read twice
_REPEATED_IF_IT_STORES = 4096


def _comparison(compare: Callable[[Any, Any], Any]) -> Any:
    def method(self: "PoolTuple", other: object) -> Any:
        if isinstance(other, int | float | np.ndarray | _NumpyPool):
            return compare(self.array(), other)
        return compare(tuple(self), tuple(other) if isinstance(other, PoolTuple | list) else other)

    return method


class PoolTuple(tuple[int, ...]):
    """A pool, from high to low. Where a tuple would say that ``dice == 6`` is false, this compares each die."""

    __slots__ = ()
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __hash__ = tuple.__hash__

    def array(self) -> Array:
        return np.array(self).view(Guarded)

    def __getitem__(self, key: Any) -> Any:
        found = tuple.__getitem__(self, key)
        return type(self)(found) if type(key) is slice else found

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "sort":
            raise AttributeError(f"a pool is a tuple from high to low, and has no {name!r}")
        return getattr(self.array(), name)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, PoolTuple):
            return _Joined((*self, *other))
        return (*self, *other) if isinstance(other, tuple | list) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return [*other, *self] if isinstance(other, list) else NotImplemented

    def __mul__(self, _: object) -> NoReturn:
        raise TypeError("write [2 * die for die in dice] to multiply each die, or list(dice) * 2 to repeat a pool")

    __rmul__ = __mul__


class _Joined(tuple[int, ...]):
    """Two pools, one after the other. To pick from them makes sense only where + was meant die by die."""

    __slots__ = ()

    def __getitem__(self, _: object) -> NoReturn:
        raise InputError(TWO_SUMS)


class _NumpyPool(PoolTuple):
    """A pool for a rule that uses NumPy. It does what an array does, and refuses what a tuple would do otherwise."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        return self.array()[key] if isinstance(key, np.ndarray) else super().__getitem__(key)

    def __add__(self, _: object) -> NoReturn:
        raise TypeError("write np.array(dice) to add to each die of a pool, or [*dice, *more] to join two pools")

    def __radd__(self, _: object) -> Any:
        return NotImplemented


class _PoolList(list[int]):
    """A pool that does whatever a list or a tuple does, to learn what a rule would mean if it were written for one."""

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return _PoolList(found) if type(key) is slice else found

    def __add__(self, other: Any) -> Any:
        return _PoolList([*self, *other])

    def __radd__(self, other: Any) -> Any:
        return _PoolList([*other, *self])

    def __eq__(self, other: Any) -> bool:
        """``dice == 6`` fails, as nobody means it to be false."""
        return list(self) == list(other)

    def __ne__(self, other: Any) -> bool:
        return not self == other


class _Word(str):
    """A word that refuses to be ranked by the alphabet."""

    __slots__ = ()

    def __lt__(self, _: object) -> NoReturn:
        raise Refusal(WORDS_IN_ORDER)

    __le__ = __gt__ = __ge__ = __lt__


def one_by_one(rule: GuardedFunction, columns: Columns, size: int, unchanged: Columns | None) -> Columns:
    """The results for every row. A result that a call leaves out is taken from ``unchanged``."""
    if rule.code.inverts:
        raise InputError("in a rule for one roll, ~True is -2, which counts as true. Write `not` in place of ~.")
    lines = [line for column in columns.values() for line in (column if column.ndim > 1 else [column])]
    numbers, examples = group(lines, size)
    distinct = take(columns, examples)
    results = []
    with progress("Reading rolls", len(examples)) as advance:
        for start in range(0, len(examples), _AT_A_TIME):
            count = min(_AT_A_TIME, len(examples) - start)
            results += each_result(rule, take(distinct, slice(start, start + count)), count)
            advance(count)
    found = _columns(rule, results, numbers, unchanged)
    repeated = _REPEATED_IF_IT_STORES if rule.code.stores else _REPEATED
    again = np.arange(0, len(examples), len(examples) // repeated + 1)[::-1]
    if each_result(rule, take(distinct, again), len(again)) != [results[row] for row in again.tolist()]:
        raise Refusal(f"the rule gives different results for the same roll. Either it remembers, or {OWN_CHANCE}")
    return found


def results_on_lists(rule: GuardedFunction, columns: Columns, size: int) -> Columns:
    """The results for every row, if the rule gets each pool as a list."""
    return _columns(rule, each_result(rule, columns, size, _PoolList), np.arange(size), columns)


def each_result(rule: GuardedFunction, columns: Columns, size: int, pool_type: type | None = None) -> list[Any]:
    """What the rule returns for each row, unchecked."""
    pool_type = pool_type or (_NumpyPool if rule.names_numpy else PoolTuple)
    values = [_values(column, pool_type) for column in columns.values()]
    names = list(columns)
    function = rule.function
    results = []
    token = OBSERVED.set(None)
    try:
        for row in zip(*values, strict=True) if names else [()] * size:
            roll = dict(zip(names, row))  # noqa: B905  (strict would cost a fifth of the time)
            result = function(**roll)
            if result is None:
                raise InputError(f"for {_worded(roll)} the rule returns nothing, but {ONE_OR_DICT}")
            results.append(dict(result) if type(result) is dict else result)  # the rule may use its dict again
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(f"The rule was reading {_worded(roll)}.")
        raise
    finally:
        OBSERVED.reset(token)
    return results


def _values(column: Array, pool_type: type) -> Iterable[object]:
    if column.ndim > 1:
        return map(pool_type, column.T.tolist())
    return map(_Word, column.tolist()) if column.dtype.kind == "U" else column.tolist()


def _worded(roll: Mapping[str, object]) -> str:
    return listed(f"{name}={shown(value)}" for name, value in roll.items()) or "any roll"


def _columns(rule: GuardedFunction, results: list[Any], numbers: Array, unchanged: Columns | None) -> Columns:
    """``numbers`` tells which of the results belongs to each row."""
    dicts = [issubclass(kind, Mapping) for kind in set(map(type, results))]
    if not any(dicts):
        return {RESULT: _column(rule, results)[numbers]}
    if not all(dicts):
        raise InputError("the rule returns a dict for some rolls only. Return one with the same names for each.")
    columns = {}
    for name in dict.fromkeys(name for result in results for name in result):
        given = _column(rule, [result[name] for result in results if name in result])
        if len(given) == len(results):
            columns[str(name)] = given[numbers]
            continue
        if not unchanged or name not in unchanged or unchanged[name].ndim > 1:
            raise InputError(f"the rule returns {shown(name)} for some rolls only. Return it for each.")
        if (given.dtype.kind == "U") != (unchanged[name].dtype.kind == "U"):
            listed_column([given[0], unchanged[name][0]])  # refuses words among numbers
        has = np.array([name in result for result in results])
        columns[str(name)] = np.where(has[numbers], given[(has.cumsum() - 1)[numbers]], unchanged[name])
    return columns


def _column(rule: GuardedFunction, values: list[Any]) -> Array:
    if rule.code.adds_comparisons and np.bool_ in set(map(type, values)):
        raise Refusal(LOST_SUM)
    return listed_column(values)
