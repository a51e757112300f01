"""What is searched for in a game, and how cases become findings.

A table's probes give a search by themselves. A built-in game's ``searches`` take the place of that for the tables that
they name, and a written game's come on top of it.
"""

import functools
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probkit.balance.changes import in_turn, levers_in
from probkit.balance.comparing import Shift, moves, renamed_keys
from probkit.balance.detectors import Case, detect, gap, interval
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.base.readers import fold
from probkit.study.addresses import name_part
from probkit.study.data import data_in
from probkit.study.tables import Options, Row, Table
from probkit.tables.frames import about_table

Findings = Mapping[str, Sequence[Case]]  # by id
_MOST_TRIED = 24  # nearby values for one finding
_NEAR = 4  # steps
EASED = 0.8  # a change that leaves the problem counts as a cure only if at most this share of it is left


class Cure(NamedTuple):
    """A change to try. Without ``advice``, it is put into words from the setting's label."""

    change: Change
    advice: str = ""


@dataclass(frozen=True, eq=False)
class Search:
    """``cases`` is asked again under other rules. ``cures`` and ``tell`` get a finding's most telling case."""

    table: str
    cases: Callable[[Survey], Iterable[Case]]
    cures: Callable[[Survey, Case], Iterable[Cure]]
    tell: Callable[[Survey, Case], Telling]
    rulings: tuple[str, ...] | None = None  # those to try it under, where all would be too much work
    # Those of a finding's cases that stand after a closer look.
    confirmed: Callable[[Survey, Sequence[Case]], Sequence[Case]] = lambda _, cases: [c for c in cases if not c.idle]
    promising: Callable[[Survey, Case, Change], bool] = lambda *_: True  # a quick test of a cure, before the search
    single: bool = False  # whether it has one finding at most
    doubt: str = ""  # why the closer look may dismiss a finding, if a reader should know: it names phrases
    contradicts: bool = True  # whether it can find a contradiction

    def suspects(self, survey: Survey) -> Findings:
        return survey.remembered(self, lambda: by_id(self.table, list(self.cases(survey))))

    def findings(self, survey: Survey, known: Container[str] = ()) -> Findings:
        """All but those that are ``known`` already, which spares them the closer look."""
        suspects = self.suspects(survey)
        found = {id: self.confirmed(survey, cases) for id, cases in suspects.items() if id not in known}
        return {id: cases for id, cases in found.items() if cases}

    def dismissed(self, survey: Survey) -> list[Sequence[Case]]:
        return [cases for cases in self.suspects(survey).values() if not self.confirmed(survey, cases)]

    def covers(self, names: Iterable[str]) -> bool:
        """Whether one of the names is its table's, or the id of a finding in that table."""
        return any(fold(name.replace(".", " ")).startswith(fold(self.table)) for name in names)


def usual_search(table: Table) -> Search:
    cases = functools.partial(probed, table.name)
    cures = functools.partial(_usual_cures, table)
    tell = functools.partial(usual_telling, table.name)
    return Search(table.name, cases, cures, tell, promising=functools.partial(_narrows, table))


def _usual_cures(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """Values near those that the case's last row reads, or else near those of every setting that its table may."""
    read = survey.reads_of(table, _only(table, case.rows[-1]))
    if read is None:
        settings = survey.study.game(table.game).settings if table.reads is None else table.reads
        return nearby_cures(survey, table.game, *settings)
    return nearby_cures(survey, table.game, *(".".join(map(name_part, path)) for path in read))


def _only(table: Table, row: Row) -> Options:
    """The options of a designer's table that give this one row."""
    return {key: [row[key]] for key in table.keys if key in row and table.own}


def _narrows(table: Table, survey: Survey, case: Case, change: Change) -> bool:
    """Whether a change helps in the few rows of one case. Only then is the whole table worth working out."""
    ends = case.rows[0], case.rows[-1]
    if not table.own:
        return True
    trial = (survey.at_a_glance(table) if interval(ends[0], case.column) else survey).under(change)
    first, last = (trial.rows(table, _only(table, row))[0] for row in ends)
    before = gap(*ends, case.column)
    if not before:
        return bool(gap(first, last, case.column))
    after = float(last[case.column]) - float(first[case.column])
    return after / before < (1 if case.kind == "dominated" else EASED)


def probed(name: str, survey: Survey, options: Options | None = None) -> list[Case]:
    """What a table's probes find, in the rows that cover the study or in those of some ``options``."""
    table = survey.table(name)
    rows = survey.rows(table, options)

    def more(key: str, values: list[object]) -> list[Row]:
        return survey.rows(table, {key: values})

    # Choices that should be even differ in price, so one may well do less than another.
    probes = [probe for probe in table.probes if probe.looks_for != "choice" or not table.even]
    return [case for probe in probes for case in detect(probe, rows, table.keys, functools.partial(more, probe.key))]


def shifts_in(table: Table, survey: Survey, trial: Survey) -> Iterator[Shift]:
    """What ``compare`` lists for the table."""
    return moves(table, survey.rows(table), trial.rows(table), renamed_keys(table, survey.study, trial.study))


def rows_named(survey: Survey, game: str, values: Iterable[object]) -> list[str]:
    """The rows of the game's data tables that go by these values, as ``--rule`` names them."""
    tables = data_in(survey.study.section(game)).values()
    names = [str(value) for value in values if isinstance(value, str)]
    return [f"{table.name}.{name_part(name)}" for name in names for table in tables if table.has_row(name)]


def nearby_cures(survey: Survey, game: str, *names: str) -> Iterator[Cure]:
    """Values near those of the levers named. Each lever's nearest come before any lever's further ones."""
    each = [lever.near(_NEAR) for lever in levers_in(survey.study, game, names)]
    return map(Cure, in_turn(each)[:_MOST_TRIED])


def usual_telling(name: str, survey: Survey, case: Case) -> Telling:
    return told(about_table(survey.table(name), survey.study), case, survey.words)


def by_id(table: str, cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Each finding's cases, the most telling first.

    That is a contradiction if there is one, then one that the study's characters meet, and a chance before a mean. Of
    those it is the largest, or the longest along the first key probed.
    """

    def order(case: Case) -> tuple[object, ...]:
        standing = not case.broken, not case.met, not case.who, case.of_means
        return *standing, -round(case.size, 12), case.key != cases[0].key, -len(case.rows)

    found: dict[str, list[Case]] = {}
    for case in sorted(cases, key=order):
        parts = [*table.split(), case.kind, *([] if case.cause is None else [str(case.cause)])]
        found.setdefault(".".join(re.sub(r"\s+", "_", part) for part in parts), []).append(case)
    return found
