"""``figures``: further columns, worked out from finished ones. Here alone, ``/`` is exact and decimals serve."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from probkit.base.data import DataRow, DataTable
from probkit.base.errors import InputError, located, placed, shown
from probkit.base.readers import fold
from probkit.engine.results.estimates import Estimate, Figure
from probkit.games.written.checking import Checker
from probkit.notation.checks import read_tree
from probkit.notation.formulas import Scope, constant_of
from probkit.notation.tree import Form, unbracketed, walk
from probkit.study.tables import Row

Number = Fraction | float
_DIGITS = 12  # in which two figures must agree to count as equal, so that a float's last digit decides nothing


class Span(NamedTuple):
    """A value, and how low and how high it can be while each simulated column stays within its interval."""

    value: Number
    low: Number
    high: Number


class _Empty(Exception):
    """The figure divides by 0, or reads an empty cell."""


@dataclass(frozen=True)
class Figures:
    forms: Mapping[str, Form]
    reads: Mapping[str, frozenset[str]]  # the columns that each needs, also through earlier figures

    def added_to(self, row: Row, scope: Scope, fractions: bool) -> Row:
        """Without those that read a column which this row does not have."""
        row = dict(row)
        for name, form in self.forms.items():
            if self.reads[name] <= row.keys():
                cells = {fold(column): row[column] for column in self.reads[name]}
                with located(placed("figures", name)):
                    row[name] = _figure(form, cells, scope, fractions)
        return row


def read_figures(texts: Sequence[tuple[str, str]], columns: Iterable[str], scope: Scope, check: Checker) -> Figures:
    """``scope`` is that of the table's first row."""
    known = {fold(column): column for column in columns}
    forms: dict[str, Form] = {}
    reads: dict[str, frozenset[str]] = {}
    for name, text in texts:
        try:
            form = read_tree(text, test=True, decimals=True).tree
            names = _names_in(form)
            if check.doubtful.isdisjoint(names):
                hints = {later: "A figure reads only the columns and the figures before it." for later, _ in texts}
                _check_parts(form, known, scope.hinting(hints))
            forms[name] = form
            own = [known[word] for word in names if word in known]
            reads[name] = frozenset(own).union(*(reads.get(column, ()) for column in own))
            for column in own:
                if fold(column) in map(fold, scope.given):
                    check.at(name).warn(f"{shown(column)} is a column and also a rule. This reads the column.")
        except InputError as error:
            for problem in error.problems:
                check.at(name).report(problem)
        known[fold(name)] = name
    return Figures(forms, reads)


def _names_in(form: Form) -> set[str]:
    return {piece.value for piece in walk(form) if piece.kind == "name"}


def _check_parts(form: Form, columns: Mapping[str, str], scope: Scope) -> None:
    if _is_arithmetic(form, columns.keys()):
        for part in form.parts:
            _check_parts(part, columns, scope)
    elif form.kind != "name" or form.value not in columns:
        for piece in walk(form):
            if piece.kind == "name" and piece.value in columns and piece is not form:
                raise piece.place.error("a column may stand only in arithmetic, tests, min, max, abs and rounding.")
        constant_of(form, replace(scope, given={**dict.fromkeys(columns.values()), **scope.given}), checking=True)


def _figure(form: Form, cells: Mapping[str, Any], scope: Scope, fractions: bool) -> Figure:
    try:
        span = _span(form, cells, scope)
    except _Empty:
        return math.nan
    if any(isinstance(cell, Estimate) for cell in cells.values()):
        return Estimate(*map(float, span))
    return span.value if fractions else float(span.value)


def _is_arithmetic(form: Form, columns: Set[str]) -> bool:
    """Whether it is worked out here. All else reads no column, and is left to the formulas."""
    if form.kind == "compare":
        may_be_words = all(unbracketed(part).kind in _MAY_BE_WORDS for part in form.parts)
        return form.value not in ("==", "!=") or not may_be_words or not columns.isdisjoint(_names_in(form))
    if form.kind in ("lines", "bracket"):
        return len(form.parts) == 1
    return form.value in _FUNCTIONS if form.kind == "call" else form.kind in _ARITHMETIC


def _span(form: Form, cells: Mapping[str, Any], scope: Scope) -> Span:
    if form.kind == "name" and form.value in cells:
        return _span_of(cells[form.value])
    if not _is_arithmetic(form, cells.keys()):
        try:
            return _span_of(_constant(form, scope))
        except InputError:
            if form.kind != "compare":  # whose sides may be decimals, and no words
                raise
    parts = (_span(part, cells, scope) for part in form.parts)
    match form.kind:
        case "number" | "decimal" | "truth":
            return _span_of(Fraction(form.value))
        case "sum" | "product":
            result = next(parts)
            for sign, part in zip(form.value, parts, strict=True):
                result = _operation(sign, result, part)
            return result
        case "minus":
            return _applied(operator.neg, next(parts))
        case "compare":
            return _comparison(form.value, _operation("-", *(_applied(_as_compared, part) for part in parts)))
        case "not":
            return _comparison("==", next(parts))
        case "and" | "or":
            return _joined(form.kind, parts)
        case "if":
            return _choice(form.parts, cells, scope)
        case "call":
            return _call(form, list(parts))
    return next(parts)


