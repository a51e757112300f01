"""Qin's menus in the report's explorer."""

from probkit.games.qin.examples import USUAL_BONUS, usual_st
from probkit.report.explorer import Data, control, index, panel
from probkit.report.study_tables import Material
from probkit.study.games import Declaration


def menus(material: Material, game: Declaration) -> Data:
    words, named = material.words, [st for _, st in material.survey.study.qin.rules.ladder]
    odds = material("qin odds", st=sorted({*named, *range(named[0], min(named[-1], named[0] + 30))}))
    controls = [
        control("bonus", words("column.bonus"), {row["bonus"]: str(row["bonus"]) for row in odds.rows}, USUAL_BONUS),
        control(
            "st",
            words("column.st"),
            {row["st"]: f"{row['st']} {row['difficulty']}" for row in odds.rows},
            usual_st(material),
        ),
    ]
    rows = index(odds)
    columns = ("success", "balance", "critical_failure", "mean_margin")
    return {
        "title": words("report.qin"),
        "controls": controls,
        "panels": [panel("test", odds, controls, columns, lambda *key: rows[key])],
    }
