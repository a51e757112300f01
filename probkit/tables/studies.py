"""Studies as callers give them: a file, an object, or nothing."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping

from probkit.base.errors import InputError, gathered_warnings, placed, shown, unknown, warn
from probkit.base.files import PathLike
from probkit.base.readers import entries, fold
from probkit.base.records import place_of
from probkit.study import files
from probkit.study.model import PythonGame, Study
from probkit.study.overrides import RuleChanges, with_rules
from probkit.study.starter import starter_text
from probkit.tables.selection import select

StudyLike = Study | PathLike | None


def load_study(file: PathLike | None = None, *, games: Iterable[PythonGame] = ()) -> Study:
    """Read a study file, and report all its mistakes at once. Reading one never runs code.

    Args:
        file: The file. Without one, the built-in study, or an empty study of your ``games``.
        games: Your own games from Python, whose rules the file may set and whose tables its targets may name.

    >>> from probkit import load_study
    >>> load_study().targets[0].between
    (0.4, 0.55)
    """
    own = entries(games)
    if file is None:
        return Study(games=own) if own else _built_in()
    return files.read_file(file, target_problems, own)


@functools.cache
def _built_in() -> Study:
    return files.read_text(starter_text(), lambda _: ())


@gathered_warnings()
def study_of(study: StudyLike, rules: RuleChanges = None) -> Study:
    """The study that a tool works on. Its warnings go with every result, so they are given again here."""
    if not isinstance(study, Study | str | os.PathLike | None):
        raise InputError(f"expected a Study or the name of a study file, not {shown(study)}.{_advice(study)}")
    chosen = with_rules(study if isinstance(study, Study) else load_study(study), rules)
    chosen._warn()
    for game in chosen.games:
        for message in game.warnings:
            warn(message)
        if game.written:
            game.read_rules(chosen.section(game.name).rules)  # a changed rule may be a doubtful formula
    return chosen


def _advice(given: object) -> str:
    return " Put the game in a study: Study(games=[game])." if hasattr(type(given), "_declaration") else ""


def target_problems(study: Study) -> Iterator[str]:
    for position, target in enumerate(study.targets or (), 1):
        try:
            if target.table:
                chosen = select(target, study)
                _check_names(study.stated.get(chosen.table.game), chosen.options)
        except InputError as error:
            yield from error.at(place_of("target", target, position)).problems


def _check_names(section: object, options: Mapping[str, object]) -> None:
    """Whether the characters and other records that a target names exist, as far as the study could be read."""
    problems = []
    for key, value in options.items():
        names = [item.name for item in getattr(section, f"{key}s", None) or ()]
        for name in (value if isinstance(value, tuple) else [value]) if names and all(names) else ():
            if fold(name) not in map(fold, names):
                problems.append(placed("where", unknown(key, name, names)))
    if problems:
        raise InputError(*problems)
