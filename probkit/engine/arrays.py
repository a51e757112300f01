"""Tables held as integer columns, and the ways to merge their equal rows."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]
_LARGE_BLOCK = 2**24  # bytes
_LARGEST_KEY = 2**62
_SHORT = 2048  # up to this many rows, the number of NumPy calls costs more than their length


def take(columns: Mapping[str, Array], rows: Array | slice) -> Columns:
    """Some rows of each column. A pool's column has one line per die, so rows run along the last axis."""
    return {name: column[rows] if column.ndim == 1 else _some(column, rows) for name, column in columns.items()}


def _some(lines: Array, rows: Array | slice) -> Array:
    """``take`` is several times as fast as an index, and keeps each line in one piece."""
    if isinstance(rows, slice):
        return lines[:, rows]
    return lines.compress(rows, axis=1) if rows.dtype == bool else lines.take(rows, axis=1)


def stack(tables: Sequence[Mapping[str, Array]]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables], axis=-1) for name in tables[0]}


def count_rows(columns: Mapping[str, Array]) -> int:
    return int(next(iter(columns.values())).shape[-1])


def runs(starts: Array, lengths: Array) -> Array:
    """The numbers from each start on, as many as its length, one run after the other."""
    ends = lengths.cumsum()
    positions: Array = (starts - ends + lengths).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


class Spans(NamedTuple):
    """Several stretches of one long array, laid end to end."""

    owners: Array  # for each entry, which stretch it is in
    places: Array  # and its position in the long array


def spans(firsts: Array, lengths: Array) -> Spans:
    return Spans(np.arange(len(lengths)).repeat(lengths), runs(firsts, lengths))


def group(columns: Sequence[Array], size: int) -> tuple[Array, Array]:
    """Number the distinct rows in sorted order. Returns each row's number, and one row for each number."""
    columns = [line for column in columns for line in (column if column.ndim > 1 else [column])]
    if 0 < size <= _SHORT and len(columns) > 1:
        table = np.array(columns)
        if table.dtype == np.int64:
            return group_lines(table)
    return _numbered(*_keys(columns, size))


def group_lines(table: Array) -> tuple[Array, Array]:
    """``group`` for columns that are the lines of one int64 array. A short one takes only a few calls."""
    if table.shape[1] <= _SHORT:
        lows = np.minimum.reduce(table, 1)
        strides = []
        span = 1
        for reach in (np.maximum.reduce(table, 1) - lows).tolist()[::-1]:
            strides.append(span)
            span *= reach + 1
        if span < _LARGEST_KEY:
            return _numbered(np.array(strides[::-1]) @ (table - lows[:, None]), span)
    return _numbered(*_keys(list(table), table.shape[1]))


def _keys(columns: Sequence[Array], size: int) -> tuple[Array, int]:
    """One number for each row, in the rows' order, and a bound on those numbers."""
    key = np.zeros(size, np.int64)
    span = 1
    for column in columns if size else ():
        if column.dtype.kind not in "ib":
            column = np.unique(column, return_inverse=True)[1]
        low = int(column.min())
        width = int(column.max()) - low + 1
        if width == 1:
            continue
        if span * width >= _LARGEST_KEY:
            key, examples = _numbered(key, span)
            span = len(examples)
        if span * width >= _LARGEST_KEY:
            column = np.unique(column, return_inverse=True)[1]
            low = 0
            width = size
        key *= width
        key += column
        if low:
            key -= low  # if the sum has wrapped round, this brings it back
        span *= width
    return key, span


def _numbered(key: Array, span: int) -> tuple[Array, Array]:
    size = len(key)
    if span > 16 * size + 4096:
        return _numbered_by_sorting(key, span)
    seen = np.zeros(span, bool)  # a slot for every possible key spares the sorting
    slots = np.empty(span, np.int32)
    seen[key] = True
    used = seen.nonzero()[0]
    slots[used] = np.arange(len(used), dtype=np.int32)
    numbers = slots[key].astype(np.intp)
    examples = np.empty(len(used), np.intp)
    examples[numbers] = np.arange(size)
    return numbers, examples


