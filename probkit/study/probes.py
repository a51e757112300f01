"""Where to look for balance problems in a designer's own table, which says nothing of that itself."""

import re
from collections.abc import Iterator, Mapping, Sequence

from probkit.study.tables import Kind, Probe

_PLAINLY_GOOD = ("chance", "goal", "win", "success", "hit")  # names of columns


def position_of(value: object) -> float | None:
    """Where a value stands on a scale: a number, or the size of a die such as d8."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    die = re.fullmatch(r"[dw](\d+)", str(value), re.IGNORECASE)
    return int(die[1]) if die else None


def are_neighbours(first: object, second: object) -> bool:
    """Whether no value lies between the two: they are whole numbers in a row, or dice of the next size."""
    low = position_of(first)
    high = position_of(second)
    if low is None or high is None:
        return False
    return abs(high - low) <= 2 if isinstance(first, str) else abs(high - low) == 1


def is_wanted(column: str, ranked: Sequence[str]) -> bool:
    """Whether a player is known to want a chance high."""
    return column.endswith("_or_better") or column in ranked[-1:]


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
    wanted = tuple(name for name in judged if is_wanted(name, ranked) or name in _PLAINLY_GOOD)
    for key, values in inputs.items():
        if len(values) < 2 or not judged:
            continue
        if key in player_chooses:
            yield Probe("choice", key, tuple(judged), values=tuple(values), lower=tuple(lower_is_better), means=means)
        elif all(position_of(value) is not None for value in values):
            yield Probe("steps", key, tuple(judged), sign=0, means=means, wanted=wanted)
        elif len(values) == 2:
            yield Probe("switch", key, tuple(judged), sign=0, means=means)
