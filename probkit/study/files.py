"""Reading a study file, however it was saved."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from probkit.base import limits
from probkit.base.errors import InputError, hint, located, shown
from probkit.base.files import PathLike
from probkit.base.readers import fold, whole
from probkit.base.records import PartlyRead, record
from probkit.study.model import FORMAT, Study
from probkit.study.syntax import parsed

Check = Callable[[Study], Iterable[str]]
OTHER_FILES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word, Excel or zip file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"{\\rtf": "rich text (RTF)",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_START = "`probkit init` writes one to start from."


def read_file(file: PathLike, check: Check, games: Sequence[object] = ()) -> Study:
    if not isinstance(file, str | os.PathLike) or not str(file).strip():
        raise InputError(f"expected the name of a study file, not {shown(file)}.")
    with located(str(file)):
        return read_text(decoded(content_of(path_of(file))), check, games)


def read_text(typed: str, check: Check, games: Sequence[object] = ()) -> Study:
    """``check`` adds the problems that only a higher layer can see. It may get a study with unreadable fields.

    ``games`` are those declared in Python, whose sections the text may hold.
    """
    _check_not_a_sheet(typed)
    if not (data := parsed(typed)):
        raise InputError(f"the file is empty, or holds only comments. {_START}")
    _check_format(data)
    problems: tuple[str, ...] = ()
    try:
        study = record(Study)(_with_games(data, games))
    except PartlyRead as error:
        assert isinstance(error.value, Study)
        study, problems = error.value, error.problems
    if problems := (*problems, *check(study)):
        raise InputError(*problems)
    study._warn()
    return study


def _with_games(data: dict[str, object], games: Sequence[object]) -> dict[str, object]:
    key = next((key for key in data if fold(key) == "games"), "games")
    return data | {key: [*games, data.get(key, {})]} if games else data


def path_of(file: PathLike) -> Path:
    try:
        return Path(file).expanduser()
    except RuntimeError:  # no home folder of that name, as in Word's ~$study.toml
        return Path(file)


def content_of(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("this is a folder. Give the study file inside it, such as study.toml.")
        with path.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES.most + 1)
        if len(content) > limits.FILE_BYTES.most:
            limits.FILE_BYTES.check(max(path.stat().st_size, len(content)), "Split it into several studies.")
    except (FileNotFoundError, NotADirectoryError):
        near = hint(path.name, [other.name for other in path.parent.glob("*.toml")])
        raise InputError(f"there is no such file. {near}{_START}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"the file cannot be read: {getattr(error, 'strerror', error)}.") from None
    return content


def decoded(content: bytes) -> str:
    for start, kind in OTHER_FILES.items():
        if content.startswith(start):
            raise InputError(f"this is {kind}, and a study is plain text in TOML. {_START}")
    encoding = next((name for mark, name in MARKS.items() if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in content[:2] and len(content) % 2 == 0:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        typed = content.decode(encoding)
    except UnicodeDecodeError as error:  # German and Thai code pages use the same bytes, so a guess could garble names
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not Unicode text. Save the file with the encoding UTF-8.") from None
    if "\0" in typed:
        raise InputError(f"this is not a text file, and a study is plain text in TOML. {_START}")
    return typed


def _check_not_a_sheet(typed: str) -> None:
    """A file with no key or section, whose lines are split into cells."""
    lines = [line for line in typed.lstrip("\ufeff").splitlines() if line.strip() and not line.lstrip().startswith("#")]
    in_cells = [line for line in lines if re.search("[,;\t]", line.strip())]
    if 2 * len(in_cells) > len(lines) and not any(re.match(r"\s*\[|[^,;=]+=", line) for line in lines):
        raise InputError(
            "this looks like a table (CSV), and a study is a TOML file. "
            "To bring in characters from a table, use `probkit import FILE STUDY`."
        )


def _check_format(data: dict[str, object]) -> None:
    """A newer file may mean anything by its keys, so nothing else is reported."""
    for key, value in data.items():
        try:
            version = whole(0, 10**40)(value) if fold(key) == "format" else FORMAT
        except InputError:
            continue
        if version > FORMAT:
            raise InputError(
                f"this study has format {version}, and this probkit reads format {FORMAT}. Update probkit."
            )
