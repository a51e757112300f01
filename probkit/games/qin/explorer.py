"""Qin's menus in the report's explorer."""

from probkit.games.qin.examples import USUAL_BONUS, usual_st
from probkit.report.building import Report
from probkit.report.document import ExplorerGame
from probkit.report.explorer import menu, options_of, panel, row_finder
from probkit.study.games import Declaration

_MOST_THRESHOLDS = 30  # besides those that have a name


def menus(report: Report, game: Declaration) -> ExplorerGame:
    named = [st for _, st in report.study.qin.rules.ladder]
    between = range(named[0], min(named[-1], named[0] + _MOST_THRESHOLDS))
    odds = report.table("qin odds", st=sorted({*named, *between}))
    thresholds = {row["st"]: f"{row['st']} {row['difficulty']}" for row in odds.rows}
    both = [
        menu("bonus", odds.label("bonus"), options_of(odds, "bonus"), USUAL_BONUS),
        menu("st", odds.label("st"), thresholds, usual_st(report)),
    ]
    columns = ("success", "balance", "critical_failure", "mean_margin")
    return ExplorerGame(game.title_in(report.words), both, [panel("test", odds, both, columns, row_finder(odds))])
