"""Running a table backwards: which input gives this chance?"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from probkit.base import limits, readers
from probkit.base.errors import InputError, listed, located, unknown, warn
from probkit.games.herz.rules import ATTRIBUTE_DICE, Pair, read_pair, read_trait_die
from probkit.games.qin.rules import read_number, read_threshold, threshold
from probkit.games.qin.tables import odds
from probkit.language import Words
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Query, Row
from probkit.tables.asking import framed
from probkit.tables.catalog import TABLES
from probkit.tables.frames import about_of, checked, frame_of, rows_of
from probkit.tables.studies import StudyLike, study_of

_HIT = 1e-9
_RAREST = 1e-9  # exploding dice are followed well beyond this
_SHOWN = 0.0004  # too little to show in a message
_DICE = (*ATTRIBUTE_DICE, 20)


def solve(
    table: pd.DataFrame, chance: float | str, *, column: str | None = None, along: str | None = None
) -> pd.DataFrame:
    """The row of any table whose ``column`` hits ``chance``, or the two nearest on either side.

    With ``along``, one answer for each combination of the other keys. A further column, ``match``, says hit, above
    or below; or limit, where no row reaches the chance.
    """
    frame = checked(table)
    about, aim = about_of(frame), _aim(chance)
    chances = about.of_kind("chance")
    if column is None and len(chances) != 1:
        raise InputError(f"say which chance is meant, with column=. The table has: {listed(chances) or 'none'}.")
    if (column := column or chances[0]) not in chances:
        raise InputError(unknown("chance column", column, chances))
    if along is not None and along not in about.keys:
        raise InputError(unknown("key", along, about.keys))
    lines: dict[object, list[Row]] = {}
    for row in rows_of(frame.dropna(subset=column)):
        lines.setdefault(tuple(row[key] for key in about.keys if along and key != along), []).append(row)
    rows = [row for line in lines.values() for row in _nearest(line, column, aim, along or "row")]
    return frame_of(rows, replace(about, kinds={**about.kinds, "match": "text"}, across=None))


def _aim(chance: object) -> float:
    with located("chance"):
        return readers.chance(chance)


def _nearest(rows: Sequence[Row], column: str, aim: float, sought: str) -> list[Row]:
    """Goes by the figures alone, as more is not always better. Among equals, the row next to a different one."""
    figures = [float(row[column]) for row in rows]

    def first(value: float) -> int:
        equal = [at for at, figure in enumerate(figures) if abs(figure - value) <= 1e-14]
        return equal[-1] if equal[0] == 0 and equal[-1] < len(rows) - 1 else equal[0]

    closest = min(figures, key=lambda figure: abs(figure - aim))
    if abs(closest - aim) <= _HIT * min(aim, 1 - aim) + 1e-15:
        picks = {first(closest): "hit"}
    elif min(figures) < aim < max(figures):
        above, below = min(f for f in figures if f > aim), max(f for f in figures if f < aim)
        picks = {first(above): "above", first(below): "below"}
    else:
        low, high, wanted = (Words().percent(figure) for figure in (min(figures), max(figures), aim))
        warn(f"no {sought} gives {wanted}: the chance stays between {low} and {high}.")
        picks = {first(closest): "limit"}
    return [rows[at] | {"match": picks[at]} for at in sorted(picks)]


def _answer(name: str, query: Query, options: dict[str, object], column: str, aim: float, sought: str) -> pd.DataFrame:
    return _picked(name, query, TABLES[name].compute(query, options), column, aim, sought)


def _picked(name: str, query: Query, rows: Sequence[Row], column: str, aim: float, sought: str) -> pd.DataFrame:
    table = replace(TABLES[name], columns={**TABLES[name].columns, "match": "text"}, across=None)
    return framed(table, query, _nearest(rows, column, aim, sought))


def solve_qin(
    *,
    chance: float | str,
    bonus: int | str | None = None,
    st: int | str | None = None,
    study: StudyLike = None,
    rules: RuleChanges = None,
) -> pd.DataFrame:
    """The ST that gives ``chance`` with a ``bonus``, or the bonus that gives it against an ``st``.

    Rows of ``odds``: the one that hits the chance, the two on either side, or the limit, as ``match`` says.
    """
    aim, query = _aim(chance), Query(study_of(study, rules))
    if (bonus is None) == (st is None):
        raise InputError("give either bonus or st, and the other is found.")
    own = query.study.qin.rules
    with located("bonus" if st is None else "st"):
        known = read_number(bonus) if st is None else threshold(read_threshold(st), own)
    span = range(known - 2, known + own.sides + 2) if st is None else range(known - own.sides - 1, known + 3)
    rows = list(odds(query, [known], span) if st is None else odds(query, span, [known]))
    return _picked("qin odds", query, rows, "success", aim, "ST" if st is None else "bonus")


def solve_herz(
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

    ``dice="?/d6"`` seeks one die, from d4 to d20. While dice or goal is sought, ``herz`` is 0 unless given. With
    ``against``, the dice that win a contest so often. Rows of ``reroll`` or ``contest``, with a column ``match``.
    """
    aim, query = _aim(chance), Query(study_of(study, rules))
    with located("dice"):
        pairs = _pairs(dice, query.study.herz.rules.emotion_dice)
    given = {"herz": herz, "goal": goal, "against": against}
    for option in (*TABLES["herz reroll"].options, *TABLES["herz contest"].options):
        if given.get(option.name) is not None:
            with located(option.name):
                if len(option.read(given[option.name])) > 1:
                    raise InputError("give one value.")
    if against is not None:
        if len(pairs) == 1 or herz is not None or goal is not None:
            raise InputError("with against, the dice are found. Leave out herz and goal, and dice or one die: ?/d6.")
        return _answer("herz contest", query, {"dice": pairs, "against": against}, "win", aim, "die up to d20")
    options: dict[str, object] = {"dice": pairs, "herz": 0 if herz is None else herz, "goal": goal}
    if len(pairs) > 1 and goal is not None:
        sought = "die up to d20"
    elif len(pairs) == 1 and goal is None:
        sought, options["goal"] = "goal", _goals(query, options, aim)
    elif len(pairs) == 1 and herz is None:
        sought, options["herz"] = f"Herz up to {limits.HERZ.most}", range(limits.HERZ.most + 1)
    else:
        raise InputError("leave out exactly one of dice, herz and goal, and it is found. For one die, write ?/d6.")
    return _answer("herz reroll", query, options, "reach_goal", aim, sought)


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
        return float(TABLES["herz reroll"].compute(query, options | {"goal": goal})[0]["reach_goal"])

    if aim < _RAREST and query.study.herz.rules.explode == "unlimited" and reached(2):
        raise InputError(f"chance: exploding dice reach every goal now and then. Give at least {_RAREST:.7%}.")
    last = 16
    while last < 1000 and reached(last) > min(aim, _SHOWN):
        last = min(2 * last, 1000)
    return range(2, last + 1)
