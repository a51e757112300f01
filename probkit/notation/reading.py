"""One expression, whether plain notation or a formula, as dice and in plain words."""

import re
from typing import NamedTuple

from probkit.base.errors import warn
from probkit.engine.dice.nodes import Node
from probkit.notation.checks import read_tree
from probkit.notation.dice import node_of_notation
from probkit.notation.tree import Form
from probkit.notation.words import in_words


class Expression(NamedTuple):
    node: Node
    tree: Form

    @property
    def words(self) -> str:
        return in_words(self.tree)


def read_expression(typed: str) -> Expression:
    checked = read_tree(typed, pasted=True)
    if not checked.tree.place.text.is_notation:
        from probkit.notation.formulas import running  # slow to import, and plain notation never needs it

        return Expression(running.node_of(running.read_formula(checked)), checked.tree)
    for message in checked.warnings:
        warn(message)
    if re.match(r"\s*[dw]\w+ *=[^=].*\n\s*\w", typed, re.IGNORECASE):
        warn("this compares dice, and its lines are read as one. A word that reads as dice cannot be a name.")
    return Expression(node_of_notation(checked.tree), checked.tree)
