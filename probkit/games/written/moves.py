"""Compiled formulas as the moves and readings of a plan whose moves stand in blocks."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.columns import Rows, View
from probkit.engine.processes.model import PASS, Luck, Move, Outcomes
from probkit.engine.programs.paired import PairedSampler, streamlined
from probkit.engine.programs.sample import Sampler
from probkit.engine.programs.steps import CALCULATIONS, Program
from probkit.engine.running.budget import Budget
from probkit.notation.formulas import Compiled
from probkit.notation.formulas.scripts import COUNTS

_NO_DICE: Any = None


def move_of(compiled: Compiled, place: str, luck: View) -> Move:
    """``place`` is the formula's key. It stands in front of any error, and tells its dice from all others."""
    if not compiled.program.steps:
        return PASS
    formula = _Formula(compiled, place, luck)
    if compiled.rolls:
        return Move(sets=compiled.outputs, dice=formula)
    return Move(formula.changes, formula.reads, compiled.outputs)


@dataclass(frozen=True)
class _Formula:
    compiled: Compiled
    place: str
    luck: View

    @functools.cached_property
    def reads(self) -> list[str]:
        return sorted(self.compiled.reads)

    @functools.cached_property
    def _program(self) -> Program:
        return streamlined(self.compiled.program)

    def changes(self, rows: Rows) -> Columns:
        return self._results(Sampler(self._program, _NO_DICE), rows)

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        keys = luck.keys(rows, self.place) + rows[self.luck]
        return Outcomes(counts, self._results(PairedSampler(self._program, luck.rng, keys), rows), counts)

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        try:
            return Outcomes(
                *self.compiled.spread({name: rows[name] for name in self.reads}, rows.size, budget.fractions)
            )
        except InputError as error:
            raise error.at(self.place) from None

    def _results(self, sampler: Sampler, rows: Rows) -> Columns:
        results = _run(sampler, {name: rows[name] for name in self.reads}, rows.size, self.place)
        return dict(zip(self.compiled.outputs, results, strict=True))


@dataclass(frozen=True)
class FormulaReading:
    """One result without dice. Where it reads a column [member, row], it is worked out for each member."""

    compiled: Compiled
    place: str

    @functools.cached_property
    def reads(self) -> list[str]:
        return sorted(self.compiled.reads - {COUNTS})

    @functools.cached_property
    def _program(self) -> Program:
        return streamlined(self.compiled.program)

    @property
    def is_never_true(self) -> bool:
        return self._program.steps[self._program.outputs[0]] == ("number", (), 0)

    @functools.cached_property
    def _is_arithmetic(self) -> bool:
        return all(step.kind in (*CALCULATIONS, "input", "number", "check") for step in self.compiled.program.steps)

    def __call__(self, state: Columns, counts: Array) -> Array:
        sampler = Sampler(self._program, _NO_DICE)
        inputs = {COUNTS: counts, **{name: state[name] for name in self.reads}}
        if self._is_arithmetic:
            return _run(sampler, inputs, 1, self.place)[0]
        *members, size = np.broadcast_shapes((1,), *(column.shape for column in inputs.values()))
        spread = {name: np.broadcast_to(column, (*(members or [1]), size)) for name, column in inputs.items()}
        lines = [
            np.broadcast_to(_run(sampler, {name: own[line] for name, own in spread.items()}, size, self.place)[0], size)
            for line in range(len(spread[COUNTS]))
        ]
        return np.array(lines) if members else lines[0]


def _run(sampler: Sampler, inputs: Mapping[str, Array], size: int, place: str) -> list[Array]:
    try:
        return sampler.results(inputs, size)
    except InputError as error:
        raise error.at(place) from None
