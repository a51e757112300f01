"""Running a table backwards: which input gives this chance?"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from probkit.base import readers
from probkit.base.errors import InputError, listed, located, unknown, warn
from probkit.language import Words
from probkit.study.model import Study
from probkit.study.tables import Query, Row
from probkit.tables.asking import framed
from probkit.tables.catalog import table_named
from probkit.tables.frames import about_of, checked, frame_of, rows_of

_HIT = 1e-9


def solve(
    table: pd.DataFrame, chance: float | str, *, column: str | None = None, along: str | None = None
) -> pd.DataFrame:
    """The row of any table whose ``column`` hits ``chance``, or the two nearest on either side.

    Args:
        table: Any table with a column of chances.
        chance: The chance wanted, as 0.7 or "70%".
        column: The column to search, if the table has several chances.
        along: The key to find. There is then one answer for each combination of the other keys.

    Returns:
        Rows of the table. A further column, match, says hit, above or below; or limit, where no row reaches the chance.

    >>> from probkit import d, solve, sweep
    >>> table = sweep(lambda bonus: d(20) + bonus >= 15, bonus=range(10))
    >>> solve(table, "50%")[["bonus", "match"]]
       bonus match
    0      4   hit
    """
    frame = checked(table)
    about = about_of(frame)
    aim = read_aim(chance)
    chances = about.of_kind("chance")
    if column is None and len(chances) != 1:
        raise InputError(
            f"say which chance is meant, with column= (or --column). The table has: {listed(chances) or 'none'}."
        )
    column = column or chances[0]
    if column not in chances:
        raise InputError(unknown("chance column", column, chances))
    if along is not None and along not in about.keys:
        raise InputError(unknown("key", along, about.keys))
    lines: dict[object, list[Row]] = {}
    for row in rows_of(frame.dropna(subset=column)):
        lines.setdefault(tuple(row[key] for key in about.keys if along and key != along), []).append(row)
    rows = [row for line in lines.values() for row in _nearest(line, column, aim, along or "row")]
    return frame_of(rows, replace(about, kinds={**about.kinds, "match": "text"}, across=None))


def read_aim(chance: object) -> float:
    with located("chance"):
        return readers.chance(chance)


def _nearest(rows: Sequence[Row], column: str, aim: float, sought: str) -> list[Row]:
    """Goes by the figures alone, as more is not always better. Among equals, the row next to a different one."""
    figures = [float(row[column]) for row in rows]

    def first(value: float) -> int:
        equal = [at for at, figure in enumerate(figures) if abs(figure - value) <= 1e-14]
        return equal[-1] if equal[0] == 0 and equal[-1] < len(rows) - 1 else equal[0]

    closest = min(figures, key=lambda figure: abs(figure - aim))
    if abs(closest - aim) <= _HIT * min(aim, 1 - aim) + 1e-15:
        picks = {first(closest): "hit"}
    elif min(figures) < aim < max(figures):
        above = min(f for f in figures if f > aim)
        below = max(f for f in figures if f < aim)
        picks = {first(above): "above", first(below): "below"}
    else:
        low, high, wanted = (Words().percent(figure) for figure in (min(figures), max(figures), aim))
        warn(f"no {sought} gives {wanted}: the chance stays between {low} and {high}.")
        picks = {first(closest): "limit"}
    return [rows[at] | {"match": picks[at]} for at in sorted(picks)]


def picked(
    name: str, study: Study, query: Query, rows: Sequence[Row], column: str, aim: float, sought: str
) -> pd.DataFrame:
    """The rows of a game's table that hit the aim, or are nearest to it."""
    declared = table_named(name, study)
    table = replace(declared, columns={**declared.columns, "match": "text"}, across=None)
    return framed(table, study, query, _nearest(rows, column, aim, sought))
