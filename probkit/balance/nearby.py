"""Values of a setting that lie near the one in force."""

import itertools
import re
from collections.abc import Iterable, Iterator

from probkit.balance.survey import Change
from probkit.study.model import Study
from probkit.study.overrides import setting_text
from probkit.study.settings import Setting, typed

MOST = 24  # changes to try for one finding. Each setting's nearest come before any setting's further ones.
_SHARES = (0.25, 0.5)  # how far a large or a broken number is moved
_NUMBER = re.compile(r"(?<![\w.])(\d*d)?(\d+)(?![\d.])")  # in dice such as "2d8 + 1": the sides, and the 1


def nearby(study: Study, game: str, names: Iterable[str]) -> Iterator[Change]:
    """Some of these may be no valid values. Trying them tells."""
    settings = study.game(game).settings
    rules = study.section(game).rules
    each = [_changes(game, settings[name], getattr(rules, name)) for name in names]
    in_turn = (change for round in itertools.zip_longest(*each) for change in round if change)
    return itertools.islice(in_turn, MOST)


def _changes(game: str, setting: Setting, value: object) -> Iterator[Change]:
    if setting.readings:
        others = [reading for reading in setting.readings if setting.read(reading) != value]
        yield from (Change(game, setting.name, typed(reading)) for reading in others)
    elif isinstance(value, tuple):
        for position, entry in enumerate(value, 1):
            number = entry[1] if isinstance(entry, tuple) else entry
            for other in itertools.islice(_near(number), 2):
                yield Change(game, f"{setting.name}.{position}", typed(other))
    else:
        plain = value if isinstance(value, int | float) else setting_text(setting, value)
        yield from (Change(game, setting.name, typed(other)) for other in _near(plain))


def _near(value: object) -> Iterator[object]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        steps = sorted({1, 2, *(round(abs(value) * share) for share in _SHARES)} - {0})
        others = (value + sign * step for step in steps for sign in (-1, 1))
        yield from (other for other in others if other >= 0 or value < 0)
    elif isinstance(value, float):
        yield from (f"{value * (1 + sign * share):.3g}" for share in _SHARES for sign in (-1, 1) if value)
    elif isinstance(value, str):
        for match, sign in itertools.product(_NUMBER.finditer(value), (-1, 1)):
            step, least = (2, 2) if match[1] else (1, 0)  # dice come in even sizes
            other = int(match[2]) + sign * step
            if other >= least:
                yield f"{value[: match.start(2)]}{other}{value[match.end(2) :]}"
