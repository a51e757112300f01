"""Searching house rules for those that meet every target."""

import contextlib
import functools
import heapq
import itertools
import math
import shlex
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from probkit.balance.lever_search import Lever, levers_in
from probkit.balance.survey import Survey
from probkit.balance.target_gauges import Gauge, gauges_of, miss, results_of, selections, undecided
from probkit.balance.targets import fewest_changes, how_far, side_effects
from probkit.base import limits
from probkit.base.errors import InputError, LimitError, gathered_warnings, warn, worded
from probkit.base.progress import progress
from probkit.base.readers import fold
from probkit.engine.running.method import Method, Rng
from probkit.engine.running.workers import Workers, read_workers, run_tasks
from probkit.language import Words, read_language
from probkit.study.addresses import Address, address, at
from probkit.study.data import typed_field
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges, with_changes
from probkit.study.tables import Kind, Row
from probkit.study.variation import Axis, Vary, axes_of, label_of, warn_of_overridden_rules
from probkit.tables.asking import tools_method
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of

_BATCH_SECONDS = 0.1
_SLOW_SECONDS = 1.0  # beside this, imports do not count


class Trial(NamedTuple):
    values: tuple[object, ...]
    order: tuple[int, float]  # how many entries change, and by how much in all
    results: list[Row]
    warnings: list[str]

    @property
    def met(self) -> bool:
        return all(result["met"] for result in self.results)

    @property
    def undecided(self) -> bool:
        return not self.met and all(result["met"] or undecided(result) for result in self.results)

    def nearness(self) -> tuple[float, tuple[int, float]]:
        """The least is nearest to meeting all targets, and of those the smallest change."""
        gaps = (miss(result["value"], result["low"], result["high"]) for result in self.results)
        return round(sum(max(gap, 0) for gap in gaps), 12), self.order


@gathered_warnings()
def tune(
    study: StudyLike = None,
    *,
    vary: Vary | None = None,
    rules: RuleChanges = None,
    workers: Workers = None,
    simulate: int | None = None,
    rng: Rng = None,
    lang: str = "en",
) -> pd.DataFrame:
    """The fewest changes that meet all targets together.

    With ``vary``, every combination of its values that meets them, fewest and smallest changes first.

    Args:
        study: A Study or a study file, with targets. By default, the built-in study.
        vary: The settings and the values to try, as ``{"NAME": range(10)}`` or ``"NAME=0..9"``. Without it,
            any rule, field or character's value may change, as long as that brings no contradiction.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        workers: A number of processes, or any ``concurrent.futures.Executor``.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those. Every combination gets the same random numbers.
        lang: The language of the notes on what a change does: "en", "de" or "th".

    Returns:
        A column for each changed or varied name, one for each target, and met. If no combination meets them all,
        the one row is the nearest miss, and met is False.

    >>> from probkit import Game, Study, Target, d, tune
    >>> game = Game("duel", rules={"armour": 11})
    >>> @game.table()
    ... def attack(rules):
    ...     return d(20) >= rules.armour
    >>> hard = Target("Hard to hit", table="duel attack", column="chance", between=["20%", "25%"])
    >>> tune(Study(games=[game], targets=[hard]), vary="armour=10..20")["armour"].tolist()
    [16, 17]
    """
    plain = study_of(study)
    base = study_of(plain, rules)
    executor = read_workers(workers)
    selections(base)
    method = tools_method(simulate, rng)
    words = Words(read_language(lang))
    if vary is None:
        return _with_own_levers(base, replace(method, workers=executor), words)
    axes = axes_of(base, vary)
    warn_of_overridden_rules(axes, plain, base)
    return every_combination(base, axes, method, words, executor)


def every_combination(
    base: Study, axes: Sequence[Axis], method: Method, words: Words, executor: int | Executor = 1
) -> pd.DataFrame:
    count = math.prod(len(axis.values) for axis in axes)
    limits.COMBINATIONS.check(count, "Vary fewer settings, or give shorter ranges.")
    places = [axis.place for axis in axes]
    combinations = itertools.product(*(axis.values for axis in axes))
    found: list[Trial] = []
    nearest: list[Trial] = []
    close = 0
    refusals = 0
    reason = ""
    with progress("Tuning", count) as advance:
        size = _batch_size(base, method, count, executor if isinstance(executor, int) else limits.WORKERS.most)
        batches = iter(lambda: list(itertools.islice(combinations, size)), [])
        tasks = (functools.partial(_try_all, base, method, places, batch) for batch in batches)
        for results in run_tasks(tasks, executor):
            trials = [result for result in results if isinstance(result, Trial)]
            reason = reason or next((result for result in results if isinstance(result, str)), "")
            refusals += len(results) - len(trials)
            close += sum(trial.undecided for trial in trials)
            found += [trial for trial in trials if trial.met]
            nearest = heapq.nsmallest(1, [*nearest, *trials], key=Trial.nearness)
            advance(len(results))
    if refusals == count:
        raise InputError("no combination makes valid rules. The first fails with: " + reason)
    notes = [f"{len(found):,} of {count:,} combinations meet every target."]
    if refusals:
        warn(f"{refusals:,} of {count:,} combinations make no valid rules, and were passed over. The first: " + reason)
    if close:
        warn(f"{close:,} more may meet every target: their intervals reach outside. More trials would decide it.")
    if not found:
        warn("no combination meets every target. This is the nearest miss.")
        notes += _beyond(base, method, axes, nearest[0], words)
    results_shown = sorted(found, key=lambda trial: trial.order) or nearest
    for trial in results_shown:
        for message in trial.warnings:
            warn(message)
    return _frame(base, [axis.name for axis in axes], results_shown, notes)


