"""A designer's own rule for one roll, and results with several parts."""

import copy
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from probkit.base.errors import InputError, listed, shown, unknown
from probkit.base.readers import list_of, text
from probkit.engine.arrays import Array, Columns
from probkit.engine.results.cases import Cases
from probkit.engine.results.distribution import Distribution, Names, Sample, result_of
from probkit.engine.results.estimates import wilson
from probkit.engine.rolls import calling
from probkit.engine.rolls.crossing import Inputs, Sorted, Throw, truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.pools import Pool
from probkit.engine.rolls.returned import ONE_OR_DICT
from probkit.engine.running.method import Experiment, Method, Rng, simulation
from probkit.engine.running.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

Test = Callable[..., object]


@dataclass(frozen=True, eq=False, repr=False)
class Joint:
    """Several results of the same roll or process. ``joint["hits"]`` is one of them, as a Distribution or Sample."""

    _cases: Cases
    _names: Mapping[str, Names]
    _seed: int

    @property
    def results(self) -> tuple[str, ...]:
        """The names of the results."""
        return tuple(self._cases.columns)

    @property
    def cutoff(self) -> float:
        """A bound on the error in any exact chance from not following dice or steps for ever."""
        return self._cases.cutoff

    def __getitem__(self, result: str) -> Distribution | Sample:
        return result_of(self._cases, self._known(result), self._names.get(result), self._seed)

    def chance(self, test: Test | None = None, /, **equal: object) -> Any:
        """The chance that results have the given values, and pass ``test``, a function of any of them by name."""
        return self._cases.chance(self._passing(test, equal))

    def given(self, test: Test | None = None, /, **equal: object) -> "Joint":
        """Only the cases that ``chance`` would count, as in ``given(success=True)``."""
        cases = self._cases.where(self._passing(test, equal))
        if not len(cases.weights):
            raise InputError(f"that never happens{' in these trials' if cases.sampled else ''}, so nothing follows.")
        if cases.cutoff:
            cases = replace(cases, cutoff=cases.cutoff * self._cases.weights.sum() / cases.weights.sum())
            if cases.cutoff > 1e-9:
                raise InputError("that is too rare to rest an exact answer on. Limit the dice with explode(times=...).")
        return replace(self, _cases=cases)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each combination of results, with its chance."""
        import pandas as pd

        if taken := {"chance", "chance_low", "chance_high"}.intersection(self.results):
            raise InputError(f"the table needs the column {min(taken)} for itself. Give that result another name.")
        weights, total = self._cases.weights, self._cases.weights.sum()
        frame = pd.DataFrame({name: self._worded(name) for name in self.results})
        if not self._cases.sampled:
            return frame.assign(chance=weights / (Fraction(total) if weights.dtype == object else total))
        ends = np.array([astuple(wilson(hits, int(total))) for hits in weights.tolist()])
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
            columns = {name: self._cases[name] for name in calling.wanted(test, self.results)}
            passing &= passes(test, columns, len(passing))
        return passing

    def __repr__(self) -> str:
        return f"Joint results: {listed(self.results)}\n{self.to_frame()}"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, max_rows=20)


def passes(test: Test, columns: dict[str, Array], size: int) -> Array:
    verdict = calling.call(test, columns, size).get(calling.RESULT)
    if verdict is None or verdict.dtype.kind == "U":
        raise InputError("a test returns a comparison, as in lambda hits: hits >= 1.")
    return verdict.astype(bool)


class Mechanic:
    """What a roll and a process share. One result comes back as a Distribution or Sample, and several as a Joint."""

    _experiment: Experiment
    _names: Mapping[str, Names] = {}

    def named(self, *names: str, **names_by_result: list[str] | tuple[str, ...]) -> Self:
        """Name the results 0, 1, 2 and so on, or put a rule's own words in order: from worst to best."""
        named = copy.copy(self)
        for result, words in {**({calling.RESULT: names} if names else {}), **names_by_result}.items():
            clean = list_of(text)(words)
            if len(set(clean)) < len(clean):
                raise InputError(f"each outcome needs its own name, unlike {listed(clean)}.")
            named._names = {**named._names, result: Names(clean, ranked=True)}
        return named

    def exact(self, *, fractions: bool = False) -> Any:
        """The chance of every result."""
        return self._result(self._experiment.solve(fractions)[0], Method())

    def simulate(self, trials: int, *, rng: Rng = None, workers: Workers = None) -> Any:
        """Roll the dice ``trials`` times. ``rng`` is a seed or a NumPy Generator."""
        method = simulation(trials, rng, workers)
        return self._result(method.run_one(self._experiment)[0], method)

    def _result(self, cases: Cases, method: Method) -> Distribution | Sample | Joint:
        joint = Joint(cases, self._names, method.seed)
        for result in self._names:
            if result == calling.RESULT and result not in joint.results:
                raise InputError(f"say which result the names are for, as in named({joint.results[0]}=[...]).")
            joint[result]  # refuses names that do not fit
        return joint[calling.RESULT] if joint.results == (calling.RESULT,) else joint


def results_of(mechanics: Sequence[tuple[object, Mechanic | Dice]], method: Method) -> Iterator[Any]:
    """The results of several rolls, processes or dice, each with the key that picks its random numbers."""
    wrapped = [
        (key, one if isinstance(one, Mechanic) else Roll(lambda value: value, value=one)) for key, one in mechanics
    ]
    results = method.run([(key, one._experiment) for key, one in wrapped], len(wrapped))
    return (one._result(cases, method) for (_, one), [cases] in zip(wrapped, results, strict=True))


def split_inputs(given: Mapping[str, object]) -> tuple[Inputs, dict[str, object]]:
    """The dice among a rule's arguments, and the rest."""
    dice: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, Distribution | Sample | Mechanic):
            raise InputError(f"{name} must be dice, such as d(6) or pool(3, 6), not a {type(value).__name__}.")
        if isinstance(value, Dice | Pool):
            dice[name] = value._node if isinstance(value, Dice) else Sorted(value._die, value._count)
    return dice, {name: value for name, value in given.items() if name not in dice}


class Roll(Mechanic):
    """A rule, and the dice it reads: ``Roll(hits, action=d(6), first=d(10), second=d(10))``.

    The rule gets each die as an array with one entry per roll, and any other argument as it is. It returns one
    result per roll, or a dict of several. Results are whole numbers, truth values or words.
    """

    def __init__(self, rule: Callable[..., object], /, **dice: object) -> None:
        calling.check_arguments(rule, dice)
        inputs, fixed = split_inputs(dice)
        if not inputs:
            raise InputError('a roll needs dice, as in Roll(rule, first=d(6), second=d("2d8")).')
        self._experiment = Throw(
            functools.partial(_read, functools.partial(rule, **fixed), truths_among(inputs)), inputs
        )


def _read(rule: Callable[..., object], truths: Collection[str], dice: Columns, size: int) -> Columns:
    dice = {name: column.astype(bool) if name in truths else column for name, column in dice.items()}
    if not (results := calling.call(rule, dice, size, unchanged={})):
        raise InputError(ONE_OR_DICT)
    return results
