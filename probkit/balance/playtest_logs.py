"""The rows of a playtest's log, sorted by what they say. Whatever cannot be used is counted and named."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, listed, shown, unknown, warn
from probkit.base.readers import fold
from probkit.study.cells import Row, SizeLimits, plain_number
from probkit.study.spreadsheets import SheetTable, read_spreadsheet

LOG_SIZE = SizeLimits(
    limits.LOG_BYTES, limits.LOG_UNPACKED_BYTES, limits.LOG_CELLS, "Leave out the columns that are not needed."
)
# The headings that a column may have, best first.
ROLL = ("roll", "dice", "formula", "expression", "wurf", "würfel", fold("การทอย"), fold("ลูกเต๋า"))
RESULT = ("result", "total", "ergebnis", "summe", fold("ผล"), fold("ผลลัพธ์"))
OUTCOME = ("outcome", "ausgang", "result", "ergebnis", fold("ผล"), fold("ผลลัพธ์"))

_TALLIES = ("count", "times", "frequency", "anzahl", "häufigkeit", fold("จำนวนครั้ง"))
_MARKS = "#*: "  # that may stand round a heading
_NO_GROUP = "–"
_MOST_REASONS = 20
_MOST_ROWS = 20  # that are named for one reason

Group = tuple[str | int, ...]  # a value for each column that the log is split by


class LoggedRoll(NamedTuple):
    """What a row says."""

    group: Group
    case: tuple[str, ...]  # what was rolled: a text for each of its columns, which is empty if the row has none
    result: str


@dataclass
class Log:
    entries: dict[LoggedRoll, list[Row]] = field(default_factory=dict)
    left_out: dict[str, list[Row]] = field(default_factory=dict)  # by the reason
    impossible: int = 0  # of those, how many have a result that cannot come up

    def leave_out(self, rows: Iterable[Row], reason: str) -> None:
        self.left_out.setdefault(reason, []).extend(rows)

    def rule_out(self, rows: Sequence[Row], reason: str) -> None:
        self.impossible += len(rows)
        self.leave_out(rows, reason)

    def problems(self) -> list[str]:
        """Each reason with its rows, the commonest first."""
        reasons = sorted(self.left_out.items(), key=lambda item: -len(item[1]))
        rest = [row for _, rows in reasons[_MOST_REASONS:] for row in rows]
        named = [*reasons[:_MOST_REASONS], *([("there are further faults.", rest)] if rest else [])]
        return [f"{_rows_named(rows)} left out: " + reason for reason, rows in named]


def _rows_named(rows: Sequence[Row]) -> str:
    places = sorted((row.sheet, row.number) for row in rows)
    names = listed((f"{sheet}!{number}" if sheet else number for sheet, number in places), _MOST_ROWS)
    return f"row {names} is" if len(rows) == 1 else f"{len(rows):,} rows ({names}) are"


def read_log(
    content: bytes, case: Sequence[Sequence[str]], result: Sequence[str], by: Sequence[str], if_no_header: str
) -> Log:
    """``case`` has the possible headings of each column that says what was rolled. ``result`` has those of one."""
    of_cases = {heading for headings in case for heading in headings}
    result = [heading for heading in result if heading not in of_cases]
    of_result = set(result)

    def is_header(texts: Sequence[str]) -> bool:
        if of_result.isdisjoint([text.casefold().strip(_MARKS) for text in texts]):  # quicker than folding
            return False
        return not case or not of_cases.isdisjoint(map(_heading, texts))

    spreadsheet = read_spreadsheet(content, LOG_SIZE, is_header)
    if not spreadsheet.tables:
        raise InputError(if_no_header)
    for note in spreadsheet.notes:
        warn(note)
    log = Log()
    spellings: dict[tuple[int, str], str | int] = {}
    for table in spreadsheet.tables:
        _read_table(table, _columns(table.header, case, result, by), log, spellings)
    if not log.entries and not log.left_out:
        raise InputError("there is no roll under the header. Give each roll a row.")
    limits.LOG_KINDS.check(len({entry.case for entry in log.entries}), "Split the log.")
    limits.LOG_KINDS.check(len({entry.group for entry in log.entries}), "Split it by a column with fewer values.")
    return log


def _heading(text: str) -> str:
    return fold(text.strip(_MARKS))


class _Columns(NamedTuple):
    """Each is counted from 1."""

    groups: list[int]
    case: list[int | None]  # None if the log does not have it
    result: int


def _columns(header: Row, case: Sequence[Sequence[str]], result: Sequence[str], by: Sequence[str]) -> _Columns:
    headings = [_heading(text) for text in header.texts]

    def column(wanted: Iterable[str]) -> int | None:
        heading = next((one for one in wanted if one in headings), None)
        if heading and headings.count(heading) > 1:
            raise InputError(f"row {header.number}: two columns have the heading {shown(heading)}. Rename one.")
        return headings.index(heading) + 1 if heading else None

    result_column = column(result)
    assert result_column
    groups = []
    for name in by:
        found = column([_heading(name)])
        if not found:
            raise InputError(f"by: {unknown('column', name, filter(None, header.texts))}")
        if found == result_column:
            raise InputError("by: a log cannot be split by its results. Choose a column such as player or evening.")
        groups.append(found)
    columns = _Columns(groups, [column(one) for one in case], result_column)
    for number, heading in enumerate(headings, 1):
        if heading in _TALLIES and number not in (*columns.case, *groups):
            warn(f"the column {shown(header.texts[number - 1])} is ignored: each row counts as one roll.")
    return columns


def _read_table(table: SheetTable, columns: _Columns, log: Log, spellings: dict[tuple[int, str], str | int]) -> None:
    """A long log says the same few things over and over, so each is read once."""
    needed = [*filter(None, columns.case), columns.result]
    for row in table.above:  # sorting a sheet can move its header down among the rolls
        if len(needed) > 1 and all(number in row.cells for number in needed):
            log.leave_out([row], f"this stands above the header, which is row {table.header.number}.")
    numbers = [*columns.groups, *needed]
    padding = [""] * max(numbers)
    alike: dict[tuple[str, ...], list[Row]] = {}
    for row in table.rows:
        fault = next((row.faults[number] for number in needed if number in row.faults), "") if row.faults else ""
        if fault:
            log.leave_out([row], fault)
        else:
            filled = [*row.texts, *padding]
            alike.setdefault(tuple([filled[number - 1] for number in numbers]), []).append(row)
    for texts, rows in alike.items():
        cells: Mapping[int | None, str] = dict(zip(numbers, texts, strict=True))
        if all(re.fullmatch(r":?[-=]{3,}:?", text) for text in texts):  # a ruled line
            continue
        if not cells[columns.result]:
            log.leave_out(rows, f"there is nothing under {shown(table.header.cell(columns.result).text)}.")
            continue
        group = tuple(
            spellings.setdefault((position, fold(cells[number])), _group_name(cells[number]))
            for position, number in enumerate(columns.groups)
        )
        case = tuple(plain_number(cells.get(number, "")) for number in columns.case)
        log.entries.setdefault(LoggedRoll(group, case, plain_number(cells[columns.result])), []).extend(rows)


def _group_name(text: str) -> str | int:
    """A spreadsheet's dates come with the time of midnight."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text):
        return int(text)
    return text.removesuffix(" 00:00:00") or _NO_GROUP
