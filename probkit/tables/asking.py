"""Asking for a table from Python or the command line."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import pandas as pd

from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, listed, located, placed, unknown, warn
from probkit.base.progress import tracked
from probkit.base.readers import fold
from probkit.engine.running.method import Method, Rng, read_method, simulation
from probkit.engine.running.workers import Workers, read_workers
from probkit.language import Words, read_language
from probkit.study.model import Study
from probkit.study.overrides import RuleChanges, changed_records, changed_settings, with_changes, with_rules
from probkit.study.tables import Options, Query, Row, Table
from probkit.study.variation import VARY, Axis, Vary, axes_of, label_of, warn_of_overridden_rules
from probkit.tables.arranging import averaged, best_first
from probkit.tables.catalog import FINDINGS, table_named
from probkit.tables.frames import About, about_table, frame_of
from probkit.tables.studies import StudyLike, study_of

# What chooses a table's rows: one value, several, text such as "3,6" or "-2..5", or None for the usual ones.
Numbers = int | str | Iterable[int | str] | None
Texts = str | Iterable[str] | None


class Common(TypedDict, total=False):
    """The keywords that every table takes."""

    rules: RuleChanges  # a Rules object, or changes as {"NAME": VALUE} or "NAME=VALUE"
    simulate: int | None  # trials per row, in place of the exact answer
    rng: Rng  # a seed or a NumPy Generator
    workers: Workers  # a number of processes, or any concurrent.futures.Executor
    fractions: bool
    vary: Vary | None  # names and values, as {"NAME": range(4)} or "NAME=0..3": each name adds a key column
    average: Texts  # keys to drop: each figure is then the plain mean over their values
    sort: str | None  # a column by which to put the best rows first
    lang: str  # of the text in the table


def ask(name: str, study: StudyLike, options: Options, common: Mapping[str, Any]) -> pd.DataFrame:
    """A table, which carries its warnings with it."""
    with gathered_warnings() as warnings:
        frame = _worked_out(name, study, options, common)
    frame.attrs["probkit"]["warnings"] = warnings
    return frame


def _worked_out(name: str, study: StudyLike, options: Options, common: Mapping[str, Any]) -> pd.DataFrame:
    for key in common.keys() - Common.__annotations__.keys():
        advice = " A seed is given as rng=." if key == "seed" else ""
        raise InputError(unknown("keyword", key, [*options, "study", *Common.__annotations__]) + advice)
    method = read_method(
        **{key: value for key, value in common.items() if key in ("simulate", "rng", "workers", "fractions")}
    )
    plain = study_of(study)
    table = table_named(name, plain)
    trace = table.trace if options.get("trace") else None
    if (table.may_simulate or trace) and not method.trials:  # the study itself may ask for trials
        method = replace(
            method, seed=tools_method(None, common.get("rng")).seed, workers=read_workers(common.get("workers"))
        )
    changed = with_rules(plain, common.get("rules"))
    query = Query(changed, method, Words(read_language(common.get("lang", "en"))))
    for game in plain.known_games:
        if game.name != table.game and plain.section(game.name) != changed.section(game.name):
            warn(f"a rule of {game.title_in(Words())} has no effect on `{name}`.")
    records = changed_records(changed, table.game, plain) if table.game != table.name else []
    if records:
        query.notes.append(query.words("note.records", changes=", ".join(records)))
    if trace:
        for key in filter(common.get, ("vary", "average", "sort")):
            raise InputError(f"a trace tells of one encounter, so it does not go with {key}. For a change, use rules.")
        lines = trace(query, **table.read(changed, options))
        return frame_of([{"trace": line} for line in lines], About(table.name, (), {"trace": "text"}, own=True))
    if common.get("vary"):
        axes = axes_of(changed, common["vary"])
        warn_of_overridden_rules(axes, plain, changed)
        table, rows = _varied(table, changed, query, options, axes)
    else:
        rows = table.compute(query, options)
    return framed(table, changed, query, rows, common.get("average"), common.get("sort"))


def tools_method(simulate: int | None, rng: Rng) -> Method:
    """How a balancing tool simulates. Its seed is fixed, so that both sides of a comparison share their dice."""
    chosen = simulation(1 if simulate is None else simulate, 0 if rng is None else rng, None)
    return replace(chosen, trials=0) if simulate is None else chosen


def _varied(table: Table, base: Study, query: Query, options: Options, axes: Sequence[Axis]) -> tuple[Table, list[Row]]:
    """The table once for each combination of the axes' values."""
    names = [axis.name for axis in axes]
    for axis in axes:
        if axis.place.game != table.game:
            raise InputError(placed(VARY, f"{axis.name} belongs to another game, and has no effect on `{table.name}`."))
        kinds = dict.fromkeys(str(path[0]) for path in axis.place.in_records if not axis.place.is_field)
        no_effect = f"{axis.name} has no effect on `{table.name}`"
        if kinds and not any(kind.removesuffix("s") in table.keys for kind in kinds):
            warn(placed(VARY, f"{no_effect}, which reads none of the study's {listed(kinds)}."))
        if not kinds and table.reads is not None and axis.place.root not in table.reads:
            warn(placed(VARY, f"{no_effect}, which does not read it."))
        if axis.name in (*table.keys, *table.columns):
            problem = f"the table has a column {axis.name} already. Write {table.game}.{axis.name}."
            raise InputError(placed(VARY, problem))
    combinations = math.prod(len(axis.values) for axis in axes)
    limits.ROWS.check(combinations, "Vary less.")
    rows: list[Row] = []
    marks = table.marks(base).items()
    for values in tracked("Varying", list(itertools.product(*(axis.values for axis in axes)))):
        keys = {name: label_of(value) for name, value in zip(names, values, strict=True)}
        with located(", ".join(f"{name}={value}" for name, value in keys.items())):
            study = with_changes(base, zip((axis.place for axis in axes), values, strict=True))
            found = table.compute(replace(query, study=study), options)
        if not rows:  # the first combination tells how large the table will be
            limits.ROWS.check(len(found) * combinations, "Vary less, or choose fewer rows.")
        rows += (keys | row for row in found)
        limits.ROWS.check(len(rows), "Vary less, or choose fewer rows.")
        marks = {name: mark for name, mark in marks if table.marks(study).get(name) == mark}.items()
    shown = replace(
        table,
        keys=(*names, *table.keys),
        chart="varied",
        marks=lambda _: dict(marks),
        remarks={column: _telling(rows, column, keys, names) for column, keys in table.remarks.items()},
    )
    return shown, rows


