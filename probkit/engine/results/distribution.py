"""The result of one roll: exact as a ``Distribution``, simulated as a ``Sample``."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from probkit.base.errors import InputError, unknown
from probkit.engine.arrays import Array
from probkit.engine.dice.cost import odds_of
from probkit.engine.dice.depth import DICE_DEPTH
from probkit.engine.dice.nodes import Cut, Known, Node, Pmf
from probkit.engine.results.arithmetic import Arithmetic
from probkit.engine.results.cases import Cases, check_tail, check_total, merged, no_fractions, tail_error
from probkit.engine.results.estimates import Estimate
from probkit.engine.results.rare import Foresight, check_mean
from probkit.engine.results.result import Names, Result

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Distribution", "Names", "Result", "Sample", "distribution_of", "result_of"]

_UNSEEN = 1e-15  # a cut-off below this does not show in a float


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Result[Any], Arithmetic):
    """Exact chances: floats, or Fractions where those were asked for. It takes the same arithmetic as dice.

    ``.exact()`` of dice or of a roll makes one.

    >>> from probkit import d
    >>> total = d("2d6").exact(fractions=True)
    >>> total.chance(7), total.at_least(10), (total + 1).mean()
    (Fraction(1, 6), Fraction(1, 6), Fraction(8, 1))
    """

    _cut: Cut | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_total(self._pmf.weights, self.cutoff)

    @property
    def cutoff(self) -> float:
        """A bound on the error in any chance from not following explosions for ever; 0 if nothing was cut."""
        return self._cut.chance if self._cut else 0.0

    @property
    def _whole(self) -> bool:
        return bool(self._pmf.weights.dtype == object)

    @property
    def _node(self) -> Node:  # type: ignore[override]
        return Known(Pmf(self._numbers(), self._pmf.weights), self._cut)

    def _operand(self, other: object) -> Node:
        if isinstance(other, Distribution) and other._whole != self._whole:
            raise InputError("one distribution holds fractions and the other does not. Work both out the same way.")
        return super()._operand(other)

    def _matched(self, sign: str, other: object) -> Any:
        if isinstance(other, str) and self._names and other in self._names.words:
            return Distribution(self._pmf, None, self._cut)._matched(sign, self._names.words.index(other))
        return super()._matched(sign, other)

    def _wrap(self, node: Node) -> Self:
        return cast(Self, distribution_of(node, self._whole))

    def _cases(self) -> Cases:
        return Cases({}, self._pmf.weights, self.cutoff)

    def _within(self, low: float, high: float) -> Any:
        if self._whole and (cut := self._cut):
            apart, around = high < cut.low or low > cut.high, low <= cut.low and cut.high <= high
            if not apart and not around:
                raise no_fractions("this chance")
        return super()._within(low, high)

    def mean(self) -> Any:
        """The average result."""
        if self._whole and self._cut:
            raise no_fractions("this mean")
        return super().mean()

    def sd(self) -> float:
        """The standard deviation."""
        mean = float(self.mean())  # refuses where fractions were cut short
        self._check_tail((self._pmf.values - mean) ** 2, "standard deviation")
        return super().sd()

    def _check_tail(self, sizes: Array, what: str) -> None:
        if self.cutoff:
            check_tail(sizes, self._shares(), self.cutoff, what)

    def median(self) -> int:
        """The lowest result that at least half of all rolls do not exceed."""
        median = super().median()
        if self.cutoff > _UNSEEN:
            self.at_most(median)  # refuses where fractions were cut short of it
        return median

    def to_scipy(self) -> Any:
        """A ``scipy.stats`` discrete distribution with the same chances."""
        if self._whole and self.cutoff > _UNSEEN:
            raise InputError("these fractions follow explosions only part of the way. Convert .exact() without them.")
        self._check_tail(np.abs(self._pmf.values), "mean")
        return super().to_scipy()

    def to_series(self) -> "pd.Series[Any]":
        """The chance of each result, as a pandas Series. Fractions leave out the results that a cut-off touches."""
        series = super().to_series()
        if not self._whole or self._names:
            return series
        values, weights = self._pmf
        total = weights.sum()
        series = series.astype(object)
        series[:] = np.array([Fraction(weight, total) for weight in weights])
        return series[(values < self._cut.low) | (values > self._cut.high)] if self._cut else series

    def _caption(self) -> str:
        unbounded = self.cutoff and tail_error(np.abs(self._pmf.values), self._shares(), self.cutoff)
        mean = "" if self._names or unbounded else f", mean {self._shares() @ self._pmf.values:.6g}"
        return f"Exact{mean}" + (f", cut off below {self.cutoff:.0e}" if self._cut else "")


@dataclass(frozen=True, eq=False, repr=False)
class Sample(Result[Estimate]):
    """Simulated results. Each chance and the mean come as an ``Estimate``; ``seed`` repeats the simulation.

    ``.simulate(trials)`` of dice or of a roll makes one.

    >>> from probkit import d
    >>> rolled = d("2d6").simulate(10_000, rng=1)
    >>> rolled.trials, rolled.seed, round(rolled.mean().value)
    (10000, 1, 7)
    """

    seed: int = 0
    _foresight: Foresight | None = None

    @property
    def trials(self) -> int:
        """How often the dice were rolled."""
        return int(self._pmf.weights.sum())

    def mean(self) -> Estimate:
        """The average result. It warns where a rare, large result needs more trials for the interval to hold."""
        check_mean(self._numbers(), self._pmf.weights, self._foresight)
        return super().mean()

    def _caption(self) -> str:
        return f"Simulated: {self.trials:,} trials, seed {self.seed}"


def distribution_of(node: Node, fractions: bool) -> Distribution:
    odds, cut = odds_of(node, DICE_DEPTH, fractions)
    return Distribution(odds, None, cut)


def result_of(
    cases: Cases, column: str, names: Names | None, seed: int, foresight: Foresight | None = None
) -> Distribution | Sample:
    """One column of the cases, whose values may be words."""
    values = cases[column]
    if values.dtype.kind == "U":
        words, values = np.unique(values, return_inverse=True)
        names = names or Names(tuple(words.tolist()), ranked=False)
        if strays := [word for word in words.tolist() if word not in names.words]:
            raise InputError(f"the rule gave an {unknown('outcome', strays[0], names.words)}")
        values = np.array([names.words.index(word) for word in words.tolist()])[values]
    elif names and not 0 <= values.min() <= values.max() < len(names.words):
        raise InputError(
            f"{len(names.words)} names stand for the results 0 to {len(names.words) - 1}, "
            f"but the rule gave {values.min()} to {values.max()}. Give one name for each result, from 0."
        )
    alone = merged({column: values}, cases.weights)
    odds = Pmf(alone[column].astype(np.int64), alone.weights)
    if cases.sampled:
        return Sample(odds, names, seed, foresight and foresight.of(column))
    if odds.weights.dtype == object:
        scale = math.lcm(*(weight.denominator for weight in odds.weights))
        odds = Pmf(odds.values, np.array([int(weight * scale) for weight in odds.weights], object))
    else:
        odds = Pmf(odds.values, odds.weights / odds.weights.sum())
    return Distribution(odds, names, Cut(cases.cutoff) if cases.cutoff else None)
