"""Encounters that are valid, and hardly what their author meant. Each warning says how to write either meaning."""

from collections.abc import Iterator

from probkit.base.errors import listed, shown
from probkit.base.readers import fold
from probkit.engine.processes.sides import AMONG
from probkit.games.written.checking import Checker
from probkit.games.written.encounters import ActionFormulas, EncounterFormulas
from probkit.notation.formulas import Formula, Scope, read_formula
from probkit.notation.formulas.members import ROUND
from probkit.notation.tree import Form, unbracketed, walk

_BACK_IN = {"<": "+", "<=": "+", ">": "-", ">=": "-"}  # for the sign of a test, the change that can undo it


def warn_of_doubts(formulas: EncounterFormulas, scope: Scope, check: Checker) -> None:
    for place, formula in check.read:
        if place.startswith(check.place):
            _warn_of_counting(formulas, formula, Checker(place))
            _warn_of_hidden_fields(formulas, formula, Checker(place))
    _warn_of_the_end(formulas, check)
    for key, test in {"out": formulas.out, "until": formulas.until}.items():
        if test:
            _warn_of_passing_by(formulas, test, check.at(key))
    for key, lines in {"turn_start": formulas.turn_start, "turn_end": formulas.turn_end}.items():
        if lines and formulas.out:
            _warn_of_coming_back(lines, formulas.out, check.at(key))
    _warn_of_the_order(formulas, check.at("actions"))
    for action in formulas.actions:
        _warn_of_the_target(formulas, action, check.at("actions").at(action.name).at("target"))
        _warn_of_one_roll(action, scope, check.at("actions").at(action.name).at("do"))


def _warn_of_counting(formulas: EncounterFormulas, formula: Formula, check: Checker) -> None:
    groups = {*AMONG, *map(fold, formulas.sides)}
    for call in walk(formula.form):
        if call.kind == "call" and call.value == "count" and [part.kind for part in call.parts] == ["field"]:
            [values] = call.parts
            if values.parts[0].kind == "name" and values.parts[0].value in groups:
                check.warn(
                    f"{call.place.typed} counts all of them who are in. For those where it is not 0, write "
                    f"count({values.place.typed} != 0)."
                )


def _warn_of_hidden_fields(formulas: EncounterFormulas, formula: Formula, check: Checker) -> None:
    """State that has the name of its field is set against itself, as in min(me.hp + d6, me.hp)."""
    hiding = {fold(name) for name, first in formulas.start.items() if fold(first.text) == fold(f"me.{name}")}
    for piece in walk(formula.form):
        if piece.kind == "compare" or (piece.kind == "call" and piece.value in ("min", "max")):
            reads = [
                {own.place.typed for own in walk(part) if own.kind == "field" and own.value in hiding}
                for part in piece.parts
            ]
            for typed in sorted(reads[0].intersection(*reads) if len(reads) == 2 else ()):
                name = typed.rpartition(".")[2]
                check.warn(
                    f"in {piece.place.typed}, {typed} is the present value both times, since the state hides the "
                    f'field. To read the full value too, add it to start, as in full_{name} = "me.{name}".'
                )


# Being out, and the end


def _warn_of_the_end(formulas: EncounterFormulas, check: Checker) -> None:
    shared = set(map(fold, formulas.shared))
    if formulas.out and formulas.state and not _reads_state(formulas, formulas.out):
        check.at("out").warn(
            "this reads nothing that changes, so nobody goes out along the way. Fields stay as they are: test the "
            f"state, as in me.{formulas.state[0]} <= 0."
        )
    if formulas.until and ROUND in formulas.until.reads:
        check.at("until").warn(
            f"this is tested after each turn, so with {ROUND} it can end the encounter in the middle of a round. For "
            "whole rounds, write rounds = 10."
        )
    if formulas.until and len(formulas.sides) == 1 and not formulas.goal:
        check.warn(
            'with one side and no goal, it is won whenever somebody is still in. Add one, as in goal = "loot >= 6".'
        )
    if formulas.goal and not formulas.goal.is_test and fold(formulas.goal.text) not in shared:
        check.at("goal").warn("this is no test, so the encounter is won whenever it is not 0. For its mean, use show.")


def _reads_state(formulas: EncounterFormulas, formula: Formula) -> bool:
    changing = {ROUND, *formulas.shared, *(f"me.{name}" for name in formulas.state)}
    return not set(map(fold, changing)).isdisjoint(map(fold, formula.reads))


