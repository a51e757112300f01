"""Asking for a table from Python or the command line."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import pandas as pd

from probkit.base.errors import InputError, unknown, warn
from probkit.engine.running.method import Rng, read_method
from probkit.engine.running.workers import Workers
from probkit.language import Words, read_language
from probkit.study.overrides import RuleChanges, changed_settings, with_rules
from probkit.study.tables import Options, Query, Row, Table
from probkit.tables.catalog import table_named
from probkit.tables.frames import about_table, frame_of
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
    lang: str  # of the text in the table


def ask(name: str, study: StudyLike, options: Options, common: Mapping[str, Any]) -> pd.DataFrame:
    for key in common.keys() - Common.__annotations__.keys():
        advice = " A seed is given as rng=." if key == "seed" else ""
        raise InputError(unknown("keyword", key, [*options, "study", *Common.__annotations__]) + advice)
    method = read_method(**{key: value for key, value in common.items() if key not in ("rules", "lang")})
    plain = study_of(study)
    table = table_named(name, plain)
    query = Query(with_rules(plain, common.get("rules")), method, Words(read_language(common.get("lang", "en"))))
    for game in plain.known_games:
        if game.name != table.game and plain.section(game.name) != query.study.section(game.name):
            warn(f"a rule of {game.title_in(Words())} has no effect on `{name}`.")
    return framed(table, query, table.compute(query, options))


def framed(table: Table, query: Query, rows: Sequence[Row]) -> pd.DataFrame:
    notes, query.notes[:] = list(dict.fromkeys(query.notes)), []
    about = about_table(table, query.study)
    if about.game and (changed := changed_settings(query.study, about.game)):
        notes.append(query.words("note.rules", rules=", ".join(changed)))
    return frame_of(rows, replace(about, notes=notes), query.method)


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
