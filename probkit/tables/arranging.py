"""``average`` and ``sort``, which every table takes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from probkit.base.errors import InputError, located, unknown
from probkit.base.readers import entries, fold
from probkit.engine.results.estimates import Estimate, Figure
from probkit.language import Words
from probkit.study.tables import Row
from probkit.tables.frames import About


def averaged(about: About, rows: Sequence[Row], over: object, words: Words) -> tuple[About, list[Row]]:
    """The table without some of its keys. Each figure is the plain mean over their values."""
    present = [key for key in about.keys if any(key in row for row in rows)]
    with located("average"):
        dropped = [_named("key", name, present) for typed in entries(over) for name in entries(typed)]
    kept = [key for key in present if key not in dropped]
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(key) for key in kept), []).append(row)
    if "round" in kept and len(set(map(len, groups.values()))) > 1:
        last = max(row["round"] for row in rows)
        raise InputError(f"average: some of the rows end after fewer rounds than others. Add --round {last}.")
    figures = about.of_kind("chance", "mean", "change")
    columns = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in dropped]
    columns = [name for name in columns if name in figures or _is_level(name, groups)]
    means = [
        {name: mean_of([row.get(name) for row in group]) if name in figures else group[0].get(name) for name in columns}
        for group in groups.values()
    ]
    about = replace(
        about,
        keys=kept,
        across=about.across if about.across in kept else None,
        named_by={key: column for key, column in about.named_by.items() if key in kept and column in columns},
        remarks={name: [key for key in keys if key in kept] for name, keys in about.remarks.items() if name in columns},
        notes=[*about.notes, words("note.averaged", keys=words.join(dict.fromkeys(dropped)))],
        reshaped=True,
    )
    return about, means


def _is_level(column: str, groups: dict[tuple[object, ...], list[Row]]) -> bool:
    """Text has no mean, so it stays only where each group has just one."""
    return all(row.get(column) == group[0].get(column) for group in groups.values() for row in group)


def mean_of(cells: Sequence[Any]) -> Figure:
    """Empty cells are left out. Simulated rows may have shared their dice, so their intervals are not narrowed."""
    figures = [cell for cell in cells if not _is_empty(cell)]
    if not figures:
        return math.nan
    if any(isinstance(figure, Estimate) for figure in figures):
        ends = [[float(getattr(figure, end, figure)) for figure in figures] for end in ("value", "low", "high")]
        return Estimate(*(sum(values) / len(values) for values in ends))
    mean: Figure = sum(figures) / len(figures)
    return mean


def best_first(about: About, rows: Sequence[Row], by: object) -> tuple[About, list[Row]]:
    """Ties go by the columns that should be low, and then keep their order. Empty cells come last."""
    figures = [name for name in about.of_kind("chance", "mean", "change") if any(name in row for row in rows)]
    with located("sort"):
        column = _named("column", by, figures)
    sign = 1 if column in (*about.lower_is_better, *about.ranked[:1]) else -1
    signs = {column: sign} | {name: 1 for name in figures if name in about.lower_is_better}

    def rank(row: Row) -> list[float]:
        cells: list[tuple[Any, int]] = [(row.get(name), own) for name, own in signs.items()]
        return [math.inf if _is_empty(cell) else own * float(f"{float(cell):.12g}") for cell, own in cells]

    return replace(about, across=None, sorted_by=column), sorted(rows, key=rank)


def _is_empty(cell: Any) -> bool:
    return cell is None or math.isnan(float(cell))


def _named(what: str, typed: object, names: Sequence[str]) -> str:
    spelt = {fold(name): name for name in names}
    if fold(typed) not in spelt:
        raise InputError(unknown(what, typed, names))
    return spelt[fold(typed)]
