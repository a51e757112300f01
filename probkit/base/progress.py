"""A progress bar that appears only on a terminal, and only once work has taken a while.

Inside ``reported``, progress goes to a function instead.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, ClassVar, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

T = TypeVar("T")
_PATIENCE = 0.5  # seconds
_REFRESH = 0.05
_listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reported(hear: Callable[[float], None], every: float = 0.1) -> Iterator[None]:
    """Inside, ``hear`` gets the share of the outermost work that is done, at most ``every`` so many seconds."""
    last = time.monotonic()

    def now_and_then(share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= every:
            last = time.monotonic()
            hear(share)

    with _heard_by(now_and_then):
        yield


@contextmanager
def _heard_by(listener: Callable[[float], None]) -> Iterator[None]:
    before = _listener.get()
    _listener.set(listener)
    try:
        yield
    finally:
        _listener.set(before)


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each amount of work done. Without a ``total``, the bar only shows activity."""
    hear = _listener.get()
    if hear:
        done = 0.0

        def report(amount: float) -> None:
            nonlocal done
            done += amount
            if total:
                hear(done / total)

        with _heard_by(lambda share: hear(done / total if total else 0)):  # the work inside this one is a part of it
            yield report
    elif sys.stderr is not None and sys.stderr.isatty():
        with closing(_Bar(label, total)) as bar:
            yield bar.advance
    else:
        yield lambda amount: None


class _Bar:
    """One line of the display, which all work shares.

    The outermost bar appears on a timer, so that one long step shows too. A bar inside it appears when it advances.
    """

    _lock = threading.Lock()
    _open: ClassVar[set["_Bar"]] = set()
    _display: ClassVar["Progress | None"] = None

    def __init__(self, label: str, total: float | None) -> None:
        self._label = label
        self._total = total
        self._done = 0.0
        self._due = time.monotonic() + _PATIENCE
        self._task: TaskID | None = None
        self._timer = None if self._open else threading.Timer(_PATIENCE, self._show)
        self._open.add(self)
        if self._timer:
            self._timer.daemon = True
            self._timer.start()

    def advance(self, amount: float) -> None:
        self._done += amount
        if time.monotonic() > self._due:
            self._due = time.monotonic() + _REFRESH
            self._show()

    def _show(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        with self._lock:
            if self not in self._open:
                return
            if _Bar._display is None:
                _Bar._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                _Bar._display.start()
            if self._task is None:
                self._task = _Bar._display.add_task(self._label, total=self._total)
            _Bar._display.update(self._task, completed=self._done)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self._lock:
            self._open.remove(self)
            if _Bar._display is None or self._task is None:
                return
            _Bar._display.remove_task(self._task)
            if not _Bar._display.tasks:
                _Bar._display.stop()
                _Bar._display = None


def tracked(label: str, items: Iterable[T]) -> Iterator[T]:
    """The items, with a bar that counts them."""
    with progress(label, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
