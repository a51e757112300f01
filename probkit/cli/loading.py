"""Finding a designer's games, whose tables are commands: in the study file, or by ``--load game.py``."""

import itertools
import os
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from probkit.base.errors import InputError, located
from probkit.study.model import Study
from probkit.tables.game import Game
from probkit.tables.studies import load_study


def with_written_games(arguments: Sequence[str], loaded: Study | None) -> Study | None:
    """The study among the arguments. It is needed before they can be parsed, since its inputs are options."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    named = [word for before, word in itertools.pairwise(["", *words]) if before not in ("--out", "--plot")]
    files = [word for word in named if word.lower().endswith(".toml")] or [*filter(os.path.isfile, named[1:])]
    games: Any = loaded.games if loaded else ()
    return load_study(files[0], games=games) if files else loaded


def files_among(arguments: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The files to load, and the other arguments. ``--load`` may stand anywhere, as it adds commands."""
    files = []
    others = []
    words = iter(arguments)
    for word in words:
        flag, sign, value = word.partition("=")
        if flag != "--load":
            others.append(word)
            continue
        file = Path(value if sign else next(words, ""))
        if file.suffix.lower() != ".py":
            raise InputError("--load takes a Python file, as in --load game.py. A study file is given without it.")
        if not file.is_file():
            raise InputError(f"--load: there is no file {file}.")
        files.append(file.resolve())
    return list(dict.fromkeys(files)), others


def study_in(files: Sequence[Path]) -> Study:
    """The files' games, in the Study that they make if there is just one."""
    games: list[Game] = []
    studies: list[Study] = []
    for file in files:
        sys.path.append(str(file.parent))  # so that it can import the files beside it
        with located(file.name):
            values = runpy.run_path(str(file), run_name="probkit_game").values()
            if not any(isinstance(value, Game) or (isinstance(value, Study) and value.games) for value in values):
                raise InputError('this declares no game. Make one at its top level, as in game = Game("NAME").')
        games += [value for value in values if isinstance(value, Game)]
        studies += [value for value in values if isinstance(value, Study)]
    study = studies[0] if len(studies) == 1 else Study()
    known = {game.name for game in study.games}
    return study.replace(games=[*study.games, *(game for game in dict.fromkeys(games) if game.name not in known)])


@contextmanager
def faults_located(files: Sequence[Path]) -> Iterator[None]:
    """A fault in the designer's own code is bad input, and is reported with its line."""
    try:
        yield
    except InputError:
        raise
    except SyntaxError as error:
        raise InputError(f"{Path(error.filename or '').name}, line {error.lineno}: {error.msg}.") from None
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in files]
        if not frames or isinstance(error, BrokenPipeError):
            raise
        place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error}\n    {frames[-1].line}") from None
