"""Calling a function: once for each distinct set of arguments, and for all the rolls of its dice at once.

Dice that are handed to a parameter of type n or s call the function for each of their rolls. The rolls go through its
body in batches, as arrays. Where they part ways, as at an ``if``, the batch is split and each part starts again, which
is safe because a function changes nothing outside itself.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from probkit.anydice_language import dice, values
from probkit.anydice_language.dice import EMPTY, Cut, Dice
from probkit.anydice_language.run import FUNCTION_DEPTH, Run, remembered
from probkit.anydice_language.values import RollsDiffer, Value
from probkit.base import limits
from probkit.base.errors import warn
from probkit.engine.arrays import Array, Columns, group, take
from probkit.engine.dice import pmf
from probkit.engine.rolls.crossing import Falls

Variables = dict[str, Value]
DEPTH = "depth"  # among the variables: how many calls are under way. A program's own names are in capitals.
_BATCH = 8192
_FEW = 24  # fewer rolls are faster one by one


class NoSuchVariable(Exception):
    def __init__(self, name: str, position: int) -> None:
        self.name = name
        self.position = position


@dataclass(frozen=True, eq=False)
class Function:
    name: str  # its words, with ? for each parameter
    parameters: tuple[tuple[str, str], ...]  # each with its type: n, s, d or ?
    body: Callable[[Variables], Value]  # gives None if it comes to no result
    reads: Set[str] = frozenset()  # the variables that it may read before it has set them
    sets: Set[str] = frozenset()  # other than its parameters
    calls: Set[str] = frozenset()
    is_built_in: bool = False  # then it is quicker than looking its result up


def call(run: Run, function: Function, arguments: list[Value], variables: Variables) -> Value:
    """A function sees the variables of its caller, and what it sets is gone when it ends."""
    depth = variables[DEPTH] + 1
    if depth > run.settings[FUNCTION_DEPTH]:
        return _too_deep(run)
    if depth > limits.ANYDICE_DEPTH.most:
        limits.ANYDICE_DEPTH.check(depth, f'Give the recursion an end, or set a lower "{FUNCTION_DEPTH}".')
    needs, is_recursive = _reach(run, function) if function.calls else (function.reads, False)
    own = {DEPTH: depth}
    rolled = {}
    for (name, kind), argument in zip(function.parameters, arguments, strict=True):
        if name not in own:  # of two parameters with one name, the first counts
            own[name] = _as_type(run, argument, kind)
            if type(argument) is Dice and kind in "ns":
                rolled[name] = kind
    for name in needs:
        if name in variables:
            own[name] = variables[name]
    run.spend(35 + 4 * (len(arguments) + len(needs)))
    if function.is_built_in and not rolled:
        return function.body(own)
    run.spend(40 + sum([len(value) for value in own.values() if type(value) is tuple]) / 4)
    if run.batch:
        if not rolled and not is_recursive:
            return _result(function, own)
        own = {name: values.plain(run, value) for name, value in own.items()}
    key = (function, *own.items())
    result = run.known.get(key)
    if result is None:
        batch = run.batch
        run.batch = 0
        result = _for_each_roll(run, function, own, rolled) if rolled else _result(function, own)
        run.batch = batch
        run.remember(key, result)
    return result


@remembered
def _too_deep(run: Run) -> Dice:
    return dice.empty(Cut(1.0, frozenset({(FUNCTION_DEPTH, run.settings[FUNCTION_DEPTH])})))


@remembered
def _reach(run: Run, function: Function) -> tuple[set[str], bool]:
    """Which of its caller's variables a function may read, also through others, and whether it may call itself."""
    reads = set(function.reads)
    reached = set()
    waiting = list(function.calls)
    while waiting:
        name = waiting.pop()
        if name not in reached and name in run.functions:
            reached.add(name)
            other = run.functions[name]
            run.spend(5 + len(other.reads) + len(other.calls))
            reads |= other.reads
            waiting += other.calls
    return reads - {name for name, _ in function.parameters}, function.name in reached


def _as_type(run: Run, argument: Value, kind: str) -> Value:
    if type(argument) is Dice or kind == "?":
        return argument
    if kind == "n":
        return values.total(run, argument)
    return values.as_dice(run, argument) if kind == "d" else values.as_sequence(run, argument)


def _result(function: Function, variables: Variables) -> Value:
    result = function.body(variables)
    return EMPTY if result is None else result


