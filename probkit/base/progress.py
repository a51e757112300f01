"""A progress bar that appears only on a terminal, and only once work has taken a while.

Inside ``reported``, progress goes to a function instead.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
_PATIENCE = 0.5  # seconds
_on_screen: list["Progress"] = []  # nested work shares one display
_screen = threading.Lock()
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
    """Yields a function to call with each amount of work done."""
    started, done = time.monotonic(), 0.0
    if hear := _listener.get():

        def report(amount: float) -> None:
            nonlocal done
            done += amount
            if total:
                hear(done / total)

        with _heard_by(lambda share: None):  # the work inside this one is a part of it
            yield report
        return
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    show: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def advance(amount: float) -> None:
            nonlocal done, show
            done += amount
            if show is None and time.monotonic() - started > _PATIENCE:
                show = stack.enter_context(_bar(label, total))
            if show:
                show(done)

        yield advance


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with _screen:
        if not _on_screen:
            _on_screen.append(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            _on_screen[0].start()
        display = _on_screen[0]
        task = display.add_task(label, total=total)
    try:
        yield lambda done: display.update(task, completed=done)
    finally:
        with _screen:
            display.remove_task(task)
            if not display.tasks:
                _on_screen.pop().stop()


def tracked(label: str, items: Iterable[T]) -> Iterator[T]:
    """The items, with a bar that counts them."""
    with progress(label, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
