"""What a formula can hold besides numbers and dice: data tables, their rows and fields, and words.

Which row or word it is may depend on the dice. So each lists all that it may be, with a step that gives the position.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from probkit.base.data import DataRow, DataTable, Field
from probkit.base.errors import InputError, hint, shown, unknown
from probkit.base.readers import fold
from probkit.notation.formulas.values import Names, Thing, Value
from probkit.notation.tree import Form

if TYPE_CHECKING:
    from probkit.notation.formulas.translate import Translator


@dataclass(frozen=True, eq=False)
class PossibleWords(Thing):
    options: tuple[str, ...]
    which: int
    cells: "FieldCells | None" = None  # that hold them

    what = "a word"

    def words(self, translator: "Translator") -> "PossibleWords":
        return self

    def source(self, position: int) -> str:
        """What a message about one of them begins with."""
        return _cell(self.cells.rows.options[position], self.cells.name) if self.cells else ""


class RowNames(PossibleWords):
    pass


class SideNames(PossibleWords):
    """Its options are all the sides of an encounter."""

    def as_dice(self, translator: "Translator", value: Value, form: Form) -> Value:
        raise form.place.error(
            f'this is a word. Compare it with one in quotes: {form.place.typed} == "{self.options[0]}".'
        )


@dataclass(frozen=True, eq=False)
class Quoted(PossibleWords):
    """A word as it stands in a formula. In a habit, it may name a choice."""

    form: Form | None = None

    def as_dice(self, translator: "Translator", value: Value, form: Form) -> Value:
        scope = translator.scope
        [word] = self.options
        place = (self.form or form).place
        choice = translator.choice(fold(word))
        if choice:
            return choice
        if fold(word) in scope.hints:
            raise place.error(f"a word in quotes is no value. {scope.hints[fold(word)]}")
        if scope.choices:
            raise place.error(unknown("choice", word, scope.choices))
        if translator.tables:
            raise place.error(
                'a word in quotes is no number. It names a row, as in weapons["Heavy gun"], or is compared with a '
                'field that holds text, as in foe.kind == "undead".'
            )
        raise place.error('a word in quotes belongs on a face, or in count(dice, "hit"). Results are numbers.')


@dataclass(frozen=True, eq=False)
class WholeTable(Thing):
    table: DataTable

    what = "a data table"

    def as_dice(self, translator: "Translator", value: Value, form: Form) -> Value:
        table = self.table
        example = f'{table.name}["{table.listed[0]}"].{next(iter(table.field_names()), "cost")}'
        raise form.place.error(f"this is a whole data table, and no number. Read a field of a row, as in {example}.")

    def field(self, translator: "Translator", name: str, form: Form) -> Value:
        typed = form.place.typed.rpartition(".")[2]
        if not self.table.has_row(typed) and self.table.column(name):
            raise form.place.error(
                f'{typed} is a field, so say of which row: {self.table.name}["{self.table.listed[0]}"].{typed}. For '
                f'each row in turn, write inputs = {{ row = "{self.table.name}" }}, and read row.{typed}.'
            )
        if not self.table.has_row(typed):
            raise form.place.error(_no_row(self.table, typed))
        return self._rows(translator, [self.table.row_named(typed)], translator.builder.number(0))

    def entry(self, translator: "Translator", key: Value, form: Form) -> Value:
        """A row by its name. A number picks one too, and so does a field that holds dice and names no row."""
        builder = translator.builder
        words = key.thing.words(translator) if key.thing else None
        if not words:
            return self._numbered(translator, key, form)
        if isinstance(words, Quoted) and not self.table.has_row(words.options[0]):
            raise form.parts[1].place.error(_no_row(self.table, words.options[0]))
        rows = [self.table.row_named(word) if self.table.has_row(word) else None for word in words.options]
        named = self._rows(
            translator, [row or next(filter(None, rows), self.table.listed[0]) for row in rows], words.which
        )
        nameless = builder.lookup(words.which, [row is None for row in rows])
        if not words.cells or not self.table.numbered:
            problems = functools.partial(_unknown_row, self.table, words)
            translator.check(nameless, form.parts[1].place, problems, words.which)
        elif builder.known(nameless) != 0:
            with translator.under(nameless):
                return translator.chosen([Value(nameless)], [self._numbered(translator, key, form), named])
        return named

    def _numbered(self, translator: "Translator", key: Value, form: Form) -> Value:
        builder = translator.builder
        place = form.parts[1].place
        number = translator.as_number(key, form.parts[1]).at
        if not self.table.numbered:
            raise place.error(_no_number(self.table, 0))
        spans = [span for span, _ in self.table.numbered]
        ends = [end for span in spans for end in (span.start, span.stop)]
        in_no_row = builder.lookup(number, [True, False] * len(spans) + [True], ends)
        translator.check(in_no_row, place, functools.partial(_no_number, self.table), number)
        which = builder.lookup(number, range(len(spans)), ends[2::2])
        return self._rows(translator, [row for _, row in self.table.numbered], which)

    def _rows(self, translator: "Translator", names: Sequence[str], which: int) -> Value:
        return (
            PossibleRows(tuple(DataRow(self.table.name, name) for name in names), which)
            .narrowed(translator)
            .value(translator)
        )


@dataclass(frozen=True, eq=False)
class PossibleRows(Thing):
    options: tuple[DataRow, ...]
    which: int
    input: str = ""  # that holds it, where one program serves several rows of a table

    what = "a row of data"

    def narrowed(self, translator: "Translator") -> "PossibleRows":
        """Just the one row, where no die decides it."""
        position = translator.builder.known(self.which)
        if position is None:
            return self
        return replace(self, options=self.options[position : position + 1], which=translator.builder.number(0))

    def words(self, translator: "Translator") -> PossibleWords:
        return RowNames(tuple(row.name for row in self.options), self.which)

    def as_dice(self, translator: "Translator", value: Value, form: Form) -> Value:
        table = translator.tables[self.options[0].table]
        name = form.place.typed
        advice = f"Read a field, as in {name}.{next(iter(table.field_names()), 'cost')}."
        if table.numbered and form.kind == "name":
            numbers = f"{table.numbered[0][0][0]}..{table.numbered[-1][0][-1]}"
            advice += f' For its number, write the input as {name} = "{numbers}", and the row as {table.name}[{name}].'
        raise form.place.error(f"this is a row of data, and no number. {advice}")

    def set_field(self, translator: "Translator", name: str, value: Value, when: int, form: Form) -> None:
        raise _unchangeable(form)

    def field(self, translator: "Translator", name: str, form: Form) -> Value:
        if name == "name":
            return self.words(translator).value(translator)
        rows = self.narrowed(translator)
        tables = [translator.tables[row.table] for row in rows.options]
        cells = tuple(table.get_field(row.name, name) for table, row in zip(tables, rows.options, strict=True))
        problems = functools.partial(_no_field, tuple(tables), rows.options, name)
        distinct = {table.name: table for table in tables}.values()
        if translator.builder.known(translator.guard) != 0:
            read = [(self.input, name)] if self.input else [(row.table, row.name, name) for row in rows.options]
            translator.scope.seen.update(read)
            if form.kind == "field" and not any(table.column(name) for table in distinct):
                raise form.place.error(problems(0))
        missing = translator.builder.lookup(rows.which, [cell is None for cell in cells])
        translator.check(missing, form.place, problems, rows.which)
        if set(cells) == {None}:
            return translator.anything()  # it is refused wherever it counts
        number, faults = _as_formulas(translator, rows, name, cells)
        words = frozenset().union(*(table.words(name) for table in distinct))
        if not words and not any(faults):
            return number
        return number._replace(thing=FieldCells(rows, name, cells, number, faults, words))


def one_of_rows(translator: "Translator", tests: Sequence[Value], choices: Sequence[PossibleRows]) -> Value:
    """The row of the first test that holds, or else the last. Kept apart, they would double in each pass of a loop."""
    options = tuple(dict.fromkeys(row for rows in choices for row in rows.options))
    position_of = {row: position for position, row in enumerate(options)}
    positions = [
        Value(translator.builder.lookup(rows.which, [position_of[row] for row in rows.options])) for rows in choices
    ]
    return PossibleRows(options, translator.chosen(tests, positions).at).narrowed(translator).value(translator)


@dataclass(frozen=True, eq=False)
class FieldCells(Thing):
    """A field that holds text or a decimal in some row. What it means depends on how it is used."""

    rows: PossibleRows
    name: str
    cells: tuple[Field | None, ...]
    number: Value  # as a formula, rolled when the field was read
    faults: tuple[str, ...]  # why each cell cannot serve as that, if it cannot
    known_words: frozenset[str]  # in all rows of the table

    what = "a field"

    @property
    def is_number(self) -> bool:
        return not any(self.faults) and (not self.number.thing or self.number.thing.is_number)

    def words(self, translator: "Translator") -> PossibleWords:
        return PossibleWords(tuple(str(cell) for cell in self.cells), self.rows.which, self)

    def is_text(self, translator: "Translator") -> int:
        return translator.builder.lookup(self.rows.which, [isinstance(cell, str) for cell in self.cells])

    def as_dice(self, translator: "Translator", value: Value, form: Form) -> Value:
        self._check(translator, form)
        translator.note_rolled_field(form, self.known_words)
        for row, cell in zip(self.rows.options, self.cells, strict=True):
            if isinstance(cell, str):
                translator.warn_of_text(cell, _cell(row, self.name))
        return translator.plain(self.number, form)

    def field(self, translator: "Translator", name: str, form: Form) -> Value:
        """Text such as weapons.Rifle is a formula that gives a row."""
        owner = form.parts[0]
        if all(self.faults) and translator.builder.known(translator.guard) != 0:
            word = str(self.cells[0])
            table = next((own.name for own in translator.tables.values() if own.has_row(word)), "TABLE")
            raise owner.place.error(
                f"{_cell(self.rows.options[0], self.name)}{shown(self.cells[0])} has no fields. For the row of that "
                f"name, write {table}[{owner.place.typed}]."
            )
        self._check(translator, owner)
        return translator.anything() if all(self.faults) else _read(translator, self.number, name, form)

    def _check(self, translator: "Translator", form: Form) -> None:
        faulty = translator.builder.lookup(self.rows.which, list(map(bool, self.faults)))
        translator.check(faulty, form.place, self.faults.__getitem__, self.rows.which)


def _as_formulas(
    translator: "Translator", rows: PossibleRows, name: str, cells: Sequence[Field | None]
) -> tuple[Value, tuple[str, ...]]:
    """What the cells give as numbers or dice, and why each cannot serve as that."""
    builder = translator.builder
    faults = []
    first_with: dict[str, DataRow] = {}
    for row, cell in zip(rows.options, cells, strict=True):
        fault = ""
        problem = translator.fault_of(cell) if isinstance(cell, str) else ""
        if isinstance(cell, float):
            fault = (
                f"{cell} is a decimal, and those serve only in figures. Give it in whole points, or as a percentage."
            )
        elif problem:
            fault = f"{shown(cell)} serves here as a number or dice, and cannot be read so: {problem}"
        elif isinstance(cell, str):
            first_with.setdefault(cell, row)
        faults.append(fault and _cell(row, name) + fault)
    numbers = [cell for cell in cells if isinstance(cell, int)]
    value = None
    if numbers or not first_with:
        filled = [cell if isinstance(cell, int) else next(iter(numbers), 0) for cell in cells]
        value = Value(builder.lookup(rows.which, filled), test={type(cell) for cell in numbers} == {bool})
    positions: dict[object, int] = {text: position for position, text in enumerate(first_with)}
    which_text = builder.lookup(rows.which, [positions.get(cell, -1) for cell in cells])
    for text, row in first_with.items():
        holds_it = builder.add("==", which_text, builder.number(positions[text]))
        with translator.under(holds_it):
            rolled = translator.text_of_field(text, _cell(row, name))
        value = translator.chosen([Value(holds_it)], [rolled, value]) if value else rolled
    assert value
    return value._replace(rule=""), tuple(faults)


def _unchangeable(form: Form) -> InputError:
    return form.place.error(
        "a formula cannot change data. To compare, write ==. To count down from it, give it a name first, as in "
        f"left = {form.place.typed}."
    )


def _cell(row: DataRow, field: str) -> str:
    return f"{row.table}: {row.name}: {field}: "


def _problem(look_up: Callable[..., object], *sought: object) -> str:
    """What a table says when it is asked for what it lacks."""
    try:
        look_up(*sought)
    except InputError as error:
        return str(error)
    return ""


def _no_row(table: DataTable, word: str) -> str:
    return _problem(table.row_named, word)


def _unknown_row(table: DataTable, words: PossibleWords, position: int) -> str:
    return words.source(position) + _no_row(table, words.options[position])


def _no_number(table: DataTable, number: int) -> str:
    return _problem(table.row_numbered, number)


def _no_field(tables: Sequence[DataTable], rows: Sequence[DataRow], name: str, position: int) -> str:
    return _problem(tables[position].field, rows[position].name, name)


# The forms


def quoted(translator: "Translator", form: Form, names: Names) -> Value:
    return Quoted((form.place.typed[1:-1],), translator.builder.number(0), form=form).value(translator)


def field(translator: "Translator", form: Form, names: Names) -> Value:
    return _read(translator, translator.value(form.parts[0], names), form.value, form)


def _read(translator: "Translator", owner: Value, name: str, form: Form) -> Value:
    def of(one: Value) -> Value:
        return translator.anything() if _is_unknown(one) else _thing(one, form).field(translator, name, form)

    return translator.each(owner, of)


def index(translator: "Translator", form: Form, names: Names) -> Value:
    owners, keys = (translator.value(part, names) for part in form.parts)

    def entry(owner: Value, key: Value) -> Value:
        if _is_unknown(owner) or _is_unknown(key):
            return translator.anything()
        if key.per_die:
            raise form.parts[1].place.error(
                "a row cannot be looked up for each die of a pool. Use repeat, as in repeat(3, hazards[d6].harm)."
            )
        if isinstance(owner.thing, WholeTable):
            return owner.thing.entry(translator, key, form)
        value = None
        for test, name in _fields_named(translator, _thing(owner, form), key, form):
            with translator.under(test):
                found = _thing(owner, form).field(translator, name, form)
            value = translator.chosen([Value(test)], [found, value]) if value else found
        assert value
        return value

    return translator.each(owners, lambda owner: translator.each(keys, functools.partial(entry, owner)))


def set_field(translator: "Translator", line: Form, names: Names, gives: bool) -> None:
    form = line.parts[0]
    if names.in_brackets:
        raise form.place.error("a field cannot be set in a definition, or within a calculation. To compare, write ==.")
    owners, *keys = (translator.value(part, names) for part in form.parts)
    if isinstance(owners.thing, PossibleRows):
        raise _unchangeable(form)
    value = translator.number(line.parts[1], names)
    around = translator.guard

    def put(owner: Value, key: Value | None = None) -> Value:
        when = translator.always if translator.guard == around else translator.guard
        thing = _thing(owner, form)
        for test, name in _fields_named(translator, thing, key, form) if key else [(translator.always, form.value)]:
            with translator.under(test):
                thing.set_field(translator, name, value, translator.both(when, test), form)
        return value

    translator.each(
        owners, lambda owner: translator.each(keys[0], functools.partial(put, owner)) if keys else put(owner)
    )


def _fields_named(translator: "Translator", thing: Thing, key: Value, form: Form) -> list[tuple[int, str]]:
    """Each field that the key may name, after the test that it does."""
    builder = translator.builder
    words = key.thing.words(translator) if key.thing else None
    if not words:
        raise form.parts[1].place.error(
            f"{form.parts[0].place.typed} is {thing.what}, so a word belongs here, which names a field: a word in "
            "quotes, or a field that holds one. A field can also follow a dot, as in hero.strength."
        )
    names = list(dict.fromkeys(map(fold, words.options)))
    which = builder.lookup(words.which, [names.index(fold(word)) for word in words.options])
    tests = [(builder.add("==", which, builder.number(position)), name) for position, name in enumerate(names)]
    return [(test, name) for test, name in tests if builder.known(test) != 0]


def _is_unknown(value: Value) -> bool:
    return value.unknown and not value.thing


def _thing(owner: Value, form: Form) -> Thing:
    if not owner.thing:
        raise form.parts[0].place.error(
            f"{form.parts[0].place.typed} is a number here, so it has no fields or rows. Only data has those, as with "
            'inputs = { weapon = "weapons" } and weapon.cost.'
        )
    return owner.thing


def same(translator: "Translator", form: Form, sides: Sequence[Value], as_numbers: Callable[..., Value]) -> Value:
    """``==`` or ``!=``, where a side may be a word or a row."""
    builder = translator.builder

    def compared(left: Value, right: Value) -> Value:
        if _is_unknown(left) or _is_unknown(right):
            return translator.anything()._replace(test=True, unknown=False)
        if not left.thing or not right.thing:
            return as_numbers(left, right)
        identities = [thing.identity(translator) for thing in (left.thing, right.thing)]
        if identities[0] is not None and identities[1] is not None:
            return Value(builder.add(form.value, identities[0], identities[1]), test=True)
        first = left.thing.words(translator)
        second = right.thing.words(translator)
        if not first or not second:
            return as_numbers(left, right)
        # Two tables may have a name in common.
        if isinstance(left.thing, PossibleRows) and isinstance(right.thing, PossibleRows):
            first = replace(first, options=tuple(map(repr, left.thing.options)))
            second = replace(second, options=tuple(map(repr, right.thing.options)))
        _warn_of_unknown_word(translator, left.thing, right.thing)
        _warn_of_unknown_word(translator, right.thing, left.thing)
        codes = {fold(word): code for code, word in enumerate((*first.options, *second.options))}
        steps = [builder.lookup(own.which, [codes[fold(word)] for word in own.options]) for own in (first, second)]
        as_words = Value(builder.add(form.value, *steps), test=True)
        if not first.cells or not second.cells:
            return as_words
        both_text = builder.add("and", first.cells.is_text(translator), second.cells.is_text(translator))
        if builder.known(both_text):
            return as_words
        with translator.under(builder.add("not", both_text)):
            return translator.chosen([Value(both_text)], [as_words, as_numbers(left, right)])

    return translator.each(sides[0], lambda left: translator.each(sides[1], functools.partial(compared, left)))


def _warn_of_unknown_word(translator: "Translator", thing: Thing, word: Thing) -> None:
    """A misspelt word would never be equal."""
    if not isinstance(word, Quoted) or not word.form or not translator.checking:
        return
    [typed] = word.options
    if isinstance(thing, FieldCells):
        known = sorted(thing.known_words)
        what = f"no row has {shown(typed)} as its {thing.name}"
    elif isinstance(thing, PossibleRows | RowNames):
        known = [row for table in translator.tables.values() for row in table.listed]
        what = f"no row is called {shown(typed)}"
    elif isinstance(thing, SideNames):
        known = list(thing.options)
        what = f"the sides are {' and '.join(known)}"
    else:
        return
    if fold(typed) not in map(fold, known):
        translator.warn(word.form.place, f"{what}, so the two are never equal. {hint(typed, known)}".strip())
