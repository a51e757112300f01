"""The process of one side of a case. For each line of input, it takes a turn and prints what it measured."""

import functools
import gc
import inspect
import json
import resource
import statistics
import sys
import time

from benchmarks.cases import CASES

_TURN_SECONDS = 0.15  # short work is repeated for this long
_MOST_RUNS = 20  # in one turn
_CACHE = type(functools.cache(int))
_SET_UP = {"_blas", "catalog"}  # the search for the BLAS libraries, and the phrases of a language


def _caches():
    """Every cache of probkit that can remember something about the work.

    They are searched for, so that none is forgotten and any version of probkit can be timed. A function without
    arguments only sets something up once, such as the grammar. That counts as importing.
    """
    caches = [found for found in gc.get_objects() if type(found) is _CACHE]
    ours = [cache for cache in caches if str(cache.__module__).partition(".")[0] == "probkit"]
    return [cache for cache in ours if inspect.signature(cache).parameters and cache.__name__ not in _SET_UP]


def _cold_run(side, caches):
    """The seconds and the figures of one run."""
    with side() as work:
        for cache in caches:
            cache.cache_clear()
        started = time.perf_counter()
        figures = work()
        seconds = time.perf_counter() - started
    return seconds, figures


def _turn(side, batch, most_runs):
    """The best mean of ``batch`` runs in a row. Figures may come from a generator, so that reading them is untimed."""
    caches = _caches()
    means = []
    while len(means) < most_runs and batch * sum(means) < _TURN_SECONDS:
        times, figures = zip(*(_cold_run(side, caches) for _ in range(batch)), strict=True)
        means.append(statistics.mean(times))
    return {"seconds": min(means), "figures": [float(figure) for figure in figures[0]], "megabytes": _peak_megabytes()}


def _peak_megabytes():
    """Of this process or of its largest finished child."""
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def main(case_name, side_name):
    case = CASES[case_name]
    side = getattr(case, side_name)
    batch = case.batch if side_name == "baseline" else 1
    print("ready", flush=True)
    for number, _ in enumerate(sys.stdin):
        # The very first run imports modules whose caches cannot have been found yet, so no run follows it in its turn.
        turn = _turn(side, batch, _MOST_RUNS) if number else _turn(side, batch=1, most_runs=1)
        print(json.dumps(turn), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
