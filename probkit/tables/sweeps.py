"""A designer's own mechanic over a grid of parameters."""

import itertools
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from probkit.base import limits
from probkit.base.errors import InputError, listed, located, shown, warn
from probkit.base.progress import progress
from probkit.base.readers import entries
from probkit.engine.python_rules import check_arguments
from probkit.engine.results.distribution import Distribution, Result, Sample, names_of, never
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.rolls.dice import Dice, label_of
from probkit.engine.rolls.pools import Pool
from probkit.engine.rolls.roll import Joint, Mechanic, simulated
from probkit.engine.running.method import Method, Rng, read_method
from probkit.engine.running.workers import Workers
from probkit.study.tables import Kind, Row
from probkit.tables.frames import About, frame_of
from probkit.tables.measures import Answers, measured_kind, recording

Measure = Callable[[Any], Figure | str | Mapping[str, Figure | str]]


def sweep(
    mechanic: Callable[..., Dice | Mechanic | Distribution | Sample | Joint | Figure | Mapping[str, Figure | str]],
    /,
    *,
    measure: Measure | None = None,
    simulate: int | None = None,
    rng: Rng = None,
    workers: Workers = None,
    fractions: bool = False,
    **parameters: Iterable[Any] | float | Dice | Pool,
) -> pd.DataFrame:
    """A table of your own mechanic, with one row for each combination of ``parameters``.

    Args:
        mechanic: Takes one value of each parameter, and returns dice, a Roll or a Process. Named outcomes get a chance
            each, a result of 0 or 1 its chance, and any other number its mean.
        measure: Turns each row's result into a figure, or into a dict of figures by column. What comes from
            ``mean()`` is shown as a mean, and what comes from ``chance`` or ``at_least`` as a chance.
        simulate: The trials for each row, in place of the exact answer.
        rng: A seed or a NumPy Generator, to repeat a simulation.
        workers: A number of processes or an Executor, to share the trials.
        fractions: Give exact fractions.
        parameters: Each parameter's values: a range, a list, or a single one.

    >>> from probkit import d, sweep
    >>> sweep(lambda stat: d("2d6") + stat >= 7, stat=range(2)).round(3)
       stat  chance
    0     0   0.583
    1     1   0.722
    """
    if not parameters:
        raise InputError("give at least one parameter with its values, as in sweep(move, stat=range(4)).")
    method = read_method(simulate, rng, workers, fractions)
    axes = {
        name: labelled(name, [values] if isinstance(values, str) else entries(values))
        for name, values in parameters.items()
    }
    empty = [name for name, values in axes.items() if not values]
    if empty:
        raise InputError(f"{listed(empty)} has no values. Give at least one.")
    found = swept(mechanic, axes, method, measure, {})
    about = About("sweep", list(axes), found.kinds, ranked=found.ranked, own=True, guessed=found.guessed)
    return frame_of(found.rows, about, method)


class Swept(NamedTuple):
    rows: list[Row]
    kinds: dict[str, Kind]
    ranked: list[str]  # named outcomes, from worst to best
    guessed: list[str]  # the columns that only look like chances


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
    answers = [Answers() for _ in keys]
    results = []
    with closing(_results(mechanic, keys, arguments, method, bool(measure))) as row_results:
        for result, own in zip(row_results, answers, strict=True):
            results.append(measure(recording(result, own)) if measure else result)
    ranked: list[str] = []
    guessed: list[str] = []
    if measure is None and any(isinstance(result, Result | Joint) for result in results):
        _check_alike(results)
        figures, kinds = _usual_figures(results, ranked, declared)
    else:
        figures, kinds, guessed = _measured([_figures(result) for result in results], answers, declared)
    shared = set(kinds) & set(axes)
    if shared:
        raise InputError(f"{listed(shared)} names both a parameter and a result. Rename one.")
    if declared and kinds.keys() != declared.keys():
        raise InputError(
            f"here the columns are {listed(kinds)}, and under the rules as written they are {listed(declared)}. "
            "List every outcome with .named(...), or fix the columns with measure=."
        )
    return Swept([key | row for key, row in zip(keys, figures, strict=True)], dict(declared) or kinds, ranked, guessed)


def labelled(name: str, values: Sequence[object]) -> list[tuple[object, object]]:
    return [(_label(name, position, value), value) for position, value in enumerate(values, 1)]


def _grid(axes: Mapping[str, Sequence[object]]) -> list[Row]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _label(name: str, position: int, value: object) -> object:
    """A parameter's value as the table shows it. Each row's random numbers follow from this, so it has no address."""
    if isinstance(value, Dice | Pool | Mechanic) or callable(value):
        own = label_of(value) if isinstance(value, Dice) else getattr(value, "__name__", "").partition("<")[0]
        return own or f"{name} {position}"
    return value.item() if isinstance(value, np.generic) else value


