"""Every table that a study can be asked for, by the name of its command."""

from probkit.base.errors import InputError, unknown
from probkit.base.readers import fold
from probkit.study.model import Study
from probkit.study.tables import Table
from probkit.tables.expressions import DICE

# Findings come from the other tables, so only a target can ask for them as a table: see ``balance.targets``.
FINDINGS = Table(
    "findings",
    "balance problems",
    lambda _: (),
    (),
    ("game", "kind", "table", "id"),
    {"cases": "mean", "size": "chance"},
)


def tables_of(study: Study) -> dict[str, Table]:
    return {table.name: table for game in study.known_games for table in game.tables} | {DICE.name: DICE}


def table_named(name: str, study: Study) -> Table:
    tables = tables_of(study) | {FINDINGS.name: FINDINGS}
    table = tables.get(name) or next((table for table in tables.values() if fold(table.name) == fold(name)), None)
    if table:
        return table
    raise InputError(unknown("table", name, tables))
