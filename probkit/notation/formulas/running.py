"""Reading formulas in a scope, and running them: exactly, with real dice, or over plain numbers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from probkit.base.errors import InputError, LimitError, listed, warn
from probkit.base.readers import fold
from probkit.engine.arrays import Array, Columns, histogram
from probkit.engine.dice.changes import Count, comparison
from probkit.engine.dice.depth import RULE_DEPTH
from probkit.engine.dice.nodes import Changed, Node, Planned
from probkit.engine.programs import as_dice
from probkit.engine.programs.budget import FormulaBudget
from probkit.engine.programs.paired import PairedSampler
from probkit.engine.programs.rolled import RolledPool
from probkit.engine.programs.sample import Sampler, sample
from probkit.engine.programs.simplify import simplified
from probkit.engine.programs.solve import solve
from probkit.engine.programs.steps import Die, Program, luck_of
from probkit.engine.results.cases import Cases, merged, no_fractions
from probkit.notation.checks import Checked, read_tree
from probkit.notation.checks.comparisons import refuse_explosion_as_test
from probkit.notation.formulas.functions import FUNCTIONS
from probkit.notation.formulas.lines import LINES
from probkit.notation.formulas.operators import FORMS
from probkit.notation.formulas.things import FieldCells
from probkit.notation.formulas.translate import Language, Translator
from probkit.notation.formulas.values import Definition, Scope, Value
from probkit.notation.rewrites import made
from probkit.notation.text import name_problem
from probkit.notation.tree import Form, changes_something, unbracketed
from probkit.notation.words import in_words

_LANGUAGE = Language(FORMS, FUNCTIONS, LINES)
_BLOCK = 2**16  # rolls at a time
_DICE_PER_TASK = 2**25


@dataclass(frozen=True)
class Formula:
    """A formula that has been read and checked. Names are spelled as in the scope, or as they were first set."""

    text: str
    reads: frozenset[str]  # of the scope's names and those of earlier lines, also through definitions and rules
    sets: frozenset[str]
    rolls: bool  # it rolls dice itself, or through a definition or a rule
    rolls_anew: bool  # it does so apart from rules and inputs, which are rolled once for all formulas
    is_test: bool  # its result is true or false. A name that the scope gives as None counts as a number.
    form: Form = field(repr=False, compare=False)
    warnings: tuple[str, ...] = field(repr=False, compare=False)  # those given when it was read
    warnings_of_totals: tuple[str, ...] = field(repr=False, compare=False)  # those of them that depend on the inputs

    @property
    def in_words(self) -> str:
        """How it was read, in plain English."""
        return in_words(self.form)

    @property
    def is_number(self) -> bool:
        """Whether it is a number and nothing more."""
        return unbracketed(self.form).kind == "number"


def read_definitions(
    text: str, names: Sequence[str] = (), warn: Callable[[str], None] = warn
) -> Mapping[str, Definition]:
    """The definitions in ``text``, which may read the rules and inputs in ``names``."""
    checked = read_tree(text)
    lines = checked.tree.parts
    for message in checked.warnings:
        warn(message)
    for line in lines:
        head = line.parts[0] if line.kind == "compare" else line
        problem = name_problem(head.value) if head.kind == "call" else None
        if problem:
            raise line.place.error(problem)
        if line.kind == "set":
            raise line.place.error(
                f"a definition has brackets after its name. Write {line.value}() = …, and call it so."
            )
        if line.kind != "define":
            raise line.place.error("only definitions belong here, as in attack(ac) = d20 + 5 >= ac.")
    return Translator(_LANGUAGE, Scope(dict.fromkeys(names))).defined(lines, {})


def read_formula(
    text: str | Checked,
    scope: Scope | None = None,
    *,
    test: bool = False,
    result: bool = True,
    pool: bool = False,
    after: Sequence[Formula] = (),
    reached: bool = True,
    warn: Callable[[str], None] = warn,
) -> Formula:
    """Check a formula, and ``warn`` of what is doubtful in it.

    In a ``test``, = always compares. Without ``result`` it is lines that set names. The result of a ``pool``
    is not added up. It may read the names that the formulas it comes ``after`` have set. One that is not
    ``reached`` with these rules is checked like a branch that is not taken.
    """
    checked = read_tree(text, test=test) if isinstance(text, str) else text
    form = checked.tree
    if not result:
        _refuse_idle_lines(form.parts)
    if test and form.parts:
        refuse_explosion_as_test(form.parts[-1])
    translator = Translator(_LANGUAGE, scope or Scope(), checking=True)
    if not reached:
        translator.guard = translator.builder.number(0)
    for earlier in after:
        translator.lines(earlier.form, translator.top, gives=False)
    translator.reads.clear()
    translator.sets.clear()
    translator.warnings.clear()
    translator.rolls = translator.rolls_anew = False
    if result:
        value: Value | None = translator.result(form, translator.top) if pool else _result(translator, form)
    else:
        value = translator.lines(form, translator.top, gives=False)
    translator.finish()
    as_dice.dice_in(translator.builder.program([value.at] if value else []))
    warnings = (*checked.warnings, *translator.warnings)
    for message in warnings:
        warn(message)
    return Formula(
        text=form.place.text.typed,
        reads=frozenset(translator.reads),
        sets=frozenset(translator.sets),
        rolls=translator.rolls,
        rolls_anew=translator.rolls_anew,
        is_test=value is not None and value.test,
        form=form,
        warnings=warnings,
        warnings_of_totals=tuple(message for message, topic in translator.warnings.items() if topic == "total"),
    )


def _refuse_idle_lines(lines: Sequence[Form]) -> None:
    """Among lines that give no result, one that sets no name is lost. A bare name does no harm."""
    for line in lines:
        if line.kind == "compare" and line.value == "==" and line.parts[0].kind in ("name", "field", "index"):
            name, value = (part.place.typed for part in line.parts)
            raise line.place.error(f"== compares, so this line sets no name. Write {name} = {value}.")
        if line.kind not in ("define", "name") and not changes_something(line):
            raise line.place.error(
                f"this line sets no name, so nothing can read it. Give it one, as in result = {line.place.typed}."
            )


def _result(translator: Translator, form: Form) -> Value:
    value = translator.plain(translator.result(form, translator.top), form.parts[-1])
    if translator.scope.choices and not value.choice:
        choices = listed(f'"{choice}"' for choice in translator.scope.choices)
        raise form.parts[-1].place.error(f"every result must be a choice: {choices}.")
    return translator.as_number(value, form.parts[-1])


class Spread(NamedTuple):
    """What can become of each row of a table. Cases are distinct, in order of ``rows``."""

    rows: Array  # the row that each case comes from
    columns: Columns  # int64; a test is 1 or 0
    chances: Array  # floats, or Fractions; those of one row add up to 1
    cutoff: float  # a bound on the chance of explosions that were not followed, for any one row


@dataclass(frozen=True)
class Compiled:
    """Lines and outputs, ready to run. With no columns to read, it is an ``Experiment``."""

    program: Program
    outputs: tuple[str, ...]
    tests: frozenset[str]  # the outputs that are true or false

    @property
    def reads(self) -> frozenset[str]:
        """The columns that the outputs depend on."""
        return frozenset(step.detail for step in self.program.steps if step.kind == "input")

    @property
    def rolls(self) -> bool:
        return self.program.rolls

    def spread(self, columns: Mapping[str, Array], size: int, fractions: bool = False, spares: int = 0) -> Spread:
        """Every result for each of ``size`` rows, exactly. It gives up early if it only ``spares`` some plans."""
        if fractions and self.rolls and self.spread(columns, size, spares=spares).cutoff:
            raise no_fractions("this result")
        budget = (
            FormulaBudget.sparing(spares, RULE_DEPTH, fractions) if spares else FormulaBudget(RULE_DEPTH, fractions)
        )
        rows, results, chances = solve(self.program, columns, size, budget)
        return Spread(rows, dict(zip(self.outputs, results, strict=True)), chances, budget.cutoff)

    def roll(self, columns: Mapping[str, Array], size: int, rng: np.random.Generator) -> Columns:
        """One result for each of ``size`` rows, with real dice."""
        return dict(zip(self.outputs, sample(self.program, columns, size, rng), strict=True))

    def roll_paired(self, columns: Mapping[str, Array], keys: Array, rng: np.random.Generator) -> Columns:
        """One result for each random key. With the same keys, a changed formula meets the same luck."""
        results = PairedSampler(self.program, rng, keys).results(columns, len(keys))
        return {name: np.full(len(keys), result, np.int64) for name, result in zip(self.outputs, results, strict=True)}

    def evaluate(self, columns: Mapping[str, Any], size: int | None = None) -> Columns:
        """The outputs of a formula without dice, in the shape that the columns have together, or of ``size``."""
        if self.rolls:
            raise InputError("this formula may not roll dice.")
        shape = np.broadcast_shapes(*map(np.shape, columns.values()), () if size is None else (size,))
        flat = {name: np.broadcast_to(columns[name], shape).ravel() for name in self.reads}
        no_dice: Any = None
        return {name: result.reshape(shape) for name, result in self.roll(flat, int(np.prod(shape)), no_dice).items()}

    @property
    def task_size(self) -> int:
        """The same for all but huge rolls, since a trial's luck follows from its place."""
        return min(max(int(_DICE_PER_TASK / max(as_dice.dice_in(self.program), 1)), 2), _BLOCK)

    def solve(self, fractions: bool) -> list[Cases]:
        _, columns, chances, cutoff = self.spread({}, 1, fractions)
        return [Cases(columns, chances, cutoff)]

    def sample(self, trials: int, rng: np.random.Generator) -> list[Cases]:
        rolled = self.roll_paired({}, rng.integers(2**32, size=trials, dtype=np.uint32), rng)
        lines, counts = histogram(list(rolled.values()), trials)
        return [merged(dict(zip(self.outputs, lines, strict=True)), counts)]


