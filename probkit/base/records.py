"""Frozen records that read their own fields, so that Python, a file and the command line share one set of checks."""

import dataclasses
import inspect
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, get_args, get_origin

from probkit.base.errors import InputError, Message, naming, nearest, shown, unknown
from probkit.base.limits import Limit
from probkit.base.readers import Reader, Takes, fold, takes, taking

T = TypeVar("T")
R = TypeVar("R", bound="Record")


class PartlyRead(InputError):
    """Problems in a value, with what could be read of it, so that checks across records can still run."""

    value: object = None


def partly(value: object, problems: Iterable[str]) -> PartlyRead:
    error = PartlyRead(*problems)
    error.value = value
    return error


class Entry(NamedTuple):
    """How one key is read. The reader of a ``placed`` one names the place of each problem itself."""

    read: Reader[Any]
    default: object = dataclasses.MISSING
    placed: bool = False


class EntriesRead(NamedTuple):
    values: dict[str, Any]  # for every entry; None where it could not be read
    stated: set[str]  # those not left at their default
    problems: list[str]


def entry(read: Reader[T], default: object = dataclasses.MISSING, **facts: object) -> T:
    """Declare a field by its reader. Without a default it must be given."""
    value = default if default is dataclasses.MISSING else read(default)
    field: T = dataclasses.field(default=value, metadata={"read": read, **facts})  # type: ignore[assignment]
    return field


class Record:
    """Subclasses declare fields with ``entry``. Construction reports all problems at once."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]
    _key = "key"

    def __init_subclass__(cls) -> None:
        adds_fields = any(isinstance(value, dataclasses.Field) for value in vars(cls).values())
        if "__dataclass_fields__" in dir(cls) and not adds_fields:
            return  # a subclass of a record keeps its fields
        dataclasses.dataclass(frozen=True, init=False)(cls)
        cls.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                inspect.Parameter(
                    name,
                    inspect.Parameter.POSITIONAL_OR_KEYWORD if name == "name" else inspect.Parameter.KEYWORD_ONLY,
                    default=inspect.Parameter.empty if field.default is dataclasses.MISSING else field.default,
                )
                for name, field in cls.__dataclass_fields__.items()
            ]
        )

    def __init__(self, /, *name: object, **given: object) -> None:
        if len(name) > ("name" in self.__dataclass_fields__):
            raise InputError(f"give each value with its keyword, from: {', '.join(entries_of(type(self)))}.")
        named = [("name", value) for value in name]
        problems = self._fill([*named, *given.items()])
        if problems:
            raise InputError(*problems)

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        made = type(self).__new__(type(self))
        problems = made._fill({**vars(self), **changes}.items())
        if problems:
            raise InputError(*problems)
        return made

    def _warn(self) -> None:
        """Warn of what is valid, but probably not meant."""

    def _home_of(self, key: str) -> str | None:
        """The section that a stray key belongs in, if there is one."""
        return None

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        """Problems between fields. ``given`` names those not left at their default; an unreadable one is None."""
        return iter(())

    def _fill(self, items: Iterable[tuple[object, object]]) -> list[str]:
        reading = read_entries(entries_of(type(self)), items, self._key, self._home_of)
        vars(self).update(reading.values)
        return [*reading.problems, *self._conflicts(reading.stated)]


_entries = weakref.WeakKeyDictionary[type[Record], Mapping[str, Entry]]()


def entries_of(cls: type[Record]) -> Mapping[str, Entry]:
    """In the order of their declaration, but those declared as ``last`` come after the fields of a subclass."""
    if cls not in _entries:
        fields = sorted(cls.__dataclass_fields__.values(), key=lambda field: "last" in field.metadata)
        _entries[cls] = {
            field.name: Entry(field.metadata["read"], field.default, bool(field.metadata.get("placed")))
            for field in fields
            if "read" in field.metadata
        }
    return _entries[cls]


def facts_of(cls: type[Record], key: str) -> Mapping[str, Any]:
    """What ``entry`` was told of a field. A form reads these:

    - ``usual``: the value in force where the field is None. ``like``: the key, of this record or one around it, whose
      value is then in force.
    - ``names``: the game's list of records whose names the value holds. ``keyed_by``: the same for its keys.
    """
    return cls.__dataclass_fields__[key].metadata


def reader_of(cls: type[Record], key: str) -> Reader[Any]:
    """The field's reader, or the plain one for the records that it holds if its own does not say what it takes."""
    field = cls.__dataclass_fields__[key]
    read: Reader[Any] = field.metadata["read"]
    held = get_args(field.type)[:1] if get_origin(field.type) is tuple else ()
    if takes(read).kind == "anything" and held and isinstance(held[0], type) and issubclass(held[0], Record):
        return records(held[0], key)
    return read


