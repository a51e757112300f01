"""What is searched for in a game, and how cases become findings.

A table's probes give a search by themselves. A game's own ``searches`` take the place of that for the tables that
they name.
"""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probkit.balance.detectors import Case, detect
from probkit.balance.nearby import nearby
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.base.readers import fold
from probkit.study.games import Declaration
from probkit.study.tables import Options, Row, Table
from probkit.tables.frames import about_table

EASED = 0.8  # a change that leaves the problem counts as a cure only if at most this share of it is left


class Cure(NamedTuple):
    """A change to try. Without ``advice``, it is put into words from the setting's label."""

    change: Change
    advice: str = ""


@dataclass(frozen=True)
class Search:
    """``cases`` is asked again under other rules. ``cures`` and ``tell`` get a finding's most telling case."""

    table: str
    cases: Callable[[Survey], Iterable[Case]]
    cures: Callable[[Survey, Case], Iterable[Cure]]
    tell: Callable[[Survey, Case], Telling]
    rulings: tuple[str, ...] | None = None  # those to try it under, where all would be too much work

    def findings(self, survey: Survey) -> dict[str, list[Case]]:
        return by_id(self.table, list(self.cases(survey)))

    def covers(self, names: Iterable[str]) -> bool:
        """Whether one of the names is its table's, or the id of a finding in that table."""
        return any(fold(name.replace(".", " ")).startswith(fold(self.table)) for name in names)


def searches_of(game: Declaration) -> list[Search]:
    declared: list[Search] = list(game.searches())
    covered = {search.table for search in declared}
    return declared + [_usual_search(table) for table in game.tables if table.probes and table.name not in covered]


def _usual_search(table: Table) -> Search:
    def cures(survey: Survey, _: Case) -> Iterator[Cure]:
        names = survey.study.game(table.game).settings if table.reads is None else table.reads
        return nearby_cures(survey, table.game, *names)

    return Search(
        table.name, functools.partial(probed, table.name), cures, functools.partial(usual_telling, table.name)
    )


def probed(name: str, survey: Survey, options: Options | None = None) -> list[Case]:
    """What a table's probes find, in the rows that cover the study or in those of some ``options``."""
    table = survey.table(name)
    rows = survey.rows(table, None, options)

    def more(key: str, values: list[object]) -> list[Row]:
        return survey.rows(table, None, {key: values})

    return [
        case for probe in table.probes for case in detect(probe, rows, table.keys, functools.partial(more, probe.key))
    ]


def nearby_cures(survey: Survey, game: str, *settings: str) -> Iterator[Cure]:
    return map(Cure, nearby(survey.study, game, settings))


def usual_telling(name: str, survey: Survey, case: Case) -> Telling:
    return told(about_table(survey.table(name), survey.study), case, survey.words)


def by_id(table: str, cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Each finding's cases, the most telling first.

    That is one that the study's characters meet, and of those the largest, or the longest along the first key probed.
    """

    def order(case: Case) -> tuple[object, ...]:
        return not case.met, not case.who, -round(case.size, 12), case.key != cases[0].key, -len(case.rows)

    found: dict[str, list[Case]] = {}
    for case in sorted(cases, key=order):
        parts = [*table.split(), case.kind, *([] if case.cause is None else [str(case.cause)])]
        found.setdefault(".".join(re.sub(r"\s+", "_", part) for part in parts), []).append(case)
    return found
