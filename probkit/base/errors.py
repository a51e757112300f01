"""Errors that say what is wrong, where, and what would be right."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Self

_thorough = ContextVar("thorough", default=True)
_gathered: ContextVar[list[str] | None] = ContextVar("gathered", default=None)


class Piece(NamedTuple):
    """A stretch of a message, with what a program may want to know of it.

    ``keys`` lead through a study, onward from the piece before. A record in a list goes by its position or its name.
    """

    text: str
    keys: tuple[str | int, ...] = ()
    line: int = 0  # of a study's text, if the piece names one
    in_app: str | None = None  # what the app says instead, where the text speaks of the command line


COLON = Piece(": ")


class Message(str):
    """A text that keeps its pieces, so that nothing has to be read out of it.

    ``+``, ``placed`` and pickling keep them. An f-string or a method of ``str`` gives a plain text without them.
    """

    pieces: tuple[Piece, ...]

    def __new__(cls, *parts: str | Piece) -> Self:
        pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, Message):
                pieces += part.pieces
            elif part:
                pieces.append(part if isinstance(part, Piece) else Piece(part))
        message = super().__new__(cls, "".join(piece.text for piece in pieces))
        message.pieces = tuple(pieces)
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> "Message":
        return Message(other, self) if isinstance(other, str) else NotImplemented

    @property
    def in_app(self) -> str:
        return "".join(piece.text if piece.in_app is None else piece.in_app for piece in self.pieces)

    def has(self, part: "Message") -> bool:
        """Whether it was put together from ``part``. The same words, typed by a user, do not count."""
        return self._start_of(part) is not None

    def swapped(self, part: "Message", new: str) -> "Message":
        """With ``new`` in place of ``part``, if it has that."""
        start = self._start_of(part)
        if start is None:
            return self
        return Message(*self.pieces[:start], new, *self.pieces[start + len(part.pieces) :])

    def _start_of(self, part: "Message") -> int | None:
        size = len(part.pieces)
        return next((at for at in range(len(self.pieces)) if self.pieces[at : at + size] == part.pieces), None)


def naming(text: str, *keys: str | int) -> Message:
    """Text that speaks of what stands under these keys of a study."""
    return Message(Piece(text, keys))


def worded(text: str, *, in_app: str) -> Message:
    """Text for the command line and Python, which the app puts in another way."""
    return Message(Piece(text, in_app=in_app))


def placed(*parts: str) -> Message:
    """The parts with colons between them, the outermost place first. A plain text may be a key of the study."""
    pieces: list[str | Piece] = []
    for part in parts:
        may_be_a_key = part and not isinstance(part, Message)
        pieces += [COLON, Piece(part, keys=(part,)) if may_be_a_key else part]
    return Message(*pieces[1:])


class InputError(ValueError):
    """Bad input. ``problems`` lists each mistake with its place."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return str(message_of(self))

    def at(self, place: str) -> Self:
        """The same problems, each with ``place`` in front."""
        return type(self)(*(placed(place, problem) for problem in self.problems))


def message_of(error: InputError) -> Message:
    """The error's text with its pieces, which ``str`` leaves behind."""
    if len(error.problems) == 1:
        return Message(error.problems[0])
    return Message(f"{len(error.problems)} problems:", *("\n  - " + problem for problem in error.problems))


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
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in ("probkit", "contextlib"):
        frame = frame.f_back
    warnings.warn_explicit(str(message), ProbkitWarning, frame.f_code.co_filename, frame.f_lineno)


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
    key = [word] if isinstance(word, str) else []
    return naming(f"unknown {what} {shown(word)}. {hint(word, choices)}{offer}", *key)
