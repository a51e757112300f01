"""Balance problems that only an encounter has: a weak link, and an action that is never taken.

Each is suspected from a few trials, and then confirmed by the encounter's own method.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from probkit.balance.detectors import Case, gap, interval
from probkit.balance.lever_search import in_turn, levers_in, smallest_changes
from probkit.balance.searches import Cure, Search, nearby_cures
from probkit.balance.sentences import Telling, number_in_words, told
from probkit.balance.survey import Change, Survey
from probkit.base.data import DataRow
from probkit.base.readers import fold
from probkit.engine.results.estimates import Estimate, Figure
from probkit.games.written.encounter_rows import EncounterRows, copies_in
from probkit.games.written.rows import given_in
from probkit.notation.text import words_in
from probkit.study.addresses import name_part
from probkit.study.tables import Row, Table
from probkit.tables.frames import about_table

MISSED = 0.05  # the side must miss its other members by this much more than the weak link
LITTLE = 0.25  # and miss the weak link by at most this share of that
FRAGILE = 0.1  # or the weak link is out this much more often than the next member,
OFTENER = 1.5  # and this many times as often
_CLOSEST = 3  # rows in which members are judged
_MOST_TRIED = 8  # changes for an action


def searches_for(tables: Sequence[Table]) -> Iterator[Search]:
    encounters = [table for table in tables if isinstance(table.rows, EncounterRows)]
    for table in encounters:
        if "member" in _rows_of(table).further_keys:
            yield Search(
                table.name,
                functools.partial(_suspected_members, table),
                functools.partial(_stronger_member, table),
                functools.partial(_tell_member, table, encounters),
                confirmed=functools.partial(_confirmed_members, table),
                single=True,
                contradicts=False,
            )
        if "action" in _rows_of(table).further_keys:
            yield Search(
                table.name,
                functools.partial(_suspected_actions, table, encounters),
                functools.partial(_enabling_changes, table),
                functools.partial(_tell_action, table),
                confirmed=functools.partial(_confirmed_actions, encounters),
                promising=functools.partial(_brings_into_play, encounters),
                contradicts=False,
            )


def _rows_of(table: Table) -> EncounterRows:
    assert isinstance(table.rows, EncounterRows)
    return table.rows


def _played(survey: Survey, table: Table, row: Row, **options: object) -> list[Row]:
    """With the inputs of one row. Where somebody passes, it may be too large to be exact, or never end at all."""
    asked = {key: [row[key]] for key in _rows_of(table).inputs} | options
    rows = survey.rows_if_any(table, asked)
    glance = survey.at_a_glance(table)
    return rows if rows or glance is survey else glance.rows_if_any(table, asked)


# A weak link


def _party(survey: Survey, table: Table, row: Row) -> dict[str, list[DataRow]]:
    """The members of the first side, each with its copies."""
    rows = _rows_of(table)
    inputs = {key: values[row[key]] for key, values in rows.inputs.items()}
    cast = rows.formulas.cast(replace(rows.scope, given={**given_in(survey.study.section(table.game)), **inputs}))
    return {
        member: [cast.rows[copy] for copy in copies]
        for (side, member), copies in copies_in(cast).items()
        if side == cast.side_names[0]
    }


def _without(survey: Survey, table: Table, row: Row, member: str) -> list[Row]:
    """The row, if one member passes every turn."""
    return [one | {"member": member} for one in _played(survey, table, row, idle=member)]


def _least_missed(survey: Survey, table: Table, row: Row) -> Case | None:
    """A member whom the side hardly misses. Several copies would be missed more, and are no fair match."""
    single = [member for member, copies in _party(survey, table, row).items() if len(copies) == 1]
    if len(single) < 2 or "idle" in _rows_of(table).inputs:
        return None
    passing = [one for member in single for one in _without(survey, table, row, member)]
    whole = _played(survey, table, row)
    if len(passing) < 2 or not whole:
        return None
    *others, weakest = sorted(passing, key=lambda one: float(one["win"]))
    usual = others[(len(others) - 1) // 2]
    lead = gap(usual, weakest, "win")
    win = float(whole[0]["win"])
    if lead < MISSED or win - float(weakest["win"]) > LITTLE * (win - float(usual["win"])):
        return None
    return _weak_link("idle", "win", usual, weakest | {"with all": whole[0]["win"]})


def _most_out(survey: Survey, table: Table, row: Row) -> Case | None:
    """Somebody has to be the most fragile, so this counts as less pressing."""
    if len(_party(survey, table, row)) < 2:
        return None
    party = _first_side(survey, table, row)
    if len(party) < 2:
        return None
    *_, second, weakest = sorted(party, key=lambda one: float(one["out"]))
    if gap(second, weakest, "out") < FRAGILE or float(weakest["out"]) < OFTENER * float(second["out"]):
        return None
    return _weak_link("out", "out", second, weakest)._replace(met=False)


def _first_side(survey: Survey, table: Table, row: Row) -> list[Row]:
    members = _played(survey, table, row, by_member=True)
    return [{key: one[key] for key in one if key != "side"} for one in members if one["side"] == members[0]["side"]]


def _weak_link(cause: str, column: str, other: Row, weakest: Row) -> Case:
    who = weakest["member"]
    size = gap(other, weakest, column)
    return Case("weak_link", cause, size, "member", column, (other, weakest), who=who, root=("weak_link", who, cause))


_JUDGES = {"idle": _least_missed, "out": _most_out}


def _suspected_members(table: Table, survey: Survey) -> list[Case]:
    """Members matter most where the outcome is most open. None of the closest rows may point to another."""
    glance = survey.at_a_glance(table)
    rows = survey.rows(table)
    closest = sorted(rows, key=lambda row: abs(float(row["win"]) - 0.5))[:_CLOSEST]
    for judge in _JUDGES.values():
        first = judge(glance, table, closest[0]) if closest else None
        if first:
            further = (judge(glance, table, row) for row in closest[1:])
            if all(case is None or case.who == first.who for case in further):
                return [first]
    return []


def _confirmed_members(table: Table, survey: Survey, cases: Sequence[Case]) -> list[Case]:
    case = _JUDGES[str(cases[0].cause)](survey, table, cases[0].rows[0])
    return [case] if case and case.who == cases[0].who else []


def _stronger_member(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """The smallest change to the member's own stats that takes it well clear of being the weak link."""
    other, weakest = case.rows
    [data, *_] = _party(survey, table, weakest)[case.who]
    levers = levers_in(survey.study, table.game, [f"{data.table}.{name_part(data.name)}"])

    def shortfall(*changes: Change) -> float | None:
        try:
            glance = survey.at_a_glance(table).under(*changes)
        except survey.failures(changes):
            return None
        if case.cause == "out":
            out = {row["member"]: float(row["out"]) for row in _first_side(glance, table, weakest)}
            return max(out[case.who] - out[other["member"]] - FRAGILE / 2, 0.0) if out else None
        rows = [
            *_played(glance, table, weakest),
            *_without(glance, table, weakest, case.who),
            *_without(glance, table, weakest, other["member"]),
        ]
        if len(rows) < 3:
            return None
        whole, without_own, without_other = (float(row["win"]) for row in rows)
        return max(2 * LITTLE * max(whole - without_other, MISSED) - (whole - without_own), 0.0)

    return (Cure(found.change) for found in itertools.islice(smallest_changes(levers, shortfall), 1))


