"""The public functions and records of Qin, which users import as ``probkit.qin``."""

from typing import Unpack

import pandas as pd

from probkit.games.qin.records import Chain, Character, Game, Step
from probkit.games.qin.rules import Rules
from probkit.games.qin.solving import solve
from probkit.study.named import Named
from probkit.tables.asking import Common, Numbers, ask
from probkit.tables.studies import StudyLike

__all__ = ["Chain", "Character", "Game", "Rules", "Step", "chain", "chi", "margin", "odds", "solve"]


def odds(
    bonus: Numbers = None, st: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The chance to pass a test.

    Args:
        bonus: Aspect + Skill, such as 4, [3, 6] or "-2..5". By default, 0 to 11.
        st: Success Thresholds, as numbers or names such as "Average". By default, the ladder.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns bonus, st, success, mean_margin, balance, critical_failure and difficulty.

    >>> from probkit import qin
    >>> qin.odds(4, "Average")["success"].round(3).tolist()
    [0.81]
    """
    return ask("qin odds", study, {"bonus": bonus, "st": st}, common)


def margin(
    bonus: Numbers = None, st: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The chance to pass with each margin.

    Args:
        bonus: Aspect + Skill, such as 4, [3, 6] or "-2..5". By default, 0 to 11.
        st: Success Thresholds, as numbers or names such as "Average". By default, the ladder.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns bonus, st, margin and chance.

    >>> from probkit import qin
    >>> qin.margin(4, 6)["chance"].sum().round(3).item()
    0.81
    """
    return ask("qin margin", study, {"bonus": bonus, "st": st}, common)


def chi(
    start: int = 4, max: int = 12, tests: int = 20, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The Chi pool after each test.

    Args:
        start: Chi before the first test.
        max: The character's maximum.
        tests: How many tests.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns tests, mean_chi, empty and full.

    >>> from probkit import qin
    >>> qin.chi(tests=1)["empty"].round(3).tolist()
    [0.0, 0.01]
    """
    return ask("qin chi", study, {"start": start, "max": max, "tests": tests}, common)


def chain(
    study: StudyLike = None, *, chain: Named[Chain] = None, character: Named[Character] = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The chance of each ending of a chain of tests.

    Args:
        chain: Names from the study, or Chain objects. By default, all of the study's.
        character: Names from the study, or Character objects. By default, all of the study's.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns chain, character, ending and chance.

    >>> from probkit import qin
    >>> qin.chain(character="Scout")["ending"].tolist()
    ['completed', 'retreat', 'injured']
    """
    return ask("qin chain", study, {"chain": chain, "character": character}, common)
