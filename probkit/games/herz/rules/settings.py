"""Herz's words, rulings and house rules."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, naming, shown, warn
from probkit.base.readers import keyword, list_of, mapping_of, number, tidy, whole
from probkit.base.records import Record, entry
from probkit.study.formula_settings import DEFAULT, FormulaSetting
from probkit.study.settings import OutOfOrder, ruling, typed_pairs, word_ruling

BANDS = ("disaster", "failure", "partial", "success", "outstanding")
DISASTER, FAILURE, PARTIAL, SUCCESS, OUTSTANDING = range(5)
EMOTIONS = ("red", "orange", "yellow", "green", "blue", "indigo", "velvet")
BASE = "base"  # stands for the base emotion of whoever rolls or takes it
ALL = "all"  # stands for the whole party
ATTRIBUTE_DICE = (4, 6, 8, 10, 12)
SEVERITIES = LIGHT, MEDIUM, SEVERE = ("light", "medium", "severe")
CONDITION = 1  # the "die" that is a fixed 1, as a trait with a condition is in the rules as written
DOUBLE_ONE = 1  # the result of a check in which both dice show 1
LOWEST_FAILURE = 2  # the least of any other
HERZ_LIMIT = limits.HERZ

DIE_ROLL = FormulaSetting("die_roll", ("sides",), DEFAULT, "d(sides)!p", rolls=True)
HURT_ROLL = FormulaSetting("hurt_roll", ("sides",), "1", "d(max(sides - 2, 2))!", rolls=True)
CHECK_RESULT = FormulaSetting(
    "check_result", ("attribute", "emotion"), "max(attribute, emotion)", "attribute + emotion"
)
ACCEPTED_RESULT = FormulaSetting("accepted_result", ("own", "helper"), "max(own, helper)", "own + (helper >= 4)")
REFUSED_RESULT = FormulaSetting("refused_result", ("own", "attribute", "emotion", "helper"), DEFAULT, "own")

Opposites = tuple[tuple[str, str], ...]
_OPPOSITES = dict(zip(EMOTIONS, ("green", "blue", "indigo", "red", "orange", "yellow", "green"), strict=True))
_USUAL_OPPOSITES: Opposites = tuple(_OPPOSITES.items())

read_emotion = keyword("emotion", *EMOTIONS)
read_herz = whole(0, HERZ_LIMIT.most)
read_total = whole(2, 1000)


def read_die(value: object) -> int:
    """A die's sides, from d8, W8, 8 or "8"."""
    match = re.fullmatch(r"(?:1?\s*[dw])?\s*(\d{1,3})(?:\.0)?", tidy(value).lower())
    if not match or not 2 <= int(match[1]) <= 100:
        raise InputError(f"{shown(value)} is not a die. Write one from d2 to d100, as d8, W8 or 8.")
    return int(match[1])


@dataclass(frozen=True)
class Hurt:
    """The die of a trait with a condition, written d8*."""

    sides: int

    def __str__(self) -> str:
        return f"d{self.sides}*"


Die = int | Hurt  # a plain number is the sides of a trait without a condition


def read_trait_die(value: object) -> Die:
    """A die, a die with a condition (d8*), or a fixed 1."""
    typed = tidy(value)
    if typed.endswith("*"):
        return Hurt(read_die(typed.removesuffix("*").strip()))
    return CONDITION if typed == "1" else read_die(value)


def die_name(die: Die) -> str:
    return str(die) if isinstance(die, Hurt) or die == CONDITION else f"d{die}"


class Pair(NamedTuple):
    attribute: Die
    emotion: Die

    def __str__(self) -> str:
        return "/".join(map(die_name, self))


def read_pair(value: object) -> Pair:
    parts = value if isinstance(value, Pair) else [part.strip() for part in tidy(value).split("/")]
    if len(parts) != 2:
        raise InputError(f"a pair is two dice, attribute/emotion, such as d8/d6, d8*/d6 or 1/d6; not {shown(value)}.")
    return Pair(*map(read_trait_die, parts))


