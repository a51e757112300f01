"""Every table that a study can be asked for, by the name of its command."""

from probkit.base.errors import InputError, listed, unknown
from probkit.base.readers import fold, text
from probkit.study.model import Study, games_at_hand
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


def table_meant(name: str, study: Study) -> Table:
    """As it is typed after ``--table``. The name of the game, or of its only table, may be left out."""
    tables = [table for game in games_at_hand(study) for table in game.tables]
    meant = [table for table in tables if fold(name) in map(fold, table.name.split())]
    if len(meant) > 1:
        raise InputError(f"table: say which is meant, in quotes: {listed(f'{table.name!r}' for table in meant)}.")
    return meant[0] if meant else table_named(text(name).replace(".", " "), study)