def translator_for(scope: Scope, checking: bool = False) -> Translator:
    return Translator(_LANGUAGE, scope, checking)


def _translated(scope: Scope, lines: Sequence[Formula]) -> Translator:
    translator = Translator(_LANGUAGE, scope)
    for formula in lines:
        translator.lines(formula.form, translator.top, gives=False)
    return translator


def output(translator: Translator, wanted: Formula | str) -> Value:
    """Names that an output sets do not reach the next."""
    names = translator.top
    before = names.own, names.definitions, translator.history
    names.own = dict(names.own)
    translator.history = list(translator.history)
    if isinstance(wanted, Formula):
        value = _result(translator, wanted.form)
    else:
        value = translator.number(made("name", wanted, value=fold(wanted)), names)
    names.own, names.definitions, translator.history = before
    return value


def compile_formulas(scope: Scope, lines: Sequence[Formula], outputs: Mapping[str, Formula | str]) -> Compiled:
    """Run ``lines`` in order, then give each output: a formula over the same roll, or the last value of a name.

    It warns where a rule or input is read as one roll many times, if only this scope lets it hold dice.
    """
    return compile_apart(scope, lines, outputs, [list(outputs)])[0]


def compile_apart(
    scope: Scope, lines: Sequence[Formula], outputs: Mapping[str, Formula | str], groups: Sequence[Sequence[str]]
) -> list[Compiled]:
    """The same, with a program for each group of outputs. Groups that only read off the same loops share one."""
    translator = _translated(scope, lines)
    builder = translator.builder
    values = {name: output(translator, wanted) for name, wanted in outputs.items()}
    translator.finish()
    formulas = [*lines, *(wanted for wanted in outputs.values() if isinstance(wanted, Formula))]
    for message in translator.warnings:
        if not any(message in formula.warnings for formula in formulas):
            warn(message)
    joined: dict[object, list[str]] = {}
    for position, group in enumerate(groups):
        luck = luck_of(builder.steps, [values[name].at for name in group]) if len(groups) > 1 else None
        joined.setdefault(luck or position, []).extend(group)
    compiled = []
    for names in joined.values():
        program = simplified(builder.program([values[name].at for name in names]))
        as_dice.dice_in(program)
        compiled.append(Compiled(program, tuple(names), frozenset(name for name in names if values[name].test)))
    return compiled


