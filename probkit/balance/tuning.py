"""Searching house rules for those that meet every target."""

import functools
import itertools
import math
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from probkit.balance.targets import measure, miss, selections
from probkit.base import limits
from probkit.base.errors import InputError, LimitError, located, warn
from probkit.base.progress import progress
from probkit.base.readers import entries, expand, split
from probkit.engine.running.workers import Workers, read_workers, run_tasks
from probkit.study.model import Study
from probkit.study.overrides import Address, RuleChanges, address, name_and_value, with_changes
from probkit.study.settings import OutOfOrder, entry_position, typed, with_entry
from probkit.study.tables import Kind, Row
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of

_BATCH_SECONDS = 0.1


class Axis(NamedTuple):
    name: str  # as typed
    place: Address
    values: list[object]


class Trial(NamedTuple):
    values: tuple[object, ...]
    order: tuple[int, float]  # how many entries change, and by how much in all
    results: list[Row]

    @property
    def met(self) -> bool:
        return all(result["met"] for result in self.results)

    @property
    def distance(self) -> float:
        return sum(max(0, miss(result["value"], result["low"], result["high"])) for result in self.results)


def tune(
    study: StudyLike = None,
    *,
    vary: Mapping[str, object] | str | Iterable[str],
    rules: RuleChanges = None,
    workers: Workers = None,
) -> pd.DataFrame:
    """Every combination of the values in ``vary`` that meets all targets, fewest and smallest changes first.

    Args:
        study: A Study or a study file, with targets. By default, the built-in study.
        vary: The settings and the values to try, as ``{"NAME": range(10)}`` or ``"NAME=0..9"``.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        workers: A number of processes, or any ``concurrent.futures.Executor``.

    Returns:
        A column for each varied name, one for each target, and met. If no combination meets them all, the one row
        is the nearest miss, and met is False.

    >>> from probkit import Game, Study, Target, d, tune
    >>> game = Game("duel", rules={"armour": 11})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) >= rules.armour
    >>> hard = Target("Hard to hit", table="duel attack", column="chance", between=["20%", "25%"])
    >>> tune(Study(games=[game], targets=[hard]), vary="armour=10..20")["armour"].tolist()
    [16, 17]
    """
    base, executor = study_of(study, rules), read_workers(workers)
    selections(base)
    axes = _axes(base, vary)
    count = math.prod(len(axis.values) for axis in axes)
    limits.COMBINATIONS.check(count, "Vary fewer settings, or give shorter ranges.")
    places, combinations = [axis.place for axis in axes], itertools.product(*(axis.values for axis in axes))
    found: list[Trial] = []
    nearest: list[Trial] = []
    refusals, reason = 0, ""
    with progress("Tuning", count) as advance:
        size = _batch_size(base, count, executor if isinstance(executor, int) else limits.WORKERS.most)
        batches = iter(lambda: list(itertools.islice(combinations, size)), [])
        for results in run_tasks((functools.partial(_try_all, base, places, batch) for batch in batches), executor):
            trials = [result for result in results if isinstance(result, Trial)]
            reason = reason or next((result for result in results if isinstance(result, str)), "")
            refusals += len(results) - len(trials)
            found += [trial for trial in trials if trial.met]
            nearest = sorted([*nearest, *trials], key=lambda trial: (round(trial.distance, 12), trial.order))[:1]
            advance(len(results))
    if refusals == count:
        raise InputError(f"no combination makes valid rules. The first fails with: {reason}")
    notes = [f"{len(found):,} of {count:,} combinations meet every target."]
    if refusals:
        warn(f"{refusals:,} of {count:,} combinations make no valid rules, and were passed over. The first: {reason}")
    if not found:
        warn("no combination meets every target. This is the nearest miss.")
    return _frame(base, axes, sorted(found, key=lambda trial: trial.order) or nearest, notes)


def _axes(study: Study, vary: object) -> list[Axis]:
    items = vary if isinstance(vary, Iterable) and not isinstance(vary, str) else [vary]
    axes: list[Axis] = []
    with located("vary"):
        pairs = vary.items() if isinstance(vary, Mapping) else [name_and_value(one, "NAME=0..9") for one in items]
        for key, values in pairs:
            place = address(name := str(key), study)
            with located(name):
                if place.entry is not None:
                    place = place._replace(entry=str(entry_position(place.value_in(study), place.entry) + 1))
                rivals = [axis.place.entry for axis in axes if axis.place[:2] == place[:2]]
                if any(None in (rival, place.entry) or rival == place.entry for rival in rivals):
                    raise InputError("this is varied twice. List all its values in one place.")
                axes.append(Axis(name, place, _values(study, place, values)))
    if not axes:
        raise InputError("say what to vary, as in NAME=0..9.")
    return axes


