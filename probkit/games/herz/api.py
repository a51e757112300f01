"""The public functions and records of Herz, which users import as ``probkit.herz``."""

from typing import Unpack

import pandas as pd

from probkit.games.herz.rules.records import Adventure, AdventureScene, Character, Game, Scene, Step
from probkit.games.herz.rules.settings import EMOTIONS, Rules, die_name, emotion_die, read_emotion
from probkit.games.herz.solving import solve
from probkit.study.named import Named
from probkit.study.overrides import RuleChanges
from probkit.tables.asking import Common, Numbers, Texts, ask
from probkit.tables.studies import StudyLike, study_of

__all__ = [
    "Adventure",
    "AdventureScene",
    "Character",
    "Game",
    "Rules",
    "Scene",
    "Step",
    "adventure",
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


def odds(dice: Texts = None, *, study: StudyLike = None, **common: Unpack[Common]) -> pd.DataFrame:
    """The chance of each band of a check.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, the five bands, failure_or_worse, partial_or_better and success_or_better.

    >>> from probkit import herz
    >>> herz.odds("d8/d6")["disaster"].round(3).tolist()
    [0.021]
    """
    return ask("herz odds", study, {"dice": dice}, common)


def assist(
    dice: Texts = None, helper: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """A check with help, accepted or refused.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        helper: The helper's dice, such as "d6". By default, d4 to d12.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, helper, help, the five bands, partial_or_better, success_or_better, alone and change.
        ``alone`` is partial_or_better without a helper, and ``change`` is what the helper adds to it.

    >>> from probkit import herz
    >>> herz.assist("d8/d6", "d6")["partial_or_better"].round(3).tolist()
    [0.906, 0.156]
    """
    return ask("herz assist", study, {"dice": dice, "helper": helper}, common)


def reroll(
    dice: Texts = None, herz: Numbers = None, goal: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """Rerolls for a goal.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        herz: Herz in hand. By default, 0 to 3.
        goal: The results wanted. By default, where the bands begin.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, herz, goal, the five bands, reach_goal, mean_herz_spent, gain and added_disaster. The last two
        are what the last Herz adds to reach_goal and to disaster.

    >>> from probkit import herz
    >>> herz.reroll("d8/d6", herz=[0, 1], goal=4)["reach_goal"].round(3).tolist()
    [0.812, 0.948]
    """
    return ask("herz reroll", study, {"dice": dice, "herz": herz, "goal": goal}, common)


def contest(
    dice: Texts = None, against: Texts = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """Who wins a contest, and who takes a consequence.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        against: The opponent's pairs. By default, all usual pairs.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, against, win, tie, lose, both_suffer, only_first_suffers and only_second_suffers.

    >>> from probkit import herz
    >>> herz.contest("d8/d6", "d8/d6")["both_suffer"].round(3).tolist()
    [0.673]
    """
    return ask("herz contest", study, {"dice": dice, "against": against}, common)


def avoid(
    dice: Texts = None, herz: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """The cost of avoiding a condition, and the risk of being out.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        herz: Herz in hand. By default, 0 to 3.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, herz, mean_cost and out.

    >>> from probkit import herz
    >>> herz.avoid("d6/d4", herz=2)["out"].round(3).tolist()
    [0.375]
    """
    return ask("herz avoid", study, {"dice": dice, "herz": herz}, common)


def strength(
    dice: Texts = None, goal: Numbers = None, *, study: StudyLike = None, **common: Unpack[Common]
) -> pd.DataFrame:
    """One Herz kept, spent on a reroll, or spent on a strength.

    Args:
        dice: Pairs, attribute/emotion, such as "d8/d6". "d8*/d6" has a condition. By default, all usual pairs.
        goal: The results wanted. By default, where the bands begin.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns dice, goal, spend, reach_goal and disaster.

    >>> from probkit import herz
    >>> herz.strength("d8/d6", goal=4)["reach_goal"].round(3).tolist()
    [0.812, 0.948, 0.85]
    """
    return ask("herz strength", study, {"dice": dice, "goal": goal}, common)


def scene(
    study: StudyLike = None,
    *,
    scene: Named[Scene] = None,
    character: Named[Character] = None,
    best: bool = False,
    by_step: bool = False,
    **common: Unpack[Common],
) -> pd.DataFrame:
    """The chance to get through whole scenes.

    Args:
        scene: Names from the study, or Scene objects. By default, all of the study's.
        character: Names from the study, or Character objects. By default, all of the study's.
        best: Best play, beside the scene's own habit.
        by_step: The figures after each step.
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table.

    Returns:
        The columns scene, character, win, out, mean_successes, mean_herz_left, mean_conditions, unspent_win and
        assumes. With ``best``: win, policy_win, gain, unspent_win and advice. With ``by_step`` also step, out_body,
        out_mind, out_unpaid and can_win, and no unspent_win or gain.

    >>> from probkit import herz
    >>> herz.scene(scene="The ritual")["character"].tolist()
    ['Fighter', 'Mage']
    """
    return ask("herz scene", study, {"scene": scene, "character": character, "best": best, "by_step": by_step}, common)


def adventure(study: StudyLike = None, *, adventure: Named[Adventure] = None, **common: Unpack[Common]) -> pd.DataFrame:
    """A party over an evening, with a row for each adventure, scene and character.

    Args:
        study: A Study or a study file, with the characters and the rules. By default, the built-in study.
        adventure: Names from the study, or Adventure objects. By default, all of the study's.
        common: ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``, as for every table. An
            adventure with its own ``simulate`` is simulated from a fixed seed, unless these say otherwise.

    Returns:
        The columns adventure, scene, character, win, win_all, out, mean_successes, mean_herz_left, mean_conditions and
        assumes, as they stand at the scene's end. ``win`` is the party's chance to win this scene, and ``win_all`` its
        chance to win this and every earlier one. The other figures are the character's.

    >>> from probkit import herz
    >>> herz.adventure(adventure="The pass")["scene"].tolist()
    ['The climb', 'The climb', 'The storm', 'The storm']
    """
    return ask("herz adventure", study, {"adventure": adventure}, common)


def emotion_dice(base: str, *, study: StudyLike = None, rules: RuleChanges = None) -> dict[str, str]:
    """The die that each emotion rolls in a scene.

    Args:
        base: The scene's base emotion, such as "red".
        study: A Study or a study file, whose rules apply. By default, the built-in study.
        rules: A Rules object, or changes such as ``"emotion_layout=line"``.

    Returns:
        Each emotion's die, by the emotion's name.

    >>> from probkit import herz
    >>> herz.emotion_dice("red")["velvet"]
    'd6'
    """
    own = study_of(study, rules).herz.rules
    return {emotion: die_name(emotion_die(emotion, read_emotion(base), own)) for emotion in EMOTIONS}
