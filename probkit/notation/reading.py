"""One expression, whether plain notation or a formula, as dice and in plain words."""

import contextlib
import re
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, warn
from probkit.engine.dice.nodes import Node
from probkit.notation import parser
from probkit.notation.pasted import unwrapped

# What plain notation never holds: where an unreadable text has none of these, its message is the better one.
_FORMULA_MARKS = re.compile(
    r"""[;"'#/÷]|\n\s*\S|^\s*[^\W\ddw]\w*\s*=|[^\W\d]{4}|\b(if|or|and|not)\b|[^\W\d]\s*\(|\)\s*[dw]|[<>=]\s*\(|\w\w\("""
    r"|[^\W\x00-\x7f²³¹]|[-+*(,<>=]\s*[^\W\ddw]",
    re.IGNORECASE,
)
_ANYDICE_CALL = re.compile(r"[^#\"';\n]*\[")


class Reading(NamedTuple):
    node: Node
    words: str


def read_expression(typed: str) -> Reading:
    """Whatever is valid notation is read as notation."""
    looks_like_a_formula = _FORMULA_MARKS.search(typed[: limits.CHARACTERS.most]) is not None
    pasted = unwrapped(typed[: limits.CHARACTERS.most]) != typed[: limits.CHARACTERS.most]
    if looks_like_a_formula and not pasted and not _ANYDICE_CALL.match(typed) and not parser.is_notation(typed):
        return _formula(typed)
    try:
        term = parser.parse(typed)
    except InputError:
        if len(typed) <= limits.CHARACTERS.most and not parser.is_notation(typed):
            with contextlib.suppress(InputError):
                return _formula(typed)
        raise
    if re.match(r"\s*[dw]\w+ *=[^=].*\n\s*\w", typed, re.IGNORECASE):
        warn("this compares dice, and its lines are read as one. A word that reads as dice cannot be a name.")
    return Reading(term.node, term.words)


def _formula(typed: str) -> Reading:
    from probkit.notation.formulas import node_of, read_formula
    from probkit.notation.formulas.words import in_words

    formula = read_formula(typed)
    return Reading(node_of(formula), in_words(formula.form))
