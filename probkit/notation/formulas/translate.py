"""From a tree to a program: lines, names, rules and definitions. What does not depend on the dice is checked here.

Each kind of form and each function has an ``Operation``, which adds its steps and says what is known of its result.
"""

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from probkit.base import limits
from probkit.base.data import DataRow, DataTable
from probkit.base.errors import InputError, listed, located, shown, unknown
from probkit.base.readers import fold, tidy
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.steps import POOLS
from probkit.notation.checks import Checked, read_tree
from probkit.notation.checks.comparisons import refuse_explosion_as_test
from probkit.notation.formulas import one_roll_warnings
from probkit.notation.formulas.one_roll_warnings import RuleRead
from probkit.notation.formulas.things import PossibleRows, WholeTable, one_of_rows
from probkit.notation.formulas.unknown_names import unknown_function, unknown_name
from probkit.notation.formulas.values import Definition, Either, Names, RowColumn, Scope, Thing, Value, mixed
from probkit.notation.rewrites import in_place, with_rewrites
from probkit.notation.text import RESERVED_FUNCTIONS, Place
from probkit.notation.tree import Form, changes_something, holds_dice, unbracketed


class OpenCall(NamedTuple):
    """A call of a definition whose body is being translated."""

    definition: Definition
    form: Form
    names: Names  # the caller's


Topic = Literal["total"] | None  # of a warning, where a caller asks for it
Operation = Callable[["Translator", Form, Names], Value]
LineOperation = Callable[["Translator", Form, Names, bool], Value | None]  # told whether its result is wanted


class Language(NamedTuple):
    forms: Mapping[str, Operation]  # by kind
    functions: Mapping[str, Operation]  # by name
    lines: Mapping[str, LineOperation]  # by kind, for what stands as a whole line


@functools.lru_cache(maxsize=512)
def _read_text(text: str) -> Checked:
    return read_tree(text)


def _is_dice(text: str) -> bool:
    try:
        return holds_dice(_read_text(text).tree)
    except InputError:
        return False


def _message(where: str, place: Place, problems: Callable[[int], str], number: int) -> str:
    return where + place.message(problems(number))


