"""Changing a study's rules by name, as ``--rule herz.bands.2=9`` does."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from probkit.base.errors import InputError, located, shown, unknown
from probkit.base.readers import fold
from probkit.games.herz import rules as herz
from probkit.games.qin import rules as qin
from probkit.study.model import Study
from probkit.study.settings import OutOfOrder, Setting, settings_of, typed, with_entry

SETTINGS = {"qin": settings_of(qin.Rules), "herz": settings_of(herz.Rules)}
RuleChanges = herz.Rules | qin.Rules | Mapping[str, object] | str | Iterable[herz.Rules | qin.Rules | str] | None


class Address(NamedTuple):
    game: str
    setting: Setting
    entry: str | None  # of a list or map

    def value_in(self, study: Study) -> Any:
        return getattr(getattr(study, self.game).rules, self.setting.name)


def address(name: str) -> Address:
    first, _, rest = name.partition(".")
    games, path = ([fold(first)], rest) if fold(first) in SETTINGS and rest else (list(SETTINGS), name)
    setting, dot, entry = path.partition(".")
    for game in games:
        if fold(setting) in SETTINGS[game]:
            return Address(game, SETTINGS[game][fold(setting)], entry if dot else None)
    raise InputError(unknown("setting", setting.strip(), [known for game in games for known in SETTINGS[game]]))


def name_and_value(given: object, example: str = "close_gap=2") -> tuple[str, str]:
    name, sign, value = str(given).partition("=")
    if not isinstance(given, str) or not sign or not value.strip():
        raise InputError(f"expected a name and a value, such as {example}; not {shown(given)}.")
    return name.strip(), value.strip()


def with_changes(study: Study, changes: Iterable[tuple[Address | str, object]]) -> Study:
    """All the changes are made before any is checked, so two entries of ``bands`` can move together."""
    values: dict[str, dict[str, object]] = {}
    problems: list[str] = []
    for named, value in changes:
        try:
            place = address(named) if isinstance(named, str) else named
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
            study = with_rules(study, getattr(study, game).rules.replace(**own))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return study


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
    if isinstance(rules, herz.Rules | qin.Rules):
        game = "herz" if isinstance(rules, herz.Rules) else "qin"
        return study.replace(**{game: getattr(study, game).replace(rules=rules)})
    if isinstance(rules, Mapping):
        return with_changes(study, [(str(name), value) for name, value in rules.items()])
    items = list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    for item in items:
        study = with_rules(study, item) if isinstance(item, herz.Rules | qin.Rules) else study
    return with_changes(study, [name_and_value(item) for item in items if not isinstance(item, herz.Rules | qin.Rules)])


def setting_text(setting: Setting, value: Any) -> str:
    """A setting's value as it is typed after ``--rule NAME=``, by its short name if it has one."""
    if named := [reading for reading in setting.readings if setting.read(reading) == value]:
        return str(named[0])
    if setting.name == "ladder" and setting.read(steps := tuple(dict(value).values())) == value:
        return typed(steps)
    return typed(value)


def changed_settings(study: Study, game: str, since: Study | None = None) -> list[str]:
    """The settings that differ from their defaults, or from another study's, each as NAME=VALUE."""
    values = vars(getattr(study, game).rules)
    earlier = vars(getattr(since or Study, game).rules)
    changed = [setting for name, setting in SETTINGS[game].items() if values[name] != earlier[name]]
    return [f"{setting.name}={setting_text(setting, values[setting.name])}" for setting in changed]
