"""Balance problems as a reader gets them: one for each cause, each with its cure, and what is broken first."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from probkit.balance.cures import Remedy, best_cure, findings_under
from probkit.balance.detectors import Case
from probkit.balance.frame_findings import cases_in
from probkit.balance.searches import Search, by_id, searches_in
from probkit.balance.sentences import (
    Telling,
    change_in_words,
    figure_in_words,
    first_few,
    number_in_words,
    phrase_for,
    quoted,
    setting_in_words,
    told,
)
from probkit.balance.side_effects import effects_of, gauges_in
from probkit.balance.survey import Survey, games_covered
from probkit.balance.target_gauges import Gauge, gap_in
from probkit.balance.targets import cure_of
from probkit.base.errors import InputError, gathered_warnings, hint, placed, shown, warn, worded
from probkit.base.progress import tracked
from probkit.engine.running.method import Rng
from probkit.language import Words, capital, read_language
from probkit.study.model import Study
from probkit.study.overrides import RuleChanges, with_rules
from probkit.study.tables import Row
from probkit.tables.asking import tools_method
from probkit.tables.catalog import FINDINGS
from probkit.tables.frames import About, about_of, about_table, checked, frame_of, rows_of
from probkit.tables.phrases import cases_text
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike

_FELT = 0.01  # a ruling that moves a finding's size by this much is named
_MOST_FIGURES = 5  # cases of a finding to show in a table
_URGENT = ("inversion", "uneven", "weak_link", "unused")  # of what is worth a look, these come first
BROKEN = "broken"
WORTH_A_LOOK = "worth a look"
_ABOUT = About(
    "findings",
    ("game", "kind"),
    {
        **{"size": "chance", "message": "text", "table": "text", "cases": "mean", "rests_on": "text"},
        **{"id": "text", "cure": "text", "cured_size": "chance", "side_effect": "chance"},
        **dict.fromkeys(("headline", "detail", "remedy", "verdict", "column", "also", "brings", "tried"), "text"),
    },
    chart="findings",
)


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


# As a table


@gathered_warnings()
def findings(
    study: StudyLike | pd.DataFrame = None,
    *,
    rules: RuleChanges = None,
    game: str | None = None,
    column: str | None = None,
    every: bool = False,
    lang: str = "en",
    simulate: int | None = None,
    rng: Rng = None,
) -> pd.DataFrame:
    """Balance problems in a study or in any table, each with a cure where one is found.

    What is broken comes first: contradictions and missed targets. The rest may be meant, and is worth a look.

    Args:
        study: A Study, a study file, or a table as a DataFrame. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        game: Only the game of this name.
        column: In a table of your own, the chance to look at.
        every: List every case, and not only the most telling one of each finding.
        lang: The language of the sentences: "en", "de" or "th".
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.

    Returns:
        The columns game, kind, size, message, table, cases, rests_on, id, cure, cured_size, side_effect, headline,
        detail, remedy, verdict, column, also, brings and tried. ``cure`` is text for ``rules``, and is empty where no
        cure was found.

    >>> from probkit import Game, Study, d, findings
    >>> game = Game("duel", rules={"goal": 6})
    >>> @game.table(sides=[4, 6, 8])
    ... def attack(sides, rules):
    ...     return d(sides).explode() >= rules.goal
    >>> findings(Study(games=[game]))[["id", "size", "cure", "cured_size"]].round(3)
                          id   size    cure  cured_size
    0  duel.attack.inversion  0.021  goal=7         0.0
    """
    words = Words(read_language(lang))
    if isinstance(study, pd.DataFrame):
        if rules is not None or game is not None:
            raise InputError("a table is already worked out, so rules and game do not apply. Leave them out.")
        return as_frame(_in_frame(checked(study), column, every, words), Study())
    if column is not None:
        raise InputError("column goes with a table of your own, as in findings(table, column=...).")
    plain = study_for(study, words)
    changed = with_rules(plain, rules)
    return findings_in(Survey(changed, games_covered(game, plain, changed), words, tools_method(simulate, rng)), every)


def findings_in(survey: Survey, every: bool = False, cures: bool = True, only: Sequence[str] = ()) -> pd.DataFrame:
    return as_frame(listing_of(survey, every, cures, only), survey.study)


def _in_frame(frame: pd.DataFrame, column: str | None, every: bool, words: Words) -> Listing:
    about = about_of(frame)
    game = about.game or ("dice" if about.name == "dice" else "own")
    found, keys = cases_in(about, rows_of(frame), column)
    listed = []
    for id, cases in by_id(about.name, found).items():
        for group in [[case] for case in cases] if every else [cases]:
            phrase = phrase_for(about, group[0], declared=False) if column else ""
            listed.append(Finding(id, game, about.name, group, told(about, group[0], words, phrase)))
    if not every:
        listed = one_for_each_cause(listed, words)
    note = words("searched.keys", keys=words.join(keys)) if keys else words("searched.nothing")
    if keys and not listed:
        note = f"{words('report.nothing_broken')} {note}"
    return Listing(sorted(listed, key=lambda finding: finding.rank), [], [about.name] if keys else [], [note])


def as_frame(listing: Listing, study: Study) -> pd.DataFrame:
    return frame_of([_row(finding, study) for finding in listing.findings], replace(_ABOUT, notes=listing.notes))


def _row(finding: Finding, study: Study) -> Row:
    case = finding.cases[0]
    remedy = finding.remedy
    headline, detail, _ = finding.telling
    return {
        "game": finding.game,
        "kind": case.kind,
        "size": case.size,
        "message": f"{headline}: {detail}",
        "table": finding.table,
        "cases": len(finding.cases),
        "rests_on": ", ".join(finding.rests_on),
        "id": finding.id,
        "cure": remedy.change.text_in(study) if remedy else "",
        "cured_size": remedy.size if remedy else math.nan,
        "side_effect": remedy.effects.side_effect if remedy else math.nan,
        "headline": headline,
        "detail": capital(detail),
        "remedy": remedy.text if remedy else "",
        "verdict": BROKEN if finding.broken else WORTH_A_LOOK,
        "column": case.column,
        "also": ", ".join(finding.also),
        "brings": ", ".join(remedy.effects.brought) if remedy else "",
        "tried": finding.tried,
    }
