"""Changing a study's rules and records by name, as ``--rule`` does."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from probkit.base.data import DataTable
from probkit.base.errors import InputError, located, shown
from probkit.base.readers import entries, fold
from probkit.base.records import Record
from probkit.study.addresses import Address as Address
from probkit.study.addresses import Path, address, at, name_part
from probkit.study.data import data_in, typed_field
from probkit.study.games import Declaration
from probkit.study.model import Study, games_at_hand
from probkit.study.settings import OutOfOrder, Setting, typed, with_entry

RuleChanges = Record | Mapping[str, object] | str | Iterable[Record | str] | None
_NAME_AND_VALUE = re.compile(r"""(?P<name>(?:\."[^"]*"|\.'[^']*'|[^=])*+)=(?P<value>.*)""", re.DOTALL)


def name_and_value(given: object, example: str = "NAME=VALUE") -> tuple[str, str]:
    match = _NAME_AND_VALUE.fullmatch(given) if isinstance(given, str) else None
    if not match or not match["value"].strip():
        raise InputError(f"expected a name and a value, as in {example}; not {shown(given)}.")
    return match["name"].strip(), match["value"].strip()


def with_changes(study: Study, changes: Iterable[tuple[Address | str, object]]) -> Study:
    """All the changes are made before any is checked, so two entries of a list can move together."""
    values: dict[str, dict[Path, object]] = {}
    problems: list[str] = []
    for named, value in changes:
        try:
            place = address(named, study) if isinstance(named, str) else named
            own = values.setdefault(place.game, {})
            for path in place.paths:
                if place.is_field:
                    own[path] = typed_field(_unquoted(value))
                elif place.entry is None:
                    own[path] = entries(value) if place.in_records and _is_typed_list(value) else _unquoted(value)
                else:
                    with located(f"{place.setting.name}.{place.entry}"):
                        before = place.spelt_out(own.get(path, at(study.section(place.game), path)), path, study)
                        own[path] = with_entry(_entries_of(place, before), place.entry, _unquoted(value))
        except InputError as error:
            problems += error.problems
    for game, own in values.items():
        section = dict(vars(study.section(game)))
        for path, value in own.items():
            section = _with_value(section, path, value)
        try:
            study = _with_section(study, study.game(game), section)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    study._warn()
    return study


def _is_typed_list(value: object) -> bool:
    """A key that takes one name or several would read [Brute,Witch] as one."""
    return isinstance(value, str) and value.startswith("[") and value.endswith("]")


def _unquoted(value: object) -> object:
    """Text without the quotes that a shell has left round it."""
    quoted = isinstance(value, str) and re.fullmatch(r"""(["']+)([^"']*|[^"'].*[^"'])\1""", value, re.DOTALL)
    return quoted[2] if quoted else value


def _with_value(parent: Any, path: Path, value: object) -> Any:
    """The records on the way become dicts and lists, so that nothing is checked until all is changed."""
    opened: Any = (
        list(parent) if isinstance(path[0], int) else dict(parent if isinstance(parent, Mapping) else vars(parent))
    )
    opened[path[0]] = _with_value(opened[path[0]], path[1:], value) if path[1:] else value
    return opened


def _with_section(study: Study, game: Declaration, fields: Mapping[str, object]) -> Study:
    return study.replace(**{game.name: game.read_section({**fields, "rules": game.read_rules(fields["rules"])})})


def _entries_of(place: Address, value: object) -> object:
    """A setting's value, read as far as it can be: its other entries may yet be changed to fit."""
    if isinstance(value, tuple):
        with contextlib.suppress(OutOfOrder):
            return place.setting.read(value)
        return value
    return place.setting.read(value)


