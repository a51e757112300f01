"""The table of dice expressions."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError, located, shown
from probkit.engine.arrays import Array
from probkit.engine.dice import pmf
from probkit.engine.dice.cost import choose_depth, cost_of
from probkit.engine.dice.depth import DICE_DEPTH
from probkit.engine.dice.nodes import Node, formulas_in
from probkit.engine.python_rules import RESULT
from probkit.engine.results import estimates
from probkit.engine.results.cases import no_fractions
from probkit.engine.results.distribution import Distribution, Sample, distribution_of, result_of
from probkit.engine.rolls.dice import plain_throw
from probkit.study.tables import Option, Query, Row, Table, switch

_SHOWN = 1e-15  # an endless tail is listed until less than this is left
_SMALLEST = 1e-300  # below this, floats lose digits


def _expressions(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not items or not all(isinstance(item, str) for item in items):
        raise InputError(f'expected dice notation, such as "2d6+3"; not {shown(value)}.')
    return tuple(dict.fromkeys(map(str, items)))


def expressions(query: Query, expression: Sequence[str], summary: bool) -> Iterator[Row]:
    from probkit.notation.reading import read_expression

    terms = {}
    for typed in _expressions(expression):
        with located(shown(typed)):
            terms[typed] = read_expression(typed)
            cost_of(terms[typed].node, 1)
    for typed, term in terms.items():
        query.notes.append(f"{typed}: {term.words}.")
        with located(shown(typed)):
            if query.method.fractions:
                _check_fractions(term.node, summary)
            result = _result(query, typed, term.node)
            if summary:
                yield {"expression": typed} | _summary(result)
            else:
                yield from ({"expression": typed} | row for row in _values(query, typed, term.node, result))


def _check_fractions(node: Node, summary: bool) -> None:
    """Refuse before the work is done where no figure would have a fraction."""
    _, cost = choose_depth(node, DICE_DEPTH, True)
    if cost.cut and (summary or (cost.cut.low <= cost.low and cost.high <= cost.cut.high)):
        raise no_fractions("this mean" if summary else "these chances")


def _result(query: Query, typed: str, node: Node) -> Distribution | Sample:
    if not query.method.trials:
        return distribution_of(node, query.method.fractions)
    return result_of(query.method.run_one(plain_throw(node), typed)[0], RESULT, None, query.method.seed)


def _summary(result: Distribution | Sample) -> Row:
    row = {"mean": result.mean(), "sd": result.sd(), "median": result.median()}
    if isinstance(result, Sample):
        values, counts = result._pmf
        row |= {"sd": estimates.deviation(values, counts), "median": estimates.median(values, counts)}
    return row


def _values(query: Query, typed: str, node: Node, result: Distribution | Sample) -> Iterator[Row]:
    values, weights = result._pmf
    if isinstance(result, Sample):
        with contextlib.suppress(LimitError):  # the exact table's rows, if there is one, even where none was rolled
            if all(formula.glance for formula in formulas_in(node)):  # a large one is not worth the wait
                exact = distribution_of(node, False)
                limits.ROWS.check(len(every := np.union1d(values, exact._pmf.values[_listed(exact)])))
                values, weights = every, pmf.spread_over(result._pmf, every)
        rows = np.arange(len(values))
    else:
        rows = _listed(result)
        if not len(rows) and result._whole:
            raise no_fractions("these chances")
    limits.ROWS.check(len(rows), "Ask for --summary, or use smaller dice.")
    total = weights.sum()
    if isinstance(result, Distribution) and (note := _left_out(result, rows)):
        query.notes.append(f"{typed}: {note}")
    parts = (weights, weights[::-1].cumsum()[::-1], weights.cumsum())  # each summed from its own small end
    for value, *shares in zip(*(column[rows].tolist() for column in (values, *parts)), strict=True):
        if isinstance(result, Sample):
            figures: list[object] = [estimates.wilson(share, int(total)) for share in shares]
        else:
            figures = [Fraction(share, total) if result._whole else min(share / total, 1.0) for share in shares]
        yield {"value": value} | dict(zip(("chance", "at_least", "at_most"), figures, strict=True))


def _listed(result: Distribution) -> Array:
    """The rows worth listing: all, less any endless tail and, for fractions, all that a cut-off touches."""
    values, shares, cut = result._pmf.values, result._shares(), result._cut
    wanted = (shares >= _SMALLEST) | result._whole
    if cut and cut.high == math.inf:
        wanted &= shares[::-1].cumsum()[::-1] >= _SHOWN
    if cut and cut.low == -math.inf:
        wanted &= shares.cumsum() >= _SHOWN
    if cut and result._whole:
        wanted &= (values < cut.low) | (values > cut.high)
    return wanted.nonzero()[0]


def _left_out(result: Distribution, rows: Array) -> str:
    if result._cut:
        rest = np.delete(result._shares(), rows).sum() + result.cutoff
        return f"the dice can explode without end. Results not listed have a chance of {rest:.1g} in all."
    if result._shares().min() < _SMALLEST and not result._whole:
        return f"results with a chance below {_SMALLEST:g} are not listed."
    return ""


DICE = Table(
    "dice",
    "the odds of any dice expression, such as 4d6dl1",
    expressions,
    (
        Option(
            "expression", _expressions, lambda _: (), "dice notation or a formula, such as 4d6dl1 or largest_set(8d10)"
        ),
        switch("summary", "only the mean, standard deviation and median"),
    ),
    ("expression", "value"),
    {"chance": "chance", "at_least": "chance", "at_most": "chance", "mean": "mean", "sd": "mean", "median": "mean"},
    chart="values",
    needs=dict.fromkeys(("mean", "sd", "median"), "summary"),
    cases=lambda _: [],
)
