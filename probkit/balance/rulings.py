"""The rulings and house rules of a study, and how far each other reading of a ruling moves its figures."""

import math

import pandas as pd

from probkit.balance.comparing import Shift, moves
from probkit.balance.survey import Survey, Variant, where_of
from probkit.base.errors import gathered_warnings
from probkit.base.progress import tracked
from probkit.engine.running.method import Rng
from probkit.language import Words, read_language
from probkit.study.model import games_at_hand
from probkit.study.overrides import Address, RuleChanges, setting_text
from probkit.study.tables import Kind, Row
from probkit.tables.asking import tools_method
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of


def rules_in_force(
    study: StudyLike = None, *, rules: RuleChanges = None, game: str | None = None, lang: str = "en"
) -> pd.DataFrame:
    """Every ruling and house rule, with its value.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        game: Only the game of this name.
        lang: The language of the meanings: "en", "de" or "th".

    Returns:
        The columns game, setting, kind, value, default and meaning.

    >>> from probkit import rules_in_force
    >>> sorted(set(rules_in_force()["kind"]))
    ['as written', 'ruling']
    """
    chosen = study_of(study, rules)
    words = Words(read_language(lang))
    rows = [
        {
            "game": one.name,
            "setting": setting.name,
            "kind": setting.kind_of(value),
            "value": setting_text(setting, value),
            "default": setting_text(setting, setting.default),
            "meaning": one.meaning_of(setting.name, words),
        }
        for one in (games_at_hand(chosen) if game is None else [chosen.game(game)])
        for setting in one.settings.values()
        for value in [Address(one.name, setting, None).value_in(chosen)]
    ]
    return frame_of(
        rows, About("rules", ("game", "setting"), dict.fromkeys(("kind", "value", "default", "meaning"), "text"))
    )


@gathered_warnings()
def rulings(
    study: StudyLike = None, *, rules: RuleChanges = None, simulate: int | None = None, rng: Rng = None
) -> pd.DataFrame:
    """Each other reading of each ruling, ranked by the most that it moves any chance.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.

    Returns:
        The columns game, ruling, alternative, measure, shift, before, after and current.

    >>> from probkit import Game, Study, d, rulings
    >>> game = Game("duel", rulings={"tie": ["hits", "misses"]})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) >= (11 if rules.tie == "hits" else 12)
    >>> rulings(Study(games=[game]))[["ruling", "alternative", "shift"]].round(2)
      ruling alternative  shift
    0    tie      misses   0.05
    """
    rows = []
    chosen = study_of(study, rules)
    survey = Survey(chosen, games_at_hand(chosen), method=tools_method(simulate, rng))
    for variant, move in largest_shifts(survey):
        row: Row = {"game": variant.game, "ruling": variant.setting.name, "alternative": str(variant.value)}
        row |= {"measure": "nothing", "shift": 0.0, "before": math.nan, "after": math.nan, "current": variant.current}
        if move:
            row["measure"] = f"{move.table.name}: {move.column} ({where_of(move.table, move.row)})"
            row |= {"shift": move.size, "before": float(move.before), "after": float(move.after)}
        rows.append(row)
    kinds: dict[str, Kind] = dict.fromkeys(("shift", "before", "after"), "chance")
    kinds |= {"measure": "text", "current": "text"}
    return frame_of(rows, About("rulings", ("game", "ruling", "alternative"), kinds, chart="rulings"))


def largest_shifts(survey: Survey) -> list[tuple[Variant, Shift | None]]:
    ranked = []
    variants = [variant for game in survey.games for variant in survey.variants(game.name)]
    for variant in tracked("Trying rulings", variants):
        found = [
            move
            for table in survey.tables()
            if table.game == variant.game
            for case in table.cases(survey.study)
            for move in moves(table, survey.rows(table, case), survey.rows(table, case, variant), {})
            if move.kind == "chance" and move.size and move.column not in table.asides
        ]
        ranked.append((variant, max(found, key=lambda move: round(move.size, 12), default=None)))
    return sorted(ranked, key=lambda pair: -pair[1].size if pair[1] else 0)
