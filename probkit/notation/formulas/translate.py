"""From forms to a program. Every mistake that does not depend on the dice is found on the way."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence

from probkit.base import limits
from probkit.base.errors import InputError, listed, located, shown, unknown
from probkit.base.limits import Limit
from probkit.base.readers import fold
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.steps import STEPS
from probkit.notation.formulas import branching, dice_terms, doubts, operators
from probkit.notation.formulas.forms import Form, unbracketed
from probkit.notation.formulas.functions import called
from probkit.notation.formulas.parser import parsed
from probkit.notation.formulas.text import FUNCTIONS, Place
from probkit.notation.formulas.values import Definition, Names, Scope, Value

DEPTH = Limit(120, "levels of calls and brackets, with each call written out")


@functools.lru_cache(maxsize=512)
def _rule_form(text: str) -> Form:
    return parsed(text, False)


class Translator:
    def __init__(self, scope: Scope, checking: bool = False) -> None:
        """While ``checking``, a rule or input without a value may yet turn out to be dice."""
        self.checking = checking
        self.scope, self.builder = scope, Builder()
        self.always = self.guard = self.builder.number(1)  # the test under which the current piece counts
        self.die_guard = self.always  # the part of that test which differs from die to die, in only or count
        self.die_tests = 0
        self.rolled: list[int] = []
        self.rolls = False
        self.rolls_anew = False  # apart from rules and inputs
        self.totals_taken: list[Form] = []  # pools of several dice that were used as a number
        self.warnings: dict[str, None] = {}
        self.counted_words: list[tuple[str, Place]] = []
        self.words: set[str] = set()
        self.spelled = {fold(name): name for name in (*scope.given, *scope.state)}
        self.reads: set[str] = set()
        self.sets: set[str] = set()
        state = {fold(name): self._column(name)._replace(stored=True) for name in scope.state}
        self.top = Names(state, {}, scope.definitions)
        self._given = {fold(name): name for name in scope.given}
        self._resolved: dict[str, Value | None] = {}
        self._calling: list[Definition] = []
        self._depth = self._visits = 0

    def _column(self, name: str) -> Value:
        return Value(self.builder.add("input", detail=name))

    def finish(self) -> None:
        for word, place in self.counted_words:
            if word not in self.words:
                raise place.error(unknown("symbol", word, sorted(self.words)))

    def rolled_rules(self) -> dict[str, Value]:
        """The rules and inputs that are formulas, as far as they have been read."""
        formulas = {key for key, name in self._given.items() if isinstance(self.scope.given[name], str)}
        return {key: value for key, value in self._resolved.items() if value and key in formulas}

    def warn(self, place: Place, what: str) -> None:
        self.warnings[place.message(what)] = None

    def check(self, bad: int, place: Place, what: str) -> None:
        bad = self._both(self._both(self.guard, self.die_guard), bad)
        if self.builder.known(bad) != 0:
            self.builder.add("check", bad, detail=place.message(what))

    def roll(self, kind: str, *args: int, maker: object) -> int:
        self.rolled.append(self.builder.add(kind, self.guard, *args, detail=maker))
        self.rolls = self.rolls_anew = True
        return self.rolled[-1]

    def _both(self, guard: int, test: int) -> int:
        return test if guard == self.always else self.builder.add("and", guard, test)

    @contextlib.contextmanager
    def under(self, test: int, per_die: bool = False) -> Iterator[None]:
        before = self.guard, self.die_guard
        if per_die:
            self.die_guard = self._both(self.die_guard, test)
        else:
            self.guard = self._both(self.guard, test)
        yield
        self.guard, self.die_guard = before

    def guarded(self, test: int, form: Form, names: Names) -> Value:
        with self.under(test):
            return self.value(form, names)

    def lines(self, form: Form, names: Names) -> Value | None:
        """Run the lines. The result is that of the last, if it has one."""
        names.definitions = self.defined(form.parts, names.definitions)
        doubts.warn_of_fresh_decks(self, form.parts)
        result = None
        for line in form.parts:
            if line.kind in ("set", "when"):
                result = self._set(line, names)
                if line.kind == "set" and fold(line.value) in self._given.keys() - self._resolved.keys():
                    self.warn(line.place, f"this hides the rule or input {line.value}, which then has no effect.")
            elif line.kind == "define":
                result = None
            else:
                result = self.value(line, names)
                if line is not form.parts[-1]:
                    self.warn(line.place, "nothing uses this line. Give it a name, as in roll = d20.")
        return result

    def result(self, form: Form, names: Names) -> Value:
        value = self.lines(form, names)
        if not form.parts:
            raise InputError("the formula is empty. Write dice, such as 2d6+3.")
        last = form.parts[-1]
        if value is None:
            raise last.place.error("the last line must give the result. Add a line with just that.")
        if doubts.ends_in_a_slip_for_a_test(form.parts):
            self.warn(last.place, f"this last line sets {last.value}, and tests nothing. To compare, write ==.")
        return value

    def defined(self, lines: Sequence[Form], outer: Mapping[str, Definition]) -> Mapping[str, Definition]:
        """The definitions among the lines, each checked, with the outer ones."""
        found, own = dict(outer), []
        for line in (line for line in lines if line.kind == "define"):
            name, arguments = line.value
            if fold(name) in found:
                raise line.place.error(f"{shown(name)} is defined already. To compare its result, write ==.")
            found[fold(name)] = Definition(name, arguments, line.parts[0], found)
            own.append(found[fold(name)])
        for definition in own if not self._calling else ():
            trial = Translator(Scope(dict.fromkeys(self.scope.given), choices=self.scope.choices), checking=True)
            trial._visits = self._visits
            anything = [trial._column(f"{name} of a call")._replace(unknown=True) for name in definition.arguments]
            with trial.under(trial._column("whether it is called").at):
                trial._called(definition, anything)
            self._visits = trial._visits
            self.words |= trial.words
        return found

    def _set(self, line: Form, names: Names) -> Value | None:
        if line.kind == "when":
            self._set_if(line.parts, names)
            return None
        key = fold(line.value)
        if names.in_brackets and key not in names.own and (key in names.outer or key in self._given):
            raise line.place.error(
                f"{shown(line.value)} was made outside these brackets, and cannot be set inside. Use another name, "
                "or == to compare."
            )
        names.own[key] = self.value(line.parts[0], names)
        if not names.in_brackets:
            self.sets.add(self.spelled.setdefault(key, line.value))
        return names.own[key]

    def _set_if(self, parts: Sequence[Form], names: Names) -> None:
        """Run each branch on the names as they were, then give each name the value of the branch that is taken."""
        before, branches = names.own, []
        for test, line in branching.branches(self, parts, names):
            names.own = dict(before)
            self._set(line, names)
            branches.append((test, names.own))
            names.own = before
        last = branches.pop()[1] if len(parts) % 2 else before
        names.own = dict(last)
        for key in {key: None for _, own in [*branches, (None, last)] for key in own}:
            options = [own.get(key) or self._rule(key) for own in (*(own for _, own in branches), last)]
            if None in options:
                name = shown(self.spelled.get(key, key))
                raise parts[0].place.error(f"{name} has no value where this test fails. Set it on a line before.")
            names.own[key] = branching.chosen(
                self, [test for test, _ in branches], [value for value in options if value]
            )

    def truth(self, form: Form, names: Names) -> Value:
        doubts.refuse_explosion_as_test(form)
        value = self.number(form, names)
        return value if value.test else value._replace(at=self.builder.add("!=", value.at, self.builder.number(0)))

    def number(self, form: Form, names: Names) -> Value:
        return self.as_number(self.value(form, names), form)

    def as_number(self, value: Value, form: Form) -> Value:
        if value.several and not (form.kind == "bracket" and unbracketed(form).kind == "dice"):
            self.totals_taken.append(form)
        if not value.numbers:
            self.warn(form.place, 'these faces have only words, so their total is 0. Write count(dice, "word").')
        return Value(self.builder.as_number(value.at), value.test, choice=value.choice, per_die=value.per_die)

    def value(self, form: Form, names: Names) -> Value:
        self._depth, self._visits = self._depth + 1, self._visits + 1
        DEPTH.check(self._depth, "Write it with fewer calls inside calls.")
        STEPS.check(self._visits, "Write it shorter, or with fewer calls.")
        value = _READERS[form.kind](self, form, names)
        self._depth -= 1
        return value

    def _number_form(self, form: Form, names: Names) -> Value:
        return Value(self.builder.number(form.value), test=form.kind == "truth")

    def _bracket_form(self, form: Form, names: Names) -> Value:
        return self.result(form, names.inside())

    def _quoted_form(self, form: Form, names: Names) -> Value:
        if (word := fold(form.value[1:-1])) in self.scope.hints and not self._choice(word):
            raise form.place.error(f"a word in quotes is no value. {self.scope.hints[word]}")
        if not self.scope.choices:
            raise form.place.error('a word in quotes belongs on a face, or in count(dice, "hit"). Results are numbers.')
        if not (choice := self._choice(word)):
            raise form.place.error(unknown("choice", form.value[1:-1], self.scope.choices))
        return choice

    def _choice(self, key: str) -> Value | None:
        keys = [fold(choice) for choice in self.scope.choices]
        return Value(self.builder.number(keys.index(key)), choice=True) if key in keys else None

    def _name_form(self, form: Form, names: Names) -> Value:
        key = form.value
        value = names.own.get(key) or names.outer.get(key)
        if value and value is self.top.own.get(key):
            self.reads.add(self.spelled.get(key, key))
        if value := value or self._rule(key) or self._choice(key):
            return value
        if key in self.scope.hints and not self._calling:
            raise form.place.error(f"unknown name {shown(form.place.typed)}. {self.scope.hints[key]}")
        known = [self.spelled.get(name, name) for name in (*names.own, *names.outer, *self._given)]
        raise form.place.error(
            doubts.unknown_name(form, [*known, *self.scope.choices], names.definitions, bool(self._calling))
        )

    def _rule(self, key: str) -> Value | None:
        """A rule or input. One that is a formula is rolled once, whichever branch or repeat reads it first."""
        if key not in self._given:
            return None
        name = self._given[key]
        self.reads.add(name)
        if key in self._resolved and not self._resolved[key]:
            raise InputError(f"{shown(name)} is worked out from itself.")
        if key not in self._resolved:
            self._resolved[key] = None
            match given := self.scope.given[name]:
                case None:
                    value = self._column(name)._replace(unknown=self.checking)
                case str():
                    with located(name):
                        value = self._on_its_own(given)
                case _:
                    limits.VALUE.check(abs(given), "Use smaller numbers.")
                    value = Value(self.builder.number(given), test=isinstance(given, bool))
            self._resolved[key] = value
        return self._resolved[key]

    def _on_its_own(self, rule: str) -> Value:
        """A rule's formula, apart from the branch, test or repeat that happens to read it."""
        around = self.guard, self.die_guard, self.rolled, self.totals_taken, self.rolls_anew
        self.guard, self.die_guard, self.rolled, self.totals_taken = self.always, self.always, [], []
        value = self.result(_rule_form(rule), Names({}, {}, self.scope.definitions, True))
        value = value._replace(rule=rule) if self.rolled else value
        self.guard, self.die_guard, self.rolled, self.totals_taken, self.rolls_anew = around
        return value

    def _call_form(self, form: Form, names: Names) -> Value:
        if form.value in FUNCTIONS:
            return called(self, form, names)
        if not (definition := names.definitions.get(form.value)):
            known = [*(definition.name for definition in names.definitions.values()), *FUNCTIONS]
            raise form.place.error(doubts.unknown_function(form, known))
        if len(form.parts) != len(definition.arguments):
            raise form.place.error(f"write it as it is defined: {definition.name}({listed(definition.arguments)}).")
        if definition in self._calling:
            raise form.place.error(
                f"{shown(definition.name)} calls itself, and a formula has no loop. Use repeat(n, …), or dice that "
                "explode or reroll."
            )
        return self._called(definition, [self.value(part, names) for part in form.parts])

    def _called(self, definition: Definition, arguments: Sequence[Value]) -> Value:
        names = Names(dict(zip(map(fold, definition.arguments), arguments, strict=True)), {}, definition.beside, True)
        self._calling.append(definition)
        body = definition.body
        value = self.result(body, names) if body.kind == "bracket" else self.value(body, names)
        self._calling.pop()
        return value


_READERS: Mapping[str, Callable[[Translator, Form, Names], Value]] = {
    "number": Translator._number_form,
    "truth": Translator._number_form,
    "bracket": Translator._bracket_form,
    "quoted": Translator._quoted_form,
    "name": Translator._name_form,
    "call": Translator._call_form,
    "if": branching.if_form,
    "minus": operators.minus,
    "sum": operators.arithmetic,
    "product": operators.arithmetic,
    "compare": operators.compare,
    "not": operators.negation,
    "and": operators.logic,
    "or": operators.logic,
    "dice": dice_terms.dice,
    "group": dice_terms.group,
}
