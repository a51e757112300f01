"""The arithmetic that dice and distributions share."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, Self, TypeVar, cast

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, shown
from probkit.base.readers import flag, list_of, optional, whole
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Absolute, Clamp, Count, Divide, Match, Negate, comparison
from probkit.engine.dice.cost import cost_of, finite_pmf
from probkit.engine.dice.nodes import Changed, Node, Product, Sum

read_value = whole(-limits.VALUE.most, limits.VALUE.most)
read_count = whole(1, limits.DICE.most)
A = TypeVar("A", bound="Arithmetic")


@dataclass(frozen=True)
class _Verdict:
    """The result of == where there are no rolls to compare. It serves an ``if``, and refuses to be a number."""

    truth: bool | None
    problem: str = "dice are compared with dice or one whole number. For several, write a rule and pass it to Roll."

    def __bool__(self) -> bool:
        return self._refuse() if self.truth is None else self.truth

    def _refuse(self, *_: object) -> NoReturn:
        raise InputError(self.problem)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = _refuse


class Arithmetic:
    """Each operand is rolled on its own: ``die + die`` is two dice."""

    _node: Node
    _truth: bool | None = None  # what ``if`` makes of the result of == or !=, where that is safe to say
    __array_ufunc__ = None  # so that NumPy hands ``np.int64(2) + dice`` back to us

    def _wrap(self, node: Node) -> Self:
        raise NotImplementedError

    def _operand(self, other: object) -> Node:
        if isinstance(other, type(self)):
            return other._node
        if isinstance(other, _Verdict):
            raise InputError(other.problem)
        if isinstance(other, Arithmetic):
            raise InputError("dice and distributions do not mix. Combine the dice first, and call .exact() last.")
        if not isinstance(other, numbers.Real):
            raise InputError(f"dice combine with dice and whole numbers, not with {shown(other)}.")
        return nodes.constant(read_value(other))

    def _plus(self, other: Node) -> Sum:
        return Sum((*self._node.parts, other) if isinstance(self._node, Sum) else (self._node, other))

    def _minus(self, other: object) -> Sum:
        return self._plus(Changed(self._operand(other), Negate()))

    def _compared(self, sign: str, other: object) -> Self:
        return self._wrap(Changed(self._minus(other), Count(comparison(sign, 0))))

    def __add__(self, other: Self | int) -> Self:
        return self._wrap(self._plus(self._operand(other)))

    def __sub__(self, other: Self | int) -> Self:
        return self._wrap(self._minus(other))

    def __rsub__(self, other: int) -> Self:
        return -self + other

    def __mul__(self, other: Self | int) -> Self:
        """The result times a number. For several dice, see ``repeat``."""
        return self._wrap(Product((self._node, self._operand(other))))

    __radd__ = __add__
    __rmul__ = __mul__

    def __floordiv__(self, other: int) -> Self:
        return self._wrap(Changed(self._node, Divide(whole(1, limits.VALUE.most)(other))))

    def __truediv__(self, other: object) -> NoReturn:
        raise InputError("results are whole numbers. Write dice // 2 to round down, or (dice + 1) // 2 to round up.")

    def __neg__(self) -> Self:
        return self._wrap(Changed(self._node, Negate()))

    def __abs__(self) -> Self:
        return self._wrap(Changed(self._node, Absolute()))

    def __ge__(self, other: Self | int) -> Self:
        return self._compared(">=", other)

    def __gt__(self, other: Self | int) -> Self:
        return self._compared(">", other)

    def __le__(self, other: Self | int) -> Self:
        return self._compared("<=", other)

    def __lt__(self, other: Self | int) -> Self:
        return self._compared("<", other)

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        """1 where the results are equal. In an ``if``, two dice are equal if they are built the same way."""
        return cast(Self, self._matched("=", other))

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return cast(Self, self._matched("!=", other))

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> object:
        return id(self)

    def _matched(self, sign: str, other: object) -> Any:
        """A calculation gets the comparison of the rolls, and ``if``, ``in`` and a dict get that of the objects."""
        same: bool | None
        if isinstance(other, Arithmetic):
            same = self._identity() == other._identity()
        elif isinstance(other, numbers.Real | np.bool_) and float(other).is_integer():
            other = int(float(other))
            same = False
        elif isinstance(other, str | list | tuple | range | set | np.ndarray):
            return _Verdict(sign == "!=")
        else:
            return NotImplemented
        try:
            result = self._compared(sign, other)
            if isinstance(other, int):
                low, high = cost_of(self._node, 1).span
                if low <= other <= high:
                    same = None  # `if d(20) == 20` asks about a roll, and `if bonus == 0` about the object
        except InputError as error:
            return _Verdict(None if isinstance(other, int) else same == (sign == "="), str(error))
        object.__setattr__(result, "_truth", None if same is None else same == (sign == "="))
        return result

    def __bool__(self) -> bool:
        if self._truth is not None:
            return self._truth
        raise InputError(
            "dice are neither true nor false before they are rolled. For max() and min() use probkit.highest(a, b) "
            "and probkit.lowest(a, b); for an `if`, write a rule and pass it to Roll."
        )

    def repeat(self, count: int) -> Self:
        """The sum of ``count`` separate rolls.

        >>> from probkit import d
        >>> (d(6) >= 5).repeat(3).exact(fractions=True).at_least(1)
        Fraction(19, 27)
        """
        with located("count"):
            return self._wrap(nodes.repeated(self._node, read_count(count)))

    def clamp(self, low: int | None = None, high: int | None = None) -> Self:
        """Results below ``low`` count as ``low``, and those above ``high`` as ``high``.

        >>> from probkit import d
        >>> (d(6) - 3).clamp(low=0).exact().outcomes
        (0, 1, 2, 3)
        """
        clamp = Clamp(**{end: read_value(value) for end, value in (("low", low), ("high", high)) if value is not None})
        if clamp.low > clamp.high:
            raise InputError(f"low ({low}) lies above high ({high}). Swap them.")
        return self._wrap(Changed(self._node, clamp))

    def explode(self, on: int | Iterable[int] | None = None, *, times: int | None = None) -> Self:
        """Roll again and add, ``on`` the highest face or on the faces given; without end, or at most ``times``.

        >>> from probkit import d
        >>> d(6).explode(on=[5, 6], times=1).exact().outcomes[-1]
        12
        """
        faces = self._faces([int(finite_pmf(self._node).values[-1])] if on is None else on)
        with located("times"):
            most = optional(whole(0, limits.REPEATS.most))(times)
        return self._repeating(nodes.Explode(self._node, faces, most))

    def reroll(self, on: int | Iterable[int], *, once: bool = False) -> Self:
        """Roll again ``on`` these faces, until another comes up or only ``once``.

        >>> from probkit import d
        >>> d(6).reroll([1, 2], once=True).exact(fractions=True).mean()
        Fraction(25, 6)
        """
        with located("once"):
            only_once = flag(once)
        return self._repeating(nodes.Reroll(self._node, self._faces(on), only_once))

    def _repeating(self, node: Node) -> Self:
        cost_of(node, 1)  # refuses a roll that never ends, before any sampler can hang on it
        return self._wrap(node)

    def _faces(self, on: object) -> Match:
        faces = sorted(set(list_of(read_value)(on)))
        values = finite_pmf(self._node).values
        missing = set(faces) - set(values.tolist())
        if missing:
            raise InputError(f"{min(missing)} never comes up. These dice show {values[0]} to {values[-1]}.")
        runs: list[tuple[float, float]] = []
        for face in faces:
            if runs and runs[-1][1] == face - 1:
                runs[-1] = (runs[-1][0], face)
            else:
                runs.append((face, face))
        return tuple(runs)


def highest(*rolls: A | int) -> A:
    """The highest of several dice or distributions, each rolled on its own. Whole numbers may be among them.

    >>> from probkit import d, highest
    >>> highest(d(20), d(20)).exact(fractions=True).chance(20)
    Fraction(39, 400)
    """
    return _extreme(rolls, skip=0)


def lowest(*rolls: A | int) -> A:
    """The lowest of several dice or distributions, each rolled on its own. Whole numbers may be among them.

    >>> from probkit import d, lowest
    >>> lowest(d(8), d(6), 3).exact().outcomes
    (1, 2, 3)
    """
    return _extreme(rolls, skip=len(rolls) - 1)


def _extreme(rolls: tuple[A | int, ...], skip: int) -> A:
    first = next((roll for roll in rolls if isinstance(roll, Arithmetic)), None)
    if first is None:
        raise InputError("give dice one by one, as in highest(d(8), d(6)). Inside a rule, use max(a, b).")
    return first._wrap(nodes.kept([(first._operand(roll), 1) for roll in rolls], skip, 1))
