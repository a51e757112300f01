"""Reading a study file, however it was saved."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from probkit.base import limits
from probkit.base.errors import InputError, located, worded
from probkit.base.files import UNICODE, PathLike, document_kind, encoding_of, path_of, read_bytes
from probkit.base.readers import fold, whole
from probkit.base.records import PartlyRead, record
from probkit.study.model import FORMAT, Study
from probkit.study.syntax import parsed

Check = Callable[[Study], Iterable[str]]
SPLIT_THE_STUDY = "Split it into several studies."
_START = worded("`probkit init` writes one to start from.", in_app="Open has studies to start from.")


def read_file(file: PathLike, check: Check, games: Sequence[object] = ()) -> Study:
    path = path_of(file, "a study file")
    with located(str(file)):
        return read_text(decoded(content_of(path)), check, games)


def read_text(typed: str, check: Check, games: Sequence[object] = ()) -> Study:
    """``check`` adds the problems that only a higher layer can see. It may get a study with unreadable fields.

    ``games`` are those declared in Python, whose sections the text may hold.
    """
    _check_not_a_sheet(typed)
    data = parsed(typed)
    if not data:
        raise InputError("the file is empty, or holds only comments. " + _START)
    _check_format(data)
    problems: tuple[str, ...] = ()
    try:
        study = record(Study)(_with_games(data, games))
    except PartlyRead as error:
        assert isinstance(error.value, Study)
        study = error.value
        problems = error.problems
    problems += tuple(check(study))
    if problems:
        raise InputError(*problems)
    study._warn()
    return study


def _with_games(data: dict[str, object], games: Sequence[object]) -> dict[str, object]:
    key = next((key for key in data if fold(key) == "games"), "games")
    return data | {key: [*games, data.get(key, {})]} if games else data


def content_of(path: Path) -> bytes:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir fails on a name that is too long
        raise InputError("this is a folder. Give the study file inside it, such as study.toml.")
    return read_bytes(path, limits.FILE_BYTES, endings=[".toml"], if_missing=_START, if_large=SPLIT_THE_STUDY)


def decoded(content: bytes) -> str:
    kind = document_kind(content)
    if kind:
        raise InputError(f"this is {kind}, and a study is plain text in TOML. " + _START)
    try:
        typed = content.decode(encoding_of(content, UNICODE))
    except UnicodeDecodeError as error:  # German and Thai code pages use the same bytes, so a guess could garble names
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not Unicode text. Save the file with the encoding UTF-8.") from None
    if "\0" in typed:
        raise InputError("this is not a text file, and a study is plain text in TOML. " + _START)
    return typed


def _check_not_a_sheet(typed: str) -> None:
    """A file with no key or section, whose lines are split into cells."""
    lines = [line for line in typed.lstrip("\ufeff").splitlines() if line.strip() and not line.lstrip().startswith("#")]
    in_cells = [line for line in lines if re.search("[,;\t]", line.strip())]
    if 2 * len(in_cells) > len(lines) and not any(re.match(r"\s*\[|[^,;=]+=", line) for line in lines):
        raise InputError(
            "this looks like a table (CSV), and a study is a TOML file. To bring in characters from a table, "
            + worded(
                "use `probkit import FILE STUDY`. For stats, add `--into GAME.TABLE`.",
                in_app="upload it as a roster. For stats, upload it as a sheet.",
            )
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