def _span_of(cell: Any) -> Span:
    if math.isnan(float(cell)):
        raise _Empty
    return Span(cell.value, cell.low, cell.high) if isinstance(cell, Estimate) else Span(cell, cell, cell)


def _applied(function: Callable[..., Any], *spans: Span) -> Span:
    """For a function whose extremes lie at the ends of the spans."""
    value = function(*(span.value for span in spans))
    if all(span.low is span.high for span in spans):
        return Span(value, value, value)
    if any(math.isinf(span.low) or math.isinf(span.high) for span in spans):
        return Span(value, -math.inf, math.inf)
    ends = [function(*corner) for corner in itertools.product(*({span.low, span.high} for span in spans))]
    return Span(value, min(ends), max(ends))


def _operation(sign: str, left: Span, right: Span) -> Span:
    if sign in ("/", "//", "%") and right.value == 0:
        raise _Empty
    if sign in ("/", "//", "%") and right.low <= 0 <= right.high:
        return Span(_SIGNS[sign](left.value, right.value), -math.inf, math.inf)
    if sign == "%":
        return _operation("-", left, _operation("*", right, _operation("//", left, right)))
    return _applied(_SIGNS[sign], left, right)


def _comparison(sign: str, difference: Span) -> Span:
    """1 or 0, as the difference compares with 0."""
    test = _SIGNS[sign]
    nearest_to_zero = min(max(0, difference.low), difference.high)
    ends = [Fraction(test(end, 0)) for end in (difference.low, difference.high, nearest_to_zero)]
    return Span(Fraction(test(difference.value, 0)), min(ends), max(ends))


def _joined(word: str, parts: Iterable[Span]) -> Span:
    """It stops as soon as the result is certain, so that a later part may divide by what an earlier one tests."""
    result = _span_of(Fraction(word == "and"))
    for part in parts:
        result = _applied(min if word == "and" else max, result, _comparison("!=", part))
        if result.low == result.high == (word == "or"):
            break
    return result


def _choice(parts: Sequence[Form], cells: Mapping[str, Any], scope: Scope) -> Span:
    if len(parts) == 1:
        return _span(parts[0], cells, scope)
    test = _comparison("!=", _span(parts[0], cells, scope))
    taken, other = (parts[1:2], parts[2:]) if test.value else (parts[2:], parts[1:2])
    result = _choice(taken, cells, scope)
    if test.low == test.high:
        return result
    try:
        possible = _choice(other, cells, scope)
    except _Empty:
        return result
    return Span(result.value, min(result.low, possible.low), max(result.high, possible.high))


def _call(form: Form, arguments: Sequence[Span]) -> Span:
    if form.value in ("min", "max") and arguments:
        return functools.reduce(functools.partial(_applied, _FUNCTIONS[form.value]), arguments)
    if len(arguments) != 1:
        raise form.place.error(f"{form.value} takes one number, as in {form.value}(a / b).")
    [span] = arguments
    result = _applied(_FUNCTIONS[form.value], span)
    return result._replace(low=0) if form.value == "abs" and span.low < 0 < span.high else result


def _rounded(number: Number) -> Number:
    return float(f"{number:.{_DIGITS}g}") if isinstance(number, float) else number


def _as_compared(number: Number) -> float:
    return float(_rounded(float(number)))


def _whole(number: Number) -> Fraction:
    return Fraction(math.floor(_rounded(number)))


def _constant(form: Form, scope: Scope) -> Fraction:
    """A decimal counts as it was typed, so 0.1 is a tenth."""
    value = _plain_number(form, scope)
    if value is None:
        return Fraction(constant_of(form, scope))
    return Fraction(repr(value) if isinstance(value, float) else value)


def _plain_number(form: Form, scope: Scope) -> int | float | None:
    """A rule, an input or a field of an input that holds a number. Most are such, and need no translation."""
    owner = form.parts[0] if form.kind == "field" else form
    value: object = scope.given.get(owner.value) if owner.kind == "name" else None
    read: tuple[str, ...] = (owner.value,)
    if form.kind == "field":
        table = scope.given[value.table] if isinstance(value, DataRow) else None
        if not isinstance(value, DataRow) or not isinstance(table, DataTable) or form.value == "name":
            return None
        read = (value.table, value.name, form.value)
        value = table.get_field(value.name, form.value)
    if not isinstance(value, int | float):
        return None
    scope.seen.add(read)
    return value


_MAY_BE_WORDS = ("quoted", "name", "field", "index")
_ARITHMETIC = ("number", "decimal", "truth", "sum", "product", "minus", "not", "and", "or", "if")
_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda left, right: _whole(left / right),
    "%": operator.mod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "floor": _whole,
    "ceil": lambda number: -_whole(-number),
    "round": lambda number: _whole(number + Fraction(1, 2)),
}
