"""The report's chapter on Herz's single rolls."""

from collections.abc import Callable, Iterator, Sequence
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
from probkit.report.document import Block, Heading, Text
from probkit.report.grids import Grid
from probkit.report.study_tables import Found, Material
from probkit.report.wording import changes_in_words
from probkit.study.games import Declaration
from probkit.study.tables import Options, Row

_HELPER = "d6"
_FELT, _CLEAR = 0.05, 0.1  # changes in a chance that are worth a mention on the first page
_REACHED = ("partial_or_better", "success_or_better", "outstanding")


def checked(material: Material, game: Declaration) -> tuple[str, Sequence[str], Options]:
    return "herz odds", BANDS, {"dice": usual_dice(material)}


def chapter(material: Material, game: Declaration) -> Iterator[Block]:
    words, rules = material.words, rules_of(material)
    result = words(
        "report.formula_counts" if material.is_changed("herz", "check_result") else "report.higher_counts",
        formula=rules.check_result,
    )
    yield Heading(words("report.herz"), 1, new_page=True)
    yield Text(words("report.herz_intro", dice=dice_text(material, example_dice(material)), result=result))
    yield from changes_in_words(material, material.survey.study.game("herz"))
    for section in (_odds, _conditions, _help, _rerolls, _spending, _avoiding, _contests):
        yield from section(material)
    yield from scene_sections.sections(material)
    yield from adventure_section.section(material)
    yield from material.skipped()


def _goal(material: Material) -> int:
    return int(rules_of(material).bands[1])


def _example(material: Material, table: str) -> Found:
    return material(table, dice=example_dice(material))


def _table(
    material: Material, topic: str, whole: Found, example: Found, grid: Callable[[Found], Grid]
) -> Iterator[Block]:
    """A long table keeps the example's rows in its place."""
    return material.placed(grid(whole), material.words(f"caption.{topic}"), grid(example), example_text(material))


def _odds(material: Material) -> Iterator[Block]:
    odds, own, words = material("herz odds"), _example(material, "herz odds"), material.words
    least, most = (words.percent(row["failure_or_worse"]) for row in odds.ends("failure_or_worse"))
    fails, succeeds = own.percent("failure_or_worse"), own.percent("success_or_better")
    answer = words("answer.bands", dice=example_text(material), fails=fails, succeeds=succeeds, least=least, most=most)
    yield from material.section("bands", "herz.odds", answer, odds)
    yield from _table(material, "bands", odds, own, lambda found: found.long(*BANDS, *_REACHED[:2]))


def _conditions(material: Material) -> Iterator[Block]:
    words, emotions = material.words, sorted(set(rules_of(material).emotion_dice))

    def failing(pair: Pair) -> list[str]:
        """With no condition, with one on the attribute, with one on the emotion, and with both."""
        attribute, emotion = (Hurt(sides) if isinstance(sides, int) else sides for sides in pair)
        pairs = [pair, Pair(attribute, pair.emotion), Pair(pair.attribute, emotion), Pair(attribute, emotion)]
        return [words.percent(row["failure_or_worse"]) for row in material("herz odds", dice=pairs).rows]

    none, attribute, emotion, both = failing(read_pair(example_dice(material)))
    figures = {"none": none, "attribute": attribute, "emotion": emotion, "both": both}
    answer = words("answer.conditions", dice=example_text(material), **figures)
    yield from material.section("conditions", "herz.odds.spiral", answer)
    pairs = [Pair(one, two) for one in attribute_dice(material) for two in emotions]
    header = [words("column.dice"), *(words(f"report.hurt_{name}") for name in figures)]
    rows = [[dice_text(material, str(pair)), *failing(pair)] for pair in pairs]
    yield from material.placed(Grid(header, rows, [False, *[True] * len(figures)]), words("caption.conditions"))


def _help(material: Material) -> Iterator[Block]:
    example, words = _example(material, "herz assist"), material.words
    own = example.where(helper=_HELPER)
    helped = {how: own.percent("partial_or_better", help=how) for how in ("accepted", "refused")}
    blanks = {"dice": example_text(material), "alone": own.percent("alone"), "helper": own.say("helper", _HELPER)}
    charted = material("herz assist", dice=shown_pairs(material))
    yield from material.section("help", "herz.assist", words("answer.help", **blanks, **helped), charted)
    columns = ("disaster", *_REACHED[:2], "outstanding")
    yield from _table(material, "help", material("herz assist"), example, lambda found: found.long(*columns))