def _with_own_levers(study: Study, method: Method, words: Words) -> pd.DataFrame:
    survey = Survey(study, games_in(study), words, method)
    found = fewest_changes(survey)
    rules = found.rules_in(study)
    names = [change.name_in(study) for change in found.changes]
    values = tuple(typed_field(change.value) for change in found.changes)
    trial = Trial(values, (len(values), 0), found.results, [])
    notes = [found.remark, side_effects(survey, found), *(f"--rule {shlex.quote(rule)}" for rule in rules)]
    if not found.met:
        warn("no changes were found that meet every target. This is the nearest miss.")
    elif trial.undecided:
        warn(
            "a target counts as missed, since its interval lies partly outside the range. More trials would decide it."
        )
    elif not rules:
        notes = ["Every target is met as it stands."]
    return _frame(study, names, [trial], list(filter(None, notes)))


def _beyond(base: Study, method: Method, axes: Sequence[Axis], nearest: Trial, words: Words) -> Iterator[str]:
    """For each target that the nearest miss misses, how far any amount of each varied name would take it."""
    told: dict[str, list[str]] = {row["name"]: [] for row in nearest.results if not row["met"] and not undecided(row)}
    for axis in axes:
        others = [(one.place, value) for one, value in zip(axes, nearest.values, strict=True) if one is not axis]
        with gathered_warnings(pass_on=False), contextlib.suppress(InputError):  # the others may need this one
            study = with_changes(base, others)
            levers = [lever for lever in levers_in(study, axis.place.game) if _lies_in(lever, axis.place, study)]
            survey = Survey(study, games_in(study), words, method)
            for gauge in gauges_of(survey):
                if gauge.target.name in told and gauge.is_missed:
                    remark = how_far(survey, gauge, levers)
                    told[gauge.target.name] += [remark] if remark else []
    for name, remarks in told.items():
        yield words("lever.of_target", target=name, remark=" ".join(remarks) or words("lever.none_helps"))


def _lies_in(lever: Lever, place: Address, study: Study) -> bool:
    own = address(f"{lever.game}.{lever.name}", study)
    return own.paths[0] in place.paths and (place.entry is None or fold(place.entry) == fold(own.entry))


def _batch_size(study: Study, method: Method, count: int, workers: int) -> int:
    """Time one combination, and refuse a search that would not finish."""
    seconds = []
    for _ in range(2):  # the first also pays for imports
        started = time.perf_counter()
        results_of(gauges_of(Survey(study, (), method=method)))
        seconds.append(time.perf_counter() - started)
        if seconds[0] > _SLOW_SECONDS:
            break
    advice = f"That is for {count:,} combinations. Vary less" + worded(", or use more workers.", in_app=".")
    limits.SEARCH_SECONDS.check(min(seconds) * count / workers, advice)
    return max(1, int(_BATCH_SECONDS / max(min(seconds), 1e-4)))


def _try_all(
    base: Study, method: Method, places: Sequence[Address], batch: Sequence[tuple[object, ...]]
) -> list[Trial | str]:
    """Each combination's results, or why it makes no valid rules."""
    selected = selections(base)
    results = list[Trial | str]()
    for values in batch:
        try:
            with gathered_warnings(pass_on=False) as warnings:  # they matter only if this one is shown
                study = with_changes(base, zip(places, values, strict=True))
                survey = Survey(study, (), method=method)
                measured = results_of([Gauge(survey, target, selection) for target, selection in selected])
        except LimitError:
            raise
        except InputError as error:
            results.append(error.problems[0])
            continue
        results.append(Trial(values, _extent(base, study, places), measured, warnings))
    return results


def _extent(base: Study, study: Study, places: Sequence[Address]) -> tuple[int, float]:
    """How many entries change, and by how much in all."""
    gaps: list[float] = []
    for game, path in {(place.game, path) for place in places for path in place.paths}:
        old = at(base.section(game), path)
        new = at(study.section(game), path)
        gaps += filter(None, _gaps(old, new))
    return len(gaps), sum(gaps)


def _gaps(old: Any, new: Any) -> Iterator[float]:
    """How far each entry of a setting moves. Another word counts 1."""
    if isinstance(old, tuple) and isinstance(new, tuple):
        for pair in itertools.zip_longest(old, new):
            yield from _gaps(*pair)
    else:
        numeric = isinstance(old, int | float) and isinstance(new, int | float)
        yield abs(new - old) if numeric else float(old != new)


def _frame(study: Study, names: Sequence[str], trials: Sequence[Trial], notes: list[str]) -> pd.DataFrame:
    labels = [f"target {target.name}" if target.name in (*names, "met") else target.name for target in study.targets]
    rows = [
        {name: label_of(v) for name, v in zip(names, trial.values, strict=True)}
        | {label: result["value"] for label, result in zip(labels, trial.results, strict=True)}
        | {"met": trial.met}
        for trial in trials
    ]
    kinds: dict[str, Kind] = {
        label: selection.kind for label, (_, selection) in zip(labels, selections(study), strict=True)
    }
    return frame_of(rows, About("tune", names, kinds | {"met": "text"}, notes=notes, own=True))