def _tell_member(table: Table, encounters: Sequence[Table], survey: Survey, case: Case) -> Telling:
    words = survey.words
    other, weakest = case.rows
    blanks: Row = {"other": other["member"], "first": other["member"], "last": case.who}
    if case.cause == "idle":
        blanks["whole"] = number_in_words(weakest["with all"], "chance", words)
        blanks["first"] = words("detail.passes", who=other["member"])
        blanks["last"] = words("detail.passes", who=case.who)
    telling = told(about_table(table, survey.study), case, words, f"member_{case.cause}", **blanks)
    elsewhere = [one for one in encounters if one is not table and _is_one_of_several(survey, one, case.who)]
    if elsewhere and not any(found.root == case.root for one in elsewhere for found in _suspected_members(one, survey)):
        return telling._replace(detail=f"{telling.detail} {words('detail.one_encounter')}")
    return telling


def _is_one_of_several(survey: Survey, table: Table, member: str) -> bool:
    parties = (_party(survey, table, row) for row in survey.rows(table)[:1])
    return "member" in _rows_of(table).further_keys and any(len(party) > 1 and member in party for party in parties)


# An action that is never taken


def _having(encounters: Sequence[Table], action: str) -> list[Table]:
    """Encounters take their actions from each other, so one that is idle in a duel may have its place elsewhere."""
    return [table for table in encounters if any(one.name == action for one in _rows_of(table).formulas.actions)]


