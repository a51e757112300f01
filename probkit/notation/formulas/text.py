"""The text of a formula, a place in it, and the words that it may not use as names."""

import itertools
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.base.limits import Limit
from probkit.base.readers import fold, tidy

CHARACTERS = Limit(10_000, "characters in a formula")
KEYWORDS = ("if", "then", "else", "and", "or", "not", "true", "false")
FUNCTIONS = (
    *("min", "max", "abs", "floor", "ceil", "round", "repeat", "pool", "total", "only", "count", "highest", "lowest"),
    *("matched", "largest_set", "set_face", "sets", "straight", "cancel", "beats", "draw"),
)
MODIFIER_LETTERS = r"(?:[kd][hl]\d*|[kd]\d+|xo?\d*|r[or]?\d*|m(?:in|ax)\d+|cs\d*(?:d?f\d*)?)"
_DICE_WORD = re.compile(rf"[dw](?:\d+|f){MODIFIER_LETTERS}*")
_SIGNS = {"×": "*", "·": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "\n": "\n"} | dict.fromkeys("“”„'‘’‚", '"')
_SIGNS |= dict.fromkeys("'‘’‚", "'")


@dataclass(frozen=True)
class Text:
    typed: str
    plain: str  # in lower case, with look-alike characters replaced
    columns: tuple[int, ...]  # where each of its letters was typed

    def place(self, start: int, end: int) -> "Place":
        return Place(self, start, end)

    def typed_at(self, position: int) -> int:
        return self.columns[position] if position < len(self.columns) else len(self.typed)


class Place(NamedTuple):
    text: Text
    start: int
    end: int

    @property
    def typed(self) -> str:
        return " ".join(self.text.typed[self.text.typed_at(self.start) : self.text.typed_at(self.end)].split())

    def to(self, last: "Place") -> "Place":
        return self._replace(end=last.end)

    def message(self, what: str) -> str:
        """``what``, between the line and column and a pointer to them."""
        typed, at = self.text.typed, self.text.typed_at(self.start)
        line_start = typed.rfind("\n", 0, at) + 1
        first = max(line_start, at - 50)
        excerpt = typed[first : at + 25].partition("\n")[0]
        line = "".join(letter if letter.isprintable() else " " for letter in excerpt)
        width = sum(unicodedata.category(letter) != "Mn" for letter in typed[first:at])
        what, newline, more = what.partition("\n")
        where = f"column {at - line_start + 1}"
        if "\n" in typed:
            where = f"line {len(typed[:at].split(chr(10)))}, {where}"
        return f"{where}: {what}\n    {line}\n    {' ' * width}^{newline}{more}"

    def error(self, what: str) -> InputError:
        return InputError(self.message(what))


def rewrites(offers: dict[str, str]) -> str:
    """The end of a message that lists other ways to write something, each with its meaning."""
    width = max(map(len, offers))
    return "\n  Write instead:" + "".join(f"\n    {text:{width}}    {meaning}" for text, meaning in offers.items())


def read_text(typed: str) -> Text:
    CHARACTERS.check(len(typed), "Name what repeats, as in attack(ac) = ….")
    letters = [(column, plain) for column, letter in enumerate(typed) for plain in _plain(letter)]
    text = Text(typed, "".join(letter for _, letter in letters), tuple(column for column, _ in letters))
    code = re.sub(r'"[^"\n]*"|#.*', "", text.plain)
    depths = itertools.accumulate((letter in "({") - (letter in ")}") for letter in code)
    limits.NESTING.check(max(depths, default=0), "Use fewer brackets.")
    return text


def _plain(letter: str) -> str:
    if letter in _SIGNS:
        return _SIGNS[letter]
    if letter.isspace():
        return " "
    if letter.isdecimal():
        return str(int(letter))
    plain = tidy(letter).lower()
    return "?" if any(part.isdigit() for part in plain) else plain  # ² is no 2


def in_word(letter: str) -> bool:
    return letter.isalnum() or letter == "_" or unicodedata.category(letter).startswith("M")


def reads_as_dice(word: str) -> bool:
    return len(word) < 100 and _DICE_WORD.fullmatch(word) is not None


def name_problem(name: str) -> str:
    """Why a word cannot be a name in a formula, or nothing if it can."""
    word = fold(name)
    if not word or word[0].isdigit() or not all(map(in_word, tidy(name))):
        return f"{shown(name)} cannot be a name in a formula. Use letters, digits and _, and begin with a letter."
    if word in KEYWORDS or word in FUNCTIONS:
        kind = "keyword" if word in KEYWORDS else "function"
        return f"{shown(name)} is a {kind}, so it cannot be a name. Choose another, such as my_{word}."
    if reads_as_dice(word):
        return f"{shown(name)} reads as dice, so it cannot be a name. Choose another, such as my_{word}."
    return ""
