"""A study's findings as a reader gets them: one for each cause, each with its cure, and what is broken first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from probkit.balance.cures import Remedy, best_cure, findings_under
from probkit.balance.detectors import Case
from probkit.balance.effects import effects_of, gauges_in
from probkit.balance.measuring import Gauge, gap_in
from probkit.balance.searches import Search
from probkit.balance.searching import searches_in
from probkit.balance.sentences import (
    Telling,
    change_in_words,
    figure_in_words,
    first_few,
    number_in_words,
    quoted,
    setting_in_words,
)
from probkit.balance.survey import Survey
from probkit.balance.target_cures import cure_of
from probkit.base.errors import hint, placed, shown, warn, worded
from probkit.base.progress import tracked
from probkit.language import Words
from probkit.tables.catalog import FINDINGS
from probkit.tables.frames import about_table
from probkit.tables.phrases import cases_text

_FELT = 0.01  # a ruling that moves a finding's size by this much is named
_MOST_FIGURES = 5  # cases of a finding to show in a table
_URGENT = ("inversion", "uneven", "weak_link", "unused")  # of what is worth a look, these come first


@dataclass(frozen=True, eq=False)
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
    search: Search | None = None  # that found it
    gauge: Gauge | None = None  # if it is a missed target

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
    searched: list[str]  # the names of the tables
    notes: list[str]  # on what was searched, and what was not


def listing_of(survey: Survey, every: bool = False, cures: bool = True, only: Sequence[str] = ()) -> Listing:
    """Without ``cures``, no other rules are tried: no finding has a remedy or rests on a ruling, nothing warns, and
    targets are not looked at.

    ``every`` lists each case by itself. ``only`` is as for ``searches_in``.
    """
    searches = searches_in(survey, only)
    found = [finding for search in tracked("Searching", searches) for finding in _found_by(search, survey)]
    if cures and not only:
        found += _missed_targets(survey)
    aside = [finding for finding in found if finding.id in survey.study.intended]
    listed = [finding for finding in found if not any(_goes_with(finding, one) for one in aside)]
    if not every:
        listed = one_for_each_cause(listed, survey.words)
    if cures:
        listed = [_with_cure(survey, finding) for finding in tracked("Trying cures", listed)]
    if every:
        listed = [one for finding in listed for one in _case_by_case(survey, finding)]
    if cures and not only:
        suspected = [id for search in searches for id in search.suspects(survey)]
        _warn_of_strays(survey, [*suspected, *(finding.id for finding in found)])
    covered = {search.table for search in searches}
    searched = [table.name for table in survey.tables() if table.name in covered and not survey.is_left_out(table)]
    listing = Listing(sorted(listed, key=lambda finding: finding.rank), aside, searched, [])
    return listing._replace(notes=list(_notes(survey, searches, listing)))


def _found_by(search: Search, survey: Survey) -> Iterator[Finding]:
    game = survey.table(search.table).game
    for id, cases in search.findings(survey).items():
        tellings = [search.tell(survey, case) for case in cases[:_MOST_FIGURES]]
        figures = [telling.figures for telling in tellings]
        yield Finding(id, game, search.table, cases, tellings[0], figures, search=search)


def _missed_targets(survey: Survey) -> Iterator[Finding]:
    """A target on findings is missed through a finding that is listed anyway."""
    words = survey.words
    counts = Counter[str]()
    for gauge in gauges_in(survey):
        table, _, _, column = gauge.selection
        id = ".".join([*table.name.split(), "missed", column])
        counts[id] += 1
        if not gauge.is_missed or table is FINDINGS:
            continue
        row = gauge.worst_of(gauge.rows(()) or [])
        kind = table.columns[column]
        value, low, high = (number_in_words(one, kind, words) for one in (row[column], *gauge.target.between))
        figure = figure_in_words(survey, table, row, column)
        wanted = words("detail.between", low=low, high=high)
        about = about_table(table, survey.study)
        figures = (cases_text(about, about.keys, row, words), about.spoken(column, words), value, wanted)
        detail = words("detail.missed", figure=figure, value=value, wanted=wanted)
        telling = Telling(words("headline.missed", name=gauge.target.name), detail, figures)
        size = float(gap_in(gauge.standing))
        if kind == "mean":
            size /= max(size, abs(float(row[column])), *map(abs, gauge.target.between))
        case = Case("missed", column, min(1.0, size), "", column, (row,), broken=True)
        id += f".{counts[id]}" if counts[id] > 1 else ""
        yield Finding(id, table.game, table.name, [case], telling, [figures], gauge=gauge)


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


def _goes_with(finding: Finding, intended: Finding) -> bool:
    """A cause that is meant is meant wherever it shows. Of several poor choices, each needs its own id."""
    return finding is intended or (finding.cases[0].kind != "dominated" and _follows_from(finding, intended))


def _with_others(first: Finding, others: Sequence[Finding], words: Words) -> Finding:
    if not others:
        return first
    if first.cases[0].kind == "dominated":
        remark = words("detail.also_dominated", choices=first_few([str(one.cases[0].cause) for one in others], words))
    else:
        remark = " ".join(_where_else(first, others, words))
    figures = [*first.figures, *(other.figures[0] for other in others if other.figures)]
    return replace(first.with_remark(remark), also=[other.id for other in others], figures=figures)


def _where_else(first: Finding, others: Sequence[Finding], words: Words) -> Iterator[str]:
    alike = [one for one in others if one.cases[0].kind == first.cases[0].kind]
    tables = list(dict.fromkeys(one.table for one in alike if one.table != first.table))
    if tables:
        yield words("detail.also_in", tables=first_few(tables, words))
    headlines = [one.telling.headline for one in others if one not in alike]
    if headlines:
        yield words("detail.also", headlines=quoted(headlines, words))


def _with_cure(survey: Survey, finding: Finding) -> Finding:
    search = finding.search
    if search is None:
        return _with_target_met(survey, finding.gauge, finding) if finding.gauge else finding
    finding = _with_rulings(survey, search, finding)
    cure = best_cure(survey, search, finding.id)
    return replace(finding, tried=cure) if isinstance(cure, str) else replace(finding, remedy=cure)


def _with_target_met(survey: Survey, gauge: Gauge, finding: Finding) -> Finding:
    found = cure_of(survey, gauge, gauges_in(survey))
    if not found.met:
        return replace(finding, tried=found.remark)
    [change] = found.changes
    value = (gauge.result(found.changes) or gauge.standing)["value"]
    kind = gauge.selection.kind
    result = survey.words("remedy.meets", value=number_in_words(value, kind, survey.words))
    remedy = Remedy(change, 0.0, change_in_words(survey, change), result, effects_of(survey, [change]))
    return replace(finding, remedy=remedy)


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
            advice = hint(id, ids) + worded("`probkit findings` shows each finding's id.", in_app="")
            warn(placed("intended", f"under these rules, no finding has the id {shown(id)}. " + advice))


def _notes(survey: Survey, searches: Sequence[Search], listing: Listing) -> Iterator[str]:
    """What was not checked must never pass for sound."""
    words = survey.words
    if not listing.searched:
        yield words("searched.nothing")
    else:
        phrase = "searched.tables" if listing.findings or listing.aside else "searched.in_vain"
        yield words(phrase, tables=words.join(map(words.table, listing.searched)))
    if survey.skipped:
        yield words("searched.too_large", names=words.join(map(words.table, survey.skipped)))
    covered = {search.table for search in searches_in(survey)}
    unsearched = [one.name for one in survey.tables() if one.name not in covered and list(one.cases(survey.study))]
    if unsearched:
        yield words("searched.not", tables=words.join(map(words.table, unsearched)))
    for search in searches:
        if search.doubt:
            for cases in search.dismissed(survey):
                yield words(f"searched.{search.doubt}", headline=search.tell(survey, cases[0]).headline)
    if listing.aside:
        yield words("detail.intended", ids=words.join(finding.id for finding in listing.aside))
