"""Holding a log of real rolls against the chances that the rules give them."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from probkit.balance import playtest_luck as luck
from probkit.balance.playtest_logs import LOG_SIZE, OUTCOME, RESULT, ROLL, Group, Log, read_log
from probkit.balance.playtest_outcomes import Chances, TableOutcomes, is_possible, outcomes_of
from probkit.base import limits
from probkit.base.errors import (
    InputError,
    Message,
    gathered_warnings,
    listed,
    located,
    message_of,
    shown,
    unknown,
    warn,
    worded,
)
from probkit.base.files import PathLike, path_of, read_bytes
from probkit.base.progress import tracked
from probkit.base.readers import fold, several, text, whole
from probkit.engine.arrays import Array
from probkit.engine.results.distribution import distribution_of
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.running.method import Rng
from probkit.language import Words, read_language
from probkit.notation.reading import read_expression
from probkit.study.model import Study, games_at_hand
from probkit.study.overrides import RuleChanges, changed_records, changed_settings
from probkit.study.tables import Kind, Query, Row, Table
from probkit.tables.asking import Texts, tools_method
from probkit.tables.catalog import table_meant
from probkit.tables.frames import About, frame_of
from probkit.tables.studies import StudyLike, study_of

_FEW = 0.05  # rows left out for each that is used. More could hide what went wrong.
_OF_OUTCOMES: dict[str, Kind] = {
    **dict.fromkeys(("rolls", "observed", "expected", "low", "high"), "mean"),
    "surprising": "text",
}
_BY_TABLE = worded("with --table.", in_app="under Rolled on.")
_OF_DICE: dict[str, Kind] = {
    **dict.fromkeys(("rolls", "mean", "expected_mean", "low", "high"), "mean"),
    "p_value": "chance",
    "surprising": "text",
}


class _Tested(NamedTuple):
    """One row of the answer."""

    group: Group
    row: Row  # without the group
    oddness: float  # the higher, the worse it fits
    in_words: str  # what came up, beside what should have
    visible_change: float  # the least that it would most likely have shown; NaN if it could show nothing


def playtest(
    log: PathLike | bytes | pd.DataFrame,
    study: StudyLike = None,
    *,
    table: str | None = None,
    by: Texts = None,
    rules: RuleChanges = None,
    lang: str = "en",
    simulate: int | None = None,
    rng: Rng = None,
) -> pd.DataFrame:
    """Whether the rolls in a log came up as the rules say. A fair log is called surprising at most one time in twenty.

    Args:
        log: A CSV or xlsx file, its content, or a DataFrame. It has a row for each roll. Rows that cannot be used
            are named in warnings.
        study: A Study or a study file. By default, the built-in study.
        table: The table that was rolled on, such as "embers action". The log then has that table's keys and an
            ``outcome``. Without it, the log has a ``roll`` in dice notation and its ``result``.
        by: One or more columns of the log to split it by, such as "player".
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        lang: "en", "de" or "th", for the verdict.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.

    Returns:
        With a table, the columns outcome, rolls, observed, expected, low, high and surprising. Without one, roll,
        rolls, mean, expected_mean, low, high, p_value and surprising. Luck alone allows a count or a mean from
        ``low`` to ``high``. The verdict stands under the chart, and first in ``attrs["probkit"]["notes"]``.

    >>> import pandas as pd
    >>> from probkit import playtest
    >>> log = pd.DataFrame({"roll": "d6", "result": [6, 5, 6, 6, 4, 6, 5, 6, 6, 6]})
    >>> playtest(log)[["roll", "rolls", "mean", "surprising"]]
      roll  rolls  mean  surprising
    0   d6     10   5.6        True
    """
    with gathered_warnings() as warnings:
        if isinstance(log, str | os.PathLike) and os.fspath(log).lower().endswith(".toml"):
            raise InputError(f"{log} is named like a study. Give the log first, and then the study.")
        words = Words(read_language(lang))
        plain = study_of(study)
        chosen = study_of(plain, rules)
        with located("by"):
            groups = list({fold(name): name for name in several(text)(by)}.values()) if by else []
        if table is None:
            if rules:
                warn("a rule has no effect on rolls in dice notation. Name the table that was rolled on, " + _BY_TABLE)
            read = _read(log, [ROLL], RESULT, groups, _without_a_table(chosen))
            tested, overall = _dice_tested(read, words)
            if not tested and study is not None:
                raise InputError(*read.problems(), "if these are rolls on a table of the study, name it " + _BY_TABLE)
            about = About("playtest", ("roll",), _OF_DICE, chart="playtest")
        else:
            outcomes = outcomes_of(_rolled_on(table, chosen))
            declared = outcomes.table
            read = _read(log, [[fold(key)] for key in outcomes.keys], OUTCOME, groups, _with_a_table(outcomes))
            query = Query(chosen, declared.method_in_tools(tools_method(simulate, rng)), words)
            chances = _chances_by_case(read, outcomes, query)
            tested, overall = _outcomes_tested(read, outcomes, chances, words)
            notes = list(_on_the_table(outcomes, chances, plain, chosen, words))
            about = About("playtest", ("outcome",), _OF_OUTCOMES, chart="playtest", own=declared.own, notes=notes)
        if not tested:
            raise InputError(*read.problems())
        for problem in read.problems():
            warn(problem)
    names = [f"by_{name}" if name in (*about.keys, *about.kinds) else name for name in groups]
    notes = [*_verdict(tested, overall, read, names, table is not None, words), *about.notes]
    about = replace(about, keys=(*names, *about.keys), notes=notes, warnings=warnings)
    return frame_of([dict(zip(names, one.group, strict=True)) | one.row for one in tested], about)


def _read(
    log: PathLike | bytes | pd.DataFrame,
    case: Sequence[Sequence[str]],
    result: Sequence[str],
    by: Sequence[str],
    if_no_header: str,
) -> Log:
    if isinstance(log, pd.DataFrame):
        log = log.to_csv(index=any(log.index.names)).encode()
    if isinstance(log, bytes):
        return read_log(log, case, result, by, if_no_header)
    path = path_of(log)
    with located(str(log)):
        endings = (".csv", ".tsv", ".xlsx")
        content = read_bytes(
            path, LOG_SIZE.file_bytes, endings=endings, if_missing="Give a CSV or xlsx file.", if_large=LOG_SIZE.advice
        )
        return read_log(content, case, result, by, if_no_header)


def _without_a_table(study: Study) -> str:
    tables = listed((table.name for game in games_at_hand(study) for table in game.tables), 12)
    return (
        "no row has the headings roll and result. Give each roll a row under those, such as 2d6+1 and 9. For a log of "
        "outcomes, name the table that was rolled on, "
        + worded(f'as in --table "GAME TABLE". The study has: {tables}.', in_app="under Rolled on.")
    )


def _with_a_table(outcomes: TableOutcomes) -> str:
    return f"no row has the headings {listed([*outcomes.keys, 'outcome'])}. Give each roll a row under those."


def _rolled_on(name: str, study: Study) -> Table:
    table = table_meant(name, study)
    if table.name == table.game:
        raise InputError("table: name a table of a game. For rolls in dice notation, leave it out.")
    return table


# A log of outcomes


def _chances_by_case(log: Log, outcomes: TableOutcomes, query: Query) -> dict[tuple[str, ...], Chances]:
    """The rows of a case that the table does not have are left out."""
    chances = {}
    faults = {}
    for case in tracked("Working out rolls", list(dict.fromkeys(entry.case for entry in log.entries))):
        try:
            chances[case] = outcomes.chances(query, case)
        except InputError as error:
            first, *others = error.problems
            faults[case] = Message(first, *(" " + other for other in others))
    for entry in [entry for entry in log.entries if entry.case in faults]:
        log.leave_out(log.entries.pop(entry), faults[entry.case])
    return chances


def _outcomes_tested(
    log: Log, outcomes: TableOutcomes, chances: Mapping[tuple[str, ...], Chances], words: Words
) -> tuple[list[_Tested], str]:
    """The rows of the answer, and what is surprising about all of them together, if anything."""
    names = list(dict.fromkeys(name for own in chances.values() for name in own))
    spellings = outcomes.spellings(names)
    cases: dict[Group, Counter[tuple[str, ...]]] = {}
    observed = Counter[tuple[Group, str]]()
    by_case: dict[tuple[str, ...], Counter[str]] = {}
    for (group, case, typed), rows in log.entries.items():
        name = spellings.get(fold(typed))
        if name is None:
            log.leave_out(rows, unknown("outcome", typed, names))
        elif not is_possible(chances[case].get(name, 0.0)):
            given = listed(f"{key}={value}" for key, value in zip(outcomes.keys, case, strict=True) if value)
            log.rule_out(rows, f"{name} cannot come up{f' with {given}' if given else ''}.")
        else:
            cases.setdefault(group, Counter())[case] += len(rows)
            observed[group, name] += len(rows)
            by_case.setdefault(case, Counter())[name] += len(rows)

    tests = sum(_tests_among([chances[case] for case in own]) for own in cases.values())
    tail = luck.FALSE_ALARMS / max(tests, 1) / 2
    overall = ""
    if _are_mixed([chances[case] for case in by_case]):
        tail *= 1 - luck.OVERALL_SHARE
        overall = _dependence_tested(by_case, chances, names, outcomes.keys, words)
    tested = []
    for group, own in tracked("Testing", cases.items()):
        for name in names:
            rolled = [(count, chances[case].get(name, 0.0)) for case, count in own.items()]
            said = name if outcomes.table.own and not outcomes.column else words.term("column", name)
            tested.append(_count_tested(group, name, said, observed[group, name], rolled, tail, words))
    return tested, overall


def _are_mixed(cases: Sequence[Chances]) -> bool:
    """Whether their chances differ, and are exact."""
    is_exact = not any(isinstance(chance, Estimate) for chances in cases for chance in chances.values())
    return is_exact and any(chances != cases[0] for chances in cases)


def _dependence_tested(
    seen: Mapping[tuple[str, ...], Counter[str]],
    chances: Mapping[tuple[str, ...], Chances],
    names: Sequence[str],
    keys: Sequence[str],
    words: Words,
) -> str:
    """If a stat is ignored, the weak do too well and the strong too badly, and the log's totals still fit."""
    expected = np.array([[float(chances[case].get(name, 0.0)) for name in names] for case in seen])
    counts = np.array([[own[name] for name in names] for own in seen.values()])
    too_little, p_value = luck.dependence_of(expected, counts)
    if p_value > luck.OVERALL_SHARE * luck.FALSE_ALARMS:
        return ""
    varied = [key for at, key in enumerate(keys) if len({case[at] for case in seen}) > 1]
    return words("playtest.depends_less" if too_little else "playtest.depends_more", keys=words.join(varied))


