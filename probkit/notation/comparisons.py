"""A comparison straight after dice or braces, which tests the total here and counts dice in other tools."""

import re
from typing import NamedTuple

from probkit.base.errors import InputError
from probkit.engine.dice.cost import cost_of
from probkit.notation.modifiers import Bare, Term
from probkit.notation.source import Source

_MOST_DICE_WRITTEN_OUT = 20


class _Comparison(NamedTuple):
    source: Source
    start: int
    left: str
    sign: str  # as typed
    right: str

    @property
    def inclusive(self) -> str:
        """The sign as Roll20 reads it."""
        return {">": ">=", "<": "<=", "==": "="}.get(self.sign, self.sign)

    @property
    def strict(self) -> bool:
        return self.sign in ("<", ">")

    @property
    def number(self) -> str:
        """The number that the right side begins with, if it does."""
        found = re.match(r"-?\d+(?![\ddw])", self.right)
        return found[0] if found else ""

    @property
    def total(self) -> dict[str, str]:
        return {f"({self.left}){self.sign}{self.right}": "compare the total"}

    def doubt(self, why: str, offers: dict[str, str]) -> None:
        self.source.doubt(self.start, self.start + len(self.left + self.sign + self.right), why, offers)


def check_comparison(source: Source, left: Term, sign: str, right: Term) -> None:
    """Refuse it or warn of it, where another tool's reading is a likely one."""
    if not left.bare:
        return
    left_text = source.text[left.start : right.start - len(sign)]
    test = _Comparison(source, left.start, left_text, sign, source.text[right.start : source.end_of(right.start)])
    bare = left.bare
    if bare.loose and test.number == test.right and int(test.number) in bare.faces:
        _refuse(test)
    if sign == "!=":  # no tool counts with it
        return
    if bare.members:
        _check_group(test, bare, right)
    elif bare.several:
        if (test.number and int(test.number) in bare.faces) or _could_be_a_face(test, right, bare):
            why = "this compares the total. Other dice tools count the dice that match."
            test.doubt(why, test.total | _counts(test, test.left, right))
    elif test.strict and (target := _constant(right)) is not None and target in bare.faces:
        beyond = target + (1 if sign == ">" else -1)
        offers = {
            f"{test.left}{test.inclusive}{beyond}": f"leave out the {target}",
            f"{test.left}{test.inclusive}{target}": f"include the {target}, as in Roll20",
        }
        test.doubt(f"{sign}{target} leaves out the {target}. Roll20 includes it.", offers)


def _refuse(test: _Comparison) -> None:
    face = int(test.number)
    offers = {f"({test.left}){test.sign}{face}": "compare the total"}
    for value in {">": (face + 1, face), "<": (face - 1, face)}.get(test.sign, (face,)):
        offers[f"{test.left}cs{test.inclusive}{value}"] = "count the dice that match"
    why = "this could compare the total, or count the dice that match."
    raise test.source.choose(test.start, test.start + len(test.left + test.sign + test.right), why, offers)


def _range(term: Term) -> tuple[float, float] | None:
    try:
        return cost_of(term.node, 1).span
    except InputError:  # it is refused when it is rolled
        return None


def _constant(term: Term) -> int | None:
    span = _range(term)
    return int(span[0]) if span and span[0] == span[1] else None


def _could_be_a_face(test: _Comparison, right: Term, bare: Bare) -> bool:
    """Whether the right side looks like a target for each die. In brackets, it may overlap the faces."""
    if not (span := _range(right)):
        return False
    ends = [sum(span) / 2] if test.right.startswith("(") else span
    return all(bare.faces[0] <= end <= bare.faces[-1] for end in ends)


def _counts(test: _Comparison, dice: str, right: Term, bonus: int = 0) -> dict[str, str]:
    """The rewrites that count ``dice``, each with ``bonus`` added."""
    if test.number:
        target, rest = int(test.number), test.right[len(test.number) :]
    elif (constant := _constant(right)) is not None:
        target, rest = constant, ""
    else:
        each = f"{test.right}{-bonus:+}" if bonus else test.right
        offers = {f"count({dice}{test.sign}{each})": "count those that match, with the target rolled once"}
        if test.strict:
            offers[f"count({dice}{test.inclusive}{each})"] = "the same, including the target"
        return offers
    then = f", then {rest}" if rest else ""
    offers = {f"{dice}cs{test.inclusive}{target - bonus}{rest}": f"count those that match{then}, as in Roll20"}
    if test.strict:
        beyond = target - bonus + (1 if test.sign == ">" else -1)
        offers[f"{dice}cs{test.inclusive}{beyond}{rest}"] = f"the same, leaving out the {target}"
    return offers


def _check_group(test: _Comparison, bare: Bare, right: Term) -> None:
    if bare.several:
        why = "this compares the total. Roll20 counts the subtotals that match."
        test.doubt(why, test.total | _counts(test, test.left, right))
        return
    if len(bare.members) == 1:
        inside = test.left[test.left.index("{") + 1 : -1]
        test_of_inside = test._replace(left=inside)
        if counted := _dice_of_group(inside, bare.members[0]):
            why = "this compares the total. Roll20 counts the dice in braces, with the arithmetic done on each."
            test.doubt(why, test_of_inside.total | _counts(test, counted[0], right, counted[1]))
            return
    if test.strict:
        offers = test.total | {f"({test.left}){test.inclusive}{test.right}": "include the target, as in Roll20"}
        test.doubt(f"{test.sign} leaves out the target. Roll20 includes it.", offers)


def _dice_of_group(inside: str, member: Term) -> tuple[str, int] | None:
    """What Roll20 counts in a group of one, and the bonus to each. None unless it holds one lot of several dice."""
    if len(member.dice) != 1:
        return None
    text, bare = member.dice[0]
    if not bare or not bare.several:
        return None
    before, _, after = inside.partition(text)
    if re.fullmatch(r"([-+]?\d+([-+]\d+)*\+)?", before) and re.fullmatch(r"([-+]\d+)*", after):
        return text, sum(map(int, re.findall(r"[-+]?\d+", before + after)))
    plain = re.fullmatch(r"(\d+)([dw]\d+)", text)
    if plain and int(plain[1]) <= _MOST_DICE_WRITTEN_OUT:
        return "{" + ",".join([before + plain[2] + after] * int(plain[1])) + "}", 0
    return None
