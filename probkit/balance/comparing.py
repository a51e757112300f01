"""The figures that move from one study to another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from probkit.balance.detectors import NOISE, ends_of
from probkit.balance.differences import notes_on
from probkit.balance.survey import Survey, where_of
from probkit.base.errors import InputError, gathered_warnings, warn
from probkit.base.progress import tracked
from probkit.base.readers import keyword
from probkit.engine.results.estimates import Figure, difference
from probkit.engine.running.method import Rng
from probkit.language import Words, read_language
from probkit.study.model import Study
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Row, Table
from probkit.tables.asking import tools_method
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.studies import StudyLike, study_of

Renames = Mapping[str, Mapping[Any, Any]]


class Shift(NamedTuple):
    table: Table
    row: Row
    column: str
    before: Figure
    after: Figure

    @property
    def size(self) -> float:
        """A figure that only one side has comes after all that changed."""
        gap = abs(float(self.after) - float(self.before))
        return 0.0 if math.isnan(gap) else gap

    @property
    def share(self) -> float:
        """Its size as a share of the larger figure."""
        return self.size and self.size / max(abs(float(self.before)), abs(float(self.after)))

    @property
    def kind(self) -> Kind:
        return self.table.columns[self.column]


def moves(table: Table, before: Sequence[Row], after: Sequence[Row], renames: Renames) -> Iterator[Shift]:
    """The figures that differ. ``renames`` says which of the later rows' keys stand for which earlier ones."""
    if before is after:
        return
    keys = [key for key in table.keys if any(key in rows[0] for rows in (before, after) if rows)]
    olds = {tuple(row[key] for key in keys): row for row in before}
    news = {tuple(renames.get(key, {}).get(row[key], row[key]) for key in keys): row for row in after}
    columns = [name for name, kind in table.columns.items() if kind != "text"]
    groups = [{key[:-1] for key in rows} for rows in (olds, news)]
    for key in dict.fromkeys([*olds, *news]):
        old = olds.get(key, {})
        new = news.get(key, {})
        if old == new:
            continue
        # Where the last key lists outcomes, such as margins or endings, one that is not listed has no chance.
        absent = 0.0 if columns == ["chance"] and all(key[:-1] in group for group in groups) else math.nan
        row = (old or new) | {k: f"{old[k]}→{new[k]}" for k in renames if old and new and old[k] != new[k]}
        for column in columns:
            first = old.get(column, absent)
            second = new.get(column, absent)
            if _differ(first, second):
                yield Shift(table, row, column, first, second)


def _differ(first: Figure, second: Figure) -> bool:
    """Simulated figures differ only where their intervals lie apart."""
    if math.isnan(first) or math.isnan(second):
        return math.isnan(first) != math.isnan(second)
    first_low, first_high = ends_of(first)
    second_low, second_high = ends_of(second)
    return max(first_low - second_high, second_low - first_high) > NOISE


@gathered_warnings()
def compare(
    before: StudyLike = None,
    after: StudyLike = None,
    *,
    rules: RuleChanges = None,
    game: str | None = None,
    simulate: int | None = None,
    rng: Rng = None,
    lang: str = "en",
) -> pd.DataFrame:
    """Every figure that moves from one study to another, or under ``rules``, largest change first.

    Args:
        before: A Study or a study file. By default, the built-in study.
        after: Another. By default, the same one.
        rules: Changes to the later side, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        game: Only the game of this name.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.
        lang: "en", "de" or "th", for the notes.

    Returns:
        The columns table, where, column, before, after and change. The table's notes name each rule, field and
        formula that differs. They stand under its chart, and in ``attrs["probkit"]["notes"]``.

    >>> from probkit import Game, Study, compare, d
    >>> game = Game("duel", rules={"armour": 11})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) >= rules.armour
    >>> compare(Study(games=[game]), rules={"armour": 16})["change"].round(2).tolist()
    [-0.25]
    """
    if after is None and not rules:
        raise InputError("there is nothing to compare with. Give a second study, or a rule, as in --rule NAME=VALUE.")
    first = study_of(before)
    method = tools_method(simulate, rng)
    second = study_of(after or first, rules)
    words = Words(read_language(lang))
    before_side, after_side = (Survey(study, study.known_games, method=method) for study in (first, second))
    games = dict.fromkeys(one.name for one in (*before_side.games, *after_side.games))
    wanted = keyword("game", *games)(game) if game else None
    found = shifts_between(before_side, after_side, wanted)
    rows = [
        {"table": move.table.name, "where": where_of(move.table, move.row), "column": move.column}
        | {"before": float(move.before), "after": float(move.after), "change": difference(move.after, move.before)}
        for move in found
    ]
    kinds: dict[str, Kind] = dict.fromkeys(("before", "after", "change"), "mean")
    quoted = figure_kinds({move.table.name: move.table for move in found}.values())
    about = About("compare", ("table", "where", "column"), kinds, chart="moves", figure_kinds=quoted)
    notes = notes_on(first, second, words, wanted)
    if hides_small_shifts(before_side, after_side, wanted):
        notes.append(words("changes.simulated"))
    return frame_of(rows, replace(about, notes=notes))


def shifts_between(before: Survey, after: Survey, game: str | None = None) -> list[Shift]:
    """Every figure that moves, in one game or in all, largest change first."""
    found: list[Shift] = []
    for name, pair in tracked("Comparing", _tables_that_may_differ(before, after, game).items()):
        if pair:
            old, new = pair
            both = replace(new, columns=_comparable(old, new))
            renames = renamed_keys(new, before.study, after.study)
            found += moves(both, before.rows(old), after.rows(new), renames)
        else:
            warn(f"`{name}` is left out: only one study has it, or its inputs differ.")
    return sorted(found, key=lambda move: -move.size)


def hides_small_shifts(before: Survey, after: Survey, game: str | None = None) -> bool:
    """Whether a table that was compared is simulated, so that a shift within its noise is not listed."""
    pairs = _tables_that_may_differ(before, after, game).values()
    return any(pair and pair.new.may_simulate and after.is_simulated(pair.new) for pair in pairs)


class _Pair(NamedTuple):
    old: Table
    new: Table


def _tables_that_may_differ(before: Survey, after: Survey, game: str | None) -> dict[str, _Pair | None]:
    """By name. None where the two sides cannot be compared."""
    old = {table.name: table for table in before.tables()}
    new = {table.name: table for table in after.tables()}
    pairs: dict[str, _Pair | None] = {}
    for name, table in (old | new).items():
        if game not in (None, table.game):
            continue
        if name not in old or name not in new or old[name].keys != table.keys:
            pairs[name] = None
        elif old[name] is not table or before.study.section(table.game) != after.study.section(table.game):
            pairs[name] = _Pair(old[name], table)
    return pairs


def _comparable(old: Table, new: Table) -> dict[str, Kind]:
    """The columns of either table, less any that is a chance in one and a mean in the other."""
    columns = {**old.columns, **new.columns}
    for name, kind in old.columns.items():
        if columns[name] != kind:
            warn(f"`{new.name}`: {name} is left out, as it is a {kind} before and a {columns.pop(name)} after.")
    return columns


def renamed_keys(table: Table, before: Study, after: Study) -> Renames:
    """A default key that the rules move, such as a threshold, is the same row under a new number."""
    renames = {}
    for option in () if table.own else table.options:
        old = option.default(before)
        new = option.default(after)
        if option.form == "many" and len(old) == len(new) and all(type(value) is int for value in old):
            renames[option.name] = dict(zip(new, old, strict=True))
    return renames
