"""Working out one job at a time in another process, and dropping a job that is no longer wanted."""

import asyncio
import contextlib
import functools
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import cloudpickle

from probkit.app.figures import processes
from probkit.app.model.reading import Games
from probkit.base.errors import InputError, gathered_warnings
from probkit.base.progress import reported

_GRACE = 0.3  # seconds in which a process may drop a job by itself, and so keep its imports and its caches
_GLANCE = 0.02  # seconds between looks at whether a job is still wanted
_MOST_REMEMBERED = 6  # answers
_PROGRESS_PAUSE = 0.3  # seconds before a job's progress is passed on, and between two such reports


class Job(NamedTuple):
    """A function, which is called with the games declared in Python and then the arguments.

    It returns its answer. Before that, it may yield first looks at it.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    value: Any = None
    refusal: InputError | None = None
    warnings: tuple[str, ...] = ()


class FirstLook(NamedTuple):
    """What a job can say before it has finished. It is right, but rough or not complete."""

    value: Any


News = float | FirstLook | Answer  # a number is the share of the work that is done


class Work:
    """The question on the screen, and how far its answer has got. ``on_news`` is called whenever that changes.

    One that ``keeps_its_process`` also keeps that process's caches. One that ``remembers`` answers a recent question
    again without any process, so that Undo and Redo need no wait.
    """

    def __init__(self, games: Games, on_news: Callable[[], None], keeps_its_process: bool, remembers: bool) -> None:
        self.question: Job | None = None
        self.job: Job | None = None  # the last question that was started
        self.answer: Answer | None = None  # to that job
        self.progress = 0.0
        self.figures: Any = None  # the last that came, whatever they answer
        self.figures_answer: Job | None = None
        self.topic = ""  # figures on another topic are not even old ones
        self._games = cloudpickle.dumps(games)
        self._on_news = on_news
        self._keeps_its_process = keeps_its_process
        self._remembered = deque[tuple[Job, Answer]](maxlen=_MOST_REMEMBERED if remembers else 0)
        self._thread = ThreadPoolExecutor(1)  # it alone touches the process
        self._process: processes.Process | None = None
        self._ticket: object = None  # of the run that is wanted

    @property
    def running(self) -> bool:
        return self._ticket is not None

    def start(self, delay: float = 0) -> None:
        """Work out the question. A ``delay``, in seconds, lets what is more urgent go first."""
        self.stop()
        self.job = self.question
        self.answer = None
        self.progress = 0
        if self.job is None:
            return
        ticket = object()
        self._ticket = ticket
        loop = asyncio.get_running_loop()

        def report(news: News) -> None:
            loop.call_soon_threadsafe(self._hear, ticket, news)

        known = next((answer for job, answer in self._remembered if job == self.job), None)
        if known:
            report(known)
        else:
            self._thread.submit(self._run, self.job, ticket, delay, report)

    def stop(self) -> None:
        self._ticket = None

    def forget(self) -> None:
        self.question = None
        self.figures = None
        self.figures_answer = None
        self.start()

    def close(self) -> None:
        self.stop()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _hear(self, ticket: object, news: News) -> None:
        """No news of a run that was stopped or replaced gets past this."""
        if ticket is not self._ticket:
            return
        if isinstance(news, Answer):
            self.answer = news
            self._ticket = None
            self._remember(news)
        if not isinstance(news, Answer | FirstLook):
            self.progress = news
        elif news.value is not None:
            self.figures = news.value
            self.figures_answer = self.job
        self._on_news()

    def _remember(self, answer: Answer) -> None:
        """A refusal is not remembered: it may have been for want of memory."""
        if self.job and not answer.refusal:
            others = [one for one in self._remembered if one[0] != self.job]
            self._remembered = deque([*others, (self.job, answer)], self._remembered.maxlen)

    def _run(self, job: Job, ticket: object, delay: float, report: Callable[[News], object]) -> None:
        def is_wanted() -> bool:
            return self._ticket is ticket

        due = time.monotonic() + delay
        while is_wanted() and time.monotonic() < due:
            time.sleep(_GLANCE)
        if not is_wanted():
            return
        process = self._process or processes.take()
        self._process = None
        try:
            is_free = _exchange(process, (self._games, job), is_wanted, report)
        except (EOFError, OSError):
            is_free = False
            if is_wanted():
                problem = "the work ended early, perhaps for want of memory. Choose fewer values."
                report(Answer(refusal=InputError(problem)))
        if not is_free:
            process.end()
        elif self._keeps_its_process:
            self._process = process
        else:
            processes.give_back(process)


def _exchange(
    process: processes.Process, order: object, is_wanted: Callable[[], bool], report: Callable[[News], object]
) -> bool:
    """Pass on a job's news while it is wanted. The result is whether the process is then free for another."""
    while not process.is_ready(_GLANCE):
        if not is_wanted():
            return True

    reported_at = time.monotonic()

    def has_answered() -> bool:
        nonlocal reported_at
        news = process.pipe.recv() if process.pipe.poll(_GLANCE) else None
        is_due = isinstance(news, Answer | FirstLook) or time.monotonic() > reported_at + _PROGRESS_PAUSE
        if news is not None and is_due and is_wanted():
            reported_at = time.monotonic()
            report(news)
        return isinstance(news, Answer)

    process.pipe.send(order)
    while is_wanted():
        if has_answered():
            return True
    process.pipe.send(None)
    due = time.monotonic() + _GRACE
    while not has_answered():
        if time.monotonic() > due and processes.has_ready_spare():  # until then, waiting is no slower than ending it
            return False
    return True


class _Dropped(BaseException):
    """The job is no longer wanted."""


def serve(pipe: Connection) -> None:
    """In the other process: answer each job that comes. None in place of a job says to drop the one before."""

    def report(news: News) -> None:
        if pipe.poll():
            raise _Dropped
        pipe.send(news)

    with contextlib.suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            order = pipe.recv()
            if order:
                games, job = order
                pipe.send(answer_to(job, _unpickled(games), report))


_unpickled = functools.cache(cloudpickle.loads)  # the same games each time, so that the jobs' caches know them


def answer_to(job: Job, games: Games, report: Callable[[News], None]) -> Answer:
    try:
        with gathered_warnings(pass_on=False) as warned, reported(report, every=0.05):
            value = job.function(games, *job.arguments)
            if isinstance(value, Generator):
                value = _result_of(value, report)
        return Answer(value, warnings=tuple(warned))
    except _Dropped:
        return Answer()
    except InputError as error:
        return Answer(refusal=InputError(*error.problems))
    except Exception as error:  # a fault in a game's Python, or in ours: the page lives on
        traceback.print_exc()
        return Answer(refusal=InputError(f"{type(error).__name__}: {error}"))


def _result_of(looks: Generator[Any, None, Any], report: Callable[[News], None]) -> Any:
    with contextlib.closing(looks):
        try:
            while True:
                report(FirstLook(next(looks)))
        except StopIteration as end:
            return end.value
