"""Any frame that pandas can make, as plain columns with a name each. No label is lost on the way."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Flat(NamedTuple):
    frame: pd.DataFrame
    labels: list[str]  # the columns that were its index


def flattened(table: pd.DataFrame) -> Flat:
    names = _distinct([_name_of(column, list(table.columns.names)) for column in table.columns])
    columns = {name: _plain(table.iloc[:, position]) for position, name in enumerate(names)}
    labels: dict[str, Any] = {}
    for level in _telling_levels(table):
        values = _plain(table.index.get_level_values(level).to_series())
        name = "label" if table.index.names[level] is None else str(table.index.names[level])
        if name not in columns or not values.equals(columns[name]):  # as after set_index(drop=False)
            labels[_distinct([*columns, *labels, name])[-1]] = values
    frame = pd.DataFrame(labels | columns)
    frame.attrs = table.attrs
    return Flat(frame, list(labels))


def _name_of(column: Hashable, levels: list[Hashable]) -> str:
    """A column of several levels is named by all of them, as in "success st=6"."""
    if not isinstance(column, tuple) or len(levels) == 1:
        return str(column)
    named = zip(levels, column, strict=True)
    return " ".join(str(part) if level is None else f"{level}={part}" for level, part in named if part != "")


def _distinct(names: list[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        free = name
        count = 1
        while free in taken:
            count += 1
            free = f"{name} ({count})"
        taken[free] = None
    return list(taken)


def _telling_levels(table: pd.DataFrame) -> range:
    """The levels of the index, less a last one that only numbers the rows."""
    index = table.index
    last = table.index.nlevels - 1
    if index.names[last] is not None or (len(index) and index.get_level_values(last).dtype.kind not in "iu"):
        return range(index.nlevels)
    if last:  # as after concat or stack: the numbers stay if nothing else tells the rows apart
        outer = [index.get_level_values(level) for level in range(last)]
        keys = [column.astype(str) for _, column in table.select_dtypes(exclude="float").items()]
        if len(set(zip(*outer, *keys, strict=True))) < len(index):
            return range(index.nlevels)
    return range(last)


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """With Python's own values, None or NaN for what is missing, and a list as its text."""
    column = column.reset_index(drop=True)
    if column.dtype.kind == "f":
        return column.astype(float)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        return column
    return pd.Series([_plain_value(value) for value in column.tolist()], dtype=object)


def _plain_value(value: object) -> object:
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, Hashable) else str(value)
