"""A study's targets as tests, the smallest change that meets one, and the fewest changes that meet them all."""

import heapq
import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from probkit.balance.lever_search import Adjustment, Lever, Trail, in_turn, smallest_changes, surely_below
from probkit.balance.searches import is_price
from probkit.balance.sentences import number_in_words, quoted
from probkit.balance.side_effects import effects_of, objection
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import Changes, Gauge, gap_in, gauges_of, lost_targets, results_of, undecided
from probkit.base import limits
from probkit.base.errors import gathered_warnings, shown, warn
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.running.method import Rng
from probkit.language import Words, read_language
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Row
from probkit.tables.asking import tools_method
from probkit.tables.catalog import FINDINGS, table_named
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.studies import StudyLike, study_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("value", "low", "high"), "mean"),
    **dict.fromkeys(("met", "table", "where", "column", "cure", "remedy"), "text"),
}
Plan = tuple[Adjustment, ...]  # of different levers
_SPARE_CHANGES = 2  # beyond one for each missed target
_FEW_LEVERS = 12  # an exact target with no more than these is searched step by step
_SLOW_TRY = 10  # what a try counts for where a fight or a scene is played
_TRIES_IN_A_CHECK = 5  # what the search for harm counts for
_SETBACK = 1.25  # another target that is missed may not be missed by more than this many times as much
_BREADTH = 240  # for each further change, the plans to go on from times the levers to try


@gathered_warnings()
def targets(
    study: StudyLike = None,
    *,
    rules: RuleChanges = None,
    simulate: int | None = None,
    rng: Rng = None,
    cures: bool = True,
    lang: str = "en",
) -> pd.DataFrame:
    """Test a study's targets. Where one covers several rows, ``value`` and ``where`` are those of the worst.

    A missed target gets a cure: the smallest single change that meets it, loses no other and brings no contradiction.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.
        cures: False only tests the targets, and leaves ``cure`` and ``remedy`` empty.
        lang: The language of ``remedy``: "en", "de" or "th".

    Returns:
        The columns name, value, low, high, met, table, where, column, cure and remedy. ``cure`` is text for ``rules``.
        ``remedy`` says what it does or, where there is none, how near a change comes. A simulated value has value_low
        and value_high, and its target is met only if all between them is in range.

    >>> from probkit import Study, Target, targets
    >>> seven = {"expression": "2d6", "value": 7}
    >>> often = Target("Sevens", table="dice", where=seven, column="chance", between=["15%", "20%"])
    >>> targets(Study(targets=[often]))[["value", "met"]].round(3)
       value   met
    0  0.167  True
    """
    chosen = study_of(study, rules)
    survey = Survey(chosen, games_in(chosen), Words(read_language(lang)), tools_method(simulate, rng))
    gauges = gauges_of(survey)
    rows = [result | {"cure": "", "remedy": ""} for result in results_of(gauges)]
    for gauge, row in zip(gauges, rows, strict=True):
        if cures and not row["met"]:
            found = cure_of(survey, gauge, gauges)
            row["cure"] = found.rules_in(chosen)[0] if found.met else ""
            row["remedy"] = f"{found.remark} {side_effects(survey, found)}".strip()
    for row in filter(undecided, rows):
        warn(
            f"target {shown(row['name'])} counts as missed, since its interval lies partly outside the range. "
            "More trials would decide it: raise simulate."
        )
    return targets_frame(rows, chosen)


def targets_frame(rows: Sequence[Row], study: Study) -> pd.DataFrame:
    quoted = figure_kinds(table_named(row["table"], study) for row in rows)
    return frame_of(rows, About("targets", ("name",), _KINDS, chart="targets", figure_kinds=quoted))


# Cures


class TargetCure(NamedTuple):
    changes: Changes  # unless it is met, those that come nearest, or none
    results: list[Row]  # of every target, under them
    met: bool
    remark: str  # what a cure does; or why there is none, and where the figure levels off

    def rules_in(self, study: Study) -> list[str]:
        return [change.text_in(study) for change in self.changes]


