"""Settings, and a designer's columns, as a reader would say them."""

from dataclasses import replace

from probkit.language import Words
from probkit.report.document import Text
from probkit.report.study_tables import Found, Material
from probkit.study.games import Declaration
from probkit.study.overrides import changed_settings
from probkit.study.tables import Row
from probkit.tables.frames import ENDS
from probkit.tables.phrases import key_text


def reading_in_words(game: Declaration, setting: str, value: object, words: Words) -> str:
    """A setting's value: in words if it has some, and else as it is typed."""
    phrase = f"ruled.{setting}_{value}"
    return words(phrase) if not game.own and words.has(phrase) else str(value).replace(",", ", ").replace(",  ", ", ")


def is_process(found: Found) -> bool:
    return "mean_rounds" in found.about.kinds


def column_in_words(found: Found, column: str) -> str:
    """A designer's name stays, but for its underscores. The columns that probkit adds to a process are translated."""
    about, words = found.about, found.words
    if not about.own:
        return about.label(column, words)
    if is_process(found) and column in ("goal", "habit_goal", "mean_rounds"):
        return words("report.best_goal" if column == "goal" and "habit_goal" in about.kinds else f"report.{column}")
    if column == "chance":  # a test that passes or fails
        return words("column.success")
    return about.spoken(column, words)


def case_in_words(found: Found, row: Row) -> str:
    if not found.about.own:
        return found.case(row, *found.about.keys)
    about, words = found.about, found.words
    cases = (f"{column_in_words(found, key)} {key_text(about, key, row[key], words)}" for key in about.keys)
    return words("format.comma").join(cases)


def in_words(found: Found, *columns: str, chart: str = "own") -> Found:
    """A designer's table under the names that readers see, with these columns or else all its figures."""
    about = found.about
    kept = [*about.keys, *(columns or about.of_kind("chance", "mean", "change"))]
    names = {name: column_in_words(found, name) for name in kept}
    if len(set(names.values())) < len(names):
        names = {name: name for name in kept}
    ends = {name + end: shown + end for name, shown in names.items() for end in ENDS if name + end in found.columns}
    columns_shown = ends | names
    rows = [{shown: row[name] for name, shown in columns_shown.items()} for row in found.rows]
    renamed = replace(
        about,
        keys=[names[key] for key in about.keys],
        kinds={names[name]: about.kinds[name] for name in kept if name not in about.keys},
        ranked=[names[name] for name in about.ranked if name in names],
        chart=chart,
    )
    return Found(rows, renamed, found.words, list(columns_shown.values()))


def changes_in_words(material: Material, game: Declaration) -> list[Text]:
    """A note on the rules that differ from the game's own, if any do."""
    words, changes = material.words, []
    for typed in changed_settings(material.survey.study, game.name):
        name, _, value = typed.partition("=")
        setting = name.removeprefix(f"{game.name}.")
        reading = reading_in_words(game, setting, value, words)
        changes.append(typed if game.own else f"{game.label_of(setting, words)} ({name}): {reading}")
    return [Text(words("note.rules", rules=words("format.semicolon").join(changes)), "note")] if changes else []
