"""Telling a chance from a mean, in a column of which nobody has said what it holds."""

import re
from collections.abc import Iterable
from typing import Any

from probkit.study.tables import Kind

_SAYS_MEAN = re.compile("mean|average|expected|median|^sd$", re.IGNORECASE)
_SAYS_CHANCE = re.compile(r"chance|probability|_or_better$|_or_worse$|(?<![^\W_])at_(least|most)", re.IGNORECASE)
_SLACK = 1e-9  # a sum of chances may pass 1 by a rounding error


def could_be(kind: Kind, figures: Iterable[Any]) -> bool:
    """Whether the figures lie where a chance, or a change of one, must lie."""
    if kind not in ("chance", "change"):
        return True
    least = -_SLACK if kind == "chance" else -1 - _SLACK
    known = (figure for figure in figures if figure is not None and figure == figure)
    return all(not isinstance(figure, str) and least <= float(figure) <= 1 + _SLACK for figure in known)


def evident_kind(name: str, values: list[Any]) -> Kind | None:
    """What the name says or the values rule out. None for figures from 0 to 1 that may be either."""
    if any(isinstance(value, str) for value in values):
        return "text"
    if _SAYS_MEAN.search(name) or all(type(value) is int for value in values) or not could_be("chance", values):
        return "mean"
    return "chance" if _SAYS_CHANCE.search(name) else None
