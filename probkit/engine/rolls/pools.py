"""Pools and hands of cards, as a designer builds them."""

import functools
import inspect
import math
import numbers
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, shown, unknown
from probkit.base.readers import fold, whole
from probkit.engine.arrays import Array, group
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Count
from probkit.engine.dice.nodes import Node
from probkit.engine.programs import as_dice, pool_programs
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.simplify import simplified
from probkit.engine.programs.steps import CARDS, Die, Program
from probkit.engine.results.arithmetic import read_count, read_value
from probkit.engine.rolls.crossing import Sorted
from probkit.engine.rolls.dice import Dice

_NUMBERING = threading.Lock()


@dataclass(frozen=True)
class Pool:
    """Dice or cards that have not been added up or counted. Make one with ``pool``; ``+`` joins two.

    A rule gets the numbers on its dice from high to low: ``pool[0]`` is the highest. Like dice, a pool is rolled
    anew wherever it is used, so ``p.highest() - p.lowest()`` rolls it twice. To read one roll in several ways, use
    ``scan``, a ``Roll`` or a formula.

    >>> from probkit import pool
    >>> (pool(2, 6) + pool(1, 8)).largest_set().exact(fractions=True).chance(3)
    Fraction(1, 48)
    """

    _program: Program

    @functools.cached_property
    def _like(self) -> tuple[Node, int] | None:
        """The die and how many there are, for a known number of like dice."""
        return pool_programs.like_dice(self._program)

    def _sorted(self) -> Sorted:
        """The pool as a rule takes it."""
        if self._like and self._like[1]:
            return Sorted(*self._like)
        lines = pool_programs.die_by_die(self._program)
        return Sorted(lines, len(lines.outputs))

    def __eq__(self, other: object) -> bool:
        """Python's plain False for a number or for dice would pass as 0 in a calculation."""
        if isinstance(other, numbers.Real | Dice):
            raise InputError("say what is compared: pool.sum() == 6, or pool.count(at_least=6, at_most=6) for sixes.")
        return isinstance(other, Pool) and self._program == other._program

    def __hash__(self) -> int:
        return hash(self._program)

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(self._then("pool", _pool(other)))

    def sum(self) -> Dice:
        """All the dice, added up.

        >>> from probkit import d, pool
        >>> pool(d(4), 8).sum().exact(fractions=True).mean()
        Fraction(45, 4)
        """
        return Dice(nodes.repeated(*self._like)) if self._like else self._read("total")

    def highest(self, keep: int = 1) -> Dice:
        """The sum of the ``keep`` highest dice.

        >>> from probkit import pool
        >>> pool(2, 20).highest().exact(fractions=True).chance(20)
        Fraction(39, 400)
        """
        if self._like and self._like[1]:
            return Dice(nodes.kept([self._like], 0, self._kept(keep)))
        return self.keep_highest(keep).sum()

    def lowest(self, keep: int = 1) -> Dice:
        """The sum of the ``keep`` lowest dice.

        >>> from probkit import pool
        >>> pool(2, 20).lowest().exact(fractions=True).chance(20)
        Fraction(1, 400)
        """
        if self._like and self._like[1]:
            return Dice(nodes.kept([self._like], self._like[1] - self._kept(keep), self._kept(keep)))
        return self.keep_lowest(keep).sum()

    def count(self, word: str | None = None, *, at_least: int | None = None, at_most: int | None = None) -> Dice:
        """How many dice show ``at_least`` one value, ``at_most`` another, or both; or how often they show a ``word``.

        >>> from probkit import pool
        >>> pool(3, 6).count(at_least=5).exact(fractions=True).mean()
        Fraction(1, 1)
        >>> pool(3, 'd{"":2, "hit", "hit hit"}').count("hit").exact(fractions=True).mean()
        Fraction(9, 4)
        """
        if word is not None:
            if not isinstance(word, str):
                raise InputError(f"to count a number, write count(at_least={shown(word)}) or add at_most.")
            words = pool_programs.words_in(self._program)
            if fold(word) not in words:
                raise InputError(unknown("symbol", word, sorted(words)))
            dice = self if at_least is None and at_most is None else self.only(at_least=at_least, at_most=at_most)
            return dice._read("word", detail=fold(word))
        if self._like:
            return Dice(nodes.repeated(nodes.Changed(self._like[0], Count((_span(at_least, at_most),))), self._like[1]))
        return self.only(at_least=at_least, at_most=at_most).size()

    def size(self) -> Dice:
        """How many dice there are.

        >>> from probkit import pool
        >>> pool(3, 6).matched().size().exact().outcomes
        (0, 2, 3)
        """
        return self._read("count")

    def only(self, *, at_least: int | None = None, at_most: int | None = None) -> "Pool":
        """The dice that show ``at_least`` one value, ``at_most`` another, or both.

        >>> from probkit import pool
        >>> pool(5, 20).only(at_most=3).highest().exact().outcomes
        (0, 1, 2, 3)
        """
        return Pool(self._then("only", detail=pool_programs.between(*_span(at_least, at_most))))

    def keep_highest(self, keep: int = 1) -> "Pool":
        """The ``keep`` highest dice, or all if there are fewer, as a pool.

        >>> from probkit import pool
        >>> pool(5, 6).keep_highest(2).count(at_least=6).exact().outcomes
        (0, 1, 2)
        """
        return self._ranked(Builder.highest, keep)

    def keep_lowest(self, keep: int = 1) -> "Pool":
        """The ``keep`` lowest dice, or all if there are fewer, as a pool.

        >>> from probkit import pool
        >>> pool(3, 6).keep_lowest(2).highest().exact(fractions=True).mean()
        Fraction(7, 2)
        """
        return self._ranked(Builder.lowest, keep)

    def matched(self, size: int = 2) -> "Pool":
        """The dice whose face shows at least ``size`` times.

        >>> from probkit import pool
        >>> pool(2, 6).matched().sum().exact().outcomes
        (0, 2, 4, 6, 8, 10, 12)
        """
        with located("size"):
            return Pool(self._then("matched", read_count(size)))

    def cancel(self, other: "Pool") -> "Pool":
        """These dice, less one for each equal die of the ``other`` pool.

        >>> from probkit import pool
        >>> pool(1, 6).cancel(pool(2, 6)).size().exact(fractions=True).chance(1)
        Fraction(25, 36)
        """
        return Pool(self._then("cancel", _pool(other)))

    def padded(self, face: int = 0) -> "Pool":
        """The pool, filled up with dice that show ``face`` until it always has the same size, as a rule needs.

        >>> from probkit import d, pool
        >>> pool(d(4), 6).padded().size().exact().outcomes
        (4,)
        """
        return Pool(pool_programs.padded(self._program, read_value(face)))

    def largest_set(self) -> Dice:
        """How many dice the largest set of equal faces has.

        >>> from probkit import pool
        >>> pool(5, 6).largest_set().exact(fractions=True).chance(5)
        Fraction(1, 1296)
        """
        return self._read("largest_set")

    def set_face(self) -> Dice:
        """The face of the largest set; among equally large sets, the highest.

        >>> from probkit import pool
        >>> pool(2, 6).set_face().exact(fractions=True).chance(6)
        Fraction(11, 36)
        """
        return self._read("set_face")

    def sets(self, size: int = 2) -> Dice:
        """How many faces show at least ``size`` times.

        >>> from probkit import pool
        >>> pool(4, 6).sets().exact(fractions=True).chance(2)
        Fraction(5, 72)
        """
        with located("size"):
            return self._read("sets", read_count(size))

    def straight(self) -> Dice:
        """The length of the longest run of consecutive faces.

        >>> from probkit import pool
        >>> pool(5, 6).straight().exact(fractions=True).chance(5)
        Fraction(5, 162)
        """
        return self._read("straight")

    def beats(self, other: "Pool") -> Dice:
        """How many of these dice are strictly higher than the ``other`` pool's, both paired off from the top.

        >>> from probkit import pool
        >>> pool(3, 6).beats(pool(2, 6)).exact(fractions=True).chance(2)
        Fraction(1445, 3888)
        """
        return self._read("beats", _pool(other))

    def scan(
        self,
        step: Callable[..., Hashable],
        start: Hashable,
        *others: "Pool",
        result: Callable[[Any], int] | None = None,
    ) -> Dice:
        """A reading of your own, of this pool and any ``others``.

        ``step(state, face, count, ...)`` is called for every face from the highest down, with how many dice of each
        pool show it, 0 included. It returns the next state: a number or a tuple, which begins as ``start``. The last
        state is the result, or ``result(state)`` is. The fewer states there are, the faster it is.

        >>> from probkit import pool
        >>> pairs = pool(15, 10).scan(lambda pairs, face, count: pairs + count // 2, 0)
        >>> round(pairs.exact().mean(), 3)
        5.088
        """
        pools = [self, *map(_pool, others)]
        faces = {face for pool in pools for face in pool_programs.faces_in(pool._program)}
        return self._read("scan", *others, detail=PythonScanner(step, start, result, list(faces), len(pools)))

    def _then(self, kind: str, *args: "Pool | int", detail: object = None) -> Program:
        builder = Builder()
        parts = (builder.number(arg) if isinstance(arg, int) else builder.copy(arg._program) for arg in (self, *args))
        return builder.program([builder.add(kind, *parts, detail=detail)])

    def _read(self, kind: str, *args: "Pool | int", detail: object = None) -> Dice:
        return Dice(as_dice.node_of(simplified(self._then(kind, *args, detail=detail))))

    def _ranked(self, pick: Callable[[Builder, int, int], int], keep: int) -> "Pool":
        builder = Builder()
        with located("keep"):
            return Pool(builder.program([pick(builder, builder.copy(self._program), builder.number(read_count(keep)))]))

    def _kept(self, keep: int) -> int:
        with located("keep"):
            return whole(1, self._like[1] if self._like else limits.DICE.most)(keep)

    def __repr__(self) -> str:
        return f"<Pool of {self._like[1]} dice>" if self._like else "<Pool>"


