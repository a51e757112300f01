"""Large work: any executor gives the same answer, memory stays flat, and what is too large is refused."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import chdtrc

import probkit
from probkit import d, herz
from probkit.engine.dice.sampling import uniform

HERO = herz.Character("Jördis", body="d8", psyche="d6", herz=3)
BRAWL = herz.Scene(
    "Brawl",
    emotion="red",
    need=2,
    reroll_below=4,
    avoid="if-safe",
    steps=[
        {"attribute": "body", "emotion": "red", "strength": True},
        {"attribute": "body", "emotion": "blue", "against": "d8/d6", "helper": "d6"},
        {"attribute": "psyche", "emotion": "green"},
    ],
)
EVEN = probkit.Target(
    "even", table="herz contest", where={"dice": "d8/d6", "against": "d8/d6"}, column="both_suffer", between=[0.4, 0.8]
)


def own_roll():
    return probkit.Roll(lambda attack, guard: np.maximum(attack - guard, 0), attack=d("d6!"), guard=d(4))


# One seed, one result. Each piece of work is large enough to be split into several tasks.

WORK = {
    "table": lambda workers: herz.odds(["d8/d6", "d4/d4"], simulate=9_000_000, rng=7, workers=workers),
    "scene": lambda workers: herz.scene(scene=BRAWL, character=HERO, simulate=600_000, rng=7, workers=workers),
    "roll": lambda workers: own_roll().simulate(9_000_000, rng=7, workers=workers).to_series(),
    "tune": lambda workers: probkit.tune(probkit.Study(targets=[EVEN]), vary="close_gap=0..250", workers=workers),
}


@pytest.fixture(scope="module")
def alone():
    return {name: work(1) for name, work in WORK.items()}


@contextlib.contextmanager
def dask():
    from distributed import Client, LocalCluster

    here = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=2, **here) as cluster, Client(cluster) as client:
        yield client.get_executor()


EXECUTORS = {
    "two workers": lambda: contextlib.nullcontext(2),
    "threads": lambda: ThreadPoolExecutor(2),
    "processes": lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    "dask": dask,
}


@pytest.mark.parametrize("executor", EXECUTORS)
def test_one_seed_gives_one_result_on_any_executor(executor, alone):
    with EXECUTORS[executor]() as workers:
        for name, work in WORK.items():
            assert len(alone[name]) and work(workers).equals(alone[name]), name


# Several dice from one random word


@pytest.mark.parametrize(
    "sides", [*range(2, 22), 30, 36, 50, 63, 64, 65, 85, 100, 127, 128, 129, 256, 1000, 1024, 1025]
)
def test_faces_are_equally_likely(sides):
    counts = np.bincount(uniform(sides, 1_000_000, np.random.default_rng(sides)))
    assert len(counts) == sides
    assert chdtrc(sides - 1, ((counts - counts.mean()) ** 2).sum() / counts.mean()) > 1e-4


@pytest.mark.parametrize("sides", [2, 6, 7, 10, 20])
def test_neighbouring_dice_are_independent(sides):
    faces = uniform(sides, 1_000_000, np.random.default_rng(sides)).astype(int)
    counts = np.bincount(faces[::2] * sides + faces[1::2], minlength=sides**2)
    assert chdtrc(sides**2 - 1, ((counts - counts.mean()) ** 2).sum() / counts.mean()) > 1e-4


def test_every_face_has_exactly_as_many_bit_patterns():
    """Fed each 16-bit pattern once, and zeros for the redraws, all faces but the lowest must come out level."""

    def patterns():
        words = iter([np.arange(2**16, dtype=np.uint16).view(np.uint64)])

        def random_raw(count):
            return np.resize(next(words, np.zeros(1, np.uint64)), count)

        return SimpleNamespace(bit_generator=SimpleNamespace(random_raw=random_raw))

    for sides in range(2, 1025):
        counts = np.bincount(uniform(sides, 2**17, patterns()), minlength=sides)
        share = counts[1]
        assert len(counts) == sides and (counts[1:] == share).all()
        assert share in (2 * (2**16 // sides), 2**9 * (2**8 // sides))  # all that fit, so the rest are the redraws


# Memory


def peak_bytes(work, trials):
    tracemalloc.start()
    try:
        work(trials)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("work", "trials", "times"),
    [
        (lambda trials: herz.odds("d8/d6", simulate=trials, rng=1), 3_000_000, 10),
        (lambda trials: own_roll().simulate(trials, rng=1), 3_000_000, 10),
        (lambda trials: herz.scene(scene=BRAWL, character=HERO, simulate=trials, rng=1), 400_000, 3),
    ],
    ids=["table", "roll", "scene"],
)
def test_memory_is_flat_in_trials(work, trials, times):
    work(10)  # imports
    once = peak_bytes(work, trials)
    leeway = 0.02 * once + 1e5  # for each time as many trials again
    assert peak_bytes(work, times * trials) < once + (times - 1) * leeway < 100e6


# Limits

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from probkit import LimitError, Process, Roll, d, herz, pool

EMOTIONS = ["red", "orange", "yellow", "green", "blue", "indigo", "velvet"]
HARM = ["disaster", "failure", "partial"]

def check(at, **more):
    return {"attribute": ["body", "psyche"][at % 2], "emotion": EMOTIONS[at % 7], **more}

def play(steps, size=12, held=5, **options):
    scene = herz.Scene("long", emotion="red", need=len(steps) // 2, reroll_below=4, avoid="if-safe", steps=steps)
    return herz.scene(scene=scene, character=herz.Character("hero", body=size, psyche=size, herz=held), **options)

def adventure(at):
    kinds = [
        check(at, spell=True),
        check(at, against="d10/d6", helper="d6", strength=True),
        check(at, harm_on=HARM),
        check(at, helper="d8"),
        check(at, action="cope", trait="psyche") if at % 2 else {"action": "recover", "trait": "body"},
    ]
    return kinds[at % 5]

tangle = [check(at, harm_on=HARM, harm_to=EMOTIONS[at * 3 % 7]) for at in range(60)]
tangle += [{"action": "recover", "trait": trait} for trait in EMOTIONS]

for work in sys.argv[1:]:
    try:
        eval(work)
        print("answered")
    except LimitError as error:
        print(error)
"""
TOO_LARGE = [
    "play(tangle, 40)",
    "play([check(at, against='d100/d100', helper='d100', strength=True) for at in range(30)], 100, 50, best=True)",
    "d('100000d1000').exact()",
    "d('500d100kh250').exact()",
    "Roll(lambda a, b, c: a + b + c, a=d(1000), b=d(1000), c=d(1000)).exact()",
    "Roll(lambda dice: dice[0], dice=pool(40, 20)).exact()",
    "Process(lambda x, y: {'x': 1000 * x + y}, start={'x': 0}, dice={'y': d(1000)}, steps=4).exact()",
]
ALSO_TOO_LARGE = [
    "Process(lambda x, y: {'x': y[0]}, start={'x': 0}, dice={'y': pool(50000, 6)}, steps=2).simulate(10**5)",
    "d('1000000d6').simulate(10)",
    "d('(' * 500 + 'd6' + ')' * 500)",
    "herz.contest(*[[f'd{a}/d{b}' for a in range(2, 32) for b in range(2, 32)]] * 2)",
]
LONG = ["play([adventure(at) for at in range(20)], best=True, by_step=True)", "play(tangle, 40, simulate=2_000, rng=1)"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


@pytest.fixture(scope="module")
def capped():
    """What becomes of each piece of work."""
    works = [*LONG, *TOO_LARGE, *ALSO_TOO_LARGE]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory, used or not
    done = subprocess.run([sys.executable, "-c", CAPPED, *works], capture_output=True, text=True, env=one_thread)
    assert done.returncode == 0, done.stderr
    return dict(zip(works, done.stdout.splitlines(), strict=True))


@linux_only
def test_what_is_too_large_is_refused_within_two_gigabytes(capped):
    for work in (*TOO_LARGE, *ALSO_TOO_LARGE):
        assert "too many" in capped[work] and "the limit is" in capped[work], work
        assert "simulate" in capped[work] or work in ALSO_TOO_LARGE, work


@linux_only
def test_long_scenes_are_answered_within_two_gigabytes(capped):
    assert {capped[work] for work in LONG} == {"answered"}