def _warn_of_passing_by(formulas: EncounterFormulas, test: Formula, check: Checker) -> None:
    """A test for one exact value, of a number that moves in larger steps than 1."""
    every_line = [formulas.turn_start, formulas.turn_end, formulas.step]
    every_line += [lines for action in formulas.actions for lines in (action.before, action.do)]
    settings = [line for lines in every_line if lines for line in walk(lines.form) if line.kind in ("set", "set_field")]
    for piece in _comparisons(test):
        tested, limit = piece.parts
        is_floor = limit.kind == "number" and limit.value == 0  # which is reached by going down, and else by going up
        settings.sort(key=_adds, reverse=not is_floor)
        for line in settings if piece.value == "==" else ():
            change = unbracketed(line.parts[-1])
            is_step = change.kind == "sum" and _is_same_state(change.parts[0], tested)
            if is_step and _sets(line, tested) and not (len(change.parts) == 2 and change.parts[1].is_one):
                sign = "<=" if change.value[0] == "-" else ">="
                check.warn(
                    f"{line.place.typed} can go past {limit.place.typed}, and then this does not hold. Write "
                    f"{tested.place.typed} {sign} {limit.place.typed}."
                )
                break


def _adds(line: Form) -> bool:
    change = unbracketed(line.parts[-1])
    return change.kind == "sum" and change.value[0] == "+"


def _warn_of_coming_back(lines: Formula, out: Formula, check: Checker) -> None:
    """A line that heals under no condition."""
    for piece in _comparisons(out):
        tested = piece.parts[0]
        for line in lines.form.parts if lines.form.kind == "lines" else [lines.form]:
            if line.kind != "set_field" or not _sets(line, tested) or any(own.kind == "if" for own in walk(line)):
                continue
            sums = [own for own in walk(line) if own.kind == "sum" and _is_same_state(own.parts[0], tested)]
            if any(own.value[0] == _BACK_IN.get(piece.value) for own in sums):
                check.warn(
                    "this also runs for a member who is out, and can bring them back in. Say whom it is for, as in "
                    f"if not ({out.text}) then {line.place.typed}. For everybody, begin with if true then."
                )


def _comparisons(test: Formula) -> Iterator[Form]:
    return (piece for piece in walk(test.form) if piece.kind == "compare" and len(piece.parts) == 2)


def _is_same_state(one: Form, other: Form) -> bool:
    """Whether both are one shared name, or one part of any member's state."""
    return one.kind in ("name", "field") and (one.kind, one.value) == (other.kind, other.value)


def _sets(line: Form, state: Form) -> bool:
    if line.kind == "set":
        return bool(state.kind == "name" and fold(line.value) == state.value)
    return _is_same_state(line.parts[0], state)


# Actions


def _warn_of_the_order(formulas: EncounterFormulas, check: Checker) -> None:
    always_there = (None, "allies", "enemies") if len(formulas.sides) > 1 else (None, "allies")
    for position, action in enumerate(formulas.actions[:-1]):
        if not (action.when or action.where or action.free) and action.among in always_there:
            later = listed(own.name for own in formulas.actions[position + 1 :])
            check.at(action.name).warn(
                f"a member takes the first action that they can, and this one is always possible. So nobody gets to "
                f"{later}. List {action.name} last, or give it a when, or free = true if the turn goes on."
            )
            return


def _warn_of_the_target(formulas: EncounterFormulas, action: ActionFormulas, check: Checker) -> None:
    if action.among == "enemies" and len(formulas.sides) == 1:
        check.warn("there is only one side, so nobody has enemies and this is never taken. Add their side to sides.")
    if action.score and not any(piece.kind == "name" and piece.value == "target" for piece in walk(action.score.form)):
        example = next(iter(formulas.state), "health")
        check.warn(f"{action.score.text} is the same for all, so the first listed is picked. Read target.{example}.")
    if action.where and formulas.out and action.among != "fallen":
        as_out = "".join(action.where.text.replace("target.", "me.").split())
        if as_out == "".join(formulas.out.text.split()):
            check.warn(
                f"{action.among} are only those who are in, so nobody passes where. For allies who are out, write "
                'among = "fallen".'
            )


def _warn_of_one_roll(action: ActionFormulas, scope: Scope, check: Checker) -> None:
    """Lines that run several times in a turn, and read a rule that holds dice."""
    if not action.do or not (action.every or (action.times and action.times.text != "1")):
        return
    for name in sorted(action.do.reads):
        if isinstance(scope.given.get(name), str) and read_formula(name, scope, pool=True, warn=lambda _: None).rolls:
            check.warn(
                f"{shown(name)} is rolled once for the whole turn, so each {'target' if action.every else 'time'} "
                f"gets the same roll. For a new roll each time, make it a definition, and write {name}(). To keep the "
                f"one roll, give it a name in before, as in roll = {name}."
            )
