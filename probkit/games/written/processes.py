"""A process of a written game: its formulas as a plan, and the figures of one row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, placed
from probkit.engine.arrays import take
from probkit.engine.processes.best_play import best_play
from probkit.engine.processes.model import ROUNDS, Choice, Loop, Move, Plan, Stage, StateNames, Test
from probkit.engine.processes.rules_of_thumb import advise, worded
from probkit.engine.processes.solving import Run
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.games.written.moves import FormulaChance, FormulaReading
from probkit.games.written.rolls import figure_of, whole_number_of
from probkit.notation.formulas import Compiled, Formula, Scope, compile_formulas
from probkit.study.tables import Kind, Query, Row

_EVERYWHERE = np.ones((), bool)
_BLOCK = 2**16  # trials that roll a last formula at a time


@dataclass(frozen=True)
class Turn:
    """One choice, with the step that follows it."""

    name: str
    lines: tuple[Formula, ...]
    when: Formula | None


@dataclass(frozen=True)
class ProcessFormulas:
    start: Mapping[str, Formula]
    turns: tuple[Turn, ...]
    until: Formula | None
    rounds: Formula | None
    habit: Formula | None
    last: Mapping[str, Formula]  # the goal and what is shown, which read the last state
    has_goal: bool
    low_goal: bool  # the player wants it low
    columns: tuple[tuple[str, Kind], ...]

    def row(self, query: Query, scope: Scope, key: object, kinds: Mapping[str, Kind], best: bool) -> Row:
        method = query.method
        plan = self._plan(scope)
        inner = replace(scope, state=tuple(self.start))

        def figures(cases: Cases, names: Mapping[str, Formula]) -> Row:
            row = {}
            for name, formula in names.items():
                seed = [method.seed, *repr((key, name)).encode()]  # each row and column has dice of its own
                with located(name):
                    found = _read_off(cases, compile_formulas(inner, (), {name: formula}), seed)
                    row[name] = figure_of(found, found[name], kinds[name])
            return row | {"mean_rounds": cases.mean_of(ROUNDS)}

        if not best:
            return figures(method.run_one(Run(plan, paired=True), key)[0], self.last)
        play = best_play(plan, self._aim(inner, kinds), method.fractions)
        if method.trials:
            [cases] = method.run_one(replace(play.run, paired=True), key)
            [by_habit] = method.run_one(Run(plan, paired=True), key)
        else:
            [cases] = play.checkpoints
            [by_habit] = play.habit_checkpoints
        row = figures(cases, self.last)
        habit_goal = figures(by_habit, {"goal": self.last["goal"]})["goal"]
        return {
            "goal": row["goal"],
            "habit_goal": habit_goal,
            **row,
            "advice": " ".join(worded(advise(play), query.words)),
        }

    def _plan(self, scope: Scope) -> Plan:
        names = tuple(self.start)
        inner = replace(scope, state=names)
        start = compile_formulas(scope, (), self.start)
        state = StateNames(names, start.tests)
        options = [
            replace(
                _move(inner, turn.lines),
                name=turn.name,
                when=_test(placed("choices", turn.name, "when"), turn.when, inner),
            )
            for turn in self.turns
        ]
        choosing = replace(inner, choices=[turn.name for turn in self.turns])
        habit = _numbers("habit", self.habit, choosing) if self.habit else None
        each_round = Stage([Choice(options, habit, state=state)], checkpoint=True)
        until = _test("until", self.until, inner)
        with located("rounds"):
            loop = Loop(each_round, state, until, whole_number_of(self.rounds, scope, limits.STEPS.most))
        return Plan([Stage([Move(sets=names, dice=FormulaChance(start))]), loop], names, (ROUNDS,))

    def _aim(self, scope: Scope, kinds: Mapping[str, Kind]) -> Test:
        """What best play makes as high as it can."""
        if not self.has_goal:
            raise InputError("best play needs a goal: a test or a number on the last state.")
        if compile_formulas(scope, (), {"goal": self.last["goal"]}).rolls:
            problem = "best play needs a goal without dice. Roll into the state in step, and read that."
            raise InputError(placed("goal", problem))
        goal = _numbers("goal", self.last["goal"], scope)
        if kinds["goal"] == "chance":
            return lambda states: (goal(states) != 0) != self.low_goal
        return lambda states: -goal(states) if self.low_goal else goal(states)


def _move(scope: Scope, lines: Sequence[Formula]) -> Move:
    """It sets the parts of the state that the lines set, and reads those that the new values depend on."""
    sets = [name for name in scope.state if any(name in formula.sets for formula in lines)]
    return Move(sets=sets, dice=FormulaChance(compile_formulas(scope, lines, {name: name for name in sets})))


def _numbers(place: str, formula: Formula, scope: Scope) -> Test:
    """A formula without dice, for each of some states."""
    reading = FormulaReading(compile_formulas(scope, (), {place: formula}), place)
    return lambda states: np.full(len(states[scope.state[0]]), reading(states, _EVERYWHERE), np.int64)


def _test(place: str, formula: Formula | None, scope: Scope) -> Test | None:
    if not formula:
        return None
    numbers = _numbers(place, formula, scope)
    return lambda states: numbers(states) != 0


def _read_off(cases: Cases, formula: Compiled, seed: Sequence[int]) -> Cases:
    """A formula over the last states, which may roll dice of its own."""
    size = len(cases.weights)
    if not formula.rolls:
        return replace(cases, columns=formula.evaluate(cases.columns, size))
    if not cases.sampled:
        rows, columns, chances, cutoff = formula.spread(cases.columns, size, cases.weights.dtype == object)
        return merged(columns, cases.weights[rows] * chances, cases.cutoff + cutoff)
    ends = cases.weights.cumsum()
    rng = np.random.default_rng(seed)
    batches = list[Cases]()
    for first in range(0, int(ends[-1]), _BLOCK):
        rows = ends.searchsorted(np.arange(first, min(first + _BLOCK, ends[-1])), "right")
        rolled = formula.roll(take(cases.columns, rows), len(rows), rng)
        gather_into(batches, merged(rolled, np.ones(len(rows), np.int64)))
    return gathered(batches)