def _tests_among(cases: Sequence[Chances]) -> int:
    """Only outcomes that are left to luck can raise a false alarm, and two such can only raise it together."""
    open_outcomes = set[str]()
    for chances in cases:
        possible = [name for name, chance in chances.items() if is_possible(chance)]
        open_outcomes.update(possible if len(possible) > 1 else ())
    return 1 if len(open_outcomes) == 2 else len(open_outcomes)


def _count_tested(
    group: Group, name: str, said: str, observed: int, rolled: Sequence[tuple[int, Figure]], tail: float, words: Words
) -> _Tested:
    """``rolled`` has the number of rolls of each case, with the outcome's chance in it."""
    rolls = sum(count for count, _ in rolled)
    expected = sum(count * float(chance) for count, chance in rolled)
    least = [(count, _widened(chance, tail)[0]) for count, chance in rolled]
    most = [(count, _widened(chance, tail)[1]) for count, chance in rolled]
    fewest = luck.count_of(least)
    low = fewest.low(tail)
    high = (fewest if most == least else luck.count_of(most)).high(tail)
    row: Row = {"outcome": name, "rolls": rolls, "observed": observed, "expected": expected}
    row |= {"low": low, "high": high, "surprising": not low <= observed <= high}
    counts = {key: words.number(row[key], 0) for key in ("rolls", "observed", "low", "high")}
    oddness = abs(observed - expected) / (high - low + 1)
    in_words = words("playtest.count", outcome=said, **counts)
    return _Tested(group, row, oddness, in_words, luck.visible_change(rolls, expected, low, high))


