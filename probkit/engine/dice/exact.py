"""The distribution of a tree of dice."""

import functools
import math

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.dice import order_statistics, pmf
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.nodes import Changed, Explode, Faces, Keep, Known, Node, Planned, Pmf, Product, Reroll, Sum


def extra_rolls(node: Explode, chance: float, digits: int) -> int:
    """How many explosions to follow, for a die that explodes with this ``chance``."""
    if node.times is not None:
        return node.times
    return max(1, math.ceil(digits / -math.log10(chance))) if chance else 0


def face_values(die: Faces) -> Array:
    return np.arange(die.faces.start, die.faces.stop) if isinstance(die.faces, range) else np.array(die.faces)


def pmf_of(node: Node, digits: int, whole: bool) -> Pmf:
    """Follow explosions to ``digits`` decimal places. With ``whole``, weights are Python integers."""

    def inner(part: Node) -> Pmf:
        return pmf_of(part, digits, whole)

    match node:
        case Faces(faces):
            weights = np.ones(len(faces), object) if whole else np.full(len(faces), 1 / len(faces))
            return pmf.collect(face_values(node), weights)
        case Known(odds):
            if whole or odds.weights.dtype != object:
                return odds
            return Pmf(odds.values, (odds.weights / odds.weights.sum()).astype(float))
        case Planned(formula):
            return formula.odds(digits, whole)[0]
        case Changed(part, change):
            odds = inner(part)
            return pmf.collect(change(odds.values), odds.weights)
        case Reroll():
            return _rerolled(node, inner(node.die))
        case Explode():
            return _exploded(node, inner(node.die), digits)
        case Sum(parts):
            return functools.reduce(pmf.add, map(inner, parts))
        case Product(parts):
            return functools.reduce(lambda one, two: pmf.combine(one, two, np.multiply), map(inner, parts))
        case Keep(counted, skip, keep, each):
            return order_statistics.keep([(inner(part), count) for part, count in counted], skip, keep, each)


def _rerolled(node: Reroll, die: Pmf) -> Pmf:
    again = matches(node.on, die.values)
    stays = pmf.select(die, ~again)
    whole = die.weights.dtype == object
    if node.once:
        first = pmf.scaled(stays, die.weights.sum() if whole else 1)
        return pmf.mix(first, pmf.scaled(die, die.weights[again].sum()))
    return stays if whole else pmf.scaled(stays, 1 / stays.weights.sum())


def _exploded(node: Explode, die: Pmf, digits: int) -> Pmf:
    again = matches(node.on, die.values)
    scores = changed(node.each, die.values).astype(np.int64)
    last = pmf.collect(scores, die.weights)
    if not again.any():
        return last
    rests = pmf.collect(scores[~again], die.weights[~again])
    goes_on = pmf.collect(scores[again] - node.penalty, die.weights[again])
    chance = die.weights[again].sum() / die.weights.sum()
    return pmf.explode(rests, goes_on, last, extra_rolls(node, chance, digits))
