"""Studies as callers give them: a file, an object, or nothing."""

import functools
import os
from collections.abc import Iterator

from probkit.base.errors import InputError, shown, unknown
from probkit.base.files import PathLike
from probkit.base.readers import fold
from probkit.base.records import place_of
from probkit.study import files
from probkit.study.model import Study, Target
from probkit.study.overrides import RuleChanges, with_rules
from probkit.tables.catalog import TABLES
from probkit.tables.selection import select

StudyLike = Study | PathLike | None


def load_study(file: PathLike | None = None) -> Study:
    """Read a study file, and report all its mistakes at once. Without a file, the built-in study."""
    return _built_in() if file is None else files.read_file(file, _target_problems)


@functools.cache
def _built_in() -> Study:
    return files.read_text(files.starter_text(), lambda _: ())


def study_of(study: StudyLike, rules: RuleChanges = None) -> Study:
    if not isinstance(study, Study | str | os.PathLike | None):
        raise InputError(f"expected a Study or the name of a study file, not {shown(study)}.")
    return with_rules(study if isinstance(study, Study) else load_study(study), rules)


def _target_problems(study: Study) -> Iterator[str]:
    for position, target in enumerate(study.targets or (), 1):
        try:
            if target.table:
                select(target)
                _check_names(study, target)
        except InputError as error:
            yield from error.at(place_of("target", target, position)).problems


def _check_names(study: Study, target: Target) -> None:
    """Whether the scenes, chains and characters that a target names exist, as far as the study could be read."""
    game, problems = getattr(study, TABLES[target.table].game, None), []
    for key, value in target.where or ():
        names = [item.name for item in getattr(game, f"{key}s", None) or ()]
        for name in (value if isinstance(value, tuple) else [value]) if names and all(names) else ():
            if fold(name) not in map(fold, names):
                problems.append(f"where: {unknown(key, name, names)}")
    if problems:
        raise InputError(*problems)
