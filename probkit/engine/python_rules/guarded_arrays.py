"""Arrays for a designer's rule. They count as Python does, and note whatever could carry one roll into another.

Rolls run along the last axis. ``Rolls`` holds only what is known to keep them apart; any other array is ``Guarded``.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Set
from typing import Any

import numpy as np

from probkit.engine.python_rules.observations import MIXING, OBSERVED, NeedsOneRoll, Refusal, Seen, note, noted

_SEQUENCES = (list, tuple)
_BITWISE = {np.bitwise_and, np.bitwise_or, np.bitwise_xor}
_EACH_ROLL = {"where", "select", "choose", "clip", "round", "around", "copy", "zeros_like", "ones_like", "full_like"}
_LOOK_UPS = {"isin": 0, "digitize": 0, "interp": 0, "searchsorted": 1, "take": 1}  # and which argument holds the rolls
_STACKS = {"array", "asarray", "stack", "vstack"}
_LOGIC_ON_TRUTHS = {"diff", "dot", "inner", "tensordot", "einsum"}  # with `xor` for - and `or` for +
_AXIS_SECOND = {"sum", "prod", "max", "min", "amax", "amin", "any", "all", "mean", "median", "std", "var", "ptp"}
_AXIS_SECOND |= {"sort", "argsort", "argmax", "argmin", "cumsum", "cumprod", "count_nonzero", "flip", "average"}
_ALONG_AXIS = _AXIS_SECOND | {"diff", "roll", "partition", "percentile", "quantile", "unique", "bincount"}
_DEFAULT_AXIS = dict.fromkeys(("sort", "argsort", "partition", "diff"), -1)  # any other takes the whole array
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
_ARITHMETIC = {np.negative, np.positive, np.right_shift, *_SUMS, *_GROWING, *_DIVISIONS}
_COMPARISONS = {np.equal, np.not_equal, *_ORDERS}


class Guarded(np.ndarray[Any, Any]):
    """An array in which True + True is 2, and whole numbers never wrap around."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return run_ufunc(ufunc, method, *inputs, **options)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return run_function(func, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        if type(self) is Rolls and type(key) is Rolls:  # as with a mask, the picked entries leave their places
            note(Seen.UNPROVEN)
            return guarded(bare(self)[bare(key)])
        keys = key if type(key) is tuple else (key,)
        rolled = [part for part in keys if isinstance(part, Rolls)]
        if isinstance(self, Rolls):
            apart = bare(self).ndim > 1 and isinstance(key, int | slice | np.integer)
        else:
            by_number = all(bare(part).dtype != bool for part in rolled)
            apart = bool(rolled) and by_number and all(isinstance(part, int | Rolls) for part in keys)
            apart = apart and len(keys) == self.ndim
        if not apart and (rolled or isinstance(self, Rolls)):
            note(Seen.UNPROVEN)
        numbers = tuple(int(part) if type(part) is bool else part for part in keys)  # table[True] is table[1]
        return guarded(bare(self)[bare(numbers)], Rolls if apart else Guarded)

    def __setitem__(self, key: Any, value: Any) -> None:
        plain = bare(self)
        given = bare(value)
        if type(value) in (int, bool, str) and _is_mask(key, self):
            note(Seen.NUMPY)
        elif _holds_rolls((self, key, value)):
            note(Seen.NUMPY, Seen.UNPROVEN)
        _check_fits(plain, given)
        plain[bare(key)] = given

    def __iter__(self) -> Iterator[Any]:
        plain = bare(self)
        if plain.ndim > 1:
            return (line.view(type(self)) for line in plain)
        if isinstance(self, Rolls):
            note(Seen.UNPROVEN)
        return iter(plain.tolist() if OBSERVED.get() is None else list(plain))


