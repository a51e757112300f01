"""What is compared with what, and the target for each."""

import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks import with_icepool
from benchmarks.sides import command

Side = Callable[[], Callable[[], object]]  # empties the caches, and returns the work to time


@dataclass(frozen=True)
class Case:
    """A case has one of three targets for its time: ``faster`` than the baseline, a ``share`` of it, or ``seconds``."""

    work: str
    ours: Side
    against: str
    baseline: Side
    faster: float | None = None
    share: float | None = None
    seconds: float | None = None
    megabytes: float | None = None
    growth: float | None = None  # the most memory, as a multiple of the baseline's
    batch: int = 1  # runs of the baseline to average, so that it meets as much noise as our longer side
    tolerance: float = 1e-12  # between the two sides' figures


def probkit(name, *arguments, **options):
    """A function of ``with_probkit``. Imports wait until here, so that each process holds only what it times."""

    def prepare():
        importlib.import_module("probkit.engine.rolls.crossing").forget_dice()
        return functools.partial(getattr(module("with_probkit"), name), *arguments, **options)

    return prepare


def icepool(model, *arguments):
    return lambda: functools.partial(model, with_icepool.cold(), *arguments)


def numpy(name, trials):
    return lambda: functools.partial(getattr(module("with_numpy"), name), trials)


def module(name):
    return importlib.import_module(f"benchmarks.{name}")


def _pool(text, model, values):
    return Case(f"`{text}`, exact", probkit("expression", text, values), "icepool", icepool(model, values), faster=50)


def _command(words, share, *more):
    ours, pandas = command("-m", "probkit", *words.split(), *more), command("-c", "import pandas")
    return Case(f"`probkit {words}`", ours, "`import pandas`", pandas, share=share)


def tenfold(what, side, count, **options):
    larger, smaller = f"{10 * count:,} {what}", f"{count:,} {what}"
    return Case(larger, side(10 * count), smaller, side(count), share=13, growth=1.25, batch=10, **options)


def noise(trials, sd=0.5):
    """Five standard errors of the difference between two simulations."""
    return 5 * sd * (2 / trials) ** 0.5


CASES = {
    "contests": Case(
        "The 225 default contests, exact", probkit("contests"), "icepool", icepool(with_icepool.contests), faster=100
    ),
    "20d10": _pool("20d10!!kh10", with_icepool.exploding_pool, range(10, 400)),
    "50d20": _pool("50d20kh25", with_icepool.kept_pool, range(25, 501)),
    "100d20": _pool("100d20", with_icepool.long_sum, range(100, 2001)),
    "checks": Case(
        "10 million d8/d6 checks",
        probkit("checks", 10**7),
        "plain NumPy",
        numpy("checks", 10**7),
        faster=4,
        tolerance=noise(10**7),
    ),
    "own-rule": Case(
        "10 million rolls of a designer's own rule",
        probkit("own_rule", 10**7),
        "plain NumPy",
        numpy("own_rule", 10**7),
        faster=4,
        tolerance=noise(10**7),
    ),
    "workers": Case(
        "200 million checks, two workers",
        probkit("checks", 2 * 10**8, workers=2),
        "two separate runs of half that, at once",
        probkit("two_runs_at_once", 10**8),
        faster=0.8,
        tolerance=noise(2 * 10**8),
    ),
    "help": _command("--help", 0.6),
    "odds": _command("herz odds", 2),
    "report": _command("report", 20, "--out", "report"),
    "billion": Case(
        "A billion checks", probkit("checks", 10**9), "exact", probkit("checks"), megabytes=300, tolerance=noise(10**9)
    ),
    "tune": Case("1,000 `tune` combinations", probkit("tune", 10), "one contest", probkit("tuned_contest"), seconds=5),
    "trials": tenfold("trials", lambda count: probkit("checks", count), 10**7, tolerance=noise(10**7)),
    "rows": tenfold("rows", lambda count: probkit("assist_rows", count // 10), 400),
}
