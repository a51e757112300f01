"""What all tests share."""

import gc
import os
import signal

import pytest

pytest.register_assert_rewrite("tests.support.manual")
# Two test processes fill two cores. Any further threads of NumPy would only spin while they wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in a command. Looking for garbage at Python's usual pace would take a tenth of the time.
gc.set_threshold(50_000)
# A shell has its background jobs ignore Ctrl-C. Processes that the tests start and interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """The modules and the tests live to the end, so nobody need look for garbage among them."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _tables_are_worked_out_once():
    from tests.support import sharing

    sharing.Table.compute = sharing.compute_once


@pytest.fixture
def fresh_tables(monkeypatch):
    """For a test that watches a table being worked out, or meddles with that."""
    from tests.support import sharing

    monkeypatch.setattr(sharing.Table, "compute", sharing.compute)


@pytest.fixture(scope="module")
def browser():
    """Chromium, for one file. While it is open it runs an event loop, which the notebooks and Dask must not meet."""
    from tests.support.browsing import THRIFTY, chromium

    with chromium(*THRIFTY) as launched:
        yield launched
