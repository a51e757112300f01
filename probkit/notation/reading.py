"""One expression, whether plain notation or a formula, as dice and in plain words."""

import contextlib
import re
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, warn
from probkit.engine.dice.nodes import Node
from probkit.notation import parser
from probkit.notation.pasted import unwrapped

# Where a text is neither notation nor a formula, these say whose message it gets.
_FORMULA_MARKS = re.compile(
    r"""
      [;"'\#/÷] | \n\s*\S           # several lines, words, comments, division
    | ^\s*[^\W\ddw]\w*\s*=          # a name is set
    | [^\W\d]{4} | \b(if|or|and|not)\b | [^\W\x00-\x7f²³¹]  # a word
    | [-+*(,<>=]\s*[^\W\ddw]        # a name where a number belongs
    | [^\W\d]\s*\( | \w\w\(          # a call, or a bracket after a modifier
    | \)\s*[dw] | [<>=]\s*\(        # a bracket before dice, or in a condition
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ANYDICE_CALL = re.compile(r"[^#\"';\n]*\[")


class Reading(NamedTuple):
    node: Node
    words: str


def read_expression(typed: str) -> Reading:
    """Whatever is valid notation is read as notation."""
    if _looks_like_a_formula(typed[: limits.CHARACTERS.most]) and not parser.is_notation(typed):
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


def _looks_like_a_formula(typed: str) -> bool:
    marked = _FORMULA_MARKS.search(re.sub(r"(?:min|max|abs)\(", "(", typed)) is not None
    return marked and unwrapped(typed) == typed and not _ANYDICE_CALL.match(typed)


def _formula(typed: str) -> Reading:
    from probkit.notation.formulas import node_of, read_formula
    from probkit.notation.formulas.words import in_words

    formula = read_formula(typed)
    return Reading(node_of(formula), in_words(formula.form))
