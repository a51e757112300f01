"""Giving something another name, and changing the places that name it, so that the study means what it did."""

import functools
import itertools
import re
import typing
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from probkit.app.model.reading import Games, Path, read
from probkit.app.model.values import with_value
from probkit.base import readers
from probkit.base.errors import InputError, shown
from probkit.base.readers import fold, split, takes
from probkit.base.records import Record, entries_of, facts_of
from probkit.notation.cursor import Cursor
from probkit.notation.parser import QUOTED
from probkit.notation.text import in_word, read_text
from probkit.study.editing import rename_keys
from probkit.study.games import built_in
from probkit.study.syntax import key_as_typed, parsed, value_in

_NO_FORMULAS = {"title", "about", "like", "after", "among", "lower_is_better", "even"}
_COLUMN_LISTS = ("lower_is_better", "even")
Form = Literal["name", "field", "word"]  # in a formula: goal, foe.hit and "undead"


class _Spot(NamedTuple):
    """A value in the study, which can be changed where it stands."""

    path: Path
    holder: Any
    key: str | int

    @property
    def value(self) -> Any:
        return self.holder[self.key]


def renamed(text: str, games: Games, path: Path, new: str) -> str:
    """``path`` leads to a key, or to a record's name. A data table's field is at ``(…, TABLE, 0, FIELD)``."""
    new = readers.text(new)
    data = parsed(text)
    old = value_in(data, path) if path[0] != "games" and path[-1] == "name" else path[-1]
    change = _Renaming(data, path, str(old or ""), new)
    change.follow()
    edited = change.written(text)
    after = read(edited, games)
    if not after.study and read(text, games).study:
        raise InputError(f"{shown(new)} cannot be its name: {after.mistakes[0].brief}")
    return edited


