"""Pools that have been rolled: one line for each die, with one entry for each roll."""

from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.arrays import Array
from probkit.engine.dice.sampling import sorted_lines
from probkit.engine.programs.steps import NOT_IN_DECK, Scanner


class RolledPool(NamedTuple):
    faces: Array
    held: Array  # whether the die is in the pool
    words: Array | None = None  # which words it shows, as a place in the list that the sampler keeps; 0 for none

    def size(self) -> Array:
        return _count(self.held)

    def where(self, which: Array) -> "RolledPool":
        return self._replace(held=self.held & which)


class Deck(NamedTuple):
    """One entry for each card, with equal cards side by side and numbers from low to high."""

    numbers: Array
    words: Array


def drawn(deck: Deck, counts: Array, hand: RolledPool, rng: np.random.Generator) -> RolledPool:
    """One card after the other, each with even chances among those that are left."""
    most = int(counts.max())
    limits.CARDS.check(most, "Draw fewer cards.")
    hand = hand.where(counts > 0)
    size = len(deck.numbers)
    gone = _places_in(deck, hand)
    left = size - hand.size().astype(np.int32)
    if (counts > left).any():
        raise InputError(f"this draws more cards than are left of the {size} in the deck.")
    # Each pick is a place among the cards left at its turn. Stepping over the earlier picks gives its true place.
    turns = np.arange(most, dtype=np.int32)[:, None]
    picks = rng.integers(np.maximum(left - turns, 1), dtype=np.int32)
    for turn in reversed(range(most - 1)):
        picks[turn + 1 :] += picks[turn + 1 :] >= picks[turn]
    for place in np.sort(gone, axis=0):
        picks += picks >= place
    return RolledPool(deck.numbers.take(picks, mode="clip"), turns < counts, deck.words.take(picks, mode="clip"))


def _places_in(deck: Deck, hand: RolledPool) -> Array:
    """Where each card of the hand lies in the deck; past its end where there is none."""
    places = np.full(hand.faces.shape, len(deck.numbers))
    for line, (faces, held) in enumerate(zip(hand.faces, hand.held, strict=True)):
        words = 0 if hand.words is None else hand.words[line]
        place = deck.numbers.searchsorted(faces)
        sought = held.copy()
        while sought.any():  # pass over cards with other words, and copies that are taken
            if (sought & ((place >= len(deck.numbers)) | (deck.numbers.take(place, mode="clip") != faces))).any():
                raise InputError(NOT_IN_DECK)
            sought &= (deck.words.take(place, mode="clip") != words) | (places[:line] == place).any(axis=0)
            place += sought
        places[line, held] = place[held]
    return places


def _count(marks: Array) -> Array:
    return np.asarray(marks.view(np.int8).sum(axis=0, dtype=np.min_scalar_type(-len(marks) - 1)))


def joined(hands: list[RolledPool], size: int) -> RolledPool:
    if not hands:
        return RolledPool(np.zeros((0, size), np.int8), np.zeros((0, size), bool))
    faces = np.concatenate([hand.faces for hand in hands])
    held = np.concatenate([hand.held for hand in hands])
    if all(hand.words is None for hand in hands):
        return RolledPool(faces, held)
    return RolledPool(faces, held, np.concatenate([_words(hand) for hand in hands]))


def either(test: Array, first: RolledPool, second: RolledPool) -> RolledPool:
    """The first pool where the test holds, in no more lines than the larger one has."""
    lines = max(len(first.faces), len(second.faces))

    def chosen(one: Array, two: Array) -> Array:
        one, two = (np.pad(part, ((0, lines - len(part)), (0, 0))) for part in (one, two))
        return np.where(test, one, two)

    words = None if first.words is None and second.words is None else chosen(_words(first), _words(second))
    return RolledPool(chosen(first.faces, second.faces), chosen(first.held, second.held), words)


def _words(hand: RolledPool) -> Array:
    return np.zeros(hand.faces.shape, np.int32) if hand.words is None else hand.words


def in_order(hand: RolledPool, with_words: bool = False) -> RolledPool:
    """From high to low, with the dice that are not held last."""
    below = int(hand.faces.min(initial=0)) - 1
    faces = np.where(hand.held, hand.faces, np.array(below, np.min_scalar_type(below - 1)))
    if with_words and hand.words is not None:
        order = np.argsort(faces, axis=0)[::-1]
        return RolledPool(*(np.take_along_axis(lines, order, 0) for lines in (faces, hand.held, hand.words)))
    faces = sorted_lines(faces)
    return RolledPool(faces, faces > below)


def _places(faces: Array) -> Array:
    """For sorted dice: 1 for the first of its face, 2 for the second, and so on."""
    places = np.ones(faces.shape, np.min_scalar_type(-len(faces) - 1))
    for line in range(1, len(faces)):
        places[line] += places[line - 1] * (faces[line] == faces[line - 1])
    return places


def ranked(hand: RolledPool, skip: Array, keep: Array) -> RolledPool:
    hand = in_order(hand)
    rank = np.arange(len(hand.faces))[:, None]
    return hand.where((rank >= skip) & (rank - skip < keep))


def matched(hand: RolledPool, size: Array) -> RolledPool:
    hand = in_order(hand, with_words=True)
    return hand.where(_places(hand.faces) - 1 + _places(hand.faces[::-1])[::-1] >= size)


def cancel(hand: RolledPool, other: RolledPool) -> RolledPool:
    hand = in_order(hand)
    places = _places(hand.faces).astype(np.int32)
    for faces, held in zip(other.faces, other.held, strict=True):
        places -= (hand.faces == faces) & held
    return hand.where(places > 0)


def largest_set(hand: RolledPool) -> Array:
    hand = in_order(hand)
    return np.asarray((_places(hand.faces) * hand.held).max(axis=0, initial=0))


def set_face(hand: RolledPool) -> Array:
    if not len(hand.faces):
        return hand.size()
    hand = in_order(hand)
    first_of_largest = (_places(hand.faces) * hand.held).argmax(axis=0)
    return np.asarray(np.take_along_axis(hand.faces * hand.held, first_of_largest[None], 0)[0])


def sets(hand: RolledPool, size: Array) -> Array:
    hand = in_order(hand)
    return _count((_places(hand.faces) == np.maximum(size, 1)) & hand.held)


def straight(hand: RolledPool) -> Array:
    hand = in_order(hand)
    longest = run = hand.held[:1].sum(axis=0)
    for line in range(1, len(hand.faces)):
        gap = np.subtract(hand.faces[line - 1], hand.faces[line], dtype=np.int64)
        run = np.where(gap > 1, 1, run + gap) * hand.held[line]
        longest = np.maximum(longest, run)
    return np.asarray(longest)


def beats(hand: RolledPool, other: RolledPool) -> Array:
    hand = in_order(hand)
    other = in_order(other)
    pairs = slice(min(len(hand.faces), len(other.faces)))
    return _count((hand.faces[pairs] > other.faces[pairs]) & hand.held[pairs] & other.held[pairs])


def scan(scanner: Scanner, faces: list[int], hands: list[RolledPool], size: int) -> Array:
    state = [np.full(size, first) for first in scanner.start]
    for face in faces:
        state = scanner.step(state, face, [hand.where(hand.faces == face).size().astype(np.int64) for hand in hands])
    return scanner.result(state)
