"""A table as the outcomes of one roll or one fight: what they are called, and their chances in any case."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from probkit.base.errors import InputError, gathered_warnings, listed, located, shown, unknown
from probkit.base.readers import fold
from probkit.engine.results.estimates import Estimate, Figure, difference
from probkit.language import LANGUAGES, Words
from probkit.study.tables import Query, Row, Table

WON = "won"
LOST = "lost"

_GOALS = ("win", "goal", "success", "reach_goal", "chance")  # the columns that say whether it was won
_WON = (
    *(WON, "win", "victory", "success", "pass", "passed", "hit"),
    *("gewonnen", "sieg", "erfolg", "ชนะ", "สำเร็จ"),
)
_LOST = (
    *(LOST, "lose", "loss", "defeat", "wiped_out", "tpk", "failure", "fail", "failed", "miss"),
    *("verloren", "niederlage", "misserfolg", "fehlschlag", "แพ้", "ล้มเหลว"),
)
_YES = ("yes", "true", "1", "ja", "wahr", "ใช่")
_NO = ("no", "false", "0", "nein", "falsch", "ไม่ใช่")
_ROUNDING = 1e-12  # what chances leave of 1 for no other reason

Chances = dict[str, Figure]  # by outcome


@dataclass(frozen=True)
class TableOutcomes:
    """Either the table has a column for each outcome, or a key that lists them, or one ``column`` that holds or not."""

    table: Table
    keys: tuple[str, ...]  # those that say what was rolled
    names: tuple[str, ...] = ()  # none, if a key lists them
    column: str = ""

    def chances(self, query: Query, case: Sequence[str]) -> Chances:
        """``case`` has a text for each key. It may be empty where the key makes no difference."""
        given = {key: text for key, text in zip(self.keys, case, strict=True) if text}
        by_case: dict[tuple[object, ...], list[Row]] = {}
        for row in self._rows(query, given):
            by_case.setdefault(tuple(row[key] for key in self.keys), []).append(row)
        first, *others = map(self._chances_in, by_case.values())
        if any(other != first for other in others):
            open_keys = [key for at, key in enumerate(self.keys) if len({values[at] for values in by_case}) > 1]
            if open_keys[0] in given:
                raise InputError(f"{open_keys[0]}: {shown(given[open_keys[0]])} is several values. Give one.")
            raise InputError(f"the chances depend on {listed(open_keys)}. Give each a column, and a value in each row.")
        if any(math.isnan(float(chance)) for chance in first.values()):
            raise InputError("the table has no figure for this case.")
        return first

    def _rows(self, query: Query, given: Mapping[str, str]) -> list[Row]:
        options = {option.name for option in self.table.options if option.form == "many"}
        with gathered_warnings(pass_on=False):  # those on outcomes that never happen need the whole table
            rows = self.table.compute(query, {key: text for key, text in given.items() if key in options})
        for key in given.keys() - options:
            wanted = [row for row in rows if fold(row[key]) == fold(given[key])]
            if not wanted:
                raise InputError(unknown(key, given[key], dict.fromkeys(str(row[key]) for row in rows)))
            rows = wanted
        return rows

    def _chances_in(self, rows: Sequence[Row]) -> Chances:
        if self.column:
            chance = rows[0][self.column]
            return dict(zip(self.names, (difference(1.0, chance), chance), strict=True))
        if self.names:
            return {name: rows[0][name] for name in self.names}
        chances: Chances = {str(row[self.table.keys[-1]]): row["chance"] for row in rows}
        rest = 1 - sum(map(float, chances.values()))
        return {LOST: rest, **chances} if rest > _ROUNDING else chances

    def spellings(self, names: Sequence[str]) -> dict[str, str]:
        """Each of these outcomes, by all that a log may call it."""
        others: dict[str, Sequence[str]] = {WON: _WON, "win": _WON, LOST: _LOST, "lose": _LOST}
        if self.table.own and not self.column:
            others = dict(zip(self.names, ([LOST], [WON]), strict=True)) if len(self.names) == 2 else {}
        if self.column:
            fails, holds = self.names
            others = {fails: (*others.get(fails, ()), *_NO), holds: (*others.get(holds, ()), *_YES, self.column)}
        known = {fold(other): name for name in names for other in others.get(name, ())}
        if not self.table.own:
            known |= {fold(Words(lang).term("column", name)): name for name in names for lang in LANGUAGES}
        return known | {fold(name): name for name in names}


def outcomes_of(table: Table) -> TableOutcomes:
    keys = tuple(key for key in table.keys if key not in table.needs)
    if table.outcomes or table.ranked:
        return TableOutcomes(table, keys, table.outcomes or table.ranked)
    if list(table.columns) == ["chance"] and keys and keys[-1] not in (option.name for option in table.options):
        return TableOutcomes(table, keys[:-1])
    chances = [name for name, kind in table.columns.items() if kind == "chance" and name not in table.needs]
    tests = [name for name in _GOALS if name in chances] or chances
    with located(f"`{table.name}` has no outcomes to count"):
        if not tests:
            raise InputError("it has no chances. Give the roll outcomes, or the process a goal that is a test.")
        if len(tests) > 1 and tests[0] not in _GOALS:
            raise InputError(f"{listed(tests, 8)} may happen together. List its outcomes from worst to best.")
    column = tests[0]
    is_good = column not in table.lower_is_better and (column in _GOALS or fold(column) in _WON)
    return TableOutcomes(table, keys, (LOST, WON) if is_good else (f"not {column}", column), column)


def is_possible(chance: Figure) -> bool:
    """What no simulated trial has shown may still happen."""
    return (chance.high if isinstance(chance, Estimate) else chance) > 0
