"""Balance problems in plain words, each with a cure, and those that matter most first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from probkit.balance.cures import Findings, best_cure, findings_under, remedy
from probkit.balance.detectors import Case
from probkit.balance.frame_search import cases_in
from probkit.balance.searches import Search, by_id, searches_of
from probkit.balance.sentences import Telling, phrase_for, setting_in_words, told
from probkit.balance.survey import Survey, games_covered
from probkit.base.errors import InputError, gathered_warnings, hint, shown, warn
from probkit.base.progress import tracked
from probkit.engine.running.method import Rng
from probkit.language import Words, capital, read_language
from probkit.study.overrides import RuleChanges, with_rules
from probkit.study.tables import Row
from probkit.tables.asking import tools_method
from probkit.tables.frames import About, about_of, checked, frame_of, rows_of
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike

_FELT = 0.01  # a ruling that moves a finding's size by this much is named
_NO_CURE = {"cure": "", "cured_size": math.nan, "side_effect": math.nan, "remedy": ""}
_ABOUT = About(
    "findings",
    ("game", "kind"),
    {
        **{"size": "chance", "message": "text", "table": "text", "cases": "mean", "rests_on": "text"},
        **{"id": "text", "cure": "text", "cured_size": "chance", "side_effect": "chance"},
        **{"headline": "text", "detail": "text", "remedy": "text"},
    },
    chart="findings",
)


class _Listed(NamedTuple):
    rank: tuple[object, ...]
    row: Row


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

    Contradictions come first, then what the study's characters meet, and within each of these the largest.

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
        detail and remedy. ``cure`` is text for ``rules``, and is empty where no cure was found.

    >>> from probkit import Game, Study, d, findings
    >>> game = Game("duel", rules={"goal": 6})
    >>> @game.table(sides=[4, 6, 8])
    ... def attack(sides, rules):
    ...     return d(sides).explode() >= rules.goal
    >>> findings(Study(games=[game]))[["id", "size", "cure", "cured_size"]].round(3)
                          id   size    cure  cured_size
    0  duel.attack.inversion  0.021  goal=5         0.0
    """
    words = Words(read_language(lang))
    if isinstance(study, pd.DataFrame):
        if rules is not None or game is not None:
            raise InputError("a table is already worked out, so rules and game do not apply. Leave them out.")
        return _frame(list(_in_frame(checked(study), column, every, words)))
    if column is not None:
        raise InputError("column goes with a table of your own, as in findings(table, column=...).")
    plain = study_for(study, words)
    changed = with_rules(plain, rules)
    return findings_in(Survey(changed, games_covered(game, plain, changed), words, tools_method(simulate, rng)), every)


def findings_in(survey: Survey, every: bool = False, cures: bool = True, only: Sequence[str] = ()) -> pd.DataFrame:
    """Without ``cures``, no other rules are tried: the columns on cures and rulings stay empty, and nothing warns.

    ``only`` may hold names of tables, or ids. Then no other table than theirs is searched.
    """
    listed: list[_Listed] = []
    ids: list[str] = []
    searches = [search for game in survey.games for search in searches_of(game) if not only or search.covers(only)]
    for search in tracked("Searching", searches):
        found = search.findings(survey)
        ids += found
        wanted = [id for id in found if id not in survey.study.intended]
        readings = _under_other_readings(survey, search) if wanted and cures else []
        for id in wanted:
            table = survey.table(search.table)
            lead = found[id][0]
            rulings, remark = _rulings(survey, table.game, id, lead, readings)
            shared: Row = {"game": table.game, "table": table.name, "id": id, "rests_on": ", ".join(rulings)}
            shared |= _cure(survey, search, found, id) if cures else _NO_CURE
            for case in found[id] if every else [lead]:
                row = _row(case, search.tell(survey, case), remark, 1 if every else len(found[id]))
                listed.append(_Listed(_rank(case, table.columns[case.column] == "chance"), row | shared))
    if cures and not only:
        _warn_of_strays(survey, ids)
    aside = [id for id in ids if id in survey.study.intended]
    return _frame(listed, [survey.words("detail.intended", ids=survey.words.join(aside))] if aside else [])


