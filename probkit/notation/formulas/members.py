"""What the formulas of an encounter read besides: ``me``, ``target``, the sides, and the shared state.

One program serves all members. Who ``me`` and ``target`` are is an input, and so is each part of their state.
"""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from probkit.base.data import DataRow
from probkit.base.errors import hint, listed, shown
from probkit.base.readers import fold
from probkit.engine.processes import sides
from probkit.engine.processes.encounters import THIS_ROUND
from probkit.engine.processes.sides import AMONG, ME, TARGET, Among, Sides
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.steps import CALCULATIONS, ancestors
from probkit.notation.formulas.running import Formula, translator_for
from probkit.notation.formulas.things import PossibleRows, PossibleWords, SideNames
from probkit.notation.formulas.translate import Translator
from probkit.notation.formulas.values import Names, Scope, Thing, Value
from probkit.notation.tree import Form

ROLES = {"me": ME, "target": TARGET}  # and their columns
ROUND = "this_round"
WORDS = (*ROLES, *AMONG, ROUND)
OWN_WORDS = ("name", "side")


def shared_column(name: str) -> str:
    return f"(shared) {fold(name)}"


@dataclass(frozen=True)
class Cast:
    """Who takes part in an encounter, and the names of its state."""

    sides: Sides
    side_names: tuple[str, ...]
    rows: tuple[DataRow, ...]  # of each member
    state: tuple[str, ...] = ()  # folded
    shared: tuple[str, ...] = ()
    out: Formula | None = None

    @property
    def side_of(self) -> list[int]:
        return self.sides.side_of

    def may_be(self, among: Among, me: int, other: int) -> bool:
        """Whether the word can stand for the other member in my turn, if they are in or out as it asks."""
        same_side = self.side_of[me] == self.side_of[other]
        return not same_side if among == "enemies" else same_side and (among != "others" or me != other)


@dataclass(eq=False)
class Roles:
    """The place of a formula in its encounter, as far as its members and sides need to know."""

    cast: Cast
    who: Mapping[str, Collection[int]] = field(default_factory=dict)  # the members that each role can be here
    apart: bool = True  # the target is never me
    part: int = 0  # of the script that is being translated. It tells the inputs of one part from those of the next.
    firsts: Mapping[str, int] = field(default_factory=dict)  # the steps of the state as this part begins

    @property
    def columns(self) -> dict[str, str]:
        """For each name of the state that a formula reads here, its column."""
        cast = self.cast
        own = {f"{role}.{name}": cast.sides.state(ROLES[role], name) for role in self.who for name in cast.state}
        return {**own, **{name: shared_column(name) for name in cast.shared}, ROUND: THIS_ROUND}

    def scope(self, outer: Scope, with_sides: bool = True) -> Scope:
        things: dict[str, Thing] = {role: _Role(self, role) for role in self.who}
        if with_sides:
            things |= {name: _Side(self, side) for side, name in enumerate(self.cast.side_names)}
            things |= {word: _Side(self, word) for word in AMONG if "me" in self.who}
        hidden = set(map(fold, things))  # a side may have the name of a data table
        given = {f"{name}." if fold(name) in hidden else name: value for name, value in outer.given.items()}
        return replace(outer, given={**given, **things}, state=tuple(self.columns))

    def input(self, translator: Translator, column: str) -> int:
        return translator.builder.add("input", detail=(self.part, column))

    def has_changed(self, translator: Translator, name: str) -> bool:
        return name in self.firsts and translator.stored(name).at != self.firsts[name]

    def passing(self, test: Formula | None, outer: Scope, role: str) -> list[int]:
        """The members of a role for whom the test is not false whatever happens."""
        if test is None:
            return list(self.who[role])
        translator = translator_for(self.scope(outer), checking=True)
        holds = translator.as_number(translator.result(test.form, translator.top), test.form).at
        return [member for member in self.who[role] if self.may_hold(translator, holds, role, member)]

    def may_hold(self, translator: Translator, test: int, role: str, member: int) -> bool:
        steps = translator.builder.steps
        builder = Builder()
        moved: dict[int, int] = {}
        for at in ancestors(steps, [test]):
            kind, args, detail = steps[at]
            if kind == "input" and detail == (self.part, ROLES[role]):
                moved[at] = builder.number(member)
            elif kind == "number" or kind in CALCULATIONS:
                moved[at] = builder.add(kind, *(moved[arg] for arg in args), detail=detail)
            else:
                moved[at] = builder.add("input", detail=at)
        return builder.known(moved[test]) != 0


