"""Choosing a study's characters and other records by name."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from probkit.base.errors import InputError, unknown
from probkit.base.readers import fold, text
from probkit.base.records import Record
from probkit.study.tables import Option, Sections

R = TypeVar("R", bound=Record)
Named: TypeAlias = str | R | Sequence[R | str] | None  # names from the study, or the records themselves


def by_name(what: str, cls: type[R], among: Callable[[Sections], Sequence[R]]) -> Option:
    """An option that takes names from the study or, from Python, the records themselves."""

    def read(value: object) -> tuple[R | str, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        if not items:
            raise InputError("give at least one name.")
        return tuple(dict.fromkeys(item if isinstance(item, cls) else text(item) for item in items))

    return Option(what, read, among, f"only this {what} of the study, by name")


def chosen(what: str, wanted: Sequence[R | str], among: Sequence[Any], section: str) -> list[R]:
    if not wanted:
        raise InputError(f"the study has no {what} to work with. Add one under [[{section}]].")
    known = {fold(item.name): item for item in among}
    for item in wanted:
        if isinstance(item, str) and fold(item) not in known:
            raise InputError(unknown(what, item, [item.name for item in among]))
    return list(dict.fromkeys(known[fold(item)] if isinstance(item, str) else item for item in wanted))
