"""The text of an expression, a place in it, and the words that it may not use as names."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.base.readers import fold, tidy

KEYWORDS = ("if", "then", "else", "and", "or", "not", "true", "false")
# Functions that came later, such as explode, are not listed: a study may use their names already.
RESERVED_FUNCTIONS = (
    *("min", "max", "abs", "floor", "ceil", "round", "repeat", "pool", "total", "only", "count", "highest", "lowest"),
    *("matched", "largest_set", "set_face", "sets", "straight", "cancel", "beats", "draw"),
)
MODIFIER_LETTERS = r"(?:[kd][hl]\d*|[kd]\d+|xo?\d*|r[or]?\d*|m(?:in|ax)\d+|cs\d*(?:d?f\d*)?)"
ODD_DIGIT = "\ufffd"  # stands for ² and the like, which are no 2
_DICE_WORD = re.compile(rf"[dw](?:\d+|f){MODIFIER_LETTERS}*+")
_SIGNS = {"×": "*", "·": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!=", "\n": "\n"}
_SIGNS |= dict.fromkeys("“”„", '"') | dict.fromkeys("‘’‚", "'")

_CHAT_COMMAND = re.compile(
    r"^(\s*(?:\[\[)?\s*)([/!](?:(?:gm|b|blind|self|public)?roll|(?:g|gm|b|s|p)?r))(?![a-ce-vx-z])", re.I
)
_CHAT_COMMENT = re.compile(r"#[^\]\n]*")
_ANYDICE_OUTPUT = re.compile(r"^\s*output\s+(?![\s=])", re.I)
_ANYDICE_NAME = re.compile(r'named\s*"[^"]*"\s*$', re.I)
# A label ends a term. Square brackets anywhere else hold an AnyDice function, and must not be passed over.
_LABEL = re.compile(
    r"(?P<after>[^\s\[(,{*+<>=dw-])\s*(?P<label>\[[^\[\]]*\])(?=\s*(?P<next>[-+*×·−,)}\]<>=≥≤]|$))", re.I
)


@dataclass(frozen=True, eq=False)
class Text:
    typed: str
    plain: str  # in lower case, with look-alike characters replaced
    columns: Sequence[int]  # where each of its letters was typed
    is_notation: bool = False  # then ``plain`` has no spaces or line breaks

    @property
    def is_anydice(self) -> bool:
        return _ANYDICE_OUTPUT.match(self.typed) is not None and not self.plain.lstrip().startswith("output")

    def typed_at(self, position: int) -> int:
        return self.columns[position] if position < len(self.columns) else len(self.typed)

    def without_spaces(self) -> "Text":
        kept = [position for position, letter in enumerate(self.plain) if not letter.isspace()]
        return Text(self.typed, "".join(self.plain.split()), [self.columns[position] for position in kept], True)


class Place(NamedTuple):
    text: Text
    start: int
    end: int

    @property
    def typed_span(self) -> tuple[int, int]:
        first = self.text.typed_at(self.start)
        return first, self.text.typed_at(self.end - 1) + 1 if self.end > self.start else first

    @property
    def typed(self) -> str:
        return self.text.typed[slice(*self.typed_span)]

    def to(self, last: "Place") -> "Place":
        return self._replace(end=last.end)

    def just_after(self) -> "Place":
        return self._replace(start=self.end)

    def message(self, what: str) -> str:
        """``what``, between the line and column and a pointer to them."""
        typed = self.text.typed
        at = self.text.typed_at(self.start)
        line_start = typed.rfind("\n", 0, at) + 1
        first = max(line_start, at - 50)
        excerpt = typed[first : at + 25].partition("\n")[0]
        line = "".join(letter if letter.isprintable() else " " for letter in excerpt)
        width = sum(unicodedata.category(letter) != "Mn" for letter in typed[first:at])
        where = f"column {at - line_start + 1}"
        if "\n" in typed:
            line_number = typed.count("\n", 0, at) + 1
            where = f"line {line_number}, {where}"
        return f"{where}: {what}\n    {line}\n    {' ' * width}^"

    def error(self, what: str) -> InputError:
        return InputError(self.message(what))


def read_text(typed: str, pasted: bool = False) -> Text:
    """Text that may have been ``pasted`` from another tool loses that tool's wrapping."""
    depths = itertools.accumulate((letter in "({[") - (letter in ")}]") for letter in _code_of(typed[:100_000]))
    limits.NESTING.check(max(depths, default=0), "Use fewer brackets.")
    limits.CHARACTERS.check(len(typed), "Write 20d6 rather than d6+d6+…, or name what repeats, as in attack(ac) = ….")
    pieces = list(map(_plain, _unwrapped(typed) if pasted else typed))
    columns = [column for column, piece in enumerate(pieces) for _ in piece]
    return Text(typed, "".join(pieces), columns)