def _widened(chance: Figure, tail: float) -> tuple[float, float]:
    """A simulated chance is itself uncertain. Its 95 % interval is stretched to be as sure as the range must be."""
    if not isinstance(chance, Estimate):
        return float(chance), float(chance)
    stretch = float(stats.norm.isf(tail) / stats.norm.isf(0.025))
    return chance.value - stretch * (chance.value - chance.low), chance.value + stretch * (chance.high - chance.value)


def _on_the_table(
    outcomes: TableOutcomes, chances: Mapping[tuple[str, ...], Chances], plain: Study, study: Study, words: Words
) -> Iterator[str]:
    game = outcomes.table.game
    if outcomes.column and outcomes.column not in outcomes.names:
        yield words("playtest.column", column=outcomes.column, table=outcomes.table.name)
    if outcomes.table.after:
        yield words("playtest.after", earlier=outcomes.table.after)
    if any(isinstance(chance, Estimate) for own in chances.values() for chance in own.values()):
        yield words("playtest.simulated")
    changed = [*changed_settings(study, game), *changed_records(study, game, plain)]
    if changed:
        yield words("note.rules", rules=", ".join(changed))


# A log of dice


class _Dice(NamedTuple):
    name: str  # as the log first spells it
    values: Array
    chances: Array


def _dice_tested(log: Log, words: Words) -> tuple[list[_Tested], str]:
    """The rows of the answer, and what is surprising about all of them together, if anything."""
    kinds: dict[str, _Dice] = {}  # by their meaning, so that 1d20 + 5 and W20+5 are one kind
    meanings = {}
    faults = {}
    for typed in tracked("Reading dice", list(dict.fromkeys(entry.case[0] for entry in log.entries))):
        try:
            meanings[typed] = _meaning_of(typed, kinds)
        except InputError as error:
            faults[typed] = message_of(error.at(shown(typed))) if typed else "there is no roll."

    seen: dict[tuple[Group, str], Counter[int]] = {}  # how often each value came up, by its position
    results: dict[str, Counter[int]] = {}  # of all groups, with those that cannot come up
    for (group, [typed], result), rows in log.entries.items():
        if typed in faults:
            log.leave_out(rows, faults[typed])
            continue
        dice = kinds[meanings[typed]]
        try:
            value = whole(-limits.VALUE.most, limits.VALUE.most)(result)
        except InputError:
            log.leave_out(rows, f"the result {shown(result)} is no whole number.")
            continue
        results.setdefault(meanings[typed], Counter())[value] += len(rows)
        position = int(dice.values.searchsorted(value))
        if value in dice.values[position : position + 1]:
            seen.setdefault((group, meanings[typed]), Counter())[position] += len(rows)
        else:
            log.rule_out(rows, f"{dice.name} cannot give {value}.")

    limits.LOG_KINDS.check(len(seen), "Split it by a column with fewer values.")
    level = luck.FALSE_ALARMS
    overall = ""
    if len(seen) > 1:
        level *= (1 - luck.OVERALL_SHARE) / len(seen)
        overall = _shift_tested([(kinds[meaning], own) for meaning, own in results.items()], words)
    groups = dict.fromkeys(group for group, _ in seen)
    in_order = [key for key in itertools.product(groups, kinds) if key in seen]
    tested = [
        _mean_tested(group, kinds[meaning], seen[group, meaning], level, words)
        for group, meaning in tracked("Testing", in_order)
    ]
    return tested, overall


