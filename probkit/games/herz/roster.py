"""The columns of a Herz roster: the two attributes, Herz, and further attributes such as ``agility (physical)``."""

import re
from collections.abc import Sequence

from probkit.base.errors import InputError, shown
from probkit.base.readers import fold, tidy
from probkit.games.herz.rules.settings import die_name, read_die, read_herz
from probkit.study.rosters import Column, Roster

_KINDS = {"physical": "physical", "körperlich": "physical", "mental": "mental", "geistig": "mental"}


def _die(value: object) -> str:
    return die_name(read_die(value))


def _further_attribute(heading: str, cells: Sequence[str]) -> Column | None:
    marked = re.fullmatch(r"(.+?)\s*[(\[（](.+)[)\]）]", heading)
    if marked and fold(marked[2]) in _KINDS:
        return Column((_KINDS[fold(marked[2])], marked[1].lower()), _die)
    if any(re.fullmatch(r"1?[dw] ?\d+", tidy(cell).lower()) for cell in cells):
        name = marked[1] if marked else heading
        raise InputError(
            f"{shown(heading)} holds dice, and is neither body nor psyche. "
            f"Head a further attribute {shown(f'{name} (physical)')} or {shown(f'{name} (mental)')}, "
            "or delete the column."
        )
    return None


_BODY = Column(("body",), _die, needed=True)
_PSYCHE = Column(("psyche",), _die, needed=True)

ROSTER = Roster(
    columns={
        "body": _BODY,
        "körper": _BODY,
        "กาย": _BODY,
        "psyche": _PSYCHE,
        "ใจ": _PSYCHE,
        "herz": Column(("herz",), read_herz),
    },
    other=_further_attribute,
    example="name, body, psyche, herz",
)
