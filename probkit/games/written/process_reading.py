"""Reading and checking the formulas of a written process. An encounter has the same ``Reader``, and more keys."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from probkit.base.errors import hint, shown
from probkit.base.readers import fold
from probkit.games.written import records
from probkit.games.written.checking import Checker
from probkit.games.written.processes import ProcessFormulas, Turn
from probkit.games.written.records import WrittenChoice, WrittenProcess
from probkit.games.written.rolls import kind_of, readable
from probkit.notation.formulas import Formula, Scope
from probkit.study.tables import Kind

_COUNT_ROUNDS = "To count rounds, start with turn = 0, and add turn = turn + 1 to step."
_GONE = "A name that a round sets is gone when the round ends. To keep it, add it to start."
Found = dict[str, Formula | None]  # by name. None stands for a formula at fault.


@dataclass(frozen=True)
class Reader:
    check: Checker
    rolls_in: str  # the key whose lines can roll dice into the state

    def at(self, key: str) -> Self:
        return replace(self, check=self.check.at(key))

    def first_values(self, key: str, values: Iterable[tuple[str, records.Value]] | None, scope: Scope) -> Found:
        first = dict(values or ())
        not_yet = f"The parts of {key} cannot read each other. Put what they share in a rule, an input or a field."
        scope = scope.hinting(dict.fromkeys(first, not_yet))
        return {name: self.check.at(key).at(name).formula(records.formula(one), scope) for name, one in first.items()}

    def show(self, texts: Iterable[tuple[str, str]] | None, scope: Scope) -> Found:
        return {name: self.check.at("show").at(name).formula(text, scope, test=True) for name, text in texts or ()}

    def until(self, text: str | None, scope: Scope) -> Formula | None:
        return self.test("until", text, scope, "For a number of rounds, write rounds = 10.")

    def test(self, key: str, text: str | None, scope: Scope, instead: str) -> Formula | None:
        """A formula without dice that is no bare number."""
        return self._unless_rolled(key, self.check.at(key).test(text, scope, instead))

    def without_dice(self, key: str, text: str | None, scope: Scope) -> Formula | None:
        return self._unless_rolled(key, self.check.at(key).formula(text, scope, test=True))

    def _unless_rolled(self, key: str, found: Formula | None) -> Formula | None:
        if found and found.rolls:
            self.check.at(key).report(
                "this may not roll dice, nor read a rule or a field that does. "
                f"Roll into the state in {self.rolls_in}, and read that."
            )
            return None
        return found


def kinds_of(last: Found, state: Mapping[str, Formula | None]) -> dict[str, Kind]:
    """A test gives a chance, and so does a part of the ``state`` that began as one. Anything else gives a mean."""
    flags = {fold(name) for name, first in state.items() if first and first.is_test}
    return {name: "chance" if one and fold(one.text) in flags else kind_of(one) for name, one in last.items()}


def read_process(process: WrittenProcess, scope: Scope, check: Checker) -> ProcessFormulas:
    """Where ``check`` gains problems, only the columns of the result can be used."""
    reader = Reader(check, rolls_in="step")
    check.at("start").apart(dict(process.start or ()), scope.given, "a rule or an input")
    start = reader.first_values("start", process.start, scope)
    choices = process.choices or (("step", WrittenChoice()),)
    in_round = replace(scope, state=list(start)).hinting(dict.fromkeys(("round", "rounds", "turn"), _COUNT_ROUNDS))
    lines = "\n".join(filter(None, [process.step, *(choice.do for _, choice in choices)]))
    between = in_round.hinting(dict.fromkeys(re.findall(records.SETTING, lines), _GONE))
    turns = tuple(_read_turn(process, name, choice, in_round, reader) for name, choice in choices)
    habit = reader.without_dice("habit", process.habit, replace(between, choices=[name for name, _ in choices]))
    until = reader.until(process.until, between)
    rounds = reader.without_dice("rounds", process.rounds, scope)
    goal = {"goal": check.at("goal").formula(process.goal, between, test=True)} if process.goal else {}
    show = reader.show(process.show, between)

    columns = [*kinds_of(goal, start).items(), *kinds_of(show, start).items()]
    if goal and process.choices:
        columns.insert(1, ("habit_goal", columns[0][1]))
        columns.append(("advice", "text"))
    columns.append(("mean_rounds", "mean"))
    low_goal = "goal" in map(fold, process.lower_is_better or ())
    return ProcessFormulas(
        readable(start), turns, until, rounds, habit, readable(goal | show), bool(goal), low_goal, tuple(columns)
    )


def _read_turn(process: WrittenProcess, name: str, choice: WrittenChoice, scope: Scope, reader: Reader) -> Turn:
    check = reader.check
    own = check.at("choices").at(name)
    when = reader.at("choices").at(name).without_dice("when", choice.when, scope)
    do = own.at("do").formula(choice.do, scope, result=False)
    stepping = check if do else check.doubting(choice.do)
    step = stepping.at("step").formula(process.step, scope, result=False, after=[do] if do else [])
    if bool(do) == bool(choice.do) and bool(step) == bool(process.step):
        read = {fold(name) for lines in (do, step) if lines for name in lines.reads}
        for lines, place in ((do, own.at("do")), (step, check.at("step"))):
            if lines:
                _check_what_is_set(lines, read, scope, place)
    return Turn(name, tuple(filter(None, (do, step))), when)


def _check_what_is_set(lines: Formula, read: set[str], scope: Scope, check: Checker) -> None:
    if not lines.sets:
        check.report("this sets no name, so it changes nothing. Write lines such as hp = hp - d6.")
    for name in sorted(lines.sets.difference(scope.state)):
        if name in scope.given:
            check.warn(
                f"{shown(name)} is a rule or an input, so this change is lost when the round ends, and no definition "
                "sees it. Use another name, and to keep the change, add that name to start."
            )
        elif fold(name) not in read:
            check.warn(
                f"{shown(name)} is no part of the state, and nothing reads it. {hint(name, scope.state)}".strip()
            )
