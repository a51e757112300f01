"""The single change that does most against a finding, and least to the rest of the game."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.comparing import moves, renamed_keys
from probkit.balance.detectors import Case
from probkit.balance.searches import EASED, Cure, Search
from probkit.balance.sentences import setting_in_words
from probkit.balance.survey import Change, Survey
from probkit.base.errors import InputError
from probkit.study.overrides import setting_text
from probkit.study.tables import Row

Findings = Mapping[str, Sequence[Case]]


class Outcome(NamedTuple):
    cure: Cure
    gone: bool
    size: float
    breeds: bool  # whether the same search then has a finding that it had not
    side_effect: float = math.nan

    @property
    def merit(self) -> tuple[bool, bool, float]:
        """Lowest is best."""
        return not self.gone, self.breeds, round(self.size, 9)


def findings_under(survey: Survey, search: Search, change: Change) -> Findings | None:
    """None where the game does not work with the change."""
    try:
        return search.findings(survey.under(change))
    except _failures(survey, change):
        return None


def _failures(survey: Survey, change: Change) -> type[Exception]:
    """A designer's Python may fail in any way on a value that it was never meant for."""
    return Exception if survey.study.game(change.game).own else InputError


def best_cure(survey: Survey, search: Search, found: Findings, id: str) -> Outcome | None:
    """Of the changes that do most against one of the ``found`` problems, the one with the least side effect."""
    outcomes = sorted(_helpful(survey, search, found, id), key=lambda outcome: outcome.merit)
    for _, equals in itertools.groupby(outcomes, lambda outcome: outcome.merit):
        best = _gentlest(survey, list(equals), search.table, found[id])
        if best:
            return best
    return None


def _gentlest(survey: Survey, outcomes: list[Outcome], home: str, cases: Sequence[Case]) -> Outcome | None:
    """A side effect only grows from table to table. So only the cure with the least so far needs its next table."""
    tables = [_side_effects(survey, outcome.cure, home, cases) for outcome in outcomes]
    so_far = dict.fromkeys(range(len(outcomes)), 0.0)
    while so_far:
        least = min(so_far, key=lambda place: round(so_far[place], 9))
        try:
            further = next(tables[least], None)
        except _failures(survey, outcomes[least].cure.change):
            del so_far[least]
            continue
        if further is None:
            return outcomes[least]._replace(side_effect=so_far[least])
        so_far[least] = max(so_far[least], further)
    return None


def _helpful(survey: Survey, search: Search, found: Findings, id: str) -> Iterator[Outcome]:
    cases = found[id]
    for cure in search.cures(survey, cases[0]):
        after = findings_under(survey, search, cure.change)
        if after is None:
            continue
        bred = {after[other][0].kind for other in after if other not in found}
        if cases[0].kind in bred:  # the same problem, the other way round
            continue
        if id not in after:
            yield Outcome(cure, True, 0.0, bool(bred))
        elif after[id][0].size < EASED * cases[0].size and _largest(after[id]) <= _largest(cases):
            yield Outcome(cure, False, after[id][0].size, bool(bred))


def _largest(cases: Sequence[Case]) -> float:
    return max(case.size for case in cases)


def _rows_to_cure(case: Case) -> Sequence[Row]:
    """A dominant choice's rows are picks that the study does not have. Of a party, only the weak link is to change."""
    if case.kind == "dominant":
        return ()
    return case.rows[-1:] if case.kind == "weak_link" else case.rows


def _side_effects(survey: Survey, cure: Cure, home: str, cases: Sequence[Case]) -> Iterator[float]:
    """For each table, the largest change in a chance, outside the rows that the finding itself compares."""
    trial = survey.under(cure.change)
    keys = survey.table(home).keys

    def place(row: Row) -> tuple[str, ...]:
        return tuple(str(row.get(key)).partition("→")[0] for key in keys)  # a moved key reads "6→7"

    compared = {place(row) for case in cases for row in _rows_to_cure(case)}
    for table in survey.tables():
        if not cure.change.touches(table, survey.study):
            continue
        chances = {name: kind for name, kind in table.columns.items() if kind == "chance" and name not in table.asides}
        renames = renamed_keys(table, survey.study, trial.study)
        moved = moves(replace(table, columns=chances), survey.rows(table), trial.rows(table), renames)
        yield max((move.size for move in moved if table.name != home or place(move.row) not in compared), default=0.0)


def remedy(survey: Survey, case: Case, is_chance: bool, outcome: Outcome) -> str:
    """A cure in words: what to do, what it does to the problem, and what it does to the rest."""
    words = survey.words
    change = outcome.cure.change
    advice = outcome.cure.advice or _advice(survey, change)
    if outcome.gone:
        result = words("remedy.gone")
    elif is_chance:
        result = words("remedy.eased", before=words.share(case.size), after=words.points(outcome.size))
    else:
        result = words("remedy.eased_share", before=words.percent(case.size), after=words.percent(outcome.size))
    effect = "remedy.moves" if outcome.side_effect else "remedy.moves_nothing"
    return " ".join(
        [
            words("remedy.do", advice=advice, rule=change.text_in(survey.study)),
            result,
            words(effect, points=words.points(outcome.side_effect)),
        ]
    )


def _advice(survey: Survey, change: Change) -> str:
    game = survey.study.game(change.game)
    words = survey.words
    label = setting_in_words(game, change.setting, words, named=False)
    current = getattr(survey.study.section(game.name).rules, change.setting)
    position = change.name.partition(".")[2]
    if position:
        entry = current[int(position) - 1]
        old = entry[1] if isinstance(entry, tuple) else entry
        return words("remedy.entry", label=label, position=position, old=old, new=change.value)
    return words("remedy.set", label=label, old=setting_text(game.settings[change.setting], current), new=change.value)
