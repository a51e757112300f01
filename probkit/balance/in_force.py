"""The rulings and house rules of a study, as a table."""

import pandas as pd

from probkit.balance.survey import games_named
from probkit.language import Words, read_language
from probkit.study.overrides import SETTINGS, Address, RuleChanges, setting_text
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of


def rules_in_force(
    study: StudyLike = None, *, rules: RuleChanges = None, game: str | None = None, lang: str = "en"
) -> pd.DataFrame:
    """Every ruling and house rule. Columns: game, setting, kind, value, default, meaning."""
    chosen, words = study_of(study, rules), Words(read_language(lang))
    rows = [
        {
            "game": name,
            "setting": setting.name,
            "kind": setting.kind_of(value),
            "value": setting_text(setting, value),
            "default": setting_text(setting, setting.default),
            "meaning": words(f"setting.{setting.name}"),
        }
        for name in games_named(game)
        for setting in SETTINGS[name].values()
        for value in [Address(name, setting, None).value_in(chosen)]
    ]
    return frame_of(
        rows, About("rules", ("game", "setting"), dict.fromkeys(("kind", "value", "default", "meaning"), "text"))
    )
