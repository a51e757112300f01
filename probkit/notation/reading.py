"""One expression, whether plain notation or a formula, as dice and in plain words."""

import re
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.dice.nodes import Node
from probkit.notation import parser
from probkit.notation.pasted import unwrapped

# What plain notation never holds: where an unreadable text has none of these, its message is the better one.
_FORMULA_MARKS = re.compile(
    r"""[;"'#/÷]|\n\s*\S|^\s*[^\W\ddw]\w*\s*=|[^\W\d]{4}|\b(if|or|and|not)\b|[^\W\d]\s*\(|\)\s*[dw]|[<>=]\s*\(|\w\w\("""
    r"|[^\W\x00-\x7f²³¹]|[-+*(,<>=]\s*[^\W\ddw]",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    node: Node
    words: str


def read_expression(typed: str) -> Reading:
    marked = _FORMULA_MARKS.search(typed[: limits.CHARACTERS.most]) is not None
    if not parser.is_notation(typed) and (marked or len(typed) <= limits.CHARACTERS.most):
        try:
            return _formula(typed)
        except InputError:
            if marked and "[" not in typed and unwrapped(typed) == typed:
                raise
    term = parser.parse(typed)
    return Reading(term.node, term.words)


def _formula(typed: str) -> Reading:
    from probkit.notation.formulas import node_of, read_formula
    from probkit.notation.formulas.words import in_words

    formula = read_formula(typed)
    return Reading(node_of(formula), in_words(formula.form))
