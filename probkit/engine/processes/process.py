"""A designer's own process with several steps, and perhaps with choices."""

import copy
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, shown, unknown
from probkit.base.readers import optional, whole
from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.best_play import best_play
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import ROUNDS, Choice, Loop, Move, Plan, Stage, StateNames, Test
from probkit.engine.processes.python_moves import DiceByName, Function, PythonChance, python_test, typed
from probkit.engine.processes.rules_of_thumb import advise, worded
from probkit.engine.processes.solving import Run
from probkit.engine.results.arithmetic import read_value
from probkit.engine.results.cases import Cases, merged
from probkit.engine.rolls.crossing import truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.roll import Mechanic
from probkit.engine.running.budget import Budget
from probkit.engine.running.method import Experiment
from probkit.language import Words, read_language

_GOAL = "goal"  # the result that holds the goal
_STEPPED = "(stepped)"  # the choice of this round has taken the step with it


class Process(Mechanic):
    """A state that changes round by round: a fight, a chase, a run of pushing your luck.

    Each function asks by name for the parts of the state that it needs. It is written for one roll, or for NumPy
    arrays, which is faster. ``exact`` and ``simulate`` give a Joint of the last state.

    Args:
        step: What happens in each round, after the choice. It may also ask for dice, and returns a dict of the
            parts that change. A process with ``choices`` needs none.
        start: The parts of the state by name, each a whole number, a truth value, or dice that are rolled once.
        dice: The dice of a round by name, or a function that makes that dict from the state as the round begins.
            A choice and a step that ask for the same die get the same roll.
        until: A test that ends the process, made before each round.
        steps: The most rounds that are played. Give this, ``until`` or both.
        choices: The player's options by name, each a function like ``step``.
        when: For any of those names, a test that says when the choice is allowed.
        habit: The name of the usual choice, or a function that returns it. Without one, or where that choice is not
            allowed, the first allowed one is made.
        goal: A test or a number on the last state, which the player wants high. It is one more result, "goal".

    >>> from probkit import Process, d
    >>> dive = Process(
    ...     start={"gold": 0, "over": False},
    ...     dice={"die": d(6)},
    ...     choices={
    ...         "dive": lambda gold, die: {"gold": gold + die} if die > 1 else {"gold": 0, "over": True},
    ...         "leave": lambda: {"over": True},
    ...     },
    ...     until=lambda over: over,
    ...     habit=lambda gold: "dive" if gold < 10 else "leave",
    ...     goal=lambda gold: gold,
    ... )
    >>> round(dive.exact()["goal"].mean(), 2), round(dive.best().exact()["goal"].mean(), 2)
    (6.87, 8.14)
    """

    def __init__(
        self,
        step: Function | None = None,
        *,
        start: Mapping[str, int | bool | Dice],
        dice: DiceByName | Callable[..., DiceByName],
        until: Function | None = None,
        steps: int | None = None,
        choices: Mapping[str, Function] | None = None,
        when: Mapping[str, Function] | None = None,
        habit: str | Function | None = None,
        goal: Function | None = None,
    ) -> None:
        if until is None and steps is None:
            raise InputError("say when the process ends: steps=10, or until=lambda hp: hp <= 0.")
        if step is None and not choices:
            raise InputError("say what happens in a round: give a step, or choices.")
        state, fixed, rolling = _read_start(start)
        if goal is not None and _GOAL in state.names:
            raise InputError(f'the result "{_GOAL}" holds the goal. Give that part of the state another name.')
        with located("steps"):
            rounds = optional(whole(0, limits.STEPS.most))(steps)
        options = _functions("choices", choices)
        tests = _functions("when", when)
        if not options and (tests or habit is not None):
            raise InputError("`when` and `habit` are about choices, and there are none. Give choices= as well.")
        for name in tests.keys() - options.keys():
            raise InputError(f"when: {unknown('choice', name, options)}")
        self._rules = _Rules(
            state,
            fixed,
            rolling,
            step,
            dice,
            options,
            until=None if until is None else python_test(state, "until", until),
            rounds=rounds,
            habit=_read_habit(habit, state, tuple(options)),
            goal=None if goal is None else python_test(state, "goal", goal),
            when={name: python_test(state, f"when {shown(name)}", test) for name, test in tests.items()},
        )
        self._best = False

    def best(self) -> Self:
        """The same process, played so as to make the most of its ``goal``. Among equal choices it keeps the habit.

        >>> from probkit import Process, d
        >>> rolls = {"keep": lambda: {}, "reroll": lambda die: {"shown": die}}
        >>> game = Process(start={"shown": d(6)}, dice={"die": d(6)}, choices=rolls, steps=1, goal=lambda shown: shown)
        >>> game.best().exact(fractions=True)["goal"].mean()
        Fraction(17, 4)
        """
        self._rules.aim()
        best = copy.copy(self)
        best._best = True
        return best

    def advice(self, *, lang: str = "en") -> str:
        """Where best play leaves the habit and what that gains, one sentence to a line. ``lang`` is en, de or th.

        >>> from probkit import Process, d
        >>> rolls = {"keep": lambda: {}, "reroll": lambda die: {"shown": die}}
        >>> game = Process(start={"shown": d(6)}, dice={"die": d(6)}, choices=rolls, steps=1, goal=lambda shown: shown)
        >>> print(game.advice())
        When shown is at most 3, choose “reroll”. That gains 0.75 on average.
        """
        goal = self._rules.aim()
        with located("lang"):
            words = Words(read_language(lang))
        return "\n".join(worded(advise(best_play(self._rules.plan(), goal)), words))

    @property
    def _experiment(self) -> Experiment:  # type: ignore[override]
        """A fresh one for each calculation, since the designer's functions may read values that have changed."""
        return _Run(self._rules, self._best)


