"""Which faces a scan has to tell apart."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from probkit.engine.arrays import Array, group
from probkit.engine.programs.budget import Effort
from probkit.engine.programs.dealing import Heap
from probkit.engine.programs.steps import BY_NUMBER, Card, Step, calculate, parameters

_CASES_PER_CARD = 20  # sorting and merging faces is done in plain Python


def stages_of(
    program: Sequence[Step], used: Sequence[int], heaps: Sequence[Heap], numbers: Callable[[int], Array], effort: Effort
) -> list[list[Card]]:
    """The cards on show at each stage, from high to low. Like faces become one, also in the heaps."""
    steps = [program[at] for at in used]
    loose = {int(value) for step in steps if step.kind == "one" for value in np.unique(numbers(step.args[0]))}
    loose.update(face for step in steps if step.kind == "scan" for face in step.detail.faces)
    cards = sorted({*map(Card, loose), *(card for heap in heaps for card in heap.weights)}, reverse=True)
    effort.spend(_CASES_PER_CARD * len(cards))
    if _hands_fit(program, steps):
        words = {step.detail for step in steps if step.kind == "word"}
        first: dict[object, Card] = {}
        stand_ins = {}
        for card, look in zip(cards, _looks([card.number for card in cards], steps, numbers, effort), strict=True):
            counted = tuple(word for word in card.words if word in words)
            stand_ins[card] = first.setdefault((look, counted), Card(card.number, counted))
        for heap in heaps:
            heap.merge_faces(stand_ins.__getitem__)
        cards = list(first.values())
    if not any(step.kind in BY_NUMBER for step in steps):
        return [[card] for card in cards]
    return [list(same) for _, same in itertools.groupby(cards, key=lambda card: card.number)]


def _looks(faces: list[int], steps: Sequence[Step], numbers: Callable[[int], Array], effort: Effort) -> list[int]:
    """A label for each face. Those with the same label pass the same tests, and nothing else looks at them."""
    if not faces or any(step.kind in ("total", "one", *BY_NUMBER) for step in steps):
        return faces
    lines: list[Array] = []
    for step in steps:
        if step.kind == "only":
            given = [numbers(arg)[:, None] for arg in step.args[1:]]
            effort.hold(len(faces) * max(map(len, given), default=1))
            lines += list(np.atleast_2d(calculate(step.detail, [np.array(faces), *given]) != 0))
    return list(group([np.broadcast_to(line, len(faces)) for line in lines], len(faces))[0].tolist())


def _hands_fit(steps: Sequence[Step], used: Sequence[Step]) -> bool:
    """Whether no hand can hold a card twice, so that cards need not be told apart to find that out.

    That is sure where each hand is one draw, or a hand together with what was drawn after it.
    """

    def parts(pool: int) -> list[int]:
        return [part for arg in steps[pool].args for part in parts(arg)] if steps[pool].kind == "pool" else [pool]

    for step in used:
        if step.kind == "draw":
            hand = sorted(parts(step.args[2]))
            for position, part in enumerate(hand):
                draw = steps[part]
                same_deck = draw.kind == "draw" and draw.detail == step.detail and parameters(draw) == parameters(step)
                if not same_deck or sorted(parts(draw.args[2])) != hand[:position]:
                    return False
    return True
