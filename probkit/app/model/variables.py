"""What tuning can vary in a study, each with values to begin with."""

import contextlib
import itertools
import re

from probkit.app.model.form import games_by_interest
from probkit.app.model.reading import CheckedText
from probkit.app.model.wording import lever_label
from probkit.balance.lever_search import Lever, levers_in
from probkit.base.errors import InputError
from probkit.language import Words
from probkit.study.addresses import address
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.variation import axes_of

_REACH = 3  # steps either way in the first range
_MOST = 1_000  # of one game


def variables(good: CheckedText | None, words: Words) -> dict[str, str]:
    """The label of each game's levers, by their names in ``--vary``."""
    study = (good and good.study) or Study()
    return {
        name: f"{game.title_in(words)} · {lever_label(name, study, words)}"
        for game in games_by_interest(good)
        for name in itertools.islice(_levers(study, game), _MOST)
    }


def first_values(name: str, study: Study) -> str:
    """A few steps either way from the value as it stands."""

    def is_valid(value: str) -> bool:
        with contextlib.suppress(InputError):
            return bool(axes_of(study, {name: [value]}))
        return False

    lever = _levers(study, study.game(address(name, study).game))[name]
    values = list(dict.fromkeys([lever.value, *filter(is_valid, (str(one.value) for one in lever.near(_REACH)))]))
    if all(re.fullmatch(r"-?\d+", value) for value in values):
        return f"{min(map(int, values))}..{max(map(int, values))}"
    return ", ".join(values[: 2 * _REACH + 1])


def _levers(study: Study, game: Declaration) -> dict[str, Lever]:
    return {lever.unchanged.name_in(study): lever for lever in levers_in(study, game.name)}
