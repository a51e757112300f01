"""Too much work on dice is refused before it begins. Long work shows progress, and ends on Ctrl-C."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import probkit
from probkit import LimitError, Roll, d, pool, sweep
from probkit.base.progress import reported
from probkit.engine.dice import cost, pmf
from probkit.engine.rolls import crossing


@pytest.mark.parametrize(
    "work",
    [
        lambda: Roll(lambda a, b: a + b, a=d("200d1000"), b=d("200d1000") - 5).exact(),
        lambda: Roll(lambda dice: dice[0], dice=pool(3, d("200d1000"))).exact(),
        lambda: Roll(lambda a, b: a + b, a=d("100d1000!"), b=d("d100!>=2")).exact(),
        lambda: probkit.dice("300d1000"),
        lambda: probkit.dice("2d150000 + 1"),
        lambda: probkit.dice(["100d1000", "100000d1000"], summary=True),
        lambda: sweep(lambda a, b: d(a) + d(b), a=range(2, 1000), b=range(2, 1000)),
    ],
)
def test_too_much_is_refused_before_any_dice_are_added(work, monkeypatch):
    monkeypatch.setattr(pmf, "add", lambda *_: pytest.fail("the work began"))
    with pytest.raises(LimitError, match="too many"):
        work()


@pytest.mark.parametrize(
    "dice", ["d6", "3d6 - d4", "900d2", "940d2", "1100d2", "30000d2", "380d6", "700d3", "3000d6", "150d100", "220d20"]
)
def test_a_refusal_beforehand_never_counts_more_values_than_there_are(dice):
    listed = (d(dice).exact().to_series() >= 1e-300).sum()
    assert listed / 2 < cost.fewest_values(d(dice)._node) <= listed


@pytest.mark.parametrize("kind", [float, object])
def test_a_long_convolution_comes_in_pieces_that_add_up(kind, monkeypatch):
    rng = np.random.default_rng(1)
    first, second = (rng.integers(1, 9, size).astype(kind) for size in (23, 101))
    monkeypatch.setattr(pmf, "_PIECE", 10)
    monkeypatch.setattr(pmf, "_STRETCH", 30)
    shares = []
    with reported(shares.append, every=0):
        assert (pmf._convolved(first, second) == np.convolve(first, second)).all()
    assert len(shares) >= 12


def test_an_exact_sweep_reports_each_row():
    shares = []
    with reported(shares.append, every=0):
        sweep(lambda sides: Roll(lambda die: die, die=d(sides)), sides=[4, 6, 8, 10])
    assert shares == sorted(shares)
    assert set(shares) - {0} == {0.25, 0.5, 0.75, 1}  # work within a row may repeat the share so far


def test_forgotten_dice_are_worked_out_again(monkeypatch):
    roll = Roll(lambda die: die, die=d("3d7"))
    roll.exact()
    monkeypatch.setattr(cost, "pmf_of", lambda *_: 1 / 0)
    roll.exact()
    crossing._small_odds.cache_clear()
    with pytest.raises(ZeroDivisionError):
        roll.exact()


ENDLESS_RULE = """
def rule(die, folder=sys.argv[1]):
    pathlib.Path(folder, "begun").touch()
    time.sleep(600)

def with_workers_twice():
    try:
        Roll(rule, die=d(6)).simulate(10**9, workers=2)
    finally:
        d(6).simulate(10, workers=2)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("work", "label"),
    [
        ("pathlib.Path(sys.argv[1], 'begun').touch(); d('50d{1,20,3000}xo').exact()", b"Working out dice"),
        ("sweep(rule, die=[1])", b"Calculating"),
        ("with_workers_twice()", b"Rolling"),
    ],
)
def test_one_long_step_shows_a_bar_and_ends_on_ctrl_c(work, label, tmp_path):
    reader, terminal = os.openpty()
    os.set_blocking(reader, False)
    script = f"import pathlib, sys, time\nfrom probkit import Roll, d, sweep\n{ENDLESS_RULE}\n{work}"
    running = subprocess.Popen(
        [sys.executable, "-c", script, tmp_path],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    seen = b""
    deadline = time.monotonic() + 60
    with os.fdopen(reader, "rb", buffering=0) as screen:
        try:
            while not (label in seen and (tmp_path / "begun").exists()) and time.monotonic() < deadline:
                time.sleep(0.05)
                seen += screen.read() or b""
            running.send_signal(signal.SIGINT)
            while running.poll() is None and time.monotonic() < deadline:
                time.sleep(0.05)
                seen += screen.read() or b""
            assert running.poll() == -signal.SIGINT
        finally:
            running.kill()
            os.close(terminal)
    assert label in seen
    assert b"Exception in thread" not in seen
