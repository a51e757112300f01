"""The report's chapter on Herz's single rolls, and Herz's sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from probkit.base import limits
from probkit.games.herz import scene_sections
from probkit.games.herz.roll_tables import unaffordable
from probkit.games.herz.rules import BANDS, Pair
from probkit.report.document import Block, Heading, Items, Tabulation, Text
from probkit.report.grids import Grid
from probkit.report.material import Found, Material
from probkit.study.tables import Options

_HELPER = "d6"


def typical_dice(material: Material) -> str:
    return str(Pair(8, material.survey.study.herz.rules.emotion_dice[1]))


def typical_text(material: Material) -> str:
    return typical_dice(material).replace("d", material.words("format.die"))


def pairs(material: Material) -> list[str]:
    """Each attribute die with the middle emotion die."""
    emotion = material.survey.study.herz.rules.emotion_dice[1]
    return [row["dice"] for row in material("herz odds").rows if row["dice"].endswith(f"/d{emotion}")]


def checked(material: Material) -> tuple[str, Sequence[str], Options]:
    return "herz odds", BANDS, {"dice": typical_dice(material)}


def chapter(material: Material) -> Iterator[Block]:
    yield Heading(material.words("report.herz"), 1, new_page=True)
    yield Text(material.words("report.herz_intro", dice=typical_text(material)))
    for section in (_odds, _help, _rerolls, _spending, _avoiding, _contests, scene_sections.sections):
        yield from section(material)


def _goal(material: Material) -> int:
    return int(material.survey.study.herz.rules.bands[1])


def _affordable_rerolls(material: Material) -> Found:
    """With the Herz for none, one, two and three rerolls."""
    cost = material.survey.study.herz.rules.reroll_cost
    if cost == 1:
        return material("herz reroll")
    return material("herz reroll", herz=range(0, min(3 * cost, limits.HERZ.most) + 1, cost))


def _odds(material: Material) -> Iterator[Block]:
    odds, words, dice = material("herz odds"), material.words, typical_dice(material)
    least, most = (words.percent(row["failure_or_worse"]) for row in odds.ends("failure_or_worse"))
    fails, succeeds = (odds.percent(column, dice=dice) for column in ("failure_or_worse", "success_or_better"))
    answer = words("answer.bands", dice=typical_text(material), fails=fails, succeeds=succeeds, least=least, most=most)
    table = odds.table(words("caption.bands"), odds.long(*BANDS, "partial_or_better", "success_or_better"))
    yield from material.section("bands", answer, [odds], table, usual=typical_text(material))


def _help(material: Material) -> Iterator[Block]:
    assist, words = material("herz assist"), material.words
    own = assist.where(dice=typical_dice(material), helper=_HELPER)
    helped = {how: own.percent("partial_or_better", help=how) for how in ("accepted", "refused")}
    answer = words(
        "answer.help",
        dice=typical_text(material),
        alone=own.percent("alone"),
        helper=own.say("helper", _HELPER),
        **helped,
    )
    table = assist.table(words("caption.help"), assist.long(*BANDS, "partial_or_better", "change"))
    yield from material.section("help", answer, [assist], table, usual=typical_text(material))


def _rerolls(material: Material) -> Iterator[Block]:
    rerolls, words = _affordable_rerolls(material), material.words
    own = rerolls.where(dice=typical_dice(material), goal=_goal(material))
    first, most = own.rows[1]["herz"], own.rows[-1]["herz"]
    answer = words(
        "answer.rerolls",
        dice=typical_text(material),
        goal=own.say("goal", _goal(material)),
        first=first,
        herz=most,
        **{name: own.percent("reach_goal", herz=herz) for name, herz in (("none", 0), ("one", first), ("all", most))},
        safe=own.percent("disaster", herz=0),
        risky=own.percent("disaster", herz=most),
    )
    columns = ("reach_goal", "gain", "disaster", "added_disaster", "mean_herz_spent")
    order = [row["dice"] for row in material("herz odds").rows]
    by_goal = replace(rerolls, rows=sorted(rerolls.rows, key=lambda row: (order.index(row["dice"]), row["goal"])))
    table = rerolls.table(words("caption.rerolls"), by_goal.long(*columns))
    yield from material.section(
        "rerolls", answer, [rerolls.where(dice=pairs(material))], table, usual=typical_text(material)
    )


def _strength_wins(uses: Found) -> dict[str, int]:
    both = zip(uses.where(spend="strength").rows, uses.where(spend="reroll").rows, strict=True)
    wins = [strong["reach_goal"] > again["reach_goal"] + 1e-12 for strong, again in both]
    return {"wins": sum(wins), "count": len(wins)}


def _spending(material: Material) -> Iterator[Block]:
    uses, words = material("herz strength"), material.words
    own = uses.where(dice=typical_dice(material), goal=_goal(material))
    chances = {row["spend"]: words.percent(row["reach_goal"]) for row in own.rows}
    goal = own.say("goal", _goal(material))
    answer = words("answer.spending", dice=typical_text(material), goal=goal, **chances, **_strength_wins(uses))
    answer = " ".join(unaffordable(material.survey.study, words)) or answer
    table = uses.table(words("caption.spending"), uses.wide("reach_goal", "spend"))
    yield from material.section("spending", answer, [uses], table, usual=typical_text(material))


def _avoiding(material: Material) -> Iterator[Block]:
    avoid, words = material("herz avoid"), material.words
    own = avoid.where(dice=typical_dice(material))
    answer = words(
        "answer.avoiding",
        dice=typical_text(material),
        cost=words.number(own.rows[0]["mean_cost"]),
        one=own.percent("out", herz=1),
        herz=2,
        all=own.percent("out", herz=2),
    )
    yield from material.section(
        "avoiding", answer, [avoid], avoid.table(words("caption.avoid_cost")), usual=typical_text(material)
    )


def _contests(material: Material) -> Iterator[Block]:
    contests, words = material("herz contest"), material.words
    own = contests.where(dice=typical_dice(material), against=typical_dice(material))
    answer = words(
        "answer.contests", dice=typical_text(material), win=own.percent("win"), both=own.percent("both_suffer")
    )
    yield from material.section(
        "contests", answer, [contests], contests.table(words("caption.contests")), usual=typical_text(material)
    )


def strengths(material: Material) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds, words = material("herz odds"), material.words
    weak, strong = odds.rows[0], odds.rows[-1]
    if weak["failure_or_worse"] > strong["failure_or_worse"] + 0.1:
        most, least = words.percent(weak["failure_or_worse"]), words.percent(strong["failure_or_worse"])
        yield words(
            "works.dice", most=most, least=least, weak=odds.case(weak, "dice"), strong=odds.case(strong, "dice")
        )
    least_help, most_help = (row["change"] for row in material("herz assist").where(help="accepted").ends("change"))
    if least_help >= 0 and most_help > 0.05:
        yield words("works.help", most=words.points(most_help))
    own = material("herz reroll").where(dice=typical_dice(material), goal=_goal(material))
    if own.row(herz=1)["gain"] > 0.05:
        none, one = (own.percent("reach_goal", herz=herz) for herz in (0, 1))
        yield words(
            "works.reroll", dice=typical_text(material), goal=own.say("goal", _goal(material)), none=none, one=one
        )


def sheet(material: Material) -> Iterator[Block]:
    odds, words, rules = material("herz odds"), material.words, material.survey.study.herz.rules
    passing = odds.about.label("partial_or_better", words)
    yield Heading(words("sheet.check"), 3)
    yield Tabulation(odds.long("disaster", "partial_or_better", "success_or_better", "outstanding"))

    yield Heading(words("sheet.help"), 3)
    yield Text(words("sheet.help_text", what=passing))
    assist = material("herz assist").where(dice=pairs(material))
    accepted, refused = (assist.where(help=how).wide("partial_or_better", "helper") for how in ("accepted", "refused"))
    rows = [
        [yes[0], assist.percent("alone", dice=dice), *map(" / ".join, zip(yes[2:], no[2:], strict=True))]
        for dice, yes, no in zip(pairs(material), accepted.rows, refused.rows, strict=True)
    ]
    yield Tabulation(
        Grid(
            [accepted.header[0], words("column.alone"), *accepted.header[2:]],
            rows,
            [False, *[True] * (len(rows[0]) - 1)],
        )
    )

    yield Heading(words("sheet.spend"), 3)
    held = rules.reroll_cost
    rerolls = _affordable_rerolls(material).where(dice=typical_dice(material))
    yield Text(words("sheet.spend_text", dice=typical_text(material)))
    reach, risk = (rerolls.wide(column, "herz") for column in ("reach_goal", "disaster"))
    rows = [
        [f"{one[1]}+", *map(" / ".join, zip(one[2:], two[2:], strict=True))]
        for one, two in zip(reach.rows, risk.rows, strict=True)
    ]
    yield Tabulation(Grid(reach.header[1:], rows, [False, *reach.numeric[2:]]))
    worth = [
        f"{row['goal']}+" for row in rerolls.where(herz=held).rows if row["gain"] > 2 * max(row["added_disaster"], 0)
    ]
    avoid = material("herz avoid").where(dice=typical_dice(material))
    safe = next(row["herz"] for row in avoid.rows if not row["out"])
    advice = [words("sheet.reroll", goals=words.join(worth, "or")) if worth else words("sheet.no_reroll")]
    advice += unaffordable(material.survey.study, words) or [
        words("sheet.strength", **_strength_wins(material("herz strength")))
    ]
    if safe:
        advice.append(
            words("sheet.avoid", safe=safe, dice=typical_text(material), out=avoid.percent("out", herz=safe - 1))
        )
    yield Items([("", line) for line in advice])
