"""Herz's sheet for the game master. Its chances are whole per cent, to be read at a glance."""

from collections.abc import Iterator, Sequence

from probkit.balance.detectors import NOISE
from probkit.balance.survey import Change
from probkit.games.herz.report.chapter import is_worth_the_risk
from probkit.games.herz.report.examples import (
    attribute_dice,
    dice_text,
    middle_pairs,
    paid_rerolls,
    rules_of,
    shown_pairs,
)
from probkit.games.herz.rules.conditions import Player
from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, BANDS, EMOTIONS, Die, Hurt, Pair, emotion_die
from probkit.report.building import Report
from probkit.report.document import Beside, Block, Items
from probkit.report.gm_sheets import sheet_table
from probkit.study.games import Declaration
from probkit.study.tables import Row

_REACHED = ("partial_or_better", "success_or_better", "outstanding")
_MOST_HERZ = 4  # amounts in hand, in the table of the risk of avoiding


def sheet(report: Report, game: Declaration) -> Iterator[Block]:
    yield from _characters(report)
    yield from _checks(report)
    yield Beside(_wheel(report), _avoiding(report))
    yield Beside(_help(report), _contests(report))
    yield from _spending(report)


def _shares(report: Report, *chances: float) -> str:
    return " / ".join(report.words.share(chance, 0) for chance in chances)


def _reached(report: Report, pairs: Sequence[Pair]) -> dict[Pair, str]:
    pairs = list(dict.fromkeys(pairs))
    rows = report.table("herz odds", dice=pairs).rows
    return {pair: _shares(report, *(row[goal] for goal in _REACHED)) for pair, row in zip(pairs, rows, strict=True)}


def _goals(report: Report) -> str:
    return " / ".join(f"{goal}+" for goal in rules_of(report).bands)


def _characters(report: Report) -> list[Block]:
    words = report.words
    rules = rules_of(report)
    characters = report.study.herz.characters
    if not characters:
        return []
    pairs = [Pair(one, two) for who in characters for one in who.attributes.values() for two in rules.emotion_dice]
    reached = _reached(report, pairs)
    rows = []
    for who in characters:
        player = Player(who, EMOTIONS[0], rules)
        for name, sides in who.attributes.items():
            out_at = str(player.can_bear(player.trait(name).kind) + 1) if name in ("body", "psyche") else ""
            trait = f"{words.term('trait', name)} {dice_text(report, sides)}"
            chances = [reached[Pair(sides, emotion)] for emotion in rules.emotion_dice]
            rows.append([who.name, str(who.herz), trait, out_at, *chances])
    emotions = zip(("base", "neighbour", "other"), rules.emotion_dice, strict=True)
    header = [words("column.character"), words("column.herz"), words("sheet.attribute"), words("sheet.out_at")]
    header += [words(f"sheet.{which}", die=dice_text(report, sides)) for which, sides in emotions]
    return sheet_table(words, "party", header, rows, 4, words("sheet.party_text", goals=_goals(report)))


def _checks(report: Report) -> list[Block]:
    """As the rules are written, a condition is the same on any die, and so needs one row and one column."""
    words = report.words
    by_die = report.is_changed("herz", "hurt_roll")

    def named(dice: Sequence[int]) -> dict[Die, str]:
        hurt: dict[Die, str] = {Hurt(sides): dice_text(report, Hurt(sides)) for sides in dice}
        names: dict[Die, str] = {sides: dice_text(report, sides) for sides in dice}
        return {**names, **hurt} if by_die else {**names, Hurt(dice[0]): words("sheet.hurt")}

    attributes = named(sorted({*ATTRIBUTE_DICE, *attribute_dice(report)}))
    emotions = named(sorted(set(rules_of(report).emotion_dice), reverse=True))
    reached = _reached(report, [Pair(one, two) for one in attributes for two in emotions])
    rows = [[name, *(reached[Pair(one, two)] for two in emotions)] for one, name in attributes.items()]
    header = [words("sheet.attribute"), *emotions.values()]
    return sheet_table(words, "check", header, rows, 1, words("sheet.check_text", goals=_goals(report)))


def _wheel(report: Report) -> list[Block]:
    words = report.words
    rules = rules_of(report)
    base, near, far = (dice_text(report, sides) for sides in rules.emotion_dice)
    distinct = rules.replace(emotion_dice=(4, 3, 2))  # so that the die tells a neighbour from the rest

    def neighbours(emotion: str) -> str:
        names = (words.term("trait", other) for other in EMOTIONS if emotion_die(other, emotion, distinct) == 3)
        return words("format.comma").join(names)

    rows = [[words.term("trait", one), neighbours(one), words.term("trait", other)] for one, other in rules.opposites]
    header = [words("sheet.base", die=base), words("sheet.neighbour", die=near), words("sheet.opposite")]
    return sheet_table(
        words, "wheel", header, rows, 3, words("sheet.wheel_text", die=far, capacity=rules.stress_capacity)
    )


