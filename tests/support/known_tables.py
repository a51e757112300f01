"""Hundreds of tests ask Qin and Herz the same questions. Each exact answer is worked out once in a test process."""

from dataclasses import replace

from probkit.base import limits
from probkit.base.errors import gathered_warnings, warn
from probkit.engine.results.estimates import Estimate
from probkit.study.tables import Table

compute = Table.compute
_known = {}


def compute_once(table, query, given):
    """In place of ``Table.compute``. A simulation is always run, so that a test of its seed tests something."""
    if table.own or query.method.trials or table.game not in ("qin", "herz"):
        return compute(table, query, given)
    in_force = tuple(limit for limit in vars(limits).values() if isinstance(limit, limits.Limit))
    options = repr(table.read(query.study, given))
    question = (table.rows, query.study.section(table.game), options, query.method, query.words, in_force)
    if question in _known:
        rows, notes, warnings = _known[question]
    else:
        notes = []
        with gathered_warnings(pass_on=False) as warnings:
            rows = compute(table, replace(query, notes=notes), given)
        if not any(isinstance(figure, Estimate) for row in rows for figure in row.values()):
            _known[question] = rows, notes, warnings
    query.notes.extend(notes)
    for message in warnings:
        warn(message)
    return [dict(row) for row in rows]