class _Renaming:
    def __init__(self, data: dict[str, Any], path: Path, old: str, new: str) -> None:
        self.data = data
        self.path = path
        self.old = fold(old)
        self.new = new
        self.word = re.sub(r"[\s-]+", "_", new)  # as a formula spells it
        self.game = path[:2] if path[0] == "games" else path[:1]
        self.keys: dict[Path, str] = {}
        self.changed: dict[str | int, list[str]] = {}  # the new values, by the key at the top of the study

    def follow(self) -> None:
        if self.path[0] != "games":
            return self._record() if self.path[-1] == "name" else self.keys.update({self.path: self.new})
        game = self.game
        match self.path[2:]:
            case ():
                self._table_name(0)
            case ("rules" | "data", _):
                self._name(game)
            case ("data", table, _):
                self._row(str(table))
            case ("data", table, 0, _):
                self._field(str(table))
            case (_, _):
                self._table_name(1)
            case ("encounters", _, "start", _):
                self._state()
            case (_, _, "inputs" | "start" | "shared" | "sides", _):
                self._name(self._family())
            case (_, _, "outcomes" | "show" | "figures", _):
                self._column()
            case (_, _, "choices", _):
                self.keys[self.path] = self.new
                self._in_formulas(self._formulas((*self.path[:4], "habit")), "name", "word")
            case _:
                self.keys[self.path] = self.word
        return None

    def written(self, text: str) -> str:
        for top, values in self.changed.items():
            text = with_value(text, (top,), value_in(self.data, (top,)), values)
        return rename_keys(text, self.keys)

    # What there is to rename.

    def _record(self) -> None:
        """A character, a scene or a target. Its game's records say which of their keys name such a one."""
        kind = str(self.path[-3])
        record = value_in(self.data, self.path[:-1])
        others = [value_in(one, ("name",)) for one in value_in(self.data, self.path[:-2]) if one is not record]
        if fold(self.new) in map(fold, others):
            raise InputError(f"there is a {shown(self.new)} already. Choose another name.")
        self._set(_Spot(self.path, record, key_as_typed(record, "name")), self.new)
        if self.old in map(fold, others):
            return
        sections = [takes(game.read_section).record for game in built_in() if game.name == self.path[0]]
        facts = [(key, fact) for section in sections for key, fact in _facts_under(section)]
        for spot in self._spots(self.game):
            if any(key == spot.path[-1] and fact.get("names") == kind for key, fact in facts):
                self._in_list(spot)
            if any(key == spot.path[-2] and fact.get("keyed_by") == kind for key, fact in facts):
                self._as_key(spot, self.new)
        for spot in self._in_targets("where"):
            if spot.path[3:] == (kind.removesuffix("s"),):
                self._in_list(spot)

    def _name(self, scope: Path) -> None:
        """A rule, a data table, an input, a side or a part of the state."""
        is_side = self.path[-2] == "sides"
        self._in_formulas(self._formulas(scope), "name")
        if is_side:
            self._in_formulas(self._formulas(scope), "word")
        for spot in self._spots(scope):
            if spot.path[len(scope) :][-2:-1] == self.path[-2:-1] and len(spot.path) == len(self.path):
                self._as_key(spot, self.word)
            elif spot.path[4:5] == ("sides",) and isinstance(spot.key, str) and len(spot.path) == 7:
                self._as_member_key(spot)
        for spot in self._in_targets("where", scope):
            if self.path[-2] == "inputs" and len(spot.path) == 4:
                self._as_key(spot, self.word)
            elif is_side and spot.path[3:] == ("side",):
                self._in_list(spot)

    def _as_member_key(self, spot: _Spot) -> None:
        """A side's member may go by an input, or by its data table and row."""
        first, dot, rest = str(spot.key).partition(".")
        if fold(first) == self.old and self.path[-2] == ("data" if dot else "inputs"):
            self.keys[spot.path] = self.word + dot + rest

    def _state(self) -> None:
        """A member's own state. In ``start``, a field of the same name is meant."""
        scope = self._family()
        formulas = [spot for spot in self._formulas(scope) if spot.path[4] != "start"]
        if self.old not in self._fields():
            formulas += self._formulas((*self.game, "define"))
        self._in_formulas(formulas, "field", "word")
        for spot in self._spots(scope):
            if spot.path[4:-1] == ("start",):
                self._as_key(spot, self.word)
        for spot in self._in_targets("column", scope):
            self._as_value(spot, f"mean_{self.old}", f"mean_{self.word}")

    def _row(self, table: str) -> None:
        tables = value_in(self.data, (*self.game, "data"))
        is_shared = sum(value_in(rows, (self.old,)) is not None for rows in tables.values()) > 1
        self.keys[self.path] = self.new
        for spot in self._spots(self.game):
            if spot.path[4:5] == ("sides",) and len(spot.path) == 7:
                for lead in [f"{table}."] if is_shared else [f"{table}.", ""]:
                    if isinstance(spot.key, int):
                        self._as_value(spot, lead + self.old, lead + self.new)
                    elif fold(spot.key) == fold(lead + self.old):
                        self.keys[spot.path] = lead + self.new
            elif spot.path[4:5] == ("inputs",):
                self._as_value(spot, f"{table}.{self.old}", f"{table}.{self.new}")
        formulas = [spot for spot in self._formulas(self.game) if fold(spot.value) != fold(f"{table}.{self.new}")]
        if not is_shared:
            self._words(formulas, self.new)
            for spot in self._in_targets("where"):
                if len(spot.path) == 4:
                    self._in_list(spot)
        for spot in formulas:
            self._set(spot, self._with_row_of(table, spot.value))
        if is_shared and (self.old in self._used(formulas, "word") or self._cells_with(self.old)):
            raise InputError("two data tables have a row of this name, so rename it and its uses in the text.")

    def _with_row_of(self, table: str, formula: str) -> str:
        """The formula with the row's new name wherever it is picked, as in ``arms.Axe`` or ``arms["Axe"]``."""
        quoted = _quoted(self.new)
        as_field = f".{self.word}" if all(map(in_word, self.word)) else f"[{quoted}]"
        for owner, row in reversed(list(itertools.pairwise(_words_of(formula)))):
            is_picked = (row.form, formula[owner.end : row.start].strip()) in (("field", ""), ("word", "["))
            if is_picked and (owner.form, owner.folded, row.folded) == ("name", table, self.old):
                formula = formula[: row.start] + (as_field if row.form == "field" else quoted) + formula[row.end :]
        return formula

    def _field(self, table: str) -> None:
        """A formula that reads a field may read it in any data table. So then it is renamed in all that have it."""
        formulas = self._formulas(self.game)
        states = [spot for spot in self._spots((*self.game, "encounters")) if spot.path[4:] == ("start", self.old)]
        if states:  # the state hides the field, except where the state begins
            formulas = [one for one in formulas if one.path[2] in ("rolls", "processes") or one.path[4:5] == ("start",)]
        is_read = self.old in self._used(formulas, "field") | self._used(formulas, "word") or self._cells_with(self.old)
        self._in_formulas(formulas, "field")
        self._words(formulas, self.word)
        for spot in self._spots((*self.game, "data") if is_read else (*self.game, "data", table)):
            if len(spot.path) == len(self.path):
                self._as_key(spot, self.word)
        if is_read and fold(self.new) in self._fields() - {self.old}:
            raise InputError(f"there is a field {shown(self.word)} already. Choose another name.")

    def _column(self) -> None:
        table = self._family()
        for spot in self._spots(table):
            if spot.path[4:-1] == self.path[4:-1]:
                self._as_key(spot, self.word)
        lists = [spot for spot in self._spots(table) if spot.path[4:] and spot.path[4] in _COLUMN_LISTS]
        figures = [spot for spot in self._formulas(table) if spot.path[4] == "figures"]
        for ending in ("", "_or_better"):
            for spot in [*figures, *lists]:
                if isinstance(spot.value, str):
                    self._set(spot, _respelt(spot.value, "name", self.old + ending, self.word + ending))
            for spot in self._in_targets("column", table):
                self._as_value(spot, self.old + ending, self.word + ending)

    def _table_name(self, part: int) -> None:
        """A game, which is the first part of its tables' names and of its findings' ids, or a table: the second."""
        self.keys[self.path] = self.word
        names = self.path[1:4:2]
        for spot in self._spots(()):
            if spot.path[:2] == self.game and spot.path[4:] in (("like",), ("after",)) and part:
                self._as_value(spot, self.old, self.word)
            elif spot.path[0] != "games" and isinstance(spot.value, str) and {"intended", "id", "table"} & {*spot.path}:
                gap = " " if "table" in spot.path else "."
                lead = gap.join(map(str, names))
                end = spot.value[len(lead) :]
                if fold(spot.value[: len(lead)]) == fold(lead) and end[:1] in ("", gap):
                    self._set(spot, gap.join([*map(str, names[:part]), self.word]) + end)

    # Where to look.

    def _spots(self, path: Path) -> list[_Spot]:
        """The value at the path, and all inside it."""
        holder = value_in(self.data, path[:-1])
        inside = list(_spots_in(value_in(self.data, path), path))
        if not path or not isinstance(holder, dict) or value_in(holder, path[-1:]) is None:
            return inside
        return [_Spot(path, holder, key_as_typed(holder, str(path[-1]))), *inside][len(path) == 1 :]

    def _family(self) -> Path:
        """The table that it lies in. Encounters take keys from each other, and so go together."""
        return self.path[:3] if self.path[2] == "encounters" else self.path[:4]

    def _formulas(self, scope: Path) -> list[_Spot]:
        """With the cells of the fields that are read, since those may hold formulas. Other cells may be prose."""
        texts = [spot for spot in self._spots(scope) if isinstance(spot.value, str)]
        cells = [spot for spot in texts if spot.path[2] == "data"]
        formulas = [spot for spot in texts if spot.path[2] != "data" and not _is_no_formula(spot.path, self.path)]
        fields = self._used(formulas, "field")
        words = self._used(formulas, "word")
        return formulas + [spot for spot in cells if spot.path[-1] in fields and fold(spot.value) not in words]

    def _fields(self) -> set[str | int]:
        return {spot.path[5] for spot in self._spots((*self.game, "data")) if len(spot.path) == 6}

    def _cells_with(self, word: str) -> list[_Spot]:
        """Those that hold just this word, in a field that a formula reads."""
        fields = self._used(self._formulas(self.game), "field")
        cells = (spot for spot in self._spots((*self.game, "data")) if spot.path[5:] and spot.path[5] in fields)
        return [spot for spot in cells if isinstance(spot.value, str) and fold(spot.value) == word]

    def _in_targets(self, key: str, scope: Path = ()) -> list[_Spot]:
        """Under this key of the targets on the game's tables, or on those in ``scope``."""
        tables = scope[3:] or (value_in(self.data, scope) if scope[2:] else ())
        names = {fold(f"{self.game[-1]} {table}") for table in tables}

        def is_on_it(position: str | int) -> bool:
            table = fold(value_in(self.data, ("targets", position, "table")))
            return table in names if names else table.startswith(f"{self.game[-1]}_")

        return [spot for spot in self._spots(("targets",)) if spot.path[2:3] == (key,) and is_on_it(spot.path[1])]

    # The changes.

    def _used(self, formulas: list[_Spot], form: Form) -> set[str]:
        return {word.folded for spot in formulas for word in _words_of(spot.value) if word.form == form}

    def _in_formulas(self, formulas: list[_Spot], *forms: Form) -> None:
        for form in forms:
            self._refuse_a_clash(self._used(formulas, form))
            for spot in formulas:
                self._set(spot, _respelt(spot.value, form, self.old, self.word))

    def _words(self, formulas: list[_Spot], new: str) -> None:
        """Words in quotes and in cells change together, so that they compare as they did."""
        cells = self._cells_with(self.old)
        in_cells = {self.old if cells else "", fold(new) if self._cells_with(fold(new)) else ""}
        self._refuse_a_clash(self._used(formulas, "word") | in_cells)
        for spot in formulas:
            self._set(spot, _respelt(spot.value, "word", self.old, new))
        for spot in cells:
            self._set(spot, new)

    def _refuse_a_clash(self, used: set[str]) -> None:
        if self.old != fold(self.new) and {self.old, fold(self.new)} <= used:
            raise InputError(f"the formulas use {shown(self.new)} for something else. Choose another name.")

    def _as_key(self, spot: _Spot, new: str) -> None:
        if spot.path[-1] == self.old:
            self.keys[spot.path] = new

    def _as_value(self, spot: _Spot, old: str, new: str) -> None:
        if isinstance(spot.value, str) and fold(spot.value) == fold(old):
            self._set(spot, new)

    def _in_list(self, spot: _Spot) -> None:
        """One name, a list of them, or several in one text."""
        if isinstance(spot.value, list):
            for item in _spots_in(spot.value, spot.path):
                self._as_value(item, self.old, self.new)
        elif isinstance(spot.value, str) and fold(spot.value) != self.old and self.old in map(fold, split(spot.value)):
            self._set(spot, ", ".join(self.new if fold(one) == self.old else one for one in split(spot.value)))
        else:
            self._as_value(spot, self.old, self.new)

    def _set(self, spot: _Spot, value: str) -> None:
        if value_in(spot.holder, spot.path[-1:]) != value:
            spot.holder[spot.key] = value
            self.changed.setdefault(spot.path[0], []).append(value)


