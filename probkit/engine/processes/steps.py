"""A designer's own functions as the parts of a chain: steps that change a state, and tests that read one."""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, listed, located, shown, unknown
from probkit.engine.arrays import Array, Columns, group, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains.listing import ROW_COST, joined, merged_round
from probkit.engine.processes.chains.model import Round, count
from probkit.engine.processes.transitions import thrown
from probkit.engine.python_rules import calling
from probkit.engine.rolls.crossing import Falls, Inputs, falls_of, truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.pools import Pool
from probkit.engine.rolls.roll import split_inputs
from probkit.engine.running.budget import TOO_LARGE, Budget

Function = Callable[..., object]
DiceByName = Mapping[str, Dice | Pool]
_AT_A_TIME = 2**16  # rows; the many passing arrays of a rule then stay in the cache


@dataclass(frozen=True)
class State:
    """The names of a state. Its ``flags`` started as truth values, and the designer's functions get them as such."""

    names: tuple[str, ...]
    flags: frozenset[str]

    def typed(self, columns: Columns) -> Columns:
        """A flag that has been counted up beyond 1 is a number."""
        return {
            name: column.astype(bool) if name in self.flags and not (column >> 1).any() else column
            for name, column in columns.items()
        }

    def reading(self, place: str, function: Function, *, words: bool = False) -> Callable[[Columns], Array]:
        """A function of the state that gives one result: a word, or else a truth value or whole number."""
        with located(place):
            return functools.partial(self._read, place, function, calling.wanted(function, self.names), words)

    def _read(self, place: str, function: Function, names: list[str], words: bool, states: Columns) -> Array:
        with located(place):
            given = self.typed({name: states[name] for name in names})
            result = calling.call(function, given, count(states)).get(calling.RESULT)
            if words and (result is None or result.dtype.kind != "U"):
                raise InputError('it returns the name of a choice, as in lambda hp: "rest" if hp < 3 else "fight".')
            if result is None or (result.dtype.kind == "U" and not words):
                raise InputError("a test returns a comparison, as in lambda hits: hits >= 1.")
            return result


