"""A process that works out one job at a time beside the page, and can be stopped in the middle of it."""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import cloudpickle

from probkit.app.figures.starting import CONTEXT
from probkit.app.model.reading import Games
from probkit.base.errors import InputError, gathered_warnings
from probkit.base.progress import reported

_GRACE = 0.3  # seconds for which a job that is no longer wanted may run on: ending a process loses its caches
_GLANCE = 0.02  # seconds between looks at whether a job is still wanted
_NICENESS = 4  # of work that gives way to the table on show
_PROCESSES = threading.Lock()  # multiprocessing's list of children is not safe for threads


class Job(NamedTuple):
    """A function of ``jobs``, which is called with the games declared in Python and then the arguments.

    It returns its answer, or yields twice: a first look, and then the answer.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    value: Any = None
    refusal: InputError | None = None
    warnings: tuple[str, ...] = ()


class FirstLook(NamedTuple):
    """What a job can say before it has finished. It is right, but not complete."""

    value: Any


News = float | FirstLook  # a number is the share of the work that is done


class Worker:
    def __init__(self, games: Games, urgent: bool) -> None:
        self._games = games
        self._urgent = urgent
        self._thread = ThreadPoolExecutor(1)  # it alone touches the process
        self._running: tuple[BaseProcess, Connection] | None = None
        self._wanted: object = None

    def run(self, job: Job, on_news: Callable[[News], None]) -> Awaitable[Answer | None]:
        """Start the job at once. Once it is stopped, or a later one takes its place, its answer must not be awaited."""
        self._wanted = ticket = object()
        loop = asyncio.get_running_loop()

        def pass_on(news: News) -> None:
            if self._wanted is ticket:
                on_news(news)

        def report(news: News) -> None:
            loop.call_soon_threadsafe(pass_on, news)

        return loop.run_in_executor(self._thread, self._exchange, job, ticket, report)

    def stop(self) -> None:
        self._wanted = None

    def close(self) -> None:
        self.stop()
        self._thread.shutdown()
        self._end()

    def _exchange(self, job: Job, ticket: object, report: Callable[[News], None]) -> Answer | None:
        if self._wanted is not ticket:
            return None
        try:
            pipe = self._pipe()
            pipe.send(job)
            started = time.monotonic()
            while self._wanted is ticket or time.monotonic() - started < _GRACE:
                if pipe.poll(_GLANCE):
                    message = pipe.recv()
                    if isinstance(message, Answer):
                        return message
                    report(message)
        except (EOFError, OSError):
            self._end()
            return Answer(refusal=InputError("the work ended early, perhaps for want of memory. Choose fewer values."))
        self._end()
        return None

    def _pipe(self) -> Connection:
        if self._running is None:
            with _PROCESSES:
                ours, theirs = CONTEXT.Pipe()
                process = CONTEXT.Process(
                    target=_serve, args=(theirs, cloudpickle.dumps(self._games), self._urgent), daemon=True
                )
                process.start()
                theirs.close()
            self._running = process, ours
        return self._running[1]

    def _end(self) -> None:
        if self._running:
            process, pipe = self._running
            self._running = None
            with _PROCESSES:
                process.kill()
                process.join()
            pipe.close()


def _serve(pipe: Connection, pickled_games: bytes, urgent: bool) -> None:
    if not urgent and hasattr(os, "nice"):
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    games = cloudpickle.loads(pickled_games)
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            return
        pipe.send(_answer(job, games, pipe.send))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(0)


def _answer(job: Job, games: Games, report: Callable[[News], None]) -> Answer:
    try:
        with gathered_warnings(pass_on=False) as warned, reported(report):
            value = job.function(games, *job.arguments)
            if isinstance(value, Iterator):
                report(FirstLook(next(value)))
                value = next(value)
        return Answer(value, warnings=tuple(warned))
    except InputError as error:
        return Answer(refusal=InputError(*error.problems))
    except Exception as error:  # a fault in a game's Python, or in ours: the page lives on
        traceback.print_exc()
        return Answer(refusal=InputError(f"{type(error).__name__}: {error}"))
