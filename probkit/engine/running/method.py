"""Exact or simulated: the choice, and running experiments either way."""

import functools
import hashlib
import itertools
import secrets
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, located, worded
from probkit.base.progress import progress
from probkit.base.readers import flag, whole
from probkit.engine.results.cases import Cases, check_total, gather_into, gathered
from probkit.engine.running.threads import one_thread
from probkit.engine.running.workers import read_workers, run_tasks

Rng = int | np.random.Generator | None
SIMULATE = worded("simulate", in_app="Trials")


class Experiment(Protocol):
    """A throw or a plan. Either gives one set of cases for each of its checkpoints."""

    @property
    def task_size(self) -> int: ...
    def solve(self, fractions: bool) -> list[Cases]: ...
    def sample(self, trials: int, rng: np.random.Generator) -> list[Cases]: ...


@dataclass(frozen=True)
class Method:
    trials: int = 0  # none means exact
    seed: int = 0
    workers: int | Executor = 1
    fractions: bool = False

    def run(self, experiments: Iterable[tuple[object, Experiment]], count: int) -> Iterator[list[Cases]]:
        """The results of ``count`` experiments, in order. Each comes with a key that picks its random numbers.

        Those numbers follow from the seed, the key and the task's position alone. So a row's result does not depend
        on the workers, or on which other rows are asked for.
        """
        with progress("Rolling" if self.trials else "Calculating", count * max(self.trials, 1)) as advance:
            if not self.trials:
                for _, experiment in experiments:
                    yield solved(experiment, self.fractions)
                    advance(1)
                return
            tasks = itertools.chain.from_iterable(itertools.starmap(self._tasks, experiments))
            done = 0
            batches: list[list[Cases]] = []
            for size, results in run_tasks(tasks, self.workers):
                batches = batches or [[] for _ in results]
                for own, result in zip(batches, results, strict=True):
                    gather_into(own, result)
                advance(size)
                done += size
                if done == self.trials:
                    yield [gathered(own) for own in batches]
                    done = 0
                    batches = []

    def run_one(self, experiment: Experiment, key: object = ()) -> list[Cases]:
        [result] = self.run([(key, experiment)], 1)
        return result

    def _tasks(self, key: object, experiment: Experiment) -> Iterator[functools.partial[tuple[int, list[Cases]]]]:
        stream = int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=8).digest())
        for position, start in enumerate(range(0, self.trials, experiment.task_size)):
            size = min(experiment.task_size, self.trials - start)
            yield functools.partial(_sample, experiment, size, self.seed, (stream, position))


def solved(experiment: Experiment, fractions: bool) -> list[Cases]:
    """The exact results, with nothing missing from them."""
    with one_thread():
        results = experiment.solve(fractions)
    for cases in results:
        check_total(cases.weights, cases.cutoff)
    return results


def _sample(experiment: Experiment, size: int, seed: int, path: tuple[int, int]) -> tuple[int, list[Cases]]:
    rng = np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=path)))
    return size, experiment.sample(size, rng)


def simulation(trials: object, rng: object, workers: object) -> Method:
    with located(SIMULATE):
        count = whole(1, limits.TRIALS.most)(trials)
    if isinstance(rng, np.random.Generator):
        rng = rng.integers(2**63)
    with located("seed"):
        seed = secrets.randbelow(10**9) if rng is None else whole(0, 2**128)(rng)
    return Method(count, seed, read_workers(workers))


def read_method(
    simulate: object = None, rng: object = None, workers: object = None, fractions: object = False
) -> Method:
    with located("fractions"):
        whole_numbers = flag(fractions)
    if simulate is None:
        simulation(1, None if isinstance(rng, np.random.Generator) else rng, workers)  # unused, but must be valid
        return Method(fractions=whole_numbers)
    if whole_numbers:
        raise InputError("fractions are exact, so they do not go with simulate. Choose one.")
    return simulation(simulate, rng, workers)
