"""The questions that exact and simulated results both answer."""

import html
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import numpy as np

from probkit.base.errors import InputError, shown, unknown
from probkit.base.readers import number
from probkit.engine.arrays import Array
from probkit.engine.dice.nodes import Pmf
from probkit.engine.results.cases import Cases
from probkit.engine.results.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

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


def names_of(result: Result[Any]) -> Names | None:
    return result._names


def never(result: Result[F]) -> F:
    """The chance of what cannot happen, in the form of this result's chances."""
    return result._within(1, 0)


def _percent(share: float) -> str:
    return f"{100 * share:.2f} %" if share >= 1e-4 or not share else f"{100 * share:.1g} %"


def _on_round_shares(shares: Array) -> Array:
    """Ten times 0.05 falls short of a half in floats, and SciPy's quantiles would pass it by. This mends such sums."""
    running = shares.cumsum()
    nearest = np.round(running * _ROUND_SHARES) / _ROUND_SHARES
    meant = (np.abs(running - nearest) < _SLACK) & (shares > 1000 * _SLACK) & (nearest < 1)
    mended, reached, start = shares.copy(), 0.0, 0
    for position in meant.nonzero()[0]:
        before = np.concatenate([[reached], shares[start:position]]).cumsum()[-1]
        mended[position] = nearest[position] - before
        if before + mended[position] < nearest[position]:
            mended[position] = np.nextafter(mended[position], 1)
        reached, start = before + mended[position], position + 1
    return mended
