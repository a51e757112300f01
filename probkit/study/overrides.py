"""Changing a study's rules by name, as ``--rule GAME.SETTING.2=9`` does."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from probkit.base.errors import InputError, located, shown, unknown
from probkit.base.readers import fold
from probkit.base.records import Record
from probkit.study.games import Declaration
from probkit.study.model import Study, games_at_hand
from probkit.study.settings import OutOfOrder, Setting, typed, with_entry

RuleChanges = Record | Mapping[str, object] | str | Iterable[Record | str] | None


class Address(NamedTuple):
    game: str
    setting: Setting
    entry: str | None  # of a list or map

    def value_in(self, study: Study) -> Any:
        return getattr(study.section(self.game).rules, self.setting.name)


def address(name: str, study: Study) -> Address:
    """The setting that a name means. The game's name may lead it, and must where two games share a setting's name."""
    first, _, rest = name.partition(".")
    named = [game for game in study.known_games if game.name == fold(first) and rest]
    setting, dot, entry = (rest if named else name).partition(".")
    likely = named or games_at_hand(study)
    for games in (likely, named or study.known_games):
        owners = [game for game in games if fold(setting) in game.settings]
        if len(owners) > 1:
            ways = " or ".join(f"{game.name}.{name}" for game in owners)
            raise InputError(f"more than one game has the setting {shown(setting)}. Write {ways}.")
        if owners:
            return Address(owners[0].name, owners[0].settings[fold(setting)], entry if dot else None)
    raise InputError(unknown("setting", setting.strip(), [known for game in likely for known in game.settings]))


def name_and_value(given: object, example: str = "NAME=VALUE") -> tuple[str, str]:
    name, sign, value = str(given).partition("=")
    if not isinstance(given, str) or not sign or not value.strip():
        raise InputError(f"expected a name and a value, as in {example}; not {shown(given)}.")
    return name.strip(), value.strip()


def with_changes(study: Study, changes: Iterable[tuple[Address | str, object]]) -> Study:
    """All the changes are made before any is checked, so two entries of a list can move together."""
    values: dict[str, dict[str, object]] = {}
    problems: list[str] = []
    for named, value in changes:
        try:
            place = address(named, study) if isinstance(named, str) else named
            own, name = values.setdefault(place.game, {}), place.setting.name
            value = value.strip("\"'") if isinstance(value, str) else value
            if place.entry is not None:
                with located(f"{name}.{place.entry}"):
                    value = with_entry(_entries_of(place, own.get(name, place.value_in(study))), place.entry, value)
            own[name] = value
        except InputError as error:
            problems += error.problems
    for game, own in values.items():
        try:
            study = _with_values(study, study.game(game), vars(study.section(game).rules) | own)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return study


def _with_values(study: Study, game: Declaration, rules: object) -> Study:
    section = game.read_section(vars(study.section(game.name)) | {"rules": game.read_rules(rules)})
    return study.replace(**{game.name: section})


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
                return _with_values(study, game, rules)
        raise InputError(f"expected a game's Rules, or names with values; not a {type(rules).__name__}.")
    if isinstance(rules, Mapping):
        return with_changes(study, [(str(name), value) for name, value in rules.items()])
    items = list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    for item in items:
        study = with_rules(study, item) if isinstance(item, Record) else study
    return with_changes(study, [name_and_value(item) for item in items if not isinstance(item, Record)])


def setting_text(setting: Setting, value: Any) -> str:
    """A setting's value as it is typed after ``--rule NAME=``, by its short name if it has one."""
    if named := [reading for reading in setting.readings if setting.read(reading) == value]:
        return str(named[0])
    if isinstance(value, tuple) and all(isinstance(item, tuple) for item in value):
        with contextlib.suppress(InputError):  # a map whose names go without saying
            if setting.read(bare := tuple(dict(value).values())) == value:
                return typed(bare)
    return typed(value)


def name_in(study: Study, game: str, setting: str) -> str:
    """A setting's name as it is typed: alone where that is clear."""
    shared = sum(setting in other.settings for other in games_at_hand(study)) > 1
    return f"{game}.{setting}" if shared else setting


def changed_settings(study: Study, game: str, since: Study | None = None) -> list[str]:
    """The settings that differ from their defaults, or from another study's, each as NAME=VALUE."""
    declared = study.game(game)
    values, earlier = vars(study.section(game).rules), vars((since.section(game) if since else declared.blank).rules)
    return [
        f"{name_in(study, game, name)}={setting_text(setting, values[name])}"
        for name, setting in declared.settings.items()
        if values[name] != earlier[name]
    ]
