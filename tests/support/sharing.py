"""Work that several tests need, done once in each process."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

from probkit import load_study
from probkit.balance.findings import listing_of
from probkit.balance.survey import Survey
from probkit.base import limits
from probkit.base.errors import gathered_warnings, warn
from probkit.engine.results.estimates import Estimate
from probkit.games.written import declaration
from probkit.study.model import games_in
from probkit.study.starter import starter_text
from probkit.study.tables import Table

_read_game = declaration.read_game
compute = Table.compute
_games = {}
_tables = {}


def _remembered_game(name, keys):
    text = repr((name, keys))
    if text in _games:
        for message in _games[text].warnings:
            warn(message)
    else:
        _games[text] = _read_game(name, keys)
    return _games[text]


def read_games_once(monkeypatch):
    """A game that was read before with the same keys is not read again, and keeps the rows that it has worked out."""
    monkeypatch.setattr(declaration, "read_game", _remembered_game)


class _WatchedWords:
    """Tells whether a table has said anything, and so depends on the language."""

    def __init__(self, words):
        self.words = words
        self.were_used = False

    def __getattr__(self, name):
        self.were_used = True
        return getattr(self.words, name)

    def __call__(self, *key, **values):
        self.were_used = True
        return self.words(*key, **values)


def _question(table, query, given):
    """All that can change the rows, but for the language."""
    section = query.study.section(table.game)
    reads_records = {"scene", "chain", "adventure"}.intersection(table.keys)
    options = repr(table.read(query.study, given))
    in_force = tuple(limit for limit in vars(limits).values() if isinstance(limit, limits.Limit))
    return table.rows, section if reads_records else section.rules, options, query.method, in_force


def compute_once(table, query, given):
    """In place of ``Table.compute``, as hundreds of tests ask Qin and Herz the same questions.

    A simulation is always run, so that a test of its seed tests something.
    """
    if table.own or query.method.trials or table.game not in ("qin", "herz"):
        return compute(table, query, given)
    question = _question(table, query, given)
    known = _tables.get((question, None)) or _tables.get((question, query.words))
    if known:
        rows, notes, warnings = known
    else:
        notes = []
        words = _WatchedWords(query.words)
        with gathered_warnings(pass_on=False) as warnings:
            rows = compute(table, replace(query, words=words, notes=notes), given)
        if not any(isinstance(figure, Estimate) for row in rows for figure in row.values()):
            _tables[question, query.words if words.were_used else None] = rows, notes, warnings
    query.notes.extend(notes)
    for message in warnings:
        warn(message)
    return [dict(row) for row in rows]


@functools.cache
def searched(starter):
    """A starter's survey, and its findings with their cures. None is the built-in study."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "study.toml"
        file.write_text(starter_text(starter), encoding="utf-8")
        study = load_study(file)
    survey = Survey(study, games_in(study))
    return survey, listing_of(survey)
