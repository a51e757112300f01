"""What a case is: probkit's side, a baseline's side and a target."""

import contextlib
import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks import with_icepool

# A side is entered anew for each run. It gives the work to time, and the work returns the figures to compare.
Side = Callable[[], contextlib.AbstractContextManager[Callable[[], object]]]
YARDSTICK_SECONDS = 0.4  # targets in seconds are stated for a machine on which the yardstick takes this long


def call(work, *arguments, **options):
    """A side that calls a function."""
    return lambda: contextlib.nullcontext(functools.partial(work, *arguments, **options))


def call_on(prepare, work, *arguments, **options):
    """A side that calls a function, first of all with what ``prepare`` returns. Preparing is not timed."""
    return lambda: contextlib.nullcontext(functools.partial(work, prepare(), *arguments, **options))


def icepool(model, *arguments):
    return call_on(with_icepool.cold, model, *arguments)


def python(*arguments):
    """A side that starts Python with these arguments, in an empty folder."""

    def run():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return []

    return call(run)


IMPORT_PANDAS = python("-c", "import pandas")


@dataclass(frozen=True)
class Case:
    """Cases next to each other with the same ``work`` and ``baseline_name`` share a row, which shows the slowest."""

    work: str
    ours: Side
    baseline_name: str = ""
    baseline: Side | None = None
    faster: float | None = None  # target: at least so many times as fast as the baseline
    share: float | None = None  # target: at most so many times the baseline's time
    seconds: float | None = None  # target: at most so long, where the yardstick takes YARDSTICK_SECONDS
    megabytes: float | None = None  # target: the most memory
    growth: float | None = None  # target: the most memory, as a multiple of the baseline's
    known_figures: Sequence[float] | None = None  # the right answer, for a case without a baseline
    tolerance: float = 1e-12  # between our figures and the right ones
    batch: int = 1  # runs of the baseline to average, so that it meets as much noise as our longer side
    slow_baseline: bool = False  # --quick leaves it out
    shows_memory: bool = True
    yardstick: Side = IMPORT_PANDAS