def _never_taken(survey: Survey, encounters: Sequence[Table], action: str, roughly: bool) -> Row | None:
    """A row that shows it, unless the action is taken somewhere, or some encounter cannot tell."""
    tables = _having(encounters, action)
    rows = [[(table, inputs) for inputs in _inputs_of_each_row(table)] for table in tables]

    def taken(table: Table, inputs: Row) -> Figure | None:
        asked = survey.at_a_glance(table) if roughly else survey
        played = _played(asked, table, inputs, by_action=True)
        return next((row["taken"] for row in played if row.get("action") == action), None)

    for table, inputs in in_turn(rows):  # another encounter is likelier to have a use for it than another row
        chance = taken(table, inputs)
        if chance is None or float(chance):
            return None
    chances = [taken(table, inputs) for table, inputs in itertools.chain(*rows)]
    simulated = [chance for chance in chances if isinstance(chance, Estimate)]
    return {"action": action, "taken": simulated[-1] if simulated else chances[0]}


def _inputs_of_each_row(table: Table) -> Iterator[Row]:
    inputs = _rows_of(table).inputs
    return (dict(zip(inputs, labels, strict=True)) for labels in itertools.product(*inputs.values()))


def _unused(survey: Survey, encounters: Sequence[Table], action: str, roughly: bool) -> list[Case]:
    row = _never_taken(survey, encounters, action, roughly)
    return [Case("unused", action, 0.0, "action", "taken", (row, row))] if row else []


def _suspected_actions(table: Table, encounters: Sequence[Table], survey: Survey) -> Iterator[Case]:
    """Each is listed under the first encounter that has it."""
    for action in _rows_of(table).formulas.actions:
        if _having(encounters, action.name)[0] is table:
            yield from _unused(survey, encounters, action.name, roughly=True)


def _confirmed_actions(encounters: Sequence[Table], survey: Survey, cases: Sequence[Case]) -> list[Case]:
    return _unused(survey, encounters, str(cases[0].cause), roughly=False)


def _enabling_changes(table: Table, survey: Survey, case: Case) -> Iterator[Cure]:
    """Values near those of the rules and fields that the action's tests read, themselves or through the state."""
    formulas = _rows_of(table).formulas
    action = next(one for one in formulas.actions if one.name == case.cause)
    named = {word for test in (action.when, action.where) if test for word in words_in(test.text)}
    for state, first in (*formulas.start.items(), *formulas.shared.items()):
        if fold(state) in named:
            named |= words_in(first.text)
    levers = [one.name for one in levers_in(survey.study, table.game) if fold(one.name.rpartition(".")[2]) in named]
    return itertools.islice(nearby_cures(survey, table.game, *levers), _MOST_TRIED)


def _brings_into_play(encounters: Sequence[Table], survey: Survey, case: Case, change: Change) -> bool:
    return not _never_taken(survey.under(change), encounters, str(case.cause), roughly=True)


def _tell_action(table: Table, survey: Survey, case: Case) -> Telling:
    words = survey.words
    action = str(case.cause).replace("_", " ")
    detail = words("detail.unused_in_trials" if interval(case.rows[0], "taken") else "detail.unused")
    figures = (action, about_table(table, survey.study).spoken("taken", words), words.percent(0.0), "–")
    return Telling(words("headline.unused", action=action), f"{detail} {words('detail.unused_because')}", figures)
