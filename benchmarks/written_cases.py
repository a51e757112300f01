"""Processes written in the study file."""

import importlib
from pathlib import Path

from benchmarks import fights
from benchmarks.cases import Case
from benchmarks.process_cases import HERO, ICEPOOL_BOUNDED, ICEPOOL_CHAIN, OGRE

EMBERS = Path(__file__).parents[1] / "tests" / "data" / "own-game.toml"
FIGHT = {
    "define": "blow(low, damage) = (roll = d20; if roll == 20 then 2 * damage else if roll >= low then damage else 0)",
    "processes": {
        "fight": {
            "start": {"hero": HERO, "ogre": OGRE},
            "until": "hero == 0 or ogre == 0",
            "step": f"""
                ogre = max(ogre - blow({fights.HERO_HITS_FROM}, d8 + {fights.HERO_BONUS}), 0)
                if ogre > 0 then hero = max(hero - blow({fights.OGRE_HITS_FROM}, d8 + {fights.OGRE_BONUS}), 0)
            """,
            "goal": "ogre == 0",
            "show": {"health": "hero"},
        }
    },
}


def _table(games, name, columns, **options):
    """Reading the game is timed too."""

    def prepare():
        importlib.import_module("probkit.engine.rolls.crossing").forget_dice()
        from probkit import Study, table

        return lambda: table(name, Study(games=games()), **options).loc[0, columns].tolist()

    return prepare


def _embers(hero, ogre):
    import tomllib

    text = EMBERS.read_text(encoding="utf-8").replace("hero = 14", f"hero = {hero}").replace("4, 14)", f"4, {hero})")
    return tomllib.loads(text.replace("ogre_health = 18", f"ogre_health = {ogre}"))["games"]


def _duel(hero, ogre, **targets):
    def side(column, **options):
        return _table(lambda: _embers(hero, ogre), "embers duel", [column], **options)

    work = f"Embers' duel in formulas at {hero} against {ogre} hit points, both rows, with best play"
    return Case(work, side("habit_goal", best=True), "by habit", side("goal"), **targets)


def _fight(against, baseline, **targets):
    work = f"A fight of {HERO} against {OGRE} hit points, in formulas"
    return Case(work, _table(lambda: {"bench": FIGHT}, "bench fight", ["goal", "health"]), against, baseline, **targets)


CASES = {
    "formula-fight": _fight("icepool's Markov chain", ICEPOOL_CHAIN, faster=100),
    "formula-fight-tuned": _fight("icepool, with misses rerolled", ICEPOOL_BOUNDED, seconds=0.4),
    "duel": _duel(14, 18, seconds=0.5),
    "long-duel": _duel(100, 100, seconds=10, megabytes=500),
}
