"""A study's targets as tests."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd

from probkit.balance.detectors import NOISE
from probkit.balance.searching import finding_rows
from probkit.balance.survey import Survey, where_of
from probkit.base.errors import InputError, gathered_warnings, shown, warn
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.running.method import Method, Rng
from probkit.study.model import Study, Target
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Query, Row
from probkit.tables.asking import tools_method
from probkit.tables.catalog import FINDINGS, table_named
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.selection import Selection, select
from probkit.tables.studies import StudyLike, study_of

EXACT = Method()
T = TypeVar("T")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("value", "low", "high"), "mean"),
    **dict.fromkeys(("met", "table", "where", "column"), "text"),
}


@gathered_warnings()
def targets(
    study: StudyLike = None, *, rules: RuleChanges = None, simulate: int | None = None, rng: Rng = None
) -> pd.DataFrame:
    """Test a study's targets. Where one covers several rows, ``value`` and ``where`` are those of the worst.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.

    Returns:
        The columns name, value, low, high, met, table, where and column. A simulated value has value_low and
        value_high, and its target is met only if all between them is in range.

    >>> from probkit import Study, Target, targets
    >>> seven = {"expression": "2d6", "value": 7}
    >>> often = Target("Sevens", table="dice", where=seven, column="chance", between=["15%", "20%"])
    >>> targets(Study(targets=[often]))[["value", "met"]].round(3)
       value   met
    0  0.167  True
    """
    chosen = study_of(study, rules)
    rows = measure(chosen, selections(chosen), tools_method(simulate, rng))
    for row in filter(undecided, rows):
        warn(
            f"target {shown(row['name'])} counts as missed, since its interval lies partly outside the range. "
            "More trials would decide it: raise simulate."
        )
    return targets_frame(rows, chosen)


def targets_frame(rows: Sequence[Row], study: Study) -> pd.DataFrame:
    quoted = figure_kinds(table_named(row["table"], study) for row in rows)
    return frame_of(rows, About("targets", ("name",), _KINDS, chart="targets", figure_kinds=quoted))


def selections(study: Study) -> list[tuple[Target, Selection]]:
    if not study.targets:
        raise InputError("the study has no targets. Add one under [[targets]]; `probkit init` writes an example.")
    return list(zip(study.targets, _for_each(study.targets, lambda at: select(study.targets[at], study)), strict=True))


def _for_each(wanted: Sequence[Target], work: Callable[[int], T]) -> list[T]:
    """The results for each target's position, or the problems of all of them together."""
    results = []
    errors = []
    for position, target in enumerate(wanted):
        try:
            results.append(work(position))
        except InputError as error:
            errors.append(error.at(f"target {shown(target.name)}"))
    if errors:
        raise type(errors[0])(*(problem for error in errors for problem in error.problems))
    return results


def miss(value: Figure, low: float, high: float) -> float:
    """How far a value lies outside a range; negative inside it. A figure that does not exist misses by any amount.

    For a simulated value, it is the worse end of its interval that counts.
    """
    least, most = (value.low, value.high) if isinstance(value, Estimate) else (value, value)
    return math.inf if math.isnan(float(value)) else float(max(low - least, most - high))


def undecided(result: Row) -> bool:
    """Whether a target is missed only for want of trials: the interval lies partly inside the range."""
    value = result["value"]
    return (
        not result["met"]
        and isinstance(value, Estimate)
        and value.low <= result["high"]
        and result["low"] <= value.high
    )


def measure(study: Study, selected: Sequence[tuple[Target, Selection]], method: Method = EXACT) -> list[Row]:
    results = []
    tables = _for_each([target for target, _ in selected], lambda at: _rows(study, selected[at][1], method))
    for (target, selection), rows in zip(selected, tables, strict=True):
        worst = max(rows, key=lambda row: _badness(row[selection.column], *target.between))
        met = all(miss(row[selection.column], *target.between) <= NOISE for row in rows)
        results.append(
            {"name": target.name, "value": worst[selection.column], "low": target.between[0], "high": target.between[1]}
            | {"met": met, "table": selection.table.name}
            | {"where": where_of(selection.table, worst), "column": selection.column}
        )
    return results


def _badness(value: Figure, low: float, high: float) -> tuple[bool, float]:
    """A row that surely misses is worse than one that may."""
    surely = value.high < low or high < value.low if isinstance(value, Estimate) else miss(value, low, high) > NOISE
    return surely, miss(value, low, high)


def _rows(study: Study, selection: Selection, method: Method) -> list[Row]:
    if selection.table is not FINDINGS:
        return selection.rows(Query(study, selection.table.method_in_tools(method)))
    games = selection.games_of(study)
    found = finding_rows(Survey(study, games, method=method), selection.places(study))
    return selection.matching(found) or [{**selection.filters, "cases": 0, "size": 0.0}]
