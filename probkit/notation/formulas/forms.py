"""A formula as it was written, and the cursor that the parser moves through its text."""

import re
from typing import Any, NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.notation.formulas.text import Place, Text, in_word

TESTS = ("compare", "and", "or", "not")
_SPACES = re.compile(r" *(?:#.*)?")
_BLANK = re.compile(r"(?:[ \n]|#.*)*")


class Form(NamedTuple):
    """One piece of a formula.

    ====================  ===============================================  ===============================
    Kind                  Parts                                            Value
    ====================  ===============================================  ===============================
    number, truth                                                          the number, or true or false
    name, quoted                                                           the word, as it is compared
    dice                  the count, then the die's bracketed numbers      a ``Lot``
    group                 the members                                      its ``Keep`` list and ``Test`` list
    call                  the arguments                                    the name
    sum, product          the terms                                        the signs between them
    compare               both sides                                       the sign
    and, or, not, minus   what they work on
    if                    test, result, test, result, …, the last result
    lines, bracket        the lines
    set                   the value                                        the name
    when                  as for ``if``, of lines that set; the last one may be missing
    define                the body                                         the name, and its arguments' names
    ====================  ===============================================  ===============================
    """

    kind: str
    place: Place
    parts: tuple["Form", ...] = ()
    value: Any = None

    @property
    def is_one(self) -> bool:
        return self.kind == "number" and self.value == 1


def unbracketed(form: Form) -> Form:
    while form.kind in ("bracket", "lines") and len(form.parts) == 1:
        form = form.parts[0]
    return form


def first_in(test: Form) -> Form:
    """What a test begins with. Brackets are opened only where they hold a test."""
    while True:
        if test.kind == "bracket" and unbracketed(test).kind in TESTS:
            test = unbracketed(test)
        if test.kind not in (*TESTS, "sum", "product"):
            return test
        test = test.parts[0]


def replaced(test: Form, subject: Form, die: Form) -> Form:
    if test is subject:
        return die
    return test._replace(parts=(replaced(test.parts[0], subject, die), *test.parts[1:]))


class Cursor:
    def __init__(self, text: Text) -> None:
        self.text, self.at = text, 0

    def place(self, start: int) -> Place:
        return self.text.place(start, self.at)

    def next_at(self, over_lines: bool = False) -> int:
        """Where the next thing begins, after spaces and comments."""
        found = (_BLANK if over_lines else _SPACES).match(self.text.plain, self.at)
        return found.end() if found else self.at

    def skip(self, over_lines: bool = False) -> int:
        self.at = self.next_at(over_lines)
        return self.at

    def sees(self, pattern: str, over_lines: bool = False) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text.plain, self.next_at(over_lines))

    def take(self, pattern: str, over_lines: bool = False) -> str:
        """Move over the pattern and return it, or else stay."""
        found = self.sees(pattern, over_lines)
        if found:
            self.at = found.end()
        return found[0] if found else ""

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
        at, word = self.next_at(over_lines), self.word(over_lines)
        rest = self.text.plain[at:]
        if not rest.strip():
            return self.text.place(self.at, self.at).error(f"the formula ends too soon. Expected {expected}.")
        place = self.text.place(at, at + max(len(word), 1))
        found = "the line ends too soon" if rest[0] == "\n" else f"cannot read {shown(place.typed)} here"
        hint = next((f" {hint}" for pattern, hint in _HINTS.items() if re.match(pattern, rest)), "")
        return place.error(f"{found}. Expected {expected}.{hint}")


_HINTS = {
    r"\.\.|in\b": "A range is tested as in x >= 7 and x <= 9.",
    r"\.\d": "Only whole numbers are allowed. For a half, write floor(x / 2).",
    r"[dw][\d%({]": "A number of dice that is not a plain number goes in brackets, as in (n)d6.",
    r"(k[hl]?|d[hl])(\d|\b)": "To keep some dice of a pool, write highest(pool, 3) or lowest(pool, 3).",
    r"cs[<>=\d]": "To count some dice of a pool, write count(pool >= 5).",
    r"\(|x\b": "Write * to multiply.",
    r"&": "Write and.",
    r"\|": "Write or.",
    r"[?:]|elif\b": "A choice is written: if a then b else if c then d else e.",
    r"[<>=]|!=": "A comparison has two sides. Join two of them with and, as in 3 <= x and x <= 5.",
    r"!": "An explosion stands straight after its dice, as in 2d6! or d(sides)!. For 'not', write not.",
    r"%": "For a remainder, write a - b * (a // b).",
    r"\[": "Brackets are round, as in highest(4d6, 3).",
    r"[\"']": "Words go between a pair of double quotes on one line.",
    r"[^\W\d]\w*\(\)": "To roll it several times, write repeat(3, …).",
    r"\d": "Put an operator between the two, or ; to begin another line.",
}