def _in_place(apart: Callable[[Any, Any], Any], itself: Callable[[Any, Any], Any]) -> Any:
    """``total += bonus`` leaves other names for ``total`` alone, as it does for a number."""

    def method(self: Any, other: Any) -> Any:
        if bare(self).ndim > 1 or noted(Seen.CHANGE_ARRAYS):
            return itself(self, other)
        note(Seen.IN_PLACE)
        return apart(self, other)

    return method


class Rolls(Guarded):
    """One entry for each roll, which depends on that roll alone."""

    __iadd__ = _in_place(operator.add, np.ndarray.__iadd__)
    __isub__ = _in_place(operator.sub, np.ndarray.__isub__)
    __imul__ = _in_place(operator.mul, np.ndarray.__imul__)
    __ifloordiv__ = _in_place(operator.floordiv, np.ndarray.__ifloordiv__)
    __imod__ = _in_place(operator.mod, np.ndarray.__imod__)
    __iand__ = _in_place(operator.and_, np.ndarray.__iand__)
    __ior__ = _in_place(operator.or_, np.ndarray.__ior__)
    __ixor__ = _in_place(operator.xor, np.ndarray.__ixor__)
    __ipow__ = _in_place(operator.pow, np.ndarray.__ipow__)
    __ilshift__ = _in_place(operator.lshift, np.ndarray.__ilshift__)
    __irshift__ = _in_place(operator.rshift, np.ndarray.__irshift__)

    def _one_roll(self, *_: object) -> Any:
        raise NeedsOneRoll(
            "this rule uses NumPy on many rolls at once, and also treats them as one number. Write it in plain Python, "
            "or use np.where(test, x, y) for `if`, np.maximum for max, & for `and`, | for `or` and np.isin for `in`."
        )

    __bool__ = __contains__ = __int__ = __float__ = __index__ = _one_roll

    def __len__(self) -> int:
        if bare(self).ndim == 1:
            note(Seen.UNPROVEN)
        return len(bare(self))

    def __repr__(self) -> str:
        note(Seen.UNPROVEN)
        return str(bare(self))

    __str__ = __repr__

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_") or name in ("dtype", "ndim"):
            return super().__getattribute__(name)
        if name in ("astype", "copy"):
            note(Seen.NUMPY)
            return super().__getattribute__(name)
        found = getattr(np.ndarray.view(self, Guarded), name)
        note(Seen.NUMPY)
        if name != "sort" and (name in _ALONG_AXIS or name in ("clip", "round")):  # .sort() works in place
            return functools.partial(run_function, getattr(np, name), self)
        note(Seen.UNPROVEN)
        return found


class _Flipped(Rolls):
    """``~`` of whole numbers: -1 for 0 and -2 for 1, both true. It is of use only as a mask for ``&``."""


def bare(value: Any) -> Any:
    """The value with NumPy's own arrays in place of ours."""
    kind = type(value)
    if kind is Rolls or kind is Guarded:
        return np.asarray(value)
    if kind is _Flipped:
        raise Refusal("~ turns only truth values round, and this is a number. Write (x == 0) in place of ~x.")
    return kind(map(bare, value)) if kind in _SEQUENCES else value


def guarded(value: Any, kind: type[Guarded] = Guarded) -> Any:
    """What NumPy gave back, as one of our arrays. For a single roll, a single number is Python's own."""
    if type(value) is np.ndarray and value.ndim:
        return value.view(kind)
    if type(value) is tuple:
        return tuple(guarded(item, kind) for item in value)
    if isinstance(value, np.ndarray | np.generic) and not value.ndim and OBSERVED.get() is None:
        return value.item()
    if isinstance(value, np.generic) and any(map(noted, MIXING)):
        value = np.asarray(value)  # a sum over all rolls stays guarded
    return value.view(kind) if type(value) is np.ndarray else value


