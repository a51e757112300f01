"""Names and messages as the app says them: the way a designer would, and with no word of the command line."""

import contextlib
import re

from probkit.base.errors import InputError
from probkit.language import Words, capital
from probkit.study.addresses import address
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.tables import Table
from probkit.tables.catalog import table_named, tables_of
from probkit.tables.frames import about_table

# What a message advises for the command line, and the same in the app. Messages are English in every language.
_IN_THE_APP = {
    r"\(--simulate (\d+)\)": r"(type \1 under Trials)",
    r"add --simulate (\d+)": r"type \1 under Trials",
    r"leave out --best and use --simulate": "untick Best play and type a number under Trials",
    r"Ask for --summary, or use": "Use",
    r"write that table alone with --out": "download that table alone",
    r"use `probkit import [^`]*`": "upload it as a roster",
    r", which `probkit findings` shows|; `probkit init` writes an example| ?`probkit findings` shows [^.]*\.": "",
    r", or use more workers": "",
    r"; --seed gives another": "",
    r"`probkit tune`": "Tune",
    r', as in --table "GAME TABLE"\. The study has: .*|, with --table\.': ", under Rolled on.",
    r"`probkit init` writes one to": "Open has studies to",
    r".* had no table, so it gets one to start from.*": "",
    r"^vary: ": "Vary a rule: ",
    r"^simulate: ": "Trials: ",
}


def sentence(message: str) -> str:
    """With a capital letter, unless it begins with the name of a place, a file or a key."""
    for advice, in_the_app in _IN_THE_APP.items():
        message = re.sub(advice, in_the_app, message)
    return capital(message) if re.match(r"[a-z]+,? ", message) else message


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


def with_labels(text: str, study: Study, words: Words) -> str:
    """Advice in which a table goes by its title, and each NAME=VALUE begins with the label of its control."""

    def labelled(found: re.Match[str]) -> str:
        with contextlib.suppress(InputError):
            return f"{lever_label(found[1], study, words)} = "
        return found[0]

    for name in (name for name in tables_of(study) if " " in name and name in text):
        title = table_title(name, study, words).replace("\\", r"\\")
        text = re.sub(rf"`?\b{re.escape(name)}\b`?", f"“{title}”", text)
    return re.sub(r"""((?:[^\s=(),“”'"]|'[^'\s]*'|"[^"\s]*")+)=(?!=)""", labelled, text)


def lever_label(name: str, study: Study, words: Words) -> str:
    """What a name of ``--rule`` stands for, as its control is labelled."""
    place = address(name, study)
    entry = [place.entry] if place.entry else []
    if not place.in_records:
        return ": ".join([setting_label(study.game(place.game), place.setting.name, words), *entry])
    if place.is_field:
        _, table, row, field = place.paths[0]
        return f"{row if len(place.paths) == 1 else spoken(str(table))}: {spoken(str(field))}"
    holder = study.section(place.game)
    steps = []
    for step in place.paths[0][:-1]:
        holder = holder[step] if isinstance(step, int) else getattr(holder, step)
        steps += [getattr(holder, "name", str(step + 1))] if isinstance(step, int) else []
    owner = steps if len(place.paths) == 1 else [key_label(str(place.paths[0][0]), words)]
    return ": ".join([*owner, key_label(place.setting.name, words), *entry])