def _is_no_formula(path: Path, renamed_path: Path) -> bool:
    """A side lists rows and inputs, so of its names only those of inputs and data tables are as in a formula."""
    if path[4:5] == ("sides",) and isinstance(path[-1], int):
        return renamed_path[-2] not in ("inputs", "data")
    return bool(_NO_FORMULAS & {*path[2:3], *path[4:5], *path[7:8]})


def _spots_in(value: object, path: Path) -> Iterator[_Spot]:
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        spot = _Spot((*path, key if isinstance(key, int) else fold(key)), value, key)
        yield spot
        yield from _spots_in(spot.value, spot.path)


def _facts_under(kind: Any) -> Iterator[tuple[str, Any]]:
    """Each key of a record and of the records inside it, with what is declared of it."""
    for inner in typing.get_args(kind):
        yield from _facts_under(inner)
    if isinstance(kind, type) and issubclass(kind, Record):
        for key in entries_of(kind):
            yield key, facts_of(kind, key)
            yield from _facts_under(kind.__dataclass_fields__[key].type)


def _quoted(word: str) -> str:
    return f"'{word}'" if '"' in word else f'"{word}"'


class _Word(NamedTuple):
    """As it stands in a formula: a field with its dot, and a word with its quotes."""

    form: Form
    folded: str
    start: int
    end: int


@functools.lru_cache(maxsize=1024)
def _words_of(formula: str) -> list[_Word]:
    """As the parser sees them. Its tree would not do, since the formula need not be valid."""
    cursor = Cursor(read_text(formula))
    words = []
    while not cursor.sees(r"\Z", over_lines=True):
        start = cursor.skip(over_lines=True)
        if cursor.take(QUOTED):
            quoted = cursor.place(start)
            words.append(_Word("word", fold(quoted.typed[1:-1]), *quoted.typed_span))
            continue
        is_field = cursor.take(r"\.(?=\w)")
        if not cursor.word():
            cursor.take(r"\.\.|.")
            continue
        cursor.at += len(cursor.word())
        place = cursor.place(start)
        words.append(_Word("field" if is_field else "name", fold(place.typed.removeprefix(".")), *place.typed_span))
    return words


def _respelt(formula: str, form: Form, old: str, new: str) -> str:
    spelling = {"name": new, "field": f".{new}", "word": _quoted(new)}[form]
    for word in reversed(_words_of(formula)):
        if (word.form, word.folded) == (form, old):
            formula = formula[: word.start] + spelling + formula[word.end :]
    return formula