@dataclass(frozen=True, eq=False)
class _Member(Thing):
    roles: Roles

    what = "a member"

    def identity(self, translator: Translator) -> int:
        raise NotImplementedError

    def state(self, translator: Translator, name: str) -> Value:
        raise NotImplementedError

    def readers(self, translator: Translator, lacking: Sequence[int]) -> list[int]:
        """Those of some members that this can be, where the current piece counts."""
        return []

    def words(self, translator: Translator) -> PossibleWords | None:
        return PossibleRows(self.roles.cast.rows, self.identity(translator)).words(translator)

    def as_dice(self, translator: Translator, value: Value, form: Form) -> Value:
        example = next(iter(self.roles.cast.state), "health")
        raise form.place.error(
            f"this is a member, and no number. Read a part of it, as in {form.place.typed}.{example}."
        )

    def field(self, translator: Translator, name: str, form: Form) -> Value:
        cast = self.roles.cast
        if translator.is_in_field:
            raise form.place.error("a field sees rules and definitions, and no member. Add that part where it is read.")
        if name in cast.state:
            return self.state(translator, name)
        who = self.identity(translator)
        if name == "side":
            return SideNames(cast.side_names, translator.builder.lookup(who, cast.side_of)).value(translator)
        if translator.checking and name != "name" and form.kind == "field":
            self._check_field(translator, name, form)
        return PossibleRows(cast.rows, who).field(translator, name, form)

    def _check_field(self, translator: Translator, name: str, form: Form) -> None:
        """Find a field that a member lacks before any dice are rolled."""
        cast = self.roles.cast
        tables = [translator.tables[row.table] for row in cast.rows]
        lacking = [at for at, row in enumerate(cast.rows) if tables[at].get_field(row.name, name) is None]
        if len(lacking) == len(cast.rows):
            fields = [own for table in {table.name: table for table in tables}.values() for own in table.field_names()]
            known = list(dict.fromkeys([*cast.state, *OWN_WORDS, *fields]))
            if name not in known:
                advice = hint(name, known) or "A value that changes needs its first value in start. "
                raise form.place.error(f"no member has {shown(name)}. {advice}Known here: {listed(known)}.")
        rows = list(dict.fromkeys(cast.rows[member] for member in self.readers(translator, lacking)))
        if rows:
            names = listed((shown(row.name) for row in rows if row.table == rows[0].table), 5)
            raise form.place.error(
                f"{rows[0].table}: there is no field {name} in {names}. Give it one, or add {name} to a row called "
                "default."
            )


@dataclass(frozen=True, eq=False)
class _Role(_Member):
    """``me`` or ``target``."""

    role: str

    def identity(self, translator: Translator) -> int:
        return self.roles.input(translator, ROLES[self.role])

    def state(self, translator: Translator, name: str) -> Value:
        return translator.stored(f"{self.role}.{name}")

    def readers(self, translator: Translator, lacking: Sequence[int]) -> list[int]:
        possible = set(self.roles.who[self.role]).intersection(lacking)
        return [one for one in sorted(possible) if self.roles.may_hold(translator, translator.guard, self.role, one)]

    def set_field(self, translator: Translator, name: str, value: Value, when: int, form: Form) -> None:
        roles = self.roles
        if name not in roles.cast.state:
            raise form.place.error(
                f"{name} is no part of the state, and a field cannot change. {hint(name, roles.cast.state)}To let it "
                f'change, add it to start, as in {name} = "me.{name}".'
            )
        translator.store(f"{self.role}.{name}", value.at, when)
        if not roles.apart:
            same = translator.builder.add("==", *(roles.input(translator, column) for column in ROLES.values()))
            [other] = ROLES.keys() - {self.role}
            translator.store(f"{other}.{name}", value.at, translator.both(when, same))


