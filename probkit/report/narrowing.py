"""A part of a large table that still makes a chart worth reading."""

from collections.abc import Sequence
from typing import Any

from probkit.charts.data import Data
from probkit.charts.general import MOST_STACKS
from probkit.report.study_tables import Found
from probkit.report.wording import column_in_words

_MOST_LINES = 6
_MOST_NAMED = 6  # values of one key, in a caption


def narrowed(found: Found) -> tuple[Found, str]:
    """The rows to chart and, if those are not all, which they are. Keys keep fewer and fewer values, evenly spread."""
    along = Data(found.rows, found.about, found.words).axis_key()
    values = {key: found.values(key) for key in found.about.keys if key != along}
    counts, part = {key: len(own) for key, own in values.items()}, found
    while not _fits(part, along):
        widest = max(counts, key=lambda key: counts[key])
        counts[widest] = min(counts[widest] - 1, MOST_STACKS)
        part = found.where(**{key: _spread(values[key], count) for key, count in counts.items()})
    cut = [_named(part, key, len(values[key])) for key, count in counts.items() if count < len(values[key])]
    return part, found.words("format.semicolon").join(cut)


def _fits(found: Found, along: str | None) -> bool:
    if along is None:
        return len(found.rows) <= MOST_STACKS
    others = [key for key in found.about.keys if key != along]
    return len({tuple(row[key] for key in others) for row in found.rows}) <= _MOST_LINES


def _spread(values: Sequence[Any], count: int) -> list[Any]:
    """The first, the last and some between them; or the middle one alone."""
    if count == 1:
        return [values[len(values) // 2]]
    return [values[round(place * (len(values) - 1) / (count - 1))] for place in range(count)]


def _named(part: Found, key: str, among: int) -> str:
    name, kept = column_in_words(part, key), part.values(key)
    if len(kept) > _MOST_NAMED:
        return part.words("report.some_values", key=name, shown=len(kept), count=among)
    return f"{name} {part.words.join(kept)}"
