"""Asking for a table from Python or the command line."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

import pandas as pd

from probkit.base.errors import InputError, unknown, warn
from probkit.engine.running.method import Rng, read_method
from probkit.engine.running.workers import Workers
from probkit.language import Words, read_language
from probkit.study.model import GAMES
from probkit.study.overrides import RuleChanges, changed_settings, with_rules
from probkit.study.tables import Options, Query, Row, Table
from probkit.tables.catalog import TABLES
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of


class Common(TypedDict, total=False):
    """The keywords that every table takes."""

    rules: RuleChanges  # a Rules object, or changes such as {"close_gap": 2} or "close_gap=2"
    simulate: int | None  # trials per row, in place of the exact answer
    rng: Rng  # a seed or a NumPy Generator
    workers: Workers  # a number of processes, or any concurrent.futures.Executor
    fractions: bool
    lang: str  # of the text in the table


def ask(name: str, study: StudyLike, options: Options, common: Mapping[str, Any]) -> pd.DataFrame:
    table = TABLES[name]
    for key in common.keys() - Common.__annotations__.keys():
        advice = " A seed is given as rng=." if key == "seed" else ""
        raise InputError(unknown("keyword", key, [*options, "study", *Common.__annotations__]) + advice)
    method = read_method(**{key: value for key, value in common.items() if key not in ("rules", "lang")})
    plain = study_of(study)
    query = Query(with_rules(plain, common.get("rules")), method, Words(read_language(common.get("lang", "en"))))
    for game in set(GAMES) - {table.game}:
        if getattr(plain, game) != getattr(query.study, game):
            warn(f"a rule of {game.title()} has no effect on `{name}`.")
    return framed(table, query, table.compute(query, options))


def framed(table: Table, query: Query, rows: Sequence[Row]) -> pd.DataFrame:
    notes, query.notes[:] = list(dict.fromkeys(query.notes)), []
    if table.game in GAMES and (changed := changed_settings(query.study, table.game)):
        notes.append(query.words("note.rules", rules=", ".join(changed)))
    about = About(
        table.name, table.keys, table.columns, table.chart, table.across, table.marks(query.study), notes=notes
    )
    return frame_of(rows, about, query.method)


def dice(*expressions: str, summary: bool = False, **common: Unpack[Common]) -> pd.DataFrame:
    """The odds of dice expressions: ``dice("4d6dl1", "3d6")``.

    Columns: expression, value, chance, at_least, at_most. With ``summary``: expression, mean, sd, median.
    """
    listed = expressions[0] if len(expressions) == 1 else expressions
    return ask("dice", None, {"expression": listed, "summary": summary}, common)