def _rank(case: Case, is_chance: bool) -> tuple[object, ...]:
    """Lowest first. The size of a gap between means is no match for one between chances, so it comes after."""
    if case.kind == "inversion":
        return 0, not case.met, not is_chance, -round(case.size, 12)
    return 1, not case.met, False, -round(case.size, 12)


def _under_other_readings(survey: Survey, search: Search) -> list[tuple[str, Findings]]:
    variants = list(survey.variants(survey.table(search.table).game))
    if search.rulings is not None:
        variants = [variant for variant in variants if variant.setting.name in search.rulings]
    tried = [(variant.setting.name, findings_under(survey, search, variant.change)) for variant in variants]
    return [(name, found) for name, found in tried if found is not None]


def _rulings(
    survey: Survey, game: str, id: str, lead: Case, readings: Sequence[tuple[str, Findings]]
) -> tuple[list[str], str]:
    """The rulings that remove a finding or, if none does, those that move its size; and a sentence on them."""
    gone = [name for name, found in readings if id not in found]
    moved = [name for name, found in readings if id in found and abs(found[id][0].size - lead.size) >= _FELT]
    names = list(dict.fromkeys(gone or moved))
    words = survey.words
    labels = [setting_in_words(survey.study.game(game), name, words) for name in names]
    return names, words("detail.rests" if gone else "detail.depends", rulings=words.join(labels)) if names else ""


def _cure(survey: Survey, search: Search, found: Findings, id: str) -> Row:
    best = best_cure(survey, search, found, id)
    if not best:
        return dict(_NO_CURE)
    lead = found[id][0]
    return {
        "cure": best.cure.change.text_in(survey.study),
        "cured_size": best.size,
        "side_effect": best.side_effect,
        "remedy": remedy(survey, lead, survey.table(search.table).columns[lead.column] == "chance", best),
    }


def _warn_of_strays(survey: Survey, ids: Sequence[str]) -> None:
    left_out = {game.name for game in survey.study.known_games if game not in survey.games}
    for id in survey.study.intended:
        if id not in ids and id.partition(".")[0] not in left_out:
            advice = f"{hint(id, ids)}`probkit findings` shows each finding's id."
            warn(f"intended: under these rules, no finding has the id {shown(id)}. {advice}")


def _in_frame(frame: pd.DataFrame, column: str | None, every: bool, words: Words) -> Iterator[_Listed]:
    about = about_of(frame)
    game = about.game or ("dice" if about.name == "dice" else "own")
    for id, cases in by_id(about.name, cases_in(about, rows_of(frame), column)).items():
        shared = {"game": game, "table": about.name, "id": id, "rests_on": "", **_NO_CURE}
        for case in cases if every else cases[:1]:
            phrase = phrase_for(about, case, declared=False) if column else ""
            row = _row(case, told(about, case, words, phrase), "", 1 if every else len(cases))
            yield _Listed(_rank(case, about.kinds[case.column] == "chance"), row | shared)


def _row(case: Case, telling: Telling, remark: str, count: int) -> Row:
    headline = telling.headline
    detail = f"{telling.detail} {remark}".strip()
    texts = {"message": f"{headline}: {detail}", "headline": headline, "detail": capital(detail)}
    return {"kind": case.kind, "size": case.size, "cases": count, **texts}


def _frame(listed: list[_Listed], notes: Sequence[str] = ()) -> pd.DataFrame:
    columns = [*_ABOUT.keys, *_ABOUT.kinds]
    rows = [{name: one.row[name] for name in columns} for one in sorted(listed, key=lambda one: one.rank)]
    return frame_of(rows, replace(_ABOUT, notes=notes))
