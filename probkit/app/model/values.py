"""A study's values as the text in a box, and back."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from typing import Any, cast

from probkit.base.errors import InputError
from probkit.base.readers import Takes, split
from probkit.study.editing import Steps, Value, set_value
from probkit.study.splices import inline
from probkit.study.syntax import parsed


def box_text(value: object) -> str:
    """Text stands bare, and all else as in the file."""
    if value is None:
        return ""
    return value if isinstance(value, str) else inline(plain(value))


def list_text(value: object) -> str:
    """A list of words as it is typed: Ada, Bo."""
    is_words = isinstance(value, list) and all(
        isinstance(one, str) and re.fullmatch(r"[^\W\d][\w .]*", one) for one in value
    )
    return ", ".join(cast(list[str], value)) if is_words else box_text(value)


def with_value(text: str, path: Steps, value: Value, formulas: Iterable[object]) -> str:
    """As ``set_value``. The ``formulas`` in the value are written without escapes for line ends and quotes."""
    text = set_value(text, path, value)
    for formula in formulas:
        if isinstance(formula, str) and ("\n" in formula or '"' in formula):
            plainer = text.replace(inline(formula), f'"""\n{formula}"""' if "\n" in formula else f"'{formula}'")
            with contextlib.suppress(InputError):
                text = plainer if parsed(plainer) == parsed(text) else text
    return text


def plain(value: Any) -> Any:
    """A value that a reader gave, in the types of a study file."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if type(value) in (tuple, list):
        named = value and all(type(item) is tuple and len(item) == 2 for item in value)
        return plain(dict(value)) if named else [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def value_of(typed: str, wanted: Takes) -> Value:
    """What to write for the text in a box. Whether it is valid is for the study's readers to say."""
    if wanted.kind in ("text", "lines", "keyword"):
        return typed
    typed = typed.strip()
    if re.fullmatch(r"-?\d{1,18}(\.\d{1,18})?|true|false|[\[{].*[\]}]", typed, re.DOTALL):
        with contextlib.suppress(InputError):
            value = cast(Value, parsed(f"value = {typed}")["value"])
            return [value] if wanted.kind == "list" and not isinstance(value, list) else value
    bracketed = re.fullmatch(r"\[([^:]*)\]", typed, re.DOTALL)
    if bracketed or wanted.kind == "list":
        parts = split(bracketed[1] if bracketed else typed)
        return [value_of(part.strip("\"'"), Takes()) for part in parts if part]
    return typed
