"""Calling a designer's own function on arrays, and catching the mistakes that would otherwise pass in silence."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from probkit.base.errors import InputError, listed, shown
from probkit.engine.arrays import Array, Columns, take

RESULT = "value"  # the column of a rule that returns a single result
_MANY = "gets many rolls at once, as NumPy arrays"
_REWRITES = (
    "Write np.where(test, x, y) for `if`, np.maximum(a, b) and np.minimum(a, b) for max and min, "
    "(a > 1) & (b > 1) for `and`, | for `or`, ~ for `not`, and np.isin(a, [1, 2]) for `in`."
)
_ORDERS = (np.less, np.less_equal, np.greater, np.greater_equal)


class _Rolls(np.ndarray[Any, Any]):
    """An array that refuses `if`, and adds truth values as numbers. Plain NumPy would make True + True True."""

    def __bool__(self) -> bool:
        raise InputError(f"a rule {_MANY}, so Python cannot tell whether they are true. {_REWRITES}")

    def __contains__(self, _: object) -> bool:
        raise InputError(f"a rule {_MANY}, so `in` would search them all. Write (pool == 6).any(axis=0).")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        inputs = _plain(inputs)
        if ufunc in (np.equal, np.not_equal, *_ORDERS) and method == "__call__":
            _check_comparison(ufunc, inputs)
        if ufunc in (np.multiply, np.power) and method == "__call__":
            _check_overflow(ufunc, inputs)
        if ufunc in (np.add, np.subtract, np.negative, np.positive) and method == "__call__":
            inputs = tuple(np.asarray(x, np.int64) if np.asarray(x).dtype == bool else x for x in inputs)
            if "out" in options and options["out"][0].dtype == bool:
                del options["out"]
        return _watched(getattr(ufunc, method)(*inputs, **{key: _plain(value) for key, value in options.items()}))

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _watched(func(*_plain(args), **{key: _plain(value) for key, value in kwargs.items()}))


def _check_comparison(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> None:
    """NumPy would call a number and a word unequal, and order words by the alphabet."""
    words = [np.asarray(side).dtype.kind == "U" for side in inputs]
    if any(words) and not all(words):
        raise InputError(
            "this compares a number with a word. A function sees each result as the rule returned it; "
            'for a name from .named(...), write result="name".'
        )
    if all(words) and ufunc in _ORDERS:
        raise InputError('words have no order here. Write np.isin(result, ["weak", "strong"]).')


def _check_overflow(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> None:
    """NumPy's whole numbers would wrap around without a word."""
    if all(np.asarray(side).dtype.kind == "i" for side in inputs):
        with np.errstate(all="ignore"):
            if (np.abs(ufunc(*inputs, dtype=float)) >= 2**63).any():
                raise InputError("a number inside the rule grows past 2**63. Use smaller numbers.")


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_plain(item) for item in value)
    return value.view(np.ndarray) if isinstance(value, _Rolls) else value


def _watched(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(_watched(item) for item in value)
    return value.view(_Rolls) if isinstance(value, np.ndarray) else value


def check_arguments(function: object, names: Collection[str]) -> None:
    if not callable(function):
        raise InputError(f"expected a function, not {shown(function)}. Pass its name, without brackets.")
    try:
        inspect.signature(function).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"the function does not take what it is given ({listed(names)}): {error}.") from None
    except ValueError:  # a built-in without a signature
        pass


def wanted(function: Callable[..., object], offered: Collection[str]) -> list[str]:
    """The offered names that a function asks for."""
    parameters = inspect.signature(function).parameters.values() if callable(function) else ()
    everything = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    names = [name for name in offered if everything or name in {parameter.name for parameter in parameters}]
    try:
        check_arguments(function, names)
    except InputError as error:
        raise InputError(f"{error} It may ask for: {listed(offered)}.") from None
    return names


def call(function: Callable[..., object], columns: Columns, size: int) -> Columns:
    """The function's results, one column each. Some rows are tried apart, since none may depend on another."""
    results = _call(function, columns, size)
    # The golden ratio scatters rows out of their order, which shows up a sort or a running sum along the wrong axis.
    scattered = (np.arange(1, min(size, 48) + 1) * 0.618034 % 1 * size).astype(int)
    for rows in ([0], [size - 1], scattered[:1], scattered[1:2], scattered) if size > 1 else ():
        apart = _call(function, take(columns, np.asarray(rows)), len(rows))
        if any(not np.array_equal(apart.get(name, ()), column[rows]) for name, column in results.items()):
            raise InputError(
                "the rule's result for one roll depends on other rolls, or on chance. Give np.sum, np.max, np.sort "
                "and the like axis=0, and pass every die in as an argument."
            )
    return results


def _call(function: Callable[..., object], columns: Columns, size: int) -> Columns:
    try:
        result = function(**{name: _watched(column.copy()) for name, column in columns.items()})
    except InputError:
        raise
    except AttributeError as error:
        if isinstance(error.obj, np.ndarray) and hasattr(list, error.name or ""):
            raise InputError(
                f"a rule {_MANY}, not as lists. A pool has one line per die, from high to low: pool[0] is the "
                "highest die, and (pool == 6).sum(axis=0) counts the sixes."
            ) from error
        raise
    except (TypeError, ValueError) as error:
        if any(word in str(error) for word in ("truth value", "scalar", "unhashable", "__round__", "__trunc__")):
            raise InputError(
                f"a rule {_MANY}, and this one treats them as one number ({error}). {_REWRITES} "
                "For int(x) write x.astype(int), and for a look-up np.array(table)[x]."
            ) from error
        raise
    if isinstance(result, tuple | list) or result is None or (isinstance(result, Mapping) and not result):
        raise InputError('a rule returns one array, or several in a dict, as in {"hits": hits, "match": a == b}.')
    results = result if isinstance(result, Mapping) else {RESULT: result}
    return {str(name): _column(value, size) for name, value in results.items()}


def _column(value: object, size: int) -> Array:
    column = np.full(size, value) if type(value) in (int, bool, str) else np.asarray(value)
    if column.shape != (size,):
        raise InputError(
            f"a rule {_MANY}, and must return one result for each roll. To combine dice, give np.sum, np.max and "
            "the like axis=0, as in np.max([a, b], axis=0)."
        )
    if column.dtype.kind in "Ub":
        return column
    if column.dtype.kind not in "iuf" or not (np.isfinite(column).all() and (column % 1 == 0).all()):
        raise InputError("a rule's results are whole numbers, truth values or words. Divide with // or round them.")
    if np.abs(column).max() > 2**53:
        raise InputError("a rule's results must stay below 2**53. Use smaller numbers.")
    return column.astype(np.int64)
