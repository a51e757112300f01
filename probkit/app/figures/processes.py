"""The processes that work out figures. They are spawned, as Windows must, so that every system runs the same code.

Importing probkit takes a new one a second or more. So they are kept between jobs.
This module imports little, so that the first can start beside the server's own imports.
"""

import gc
import multiprocessing
import os
import signal
import threading
from typing import Any

_SPAWN = multiprocessing.get_context("spawn")
_LOCK = threading.RLock()  # neither multiprocessing's list of children nor ours is safe for threads
_idle: list["Process"] = []


class Process:
    def __init__(self) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"  # or a designer's random.py would be taken for Python's own
        self.pipe, theirs = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_main, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._has_started = False

    def is_ready(self, patience: float = 0) -> bool:
        """Whether its imports are done, which its first message says."""
        self._has_started = self._has_started or self.pipe.poll(patience)
        return self._has_started

    def end(self) -> None:
        with _LOCK:
            self._process.kill()
            self._process.join()
        self.pipe.close()


def take() -> Process:
    with _LOCK:
        return _idle.pop() if _idle else Process()


def give_back(process: Process) -> None:
    with _LOCK:
        _idle.append(process)


def spare() -> Process:
    """The one that would be taken next. If there is none, it starts now."""
    with _LOCK:
        if not _idle:
            _idle.append(Process())
        return _idle[-1]


def has_ready_spare() -> bool:
    with _LOCK:
        return spare().is_ready()


def end_all() -> None:
    """Left alone, multiprocessing's own helper would outlive the command by a moment."""
    from multiprocessing import resource_tracker

    with _LOCK:
        for process in multiprocessing.active_children():
            process.kill()
            process.join()
        _idle.clear()
        resource_tracker._resource_tracker._stop()  # type: ignore[attr-defined]


def _main(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()  # the imports make many objects and no garbage
    from probkit.app.figures import advice, worker  # noqa: F401  # so that the first job finds its imports done

    gc.freeze()
    gc.enable()
    worker.serve(pipe)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(0)
