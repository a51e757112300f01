"""The single change that does most against a finding, and least to the rest of the game."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probkit.balance.detectors import Case, interval
from probkit.balance.searches import EASED, Cure, Findings, Search
from probkit.balance.sentences import change_in_words, first_few
from probkit.balance.side_effects import Effects, effects_of, gauges_in, largest_by_table, objection
from probkit.balance.survey import Change, Survey
from probkit.balance.target_gauges import lost_targets

_MOST_REASONS = 2  # changes that are told with what speaks against them
_MOST_SIMULATED = 2  # helpful changes to choose from, where each takes all of a table's trials


class Remedy(NamedTuple):
    """A cure that was found, with all that it does."""

    change: Change
    size: float  # of the finding, once the change is made
    advice: str  # a sentence on what to do
    result: str  # and one on what that does to the finding
    effects: Effects

    @property
    def text(self) -> str:
        return f"{self.advice} {self.result} {self.effects.text}"


class _Outcome(NamedTuple):
    cure: Cure
    gone: bool
    size: float
    breeds: bool  # whether the same search then has a finding that it had not

    @property
    def merit(self) -> tuple[bool, bool, float]:
        """Lowest is best."""
        return not self.gone, self.breeds, round(self.size, 9)


def findings_under(survey: Survey, search: Search, *changes: Change) -> Findings | None:
    """None where the game does not work with the changes."""
    try:
        return search.findings(survey.under(*changes))
    except survey.failures(changes):
        return None


def best_cure(survey: Survey, search: Search, id: str) -> Remedy | str:
    """The cure of one of the search's findings or, if there is none, what was tried in words.

    One that loses a target is taken only if no other will do.
    """
    found = search.findings(survey)
    case = found[id][0]
    is_simulated = survey.table(search.table).own and interval(case.rows[0], case.column)
    outcomes = dict[Change, _Outcome | None]()
    for cure in search.cures(survey, case):
        outcomes[cure.change] = _outcome(survey, search, found, id, cure)
        if is_simulated and sum(map(bool, outcomes.values())) == _MOST_SIMULATED:
            break
    helpful = sorted(filter(None, outcomes.values()), key=lambda outcome: outcome.merit)
    turned_down: dict[Change, str] = {}
    costly = list[_Outcome]()
    for _, equals in itertools.groupby(helpful, lambda outcome: outcome.merit):
        for outcome in _gentlest_first(survey, list(equals)):
            change = outcome.cure.change
            try:
                reason = objection(survey, change)
                if reason:
                    turned_down[change] = reason
                elif lost_targets(gauges_in(survey), (change,)):
                    costly.append(outcome)
                else:
                    return _remedy(survey, search, id, outcome)
            except survey.failures([change]):
                turned_down[change] = survey.words("objection.fails")
    if costly:
        return _remedy(survey, search, id, costly[0])
    return _tried(survey, list(outcomes), turned_down)


def _outcome(survey: Survey, search: Search, found: Findings, id: str, cure: Cure) -> _Outcome | None:
    """None unless the cure helps."""
    cases = found[id]
    try:
        if not search.promising(survey, cases[0], cure.change):
            return None
        after = search.findings(survey.under(cure.change))
    except survey.failures([cure.change]):
        return None
    bred = {after[other][0].kind for other in after if other not in found}
    if cases[0].kind in bred and cases[0].kind in ("dominated", "dominant"):  # the same problem, the other way round
        return None
    if id not in after:
        return _Outcome(cure, True, 0.0, bool(bred))
    if after[id][0].broken:  # a smaller contradiction is still one
        return None
    if after[id][0].size < EASED * cases[0].size and _largest(after[id]) <= _largest(cases):
        return _Outcome(cure, False, after[id][0].size, bool(bred))
    return None


def _largest(cases: Sequence[Case]) -> float:
    return max(case.size for case in cases)


def _gentlest_first(survey: Survey, outcomes: list[_Outcome]) -> Iterator[_Outcome]:
    """A side effect only grows from table to table. So only the cure with the least so far needs its next table."""
    tables = [largest_by_table(survey, [outcome.cure.change]) for outcome in outcomes]
    so_far = dict.fromkeys(range(len(outcomes)), 0.0)
    while so_far:
        least = min(so_far, key=lambda place: round(so_far[place], 9))
        try:
            further = next(tables[least], None) if len(so_far) > 1 else None
        except survey.failures([outcomes[least].cure.change]):
            further = None
        if further is None:
            del so_far[least]
            yield outcomes[least]
        else:
            so_far[least] = max(so_far[least], further.size)


def _remedy(survey: Survey, search: Search, id: str, outcome: _Outcome) -> Remedy:
    words = survey.words
    change = outcome.cure.change
    case = search.findings(survey)[id][0]
    doubtful = search.suspects(survey.under(change)).get(id) if search.doubt else None
    if outcome.gone and doubtful:
        result = words(f"remedy.gone_but_{search.doubt}", after=words.points(doubtful[0].size))
    elif outcome.gone:
        result = words("remedy.gone")
    elif survey.table(search.table).columns[case.column] == "chance":
        result = words("remedy.eased", before=words.share(case.size), after=words.points(outcome.size))
    else:
        result = words("remedy.eased_share", before=words.percent(case.size), after=words.percent(outcome.size))
    advice = change_in_words(survey, change, outcome.cure.advice)
    return Remedy(change, outcome.size, advice, result, effects_of(survey, [change]))


def _tried(survey: Survey, changes: Sequence[Change], turned_down: dict[Change, str]) -> str:
    words = survey.words
    if not changes:
        return words("remedy.nothing_to_try")
    sentences = [
        words("remedy.turned_down", rule=change.in_words(survey.study, words), reason=reason)
        for change, reason in itertools.islice(turned_down.items(), _MOST_REASONS)
    ]
    if len(turned_down) > _MOST_REASONS:
        others = [change.in_words(survey.study, words) for change in turned_down][_MOST_REASONS:]
        sentences.append(words("remedy.harmful", rules=first_few(others, words)))
    weak = [change.in_words(survey.study, words) for change in changes if change not in turned_down]
    if weak:
        sentences.append(words("remedy.too_weak", rules=first_few(weak, words)))
    return " ".join(sentences)
