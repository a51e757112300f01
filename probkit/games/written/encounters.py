"""An encounter of a written game: who takes part in one row of its table, and its formulas as the moves of a plan."""

import functools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.data import DataRow
from probkit.base.errors import InputError, listed, located, placed
from probkit.base.readers import fold
from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.columns import of
from probkit.engine.processes.encounters import TIMES, Action, Encounter, Targeting
from probkit.engine.processes.model import PASS, Move
from probkit.engine.processes.sides import ME, RUN, TARGET, Among, Sides
from probkit.games.written.moves import FormulaReading, move_of
from probkit.games.written.rolls import whole_number_of
from probkit.notation.formulas import Formula, Scope
from probkit.notation.formulas.members import Cast, shared_column
from probkit.notation.formulas.scripts import Script, ScriptPart
from probkit.study.tables import Kind

NOTED = "(noted) "  # in front of a name that lines have set, where a trace is to tell of it


class SideEntry(NamedTuple):
    row: DataRow | str  # or the name of the input that holds it
    copies: Formula | None


class ActionFormulas(NamedTuple):
    name: str
    when: Formula | None
    free: bool
    among: Among | None
    where: Formula | None
    score: Formula | None
    highest: bool
    every: bool
    before: Formula | None
    times: Formula | None
    do: Formula | None


@dataclass(frozen=True)
class EncounterFormulas:
    name: str
    inputs: tuple[str, ...]
    sides: Mapping[str, Sequence[SideEntry]]
    state: tuple[str, ...]
    start: Mapping[str, Formula]
    shared: Mapping[str, Formula]
    out: Formula | None
    initiative: Formula | None
    actions: Sequence[ActionFormulas]
    turn_start: Formula | None
    turn_end: Formula | None
    step: Formula | None
    until: Formula | None
    rounds: Formula | None
    goal: Formula | None
    after: str | None
    rest: Formula | None
    show: Mapping[str, Formula]
    shown: Mapping[str, Kind]
    counts_rounds: bool  # a formula reads this_round

    @property
    def columns(self) -> tuple[tuple[str, Kind], ...]:
        """Those of its plain rows."""
        chances: dict[str, Kind] = dict.fromkeys(("win", "wiped_out", "any_out"), "chance")
        return (*chances.items(), ("mean_rounds", "mean"), *self.shown.items())

    def cast(self, scope: Scope) -> Cast:
        """Who takes part, with these values of the rules and inputs."""
        members = [list(self._members(side, scope)) for side in self.sides]
        rows = tuple(row for side in members for row, _ in side)
        if not rows:
            raise InputError(placed("sides", "nobody takes part. Give some row at least one copy."))
        limits.MEMBERS.check(len(rows), "Let one member stand for several, with a count in its state.")
        seats = tuple((position, seat) for position, side in enumerate(members) for _, seat in side)
        sides = Sides(self.name, tuple(map(len, members)), seats)
        return Cast(sides, tuple(self.sides), rows, tuple(map(fold, self.state)), tuple(self.shared), self.out)

    def _members(self, side: str, scope: Scope) -> Iterator[tuple[DataRow, tuple[int, int]]]:
        """Each with its place in the side as it is written, and among its copies."""
        for position, (given, copies) in enumerate(self.sides[side]):
            row = scope.given[given] if isinstance(given, str) else given
            with located(placed("sides", side, given if isinstance(given, str) else given.name)):
                if not isinstance(row, DataRow):
                    raise InputError("this input holds no row of data.")
                count = whole_number_of(copies, scope, limits.VALUE.most) or 0
                limits.MEMBERS.check(count, "Let one member stand for several, with a count in its state.")
            yield from ((row, (position, copy)) for copy in range(count))


def names_of(cast: Cast) -> list[str]:
    """What each member is called: by their row, and by their side and a number where that is not enough."""
    rows = [(side, row.name) for side, row in zip(cast.side_of, cast.rows, strict=True)]
    copies = Counter(rows)
    sides_with = Counter(name for _, name in copies)
    seen = Counter[tuple[int, str]]()
    names = []
    for side, name in rows:
        seen[side, name] += 1
        number = f" {seen[side, name]}" if copies[side, name] > 1 else ""
        names.append(name + number + (f" ({cast.side_names[side]})" if sides_with[name] > 1 else ""))
    return names


