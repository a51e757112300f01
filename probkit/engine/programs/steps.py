"""What a program is. Each step works on the results of earlier steps, which it names by position.

A branch is no jump. Dice carry a *guard*, the test under which they are rolled, and are none where it fails.

=============  ==========================================  ==========================================
Kind           Arguments                                   Detail
=============  ==========================================  ==========================================
number, input                                              its value, or its name
ARITHMETIC     numbers
lookup         a number                                    a ``Lookup``
check          a test that must not hold; perhaps a number the error's message, or what makes it of that number
loop           passes, numbers                             a program from those numbers to the first of them anew
carried        loop                                        which of its numbers, after the last pass
roll           guard, parameters                           a ``Maker``; the result is its die's total
dice           guard, count, parameters                    a ``Maker``
draw           guard, count, hand, hand's size, parameters a ``Maker``
one            a number, as a pool of one
pool, cancel   pools
either         test, pool, pool
only           pool, parameters                            a program: does the face, its input 0, pass?
ranked         pool, dice to pass over, dice to keep
matched, sets  pool, size of a set
word           pool                                        the word to count
scan           pools                                       a ``Scanner``
other READERS  pools
=============  ==========================================  ==========================================
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array
from probkit.engine.dice.nodes import Faces, Node

CARDS = limits.CARDS
FEWER_PASSES = "Let it run fewer times, as in for shot in 1..min(shots, 100) do."
NOT_IN_DECK = "the hand holds a card more often than the deck does. Draw each hand from what is left."

_TWICE_AS_WIDE = {1: np.int16, 2: np.int32}  # by bytes
_FEW_CHANGES = 4  # then comparing many keys with each is quicker than looking them up
_MANY = 500  # rows

SOURCES = frozenset({"dice", "draw"})
POOLS = SOURCES | {"one", "pool", "either", "only", "ranked", "matched", "cancel"}
SUMS = frozenset({"total", "count", "word"})  # readers to which each die adds on its own
READERS = SUMS | {"largest_set", "set_face", "sets", "straight", "beats", "scan"}
BY_NUMBER = (READERS - SUMS) | {"ranked", "matched", "cancel"}  # these look at all dice of a number together
RANDOM = SOURCES | {"roll"}


class Step(NamedTuple):
    kind: str
    args: tuple[int, ...] = ()
    detail: Any = None


class Card(NamedTuple):
    """What a face shows."""

    number: int
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Die:
    """One die of a pool."""

    node: Node
    separate: bool = False  # the node is an Explode, and each extra roll is a die of its own
    symbols: tuple[tuple[Card, int], ...] = ()  # where faces bear words: each face, with its copies

    def __call__(self) -> "Die":
        return self

    def cards(self) -> tuple[tuple[Card, int], ...]:
        """The faces as a deck."""
        if self.symbols:
            return self.symbols
        if not isinstance(self.node, Faces):
            raise InputError("cards are drawn from the faces of one plain die, as in draw(5, d{1..13:4}).")
        return tuple((Card(number), copies) for number, copies in Counter(self.node.faces).items())


Maker = Callable[..., Die]  # takes the step's parameters


class Scanner(Protocol):
    """A designer's own reading of pools."""

    @property
    def start(self) -> tuple[int, ...]: ...
    @property
    def faces(self) -> list[int]: ...
    def step(self, state: list[Array], face: int, counts: list[Array]) -> list[Array]: ...
    def result(self, state: list[Array]) -> Array: ...


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @functools.cached_property
    def rolls(self) -> bool:
        return any(step.kind in RANDOM or (step.kind == "loop" and step.detail.rolls) for step in self.steps)

    @functools.cached_property
    def schedule(self) -> "Schedule":
        last_reader = {arg: at for at, step in enumerate(self.steps) for arg in step.args if arg not in self.outputs}
        schedule = Schedule({}, [], [])
        for at, step in enumerate(self.steps):
            if step.kind == "number":
                schedule.numbers[at] = narrow(step.detail)
            elif step.kind == "input":
                schedule.inputs.append((at, step.detail))
            else:
                calculation = ARITHMETIC.get(step.kind, step.detail) if step.kind in CALCULATIONS else None
                schedule.tasks.append((at, step, calculation, {arg for arg in step.args if last_reader.get(arg) == at}))
        return schedule

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.steps, self.outputs)  # without its schedule


