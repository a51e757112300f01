"""Work that several tests need, done once in each process."""

import functools
import tempfile
from pathlib import Path

from probkit import load_study
from probkit.balance.findings import listing_of
from probkit.balance.survey import Survey
from probkit.base.errors import warn
from probkit.games.written import declaration
from probkit.study.model import games_in
from probkit.study.starter import starter_text

_read_game = declaration.read_game
_games = {}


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


@functools.cache
def searched(starter):
    """A starter's survey, and its findings with their cures. None is the built-in study."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "study.toml"
        file.write_text(starter_text(starter), encoding="utf-8")
        study = load_study(file)
    survey = Survey(study, games_in(study))
    return survey, listing_of(survey)
