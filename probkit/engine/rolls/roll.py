"""A designer's own rule for one roll."""

import copy
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

from probkit.base.errors import InputError, gathered_warnings, listed
from probkit.base.readers import list_of, text
from probkit.engine import python_rules
from probkit.engine.python_rules import RESULT
from probkit.engine.results.cases import Cases
from probkit.engine.results.distribution import Distribution, Names, Sample
from probkit.engine.results.skewness import ExactSkewness
from probkit.engine.rolls.crossing import Inputs, Throw, truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.joint import Joint
from probkit.engine.rolls.pools import Pool
from probkit.engine.running.method import Experiment, Method, Rng, simulation, solved
from probkit.engine.running.workers import Workers

__all__ = ["Joint", "Mechanic", "Roll", "simulated", "split_inputs"]


class Mechanic:
    """What a roll and a process share. One result comes back as a Distribution or Sample, and several as a Joint."""

    _experiment: Experiment
    _names: Mapping[str, Names] = {}

    def named(self, *names: str, **names_by_result: list[str] | tuple[str, ...]) -> Self:
        """Name the results 0, 1, 2 and so on, or put a rule's own words in order: from worst to best.

        ``names`` are for a single result. For one of several, give a list under its name.

        >>> from probkit import Roll, d
        >>> Roll(lambda die: die // 5, die=d(6)).named("miss", "hit").exact(fractions=True).chance("hit")
        Fraction(1, 3)
        """
        named = copy.copy(self)
        if names:
            names_by_result = {RESULT: names} | names_by_result
        for result, words in names_by_result.items():
            clean = list_of(text)(words)
            if len(set(clean)) < len(clean):
                raise InputError(f"each outcome needs its own name, unlike {listed(clean)}.")
            named._names = {**named._names, result: Names(clean, ranked=True)}
        return named

    def exact(self, *, fractions: bool = False) -> Any:
        """The chance of every result: as floats, or with ``fractions`` as exact Fractions."""
        with gathered_warnings():  # the rule is called for block after block
            return self._result(solved(self._experiment, fractions)[0], Method())

    def simulate(self, trials: int, *, rng: Rng = None, workers: Workers = None) -> Any:
        """Roll the dice ``trials`` times.

        ``rng`` is a seed or a NumPy Generator. ``workers`` is a number of processes or an Executor.
        """
        python_rules.check_outside_rule()
        method = simulation(trials, rng, workers)
        with gathered_warnings():
            return self._result(method.run_one(self._experiment)[0], method)

    def _result(self, cases: Cases, method: Method) -> Distribution | Sample | Joint:
        exact_skewness = ExactSkewness(self._experiment.solve_if_small) if isinstance(self._experiment, Throw) else None
        joint = Joint(cases, self._names, method.seed, exact_skewness)
        for result in self._names:
            if result == RESULT and result not in joint.results:
                raise InputError(f"say which result the names are for, as in named({joint.results[0]}=[...]).")
            joint[result]  # refuses names that do not fit
        return joint[RESULT] if joint.results == (RESULT,) else joint


def simulated(made: Iterable[tuple[object, Dice | Mechanic]], count: int, method: Method) -> Iterator[Any]:
    """The results of ``count`` dice, rolls or processes, each with the key that picks its random numbers.

    One is taken from ``made`` only when the trials of the one before are rolled, or are on their way to a worker.
    """
    started: deque[Mechanic] = deque()

    def experiments() -> Iterator[tuple[object, Experiment]]:
        for key, one in made:
            started.append(one if isinstance(one, Mechanic) else Roll(lambda value: value, value=one))
            yield key, started[-1]._experiment

    return (started.popleft()._result(cases, method) for [cases] in method.run(experiments(), count))


def split_inputs(given: Mapping[str, object]) -> tuple[Inputs, dict[str, object]]:
    """The dice among a rule's arguments, and the rest."""
    dice: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, Distribution | Sample | Mechanic):
            raise InputError(f"{name} must be dice, such as d(6) or pool(3, 6), not a {type(value).__name__}.")
        if isinstance(value, Dice | Pool):
            dice[name] = value._node if isinstance(value, Dice) else value._sorted()
    return dice, {name: value for name, value in given.items() if name not in dice}


class Roll(Mechanic):
    """A ``rule``, and the ``dice`` that it reads by name.

    The rule is a plain function for one roll. It gets a die as a whole number, a comparison of dice as True or False,
    a pool as a tuple from high to low, and any other argument as it is. It returns a whole number, a truth value or a
    word, or a dict of several. A rule written in NumPy gets arrays with one entry per roll, which is faster.

    >>> from probkit import Roll, d
    >>> def damage(attack, weapon, armour):
    ...     if attack == 20:
    ...         return 2 * weapon
    ...     return weapon if attack >= armour else 0
    >>> Roll(damage, attack=d(20), weapon=d(8), armour=12).exact(fractions=True).mean()
    Fraction(9, 4)
    """

    def __init__(self, rule: Callable[..., object], /, **dice: object) -> None:
        python_rules.check_arguments(rule, dice)
        inputs, fixed = split_inputs(dice)
        if not inputs:
            raise InputError('a roll needs dice, as in Roll(rule, first=d(6), second=d("2d8")).')
        with_settings = functools.partial(rule, **fixed)
        on_columns = functools.partial(python_rules.call_on_dice, with_settings, truths_among(inputs))
        self._experiment = Throw(on_columns, inputs)
