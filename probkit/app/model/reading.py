"""What a text says: a study, or its mistakes, each with the place where it stands."""

import functools
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, at_a_glance, gathered_warnings, shown
from probkit.base.readers import fold
from probkit.study.editing import position_of
from probkit.study.files import SPLIT_THE_STUDY, read_text
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.syntax import parsed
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
    return read_text(text, target_problems, list(games))


def read(text: str, games: Games = ()) -> CheckedText:
    data = None
    study = None
    problems = tuple[str, ...]()
    with gathered_warnings(pass_on=False) as warned, at_a_glance():
        try:
            limits.FILE_BYTES.check(len(text.encode(errors="replace")), SPLIT_THE_STUDY)
            data = parsed(text)
            study = study_in(text, games)
        except InputError as error:
            problems = error.problems
    mistakes = [_placed(problem, text, data) for problem in problems[:_MOST_MISTAKES]]
    mistakes += [_placed(warning, text, data)._replace(warning=True) for warning in warned[:_MOST_MISTAKES]]
    return CheckedText(text, data, study, mistakes)


def _placed(message: str, text: str, data: dict[str, Any] | None) -> Mistake:
    if data is None:
        named = re.match(r"line (\d+)", message)
        last = text.rstrip().count("\n") + 1
        return Mistake(message, (), min(int(named[1]), last) if named else last, message)
    path, brief = _follow(message, data)
    if not path:  # a warning names a record without its game
        inside = ((key, *_follow(message, value)) for key, value in data.items())
        path, brief = next((((fold(key), *found), rest) for key, found, rest in inside if found), ((), message))
    try:
        line = position_of(text, path).line
    except InputError:
        line = 1
    return Mistake(message, path, line, brief)


def _follow(message: str, value: object) -> tuple[Path, str]:
    """Follow the places that lead a message, as in ``GAME: scene 'Gate': step 2: KEY: …``, down through the data."""
    if not isinstance(value, dict):
        return (), message
    head, colon, rest = message.partition(": ")
    for key, item in value.items():
        if colon and fold(head) == fold(key):
            path, brief = _follow(rest, item)
            return (fold(key), *path), brief
        if colon and fold(head.partition(" (")[0]) == fold(key):  # one row of a table, as in "attack (bonus=2)"
            return (fold(key), *_follow(rest, item)[0]), message
    for key, item in value.items():
        for step, place in _places(fold(key), item):
            found = re.match(rf"{re.escape(place)}(: | )", message)
            if found:
                path, brief = _follow(message[found.end() :], item[step])
                step = step if isinstance(step, int) else fold(step)
                return (fold(key), step, *path), brief if found[1] == ": " else message
    for key in value:
        if re.match(rf"unknown \w+ {re.escape(shown(key))}|{re.escape(fold(key))} (belongs|is given|has no)", message):
            return (fold(key),), message
    return (), message


def _places(key: str, items: object) -> Iterator[tuple[Any, str]]:
    """Each way in which a message may name an entry of the list or table ``key``, with that entry's position or key."""
    what = key.removesuffix("s")
    if isinstance(items, dict):
        yield from ((name, f"{what} {shown(name)}") for name in items)
    for position, item in enumerate(items if isinstance(items, list) else ()):
        if isinstance(item, dict):
            yield position, f"{what} {position + 1}"
            names = (" ".join(str(name).split()) for label, name in item.items() if fold(label) == "name")
            yield from ((position, f"{what} {shown(name)}") for name in names)
