"""The result of one roll: exact as a ``Distribution``, simulated as a ``Sample``."""

import html
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

import numpy as np

from probkit.base.errors import InputError, shown, unknown
from probkit.base.progress import tracked
from probkit.base.readers import number
from probkit.engine.arrays import Array
from probkit.engine.dice.cost import odds_of
from probkit.engine.dice.depth import DICE_DEPTH
from probkit.engine.dice.nodes import Cut, Known, Node, Pmf
from probkit.engine.results.arithmetic import Arithmetic
from probkit.engine.results.cases import Cases, check_tail, check_total, merged, no_fractions, tail_error
from probkit.engine.results.estimates import Estimate
from probkit.engine.results.skewness import ExactSkewness, check_mean

if TYPE_CHECKING:
    import pandas as pd

_UNSEEN = 1e-15  # a cut-off below this does not show in a float
F = TypeVar("F")
_SLACK = 1e-12  # a running sum of floats that is this near to a share has reached it
_ROUND_SHARES = 3000  # whole thousandths, thirds, sixths and eighths are all multiples of 1 in so many


@dataclass(frozen=True)
class Names:
    """Names for the results 0, 1, 2 and so on. They are ``ranked`` if they run from worst to best."""

    words: tuple[str, ...]
    ranked: bool


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[F]):
    """The questions that exact and simulated results both answer."""

    _pmf: Pmf
    _names: Names | None = None

    def __post_init__(self) -> None:
        for array in self._pmf:
            array.flags.writeable = False

    @property
    def outcomes(self) -> tuple[int, ...] | tuple[str, ...]:
        """The results that occur, from low to high, or all their names."""
        return self._names.words if self._names else tuple(self._pmf.values.tolist())

    def chance(self, outcome: int | str) -> F:
        """The chance of exactly this ``outcome``: a number, or a name from ``named`` or from the rule."""
        value = self._value(outcome)
        return self._within(value, value)

    def at_least(self, outcome: int | str) -> F:
        """The chance of this ``outcome``, a number or a name, or of a higher one."""
        return self._within(self._rank(outcome), math.inf)

    def at_most(self, outcome: int | str) -> F:
        """The chance of this ``outcome``, a number or a name, or of a lower one."""
        return self._within(-math.inf, self._rank(outcome))

    def mean(self) -> F:
        """The average result."""
        return cast(F, self._cases().mean(self._numbers()))

    def sd(self) -> float:
        """The standard deviation."""
        values = self._numbers() - self._pmf.values[0]
        shares = self._shares()
        return math.sqrt(shares @ (values - shares @ values) ** 2)

    def median(self) -> int:
        """The lowest result that at least half of all rolls do not exceed."""
        running = self._pmf.weights.cumsum()
        slack = _SLACK if running.dtype == np.float64 else 0
        return int(self._numbers()[(2 * running + slack >= running[-1]).argmax()])

    def to_series(self) -> "pd.Series[Any]":
        """The chance of each result, as a pandas Series."""
        import pandas as pd

        if self._names:
            found = [self.chance(word) for word in self._names.words]
            chances: Any = [chance.value if isinstance(chance, Estimate) else chance for chance in found]
        else:
            chances = self._shares()
        return pd.Series(chances, pd.Index(self.outcomes, name="outcome" if self._names else "value"), name="chance")

    def to_scipy(self) -> Any:
        """A ``scipy.stats`` discrete distribution with the same chances."""
        from scipy.stats import rv_discrete

        return rv_discrete(values=(self._numbers(), _on_round_shares(self._shares())))

    def _cases(self) -> Cases:
        return Cases({}, self._pmf.weights)

    def _shares(self) -> Array:
        return np.asarray(self._pmf.weights / self._pmf.weights.sum(), float)

    def _within(self, low: float, high: float) -> F:
        return cast(F, self._cases().chance((self._pmf.values >= low) & (self._pmf.values <= high)))

    def _value(self, outcome: object) -> float:
        if self._names and (isinstance(outcome, str) or not self._names.ranked):
            if outcome not in self._names.words:
                raise InputError(unknown("outcome", outcome, self._names.words))
            return self._names.words.index(outcome)
        if isinstance(outcome, str):
            raise InputError(
                f"these results are numbers, so there is no {shown(outcome)}. Roll.named(...) gives names."
            )
        return int(outcome) if isinstance(outcome, int | np.bool_) else number(outcome)

    def _rank(self, outcome: object) -> float:
        self._numbers()
        return self._value(outcome)

    def _numbers(self) -> Array:
        if self._names and not self._names.ranked:
            raise InputError("these outcomes have no order. List them from worst to best with Roll.named(...).")
        return self._pmf.values

    def _lines(self, most: int) -> list[tuple[str, float]]:
        """The likeliest results, for display."""
        shares = dict(zip(self._pmf.values.tolist(), self._shares().tolist(), strict=True))
        if self._names:
            return [(word, shares.get(value, 0.0)) for value, word in enumerate(self._names.words)]
        by_chance = sorted(shares, key=lambda value: -shares[value])
        lines = [(str(value), shares[value]) for value in sorted(by_chance[:most])]
        others = math.fsum(shares[value] for value in by_chance[most:])
        return [*lines, ("others", others)] if others else lines

    def _caption(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        lines = self._lines(12)
        width = max(len(label) for label, _ in lines)
        return "\n".join([self._caption(), *(f"{label:>{width}}  {_percent(share):>9}" for label, share in lines)])

    def _repr_html_(self) -> str:
        lines = self._lines(24)
        top = max(share for _, share in lines)
        rows = "".join(
            f"<tr><th>{html.escape(label)}</th><td>{_percent(share)}</td><td style='text-align:left'>"
            f"<svg width='200' height='12' role='img' aria-label='{_percent(share)}'>"
            f"<rect width='{200 * share / top:.1f}' height='12' fill='#0072b2'/></svg></td></tr>"
            for label, share in lines
        )
        return f"<table><caption>{self._caption()}</caption>{rows}</table>"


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
        cut = self._cut
        if self._whole and cut:
            apart = high < cut.low or low > cut.high
            around = low <= cut.low and cut.high <= high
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
        series[:] = np.array([Fraction(weight, total) for weight in tracked("Listing results", weights)])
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
    _exact_skewness: ExactSkewness | None = None

    @property
    def trials(self) -> int:
        """How often the dice were rolled."""
        return int(self._pmf.weights.sum())

    def mean(self) -> Estimate:
        """The average result. It warns where a rare, large result needs more trials for the interval to hold."""
        check_mean(self._numbers(), self._pmf.weights, self._exact_skewness)
        return super().mean()

    def _caption(self) -> str:
        return f"Simulated: {self.trials:,} trials, seed {self.seed}"


def names_of(result: Result[Any]) -> Names | None:
    return result._names


def never(result: Result[F]) -> F:
    """The chance of what cannot happen, in the form of this result's chances."""
    return result._within(1, 0)


def distribution_of(node: Node, fractions: bool) -> Distribution:
    odds, cut = odds_of(node, DICE_DEPTH, fractions)
    return Distribution(odds, None, cut)


def result_of(
    cases: Cases, column: str, names: Names | None, seed: int, exact_skewness: ExactSkewness | None = None
) -> Distribution | Sample:
    """One column of the cases, whose values may be words."""
    values = cases[column]
    if values.dtype.kind == "U":
        words, values = np.unique(values, return_inverse=True)
        names = names or Names(tuple(words.tolist()), ranked=False)
        strays = [word for word in words.tolist() if word not in names.words]
        if strays:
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
        return Sample(odds, names, seed, exact_skewness and exact_skewness.of(column))
    if odds.weights.dtype == object:
        scale = math.lcm(*(weight.denominator for weight in odds.weights))
        odds = Pmf(odds.values, np.array([int(weight * scale) for weight in odds.weights], object))
    else:
        odds = Pmf(odds.values, odds.weights / odds.weights.sum())
    return Distribution(odds, names, Cut(cases.cutoff) if cases.cutoff else None)


def _percent(share: float) -> str:
    return f"{100 * share:.2f} %" if share >= 1e-4 or not share else f"{100 * share:.1g} %"


def _on_round_shares(shares: Array) -> Array:
    """Ten times 0.05 falls short of a half in floats, and SciPy's quantiles would pass it by. This mends such sums."""
    running = shares.cumsum()
    nearest = np.round(running * _ROUND_SHARES) / _ROUND_SHARES
    meant = (np.abs(running - nearest) < _SLACK) & (shares > 1000 * _SLACK) & (nearest < 1)
    mended = shares.copy()
    reached = 0.0
    start = 0
    for position in meant.nonzero()[0]:
        before = np.concatenate([[reached], shares[start:position]]).cumsum()[-1]
        mended[position] = nearest[position] - before
        if before + mended[position] < nearest[position]:
            mended[position] = np.nextafter(mended[position], 1)
        reached = before + mended[position]
        start = position + 1
    return mended
