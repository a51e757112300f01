"""Where values lie among rising thresholds."""

from collections.abc import Sequence

import numpy as np

from probkit.engine.arrays import Array

_MANY = 2000  # values, from which a comparison with each of a few thresholds beats a search


def reached(values: Array, thresholds: Sequence[int]) -> Array:
    """How many of a few thresholds each value reaches."""
    if values.size < _MANY:
        return np.array(thresholds).searchsorted(values, "right")
    count = np.zeros(values.shape, np.int8)
    for threshold in thresholds:
        count += values >= threshold
    return count
