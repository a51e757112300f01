"""The table of dice expressions."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from probkit.anydice_language import looks_like_a_program
from probkit.base import limits
from probkit.base.errors import InputError, LimitError, located, shown, worded
from probkit.base.progress import tracked
from probkit.engine.arrays import Array
from probkit.engine.dice import pmf
from probkit.engine.dice.cost import choose_depth, cost_of, fewest_values
from probkit.engine.dice.depth import DICE_DEPTH
from probkit.engine.dice.nodes import Node, formulas_in
from probkit.engine.python_rules import RESULT
from probkit.engine.results import estimates
from probkit.engine.results.cases import no_fractions
from probkit.engine.results.distribution import Distribution, Sample, distribution_of, result_of
from probkit.engine.results.estimates import Figure
from probkit.engine.rolls.dice import plain_throw
from probkit.study.tables import Option, Query, Row, Table, switch

if TYPE_CHECKING:
    from probkit.notation.reading import Expression

UNSEEN = 1e-15  # an endless tail is listed until less than this is left
FEWER_ROWS = worded("Ask for --summary, or use smaller dice.", in_app="Use smaller dice.")


def _expressions(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not items or not all(isinstance(item, str) for item in items):
        raise InputError(f'expected dice notation, such as "2d6+3"; not {shown(value)}.')
    return tuple(dict.fromkeys(map(str, items)))


def expressions(query: Query, expression: Sequence[str], summary: bool) -> Iterator[Row]:
    terms = {}
    for typed in tracked("Reading dice", _expressions(expression)):
        with located(shown(typed)):
            terms[typed] = _read(typed)
            _check_size(query, terms[typed].node, summary)
    for typed, term in tracked("Calculating", terms.items()):
        query.notes.append(f"{typed}: {term.words}.")
        with located(shown(typed)):
            yield from rows_for(query, typed, _result(query, typed, term.node), summary, term.node)


def _read(typed: str) -> "Expression":
    from probkit.notation.reading import read_expression

    try:
        return read_expression(typed)
    except InputError as error:
        if looks_like_a_program(typed):
            advice = "This looks like an AnyDice program. Run it with `probkit anydice FILE`, or anydice(text)."
            raise type(error)(*error.problems[:-1], error.problems[-1] + "\n" + advice) from None
        raise


def rows_for(
    query: Query, name: str, result: Distribution | Sample, summary: bool, node: Node | None = None
) -> Iterator[Row]:
    """The rows of one expression. A sample comes with the ``node`` that was rolled."""
    if summary:
        yield {"expression": name} | _summary(result)
    else:
        yield from _values(query, name, node, result)


def _check_size(query: Query, node: Node, summary: bool) -> None:
    """Refuse what is too large, or has no fractions, before any expression is worked out."""
    cost_of(node, 1)
    if query.method.trials:
        return
    _, cost = choose_depth(node, DICE_DEPTH, query.method.fractions)
    if query.method.fractions and cost.cut:
        if summary:
            raise no_fractions("this mean")
        if cost.cut.low <= cost.low and cost.high <= cost.cut.high:
            raise no_fractions("these chances")
    if not summary:
        limits.ROWS.check(fewest_values(node), FEWER_ROWS)


def _result(query: Query, typed: str, node: Node) -> Distribution | Sample:
    if not query.method.trials:
        return distribution_of(node, query.method.fractions)
    [cases] = query.method.run_one(plain_throw(node), typed)
    return result_of(cases, RESULT, None, query.method.seed)


def _summary(result: Distribution | Sample) -> Row:
    row = {"mean": result.mean(), "sd": result.sd(), "median": result.median()}
    if isinstance(result, Sample):
        values, counts = result._pmf
        row |= {"sd": estimates.deviation(values, counts), "median": estimates.median(values, counts)}
    return row


def _values(query: Query, typed: str, node: Node | None, result: Distribution | Sample) -> Iterator[Row]:
    if isinstance(result, Sample):
        values = _with_exact_values(node, result._pmf.values) if node else result._pmf.values
        weights = pmf.spread_over(result._pmf, values)
        rows = np.arange(len(values))
    else:
        values, weights = result._pmf
        rows = _listed(result)
        if not len(rows) and result._whole:
            raise no_fractions("these chances")
        note = _left_out(result, rows)
        if note:
            query.notes.append(f"{typed}: {note}")
    limits.ROWS.check(len(rows), FEWER_ROWS)
    total = weights.sum()
    parts = (weights, weights[::-1].cumsum()[::-1], weights.cumsum())  # each summed from its own small end
    columns = [_chances(result, part[rows], total) for part in parts]
    for value, chance, at_least, at_most in zip(values[rows].tolist(), *columns, strict=True):
        yield {"expression": typed, "value": value, "chance": chance, "at_least": at_least, "at_most": at_most}


def _with_exact_values(node: Node, rolled: Array) -> Array:
    """A simulated table has the rows of the exact one too, if there is one, even where none was rolled."""
    if fewest_values(node) > limits.ROWS.most or not all(formula.glance for formula in formulas_in(node)):
        return rolled
    try:
        exact = distribution_of(node, False)
    except LimitError:
        return rolled
    values = np.union1d(rolled, exact._pmf.values[_listed(exact)])
    return values if len(values) <= limits.ROWS.most else rolled


def _chances(result: Distribution | Sample, weights: Array, total: Any) -> Iterable[Figure]:
    if isinstance(result, Sample):
        return (estimates.wilson(weight, int(total)) for weight in weights.tolist())
    if result._whole:
        return (Fraction(weight, total) for weight in weights)
    return list(np.minimum(weights / total, 1.0).tolist())


def _listed(result: Distribution) -> Array:
    """The rows worth listing: all, less any endless tail and, for fractions, all that a cut-off touches."""
    values = result._pmf.values
    shares = result._shares()
    cut = result._cut
    wanted = (shares >= pmf.SMALLEST) | result._whole
    if cut and cut.high == math.inf:
        wanted &= shares[::-1].cumsum()[::-1] >= UNSEEN
    if cut and cut.low == -math.inf:
        wanted &= shares.cumsum() >= UNSEEN
    if cut and result._whole:
        wanted &= (values < cut.low) | (values > cut.high)
    return wanted.nonzero()[0]


def _left_out(result: Distribution, rows: Array) -> str:
    if result._cut:
        rest = np.delete(result._shares(), rows).sum() + result.cutoff
        return f"the dice can explode without end. Results not listed have a chance of {rest:.1g} in all."
    if result._shares().min() < pmf.SMALLEST and not result._whole:
        return f"results with a chance below {pmf.SMALLEST:g} are not listed."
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
