"""Text that every kind of output can hold."""

import re
from decimal import Decimal
from fractions import Fraction

# Control characters but the line break, halves of surrogate pairs, and the two code points that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a space for each character that would break a picture, a spreadsheet or a terminal."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def exact_text(number: Fraction | int) -> str:
    """All the digits, as in 1/48. ``str`` refuses a whole number with more than 4,300 of them."""
    top, bottom = (str(Decimal(int(part))) for part in (number.numerator, number.denominator))
    return top if bottom == "1" else f"{top}/{bottom}"