class Translator:
    def __init__(self, language: Language, scope: Scope, checking: bool = False) -> None:
        """While ``checking``, a rule or input without a value may yet turn out to be dice."""
        self.language = language
        self.scope = scope
        self.checking = checking
        self.builder = Builder()
        self.always = self.builder.number(1)
        self.guard = self.always  # the test under which the current piece counts
        self.die_guard = self.always  # the part of that test which differs from die to die
        self.tested_pools: list[Place] = []  # of the tests on each die that are being translated
        self.open_calls: list[OpenCall] = []
        self.rolled: list[int] = []
        self.rolls = False
        self.rolls_anew = False  # apart from rules and inputs
        self.history: list[object] = []  # each RuleRead and each draw that can come before the current piece
        self.totals_taken: list[Form] = []  # pools of several dice that were used as a number
        self.rolled_fields: set[Place] = set()  # those used as a number that hold dice in some row, while checking
        self.warnings: dict[str, Topic] = {}  # by their messages
        self.counted_words: list[tuple[str, Place]] = []
        self.words: set[str] = set()
        self.spelled = {fold(name): name for name in (*scope.given, *scope.state)}
        self.reads: set[str] = set()
        self.sets: set[str] = set()
        self.gone: set[str] = set()  # names that were made in a block or loop
        self.tables = {table.name: table for table in scope.given.values() if isinstance(table, DataTable)}
        state = {fold(name): self._column(name)._replace(stored=True) for name in scope.state}
        self.top = Names(state, {}, scope.definitions)
        self._given = {fold(name): name for name in scope.given}
        self._rule_values: dict[str, Value] = {}
        self._open_rules: list[str] = []
        self._open_rules_anew = 0
        self._open_repeats = 0
        self._open_loops = 0
        self._open_fields: list[tuple[str, str]] = []  # each text, and where it stands
        self._faults: dict[str, str] = {}
        self._depth = 0
        self._visits = 0

    # Steps and messages

    def _column(self, name: str) -> Value:
        return Value(self.builder.add("input", detail=name))

    def anything(self) -> Value:
        """For what is not known while checking, and for what is refused wherever it counts."""
        return Value(self.new_input() if self.checking else self.builder.number(0), unknown=True)

    def new_input(self) -> int:
        return self.builder.add("input", detail=("new", len(self.builder.steps)))

    @property
    def is_in_field(self) -> bool:
        return bool(self._open_fields)

    @property
    def _cell(self) -> str:
        """What a message begins with, inside the text of a field."""
        return self._open_fields[-1][1] if self._open_fields else ""

    def is_pool(self, value: Value) -> bool:
        return self.builder.steps[value.at].kind in POOLS

    def warn(self, place: Place, why: str, rewrites: Mapping[str, str] | None = None, topic: Topic = None) -> str:
        """The first of the ``rewrites`` is the reading that probkit takes. Returns the message."""
        message = with_rewrites(place, why, rewrites, refused=False) if rewrites else place.message(why)
        if self.checking:  # what a formula is written for shows in any row, and one row's odd values say nothing
            self.warnings[message] = topic
        return message

    def check(self, bad: int, place: Place, what: str | Callable[[int], str], about: int = 0) -> None:
        """Refuse the formula if the step ``bad`` can hold where the current piece counts.

        The message may be made from the number that the step ``about`` gives there.
        """
        bad = self.both(self.both(self.guard, self.die_guard), bad)
        if self.builder.known(bad) == 0:
            return
        where = self._cell
        if isinstance(what, str):
            self.builder.add("check", bad, detail=where + place.message(what))
        else:
            self.builder.add("check", bad, about, detail=functools.partial(_message, where, place, what))

    def roll(self, kind: str, *args: int, maker: object) -> int:
        self.rolled.append(self.builder.add(kind, self.guard, *args, detail=maker))
        self.rolls = self.rolls_anew = True
        return self.rolled[-1]

    def finish(self) -> None:
        for word, place in self.counted_words:
            if word not in self.words:
                raise place.error(unknown("symbol", word, sorted(self.words)))

    # Values

    def value(self, form: Form, names: Names) -> Value:
        self._go_deeper()
        match form.kind:
            case "number" | "truth":
                value = Value(self.builder.number(form.value), test=form.kind == "truth")
            case "bracket":
                value = self.result(form, names.inside())
            case "name":
                value = self._name(form, names)
            case "call":
                value = self._call(form, names)
            case kind:
                value = self.language.forms[kind](self, form, names)
        self._depth -= 1
        return value

    def _go_deeper(self) -> None:
        self._depth += 1
        self._visits += 1
        limits.FORMULA_DEPTH.check(self._depth, "Write it with fewer calls inside calls.")
        limits.FORMULA_PARTS.check(self._visits, "Write it shorter, or with fewer calls.")

    def plain(self, value: Value, form: Form) -> Value:
        """As a number or a pool."""
        return self.each(value, lambda one: one.thing.as_dice(self, one, form) if one.thing else one)

    def number(self, form: Form, names: Names) -> Value:
        return self.as_number(self.value(form, names), form)

    def as_number(self, value: Value, form: Form) -> Value:
        value = self.plain(value, form)
        if value.several and not (form.kind == "bracket" and unbracketed(form).kind == "dice"):
            self.totals_taken.append(form)
        if not value.numbers:
            self.warn(form.place, 'these faces have only words, so their total is 0. Write count(dice, "word").')
        # In a loop, a pool from outside is added up before the first pass.
        at = self.builder.total_by_branch(value.at) if self._open_loops else self.builder.as_number(value.at)
        return Value(at, value.test, choice=value.choice, per_die=value.per_die)

    def truth(self, form: Form, names: Names) -> Value:
        refuse_explosion_as_test(form)
        value = self.number(form, names)
        return value if value.test else value._replace(at=self.builder.add("!=", value.at, self.builder.number(0)))

    # Branches

    def both(self, guard: int, test: int) -> int:
        return test if guard == self.always else self.builder.add("and", guard, test)

    @contextlib.contextmanager
    def under(self, test: int, per_die: bool = False) -> Iterator[None]:
        """Inside, dice are rolled and checks are made only where the test holds."""
        before = self.guard, self.die_guard
        if per_die:
            self.die_guard = self.both(self.die_guard, test)
        else:
            self.guard = self.both(self.guard, test)
        yield
        self.guard, self.die_guard = before

    @contextlib.contextmanager
    def in_loop(self, running: int) -> Iterator[None]:
        """For one pass, which is made only where the loop counts, and so has a guard of its own."""
        before = self.guard
        self.guard = running
        self._open_loops += 1
        yield
        self._open_loops -= 1
        self.guard = before

    def each(self, value: Value, work: Callable[[Value], Value]) -> Value:
        """What the ``work`` makes of a value. Where tests choose among things, it is done on each that is taken."""
        if not isinstance(value.thing, Either):
            return work(value)
        self._go_deeper()
        *earlier, last = value.thing.options
        results = []
        with contextlib.ExitStack() as earlier_tests:
            for test, option in zip(value.thing.tests, earlier, strict=True):
                with self.under(test.at, test.per_die):
                    results.append(self.each(option, work))
                earlier_tests.enter_context(self.under(self.builder.add("not", test.at), test.per_die))
            results.append(self.each(last, work))
        self._depth -= 1
        return self.chosen(value.thing.tests, results)

    def branches(self, parts: Sequence[Form], names: Names) -> Iterator[tuple[Value, Form]]:
        """Each test and its branch. While the caller works on a branch, it counts only where it is taken."""
        in_branches = []  # no branch comes before another, but each comes before what follows them
        with contextlib.ExitStack() as earlier_tests:
            for position in range(0, len(parts), 2):
                is_else = position == len(parts) - 1
                test = Value(self.always) if is_else else self.truth(parts[position], names)
                if not is_else and self.rolled_fields:
                    doubts = one_roll_warnings.of_tested_fields(parts[position:], self.rolled_fields)
                    self.warnings |= dict.fromkeys(doubts)
                start = len(self.history)
                with contextlib.nullcontext() if is_else else self.under(test.at, test.per_die):
                    yield test, parts[position if is_else else position + 1]
                in_branches += self.history[start:]
                del self.history[start:]
                if not is_else:
                    earlier_tests.enter_context(self.under(self.builder.add("not", test.at), test.per_die))
        self.history += in_branches

    def chosen(self, tests: Sequence[Value], options: Sequence[Value]) -> Value:
        """The option of the first test that holds, or else the last option."""
        builder = self.builder
        if all(option == options[0] for option in options):
            return options[0]
        per_die = any(value.per_die for value in (*tests, *options))
        rows = [option.thing for option in options if isinstance(option.thing, PossibleRows)]
        if len(rows) == len(options) and not per_die:
            return one_of_rows(self, tests, rows)
        as_pools = not per_die and any(map(self.is_pool, options))
        *earlier, at = (builder.as_pool(option.at) if as_pools else builder.as_number(option.at) for option in options)
        for test, option in reversed(list(zip(tests, earlier, strict=True))):
            at = builder.add("either" if as_pools else "if", test.at, option, at)
        return mixed(at, options)._replace(
            test=all(option.test for option in options),
            successes=all(own.test or own.successes or builder.known(own.at) in (0, 1) for own in options),
            choice=all(option.choice for option in options),
            top_face=max((option.top_face for option in options if option.several), default=math.inf),
            per_die=per_die,
            thing=Either(tuple(tests), tuple(options)) if any(option.thing for option in options) else None,
        )

    # Lines

    def lines(self, form: Form, names: Names, gives: bool = True) -> Value | None:
        """Run the lines. The result is that of the last, if it has one and ``gives`` asks for it."""
        names.definitions = self.defined(form.parts, names.definitions)
        result = None
        for before, line in itertools.pairwise((form, *form.parts)):
            if before.kind == "for" and before.parts[2].kind != "bracket" and changes_something(line):
                self._warn_if_on_one_line(before, line)
            is_last = line is form.parts[-1]
            result = self.line(line, names, gives and is_last)
            if line.kind == "set" and fold(line.value) in self._given.keys() - self._rule_values.keys():
                self.warn(line.place, f"this hides the rule or input {line.value}, which then has no effect.")
            may_be_idle = line.kind == "define" or (is_last and (gives or form.kind == "lines"))
            if not may_be_idle and not changes_something(line):
                self.warn(line.place, "nothing uses this line. Give it a name, as in roll = d20.")
        return result

    def _warn_if_on_one_line(self, loop: Form, line: Form) -> None:
        if "\n" not in loop.place.text.plain[loop.place.end : line.place.start]:
            body = loop.parts[2].place
            both = body.to(line.place)
            rewrites = in_place(body, {f"({body.typed})": "it runs once, after the loop"})
            rewrites |= in_place(both, {f"({both.typed})": "it runs in each pass"})
            self.warn(line.place, "do takes one line, so this one is no part of the loop.", rewrites)

    def line(self, line: Form, names: Names, gives: bool) -> Value | None:
        if line.kind not in self.language.lines:
            return None if line.kind == "define" else self.value(line, names)
        run = self.language.lines[line.kind]
        if line.kind in ("set", "when"):  # only their parts count towards the limits
            return run(self, line, names, gives)
        self._go_deeper()
        result = run(self, line, names, gives)
        self._depth -= 1
        return result

    def result(self, form: Form, names: Names) -> Value:
        value = self.lines(form, names)
        if not form.parts:
            raise InputError("the expression is empty. Write dice, such as 2d6+3.")
        *earlier, last = form.parts
        if value is None:
            raise last.place.error("the last line must give the result. Add a line with just that.")
        set_before = {fold(line.value) for line in earlier if line.kind == "set"}
        if last.kind == "set" and fold(last.value) in set_before and last.parts[0].kind in ("name", "number"):
            self.warn(last.place, f"this last line sets {last.value}, and tests nothing. To compare, write ==.")
        return value

    # Names

    def choice(self, key: str) -> Value | None:
        keys = [fold(choice) for choice in self.scope.choices]
        return Value(self.builder.number(keys.index(key)), choice=True) if key in keys else None

    def stored(self, column: str) -> Value:
        """A part of the state, as the lines so far have left it."""
        self.reads.add(column)
        return self.top.own[fold(column)]

    def store(self, column: str, number: int, when: int) -> None:
        """Set a part of the state where the step ``when`` holds. Branches and loops treat it like any name."""
        self.sets.add(column)
        before = self.builder.as_number(self.top.own[fold(column)].at)
        self.top.own[fold(column)] = Value(self.builder.add("if", when, number, before), stored=True)

    def is_given(self, key: str) -> bool:
        return key in self._given

    def knows(self, key: str, names: Names) -> bool:
        return key in names.own or key in names.outer or key in self._given

    def _name(self, form: Form, names: Names) -> Value:
        key = form.value
        value = names.own.get(key) or names.outer.get(key)
        if value:
            if value is self.top.own.get(key):
                self.reads.add(self.spelled.get(key, key))
            return value
        value = self.rule(key) or self.choice(key)
        if not value:
            raise form.place.error(unknown_name(self, form, names))
        if value.rule:
            self._note_rule_read(form, value)
        return value

    # Rules and inputs

    def rolled_rules(self) -> dict[str, Value]:
        """The rules and inputs that are formulas, as far as they have been read."""
        given = self.scope.given
        return {key: value for key, value in self._rule_values.items() if isinstance(given[self._given[key]], str)}

    def rule(self, key: str) -> Value | None:
        """A rule or input. One that is a formula is rolled once, whichever branch or repeat reads it first."""
        if key not in self._given:
            return None
        self.reads.add(self._given[key])
        if self.builder.known(self.guard) != 0:
            self.scope.seen.add((self._given[key],))
        if key not in self._rule_values:
            self._rule_values[key] = self._worked_out(key) if self._open_rules_anew else self._rule_on_its_own(key)
        return self._rule_values[key]

    def _rule_on_its_own(self, key: str) -> Value:
        """Apart from the branch, test or repeat that happens to read it."""
        around = self.guard, self.die_guard, self.rolled, self.rolls_anew
        self.guard = self.die_guard = self.always
        self.rolled = []
        value = self._worked_out(key)
        self.guard, self.die_guard, self.rolled, self.rolls_anew = around
        return value

    def _rule_anew(self, key: str) -> Value:
        """``damage()``: as if its dice were written here, and those of the rules that it reads."""
        self.reads.add(self._given[key])
        self.scope.seen.add((self._given[key],))
        rolled_once = self._rule_values
        self._rule_values = {}
        self._open_rules_anew += 1
        value = self._worked_out(key)
        self._open_rules_anew -= 1
        self._rule_values = rolled_once
        return value._replace(rule="")

    def _worked_out(self, key: str) -> Value:
        name = self._given[key]
        given = self.scope.given[name]
        if given is None:
            return self._column(name)._replace(unknown=self.checking)
        if isinstance(given, DataTable):
            given = WholeTable(given)
        elif isinstance(given, DataRow):
            given = PossibleRows((given,), self.builder.number(0))
        elif isinstance(given, RowColumn):
            given = PossibleRows(given.rows, self._column(name).at, name)
        if isinstance(given, Thing):
            return given.value(self)
        if not isinstance(given, str):
            limits.VALUE.check(abs(given), "Use smaller numbers.")
            return Value(self.builder.number(given), test=isinstance(given, bool))
        if key in self._open_rules:
            raise InputError(f"{shown(name)} is worked out from itself.")
        around = self.totals_taken, self.history, self._open_repeats
        self.totals_taken = []
        self.history = []
        self._open_repeats = 0
        self._open_rules.append(key)
        rolled_before = len(self.rolled)
        with located(name):
            value = self.result(_read_text(given).tree, Names({}, {}, self.scope.definitions, True))
        has_rolled = len(self.rolled) > rolled_before or bool(self.history)
        self._open_rules.pop()
        self.totals_taken, self.history, self._open_repeats = around
        return value._replace(rule=given, named=False) if has_rolled else value

    def text_of_field(self, text: str, where: str) -> Value:
        """As if its dice were written here."""
        around = self.totals_taken, self.open_calls
        self.totals_taken = []
        self.open_calls = []
        self._open_fields.append((text, where))
        warnings = dict(self.warnings)
        value = self.result(_read_text(text).tree, Names({}, {}, self.scope.definitions, True))
        self.warnings = {own if own in warnings else where + own: topic for own, topic in self.warnings.items()}
        self._open_fields.pop()
        self.totals_taken, self.open_calls = around
        return value

    def fault_of(self, text: str) -> str:
        """Why the text of a field is no formula, or nothing if it is one."""
        if text in dict(self._open_fields):
            return "it is worked out from itself."
        if re.fullmatch(r"\d+ *- *\d+", tidy(text)):
            return "it would subtract. For a range of results, write dice, such as d6 + 1 or d{2..7}."
        if text not in self._faults:
            trial = Translator(self.language, self.scope, self.checking)
            trial._open_fields = list(self._open_fields)
            trial._open_rules = list(self._open_rules)
            trial._faults = self._faults
            trial._depth = self._depth
            try:
                trial.text_of_field(text, "")
                self._faults[text] = ""
            except InputError as error:
                self._faults[text] = str(error).partition("\n")[0]
        return self._faults[text]

    def note_rolled_field(self, form: Form, texts: Iterable[str]) -> None:
        """The ``texts`` are those of all rows, since only the first row is checked."""
        if self.checking and form.kind == "field" and any(map(_is_dice, texts)):
            self.rolled_fields.add(form.place)
            self.rolls_anew = True

    def warn_of_text(self, text: str, where: str) -> None:
        """Of what is doubtful in a field that is used as a formula."""
        if not self.fault_of(text):
            self.warnings |= {where + message: None for message in _read_text(text).warnings}

    def _note_rule_read(self, form: Form, value: Value) -> None:
        """Warn where a definition gives the same roll at each call."""
        definition = self.open_calls[-1].definition if self.open_calls else None
        around = definition if definition and _is_within(form, definition.body) else None
        read = RuleRead(form, value, around, "" if around else self._cell)
        if read.definition and read in self.history:
            self.warnings[one_roll_warnings.in_each_call(read, self.spelled)] = None
        self.history.append(read)

    @contextlib.contextmanager
    def repeating(self, whole: Form, body: Form) -> Iterator[None]:
        """For the ``body`` of a repeat or loop: warn where it reads the one roll of a rule or input."""
        start = len(self.history)
        self._open_repeats += 1
        yield
        self._open_repeats -= 1
        if self._open_repeats:
            return
        reads = [read for read in self.history[start:] if isinstance(read, RuleRead)]
        for read in reads:
            if read.definition and not _is_within(read.form, body):
                self.warnings[one_roll_warnings.in_each_call(read, self.spelled)] = None
            elif not _is_within(read.form, body):  # in a field
                self.warnings[read.cell + read.form.place.message(one_roll_warnings.for_a_name(read.form))] = None
        direct = [read for read in reads if _is_within(read.form, body)]
        if direct:
            self.warnings[one_roll_warnings.throughout(direct, whole, body, self.spelled)] = None

    # Definitions and calls

    def defined(self, lines: Sequence[Form], outer: Mapping[str, Definition]) -> Mapping[str, Definition]:
        """The definitions among the lines, each checked, with the outer ones."""
        found = dict(outer)
        defining = [line for line in lines if line.kind == "define"]
        for line in defining:
            name, arguments = line.value
            if fold(name) in found:
                raise line.place.error(f"{shown(name)} is defined already. To compare its result, write ==.")
            found[fold(name)] = Definition(name, arguments, line.parts[0], found)
        if not self.open_calls:
            for line in defining:
                self._try_out(found[fold(line.value[0])], line)
        return found

    def _try_out(self, definition: Definition, line: Form) -> None:
        """Find its mistakes even if nothing calls it."""
        scope = Scope(dict.fromkeys(self.scope.given), choices=self.scope.choices)
        trial = Translator(self.language, scope, checking=True)
        trial._visits = self._visits
        anything = [trial._column(f"{name} of a call")._replace(unknown=True) for name in definition.arguments]
        with trial.under(trial._column("whether it is called").at):
            trial._run(OpenCall(definition, line, trial.top), anything)
        self._visits = trial._visits
        self.words |= trial.words

    def _call(self, form: Form, names: Names) -> Value:
        key = form.value
        definition = names.definitions.get(key)
        if not definition:
            if key in self._given and not form.parts and key not in RESERVED_FUNCTIONS:
                return self._rule_anew(key)
            if key not in self.language.functions:
                raise form.place.error(unknown_function(self, form, names))
            return self.language.functions[key](self, form, names)
        if len(form.parts) != len(definition.arguments):
            raise form.place.error(f"write it as it is defined: {definition.name}({listed(definition.arguments)}).")
        if any(call.definition is definition for call in self.open_calls):
            raise form.place.error(
                f"{shown(definition.name)} calls itself, which a definition cannot do. Use for, repeat(n, …), or dice "
                "that explode or reroll."
            )
        return self._run(OpenCall(definition, form, names), [self.value(part, names) for part in form.parts])

    def _run(self, call: OpenCall, arguments: Sequence[Value]) -> Value:
        definition = call.definition
        names = Names(dict(zip(map(fold, definition.arguments), arguments, strict=True)), {}, definition.beside, True)
        self.open_calls.append(call)
        body = definition.body
        value = self.result(body, names) if body.kind == "bracket" else self.value(body, names)
        self.open_calls.pop()
        return value


def _is_within(form: Form, outer: Form) -> bool:
    return form.place.text is outer.place.text and outer.place.start <= form.place.start < outer.place.end