def with_rules(study: Study, rules: RuleChanges) -> Study:
    """A Rules object replaces all of its game's rules. Names and values change only those named."""
    if rules is None:
        return study
    if isinstance(rules, Record):
        for game in study.known_games:
            if isinstance(rules, type(game.blank.rules)):
                return _with_section(study, game, vars(study.section(game.name)) | {"rules": rules})
        raise InputError(f"expected a game's Rules, or names with values; not a {type(rules).__name__}.")
    if isinstance(rules, Mapping):
        return with_changes(study, [(str(name), value) for name, value in rules.items()])
    items = list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    for item in items:
        study = with_rules(study, item) if isinstance(item, Record) else study
    return with_changes(study, [name_and_value(item) for item in items if not isinstance(item, Record)])


def setting_text(setting: Setting, value: Any) -> str:
    """A setting's value as it is typed after ``--rule NAME=``, by its short name if it has one."""
    named = [reading for reading in setting.readings if setting.read(reading) == value]
    if named:
        return str(named[0])
    if isinstance(value, tuple) and all(isinstance(item, tuple) for item in value):
        with contextlib.suppress(InputError):  # a map whose names go without saying
            bare = tuple(dict(value).values())
            if setting.read(bare) == value:
                return typed(bare)
    return typed(value)


def name_in(study: Study, game: str, setting: str) -> str:
    """A setting's name as it is typed: alone where that is clear."""
    shared = sum(setting in other.settings for other in games_at_hand(study)) > 1
    return f"{game}.{setting}" if shared else setting


def changed_settings(study: Study, game: str, since: Study | None = None) -> list[str]:
    """The settings that differ from their defaults, or from another study's, each as NAME=VALUE."""
    declared = study.game(game)
    values = vars(study.section(game).rules)
    earlier = vars((since.section(game) if since else declared.blank).rules)
    return [
        f"{name_in(study, game, name)}={setting_text(setting, values[name])}"
        for name, setting in declared.settings.items()
        if values[name] != earlier[name]
    ]


def changed_records(study: Study, game: str, since: Study) -> list[str]:
    """The keys of characters and other records that were changed by name since that study, each as NAME=VALUE."""
    return list(dict.fromkeys(_differences(since.section(game), study.section(game), "")))


def _differences(old: Any, new: Any, name: str) -> Iterator[str]:
    for key, value in vars(new).items():
        before = getattr(old, key)
        if key == "rules" or value == before:
            continue
        if key == "data":
            yield from _changed_fields(data_in(old), data_in(new))
        elif isinstance(value, Record) and type(value) is type(before):
            yield from _differences(before, value, f"{name}{key}.")
        elif isinstance(value, tuple) and value and isinstance(value[0], Record):
            for position, (was, now) in enumerate(zip(before, value, strict=True), 1):
                own = getattr(now, "name", "")
                lead = f"{key}.{name_part(own)}." if own else f"{name}{key}.{position}."
                yield from _differences(was, now, lead)
        elif type(value) is tuple and value and isinstance(value[0], tuple):
            had = before if isinstance(before, tuple) else [(entry, before) for entry, _ in value]
            yield from (f"{name}{key}.{fold(entry)}={item}" for entry, item in value if (entry, item) not in had)
        else:
            yield f"{name}{key}={typed(value) if type(value) in (tuple, bool) else value}"


def _changed_fields(old: Mapping[str, DataTable], new: Mapping[str, DataTable]) -> Iterator[str]:
    """A field that every row has had changed to one value is named once, with ``all``."""
    for name, table in new.items():
        before = old.get(name, table)
        changed: dict[tuple[str, str], list[str]] = {}
        for row, fields in table.items():
            for field, value in fields.items() if row in before and fields != before[row] else ():
                if value != before.get_field(row, field):
                    changed.setdefault((field, typed(value)), []).append(row)
        for (field, text), rows in changed.items():
            everywhere = len(rows) > 1 and all(typed(table.get_field(row, field)) == text for row in table.listed)
            for row in ["all"] if everywhere else rows:
                yield f"{name}.{name_part(row)}.{field}={text}"
