"""The inputs of a designer's own table, as options that choose its rows."""

from collections.abc import Mapping
from typing import Any

from probkit.base.errors import InputError, listed, unknown
from probkit.base.readers import fold, whole
from probkit.study.tables import Option, many


def input_option(name: str, values: Mapping[Any, object]) -> Option:
    """``values`` go by their labels. No other will do, since the table's rules were written for these."""
    labels = {fold(label): label for label in values}

    def read_label(value: object) -> object:
        if fold(value) in labels:
            return labels[fold(value)]
        if not all(type(label) is int for label in values):
            raise InputError(unknown("value", value, map(str, values)))
        if (number := whole()(value)) not in values:
            raise InputError(
                f"the table has no row for {number}. Choose from {listed(values, 12)}, or add it to the inputs."
            )
        return number

    return many(name, read_label, lambda _: values, f"default: {listed(values, 12)}")
