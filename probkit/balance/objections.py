"""What speaks against a change to the rules, however well it does its job."""

import itertools
from collections.abc import Iterator, Sequence

from probkit.balance.detectors import SLIGHT, Case
from probkit.balance.searches import shifts_in
from probkit.balance.searching import searches_in
from probkit.balance.sentences import figure_in_words
from probkit.balance.survey import Change, Survey
from probkit.study.addresses import address

_WORSE = 0.01  # a contradiction that grows by this much is as bad as a new one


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
        shifts = [shift for shift in shifts_in(table, survey, trial) if shift.kind == "chance"]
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
