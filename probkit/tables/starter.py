"""The built-in study in the reader's language. A designer's own names are never translated."""

from typing import Any, TypeVar

from probkit.base.records import Record
from probkit.language import Words
from probkit.study.model import Study
from probkit.tables.studies import StudyLike, study_of

R = TypeVar("R", bound=Record)


def study_for(study: StudyLike, words: Words) -> Study:
    return _translated(study_of(None), words) if study is None and words.lang != "en" else study_of(study)


def _translated(record: R, words: Words) -> R:
    def value(field: str, old: Any) -> object:
        if isinstance(old, Record):
            return _translated(old, words)
        if old and isinstance(old, tuple) and all(isinstance(item, Record) for item in old):
            return [_translated(item, words) for item in old]
        return words.term("starter", old) if field in ("name", "title", "on_failure") else old

    return record.replace(**{field: value(field, old) for field, old in vars(record).items()})
