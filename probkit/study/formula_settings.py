"""Settings whose value is a formula, which open a built-in game to house rules that no list foresees.

The value stays text. A game asks for it as dice or as arithmetic only where it differs from the rules as written, so
those rules never pay for reading a formula.
"""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, placed, shown, warn
from probkit.base.readers import fold
from probkit.base.records import entry
from probkit.engine.arrays import Array
from probkit.engine.dice.cost import cost_of
from probkit.engine.dice.depth import RULE_DEPTH
from probkit.engine.dice.nodes import Node

if TYPE_CHECKING:
    from probkit.notation.formulas import Compiled, Formula

DEFAULT = "default"  # any of these settings takes this word for the rule as written


@dataclass(frozen=True)
class FormulaSetting:
    """One such setting. ``as_written`` is its default: the rule as a formula, or DEFAULT if rulings decide it."""

    name: str
    reads: tuple[str, ...]
    as_written: str
    example: str
    rolls: bool = False

    def entry(self) -> str:
        """Its field in a game's rules."""
        return entry(self.read, self.as_written)

    def read(self, value: object) -> str:
        if isinstance(value, str) and value == self.as_written:  # as it is each time that another rule changes
            return value
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise InputError(f'expected a formula in quotes, such as "{self.example}"; not {shown(value)}.')
        text = str(value).strip()
        if fold(text) == DEFAULT or text.replace(" ", "") == self.as_written.replace(" ", ""):
            return self.as_written
        formula = _formula(self, text)
        if formula.rolls and not self.rolls:
            reads = ", ".join(self.reads)
            raise InputError(
                f"this formula may not roll dice. It reads those already rolled ({reads}), as in {self.example}."
            )
        is_a_test = f"this formula is a test, so it gives only 0 or 1, and no result like that of {self.example}."
        if formula.is_test and self.rolls:
            raise InputError("\n".join([f"{is_a_test} A die needs its numbers.", *formula.warnings]))
        for message in [is_a_test] if formula.is_test else formula.warnings:
            warn(placed(self.name, message))
        return text

    def is_set(self, rules: object) -> bool:
        """Whether these rules have a formula of the designer's."""
        return bool(getattr(rules, self.name) != self.as_written)

    def names_in(self, text: str) -> frozenset[str]:
        return _formula(self, text).reads

    def dice(self, text: str, **given: int) -> Node:
        """The formula as dice, with a number for each name that it reads."""
        return _dice(self, text, tuple(given.items()))

    def evaluate(self, text: str, **columns: Array) -> Array:
        """The formula for many cases at once. It needs a column for each name that it reads, and at least one."""
        with located(self.name):
            if not all(column.size for column in columns.values()):
                return np.zeros(0, np.int64)
            results = _compiled(self, text).evaluate(columns)["result"].astype(np.int64)
            limits.HOUSE_RULE_POINTS.check(np.abs(results).max(), "Use smaller numbers.")
        return results


@functools.lru_cache(maxsize=256)
def _formula(setting: FormulaSetting, text: str) -> "Formula":
    from probkit.notation import formulas  # slow to import, and most studies never need it

    scope = formulas.Scope(dict.fromkeys(setting.reads))
    return formulas.read_formula(text, scope, warn=lambda _: None)  # ``read`` gives its warnings, each time


@functools.lru_cache(maxsize=256)
def _compiled(setting: FormulaSetting, text: str) -> "Compiled":
    from probkit.notation import formulas

    scope = formulas.Scope(dict.fromkeys(setting.reads))
    return formulas.compile_formulas(scope, [], {"result": _formula(setting, text)})


@functools.lru_cache(maxsize=256)
def _dice(setting: FormulaSetting, text: str, given: tuple[tuple[str, int], ...]) -> Node:
    from probkit.notation import formulas

    with located(f"{setting.name} with {', '.join(f'{name} = {value}' for name, value in given)}"):
        node = formulas.node_of(_formula(setting, text), formulas.Scope(dict(given)))
        cost = cost_of(node, RULE_DEPTH)  # which finds any mistake here, where the setting can be named
        limits.HOUSE_RULE_POINTS.check(max(-cost.low, cost.high), "Use smaller numbers.")
    return node
