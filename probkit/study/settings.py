"""Settings of a game. A *ruling* settles a point that the rule text leaves open; a *house rule* changes the text."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from probkit.base.errors import InputError, located, unknown
from probkit.base.readers import Reader, fold, keyword, whole
from probkit.base.records import Record, entry

T = TypeVar("T")


class OutOfOrder(InputError):
    """A list whose entries are each valid, but do not rise."""


class Setting(NamedTuple):
    name: str
    default: Any
    readings: tuple[object, ...]  # the ways to read the text, the default first; none for a house rule
    read: Reader[Any]

    def kind_of(self, value: object) -> str:
        """Whether a value is a "ruling", a "house rule", or the rules "as written"."""
        if not self.readings:
            return "as written" if value == self.default else "house rule"
        return "house rule" if isinstance(value, str) and value not in self.readings else "ruling"


def ruling(read: Reader[T], default: object, *alternatives: object) -> T:
    return entry(read, default, readings=(default, *alternatives))


def word_ruling(default: str, *alternatives: str, house: tuple[str, ...] = ()) -> str:
    return ruling(keyword("value", default, *alternatives, *house), default, *alternatives)


def word_rule(default: str, *others: str) -> str:
    return entry(keyword("value", default, *others), default)


def settings_of(rules: type[Record]) -> dict[str, Setting]:
    return {
        name: Setting(name, field.default, field.metadata.get("readings", ()), field.metadata["read"])
        for name, field in rules.__dataclass_fields__.items()
    }


def entry_position(current: object, key: str) -> int:
    """Which entry of a list or map is meant, from 0. A map's entries go by name or by position."""
    if not isinstance(current, tuple):
        raise InputError("this setting is a single value, so it has no entries. Leave out the part after the dot.")
    names = [fold(item[0]) for item in current if isinstance(item, tuple)]
    if names and not key.strip().isdecimal():
        if fold(key) not in names:
            raise InputError(unknown("entry", key, names))
        return names.index(fold(key))
    with located("the entry's position"):
        return whole(1, len(current))(key) - 1


def with_entry(current: Any, key: str, value: object) -> tuple[object, ...]:
    """A list or map with one entry changed, as in ``bands.2=9``."""
    position = entry_position(current, key)
    items = list(current)
    items[position] = (items[position][0], value) if isinstance(items[position], tuple) else value
    return tuple(items)


def typed(value: object) -> str:
    """A setting's value as it is typed after ``--rule NAME=``."""
    if isinstance(value, Mapping):
        value = tuple(value.items())
    if isinstance(value, tuple | list):
        return f"[{','.join(':'.join(map(str, item)) if isinstance(item, tuple) else str(item) for item in value)}]"
    return str(value)


def typed_pairs(value: object) -> object:
    """The pairs in "[red:green,blue:orange]". Any other value is left as it is."""
    if isinstance(value, str) and ":" in value.replace("=", ":"):
        parts = value.replace("=", ":").strip().strip("[]{}").split(",")
        return tuple(tuple(side.strip().strip("\"'") for side in part.rsplit(":", 1)) for part in parts)
    return value