def _shift_tested(rolled: Sequence[tuple[_Dice, Mapping[int, int]]], words: Words) -> str:
    """A bonus that is forgotten on every roll may show in no row alone."""
    shift, p_value = luck.shift_of([luck.Rolls(dice.values, dice.chances, results) for dice, results in rolled])
    if p_value > luck.OVERALL_SHARE * luck.FALSE_ALARMS:
        return ""
    return words("playtest.all_high" if shift > 0 else "playtest.all_low", size=words.number(abs(shift), 1))


def _meaning_of(typed: str, kinds: dict[str, _Dice]) -> str:
    """The roll in plain words. A new one is added to the ``kinds``."""
    expression = read_expression(typed)
    if expression.words not in kinds:
        chances = distribution_of(expression.node, False).to_series()
        chances = chances[chances > 0]
        if len(chances) == 1:
            raise InputError("this leaves nothing to luck. A roll is written in dice notation, such as 2d6+1.")
        kinds[expression.words] = _Dice(typed, chances.index.to_numpy(), chances.to_numpy())
    return expression.words


def _mean_tested(group: Group, dice: _Dice, seen: Mapping[int, int], level: float, words: Words) -> _Tested:
    counts = np.zeros(len(dice.values), np.int64)
    counts[list(seen)] = list(seen.values())
    fit = luck.fit_of(dice.values, dice.chances, counts, level)
    means = {name: getattr(fit, name) for name in ("mean", "expected_mean", "low", "high")}
    row = {"roll": dice.name, "rolls": int(counts.sum()), **means, "p_value": fit.p_value}
    row["surprising"] = fit.p_value <= level
    in_words = words("playtest.mean", roll=dice.name, **{name: words.number(mean) for name, mean in means.items()})
    if fit.odd_band:
        first, last, observed, expected = fit.odd_band
        results = str(first) if first == last else words("playtest.span", low=first, high=last)
        figures = {"observed": words.number(observed, 0), "expected": words.number(expected, 1)}
        in_words = words(
            "playtest.band", roll=dice.name, results=results, rolls=words.number(row["rolls"], 0), **figures
        )
    return _Tested(group, row, -fit.p_value, in_words, fit.visible_change)


