"""Qin as the toolkit sees it: its section of a study, and its tables."""

from probkit.base import limits
from probkit.base.readers import whole
from probkit.games.qin import SUMMARIES
from probkit.games.qin.records import Chain, Character, Game
from probkit.games.qin.rules import Rules, read_number, read_threshold
from probkit.games.qin.tables import chains, chi, margin, odds
from probkit.study.games import with_records
from probkit.study.named import by_name
from probkit.study.tables import Option, Probe, Table, many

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
        cases=lambda study: [{}] if study.qin.chains and study.qin.characters else [],
    ),
)

GAME = with_records("qin", Rules, Game, TABLES)
