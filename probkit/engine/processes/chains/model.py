"""A process as data: a start, an end, and choices whose rounds lead from state to state.

States come in tables, with one int64 column for each name and one row for each state. A callback gets many rows at
once, never none, and must leave them unchanged. Its answer for one row may not depend on the others.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.results.cases import Cases
from probkit.engine.running.method import Experiment

ROUNDS = "(rounds)"  # ``cases.mean_of(ROUNDS)`` is the mean number of rounds, exact or sampled
Reading = Callable[[Columns], Array]  # one value for each state


class Round(NamedTuple):
    """Where one round leads. There is an entry for each way to go, in any order, and equal ones may repeat.

    Float weights are chances, and add up to 1 for each source. Fractions or Python's whole numbers (dtype object)
    need only be in proportion for each source. Sampled weights count trials.
    """

    sources: Array  # the row of the state before
    states: Columns  # the whole state after
    weights: Array
    cutoff: float = 0.0  # the most chance that exploding dice leave out for any one source


@dataclass(frozen=True)
class Choice:
    """One option of the player, with all that follows it in the same round.

    ``solve(states, fractions)`` lists every way that the round can go. ``sample(states, trials, rng)`` rolls real
    dice for ``trials[row]`` trials in each row. Both see only states that pass ``when``.
    """

    name: str
    solve: Callable[[Columns, bool], Round]
    sample: Callable[[Columns, Array, Generator], Round]
    when: Reading | None = None


@dataclass(frozen=True)
class Fixed:
    """A start that is not rolled."""

    state: Mapping[str, int]
    task_size: int = 2**16

    def solve(self, fractions: bool) -> list[Cases]:
        return [Cases(self._columns(), np.array([Fraction(1) if fractions else 1.0]))]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        return [Cases(self._columns(), np.array([trials]))]

    def _columns(self) -> Columns:
        return {name: np.array([value], np.int64) for name, value in self.state.items()}


@dataclass(frozen=True)
class Chain:
    """A process. One without options has a single choice. It needs ``until``, ``rounds`` or both."""

    start: Experiment  # its columns are the state
    choices: tuple[Choice, ...]
    until: Reading | None = None  # tested before each round
    rounds: int | None = None  # the most that are played
    habit: Reading | None = None  # a position in ``choices``; the first allowed stands in for one that is not
    goal: Reading | None = None  # of a last state: truth values for a chance, or whole numbers for a mean
    flags: frozenset[str] = frozenset()  # the names whose 1 and 0 are shown as true and false
    rounds_key: str = "rounds"  # what the designer calls ``rounds``, for messages

    def first_states(self, cases: Cases) -> Cases:
        """The start's cases, with int64 columns, and with chances that add up to 1 unless they are sampled."""
        total = Fraction(cases.weights.sum()) if cases.weights.dtype == object else cases.weights.sum()
        return Cases(
            whole_numbers(cases.columns), cases.weights if cases.sampled else cases.weights / total, cases.cutoff
        )

    def ends_at(self, states: Columns, played: int) -> Array:
        if played == self.rounds:
            return np.ones(count(states), bool)
        return np.asarray(self.until(states), bool) if self.until else np.zeros(count(states), bool)

    def options(self, states: Columns) -> tuple[Array, Array]:
        """Which choices are allowed, as [choice, state], and the one that the habit makes in each state."""
        size = count(states)
        allowed = np.ones((len(self.choices), size), bool)
        if len(self.choices) == 1 and not self.choices[0].when and not self.habit:
            return allowed, np.zeros(size, np.intp)
        for line, choice in zip(allowed, self.choices, strict=True):
            if choice.when:
                line[:] = choice.when(states)
        if not (possible := allowed.any(axis=0)).all():
            raise InputError(
                f"no choice is allowed at {self.shown(states, int(possible.argmin()))}. "
                "Leave one choice without `when`, or let `until` end the process there."
            )
        first = allowed.argmax(axis=0)
        if not self.habit:
            return allowed, first
        wished = np.asarray(self.habit(states), np.intp)
        return allowed, np.where(allowed[wished, np.arange(size)], wished, first)

    def shown(self, states: Columns, row: int) -> str:
        """One state, as it appears in a message."""
        values = {name: int(column[0]) for name, column in take(states, slice(row, row + 1)).items()}
        return ", ".join(
            f"{name} = {('false', 'true')[value] if name in self.flags and value in (0, 1) else value}"
            for name, value in values.items()
        )


def count(states: Columns) -> int:
    return len(next(iter(states.values())))


def whole_numbers(states: Columns) -> Columns:
    return {name: column.astype(np.int64, copy=False) for name, column in states.items()}


def zeros(size: int, fractions: bool) -> Array:
    return np.full(size, Fraction(0)) if fractions else np.zeros(size)
