"""What a move's dice do to some rows of states: every way they can fall, or the way they do fall."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, histogram, stack, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.plans import Move
from probkit.engine.rolls.crossing import Inputs, Sorted, falls_of, lines_of, regrouped, rolled
from probkit.engine.running.budget import Budget, Listing


class Transitions(NamedTuple):
    """One entry for each pair of a state and a fall of the dice."""

    sources: Array  # the state's row
    dice: Columns
    weights: Array


class Crowded(Exception):
    """There are more outcomes than the caller has room for."""


def listed(
    move: Move, state: Columns, movers: Array, budget: Budget, most: float = math.inf
) -> tuple[list[Transitions], float]:
    """Each mover with each fall of its dice and the fall's chance; and the largest cut-off among the dice."""
    parts, size, cutoff = [], 0, 0.0
    for rows, values in move.alike(state, movers):
        listing, cuts = _listing(move, values, budget), move.cuts(take(state, rows)) if move.cuts else ()
        size += len(rows) * (len(cuts) + 1 if cuts else len(listing.chances))
        if size > most:
            raise Crowded
        budget.calls(1)
        budget.states(size, len(state) + len(lines_of(listing.dice)))
        parts.append(_between_cuts(cuts, rows, listing) if cuts else _crossed(rows, listing))
        cutoff = max(cutoff, listing.cutoff)
    return parts, cutoff


def _listing(move: Move, values: tuple[int, ...], budget: Budget) -> Listing:
    if known := budget.listings.get((move.dice, values)):
        return known
    budget.calls(4)
    inputs = move.dice(*values)
    listing = budget.listings.get(same_dice := tuple(inputs.items())) or _every_fall(inputs, budget)
    if len(listing.chances) <= 1000 and len(budget.listings) < 2000:  # more are not worth their memory
        budget.listings[move.dice, values] = budget.listings[same_dice] = listing
    return listing


def _every_fall(inputs: Inputs, budget: Budget) -> Listing:
    falls = falls_of(inputs, budget.fractions)
    budget.states(falls.size, len(falls.inputs))
    dice, weights = falls.rows(0, falls.size)
    return Listing(dice, weights / Fraction(weights.sum()) if budget.fractions else weights, falls.cutoff)


def _crossed(rows: Array, listing: Listing) -> Transitions:
    count = len(listing.chances)
    fall = np.arange(len(rows) * count) % count
    return Transitions(rows.repeat(count), take(listing.dice, fall), listing.chances[fall])


def _between_cuts(cuts: Sequence[Array | int], rows: Array, listing: Listing) -> Transitions:
    """The lowest fall between two cuts stands for all of them."""
    [values] = listing.dice.values()
    bounds = np.zeros((len(rows), len(cuts) + 2), np.intp)
    bounds[:, -1] = len(values)
    for position, cut in enumerate(cuts, 1):
        bounds[:, position] = values.searchsorted(cut)
    starts = bounds.ravel()
    chances = np.add.reduceat(np.append(listing.chances, 0), starts)
    filled = (starts[:-1] < starts[1:]).nonzero()[0]
    return Transitions(rows[filled // bounds.shape[1]], take(listing.dice, starts[filled]), chances[filled])


def thrown(inputs: Inputs, rows: Array, trials: Array, rng: Generator) -> Transitions:
    """Real dice for each of the ``trials`` in each row, and how many trials had each fall."""
    owners = np.arange(len(rows), dtype=np.min_scalar_type(len(rows))).repeat(trials)
    pooled = sum(dice.copies for dice in inputs.values() if isinstance(dice, Sorted))
    limits.STATE_MEMORY.check(24e-6 * pooled * len(owners), "Add, keep or count dice before the step sees them.")
    throws = rolled(inputs, len(owners), rng)
    [owner, *lines], counts = histogram([owners, *lines_of(throws)], len(owners))
    return Transitions(rows[owner], regrouped(throws, lines), counts)


def arrivals(move: Move, names: Sequence[str], table: Array, stayers: Array, parts: Sequence[Transitions]) -> Array:
    """The states that stay, then those after each outcome. ``table`` has one line for each of the ``names``."""
    after = table.take(np.concatenate([stayers, *(part.sources for part in parts)]), axis=1)
    batches = [(part.dice, len(part.sources)) for part in parts]
    if len(parts) > 1 and len({tuple((name, *d.shape[:-1]) for name, d in dice.items()) for dice, _ in batches}) == 1:
        batches = [(stack([part.dice for part in parts]), after.shape[1] - len(stayers))]  # one call serves them all
    start = len(stayers)
    for dice, size in batches:
        state = dict(zip(names, after[:, start : start + size], strict=True))
        # Copies, since a change may be a view of a column that another change overwrites.
        for name, column in [(name, np.array(new)) for name, new in move.apply(dict(state), **dice).items()]:
            state[name][:] = column
        start += size
    return after
