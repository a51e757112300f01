import pytest

from tests.support.sharing import read_games_once, work_out_tables_once


@pytest.fixture(autouse=True)
def _shared_work(monkeypatch):
    read_games_once(monkeypatch)
    work_out_tables_once(monkeypatch)
