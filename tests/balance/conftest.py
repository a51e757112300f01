import pytest

from tests.support.sharing import read_games_once


@pytest.fixture(autouse=True)
def _shared_work(monkeypatch):
    read_games_once(monkeypatch)
