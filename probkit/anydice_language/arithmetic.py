"""AnyDice's arithmetic on whole numbers, written so that each may also be an array: one for each roll of a batch."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError

Number = Any  # an int, or an array of them


def _divide(first: Number, second: Number) -> Number:
    """Rounds towards 0, and dividing by 0 gives 0."""
    size = abs(first) // (abs(second) + (second == 0))
    return size * (second != 0) * (1 - 2 * ((first < 0) != (second < 0)))


def _power(base: Number, exponent: Number) -> Number:
    """A negative exponent gives a fraction, which rounds towards 0."""
    if np.any((base == 0) & (exponent < 0)):
        raise InputError("0 has no negative power. Expected an exponent of 0 or more.")
    is_whole = (exponent >= 0) | (abs(base) == 1)
    times = abs(exponent) * is_whole
    with np.errstate(over="ignore"):
        checked(np.float_power(base, times))
    return base**times * is_whole


COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
OPERATIONS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": _power,
    "=": lambda first, second: (first == second) * 1,
    "!=": lambda first, second: (first != second) * 1,
    "<": lambda first, second: (first < second) * 1,
    ">": lambda first, second: (first > second) * 1,
    "<=": lambda first, second: (first <= second) * 1,
    ">=": lambda first, second: (first >= second) * 1,
    "&": lambda first, second: ((first != 0) & (second != 0)) * 1,
    "|": lambda first, second: ((first != 0) | (second != 0)) * 1,
    "highest": lambda first, second: first + (second - first) * (second > first),
    "lowest": lambda first, second: first + (second - first) * (second < first),
}
EFFORT = {"/": 6, "^": 140, "*": 3, "+": 2, "-": 2, "highest": 3, "lowest": 3, "&": 2, "|": 2}  # where it is not 1


def calculate(sign: str, first: Number, second: Number) -> Number:
    if sign == "*":  # an array would overflow in silence
        checked(first * 1.0 * second)
    result = OPERATIONS[sign](first, second)
    return checked(result) if sign in ("+", "-") else result


def checked(number: Number) -> Number:
    limits.VALUE.check(abs(number) if type(number) in (int, float) else np.abs(number).max(), "Use smaller numbers.")
    return number
