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
from probkit.engine.processes.chains.advice import advise
from probkit.engine.processes.chains.listing import Remembered
from probkit.engine.processes.chains.model import Chain, Choice, Fixed, Reading, Round, count
from probkit.engine.processes.chains.solving import Play, best_play, goal_of
from probkit.engine.processes.chains.wording import worded
from probkit.engine.processes.steps import DiceByName, Function, State, Steps
from probkit.engine.results.arithmetic import read_value
from probkit.engine.results.cases import Cases, merged
from probkit.engine.rolls.crossing import Throw, truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.roll import Mechanic
from probkit.engine.running.budget import Budget
from probkit.engine.running.method import Experiment
from probkit.language import Words, read_language

_GOAL = "goal"  # the result that holds the goal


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
        state, first = _read_start(start)
        if goal is not None and _GOAL in state.names:
            raise InputError(f'the result "{_GOAL}" holds the goal. Give that part of the state another name.')
        with located("steps"):
            rounds = optional(whole(0, limits.STEPS.most))(steps)
        options, tests = _functions("choices", choices), _functions("when", when)
        if not options and (tests or habit is not None):
            raise InputError("`when` and `habit` are about choices, and there are none. Give choices= as well.")
        for name in tests.keys() - options.keys():
            raise InputError(f"when: {unknown('choice', name, options)}")
        outline = Chain(
            first,
            choices=(),
            until=None if until is None else state.reading("until", until),
            rounds=rounds,
            habit=_read_habit(habit, state, tuple(options)),
            goal=None if goal is None else state.reading("goal", goal),
            flags=state.flags,
            rounds_key="steps",
        )
        allowed = {name: state.reading(f"when {shown(name)}", test) for name, test in tests.items()}
        self._rules, self._best = _Rules(outline, state, step, dice, options, allowed), False

    def best(self) -> Self:
        """The same process, played so as to make the most of its ``goal``. Among equal choices it keeps the habit.

        >>> from probkit import Process, d
        >>> rolls = {"keep": lambda: {}, "reroll": lambda die: {"shown": die}}
        >>> game = Process(start={"shown": d(6)}, dice={"die": d(6)}, choices=rolls, steps=1, goal=lambda shown: shown)
        >>> game.best().exact(fractions=True)["goal"].mean()
        Fraction(17, 4)
        """
        self._check_choices()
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
        self._check_choices()
        with located("lang"):
            words = Words(read_language(lang))
        return "\n".join(worded(advise(best_play(self._rules.chain(False))), words))

    def _check_choices(self) -> None:
        if not self._rules.choices or self._rules.outline.goal is None:
            raise InputError("best play needs choices= and a goal, as in goal=lambda ogre: ogre <= 0.")

    @property
    def _experiment(self) -> Experiment:  # type: ignore[override]
        """A fresh one for each calculation, since the designer's functions may read values that have changed."""
        return _Run(self._rules, self._best)


def _read_start(start: object) -> tuple[State, Experiment]:
    if not isinstance(start, Mapping) or not start:
        raise InputError(f'start names the numbers of the state, as in {{"hp": 10}}; not {shown(start)}.')
    given = {str(name): value for name, value in start.items()}
    rolled = {name: value._node for name, value in given.items() if isinstance(value, Dice)}
    flags = frozenset(name for name, value in given.items() if isinstance(value, bool | np.bool_))
    flags = flags.union(truths_among(rolled))
    with located("start"):
        fixed = {name: read_value(int(v) if name in flags else v) for name, v in given.items() if name not in rolled}

    def first(dice: Columns, size: int) -> Columns:
        return {name: dice[name] if name in dice else np.full(size, fixed[name]) for name in given}

    return State(tuple(given), flags), Throw(first, rolled) if rolled else Fixed(fixed)


def _functions(place: str, given: object) -> dict[str, Function]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) and callable(f) for key, f in given.items()):
        raise InputError(f'{place} gives a function for each name, as in {{"rest": rest}}; not {shown(given)}.')
    return dict(given)


def _read_habit(habit: str | Function | None, state: State, choices: tuple[str, ...]) -> Reading | None:
    def position(name: str) -> int:
        if name not in choices:
            raise InputError(f"habit: {unknown('choice', name, choices)}")
        return choices.index(name)

    if habit is None:
        return None
    if isinstance(habit, str):
        always = position(habit)
        return lambda states: np.full(count(states), always)
    wished = state.reading("habit", habit, words=True)

    def positions(states: Columns) -> Array:
        names, which = np.unique(wished(states), return_inverse=True)
        return np.array([position(name) for name in names.tolist()])[which]

    return positions


@dataclass(frozen=True, eq=False)
class _Rules:
    outline: Chain  # all but its choices
    state: State
    step: Function | None
    dice: DiceByName | Callable[..., DiceByName]
    choices: Mapping[str, Function]
    when: Mapping[str, Reading]

    def chain(self, fractions: bool) -> Chain:
        budget = Budget(fractions)

        def steps(*functions: Function | None) -> Steps:
            return Steps(self.state, tuple(one for one in functions if one is not None), self.dice, budget)

        step = steps(self.step)
        shared, choices = Remembered(step.solve), []
        for name, function in self.choices.items():
            own = steps(function)
            if self.step is None or callable(self.dice) or own.dice_read() & step.dice_read():
                both = steps(function, self.step)
                choices.append(Choice(name, both.solve, both.sample, self.when.get(name)))
            else:
                apart = _Apart(own, step, shared)
                choices.append(Choice(name, apart.solve, apart.sample, self.when.get(name)))
        return replace(self.outline, choices=tuple(choices) or (Choice("step", step.solve, step.sample),))


@dataclass(frozen=True, eq=False)
class _Apart:
    """A choice and a step that share no die, so that their dice need not be crossed."""

    choice: Steps
    step: Steps
    shared: Remembered

    def solve(self, states: Columns, fractions: bool) -> Round:
        return self.shared.after(self.choice.solve(states, fractions), fractions)

    def sample(self, states: Columns, trials: Array, rng: Generator) -> Round:
        first = self.choice.sample(states, trials, rng)
        second = self.step.sample(first.states, first.weights, rng)
        return second._replace(sources=first.sources[second.sources])


@dataclass(frozen=True, eq=False)
class _Run:
    """One calculation of a process."""

    rules: _Rules
    best: bool

    @functools.cached_property
    def _play(self) -> Play:
        departures = best_play(self.rules.chain(False)).play.departures if self.best else None
        return Play(self.rules.chain(False), departures)

    @property
    def task_size(self) -> int:
        return self._play.task_size  # is asked first, so that best play is found once and sent to the workers

    def solve(self, fractions: bool) -> list[Cases]:
        chain = self.rules.chain(fractions)
        cases = best_play(chain, fractions).cases if self.best else Play(chain).solve(fractions)[0]
        if chain.goal and cases.cutoff:
            goal_of(chain, cases)  # refuses a goal whose mean lies in the runs that were cut off
        return [self._results(cases)]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        return [self._results(self._play.sample(trials, rng)[0])]

    def _results(self, cases: Cases) -> Cases:
        state, goal = self.rules.state, self.rules.outline.goal
        last = merged({name: cases[name] for name in state.names}, cases.weights, cases.cutoff)
        return replace(last, columns=state.typed(last.columns) | ({_GOAL: goal(last.columns)} if goal else {}))
