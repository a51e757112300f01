"""Pools, as a designer builds them."""

from dataclasses import dataclass

from probkit.base.errors import InputError, located
from probkit.base.readers import whole
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Count
from probkit.engine.dice.nodes import Node
from probkit.engine.results.arithmetic import read_count, read_value
from probkit.engine.rolls.dice import Dice


@dataclass(frozen=True)
class Pool:
    """Several like dice. A rule gets them as one line per die, from high to low: ``pool[0]`` is the highest."""

    _die: Node
    _count: int

    def sum(self) -> Dice:
        """All the dice, added up."""
        return Dice(nodes.repeated(self._die, self._count))

    def highest(self, keep: int = 1) -> Dice:
        """The sum of the ``keep`` highest dice."""
        return Dice(nodes.kept([(self._die, self._count)], 0, self._kept(keep)))

    def lowest(self, keep: int = 1) -> Dice:
        """The sum of the ``keep`` lowest dice."""
        return Dice(nodes.kept([(self._die, self._count)], self._count - self._kept(keep), self._kept(keep)))

    def count(self, *, at_least: int | None = None, at_most: int | None = None) -> Dice:
        """How many dice show ``at_least`` one value, ``at_most`` another, or both."""
        if at_least is None and at_most is None:
            raise InputError("say which dice count, as in count(at_least=5).")
        low = float("-inf") if at_least is None else read_value(at_least)
        high = float("inf") if at_most is None else read_value(at_most)
        if low > high:
            raise InputError(f"at_least ({low}) lies above at_most ({high}). Swap them.")
        return Dice(nodes.repeated(nodes.Changed(self._die, Count(((low, high),))), self._count))

    def _kept(self, keep: int) -> int:
        with located("keep"):
            return whole(1, self._count)(keep)

    def __repr__(self) -> str:
        return f"<Pool of {self._count} dice>"


def pool_of(count: object, dice: Dice) -> Pool:
    with located("count"):
        return Pool(dice._node, read_count(count))
