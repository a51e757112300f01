"""The columns of a Qin roster: the five Aspects, and a skill for every other column of numbers."""

import re
from collections.abc import Sequence

from probkit.base.readers import fold, tidy
from probkit.games.qin.rules import read_number
from probkit.study.rosters import Column, Roster

_ASPECTS = {
    "water": ("Wasser", "น้ำ"),
    "metal": ("Metall", "โลหะ"),
    "fire": ("Feuer", "ไฟ"),
    "wood": ("Holz", "ไม้"),
    "earth": ("Erde", "ดิน"),
}


def _skill(heading: str, cells: Sequence[str]) -> Column | None:
    """A column with any number in it is a skill, so that a slip in one of its cells is reported."""
    marked = re.fullmatch(r"(.+?)\s*\(skill\)", heading, re.IGNORECASE)
    if marked:
        return Column(("skills", marked[1]), read_number)
    if any(re.fullmatch(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", tidy(cell).lower()) for cell in cells):
        return Column(("skills", heading), read_number)
    return None


ROSTER = Roster(
    columns={
        fold(heading): Column(("aspects", aspect), read_number, needed=True)
        for aspect, translations in _ASPECTS.items()
        for heading in (aspect, f"{aspect} (aspect)", *translations)
    },
    other=_skill,
    example="name, water, metal, fire, wood, earth, and skills",
)
