"""What to say about text that the grammar cannot read."""

import re

from lark.exceptions import UnexpectedInput

from probkit.base.errors import InputError, shown
from probkit.notation.source import Source

_EXPECTED = {
    "DICE": "dice such as 2d6",
    "NUMBER": "a number",
    "FACES": "faces such as 1,1,2 or 0..9",
    "KEEP": "a modifier such as kh1, ! or ro1",
    "STAR": "+, - or *",
    "COMMA": "a comma",
    "RPAR": "a closing )",
    "RBRACE": "a closing }",
}
# The first pattern that matches the unread text gives the hint, with its groups filled in.
_HINTS = {
    r"/[a-ce-vx-z]": "Of the chat commands, only a roll such as /r or /roll is read, at the very start.",
    r"[÷/]": "Say how a division rounds, as in floor(8d6 / 2).",
    r"[.,]\d": "Only whole numbers are allowed.",
    r"x[\d(dw]|\(": "Write * to multiply.",
    r"cf": (
        "In Roll20, cf and cs only mark fumbles and criticals: leave them out. "
        "To count low dice, as cf does in Foundry, write cs<=1; to subtract them from successes, cs>=8f1."
    ),
    r"df[<>=\d]": "Failures are subtracted from a count of successes, as in cs>=8df=1.",
    r"[dw]?\[": (
        "A label such as [fire] stands at the end of a term. "
        "For AnyDice's [highest 3 of 4d6] write 4d6kh3, and for [explode d6] write d6!."
    ),
    r"[dw](?![\d%f{])": "A die needs its number of sides, as in d6, and a drop its count, as in dl1.",
    r"k": "A keep is written kh, kl or k3, straight after the dice.",
    r"[dw][\d%f{]": "The number of dice is a plain number, as in 3d6.",
    r"i?e(\d+)(?=[kd])": (
        r"To explode on \1 or more before a keep, write !!>=\1, or !!o>=\1 to explode once only. "
        "Each die then adds up its extra rolls; chat bots keep them as separate dice."
    ),
    r"i?e(\d+)": r"To explode on \1 or more, write !>=\1, or !o>=\1 to explode once only.",
    r"i?e": "Exploding dice are written d6!.",
    r"t(\d+)f(\d+)": r"To count the dice that show \1 or more, less those that show \2 or less, write cs>=\1f<=\2.",
    r"t(\d+)": r"To count the dice that show \1 or more, write cs>=\1.",
    r"[hl]": "To keep the highest or lowest dice write kh1 or kl1, and to drop them dh1 or dl1.",
    r"f": "Failures follow a count of successes, as in cs>=8f1.",
}


def syntax_error(source: Source, error: UnexpectedInput) -> InputError:
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    position = len(source.text) if at_end else error.pos_in_stream or 0
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    expected = [words for name, words in _EXPECTED.items() if name in accepted] or ["the end"]
    found = "the expression ends too soon" if at_end else f"cannot read {shown(source.text[position])} here"
    return source.error(position, f"{found}. Expected {', or '.join(expected)}.{_hint(source.text[position:])}")


def _hint(unread: str) -> str:
    for pattern, hint in _HINTS.items():
        if found := re.match(pattern, unread):
            return f" {found.expand(hint)}"
    return ""
