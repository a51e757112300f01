"""A row's keys in words."""

from collections.abc import Iterable

from probkit.language import Words
from probkit.study.tables import Row
from probkit.tables.frames import About


def key_text(about: About, key: str, value: object, words: Words) -> str:
    """A key's value alone. Our own words are translated, and a designer's names never are."""
    if about.own:
        return str(value)
    if words.has(f"key.{key}_{value}"):
        return words(f"key.{key}_{value}")
    return str(value).replace("d", words("format.die")) if key in about.dice else str(value)


def case_text(about: About, key: str, row: Row, words: Words) -> str:
    """A key with its value, as in "bonus 4" or "a d6 helper"."""
    value = key_text(about, key, row[key], words)
    if about.own or not words.has(f"case.{key}"):
        return f"{key}={value}" if about.name == "tune" else f"{key} {value}"
    special = f"case.{key}_{row[key]}"
    phrase = words(special if words.has(special) else f"case.{key}", value=value)
    name = row.get(about.named_by.get(key, ""), "")
    return f"{name} ({phrase})" if name not in ("", phrase) else phrase


def cases_text(about: About, keys: Iterable[str], row: Row, words: Words) -> str:
    return words("format.comma").join(case_text(about, key, row, words) for key in keys if key in row)
