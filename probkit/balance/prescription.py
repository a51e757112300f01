"""A set of changes that hold together: they cure what is broken, meet the targets, and bring no contradiction."""

from collections.abc import Sequence
from typing import NamedTuple

from probkit.balance.cures import findings_under
from probkit.balance.findings import Finding
from probkit.balance.sentences import change_in_words
from probkit.balance.side_effects import Effects, effects_of, gauges_in, objection
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import Changes
from probkit.balance.targets import fewest_changes
from probkit.base import limits
from probkit.base.errors import gathered_warnings


class Prescription(NamedTuple):
    changes: Changes
    advice: list[str]  # each change in words
    cured: list[Finding]  # of the broken findings
    effects: Effects


def prescription_for(survey: Survey, findings: Sequence[Finding]) -> Prescription | None:
    """None where nothing is broken, or no change helps. The targets come first where not all can be had."""
    broken = [finding for finding in findings if finding.broken]
    contradictions = [finding for finding in broken if finding.search]
    changes = _with_cures(survey, (), contradictions, keep_targets=False)
    finished = _with_targets_met(survey, changes, broken)
    if finished is None:
        for_targets = _with_targets_met(survey, (), broken) if changes else None
        finished = _with_cures(survey, for_targets or (), broken, keep_targets=True)
    if not finished:
        return None
    told = {finding.remedy.change: finding.remedy.advice for finding in broken if finding.remedy}
    advice = [told.get(change) or change_in_words(survey, change) for change in finished]
    cured = [finding for finding in broken if _is_cured(survey, finished, finding)]
    return Prescription(finished, advice, cured, effects_of(survey, finished))


def _is_cured(survey: Survey, changes: Changes, finding: Finding) -> bool:
    if finding.gauge:
        return finding.gauge.holds(changes)
    found = findings_under(survey, finding.search, *changes) if finding.search else None
    return found is not None and finding.id not in found


def _joined(changes: Changes, further: Sequence[Change]) -> Changes:
    """A later change to the same value takes the place of the earlier one."""
    return tuple({(change.game, change.name): change for change in (*changes, *further)}.values())


def _with_cures(survey: Survey, changes: Changes, findings: Sequence[Finding], keep_targets: bool) -> Changes:
    """The changes, and each finding's own cure that still works beside them and undoes none of them."""
    for finding in findings:
        if not finding.remedy or _is_cured(survey, changes, finding):
            continue
        more = _joined(changes, [finding.remedy.change])
        aims = [finding, *(one for one in findings if _is_cured(survey, changes, one))]
        kept = [gauge for gauge in gauges_in(survey) if keep_targets and gauge.holds(changes)]
        works = all(_is_cured(survey, more, aim) for aim in aims) and all(gauge.holds(more) for gauge in kept)
        if works and not objection(survey, *more):
            changes = more
    return changes


def _with_targets_met(survey: Survey, changes: Changes, broken: Sequence[Finding]) -> Changes | None:
    """The changes, and the fewest further ones that meet every target; or None if none are found."""
    gauges = gauges_in(survey)
    missed = [gauge for gauge in gauges if not gauge.holds(changes)]
    if not missed:
        return changes
    own = [finding for finding in broken if finding.gauge in missed]
    if len(missed) == 1 and own:  # its own cure has been searched for already
        more = _with_cures(survey, changes, [*(one for one in broken if one.search and changes), *own], True)
        if all(gauge.holds(more) for gauge in gauges):
            return more
    trial = survey.under(*changes).with_targets([gauge.target for gauge in gauges])
    with gathered_warnings(pass_on=False):
        found = fewest_changes(trial, limits.CURE_TRIES)
    return _joined(changes, found.changes) if found.met else None
