"""A row's keys in words."""

from collections.abc import Iterable

from probkit.games.qin.records import COMPLETED
from probkit.language import Words
from probkit.study.tables import Row
from probkit.tables.frames import About


def key_text(about: About, key: str, value: object, words: Words) -> str:
    """A key's value alone. Our own words are translated, and a designer's names never are."""
    if about.own:
        return str(value)
    if key in ("help", "spend") or (key == "ending" and value in (COMPLETED, "failed")):
        return words.term("value", value)
    if key in ("dice", "against", "helper"):
        return str(value).replace("d", words("format.die"))
    return str(value)


def case_text(about: About, key: str, row: Row, words: Words) -> str:
    """A key with its value, as in "bonus 4" or "a d6 helper"."""
    value = key_text(about, key, row[key], words)
    if about.own or not words.has(f"case.{key}"):
        return f"{key}={value}" if about.name == "tune" else f"{key} {value}"
    phrase = words.term("case", f"{key}_{row[key]}") if key in ("help", "spend") else words(f"case.{key}", value=value)
    named = key == "st" and row.get("difficulty", "") not in ("", phrase)
    return f"{row['difficulty']} ({phrase})" if named else phrase


def cases_text(about: About, keys: Iterable[str], row: Row, words: Words) -> str:
    return words("format.comma").join(case_text(about, key, row, words) for key in keys if key in row)
