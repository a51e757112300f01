"""Qin's balance problems as the study's characters meet them, and the changes worth trying against each."""

import functools
from collections.abc import Iterator

from probkit.balance.detectors import SLIGHT, Case, lines_along, relative_gap
from probkit.balance.searches import Cure, Search, probed, usual_telling
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.games.qin.records import Game
from probkit.games.qin.rules import threshold
from probkit.study.overrides import setting_text
from probkit.study.tables import Options
from probkit.tables.frames import about_table
from probkit.tables.phrases import case_text

_ODDS = "qin odds"
_CHI = "qin chi"
_EQUAL_RUNGS = "characters"  # the cause of a plateau at a bonus that a character has
_OUTSIDE = "grid"  # that of any other plateau in a study with characters


def _bonuses(game: Game) -> dict[int, str]:
    """Each bonus that the characters roll with, and the first of them who has it."""
    steps = [step for chain in game.chains for step in chain.steps if step.aspect]
    found: dict[int, str] = {}
    for who in game.characters:
        aspects = [level for _, level in who.aspects]
        best_skill = max((level for _, level in who.skills), default=0)
        for bonus in [who.bonus(step) for step in steps] or [*aspects, *(level + best_skill for level in aspects)]:
            found.setdefault(bonus, who.name)
    return found


def _grids(survey: Survey) -> list[Options]:
    """The usual grid, and any bonus beyond it that a character has."""
    usual = {row["bonus"] for row in survey.rows(survey.table(_ODDS))}
    return [{}, *({"bonus": bonus} for bonus in sorted(_bonuses(survey.study.qin).keys() - usual))]


def _odds_cases(survey: Survey) -> Iterator[Case]:
    bonuses = _bonuses(survey.study.qin)
    for case in (case for options in _grids(survey) for case in probed(_ODDS, survey, options)):
        who = bonuses.get(case.rows[0]["bonus"], "") if case.key == "st" else ""
        cause = (_EQUAL_RUNGS if who else _OUTSIDE) if case.kind == "plateau" and bonuses else case.cause
        root = "only the doubles decide" if case.kind == "plateau" else None
        yield case._replace(cause=cause, who=who, met=bool(who) or not bonuses, root=root)


def _margin_cases(survey: Survey) -> Iterator[Case]:
    """A success at the hardest rung that can be passed should not be larger than one at an easier rung."""
    game = survey.study.qin
    table = survey.table(_ODDS)
    bonuses = _bonuses(game)
    rows = [row for options in _grids(survey) for row in survey.rows(table, options)]
    rolled = [step for chain in game.chains for step in chain.steps if step.st is not None]
    faced = {
        (who.bonus(step), threshold(step.st or 0, game.rules)): who.name for who in game.characters for step in rolled
    }
    for line in lines_along("st", [row for row in rows if row["success"]], table.keys):
        *easier, hardest = line
        for row in easier:
            rise = relative_gap(row, hardest, "mean_margin")
            if rise >= SLIGHT:
                who = faced.get((row["bonus"], row["st"])) or bonuses.get(row["bonus"], "")
                met = (row["bonus"], row["st"]) in faced if faced else bool(who) or not bonuses
                case = Case("inversion", "margin", rise, "st", "mean_margin", (row, hardest), who=who, met=met)
                yield case._replace(broken=True, of_means=True)


def _new_ladder(survey: Survey, start: int, step: int) -> Cure:
    """The same rungs, evenly spaced."""
    ladder = tuple((name, start + step * place) for place, (name, _) in enumerate(survey.study.qin.rules.ladder))
    text = setting_text(survey.study.game("qin").settings["ladder"], ladder)
    advice = survey.words("cure.ladder", step=step, low=start, high=ladder[-1][1])
    return Cure(Change("qin", "ladder", text), advice)


def _ladder_cures(survey: Survey, case: Case) -> Iterator[Cure]:
    words = survey.words
    ladder = survey.study.qin.rules.ladder
    if case.kind == "cliff":
        low, high = (row["st"] for row in case.rows)
        for position, (name, st) in enumerate(ladder, 1):
            if st in (low, high) and high - low > 1:
                new = st + 1 if st == low else st - 1
                advice = words("cure.rung", rung=words.term("ladder", name), old=st, new=new)
                yield Cure(Change("qin", f"ladder.{position}", str(new)), advice)
        if sum(st != ladder[0][1] + 2 * place for place, (_, st) in enumerate(ladder)) > 1:
            yield _new_ladder(survey, ladder[0][1], 2)


def _tell_odds(survey: Survey, case: Case) -> Telling:
    about = about_table(survey.table(_ODDS), survey.study)
    words = survey.words
    if case.key != "st" or (case.kind == "inversion" and case.cause != "margin"):
        return told(about, case, words)
    bonus = case_text(about, "bonus", case.rows[0], words)
    roller = words("detail.roller", who=case.who, dice=bonus) if case.who else bonus
    phrase = {"margin": "margin", _EQUAL_RUNGS: "equal_rungs", _OUTSIDE: "rungs_outside"}.get(str(case.cause))
    return told(
        about,
        case,
        words,
        phrase or {"cliff": "ladder_cliff", "plateau": "rungs"}[case.kind],
        roller=roller,
        bonus=bonus,
    )


def _margin_cures(survey: Survey, _: Case) -> Iterator[Cure]:
    yield Cure(Change("qin", "balance", "adds-face"), survey.words("cure.adds_face"))
    yield Cure(Change("qin", "balance_margin", "better"), survey.words("cure.better_margin"))


def _drift_cures(survey: Survey, case: Case) -> Iterator[Cure]:
    """A critical failure could cost more where Chi rises, and less where it drains."""
    before, after = case.figures
    loss = survey.study.qin.rules.critical_chi_loss
    for other in [2 * loss + 1] if after > before else sorted({loss // 2, min(loss, 1)}):
        yield Cure(Change("qin", "critical_chi_loss", str(other)))


SEARCHES = (
    Search(_ODDS, _odds_cases, _ladder_cures, _tell_odds),
    Search(_ODDS, _margin_cases, _margin_cures, _tell_odds),
    Search(_CHI, functools.partial(probed, _CHI), _drift_cures, functools.partial(usual_telling, _CHI)),
)