def _opposites(value: object) -> Opposites:
    """A map, where the emotions left out keep their usual opposite, or "three-on"."""
    if value is _USUAL_OPPOSITES:  # as it is each time that another rule changes
        return _USUAL_OPPOSITES
    value = typed_pairs(value)
    if isinstance(value, str):
        if keyword("value", "default", "three-on")(value) == "default":
            return _USUAL_OPPOSITES
        return tuple((emotion, EMOTIONS[(place + 3) % 7]) for place, emotion in enumerate(EMOTIONS))
    return tuple((_OPPOSITES | dict(mapping_of(read_emotion, read_emotion, '{ velvet = "yellow" }')(value))).items())


def _bands(value: object) -> tuple[int, ...]:
    bands = list_of(read_total, 3, "[4, 8, 12]")(value)
    if not bands[0] < bands[1] < bands[2]:
        raise OutOfOrder(
            f"partial, success and outstanding must begin in rising order, as in [4, 8, 12]; not {list(bands)}."
        )
    return bands


def _share(value: object) -> float:
    share = number(value)
    if not 0 <= share <= 10:
        raise InputError(f'expected a share from 0 to 10, such as 0.5 or "50%"; not {shown(value)}.')
    return share


class Rules(Record):
    """Herz's rulings and house rules, each at its default unless you change it. ``probkit rules`` explains them.

    >>> from probkit.herz import Rules
    >>> Rules(close_gap=2, die_roll="d(sides)!p").close_gap
    2
    """

    _key = "setting"

    explode: str = word_ruling("unlimited", "once", house=("never",))
    refused_help: str = word_ruling("worst-of-three", "worse-of-two")
    lone_one: str = word_ruling("failure", "disaster")
    helped_double_one: str = word_ruling("rescued", "stands")
    first_double_one: str = word_ruling("locked", "rerollable")
    contest_tie: str = word_ruling("both", "reroll")
    emotion_layout: str = word_ruling("wheel", "line")
    opposites: Opposites = ruling(_opposites, "default", "three-on")
    stress_capacity: int = ruling(whole(0, 10_000), 3, 2, 4)
    emotion_conditions: str = word_ruling("mental", "uncounted")
    base_spell_stress: int = ruling(whole(1, 2), 1, 2)
    strength: str = word_ruling("step-up", "plus-two", "extra-die")
    helper_stress: int = ruling(whole(0, 1), 1, 0)

    bands: tuple[int, ...] = entry(_bands, (4, 8, 12))
    close_gap: int = entry(whole(0, 1000), 4)
    emotion_dice: tuple[int, ...] = entry(list_of(read_die, 3, "[8, 6, 4]"), (8, 6, 4))
    reroll_cost: int = entry(whole(1, HERZ_LIMIT.most), 1)
    strength_cost: int = entry(read_herz, 1)
    avoid_costs: tuple[int, ...] = entry(list_of(read_herz, 5, "[3, 3, 2, 1, 0]"), (3, 3, 2, 1, 0))
    out_share: float = entry(_share, 0.5)
    herz_gain: tuple[int, ...] = entry(list_of(read_herz, 5, "[1, 0, 0, 0, 0]"), (0, 0, 0, 0, 0))

    die_roll: str = DIE_ROLL.entry()
    hurt_roll: str = HURT_ROLL.entry()
    check_result: str = CHECK_RESULT.entry()
    accepted_result: str = ACCEPTED_RESULT.entry()
    refused_result: str = REFUSED_RESULT.entry()

    def _warn(self) -> None:
        for formula, ruling_name in ((DIE_ROLL, "explode"), (REFUSED_RESULT, "refused_help")):
            if formula.is_set(self) and getattr(self, ruling_name) != self.__dataclass_fields__[ruling_name].default:
                remark = f" has no effect, since the formula {formula.name} takes its place."
                warn(naming(ruling_name, "rules", ruling_name) + remark)


def emotion_die(emotion: str, base: str, rules: Rules) -> int:
    """The die that an emotion rolls in a scene with this base emotion."""
    distance = abs(EMOTIONS.index(emotion) - EMOTIONS.index(base))
    if distance == len(EMOTIONS) - 1 and rules.emotion_layout == "wheel":
        distance = 1
    return rules.emotion_dice[min(distance, 2)]
