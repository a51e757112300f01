"""One fight to the end, for probkit and for icepool. The hero strikes first, and a 20 doubles the damage.

Both return the chance that the hero wins, and the hero's mean hit points at the end.
"""

import functools

import numpy as np

import probkit

HERO_HITS_FROM, HERO_BONUS = 8, 2  # on a d20; added to a d8
OGRE_HITS_FROM, OGRE_BONUS = 11, 1


def _blow(roll, hits_from, damage):
    return np.where(roll == 20, 2 * damage, np.where(roll >= hits_from, damage, 0))


def _round(hero, ogre, attack, sword, swing, club):
    ogre = np.maximum(ogre - _blow(attack, HERO_HITS_FROM, sword + HERO_BONUS), 0)
    wound = np.where(ogre > 0, _blow(swing, OGRE_HITS_FROM, club + OGRE_BONUS), 0)
    return {"hero": np.maximum(hero - wound, 0), "ogre": ogre}


def numpy_rule(hero, ogre):
    """The round as one rule over its four dice."""
    dice = {"attack": probkit.d(20), "sword": probkit.d(8), "swing": probkit.d(20), "club": probkit.d(8)}
    start = {"hero": hero, "ogre": ogre}
    end = probkit.Process(_round, start=start, dice=dice, until=lambda hero, ogre: (hero == 0) | (ogre == 0)).exact()
    return [end.chance(ogre=0), end["hero"].mean()]


def in_formulas(hero, ogre):
    """The round as a process of a study. Reading the game is timed too."""
    blow = "blow(low, damage) = (roll = d20; if roll == 20 then 2 * damage else if roll >= low then damage else 0)"
    fight = {
        "start": {"hero": hero, "ogre": ogre},
        "until": "hero == 0 or ogre == 0",
        "step": f"""
            ogre = max(ogre - blow({HERO_HITS_FROM}, d8 + {HERO_BONUS}), 0)
            if ogre > 0 then hero = max(hero - blow({OGRE_HITS_FROM}, d8 + {OGRE_BONUS}), 0)
        """,
        "goal": "ogre == 0",
        "show": {"health": "hero"},
    }
    study = probkit.Study(games={"bench": {"define": blow, "processes": {"fight": fight}}})
    return probkit.table("bench fight", study).loc[0, ["goal", "health"]].tolist()


def icepool_chain(icepool, hero, ogre):
    """icepool's own solver for a process that repeats until it ends."""
    step = _icepool_step(icepool, skip_misses=False)
    return _icepool_figures(icepool.Die([(hero, ogre)]).map(step, star=True, repeat="inf"))


def icepool_bounded(icepool, hero, ogre):
    """The fastest way that we know in icepool. Rounds in which both miss are rerolled, so few rounds end any fight."""
    step = functools.cache(_icepool_step(icepool, skip_misses=True))
    most_rounds = hero // (1 + OGRE_BONUS) + ogre // (1 + HERO_BONUS) + 1
    return _icepool_figures(icepool.Die([(hero, ogre)]).map(step, star=True, repeat=most_rounds))


def _icepool_step(icepool, skip_misses):
    """Each blow is reduced to its damage once, and hit points stop at 0."""

    def blow(hits_from, damage):
        return icepool.d20.map(lambda roll: 2 * damage if roll == 20 else damage if roll >= hits_from else 0)

    def one_round(hero, ogre, dealt, taken):
        if skip_misses and not dealt and not taken:
            return icepool.Reroll
        ogre = max(ogre - dealt, 0)
        return (max(hero - taken, 0) if ogre else hero), ogre

    def step(hero, ogre):
        return icepool.map(one_round, hero, ogre, sword, club, star=False) if hero and ogre else (hero, ogre)

    sword, club = blow(HERO_HITS_FROM, icepool.d8 + HERO_BONUS), blow(OGRE_HITS_FROM, icepool.d8 + OGRE_BONUS)
    return step


def _icepool_figures(end):
    return [end.marginals[1].probability(0), end.marginals[0].mean()]


def _attack(hits_from, bonus):
    return lambda ogre, attack, sword: {"ogre": np.maximum(ogre - _blow(attack, hits_from, sword + bonus), 0)}


def duel(hero, ogre, best):
    """The hero may also lunge, or drink one potion. There is no figure that both ways of playing share."""

    def ogre_strikes(hero, ogre, swing, club):
        return {"hero": hero - np.where(ogre > 0, _blow(swing, OGRE_HITS_FROM, club + OGRE_BONUS), 0)}

    def drink(hero, potions, healing, most=hero):
        return {"hero": np.minimum(hero + healing, most), "potions": potions - 1}

    process = probkit.Process(
        ogre_strikes,
        start={"hero": hero, "ogre": ogre, "potions": 1},
        dice={
            "attack": probkit.d(20),
            "sword": probkit.d(8),
            "swing": probkit.d(20),
            "club": probkit.d(8),
            "healing": probkit.d("2d4 + 4"),
        },
        until=lambda hero, ogre: (hero <= 0) | (ogre <= 0),
        choices={"strike": _attack(10, 2), "lunge": _attack(14, 6), "drink": drink},
        when={"drink": lambda potions: potions > 0},
        habit=lambda hero: np.where(hero <= 5, "drink", "strike"),
        goal=lambda ogre: ogre <= 0,
    )
    (process.best() if best else process).exact()
    return []