def _code_of(typed: str) -> str:
    return re.sub(r'"[^"\n]*"|#.*', "", typed)


@functools.lru_cache(maxsize=1024)
def _plain(letter: str) -> str:
    if letter in _SIGNS:
        return _SIGNS[letter]
    if letter.isspace():
        return " "
    if letter.isdecimal():
        return str(int(letter))
    plain = tidy(letter).lower()
    return ODD_DIGIT if any(part.isdigit() for part in plain) else plain


def _unwrapped(text: str) -> str:
    """The dice without a chat command, inline brackets or labels, each letter in the column where it was typed."""
    if _ANYDICE_OUTPUT.match(text):
        text = _ANYDICE_NAME.sub(_blank, _ANYDICE_OUTPUT.sub(_blank, text))
    command = _CHAT_COMMAND.match(text)
    if command:
        text = command[1] + " " * len(command[2]) + _CHAT_COMMENT.sub(_blank, text[command.end() :])
    if "[" not in text:
        return text
    text = _LABEL.sub(_without_label, text)
    whole = re.fullmatch(r"(\s*)\[\[([^\[\]]*)\]\](\s*)", text)
    if whole:
        return f"{whole[1]}  {whole[2]}  {whole[3]}"
    if text.count("[") == 2 * text.count("[[") and text.count("]") == 2 * text.count("]]"):
        return text.replace("[[", "( ").replace("]]", " )")
    return text


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _without_label(found: re.Match[str]) -> str:
    compared = found["next"] in tuple("<>=≥≤")
    would_become_a_condition = compared and not re.match(r"[\d)}]", found["after"])  # as in d6![fire]>=5
    has_a_word = re.search(r"[^\W\d_dw]", found["label"], re.I)
    if would_become_a_condition or not has_a_word:
        return found[0]
    return found["after"].ljust(len(found[0]))


def in_word(letter: str) -> bool:
    return letter.isalnum() or letter == "_" or unicodedata.category(letter).startswith("M")


def words_in(text: str) -> set[str]:
    """Every name, field and number in a formula, folded. The formula need not be valid."""
    return {fold("".join(letters)) for is_word, letters in itertools.groupby(text, in_word) if is_word}


def reads_as_dice(word: str) -> bool:
    return _DICE_WORD.fullmatch(word) is not None


def name_problem(name: str) -> str:
    """Why a word cannot be a name in a formula, or nothing if it can."""
    word = fold(name)
    if not word or word[0].isdigit() or not all(map(in_word, tidy(name))):
        return f"{shown(name)} cannot be a name in a formula. Use letters, digits and _, and begin with a letter."
    if word in KEYWORDS or word in RESERVED_FUNCTIONS:
        kind = "keyword" if word in KEYWORDS else "function"
        return f"{shown(name)} is a {kind}, so it cannot be a name. Choose another, such as my_{word}."
    if reads_as_dice(word):
        return f"{shown(name)} reads as dice, so it cannot be a name. Choose another, such as my_{word}."
    return ""
