"""Several sums over the same like dice, added up one die at a time on a grid."""

import math

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.programs.budget import Effort

_MOST_CELLS = 4_000_000  # a larger grid is mostly empty, and a scan does better
_MOST_SUMS = 16  # each is an axis of the grid
_SHIFTS_PER_CALL = 50  # adding one face to the grid has far less overhead than scanning one
_CELLS_PER_CASE = 10  # cells that are added up in the time of one case of a scan


def sums_of_dice(scores: Array, weights: Array, dice: int, effort: Effort) -> tuple[list[Array], Array] | None:
    """The joint sums and their weights, where ``scores[face, sum]`` is what a face adds. None if it is too large."""
    lows = scores.min(axis=0)
    steps, reach = (scores - lows).tolist(), (scores.max(axis=0) - lows).tolist()
    cells = math.prod(dice * extent + 1 for extent in reach)
    if cells > _MOST_CELLS or len(reach) > _MOST_SUMS:
        return None
    effort.room_for(cells / _CELLS_PER_CASE)
    effort.spend(cells * dice / (len(reach) + 1) * len(steps) / _CELLS_PER_CASE)  # the grid grows with each die
    effort.calls(dice * len(steps) // _SHIFTS_PER_CALL)
    shares = weights if effort.whole else weights / weights.sum()
    grid = np.ones((1,) * len(reach), shares.dtype)
    for _ in range(dice):
        wider = np.zeros([size + extent for size, extent in zip(grid.shape, reach, strict=True)], grid.dtype)
        for step, share in zip(steps, shares, strict=True):
            wider[tuple(slice(start, start + size) for start, size in zip(step, grid.shape, strict=True))] += (
                grid * share
            )
        grid = wider
    possible = grid.nonzero()
    return [sums + dice * low for sums, low in zip(possible, lows, strict=True)], grid[possible]
