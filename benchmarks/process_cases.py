"""Processes in Python."""

import functools
import importlib

from benchmarks import fights
from benchmarks.cases import Case, icepool

HERO, OGRE = 24, 30
ICEPOOL_CHAIN = icepool(fights.icepool_chain, HERO, OGRE)
ICEPOOL_BOUNDED = icepool(fights.icepool_bounded, HERO, OGRE)


def _ours(work, *arguments):
    def prepare():
        importlib.import_module("probkit.engine.rolls.crossing").forget_dice()
        importlib.import_module("probkit.engine.processes.process")
        return functools.partial(work, *arguments)

    return prepare


def _duel(hero, ogre, **targets):
    work = f"A duel of {hero} against {ogre} hit points in Python, with best play"
    return Case(
        work, _ours(fights.duel, hero, ogre, True), "by habit", _ours(fights.duel, hero, ogre, False), **targets
    )


CASES = {
    "numpy-fight": Case(
        f"A fight of {HERO} against {OGRE} hit points, as a NumPy rule over four dice",
        _ours(fights.numpy_rule, HERO, OGRE),
        "icepool, with misses rerolled",
        ICEPOOL_BOUNDED,
        seconds=3,
    ),
    "python-duel": _duel(14, 18, seconds=0.5),
    "long-python-duel": _duel(100, 100, seconds=10, megabytes=500),
}