def constant_of(form: Form, scope: Scope, checking: bool = False) -> int | Fraction:
    """The value of a piece that may not roll dice. It may be the decimal of a field.

    While ``checking``, it may stand in a branch that this row does not take. Then only its mistakes count.
    """
    translator = Translator(_LANGUAGE, scope, checking)
    if checking:
        translator.guard = translator.new_input()
    decimals: list[Fraction] = []

    def counted(value: Value) -> Value:
        cells = value.thing if isinstance(value.thing, FieldCells) else None
        if cells and len(cells.cells) == 1 and _is_decimal(cells.cells[0]):
            if translator.builder.known(translator.guard):
                decimals.append(Fraction(str(cells.cells[0])))
            return Value(translator.builder.number(0))
        return translator.each(cells.number, counted) if cells and not any(cells.faults) else value

    result = translator.as_number(translator.each(translator.value(form, translator.top), counted), form)
    program = translator.builder.program([result.at])
    if program.rolls:
        raise form.place.error("a figure rolls no dice. Give the roll a column under show, and read that.")
    for message in translator.warnings:
        warn(message)
    if checking:
        return 0
    return decimals[0] if decimals else int(Compiled(program, ("",), frozenset()).evaluate({}, 1)[""][0])


def _is_decimal(cell: object) -> bool:
    return (
        isinstance(cell, float) or re.fullmatch(r"-?(\d{0,15}\.\d{1,15}|\d{1,15}/[1-9]\d{0,14})", str(cell)) is not None
    )


