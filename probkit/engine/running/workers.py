"""Running independent tasks here, in worker processes, or on any ``concurrent.futures.Executor``."""

import itertools
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar, cast

from probkit.base import limits
from probkit.base.errors import gathered_warnings, located, warn
from probkit.base.readers import whole

T = TypeVar("T")
Workers = int | Executor | None
_IN_FLIGHT = 256  # tasks handed out at a time, so that memory stays flat
_HEARTBEAT = 0.2  # seconds between two looks of a worker at its parent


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
    from probkit.engine.running.packing import CannotTravel, packed

    executor = workers if isinstance(workers, Executor) else _processes(workers)
    most = _IN_FLIGHT if isinstance(workers, Executor) else 4 * workers
    pending: deque[Future[Any]] = deque()
    waiting = iter(tasks)
    here = []
    try:
        for task in waiting:
            try:
                pending.append(executor.submit(_unpack_and_run, packed(task)))
            except CannotTravel as error:
                warn(f"the workers cannot be given your code as it stands ({error}), so the work is done without them.")
                here.append(task)
                break
            if len(pending) >= most:
                yield _received(pending.popleft())
        while pending:
            yield _received(pending.popleft())
        yield from (task() for task in itertools.chain(here, waiting))
    except KeyboardInterrupt:
        if not isinstance(workers, Executor):  # our own workers would finish their tasks before Python could end
            pending.clear()
            cast(Any, executor).shutdown(kill_workers=True)
        raise
    finally:
        for future in pending:
            future.cancel()


def _unpack_and_run(task: bytes) -> tuple[Any, list[str]]:
    """The result, and our warnings, which nobody would see in a worker."""
    with gathered_warnings(pass_on=False) as messages:
        return pickle.loads(task)(), messages


def _received(future: Future[Any]) -> Any:
    result, messages = future.result()
    for message in messages:
        warn(message)
    return result


def _processes(count: int) -> Executor:
    """Loky's workers need no ``if __name__ == "__main__"`` in the user's script, and stay warm between calls."""
    from loky import get_reusable_executor

    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    count = min(count, 2 * (os.cpu_count() or 1))  # more would only cost memory
    executor: Executor = get_reusable_executor(
        count, initializer=_start_worker, initargs=(os.getpid(),), env=one_thread
    )
    return executor


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each watches for that itself."""
    import multiprocessing

    process = multiprocessing.parent_process()
    if os.name == "nt" and process:
        process.join()  # on Windows an orphan keeps its parent's number
    else:
        while os.getppid() == parent:
            time.sleep(_HEARTBEAT)
    os._exit(1)
