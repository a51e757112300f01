"""Qin: the difference of two ten-sided dice, plus a bonus, against a Success Threshold (ST).

Each table is a DataFrame. An argument takes one value or several: ``4``, ``[3, 6]``, ``range(6)`` or ``"-2..5"``.
All take ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``.
"""

from typing import Unpack

import pandas as pd

from probkit.balance.solving import solve_qin as solve
from probkit.games.qin.records import Chain, Character, Game, Step
from probkit.games.qin.rules import Rules
from probkit.tables.asking import Common, ask
from probkit.tables.studies import StudyLike

__all__ = ["Chain", "Character", "Game", "Rules", "Step", "chain", "chi", "margin", "odds", "solve"]


def odds(bonus: object = None, st: object = None, *, study: StudyLike = None, **common: Unpack[Common]) -> pd.DataFrame:
    """The chance to pass a test. Columns: bonus, st, success, mean_margin, balance, critical_failure, difficulty."""
    return ask("qin odds", study, {"bonus": bonus, "st": st}, common)


def margin(
    bonus: object = None, st: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The chance to pass with each margin. Columns: bonus, st, margin, chance."""
    return ask("qin margin", study, {"bonus": bonus, "st": st}, common)


def chi(
    start: int = 4, max: int = 12, tests: int = 20, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The Chi pool after each test. Columns: tests, mean_chi, empty, full."""
    return ask("qin chi", study, {"start": start, "max": max, "tests": tests}, common)


def chain(
    study: StudyLike = None, *, chain: object = None, character: object = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The chance of each ending. Columns: chain, character, ending, chance.

    ``chain`` and ``character`` are names from the study, or Chain and Character objects.
    """
    return ask("qin chain", study, {"chain": chain, "character": character}, common)
