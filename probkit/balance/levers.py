"""Which numbers matter: how far one step of each lever moves a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from probkit.balance.detectors import NOISE
from probkit.balance.lever_search import Adjustment, Lever
from probkit.balance.survey import Survey, where_of
from probkit.balance.target_gauges import Gauge, gauges_of, results_of
from probkit.base.errors import InputError, gathered_warnings, listed
from probkit.base.progress import progress
from probkit.engine.results.estimates import Estimate, Figure, difference
from probkit.engine.running.method import Method, Rng
from probkit.engine.running.workers import Workers, read_workers
from probkit.language import Words, read_language
from probkit.study.data import typed_field
from probkit.study.model import Target, games_at_hand
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Row, Table
from probkit.tables.asking import tools_method
from probkit.tables.catalog import table_meant
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.selection import select
from probkit.tables.studies import StudyLike, study_of

_WITH_ALL_TRIALS = 10  # the largest of the levers that a glance leaves in doubt
_CLEAR = 1.75  # times its 95 % margin. With so many changes tried, one that is only just outside it may well be luck.
_KINDS: dict[str, Kind] = {
    "value": "text",
    "down": "mean",
    "up": "mean",
    **dict.fromkeys(("down_to", "up_to", "table", "where", "column"), "text"),
}


class _Effect(NamedTuple):
    """What a step each way does in one row."""

    row: Row
    down: Figure
    up: Figure

    @property
    def size(self) -> float:
        return max((abs(float(one)) for one in (self.down, self.up) if not math.isnan(one)), default=0.0)

    @property
    def is_real(self) -> bool:
        return _is_real(self.down) or _is_real(self.up)


@gathered_warnings()
def levers(
    study: StudyLike = None,
    *,
    table: str | None = None,
    column: str | None = None,
    where: Mapping[str, object] | None = None,
    rules: RuleChanges = None,
    simulate: int | None = None,
    rng: Rng = None,
    workers: Workers = None,
    lang: str = "en",
    **options: Any,
) -> pd.DataFrame:
    """How far each target's figure moves when a rule, a field or a character's value goes one step down or up.

    Args:
        study: A Study or a study file. By default, the built-in study.
        table: In place of the targets, a table, as its command is typed.
        column: That table's figure.
        where: Its rows, as in a target. Of several, each lever shows the one that it moves most.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        simulate: Trials for what the study itself may simulate. Every lever then gets that many.
        rng: The seed for those. Every change gets the same random numbers.
        workers: A number of processes, or any ``concurrent.futures.Executor``, to share the trials.
        lang: The language of the notes: "en", "de" or "th".
        options: The table's own options, which choose rows as ``where`` does.

    Returns:
        The columns target, lever, value, down, up, down_to, up_to, table, where and column, with each target's largest
        lever first. ``down`` and ``up`` are the figure's change when ``value`` becomes ``down_to`` or ``up_to``, and
        are empty where there is no such step. A lever that moves nothing, or no more than noise, is left out.

    >>> from probkit import Game, Study, d, levers
    >>> game = Game("duel", rules={"armour": 11, "bonus": 2, "price": 5})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) + 2 * rules.bonus >= rules.armour
    >>> levers(Study(games=[game]), table="duel attack")[["lever", "down", "up"]].round(2)
        lever  down    up
    0   bonus -0.10  0.10
    1  armour  0.05 -0.05
    """
    chosen = study_of(study, rules)
    words = Words(read_language(lang))
    method = replace(tools_method(simulate, rng), workers=read_workers(workers))
    survey = Survey(chosen, (), method=method)
    wanted = {**(where or {}), **options}
    if table is not None:
        gauges = [_gauge_of(survey, table_meant(table, chosen), column, wanted)]
    elif column is not None or wanted:
        raise InputError(f"say which table is meant by {listed([*wanted] or ['column'])}, with table= (or --table).")
    elif not chosen.targets:
        tables = listed(one.name for game in games_at_hand(chosen) for one in game.tables)
        raise InputError(f"the study has no targets. Add one, or give --table and --column. The tables are: {tables}.")
    else:
        gauges = gauges_of(survey)
    results_of(gauges)
    rows = []
    notes = []
    for gauge in gauges:
        effects = _effects(gauge, every_row=table is not None, all_trials=simulate is not None)
        rows += [_row(gauge, lever, effect) for lever, effect in effects.items() if effect.is_real]
        notes.append(_on_the_rest(gauge, [effect for effect in effects.values() if not effect.is_real], words))
    kinds = figure_kinds(gauge.selection.table for gauge in gauges)
    about = About("levers", ("target", "lever"), _KINDS, chart="levers", figure_kinds=kinds)
    return frame_of(rows, replace(about, notes=list(filter(None, notes))))


def _gauge_of(survey: Survey, table: Table, column: str | None, where: Mapping[str, object]) -> Gauge:
    figures = [name for name, kind in table.columns.items() if kind != "text"]
    if column is None and len(figures) > 1:
        raise InputError(f"say which figure is meant, with column= (or --column). The table has: {listed(figures)}.")
    column = column or figures[0]
    target = Target(f"{table.name}: {column}", table=table.name, column=column, between=(0, 1), where=where)
    return Gauge(survey, target, select(target, survey.study))


def _effects(gauge: Gauge, every_row: bool, all_trials: bool) -> dict[Lever, _Effect]:
    """The largest first."""
    standing = gauge.rows(()) or []
    watched = range(len(standing)) if every_row else [standing.index(gauge.worst_of(standing))]

    def largest(lever: Lever, method: Method) -> _Effect:
        before = gauge.rows((), method) or standing
        steps = [Adjustment(lever, way, 1) for way in lever.ways[:2]]
        down, up = (_moved(gauge, step, before, method) for step in steps)
        effects = [_Effect(before[at], down[at], up[at]) for at in watched if at < len(before)]
        return max(effects, key=lambda effect: (effect.is_real, round(effect.size, 12)))

    def ranked(found: Mapping[Lever, _Effect]) -> list[Lever]:
        return sorted(found, key=lambda lever: -round(found[lever].size, 12))

    first = gauge.method if all_trials else gauge.glance
    again = 0 if first is gauge.method else _WITH_ALL_TRIALS
    found = {}
    with progress("Moving levers", 2 * len(gauge.levers) if again else len(gauge.levers)) as advance:
        for lever in gauge.levers:
            found[lever] = largest(lever, first)
            advance(1)
        in_doubt = [lever for lever in ranked(found) if found[lever].size and not found[lever].is_real][:again]
        for lever in in_doubt:
            found[lever] = largest(lever, gauge.method)
            advance(len(found) / len(in_doubt))
    return {lever: found[lever] for lever in ranked(found)}


def _moved(gauge: Gauge, step: Adjustment, before: list[Row], method: Method) -> list[Figure]:
    """For each row, the figure's change. A row keeps its place if the step moves its key, as with a threshold."""
    table = gauge.selection.table
    column = gauge.selection.column
    after = (gauge.rows((step.change,), method) if step.exists else None) or []
    if repr(after) == repr(before):  # the same luck gave the same rows, so there is no noise either
        return [0.0] * len(before)
    by_keys = {where_of(table, row): row[column] for row in after}
    in_place = [row[column] for row in after] if len(after) == len(before) else [math.nan] * len(before)
    return [
        difference(by_keys.get(where_of(table, row), figure), row[column])
        for row, figure in zip(before, in_place, strict=True)
    ]


