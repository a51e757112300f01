import pytest

from tests.support.sharing import read_games_once


@pytest.fixture(autouse=True)
def _games_read_once(monkeypatch):
    read_games_once(monkeypatch)
