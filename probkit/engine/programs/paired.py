"""Rolling a program so that two programs meet the same luck (common random numbers).

Each row has a key. Each die has a random number of its own, which follows from that key and the die's place in the
program, and its result is the quantile at that number. So a row rolls high or low whatever the other rows do, and
whichever die stands in that place. Cards, faces with words and pools that explode are rolled in the ordinary way.
"""

import contextlib
import functools
import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array
from probkit.engine.dice.cost import cost_of, odds_of
from probkit.engine.dice.depth import RULE_DEPTH
from probkit.engine.dice.nodes import Node, formulas_in
from probkit.engine.dice.sampling import Generator
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.rolled import RolledPool
from probkit.engine.programs.sample import Sampler, dice_in_use
from probkit.engine.programs.steps import CALCULATIONS, RANDOM, Die, Program, Step, calculated, narrow, parameters

_BITS = 32  # of a random number
_GUIDE_BITS = 12  # its leading bits, which for most numbers settle the result
_TO_LEADING = np.array(_BITS - _GUIDE_BITS, np.uint32)  # NumPy takes an array sooner than a number
# The shifts and factors of MurmurHash3.
_MIXING = [tuple(np.array(own, np.uint32) for own in pair) for pair in ((16, 0x85EBCA6B), (13, 0xC2B2AE35))]
_KEYS = -1  # their place among the values of the steps
_MOST_VALUES = 100_000  # dice with more results than this, or that take more steps to work out, are rolled
_MOST_STEPS = 100_000_000
_NOT_ROLLED = narrow(0)
_FEW = 200  # random numbers that are searched for sooner than the guide is asked
_SELDOM = 0.25  # the share of the rows up to which it pays to pick those that want a die


@functools.lru_cache(maxsize=4096)
def salt(*names: object) -> np.uint32:
    return np.uint32(int.from_bytes(hashlib.blake2b(repr(names).encode(), digest_size=4).digest()))


def scrambled(keys: Array, salts: Array | np.uint32) -> Array:
    """New random numbers from keys: others for each salt. Shifting and multiplying mixes all their bits."""
    numbers: Array = keys + salts
    for shift, factor in _MIXING:
        numbers ^= numbers >> shift
        numbers *= factor
    return numbers


