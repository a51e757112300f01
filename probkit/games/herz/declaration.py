"""Herz as the toolkit sees it: its section of a study, its tables, and what it has in place of the defaults."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from probkit.games.herz.addresses import spelt_out
from probkit.games.herz.rules.records import Game
from probkit.games.herz.rules.settings import Rules
from probkit.games.herz.tables.declarations import TABLES
from probkit.study.games import Solver, with_records

if TYPE_CHECKING:
    from probkit.balance.searches import Search
    from probkit.report.parts import ReportParts
    from probkit.study.rosters import Roster


def _roster() -> "Roster":
    from probkit.games.herz.roster import ROSTER

    return ROSTER


def _searches() -> Sequence["Search"]:
    from probkit.games.herz.balancing import SEARCHES

    return SEARCHES


def _solver() -> Solver:
    from probkit.games.herz.solving import INPUTS, solve

    return Solver(INPUTS, solve)


def _report() -> "ReportParts":
    from probkit.games.herz.report import chapter, explorer, gm_sheet
    from probkit.report.parts import ReportParts

    return ReportParts(chapter.chapter, chapter.what_works, chapter.simulation_check, explorer.menus, gm_sheet.sheet)


GAME = replace(
    with_records("herz", Rules, Game, TABLES),
    roster=_roster,
    searches=_searches,
    solver=_solver,
    report=_report,
    spell_out=spelt_out,
)
