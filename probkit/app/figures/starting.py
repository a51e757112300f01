"""How workers start. Where it can, each is forked from one process that has imported probkit, which takes no time."""

import gc
import multiprocessing
from typing import Any

_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
CONTEXT: Any = multiprocessing.get_context("forkserver" if _FORKS else "spawn")


def warm_up() -> None:
    """Begin those imports, so that they run beside the server's own."""
    if _FORKS:
        from multiprocessing import forkserver

        CONTEXT.set_forkserver_preload(["probkit.app.figures.jobs", "probkit.app.figures.worker"])
        forkserver.ensure_running()


def wind_down() -> None:
    """Wait for multiprocessing's own two processes to end. Left alone, they would outlive the command by a moment."""
    if _FORKS:
        from multiprocessing import forkserver, resource_tracker

        for worker in multiprocessing.active_children():
            worker.kill()
            worker.join()
        gc.collect()  # gives back the locks that the tracker would report as leaked
        for helper in (forkserver._forkserver, resource_tracker._resource_tracker):
            getattr(helper, "_stop", lambda: None)()