@dataclass(frozen=True, eq=False)
class _Listed(_Member):
    """One member of a side. Where they are ``me`` or ``target``, their state is as the lines so far have left it."""

    member: int

    def identity(self, translator: Translator) -> int:
        return translator.builder.number(self.member)

    def state(self, translator: Translator, name: str) -> Value:
        roles = self.roles
        builder = translator.builder
        at = roles.input(translator, sides.line(roles.cast.sides.column(name), self.member))
        for role in roles.who:
            if roles.has_changed(translator, f"{role}.{name}"):
                is_role = builder.add("==", roles.input(translator, ROLES[role]), self.identity(translator))
                at = builder.add("if", is_role, builder.as_number(translator.stored(f"{role}.{name}").at), at)
        return Value(at, stored=True)

    def is_in(self, translator: Translator) -> int:
        cast = self.roles.cast
        if not cast.out or not _may_be_out_anew(self.roles, translator):
            return self.roles.input(translator, sides.line(cast.sides.standing, self.member))
        visible = {fold(name): translator.stored(name) for name in (*cast.shared, ROUND)}
        names = Names({**visible, "me": self.value(translator)}, {}, translator.scope.definitions, in_brackets=True)
        is_out = translator.as_number(translator.result(cast.out.form, names), cast.out.form)
        return translator.builder.add("not", is_out.at)


def _may_be_out_anew(roles: Roles, translator: Translator) -> bool:
    """Whether the lines so far have changed anything that ``out`` reads."""
    read = roles.cast.out.reads if roles.cast.out else ()
    return any(roles.has_changed(translator, own) for name in read for own in (name, name.replace("me.", "target.", 1)))


@dataclass(frozen=True, eq=False)
class _AnyOf(_Member):
    """While a formula is checked, one member stands for a whole side."""

    members: Collection[int]

    def identity(self, translator: Translator) -> int:
        return translator.anything().at

    def state(self, translator: Translator, name: str) -> Value:
        return Value(translator.anything().at)

    def readers(self, translator: Translator, lacking: Sequence[int]) -> list[int]:
        return sorted(set(self.members).intersection(lacking))


@dataclass(frozen=True, eq=False)
class _Side(Thing):
    """Those of a side who are in; or those whom ``enemies`` and the like stand for."""

    roles: Roles
    which: Among | int

    what = "a group of members"

    def as_dice(self, translator: Translator, value: Value, form: Form) -> Value:
        name = form.place.typed
        example = next(iter(self.roles.cast.state), "health")
        raise form.place.error(
            f"{name} stands for several members. For their number write count({name}), and for their values "
            f"{name}.{example}, as in lowest({name}.{example})."
        )

    def set_field(self, translator: Translator, name: str, value: Value, when: int, form: Form) -> None:
        raise form.place.error(
            'a line cannot change a whole group. Use an action with target = { among = "…", every = true }, or '
            f"set me.{name} in turn_start."
        )

    def count(self, translator: Translator) -> int:
        builder = translator.builder
        if not _may_be_out_anew(self.roles, translator):
            return self.roles.input(translator, sides.count(self.roles.cast.sides.among(self.which)))
        belonging = (self._holds(translator, member) for member in self._members())
        return functools.reduce(functools.partial(builder.add, "+"), belonging, builder.number(0))

    def field(self, translator: Translator, name: str, form: Form) -> Value:
        """A pool of their values."""
        builder = translator.builder
        values = []
        for member in self._members()[:2] if translator.checking else self._members():
            one = _AnyOf(self.roles, self._members()) if translator.checking else _Listed(self.roles, member)
            holds = self._holds(translator, member)
            with translator.under(holds):
                value = one.field(translator, name, form)
                if value.thing and (value.thing.words(translator) and not value.thing.is_number):
                    raise form.place.error(
                        f"a pool holds numbers, and {name} is a word. Give the rows a field that is true or false, "
                        f"and add those up, as in total({form.parts[0].place.typed}.undead)."
                    )
                number = builder.add("one", translator.as_number(value, form).at)
            values.append(builder.add("either", holds, number, builder.add("pool")))
        return Value(builder.add("pool", *values), several=True)

    def _members(self) -> Sequence[int]:
        """All who can belong to it."""
        cast = self.roles.cast
        which = self.which
        if isinstance(which, int):
            return cast.sides.spans[which]
        actors = {cast.side_of[me] for me in self.roles.who["me"]}
        near = {side for side in cast.side_of if (actors - {side} if which == "enemies" else side in actors)}
        return [member for member, side in enumerate(cast.side_of) if side in near]

    def _holds(self, translator: Translator, member: int) -> int:
        cast = self.roles.cast
        builder = translator.builder
        is_in = _Listed(self.roles, member).is_in(translator)
        if isinstance(self.which, int):
            return is_in
        by_me = [cast.may_be(self.which, me, member) for me in range(len(cast.rows))]
        belongs = builder.lookup(self.roles.input(translator, ME), by_me)
        return builder.add("and", belongs, builder.add("not", is_in) if self.which == "fallen" else is_in)
