"""The parts of a result that the toolkit's tables read. Designers use the result's own methods."""

from typing import Any, TypeVar

from probkit.engine.arrays import Array
from probkit.engine.dice.nodes import Cut, Pmf
from probkit.engine.results.distribution import Distribution
from probkit.engine.results.result import Names, Result

F = TypeVar("F")


def names_of(result: Result[Any]) -> Names | None:
    """The names of the outcomes, if they have any."""
    return result._names


def weighted_values(result: Result[Any]) -> Pmf:
    """The values from low to high, with their chances, whole-number weights or counts of trials."""
    return result._pmf


def shares_of(result: Result[Any]) -> Array:
    """The chance of each value, as floats."""
    return result._shares()


def chance_within(result: Result[F], low: float, high: float) -> F:
    """The chance of a value from ``low`` to ``high``. An empty range gives nothing, in the result's kind of figure."""
    return result._within(low, high)


def cut_of(result: Distribution) -> Cut | None:
    """What was lost by not following explosions for ever."""
    return result._cut


def has_fractions(result: Distribution) -> bool:
    return result._whole
