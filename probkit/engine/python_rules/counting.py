"""NumPy's arithmetic, held to the results that Python's own numbers give."""

import math
from typing import Any

import numpy as np

from probkit.engine.python_rules.watch import WATCH, NeedsOneRoll, Refusal, Seen, note, noted

NUMBER_AND_WORD = (
    "this compares a number with a word. A function sees each result as the rule returned it; "
    'for a name from .named(...), write result="name".'
)
WORDS_IN_ORDER = 'words have no order here. Write result in ("weak", "strong").'
_ANY_NUMBER = 7919  # stands for x // 0 to learn whether that matters
_WHOLE = frozenset("biu")
_ORDERS = {np.less, np.less_equal, np.greater, np.greater_equal}
_SUMS = {np.add, np.subtract}
_GROWING = {np.multiply, np.power, np.square, np.left_shift}
_DIVISIONS = {np.floor_divide, np.remainder}
COUNTING = {np.negative, np.positive, np.right_shift, *_SUMS, *_GROWING, *_DIVISIONS}
COMPARISONS = {np.equal, np.not_equal, *_ORDERS}


def counted(ufunc: np.ufunc, sides: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Arithmetic with the results that Python's own numbers give, or none."""
    arrays = [np.asarray(side) for side in sides]
    kinds = [array.dtype.kind for array in arrays]
    if ufunc is np.add and max(arrays[0].ndim, arrays[1].ndim) > 1:
        _check_join(sides, arrays)
    if ufunc is np.multiply and "b" in kinds and all(array.dtype in (bool, np.int64) for array in arrays):
        return ufunc(*sides, **options)  # nothing grows, and two truth values give a truth value
    if "out" in options and options["out"][0].dtype.itemsize < 8 and options["out"][0].dtype.kind in "biu":
        del options["out"]
    if not _WHOLE.issuperset(kinds):
        return ufunc(*sides, **options)
    arrays = [array.astype(np.int64, copy=False) for array in arrays]
    if ufunc in _GROWING or (ufunc in _SUMS and noted(Seen.LARGE)):
        _check_growth(ufunc, arrays)
    result = ufunc(*arrays, **options)
    return by_zero(result, arrays[1]) if ufunc in _DIVISIONS and not arrays[1].all() else result


def by_zero(result: Any, divisor: Any) -> Any:
    """NumPy divides by zero without a word. That is harmless only if any other result would have done as well."""
    if WATCH.get() is None:
        raise ZeroDivisionError("the rule divides by zero")
    note(Seen.BY_ZERO)
    if not noted(Seen.OTHER_QUOTIENT):
        return result
    other = np.where(np.equal(divisor, 0), np.where(np.equal(result, -np.inf), -_ANY_NUMBER, _ANY_NUMBER), result)
    return tuple(other) if type(result) is tuple else other


def _check_join(sides: tuple[Any, ...], arrays: list[Any]) -> None:
    """NumPy would take ``dice + (bonus,)`` for the bonus on each die."""
    lines = {len(array) for array in arrays[:2] if array.ndim}
    if len(lines) > 1 and any(type(side) in (list, tuple) for side in sides):
        raise NeedsOneRoll("write [*dice, extra] to put another die into a pool, or dice + extra to add to each die.")
    if arrays[0].ndim == arrays[1].ndim:
        note(Seen.ADDS_POOLS if len(lines) == 1 else Seen.SPREADS_POOL)


def _check_growth(ufunc: np.ufunc, arrays: list[Any]) -> None:
    if (
        ufunc is np.multiply
        and math.prod(max(-int(side.min(initial=0)), int(side.max(initial=0))) for side in arrays) <= 2**53
    ):
        return
    floats = [array.astype(float) for array in arrays]
    with np.errstate(all="ignore"):
        check_size(floats[0] * 2 ** floats[1] if ufunc is np.left_shift else ufunc(*floats))


def check_size(estimate: Any) -> None:
    """NumPy's whole numbers would wrap around without a word."""
    largest = np.abs(estimate).max(initial=0)
    if not largest < 2**63:
        raise NeedsOneRoll("a number inside the rule grows past 2**63. Use smaller numbers, or plain Python.")
    if largest > 2**53:
        note(Seen.LARGE)


def check_comparison(ufunc: np.ufunc, sides: tuple[Any, ...]) -> None:
    """NumPy would call a number and a word unequal, and order words by the alphabet."""
    kinds = [np.asarray(side).dtype.kind for side in sides]
    if "U" in kinds and set(kinds) - {"U", "O"}:
        raise Refusal(NUMBER_AND_WORD)
    if "U" in kinds and ufunc in _ORDERS:
        raise Refusal(WORDS_IN_ORDER)


def check_fits(array: Any, value: Any) -> None:
    """NumPy would store 5 as True, and "strong" as "stro"."""
    if array.dtype.kind not in "bU" or (given := np.asarray(value)).dtype.kind not in "iufU":
        return
    if (given.astype(array.dtype).astype(given.dtype) != given).any():
        raise NeedsOneRoll(
            "this stores a number among truth values, or a word among shorter ones, and NumPy would cut it down. "
            "Build the result with np.where or np.select."
        )