def _numbered_by_sorting(key: Array, span: int) -> tuple[Array, Array]:
    bits = len(key).bit_length()
    if len(key) > _SHORT and span << bits < _LARGEST_KEY:  # sorting numbers is twice as quick as finding their order
        rising = key << bits
        rising += np.arange(len(key))
        rising.sort()
        order = rising & (2**bits - 1)
        rising >>= bits
    else:
        order = key.argsort()
        rising = key[order]
    is_new = np.ones(len(key), bool)
    np.not_equal(rising[1:], rising[:-1], out=is_new[1:])
    firsts = is_new.nonzero()[0]
    is_new[:1] = False  # numbers begin at 0
    numbers = np.empty(len(key), np.intp)
    numbers[order] = is_new.astype(np.intp).cumsum()
    return numbers, order[firsts]


def add_up(numbers: Array, weights: Array, size: int) -> Array:
    """The sum of the weights under each number, for floats, counts and Python's own numbers alike."""
    if weights.dtype == np.float64:
        if len(weights) <= 32 * size:
            return np.bincount(numbers, weights, size)
        coarse = weights + 2.0**22 - 2.0**22  # multiples of 2 ** -30 add up exactly, so long sums lose no digits
        return np.bincount(numbers, coarse, size) + np.bincount(numbers, weights - coarse, size)
    sums = np.zeros(size, weights.dtype)
    np.add.at(sums, numbers, weights)
    return sums


def merge(columns: Mapping[str, Array], weights: Array) -> tuple[Columns, Array]:
    """Each distinct row once, with its summed weight."""
    numbers, examples = group(list(columns.values()), len(weights))
    return take(columns, examples), add_up(numbers, weights, len(examples))


def histogram(lines: Sequence[Array], size: int) -> tuple[list[Array], Array]:
    """The distinct rows of sampled lines, with their counts. Rows that are too varied stay as they are."""
    lows = [int(line.min()) for line in lines]
    spans = [int(line.max()) - low + 1 for line, low in zip(lines, lows, strict=True)]
    cells = math.prod(spans)
    if not lines or cells > 4 * size:
        return [line.astype(np.int64) for line in lines], np.ones(size, np.int64)
    # Unsigned arithmetic wraps, and the final key fits its type, so steps on the way may overflow.
    kind = np.min_scalar_type(cells)
    key = lines[0].astype(kind)
    offset = lows[0]
    for line, low, span in zip(lines[1:], lows[1:], spans[1:], strict=True):
        key *= kind.type(span)
        key += line.astype(kind)
        offset = offset * span + low
    key -= kind.type(offset % 256**kind.itemsize)
    if kind.itemsize == 1 and size % 2 == 0:  # count two keys at a time
        pairs = np.bincount(key.view(np.uint16), minlength=256 * cells).reshape(cells, 256)
        counts = pairs.sum(axis=1) + pairs.sum(axis=0)[:cells]
    else:
        counts = np.bincount(key)
    seen = counts.nonzero()[0]
    rest = seen
    rows = []
    for low, span in zip(reversed(lows), reversed(spans), strict=True):
        rest, digit = np.divmod(rest, span)
        rows.append(digit + low)
    return rows[::-1], counts[seen]


def locate(known: Mapping[Any, Array], count: int, sought: Mapping[Any, Array], size: int) -> Array:
    """For each of ``size`` sought rows, its position among the ``count`` known ones, or -1."""
    numbers, examples = group(list(stack([known, sought]).values()), count + size)
    positions = np.full(len(examples), -1)
    positions[numbers[:count]] = np.arange(count)
    return positions[numbers[count:]]


def reached(values: Array, thresholds: Sequence[int]) -> Array:
    """How many of a few thresholds each value reaches."""
    if values.size < _SHORT:
        return np.array(thresholds).searchsorted(values, "right")
    count = np.zeros(values.shape, np.int8)
    for threshold in thresholds:
        count += values >= threshold
    return count


@functools.cache
def keep_freed_memory() -> None:
    """The GNU C library hands freed memory back to the system, unless it has seen a larger block freed before.

    Each block of states or trials would then fetch its pages anew, which takes twice as long as the arithmetic on them.
    """
    np.empty(_LARGE_BLOCK, np.uint8)