@dataclass(frozen=True)
class Staged:
    """An encounter with the values of one row."""

    formulas: EncounterFormulas
    scope: Scope
    cast: Cast
    noting: bool = False

    def rules(self, carried: Collection[str], asks_for_rounds: bool) -> Encounter:
        """The shared names in ``carried`` keep their values."""
        formulas = self.formulas
        sides = self.cast.sides
        blank = replace(self, cast=replace(self.cast, state=(), out=None))
        shared = {shared_column(name): first for name, first in formulas.shared.items() if fold(name) not in carried}
        start: dict[str, Formula] = {sides.state(ME, fold(name)): first for name, first in formulas.start.items()}
        initiative: dict[str, Formula] = {of(ME, sides.order): formulas.initiative} if formulas.initiative else {}
        with located("rounds"):
            rounds = whole_number_of(formulas.rounds, self.scope, limits.STEPS.most)
        rolls, turn_start, actions, turn_end, lasts_a_turn = self._turn()
        return Encounter(
            name=formulas.name,
            sides=sides,
            state=self.cast.state,
            shared=blank.move("shared", None, shared, roles=()),
            start=blank.move("start", None, start),
            out=self._reading("out", formulas.out),
            initiative=self.move("initiative", None, initiative) if initiative else None,
            rolls=rolls,
            lasts_a_turn=lasts_a_turn,
            turn_start=turn_start,
            actions=actions,
            turn_end=turn_end,
            step=self.move("step", formulas.step, roles=()),
            until=self._reading("until", formulas.until, ()),
            rounds=rounds,
            goal=self._reading("goal", formulas.goal, ()),
            rest=self.move("rest", formulas.rest),
            counts_rounds=asks_for_rounds or formulas.counts_rounds,
            endless=functools.partial(_who_is_left, self.cast),
        )

    def move(
        self,
        key: str,
        lines: Formula | None,
        results: Mapping[str, Formula] | None = None,
        roles: Sequence[str] = ("me",),
    ) -> Move:
        """For formulas that share their rolls with no others."""
        if not lines and not results:
            return PASS
        with located(key):
            compiled = Script(self.cast, self.scope).alone(lines, results or {}, roles)
        return move_of(compiled, key, self.cast.sides.luck(*([ME] if roles else [])))

    def _reading(self, key: str, formula: Formula | None, roles: Sequence[str] = ("me",)) -> FormulaReading | None:
        if formula is None:
            return None
        with located(key):
            compiled = Script(self.cast, self.scope).alone(None, {key: formula}, roles, guarded=True)
            if compiled.rolls:  # a change by name has put dice into a rule or a field
                raise InputError("this may not roll dice, nor read a rule or a field that does.")
        return FormulaReading(compiled, key)

    def _conditions(self, key: str, formula: Formula | None) -> list[FormulaReading] | None:
        """The parts of a test that ``and`` joins, so that a costly one is read in few rows. None if it never holds."""
        if formula is None:
            return []
        forms = [formula.form]
        if [line.kind for line in formula.form.parts] == ["and"]:
            forms = [formula.form._replace(parts=(part,)) for part in formula.form.parts[0].parts]
        conditions = []
        for form in forms:
            condition = self._reading(key, replace(formula, form=form))
            if not condition or condition.is_never_true:
                return None
            conditions.append(condition)
        return conditions

    def _turn(self) -> tuple[Move, Move, list[Action], Move, list[str]]:
        """Its rolls, ``turn_start``, the actions, ``turn_end``, and the columns that last for the turn."""
        script = Script(self.cast, self.scope)
        places = ["rules"]

        def add(place: str, lines: Formula | None, results: Mapping[str, Formula] | None = None, **how: object) -> int:
            places.append(place)
            with located(place):
                return script.add(lines, results, noting=NOTED * self.noting, **how)  # type: ignore[arg-type]

        first = add("turn_start", self.formulas.turn_start)
        added = []
        for action in self.formulas.actions:
            place = placed("actions", action.name)
            when = self._conditions(placed(place, "when"), action.when)
            if when is not None:
                before = add(placed(place, "before"), action.before, {TIMES: action.times} if action.times else None)
                roles = ("me", "target") if action.among else ("me",)
                # whoever is out picks no target, but `before` may put them on the list of all the fallen
                may_be_me = action.among == "allies" or (action.among == "fallen" and action.every)
                add(placed(place, "do"), action.do, roles=roles, apart=not may_be_me, goes_on=True)
                added.append((action, when, before))
        last = add("turn_end", self.formulas.turn_end)
        parts = script.parts()

        def move(part: int, *luck: str) -> Move:
            return move_of(parts[part].compiled, places[part], self.cast.sides.luck(*luck, ME))

        actions = [
            Action(
                action.name,
                when,
                action.free,
                self._target(action),
                move(before),
                parts[before].hands_on,
                move(before + 1, TARGET if action.every else RUN),
            )
            for action, when, before in added
        ]
        return move(0), move(first), actions, move(last), [*parts[0].hands_on, *_noted(parts)]

    def _target(self, action: ActionFormulas) -> Targeting | None:
        if not action.among:
            return None
        place = placed("actions", action.name, "target")
        where = self._reading(placed(place, "where"), action.where, ("me", "target"))
        score = self._reading(placed(place, "highest" if action.highest else "lowest"), action.score, ("me", "target"))
        return Targeting(action.among, where, score, action.highest, action.every)


def _noted(parts: Sequence[ScriptPart]) -> set[str]:
    return {name for part in parts for name in part.compiled.outputs if name.startswith(NOTED)}


def _who_is_left(cast: Cast, states: Columns, row: int) -> str:
    def described(member: int, name: str) -> str:
        own: dict[str, Array] = {key: states[cast.sides.column(key)][member] for key in cast.state}
        values = listed(f"{key} {values[row]}" for key, values in own.items() if values[row])
        return f"{name} ({values})" if values else name

    is_out = np.asarray(states[cast.sides.out][:, row])
    left = [described(member, name) for member, name in enumerate(names_of(cast)) if not is_out[member]]
    return (
        f"It can come to a state in which {listed(left, 12)} {'is' if len(left) == 1 else 'are'} left, and nothing "
        "ends it. See that their actions can put somebody out, or give until or rounds."
    )
