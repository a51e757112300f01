"""Work that several tests need, done once in each process."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

from probkit import load_study
from probkit.balance.findings import listing_of
from probkit.balance.survey import Survey
from probkit.base.errors import gathered_warnings, warn
from probkit.games.written import declaration
from probkit.study.model import games_in
from probkit.study.starter import starter_text
from probkit.study.tables import Table

_read_game = declaration.read_game
_compute = Table.compute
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


def _remembered_rows(table, query, options):
    if table.own or table.may_simulate or query.method.trials or table.game == table.name:
        return _compute(table, query, options)
    key = table.rows, repr(query.study.section(table.game)), repr(options), query.method, query.words
    if key not in _tables:
        notes = []
        with gathered_warnings(pass_on=False) as warnings:
            rows = _compute(table, replace(query, notes=notes), options)
        _tables[key] = rows, notes, warnings
    rows, notes, warnings = _tables[key]
    query.notes.extend(notes)
    for message in warnings:
        warn(message)
    return [dict(row) for row in rows]


def work_out_tables_once(monkeypatch):
    """An exact table of a built-in game is not worked out again for the same options and the same whole section."""
    monkeypatch.setattr(Table, "compute", _remembered_rows)


@functools.cache
def searched(starter):
    """A starter's survey, and its findings with their cures. None is the built-in study."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "study.toml"
        file.write_text(starter_text(starter), encoding="utf-8")
        study = load_study(file)
    survey = Survey(study, games_in(study))
    return survey, listing_of(survey)
