"""What each operator does with numbers, sequences and dice.

A function is given many rolls at once (see ``functions``), so a number may be an array with one entry for each roll,
and a sequence may hold such numbers. Whatever needs a plain value asks for it with ``plain``.
"""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from probkit.anydice_language import dice
from probkit.anydice_language.arithmetic import COMPARISONS, EFFORT, Number, calculate, checked
from probkit.anydice_language.dice import Dice
from probkit.anydice_language.run import FUNCTION_DEPTH, Run
from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array

Value = Any  # a Number, a tuple of them, or Dice
Sequence = tuple[Number, ...]
_SAFE_SUM = 2**63 // limits.VALUE.most  # so many numbers add up in an array without overflow
_POWERS_OF_TEN = 10 ** np.arange(1, 19)
_ARRAY_POWER = 30  # a power takes most of its effort once, and not for each roll
_BATCH_NUMBERS = 12_000_000  # in memory at one time, at most


class RollsDiffer(Exception):
    """The rolls of a batch cannot go on together. Those that agree in all these ``lines`` can."""

    def __init__(self, lines: list[Array]) -> None:
        self.lines = lines


def plain(run: Run, value: Value) -> Value:
    """The value without arrays, provided that it is the same for all the rolls of the batch."""
    if not run.batch or type(value) in (int, Dice):
        return value
    numbers = value if type(value) is tuple else (value,)
    lines = [number for number in numbers if type(number) is not int]
    run.spend(len(numbers))
    run.spend_on_numbers(2 * len(lines))
    differing = [line for line in lines if (line != line[0]).any()]
    if differing:
        raise RollsDiffer(differing)
    numbers = tuple(number if type(number) is int else int(number[0]) for number in numbers)
    return numbers if type(value) is tuple else numbers[0]