class Quantiles:
    """The result of each of some kinds of dice, for each random number."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        odds = [odds_of(node, RULE_DEPTH, False)[0] for node in nodes]
        ends = [np.rint(own.weights.cumsum() / own.weights.sum() * 2**_BITS).astype(np.int64) for own in odds]
        self._ends = np.concatenate([own + (kind << _BITS) for kind, own in enumerate(ends)])
        values = np.concatenate([own.values for own in odds])
        self._values = values.astype(narrow(int(np.abs(values).max())).dtype)
        self._unsettled = np.iinfo(self._values.dtype).min
        width = 2 ** (_BITS - _GUIDE_BITS)
        lows = np.arange(len(nodes) << _GUIDE_BITS) * width
        first = self._searched(lows)
        self._guide = np.where(first == self._searched(lows + width - 1), first, self._unsettled).astype(first.dtype)

    def at(self, numbers: Array, kinds: Array | None = None) -> Array:
        """From the guide where the leading bits settle it, and otherwise by a search."""
        if numbers.size <= _FEW:
            return self._searched(numbers if kinds is None else numbers + np.left_shift(kinds, _BITS, dtype=np.int64))
        leading = (numbers >> _TO_LEADING).view(np.int32)
        if kinds is not None:
            leading += np.multiply(kinds, 1 << _GUIDE_BITS, dtype=np.int32)
        results: Array = self._guide.take(leading, mode="clip")
        unsettled = (results == self._unsettled).nonzero()
        if len(unsettled[0]):
            sought = numbers[unsettled]
            if kinds is not None:
                sought = sought + (leading[unsettled].astype(np.int64) >> _GUIDE_BITS << _BITS)
            results[unsettled] = self._searched(sought)
        return results

    def _searched(self, numbers: Array) -> Array:
        return self._values.take(self._ends.searchsorted(numbers, "right"), mode="clip")


@functools.lru_cache(maxsize=256)
def quantiles(nodes: tuple[Node, ...]) -> Quantiles:
    return Quantiles(nodes)


@functools.lru_cache(maxsize=1024)
def has_quantiles(node: Node) -> bool:
    """Whether its odds are quick to work out."""
    if formulas_in(node):
        return False
    cost = cost_of(node, RULE_DEPTH)
    return cost.peak <= _MOST_VALUES and cost.size <= _MOST_VALUES and cost.steps <= _MOST_STEPS


class PairedSampler(Sampler):
    """``keys`` has a random 32-bit number for each row."""

    def __init__(self, program: Program, rng: Generator, keys: Array) -> None:
        super().__init__(program, rng)
        self._keys = keys
        self._place = 0  # how many dice come before the current step

    def _given(self, inputs: Mapping[Any, Array]) -> dict[int, Any]:
        return {_KEYS: self._keys, **super()._given(inputs)}

    def _resume(self, start: int, values: dict[int, Any], size: int) -> Iterator[tuple[int, list[Any]]]:
        self._keys = values[_KEYS]
        self._place = sum(step.kind in (*RANDOM, "loop") for _, step, _, _ in self.program.schedule.tasks[:start])
        return super()._resume(start, values, size)

    def _next_place(self) -> int:
        self._place += 1
        return self._place

    def _loop(self, step: Step, args: list[Array], size: int) -> list[Array]:
        self._next_place()
        return super()._loop(step, args, size)

    def _body(self, loop: Step, played: int, rows: range | Array) -> Sampler:
        keys = self._keys if isinstance(rows, range) else self._keys[rows]
        return PairedSampler(loop.detail, self.rng, scrambled(keys, salt(self._place, played)))

    def _roll(self, step: Step, args: list[Array], size: int) -> Array:
        place = self._next_place()
        if isinstance(step.detail, _OneOf):
            return step.detail.rolled(self._keys, salt(place), *args)
        table, kinds = _table_for(step, args, args[0], size)
        if table is None:
            return super()._roll(step, args, size)
        results = table.at(scrambled(self._keys, salt(place)), kinds)
        return results * (args[0] != 0) if args[0].ndim else results

    def _source(self, step: Step, args: list[Any], size: int) -> RolledPool:
        place = self._next_place()
        counts = np.broadcast_to(np.maximum(args[1], narrow(0)) * (args[0] != 0), size)
        table, kinds = _table_for(step, args, counts, size) if step.kind == "dice" else (None, None)
        if table is None:
            return super()._source(step, args, size)
        most = int(counts.max())
        limits.DICE.check(most, "Roll fewer dice.")
        dice = np.arange(most, dtype=np.uint32)[:, None]
        numbers = scrambled(self._keys, scrambled(dice, salt(place)))
        return RolledPool(table.at(numbers, kinds), dice.astype(narrow(most).dtype) < counts)


def _table_for(step: Step, args: list[Any], wanted: Array, size: int) -> tuple[Quantiles | None, Array | None]:
    """The quantiles of the step's dice, if it has any; and which of them each row rolls, if there are several."""
    used = list(dice_in_use(step, args, wanted if parameters(step) else np.array(wanted.any()), size))
    if not used or not all(_is_plain(die, step) for _, die in used):
        return None, None
    kinds = np.zeros(size, np.int32) if len(used) > 1 else None
    for kind, (rows, _) in enumerate(used if kinds is not None else ()):
        kinds[rows] = kind  # type: ignore[index]
    return quantiles(tuple(die.node for _, die in used)), kinds


def _is_plain(die: Die, step: Step) -> bool:
    return has_quantiles(die.node) and (step.kind == "roll" or not (die.separate or die.symbols))


# Fewer steps