def _values(study: Study, place: Address, given: object) -> list[object]:
    """The values to try. For a whole list, ranges may stand inside the brackets: NAME=[3..5,8,12]."""
    is_list = isinstance(place.setting.default, tuple) and place.entry is None
    items: Sequence[object] = split(given) if isinstance(given, str) and is_list else entries(given)
    if is_list and items and all(isinstance(item, int) for item in items):
        items = [tuple(items)]  # one list, not a list of them
    values: list[object] = []
    for item in items:
        if is_list and isinstance(item, str) and item.startswith("[") and ".." in item:
            spans = [expand(str(part)) for part in entries(item)]
            limits.COMBINATIONS.check(math.prod(map(len, spans)), "Give shorter ranges.")
            values += itertools.product(*spans)
        else:
            values += expand(item) if isinstance(item, str) else [item]
        limits.COMBINATIONS.check(len(values), "Give shorter ranges.")
    if not values:
        raise InputError("give at least one value.")
    return list(dict(_checked(study, place, value) for value in values).values())


def _checked(study: Study, place: Address, value: object) -> tuple[object, object]:
    """What a value means, and how it is shown. A list that is out of order may yet fit, or else is passed over."""
    whole = value if place.entry is None else with_entry(place.value_in(study), place.entry, value)
    try:
        meaning = place.setting.read(whole)
    except OutOfOrder:
        meaning = typed(whole).replace(" ", "")
    if not isinstance(place.setting.default, tuple):
        return meaning, meaning
    return meaning, int(value) if isinstance(value, str) and re.fullmatch(r"-?\d{1,9}", value) else value


def _batch_size(study: Study, count: int, workers: int) -> int:
    """Time one combination, and refuse a search that would not finish."""
    seconds = []
    for _ in range(2):  # the first also pays for imports
        started = time.perf_counter()
        measure(study, selections(study))
        seconds.append(time.perf_counter() - started)
    advice = f"That is for {count:,} combinations. Vary less, or use more workers."
    limits.SEARCH_SECONDS.check(min(seconds) * count / workers, advice)
    return max(1, int(_BATCH_SECONDS / max(min(seconds), 1e-4)))


def _try_all(base: Study, places: Sequence[Address], batch: Sequence[tuple[object, ...]]) -> list[Trial | str]:
    """Each combination's results, or why it makes no valid rules."""
    selected, results = selections(base), list[Trial | str]()
    for values in batch:
        try:
            study = with_changes(base, zip(places, values, strict=True))
            measured = measure(study, selected)
        except LimitError:
            raise
        except InputError as error:
            results.append(error.problems[0])
            continue
        settings = {(place.game, place.setting.name): place for place in places}.values()
        gaps = [gap for place in settings for gap in _gaps(place.value_in(base), place.value_in(study)) if gap]
        results.append(Trial(values, (len(gaps), sum(gaps)), measured))
    return results


def _gaps(old: Any, new: Any) -> Iterator[float]:
    """How far each entry of a setting moves. Another word counts 1."""
    if isinstance(old, tuple) and isinstance(new, tuple):
        for pair in itertools.zip_longest(old, new):
            yield from _gaps(*pair)
    else:
        numeric = isinstance(old, int | float) and isinstance(new, int | float)
        yield abs(new - old) if numeric else float(old != new)


def _frame(study: Study, axes: Sequence[Axis], trials: Sequence[Trial], notes: list[str]) -> pd.DataFrame:
    names = [axis.name for axis in axes]
    labels = [f"target {target.name}" if target.name in (*names, "met") else target.name for target in study.targets]
    rows = [
        {
            name: typed(v) if isinstance(v, tuple | list | Mapping) else v
            for name, v in zip(names, trial.values, strict=True)
        }
        | {label: result["value"] for label, result in zip(labels, trial.results, strict=True)}
        | {"met": trial.met}
        for trial in trials
    ]
    kinds: dict[str, Kind] = {
        label: table_named(target.table, study).columns[target.column]
        for label, target in zip(labels, study.targets, strict=True)
    }
    return frame_of(rows, About("tune", names, kinds | {"met": "text"}, notes=notes, own=True))
