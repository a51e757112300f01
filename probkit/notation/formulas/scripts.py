"""Formulas that run at different moments, and yet share rolls: the parts of a member's turn.

A rule that holds dice is rolled once for the whole turn, and ``do`` reads the names of ``before``. So all parts are
translated together, and the steps are then dealt out to one program for each part. Whatever rests only on an earlier
part is worked out there, and handed on as a number. Part 0 has no lines: it rolls the rules.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from probkit.base.errors import InputError, warn
from probkit.base.readers import fold
from probkit.engine.programs import as_dice
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.simplify import simplified, taken_apart
from probkit.engine.programs.steps import POOLS, RANDOM, Die, Program, ancestors, pools_under
from probkit.notation.formulas.members import ROLES, ROUND, Cast, Roles
from probkit.notation.formulas.running import Compiled, Formula, output, translator_for
from probkit.notation.formulas.values import Scope, Value

COUNTS = "(counts)"  # the input on which the dice and checks of a part rest: whether a row makes it
_MOST_HANDED_ON = 30  # dice of a pool
_ANYWHERE = -1  # in place of a part, for a step that rests on nothing


class ScriptPart(NamedTuple):
    compiled: Compiled  # its inputs and outputs are columns
    hands_on: tuple[str, ...]  # those of its outputs that are only for later parts


class Script:
    def __init__(self, cast: Cast, scope: Scope) -> None:
        self._roles = Roles(cast, dict.fromkeys(ROLES, range(len(cast.rows))))
        self._translator = translator_for(self._roles.scope(scope))
        self._outputs: list[dict[str, Value]] = [{}]
        self._known_warnings: set[str] = set()

    def add(
        self,
        lines: Formula | None,
        results: Mapping[str, Formula] | None = None,
        *,
        roles: Collection[str] = ("me",),
        apart: bool = True,
        goes_on: bool = False,
        noting: str = "",
    ) -> int:
        """A part that runs the lines, and sets the state that they change and the columns of the ``results``.

        If it ``goes_on`` from the part before, it reads the names of that. With ``noting``, each of its own names also
        sets a column, which begins with that text. Returns the number of the part.
        """
        translator = self._translator
        place = self._roles
        place.part = len(self._outputs)
        place.who = dict.fromkeys(roles, range(len(place.cast.rows)))
        place.apart = apart
        place.firsts = {name: place.input(translator, column) for name, column in place.columns.items()}
        if not goes_on:
            translator.top.own = {}
            translator.top.definitions = translator.scope.definitions
            translator.history = []
        every_name = {fold(name): Value(translator.always, stored=True) for name in translator.scope.state}
        translator.top.own |= every_name | {fold(name): Value(at, stored=True) for name, at in place.firsts.items()}
        before = dict(translator.top.own)
        with translator.under(place.input(translator, COUNTS)):
            if lines:
                translator.lines(lines.form, translator.top, gives=False)
            changed = [name for name in place.firsts if name != ROUND and place.has_changed(translator, name)]
            outputs = {place.columns[name]: output(translator, name) for name in changed}
            outputs |= {column: output(translator, formula) for column, formula in (results or {}).items()}
            for name, value in translator.top.own.items() if noting else ():
                if (
                    name not in every_name
                    and value is not before.get(name)
                    and (not value.thing or value.thing.is_number)
                ):
                    outputs[noting + translator.spelled.get(name, name)] = output(translator, name)
        self._outputs.append(outputs)
        self._known_warnings.update(*(one.warnings for one in (lines, *(results or {}).values()) if one))
        return place.part

    def alone(
        self, lines: Formula | None, results: Mapping[str, Formula], roles: Collection[str], guarded: bool = False
    ) -> Compiled:
        """As the only part, which rolls the rules itself. If ``guarded``, its checks still read the input COUNTS."""
        part = self.add(lines, results, roles=roles)
        return self.parts(part, guarded)[part].compiled

    def parts(self, rolling_rules: int = 0, guarded: bool = False) -> list[ScriptPart]:
        translator = self._translator
        translator.finish()
        for message in translator.warnings.keys() - self._known_warnings:
            warn(message)
        wanted = [value.at for outputs in self._outputs for value in outputs.values()]
        whole = _with_pools_listed(taken_apart(translator.builder.program(wanted), {}), rolling_rules)
        part_of = _parts_of(whole, rolling_rules)
        results = iter(whole.outputs)
        outputs = [{column: next(results) for column in own} for own in self._outputs]
        checks = [
            [at for at, step in enumerate(whole.steps) if step.kind == "check" and part_of[at] == part]
            for part in range(len(outputs))
        ]
        handed: list[dict[str, int]] = [{} for _ in outputs]
        parts = []
        for part in reversed(range(len(outputs))):
            columns = outputs[part] | handed[part]
            program, needed = _program_of(whole, part_of, part, list(columns.values()), checks[part])
            for at in needed:
                handed[part_of[at]][_handed(at)] = at
            program = simplified(program, {} if guarded else {COUNTS: 1})
            as_dice.dice_in(program)
            tests = frozenset(column for column, value in self._outputs[part].items() if value.test)
            parts.append(ScriptPart(Compiled(program, tuple(columns), tests), tuple(handed[part])))
        return parts[::-1]


def _handed(at: int) -> str:
    return f"(handed on) {at}"


def _parts_of(program: Program, rolling_rules: int) -> list[int]:
    """For each step, the last part on which it rests."""
    parts: list[int] = []
    for kind, args, detail in program.steps:
        least = rolling_rules if kind in (*RANDOM, "loop", "check") else _ANYWHERE
        parts.append(detail[0] if kind == "input" else max([least, *(parts[arg] for arg in args)]))
    return parts


def _program_of(
    whole: Program, part_of: Sequence[int], part: int, outputs: Sequence[int], checks: Sequence[int]
) -> tuple[Program, list[int]]:
    """The steps of one part, and those of earlier parts that it needs."""
    steps = whole.steps

    def is_own(at: int) -> bool:
        return part_of[at] in (part, _ANYWHERE)

    inside = ancestors(steps, filter(is_own, [*outputs, *checks]), is_own)
    needed = sorted({*outputs, *(arg for at in inside for arg in steps[at].args)}.difference(inside))
    builder = Builder()
    moved = {at: builder.add("input", detail=_handed(at)) for at in needed}
    for at in inside:
        kind, args, detail = steps[at]
        moved[at] = builder.add(kind, *(moved[arg] for arg in args), detail=detail[1] if kind == "input" else detail)
    return builder.program([moved[at] for at in outputs]), needed


def _with_pools_listed(program: Program, rolling_rules: int) -> Program:
    """A later part that looks at the single dice of a pool gets each as a number, from the highest down."""
    steps = program.steps
    part_of = _parts_of(program, rolling_rules)
    builder = Builder()
    moved: list[int] = []
    for at, (kind, args, detail) in enumerate(steps):
        own = [moved[arg] for arg in args]
        for position, arg in enumerate(args):
            if steps[arg].kind in POOLS and _ANYWHERE < part_of[arg] < part_of[at]:
                own[position] = _listed(builder, moved[arg], builder.add("input", detail=(part_of[at], COUNTS)))
        moved.append(builder.add(kind, *own, detail=detail))
    return builder.program([moved[at] for at in program.outputs])


def _listed(builder: Builder, pool: int, later: int) -> int:
    """The same dice, as a pool of the part that the input ``later`` belongs to."""
    sources = [builder.steps[at].detail for at in pools_under(builder.steps, [pool])]
    most = _most_dice(builder, pool)
    if most > _MOST_HANDED_ON or any(isinstance(die, Die) and die.symbols for die in sources):
        raise InputError(
            "do looks at the single dice of a pool that before, a rule or an input has rolled. That works for up to "
            f"{_MOST_HANDED_ON} dice that bear no words and do not explode. Roll the pool in do, or read what you "
            "need of it in before, as in sixes = count(dice == 6)."
        )
    always = builder.add("==", later, later)
    size = builder.size(pool)
    dice = []
    for place in map(builder.number, range(int(most))):
        face = builder.add("total", builder.add("ranked", pool, place, builder.number(1)))
        is_there = builder.add("and", always, builder.add(">", size, place))
        dice.append(
            builder.add("either", is_there, builder.add("one", builder.add("*", always, face)), builder.add("pool"))
        )
    return builder.add("pool", *dice)


def _most_dice(builder: Builder, pool: int) -> float:
    kind, args, _ = builder.steps[pool]
    if kind in ("dice", "draw"):
        return builder.most(pool)
    parts = args if kind == "pool" else args[1:] if kind == "either" else args[:1]
    sizes = [1.0] if kind == "one" else [_most_dice(builder, part) for part in parts]
    return max(sizes) if kind == "either" else sum(sizes)
