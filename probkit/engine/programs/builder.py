"""Writing a program step by step. Known numbers are worked out at once, and a repeated step is made only once."""

import math
from collections.abc import Sequence

import numpy as np

from probkit.base import limits
from probkit.engine.dice.nodes import Faces
from probkit.engine.programs.steps import (
    CALCULATIONS,
    POOLS,
    RANDOM,
    Die,
    Lookup,
    Program,
    Step,
    ancestors,
    calculated,
    refuse_failed,
)

_MAY_BE_SPARED = CALCULATIONS | {"either", "pool", "total", "count"}
_MOST_POSSIBLE = 10_000  # combinations of what a step reads


class Builder:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._positions: dict[Step, int] = {}

    def add(self, kind: str, *args: int, detail: object = None) -> int:
        """The position of the step's result."""
        if kind == "pool":
            args = tuple(part for arg in args for part in self._parts_of(arg))
            limits.FORMULA_PARTS.check(len(args), "Join fewer pools.")
        step = Step(kind, args, detail)
        shortcut = self._shortcut(step) if kind in _MAY_BE_SPARED else None
        if shortcut is not None:
            return shortcut
        if kind == "check" and self.known(args[0]):
            self._refuse(step)
        is_shared = kind not in RANDOM and kind != "loop"
        if is_shared and self._positions.setdefault(step, len(self.steps)) < len(self.steps):
            return self._positions[step]
        self.steps.append(step)
        limits.FORMULA_PARTS.check(len(self.steps), "Write it shorter, or with fewer calls.")
        return len(self.steps) - 1

    def _refuse(self, check: Step) -> None:
        """At once, unless its message has to wait for a number."""
        values = [self.known(arg) for arg in check.args]
        if None not in values:
            refuse_failed(check, list(map(np.array, values)))

    def _parts_of(self, pool: int) -> tuple[int, ...]:
        return self.steps[pool].args if self.steps[pool].kind == "pool" else (pool,)

    def number(self, value: int) -> int:
        return self.add("number", detail=int(value))

    def lookup(self, key: int, values: Sequence[int], starts: Sequence[int] | None = None) -> int:
        """One of the values, as ``Lookup`` picks it."""
        if len(set(values)) == 1:
            return self.number(values[0])
        return self.add(
            "lookup", key, detail=Lookup(tuple(map(int, values)), None if starts is None else tuple(starts))
        )

    def loop(self, passes: int, numbers: Sequence[int], body: Program) -> list[int]:
        """The numbers that the body sets, after its last pass."""
        loop = self.add("loop", passes, *numbers, detail=body)
        return [self.add("carried", loop, detail=position) for position in range(len(body.outputs))]

    def copy(self, program: Program) -> int:
        """Add another program's steps, with dice of their own. Returns the position of its first result."""
        moved: list[int] = []
        for kind, args, detail in program.steps:
            moved.append(self.add(kind, *(moved[arg] for arg in args), detail=detail))
        return moved[program.outputs[0]]

    def known(self, position: int) -> int | None:
        """The value of a step, if it is a plain number."""
        step = self.steps[position]
        return int(step.detail) if step.kind == "number" else None

    def possible(self, position: int, depth: int = 8) -> set[int]:
        """The values that a step may have, if they rest on plain numbers and data alone; or else none."""
        step = self.steps[position]
        if step.kind in ("number", "lookup"):
            return {step.detail} if step.kind == "number" else set(step.detail.values)
        if step.kind not in CALCULATIONS or not depth:
            return set()
        parts = [list(self.possible(arg, depth - 1)) for arg in step.args]
        if not 0 < math.prod(map(len, parts)) <= _MOST_POSSIBLE:
            return set()
        return set(map(int, calculated(step, [part.ravel() for part in np.meshgrid(*parts)])))

    def as_pool(self, position: int) -> int:
        return position if self.steps[position].kind in POOLS else self.add("one", position)

    def as_number(self, position: int) -> int:
        return self.add("total", position) if self.steps[position].kind in POOLS else position

    def total_by_branch(self, pool: int) -> int:
        """The total of a pool that tests choose, as a choice among totals."""
        totals: dict[int, int] = {}
        for at in ancestors(self.steps, [pool], lambda arg: self.steps[arg].kind == "either"):
            kind, args, _ = self.steps[at]
            if kind == "either":
                options = [totals[arg] if arg in totals else self.as_number(arg) for arg in args[1:]]
                totals[at] = self.add("if", args[0], *options)
        return totals[pool] if pool in totals else self.as_number(pool)

    def size(self, pool: int) -> int:
        """How many dice a pool has, without a look at them where that is possible."""
        kind, args, detail = self.steps[pool]
        if kind == "one":
            return self.number(1)
        if kind == "draw" or (kind == "dice" and not detail.separate):
            return self.add("if", args[0], args[1], self.number(0))
        return self.add("count", pool)

    def highest(self, pool: int, keep: int) -> int:
        return self.add("ranked", pool, self.number(0), keep)

    def lowest(self, pool: int, keep: int) -> int:
        return self.add("ranked", pool, self.all_but(pool, keep), keep)

    def all_but(self, pool: int, count: int) -> int:
        return self.add("max", self.add("-", self.size(pool), count), self.number(0))

    def program(self, outputs: Sequence[int]) -> Program:
        """The steps that the outputs need, and every check."""
        return self.part(ancestors(self.steps, [*outputs, *self.checks()]), (), outputs)

    def checks(self) -> list[int]:
        return [at for at, step in enumerate(self.steps) if step.kind == "check" and self.known(step.args[0]) != 0]

    def resting_on(self, roots: Sequence[int], results: Sequence[int]) -> list[int]:
        """The steps that the results need and that are, or rest on, one of the roots."""
        resting = set(roots)
        for at in range(min(roots, default=len(self.steps)), len(self.steps)):
            if not resting.isdisjoint(self.steps[at].args):
                resting.add(at)
        return ancestors(self.steps, resting.intersection(results), resting.__contains__)

    def read_by(self, inside: Sequence[int], but: Sequence[int] = ()) -> list[int]:
        """What these steps read from the others."""
        return sorted({arg for at in inside for arg in self.steps[at].args} - {*inside, *but})

    def take_checks(self, roots: Sequence[int]) -> list[Step]:
        """Remove the checks that rest on the roots, and return them."""
        checks = self.checks()
        taken = []
        for at in set(checks).intersection(self.resting_on(roots, checks)):
            step = self.steps[at]
            self.steps[at] = Step("number", (), 0)
            del self._positions[step]
            taken.append(step)
        return taken

    def most(self, position: int, depth: int = 8) -> float:
        """A number that a step's result cannot exceed, where that is easy to see."""
        kind, args, detail = self.steps[position]
        if kind == "number":
            return float(detail)
        if kind == "lookup":
            return float(max(detail.values))
        if kind == "-" and self.known(args[1]) is not None:
            return self.most(args[0], depth) - int(self.steps[args[1]].detail)
        if kind == "total" and self.steps[args[0]].kind == "dice":
            dice = self.steps[args[0]]
            plain = isinstance(dice.detail, Die) and isinstance(dice.detail.node, Faces)
            return self.most(dice.args[1]) * max(dice.detail.node.faces[-1], 1) if plain else math.inf
        if depth and kind in ("min", "max", "if", "+", "pool", "count", "only", "dice", "draw"):
            if kind == "dice" and detail.separate:
                return math.inf
            parts = {"if": args[1:], "only": args[:1], "dice": args[1:2], "draw": args[1:2]}.get(kind, args)
            bounds = [self.most(arg, depth - 1) for arg in parts]
            if kind == "min":
                return min(bounds)
            return max(bounds) if kind in ("max", "if") else sum(bounds)
        return math.inf

    def part(self, inside: Sequence[int], inputs: Sequence[int], outputs: Sequence[int]) -> Program:
        """Some steps as a program of their own. ``inputs`` become its inputs 0, 1 and so on."""
        moved = {old: new for new, old in enumerate([*inputs, *inside])}
        steps = [Step("input", (), position) for position in range(len(inputs))]
        for old in inside:
            kind, args, detail = self.steps[old]
            steps.append(Step(kind, tuple(map(moved.__getitem__, args)), detail))
        return Program(tuple(steps), tuple(moved[output] for output in outputs))

    def _shortcut(self, step: Step) -> int | None:
        kind, args, _ = step
        values = [self.known(arg) for arg in args]
        if kind in ("if", "either") and (values[0] is not None or args[1] == args[2]):
            return args[1] if values[0] else args[2]
        if kind in CALCULATIONS and None not in values:
            return self.number(calculated(step, list(map(np.array, values))))
        if kind == "and" and 0 in values:
            return self.number(0)
        if kind == "pool" and len(args) == 1:
            return args[0]
        if kind not in ("total", "count"):
            return None
        pool = self.steps[args[0]]
        if kind == "total":
            return pool.args[0] if pool.kind == "one" else None
        if pool.kind in ("one", "draw") or (pool.kind == "dice" and not pool.detail.separate):
            return self.size(args[0])
        if pool.kind == "pool" and all(self.steps[part].kind in ("one", "dice", "draw") for part in pool.args):
            size = self.number(0)
            for part in pool.args:
                size = self.add("+", size, self.size(part))
            return size
        if pool.kind == "ranked":
            return self.add("min", self.all_but(pool.args[0], pool.args[1]), pool.args[2])
        return None