def cure_of(survey: Survey, gauge: Gauge, gauges: Sequence[Gauge]) -> TargetCure:
    """The smallest single change that meets one of the targets, sets no other back, and raises no objection."""
    words = survey.words
    if not gauge.is_missed:
        return _cure_from(gauges, (), False, words("lever.undecided"))
    search = _Search(survey, gauges, limits.CURE_TRIES)
    try:
        for found in search.meeting(gauge, (), gauge.levers):
            if search.accepts((found,), [gauge]):
                remark = words("lever.cures", **_told(survey, gauge, (found.change,)))
                return _cure_from(gauges, (found,), True, remark)
    except _OutOfTries:
        remark = words("lever.stopped")
        return _cure_from(gauges, (), False, f"{remark} {words('lever.try_tune')}")
    remarks = [words("lever.no_cure" if gauge.levers else "lever.no_levers"), search.why_not(gauge)]
    return _cure_from(gauges, (), False, " ".join(filter(None, remarks)))


def fewest_changes(survey: Survey, limit: limits.Limit = limits.TUNE_TRIES) -> TargetCure:
    """The fewest changes found that meet all targets together, or else those that come nearest.

    Every lever is tried alone. Sets of several grow from the most promising smaller sets, so one may be overlooked.
    """
    gauges = gauges_of(survey)
    results_of(gauges)
    missed = [gauge for gauge in gauges if gauge.is_missed]
    if not missed:
        return _cure_from(gauges, (), True, "")
    search = _Search(survey, gauges, limit)
    words = survey.words
    sound: list[Plan] = [()]
    plans = list(sound)
    try:
        for _ in range(len(missed) + _SPARE_CHANGES):
            grown = []
            for plan in plans:
                finished, further = search.extend(plan)
                if finished:
                    return _cure_from(gauges, search.lightened(finished), True, "")
                grown.append(further)
            plans = search.most_promising(in_turn(grown))
            sound += plans
        remark = " ".join(filter(None, [words("lever.no_set"), *map(search.why_not, missed)]))
    except _OutOfTries:
        remark = words("lever.stopped")
    return _cure_from(gauges, min(sound, key=search.distance), False, remark)


def side_effects(survey: Survey, found: TargetCure) -> str:
    """In words, the figure that it moves most anywhere in the study, and any finding that it brings."""
    with gathered_warnings(pass_on=False):  # of tables that nobody has asked for
        return effects_of(survey, found.changes).text if found.changes else ""


def how_far(survey: Survey, gauge: Gauge, levers: Sequence[Lever]) -> str:
    """How much of one of these levers would meet a missed target, or how near it comes. Empty if none helps."""
    search = _Search(survey, [gauge], limits.CURE_TRIES)
    try:
        found = next(search.meeting(gauge, (), levers), None)
    except _OutOfTries:
        return survey.words("lever.stopped")
    return survey.words("lever.would_meet", **_told(survey, gauge, (found.change,))) if found else search.why_not(gauge)


class _OutOfTries(Exception):
    pass


