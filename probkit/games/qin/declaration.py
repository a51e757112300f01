"""Qin as the toolkit sees it: its section of a study, and its tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from probkit.base import limits
from probkit.base.readers import whole
from probkit.games.qin import SUMMARIES
from probkit.games.qin.addresses import spelt_out
from probkit.games.qin.records import Chain, Character, Game
from probkit.games.qin.rules import Rules, read_number, read_threshold
from probkit.games.qin.tables import chains, chi, margin, odds
from probkit.study.games import Solver, with_records
from probkit.study.named import by_name
from probkit.study.tables import Layout, Option, Probe, Table, many

if TYPE_CHECKING:
    from probkit.balance.searches import Search
    from probkit.report.parts import ReportParts
    from probkit.study.rosters import Roster

CHI_POOL = 12
BONUS = many("bonus", read_number, lambda _: range(12), "Aspect + Skill, such as 4, 3,6 or -2..5 (default: 0..11)")
ST = many(
    "st",
    read_threshold,
    lambda study: [st for _, st in study.qin.rules.ladder],
    "Success Threshold: numbers, ranges or names (default: the ladder)",
)


TABLES = (
    Table(
        "qin odds",
        SUMMARIES["odds"],
        odds,
        (BONUS, ST),
        ("bonus", "st"),
        {
            "success": "chance",
            "mean_margin": "mean",
            "balance": "chance",
            "critical_failure": "chance",
            "difficulty": "text",
        },
        chart="ladder",
        layouts=(Layout(("success",), "heat", "st"), Layout(("success",))),
        lower_is_better=("critical_failure",),
        across="st",
        named_by={"st": "difficulty"},
        probes=(Probe("steps", "st", ("success",), sign=-1), Probe("steps", "bonus", ("success",))),
    ),
    Table(
        "qin margin",
        SUMMARIES["margin"],
        margin,
        (BONUS, ST),
        ("bonus", "st", "margin"),
        {"chance": "chance"},
        chart="margins",
        layouts=(Layout(("chance",), "heat", "margin", ("st",)), Layout(("chance",), across="margin")),
        across="margin",
    ),
    Table(
        "qin chi",
        SUMMARIES["chi"],
        chi,
        (
            Option("start", whole(0, 1000), lambda _: 4, "Chi before the first test (default: 4)", "one"),
            Option("max", whole(1, 1000), lambda _: CHI_POOL, "the character's maximum (default: 12)", "one"),
            Option("tests", whole(0, limits.STEPS.most), lambda _: 20, "how many tests (default: 20)", "one"),
        ),
        ("tests",),
        {"mean_chi": "mean", "empty": "chance", "full": "chance"},
        chart="pool",
        lower_is_better=("empty",),
        probes=(Probe("time", "tests", ("mean_chi",), then=lambda _: CHI_POOL),),
    ),
    Table(
        "qin chain",
        SUMMARIES["chain"],
        chains,
        (
            by_name("chain", Chain, lambda study: study.qin.chains),
            by_name("character", Character, lambda study: study.qin.characters),
        ),
        ("chain", "character", "ending"),
        {"chance": "chance"},
        chart="endings",
        layouts=(Layout(("chance",), "stacks", "ending"),),
        cases=lambda study: [{}] if study.qin.chains and study.qin.characters else [],
    ),
)


def _roster() -> "Roster":
    from probkit.games.qin.roster import ROSTER

    return ROSTER


def _searches() -> Sequence["Search"]:
    from probkit.games.qin.balancing import SEARCHES

    return SEARCHES


def _solver() -> Solver:
    from probkit.games.qin.solving import INPUTS, solve

    return Solver(INPUTS, solve)


def _report() -> "ReportParts":
    from probkit.games.qin import chapter, explorer, gm_sheet
    from probkit.report.parts import ReportParts

    return ReportParts(chapter.chapter, chapter.what_works, chapter.simulation_check, explorer.menus, gm_sheet.sheet)


GAME = replace(
    with_records("qin", Rules, Game, TABLES),
    roster=_roster,
    searches=_searches,
    solver=_solver,
    report=_report,
    spell_out=spelt_out,
)
