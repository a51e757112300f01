"""A progress bar that appears only on a terminal, and only once work has taken a while."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
_PATIENCE = 0.5  # seconds
_on_screen: list["Progress"] = []  # nested work shares one display
_screen = threading.Lock()


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with each amount of work done."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    started, done = time.monotonic(), 0.0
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