class Schedule(NamedTuple):
    """A program, laid out to be run very often."""

    numbers: dict[int, Array]
    inputs: list[tuple[int, Any]]
    tasks: list[tuple[int, Step, Any, set[int]]]  # any other step, its function if it has one, and what it reads last


@dataclass(frozen=True)
class Lookup:
    """The value at a position. With ``starts``, each value but the first holds from its start up to the next."""

    values: tuple[int, ...]
    starts: tuple[int, ...] | None = None

    @functools.cached_property
    def _values(self) -> Array:
        return np.array(self.values, narrow(max(map(abs, self.values))).dtype)

    @functools.cached_property
    def _changes(self) -> list[int]:
        """The positions whose value differs from the one before."""
        return [at for at in range(1, len(self.values)) if self.values[at] != self.values[at - 1]]

    @functools.cached_property
    def _by_byte(self) -> bytes:
        """``take`` would first widen each key to eight bytes."""
        return self._values.take(np.arange(256).astype(np.int8), mode="clip").tobytes()

    def __call__(self, keys: Array) -> Array:
        if self.starts is not None:
            return np.asarray(self._values.take(np.searchsorted(self.starts, keys, "right"), mode="clip"))
        if keys.size > _MANY * 20 and 0 < len(self._changes) < _FEW_CHANGES:
            steps = self._values[self._changes] - self._values[np.subtract(self._changes, 1)]  # they may wrap round
            passed = ((keys >= at).view(np.int8) * step for at, step in zip(self._changes, steps, strict=True))
            return np.asarray(sum(passed, self._values[0]))
        if keys.size > _MANY and keys.dtype == self._values.dtype == np.int8:
            return np.frombuffer(bytearray(keys.data).translate(self._by_byte), np.int8).reshape(keys.shape)
        return np.asarray(self._values.take(keys, mode="clip"))


def refuse_failed(check: Step, values: Sequence[Array]) -> None:
    """``values`` are those of the check's arguments."""
    if not values[0].any():
        return
    if len(values) == 1:
        raise InputError(check.detail)
    fails, numbers = np.broadcast_arrays(*values)
    raise InputError(check.detail(int(numbers[fails != 0].min())))


def parameters(step: Step) -> tuple[int, ...]:
    """The arguments of a random step that its maker takes."""
    return step.args[{"roll": 1, "dice": 2, "draw": 4}[step.kind] :]


def ancestors(steps: Sequence[Step], roots: Iterable[int], through: Callable[[int], bool] | None = None) -> list[int]:
    """The roots and all steps that they rest on, in order. With ``through``, only such steps are followed."""
    found = set(roots)
    waiting = list(found)
    while waiting:
        for arg in steps[waiting.pop()].args:
            if arg not in found and (through is None or through(arg)):
                found.add(arg)
                waiting.append(arg)
    return sorted(found)


def carried_by(steps: Sequence[Step], loop: int) -> list[int]:
    """The steps that read a loop's numbers."""
    return [at for at in range(loop, len(steps)) if steps[at].args == (loop,)]


def needed_in(body: Program, wanted: Iterable[int]) -> list[int]:
    """Those of the numbers that a loop's body sets which are wanted, or which a wanted one or a check rests on."""
    checks = [at for at, step in enumerate(body.steps) if step.kind == "check"]
    needed = set(wanted)
    while True:
        used = (body.steps[at] for at in ancestors(body.steps, [*checks, *(body.outputs[own] for own in needed)]))
        more = {step.detail for step in used if step.kind == "input" and step.detail < len(body.outputs)} - needed
        if not more:
            return sorted(needed)
        needed |= more