# The verdict


def _verdict(
    tested: Sequence[_Tested], overall: str, log: Log, by: Sequence[str], of_chances: bool, words: Words
) -> Iterator[str]:
    """One sentence, and then a count of the rows that it does not cover."""
    left_out = sum(map(len, log.left_out.values()))
    parts: dict[object, list[_Tested]] = {}  # the outcomes of one group share their rolls
    for one in tested:
        parts.setdefault((one.group, one.row.get("roll")), []).append(one)
    used = sum(own[0].row["rolls"] for own in parts.values())
    rolls = words.number(used, 0)
    visible = [np.fmax.reduce([one.visible_change for one in own]) for own in parts.values()]
    shows = _what_would_show(visible, of_chances, words)
    odd = sorted((one for one in tested if one.row["surprising"]), key=lambda one: -one.oddness)
    if odd:
        group = listed(f"{name} {value}" for name, value in zip(by, odd[0].group, strict=True))
        what = words("playtest.in_group", group=group, what=odd[0].in_words) if group else odd[0].in_words
        yield words("playtest.surprising", what=what, shows=shows)
    elif overall:
        yield words("playtest.together", what=overall)
    elif log.impossible or left_out > _FEW * used:
        shows = shows and words("playtest.which_show", shows=shows)
        phrase = "playtest.impossible" if log.impossible else "playtest.unsure"
        yield words(phrase, count=words.number(log.impossible or left_out, 0), rolls=rolls, shows=shows)
    else:
        yield words("playtest.as_designed" if shows else "playtest.too_few", rolls=rolls, shows=shows)
    if left_out:
        yield words("playtest.left_out", count=words.number(left_out, 0))


def _what_would_show(changes: Sequence[float], of_chances: bool, words: Words) -> str:
    """``changes`` has one for each part of the log. Empty if no part could show anything."""
    sizes = sorted(change for change in changes if not math.isnan(change))
    if not sizes:
        return ""
    least, most = (words.points(size) if of_chances else words.number(size) for size in (sizes[0], sizes[-1]))
    shows = words("playtest.chance_off" if of_chances else "playtest.mean_off", size=least)
    if len(sizes) < len(changes):
        return words("playtest.in_part", shows=shows)
    return shows if least == most else words("playtest.at_best", shows=shows, size=most)