def _rerolls(material: Material) -> Iterator[Block]:
    example, words = paid_rerolls(material, dice=example_dice(material)), material.words
    own = example.where(goal=_goal(material))
    first, most = own.rows[1]["herz"], own.rows[-1]["herz"]
    answer = words(
        "answer.rerolls",
        dice=example_text(material),
        goal=own.say("goal", _goal(material)),
        first=first,
        herz=most,
        **{name: own.percent("reach_goal", herz=herz) for name, herz in (("none", 0), ("one", first), ("all", most))},
        safe=own.percent("disaster", herz=0),
        risky=own.percent("disaster", herz=most),
    )

    def by_goal(found: Found) -> Grid:
        order = found.values("dice")
        rows = sorted(found.rows, key=lambda row: (order.index(row["dice"]), row["goal"]))
        return replace(found, rows=rows).long("reach_goal", "gain", "disaster", "added_disaster", "mean_herz_spent")

    yield from material.section("rerolls", "herz.reroll", answer, paid_rerolls(material, dice=shown_pairs(material)))
    yield from _table(material, "rerolls", paid_rerolls(material), example, by_goal)


def _spending(material: Material) -> Iterator[Block]:
    uses, example, words = material("herz strength"), _example(material, "herz strength"), material.words
    own = example.where(goal=_goal(material))
    chances = {row["spend"]: words.percent(row["reach_goal"]) for row in own.rows}
    answer = words("answer.spending", dice=example_text(material), goal=own.say("goal", _goal(material)), **chances)
    both = zip(uses.where(spend="strength").rows, uses.where(spend="reroll").rows, strict=True)
    leads = [strong["reach_goal"] - again["reach_goal"] for strong, again in both]
    tally = {"strength": sum(lead > NOISE for lead in leads), "reroll": sum(lead < -NOISE for lead in leads)}
    remark = unaffordable(material.survey.study, words) or [words("answer.better_use", count=len(leads), **tally)]
    charted = material("herz strength", dice=shown_pairs(material))
    yield from material.section("spending", "herz.strength", " ".join([answer, *remark]), charted)
    yield from _table(material, "spending", uses, example, lambda found: found.wide("reach_goal", "spend"))


def _avoiding(material: Material) -> Iterator[Block]:
    own, words = _example(material, "herz avoid"), material.words
    answer = words(
        "answer.avoiding",
        dice=example_text(material),
        cost=words.number(own.rows[0]["mean_cost"]),
        one=own.percent("out", herz=1),
        herz=2,
        all=own.percent("out", herz=2),
    )
    yield from material.section("avoiding", "herz.avoid", answer, material("herz avoid", dice=shown_pairs(material)))
    yield from _table(material, "avoid_cost", material("herz avoid"), own, Found.long)


def _contests(material: Material) -> Iterator[Block]:
    words, dice, shown = material.words, example_dice(material), shown_pairs(material)
    even = material("herz contest", dice=dice, against=dice)
    answer = words(
        "answer.contests", dice=example_text(material), win=even.percent("win"), both=even.percent("both_suffer")
    )
    yield from material.section("contests", "herz.contest", answer, material("herz contest", dice=shown, against=shown))
    example = material("herz contest", dice=dice, against=shown)
    yield from _table(material, "contests", material("herz contest"), example, Found.long)


def is_worth_the_risk(reroll: Row) -> bool:
    """Whether a reroll gains more than twice what it adds to the chance of disaster."""
    return bool(reroll["gain"] > 2 * max(reroll["added_disaster"], 0))


def strengths(material: Material, game: Declaration) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds, words = material("herz odds", dice=shown_pairs(material)), material.words
    weak, strong = odds.rows[0], odds.rows[-1]
    if weak["failure_or_worse"] > strong["failure_or_worse"] + _CLEAR:
        most, least = words.percent(weak["failure_or_worse"]), words.percent(strong["failure_or_worse"])
        yield words(
            "works.dice", most=most, least=least, weak=odds.case(weak, "dice"), strong=odds.case(strong, "dice")
        )
    alone = {row["dice"]: row for row in material("herz odds").rows}
    helped = material("herz assist").where(help="accepted").rows
    never_hurts = all(row[goal] >= alone[row["dice"]][goal] - NOISE for row in helped for goal in _REACHED)
    never_hurts &= all(row["disaster"] <= alone[row["dice"]]["disaster"] + NOISE for row in helped)
    if never_hurts and (most_help := max(row["change"] for row in helped)) > _FELT:
        yield words("works.help", most=words.points(most_help))
    own = paid_rerolls(material, dice=example_dice(material)).where(goal=_goal(material))
    none, one, *_ = own.rows
    if one["gain"] > _FELT and is_worth_the_risk(one):
        chances = {"none": words.percent(none["reach_goal"]), "one": words.percent(one["reach_goal"])}
        risks = {"safe": words.percent(none["disaster"]), "risky": words.percent(one["disaster"])}
        yield words("works.reroll", dice=example_text(material), goal=f"{_goal(material)}+", **chances, **risks)
