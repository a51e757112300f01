"""Importing a roster, or a sheet of stats, into a study file."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, located, warn
from probkit.base.files import UNICODE, PathLike, encoding_of, path_of, read_bytes, write_files
from probkit.base.readers import entries
from probkit.study import files
from probkit.study.importing import ImportedValue, game_and_table, with_roster, with_stat_sheet
from probkit.study.rosters import ROSTER_SIZE
from probkit.study.stat_sheets import STAT_SHEET_SIZE
from probkit.study.syntax import parsed, value_in
from probkit.tables.studies import target_problems

if TYPE_CHECKING:
    from probkit.tables.game import Game

_SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm")


def import_roster(
    file: PathLike, study: PathLike, *, into: str | None = None, games: "Iterable[Game]" = ()
) -> pd.DataFrame:
    """Bring the characters of a CSV or xlsx ``file`` into the ``study`` file, which is created if need be.

    Characters are updated by name, and the rest are added. Every comment stays. If anything is wrong, the study is
    left untouched. Whatever is left out or assumed gives a warning. A game that was at fault already, as when it lacks
    another sheet, takes a sound sheet of stats all the same.

    Args:
        file: A table with a row for each character, under headings such as ``name`` and the game's traits.
        study: The name of the study file.
        into: For a sheet of weapons, monsters or other stats, the data table that gets its rows, as
            ``"GAME.TABLE"``. The game and the table may be new.
        games: Your own games from Python, if the study has sections for any.

    Returns:
        A row for each value that was written, with the columns ``game``, ``character``, ``change`` ("added" or
        "updated"), ``key``, ``before`` and ``after``, and one row for each character that is "unchanged". With
        ``into``, the first two columns are ``table`` and ``row``.

    >>> import pathlib, tempfile
    >>> from probkit.tables.importing import import_roster
    >>> with tempfile.TemporaryDirectory() as name:
    ...     roster = pathlib.Path(name, "party.csv")
    ...     _ = roster.write_text("Name;Body;Psyche\\nAda;W8;6")
    ...     changes = import_roster(roster, pathlib.Path(name, "study.toml"))
    >>> changes[["character", "change", "key", "after"]].values.tolist()
    [['Ada', 'added', 'body', 'd8'], ['Ada', 'added', 'psyche', 'd6']]
    """
    roster_path = path_of(file)
    study_path = path_of(study)
    if study_path.suffix.lower() in _SHEET_ENDINGS:
        raise InputError(f"{study} is named like a table. Give the roster first, and then a study such as study.toml.")
    size = ROSTER_SIZE if into is None else STAT_SHEET_SIZE
    with located(str(file)):
        content = read_bytes(
            roster_path,
            size.file_bytes,
            endings=_SHEET_ENDINGS,
            if_missing="Give a CSV or xlsx file.",
            if_large=size.advice,
        )
    with located(str(study)):
        saved = files.content_of(study_path) if os.path.lexists(study_path) else b""
        text = files.decoded(saved)
        parsed(text)
    if into is None:
        imported = with_roster(content, str(file), text)
    else:
        imported = with_stat_sheet(content, str(file), text, into)
    own_games = entries(games)
    with located(f"{study} is left as it was, since it would not be valid"):
        edited = imported.text.encode(encoding_of(saved, UNICODE))
        limits.FILE_BYTES.check(len(edited), files.SPLIT_THE_STUDY)
        problems = _problems_in(imported.text, own_games)
        if problems and into is not None and _is_unfinished(text, into, own_games):
            sheet_alone = with_stat_sheet(content, str(file), "", into)
            with gathered_warnings(pass_on=False):
                files.read_text(sheet_alone.text, target_problems)
        elif problems:
            raise InputError(*problems)
    for note in (*imported.notes, *(f"{study} still needs work: {problem}" for problem in problems)):
        warn(note)
    if imported.text != text:
        write_files({study_path: edited})
    changes = pd.DataFrame(imported.changes, columns=list(ImportedValue._fields))
    return changes if into is None else changes.rename(columns={"game": "table", "character": "row"})


def _problems_in(text: str, games: Sequence[object]) -> tuple[str, ...]:
    try:
        files.read_text(text, target_problems, games)
    except InputError as error:
        return error.problems
    return ()


def _is_unfinished(text: str, into: str, games: Sequence[object]) -> bool:
    """Whether the game is written, and at fault even before the import. It may be waiting for several sheets."""
    game, _ = game_and_table(into)
    with gathered_warnings(pass_on=False):
        return bool(value_in(parsed(text), ["games", game]) and _problems_in(text, games))
