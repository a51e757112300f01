"""Qin's house rules. The game needs no ruling."""

import itertools
from collections.abc import Mapping

from probkit.base.errors import InputError, unknown
from probkit.base.readers import entries, fold, list_of, mapping_of, text, whole
from probkit.base.records import Record, entry
from probkit.study.formula_settings import FormulaSetting
from probkit.study.settings import OutOfOrder, typed_pairs, word_rule

Ladder = tuple[tuple[str, int], ...]

LADDER: Ladder = (
    ("Child's play", 3),
    ("Easy", 5),
    ("Average", 6),
    ("Fairly hard", 9),
    ("Very hard", 11),
    ("Godlike", 13),
    ("Legendary", 15),
)
THAI_NAMES = ("เด็กๆ", "ง่าย", "ปานกลาง", "ค่อนข้างยาก", "ยากมาก", "เมพขิง ๆ", "ตำนาน")
ROLL_VALUE = FormulaSetting("roll_value", ("yin", "yang"), "abs(yin - yang)", "max(yin, yang)")
read_number = whole(-10_000, 10_000)


def _ladder(value: object) -> Ladder:
    """Thresholds under their own names, or a plain list. A list of seven takes the game's names."""
    value = typed_pairs(value)
    if isinstance(value, Mapping) or any(isinstance(item, tuple) for item in entries(value)):
        rungs = mapping_of(text, read_number, "{ Easy = 5, Hard = 9 }")(value)
    else:
        steps = list_of(read_number)(value)
        names = [name for name, _ in LADDER] if len(steps) == len(LADDER) else [f"ST {st}" for st in steps]
        rungs = tuple(zip(names, steps, strict=True))
    if not rungs or any(low >= high for (_, low), (_, high) in itertools.pairwise(rungs)):
        raise OutOfOrder(f"the thresholds must rise, as in [3, 5, 6, 9, 11, 13, 15]; not {[st for _, st in rungs]}.")
    return rungs


class Rules(Record):
    """Qin's house rules, each as written unless you change it. ``rules_in_force`` says what each takes.

    >>> from probkit import qin
    >>> qin.odds(4, 6, rules=qin.Rules(tie="fails"))["success"].round(2).tolist()
    [0.65]
    """

    _key = "setting"

    tie: str = word_rule("succeeds", "fails")
    balance: str = word_rule("always-succeeds", "adds-face")
    balance_margin: str = word_rule("face", "better")
    sides: int = entry(whole(2, 100), 10)
    ladder: Ladder = entry(_ladder, LADDER)
    critical_chi_loss: int = entry(whole(0, 10_000), 5)
    roll_value: str = ROLL_VALUE.entry()


def read_threshold(value: object) -> int | str:
    """A number, or a name to be looked up on the ladder."""
    return text(value) if isinstance(value, str) and any(letter.isalpha() for letter in value) else read_number(value)


def threshold(st: int | str, rules: Rules) -> int:
    if isinstance(st, int):
        return st
    english = {_key(thai): name for thai, (name, _) in zip(THAI_NAMES, LADDER, strict=True)}
    for name, value in rules.ladder:
        if _key(name) in (_key(st), _key(english.get(_key(st), st))):
            return value
    raise InputError(unknown("difficulty", st, [name for name, _ in rules.ladder]) + " A number will do as well.")


def _key(name: str) -> str:
    return fold(name).replace("_", "").replace("'", "")
