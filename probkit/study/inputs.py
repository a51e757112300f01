"""The inputs of a designer's own table, as options that choose its rows."""

from collections.abc import Mapping
from typing import Any

from probkit.base.errors import InputError, listed, unknown
from probkit.base.readers import fold, several, whole
from probkit.study.stat_cells import ANSWERS
from probkit.study.tables import Option


def input_option(name: str, values: Mapping[Any, object]) -> Option:
    """``values`` go by their labels. Where all are plain whole numbers, any other whole number will do as well."""
    labels = {fold(label): label for label in values}
    answers = {ANSWERS[word]: label for word, label in labels.items() if word in ANSWERS}  # so that yes serves for true
    labels = {word: answers[truth] for word, truth in ANSWERS.items() if truth in answers} | labels

    def read_label(value: object) -> object:
        if fold(value) not in labels:
            raise InputError(unknown("value", value, map(str, values)))
        return labels[fold(value)]

    plain = all(type(label) is int and type(value) is int and label == value for label, value in values.items())
    read_several = several(whole() if plain else read_label)

    def read(given: object) -> tuple[object, ...]:
        """A label such as "1..4" or "Sword, long" stands for itself, and is no range or list."""
        items = given if isinstance(given, list | tuple) and given else [given]
        found: list[object] = []
        for item in items:
            found += [labels[fold(item)]] if not plain and fold(item) in labels else read_several(item)
        return tuple(dict.fromkeys(found))

    return Option(name, read, lambda _: tuple(values), f"default: {listed(values, 12)}")
