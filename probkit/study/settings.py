"""Settings of a game. A *ruling* settles a point that the rule text leaves open; a *house rule* changes the text."""

import numbers
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from probkit.base.errors import InputError, located, shown, unknown
from probkit.base.readers import Reader, flag, fold, keyword, list_of, number, text, whole
from probkit.base.records import Entry, Record, entry, read_entries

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


def plain_setting(name: str, default: object) -> Setting:
    """A designer's setting, which takes any value of the same kind as its default."""
    read = _reader_like(default)
    return Setting(name, read(default), (), read)


def plain_ruling(name: str, readings: object) -> Setting:
    """A designer's ruling. One of words takes only those words."""
    if not isinstance(readings, list | tuple | range) or len(readings) < 2:
        raise InputError(f'list two or more readings, the default first, as in ["win", "lose"]; not {shown(readings)}.')
    words = [reading for reading in readings if isinstance(reading, str)]
    read = keyword("value", *words) if words else _reader_like(readings[0])
    values = tuple(map(read, readings))
    return Setting(name, values[0], values, read)


def _reader_like(default: object) -> Reader[Any]:
    if isinstance(default, bool):
        return flag
    if isinstance(default, numbers.Real):
        return whole() if isinstance(default, numbers.Integral) else number
    if isinstance(default, list | tuple) and default:
        return list_of(_reader_like(default[0]), len(default), typed(default))
    if isinstance(default, str):
        return text
    raise InputError(
        f"a setting is a number, true or false, a word or a list; not {shown(default)}. "
        'Give dice as text, such as "d8", and pass that to d(...).'
    )


class Values:
    """Frozen values by name, as attributes: a designer's rules, and the section of a study that holds them."""

    def __init__(self, values: Mapping[str, object]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(unknown("setting", name, vars(self)))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"rules cannot be changed in place. Give rules={{{name!r}: {value!r}}} to a table or tool."
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Values) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).items()))

    def __repr__(self) -> str:
        return repr(vars(self))


def rules_reader(settings: Mapping[str, Setting]) -> Reader[Values]:
    known = {name: Entry(setting.read, setting.default) for name, setting in settings.items()}
    return _values_reader(known, "setting", lambda _: None)


def section_reader(game: str, read_rules: Reader[Values], **further: Entry) -> Reader[Values]:
    rules = read_rules({})
    known = {"rules": Entry(read_rules, rules), **further}
    return _values_reader(known, "key", lambda key: f"[{game}.rules]" if key in vars(rules) else None)


def _values_reader(known: Mapping[str, Entry], what: str, home_of: Callable[[str], str | None]) -> Reader[Values]:
    def read(value: object) -> Values:
        given = vars(value) if isinstance(value, Values) else value
        if not isinstance(given, Mapping):
            raise InputError(f"expected a section with keys from {', '.join(known)}; not {shown(value)}.")
        reading = read_entries(known, given.items(), what, home_of)
        if reading.problems:
            raise InputError(*reading.problems)
        return Values(reading.values)

    return read


def entry_position(current: object, key: str) -> int:
    """Which entry of a list or map is meant, from 0. A map's entries go by name or by position."""
    if not isinstance(current, tuple):
        raise InputError("this setting is a single value, so it has no entries. Leave out the part after the dot.")
    if not current:
        raise InputError(f"there is no entry {shown(key)}, and no other. Add it in the study first.")
    names = [fold(item[0]) for item in current if isinstance(item, tuple)]
    if names and not key.strip().isdecimal():
        if fold(key) not in names:
            raise InputError(unknown("entry", key, names))
        return names.index(fold(key))
    with located("the entry's position"):
        return whole(1, len(current))(key) - 1


def entry_of(current: Any, key: str) -> object:
    return current[entry_position(current, key)]


def with_entry(current: Any, key: str, value: object) -> tuple[object, ...]:
    """A list or map with one entry changed, as in ``NAME.2=9``."""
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
    return str(value).lower() if isinstance(value, bool) else str(value)


def typed_pairs(value: object) -> object:
    """The pairs in "[red:green,blue:orange]". Any other value is left as it is."""
    if isinstance(value, str) and ":" in value.replace("=", ":"):
        parts = value.replace("=", ":").strip().strip("[]{}").split(",")
        return tuple(tuple(side.strip().strip("\"'") for side in part.rsplit(":", 1)) for part in parts)
    return value