def _for_each_roll(run: Run, function: Function, variables: Variables, rolled: dict[str, str]) -> Dice:
    """``rolled`` gives the type of each parameter whose dice are to be rolled."""
    cut = Cut()
    for name in rolled:
        cut = cut.or_else(variables[name].cut.repeated(variables[name].count))
    if any(variables[name].is_empty for name in rolled):
        return dice.empty(cut)
    falls = Falls(
        {name: _rolls(run, variables[name], kind) for name, kind in reversed(rolled.items())}, 0, run.fractions
    )
    lines = sum(variables[name].count if kind == "s" else 1 for name, kind in rolled.items())
    bits = sum(dice.bits_of(variables[name].odds) * variables[name].count for name in rolled) if run.fractions else 0
    run.spend(min(falls.size, 10**18) * ((3 + lines) / 10 + (2 + bits / 200 if bits else 0)))
    apart = {name: value for name, value in variables.items() if name not in function.sets}
    try:
        return dice.mixed(run, _shares(run, function, apart, falls, carry_over=False), cut)
    except NoSuchVariable as missing:
        if missing.name not in function.sets:
            raise
        shares = _shares(run, function, variables, falls, carry_over=True)
        warn(
            f"[{function.name}] reads {missing.name} before it sets it. As in AnyDice, {missing.name} then keeps its "
            "value from one roll of the dice to the next, which is seldom meant. Use a new name inside the function."
        )
        return dice.mixed(run, shares, cut)


def _rolls(run: Run, rolled: Dice, kind: str) -> tuple[Array, Array]:
    """With their weights, in AnyDice's order."""
    if kind == "n":
        return dice.summed(run, rolled).odds
    if rolled.count > 1 and not run.lowest_first:
        return dice.sorted_rolls(run, rolled)
    lines, weights = dice.sorted_rolls(run, Dice(pmf.negate(rolled.odds), count=rolled.count))
    return -lines, weights


def _shares(run: Run, function: Function, variables: Variables, falls: Falls, carry_over: bool) -> Counter[Dice]:
    """The function's results, each with its weight. With ``carry_over``, a roll sees what the one before has set."""
    shares: Counter[Dice] = Counter()
    variables = dict(variables)
    parameters = {name: variables[name] for name, _ in function.parameters}
    size = falls.size
    for start in range(0, size, _BATCH):
        columns, weights = falls.rows(start, min(start + _BATCH, size))
        run.spend(1400)
        numbers = np.zeros(len(weights), np.int64)
        gave_a_number = np.ones(len(weights), bool)
        left = np.arange(len(weights))
        if not carry_over and len(left) >= _FEW:
            left = left[:0]
            for rows, result in _in_batches(run, function, variables, columns, len(weights)):
                if result is None:
                    left = np.concatenate([left, rows])
                elif type(result) is Dice:
                    shares[result] += weights[rows].sum()
                    gave_a_number[rows] = False
                else:
                    numbers[rows] = result
        for row, roll in zip(left.tolist(), _one_by_one(take(columns, left)), strict=True):
            run.spend(20 + len(variables))
            own = variables if carry_over else dict(variables)
            own |= parameters
            own |= roll
            result = values.total(run, _result(function, own))
            if type(result) is Dice:
                shares[result] += weights[row]
                gave_a_number[row] = False
            else:
                numbers[row] = result
        odds = pmf.collect(numbers[gave_a_number], weights[gave_a_number])
        if len(odds.values):
            run.spend(2 * len(odds.values))
            shares[dice.die_of(odds, Cut())] = odds.weights.sum()
    return shares


def _in_batches(
    run: Run, function: Function, variables: Variables, columns: Columns, size: int
) -> Iterator[tuple[Array, Value]]:
    """Rows with their result, or with None where they have to go one by one."""
    waiting = [np.arange(size)]
    held = run.batch_numbers
    while waiting:
        rows = waiting.pop()
        run.batch = len(rows)
        batch = {name: tuple(column) if column.ndim > 1 else column for name, column in take(columns, rows).items()}
        run.spend_on_numbers(4 + sum(len(lines) if type(lines) is tuple else 1 for lines in batch.values()))
        try:
            yield rows, values.total(run, _result(function, variables | batch))
        except RollsDiffer as split:
            run.batch = len(rows)
            run.spend_on_numbers(20 + 2 * len(split.lines))
            is_condition = split.lines[0].dtype == bool
            kinds = split.lines[0] * 1 if is_condition else group(split.lines, len(rows))[0]
            counts = np.bincount(kinds)
            yield rows[counts[kinds] < _FEW], None
            in_order = rows[kinds.argsort(kind="stable")]
            ends = counts.cumsum()
            waiting += [in_order[ends[kind] - counts[kind] : ends[kind]] for kind in np.flatnonzero(counts >= _FEW)]
        finally:
            run.batch = 0
            run.batch_numbers = held


def _one_by_one(columns: Columns) -> list[dict[str, Any]]:
    lines = [map(tuple, column.T.tolist()) if column.ndim > 1 else column.tolist() for column in columns.values()]
    return [dict(zip(columns, roll, strict=True)) for roll in zip(*lines, strict=True)]
