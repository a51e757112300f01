"""The report's chapter on Herz's single rolls."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from probkit.balance.detectors import NOISE
from probkit.games.herz.report import adventure_section, scene_sections
from probkit.games.herz.report.examples import (
    attribute_dice,
    dice_text,
    example_dice,
    example_text,
    paid_rerolls,
    rules_of,
    shown_pairs,
    usual_dice,
)
from probkit.games.herz.rules.settings import BANDS, Hurt, Pair, read_pair
from probkit.games.herz.tables.single_rolls import unaffordable
from probkit.report.building import Report, ReportTable
from probkit.report.defaults import Check
from probkit.report.document import Block, Heading, Text
from probkit.report.grids import Grid
from probkit.study.games import Declaration
from probkit.study.tables import Row

_HELPER = "d6"
# Changes in a chance that are worth a mention on the first page.
_FELT = 0.05
_CLEAR = 0.1
_REACHED = ("partial_or_better", "success_or_better", "outstanding")


def simulation_check(report: Report, game: Declaration) -> Check:
    return Check("herz odds", BANDS, {"dice": usual_dice(report)})


def chapter(report: Report, game: Declaration) -> Iterator[Block]:
    words = report.words
    rules = rules_of(report)
    result = words(
        "report.formula_counts" if report.is_changed("herz", "check_result") else "report.higher_counts",
        formula=rules.check_result,
    )
    yield Heading(words("report.herz"), 1, new_page=True)
    yield Text(words("report.herz_intro", dice=dice_text(report, example_dice(report)), result=result))
    yield from report.changed_rules(report.study.game("herz"))
    for section in (_odds, _conditions, _help, _rerolls, _spending, _avoiding, _contests):
        yield from section(report)
    yield from scene_sections.sections(report)
    yield from adventure_section.section(report)
    yield from report.skipped()


def _goal(report: Report) -> int:
    return int(rules_of(report).bands[1])


def _example(report: Report, table: str) -> ReportTable:
    return report.table(table, dice=example_dice(report))


def _table(
    report: Report, topic: str, whole: ReportTable, example: ReportTable, grid: Callable[[ReportTable], Grid]
) -> Iterator[Block]:
    """A long table keeps the example's rows in its place."""
    return report.table_or_appendix(grid(whole), report.words(f"caption.{topic}"), grid(example), example_text(report))


def _odds(report: Report) -> Iterator[Block]:
    odds = report.table("herz odds")
    own = _example(report, "herz odds")
    words = report.words
    least = words.percent(min(odds.values("failure_or_worse")))
    most = words.percent(max(odds.values("failure_or_worse")))
    fails = own.percent("failure_or_worse")
    succeeds = own.percent("success_or_better")
    answer = words("answer.bands", dice=example_text(report), fails=fails, succeeds=succeeds, least=least, most=most)
    yield from report.section("bands", "herz.odds", answer, odds)
    yield from _table(report, "bands", odds, own, lambda table: table.long(*BANDS, *_REACHED[:2]))


def _conditions(report: Report) -> Iterator[Block]:
    words = report.words
    emotions = sorted(set(rules_of(report).emotion_dice))

    def failing(pair: Pair) -> list[str]:
        """With no condition, with one on the attribute, with one on the emotion, and with both."""
        attribute, emotion = (Hurt(sides) if isinstance(sides, int) else sides for sides in pair)
        pairs = [pair, Pair(attribute, pair.emotion), Pair(pair.attribute, emotion), Pair(attribute, emotion)]
        return [words.percent(row["failure_or_worse"]) for row in report.table("herz odds", dice=pairs).rows]

    none, attribute, emotion, both = failing(read_pair(example_dice(report)))
    figures = {"none": none, "attribute": attribute, "emotion": emotion, "both": both}
    answer = words("answer.conditions", dice=example_text(report), **figures)
    yield from report.section("conditions", "herz.odds.spiral", answer)
    pairs = [Pair(one, two) for one in attribute_dice(report) for two in emotions]
    header = [words("column.dice"), *(words(f"report.hurt_{name}") for name in figures)]
    rows = [[dice_text(report, str(pair)), *failing(pair)] for pair in pairs]
    yield from report.table_or_appendix(
        Grid(header, rows, [False, *[True] * len(figures)]), words("caption.conditions")
    )


def _help(report: Report) -> Iterator[Block]:
    example = _example(report, "herz assist")
    words = report.words
    own = example.where(helper=_HELPER)
    helped = {how: own.percent("partial_or_better", help=how) for how in ("accepted", "refused")}
    blanks = {"dice": example_text(report), "alone": own.percent("alone"), "helper": own.say("helper", _HELPER)}
    charted = report.table("herz assist", dice=shown_pairs(report))
    yield from report.section("help", "herz.assist", words("answer.help", **blanks, **helped), charted)
    columns = ("disaster", *_REACHED[:2], "outstanding")
    yield from _table(report, "help", report.table("herz assist"), example, lambda table: table.long(*columns))


