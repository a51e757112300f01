"""A process of a written game: its formulas as a Markov chain, and the figures of one row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, hint, located, shown
from probkit.base.readers import fold, whole
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains.advice import advise
from probkit.engine.processes.chains.model import ROUNDS, Chain, Choice, Reading, Round, count
from probkit.engine.processes.chains.solving import Play, best_play
from probkit.engine.processes.chains.wording import worded
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.games.written import records
from probkit.games.written.checking import Checker
from probkit.games.written.rolls import figure_of, kind_of, readable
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
    columns: tuple[tuple[str, Kind], ...]

    def row(self, query: Query, scope: Scope, key: object, kinds: Mapping[str, Kind], best: bool) -> Row:
        chain, method = self._chain(scope, kinds), query.method
        inner = replace(scope, state=tuple(self.start))

        def figures(cases: Cases, names: Mapping[str, Formula]) -> Row:
            row = {}
            for name, formula in names.items():
                with located(name):
                    found = _read_off(cases, compile_formulas(inner, (), {name: formula}), method.seed)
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

        start, goal = compile_formulas(scope, (), self.start), self.last["goal"] if self.has_goal else None
        rolled_goal = goal and compile_formulas(inner, (), {"goal": goal}).rolls
        return Chain(
            start,
            tuple(map(choice, self.turns)),
            reading("until", self.until),
            self._most_rounds(scope),
            reading("habit", self.habit, replace(inner, choices=[turn.name for turn in self.turns]), truth=False),
            None if rolled_goal else reading("goal", goal, truth=kinds.get("goal") == "chance"),
            start.tests,
        )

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

    def __call__(self, states: Columns) -> Array:
        with located(self.place):
            values = self.formula.evaluate(states, count(states))[self.place]
        return np.asarray(values != 0) if self.truth else values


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


def _read_off(cases: Cases, formula: Compiled, seed: int) -> Cases:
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


def read_process(process: records.WrittenProcess, scope: Scope, check: Checker) -> ProcessFormulas:
    """Where ``check`` gains problems, only the columns of the result can be used."""
    state = [name for name, _ in process.start or ()]
    check.at("start").apart(state, scope.given, "a rule or an input")
    start = {name: check.at("start").at(name).formula(records.formula(one), scope) for name, one in process.start or ()}
    inner = replace(scope, state=state)
    choices = process.choices or (("step", records.WrittenChoice()),)
    turns = tuple(_read_turn(process, name, choice, inner, check) for name, choice in choices)
    habit = check.at("habit").without_dice(process.habit, replace(inner, choices=[name for name, _ in choices]))
    until, rounds = (
        check.at("until").without_dice(process.until, inner),
        check.at("rounds").without_dice(process.rounds, scope),
    )

    goal = {"goal": check.at("goal").formula(process.goal, inner, test=True)} if process.goal else {}
    show = {name: check.at("show").at(name).formula(text, inner, test=True) for name, text in process.show or ()}
    flags = {fold(name) for name, first in start.items() if first and first.is_test}
    columns: list[tuple[str, Kind]] = [
        (name, "chance" if formula and fold(formula.text) in flags else kind_of(formula))
        for name, formula in (*goal.items(), *show.items())
    ]
    if goal and process.choices:
        columns[1:1] = [("habit_goal", columns[0][1])]
        columns.append(("advice", "text"))
    columns.append(("mean_rounds", "mean"))
    return ProcessFormulas(
        readable(start), turns, until, rounds, habit, readable(goal | show), bool(goal), tuple(columns)
    )


def _read_turn(
    process: records.WrittenProcess, name: str, choice: records.WrittenChoice, scope: Scope, check: Checker
) -> Turn:
    own = check.at("choices").at(name)
    when, do = own.at("when").without_dice(choice.when, scope), own.at("do").formula(choice.do, scope, result=False)
    stepping = check if do else check.doubting(choice.do)
    step = stepping.at("step").formula(process.step, scope, result=False, after=[do] if do else [])
    lines = tuple(formula for formula in (do, step) if formula)
    if len(lines) == bool(choice.do) + bool(process.step):
        used = {fold(name) for formula in lines for name in formula.reads} | set(map(fold, scope.state))
        for place, formula in ((own.at("do"), do), (check.at("step"), step)):
            for stray in sorted(name for name in formula.sets if fold(name) not in used) if formula else ():
                near = hint(stray, scope.state)
                place.warn(f"{shown(stray)} is no part of the state, and nothing reads it. {near}".strip())
            if formula and not formula.sets:
                place.report("this sets no name, so it changes nothing. Write lines such as hp = hp - d6.")
    return Turn(name, lines, when)
