"""Rewriting a program into one that gives the same results with less work.

Sums over a mixed pool are taken part by part, so that independent dice stay apart. Dice that are read only once become
plain trees of dice, which have faster methods and know what a cut-off touches.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Absolute, Count, Divide, Negate, comparison
from probkit.engine.dice.nodes import Changed, Node, Product, Sum
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.steps import (
    BY_NUMBER,
    SOURCES,
    SUMS,
    Die,
    Maker,
    Program,
    Step,
    carried_by,
    comparing,
    needed_in,
    parameters,
    pools_under,
)

_DEEPEST = 40  # pools within pools, or dice within dice: beyond this they stay as steps
_MOST_FALLS = 1000  # of a pool that is listed: those of 7d6 or 4d10. From there on, a scan does as well.


def simplified(program: Program, fixed: Mapping[object, int] | None = None) -> Program:
    """``fixed`` gives some inputs a value."""
    return _fused(taken_apart(program, fixed or {}))


def taken_apart(program: Program, fixed: Mapping[object, int]) -> Program:
    steps = program.steps
    builder = Builder()
    moved: list[int] = []
    whole = set(pools_under(steps, [at for at, step in enumerate(steps) if step.kind in BY_NUMBER]))
    done: dict[tuple[int, Step, tuple[Step, ...]], int] = {}

    def summed(pool: int, reader: Step, filters: tuple[Step, ...], depth: int) -> int:
        if (pool, reader, filters) in done:
            return done[pool, reader, filters]
        kind, args, _ = steps[pool]
        if pool in whole or depth > _DEEPEST or kind not in ("only", "either", "pool") or not args:
            result = moved[pool]
            for test in filters:
                result = builder.add("only", result, *(moved[arg] for arg in test.args[1:]), detail=test.detail)
            result = builder.add(reader.kind, result, detail=reader.detail)
        elif kind == "only":
            result = summed(args[0], reader, (steps[pool], *filters), depth + 1)
        elif kind == "either":
            result = builder.add("if", moved[args[0]], *(summed(arg, reader, filters, depth + 1) for arg in args[1:]))
        else:
            result = summed(args[0], reader, filters, depth + 1)
            for arg in args[1:]:
                result = builder.add("+", result, summed(arg, reader, filters, depth + 1))
        done[pool, reader, filters] = result
        return result

    carried: dict[int, int] = {}  # of the latest loop
    for at, step in enumerate(steps):
        if step.kind == "input" and step.detail in fixed:
            moved.append(builder.number(fixed[step.detail]))
        elif step.kind == "loop":
            wanted = {steps[reader].detail for reader in carried_by(steps, at)}
            carried = _lean_loop(builder, step.detail, [moved[arg] for arg in step.args], wanted)
            moved.append(-1)
        elif step.kind == "carried":
            moved.append(carried[step.detail])
        elif step.kind in SUMS:
            moved.append(summed(step.args[0], step._replace(args=()), (), 0))
        else:
            moved.append(builder.add(step.kind, *(moved[arg] for arg in step.args), detail=step.detail))
    return builder.program([moved[output] for output in program.outputs])


def _lean_loop(builder: Builder, body: Program, args: Sequence[int], wanted: set[int]) -> dict[int, int]:
    """Add the loop with a simpler body, and only the numbers that the wanted ones rest on. Returns each one's step."""
    passes, *numbers = args
    known = {position: builder.known(numbers[position]) for position in range(len(body.outputs), len(numbers))}
    fixed: dict[object, int] = {position: value for position, value in known.items() if value is not None}
    if builder.known(passes) == 0:
        return dict(enumerate(numbers))
    changing = needed_in(body, wanted)
    try:
        lean = simplified(Program(body.steps, tuple(body.outputs[own] for own in changing)), fixed)
    except LimitError:
        raise
    except InputError as error:  # every pass fails
        builder.add("check", passes, detail=str(error))
        return dict(enumerate(numbers))
    read = {step.detail for step in lean.steps if step.kind == "input"}
    order = [*changing, *sorted(read.difference(changing))]
    steps = [step._replace(detail=order.index(step.detail)) if step.kind == "input" else step for step in lean.steps]
    lasts = builder.loop(passes, [numbers[position] for position in order], Program(tuple(steps), lean.outputs))
    return dict(zip(changing, lasts, strict=True))


