"""Exact work on one BLAS thread. On a busy machine, sharing out a small product takes far longer than doing it."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_setting = threading.Lock()  # held by the Python thread that changed the setting, and has to restore it


@contextmanager
def one_thread() -> Iterator[None]:
    """The setting belongs to the whole process, so a caller that finds it taken leaves it alone."""
    if not _setting.acquire(blocking=False):
        yield
        return
    try:
        with _blas("scipy.linalg" in sys.modules).limit(limits=1):
            yield
    finally:
        _setting.release()


@functools.cache
def _blas(with_scipy: bool) -> Any:
    """The search for the libraries is slow. It is repeated only once SciPy has loaded a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
