"""Readers turn what a person typed into a clean value, or raise an error that says what would be right.

Each accepts its own output, so a value may be read twice. A reader may also say what it takes: see ``Takes``.
"""

import functools
import itertools
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypeGuard, TypeVar

from probkit.base import limits
from probkit.base.errors import InputError, located, shown, unknown

T = TypeVar("T")
Reader = Callable[[object], T]

_DASHES = str.maketrans("−–‐‑", "----")
_WHOLE = re.compile(r"[+-]?\d{1,40}(?:_\d{3})*(?:\.0{1,2})?|\d{1,9}e\d{1,2}")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\u00ad]")


class Takes(NamedTuple):
    """What a reader takes, so that a form can offer the right control. The reader alone decides what is valid."""

    kind: Literal["anything", "text", "lines", "whole", "keyword", "flag", "list", "mapping", "record"] = "anything"
    choices: tuple[str, ...] = ()  # of a keyword
    span: tuple[int, int] | None = None  # of a whole number
    item: Reader[Any] | None = None  # reads each value of a list or mapping
    key: Reader[str] | None = None  # reads each name of a mapping
    length: int | None = None  # of a list, if it is fixed
    record: type[Any] | None = None  # the class of a record


def taking(description: Takes) -> Callable[[Reader[T]], Reader[T]]:
    """A decorator by which a reader says what it takes."""

    def describe(read: Reader[T]) -> Reader[T]:
        vars(read)["takes"] = description
        return read

    return describe


def takes(read: Reader[Any] | None) -> Takes:
    return getattr(read, "takes", Takes())


def _as_text(value: object) -> str:
    try:
        return str(value)
    except ValueError:  # Python refuses to print a number with thousands of digits
        return shown(value)


def tidy(typed: object) -> str:
    """Typed text without look-alike characters and stray spaces."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", _as_text(typed))).translate(_DASHES).strip()


def fold(word: object) -> str:
    """The form in which words are compared: case, and spaces, hyphens or underscores, do not matter."""
    return _folded(_as_text(word))


@functools.lru_cache(maxsize=1024)  # reading a study folds the same few keys over and over
def _folded(word: str) -> str:
    return re.sub(r"[\s_-]+", "_", tidy(word).casefold().replace("’", "'"))


def _is_number(value: object) -> TypeGuard[float]:
    """Whether it is a finite number of any type, NumPy's included."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def whole(low: int = -(10**9), high: int = 10**9) -> Reader[int]:
    @taking(Takes("whole", span=(low, high)))
    def read(value: object) -> int:
        number: int | None = None
        if isinstance(value, str):
            typed = tidy(value).lower()
            if _WHOLE.fullmatch(typed):
                number = int(Decimal(typed))
        elif _is_number(value):
            number = int(value) if int(value) == value else None
        if number is None or not low <= number <= high:
            raise InputError(f"expected a whole number from {low:,} to {high:,}, not {shown(value)}.")
        return number

    return read


def keyword(what: str, *choices: str) -> Reader[str]:
    known = {fold(choice): choice for choice in choices}

    @taking(Takes("keyword", choices=choices))
    def read(value: object) -> str:
        if isinstance(value, str) and fold(value) in known:
            return known[fold(value)]
        raise InputError(unknown(what, value, choices))

    return read