@dataclass(frozen=True)
class _Total:
    """Makes the sum of some dice. Takes how many to pass over and to keep, then each part's count and parameters."""

    parts: tuple[tuple[Maker, int], ...]  # each with its number of parameters

    def __call__(self, skip: int, keep: int, *rest: int) -> Die:
        values = iter(rest)
        dice = []
        for maker, wanted in self.parts:
            count = next(values)
            given = [next(values) for _ in range(wanted)]
            if count > 0:
                dice.append((maker(*given).node, count))
        size = sum(count for _, count in dice)
        limits.DICE.check(size, "Roll fewer dice.")
        keep = max(min(keep, size - skip), 0)
        return Die(dice[0][0] if size == keep == 1 else nodes.kept(dice, skip, keep))


class _Fuser:
    """Replaces steps in place. Those that they no longer need are dropped at the end."""

    def __init__(self, program: Program) -> None:
        self.builder = Builder()
        self.moved: list[int] = []
        self.uses: Counter[int] = Counter()
        self.depths: Counter[int] = Counter()
        uses = Counter([*program.outputs, *(arg for step in program.steps for arg in step.args)])
        for at, step in enumerate(program.steps):
            step = step._replace(args=tuple(self.moved[arg] for arg in step.args))
            fused = self._total(step) if step.kind == "total" else self._arithmetic(step)
            if fused is None:
                fused = self._add(self._as_dice(step) if step.kind == "one" else step)
            self.moved.append(fused)
            self.uses[fused] += uses[at]

    def _add(self, step: Step) -> int:
        """Makes the die at once where that is sure to be rolled and its parameters are known."""
        wanted = parameters(step) if step.kind in ("roll", "dice") else ()
        if wanted:
            given = [self.builder.known(arg) for arg in wanted]
            rolled = all(self.builder.known(arg) for arg in step.args[: -len(wanted)])
            if None not in given and (rolled or self._plain(step.detail)):
                step = Step(step.kind, step.args[: -len(wanted)], step.detail(*given))
        return self.builder.add(step.kind, *step.args, detail=step.detail)

    @staticmethod
    def _plain(maker: Maker) -> bool:
        """Whether it only adds up dice that have been made already, and so cannot be refused."""
        return isinstance(maker, _Total) and all(isinstance(part, Die) for part, _ in maker.parts)

    def _lone_roll(self, position: int) -> bool:
        step = self.builder.steps[position]
        return step.kind == "roll" and isinstance(step.detail, Die) and self.uses[position] == 1

    def _as_dice(self, step: Step) -> Step:
        """A roll that is only put in a pool is read with the pool, face by face."""
        if not self._lone_roll(step.args[0]):
            return step
        roll = self.builder.steps[step.args[0]]
        return Step("dice", (roll.args[0], self.builder.number(1)), Die(roll.detail.node))

    def _total(self, step: Step) -> int | None:
        builder = self.builder
        steps = builder.steps
        pool = step.args[0]
        window = (builder.number(0), builder.number(limits.VALUE.most))  # how many dice to pass over and to keep
        if any(self.uses[part] != 1 for part in pools_under(steps, [pool])):
            return None
        ranked = steps[pool].kind == "ranked"
        if ranked:
            window = (steps[pool].args[1], steps[pool].args[2])
            pool = steps[pool].args[0]
        parts = [steps[part] for part in (steps[pool].args if steps[pool].kind == "pool" else [pool])]
        if not parts or any(part.kind != "dice" or (ranked and part.detail.separate) for part in parts):
            return None
        if len({part.args[0] for part in parts}) > 1 or len(parts) > limits.GROUP.most:
            return None
        maker = _Total(tuple((part.detail, len(parameters(part))) for part in parts))
        args = (parts[0].args[0], *window, *(arg for part in parts for arg in part.args[1:]))
        return self._add(Step("roll", args, maker))

    def _arithmetic(self, step: Step) -> int | None:
        steps = self.builder.steps
        rolls = [arg for arg in step.args if self.builder.known(arg) is None]
        if step.kind not in _AS_DICE or not rolls or not all(map(self._lone_roll, rolls)):
            return None
        guards = {steps[roll].args[0] for roll in rolls}
        depth = 1 + max(self.depths[roll] for roll in rolls)
        if len(guards) > 1 or depth > _DEEPEST:
            return None
        parts = [steps[arg].detail.node if arg in rolls else nodes.constant(steps[arg].detail) for arg in step.args]
        node = _AS_DICE[step.kind](*parts)
        if node is None:
            return None
        fused = self.builder.add("roll", *guards, detail=Die(node))
        self.depths[fused] = depth
        return fused