def _pool(other: object) -> Pool:
    if not isinstance(other, Pool):
        raise InputError(f"expected a pool, such as pool(3, 6); not {shown(other)}. For a total, use .sum() first.")
    return other


def _span(at_least: int | None, at_most: int | None) -> tuple[float, float]:
    if at_least is None and at_most is None:
        raise InputError("say which dice count, as in count(at_least=5).")
    low = -math.inf if at_least is None else read_value(at_least)
    high = math.inf if at_most is None else read_value(at_most)
    if low > high:
        raise InputError(f"at_least ({low}) lies above at_most ({high}). Swap them.")
    return low, high


def _pool_size(count: object) -> int:
    with located("count"):
        return whole(0, limits.DICE.most)(count)


def _count(builder: Builder, count: object) -> int:
    if not isinstance(count, Dice):
        return builder.number(_pool_size(count))
    rolled = builder.add("roll", builder.number(1), detail=Die(count._node))
    message = "count: these dice can come to less than 0. Give them a floor, as in highest(dice, 0)."
    builder.add("check", builder.add("<", rolled, builder.number(0)), detail=message)
    return rolled


def pool_of(count: object, die: Die) -> Pool:
    if not isinstance(count, Dice):
        return Pool(pool_programs.of_like_dice(die, _pool_size(count)))
    builder = Builder()
    return Pool(builder.program([builder.add("dice", builder.number(1), _count(builder, count), detail=die)]))


