"""Compiled formulas as the moves and readings of a written process or encounter."""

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
    """A move for a block. ``place`` is the formula's key, which also tells its dice from all others."""
    if not compiled.program.steps:
        return PASS
    formula = FormulaChance(compiled, place, luck)
    if compiled.rolls:
        return Move(sets=compiled.outputs, dice=formula)
    return Move(formula.changes, formula.reads, compiled.outputs)


@dataclass(frozen=True)
class FormulaChance:
    """Lines that give the new values of some columns. A simulation must have one row for each trial."""

    compiled: Compiled
    place: str = ""  # stands in front of any error
    luck: View | None = None  # in a block, what tells one member's dice from another's

    @functools.cached_property
    def reads(self) -> list[str]:
        return sorted(self.compiled.reads)

    @functools.cached_property
    def _program(self) -> Program:
        return streamlined(self.compiled.program) if self.luck else self.compiled.program

    def changes(self, rows: Rows) -> Columns:
        return self._results(Sampler(self._program, _NO_DICE), rows)

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        assert counts.sum() == len(counts)
        keys = luck.keys(rows, self.place) + rows[self.luck] if self.luck else luck.keys(rows, "formula")
        results = self._results(PairedSampler(self._program, luck.rng, keys), rows)
        return Outcomes(np.arange(len(counts)), results, counts)

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        read = {name: rows[name] for name in self.reads}
        try:
            return Outcomes(*self.compiled.spread(read, rows.size, budget.fractions))
        except InputError as error:
            raise _at(self.place, error) from None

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
        raise _at(place, error) from None


def _at(place: str, error: InputError) -> InputError:
    return error.at(place) if place else error