def _sum(first: Node, second: Node) -> Node:
    return Sum((*first.parts, second) if isinstance(first, Sum) else (first, second))


def _quotient(first: Node, second: Node) -> Node | None:
    by = second.faces if isinstance(second, nodes.Faces) else ()
    return Changed(first, Divide(by[0])) if len(by) == 1 and by[0] > 0 else None


def _compared(sign: str) -> Callable[[Node, Node], Node]:
    return lambda first, second: Changed(Sum((first, Changed(second, Negate()))), Count(comparison(sign, 0)))


_AS_DICE: Mapping[str, Callable[..., Node | None]] = {
    "+": _sum,
    "-": lambda first, second: (
        Changed(second, Negate()) if first == nodes.constant(0) else _sum(first, Changed(second, Negate()))
    ),
    "*": lambda first, second: Product((first, second)),
    "//": _quotient,
    "max": lambda first, second: nodes.kept([(first, 1), (second, 1)], 0, 1),
    "min": lambda first, second: nodes.kept([(first, 1), (second, 1)], 1, 1),
    "abs": lambda value: Changed(value, Absolute()),
    "not": lambda value: Changed(value, Count(comparison("=", 0))),
    "==": _compared("="),
    **{sign: _compared(sign) for sign in ("!=", "<", "<=", ">", ">=")},
}


def _fused(program: Program) -> Program:
    fuser = _Fuser(program)
    return fuser.builder.program([fuser.moved[output] for output in program.outputs])


def with_small_pools_listed(program: Program) -> Program:
    """For small pools that are rerolled again and again.

    A scan after a push goes back over the dice before it, so each further push multiplies its work. Where a pushed pool
    is pushed again and can fall in few ways, it is cheaper to count each of its faces, and to go on from those counts.
    """
    steps = program.steps
    pushes = [at for at, step in enumerate(steps) if step.kind == "pool" and _is_push(steps, step)]
    earlier = set(pools_under(steps, [arg for at in pushes for arg in steps[at].args]))
    to_list = {at: _few_faces(steps, at) for at in pushes if at in earlier}
    if not any(to_list.values()):
        return program
    builder = Builder()
    moved: list[int] = []
    for at, (kind, args, detail) in enumerate(steps):
        made = builder.add(kind, *(moved[arg] for arg in args), detail=detail)
        moved.append(_from_counts(builder, made, to_list[at]) if to_list.get(at) else made)
    return builder.program([moved[output] for output in program.outputs])


def _is_push(steps: Sequence[Step], pool: Step) -> bool:
    return any(steps[arg].kind == "dice" and steps[steps[arg].args[1]].kind != "number" for arg in pool.args)


def _few_faces(steps: Sequence[Step], pool: int) -> list[int]:
    """The faces of a small pool of plain dice, and otherwise none. Its size is taken to be that of its first roll."""
    faces: set[int] = set()
    dice = 0
    for kind, args, die in (steps[at] for at in pools_under(steps, [pool])):
        if kind in SOURCES or kind == "one":
            if kind != "dice" or not isinstance(die, Die) or die.symbols or not isinstance(die.node, nodes.Faces):
                return []
            faces.update(die.node.faces)
            dice += steps[args[1]].detail if steps[args[1]].kind == "number" else 0
    return sorted(faces) if 0 < dice < _MOST_FALLS and math.comb(dice + len(faces) - 1, dice) <= _MOST_FALLS else []


def _from_counts(builder: Builder, pool: int, faces: Sequence[int]) -> int:
    shows = comparing("==")
    counts = [builder.add("count", builder.add("only", pool, builder.number(face), detail=shows)) for face in faces]
    dice = [
        builder.add("dice", builder.number(1), count, detail=Die(nodes.constant(face)))
        for face, count in zip(faces, counts, strict=True)
    ]
    return builder.add("pool", *dice)
