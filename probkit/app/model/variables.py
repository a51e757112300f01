"""What tuning can vary in a study, each with values to begin with."""

import contextlib
import itertools
import re
from typing import NamedTuple

from probkit.app.model.form import games_by_interest
from probkit.app.model.reading import CheckedText
from probkit.app.model.wording import lever_label
from probkit.balance.changes import Lever, levers_in
from probkit.base.errors import InputError
from probkit.language import Words
from probkit.study.addresses import Address, address
from probkit.study.overrides import name_in

_REACH = 3  # steps either way in the first range
_MOST = 1_000  # of one game


class Variable(NamedTuple):
    label: str
    values: str


def variables(good: CheckedText | None, words: Words) -> dict[str, Variable]:
    """Each game's levers, by their names in ``--vary``."""
    if not good or not good.study:
        return {}
    study = good.study
    found = {}
    for game in games_by_interest(good):
        for lever in itertools.islice(levers_in(study, game.name), _MOST):
            setting, dot, rest = lever.name.partition(".")
            name = (
                name_in(study, game.name, setting) + dot + rest
                if setting in game.settings
                else f"{game.name}.{lever.name}"
            )
            found[name] = Variable(
                f"{game.title_in(words)} · {lever_label(name, study, words)}",
                _first_values(lever, address(name, study)),
            )
    return found


def _first_values(lever: Lever, place: Address) -> str:
    def is_valid(value: str) -> bool:
        with contextlib.suppress(InputError):
            return place.entry is not None or place.setting.read(value) is not None
        return False

    values = list(dict.fromkeys([lever.value, *filter(is_valid, (str(one.value) for one in lever.near(_REACH)))]))
    if all(re.fullmatch(r"-?\d+", value) for value in values):
        return f"{min(map(int, values))}..{max(map(int, values))}"
    return ", ".join(values[: 2 * _REACH + 1])
