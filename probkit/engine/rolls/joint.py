"""Results with several parts."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from probkit.base.errors import InputError, listed, shown, unknown
from probkit.base.progress import tracked
from probkit.engine import python_rules
from probkit.engine.arrays import Array, Columns
from probkit.engine.results.cases import Cases
from probkit.engine.results.distribution import Distribution, Names, Sample, result_of
from probkit.engine.results.estimates import wilson
from probkit.engine.results.skewness import ExactSkewness

if TYPE_CHECKING:
    import pandas as pd

Test = Callable[..., object]


@dataclass(frozen=True, eq=False, repr=False)
class Joint:
    """Several results of the same roll or process. ``joint["hits"]`` is one of them, as a Distribution or Sample.

    >>> from probkit import Roll, d
    >>> odds = Roll(lambda a, b: {"total": a + b, "double": a == b}, a=d(6), b=d(6)).exact(fractions=True)
    >>> odds["total"].mean(), odds.chance(lambda total: total >= 10, double=True)
    (Fraction(7, 1), Fraction(1, 18))
    >>> odds.given(double=True).chance(total=12)
    Fraction(1, 6)
    """

    _cases: Cases
    _names: Mapping[str, Names]
    _seed: int
    _exact_skewness: ExactSkewness | None = None

    @property
    def results(self) -> tuple[str, ...]:
        """The names of the results."""
        return tuple(self._cases.columns)

    @property
    def cutoff(self) -> float:
        """A bound on the error in any exact chance from not following dice or steps for ever."""
        return self._cases.cutoff

    def __getitem__(self, result: str) -> Distribution | Sample:
        return result_of(self._cases, self._known(result), self._names.get(result), self._seed, self._exact_skewness)

    def chance(self, test: Test | None = None, /, **equal: int | str) -> Any:
        """The chance that results ``equal`` the given values, and pass ``test``, a function of any of them by name."""
        return self._cases.chance(self._passing(test, equal))

    def given(self, test: Test | None = None, /, **equal: int | str) -> "Joint":
        """Only the cases that ``chance`` would count, as in ``given(success=True)``."""
        cases = self._cases.where(self._passing(test, equal))
        if not len(cases.weights) and cases.cutoff:
            raise InputError(
                f"if that happens at all, it lies beyond the cut-off: its chance is below {cases.cutoff:.0e}. "
                "To follow exploding dice further, say how far with explode(times=...)."
            )
        if not len(cases.weights):
            raise InputError(f"that never happens{' in these trials' if cases.sampled else ''}, so nothing follows.")
        if cases.cutoff:
            cases = replace(cases, cutoff=cases.cutoff * self._cases.weights.sum() / cases.weights.sum())
            if cases.cutoff > 1e-9:
                raise InputError("that is too rare to rest an exact answer on. Limit the dice with explode(times=...).")
        return replace(self, _cases=cases, _exact_skewness=None)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each combination of results, with its chance."""
        import pandas as pd

        taken = {"chance", "chance_low", "chance_high"}.intersection(self.results)
        if taken:
            raise InputError(f"the table needs the column {min(taken)} for itself. Give that result another name.")
        weights = self._cases.weights
        total = weights.sum()
        frame = pd.DataFrame({name: self._worded(name) for name in self.results})
        if not self._cases.sampled:
            return frame.assign(chance=weights / (Fraction(total) if weights.dtype == object else total))
        ends = np.array([astuple(wilson(hits, int(total))) for hits in tracked("Listing results", weights.tolist())])
        return frame.assign(chance=ends[:, 0], chance_low=ends[:, 1], chance_high=ends[:, 2])

    def _known(self, result: str) -> str:
        if result not in self.results:
            raise InputError(unknown("result", result, self.results))
        return result

    def _worded(self, result: str) -> Array:
        column = self._cases[self._known(result)]
        named = result in self._names and column.dtype.kind != "U"
        return np.array(self._names[result].words)[column.astype(int)] if named else column

    def _passing(self, test: Test | None, equal: Mapping[str, object]) -> Array:
        if test is None and not equal:
            raise InputError(f"say which cases you mean, as in {self.results[0]}=1, or with a function.")
        passing = np.ones(len(self._cases.weights), bool)
        for result, value in equal.items():
            if not isinstance(value, str | int | np.generic):
                raise InputError(f"{result} is compared with one value, not {shown(value)}. For more, give a function.")
            if isinstance(value, str) or self._cases[self._known(result)].dtype.kind == "U":
                self[result].chance(str(value))  # refuses a word that is no outcome
            passing &= (self._worded(result) if isinstance(value, str) else self._cases[result]) == value
        if test is not None:
            columns = {name: self._cases[name] for name in python_rules.wanted(test, self.results)}
            passing &= python_rules.call_test(test, columns, len(passing), self._unseen_words(columns))
        return passing

    def _unseen_words(self, columns: Columns) -> set[str]:
        """The names of outcomes that a test of these columns never meets, because it gets their numbers."""
        words = {word for name in columns if name in self._names for word in self._names[name].words}
        for name, column in columns.items():
            if words and column.dtype.kind == "U":
                words.difference_update(self[name].outcomes)
        return words - set(columns)

    def __repr__(self) -> str:
        return f"Joint results: {listed(self.results)}\n{self.to_frame()}"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, max_rows=20)
