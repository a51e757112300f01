"""Herz: the higher of an attribute die and an emotion die, both exploding.

Each table is a DataFrame. ``dice`` is a pair such as ``"d8/d6"``, where ``1`` is a trait with a condition. An argument
takes one value or several. All take ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``.
The five bands are the columns disaster, failure, partial, success and outstanding.
"""

from typing import Unpack

import pandas as pd

from probkit.balance.solving import solve_herz as solve
from probkit.games.herz.records import Character, Game, Scene, Step
from probkit.games.herz.rules import EMOTIONS, Rules, die_name, emotion_die, read_emotion
from probkit.study.overrides import RuleChanges
from probkit.tables.asking import Common, ask
from probkit.tables.studies import StudyLike, study_of

__all__ = [
    "Character",
    "Game",
    "Rules",
    "Scene",
    "Step",
    "assist",
    "avoid",
    "contest",
    "emotion_dice",
    "odds",
    "reroll",
    "scene",
    "solve",
    "strength",
]


def odds(dice: object = None, *, study: StudyLike = None, **common: Unpack[Common]) -> pd.DataFrame:
    """A check. Columns: dice, the bands, failure_or_worse, partial_or_better, success_or_better."""
    return ask("herz odds", study, {"dice": dice}, common)


def assist(
    dice: object = None, helper: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """A check with help. Columns: dice, helper, help, the bands, partial_or_better, success_or_better, alone, change.

    ``alone`` is partial_or_better without a helper, and ``change`` is what the helper adds to it.
    """
    return ask("herz assist", study, {"dice": dice, "helper": helper}, common)


def reroll(
    dice: object = None, herz: object = None, goal: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """Rerolls for a goal. Columns: dice, herz, goal, the bands, reach_goal, mean_herz_spent, gain, added_disaster.

    ``gain`` and ``added_disaster`` are what the last Herz adds to reach_goal and to disaster.
    """
    return ask("herz reroll", study, {"dice": dice, "herz": herz, "goal": goal}, common)


def contest(
    dice: object = None, against: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """A contest. Columns: dice, against, win, tie, lose, both_suffer, only_first_suffers, only_second_suffers."""
    return ask("herz contest", study, {"dice": dice, "against": against}, common)


def avoid(
    dice: object = None, herz: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """Avoiding a condition. Columns: dice, herz, mean_cost, out."""
    return ask("herz avoid", study, {"dice": dice, "herz": herz}, common)


def strength(
    dice: object = None, goal: object = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """One Herz kept, spent on a reroll, or spent on a strength. Columns: dice, goal, spend, reach_goal, disaster."""
    return ask("herz strength", study, {"dice": dice, "goal": goal}, common)


def scene(
    study: StudyLike = None,
    *,
    scene: object = None,
    character: object = None,
    best: bool = False,
    by_step: bool = False,
    **common: Unpack[Common],
) -> pd.DataFrame:
    """Whole scenes. ``scene`` and ``character`` are names from the study, or Scene and Character objects.

    Columns: scene, character, win, out, mean_successes, mean_herz_left, mean_conditions, unspent_win, assumes.
    With ``best``: win, policy_win, gain, unspent_win, advice. With ``by_step`` also step, out_body, out_mind,
    out_unpaid and can_win, and no unspent_win or gain.
    """
    return ask("herz scene", study, {"scene": scene, "character": character, "best": best, "by_step": by_step}, common)


def emotion_dice(base: str, *, study: StudyLike = None, rules: RuleChanges = None) -> dict[str, str]:
    """The die that each emotion rolls in a scene with this ``base`` emotion."""
    own = study_of(study, rules).herz.rules
    return {emotion: die_name(emotion_die(emotion, read_emotion(base), own)) for emotion in EMOTIONS}