@dataclass(frozen=True)
class _OneOf:
    """Makes the die at a position."""

    dice: tuple[Node, ...]

    def __call__(self, position: int) -> Die:
        return Die(self.dice[position])

    @functools.cached_property
    def table(self) -> Quantiles:
        return quantiles(self.dice)

    def rolled(self, keys: Array, salts: np.uint32, wanted: Array, positions: Array) -> Array:
        """A row that has not ``wanted`` it gets its result or 0."""
        count = np.count_nonzero(wanted) if wanted.ndim else len(keys)
        if not count:
            return _NOT_ROLLED
        kinds = positions if len(self.dice) > 1 else None
        if count > _SELDOM * len(keys) or len(keys) <= _FEW:
            return self.table.at(scrambled(keys, salts), kinds)
        rows = wanted.nonzero()[0]
        some = self.table.at(scrambled(keys[rows], salts), kinds[rows] if kinds is not None and kinds.ndim else kinds)
        results = np.zeros(len(keys), some.dtype)
        results[rows] = some
        return results


def streamlined(program: Program) -> Program:
    """For rolling it very often, with the same chances.

    Plain dice lose their guards, which take longer than the roll, but for a test that is worked out anyway. A choice
    among such dice becomes one roll, so each member's damage has the same place. What depends on one position alone is
    looked up.
    """
    builder = Builder()
    uses = Counter([*program.outputs, *(arg for step in program.steps for arg in step.args)])
    moved: list[int] = []
    for kind, args, detail in program.steps:
        step = Step(kind, tuple(moved[arg] for arg in args), detail)
        options = [builder.steps[arg] for arg in step.args[1:]]
        if kind == "roll" and isinstance(detail, Die) and has_quantiles(detail.node):
            step = Step(kind, (builder.number(1), builder.number(0)), _OneOf((detail.node,)))
        elif (
            kind == "if"
            and all(isinstance(own.detail, _OneOf) for own in options)
            and uses[args[1]] == uses[args[2]] == 1
        ):
            first, second = options
            later = _added(builder, Step("+", (second.args[1], builder.number(len(first.detail.dice)))))
            position = _added(builder, Step("if", (step.args[0], first.args[1], later)))
            step = Step("roll", (builder.number(1), position), _OneOf(first.detail.dice + second.detail.dice))
        moved.append(_added(builder, step))
    return _guarded(builder.program([moved[output] for output in program.outputs]))


def _guarded(program: Program) -> Program:
    """A plain die that counts only where some earlier test holds, as for a critical hit, has that as its guard."""
    steps = list(program.steps)
    tests: dict[int, set[int]] = {output: set() for output in program.outputs}  # all hold wherever a step counts
    for at, step in reversed(list(enumerate(steps))):
        own = tests.get(at, set()) if step.kind in CALCULATIONS else set()
        for position, arg in enumerate(step.args):
            passed_on = own | {step.args[0]} if step.kind == "if" and position == 1 else own
            tests[arg] = tests.get(arg, passed_on) & passed_on
        earlier = [test for test in tests.get(at, ()) if test < at]
        if isinstance(step.detail, _OneOf) and earlier:
            steps[at] = step._replace(args=(max(earlier), step.args[1]))
            tests[max(earlier)] = set()
    return Program(tuple(steps), program.outputs)


def _added(builder: Builder, step: Step) -> int:
    """A calculation on lookups of one and the same position is one lookup."""
    args = [builder.steps[arg] for arg in step.args]
    lookups = [arg for arg in args if arg.kind != "number"]
    is_by_position = all(arg.kind == "lookup" and arg.detail.starts is None for arg in lookups)
    if (
        step.kind in CALCULATIONS
        and is_by_position
        and len({(arg.args, len(arg.detail.values)) for arg in lookups}) == 1
    ):
        values = [np.array(arg.detail if arg.kind == "number" else arg.detail.values) for arg in args]
        with contextlib.suppress(LimitError):  # too large a number counts only if it comes up
            return builder.lookup(lookups[0].args[0], calculated(step, values).tolist())
    return builder.add(step.kind, *step.args, detail=step.detail)
