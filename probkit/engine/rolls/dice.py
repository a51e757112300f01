"""Dice, as a designer builds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.base.readers import entries, whole
from probkit.engine.dice import nodes
from probkit.engine.dice.nodes import Faces, Node
from probkit.engine.python_rules import RESULT, check_outside_rule
from probkit.engine.results.arithmetic import Arithmetic, read_value
from probkit.engine.results.distribution import Distribution, Sample, distribution_of, result_of
from probkit.engine.results.skewness import ExactSkewness
from probkit.engine.rolls.crossing import Throw
from probkit.engine.running.method import Rng, simulation
from probkit.engine.running.threads import one_thread
from probkit.engine.running.workers import Workers


@dataclass(frozen=True, eq=False)
class Dice(Arithmetic):
    """Dice that have not been rolled. Make them with ``d``, and combine them with + - * // abs() and comparisons.

    Each operand is rolled on its own, and a comparison counts as 1 or 0.

    >>> from probkit import d
    >>> damage = d(6) + 10 * (d(20) == 20)
    >>> damage.exact(fractions=True).mean()
    Fraction(4, 1)
    """

    _node: Node
    _label: str = ""  # the notation, where they were made from it or from their sides

    def _identity(self) -> object:
        return self._node

    def _wrap(self, node: Node) -> Self:
        limits.NESTING.check(nodes.nesting(node) // 2, "For many like dice use .repeat(n) or pool(n, die).")
        return type(self)(node)

    def exact(self, *, fractions: bool = False) -> Distribution:
        """The chance of every result: as floats, or with ``fractions`` as exact Fractions."""
        with one_thread():
            return distribution_of(self._node, fractions)

    def simulate(self, trials: int, *, rng: Rng = None, workers: Workers = None) -> Sample:
        """Roll the dice ``trials`` times.

        ``rng`` is a seed or a NumPy Generator. ``workers`` is a number of processes or an Executor.
        """
        check_outside_rule()
        method = simulation(trials, rng, workers)
        throw = plain_throw(self._node)
        [cases] = method.run_one(throw)
        return cast(Sample, result_of(cases, RESULT, None, method.seed, ExactSkewness(throw.solve_if_small)))

    if not TYPE_CHECKING:  # which would then allow any name

        def __getattr__(self, name):
            hint = f" Work them out first: .exact().{name}" if name[0] != "_" and hasattr(Distribution, name) else ""
            raise AttributeError(f"dice have no {name!r}.{hint}")

    def __repr__(self) -> str:
        return f"<{f'Dice {self._label}'.strip()}: call .exact() or .simulate(trials)>"


def label_of(dice: Dice) -> str:
    """The notation that the dice were made from, or nothing."""
    return dice._label


def plain_throw(node: Node) -> Throw:
    return Throw(lambda columns, _: columns, {RESULT: node})


def numbered(sides: int) -> Node:
    return Faces(range(1, sides + 1))


def die(faces: object) -> Dice:
    """A die with so many sides, or with the faces listed."""
    if isinstance(faces, range) and faces.step == 1 and faces:
        limits.FACES.check(read_value(faces.stop) - read_value(faces.start))
        return Dice(Faces(faces))
    if isinstance(faces, Mapping):
        raise InputError("list each face as often as it comes up, as in d([0, 0, 1]).")
    listed = entries(faces)
    if len(listed) == 1 and listed[0] is faces:
        with located("sides"):
            sides = whole(1, limits.FACES.most)(faces)
        return Dice(numbered(sides), f"d{sides}")
    if not listed:
        raise InputError("a die needs at least one face, as in d([0, 0, 1]).")
    limits.FACES.check(len(listed))
    with located("faces"):
        values = tuple(sorted(map(read_value, listed)))
    return Dice(Faces(values) if len(values) > 1 else nodes.constant(values[0]))
