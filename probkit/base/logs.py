"""Keeping a library's log out of the user's way."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet(logger: str) -> Iterator[None]:
    """Inside, the logger of this name passes on errors alone."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    logging.getLogger(logger).addFilter(is_error)
    try:
        yield
    finally:
        logging.getLogger(logger).removeFilter(is_error)
