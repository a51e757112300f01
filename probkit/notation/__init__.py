"""Dice from text, such as ``4d6dl1`` or a formula."""

from collections.abc import Iterable

from probkit.base.errors import located
from probkit.base.readers import flag
from probkit.engine.programs.steps import Die
from probkit.engine.rolls.dice import Dice, die
from probkit.engine.rolls.pools import Pool, hand_of, pool_of


def d(dice: int | Iterable[int] | str | Dice) -> Dice:
    """Dice from a number of sides, a list of faces, notation or a formula.

    >>> from probkit import d
    >>> d(6).exact().mean(), d([0, 0, 0, 1]).exact().mean()
    (3.5, 0.25)
    >>> round(d("4d6dl1").exact().mean(), 2)
    12.24
    >>> d("roll = d6; roll + roll").exact().outcomes
    (2, 4, 6, 8, 10, 12)
    """
    if isinstance(dice, Dice):
        return dice
    if isinstance(dice, str):
        from probkit.notation.reading import read_expression

        return Dice(read_expression(dice).node, dice.strip())
    return die(dice)


def pool(count: int | Dice, die: int | Iterable[int] | str | Dice, *, drawn: bool = False) -> Pool:
    """Several like dice, or a hand of cards.

    ``count`` is a number from 0 up, or dice that are rolled for it. ``die`` is given as for ``d``, and its faces may
    bear words. With ``drawn``, the faces are a deck, and none is put back.

    >>> from probkit import d, pool
    >>> round(pool(4, 6).highest(3).exact().mean(), 2)
    12.24
    >>> pool(d(2), 'd{"", "hit"}').count("hit").exact(fractions=True).mean()
    Fraction(3, 4)
    >>> pool(5, "d{1..13:4}", drawn=True).largest_set().exact(fractions=True).chance(4)
    Fraction(1, 4165)
    """
    with located("drawn"):
        make = hand_of if flag(drawn) else pool_of
    return make(count, _die_with_words(die) or Die(d(die)._node))


def _die_with_words(die: object) -> Die | None:
    if not isinstance(die, str) or "{" not in die or set(die).isdisjoint("\"'“”„‘’"):
        return None
    from probkit.notation.formulas.running import die_of

    return die_of(die)
