"""Reading and checking the formulas of a written process."""

import re
from dataclasses import replace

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
_NOT_YET = "The parts of start cannot read each other. Put what they share in a rule or an input."
_GONE = "A name that a round sets is gone when the round ends. To keep it, add it to start."


def read_process(process: WrittenProcess, scope: Scope, check: Checker) -> ProcessFormulas:
    """Where ``check`` gains problems, only the columns of the result can be used."""
    start = _read_start(process, scope, check.at("start"))
    choices = process.choices or (("step", WrittenChoice()),)
    in_round = replace(scope, state=list(start)).hinting(dict.fromkeys(("round", "rounds", "turn"), _COUNT_ROUNDS))
    lines = "\n".join(filter(None, [process.step, *(choice.do for _, choice in choices)]))
    between = in_round.hinting(dict.fromkeys(re.findall(records.SETTING, lines), _GONE))
    turns = tuple(_read_turn(process, name, choice, in_round, check) for name, choice in choices)

    def without_dice(key: str, text: str | None, within: Scope) -> Formula | None:
        return check.at(key).without_dice(check.at(key).formula(text, within, test=True))

    habit = without_dice("habit", process.habit, replace(between, choices=[name for name, _ in choices]))
    ending = check.at("until")
    until = ending.without_dice(ending.test(process.until, between, "For a number of rounds, write rounds = 10."))
    rounds = without_dice("rounds", process.rounds, scope)
    goal = {"goal": check.at("goal").formula(process.goal, between, test=True)} if process.goal else {}
    show = {name: check.at("show").at(name).formula(text, between, test=True) for name, text in process.show or ()}

    flags = {fold(name) for name, first in start.items() if first and first.is_test}
    columns: list[tuple[str, Kind]] = [
        (name, "chance" if formula and fold(formula.text) in flags else kind_of(formula))
        for name, formula in (*goal.items(), *show.items())
    ]
    if goal and process.choices:
        columns.insert(1, ("habit_goal", columns[0][1]))
        columns.append(("advice", "text"))
    columns.append(("mean_rounds", "mean"))
    low_goal = "goal" in map(fold, process.lower_is_better or ())
    return ProcessFormulas(
        readable(start), turns, until, rounds, habit, readable(goal | show), bool(goal), low_goal, tuple(columns)
    )


def _read_start(process: WrittenProcess, scope: Scope, check: Checker) -> dict[str, Formula | None]:
    first = dict(process.start or ())
    check.apart(first, scope.given, "a rule or an input")
    scope = scope.hinting(dict.fromkeys(first, _NOT_YET))
    return {name: check.at(name).formula(records.formula(value), scope) for name, value in first.items()}


def _read_turn(process: WrittenProcess, name: str, choice: WrittenChoice, scope: Scope, check: Checker) -> Turn:
    own = check.at("choices").at(name)
    when = own.at("when").without_dice(own.at("when").formula(choice.when, scope, test=True))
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
