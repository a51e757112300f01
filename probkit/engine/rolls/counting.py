"""NumPy's arithmetic, held to the results that Python's own numbers give."""

import math
from typing import Any

import numpy as np

from probkit.engine.rolls.watch import WATCH, NeedsOneRoll, Refusal, Seen, note, noted

NUMBER_AND_WORD = (
    "this compares a number with a word. A function sees each result as the rule returned it; "
    'for a name from .named(...), write result="name".'
)
WORDS_IN_ORDER = 'words have no order here. Write result in ("weak", "strong").'
_ANY_NUMBER = 7919  # stands for x // 0 in the other reading
_ORDERS = {np.less, np.less_equal, np.greater, np.greater_equal}
_SUMS = {np.add, np.subtract}
_GROWING = {np.multiply, np.power, np.square, np.left_shift}
_DIVISIONS = {np.floor_divide, np.remainder}
COUNTING = {np.negative, np.positive, np.right_shift, *_SUMS, *_GROWING, *_DIVISIONS}
COMPARISONS = {np.equal, np.not_equal, *_ORDERS}


def counted(ufunc: np.ufunc, sides: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Arithmetic with the results that Python's own numbers give, or none."""
    arrays = [np.asarray(side) for side in sides]
    if ufunc is np.add and all(array.ndim > 1 for array in arrays):
        note(Seen.JOIN)
    types = {array.dtype.type for array in arrays}
    if ufunc is np.multiply and np.bool_ in types and types <= {np.bool_, np.int64}:
        return ufunc(*sides, **options)  # nothing grows, and two truth values give a truth value
    if "out" in options and options["out"][0].dtype.itemsize < 8 and options["out"][0].dtype.kind in "biu":
        del options["out"]
    if not all(array.dtype.kind in "biu" for array in arrays):
        return ufunc(*sides, **options)
    arrays = [array.astype(np.int64, copy=False) for array in arrays]
    if ufunc in _GROWING or (ufunc in _SUMS and noted(Seen.LARGE)):
        _check_growth(ufunc, arrays)
    result = ufunc(*arrays, **options)
    if ufunc in _DIVISIONS and not arrays[1].all():
        if WATCH.get() is None:
            raise ZeroDivisionError("the rule divides by zero")
        note(Seen.BY_ZERO)
        return np.where(arrays[1] == 0, _ANY_NUMBER, result) if noted(Seen.OTHER_READING) else result
    return result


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
