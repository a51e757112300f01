"""Balance problems in plain words, each with a cure, and those that matter most first."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from probkit.balance.frame_search import cases_in
from probkit.balance.listing import Finding, Listing, listing_of, one_for_each_cause
from probkit.balance.searches import by_id
from probkit.balance.sentences import phrase_for, told
from probkit.balance.survey import Survey, games_covered
from probkit.base.errors import InputError, gathered_warnings
from probkit.engine.running.method import Rng
from probkit.language import Words, capital, read_language
from probkit.study.model import Study
from probkit.study.overrides import RuleChanges, with_rules
from probkit.study.tables import Row
from probkit.tables.asking import tools_method
from probkit.tables.frames import About, about_of, checked, frame_of, rows_of
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike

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
