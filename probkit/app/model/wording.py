"""Names and messages as the app says them: the way a designer would, and with no word of the command line."""

import re
from dataclasses import dataclass, field

from probkit.base.errors import InputError, Message, message_of
from probkit.language import Words, capital
from probkit.study.addresses import address
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.tables import Table
from probkit.tables.catalog import table_named, tables_of
from probkit.tables.frames import about_table


@dataclass(frozen=True)
class AdviceWords(Words):
    """Advice in which a table goes by its title, and a change by the label of its control."""

    study: Study = field(default_factory=Study, compare=False)

    def __call__(self, key: str, /, **values: object) -> str:
        return super().__call__("app.try_tune" if key == "lever.try_tune" else key, **values)

    def change(self, name: str, value: object) -> str:
        return f"{lever_label(name, self.study, self)} = {value}"

    def table(self, name: str) -> str:
        return f"“{table_title(name, self.study, self)}”" if " " in name and name in tables_of(self.study) else name


def sentence(said: str | InputError) -> str:
    """A message as the app says it. It gets a capital letter, unless it begins with a place, a file or a key."""
    text = (message_of(said) if isinstance(said, InputError) else Message(said)).in_app.rstrip(" ")
    return capital(text) if re.match(r"[a-z]+,? ", text) else text


def spoken(name: str) -> str:
    return capital(name.replace("_", " ").strip() or name)


def table_title(name: str, study: Study, words: Words) -> str:
    table = table_named(name, study)
    if table.game == table.name:
        return spoken(words.term("column", name))
    asks = not table.own and words.has(f"question.{table.chart}")
    usual = words(f"question.{table.chart}") if asks else spoken(table.name.partition(" ")[2])
    return f"{study.game(table.game).title_in(words)} · {table.title or usual}"


def column_label(table: Table, column: str, study: Study, words: Words) -> str:
    return spoken(about_table(table, study).spoken(column, words))


def setting_label(game: Declaration, setting: str, words: Words) -> str:
    return spoken(game.label_of(setting, words))


def key_label(key: str, words: Words) -> str:
    """A key of the study file."""
    known = next((f"{at}.{key}" for at in ("field", "column") if words.has(f"{at}.{key}")), None)
    return spoken(words(known) if known else key)


def lever_label(name: str, study: Study, words: Words) -> str:
    """What a name of ``--rule`` stands for, as its control is labelled."""
    place = address(name, study)
    entry = [place.entry] if place.entry else []
    if not place.in_records:
        return ": ".join([setting_label(study.game(place.game), place.setting.name, words), *entry])
    if place.is_field:
        _, table, row, key = place.paths[0]
        return f"{row if len(place.paths) == 1 else spoken(str(table))}: {spoken(str(key))}"
    holder = study.section(place.game)
    steps = []
    for step in place.paths[0][:-1]:
        holder = holder[step] if isinstance(step, int) else getattr(holder, step)
        steps += [getattr(holder, "name", str(step + 1))] if isinstance(step, int) else []
    owner = steps if len(place.paths) == 1 else [key_label(str(place.paths[0][0]), words)]
    return ": ".join([*owner, key_label(place.setting.name, words), *entry])
