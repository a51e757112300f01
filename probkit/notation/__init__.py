"""Dice from text, such as ``4d6dl1``."""

from probkit.engine.rolls.dice import Dice, die
from probkit.engine.rolls.pools import Pool, pool_of


def d(dice: object) -> Dice:
    """Dice from a number of sides, a list of faces, or notation: ``d(6)``, ``d([0, 0, 1])``, ``d("4d6dl1")``."""
    if isinstance(dice, Dice):
        return dice
    if isinstance(dice, str):
        from probkit.notation.reading import read_expression

        return Dice(read_expression(dice).node, dice.strip())
    return die(dice)


def pool(count: int, die: object) -> Pool:
    """``count`` like dice, each given as for ``d``: ``pool(4, 6).highest(3)``."""
    return pool_of(count, d(die))
