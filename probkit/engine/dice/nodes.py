"""Dice as plain data. ``exact``, ``sampling`` and ``cost`` each walk this tree."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.dice.changes import Change, Match


class Pmf(NamedTuple):
    """Sorted distinct values, with float chances or with Python integers in proportion to the chances."""

    values: Array
    weights: Array


class Cut(NamedTuple):
    """What is lost by not following explosions for ever.

    With at most this ``chance`` a result is a stand-in for the true one, and both then lie from ``low`` to ``high``.
    The chance of any value outside that range is untouched.
    """

    chance: float
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Faces:
    """One die, its faces from low to high. A face that is listed twice is twice as likely."""

    faces: range | tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Known:
    """A distribution that has been worked out. It has no dice left to roll."""

    mass: Pmf
    cut: Cut | None


@dataclass(frozen=True)
class Reroll:
    die: "Node"
    on: Match
    once: bool


@dataclass(frozen=True)
class Explode:
    """The sum of a die and its extra rolls: at most ``times``, each worth ``penalty`` less."""

    die: "Node"
    on: Match
    times: int | None = None
    penalty: int = 0
    each: tuple[Change, ...] = ()  # applied to each roll, after its face has decided whether it explodes


@dataclass(frozen=True)
class Changed:
    inner: "Node"
    change: Change


@dataclass(frozen=True)
class Sum:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Product:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Keep:
    """Roll each part so many times, sort from high to low, pass over ``skip`` and add up the next ``keep``."""

    parts: tuple[tuple["Node", int], ...]
    skip: int
    keep: int
    each: tuple[Change, ...] = ()  # applied to each kept value, after sorting

    @property
    def count(self) -> int:
        return sum(count for _, count in self.parts)


class Formula(Protocol):
    """Dice that no tree can describe, such as one die that is read twice. Odds come with the chance that is cut off."""

    @property
    def dice(self) -> float:
        """About how many dice one roll takes."""

    @property
    def glance(self) -> tuple[Pmf, float] | None:
        """The odds at a depth of one digit, if they take next to no time."""

    @property
    def work(self) -> float:
        """What its odds have cost so far, in cases."""

    def odds(self, digits: int, whole: bool) -> tuple[Pmf, float]: ...
    def roll(self, size: int, rng: np.random.Generator) -> Array: ...


@dataclass(frozen=True)
class Planned:
    formula: Formula


Node = Faces | Known | Reroll | Explode | Changed | Sum | Product | Keep | Planned


def constant(value: int) -> Node:
    return Faces(range(value, value + 1))


def repeated(node: Node, count: int) -> Node:
    return node if count == 1 else kept([(node, count)], 0, count)


def kept(parts: list[tuple[Node, int]], skip: int, keep: int, each: tuple[Change, ...] = ()) -> Node:
    """A ``Keep`` with equal parts gathered."""
    counts: dict[Node, int] = {}
    for node, count in parts:
        counts[node] = counts.get(node, 0) + count
    return Keep(tuple(counts.items()), skip, keep, each) if keep else constant(0)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Reroll(die=inner) | Explode(die=inner) | Changed(inner=inner):
            return (inner,)
        case Sum(parts) | Product(parts):
            return parts
        case Keep(counted):
            return tuple(part for part, _ in counted)
    return ()


def formulas_in(node: Node) -> list[Formula]:
    if isinstance(node, Planned):
        return [node.formula]
    return [found for part in children(node) for found in formulas_in(part)]


def nesting(node: Node) -> int:
    depth = 0
    level = list(children(node))
    while level:
        depth += 1
        below = {id(child): child for parent in level for child in children(parent)}  # a shared part counts once
        level = list(below.values())
    return depth
