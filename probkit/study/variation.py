"""What ``--vary`` asks for: names, each with the values to try."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, located, warn, worded
from probkit.base.readers import entries, expand, fold, split
from probkit.study.addresses import Address, address, at
from probkit.study.model import Study
from probkit.study.overrides import name_and_value, setting_text
from probkit.study.settings import OutOfOrder, entry_of, entry_position, typed, with_entry

Vary = Mapping[str, object] | str | Iterable[str]
VARY = worded("vary", in_app="Vary a rule")


class Axis(NamedTuple):
    name: str  # as typed
    place: Address
    values: list[object]


def label_of(value: object) -> object:
    """A varied value as a table shows it."""
    return typed(value) if isinstance(value, tuple | list | Mapping) else value


def axes_of(study: Study, vary: Vary) -> list[Axis]:
    items = vary if isinstance(vary, Iterable) and not isinstance(vary, str) else [vary]
    axes: list[Axis] = []
    with located(VARY):
        pairs = vary.items() if isinstance(vary, Mapping) else [name_and_value(one, "NAME=0..9") for one in items]
        for key, values in pairs:
            name = str(key)
            place = address(name, study)
            with located(name):
                if place.entry is not None and not place.in_records:
                    place = place._replace(entry=str(entry_position(place.value_in(study), place.entry) + 1))
                rivals = [axis.place.entry for axis in axes if _overlap(axis.place, place)]
                if any(None in (rival, place.entry) or fold(rival) == fold(place.entry) for rival in rivals):
                    raise InputError("this is varied twice. List all its values in one place.")
                axes.append(Axis(name, place, _values(study, place, values)))
    if not axes:
        raise InputError("say what to vary, as in NAME=0..9.")
    return axes


def warn_of_overridden_rules(axes: Iterable[Axis], plain: Study, changed: Study) -> None:
    """A rule that is changed and also varied takes the varied values."""
    for axis in axes:
        if _varied_value(axis.place, plain) != _varied_value(axis.place, changed):
            warn(f"the rule for {axis.name} has no effect, since {axis.name} is also varied. Leave out one of them.")


def _varied_value(place: Address, study: Study) -> list[object]:
    values = [place.spelt_out(at(study.section(place.game), path), path, study) for path in place.paths]
    if place.entry is None:
        return values
    try:
        return [entry_of(value, place.entry) for value in values]
    except InputError:  # the rule itself made the entry
        return []


def _overlap(one: Address, two: Address) -> bool:
    return one.game == two.game and not set(one.paths).isdisjoint(two.paths)


def _values(study: Study, place: Address, given: object) -> list[object]:
    """The values to try. For a whole list, ranges may stand inside the brackets: NAME=[3..5,8,12]."""
    has_lists = isinstance(given, str) and re.search(r"\]\s*,|,\s*\[", given) and place.in_records
    is_list = place.entry is None and (has_lists or type(place.value_in(study)) is tuple)
    is_entry_of_setting = place.entry is not None and not place.in_records
    items: Sequence[object] = split(given) if isinstance(given, str) and is_list else entries(given)
    if is_list and items and all(isinstance(item, int) for item in items):
        items = [tuple(items)]  # one list, not a list of them
    values: list[object] = []
    for item in items:
        if is_list and isinstance(item, str) and item.startswith("[") and ".." in item:
            spans = [expand(str(part)) for part in entries(item)]
            limits.COMBINATIONS.check(math.prod(map(len, spans)), "Give shorter ranges.")
            values += itertools.product(*spans)
        else:
            values += expanded(item, bare=is_entry_of_setting) if isinstance(item, str) else [item]
        limits.COMBINATIONS.check(len(values), "Give shorter ranges.")
    if not values:
        raise InputError("give at least one value.")
    return list(dict(_checked(study, place, value) for value in values).values())


def expanded(item: str, bare: bool = False) -> list[object]:
    """Unless ``bare``, the members of d4..d12 stay dice: to a formula, 8 is not d8."""
    members = expand(item)
    dice = not bare and members != [item] and item.strip()[:1] in "dDwW"
    return [f"d{sides}" for sides in members] if dice else members


def _checked(study: Study, place: Address, value: object) -> tuple[object, object]:
    """What a value means, and how it is shown. A list that is out of order may yet fit, or else is passed over."""
    whole = value if place.entry is None else with_entry(place.value_in(study), place.entry, value)
    try:
        meaning = place.setting.read(whole)
    except OutOfOrder:
        return typed(whole).replace(" ", ""), _shown(value)
    if type(meaning) is tuple or place.in_records:
        return meaning, _shown(value)
    return meaning, meaning if isinstance(meaning, int | float | str) else setting_text(place.setting, meaning)


def _shown(value: object) -> object:
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?\d{1,9}", value) else value
