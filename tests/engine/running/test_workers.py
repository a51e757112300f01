"""Workers run the designer's code as it stands, and end with their parent."""

import importlib
import importlib.util
import os
import subprocess
import sys
import time

import pytest

from probkit import ProbkitWarning, Roll, d

GAME = """
import functools
import mygame_rules

TARGET = 4

class Rules:
    bonus = 0

@functools.cache
def target():
    return TARGET

def hit(die):
    return die + Rules.bonus + mygame_rules.BONUS >= target()
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "mygame.py").write_text(GAME)
    (tmp_path / "mygame_rules.py").write_text("import mygame\nBONUS = 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    for name in ("mygame", "mygame_rules", "by_path"):
        sys.modules.pop(name, None)


def sixths(rule):
    """The simulated chance of a hit on two workers, in sixths."""
    return round(6 * Roll(rule, die=d(6)).simulate(20_000, rng=1, workers=2).chance(1).value)


def test_workers_see_a_changed_global(folder):
    game = importlib.import_module("mygame")
    assert sixths(game.hit) == sixths(lambda die: game.hit(die)) == 3
    game.TARGET = 6
    game.target.cache_clear()
    assert sixths(game.hit) == sixths(lambda die: game.hit(die)) == 1
    game.Rules.bonus = 1
    assert sixths(game.hit) == 2
    game.mygame_rules.BONUS = 2
    assert sixths(game.hit) == 4


def test_workers_see_an_edited_and_reloaded_module(folder):
    game = importlib.import_module("mygame")
    assert sixths(game.hit) == 3
    (folder / "mygame.py").write_text(GAME.replace(">= target()", "> target() + 1"))
    assert sixths(importlib.reload(game).hit) == 1


def test_workers_run_a_module_that_was_loaded_from_a_path(folder):
    (folder / "my game.py").write_text("TARGET = 5\ndef hit(die):\n    return die >= TARGET\n")
    spec = importlib.util.spec_from_file_location("by_path", folder / "my game.py")
    game = sys.modules["by_path"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(game)
    assert sixths(game.hit) == 2
    game.TARGET = 2
    assert sixths(game.hit) == 5


def test_code_that_cannot_travel_runs_without_the_workers(folder):
    def imports(die):
        import mygame

        return die >= mygame.TARGET

    game = importlib.import_module("mygame")
    game.TARGET, game.unpicklable = 6, (line for line in ())
    for rule in (imports, lambda die: die >= game.TARGET):
        with pytest.warns(ProbkitWarning, match="without them"):
            assert sixths(rule) == 1


SIMULATION = """
import os, pathlib, sys
from probkit import Roll, d

def rule(die, folder=sys.argv[1]):
    pathlib.Path(folder, str(os.getpid())).touch()
    return die

Roll(rule, die=d(6)).simulate(10**12, workers=2)
"""


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.skipif(os.name == "nt", reason="needs SIGTERM and ps")
def test_workers_end_with_a_terminated_parent(tmp_path):
    with subprocess.Popen([sys.executable, "-c", SIMULATION, tmp_path], stderr=subprocess.DEVNULL) as parent:
        try:
            assert soon(lambda: len(list(tmp_path.iterdir())) == 2)
            workers = [int(file.name) for file in tmp_path.iterdir()]
            assert all(map(running, workers))
        finally:
            parent.terminate()
    assert soon(lambda: not any(map(running, workers)))
