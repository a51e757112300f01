"""The chance to win with a build or a base emotion that the study does not have. A survey remembers each."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

from probkit.balance.survey import GLANCE, Survey
from probkit.base.errors import LimitError, located, shown
from probkit.engine.processes.best_play import best_play
from probkit.engine.processes.solving import Run
from probkit.games.herz.rules.records import Adventure, Character, Scene
from probkit.games.herz.rules.scenes import is_won
from probkit.games.herz.rules.settings import BASE, EMOTIONS, emotion_die
from probkit.games.herz.tables.declarations import ADVENTURES, SCENES
from probkit.games.herz.tables.planning import scene_plan
from probkit.study.tables import Option, Query, Row


def _win(query: Query, scene: str, played_by: tuple[Character, str], best: bool) -> Iterator[Row]:
    game = query.study.herz
    character, emotion = played_by
    keys = {"scene": scene, "character": character.name, "base": emotion, "played_by": played_by}
    story = next(one for one in game.scenes if one.name == scene).replace(emotion=emotion)
    with located(f"scene {shown(scene)} for {shown(character.name)}"):
        played = scene_plan(story, character, game.rules, by_step=False, give_up=True)
        won = functools.partial(is_won, party=played.party, need=story.need)
        if not best:
            [cases] = query.method.run_one(Run(played.plan), (scene, character.name))
        else:
            try:
                [cases] = best_play(played.plan, won, False).checkpoints
            except LimitError:  # the scene itself is not left out for that
                yield keys | {"win": math.nan}
                return
    yield keys | {"win": cases.chance(won(cases.columns))}


# The table of scenes without its other figures, which are most of the work. The character is given whole, so a change
# to another character leaves a row as it is.
_WINS = replace(
    SCENES,
    name="herz wins",
    rows=_win,
    options=tuple(Option(name, lambda value: value, lambda _: None, "") for name in ("scene", "played_by", "best")),
    keys=("scene",),
)


def win_row(survey: Survey, scene: Scene, who: Character, base: str = "") -> list[Row]:
    """One row, or none if it is too large to work out."""
    base = base or scene.emotion
    alike = next(one for one in (scene.emotion, *EMOTIONS) if _plays_alike(survey, scene, one, base))
    rows = survey.rows(_WINS, {"scene": scene.name, "played_by": (who, alike)})
    return [row | {"base": base} for row in rows]


def _plays_alike(survey: Survey, scene: Scene, first: str, second: str) -> bool:
    """Two base emotions do if no step rolls either, or names the base, and each emotion rolled has the same die."""
    rules = survey.study.herz.rules
    rolled = {step.emotion for step in scene.steps if step.emotion}
    named = {name for step in scene.steps for name in (step.emotion, step.harm_to, step.trait)}
    if first == second:
        return True
    if BASE in named or rolled & {first, second}:
        return False
    return all(emotion_die(one, first, rules) == emotion_die(one, second, rules) for one in rolled)


def with_best_play(survey: Survey, row: Row) -> Row:
    """One of those rows without the scene's habit. Its chance is NaN if best play is too large to work out."""
    [best] = survey.rows(_WINS, {"scene": row["scene"], "played_by": row["played_by"], "best": True})
    return best


def playable(survey: Survey) -> list[Scene]:
    """The study's scenes that can be worked out for all of its characters."""
    game = survey.study.herz
    return [scene for scene in game.scenes if all(win_row(survey, scene, who) for who in game.characters)]


def at_a_glance(survey: Survey) -> Survey:
    """The survey with few evenings of each simulated adventure. It only picks what to look at closely."""
    adventures = survey.study.herz.adventures
    fewer = tuple(one.replace(simulate=one.simulate and min(one.simulate, GLANCE)) for one in adventures)
    return survey if fewer == adventures or survey.method.trials else survey.with_records("herz", adventures=fewer)


def last_row(survey: Survey, adventure: Adventure) -> list[Row]:
    """The row that holds the chance to win every scene, or none if the adventure is too large."""
    rows = survey.rows(ADVENTURES, {"adventure": adventure.name})
    if rows and adventure not in survey.study.herz.adventures:
        rows = survey.rows(ADVENTURES, {"adventure": adventure})
    return rows[-1:]
