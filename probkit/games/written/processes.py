"""A process of a written game: its formulas as a Markov chain, and the figures of one row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.base.readers import whole
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains.advice import advise
from probkit.engine.processes.chains.model import ROUNDS, Chain, Choice, Reading, Round, count
from probkit.engine.processes.chains.solving import Play, best_play
from probkit.engine.processes.chains.wording import worded
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.games.written.rolls import figure_of
from probkit.notation.formulas import Compiled, Formula, Scope, compile_formulas
from probkit.study.tables import Kind, Query, Row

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
        chain, method = self._chain(scope, kinds), query.method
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
            return figures(method.run_one(Play(chain), key)[0], self.last)
        if self.has_goal and chain.goal is None:
            raise InputError("goal: best play needs a goal without dice. Roll into the state in step, and read that.")
        play = best_play(chain, method.fractions)
        if method.trials:
            [cases], [by_habit] = method.run_one(play.play, key), method.run_one(Play(chain), key)
        else:
            cases, by_habit = play.cases, play.habit_cases
        row, habit_goal = figures(cases, self.last), figures(by_habit, {"goal": self.last["goal"]})["goal"]
        return {
            "goal": row["goal"],
            "habit_goal": habit_goal,
            **row,
            "advice": " ".join(worded(advise(play), query.words)),
        }

    def _chain(self, scope: Scope, kinds: Mapping[str, Kind]) -> Chain:
        state = tuple(self.start)
        inner = replace(scope, state=state)

        def reading(place: str, formula: Formula | None, within: Scope = inner, truth: bool = True) -> Reading | None:
            return _Reading(place, compile_formulas(within, (), {place: formula}), truth) if formula else None

        def choice(turn: Turn) -> Choice:
            moves = _Moves(compile_formulas(inner, turn.lines, {name: name for name in state}))
            return Choice(turn.name, moves.solve, moves.sample, reading(f"choices: {turn.name}: when", turn.when))

        start = compile_formulas(scope, (), self.start)
        return Chain(
            start,
            tuple(map(choice, self.turns)),
            until=reading("until", self.until),
            rounds=self._most_rounds(scope),
            habit=reading("habit", self.habit, replace(inner, choices=[turn.name for turn in self.turns]), truth=False),
            goal=self._aim(inner, kinds),
            flags=start.tests,
        )

    def _aim(self, scope: Scope, kinds: Mapping[str, Kind]) -> Reading | None:
        """What best play makes as high as it can, if there is a goal without dice."""
        if not self.has_goal or (goal := compile_formulas(scope, (), {"goal": self.last["goal"]})).rolls:
            return None
        return _Reading("goal", goal, truth=kinds["goal"] == "chance", opposite=self.low_goal)

    def _most_rounds(self, scope: Scope) -> int | None:
        if self.rounds is None:
            return None
        with located("rounds"):
            [most] = compile_formulas(scope, (), {"rounds": self.rounds}).evaluate({}, 1)["rounds"].tolist()
            return whole(0, limits.STEPS.most)(most)


@dataclass(frozen=True)
class _Reading:
    """A formula without dice, for each of some states."""

    place: str
    formula: Compiled
    truth: bool
    opposite: bool = False

    def __call__(self, states: Columns) -> Array:
        with located(self.place):
            values = self.formula.evaluate(states, count(states))[self.place]
        if self.truth:
            return np.asarray((values != 0) != self.opposite)
        return -values if self.opposite else values


@dataclass(frozen=True)
class _Moves:
    """Where one choice's round leads."""

    lines: Compiled

    def solve(self, states: Columns, fractions: bool) -> Round:
        return Round(*self.lines.spread(states, count(states), fractions))

    def sample(self, states: Columns, trials: Array, rng: Generator) -> Round:
        sources = np.arange(len(trials)).repeat(trials)
        return Round(
            sources, self.lines.roll(take(states, sources), len(sources), rng), np.ones(len(sources), np.int64)
        )


def _read_off(cases: Cases, formula: Compiled, seed: Sequence[int]) -> Cases:
    """A formula over the last states, which may roll dice of its own."""
    size = len(cases.weights)
    if not formula.rolls:
        return replace(cases, columns=formula.evaluate(cases.columns, size))
    if not cases.sampled:
        rows, columns, chances, cutoff = formula.spread(cases.columns, size, cases.weights.dtype == object)
        return merged(columns, cases.weights[rows] * chances, cases.cutoff + cutoff)
    ends, rng, batches = cases.weights.cumsum(), np.random.default_rng(seed), list[Cases]()
    for first in range(0, int(ends[-1]), _BLOCK):
        rows = ends.searchsorted(np.arange(first, min(first + _BLOCK, ends[-1])), "right")
        rolled = formula.roll(take(cases.columns, rows), len(rows), rng)
        gather_into(batches, merged(rolled, np.ones(len(rows), np.int64)))
    return gathered(batches)
