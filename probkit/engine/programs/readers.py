"""Each pool function, as it sees a pool: one face at a time from the highest down, with a few numbers to remember.

Counts come as arrays with one entry for each case. A pool has one array for each card on show: cards with the same
number and other words are on show together.
"""

from collections.abc import Callable, Sequence

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.programs.steps import Card, Step, calculate

Counts = list[Array]
Memory = list[Array]
_REMEMBERS = {"ranked": 1, "set_face": 2, "straight": 2, "beats": 2}
_REMEMBERS |= dict.fromkeys(("total", "count", "word", "largest_set", "sets"), 1)


def first_memory(step: Step) -> tuple[int, ...]:
    return tuple(step.detail.start) if step.kind == "scan" else (0,) * _REMEMBERS.get(step.kind, 0)


def result(step: Step, memory: Memory) -> Array:
    """A reader's result, after the last face."""
    return np.asarray(step.detail.result(memory)) if step.kind == "scan" else memory[0]


def _all(counts: Counts) -> Array:
    return sum(counts[1:], counts[0])


def _by_number(count: Array, cards: Sequence[Card]) -> Counts:
    """Dice that were picked by number alone. They go with the last card, which has the fewest words."""
    return [*(np.zeros_like(count) for _ in cards[1:]), count]


def pool_at_face(
    step: Step, cards: Sequence[Card], memory: Memory, pool: Callable[[int], Counts], number: Callable[[int], Array]
) -> tuple[Counts, Memory]:
    """How many dice of a pool show each of the cards."""
    args = step.args
    match step.kind:
        case "one":
            shows = number(args[0])
            return [(shows == card.number) * np.int64(not card.words) for card in cards], memory
        case "pool":
            parts = [pool(arg) for arg in args]
            return [_all([part[position] for part in parts]) for position in range(len(cards))], memory
        case "either":
            pairs = zip(pool(args[1]), pool(args[2]), strict=True)
            return [np.where(number(args[0]), first, second) for first, second in pairs], memory
        case "only":
            passes = calculate(step.detail, [np.array(cards[0].number), *map(number, args[1:])]) != 0
            return [count * passes for count in pool(args[0])], memory
        case "matched":
            enough = _all(pool(args[0])) >= number(args[1])
            return [count * enough for count in pool(args[0])], memory
        case "cancel":
            return _by_number(np.maximum(_all(pool(args[0])) - _all(pool(args[1])), 0), cards), memory
    skip = number(args[1])
    [before] = memory  # ranked: the dice so far, as far as they matter
    after = np.minimum(before + _all(pool(args[0])), skip + number(args[2]))
    return _by_number(np.maximum(after - np.maximum(before, skip), 0), cards), [after]


def read_face(
    step: Step,
    cards: Sequence[Card],
    adjacent: bool,
    memory: Memory,
    pool: Callable[[int], Counts],
    number: Callable[[int], Array],
) -> Memory:
    """What a reader remembers after this face. It is ``adjacent`` if the one before was 1 higher."""
    face = cards[0].number
    counts = pool(step.args[0])
    count = _all(counts)
    match step.kind:
        case "total":
            return [memory[0] + face * count]
        case "count":
            return [memory[0] + count]
        case "word":
            return [
                memory[0] + _all([own * card.words.count(step.detail) for own, card in zip(counts, cards, strict=True)])
            ]
        case "largest_set":
            return [np.maximum(memory[0], count)]
        case "set_face":
            best_face, largest = memory
            return [np.where(count > largest, face, best_face), np.maximum(largest, count)]
        case "sets":
            return [memory[0] + (count >= np.maximum(number(step.args[1]), 1))]
        case "straight":
            longest, run = memory
            run = np.where(count > 0, run + 1 if adjacent else 1, 0)
            return [np.maximum(longest, run), run]
        case "beats":
            wins, lead = memory  # the lead is how many more dice the first pool has placed
            against = _all(pool(step.args[1]))
            return [wins + np.minimum(np.maximum(lead, 0), against), lead + count - against]
    return list(step.detail.step(memory, face, [_all(pool(arg)) for arg in step.args]))
