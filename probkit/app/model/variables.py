"""What tuning can vary in a study, each with values to begin with."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from probkit.app.model.form import games_by_interest
from probkit.app.model.reading import CheckedText
from probkit.app.model.suggestions import lookup
from probkit.base.readers import fold, takes
from probkit.language import Words, capital
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.overrides import name_in, setting_text
from probkit.study.probes import position_of
from probkit.study.settings import Setting

_REACH = 5  # how far either side of a setting the first range goes
_SHORT_REACH = 2  # and of an entry in a list, or a number in a record
_MOST_IN_RECORDS = 300


class Variable(NamedTuple):
    label: str
    values: str


def variables(good: CheckedText | None, words: Words) -> dict[str, Variable]:
    """By their names in ``--vary``: the settings, and the numbers and dice of characters and other named records."""
    found: dict[str, Variable] = {}
    for game in games_by_interest(good) if good and good.study else ():
        assert good and good.study
        in_records = itertools.islice(_in_records(game, lookup(good.data, (game.name,))), _MOST_IN_RECORDS)
        for name, label, values in (*_settings(game, good.study, words), *in_records):
            found[name] = Variable(f"{game.title_in(words)} · {label}", values)
    return found


def _settings(game: Declaration, study: Study, words: Words) -> Iterator[tuple[str, str, str]]:
    for setting in sorted(game.settings.values(), key=lambda setting: bool(setting.readings)):
        name = name_in(study, game.name, setting.name)
        value = getattr(study.section(game.name).rules, setting.name)
        label = capital(game.label_of(setting.name, words).replace("_", " "))
        if type(value) is not tuple or setting.readings:
            yield name, label, _first_values(setting, value)
            continue
        for at, item in enumerate(value, 1):
            entry, number = item if isinstance(item, tuple) else (at, item)
            yield f"{name}.{at}", f"{label}: {entry}", _around(number, _SHORT_REACH) or str(number)


def _in_records(game: Declaration, parent: Any) -> Iterator[tuple[str, str, str]]:
    for kind, records in parent.items() if isinstance(parent, dict) else ():
        for record in records if isinstance(records, list) else ():
            name = lookup(record, ("name",))
            if name:
                lead = f"{game.name}.{fold(kind)}." + (f'"{name}"' if "." in str(name) else str(name))
                for key, value in record.items():
                    values = _around(value, _SHORT_REACH)
                    if values and fold(key) != "name":
                        yield f"{lead}.{fold(key)}", f"{name}: {fold(key)}", values
                yield from _in_records(game, record)


def _first_values(setting: Setting, value: object) -> str:
    wanted = takes(setting.read)
    if isinstance(value, bool):
        return "false,true"
    if wanted.choices or setting.readings:
        return ",".join(map(str, wanted.choices or setting.readings))
    return _around(value, _REACH, wanted.span) or setting_text(setting, value)


def _around(value: object, reach: int, span: tuple[int, int] | None = None) -> str:
    """A range round a whole number, or the usual dice for a die. For anything else, nothing."""
    if type(value) is not int:
        return "d4..d12" if isinstance(value, str) and position_of(value) else ""
    low, high = span or (0 if value >= 0 else value - reach, value + reach)
    return f"{max(value - reach, low)}..{min(value + reach, high)}"