def _avoiding(report: Report) -> list[Block]:
    words = report.words
    rules = rules_of(report)
    avoid = report.table("herz avoid", dice=shown_pairs(report))
    marks = {**report.table("herz odds").about.marks, "disaster": words("sheet.double_one")}
    costs = [(marks[band], cost) for band, cost in zip(BANDS, rules.avoid_costs, strict=True) if band in marks]
    listed = words("format.comma").join(words("sheet.cost", result=result, cost=cost) for result, cost in costs)
    held = avoid.values("herz")
    safe = next(herz for herz in held if not any(row["out"] for row in avoid.where(herz=herz).rows))
    held = held[: held.index(safe) + 1][-_MOST_HERZ:]
    rows = [
        [dice_text(report, dice), *(_shares(report, avoid.row(dice=dice, herz=herz)["out"]) for herz in held)]
        for dice in avoid.values("dice")
    ]
    header = [words("column.dice"), *(avoid.say("herz", herz) for herz in held)]
    return sheet_table(words, "avoid", header, rows, 1, words("sheet.avoid_text", costs=listed))


def _help(report: Report) -> list[Block]:
    words = report.words
    assist = report.table("herz assist", dice=shown_pairs(report))
    helpers = [helper for helper in assist.values("helper") if helper in ("d4", "d8", "d12")]

    def line(dice: str) -> list[str]:
        own = assist.where(dice=dice)
        helped = ([row["partial_or_better"] for row in own.where(helper=helper).rows] for helper in helpers)
        return [
            dice_text(report, dice),
            _shares(report, own.rows[0]["alone"]),
            *(_shares(report, *both) for both in helped),
        ]

    header = [words("column.dice"), words("column.alone"), *(dice_text(report, helper) for helper in helpers)]
    text = words("sheet.help_text", goal=f"{rules_of(report).bands[0]}+")
    return sheet_table(words, "help", header, list(map(line, assist.values("dice"))), 1, text)


def _contests(report: Report) -> list[Block]:
    words = report.words
    own = middle_pairs(report)
    foes = list(dict.fromkeys([own[0], own[len(own) // 2], own[-1]]))
    contests = report.table("herz contest", dice=shown_pairs(report), against=foes)

    def chances(row: Row) -> str:
        return _shares(report, row["win"], row["both_suffer"])

    rows = [
        [dice_text(report, dice), *map(chances, contests.where(dice=dice).rows)] for dice in contests.values("dice")
    ]
    header = [words("column.dice"), *(dice_text(report, foe) for foe in foes)]
    return sheet_table(words, "contest", header, rows, 1, words("sheet.contest_text", gap=rules_of(report).close_gap))


def _spending(report: Report) -> Iterator[Block]:
    """One reroll and one strength, each paid for at whatever it costs."""
    words = report.words
    rules = rules_of(report)
    pairs = shown_pairs(report)
    survey = report.survey
    rerolls = paid_rerolls(report, dice=pairs)
    paid = survey.under(Change("herz", "strength_cost", "1")) if rules.strength_cost > 1 else survey
    uses = paid.rows(paid.table("herz strength"), {"dice": pairs})
    strong = {(row["dice"], row["goal"]): row["reach_goal"] for row in uses if row["spend"] == "strength"}
    plain, again = (
        {(row["dice"], row["goal"]): row for row in rerolls.where(herz=herz).rows} for herz in (0, rules.reroll_cost)
    )

    def chances(case: tuple[str, int]) -> str:
        mark = "" if is_worth_the_risk(again[case]) else "*"
        figures = (plain[case]["reach_goal"], again[case]["reach_goal"], strong[case])
        none, rerolled, strengthened = (_shares(report, chance) for chance in figures)
        return f"{none} / {rerolled}{mark} / {strengthened}"

    rows = [[dice_text(report, dice), *(chances((dice, goal)) for goal in rules.bands)] for dice in pairs]
    header = [words("column.dice"), *(rerolls.say("goal", goal) for goal in rules.bands)]
    text = words("sheet.spend_text", reroll=rules.reroll_cost, strength=rules.strength_cost)
    yield from sheet_table(words, "spend", header, rows, 1, text)
    leads = {case: strong[case] - row["reach_goal"] for case, row in again.items()}
    risk = words("sheet.all_worth" if all(map(is_worth_the_risk, again.values())) else "sheet.risky")
    yield Items([("", _better_use(report, leads)), ("", risk)])


def _better_use(report: Report, leads: dict[tuple[str, int], float]) -> str:
    """``leads`` holds how far a strength is ahead of a reroll, by dice and goal."""
    words = report.words
    cases = {
        use: [
            words("sheet.case", dice=dice_text(report, dice), goal=goal)
            for (dice, goal), lead in leads.items()
            if sign * lead > NOISE
        ]
        for use, sign in (("strength", 1), ("reroll", -1))
    }
    rarer = min(cases, key=lambda use: len(cases[use]))
    return (
        words(f"sheet.{rarer}_only", cases=words.join(cases[rarer])) if cases[rarer] else words(f"sheet.{rarer}_never")
    )
