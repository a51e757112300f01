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
from probkit.tables.frames import About, frame_of
from probkit.tables.selection import Selection, select
from probkit.tables.studies import StudyLike, study_of

T = TypeVar("T")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("value", "low", "high"), "mean"),
    **dict.fromkeys(("met", "table", "where", "column"), "text"),
}


def targets(study: StudyLike = None, *, rules: RuleChanges = None) -> pd.DataFrame:
    """Test a study's targets. Where one covers several rows, ``value`` and ``where`` are those of the worst.

    Columns: name, value, low, high, met, table, where, column.
    """
    chosen = study_of(study, rules)
    return frame_of(measure(chosen, selections(chosen)), About("targets", ("name",), _KINDS, chart="targets"))


def selections(study: Study) -> list[tuple[Target, Selection]]:
    if not study.targets:
        raise InputError("the study has no targets. Add one under [[targets]]; `probkit init` writes an example.")
    return list(zip(study.targets, _for_each(study.targets, lambda at: select(study.targets[at])), strict=True))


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
            | {"met": bool(max(misses) <= NOISE), "table": target.table}
            | {"where": where_of(selection.table, worst), "column": target.column}
        )
    return results
