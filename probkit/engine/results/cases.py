"""Weighted cases: the one form in which exact and sampled results come back."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError, warn
from probkit.engine.arrays import Array, Columns, merge, stack, take
from probkit.engine.results import estimates
from probkit.engine.results.estimates import Figure

_ROUNDING = 1e-9  # far more than floats lose in the longest calculation allowed
_EXACT = 1e-10  # if more than this share of a mean lies beyond the cut-off, there is a warning
_USELESS = 1e-6  # and if more than this, the mean is refused
_NEAR = 1e6  # a result up to so many times as likely as the cut-off stands for those beyond it
_STEADY = 1000  # a result up to so many times the mean is no runaway
WORDS_OR_NUMBERS = "the rule returns words for some rolls and numbers for others. Keep to one kind."


def no_fractions(what: str) -> InputError:
    return InputError(
        f"there is no fraction for {what}: exploding dice can roll on without end, and no finite number of rolls "
        "decides it. Leave out fractions for a decimal answer, or limit the explosions."
    )


def check_total(weights: Array, cutoff: float = 0.0) -> None:
    """Refuse exact chances that do not sum to 1 within their cut-off. Whole-number weights are only in proportion."""
    total = np.add.reduce(weights)
    if isinstance(total, int) and total > 0:
        return
    if not abs(total - 1) <= cutoff + (0 if isinstance(total, Fraction) else _ROUNDING):
        raise LimitError(
            f"the exact chances sum to {float(total):.12g}, not to 1, so no figure from them can be trusted. "
            "Some may be too small for a decimal number: use fewer dice, or simulate it."
        )


def tail_error(sizes: Array, shares: Array, cutoff: float) -> float:
    """About what share of the mean of ``sizes`` lies beyond the cut-off, if the rarest of them are very large."""
    times_the_mean = float(sizes[shares <= _NEAR * cutoff].max(initial=0)) / max(float(shares @ sizes), 1)
    error = cutoff * times_the_mean
    return error if times_the_mean > _STEADY and error > _EXACT else 0.0


def check_tail(sizes: Array, shares: Array, cutoff: float, what: str = "mean") -> None:
    error = tail_error(sizes, shares, cutoff)
    if not error:
        return
    cause = f"this number grows so fast that even the rarest runs change its {what}, and those cannot all be followed."
    cure = "Cap it with min or max, or limit the rounds or the explosions."
    if error > _USELESS:
        raise InputError(f"{cause} Its chances hold. {cure}")
    warn(f"{cause} Only about {int(-math.log10(error)) - 1} digits hold. {cure}")


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows of results. The weights' type tells the method: floats, Python's exact numbers, or counts of trials."""

    columns: Columns
    weights: Array
    cutoff: float = 0.0
    means: Mapping[str, Figure] = field(default_factory=dict)  # of totals that were summed on the side

    @property
    def sampled(self) -> bool:
        return self.weights.dtype.kind == "i"

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def where(self, which: Array) -> "Cases":
        return replace(self, columns=take(self.columns, which), weights=self.weights[which])

    @functools.cached_property
    def _total(self) -> Any:
        return np.add.reduce(self.weights)

    def chance(self, which: Array) -> Figure:
        part = np.add.reduce(self.weights[which])
        total = self._total
        if self.sampled:
            return estimates.wilson(int(part), int(total))
        return Fraction(part, total) if self.weights.dtype == object else min(float(part / total), 1.0)

    def mean(self, values: Array) -> Figure:
        """The weighted mean of one value per row; NaN where there is no row."""
        if not len(self.weights):
            return estimates.Estimate(math.nan, math.nan, math.nan) if self.sampled else math.nan
        if self.weights.dtype == object:
            return Fraction((self.weights * values.astype(object)).sum(), self.weights.sum())
        shares = self.weights / self.weights.sum()
        base = int(values[self.weights.argmax()])
        if self.cutoff:
            check_tail(np.abs(values.astype(float)), shares, self.cutoff)
        mean = base + float(shares @ (values.astype(np.int64) - base))
        if self.sampled:
            return estimates.student(mean, float(shares @ (values - mean) ** 2), int(self.weights.sum()))
        return mean

    def mean_of(self, name: str) -> Figure:
        return self.means[name] if name in self.means else self.mean(self.columns[name])


def merged(columns: Columns, weights: Array, cutoff: float = 0.0) -> Cases:
    return Cases(*merge(columns, weights), cutoff)


def gathered(parts: Sequence[Cases]) -> Cases:
    """Several batches of the same experiment as one."""
    if len(parts) == 1:
        return parts[0]
    if any(part.columns.keys() != parts[0].columns.keys() for part in parts):
        raise InputError("the rule returns some results for some rolls only. Return the same names for each.")
    if any(len({part[name].dtype.kind == "U" for part in parts}) > 1 for name in parts[0].columns):
        raise InputError(WORDS_OR_NUMBERS)
    weights = np.concatenate([part.weights for part in parts])
    whole = merged(stack([part.columns for part in parts]), weights, parts[0].cutoff)
    limits.VALUES.check(len(whole.weights), "Return fewer or coarser results.")
    return whole


def gather_into(batches: list[Cases], batch: Cases) -> None:
    """Add a batch, and merge the list whenever that halves it, so that memory follows the size of the result."""
    batches.append(batch)
    if len(batches) > 64 or sum(len(part.weights) for part in batches[1:]) > len(batches[0].weights) + 4096:
        batches[:] = [gathered(batches)]
