"""The functions that every program has."""

import functools
import itertools
import operator
import re
from collections.abc import Callable

import numpy as np

from probkit.anydice_language import dice, values
from probkit.anydice_language.arithmetic import Number
from probkit.anydice_language.dice import Dice
from probkit.anydice_language.functions import Function, Variables
from probkit.anydice_language.run import Run, remembered
from probkit.anydice_language.values import Sequence, Value


def _absolute(run: Run, number: Value) -> Value:
    if type(number) is Dice:
        die = dice.summed(run, number)
        return die if die.is_empty else dice.with_values(run, die, np.abs(die.odds.values))
    values.spend(run, 1)
    return abs(values.total(run, number))


def _count(run: Run, wanted: Sequence, among: Value) -> Value:
    if type(among) is not Dice:
        sequence = values.as_sequence(run, among)
        values.spend(run, len(wanted) * (len(sequence) + 1))
        return sum(itertools.starmap(operator.eq, itertools.product(wanted, sequence)))
    run.spend(len(wanted) / 4)
    return among if among.is_empty else _count_dice(run, values.plain(run, wanted), among)


@remembered
def _count_dice(run: Run, wanted: Sequence, among: Dice) -> Dice:
    run.spend(2 * len(wanted))
    listed = np.sort(np.array(wanted, np.int64))
    hits = listed.searchsorted(among.odds.values, "right") - listed.searchsorted(among.odds.values, "left")
    return dice.summed(run, dice.several(run, among.count, dice.with_values(run, among, hits)))


def _contains(run: Run, among: Value, number: Number) -> Value:
    return values.binary(run, ">", _count(run, (number,), among), 0)


def _keep(end: str, run: Run, number: Number, *pools: Dice) -> Dice:
    """The ``number`` highest, lowest or middle dice. Where the middle is between two, it is the higher."""
    count = sum(pool.count for pool in pools if not pool.is_empty)
    kept = min(max(values.plain(run, number), 0), count)
    skipped = {"highest": 0, "middle": (count - kept) // 2, "lowest": count - kept}[end]
    return dice.at_ranks(run, values.counted(run, skipped, skipped + kept - 1), *pools)


def _maximum(run: Run, rolled: Dice) -> int:
    faces = dice.faces_of(run, Dice(rolled.odds, rolled.cut))
    return values.binary(run, "*", int(faces[-1]), rolled.count) if len(faces) else 0


def _reverse(run: Run, sequence: Sequence) -> Sequence:
    run.spend(len(sequence))
    return sequence[::-1]


def _sort(run: Run, sequence: Sequence) -> Sequence:
    values.spend(run, 2 * len(sequence))
    rising = tuple(np.sort(values.as_lines(run, sequence), axis=0) if values.has_arrays(sequence) else sorted(sequence))
    return rising if run.lowest_first else rising[::-1]


# Each with the types of its parameters. One of type ? deals with dice itself, without listing their rolls.
LIBRARY: dict[str, tuple[str, Callable[..., Value]]] = {
    "absolute ?": ("?", _absolute),
    "? contains ?": ("?n", _contains),
    "count ? in ?": ("s?", _count),
    "explode ?": ("d", dice.exploded),
    "highest ? of ?": ("nd", functools.partial(_keep, "highest")),
    "lowest ? of ?": ("nd", functools.partial(_keep, "lowest")),
    "middle ? of ?": ("nd", functools.partial(_keep, "middle")),
    "highest of ? and ?": ("??", lambda run, first, second: values.binary(run, "highest", first, second)),
    "lowest of ? and ?": ("??", lambda run, first, second: values.binary(run, "lowest", first, second)),
    "maximum of ?": ("d", _maximum),
    "reverse ?": ("s", _reverse),
    "sort ?": ("s", _sort),
}
_OF_SEVERAL_POOLS = re.compile(r"((?:highest|lowest) \? of \?)( and \?)+")


def library_function(run: Run, name: str) -> Function | None:
    """``[highest 2 of 2d6 and d8]`` may name any number of pools."""
    several = _OF_SEVERAL_POOLS.fullmatch(name)
    if not several and name not in LIBRARY:
        return None
    kinds, work = LIBRARY[several[1] if several else name]
    parameters = {str(position): kind for position, kind in enumerate(kinds.ljust(name.count("?"), "d"))}

    def body(variables: Variables) -> Value:
        return work(run, *[variables[parameter] for parameter in parameters])

    return Function(name, tuple(parameters.items()), body, is_built_in=True)