@dataclass
class _Search:
    survey: Survey
    gauges: Sequence[Gauge]
    limit: limits.Limit
    spent: int = 0  # in tries, and not in seconds, so that the advice is the same on every machine
    tried: set[Hashable] = field(default_factory=set)
    trails: dict[tuple[Gauge, Plan], Trail] = field(default_factory=dict)
    turned_down: dict[Plan, str] = field(default_factory=dict)  # with the reason

    def meeting(self, gauge: Gauge, plan: Plan, levers: Iterable[Lever]) -> Iterator[Adjustment]:
        """The adjustments that meet one target when they are added to the plan, the smallest first.

        A price comes before all else, since it changes nothing in play.
        """
        shortfall = gauge.shortfall_after(_changes(plan))

        def counted(*changes: Change) -> Figure | None:
            self._spend((gauge, plan, changes), _cost_of_a_try(gauge))
            return shortfall(*changes)

        taken = {one.lever.unchanged for one in plan}
        free = [lever for lever in levers if lever.unchanged not in taken]
        every_step = not plan and _is_small(gauge)
        trail = self.trails.setdefault((gauge, plan), {})
        table = gauge.selection.table
        is_priced = gauge.selection.column in table.even
        with gathered_warnings(pass_on=False):  # of rules that nobody has asked for
            prices = [lever for lever in free if is_priced and is_price(table, self.survey, lever)]
        others = [lever for lever in free if lever not in prices]
        for group in filter(None, (prices, others)):
            yield from smallest_changes(group, counted, trail, every_step)

    def accepts(self, plan: Plan, aims: Sequence[Gauge]) -> bool:
        """Whether it meets these targets and does no harm. The cheap tests come first."""
        changes = _changes(plan)
        if not all(gauge.holds(changes) for gauge in aims):
            return False
        words = self.survey.words
        lost = lost_targets(self.gauges, changes)
        set_back = [gauge.target.name for gauge in self.gauges if not lost and _is_set_back(gauge, changes)]
        if lost:
            reason = words("lever.loses", targets=quoted(lost, words))
        elif set_back:
            reason = words("lever.sets_back", targets=quoted(set_back, words))
        elif not all(gauge.holds_again(changes) for gauge in aims if gauge.is_missed):
            reason = words("lever.by_luck")
        else:
            reason = self._objection(plan)
        if reason:
            self.turned_down[plan] = reason
        return not reason

    def extend(self, plan: Plan) -> tuple[Plan | None, list[Plan]]:
        """The plan finished with one more change, if that can be done; or else the ways to go on, the best first."""
        missed = [gauge for gauge in self.gauges if not gauge.holds(_changes(plan))]
        if not missed or not all(gauge.result(_changes(plan)) for gauge in missed):
            return None, []
        levers = [gauge.levers_after(_changes(plan)) for gauge in missed]
        shared = set.intersection(*({lever.unchanged for lever in own} for own in levers))
        for_all = [lever for lever in levers[0] if lever.unchanged in shared]
        for found in heapq.merge(*(self.meeting(gauge, plan, for_all) for gauge in missed), key=lambda one: one.size):
            if self.accepts((*plan, found), self.gauges):
                return (*plan, found), []
        guide = missed[0]
        cures = list(itertools.islice(self.meeting(guide, plan, levers[0]), 3 * self._breadth))
        cures.sort(key=lambda found: self.distance((*plan, found)))
        start = guide.shortfall_after(_changes(plan))() or 0.0
        trail = self.trails.get((guide, plan), {})
        helps = [one for one in trail if surely_below(trail[one], start)]
        helps.sort(key=lambda one: (round(float(trail[one]), 3), one.size))
        ways_on = in_turn([_mixed(cures), _mixed(helps)])
        if not plan and _is_small(guide):  # two changes may work together though neither helps alone
            ways_on += sorted(trail.keys() - set(helps), key=lambda one: (one.size, one.change))
        return None, [(*plan, one) for one in ways_on]

    def most_promising(self, plans: Iterable[Plan]) -> list[Plan]:
        distinct = {frozenset(_changes(plan)): plan for plan in plans}
        sound = (plan for plan in distinct.values() if not self._objection(plan))
        return list(itertools.islice(sound, self._breadth))

    def lightened(self, plan: Plan) -> Plan:
        """The plan without a change that it does not need, and with fewer steps in all where that will do."""
        try:
            lighter = next((one for one in self._lighter(plan) if self.accepts(one, self.gauges)), None)
        except _OutOfTries:
            return plan
        return plan if lighter is None else self.lightened(lighter)

    def _lighter(self, plan: Plan) -> Iterator[Plan]:
        """One change goes or shrinks. Another may then grow, if by less."""
        for position, one in enumerate(plan if len(plan) > 1 else ()):
            others = (*plan[:position], *plan[position + 1 :])
            yield others
            for steps in sorted({one.steps // 2, 3 * one.steps // 4, one.steps - 1} - {0}):
                shrunk = one._replace(steps=steps)
                yield (*plan[:position], shrunk, *plan[position + 1 :])
                for other in others:
                    rest = (shrunk, *(kept for kept in others if kept is not other))
                    guide = next((gauge for gauge in self.gauges if not gauge.holds(_changes(rest))), None)
                    grown = next(self.meeting(guide, rest, [other.lever]), None) if guide else None
                    if grown and _size((*rest, grown)) < _size(plan):
                        yield (*rest, grown)

    def distance(self, plan: Plan) -> tuple[object, ...]:
        """The least is nearest to meeting all targets."""
        results = [gauge.result(_changes(plan)) for gauge in self.gauges]
        gaps = [max(float(gap_in(one)), 0) if one else math.inf for one in results]
        return sum(not (one and one["met"]) for one in results), round(sum(gaps), 4), len(plan), _size(plan)

    def why_not(self, gauge: Gauge) -> str:
        """Why the smallest change that meets the target was turned down; or else how near a single change comes."""
        words = self.survey.words
        for plan, reason in self.turned_down.items():
            if len(plan) == 1 and gauge.holds(_changes(plan)):
                return words("lever.turned_down", reason=reason, **_told(self.survey, gauge, _changes(plan)))
        trail = self.trails.get((gauge, ()), {})
        start = gauge.shortfall_after(())() or 0.0
        helps = [one for one in trail if surely_below(trail[one], start)]
        if not helps:
            return ""
        best = min(helps, key=lambda one: float(trail[one]))
        along = sorted((one for one in trail if one.way is best.way), key=lambda one: one.steps)
        nearest = next(one for one in along if not surely_below(trail[best], trail[one]))
        result = gauge.result((nearest.change,))
        phrase = "lever.may_meet" if result and undecided(result) else "lever.nearest"
        if phrase == "lever.nearest" and _is_level(gauge, nearest, along[-1]):
            phrase = "lever.levels_off"
        told = _told(self.survey, gauge, (nearest.change,), digits=1 if isinstance(trail[best], Estimate) else 2)
        return words(phrase, lever=nearest.change.name_in(self.survey.study), **told)

    @property
    def _breadth(self) -> int:
        return max(2, _BREADTH // max(1, *(len(gauge.levers) for gauge in self.gauges)))

    def _spend(self, on: Hashable, tries: int) -> None:
        if on not in self.tried:
            self.tried.add(on)
            self.spent += tries
        if self.spent > self.limit.most:
            raise _OutOfTries

    def _objection(self, plan: Plan) -> str:
        self._spend(plan, _TRIES_IN_A_CHECK * max(map(_cost_of_a_try, self.gauges)))
        with gathered_warnings(pass_on=False):  # of tables that nobody has asked for
            return objection(self.survey, *_changes(plan))


def _cost_of_a_try(gauge: Gauge) -> int:
    table = gauge.selection.table
    is_played = table.may_simulate or table.trace or any(option.name == "best" for option in table.options)
    return _SLOW_TRY if is_played or table is FINDINGS else 1


def _is_set_back(gauge: Gauge, changes: Changes) -> bool:
    """Whether a target that is missed already would be missed by clearly more."""
    if not gauge.is_missed:
        return False
    after = gauge.result(changes)
    return not after or surely_below(_SETBACK * float(gap_in(gauge.standing)), gap_in(after))


def _is_small(gauge: Gauge) -> bool:
    return len(gauge.levers) <= _FEW_LEVERS and not isinstance(gauge.standing["value"], Estimate)


def _is_level(gauge: Gauge, first: Adjustment, last: Adjustment) -> bool:
    """Whether the figure stays as it is over a good stretch further on."""
    one, two = (gauge.result((end.change,)) for end in (first, last))
    if not one or not two or last.steps < 1.4 * first.steps:
        return False
    return not surely_below(gap_in(one), gap_in(two)) and not surely_below(gap_in(two), gap_in(one))


def _changes(plan: Plan) -> Changes:
    return tuple(one.change for one in plan)


def _size(plan: Plan) -> tuple[int, float]:
    """Of as many steps in all, evenly shared ones are smaller."""
    return sum(one.size[0] for one in plan), round(sum(one.size[1] ** 2 for one in plan), 9)


def _mixed(adjustments: Sequence[Adjustment]) -> list[Adjustment]:
    """Each lever's best comes before any lever's second best."""
    by_lever: dict[Change, list[Adjustment]] = {}
    for one in adjustments:
        by_lever.setdefault(one.lever.unchanged, []).append(one)
    return in_turn(by_lever.values())


def _cure_from(gauges: Sequence[Gauge], plan: Plan, met: bool, remark: str) -> TargetCure:
    changes = _changes(plan)
    results = [gauge.result(changes) or gauge.standing | {"value": math.nan, "met": False} for gauge in gauges]
    return TargetCure(changes, results, met, remark)


def _told(survey: Survey, gauge: Gauge, changes: Changes, digits: int = 1) -> dict[str, str]:
    """The parts of a sentence on what changes do to a target."""
    after = gauge.result(changes) or {"value": math.nan}
    kind = gauge.selection.kind
    return {
        "rule": ", ".join(change.in_words(survey.study, survey.words) for change in changes),
        "before": number_in_words(gauge.standing["value"], kind, survey.words),
        "after": number_in_words(after["value"], kind, survey.words, digits),
    }