def spend(run: Run, operations: int) -> None:
    """Pay for operations on numbers, and ask for smaller batches before their results fill the memory."""
    if run.batch and run.batch_numbers + operations * run.batch > _BATCH_NUMBERS:
        raise RollsDiffer([np.arange(run.batch) * 8 // run.batch])
    run.spend_on_numbers(operations)


def total(run: Run, value: Value) -> Value:
    """A sequence as its sum, and anything else as it is."""
    if type(value) is not tuple:
        return value
    spend(run, len(value) // 2 + 2)
    return checked(sum(value if len(value) < _SAFE_SUM else plain(run, value)))


def as_number(run: Run, value: Value, what: str) -> int:
    if type(value) is Dice:
        raise _no_dice(what, value)
    return plain(run, total(run, value))  # type: ignore[no-any-return]


def _no_dice(what: str, found: Dice) -> InputError:
    if found.cut.chance == 1 and FUNCTION_DEPTH in dict(found.cut.depths):
        return InputError(f'{what} must be a number, and this comes from a call beyond "{FUNCTION_DEPTH}". Raise that.')
    return InputError(f"{what} must be a number, and this is dice. Hand them to a function that takes N:n.")


def as_dice(run: Run, value: Value) -> Dice:
    return value if type(value) is Dice else dice.with_faces(run, (plain(run, total(run, value)),))


def as_sequence(run: Run, value: Value) -> Sequence:
    if type(value) is Dice:
        return tuple(dice.faces_of(run, value).tolist())
    return value if type(value) is tuple else (value,)


def has_arrays(sequence: Sequence) -> bool:
    return any(type(number) is not int for number in sequence)


def as_lines(run: Run, sequence: Sequence) -> Array:
    """One line for each number of the sequence, and one column for each roll of the batch."""
    spend(run, 2 * len(sequence))
    lines = np.empty((len(sequence), run.batch), np.int64)
    for position, number in enumerate(sequence):
        lines[position] = number
    return lines


def as_text(value: Value) -> str:
    """As the name of an output shows it."""
    if type(value) is Dice:
        return f"{value.count if value.count > 1 else ''}d{value.sides}"
    if type(value) is tuple:
        return "{?}" if value else "{}"
    return str(value)


def is_true(run: Run, value: Value) -> bool:
    if type(value) is Dice:
        raise _no_dice("a condition", value)
    if type(value) is tuple:
        raise InputError("a condition must be a number, and this is a sequence. Compare it, as in S > 0.")
    if type(value) is int:
        return value != 0
    run.spend_on_numbers(1)
    holding = np.count_nonzero(value)
    if 0 < holding < len(value):
        raise RollsDiffer([value != 0])
    return bool(holding)


def unary(run: Run, sign: str, value: Value) -> Value:
    if sign == "d":
        return _die(run, value)
    if sign == "#":
        return _length(run, value)
    if sign == "+" or (type(value) is Dice and value.is_empty):
        return value
    return binary(run, "-" if sign == "-" else "=", 0, total(run, value))


def binary(run: Run, sign: str, first: Value, second: Value) -> Value:
    if sign == "@":
        return _at(run, first, second)
    if sign == "d":
        if type(first) is Dice:
            return dice.rolled_number_of(run, first, _die(run, second))
        return dice.several(run, plain(run, total(run, first)), _die(run, second))
    if type(first) is Dice or type(second) is Dice:
        return dice.combined(run, sign, plain(run, total(run, first)), plain(run, total(run, second)))
    if sign in COMPARISONS and (type(first) is tuple or type(second) is tuple):
        return _compared(run, sign, first, second)
    spend(run, min(EFFORT.get(sign, 1), _ARRAY_POWER) + 2)
    return calculate(sign, total(run, first), total(run, second))


def _die(run: Run, value: Value) -> Dice:
    if type(value) is tuple:
        run.spend(len(value) / 4)
        return dice.with_faces(run, plain(run, value))
    return value if type(value) is Dice else dice.numbered(run, plain(run, value))


def _length(run: Run, value: Value) -> int:
    if type(value) is Dice:
        if not value.is_empty:
            return value.count
        dice.warn_if_cut(value)
        return 0
    if type(value) is tuple:
        return len(value)
    spend(run, 5)
    if type(value) is int:
        return len(str(abs(value)))
    return plain(run, 1 + _POWERS_OF_TEN.searchsorted(abs(value), "right"))  # type: ignore[no-any-return]


def _compared(run: Run, sign: str, first: Value, second: Value) -> Number:
    """A number is compared with each number of a sequence. Of two sequences, the first difference decides."""
    holds = COMPARISONS[sign]
    if type(second) is not tuple:
        spend(run, len(first) + 2)
        return sum(map(holds, first, itertools.repeat(second)))
    if type(first) is not tuple:
        spend(run, len(second) + 2)
        return sum(map(holds, itertools.repeat(first), second))
    spend(run, 2 * min(len(first), len(second)) + 2)
    lead = len(first) - len(second)
    for one, two in reversed(list(zip(first, second, strict=False))):
        lead = one - two + lead * (one == two)
    return holds(lead, 0) * 1


def _at(run: Run, positions: Value, value: Value) -> Value:
    """A position that does not exist counts as 0."""
    if type(positions) is Dice:
        raise _no_dice("a position", positions)
    if type(value) is tuple:
        if type(positions) is not tuple:
            return _number_at(run, positions, value)
        run.spend(2 * len(positions))
        return total(run, tuple([_number_at(run, position, value) for position in positions]))
    wanted = as_sequence(run, plain(run, positions))
    run.spend(10 + 2 * len(wanted))
    if type(value) is Dice:
        inside = [position for position in wanted if 1 <= position <= value.count]
        ranks = [value.count - position if run.lowest_first else position - 1 for position in inside]
        return dice.at_ranks(run, tuple(ranks), value)
    return _at(run, wanted, _digits(run, value))


def _number_at(run: Run, position: Number, sequence: Sequence) -> Number:
    if type(position) is int:
        return sequence[position - 1] if 1 <= position <= len(sequence) else 0
    spend(run, 6)
    inside = (position >= 1) & (position <= len(sequence))
    run.spend(len(sequence))
    if not has_arrays(sequence):
        return np.array((0, *sequence))[position * inside]
    return as_lines(run, (0, *sequence))[position * inside, np.arange(run.batch)]


def _digits(run: Run, number: Number) -> Sequence:
    """Those of a negative number are negative."""
    count = _length(run, number)
    spend(run, 4 * count)
    size = abs(number)
    sign = 1 - 2 * (number < 0)
    digits = tuple([size // 10**place % 10 * sign for place in range(count)])
    return digits if run.lowest_first else digits[::-1]


def check_length(numbers: int) -> None:
    if numbers > limits.ANYDICE_SEQUENCE.most:
        limits.ANYDICE_SEQUENCE.check(numbers, "Use a shorter range or loop.")


def counted(run: Run, first: Value, last: Value) -> Sequence:
    """As in ``{1..6}``. It is empty if the last is lower."""
    numbers = range(as_number(run, first, "the start of a range"), as_number(run, last, "the end of a range") + 1)
    check_length(len(numbers))
    run.spend(10 + 4 * len(numbers))
    return tuple(numbers)


def repeated(run: Run, sequence: Sequence, times: Value) -> Sequence:
    count = max(as_number(run, times, "the number of repeats"), 0)
    check_length(len(sequence) * count)
    run.spend(5 + len(sequence) * count)
    return sequence * count


def joined(run: Run, parts: Iterable[Sequence]) -> Sequence:
    numbers: list[Number] = []
    for part in parts:
        check_length(len(numbers) + len(part))
        numbers += part
    run.spend(5 + len(numbers))
    return tuple(numbers)
