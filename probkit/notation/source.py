"""The text of an expression, and errors that point into it."""

import itertools
import re
from dataclasses import dataclass, field

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.base.readers import tidy
from probkit.notation.pasted import is_anydice, unwrapped

_SIGNS = {"×": "*", "·": "*", "≥": ">=", "≤": "<=", "≠": "!="}


class Ambiguity(Exception):
    """Text that has several meanings. ``offers`` maps each rewritten expression to its meaning."""

    def __init__(self, why: InputError, offers: dict[str, str]) -> None:
        super().__init__(why, offers)
        self.why, self.offers = why, offers


@dataclass(frozen=True)
class Source:
    typed: str
    text: str  # in lower case, without spaces
    columns: tuple[int, ...]  # where each of its letters was typed
    doubts: list[Ambiguity] = field(default_factory=list)  # found while reading, and warned of afterwards

    def error(self, position: int, message: str) -> InputError:
        column = self.columns[position] if position < len(self.columns) else len(self.typed)
        start = max(0, column - 50)
        line = "".join(letter if letter.isprintable() else " " for letter in self.typed[start : column + 25])
        return InputError(f"column {column + 1}: {message}\n    {line}\n    {' ' * (column - start)}^")

    def rewritten(self, start: int, end: int, replacement: str) -> str:
        return self.text[:start] + replacement + self.text[end:]

    def choose(self, start: int, end: int, why: str, offers: dict[str, str]) -> Ambiguity:
        """Refuse a stretch of text that has several meanings. ``offers`` maps each rewrite of it to its meaning."""
        rewrites = {self.rewritten(start, end, offer): meaning for offer, meaning in offers.items()}
        return Ambiguity(self.error(start, why), rewrites)

    def doubt(self, start: int, end: int, why: str, offers: dict[str, str]) -> None:
        """Note a stretch that is read, but means something else in another tool. The first offer is our reading."""
        self.doubts.append(self.choose(start, end, why, offers))

    def end_of(self, start: int) -> int:
        """Where the arithmetic that begins at ``start`` ends: at a comma, a closing bracket or the end."""
        depth = 0
        for position, letter in enumerate(self.text[start:], start):
            if depth == 0 and letter in ",)}":
                return position
            depth += (letter in "({") - (letter in ")}")
        return len(self.text)


def read_source(typed: str) -> Source:
    depths = itertools.accumulate((letter in "({[") - (letter in ")}]") for letter in typed[:100_000])
    limits.NESTING.check(max(depths, default=0), "Use fewer brackets.")
    limits.CHARACTERS.check(len(typed), "Write 20d6 rather than d6+d6+….")
    letters = [
        (column, plain)
        for column, letter in enumerate(unwrapped(typed))
        for plain in _SIGNS.get(letter) or tidy(letter).lower()
    ]
    source = Source(typed, "".join(letter for _, letter in letters), tuple(column for column, _ in letters))
    if not letters:
        raise InputError("the expression is empty. Write dice, such as 2d6+3.")
    for position, ((before, first), (after, second)) in enumerate(itertools.pairwise([(0, ""), *letters])):
        if second.isdigit() and not typed[after].isdecimal():
            raise source.error(position, "write this number with plain digits.")
        if first.isdigit() and second.isdigit() and after > before + 1:
            raise source.error(position, "two numbers stand side by side. Join them, or put + between them.")
    for number in re.finditer(r"\d+", source.text):
        limits.VALUE.check(int(number[0]), "Use smaller numbers.")
    if is_anydice(typed):
        _check_anydice(source)
    return source


def _check_anydice(source: Source) -> None:
    """Refuse the forms that would be read, but not as AnyDice reads them."""
    if nested := re.search(r"d(?:\d+|\{[^{}]*\})(d\d)", source.text):
        message = "AnyDice rolls that many dice here, and probkit drops dice. To drop the lowest, write dl1."
        raise source.error(nested.start(1), message)
    if sequence := re.search(r"(?<!d)\{", source.text):
        raise source.error(sequence.start(), "for a die with these faces, write d{1,2,3}.")