def _read_start(start: object) -> tuple[StateNames, dict[str, int], Stage]:
    """The names of the state, the values that are fixed, and the stage that rolls the others."""
    if not isinstance(start, Mapping) or not start:
        raise InputError(f'start names the numbers of the state, as in {{"hp": 10}}; not {shown(start)}.')
    given = {str(name): value for name, value in start.items()}
    rolled = {name: value._node for name, value in given.items() if isinstance(value, Dice)}
    flags = frozenset(name for name, value in given.items() if isinstance(value, bool | np.bool_))
    flags = flags.union(truths_among(rolled))
    with located("start"):
        fixed = {name: read_value(int(v) if name in flags else v) for name, v in given.items() if name not in rolled}
    rolling = Stage([Move(sets=tuple(rolled), dice=MoveDice(lambda: rolled))])
    return StateNames(tuple(given), flags), fixed, rolling


def _functions(place: str, given: object) -> dict[str, Function]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) and callable(f) for key, f in given.items()):
        raise InputError(f'{place} gives a function for each name, as in {{"rest": rest}}; not {shown(given)}.')
    return dict(given)


def _read_habit(habit: str | Function | None, state: StateNames, choices: tuple[str, ...]) -> Test | None:
    def position(name: str) -> int:
        if name not in choices:
            raise InputError(f"habit: {unknown('choice', name, choices)}")
        return choices.index(name)

    if habit is None:
        return None
    if isinstance(habit, str):
        always = position(habit)
        return lambda _: np.array(always)
    wished = python_test(state, "habit", habit, words=True)

    def positions(states: Columns) -> Array:
        names, which = np.unique(wished(states), return_inverse=True)
        return np.array([position(name) for name in names.tolist()])[which]

    return positions


@dataclass(frozen=True, eq=False)
class _Rules:
    state: StateNames
    fixed: Mapping[str, int]
    rolling: Stage
    step: Function | None
    dice: DiceByName | Callable[..., DiceByName]
    choices: Mapping[str, Function]
    until: Test | None
    rounds: int | None
    habit: Test | None
    goal: Test | None
    when: Mapping[str, Test]

    def aim(self) -> Test:
        """The goal, for best play."""
        if not self.choices or self.goal is None:
            raise InputError("best play needs choices= and a goal, as in goal=lambda ogre: ogre <= 0.")
        return self.goal

    def plan(self, fractions: bool = False) -> Plan:
        each_round = Stage(self._moves(Budget(fractions)), forget=(_STEPPED,), checkpoint=True)
        loop = Loop(each_round, self.state, self.until, self.rounds, rounds_key="steps")
        return Plan([self.rolling, loop], self.state.names, (ROUNDS,), self.fixed)

    def _moves(self, calls: Budget) -> list[Move | Choice]:
        """A choice that may share a die with the step takes the step with it. The others are worked out apart."""

        def chance(*functions: Function | None) -> PythonChance:
            return PythonChance(self.state, tuple(one for one in functions if one is not None), self.dice, calls)

        names = self.state.names
        step = Move(sets=names, dice=chance(self.step))
        if not self.choices:
            return [step]
        sharing = [
            name for name, function in self.choices.items() if self._shares_a_die(chance(function), chance(self.step))
        ]
        options = [
            Move(
                sets=names,
                when=self.when.get(name),
                dice=chance(function, self.step if name in sharing else None),
                name=name,
            )
            for name, function in self.choices.items()
        ]
        if len(sharing) == len(options):
            return [Choice(options, self.habit, state=self.state)]
        if sharing:
            options = [_with_its_step(option) if option.name in sharing else option for option in options]
            step = replace(step, reads=[_STEPPED], when=lambda state: state[_STEPPED] == 0)
        return [Choice(options, self.habit, state=self.state), step]

    def _shares_a_die(self, choice: PythonChance, step: PythonChance) -> bool:
        return self.step is None or callable(self.dice) or bool(choice.dice_read() & step.dice_read())


def _with_its_step(option: Move) -> Move:
    return replace(option, rule=lambda _, /, **after: {**after, _STEPPED: 1}, sets=(*option.sets, _STEPPED))


@dataclass(frozen=True, eq=False)
class _Run:
    """One calculation of a process."""

    rules: _Rules
    best: bool

    @functools.cached_property
    def _sampled(self) -> Run:
        decisions = best_play(self.rules.plan(), self.rules.aim()).run.decisions if self.best else ()
        return Run(self.rules.plan(), decisions)

    @property
    def task_size(self) -> int:
        return self._sampled.task_size  # is asked first, so that best play is found once and sent to the workers

    def solve(self, fractions: bool) -> list[Cases]:
        plan = self.rules.plan(fractions)
        [cases] = best_play(plan, self.rules.aim(), fractions).checkpoints if self.best else Run(plan).solve(fractions)
        results = self._results(cases)
        if self.rules.goal and cases.cutoff:
            results.mean(results[_GOAL])  # refuses a goal whose mean lies in the runs that were cut off
        return [results]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        return [self._results(self._sampled.sample(trials, rng)[0])]

    def _results(self, cases: Cases) -> Cases:
        state = self.rules.state
        goal = self.rules.goal
        last = merged({name: cases[name] for name in state.names}, cases.weights, cases.cutoff)
        return replace(last, columns=typed(state, last.columns) | ({_GOAL: goal(last.columns)} if goal else {}))
