"""Refusals and warnings for text with several readings, each with rewrites that leave no doubt."""

import inspect
import warnings
from collections.abc import Callable, Sequence

from probkit.base.errors import InputError, ProbkitWarning
from probkit.notation.source import Ambiguity

# Reads an expression and gives its doubts. It raises an Ambiguity or an InputError for one that is refused.
Doubts = Callable[[str], Sequence[Ambiguity]]

# Each rewrite is read again, so a long expression full of doubts has only its first few settled.
_MOST_FURTHER_REFUSALS = 3
_MOST_FURTHER_DOUBTS = 12
_MOST_WARNINGS = 3
_WIDEST_COLUMN = 40


def refusal(ambiguity: Ambiguity, doubts_of: Doubts) -> InputError:
    """The error that lists the offers. Those that would be refused in turn are settled too, or left out."""
    waiting, offers, dead_ends = list(ambiguity.offers.items()), dict[str, str](), []
    spare = _MOST_FURTHER_REFUSALS
    while waiting:
        text, meaning = waiting.pop(0)
        try:
            if doubts := doubts_of(text):
                raise doubts[0]
        except Ambiguity as further:
            if (spare := spare - 1) >= 0:
                waiting[:0] = [(rewrite, f"{meaning}; {more}") for rewrite, more in further.offers.items()]
                continue
        except InputError as error:
            dead_ends.append(f"{ambiguity.why}\n  Nor can it be written {text}: {error}")
            continue
        offers.setdefault(text, meaning)
    if not offers:
        return InputError(dead_ends[0])
    return InputError(f"{ambiguity.why}\n  Write instead:{_lines(offers)}")


def warn_of(doubts: Sequence[Ambiguity], doubts_of: Doubts) -> None:
    for doubt in doubts[:_MOST_WARNINGS]:
        offers = dict[str, str]()
        for text, meaning in doubt.offers.items():
            offers.setdefault(_quiet(text, doubts_of), meaning if offers else f"{meaning}, as probkit has done")
        _warn_every_time(f"{doubt.why}\n  To say which you mean, write:{_lines(offers)}")


def _quiet(text: str, doubts_of: Doubts) -> str:
    """The same roll, with each doubt that remains settled the way that probkit reads it."""
    for _ in range(_MOST_FURTHER_DOUBTS):
        try:
            doubts = doubts_of(text)
        except (Ambiguity, InputError):
            break
        if not doubts:
            break
        text = next(iter(doubts[0].offers))
    return text


def _lines(offers: dict[str, str]) -> str:
    width = min(max(map(len, offers)), _WIDEST_COLUMN)
    return "".join(f"\n    {text:{width}}    {meaning}" for text, meaning in offers.items())


def _warn_every_time(message: str) -> None:
    """Warn at the caller's own line. With no registry, Python does not hide a repeat when a cell is run again."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "probkit":
        frame = frame.f_back
    file, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("probkit", 0)
    warnings.warn_explicit(message, ProbkitWarning, file, line)