@dataclass(eq=False)
class Steps:
    """Functions that change the state one after another, and read the same throw of the dice.

    Only dice that one of them asks for are rolled. An instance serves one calculation, and pays for it from ``budget``.
    """

    state: State
    functions: tuple[Function, ...]
    dice: DiceByName | Callable[..., DiceByName]
    budget: Budget
    _falls: dict[object, Falls] = field(default_factory=dict)
    _asked: dict[tuple[str, ...], list[list[str]]] = field(default_factory=dict)

    def solve(self, states: Columns, fractions: bool) -> Round:
        parts, held = [], 0
        for rows, inputs in self._alike(states):
            falls = self._listed(inputs, fractions)
            self.budget.charge(len(rows) * falls.size * (1 if fractions else ROW_COST))
            for first in range(0, falls.size, _AT_A_TIME):
                dice, weights = falls.rows(first, min(first + _AT_A_TIME, falls.size))
                dice = _typed(dice, inputs)
                width = max(_AT_A_TIME // len(weights), 1)
                for start in range(0, len(rows), width):
                    parts.append(self._crossed(states, rows[start : start + width], dice, weights, falls))
                    limits.STATES.check(held := held + len(parts[-1].weights), TOO_LARGE)
        return joined(parts)

    def sample(self, states: Columns, trials: Array, rng: Generator) -> Round:
        parts = []
        for rows, inputs in self._alike(states):
            sources, dice, counts = thrown(inputs, rows, trials[rows], rng) if inputs else (rows, {}, trials[rows])
            parts.append(Round(sources, self._changed(take(states, sources), _typed(dice, inputs)), counts))
        return joined(parts)

    def dice_read(self) -> set[str]:
        """Those that are the same in every state."""
        return set(self._constant_inputs)

    def _crossed(self, states: Columns, rows: Array, dice: Columns, weights: Array, falls: Falls) -> Round:
        """Each of the rows with each of some falls of the dice."""
        before = {name: column[rows].repeat(len(weights)) for name, column in states.items()}
        after = self._changed(before, {name: np.tile(column, len(rows)) for name, column in dice.items()})
        found = merged_round(Round(rows.repeat(len(weights)), after, np.tile(weights, len(rows)), falls.cutoff))
        if not falls.fractions:
            return found
        ways = functools.reduce(lambda ways, die: ways * die[1].sum(), falls.inputs.values(), Fraction(1))
        return found._replace(weights=found.weights / np.array(ways))

    def _changed(self, states: Columns, dice: Columns) -> Columns:
        for function, names in zip(self.functions, self._asked_of(dice), strict=True):
            before = self.state.typed(states)
            given = {name: before[name] if name in before else dice[name] for name in names}
            changes = calling.call(function, given, count(states), before)
            states = states | {name: self._checked(name, column) for name, column in changes.items()}
        return states

    def _checked(self, name: str, column: Array) -> Array:
        if name == calling.RESULT and name not in self.state.names:
            raise InputError('a step returns a dict of what changes, as in {"hp": hp - 1}, or {} if nothing does.')
        if name not in self.state.names:
            raise InputError(unknown("part of the state", name, self.state.names))
        if column.dtype.kind == "U":
            raise InputError(f"{name} must stay a whole number. Give numbers their words with .named({name}=[...]).")
        return column.astype(np.int64, copy=False)

    def _asked_of(self, dice: Collection[str]) -> list[list[str]]:
        """For each function, the parts of the state and the dice that it asks for."""
        if (key := tuple(dice)) not in self._asked:
            self._asked[key] = [calling.wanted(function, (*self.state.names, *key)) for function in self.functions]
        return self._asked[key]

    def _alike(self, states: Columns) -> Iterator[tuple[Array, Inputs]]:
        """The rows, in groups that roll the same dice."""
        if not self._dice_depend_on:
            return iter([(np.arange(count(states)), self._constant_inputs)])
        numbers, examples = group([states[name] for name in self._dice_depend_on], count(states))
        deciding = self.state.typed({name: states[name][examples] for name in self._dice_depend_on})
        kinds: dict[tuple[Any, ...], int] = {}
        throws = [self._inputs({name: deciding[name][row].item() for name in deciding}) for row in range(len(examples))]
        kind = np.array([kinds.setdefault(tuple(inputs.items()), len(kinds)) for inputs in throws])[numbers]
        groups = np.split(kind.argsort(kind="stable"), np.bincount(kind).cumsum()[:-1])
        return zip(groups, map(dict, kinds), strict=True)

    @functools.cached_property
    def _constant_inputs(self) -> Inputs:
        return self._inputs({})

    @functools.cached_property
    def _dice_depend_on(self) -> list[str]:
        return calling.wanted(self.dice, self.state.names) if callable(self.dice) else []

    def _inputs(self, state: Mapping[str, int]) -> Inputs:
        given = self.dice(**state) if callable(self.dice) else self.dice
        if not isinstance(given, Mapping) or (found := split_inputs(given))[1]:
            raise InputError(f'dice names each die, as in {{"attack": d(6)}}; not {shown(given)}.')
        if shared := set(given) & set(self.state.names):
            raise InputError(f"{listed(shared)} names both dice and a part of the state. Rename one.")
        asked = self._asked_of(given)
        return {name: dice for name, dice in found[0].items() if any(name in names for names in asked)}

    def _listed(self, inputs: Inputs, fractions: bool) -> Falls:
        if (key := tuple(inputs.items())) not in self._falls:
            self._falls[key] = falls_of(inputs, fractions)
        return self._falls[key]


def _typed(dice: Columns, inputs: Inputs) -> Columns:
    """With comparisons of dice as truth values."""
    return dice | {name: dice[name].astype(bool) for name in truths_among(inputs)}
