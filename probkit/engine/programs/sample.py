"""Running a program with real dice and real draws, once for each row of a table."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, group
from probkit.engine.dice import sampling
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.cost import cost_of
from probkit.engine.dice.nodes import Explode
from probkit.engine.programs import rolled
from probkit.engine.programs.rolled import Deck, RolledPool
from probkit.engine.programs.steps import (
    FEWER_PASSES,
    SOURCES,
    Die,
    Program,
    Step,
    calculate,
    narrow,
    parameters,
    refuse_failed,
)

_ROWS = 2**16  # at a time: small enough for the cache, large enough to hide Python's overhead
_ROOM_TO_EXPLODE = 4  # the luckiest roll of a block has about this many times the usual number of dice
_WIDE = SOURCES | {"pool"}  # steps that may need too much memory
_DICE = 2**21  # of one pool at a time


def sample(program: Program, inputs: Mapping[Any, Array], size: int, rng: sampling.Generator) -> list[Array]:
    """One column for each output."""
    parts = [[np.zeros(0, np.int64)] * len(program.outputs)]
    sampler = Sampler(program, rng)
    for start in range(0, size, _ROWS):
        given = {name: column[start : start + _ROWS] for name, column in inputs.items()}
        rows = min(_ROWS, size - start)
        parts.append([np.broadcast_to(result, rows) for result in sampler.results(given, rows)])
    return [np.concatenate(columns, dtype=np.int64) for columns in zip(*parts, strict=True)]


class Sampler:
    def __init__(self, program: Program, rng: sampling.Generator) -> None:
        self.program = program
        self.rng = rng
        self.words: dict[tuple[str, ...], int] = {(): 0}  # each set of words seen, with its place
        self.passes_around = 1  # of the loops whose body it runs
        self._decks: dict[Die, Deck] = {}

    def run(self, inputs: Mapping[Any, Array], size: int) -> Iterator[tuple[int, list[Any]]]:
        """The outputs, for one stretch of rows after another. A pool comes as a ``RolledPool``."""
        return self._resume(0, self._given(inputs), size)

    def results(self, inputs: Mapping[Any, Array], size: int) -> list[Array]:
        """The outputs for all rows together. One that is the same in all rows may come as one number."""
        stretches = list(self.run(inputs, size))
        if len(stretches) == 1:
            return stretches[0][1]
        spread = [[np.broadcast_to(result, rows) for result in results] for rows, results in stretches]
        return [np.concatenate(parts) for parts in zip(*spread, strict=True)]

    def _given(self, inputs: Mapping[Any, Array]) -> dict[int, Any]:
        schedule = self.program.schedule
        return schedule.numbers | {at: inputs[name] for at, name in schedule.inputs}

    def _resume(self, start: int, values: dict[int, Any], size: int) -> Iterator[tuple[int, list[Any]]]:
        """From a position in the schedule."""
        value_at = values.__getitem__
        for position, (at, step, calculation, last_read) in enumerate(self.program.schedule.tasks[start:], start):
            if calculation:
                values[at] = calculation(*map(value_at, step.args))
            elif step.kind in _WIDE and _width(step, list(map(value_at, step.args))) * size > _DICE and size > 1:
                for half in (range(size // 2), range(size // 2, size)):
                    yield from self._resume(position, {key: _rows(own, half) for key, own in values.items()}, len(half))
                return
            else:
                values[at] = self._value(step, list(map(value_at, step.args)), size)
            for arg in last_read:
                del values[arg]
        yield size, [values[output] for output in self.program.outputs]

    def _value(self, step: Step, args: list[Any], size: int) -> Any:
        match step.kind:
            case "roll":
                return self._roll(step, args, size)
            case "check":
                refuse_failed(step, args)
                return None
            case "loop":
                return self._loop(step, args, size)
            case "carried":
                return args[0][step.detail]
            case "dice" | "draw":
                return self._source(step, args, size)
            case "one":
                return RolledPool(np.broadcast_to(args[0] * narrow(1), (1, size)), np.ones((1, size), bool))
            case "pool":
                return rolled.joined(args, size)
            case "either":
                return rolled.either(*args)
            case "only":
                return args[0].where(calculate(step.detail, [args[0].faces, *args[1:]]).astype(bool, copy=False))
            case "total":
                limits.VALUE.check(np.abs(args[0].faces, dtype=float).sum(axis=0).max(), "Use smaller numbers.")
                return (args[0].faces * args[0].held).sum(axis=0, dtype=np.int64)
            case "count":
                return args[0].size()
            case "word":
                if args[0].words is None:
                    return narrow(0)
                times = np.array([words.count(step.detail) for words in self.words])
                return (times[args[0].words] * args[0].held).sum(axis=0)
            case "scan":
                return rolled.scan(step.detail, step.detail.faces, args, size)
        return getattr(rolled, step.kind)(*args)  # each pool function by its name

    def _loop(self, step: Step, args: list[Array], size: int) -> list[Array]:
        passes, *numbers = args
        most = int(passes.max())
        limits.PASSES.check(most * self.passes_around, FEWER_PASSES)
        for played in range(most):
            rows = range(size) if played < passes.min() else (passes > played).nonzero()[0]
            inputs = {position: _rows(number, rows) for position, number in enumerate(numbers)}
            body = self._body(step, played, rows)
            body.passes_around = most * self.passes_around
            for position, result in enumerate(body.results(inputs, len(rows))):
                after = np.broadcast_to(result, len(rows)).copy()
                if len(rows) == size:
                    numbers[position] = after
                else:
                    before = np.broadcast_to(numbers[position], size)
                    numbers[position] = before.astype(np.result_type(before, after))
                    numbers[position][rows] = after
        return numbers

    def _body(self, loop: Step, played: int, rows: range | Array) -> "Sampler":
        """What rolls one pass of a loop, for those of the rows that make it."""
        return Sampler(loop.detail, self.rng)

    def _roll(self, step: Step, args: list[Array], size: int) -> Array:
        totals = np.zeros(size, np.int64)
        for rows, die in dice_in_use(step, args, args[0], size):
            cost_of(die.node, 1)  # refuses too many dice
            if len(rows) == size:
                return sampling.roll(die.node, size, self.rng)
            totals[rows] = sampling.roll(die.node, len(rows), self.rng)
        return totals

    def _source(self, step: Step, args: list[Any], size: int) -> RolledPool:
        counts = np.maximum(args[1], narrow(0)) * (args[0] != 0)
        counts = counts if counts.ndim else np.full(size, counts)
        parts = []
        for rows, die in dice_in_use(step, args, counts if parameters(step) else np.array(counts.any()), size):
            own = counts if len(rows) == size else counts[rows]
            hand = (
                rolled.drawn(self._deck(die), own, _rows(args[2], rows), self.rng)
                if step.kind == "draw"
                else self._rolled(die, own)
            )
            if len(rows) == size:
                return hand
            parts.append((rows, hand))
        shape = (max((len(hand.faces) for _, hand in parts), default=0), size)
        faces = np.zeros(shape, np.int64)
        held = np.zeros(shape, bool)
        words = np.zeros(shape, np.int32)
        for rows, hand in parts:
            lines = slice(len(hand.faces))
            faces[lines, rows] = hand.faces
            held[lines, rows] = hand.held
            words[lines, rows] = 0 if hand.words is None else hand.words
        return RolledPool(faces, held, words)

    def _rolled(self, die: Die, counts: Array) -> RolledPool:
        most = int(counts.max())
        size = len(counts)
        limits.DICE.check(most * cost_of(die.node, 1).dice, "Roll fewer dice.")
        kind = narrow(most).dtype  # narrow numbers that lie side by side compare many times as fast
        held = np.arange(most, dtype=kind)[:, None] < counts.astype(kind)
        if not most:
            return rolled.joined([], size)
        if die.symbols:
            deck = self._deck(die)
            picks = sampling.uniform(len(deck.numbers), most * size, self.rng).reshape(most, size)
            return RolledPool(deck.numbers[picks], held, deck.words[picks])
        if not die.separate:
            return RolledPool(sampling.roll(die.node, most * size, self.rng).reshape(most, size), held)
        assert isinstance(die.node, Explode)
        rounds: list[RolledPool] = []
        while most and (die.node.times is None or len(rounds) <= die.node.times):
            faces = sampling.roll(die.node.die, most * size, self.rng).reshape(most, size)
            rounds.append(RolledPool(changed(die.node.each, faces), held))
            extra = rounds[-1].where(matches(die.node.on, faces)).size()
            most = int(extra.max())
            held = np.arange(most)[:, None] < extra
        return rolled.joined(rounds, size)

    def _deck(self, die: Die) -> Deck:
        if die not in self._decks:
            cards = die.cards()
            words = [self.words.setdefault(card.words, len(self.words)) for card, _ in cards]
            numbers = [card.number for card, _ in cards]
            copies = [copies for _, copies in cards]
            self._decks[die] = Deck(*(np.repeat(line, copies) for line in (numbers, words)))
        return self._decks[die]


def _width(step: Step, args: list[Any]) -> int:
    """About how many lines a source or a mixed pool needs."""
    if step.kind == "pool":
        lines = sum(len(hand.faces) for hand in args)
        limits.DICE.check(lines, "Join fewer pools.")
        return lines
    count = int((args[1] * (args[0] != 0)).max())
    limits.DICE.check(count, "Roll fewer dice.")
    if not isinstance(step.detail, Die):
        return _ROOM_TO_EXPLODE * count
    return int(count * (_ROOM_TO_EXPLODE * cost_of(step.detail.node, 1).dice if step.detail.separate else 1))


def dice_in_use(step: Step, args: list[Any], wanted: Array, size: int) -> Iterator[tuple[Any, Die]]:
    """Each die that the step's parameters make, with the rows that want it."""
    if not wanted.any():
        return
    rows: Any = wanted.nonzero()[0] if wanted.ndim else range(size)
    given = args[len(args) - len(parameters(step)) :]
    if not any(column.ndim for column in given):
        yield rows, step.detail(*map(int, given))
        return
    rows = np.asarray(rows)
    given = [np.broadcast_to(column, size)[rows].astype(np.int64) for column in given]
    kinds, examples = group(given, len(rows))
    in_order = np.split(rows[kinds.argsort(kind="stable")], np.bincount(kinds).cumsum()[:-1])
    for own, example in zip(in_order, examples, strict=True):
        yield own, step.detail(*(int(column[example]) for column in given))


def _rows(value: Any, rows: range | Array) -> Any:
    which = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
    if isinstance(value, list):
        return [_rows(number, rows) for number in value]
    if isinstance(value, RolledPool):
        return RolledPool(
            value.faces[:, which], value.held[:, which], None if value.words is None else value.words[:, which]
        )
    return value[which] if value is not None and value.ndim else value
