"""Where to look for balance problems in a designer's own table, which says nothing of that itself."""

import re
from collections.abc import Iterator, Mapping, Sequence

from probkit.study.tables import Kind, Probe


def position_of(value: object) -> float | None:
    """Where a value stands on a scale: a number, or the size of a die such as d8."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return int(match[1]) if (match := re.fullmatch(r"[dw](\d+)", str(value), re.IGNORECASE)) else None


def usual_probes(
    inputs: Mapping[str, Sequence[object]],
    columns: Mapping[str, Kind],
    ranked: Sequence[str],
    lower_is_better: Sequence[str],
    player_chooses: Sequence[str],
) -> Iterator[Probe]:
    """Numbers and dice are steps. What the player chooses should have no option that is never right.

    Of the ``ranked`` outcomes only the best is judged. Whether a middle one is good depends on what it comes in place
    of, and their ``_or_better`` columns say that.
    """
    judged = [name for name, kind in columns.items() if kind in ("chance", "mean") and name not in ranked[:-1]]
    means = tuple(name for name in judged if columns[name] == "mean")
    chances = tuple(name for name in judged if name not in means)
    for key, values in inputs.items():
        if key in player_chooses:
            yield Probe("choice", key, tuple(judged), values=tuple(values), lower=tuple(lower_is_better), means=means)
        elif chances and all(position_of(value) is not None for value in values):
            yield Probe("steps", key, chances, sign=0)
