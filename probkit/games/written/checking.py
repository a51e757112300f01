"""Reading a game's formulas so that one mistake neither hides the next nor causes false ones."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from probkit.base.data import DataRow
from probkit.base.errors import InputError, Message, placed, shown, unknown, warn
from probkit.base.readers import fold
from probkit.games.written.records import SETTING, WORD, Axis, Value
from probkit.notation.formulas import (
    Definition,
    Formula,
    RowColumn,
    Scope,
    name_problem,
    read_definitions,
    read_formula,
)


@dataclass(frozen=True)
class Checker:
    """Collects problems, each with its ``place``. A formula that uses one of the ``doubtful`` names is passed over."""

    place: str
    problems: list[str] = field(default_factory=list)
    doubtful: frozenset[str] = frozenset()
    read: list[tuple[str, Formula]] = field(default_factory=list)  # each formula, after its place
    other_rows: Sequence[Mapping[str, Any]] = ()  # inputs to read each formula with, besides those of the first row

    def at(self, key: str) -> "Checker":
        return replace(self, place=self.place + placed(key, ""))

    def report(self, problem: str) -> None:
        self.problems.append(self.place + problem)

    def has_problem_among(self, problems: Iterable[str]) -> bool:
        """Whether any of them is at its place."""
        return any(Message(problem).has(Message(self.place)) for problem in problems)

    def warn(self, doubt: str) -> None:
        warn(self.place + doubt)

    def formula(self, text: str | None, scope: Scope, **how: Any) -> Formula | None:
        """Nothing where there is no text, or where it is at fault."""
        if text is None or self.doubtful.intersection(_names_in(text)):
            return None
        try:
            found = read_formula(text, scope, warn=self.warn, **how)
        except InputError as error:
            self.problems.extend(self.place + problem for problem in error.problems)
            return None
        self.read.append((self.place, found))
        self._warn_of_totals(found, scope, how)
        return found

    def _warn_of_totals(self, found: Formula, scope: Scope, how: Mapping[str, Any]) -> None:
        """A test may be on one die in the first row, and on several in another. Mistakes show when rows are solved."""
        doubts = list[str]()
        for inputs in self.other_rows:
            other = replace(scope, given={**scope.given, **inputs}, seen=set())
            with contextlib.suppress(InputError):
                doubts += read_formula(found.text, other, warn=lambda _: None, **how).warnings_of_totals
        for doubt in dict.fromkeys(doubts):
            if doubt not in found.warnings:
                self.warn(doubt)

    def test(self, text: str | None, scope: Scope, instead: str, after: Sequence[Formula] = ()) -> Formula | None:
        """A formula that is to hold for some rolls or states and not for others, which a bare number cannot."""
        found = self.formula(text, scope, test=True, after=after)
        if found and found.is_number:
            self.report(f"{found.text} is a number, and a test belongs here. {instead}")
            return None
        return found

    def doubting(self, lines: str | None, pattern: str = SETTING) -> "Checker":
        """For what follows lines that could not be read: the names that they set are in doubt."""
        return replace(self, doubtful=self.doubtful.union(map(fold, re.findall(pattern, lines or ""))))

    def definitions(self, text: str | None, names: Sequence[str]) -> tuple[Mapping[str, Definition], "Checker"]:
        try:
            return read_definitions(text, names, self.at("define").warn) if text else {}, self
        except InputError as error:
            self.problems.extend(self.place + placed("define", problem) for problem in error.problems)
            return {}, self.doubting(text, rf"(?m)(?:^|;)\s*{SETTING}")

    def values(self, values: Iterable[tuple[str, Value]], scope: Scope) -> "Checker":
        """Check those that are formulas. The names of those at fault are in doubt from here on."""
        formulas = [(name, one) for name, one in values if isinstance(one, str)]
        broken = {fold(name) for name, text in formulas if not self.at(name).formula(text, scope, pool=True)}
        return replace(self, doubtful=self.doubtful | broken)

    def with_inputs(self, inputs: Sequence[tuple[str, Axis]], scope: Scope) -> tuple[Scope, "Checker"]:
        """The scope of a table's first row."""
        self.at("inputs").apart([name for name, _ in inputs], scope.given, "a rule")
        first = replace(scope, given={**scope.given, **{name: axis[0][1] for name, axis in inputs}})
        checked = self.at("inputs")
        for name, axis in inputs:
            words = [one for label, one in axis if label == one and _is_mere_word(one, first)]
            if len(words) > 1:
                labels = ", ".join(f"{word} = {position}" for position, word in enumerate(words))
                checked.at(name).report(f"formulas work with numbers, so give each word one: {{ {labels} }}.")
                checked = replace(checked, doubtful=checked.doubtful | {fold(name)})
            else:
                checked = checked.values([(name, one) for _, one in axis], first)
        reading = replace(self, doubtful=checked.doubtful, other_rows=_other_rows(inputs))
        return first.hinting(_label_hints(inputs)), reading

    def apart(self, names: Iterable[str], others: Iterable[str], what: str) -> None:
        taken = set(map(fold, others))
        for name in names:
            if fold(name) in taken:
                self.report(f"{shown(name)} is also the name of {what}. Rename one.")

    def among(self, what: str, names: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
        """The names, spelt as the known ones are."""
        spelt = {fold(name): name for name in known}
        for name in names:
            if fold(name) not in spelt:
                self.report(unknown(what, name, spelt.values()))
        return tuple(spelt[fold(name)] for name in names if fold(name) in spelt)


def _other_rows(inputs: Sequence[tuple[str, Axis]]) -> list[dict[str, Any]]:
    """All rows of data at once, with the lowest of each number; and that again with each value that is several dice."""
    every: dict[str, Any] = {}
    rolled = []
    for name, axis in inputs:
        values: list[Any] = list(dict.fromkeys(value for _, value in axis))
        if all(isinstance(value, DataRow) for value in values) and len(values) > 1:
            every[name] = RowColumn(tuple(values))
        elif all(type(value) is int for value in values) and min(values) < values[0]:
            every[name] = min(values)
        rolled += [{name: value} for value in values[1:] if isinstance(value, str) and re.search(r"\d[dwDW]", value)]
    return [every | own for own in rolled] + ([every] if every else [])


def _names_in(text: str) -> set[str]:
    without_fields = re.sub(r"(?<!\.)\.\w+|[.\[\]{}]", " ", text)
    return set(map(fold, re.findall(WORD, without_fields)))


def _is_mere_word(value: Value, scope: Scope) -> bool:
    return isinstance(value, str) and not name_problem(value) and fold(value) not in map(fold, scope.given)


def _label_hints(inputs: Sequence[tuple[str, Axis]]) -> dict[str, str]:
    hints = {}
    for name, axis in inputs:
        for label, value in axis:
            if not isinstance(label, str) or isinstance(value, DataRow) or value in (label, f'"{label}"'):
                continue
            test = f"write {name} == {shown(value)}" if not isinstance(value, str) else f"{name} rolls {value}"
            hints[str(label)] = f"It is a label of the input {name}, and formulas see only its value: {test}."
    return hints
