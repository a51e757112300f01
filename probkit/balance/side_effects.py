"""What changes to the rules do to the rest of a study, and what speaks against them however well they do their job."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probkit.balance.comparing import Shift
from probkit.balance.detectors import SLIGHT, Case
from probkit.balance.searches import searches_in, shifts_in
from probkit.balance.sentences import figure_in_words, number_in_words, quoted
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import Gauge, gauges_of, lost_targets
from probkit.base.errors import InputError, LimitError, message_of, shown, warn
from probkit.study.addresses import address

_WORSE = 0.01  # a contradiction that grows by this much is as bad as a new one


class Effects(NamedTuple):
    side_effect: float  # the most that any chance moves
    brought: list[str]  # the ids of the findings that the study has only with the changes
    text: str


def effects_of(survey: Survey, changes: Sequence[Change]) -> Effects:
    words = survey.words
    chance = max(largest_by_table(survey, changes), key=lambda shift: round(shift.size, 12), default=None)
    sentences = [_in_words(survey, chance, "remedy.moves") if chance else _means_moved(survey, changes)]
    brought = _findings_brought(survey, changes)
    if brought:
        sentences.append(words("remedy.brings", headlines=quoted(dict.fromkeys(brought.values()), words)))
    lost = lost_targets(gauges_in(survey), tuple(changes))
    if lost:
        sentences.append(words("remedy.loses", targets=quoted(lost, words)))
    return Effects(chance.size if chance else 0.0, list(brought), " ".join(sentences))


def gauges_in(survey: Survey) -> list[Gauge]:
    """The targets that belong to the survey's games, or to none, less those that cannot be measured."""
    return survey.remembered("gauges", lambda: list(_measurable(survey)))


def _measurable(survey: Survey) -> Iterator[Gauge]:
    left_out = {game.name for game in survey.study.known_games if game not in survey.games}
    for gauge in gauges_of(survey) if survey.study.targets else ():
        try:
            if gauge.selection.table.game not in left_out and gauge.standing:
                yield gauge
        except LimitError as error:
            survey.skip(gauge.target.name, error)
        except InputError as error:
            warn(f"target {shown(gauge.target.name)} is not checked: " + message_of(error))


def largest_by_table(survey: Survey, changes: Sequence[Change]) -> Iterator[Shift]:
    """For each table in which ``compare`` shows a chance to move, the one that moves most."""
    for table in survey.tables_touched(changes):
        shifts = shifts_in(table, survey, changes)
        chances = [shift for shift in shifts if shift.kind == "chance" and shift.size]
        if chances:
            yield max(chances, key=lambda shift: round(shift.size, 12))


def _means_moved(survey: Survey, changes: Sequence[Change]) -> str:
    """Where no chance moves, the mean that changes by the largest share."""
    shifts = [one for table in survey.tables_touched(changes) for one in shifts_in(table, survey, changes) if one.size]
    if not shifts:
        is_simulated = any(map(survey.is_simulated, survey.tables_touched(changes)))
        return survey.words("remedy.moves_too_little" if is_simulated else "remedy.moves_nothing")
    largest = max(shifts, key=lambda shift: (round(shift.share, 9), shift.size))
    return _in_words(survey, largest, "remedy.moves_mean")


def _in_words(survey: Survey, shift: Shift, phrase: str) -> str:
    return survey.words(
        phrase,
        figure=figure_in_words(survey, shift.table, shift.row, shift.column),
        before=number_in_words(shift.before, shift.kind, survey.words),
        after=number_in_words(shift.after, shift.kind, survey.words),
    )


def _findings_brought(survey: Survey, changes: Sequence[Change]) -> dict[str, str]:
    """Each one's headline, by its id."""
    trial = survey.under(*changes)
    touched = {table.name for table in survey.tables_touched(changes)}
    brought = {}
    for search in searches_in(survey):
        if search.table in touched and not (search.single and search.findings(survey)):
            known = {*search.findings(survey), *survey.study.intended}
            for id, cases in search.findings(trial, known).items():
                brought[id] = search.tell(trial, cases[0]).headline
    return brought


# Objections


def objection(survey: Survey, *changes: Change) -> str:
    """Why the changes are no cure for anything, in the survey's words. It is empty if nothing speaks against them."""
    try:
        trial = survey.under(*changes)
        reasons = itertools.chain(
            _rules_switched_off(survey, trial, changes),
            _chances_lost(survey, trial, changes),
            _contradictions(survey, trial, changes),
        )
        return next(reasons, "")
    except survey.failures(changes):
        return survey.words("objection.fails")


def _rules_switched_off(survey: Survey, trial: Survey, changes: Sequence[Change]) -> Iterator[str]:
    """A rule that is set to 0 or false, or a list of steps that loses one, as [8, 6, 4] does in [8, 6, 6]."""
    for change in changes:
        place = address(f"{change.game}.{change.name}", survey.study)
        if place.in_records:
            continue
        old = place.value_in(survey.study)
        new = place.value_in(trial.study)
        if (old and not new) or (_direction(old) and _direction(new) != _direction(old)):
            yield survey.words("objection.off")


def _direction(value: object) -> int:
    """1 for a list of numbers that rise at each step, -1 for one of numbers that fall, and else 0."""
    if not isinstance(value, tuple) or len(value) < 3 or not all(isinstance(one, int | float) for one in value):
        return 0
    pairs = list(itertools.pairwise(value))
    return all(first < second for first, second in pairs) - all(first > second for first, second in pairs)


def _chances_lost(survey: Survey, trial: Survey, changes: Sequence[Change]) -> Iterator[str]:
    """A success that becomes impossible in some case, or anything that then happens in no case at all."""
    for table in survey.tables_touched(changes):
        if not (table.own or table.probes):
            continue
        if table.own:
            successes = table.columns.keys() - {*table.lower_is_better, *table.ranked[:-1]}
        else:
            successes = {column for probe in table.probes if probe.looks_for == "steps" for column in probe.columns}
        shifts = [shift for shift in shifts_in(table, survey, changes) if shift.kind == "chance"]
        for shift in sorted(shifts, key=lambda shift: -shift.size):
            if float(shift.after) or shift.size < SLIGHT:
                continue
            if shift.column in successes or not any(float(row[shift.column]) for row in trial.rows(table)):
                figure = figure_in_words(survey, table, shift.row, shift.column)
                yield survey.words("objection.impossible", figure=figure)


def _contradictions(survey: Survey, trial: Survey, changes: Sequence[Change]) -> Iterator[str]:
    touched = {table.name for table in survey.tables_touched(changes)}
    for search in searches_in(survey):
        if not search.contradicts or search.table not in touched:
            continue
        after = {id: cases for id, cases in search.findings(trial, survey.study.intended).items() if cases[0].broken}
        before = search.findings(survey) if after else {}
        for id, cases in after.items():
            was = _largest_contradiction(before.get(id, ()))
            if not was or _largest_contradiction(cases) >= was + _WORSE:
                phrase = "objection.deepens" if was else "objection.contradiction"
                yield survey.words(phrase, headline=search.tell(trial, cases[0]).headline)


def _largest_contradiction(cases: Sequence[Case]) -> float:
    return max((case.size for case in cases if case.broken), default=0.0)
