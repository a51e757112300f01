"""A third game, declared through public names alone."""

import numpy as np

from probkit import Game, Roll, d

moves = Game("pbta", rules={"weak_from": 7, "strong_from": 10}, rulings={"help": ["adds", "ignored"]}, title="Moves")


@moves.table(stat=range(-1, 4))
def odds(stat, rules):
    """Roll 2d6 and add a stat."""

    def band(total):
        return np.where(total >= rules.strong_from, "strong", np.where(total >= rules.weak_from, "weak", "miss"))

    return Roll(band, total=d("2d6") + stat).named("miss", "weak", "strong")


@moves.table(weapon={"knife": d(4), "axe": d(10)}, armour=[0, 1], player_chooses="weapon")
def harm(weapon, armour, rules):
    return weapon - armour + (1 if rules.help == "adds" else 0) >= 4
