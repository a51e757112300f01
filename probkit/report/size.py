"""Refusing a report that would not fit in memory, before any of it is worked out."""

from collections.abc import Sequence

from probkit.base.limits import Limit
from probkit.study.games import Declaration
from probkit.study.model import Study

REPORT_ROWS = Limit(15_000, "rows in the tables of a report")
# Typesetting a row takes about 110 kB, and a scene of one step has a row in three tables.
APPENDIX_ROWS = Limit(4_000, "rows in the tables of a report with an appendix")


def check_size(study: Study, games: Sequence[Declaration], appendix: bool) -> None:
    rows = {table.name: table.rows_in_report(study) for game in games for table in game.tables}
    largest = max(rows, key=lambda name: rows[name], default="")
    advice = f"`{largest}` has the most. Split the study, or write that table alone with --out."
    REPORT_ROWS.check(sum(rows.values()), advice)
    if appendix:
        APPENDIX_ROWS.check(sum(rows.values()), "Leave out --appendix: the HTML page has the full tables anyway.")
