"""A study's targets as tests."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from probkit.balance.detectors import NOISE
from probkit.balance.survey import where_of
from probkit.base.errors import InputError, shown
from probkit.study.model import Study, Target
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Query, Row
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.selection import Selection, select
from probkit.tables.studies import StudyLike, study_of

T = TypeVar("T")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("value", "low", "high"), "mean"),
    **dict.fromkeys(("met", "table", "where", "column"), "text"),
}


def targets(study: StudyLike = None, *, rules: RuleChanges = None) -> pd.DataFrame:
    """Test a study's targets. Where one covers several rows, ``value`` and ``where`` are those of the worst.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.

    Returns:
        The columns name, value, low, high, met, table, where and column.

    >>> from probkit import Study, Target, targets
    >>> seven = {"expression": "2d6", "value": 7}
    >>> often = Target("Sevens", table="dice", where=seven, column="chance", between=["15%", "20%"])
    >>> targets(Study(targets=[often]))[["value", "met"]].round(3)
       value   met
    0  0.167  True
    """
    chosen = study_of(study, rules)
    return targets_frame(measure(chosen, selections(chosen)), chosen)


def targets_frame(rows: Sequence[Row], study: Study) -> pd.DataFrame:
    quoted = figure_kinds(table_named(row["table"], study) for row in rows)
    return frame_of(rows, About("targets", ("name",), _KINDS, chart="targets", figure_kinds=quoted))


def selections(study: Study) -> list[tuple[Target, Selection]]:
    if not study.targets:
        raise InputError("the study has no targets. Add one under [[targets]]; `probkit init` writes an example.")
    return list(zip(study.targets, _for_each(study.targets, lambda at: select(study.targets[at], study)), strict=True))


def _for_each(wanted: Sequence[Target], work: Callable[[int], T]) -> list[T]:
    """The results for each target's position, or the problems of all of them together."""
    results, errors = [], []
    for position, target in enumerate(wanted):
        try:
            results.append(work(position))
        except InputError as error:
            errors.append(error.at(f"target {shown(target.name)}"))
    if errors:
        raise type(errors[0])(*(problem for error in errors for problem in error.problems))
    return results


def miss(value: float, low: float, high: float) -> float:
    """How far a value lies outside a range; negative inside it. A figure that does not exist misses by any amount."""
    return math.inf if math.isnan(value) else max(low - value, value - high)


def measure(study: Study, selected: Sequence[tuple[Target, Selection]]) -> list[Row]:
    results = []
    tables = _for_each([target for target, _ in selected], lambda at: selected[at][1].rows(Query(study)))
    for (target, selection), rows in zip(selected, tables, strict=True):
        misses = [miss(row[target.column], *target.between) for row in rows]
        worst = rows[misses.index(max(misses))]
        results.append(
            {"name": target.name, "value": worst[target.column], "low": target.between[0], "high": target.between[1]}
            | {"met": bool(max(misses) <= NOISE), "table": selection.table.name}
            | {"where": where_of(selection.table, worst), "column": target.column}
        )
    return results