def luck_of(steps: Sequence[Step], results: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """Where results follow from loops by calculation alone: each loop, then the numbers that it needs for them."""
    used = ancestors(steps, results, lambda at: steps[at].kind != "loop")
    if any(steps[at].kind in RANDOM for at in used):
        return ()
    wanted: dict[int, set[int]] = {}
    for step in (steps[at] for at in used if steps[at].kind == "carried"):
        wanted.setdefault(step.args[0], set()).add(step.detail)
    return tuple((loop, *needed_in(steps[loop].detail, own)) for loop, own in wanted.items())


def pools_under(steps: Sequence[Step], roots: Iterable[int]) -> list[int]:
    """The roots, and the pools that they are made from."""
    return ancestors(steps, roots, lambda arg: steps[arg].kind in POOLS)


def _reach(values: Array) -> int:
    return max(-int(values.min(initial=0)), int(values.max(initial=0)))


def _checked(operation: np.ufunc) -> Callable[[Array, Array], Array]:
    def apply(first: Array, second: Array) -> Array:
        width = max(first.itemsize, second.itemsize)
        if width <= 2:  # then twice the width holds any result, and narrow numbers are quick
            return np.asarray(operation(first, second, dtype=_TWICE_AS_WIDE[width]))
        if operation(float(_reach(first)), float(_reach(second))) > 2**62:  # whole numbers might wrap round
            limits.VALUE.check(np.abs(operation(first, second, dtype=float)).max(), "Use smaller numbers.")
        result = np.asarray(operation(first, second, dtype=np.int64))
        limits.VALUE.check(_reach(result), "Use smaller numbers.")
        return result

    return apply


def _picked(test: Array, first: Array, second: Array) -> Array:
    """``np.where`` stalls on tests that follow no pattern. Arithmetic does not, and may wrap round on the way."""
    kind = np.promote_types(first.dtype, second.dtype)
    if test.size < _MANY or test.dtype != bool or kind.kind != "i" or kind.itemsize > 4:
        return np.where(test, first, second)
    return np.asarray(np.subtract(first, second, dtype=kind) * test.view(np.int8) + second)


def _side_by_side(operation: np.ufunc) -> Callable[[Array, Array], Array]:
    """For these, NumPy is many times as quick with two columns as with a column and one number."""

    def apply(first: Array, second: Array) -> Any:
        if not second.ndim and first.size > _MANY:
            second = np.full(first.shape, second, np.result_type(first, second))
        elif not first.ndim and second.size > _MANY:
            first = np.full(second.shape, first, np.result_type(first, second))
        return operation(first, second)

    return apply


def _divided(first: Array, second: Array) -> Array:
    """A check of its own refuses a division by 0 wherever it counts."""
    kind = _TWICE_AS_WIDE.get(max(first.itemsize, second.itemsize), np.int64)
    return np.asarray(np.floor_divide(first, np.where(second == 0, 1, second), dtype=kind))


def _remainder(first: Array, second: Array) -> Array:
    return np.asarray(np.remainder(first, np.where(second == 0, 1, second), dtype=np.int64))


ARITHMETIC: Mapping[str, Callable[..., Any]] = {
    "+": _checked(np.add),
    "-": _checked(np.subtract),
    "*": _checked(np.multiply),
    "//": _divided,
    "%": _remainder,
    "min": _side_by_side(np.minimum),
    "max": _side_by_side(np.maximum),
    "abs": lambda value: np.abs(value, dtype=np.int64),
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "and": _side_by_side(np.logical_and),
    "or": _side_by_side(np.logical_or),
    "not": np.logical_not,
    "if": _picked,
}


CALCULATIONS = frozenset({*ARITHMETIC, "lookup"})


def calculated(step: Step, values: Sequence[Array]) -> Any:
    """The result of one of the CALCULATIONS."""
    return ARITHMETIC.get(step.kind, step.detail)(*values)


def comparing(sign: str) -> Program:
    """The test of an ``only`` step that compares each die with its one parameter."""
    return Program((Step("input", (), 0), Step("input", (), 1), Step(sign, (0, 1))), (2,))


def narrow(value: int) -> Array:
    """A number in the smallest type that holds it, so that it does not widen the dice that it meets."""
    return np.array(value, np.min_scalar_type(-abs(value) - 1))


def calculate(test: Program, inputs: Sequence[Array]) -> Array:
    """The result of a program of arithmetic alone, whose inputs are named by position."""
    values: list[Array] = []
    for step in test.steps:
        if step.kind in CALCULATIONS:
            values.append(calculated(step, [values[arg] for arg in step.args]))
        else:
            values.append(inputs[step.detail] if step.kind == "input" else narrow(step.detail))
    return values[test.outputs[0]]