def _rerolls(report: Report) -> Iterator[Block]:
    example = paid_rerolls(report, dice=example_dice(report))
    words = report.words
    own = example.where(goal=_goal(report))
    first = own.rows[1]["herz"]
    most = own.rows[-1]["herz"]
    answer = words(
        "answer.rerolls",
        dice=example_text(report),
        goal=own.say("goal", _goal(report)),
        first=first,
        herz=most,
        **{name: own.percent("reach_goal", herz=herz) for name, herz in (("none", 0), ("one", first), ("all", most))},
        safe=own.percent("disaster", herz=0),
        risky=own.percent("disaster", herz=most),
    )

    def by_goal(table: ReportTable) -> Grid:
        order = table.values("dice")
        rows = sorted(table.rows, key=lambda row: (order.index(row["dice"]), row["goal"]))
        return replace(table, rows=rows).long("reach_goal", "gain", "disaster", "added_disaster", "mean_herz_spent")

    yield from report.section("rerolls", "herz.reroll", answer, paid_rerolls(report, dice=shown_pairs(report)))
    yield from _table(report, "rerolls", paid_rerolls(report), example, by_goal)


def _spending(report: Report) -> Iterator[Block]:
    uses = report.table("herz strength")
    example = _example(report, "herz strength")
    words = report.words
    own = example.where(goal=_goal(report))
    chances = {row["spend"]: words.percent(row["reach_goal"]) for row in own.rows}
    answer = words("answer.spending", dice=example_text(report), goal=own.say("goal", _goal(report)), **chances)
    both = zip(uses.where(spend="strength").rows, uses.where(spend="reroll").rows, strict=True)
    leads = [strong["reach_goal"] - again["reach_goal"] for strong, again in both]
    tally = {"strength": sum(lead > NOISE for lead in leads), "reroll": sum(lead < -NOISE for lead in leads)}
    remark = unaffordable(report.study, words) or [words("answer.better_use", count=len(leads), **tally)]
    charted = report.table("herz strength", dice=shown_pairs(report))
    yield from report.section("spending", "herz.strength", " ".join([answer, *remark]), charted)
    yield from _table(report, "spending", uses, example, lambda table: table.wide("reach_goal", "spend"))


def _avoiding(report: Report) -> Iterator[Block]:
    own = _example(report, "herz avoid")
    words = report.words
    answer = words(
        "answer.avoiding",
        dice=example_text(report),
        cost=words.number(own.rows[0]["mean_cost"]),
        one=own.percent("out", herz=1),
        herz=2,
        all=own.percent("out", herz=2),
    )
    yield from report.section("avoiding", "herz.avoid", answer, report.table("herz avoid", dice=shown_pairs(report)))
    yield from _table(report, "avoid_cost", report.table("herz avoid"), own, ReportTable.long)


def _contests(report: Report) -> Iterator[Block]:
    words = report.words
    dice = example_dice(report)
    shown = shown_pairs(report)
    even = report.table("herz contest", dice=dice, against=dice)
    answer = words(
        "answer.contests", dice=example_text(report), win=even.percent("win"), both=even.percent("both_suffer")
    )
    yield from report.section(
        "contests", "herz.contest", answer, report.table("herz contest", dice=shown, against=shown)
    )
    example = report.table("herz contest", dice=dice, against=shown)
    yield from _table(report, "contests", report.table("herz contest"), example, ReportTable.long)


def is_worth_the_risk(reroll: Row) -> bool:
    """Whether a reroll gains more than twice what it adds to the chance of disaster."""
    return bool(reroll["gain"] > 2 * max(reroll["added_disaster"], 0))


def what_works(report: Report, game: Declaration) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds = report.table("herz odds", dice=shown_pairs(report))
    words = report.words
    weak = odds.rows[0]
    strong = odds.rows[-1]
    if weak["failure_or_worse"] > strong["failure_or_worse"] + _CLEAR:
        most = words.percent(weak["failure_or_worse"])
        least = words.percent(strong["failure_or_worse"])
        yield words(
            "works.dice", most=most, least=least, weak=odds.case(weak, "dice"), strong=odds.case(strong, "dice")
        )
    alone = {row["dice"]: row for row in report.table("herz odds").rows}
    helped = report.table("herz assist").where(help="accepted").rows
    never_hurts = all(row[goal] >= alone[row["dice"]][goal] - NOISE for row in helped for goal in _REACHED)
    never_hurts &= all(row["disaster"] <= alone[row["dice"]]["disaster"] + NOISE for row in helped)
    most_help = max(row["change"] for row in helped)
    if never_hurts and most_help > _FELT:
        yield words("works.help", most=words.points(most_help))
    own = paid_rerolls(report, dice=example_dice(report)).where(goal=_goal(report))
    none, one, *_ = own.rows
    if one["gain"] > _FELT and is_worth_the_risk(one):
        chances = {"none": words.percent(none["reach_goal"]), "one": words.percent(one["reach_goal"])}
        risks = {"safe": words.percent(none["disaster"]), "risky": words.percent(one["disaster"])}
        yield words("works.reroll", dice=example_text(report), goal=f"{_goal(report)}+", **chances, **risks)
