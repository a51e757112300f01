"""Grouping equal rows, whose method depends on how many they are and how far apart."""

import numpy as np
import pytest

from probkit.engine.arrays import group


@pytest.mark.parametrize("size", [0, 1, 50, 5000])
@pytest.mark.parametrize("reach", [1, 1000, 2**40, 2**62 + 2**61])
def test_rows_are_numbered_in_sorted_order(size, reach):
    rng = np.random.default_rng(size)
    values = rng.integers(-reach, reach, 7, endpoint=True)
    columns = [rng.choice(values, size), rng.random(size) < 0.5, rng.choice(values, size), np.full(size, reach)]
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    numbers, examples = group(columns, size)
    assert [rows[example] for example in examples] == sorted(set(rows))
    assert [rows[example] for example in examples[numbers]] == rows
