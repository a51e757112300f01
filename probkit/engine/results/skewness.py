"""A rare, large result makes the interval of a simulated mean too narrow, above all where no trial met it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from probkit.base.errors import warn
from probkit.engine.arrays import Array
from probkit.engine.results.cases import Cases

_TRIALS_PER_SKEW = 25  # Cochran's rule: Student's interval needs 25 times the squared skewness in trials
_LOPSIDED = 4  # a skewness that no ordinary die has, exploding or not


@dataclass(frozen=True)
class ExactSkewness:
    """From the exact results behind a simulation, if those are cheap. They are worked out when a mean is asked for."""

    solve: Callable[[], Cases | None] | None = None
    column: str = ""
    _solved: list[Cases | None] = field(default_factory=list)

    def of(self, column: str) -> "ExactSkewness":
        return replace(self, column=column)

    def value(self) -> float:
        if not self._solved:
            try:
                self._solved.append(self.solve() if self.solve else None)
            except Exception:  # the simulation stands, even if its rule fails on a roll that never came up
                self._solved.append(None)
        cases = self._solved[0]
        if cases is None or self.column not in cases.columns or cases[self.column].dtype.kind == "U":
            return 0.0
        return _skewness(cases[self.column], cases.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved result leaves its rule behind."""
        return ExactSkewness, ()


def check_mean(values: Array, counts: Array, exact_skewness: ExactSkewness | None) -> None:
    skewness = max(_skewness(values, counts), exact_skewness.value() if exact_skewness else 0.0)
    needed = _TRIALS_PER_SKEW * skewness**2
    if skewness > _LOPSIDED and counts.sum() < needed:
        step = 10 ** math.floor(math.log10(needed))
        warn(
            f"this mean hangs on rare results, so with {counts.sum():,} trials its interval misses more often than 1 "
            f"time in 20. Use .exact(), or {math.ceil(needed / step) * step:,} trials or more."
        )


def _skewness(values: Array, weights: Array) -> float:
    """Without its sign."""
    shares = weights / weights.sum()
    numbers = values.astype(float)
    numbers -= numbers[shares.argmax()]
    gaps = numbers - (shares * numbers).sum()
    variance = (shares * gaps**2).sum()
    return float(abs((shares * gaps**3).sum() / variance) / math.sqrt(variance)) if variance else 0.0