def read_entries(
    entries: Mapping[str, Entry],
    items: Iterable[tuple[object, object]],
    what: str = "key",
    home_of: Callable[[str], str | None] = lambda _: None,
) -> EntriesRead:
    """Read each item by its entry. ``home_of`` gives the section that a stray key belongs in, if there is one."""
    found: dict[str, object] = {}
    problems = list[str]()
    misspelt = set[str]()
    broken = set[str]()
    for key, value in items:
        name = fold(key)
        if name in found:
            problems.append(naming(f"{name} is given twice. Keep one.", name))
        elif name in entries:
            try:
                found[name] = entries[name].read(value)
            except InputError as error:
                broken.add(name)
                found[name] = error.value if isinstance(error, PartlyRead) else None
                problems += error.problems if entries[name].placed else error.at(name).problems
        elif home_of(name):
            problems.append(naming(f"{name} belongs under {home_of(name)}.", name))
        else:
            problems.append(unknown(what, key, entries))
            misspelt.update(filter(None, [nearest(key, entries)]))
    values = {}
    for name, known in entries.items():
        required = known.default is dataclasses.MISSING
        if required and name not in found and name not in misspelt:
            problems.append(f"{name} is missing.")
        values[name] = found.get(name, None if required else known.default)
    stated = {name for name, value in found.items() if value != entries[name].default} | misspelt | broken
    return EntriesRead(values, stated, problems)


def record(cls: type[R]) -> Reader[R]:
    """A reader for a record, or for a mapping of its fields."""

    @taking(Takes("record", record=cls))
    def read(value: object) -> R:
        if isinstance(value, cls):
            return value
        if not isinstance(value, Mapping):
            keys = ", ".join(entries_of(cls))
            raise InputError(f"expected a section with keys from {keys}; not {shown(value)}.")
        made = cls.__new__(cls)
        problems = made._fill(value.items())
        if problems:
            raise partly(made, problems)
        return made

    return read


def place_of(what: str, item: object, position: int = 0) -> Message:
    """A record in its list, by its name if it has one. Positions count from 1."""
    name = getattr(item, "name", None)
    return naming(f"{what} {shown(name) if name else position}", f"{what}s", position - 1 if position else str(name))


def records(cls: type[R], what: str, limit: Limit | None = None) -> Reader[tuple[R, ...]]:
    """A reader for a list of records, no two of one name. With a ``limit``, it holds from one to that many."""
    read_one = record(cls)

    @taking(Takes("list", item=read_one))
    def read(value: object) -> tuple[R, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        if limit:
            limit.check(len(items))
            if not items:
                raise InputError(f"there is no {what}. Give at least one.")
        made = []
        problems = list[str]()
        for position, item in enumerate(items, 1):
            try:
                made.append(read_one(item))
            except InputError as error:
                partial = error.value if isinstance(error, PartlyRead) else None
                made.append(partial if isinstance(partial, cls) else _blank(cls))
                problems += error.at(place_of(what, partial, position)).problems
        names = list(filter(None, (getattr(item, "name", None) for item in made)))
        counts = Counter(fold(name) for name in names)
        for name in {fold(name): name for name in reversed(names) if counts[fold(name)] > 1}.values():
            problems.append(f"more than one {what} is named {shown(name)}. Give each its own name.")
        if problems:
            raise partly(tuple(made), problems)
        return tuple(made)

    return read


def _blank(cls: type[R]) -> R:
    made = cls.__new__(cls)
    made._fill(())
    return made