def _results(
    mechanic: Callable[..., object], keys: Sequence[Row], arguments: Sequence[Row], method: Method, measured: bool
) -> Generator[Any, None, None]:
    """Each row is worked out before the mechanic is called for the next, as it may set values that its rule reads."""
    made = ((key, _workable(mechanic(**given), method)) for key, given in zip(keys, arguments, strict=True))
    if not method.trials:
        with progress("Calculating", len(keys)) as advance:
            for key, one in made:
                with located(", ".join(f"{name}={value}" for name, value in key.items())):
                    result = one.exact(fractions=method.fractions) if isinstance(one, Dice | Mechanic) else one
                yield result
                advance(1)
    elif measured and method.workers != 1:
        # Workers run ahead of the measure, so the mechanic sets each row's values once more.
        for result, given in zip(list(simulated(_keyed(made), len(keys), method)), arguments, strict=True):
            mechanic(**given)
            yield result
    else:
        yield from simulated(_keyed(made), len(keys), method)


def _keyed(made: Iterable[tuple[Row, Any]]) -> Iterator[tuple[object, Any]]:
    return ((tuple(key.items()), one) for key, one in made)


def _workable(made: object, method: Method) -> Any:
    """Dice, rolls and processes are to be worked out. Anything else is a result already."""
    if isinstance(made, Pool):
        raise InputError("say what is read from the pool: .sum(), .highest(), .lowest(), .count(...), or a Roll.")
    if method.fractions and isinstance(made, Result | Joint):
        raise InputError("for fractions, the mechanic must return dice, a Roll or a Process, without calling .exact().")
    if method.trials and not isinstance(made, Dice | Mechanic):
        raise InputError("to simulate, the mechanic must return dice, a Roll or a Process, without calling .exact().")
    return made


def _measured(
    rows: list[Row], answers: Sequence[Answers], declared: Mapping[str, Kind]
) -> tuple[list[Row], dict[str, Kind], list[str]]:
    """The rows with their final names, each column's kind, and the columns whose kind is a guess."""
    is_lone = _columns(rows) == ["value"]
    found = {
        name: measured_kind(None if is_lone else name, [row.get(name) for row in rows], answers)
        for name in _columns(rows)
    }
    if is_lone:
        name = next(iter(declared), "chance" if found["value"] in ("chance", None) else "value")
        rows = [{name: row["value"]} for row in rows]
        found = {name: found["value"]}
    guessed = [name for name, kind in found.items() if kind is None]
    doubtful = [name for name in guessed if declared.get(name) == "chance"]
    if doubtful:
        warn(
            f"these figures lie from 0 to 1, so they are taken for chances: {listed(doubtful)}. To say what they are, "
            'return a dict whose names hold the word "chance" or "mean".'
        )
    return rows, {name: kind or "chance" for name, kind in found.items()}, guessed


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _figures(measured: object) -> Row:
    row = dict(measured) if isinstance(measured, Mapping) else {"value": measured}
    for value in row.values():
        if not isinstance(value, Real | Fraction | Estimate | str):
            raise InputError(f"expected dice, a Roll, a Process, a figure or a dict of figures; not {shown(value)}.")
    return {str(name): value for name, value in row.items()}


def _check_alike(results: Sequence[object]) -> None:
    if not all(isinstance(result, Joint if isinstance(results[0], Joint) else Result) for result in results):
        raise InputError(
            "the mechanic must return the same kind of thing for every row: one result, several, or a figure. "
            "For a roll that is sure to give 0, write d([0])."
        )
    names = [result.results for result in results if isinstance(result, Joint)]
    extra = sorted({name for own in names for name in own if name not in names[0]})
    if extra:
        warn(f"the first row has no result {listed(extra)}, so the table leaves it out. Return it for every row.")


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
        names = names_of(parts[0])
        if names:
            for word in outcomes:  # a word that one row never gives has the chance of nothing
                add(word, "chance", [p.chance(word) if word in p.outcomes else never(p) for p in parts])
            for word in outcomes[1:-1] if names.ranked else ():
                add(f"{word}_or_better", "chance", [part.at_least(word) for part in parts])
            ranked += outcomes if names.ranked and not ranked else []
        elif set(outcomes) <= {0, 1} and (f"mean_{result}" if result else "mean") not in declared:
            add(result or "chance", "chance", [part.chance(1) for part in parts])
        else:
            add(f"mean_{result}" if result else "mean", "mean", [part.mean() for part in parts])
    worded = [part for part in parts if names_of(part)]
    for word in declared if worded else ():  # a word that only other rows or rules give
        if word not in kinds and declared[word] == "chance":
            add(word, "chance", [never(part) for part in worded])
    return rows, kinds
