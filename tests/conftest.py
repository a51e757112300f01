"""What all tests share."""

import os
import signal

import pytest

# Two test processes fill two cores. Any further threads of NumPy would only spin while they wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell has its background jobs ignore Ctrl-C. Processes that the tests start and interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def browser():
    """Chromium, for one file. While it is open it runs an event loop, which the notebooks and Dask must not meet."""
    from tests.support.browsing import chromium

    with chromium() as launched:
        yield launched
