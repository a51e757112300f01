"""What the cells in one column of a stat sheet mean as fields: 3+ is 3, 1/4 is 0.25, and D6+1 stays text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from probkit.base import limits
from probkit.base.data import Field
from probkit.base.errors import shown
from probkit.study.cells import MADE_A_DATE, Cell, plain_number
from probkit.study.spreadsheets import Remarks

_MINUS_SIGNS = str.maketrans("−–‐‑", "----")
_TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False}
ANSWERS = _TRUTHS | {"yes": True, "no": False, "ja": True, "nein": False, "ใช่": True, "ไม่": False, "ไม่ใช่": False}
ANSWERS |= dict.fromkeys("✓✔☑✅", True) | dict.fromkeys("✗✘☐❌", False)
_UNITS = (
    r"""["”″'’′%€$£฿]|''|(?:in|inch|inches|zoll|ft|feet|yd|[ck]?m|kg|lbs?|[cegps]p|pts?|points?|pkt|punkte|xp)\.?"""
)
_WITH_UNIT = re.compile(rf"([€$£฿]?) ?(.*?[\d¼-¾⅐-⅞])(?: ?({_UNITS}))?", re.IGNORECASE)
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1,000 is a thousand in English, and one in German
_GROUPED = re.compile(r"(\d{1,3}([.,'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\d*([.,])\d+(?:[eE][-+]?\d{1,2})?|\d+(?:[eE][-+]\d{1,2})?")
_FRACTION = re.compile(r"(?:(\d+) )?(\d+) ?[/⁄] ?(\d+)")
_DICE = re.compile(r"[-+\d ()*]*[dw](?:\d|%)[-+\d ()*dwkhl!]*", re.IGNORECASE)
_WITH_REMARK = re.compile(r"([^()]*[\d¼-¾]\+*) (?:\(([^()]+)\)|([^\W\d_]{3,}))")
_MONTH = r"(?:jan|feb|mar|mär|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]|[ก-ฮเ][ก-ฮเี]?\.[ก-ฮ])\.?"
_DATE = re.compile(
    rf"\d\d?(?:[-/ ]|\. ?){_MONTH}(?:[-/ ]\d{{2,4}})?|{_MONTH}[-/ ]\d{{1,4}}"
    r"|(?:\d{4}-\d\d-\d\d|\d\d?([-/.])\d\d?\1(?:19|20|25)\d\d|[01]\d/[0-3]\d/\d\d|\d\d?\.\d\d?\.\d\d)(?:[ T][\d:]+)?",
    re.IGNORECASE,
)
_DAYS = range(40_000, 50_000)  # the years 2009 to 2036, as a spreadsheet counts them
_SMALL = 100
_LONGEST_NUMBER = 40  # in characters


class _Number(NamedTuple):
    value: Fraction
    unit: str


def is_date(cell: Cell) -> bool:
    return cell.fault == MADE_A_DATE or bool(_DATE.fullmatch(cell.text))


def is_dice(text: str) -> bool:
    return bool(_DICE.fullmatch(text.translate(_MINUS_SIGNS)))


