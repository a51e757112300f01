"""A designer's own mechanic over a grid of parameters."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from probkit.base import limits
from probkit.base.errors import InputError, listed, located, shown
from probkit.base.readers import entries
from probkit.engine.results.distribution import Result
from probkit.engine.results.estimates import Estimate
from probkit.engine.rolls.calling import check_arguments
from probkit.engine.rolls.dice import Dice
from probkit.engine.rolls.pools import Pool
from probkit.engine.rolls.roll import Joint, Mechanic, results_of
from probkit.engine.running.method import Method, Rng, read_method
from probkit.engine.running.workers import Workers
from probkit.study.tables import Kind, Row
from probkit.tables.frames import About, frame_of, kind_of


def sweep(
    mechanic: Callable[..., object],
    /,
    *,
    measure: Callable[[Any], object] | None = None,
    simulate: int | None = None,
    rng: Rng = None,
    workers: Workers = None,
    fractions: bool = False,
    **parameters: object,
) -> pd.DataFrame:
    """One row for each combination of ``parameters``: ``sweep(move, stat=range(-1, 4))``.

    ``mechanic`` takes the parameters and returns dice, a Roll or a Process. Named outcomes get a chance each, a
    result of 0 or 1 its chance, and any other number its mean. Or ``measure`` turns each result into a figure, or
    into a dict of figures by column.
    """
    if not parameters:
        raise InputError("give at least one parameter with its values, as in sweep(move, stat=range(4)).")
    method = read_method(simulate, rng, workers, fractions)
    axes = {
        name: labelled(name, [values] if isinstance(values, str) else entries(values))
        for name, values in parameters.items()
    }
    if empty := [name for name, values in axes.items() if not values]:
        raise InputError(f"{listed(empty)} has no values. Give at least one.")
    found = swept(mechanic, axes, method, measure, {})
    return frame_of(found.rows, About("sweep", list(axes), found.kinds, ranked=found.ranked, own=True), method)


class Swept(NamedTuple):
    rows: list[Row]
    kinds: dict[str, Kind]
    ranked: list[str]  # named outcomes, from worst to best


def swept(
    mechanic: Callable[..., object],
    axes: Mapping[str, Sequence[tuple[object, object]]],
    method: Method,
    measure: Callable[[Any], object] | None,
    declared: Mapping[str, Kind],
) -> Swept:
    """``axes`` has each parameter's values with their labels. If any columns are ``declared``, the rows have those."""
    check_arguments(mechanic, axes)
    limits.ROWS.check(math.prod(map(len, axes.values())), "Choose fewer values.")
    keys = _grid({name: [label for label, _ in axis] for name, axis in axes.items()})
    arguments = _grid({name: [value for _, value in axis] for name, axis in axes.items()})
    results = _results([(key, mechanic(**given)) for key, given in zip(keys, arguments, strict=True)], method)
    ranked: list[str] = []
    if measure is None and isinstance(results[0], Result | Joint):
        figures, kinds = _usual_figures(results, ranked, declared)
    else:
        figures = [_figures(measure(result) if measure else result) for result in results]
        kinds = {name: kind_of(name, [row.get(name) for row in figures]) for name in _columns(figures)}
        if list(kinds) == ["value"]:
            name = next(iter(declared), "chance" if kinds["value"] == "chance" else "value")
            figures, kinds = [{name: row["value"]} for row in figures], {name: kinds["value"]}
    if shared := set(kinds) & set(axes):
        raise InputError(f"{listed(shared)} names both a parameter and a result. Rename one.")
    if declared and kinds.keys() != declared.keys():
        raise InputError(
            f"here the columns are {listed(kinds)}, and under the rules as written they are {listed(declared)}. "
            "List every outcome with .named(...), or fix the columns with measure=."
        )
    return Swept([key | row for key, row in zip(keys, figures, strict=True)], dict(declared) or kinds, ranked)


def labelled(name: str, values: Sequence[object]) -> list[tuple[object, object]]:
    return [(_label(name, position, value), value) for position, value in enumerate(values, 1)]


def _grid(axes: Mapping[str, Sequence[object]]) -> list[Row]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _label(name: str, position: int, value: object) -> object:
    """A parameter's value as the table shows it. Each row's random numbers follow from this, so it has no address."""
    if isinstance(value, Dice | Pool | Mechanic) or callable(value):
        return getattr(value, "_label", "") or getattr(value, "__name__", "<").partition("<")[0] or f"{name} {position}"
    return value.item() if isinstance(value, np.generic) else value


def _results(made: Sequence[tuple[Row, object]], method: Method) -> list[Any]:
    """Dice, rolls and processes are worked out. Anything else is a result already."""
    if any(isinstance(one, Pool) for _, one in made):
        raise InputError("say what is read from the pool: .sum(), .highest(), .lowest(), .count(...), or a Roll.")
    if method.fractions and any(isinstance(one, Result | Joint) for _, one in made):
        raise InputError("for fractions, the mechanic must return dice, a Roll or a Process, without calling .exact().")
    if not method.trials:
        results = []
        for key, one in made:
            with located(", ".join(f"{name}={value}" for name, value in key.items())):
                results.append(one.exact(fractions=method.fractions) if isinstance(one, Dice | Mechanic) else one)
        return results
    rollable = [(tuple(key.items()), one) for key, one in made if isinstance(one, Dice | Mechanic)]
    if len(rollable) < len(made):
        raise InputError("to simulate, the mechanic must return dice, a Roll or a Process, without calling .exact().")
    return list(results_of(rollable, method))


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _figures(measured: object) -> Row:
    row = dict(measured) if isinstance(measured, Mapping) else {"value": measured}
    for value in row.values():
        if not isinstance(value, Real | Fraction | Estimate | str):
            raise InputError(f"expected dice, a Roll, a Process, a figure or a dict of figures; not {shown(value)}.")
    return {str(name): value for name, value in row.items()}


def _usual_figures(
    results: Sequence[Any], ranked: list[str], declared: Mapping[str, Kind]
) -> tuple[list[Row], dict[str, Kind]]:
    """Also notes in ``ranked`` the outcomes of the first result that has them in order."""
    rows: list[Row] = [{} for _ in results]
    kinds: dict[str, Kind] = {}

    def add(column: str, kind: Kind, figures: Sequence[object]) -> None:
        if column in kinds:
            raise InputError(f"two results would share the column {shown(column)}. Rename one, or give measure=.")
        kinds[column] = kind
        for row, figure in zip(rows, figures, strict=True):
            row[column] = figure

    for result in results[0].results if isinstance(results[0], Joint) else [None]:
        parts = [one[result] if result else one for one in results]
        outcomes = list(dict.fromkeys(outcome for part in parts for outcome in part.outcomes))
        if names := parts[0]._names:
            for word in outcomes:  # a word that one row never gives has the chance of nothing
                add(word, "chance", [p.chance(word) if word in p.outcomes else p._within(1, 0) for p in parts])
            for word in outcomes[1:-1] if names.ranked else ():
                add(f"{word}_or_better", "chance", [part.at_least(word) for part in parts])
            ranked += outcomes if names.ranked and not ranked else []
        elif set(outcomes) <= {0, 1} and (f"mean_{result}" if result else "mean") not in declared:
            add(result or "chance", "chance", [part.chance(1) for part in parts])
        else:
            add(f"mean_{result}" if result else "mean", "mean", [part.mean() for part in parts])
    worded = [part for part in parts if part._names]
    for word in declared if worded else ():  # a word that only other rows or rules give
        if word not in kinds and declared[word] == "chance":
            add(word, "chance", [part._within(1, 0) for part in worded])
    return rows, kinds
