"""Which threshold or bonus gives a chance?"""

import pandas as pd

from probkit.balance.solving import picked, read_aim
from probkit.base.errors import InputError, located
from probkit.games.qin.rolls import values
from probkit.games.qin.rules import read_number, read_threshold, threshold
from probkit.games.qin.tables import odds
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Query
from probkit.tables.studies import StudyLike, study_of

INPUTS = {"bonus": "find the ST for this bonus", "st": "find the bonus for this ST"}


def solve(
    *,
    chance: float | str,
    bonus: int | str | None = None,
    st: int | str | None = None,
    study: StudyLike = None,
    rules: RuleChanges = None,
) -> pd.DataFrame:
    """The ST that gives ``chance`` with a ``bonus``, or the bonus that gives it against an ``st``.

    Args:
        chance: The chance wanted, as 0.7 or "70%".
        bonus: Aspect + Skill, to find the ST.
        st: A threshold or its name, to find the bonus.
        study: A Study or a study file. By default, the built-in study.
        rules: A Rules object, or changes such as ``"tie=fails"``.

    Returns:
        Rows of ``odds``: the one that hits the chance, the two on either side, or the limit, as ``match`` says.

    >>> from probkit import qin
    >>> qin.solve(chance="81%", bonus=4)["st"].tolist()
    [6]
    """
    aim = read_aim(chance)
    chosen = study_of(study, rules)
    query = Query(chosen)
    if (bonus is None) == (st is None):
        raise InputError("give either bonus or st, and the other is found.")
    own = query.study.qin.rules
    with located("bonus" if st is None else "st"):
        known = read_number(bonus) if st is None else threshold(read_threshold(st), own)
    least, most = values(own)[0], values(own)[-1]
    span = range(known + least - 2, known + most + 3) if st is None else range(known - most - 2, known - least + 3)
    rows = list(odds(query, [known], span) if st is None else odds(query, span, [known]))
    return picked("qin odds", chosen, query, rows, "success", aim, "ST" if st is None else "bonus")
