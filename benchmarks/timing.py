"""Timing several sides of a case in turns, each in a process of its own."""

import compileall
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
_TURNS = 3  # the sides take turns, so that a busy spell on the machine does not fall on one alone
_SLOW = 1  # seconds; work that takes longer gets two turns, since the first one pays for imports
_VERY_SLOW = 5  # seconds; work that takes longer gets one turn


class Failed(Exception):
    """A side raised an error. The message is what its process printed."""


@contextlib.contextmanager
def installed(checkout):
    """A folder with a compiled copy of the checkout's package, as pip would leave it. The checkout stays as it is."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder) / "probkit"
        shutil.copytree(checkout / "probkit", package, ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(package, quiet=1)
        yield folder


class Timer:
    """One side of a case in its process, with the best time and the peak of memory so far."""

    def __init__(self, case_name, side_name, installation):
        self.times = []
        self.megabytes = 0
        self.figures = []
        self._arguments = ["-m", "benchmarks.worker", case_name, side_name]
        self._installation = installation

    def __enter__(self):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([self._installation, str(ROOT)])}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or the libraries might be compiled at every import
        self._errors = tempfile.TemporaryFile("w+", encoding="utf-8")
        self._process = subprocess.Popen(
            [sys.executable, "-P", *self._arguments],  # without -P, the current folder's probkit would come first
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
        )
        return self

    def __exit__(self, *_):
        self._process.communicate()
        self._errors.close()

    @property
    def seconds(self):
        return min(self.times)

    def wait_until_ready(self):
        self._next_line()

    def take_turn(self):
        print(file=self._process.stdin, flush=True)
        turn = json.loads(self._next_line())
        self.times.append(turn["seconds"])
        self.megabytes = turn["megabytes"]
        self.figures = turn["figures"]

    def has_had_enough(self):
        if not self.times:
            return False
        if self.seconds > _VERY_SLOW:
            return True
        return len(self.times) >= (2 if self.seconds > _SLOW else _TURNS)

    def _next_line(self):
        line = self._process.stdout.readline()
        if not line:
            self._errors.seek(0)
            raise Failed(self._errors.read())
        return line


def measure(timers, passes):
    """Let the timers take turns. If ``passes()`` is false then, all take further turns, in case that was noise."""
    with contextlib.ExitStack() as running:
        for timer in timers:
            running.enter_context(timer)
        for timer in timers:
            timer.wait_until_ready()
        while not all(timer.has_had_enough() for timer in timers):
            for timer in timers:
                if not timer.has_had_enough():
                    timer.take_turn()
        if not passes():
            for _ in range(2):
                for timer in timers:
                    timer.take_turn()
