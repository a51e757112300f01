"""TOML as people type it, and what to tell them where it cannot be read."""

import copy
import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from probkit.base.errors import InputError, Message, Piece, shown
from probkit.base.readers import fold

STRING = r"""\"\"\"(?:[^\\]|\\[\s\S])*?\"{3,5}|'''[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""

_STRING_OR_COMMENT = rf"{STRING}|#.*"
_CURLY = "“”„‟‘’‚«»"
_KEY = rf"""(?<![^\n{{,.])( *+)([^\n"'=#.,:{{}}\[\]\\{_CURLY}]++)(?==)"""
_FENCED = re.compile(r"\s*```\w* *\n((?:.*\n)?)```\s*", re.DOTALL)
_MOST_PROBLEMS = 20


def study_span(lines: str) -> tuple[int, int]:
    """Where the study starts and ends, without a byte-order mark, an end mark, or the fence of a web page."""
    start = len(lines) - len(lines.lstrip("\ufeff"))
    end = len(lines.rstrip("\x1a"))
    fenced = _FENCED.fullmatch(lines, start, end)
    return fenced.span(1) if fenced else (start, end)


def parsed(typed: str) -> dict[str, object]:
    """The text's values, which the caller may change."""
    return copy.deepcopy(_parsed(typed))


@functools.lru_cache(maxsize=2)  # an edit asks several times about the text before it and after it
def _parsed(typed: str) -> dict[str, object]:
    typed = re.sub(r"\r+\n?", "\n", typed)
    start, end = study_span(typed)
    typed = "\n" * typed.count("\n", 0, start) + typed[start:end]  # each line keeps its number
    plain = re.sub(rf"({_STRING_OR_COMMENT})|[^\S\n ]|[\u200b\ufeff]|(?i:\b(true|false)\b)", _plainer, typed)
    plain = re.sub(rf"({_STRING_OR_COMMENT})|{_KEY}", _quoted, plain)
    try:
        data = tomllib.loads(plain)
        repr(data)  # fails on a number too long for any message to show
        return _merged(data)
    except tomllib.TOMLDecodeError:
        lines = typed.split("\n")
        raise InputError(*(_curly_quotes(plain, lines) or _syntax_problems(plain, lines))) from None
    except (RecursionError, ValueError):
        raise InputError("a value here is nested too deeply, or has too many digits, to be read.") from None


def _plainer(match: re.Match[str]) -> str:
    """Outside strings and comments, any kind of space is a space, and True is true."""
    return match[1] or (match[2] or " ").lower()


def _quoted(match: re.Match[str]) -> str:
    """TOML wants quotes round a key with spaces, umlauts or Thai letters."""
    string_or_comment, indent, key = match.groups()
    if string_or_comment or re.fullmatch(r"[\w-]* *", key, re.ASCII):
        return match[0]
    return f'{indent}"{key.strip()}"'


def key_as_typed(table: Mapping[str, object], key: str) -> str:
    """The key in the spelling that the table has, if it has it."""
    spellings = [typed for typed in table if fold(typed) == fold(key)]
    if len(spellings) > 1:
        raise InputError(f"{key} is given twice. Keep one.")
    return spellings[0] if spellings else key


def value_in(data: Any, path: Sequence[str | int]) -> Any:
    """The value that a path of keys and list positions leads to, or None."""
    for step in path:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) and 0 <= step < len(data) else None
        elif isinstance(data, dict):
            wanted = fold(step)
            data = next((value for key, value in data.items() if fold(key) == wanted), None)
        else:
            return None
    return data


def _merged(data: dict[str, object]) -> dict[str, object]:
    """Sections whose names differ only in case, such as [Game.rules] and [[game.characters]], as one."""
    merged: dict[str, object] = {}
    names: dict[str, str] = {}
    for key, value in data.items():
        name = names.setdefault(fold(key), key)
        before = merged.get(name)
        if isinstance(before, dict) and isinstance(value, dict):
            both = {**before}
            for inner, item in value.items():
                while inner in both:  # kept apart, to be merged or reported one level down
                    inner += " "
                both[inner] = item
            merged[name] = both
        elif isinstance(before, list) and isinstance(value, list) and all(isinstance(x, dict) for x in before + value):
            merged[name] = before + value
        else:
            merged[key] = value
    return {key: _merged(value) if isinstance(value, dict) else value for key, value in merged.items()}


def _bare(text: str) -> str:
    """The text without its strings and comments, line for line."""
    return re.sub(_STRING_OR_COMMENT, lambda match: "\n" * match[0].count("\n"), text)


def _line(number: int) -> Message:
    return Message(Piece(f"line {number}", line=number))


def _curly_quotes(plain: str, lines: list[str]) -> list[str]:
    return [
        _line(number) + f': curly quotes, as a word processor types them. Use straight ones ("): {shown(line.strip())}'
        for number, (line, rest) in enumerate(zip(lines, _bare(plain).split("\n"), strict=True), 1)
        if re.search(f"[{_CURLY}]", rest)
    ]


def _syntax_problems(plain: str, lines: list[str]) -> list[str]:
    """TOML stops at the first fault. Where that line stands by itself, it is left out to look for the next."""
    problems: list[str] = []
    left = plain.split("\n")
    while len(problems) < _MOST_PROBLEMS:
        fault = _fault("\n".join(left))
        if not fault:
            break
        place = re.search(r" \(at line (\d+), column \d+\)", fault)
        if not place:
            return [*problems, f"the file ends too soon: {fault}. Close every quote and bracket."]
        at = int(place[1]) - 1
        reason = fault[: place.start()]
        bare = _bare(left[at]).strip()
        problems.append(
            _line(at + 1) + f" is not valid TOML ({reason}): {shown(lines[at].strip())}. {_advice(reason, bare)}"
        )
        balanced = all(bare.count(opens) == bare.count(closes) for opens, closes in ("[]", "{}"))
        if not balanced or "=" not in bare or bare.startswith("[") or _array_is_open(reason, bare):
            break
        left[at] = ""
    return problems


def _fault(text: str) -> str | None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return str(error)
    except (RecursionError, ValueError):
        pass  # reported once the faults before it are mended
    return None


def _array_is_open(reason: str, bare: str) -> bool:
    return reason == "Unclosed array" and not re.match(r"[^{]*= *\[", bare)


def _advice(reason: str, bare: str) -> str:
    if re.search("overwrite|twice|uplicate|redefine|mutate", reason):
        return "Each key stands once. An entry of a list opens with double brackets, as in [[targets]]."
    if _array_is_open(reason, bare):
        return "A comma, or the ] that closes the list, is missing here or at the end of the line before."
    if bare.startswith("["):
        return "A section opens like [GAME.rules] or [[targets]]. Close any list above it with ]."
    if bare.count("{") > bare.count("}") or re.search(", *}", bare):
        return "All that stands between { and } goes on one line, with no comma before the }."
    if re.search("[\"']", bare):
        return "Text needs the same straight quote at its start and its end, on one line."
    if reason.startswith("Unescaped"):
        return "Write a backslash twice."
    if "=" not in bare:
        return 'Each line is a key, an equals sign and a value, as in body = "d8". A remark begins with #.'
    return 'Text goes in quotes, as in body = "d8", and so does a number with a decimal comma or a per cent sign.'
