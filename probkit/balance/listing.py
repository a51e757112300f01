"""A study's findings as a reader gets them: one for each cause, each with its cure, and what is broken first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from probkit.balance.cures import Remedy, best_cure, findings_under
from probkit.balance.detectors import Case
from probkit.balance.searches import Search
from probkit.balance.searching import searches_in
from probkit.balance.sentences import Telling, first_few, quoted, setting_in_words
from probkit.balance.survey import Survey
from probkit.base.errors import hint, shown, warn
from probkit.base.progress import tracked
from probkit.language import Words

_FELT = 0.01  # a ruling that moves a finding's size by this much is named
_MOST_FIGURES = 5  # cases of a finding to show in a table
_URGENT = ("inversion", "uneven", "weak_link", "unused")  # of what is worth a look, these come first


@dataclass(frozen=True)
class Finding:
    id: str
    game: str
    table: str
    cases: Sequence[Case]  # the most telling first
    telling: Telling  # of the first
    figures: Sequence[Sequence[str]] = ()  # of the first few, as rows of a table
    also: Sequence[str] = ()  # the ids of other findings with the same cause
    rests_on: Sequence[str] = ()  # rulings
    remedy: Remedy | None = None
    tried: str = ""  # in words, where there is no remedy
    search: Search | None = field(default=None, repr=False)

    @property
    def broken(self) -> bool:
        return self.cases[0].broken

    @property
    def rank(self) -> tuple[object, ...]:
        """Lowest first: contradictions, missed targets, and then what is worth a look."""
        case = self.cases[0]
        size = -round(case.size, 12)
        if case.broken:
            return 0, case.kind == "missed", not case.met, case.of_means, size
        return 1, case.kind not in _URGENT, not case.met, case.kind == "inversion", size

    def with_remark(self, remark: str) -> "Finding":
        return replace(self, telling=self.telling._replace(detail=f"{self.telling.detail} {remark}".strip()))


class Listing(NamedTuple):
    findings: list[Finding]
    aside: list[Finding]  # those that the study calls intended
    notes: list[str]  # on what was searched, and what was not


def listing_of(survey: Survey, every: bool = False, cures: bool = True, only: Sequence[str] = ()) -> Listing:
    """Without ``cures``, no other rules are tried: no finding has a remedy or rests on a ruling, and nothing warns.

    ``every`` lists each case by itself. ``only`` is as for ``searches_in``.
    """
    searches = searches_in(survey, only)
    found = [finding for search in tracked("Searching", searches) for finding in _found_by(search, survey)]
    aside = [finding for finding in found if finding.id in survey.study.intended]
    listed = [finding for finding in found if finding.id not in survey.study.intended]
    if not every:
        listed = one_for_each_cause(listed, survey.words)
    if cures:
        listed = [_with_cure(survey, finding) for finding in tracked("Trying cures", listed)]
    if every:
        listed = [one for finding in listed for one in _case_by_case(survey, finding)]
    if cures and not only:
        suspected = [id for search in searches for id in search.suspects(survey)]
        _warn_of_strays(survey, [*suspected, *(finding.id for finding in found)])
    notes = list(_notes(survey, searches, listed, aside))
    return Listing(sorted(listed, key=lambda finding: finding.rank), aside, notes)


def _found_by(search: Search, survey: Survey) -> Iterator[Finding]:
    game = survey.table(search.table).game
    for id, cases in search.findings(survey).items():
        tellings = [search.tell(survey, case) for case in cases[:_MOST_FIGURES]]
        figures = [telling.figures for telling in tellings]
        yield Finding(id, game, search.table, cases, tellings[0], figures, search=search)


def _case_by_case(survey: Survey, finding: Finding) -> Iterator[Finding]:
    for case in finding.cases:
        telling = finding.search.tell(survey, case) if finding.search else finding.telling
        yield replace(finding, cases=[case], telling=telling)


def one_for_each_cause(findings: Sequence[Finding], words: Words) -> list[Finding]:
    """A finding that has the same root as an earlier one is only mentioned there."""
    groups: list[list[Finding]] = []
    for finding in findings:
        group = next((group for group in groups if _follows_from(finding, group[0])), None)
        if group is None:
            groups.append([finding])
        else:
            group.append(finding)
    return [_with_others(first, others, words) for first, *others in groups]


def _follows_from(finding: Finding, first: Finding) -> bool:
    root = finding.cases[0].root
    if root is None or finding.game != first.game or (finding.broken and not first.broken):
        return False
    return any(case.root == root for case in first.cases)


def _with_others(first: Finding, others: Sequence[Finding], words: Words) -> Finding:
    if not others:
        return first
    if first.cases[0].kind == "dominated":
        remark = words("detail.also_dominated", choices=first_few([str(one.cases[0].cause) for one in others], words))
    else:
        headlines = [one.telling.headline for one in others if one.telling.headline != first.telling.headline]
        remark = words("detail.also", headlines=quoted(headlines, words)) if headlines else ""
    figures = [*first.figures, *(other.figures[0] for other in others if other.figures)]
    return replace(first.with_remark(remark), also=[other.id for other in others], figures=figures)


def _with_cure(survey: Survey, finding: Finding) -> Finding:
    search = finding.search
    if search is None:
        return finding
    finding = _with_rulings(survey, search, finding)
    cure = best_cure(survey, search, finding.id)
    return replace(finding, tried=cure) if isinstance(cure, str) else replace(finding, remedy=cure)


def _with_rulings(survey: Survey, search: Search, finding: Finding) -> Finding:
    """The rulings whose other reading removes the finding or, if none does, moves its size."""
    gone = list[str]()
    moved = list[str]()
    for variant in survey.variants(finding.game):
        name = variant.setting.name
        is_tried = search.rulings is None or name in search.rulings
        found = findings_under(survey, search, variant.change) if is_tried else None
        if found is None:
            continue
        if finding.id not in found:
            gone.append(name)
        elif abs(found[finding.id][0].size - finding.cases[0].size) >= _FELT:
            moved.append(name)
    names = list(dict.fromkeys(gone or moved))
    if not names:
        return finding
    words = survey.words
    labels = [setting_in_words(survey.study.game(finding.game), name, words) for name in names]
    remark = words("detail.rests" if gone else "detail.depends", rulings=words.join(labels))
    return replace(finding.with_remark(remark), rests_on=names)


def _warn_of_strays(survey: Survey, ids: Sequence[str]) -> None:
    left_out = {game.name for game in survey.study.known_games if game not in survey.games}
    for id in survey.study.intended:
        if id not in ids and id.partition(".")[0] not in left_out:
            advice = f"{hint(id, ids)}`probkit findings` shows each finding's id."
            warn(f"intended: under these rules, no finding has the id {shown(id)}. {advice}")


def _notes(
    survey: Survey, searches: Sequence[Search], listed: Sequence[Finding], aside: Sequence[Finding]
) -> Iterator[str]:
    """What was not checked must never pass for sound."""
    words = survey.words
    tables = [table for table in survey.tables() if list(table.cases(survey.study))]
    covered = {search.table for search in searches}
    searched = [table.name for table in tables if table.name in covered and not survey.is_left_out(table)]
    if not searched:
        yield words("searched.nothing")
    else:
        yield words("searched.tables" if listed or aside else "searched.in_vain", tables=words.join(searched))
    if survey.skipped:
        yield words("searched.too_large", names=words.join(survey.skipped))
    unsearched = [table.name for table in tables if table.name not in covered]
    if unsearched:
        yield words("searched.not", tables=words.join(unsearched))
    for search in searches:
        if search.doubt:
            for cases in search.dismissed(survey):
                yield words(f"searched.{search.doubt}", headline=search.tell(survey, cases[0]).headline)
    if aside:
        yield words("detail.intended", ids=words.join(finding.id for finding in aside))
