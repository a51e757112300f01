"""Running independent tasks here, in worker processes, or on any ``concurrent.futures.Executor``."""

import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from probkit.base import limits
from probkit.base.errors import located
from probkit.base.readers import whole

T = TypeVar("T")
Workers = int | Executor | None
_IN_FLIGHT = 256  # tasks handed out at a time, so that memory stays flat


def read_workers(workers: object) -> int | Executor:
    if isinstance(workers, Executor):
        return workers
    with located("workers"):
        return 1 if workers is None else whole(1, limits.WORKERS.most)(workers)


def run_tasks(tasks: Iterable[Callable[[], T]], workers: int | Executor) -> Iterator[T]:
    """The tasks' results, in order."""
    if workers == 1:
        yield from (task() for task in tasks)
        return
    import cloudpickle  # unlike pickle, it carries lambdas and functions written in a notebook

    executor = workers if isinstance(workers, Executor) else _processes(workers)
    most = _IN_FLIGHT if isinstance(workers, Executor) else 4 * workers
    pending: deque[Future[Any]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(_unpack_and_run, cloudpickle.dumps(task)))
            if len(pending) >= most:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _unpack_and_run(task: bytes) -> Any:
    return pickle.loads(task)()


def _processes(count: int) -> Executor:
    """Loky's workers need no ``if __name__ == "__main__"`` in the user's script, and stay warm between calls."""
    from loky import get_reusable_executor

    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    count = min(count, 2 * (os.cpu_count() or 1))  # more would only cost memory
    executor: Executor = get_reusable_executor(count, initializer=_ignore_interrupts, env=one_thread)
    return executor


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