def run_ufunc(ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    if method != "__call__" or ufunc.signature:
        return _run_whole(ufunc, method, inputs, options)
    kind = _kind_for_each_roll((*inputs, *options.get("out", ()), options.get("where")) if options else inputs)
    if ufunc in _BITWISE and _Flipped in map(type, inputs):
        if ufunc is not np.bitwise_and or all(type(side) is _Flipped for side in inputs):
            kind = _Flipped
        inputs = tuple(np.ndarray.view(side, Rolls) if type(side) is _Flipped else side for side in inputs)
    sides = tuple(map(bare, inputs))
    options = {name: bare(value) for name, value in options.items()}
    if ufunc is np.invert:
        note(Seen.NUMPY, Seen.INVERT)
        kind = _Flipped if kind is Rolls and sides[0].dtype != bool else kind
    elif ufunc in _COMPARISONS:
        _check_comparison(ufunc, sides)
    elif ufunc in (np.divide, np.divmod) and not np.all(sides[1]):
        return guarded(_by_zero(ufunc(*sides, **options), sides[1]), kind)
    elif ufunc in _ARITHMETIC:
        return guarded(_python_arithmetic(ufunc, sides, options), kind)
    return guarded(ufunc(*sides, **options), kind)


def _run_whole(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """A method such as ``np.maximum.reduce``."""
    if method in ("reduce", "accumulate"):
        kind = _kind_along(inputs[0], options.get("axis", inputs[1] if len(inputs) > 1 else 0))
        if ufunc is np.multiply:
            _check_size(getattr(ufunc, method)(np.asarray(bare(inputs[0]), float), axis=options.get("axis", 0)))
    else:
        kind = _unproven(inputs)
        note(Seen.TRUTHS)
    result = getattr(ufunc, method)(*bare(inputs), **{name: bare(value) for name, value in options.items()})
    return guarded(result, kind)


def run_function(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    note(Seen.NUMPY)
    name = getattr(function, "__name__", "")
    if name == "isin" and len(args) > 1 and isinstance(args[1], Set | dict):  # NumPy would find nothing in them
        args = (args[0], list(args[1]), *args[2:])
    if name in _LOGIC_ON_TRUTHS:
        note(Seen.TRUTHS)
    everything = (*args, *options.values())
    plain = bare(args)
    plain_options = {key: bare(value) for key, value in options.items()}
    if name in ("prod", "cumprod") and args and np.asarray(plain[0]).dtype.kind == "i":
        axis = args[1] if len(args) > 1 else options.get("axis")
        _check_size(function(np.asarray(plain[0], float), axis))
    if name == "full_like" and len(args) == 2 and "dtype" not in options:
        _check_fits(np.asarray(plain[0]), plain[1])
    result = function(*plain, **plain_options)
    if not _holds_rolls(everything):
        return guarded(result)
    if name in _ALONG_AXIS and args:
        axis = options.get("axis", args[1] if len(args) > 1 and name in _AXIS_SECOND else _DEFAULT_AXIS.get(name))
        kind = _kind_along(args[0], None if name == "unique" else axis)
    elif name in _EACH_ROLL and (name != "where" or len(args) == 3):
        kind = _kind_for_each_roll(_parts(name, everything))
    elif name in _STACKS and len(args) == 1 and set(options) <= {"dtype"}:
        kind = _kind_for_each_roll(args[0] if type(args[0]) in (list, tuple) else args)
    elif name in _LOOK_UPS and [at for at, arg in enumerate(everything) if _holds_rolls(arg)] == [_LOOK_UPS[name]]:
        kind = _kind_for_each_roll([everything[_LOOK_UPS[name]]])
    else:
        kind = _unproven(everything)
    return guarded(result, kind)


def _parts(name: str, arguments: tuple[Any, ...]) -> list[Any]:
    """The arrays among a function's arguments. Two functions take theirs in lists."""
    in_lists = name in ("select", "choose")
    return [part for arg in arguments for part in (arg if in_lists and type(arg) in (list, tuple) else [arg])]


def _holds_rolls(value: Any) -> bool:
    if type(value) not in _SEQUENCES:
        return isinstance(value, Rolls)
    return Rolls in map(type, value) or any(map(_holds_rolls, value))


def _is_mask(key: Any, array: Guarded) -> bool:
    """Whether the key picks some of the array's entries, each by its own roll."""
    both = type(key) is Rolls and type(array) is Rolls
    return both and bare(key).dtype == bool and bare(key).shape == bare(array).shape


def _unproven(inputs: Any) -> type[Guarded]:
    if _holds_rolls(inputs):
        note(Seen.NUMPY, Seen.UNPROVEN)
    return Guarded


def _kind_for_each_roll(operands: Any) -> type[Guarded]:
    """Entry by entry, rolls stay apart, unless they meet another array that differs from roll to roll."""
    if not _holds_rolls(operands):
        return Guarded
    for operand in operands:
        if type(operand) is int or isinstance(operand, Rolls):
            continue
        if isinstance(operand, (list, tuple)) or (isinstance(operand, np.ndarray) and operand.ndim):
            note(Seen.UNPROVEN)
        if type(operand) is np.ndarray and operand.dtype == bool:
            note(Seen.FOREIGN_TRUTHS)
    return Rolls


def _kind_along(dice: Any, axis: object) -> type[Guarded]:
    """Along an axis, rolls stay apart unless it is their own."""
    if not _holds_rolls(dice):
        return Guarded
    note(Seen.NUMPY)
    listed = type(dice) in (list, tuple)
    depth = 1 + np.ndim(bare(dice[0])) if listed else dice.ndim
    if isinstance(axis, int) and depth > 1 and axis % depth != depth - 1:
        return _kind_for_each_roll(dice if listed else [dice])
    if depth == 1:
        note(Seen.ACROSS)
    else:
        note(Seen.WHOLE_POOL if axis is None else Seen.WRONG_AXIS)
    return Guarded


def _python_arithmetic(ufunc: np.ufunc, sides: tuple[Any, ...], options: dict[str, Any]) -> Any:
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
    return _by_zero(result, arrays[1]) if ufunc in _DIVISIONS and not arrays[1].all() else result


def _by_zero(result: Any, divisor: Any) -> Any:
    """NumPy divides by zero without a word. That is harmless only if any other result would have done as well."""
    if OBSERVED.get() is None:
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
    if ufunc is np.multiply:
        largest = [max(-int(side.min(initial=0)), int(side.max(initial=0))) for side in arrays]
        if math.prod(largest) <= 2**53:
            return
    floats = [array.astype(float) for array in arrays]
    with np.errstate(all="ignore"):
        _check_size(floats[0] * 2 ** floats[1] if ufunc is np.left_shift else ufunc(*floats))


def _check_size(estimate: Any) -> None:
    """NumPy's whole numbers would wrap around without a word."""
    largest = np.abs(estimate).max(initial=0)
    if not largest < 2**63:
        raise NeedsOneRoll("a number inside the rule grows past 2**63. Use smaller numbers, or plain Python.")
    if largest > 2**53:
        note(Seen.LARGE)


def _check_comparison(ufunc: np.ufunc, sides: tuple[Any, ...]) -> None:
    """NumPy would call a number and a word unequal, and order words by the alphabet."""
    kinds = [np.asarray(side).dtype.kind for side in sides]
    if "U" in kinds and set(kinds) - {"U", "O"}:
        raise Refusal(NUMBER_AND_WORD)
    if "U" in kinds and ufunc in _ORDERS:
        raise Refusal(WORDS_IN_ORDER)


def _check_fits(array: Any, value: Any) -> None:
    """NumPy would store 5 as True, and "strong" as "stro"."""
    if array.dtype.kind not in "bU":
        return
    given = np.asarray(value)
    if given.dtype.kind in "iufU" and (given.astype(array.dtype).astype(given.dtype) != given).any():
        raise NeedsOneRoll(
            "this stores a number among truth values, or a word among shorter ones, and NumPy would cut it down. "
            "Build the result with np.where or np.select."
        )
