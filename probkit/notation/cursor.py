"""The parser's place in its text, and what to say where it cannot go on."""

import functools
import re

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.notation.text import ODD_DIGIT, Place, Text, in_word

_SPACES = re.compile(r" *(?:#.*)?")
_BLANK = re.compile(r"(?:[ \n]|#.*)*")
_compiled = functools.cache(re.compile)

# The first pattern that matches the unread text gives the hint.
_HINTS = {
    ODD_DIGIT: "Write this number with plain digits.",
    r"[/!][a-ce-vx-z]": "Of the chat commands, only a roll such as /r or !roll is read, at the very start.",
    r"do\b": "A loop is a line of its own: for shot in 1..3 do hits = hits + 1.",
    r"in *[(\[] *[\"']": 'Test each word, as in kind == "undead" or kind == "giant".',
    r"\.\.|in\b": "A range is tested as in x >= 7 and x <= 9.",
    r"[.,]\d": "Only whole numbers are allowed. For a half, write floor(x / 2).",
    r",": "To choose among several rolls, write {d8, d6}kh1.",
    r"[dw][\d%({]": "A number of dice that is not a plain number goes in brackets, as in (n)d6.",
    r"[dw]?\[": (
        "A label such as [fire] stands at the end of a term, and other brackets are round. "
        "For AnyDice's [highest 3 of 4d6] write 4d6kh3, and for [explode d6] write d6!."
    ),
    r"cf": (
        "In Roll20 and rpg-dice-roller, cf and cs only mark fumbles and criticals: leave them out. "
        "To count low dice, as cf does in Foundry, write cs<=1; to subtract them from successes, cs>=8f1."
    ),
    r"df[<>=\d]": "Failures are subtracted from a count of successes, as in cs>=8df=1.",
    r"f[<>=\d]": "Failures follow a count of successes, as in cs>=8f1.",
    r"[dw]\b": "A die needs its number of sides, as in d6, and a drop its count, as in dl1.",
    r"(k[hl]?|d[hl]|[hl])(\d|\b)": (
        "A keep stands straight after its dice, as in 4d6kh3, 2d20kl1 or 4d6dl1. "
        "To keep some dice of a pool, write highest(pool, 3) or lowest(pool, 3)."
    ),
    r"cs[<>=\d]": "To count some dice of a pool, write count(pool >= 5).",
    r"(i?e|t|m[ia])\d": "That is a chat bot's spelling. Write ! to explode, cs>=7 to count, and min2 or max5 to clamp.",
    r"i?e\b": "Exploding dice are written d6!.",
    r"\(|x\b|x[\ddw]": "Write * to multiply.",
    r"&": "Write and.",
    r"\|": "Write or.",
    r"[?:]|elif\b": "A choice is written: if a then b else if c then d else e.",
    r"[<>=]|!=": "A comparison has two sides. Join two of them with and, as in 3 <= x and x <= 5.",
    r"!": "An explosion stands straight after its dice, as in 2d6! or d(sides)!. For 'not', write not.",
    r"[\"']": "Words go between a pair of double quotes on one line.",
    r"[^\W\d]\w*\(\)": "To roll it several times, write repeat(3, …).",
    r"\d": "Put an operator between the two, or ; to begin another line.",
}


def hint_for(unread: str) -> str:
    return next((hint for pattern, hint in _HINTS.items() if re.match(pattern, unread)), "")


class Cursor:
    """Spaces and comments are passed over, and with ``over_lines`` line breaks too."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.at = 0

    def place(self, start: int) -> Place:
        return Place(self.text, start, self.at)

    def next_at(self, over_lines: bool = False) -> int:
        """Where the next thing begins."""
        if self.text.is_notation:
            return self.at
        found = (_BLANK if over_lines else _SPACES).match(self.text.plain, self.at)
        return found.end() if found else self.at

    def skip(self, over_lines: bool = False) -> int:
        self.at = self.next_at(over_lines)
        return self.at

    def sees(self, pattern: str, over_lines: bool = False) -> re.Match[str] | None:
        return _compiled(pattern).match(self.text.plain, self.next_at(over_lines))

    def take(self, pattern: str, over_lines: bool = False) -> str:
        """Move over the pattern and return it, or else stay."""
        found = self.sees(pattern, over_lines)
        if not found:
            return ""
        self.at = found.end()
        return found[0]

    def word(self, over_lines: bool = False) -> str:
        """The word that comes next, if one does."""
        start = end = self.next_at(over_lines)
        while end < len(self.text.plain) and in_word(self.text.plain[end]):
            end += 1
        return self.text.plain[start:end]

    def take_word(self, word: str) -> bool:
        found = self.word(over_lines=True) == word
        if found:
            self.at = self.next_at(over_lines=True) + len(word)
        return found

    def number(self) -> int:
        digits = self.take(r"-? *\d+").replace(" ", "")
        limits.VALUE.check(abs(float(digits)), "Use smaller numbers.")
        return int(digits)

    def expect(self, pattern: str, what: str) -> None:
        if not self.take(pattern, over_lines=True):
            raise self.stuck(what, over_lines=True)

    def stuck(self, expected: str, over_lines: bool = False) -> InputError:
        at = self.next_at(over_lines)
        unread = self.text.plain[at:]
        if not unread.strip():
            return self.place(self.at).error(f"the expression ends too soon. Expected {expected}.")
        place = Place(self.text, at, at + max(len(self.word(over_lines)), 1))
        found = "the line ends too soon" if unread[0] == "\n" else f"cannot read {shown(place.typed)} here"
        return place.error(f"{found}. Expected {expected}. {hint_for(unread)}".strip())