def is_stat(text: str) -> bool:
    """Whether it is a number or dice, as a heading seldom is."""
    return _number(text, ".") is not None or is_dice(text)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that stands before decimals, where these texts leave no doubt of it."""
    marks = set[str]()
    for text in texts:
        digits = _parts(text)[1]
        if _TWO_READINGS.fullmatch(digits):
            continue
        decimal = _DECIMAL.fullmatch(digits)
        grouped = _GROUPED.fullmatch(digits)
        if decimal and decimal[1]:
            marks.add(decimal[1])
        elif grouped and grouped[2] in ".,":
            marks.add("." if grouped[2] == "," else ",")
    return marks.pop() if len(marks) == 1 else None


def stats_and_remarks(cells: Sequence[Cell]) -> dict[str, tuple[str, str]]:
    """The two parts of each text such as 15 (leather) or 1d8 slashing, in a column that is mostly stats."""
    found = {}
    for cell in cells:
        parts = _WITH_REMARK.fullmatch(cell.text)
        if parts and (is_stat(parts[1]) if parts[2] else is_dice(parts[1])):
            found[cell.text] = parts[1], parts[2] or parts[3]
    return found if 2 * sum(cell.text in found or is_stat(cell.text) for cell in cells) > len(cells) else {}


def read_column(cells: Sequence[Cell], sheets_mark: str | None, remarks: Remarks) -> dict[str, Field]:
    """The field for each text. ``cells`` has one cell for each, and ``sheets_mark`` is the sheet's decimal mark."""
    cells = _sound(cells, remarks)
    if all(cell.text.casefold() in ANSWERS for cell in cells):
        return {cell.text: ANSWERS[cell.text.casefold()] for cell in cells}
    if {cell.text.casefold() for cell in cells} == {"x"}:
        _note(cells[:1], "is taken for a tick, and read as true.", remarks)
        return {cell.text: True for cell in cells}
    mark = decimal_mark(cell.text for cell in cells)
    numbers = {cell.text: _number(cell.text, mark or _likely_mark(cell, sheets_mark)) for cell in cells}
    units = {number.unit for number in numbers.values() if number and number.unit}
    sizes = [number.value for number in numbers.values() if number]
    are_small = 2 * sum(size < _SMALL for size in sizes) > len(sizes)
    are_stats = 2 * sum(is_stat(cell.text) for cell in cells) >= len(cells)
    values: dict[str, Field] = {}
    alike: dict[str, list[Cell]] = {}  # by the remark on them
    for cell in cells:
        number = numbers[cell.text]
        if number is None:
            values[cell.text] = _TRUTHS.get(cell.text.casefold(), cell.text)
            remark = _remark_on_text(cell.text, are_stats)
        elif number.unit and len(units) > 1:
            values[cell.text] = cell.text
            remark = "stays text, since the column has several units. Use one unit, if a formula reads it."
        else:
            values[cell.text] = int(number.value) if number.value.denominator == 1 else float(number.value)
            remark = _remark_on_number(cell, number, bool(mark), are_small)
        if remark:
            alike.setdefault(remark, []).append(cell)
    for remark, group in alike.items():
        _note(group, remark.format(values[group[0].text]), remarks)
    return values


def _note(cells: Sequence[Cell], remark: str, remarks: Remarks) -> None:
    others = f" The same goes for others in this column, such as {shown(cells[1].text)}." if cells[1:] else ""
    remarks.note(cells[0], f"{shown(cells[0].text)} {remark}{others}")


def _sound(cells: Sequence[Cell], remarks: Remarks) -> Sequence[Cell]:
    """A date among numbers or dice was once a stat. In a column without any, it may be meant."""
    dates = [cell for cell in cells if is_date(cell)]
    if dates and not any(is_stat(cell.text) for cell in cells):
        advice = "If it was 1/4 or 1-4, format the cell as text, and type it again."
        _note(dates, f"is a date or a time, and is left out. {advice}", remarks)
        cells = [cell for cell in cells if not is_date(cell)]
    for cell in cells:
        if _fault(cell):
            remarks.problem(cell, _fault(cell))
    return cells


def _fault(cell: Cell) -> str:
    if is_date(cell):
        return f"{shown(cell.text)} may once have been 1/4 or 1-4: {MADE_A_DATE}"
    if re.fullmatch(r"[-+\d dDwW]*\d[¹²³⁰⁴-⁹]+", cell.text):
        return f"{shown(cell.text)} has a raised digit. Move the footnote to a column of its own."
    if re.fullmatch(r"#{3,}", cell.text):
        return "the column was too narrow to show this value. Widen it, and save the file again."
    return cell.fault


