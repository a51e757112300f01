"""The single change that does most against a finding, and least to the rest of the game."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from probkit.balance.comparing import _renames, moves
from probkit.balance.detectors import SLIGHT, Case
from probkit.balance.searches import Cure, Search
from probkit.balance.sentences import setting_in_words
from probkit.balance.survey import Change, Survey
from probkit.base.errors import InputError
from probkit.study.overrides import setting_text
from probkit.study.tables import Row

_EASED = 0.8  # a change that leaves the problem counts only if at most this share of it is left

Findings = Mapping[str, Sequence[Case]]


class Outcome(NamedTuple):
    cure: Cure
    gone: bool
    size: float
    breeds: bool  # whether the same search then has a finding that it had not
    side_effect: float = math.inf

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
    outcomes = list(_helpful(survey, search, found, id))
    for merit in sorted({outcome.merit for outcome in outcomes}):
        best = None
        for outcome in (outcome for outcome in outcomes if outcome.merit == merit):
            bound = best.side_effect - SLIGHT / 2 if best else math.inf  # of equals, the first listed stays
            try:
                effect = _side_effect(survey, outcome.cure.change, search.table, found[id], bound)
            except _failures(survey, outcome.cure.change):
                continue
            best = outcome._replace(side_effect=effect) if effect < bound else best
        if best:
            return best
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
        elif after[id][0].size < _EASED * cases[0].size and _largest(after[id]) <= _largest(cases):
            yield Outcome(cure, False, after[id][0].size, bool(bred))


def _largest(cases: Sequence[Case]) -> float:
    return max(case.size for case in cases)


def _side_effect(survey: Survey, change: Change, home: str, cases: Sequence[Case], bound: float) -> float:
    """The largest change in a chance outside the rows that the finding compares. The search ends at the ``bound``."""
    trial, largest = survey.under(change), 0.0
    keys = survey.table(home).keys

    def place(row: Row) -> tuple[str, ...]:
        return tuple(str(row.get(key)).partition("→")[0] for key in keys)  # a moved key reads "6→7"

    compared = {place(row) for case in cases for row in case.rows}
    for table in (table for table in survey.tables() if change.touches(table, survey.study)):
        for move in moves(table, survey.rows(table), trial.rows(table), _renames(table, survey.study, trial.study)):
            is_chance = table.columns[move.column] == "chance" and move.column not in table.asides
            if is_chance and move.size > largest and not (table.name == home and place(move.row) in compared):
                largest = move.size
        if largest >= bound:
            break
    return largest


def remedy(survey: Survey, case: Case, outcome: Outcome) -> str:
    """A cure in words: what to do, what it does to the problem, and what it does to the rest."""
    words, change = survey.words, outcome.cure.change
    advice = outcome.cure.advice or _advice(survey, change)
    sizes = {"before": words.share(case.size), "after": words.points(outcome.size)}
    effect = "remedy.moves" if outcome.side_effect else "remedy.moves_nothing"
    return " ".join(
        [
            words("remedy.do", advice=advice, rule=change.text_in(survey.study)),
            words("remedy.gone") if outcome.gone else words("remedy.eased", **sizes),
            words(effect, points=words.points(outcome.side_effect)),
        ]
    )


def _advice(survey: Survey, change: Change) -> str:
    game, words = survey.study.game(change.game), survey.words
    label = setting_in_words(game, change.setting, words, named=False)
    current = getattr(survey.study.section(game.name).rules, change.setting)
    if position := change.name.partition(".")[2]:
        entry = current[int(position) - 1]
        old = entry[1] if isinstance(entry, tuple) else entry
        return words("remedy.entry", label=label, position=position, old=old, new=change.value)
    return words("remedy.set", label=label, old=setting_text(game.settings[change.setting], current), new=change.value)
