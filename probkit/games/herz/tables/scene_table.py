"""Herz's table of whole scenes."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from probkit.base import limits
from probkit.base.errors import LimitError, located, message_of, shown, worded
from probkit.base.progress import tracked
from probkit.base.records import place_of
from probkit.engine.processes.best_play import best_play
from probkit.engine.processes.model import END
from probkit.engine.processes.solving import Run
from probkit.engine.results.cases import Cases
from probkit.engine.results.estimates import Figure, difference
from probkit.engine.running.budget import TOO_LARGE
from probkit.games.herz.rules.conditions import OUT_BODY, OUT_MIND, OUT_UNPAID
from probkit.games.herz.rules.records import AdventureScene, Character, Game, Scene, Step
from probkit.games.herz.rules.scenes import POOLED, TOPICS, is_won
from probkit.games.herz.rules.settings import BANDS, Rules
from probkit.games.herz.rules.state import PlayerColumns
from probkit.games.herz.tables.planning import Played, checks_left, scene_plan
from probkit.language import Words
from probkit.study.named import chosen
from probkit.study.tables import Query, Row

CAUSES = {"out_body": OUT_BODY, "out_mind": OUT_MIND, "out_unpaid": OUT_UNPAID}
MEANS = ("mean_successes", "mean_herz_left", "mean_conditions")


def scenes(
    query: Query, scene: Sequence[Scene | str], character: Sequence[Character | str], best: bool, by_step: bool
) -> Iterator[Row]:
    stated = query.study.herz
    game = Game(  # which checks that these characters can play these scenes
        scenes=chosen("scene", scene, stated.scenes, "herz.scenes"),
        characters=chosen("character", character, stated.characters, "herz.characters"),
    )
    limits.ROWS.check(len(game.characters) * sum(len(one.steps) if by_step else 1 for one in game.scenes))
    for one, who in tracked("Playing scenes", list(itertools.product(game.scenes, game.characters))):
        keys = {"scene": one.name, "character": who.name}
        assumes = assumptions(one, stated.rules, query.words)
        with located(place_of("scene", one) + f" for {shown(who.name)}"):
            rows = list((_best if best else _by_habit)(query, one, who, by_step))
        yield from (keys | row | {"assumes": assumes} for row in rows)


def means(own: PlayerColumns) -> dict[str, str]:
    """The column of the state that each mean is taken of."""
    return dict(zip(MEANS, (own.successes, own.herz, own.conditions), strict=True))


def _checkpoints(query: Query, played: Played, scene: Scene) -> list[Cases]:
    return query.method.run_one(Run(played.plan), (scene.name, played.party[0].character.name))


def _win(cases: Cases, played: Played, need: int) -> Figure:
    return cases.chance(is_won(cases.columns, played.party, need))


def _unspent_win(query: Query, played: Played, scene: Scene) -> Figure:
    """Every choice in a scene is one to spend Herz."""
    thrifty = played.plan.without_choices()
    if not query.method.trials:  # what a simulation reports decides which trials share a row, and so their dice
        thrifty = replace(thrifty, watch=(END, POOLED), totals=())
    return _win(_checkpoints(query, played._replace(plan=thrifty), scene)[0], played, scene.need)


def _figures(cases: Cases, played: Played, scene: Scene) -> Row:
    averages = {column: cases.mean_of(name) for column, name in means(played.party[0].columns).items()}
    return {"win": _win(cases, played, scene.need), "out": cases.chance(cases[END] != 0), **averages}


def _steps(checkpoints: list[Cases], played: Played, scene: Scene) -> Iterator[Row]:
    for step, (cases, left) in enumerate(zip(checkpoints, checks_left(scene), strict=True), 1):
        causes = {column: cases.chance(cases[END] == cause) for column, cause in CAUSES.items()}
        can_win = _win(cases, played, scene.need - left)
        yield {"step": step, **_figures(cases, played, scene), **causes, "can_win": can_win}


def _by_habit(query: Query, scene: Scene, who: Character, by_step: bool) -> Iterator[Row]:
    played = scene_plan(scene, who, query.study.herz.rules, by_step=by_step)
    checkpoints = _checkpoints(query, played, scene)
    if by_step:
        yield from _steps(checkpoints, played, scene)
    else:
        yield _figures(checkpoints[0], played, scene) | {"unspent_win": _unspent_win(query, played, scene)}


def _best(query: Query, scene: Scene, who: Character, by_step: bool) -> Iterator[Row]:
    played = scene_plan(scene, who, query.study.herz.rules, by_step=by_step, give_up=not by_step)
    try:
        play = best_play(played.plan, lambda state: is_won(state, played.party, scene.need), query.method.fractions)
    except LimitError as error:
        advice = "Best play is always worked out exactly. Shorten the scene, or "
        advice += worded(
            "leave out --best and use --simulate.", in_app="untick Best play and type a number under Trials."
        )
        raise LimitError(message_of(error).swapped(TOO_LARGE, advice)) from None
    checkpoints = play.checkpoints
    if query.method.trials:
        checkpoints = query.method.run_one(play.run, (scene.name, who.name, "best"))
    habit = [_win(cases, played, scene.need) for cases in _checkpoints(query, played, scene)]
    words = {"advice": advice_from(play.shares, query.words)}
    if by_step:
        for row, own in zip(_steps(checkpoints, played, scene), habit, strict=True):
            yield row | {"policy_win": own} | words
    else:
        win = _win(checkpoints[0], played, scene.need)
        unspent = _unspent_win(query, played, scene)
        yield {"win": win, "policy_win": habit[0], "gain": difference(win, habit[0]), "unspent_win": unspent} | words


def advice_from(shares: Mapping[str, float], words: Words) -> str:
    """When best play spends a Herz, from how often it does so where the choice matters."""
    sentences = []
    for topic in TOPICS:
        if topic in shares:
            share = shares[topic]
            how = "always" if share == 1 else "never" if share == 0 else "mostly" if share >= 0.5 else "sometimes"
            verdict = words(f"advice.{how}", share=words.percent(share, 0))
            sentences.append(words("advice.line", use=words(f"advice.{topic}"), verdict=verdict))
    return " ".join(sentences) or words("advice.nothing")


def assumptions(scene: Scene | AdventureScene, rules: Rules, words: Words) -> str:
    """The choices that the rules leave to the game master, and that move a scene's figures most."""
    harms: dict[str, list[int]] = {}
    for number, step in enumerate(scene.steps, 1):
        if not step.action:
            harms.setdefault(_harm(step, words), []).append(number)
    lines = [
        words("assumes.steps", harm=harm, steps=_runs(steps)) if len(harms) > 1 else words("assumes.all", harm=harm)
        for harm, steps in harms.items()
    ]
    reroll = words("assumes.reroll", below=scene.reroll_below) if scene.reroll_below else words("assumes.no_reroll")
    counted = words(f"assumes.{rules.emotion_conditions}", capacity=rules.stress_capacity)
    habit = words("assumes.habit", reroll=reroll, avoid=words(f"assumes.{scene.avoid}"))
    return " ".join([words("assumes.need", need=scene.need), *lines, habit, counted])


def _harm(step: Step, words: Words) -> str:
    bands = [words.term("column", band) for band in BANDS if band in step.harmful_bands]
    if not bands:
        return words("assumes.no_harm")
    cause = words("assumes.contest") if step.against else words.join(bands, "or")
    trait = words.term("trait", step.harm_to) if step.harm_to else words("assumes.rolled")
    return words("assumes.harm", cause=cause, severity=words(f"assumes.{step.severity}"), trait=trait)


def _runs(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in itertools.groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