def _remark_on_number(cell: Cell, number: _Number, is_mark_known: bool, among_small: bool) -> str:
    if among_small and cell.text.isdecimal() and int(cell.text) in _DAYS:
        return "is how a spreadsheet stores a date. If it was 1/4 or 1-4, format the cell as text, and type it again."
    if not is_mark_known and _TWO_READINGS.fullmatch(_parts(cell.text)[1]) and not _is_workbooks_decimal(cell):
        return "is read as {}. If that is wrong, write it with no mark between thousands, or with four decimals."
    return "is read as {}." if number.unit else ""


def _remark_on_text(text: str, among_stats: bool) -> str:
    if re.fullmatch(r"\d+ ?- ?\d+", text.translate(_MINUS_SIGNS)):
        return "stays text, and a formula would subtract. If it is a roll, write it as dice."
    if re.fullmatch(r"\([\d.,]+\)", text):
        return "stays text, and a formula would ignore the brackets. If it is below zero, write a minus sign."
    if re.fullmatch(r"\d+ ?-", text.translate(_MINUS_SIGNS)):
        return "stays text, since the minus sign may mean below zero or a roll of at most that. Write the number."
    if _FRACTION.fullmatch(text) or re.fullmatch(r"\d+ (?:or|and) \d+", text, re.IGNORECASE):
        return "looks like two numbers, and stays text. Give each a column, or write a decimal."
    return "is no number, unlike others in its column. It stays text." if among_stats and not is_dice(text) else ""


def _is_workbooks_decimal(cell: Cell) -> bool:
    """A workbook stores its numbers with a point, and with no zero at the end."""
    return bool(cell.sheet and re.fullmatch(r"-?\d+\.\d*[1-9]", cell.text))


def _likely_mark(cell: Cell, sheets_mark: str | None) -> str:
    if _is_workbooks_decimal(cell):
        return "."
    if sheets_mark:
        return sheets_mark
    return "," if re.search(r"\.\d\d0", cell.text) else "."  # few would write one and a half as 1.500


def _parts(text: str) -> tuple[int, str, str]:
    """The sign, the digits and the unit. What is no number has no digits."""
    if len(text) > _LONGEST_NUMBER:
        return 1, "", ""
    typed = text.translate(_MINUS_SIGNS).replace("．", ".")
    signed = re.fullmatch(r"([-+]?) ?(.*?) ?\+{0,2}", typed)  # a roll of 3+ needs a 3
    parts = _WITH_UNIT.fullmatch(signed[2]) if signed else None
    if not signed or not parts:
        return 1, "", ""
    unit = (parts[1] or parts[3] or "").casefold().rstrip(".s")
    return -1 if signed[1] == "-" else 1, parts[2], re.sub("[”″]|''", '"', unit)


def _number(text: str, mark: str) -> _Number | None:
    sign, digits, unit = _parts(text)
    size = _size(digits, mark)
    if size is None or size > limits.VALUE.most:
        return None
    return _Number(sign * size / (100 if unit == "%" else 1), unit)


def _size(digits: str, mark: str) -> Fraction | None:
    digits = re.sub(r" ?([¼-¾⅐-⅞])", lambda sign: " " + unicodedata.normalize("NFKC", sign[1]), digits).strip()
    doubtful = _TWO_READINGS.fullmatch(digits)
    if doubtful and doubtful[1] != mark:
        return Fraction(digits.replace(doubtful[1], ""))
    if _DECIMAL.fullmatch(digits):
        return Fraction(plain_number(digits).replace(",", "."))
    grouped = _GROUPED.fullmatch(digits)
    if grouped:
        return Fraction(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    fraction = _FRACTION.fullmatch(digits)
    if fraction and int(fraction[3]) > 1 and math.gcd(int(fraction[2]), int(fraction[3])) == 1:  # 20/60 is two ranges
        return int(fraction[1] or 0) + Fraction(int(fraction[2]), int(fraction[3]))
    return None