def hand_of(count: object, deck: Die) -> Pool:
    builder = Builder()
    size = sum(copies for _, copies in deck.cards())
    cards = _count(builder, count)
    too_many = builder.add(">", cards, builder.number(size))
    builder.add("check", too_many, detail=f"this can draw more cards than there are. The deck has {size}.")
    CARDS.check(builder.known(cards) or 0, "Draw fewer cards.")
    no_hand = builder.add("pool"), builder.number(0)
    return Pool(builder.program([builder.add("draw", builder.number(1), cards, *no_hand, detail=deck)]))


class PythonScanner:
    """The step function of ``Pool.scan``. The engine's states are whole numbers, so each of the designer's gets one."""

    start = (0,)

    def __init__(
        self,
        step: Callable[..., Hashable],
        start: Hashable,
        result: Callable[[Any], int] | None,
        faces: Sequence[int],
        pools: int,
    ) -> None:
        if not callable(step) or not (result is None or callable(result)):
            raise InputError(
                "step and result are functions, as in scan(lambda best, face, count: max(best, count), 0)."
            )
        try:
            inspect.signature(step).bind(*range(2 + pools))
        except TypeError:
            raise InputError(f"step takes the state, the face, and a count for each of the {pools} pools.") from None
        self.faces = sorted(faces, reverse=True)
        self._seen = frozenset(faces)
        self._step = step
        self._result = result
        self._states: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._number(start)

    def step(self, state: list[Array], face: int, counts: list[Array]) -> list[Array]:
        if face not in self._seen:  # a face of some other pool
            return state
        cases, examples = group([*state, *counts], len(state[0]))
        rows = zip(*(line[examples].tolist() for line in (*state, *counts)), strict=True)
        after = [self._number(self._step(self._states[number], face, *shown)) for number, *shown in rows]
        return [np.array(after)[cases]]

    def result(self, state: list[Array]) -> Array:
        distinct, cases = np.unique(state[0], return_inverse=True)
        results = [self._states[number] for number in distinct.tolist()]
        results = list(map(self._result, results)) if self._result else results
        for result in results:
            if not isinstance(result, int | np.integer | np.bool_):
                raise InputError(
                    f"a scan ends in a whole number or a truth value, not {shown(result)}. "
                    "Say which part you want, as in result=lambda state: state[0]."
                )
            limits.VALUE.check(abs(int(result)), "Use smaller numbers.")
        return np.asarray(np.array(results, np.int64)[cases])

    def _number(self, state: Hashable) -> int:
        if state is None or not isinstance(state, Hashable):
            raise InputError(f"a state is a number or a tuple, not {shown(state)}. The step must return the next one.")
        with _NUMBERING:
            if state not in self._numbers:
                limits.STATES.check(len(self._states) + 1, "Keep only what the result needs in the state.")
                self._numbers[state] = len(self._states)
                self._states.append(state)
            return self._numbers[state]