def _is_real(change: Figure) -> bool:
    if not isinstance(change, Estimate):
        return abs(float(change)) > NOISE
    margin = change.value - change.low if change.value > 0 else change.high - change.value
    return abs(change.value) > _CLEAR * margin + NOISE


def _row(gauge: Gauge, lever: Lever, effect: _Effect) -> Row:
    down_to, up_to = (way.after(1) for way in lever.ways[:2])
    return {
        "target": gauge.target.name,
        "lever": lever.unchanged.name_in(gauge.study),
        "value": typed_field(lever.value),
        "down": effect.down,
        "up": effect.up,
        "down_to": "" if math.isnan(effect.down) else down_to,
        "up_to": "" if math.isnan(effect.up) else up_to,
        "table": gauge.selection.table.name,
        "where": where_of(gauge.selection.table, effect.row),
        "column": gauge.selection.column,
    }


def _on_the_rest(gauge: Gauge, left_out: Sequence[_Effect], words: Words) -> str:
    count = len(gauge.levers)
    most = max((effect.size for effect in left_out), default=0.0)
    if not count:
        remark = words("lever.no_levers")
    elif not left_out:
        return ""
    elif most > NOISE:
        is_mean = gauge.selection.kind == "mean"
        size = words.number(most) if is_mean else words.points(most)
        remark = words("lever.lost_in_noise", idle=len(left_out), count=count, size=size)
    else:
        remark = words("lever.idle", idle=len(left_out), count=count)
    return words("lever.of_target", target=gauge.target.name, remark=remark)
