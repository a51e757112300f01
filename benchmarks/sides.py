"""One side of a comparison, timed in a process of its own: ``python -m benchmarks.sides CASE ours|baseline``."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_ROOT = Path(__file__).parent.parent
_ROUNDS = 2  # the sides take turns, so that a busy spell on the machine does not fall on one alone
_SECONDS = 0.8  # each turn repeats its work for this long
_MOST = 50  # runs in a turn


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    figures: list[float]


def measure(case):
    """Our side and the baseline, each with its best time and its highest peak of memory."""
    rounds = [[_turn(case, side) for side in ("ours", "baseline")] for _ in range(_ROUNDS)]
    return [
        Measured(min(turn.seconds for turn in turns), max(turn.megabytes for turn in turns), turns[0].figures)
        for turns in zip(*rounds, strict=True)
    ]


def _turn(case, side):
    return Measured(*json.loads(_python("-m", "benchmarks.sides", case, side, folder=_ROOT)))


def _python(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"python {' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout


def command(*arguments):
    """A side that starts Python with these arguments, in an empty folder."""

    def run():
        with tempfile.TemporaryDirectory() as folder:
            _python(*arguments, folder=folder)
        return []

    return lambda: run


def _timed(prepare):
    """``prepare`` empties the caches and returns the work. Only the work is timed, not the reading of its figures."""
    work = prepare()
    started = time.perf_counter()
    figures = work()
    return time.perf_counter() - started, figures


def _best_of_several(prepare, batch):
    """The best mean of ``batch`` runs in a row. A short first run is never the only one, since it pays for imports."""
    times = []
    while len(times) < _MOST and batch * sum(times) < _SECONDS * (3 if len(times) == 1 else 1):
        seconds, figures = zip(*(_timed(prepare) for _ in range(batch)), strict=True)
        times.append(sum(seconds) / batch)
    return min(times), [float(figure) for figure in figures[0]]


def _peak_megabytes():
    """Of this process or of its largest finished child."""
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    from benchmarks.listing import CASES

    case, side = CASES[sys.argv[1]], sys.argv[2]
    seconds, figures = _best_of_several(getattr(case, side), case.batch if side == "baseline" else 1)
    print(json.dumps(Measured(seconds, _peak_megabytes(), figures)))