def node_of(formula: Formula, scope: Scope | None = None) -> Node:
    """The formula as dice. The scope gives a value to every name that it reads."""
    compiled = compile_formulas(scope or Scope(), [], {"result": formula})
    if compiled.reads:
        raise InputError(f"dice need a value for {listed(sorted(compiled.reads))}.")
    node = as_dice.node_of(compiled.program)
    return Changed(node, Count(comparison("=", 1))) if compiled.tests and isinstance(node, Planned) else node


def die_of(text: str) -> Die | None:
    """The die, if the text is a single one whose faces bear words."""
    translator = Translator(_LANGUAGE, Scope())
    value = translator.result(read_tree(text).tree, translator.top)
    step = translator.builder.steps[value.at]
    if not value.words:
        return None
    if step.kind != "dice" or value.several or not isinstance(step.detail, Die):
        raise InputError("""give one die here, such as 'd{"":2, "hit":4}'.""")
    return step.detail


def one_roll(scope: Scope, lines: Sequence[Formula], none_of: Sequence[Formula]) -> str:
    """A roll in which none of the tests holds, as in ``dice = [6, 2, 1], hits = 1``; or nothing if none is found."""
    translator = _translated(scope, lines)
    builder = translator.builder
    named = dict(translator.top.own)
    holds = builder.number(0)
    for test in none_of:
        holds = builder.add("or", holds, output(translator, test).at)
    named = {**translator.rolled_rules(), **named}
    named = {key: value for key, value in named.items() if not value.thing or value.thing.is_number}
    labels = [translator.spelled.get(key, key) for key in named]
    program = builder.program([holds, *(value.at for value in named.values())])
    size = max(int(2**20 / max(as_dice.dice_in(program), 16)), 1)
    for rows, (held, *values) in Sampler(program, np.random.default_rng(0)).run({}, size):
        for row in np.flatnonzero(np.broadcast_to(held, rows) == 0)[:1]:
            return _listed(labels, [_shown(value, rows, row) for value in values])
    try:  # too rare to be rolled
        program = simplified(builder.program([holds, *(builder.as_number(value.at) for value in named.values())]))
        _, (held, *values), _ = solve(program, {}, 1, FormulaBudget(RULE_DEPTH, False, share=0.1))
    except LimitError:
        return ""
    return next((_listed(labels, [str(value[row]) for value in values]) for row in np.flatnonzero(held == 0)), "")


def _listed(labels: Sequence[str], values: Sequence[str]) -> str:
    return ", ".join(f"{label} = {value}" for label, value in zip(labels, values, strict=True))


def _shown(value: RolledPool | Array, size: int, row: int) -> str:
    if not isinstance(value, RolledPool):
        return str(np.broadcast_to(value, size)[row]).lower()
    faces = sorted(value.faces[:, row][value.held[:, row]].tolist(), reverse=True)
    return str(faces[0]) if len(faces) == 1 else f"[{listed(faces)}]"
