"""The rulings and house rules of a study, as a table."""

import pandas as pd

from probkit.language import Words, read_language
from probkit.study.model import games_at_hand
from probkit.study.overrides import Address, RuleChanges, setting_text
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
