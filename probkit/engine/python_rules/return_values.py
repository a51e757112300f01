"""What a designer's function returns, checked and made into columns."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from probkit.base.errors import InputError, shown
from probkit.engine.arrays import Array
from probkit.engine.results.cases import WORDS_OR_NUMBERS

RESULT = "value"  # the column of a rule that returns a single result
ONE_OR_DICT = 'a rule returns one result, or several in a dict, as in {"hits": hits, "match": a == b}.'
_KINDS = "a rule's results are whole numbers, truth values or words"
_LARGEST = 2**53
_TOO_LARGE = "a rule's results must stay below 2**53. Use smaller numbers."


def by_name(result: object) -> Mapping[Any, Any]:
    if isinstance(result, np.ndarray):
        return {RESULT: result}
    if isinstance(result, tuple | list) or result is None:
        raise InputError(ONE_OR_DICT)
    return result if isinstance(result, Mapping) else {RESULT: result}


def array_column(value: object, size: int) -> Array:
    """The result of one call for ``size`` rolls."""
    column = np.full(size, value) if type(value) in (int, bool, str) else np.asarray(value)
    if column.shape != (size,):
        raise InputError(
            "a rule in NumPy must return one result for each roll. To combine dice, give np.sum, np.max and "
            "the like axis=0, as in np.max([a, b], axis=0)."
        )
    if column.dtype.kind in "Ub":
        return column
    if column.dtype == object:
        return listed_column(column.tolist())
    whole = column.dtype.kind in "iu" or (column.dtype.kind == "f" and (np.floor(column) == column).all())
    if not whole:
        raise InputError(f"{_KINDS}. Divide with // or round them.")
    if np.maximum.reduce(column, initial=0) > _LARGEST or np.minimum.reduce(column, initial=0) < -_LARGEST:
        raise InputError(_TOO_LARGE)
    return column.astype(np.int64, copy=False)


def listed_column(values: Sequence[Any]) -> Array:
    """The results of one call for each roll."""
    kinds = set(map(type, values))
    if not kinds <= {int, bool, str}:
        values = list(map(_simple, values))
        kinds = set(map(type, values))
    if str in kinds and len(kinds) > 1:
        raise InputError(WORDS_OR_NUMBERS)
    if int in kinds and max(max(values), -min(values)) > _LARGEST:
        raise InputError(_TOO_LARGE)
    return np.array(values, np.int64 if int in kinds else None)


def _simple(value: Any) -> int | str:
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = value.item()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Real):
        if value % 1 != 0:
            raise InputError(f"{_KINDS}, not {shown(value)}. Divide with // or round them.")
        return int(cast(float, value))
    if isinstance(value, tuple | list | np.ndarray):
        raise InputError(f"{ONE_OR_DICT} This one returned {shown(value)}.")
    raise InputError(f"{_KINDS}, not {shown(value)}. Pass every die in as an argument, and return what they come to.")