def _telling(rows: Sequence[Row], column: str, keys: tuple[str, ...], varied: Sequence[str]) -> tuple[str, ...]:
    """The keys of a remark, with the varied names if it differs by them."""
    cases = {tuple(row.get(key) for key in keys) for row in rows}
    texts = {tuple(row.get(key) for key in (*keys, column)) for row in rows}
    return keys if len(texts) == len(cases) else (*varied, *keys)


def framed(
    table: Table, study: Study, query: Query, rows: Sequence[Row], average: Texts = None, sort: str | None = None
) -> pd.DataFrame:
    notes = list(dict.fromkeys(query.notes))
    query.notes[:] = []
    about = about_table(table, study)
    changed = changed_settings(study, about.game) if about.game else []
    if changed:
        notes.append(query.words("note.rules", rules=", ".join(changed)))
    about = replace(about, notes=notes)
    if average:
        about, rows = averaged(about, rows, average, query.words)
    if sort:
        about, rows = best_first(about, rows, sort)
    return frame_of(rows, about, table.method_for(query.method))


@gathered_warnings()
def table(name: str, study: StudyLike = None, /, **options: Any) -> pd.DataFrame:
    """Any table of a study, by the name of its command. This is how to get those of a game in the study file.

    Args:
        name: The game and the table, such as "embers duel".
        study: A Study or a study file. By default, the built-in study.
        options: The table's own inputs and options, such as ``best=True``; and ``rules``, ``vary``, ``average``,
            ``sort``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    >>> from probkit import Study, table
    >>> attack = {"inputs": {"bonus": "0..5"}, "show": {"hit": "d20 + bonus >= 12"}}
    >>> table("duel attack", Study(games={"duel": {"rolls": {"attack": attack}}}), bonus=3).round(2)
       bonus  hit
    0      3  0.6
    """
    chosen = study_of(options.pop("study", study))
    declared = table_named(name, chosen)
    if declared is FINDINGS:
        raise InputError("findings have a function of their own: findings(study).")
    own = {fold(option.name): option.name for option in declared.options}
    rows = dict.fromkeys(own.values()) | {own[fold(key)]: options.pop(key) for key in list(options) if fold(key) in own}
    return ask(declared.name, chosen, rows, options)


def dice(*expressions: str, summary: bool = False, **common: Unpack[Common]) -> pd.DataFrame:
    """The odds of dice expressions, as a table.

    Args:
        expressions: Dice notation or formulas.
        summary: Give only each one's mean, sd and median.
        common: ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns expression, value, chance, at_least and at_most; or expression, mean, sd and median.

    >>> from probkit import dice
    >>> dice("4d6dl1", "3d6", summary=True)["mean"].round(2).tolist()
    [12.24, 10.5]
    """
    listed = expressions[0] if len(expressions) == 1 else expressions
    return ask("dice", None, {"expression": listed, "summary": summary}, common)
