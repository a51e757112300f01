"""Errors that say what is wrong, where, and what would be right."""

import difflib
import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

_thorough = ContextVar("thorough", default=True)
_gathered: ContextVar[list[str] | None] = ContextVar("gathered", default=None)


class InputError(ValueError):
    """Bad input. ``problems`` lists each mistake with its place."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n".join([f"{len(self.problems)} problems:", *(f"  - {problem}" for problem in self.problems)])

    def at(self, place: str) -> Self:
        """The same problems, each with ``place`` in front."""
        return type(self)(*(f"{place}: {problem}" for problem in self.problems))


class LimitError(InputError):
    """Valid input that is too large to work out."""


class ProbkitWarning(UserWarning):
    """Input that is valid, but probably not what was meant."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put ``place`` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise error.at(place) from None


@contextmanager
def at_a_glance() -> Iterator[None]:
    """Inside, input that is refused anyway is not worked out in search of further mistakes: someone is typing it."""
    before = _thorough.set(False)
    try:
        yield
    finally:
        _thorough.reset(before)


def is_thorough() -> bool:
    return _thorough.get()


def warn(message: str) -> None:
    """Warn at the user's own line, and each time: Python would show a line's warning only once."""
    gathered = _gathered.get()
    if gathered is not None:
        if message not in gathered:
            gathered.append(message)
        return
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in ("probkit", "contextlib"):
        frame = frame.f_back
    file = frame.f_code.co_filename if frame else ""
    warnings.warn_explicit(message, ProbkitWarning, file, frame.f_lineno if frame else 0)


@contextmanager
def gathered_warnings(pass_on: bool = True) -> Iterator[list[str]]:
    """Yields the list of the warnings given inside, each once. Unless told not to, it gives them when it ends."""
    messages: list[str] = []
    before = _gathered.set(messages)
    try:
        yield messages
    finally:
        _gathered.reset(before)
        for message in messages if pass_on else ():
            warn(message)


def shown(value: object) -> str:
    """A user's value as it appears in a message: short, and with control characters escaped."""
    try:
        text = str(value).lower() if isinstance(value, bool) else repr(value)
    except ValueError:  # Python refuses to print a number with thousands of digits
        return "this number"
    return text if len(text) <= 70 else f"{text[:60]}…{text[-5:]}"


def listed(words: Iterable[object], most: int = 30) -> str:
    texts = [str(word) for word in words]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped word was probably meant to be."""
    folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(word).strip().casefold()[:100], folded, n=1, cutoff=0.55)
    return folded[near[0]] if near else None


def hint(word: object, choices: Iterable[str]) -> str:
    """'Did you mean …? ' with the nearest choice, or nothing where none is near."""
    near = nearest(word, choices)
    return f"Did you mean {shown(near)}? " if near else ""


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """The message for a word that is not among ``choices``."""
    choices = list(choices)
    offer = f"Choose from: {listed(choices)}." if choices else "There is none to choose from."
    return f"unknown {what} {shown(word)}. {hint(word, choices)}{offer}"
