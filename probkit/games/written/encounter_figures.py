"""The figures of an encounter: the columns that its last states report, and the rows that are read from those."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from probkit.base.data import DataRow
from probkit.base.errors import located, placed
from probkit.base.readers import fold
from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.encounters import BEGUN, WON
from probkit.engine.processes.model import ROUNDS, Move
from probkit.engine.results.cases import Cases
from probkit.engine.results.estimates import Estimate, Figure
from probkit.games.written.encounters import Staged
from probkit.games.written.rolls import figure_of
from probkit.notation.formulas.members import Cast
from probkit.study.tables import Kind, Row

_ENDED = "(ended)"  # twice the rounds begun, and 1 more if it was won
_HARDLY = 1e-6  # rows by round go on until less than this is still running


class Asked(NamedTuple):
    by: str = ""  # the switch for other rows than the plain ones
    last_round: int | None = None
    idle: str | None = None


def taken_column(action: str) -> str:
    return f"(taken) {action}"


def copies_in(cast: Cast) -> dict[tuple[str, str], list[int]]:
    """The members that share each row of the table, by their side and name."""
    members: dict[tuple[int, DataRow], list[int]] = {}
    for member, pair in enumerate(zip(cast.side_of, cast.rows, strict=True)):
        members.setdefault(pair, []).append(member)
    names = [(side, row.name) for side, row in members]
    return {
        (cast.side_names[side], row.name if names.count((side, row.name)) == 1 else f"{row.table}.{row.name}"): own
        for (side, row), own in members.items()
    }


def closing_moves(staged: Staged, by: str) -> Iterator[Move]:
    """The moves that set the columns from which the figures are read."""
    cast = staged.cast
    out = cast.sides.out
    size = cast.sides.sizes[0]
    if by == "by_member":
        for name, column in {"out": out, **{f"mean_{key}": cast.sides.column(key) for key in cast.state}}.items():
            sums = {f"(sum) {place} {name}": own for place, own in enumerate(copies_in(cast).values())}
            yield Move(functools.partial(_added_up, column, sums), [column], list(sums))
    elif by == "by_round":
        yield Move(lambda state: {_ENDED: 2 * state[BEGUN] + state[WON]}, [BEGUN, WON], [_ENDED])
    elif not by:
        yield Move(lambda state: {"(wiped out)": state[out][:size].all(axis=0)}, [out], ["(wiped out)"])
        yield Move(lambda state: {"(any out)": state[out][:size].any(axis=0)}, [out], ["(any out)"])
        for name, formula in staged.formulas.show.items():
            yield staged.move(placed("show", name), None, {f"(show) {name}": formula}, roles=())


def _added_up(column: str, sums: Mapping[str, list[int]], state: Columns) -> Columns:
    return {name: state[column][members].sum(axis=0, dtype=np.int64) for name, members in sums.items()}


def rows_from(staged: Staged, found: Mapping[str, Cases], asked: Asked) -> Iterator[Row]:
    def figure(column: str, kind: Kind = "chance") -> Figure:
        return figure_of(found[column], found[column][column], kind)

    formulas = staged.formulas
    if asked.by == "by_member":
        for place, ((side, member), copies) in enumerate(copies_in(staged.cast).items()):
            row: Row = {"side": side, "member": member}
            for name in ("out", *(f"mean_{key}" for key in formulas.state)):
                column = f"(sum) {place} {fold(name)}"
                row[name] = _average(found[column], found[column][column], len(copies), is_chance=name == "out")
            yield row
    elif asked.by == "by_round":
        yield from _by_round(found[_ENDED])
    elif asked.by == "by_action":
        never = found[WON].chance(np.zeros(len(found[WON].weights), bool))
        for action in formulas.actions:
            yield {
                "action": action.name,
                "taken": figure(taken_column(action.name)) if taken_column(action.name) in found else never,
            }
    else:
        row = {"win": figure(WON), "wiped_out": figure("(wiped out)"), "any_out": figure("(any out)")}
        row["mean_rounds"] = found[ROUNDS].mean_of(ROUNDS)
        for name, kind in formulas.shown.items():
            with located(placed("show", name)):
                row[name] = figure(f"(show) {name}", kind)
        yield row


def _average(cases: Cases, sums: Array, copies: int, is_chance: bool) -> Figure:
    """Copies do not fall one by one, so the interval is that of their average in a trial."""
    if is_chance and np.isin(sums, (0, copies)).all():
        return cases.chance(sums > 0)
    mean = cases.mean(sums)
    if not isinstance(mean, Estimate):
        return mean / copies
    ends = [end / copies for end in (mean.value, mean.low, mean.high)]
    return Estimate(*(min(max(end, 0.0), 1.0) if is_chance else end for end in ends))


def _by_round(cases: Cases) -> Iterator[Row]:
    """Up to the last round in which it can end."""
    rounds, won = np.divmod(cases[_ENDED], 2)
    for played in range(1, max(int(rounds.max()), 1) + 1):
        over = rounds <= played
        yield {"round": played, "over": cases.chance(over), "win": cases.chance(over & (won == 1))}


def in_the_same_rounds(tables: Sequence[list[Row]], last: int | None) -> list[list[Row]]:
    """The rows by round of several encounters, so that they can be compared and averaged. What has ended stays so."""
    ends = (next((row for row in rows if float(row["over"]) > 1 - _HARDLY), rows[-1])["round"] for rows in tables)
    rounds = range(1, (last or max(ends)) + 1)
    return [[rows[min(played, len(rows)) - 1] | {"round": played} for played in rounds] for rows in tables]
