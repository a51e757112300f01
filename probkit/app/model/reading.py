"""What a text says: a study, or its mistakes, each with the place where it stands."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from probkit.base import limits
from probkit.base.errors import COLON, InputError, Message, at_a_glance, gathered_warnings
from probkit.base.readers import fold
from probkit.study.editing import position_of
from probkit.study.files import SPLIT_THE_STUDY, read_text
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.syntax import parsed, value_in
from probkit.tables.studies import target_problems

Path = tuple[str | int, ...]
Games = Sequence[Declaration]  # those declared in Python, which the text cannot hold
_MOST_MISTAKES = 30


class Mistake(NamedTuple):
    message: str
    path: Path
    line: int
    brief: str  # the message without its place
    warning: bool = False


@dataclass(frozen=True)
class Source:
    """A valid text. Two that differ only in comments and layout are equal, so their figures are worked out once."""

    meaning: str
    text: str = field(compare=False)


@dataclass(frozen=True)
class CheckedText:
    """A study's text, with as much as could be read from it."""

    text: str
    data: dict[str, Any] | None  # None unless the text is TOML
    study: Study | None  # None unless it is a valid study
    mistakes: list[Mistake]

    @functools.cached_property
    def source(self) -> Source:
        return Source(hashlib.sha256(ascii(self.data).encode()).hexdigest(), self.text)

    def placed(self, problems: Sequence[str]) -> list[Mistake]:
        """Of problems that showed only when the dice were rolled, those that name a place in this text."""
        mistakes = (_placed(problem, self.text, self.data) for problem in problems[:_MOST_MISTAKES])
        return [mistake for mistake in mistakes if mistake.path]


def study_in(text: str, games: Games) -> Study:
    """It gives no warnings: the page shows those beside the text."""
    checked = read(text, games)
    if checked.study is None:
        raise InputError(*(mistake.message for mistake in checked.mistakes if not mistake.warning))
    return checked.study


def read(text: str, games: Games = ()) -> CheckedText:
    """Recent texts are not read again, so the result is shared and must not be changed."""
    return _read(text, tuple(games))


@functools.lru_cache(maxsize=6)
def _read(text: str, games: Games) -> CheckedText:
    data = None
    study = None
    problems = tuple[str, ...]()
    with gathered_warnings(pass_on=False) as warned, at_a_glance():
        try:
            limits.FILE_BYTES.check(len(text.encode(errors="replace")), SPLIT_THE_STUDY)
            data = parsed(text)
            study = read_text(text, target_problems, list(games))
        except InputError as error:
            problems = error.problems
    mistakes = [_placed(problem, text, data) for problem in problems[:_MOST_MISTAKES]]
    mistakes += [_placed(warning, text, data)._replace(warning=True) for warning in warned[:_MOST_MISTAKES]]
    return CheckedText(text, data, study, mistakes)


def _placed(problem: str, text: str, data: dict[str, Any] | None) -> Mistake:
    message = Message(problem)
    if data is None:
        last = text.rstrip().count("\n") + 1
        line = message.pieces[0].line or last
        return Mistake(message, (), min(line, last), message)
    starts = [(), *((fold(key),) for key in data)]  # a warning names a record without its game
    for start in starts:
        path, brief = _followed(message, data, start)
        if path != start:
            return Mistake(message, path, position_of(text, path).line, brief)
    return Mistake(message, (), 1, message)


def _followed(message: Message, data: dict[str, Any], path: Path) -> tuple[Path, Message]:
    """How far its places lead through the data, and the message without the first ones, which say nothing more."""
    pieces = message.pieces
    dropped = 0
    for position, piece in enumerate(pieces):
        for key in piece.keys:
            step = _step_to(key, value_in(data, path))
            if step is None:
                return path, Message(*pieces[dropped:])
            path += (step,)
        is_a_place = piece.keys and pieces[position + 1 : position + 2] == (COLON,)
        if is_a_place and position == dropped:
            dropped += 2
    return path, Message(*pieces[dropped:])


def _step_to(key: str | int, holder: object) -> str | int | None:
    """The key or the position that leads on from ``holder``, if it has one."""
    if isinstance(key, str) and isinstance(holder, list):
        names = [value_in(record, ("name",)) for record in holder]
        return next((at for at, name in enumerate(names) if name is not None and fold(name) == fold(key)), None)
    if value_in(holder, (key,)) is None:
        return None
    return key if isinstance(key, int) else fold(key)
