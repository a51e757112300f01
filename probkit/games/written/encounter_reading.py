"""Reading and checking the formulas of a written encounter. Mistakes that show without dice are found here."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from probkit.base.data import DataRow, DataTable
from probkit.base.errors import InputError, Message, hint, listed, message_of, placed, shown, unknown
from probkit.base.readers import fold
from probkit.engine.processes.sides import AMONG, Among, Sides
from probkit.games.written import records
from probkit.games.written.checking import Checker
from probkit.games.written.encounter_warnings import warn_of_doubts
from probkit.games.written.encounters import ActionFormulas, EncounterFormulas, SideEntry
from probkit.games.written.inputs import row_named_by
from probkit.games.written.process_reading import Reader, kinds_of
from probkit.games.written.records import WrittenAction, WrittenEncounter
from probkit.games.written.rolls import readable
from probkit.notation.formulas import Formula, Scope
from probkit.notation.formulas.members import OWN_WORDS, ROUND, WORDS, Cast, Roles
from probkit.notation.text import words_in

_NOBODY = "This formula is about the whole encounter. Read a side, as in count({side}) or lowest({side}.{state})."
_NO_TARGET = (
    "Only do and the keys of target can read it, in an action that has a target. To act only on some, write "
    'target = { among = "enemies", where = "…" }.'
)
_NO_SIDES = (
    "Who is in follows from out, so out cannot ask for it. Set a shared name in step or turn_end, and read that."
)


def read_encounter(
    name: str,
    encounters: Mapping[str, WrittenEncounter],
    inputs: Mapping[str, Mapping[Any, records.Value]],
    scope: Scope,
    check: Checker,
) -> EncounterFormulas:
    """Where ``check`` gains problems, only the columns of the result can be used."""
    written = encounters[fold(name)]
    mistakes = check.problems
    data = {key: table for key, table in scope.given.items() if isinstance(table, DataTable)}
    sides = {
        side: _read_side(rows, inputs, data, scope, check.at("sides").at(side)) for side, rows in written.sides or ()
    }
    check = _with_names_apart(written, scope, check)
    _check_after(written, encounters, sides, data, check.at("after"))
    _check_the_end(written, check)
    possible = [[row for entry in entries for row in _rows_of(entry, inputs)] for entries in sides.values()]
    if None in (written.sides, written.start, written.shared) or not all(possible):
        check = replace(check, problems=[])  # there is no telling which names exist
    cast = Cast(
        Sides(name, tuple(map(len, possible)), ()),
        tuple(sides),
        tuple(itertools.chain(*possible)),
        tuple(fold(key) for key, _ in written.start or ()),
        tuple(key for key, _ in written.shared or ()),
    )
    reader = _EncounterReader(check, "turn_start", cast, scope)
    start = reader.start(written)
    shared = reader.shared(written)
    show = reader.show(written.show, reader.whole)
    formulas = EncounterFormulas(
        name=name,
        inputs=tuple(inputs),
        sides=sides,
        start=start,
        shared=shared,
        out=reader.test("out", written.out, reader.scope(with_sides=False), 'Write out = "me.hp <= 0".'),
        initiative=check.at("initiative").formula(written.initiative, reader.scope()),
        actions=tuple(reader.action(key, action) for key, action in written.actions or ()),
        turn_start=reader.lines("turn_start", written.turn_start, reader.scope()),
        turn_end=reader.lines("turn_end", written.turn_end, reader.scope()),
        step=reader.lines("step", written.step, reader.whole),
        until=reader.until(written.until, reader.whole),
        rounds=reader.without_dice("rounds", written.rounds, scope),
        goal=reader.test("goal", written.goal, reader.whole, 'Write goal = "count(party) >= 2", say.'),
        after=written.after and fold(written.after),
        rest=reader.lines("rest", written.rest, reader.scope(cast.sides.spans[0] if sides else ())),
        show=readable(show),
        shown=kinds_of(show, shared),
        state=tuple(key for key, _ in written.start or ()),
        counts_rounds=any(ROUND in formula.reads for place, formula in check.read if place.startswith(check.place)),
    )
    if not (mistakes or check.problems):  # a formula at fault is missing here, and would mislead
        warn_of_doubts(formulas, scope, check)
    return formulas


def without_repeats(messages: Iterable[str], place: str, encounters: Mapping[str, WrittenEncounter]) -> list[str]:
    """What is wrong with a key is said where the key stands, and not again for each encounter that takes it."""
    kept = list(map(Message, dict.fromkeys(messages)))
    for name, encounter in encounters.items():
        for key, owner in vars(encounter).get("taken", {}).items():
            here = Message(place, placed("encounters", name, key))
            there = Message(place, placed("encounters", owner, key))
            kept = [one for one in kept if not (one.has(here) and one.swapped(here, there) in kept)]
            kept = [one.swapped(here, here + f" (from {owner})") for one in kept]
    return list(kept)


# Who takes part


def _read_side(
    rows: records.Side,
    inputs: Mapping[str, Mapping[Any, Any]],
    data: Mapping[str, DataTable],
    scope: Scope,
    check: Checker,
) -> tuple[SideEntry, ...]:
    entries = []
    for typed, copies in rows:
        number = check.at(typed).formula(copies, scope)
        if number and number.rolls:
            check.at(typed).report("the number of copies may not be rolled. Make it an input, and --average over that.")
        elif re.fullmatch(r"-\d+", copies):
            check.at(typed).report(f"there cannot be {copies} copies. Give 0 or more.")
        try:
            if fold(typed) not in check.doubtful:
                entries.append(SideEntry(_row_named(typed, inputs, data), number))
        except InputError as error:
            check.report(message_of(error))
    return tuple(entries)


def _row_named(typed: str, inputs: Mapping[str, Mapping[Any, Any]], data: Mapping[str, DataTable]) -> DataRow | str:
    """The row, or the name of the input that holds it."""
    for name, values in inputs.items():
        if fold(name) == fold(typed) and all(isinstance(value, DataRow) for value in values.values()):
            return name
    rows = [DataRow(table.name, table.row_named(typed)) for table in data.values() if table.has_row(typed)]
    rows = [row for row in rows if row.name in data[row.table].listed]
    if len(rows) > 1:
        raise InputError(
            f"{listed(row.table for row in rows)} each have a row {shown(typed)}. Say which, as in "
            f'"{rows[0].table}.{rows[0].name}".'
        )
    row = rows[0] if rows else row_named_by(typed, data)
    if row:
        return row
    if fold(typed) in map(fold, inputs):
        raise InputError(f'the input {typed} holds no rows of data. Give it some, as in {typed} = "monsters".')
    if fold(typed) in data:
        raise InputError(
            f'{typed} is a whole table. List its rows, or try each in turn: inputs = {{ foe = "{typed}" }}.'
        )
    counted = re.fullmatch(r"(\d+)\s*[x×*]?\s+(.+)", typed)
    if counted:
        raise InputError(f"write the copies of a row as in {{ {counted[2]} = {counted[1]} }}.")
    if not data:
        raise InputError(f"a member is a row of data. Add {typed} = {{ health = 10 }} under [games.NAME.data.members].")
    raise InputError(unknown("row", typed, [name for table in data.values() for name in table.listed]))


def _rows_of(entry: SideEntry, inputs: Mapping[str, Mapping[Any, Any]]) -> Iterable[DataRow]:
    return inputs[entry.row].values() if isinstance(entry.row, str) else [entry.row]


def _with_names_apart(written: WrittenEncounter, scope: Scope, check: Checker) -> Checker:
    """Report each name that clashes. Those are in doubt from here on."""
    before = len(check.problems)
    taken = {"a rule or an input": [name for name, value in scope.given.items() if not isinstance(value, DataTable)]}
    clashing = set()
    for name in taken["a rule or an input"]:
        if fold(name) in WORDS:
            check.report(f"the rule or input {shown(name)} has the name of a word that encounters use. Rename it.")
    for key, what in (("sides", "a side"), ("shared", "the shared state"), ("start", "a member's state")):
        names = [name for name, _ in getattr(written, key) or ()]
        words = (*WORDS, *OWN_WORDS) if key == "start" else WORDS
        for other, others in {**taken, f"a word that encounters use ({listed(words)})": words}.items():
            check.at(key).apart(names, others, other)
            clashing |= set(map(fold, names)) & set(map(fold, others))
        taken[what] = names
    check.at("shared").apart(
        taken["the shared state"], scope.given.keys() - taken["a rule or an input"], "a data table"
    )
    return replace(check, doubtful=check.doubtful | clashing) if len(check.problems) > before else check


def _check_after(
    written: WrittenEncounter,
    encounters: Mapping[str, WrittenEncounter],
    sides: Mapping[str, Sequence[SideEntry]],
    data: Mapping[str, DataTable],
    check: Checker,
) -> None:
    if not written.after:
        return
    if fold(written.after) not in encounters:
        check.report(
            unknown("encounter", written.after, [key for key, one in encounters.items() if one is not written])
        )
        return
    chain = [written]
    while chain[-1].after and len(chain) <= len(encounters) and fold(chain[-1].after) in encounters:
        chain.append(encounters[fold(chain[-1].after)])
    if any(earlier is written for earlier in chain[1:]):
        check.report("this goes round in a circle: the encounter would come after itself.")
        return
    earlier = chain[1]
    own_inputs = [fold(name) for name, _ in written.inputs or ()]
    lacking = [name for name, _ in earlier.inputs or () if fold(name) not in own_inputs]
    if lacking and written.inputs is not None:
        check.report(
            f"{written.after} is played with this one's values of its inputs. Add {listed(lacking)} to inputs."
        )
    if earlier.sides and written.sides:
        firsts = [[fold(row.rpartition(".")[2]) for row, _ in one.sides[0][1]] for one in (earlier, written)]
        if list(dict.fromkeys(firsts[0])) != list(dict.fromkeys(firsts[1])):
            rows = listed(row for row, _ in earlier.sides[0][1])
            check.report(f"the first side must be the same as in {written.after}, in the same order: {rows}.")


def _check_the_end(written: WrittenEncounter, check: Checker) -> None:
    if written.sides and not (written.out or written.until or written.rounds or check.problems):
        check.report(
            "it cannot end: nobody is ever out, so all are left. Say when a member is out, as in "
            'out = "me.hp <= 0", or give until or rounds.'
        )


# Formulas


@dataclass(frozen=True)
class _EncounterReader(Reader):
    cast: Cast
    outer: Scope
    reached: bool = True  # with the rules as they are, the lines can run

    def roles(self, me: Iterable[int] | None = None, target: Iterable[int] | None = None) -> Roles:
        who = {"me": range(len(self.cast.rows)) if me is None else list(me)}
        return Roles(self.cast, who if target is None else {**who, "target": list(target)})

    def scope(
        self, me: Iterable[int] | None = None, target: Iterable[int] | None = None, with_sides: bool = True
    ) -> Scope:
        hints = {name: f"It is a part of a member's state: write me.{name}." for name in self.cast.state}
        hints |= {"target": _NO_TARGET, **dict.fromkeys(("round", "rounds", "turn"), f"Write {ROUND}.")}
        hints |= dict.fromkeys((*AMONG, *self.cast.side_names), _NO_SIDES)
        return self.roles(me, target).scope(self.outer.hinting(hints), with_sides)

    @property
    def whole(self) -> Scope:
        """For a formula that belongs to no member."""
        cast = self.cast
        advice = _NOBODY.format(side=next(iter(cast.side_names), "party"), state=next(iter(cast.state), "hp"))
        hints = {**self.scope().hints, **dict.fromkeys((*WORDS, *cast.state), advice)}
        return Roles(cast).scope(self.outer.hinting(hints))

    def start(self, written: WrittenEncounter) -> dict[str, Formula]:
        """It sees the shared state, and that of no member."""
        blank = replace(self, cast=replace(self.cast, state=()))
        return readable(self.first_values("start", written.start, blank.scope()))

    def shared(self, written: WrittenEncounter) -> dict[str, Formula]:
        blank = replace(self, cast=replace(self.cast, state=(), shared=()))
        return readable(self.first_values("shared", written.shared, blank.whole))

    def lines(
        self, key: str, text: str | None, scope: Scope, after: Sequence[Formula] = (), read_later: str = ""
    ) -> Formula | None:
        check = self.check.at(key)
        found = check.formula(text, scope, result=False, after=after, reached=self.reached)
        read = words_in(read_later).union(map(fold, found.reads if found else ()))
        for name in sorted(found.sets if found else ()):
            if fold(name) in (*WORDS, *map(fold, self.cast.side_names)):
                check.report(f"{name} cannot be set. Use another name.")
            elif name in scope.given:
                check.warn(f"{shown(name)} is a rule or an input, so this change does not last. Use a name in shared.")
            elif name not in scope.state and fold(name) not in read:
                advice = f"Write me.{name}." if fold(name) in self.cast.state else hint(name, self.cast.shared)
                check.warn(f"{shown(name)} is no part of the state, and nothing reads it. {advice}".strip())
        return found

    def action(self, name: str, action: WrittenAction) -> ActionFormulas:
        own = self.at("actions").at(name)
        aiming = own.at("target")
        target = action.target
        among: Among | None = target and target.among  # type: ignore[assignment]
        when = own.without_dice("when", action.when, self.scope())
        actors = self.roles().passing(when, self.outer, "me") if when or not action.when else []
        own = replace(own, reached=bool(actors))
        targets = self._targets(among, actors) if among else None
        where = aiming.without_dice("where", target.where if target else None, self.scope(actors, targets))
        if targets is not None:
            passes = where or not (target and target.where)
            targets = self.roles(actors, targets).passing(where, self.outer, "target") if passes else []
        aimed = self.scope(actors, targets)
        way = "highest" if target and target.highest else "lowest"
        score = aiming.without_dice(way, getattr(target, way, None), aimed)
        before = own.lines("before", action.before, self.scope(actors), read_later=f"{action.do} {action.times}")
        if action.before and not before:
            own = replace(own, check=own.check.doubting(action.before))
        earlier = [before] if before else []
        times = own.check.at("times").formula(action.times, self.scope(actors), after=earlier, reached=own.reached)
        do = own.lines("do", action.do, aimed, earlier)
        every = bool(target and target.every)
        return ActionFormulas(name, when, action.free, among, where, score, way == "highest", every, before, times, do)

    def _targets(self, among: Among, actors: Sequence[int]) -> list[int]:
        cast = self.cast
        few = [me for _, side in itertools.groupby(actors, cast.side_of.__getitem__) for me in list(side)[:2]]
        return [other for other in range(len(cast.rows)) if any(cast.may_be(among, me, other) for me in few)]