@taking(Takes("text"))
def text(value: object) -> str:
    """A name or title: any visible text, on one line."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f'expected text in quotes, such as "Cellar", not {shown(value)}.')
    line = re.sub(r"[^\S\x1c-\x1f]+", " ", _as_text(value)).strip()
    if not tidy(line):
        raise InputError("this must not be empty.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff" for letter in line):
        raise InputError(f"{shown(value)} holds a control character. Use visible text only.")
    return line


@taking(Takes("flag"))
def flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    word = fold(value)
    if word in ("true", "yes", "false", "no"):
        return word in ("true", "yes")
    raise InputError(f"expected true or false, not {shown(value)}.")


def number(value: object) -> float:
    """Any finite number: 0.6, "0,6", "60,5 %" or "3/5"."""
    if isinstance(value, str):
        typed = tidy(value).replace(",", ".")
        match = re.fullmatch(r"([+-]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e-?\d{1,2})?)\s*(%?)", typed)
        if match:
            return float(Decimal(match[1]) / (100 if match[2] else 1))
        match = re.fullmatch(r"(\d{1,30})\s*/\s*(\d{1,30})", typed)
        if match and int(match[2]):
            return int(match[1]) / int(match[2])
    elif _is_number(value):
        return float(value)
    raise InputError(f'expected a number such as 0.6 or "60%", not {shown(value)}.')


def chance(value: object) -> float:
    share = number(value)
    if 0 <= share <= 1:
        return share
    if 1 < share <= 100 and "%" not in str(value):
        raise InputError(f'{share:g} is not a chance. Write "{share:g}%" or {share / 100:g}.')
    raise InputError(f"a chance lies between 0% and 100%, and {shown(value)} does not.")


def optional(read: Reader[T]) -> Reader[T | None]:
    return taking(takes(read))(lambda value: None if value is None else read(value))


def split(typed: str) -> list[str]:
    """Split at the commas that stand outside brackets."""
    parts = [""]
    depth = 0
    for letter in typed:
        depth += (letter in "[{(") - (letter in "]})")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts]


def entries(value: object) -> list[object]:
    """The entries of a list, which may be typed as "[5, 9, 13]". A lone value is a list of one."""
    if isinstance(value, str):
        inner = re.sub(r"^\[(.*)\]$", r"\1", value.strip(), flags=re.DOTALL)
        return [part.strip("\"'") for part in split(inner)] if inner.strip() else []
    if isinstance(value, range):
        limits.ROWS.check((value.stop - value.start) // value.step)
    if getattr(value, "ndim", 1) == 0 and hasattr(value, "item"):  # one of NumPy's single values
        return entries(value.item())
    lone = isinstance(value, Mapping | bytes) or hasattr(value, "_fields")
    if lone or not isinstance(value, Iterable):
        return [value]
    items = list(itertools.islice(value, limits.ROWS.most + 1))
    limits.ROWS.check(len(items), "Choose fewer values.")
    return items


def list_of(read: Reader[T], length: int | None = None, example: str = "") -> Reader[tuple[T, ...]]:
    @taking(Takes("list", item=read, length=length))
    def read_list(value: object) -> tuple[T, ...]:
        items = entries(value)
        if length is not None and len(items) != length:
            raise InputError(f"expected a list of {length}, such as {example}, not {shown(value)}.")
        return tuple(read(item) for item in items)

    return read_list


def mapping_of(read_key: Reader[str], read: Reader[T], example: str) -> Reader[tuple[tuple[str, T], ...]]:
    """A reader for named values. It returns pairs, which unlike a dict cannot be changed."""

    @taking(Takes("mapping", item=read, key=read_key))
    def read_mapping(value: object) -> tuple[tuple[str, T], ...]:
        if isinstance(value, Mapping):
            value = tuple(value.items())
        if not isinstance(value, tuple) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in value):
            raise InputError(f"expected names with values, such as {example}, not {shown(value)}.")
        pairs: dict[str, tuple[str, T]] = {}
        problems: list[str] = []
        for key, item in value:
            try:
                name = read_key(key)
                if fold(name) in pairs:
                    raise InputError(f"{shown(name)} is given twice. Keep one.")
                with located(name):
                    pairs[fold(name)] = name, read(item)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        return tuple(pairs.values())

    return read_mapping


def expand(typed: str) -> list[object]:
    """The members of a range such as -2..5 or d4..d12. Any other text stands for itself."""
    match = re.fullmatch(r"([dw]?)([+-]?\d{1,40})\s*\.{2,3}\s*[dw]?([+-]?\d{1,40})", tidy(typed).lower())
    if not match:
        return [typed]
    first = int(match[2])
    last = int(match[3])
    if first > last:
        raise InputError(f"the range {typed} runs backwards. Write {match[1]}{last}..{match[1]}{first}.")
    limits.ROWS.check(last - first + 1, f"Choose a range shorter than {typed}.")
    return list(range(first, last + 1, 2 if match[1] else 1))


def several(read: Reader[T]) -> Reader[tuple[T, ...]]:
    """A reader for one value or many, as in "3,6", "-2..5" or a Python list. Repeats are dropped."""

    def read_several(value: object) -> tuple[T, ...]:
        items: list[object] = []
        for entry in entries(value):
            for part in entries(entry) if isinstance(entry, str | range) else [entry]:
                items += expand(part) if isinstance(part, str) else [part]
                limits.ROWS.check(len(items), "Choose fewer values.")
        if not items:
            raise InputError("give at least one value.")
        return tuple(dict.fromkeys(read(item) for item in items))

    return read_several
