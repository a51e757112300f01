"""The built-in study in the reader's language. A designer's own names are never translated."""

from typing import Any

from probkit.base.records import Record
from probkit.language import Words
from probkit.study.model import Study
from probkit.study.starter import starter_title
from probkit.tables.studies import StudyLike, study_of


def study_for(study: StudyLike, words: Words) -> Study:
    if study is not None or words.lang == "en":
        return study_of(study)
    plain = study_of(None)
    sections = {name: _translated(section, words) for name, section in plain.stated.items()}
    return plain.replace(title=starter_title(words), targets=_translated(plain.targets, words), **sections)


def _translated(value: Any, words: Words) -> Any:
    if isinstance(value, Record):
        return value.replace(**{field: _translated(old, words) for field, old in vars(value).items()})
    if type(value) is tuple:
        return tuple(_translated(item, words) for item in value)
    return words.term("starter", value) if isinstance(value, str) else value
