"""Running a program. Each node of its tree becomes a Python function of the variables, and no text becomes code."""

import itertools
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from lark import Token

from probkit.anydice_language import dice, values
from probkit.anydice_language.arithmetic import EFFORT, OPERATIONS
from probkit.anydice_language.dice import Dice
from probkit.anydice_language.functions import DEPTH, Function, NoSuchVariable, Variables, call
from probkit.anydice_language.library import LIBRARY, library_function
from probkit.anydice_language.parsing import Syntax, parsed, place_in
from probkit.anydice_language.run import ORDERS, POSITION_ORDER, Run
from probkit.anydice_language.values import Sequence, Value
from probkit.base import limits
from probkit.base.errors import InputError, LimitError, hint, shown, unknown

Code = Callable[[Variables], Value]  # a statement gives None, unless it ends its function with a result
_NAMED_VARIABLE = re.compile(r"\[([A-Z_]+)\]")
_PYTHON_FRAMES = 30 * limits.ANYDICE_DEPTH.most
_LARGEST = limits.VALUE.most
_STEPS_TO_READ = 120  # for each node of the tree, so that a long program is refused as soon as a short one
_deep = threading.Lock()


def run_program(text: str, fractions: bool) -> dict[str, Dice]:
    """The outputs by name, in order. With ``fractions``, their weights are whole numbers."""
    text = re.sub(r"\r\n?", "\n", text)
    tree = parsed(text)
    run = Run(fractions, {})
    compiler = _Compiler(run)
    try:
        with _room_for_recursion():
            compiler.block(tree)({DEPTH: 0})
    except NoSuchVariable as missing:
        advice = f"{hint(missing.name, compiler.variables - {missing.name})}Set it first, as in {missing.name[:30]}: 3."
        problem = InputError(f"there is no variable {shown(missing.name)}. {advice}")
        raise problem.at(place_in(text, missing.position)) from None
    except RecursionError:
        problem = LimitError("calls, brackets or operators are nested too deeply. Use variables, or less depth.")
        raise problem.at(place_in(text, run.fault or 0)) from None
    except InputError as error:
        raise error.at(place_in(text, run.fault or 0)) from None
    return compiler.outputs


@contextmanager
def _room_for_recursion() -> Iterator[None]:
    """Python's limit belongs to the whole process, so programs take turns."""
    with _deep:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, _PYTHON_FRAMES))
        try:
            yield
        finally:
            sys.setrecursionlimit(before)


@dataclass
class _Scope:
    """What is noted of a function's body, or of the program outside them, as it is compiled."""

    is_function: bool = False
    sure: set[str] = field(default_factory=set)  # the variables that have been set by now, whatever the conditions
    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    steps: int = 0  # of the block at hand


