"""A designer's own functions as the parts of a plan: moves that change a state, and tests that read one."""

import functools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, listed, located, shown, unknown
from probkit.engine import python_rules
from probkit.engine.arrays import Array, Columns, add_up, group, take
from probkit.engine.processes.columns import Rows
from probkit.engine.processes.dice import joined, sorted_by_source, thrown
from probkit.engine.processes.model import Luck, Outcomes, StateNames, Test
from probkit.engine.rolls.crossing import Falls, Inputs, falls_of, truths_among
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.pools import Pool
from probkit.engine.rolls.roll import split_inputs
from probkit.engine.running.budget import TOO_LARGE, Budget

Function = Callable[..., object]
DiceByName = Mapping[str, Dice | Pool]
_AT_A_TIME = 2**16  # rows; the many passing arrays of a rule then stay in the cache
_ROW_COST = 12  # of calling a function for one state and one fall, in updates of one chance


def typed(state: StateNames, columns: Columns) -> Columns:
    """With the state's flags as truth values. A flag that has been counted up beyond 1 is a number."""
    return {
        name: column.astype(bool) if name in state.flags and not (column >> 1).any() else column
        for name, column in columns.items()
    }


def python_test(state: StateNames, place: str, function: Function, *, words: bool = False) -> Test:
    """A function of the state that gives one result: a word, or else a truth value or whole number."""
    with located(place):
        names = python_rules.wanted(function, state.names)

    def test(states: Columns) -> Array:
        with located(place):
            given = typed(state, {name: states[name] for name in names})
            result = python_rules.call(function, given, len(states[state.names[0]])).get(python_rules.RESULT)
            if words and (result is None or result.dtype.kind != "U"):
                raise InputError('it returns the name of a choice, as in lambda hp: "rest" if hp < 3 else "fight".')
            if result is None or (result.dtype.kind == "U" and not words):
                raise InputError("a test returns a comparison, as in lambda hits: hits >= 1.")
            return result

    return test


@dataclass(eq=False)
class PythonChance:
    """Functions that change the state one after another, and read the same throw of the dice.

    Only dice that one of them asks for are rolled. A function may set any part of the state, or leave it as it is, so
    the outcomes depend on all of it. An instance serves one calculation, and pays for its calls from ``calls``.
    """

    state: StateNames
    functions: tuple[Function, ...]
    dice: DiceByName | Callable[..., DiceByName]
    calls: Budget
    _falls: dict[object, Falls] = field(default_factory=dict)
    _asked: dict[tuple[str, ...], list[list[str]]] = field(default_factory=dict)

    @property
    def reads(self) -> tuple[str, ...]:
        return self.state.names

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        states = {name: rows[name] for name in self.reads}
        parts = []
        held = 0
        for own, inputs in self._alike(states, rows.size):
            falls = self._listed(inputs, budget.fractions)
            self.calls.charge(len(own) * falls.size * (1 if budget.fractions else _ROW_COST))
            for first in range(0, falls.size, _AT_A_TIME):
                dice, weights = falls.rows(first, min(first + _AT_A_TIME, falls.size))
                dice = _typed(dice, inputs)
                width = max(_AT_A_TIME // len(weights), 1)
                for start in range(0, len(own), width):
                    parts.append(self._crossed(states, own[start : start + width], dice, weights, falls))
                    held += len(parts[-1].weights)
                    limits.STATES.check(held, TOO_LARGE)
        return joined(parts)

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        states = {name: rows[name].astype(np.int64, copy=False) for name in self.reads}
        parts = []
        for own, inputs in self._alike(states, rows.size):
            sources, dice, alike, _ = thrown(inputs, own, counts[own], luck.rng)
            parts.append(Outcomes(sources, self._changed(take(states, sources), _typed(dice, inputs)), alike))
        return sorted_by_source(joined(parts))

    def dice_read(self) -> set[str]:
        """Those that are the same in every state."""
        return set(self._constant_inputs)

    def _crossed(self, states: Columns, rows: Array, dice: Columns, weights: Array, falls: Falls) -> Outcomes:
        """Each of the rows with each of some falls of the dice. Equal outcomes are merged."""
        sources = rows.repeat(len(weights))
        after = self._changed(
            take(states, sources), {name: np.tile(column, len(rows)) for name, column in dice.items()}
        )
        numbers, examples = group([sources, *after.values()], len(sources))
        chances = add_up(numbers, np.tile(weights, len(rows)), len(examples))
        if falls.fractions:
            chances = chances / np.array(Fraction(math.prod(own.sum() for _, own in falls.inputs.values())))
        return Outcomes(sources[examples], take(after, examples), chances, falls.cutoff)

    def _changed(self, states: Columns, dice: Columns) -> Columns:
        for function, names in zip(self.functions, self._asked_of(dice), strict=True):
            before = typed(self.state, states)
            given = {name: before[name] if name in before else dice[name] for name in names}
            changes = python_rules.call(function, given, len(states[self.reads[0]]), before)
            states = states | {name: self._checked(name, column) for name, column in changes.items()}
        return states

    def _checked(self, name: str, column: Array) -> Array:
        if name == python_rules.RESULT and name not in self.state.names:
            raise InputError('a step returns a dict of what changes, as in {"hp": hp - 1}, or {} if nothing does.')
        if name not in self.state.names:
            raise InputError(unknown("part of the state", name, self.state.names))
        if column.dtype.kind == "U":
            raise InputError(f"{name} must stay a whole number. Give numbers their words with .named({name}=[...]).")
        return column.astype(np.int64, copy=False)

    def _asked_of(self, dice: Collection[str]) -> list[list[str]]:
        """For each function, the parts of the state and the dice that it asks for."""
        key = tuple(dice)
        if key not in self._asked:
            self._asked[key] = [python_rules.wanted(function, (*self.state.names, *key)) for function in self.functions]
        return self._asked[key]

    def _alike(self, states: Columns, size: int) -> Iterator[tuple[Array, Inputs]]:
        """The rows, in groups that roll the same dice."""
        if not self._dice_depend_on:
            return iter([(np.arange(size), self._constant_inputs)])
        numbers, examples = group([states[name] for name in self._dice_depend_on], size)
        deciding = typed(self.state, {name: states[name][examples] for name in self._dice_depend_on})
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
        return python_rules.wanted(self.dice, self.state.names) if callable(self.dice) else []

    def _inputs(self, state: Mapping[str, int]) -> Inputs:
        given = self.dice(**state) if callable(self.dice) else self.dice
        inputs, others = split_inputs(given) if isinstance(given, Mapping) else ({}, {"": given})
        if others:
            raise InputError(f'dice names each die, as in {{"attack": d(6)}}; not {shown(given)}.')
        shared = set(given) & set(self.state.names)
        if shared:
            raise InputError(f"{listed(shared)} names both dice and a part of the state. Rename one.")
        asked = self._asked_of(given)
        return {name: dice for name, dice in inputs.items() if any(name in names for names in asked)}

    def _listed(self, inputs: Inputs, fractions: bool) -> Falls:
        key = tuple(inputs.items())
        if key not in self._falls:
            self._falls[key] = falls_of(inputs, fractions)
        return self._falls[key]


def _typed(dice: Columns, inputs: Inputs) -> Columns:
    """With comparisons of dice as truth values."""
    return dice | {name: dice[name].astype(bool) for name in truths_among(inputs)}
