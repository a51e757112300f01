"""A shortcut for refused help under a formula that reads all three dice, and so has millions of cases in each row.

The rows differ only in how likely each case is. So the rule is tried once on every case, and serves them all.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array
from probkit.engine.dice.nodes import Pmf
from probkit.engine.dice.pmf import spread_over
from probkit.engine.results.cases import Cases
from probkit.engine.rolls.crossing import pmf_and_cutoff
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.settings import BANDS, REFUSED_RESULT, Die, Pair, Rules

_MANY = 5_000_000  # cases in all rows together, below which it is as quick to take the rows one by one
_ENDS = len(BANDS) ** 2  # the band alone, and the band after refusing


def refused_at_once(dice: Sequence[Pair], helpers: Sequence[Die], rules: Rules) -> dict[tuple[Pair, Die], Cases]:
    """The bands "alone" and "refused" for each pair and helper; or nothing, where this would save no work."""
    if not REFUSED_RESULT.is_set(rules) or not _reads_three_dice(REFUSED_RESULT.names_in(rules.refused_result)):
        return {}
    roles = [[pair.attribute for pair in dice], [pair.emotion for pair in dice], helpers]
    found = {die: pmf_and_cutoff(rolls.die(die, rules), False) for role in roles for die in role}
    odds = {die: own for die, (own, _) in found.items()}
    attributes, emotions, helps = (np.unique(np.concatenate([odds[die].values for die in role])) for role in roles)

    by_rows = sum(math.prod(len(odds[die].values) for die in (*pair, helper)) for pair in dice for helper in helpers)
    if by_rows < _MANY or len(attributes) * len(emotions) * len(helps) > min(by_rows // 2, limits.CASES.most):
        return {}
    if len(attributes) * len(emotions) * len(dice) > limits.VALUES.most:  # the chances that are held in memory
        return {}
    by_help = np.array(list(_ends_by_help(dice, odds, (attributes, emotions, helps), rules)))  # [help, pair, end]
    alone, refused = np.divmod(np.arange(_ENDS), len(BANDS))
    return {
        (pair, helper): Cases(
            {"alone": alone, "refused": refused},
            spread_over(odds[helper], helps) @ by_help[:, position],
            sum(found[die][1] for die in (*pair, helper)),
        )
        for position, pair in enumerate(dice)
        for helper in helpers
    }


def _reads_three_dice(names: frozenset[str]) -> bool:
    return "helper" in names and len(names) > 2


def _ends_by_help(
    dice: Sequence[Pair], odds: dict[Die, Pmf], totals: tuple[Array, Array, Array], rules: Rules
) -> Iterator[list[Array]]:
    """For each of the helper's totals and each pair, the chance of each end."""
    attributes, emotions, helps = totals
    rolled = {"attribute": attributes.repeat(len(emotions)), "emotion": np.tile(emotions, len(attributes))}
    rolled["own"] = rolls.own_result(rolled["attribute"], rolled["emotion"], rules.check_result)
    alone = rolls.band(rolled["own"], rules).astype(np.intp)
    chances = [
        np.outer(spread_over(odds[pair.attribute], attributes), spread_over(odds[pair.emotion], emotions)).ravel()
        for pair in dice
    ]
    for total in helps:
        ends = len(BANDS) * alone + rolls.refused_band(rolled | {"helper": np.full(len(alone), total)}, rules)
        yield [np.bincount(ends, own, _ENDS) for own in chances]