class _Compiler:
    """One method for each rule of the grammar, which takes that rule's children."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.scope = _Scope()
        self.variables: set[str] = set()
        self.nesting = 0
        self.position = 0  # in the text, of what is being compiled
        self.outputs: dict[str, Dice] = {}
        self.name_counts: Counter[str] = Counter()

    def compiled(self, tree: Any) -> Code:
        self.run.steps += _STEPS_TO_READ
        self.scope.steps += 1
        self.nesting += 1
        if self.nesting > limits.ANYDICE_NESTING.most:
            self.run.blame(self.position)
            limits.ANYDICE_NESTING.check(self.nesting, "Put parts of it in variables or functions.")
        self.position = next(
            (child.start_pos or 0 for child in tree.children if isinstance(child, Token)), self.position
        )
        code: Code = getattr(self, tree.data)(*tree.children)
        self.nesting -= 1
        return code

    def refuse(self, token: Token, problem: str) -> InputError:
        self.run.blame(token.start_pos or 0)
        return InputError(problem)

    def block(self, tree: Any) -> Code:
        run = self.run
        outer_steps = self.scope.steps
        self.scope.steps = 4
        for before, after in itertools.pairwise(_statements(tree)):
            if before.data == "result" and self.scope.is_function:
                raise self.refuse(
                    after.children[0], "this is never reached, since 'result' ends the function. Expected '}'."
                )
        statements = [(statement.children[0].start_pos, self.compiled(statement)) for statement in _statements(tree)]
        steps = self.scope.steps
        self.scope.steps = outer_steps

        def block(variables: Variables) -> Value:
            run.spend(steps)
            for position, statement in statements:
                try:
                    result = statement(variables)
                except (InputError, RecursionError):
                    run.blame(position)
                    raise
                if result is not None:
                    return result
            return None

        return block

    def branch(self, tree: Syntax, *sets: str) -> tuple[Code, set[str]]:
        """A block that may not be run, and the variables that are sure to be set if it is."""
        before = self.scope.sure
        self.scope.sure = before | set(sets)
        code = self.block(tree)
        after = self.scope.sure
        self.scope.sure = before
        return code, after

    def assignment(self, token: Token, operation: Syntax) -> Code:
        name = str(token)
        value = self.compiled(operation)
        self.variables.add(name)
        self.scope.sets.add(name)
        self.scope.sure.add(name)

        def assign(variables: Variables) -> None:
            variables[name] = value(variables)

        return assign

    def condition(
        self, _: Token, operation: Syntax, if_true: Syntax, __: Token | None, if_false: Syntax | None
    ) -> Code:
        run = self.run
        test = self.compiled(operation)
        then, sure = self.branch(if_true)
        otherwise = None
        if if_false:
            otherwise, sure_otherwise = self.branch(if_false)
            self.scope.sure = sure & sure_otherwise

        def choose(variables: Variables) -> Value:
            value = test(variables)
            if value if type(value) is int else values.is_true(run, value):
                return then(variables)
            return otherwise(variables) if otherwise else None

        return choose

    def loop(self, _: Token, token: Token, __: Token, operation: Syntax, block: Syntax) -> Code:
        name = str(token)
        numbers = self.compiled(operation)
        self.variables.add(name)
        self.scope.sets.add(name)
        body, _sure = self.branch(block, name)

        def repeat(variables: Variables) -> Value:
            sequence = numbers(variables)
            if type(sequence) is not tuple:
                raise InputError("a loop goes over a sequence. Put this in braces, as in {1..6} or {d6}.")
            for number in sequence:
                variables[name] = number
                result = body(variables)
                if result is not None:
                    return result
            return None

        return repeat

    def definition(self, keyword: Token, *parts: Any) -> Code:
        self.check_outside(keyword)
        run = self.run
        *signature, block = parts
        parameters = tuple(self.parameter(*part.children) for part in signature if not isinstance(part, Token))
        names = {name for name, _ in parameters}
        self.variables |= names
        outer = self.scope
        self.scope = scope = _Scope(is_function=True, sure=set(names))
        body = self.block(block)
        self.scope = outer
        function = Function(_name_of(signature), parameters, body, scope.reads, scope.sets - names, scope.calls)

        def define(_: Variables) -> None:
            run.functions[function.name] = function
            run.known.clear()

        return define

    def parameter(self, name: Token, kind: Token | None) -> tuple[str, str]:
        if kind and kind not in ("n", "s", "d", "?"):
            raise self.refuse(kind, f"{shown(str(kind))} is no type. Expected n (number), s (sequence), d (dice) or ?.")
        return str(name), str(kind or "?")

    def result(self, keyword: Token, operation: Syntax) -> Code:
        if not self.scope.is_function:
            raise self.refuse(keyword, "'result' belongs inside a function. Expected 'output' here.")
        return self.compiled(operation)

    def check_outside(self, keyword: Token) -> None:
        if self.scope.is_function:
            raise self.refuse(keyword, f"'{keyword}' cannot stand inside a function. Expected 'result', or '}}' first.")

    def output(self, keyword: Token, operation: Syntax, _: Token | None, text: Token | None) -> Code:
        self.check_outside(keyword)
        run = self.run
        value = self.compiled(operation)
        name = self.text(text) if text else lambda _: ""

        def output(variables: Variables) -> None:
            limits.ANYDICE_OUTPUTS.check(len(self.outputs) + 1, "Use shorter loops.")
            result = value(variables)
            die = dice.summed(
                run, result if type(result) is Dice else values.unary(run, "d", values.as_sequence(run, result))
            )
            if run.fractions:
                dice.spend_on_values(run, 3 * len(die.odds.values), dice.bits_of(die.odds))
            self.outputs[self.unused(name(variables).strip() or f"output {len(self.outputs) + 1}")] = die

        return output

    def unused(self, name: str) -> str:
        """The name, with a number after it if an output has it already: a table would mix their rows."""
        limits.ANYDICE_NAME.check(len(name), "Give it a shorter name.")
        free = name
        while free in self.outputs:
            self.name_counts[name] += 1
            free = f"{name} ({self.name_counts[name] + 1})"
        return free

    def text(self, token: Token) -> Callable[[Variables], str]:
        """Text in quotes, with the value of each variable that it names in square brackets."""

        def text(variables: Variables) -> str:
            def value(match: re.Match[str]) -> str:
                if match[1] not in variables:
                    raise NoSuchVariable(match[1], (token.start_pos or 0) + match.start(1))
                return values.as_text(variables[match[1]])

            self.run.spend(20 + 4 * len(token))
            return _NAMED_VARIABLE.sub(value, token)[1:-1]

        return text

    def setting(self, keyword: Token, text: Token, _: Token, to: Token | Syntax) -> Code:
        self.check_outside(keyword)
        run = self.run
        name = text[1:-1]
        if name not in run.settings:
            raise self.refuse(text, unknown("setting", name, run.settings))
        value = self.text(to) if isinstance(to, Token) else self.compiled(to)

        def change(variables: Variables) -> None:
            chosen = value(variables)
            if name == POSITION_ORDER:
                if chosen not in ORDERS:
                    raise InputError(f'expected "{ORDERS[0]}" or "{ORDERS[1]}" for "{name}".')
            elif type(chosen) is not int or chosen < 1:
                raise InputError(f'expected a number of 1 or more for "{name}".')
            run.settings[name] = chosen
            run.known.clear()

        return change

    def number(self, digits: Token) -> Code:
        if float(digits) > _LARGEST:
            raise self.refuse(digits, f"this number is too large. Expected one up to {_LARGEST:,}.")
        number = int(float(digits))
        return lambda _: number

    def variable(self, token: Token) -> Code:
        name = str(token)
        if name not in self.scope.sure:
            self.scope.reads.add(name)

        def read(variables: Variables) -> Value:
            try:
                return variables[name]
            except KeyError:
                raise NoSuchVariable(name, token.start_pos or 0) from None

        return read

    def unary(self, token: Token, operation: Syntax) -> Code:
        run = self.run
        sign = str(token)
        operand = self.compiled(operation)
        self.scope.steps += 3
        return lambda variables: values.unary(run, sign, operand(variables))

    def binary(self, left: Syntax, token: Token, right: Syntax) -> Code:
        run = self.run
        sign = str(token)
        first = self.compiled(left)
        second = self.compiled(right)
        on_numbers = OPERATIONS.get(sign)
        self.scope.steps += EFFORT.get(sign, 2)

        def operate(variables: Variables) -> Value:
            one = first(variables)
            two = second(variables)
            try:
                if type(one) is int and type(two) is int and on_numbers:  # the usual case, in short
                    result = on_numbers(one, two)
                    if -_LARGEST <= result <= _LARGEST:
                        return result
                return values.binary(run, sign, one, two)
            except InputError:
                run.blame(token.start_pos or 0)
                raise

        return operate

    def sequence(self, *trees: Syntax) -> Code:
        run = self.run
        parts = [self.compiled(tree) for tree in trees]
        return lambda variables: values.joined(run, [part(variables) for part in parts])

    def part(self, start: Syntax, end: Syntax | None, repeats: Syntax | None) -> Code:
        run = self.run
        first = self.compiled(start)
        last = self.compiled(end) if end else None
        times = self.compiled(repeats) if repeats else None
        self.scope.steps += 3

        def numbers(variables: Variables) -> Sequence:
            value = first(variables)
            sequence = values.counted(run, value, last(variables)) if last else values.as_sequence(run, value)
            return values.repeated(run, sequence, times(variables)) if times else sequence

        return numbers

    def call(self, bracket: Token, *parts: Token | Syntax) -> Code:
        run = self.run
        name = _name_of(parts)
        arguments = [self.compiled(part) for part in parts if not isinstance(part, Token)]
        built_in = library_function(run, name)
        self.scope.calls.add(name)

        def invoke(variables: Variables) -> Value:
            try:
                function = run.functions.get(name, built_in)
                if not function:
                    near = hint(f"[{name}]", [f"[{other}]" for other in (*run.functions, *LIBRARY)])
                    raise InputError(f"there is no function {shown(f'[{name}]')}. {near}Define it before it is used.")
                return call(run, function, [argument(variables) for argument in arguments], variables)
            except InputError:
                run.blame(bracket.start_pos or 0)
                raise

        return invoke


def _statements(tree: Syntax) -> list[Any]:
    """Those of a block. After ``else``, a condition may stand without braces."""
    return [tree] if tree.data == "condition" else tree.children


def _name_of(parts: Any) -> str:
    return " ".join(part if isinstance(part, Token) else "?" for part in parts)
