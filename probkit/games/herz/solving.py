"""Which dice, Herz or goal give a chance?"""

from collections.abc import Sequence

import pandas as pd

from probkit.balance.solving import picked, read_aim
from probkit.base.errors import InputError, located
from probkit.games.herz.rules.rolls import explodes_without_end
from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, HERZ_LIMIT, Pair, read_pair, read_trait_die
from probkit.games.herz.tables.declarations import CONTESTS, REROLLS
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Query
from probkit.tables.studies import StudyLike, study_of

INPUTS = {
    "dice": "such as d8/d6; leave it out to find the pair, or write ?/d6 to find one die",
    "herz": "Herz for rerolls; leave it out to find it",
    "goal": "the result wanted; leave it out to find it",
    "against": "find the dice that win a contest against these",
}
_RAREST = 1e-9  # exploding dice are followed well beyond this
_SHOWN = 0.0004  # too little to show in a message
_DICE = (*ATTRIBUTE_DICE, 20)


def solve(
    *,
    chance: float | str,
    dice: str | None = None,
    herz: int | str | None = None,
    goal: int | str | None = None,
    against: str | None = None,
    study: StudyLike = None,
    rules: RuleChanges = None,
) -> pd.DataFrame:
    """The dice, Herz or goal with which a check reaches the goal with this ``chance``: whichever you leave out.

    Args:
        chance: The chance wanted, as 0.7 or "70%".
        dice: A pair such as "d8/d6". With "?/d6", one die is sought, from d4 to d20.
        herz: Herz for rerolls. While the dice or the goal is sought, it is 0 unless given.
        goal: The result wanted.
        against: A pair. The dice that win a contest against it so often are then sought.
        study: A Study or a study file. By default, the built-in study.
        rules: A Rules object, or changes such as ``"close_gap=2"``.

    Returns:
        Rows of ``reroll`` or ``contest``: the one that hits the chance, the two on either side, or the limit, as
        ``match`` says.

    >>> from probkit import herz
    >>> herz.solve(chance="50%", dice="d8/d6", goal=8)["herz"].tolist()
    [1, 2]
    """
    aim = read_aim(chance)
    chosen = study_of(study, rules)
    query = Query(chosen)
    with located("dice"):
        pairs = _pairs(dice, query.study.herz.rules.emotion_dice)
    given = {"herz": herz, "goal": goal, "against": against}
    for option in (*REROLLS.options, *CONTESTS.options):
        if given.get(option.name) is not None:
            with located(option.name):
                if len(option.read(given[option.name])) > 1:
                    raise InputError("give one value.")
    if against is not None:
        if len(pairs) == 1 or herz is not None or goal is not None:
            raise InputError("with against, the dice are found. Leave out herz and goal, and dice or one die: ?/d6.")
        rows = CONTESTS.compute(query, {"dice": pairs, "against": against})
        return picked(CONTESTS.name, chosen, query, rows, "win", aim, "die up to d20")
    options: dict[str, object] = {"dice": pairs, "herz": 0 if herz is None else herz, "goal": goal}
    if len(pairs) > 1 and goal is not None:
        sought = "die up to d20"
    elif len(pairs) == 1 and goal is None:
        sought = "goal"
        options["goal"] = _goals(query, options, aim)
    elif len(pairs) == 1 and herz is None:
        sought = f"Herz up to {HERZ_LIMIT.most}"
        options["herz"] = range(HERZ_LIMIT.most + 1)
    else:
        raise InputError("leave out exactly one of dice, herz and goal, and it is found. For one die, write ?/d6.")
    return picked(REROLLS.name, chosen, query, REROLLS.compute(query, options), "reach_goal", aim, sought)


def _pairs(dice: str | None, emotion_dice: Sequence[int]) -> list[Pair]:
    typed = "?/?" if dice is None else str(dice)
    if "?" not in typed or typed.count("/") != 1:
        return [read_pair(dice)]
    first, second = ("?" if part.strip().lower() in ("?", "d?", "w?") else part.strip() for part in typed.split("/"))
    emotions = [read_trait_die(second)] if second != "?" else sorted(set(emotion_dice)) if first == "?" else _DICE
    return [Pair(one, two) for one in (_DICE if first == "?" else [read_trait_die(first)]) for two in emotions]


def _goals(query: Query, options: dict[str, object], aim: float) -> range:
    """Goals up to one that is next to never reached, and less often than the aim."""

    def reached(goal: int) -> float:
        return float(REROLLS.compute(query, options | {"goal": goal})[0]["reach_goal"])

    [pair] = REROLLS.read(query.study, {"dice": options["dice"]})["dice"]
    if aim < _RAREST and explodes_without_end(pair, query.study.herz.rules):
        raise InputError(f"chance: exploding dice reach every goal now and then. Give at least {_RAREST:.7%}.")
    last = 16
    while last < 1000 and reached(last) > min(aim, _SHOWN):
        last = min(2 * last, 1000)
    return range(2, last + 1)
