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
from probkit.games.herz.rules.state import Ahead, Sheet
from probkit.report.document import Beside, Block, Items
from probkit.report.gm_sheets import part
from probkit.report.study_tables import Material
from probkit.study.games import Declaration
from probkit.study.tables import Row

_REACHED = ("partial_or_better", "success_or_better", "outstanding")
_MOST_HERZ = 4  # amounts in hand, in the table of the risk of avoiding


def sheet(material: Material, game: Declaration) -> Iterator[Block]:
    yield from _characters(material)
    yield from _checks(material)
    yield Beside(_wheel(material), _avoiding(material))
    yield Beside(_help(material), _contests(material))
    yield from _spending(material)


def _shares(material: Material, *chances: float) -> str:
    return " / ".join(material.words.share(chance, 0) for chance in chances)


def _reached(material: Material, pairs: Sequence[Pair]) -> dict[Pair, str]:
    pairs = list(dict.fromkeys(pairs))
    rows = material("herz odds", dice=pairs).rows
    return {pair: _shares(material, *(row[goal] for goal in _REACHED)) for pair, row in zip(pairs, rows, strict=True)}


def _goals(material: Material) -> str:
    return " / ".join(f"{goal}+" for goal in rules_of(material).bands)


def _characters(material: Material) -> list[Block]:
    words, rules, characters = material.words, rules_of(material), material.survey.study.herz.characters
    if not characters:
        return []
    pairs = [Pair(one, two) for who in characters for one in who.attributes.values() for two in rules.emotion_dice]
    reached, rows = _reached(material, pairs), []
    for seat, who in enumerate(characters):
        player = Player(who, EMOTIONS[0], rules, Sheet(seat, Ahead()))
        for name, sides in who.attributes.items():
            first = [who.name, str(who.herz)] if name == "body" else ["", ""]
            out_at = str(player.can_bear(player.trait(name).kind) + 1) if name in ("body", "psyche") else ""
            trait = f"{words.term('trait', name)} {dice_text(material, sides)}"
            rows.append([*first, trait, out_at, *(reached[Pair(sides, emotion)] for emotion in rules.emotion_dice)])
    emotions = zip(("base", "neighbour", "other"), rules.emotion_dice, strict=True)
    header = [words("column.character"), words("column.herz"), words("sheet.attribute"), words("sheet.out_at")]
    header += [words(f"sheet.{which}", die=dice_text(material, sides)) for which, sides in emotions]
    return part(words, "party", header, rows, 4, words("sheet.party_text", goals=_goals(material)))


def _checks(material: Material) -> list[Block]:
    """As the rules are written, a condition is the same on any die, and so needs one row and one column."""
    words, by_die = material.words, material.is_changed("herz", "hurt_roll")

    def named(dice: Sequence[int]) -> dict[Die, str]:
        hurt: dict[Die, str] = {Hurt(sides): dice_text(material, Hurt(sides)) for sides in dice}
        names: dict[Die, str] = {sides: dice_text(material, sides) for sides in dice}
        return {**names, **hurt} if by_die else {**names, Hurt(dice[0]): words("sheet.hurt")}

    attributes = named(sorted({*ATTRIBUTE_DICE, *attribute_dice(material)}))
    emotions = named(sorted(set(rules_of(material).emotion_dice), reverse=True))
    reached = _reached(material, [Pair(one, two) for one in attributes for two in emotions])
    rows = [[name, *(reached[Pair(one, two)] for two in emotions)] for one, name in attributes.items()]
    header = [words("sheet.attribute"), *emotions.values()]
    return part(words, "check", header, rows, 1, words("sheet.check_text", goals=_goals(material)))


def _wheel(material: Material) -> list[Block]:
    words, rules = material.words, rules_of(material)
    base, near, far = (dice_text(material, sides) for sides in rules.emotion_dice)
    distinct = rules.replace(emotion_dice=(4, 3, 2))  # so that the die tells a neighbour from the rest

    def neighbours(emotion: str) -> str:
        names = (words.term("trait", other) for other in EMOTIONS if emotion_die(other, emotion, distinct) == 3)
        return words("format.comma").join(names)

    rows = [[words.term("trait", one), neighbours(one), words.term("trait", other)] for one, other in rules.opposites]
    header = [words("sheet.base", die=base), words("sheet.neighbour", die=near), words("sheet.opposite")]
    return part(words, "wheel", header, rows, 3, words("sheet.wheel_text", die=far, capacity=rules.stress_capacity))


def _avoiding(material: Material) -> list[Block]:
    words, rules = material.words, rules_of(material)
    avoid = material("herz avoid", dice=shown_pairs(material))
    marks = {**material("herz odds").about.marks, "disaster": words("sheet.double_one")}
    costs = [(marks[band], cost) for band, cost in zip(BANDS, rules.avoid_costs, strict=True) if band in marks]
    listed = words("format.comma").join(words("sheet.cost", result=result, cost=cost) for result, cost in costs)
    held = avoid.values("herz")
    safe = next(herz for herz in held if not any(row["out"] for row in avoid.where(herz=herz).rows))
    held = held[: held.index(safe) + 1][-_MOST_HERZ:]
    rows = [
        [dice_text(material, dice), *(_shares(material, avoid.row(dice=dice, herz=herz)["out"]) for herz in held)]
        for dice in avoid.values("dice")
    ]
    header = [words("column.dice"), *(avoid.say("herz", herz) for herz in held)]
    return part(words, "avoid", header, rows, 1, words("sheet.avoid_text", costs=listed))


def _help(material: Material) -> list[Block]:
    words, assist = material.words, material("herz assist", dice=shown_pairs(material))
    helpers = [helper for helper in assist.values("helper") if helper in ("d4", "d8", "d12")]

    def line(dice: str) -> list[str]:
        own = assist.where(dice=dice)
        helped = ([row["partial_or_better"] for row in own.where(helper=helper).rows] for helper in helpers)
        return [
            dice_text(material, dice),
            _shares(material, own.rows[0]["alone"]),
            *(_shares(material, *both) for both in helped),
        ]

    header = [words("column.dice"), words("column.alone"), *(dice_text(material, helper) for helper in helpers)]
    text = words("sheet.help_text", goal=f"{rules_of(material).bands[0]}+")
    return part(words, "help", header, list(map(line, assist.values("dice"))), 1, text)


def _contests(material: Material) -> list[Block]:
    words, own = material.words, middle_pairs(material)
    foes = list(dict.fromkeys([own[0], own[len(own) // 2], own[-1]]))
    contests = material("herz contest", dice=shown_pairs(material), against=foes)

    def chances(row: Row) -> str:
        return _shares(material, row["win"], row["both_suffer"])

    rows = [
        [dice_text(material, dice), *map(chances, contests.where(dice=dice).rows)] for dice in contests.values("dice")
    ]
    header = [words("column.dice"), *(dice_text(material, foe) for foe in foes)]
    return part(words, "contest", header, rows, 1, words("sheet.contest_text", gap=rules_of(material).close_gap))


def _spending(material: Material) -> Iterator[Block]:
    """One reroll and one strength, each paid for at whatever it costs."""
    words, rules, pairs, survey = material.words, rules_of(material), shown_pairs(material), material.survey
    rerolls = paid_rerolls(material, dice=pairs)
    paid = survey.under(Change("herz", "strength_cost", "1")) if rules.strength_cost > 1 else survey
    uses = paid.rows(paid.table("herz strength"), None, {"dice": pairs})
    strong = {(row["dice"], row["goal"]): row["reach_goal"] for row in uses if row["spend"] == "strength"}
    plain, again = (
        {(row["dice"], row["goal"]): row for row in rerolls.where(herz=herz).rows} for herz in (0, rules.reroll_cost)
    )

    def chances(case: tuple[str, int]) -> str:
        mark = "" if is_worth_the_risk(again[case]) else "*"
        figures = (plain[case]["reach_goal"], again[case]["reach_goal"], strong[case])
        none, rerolled, strengthened = (_shares(material, chance) for chance in figures)
        return f"{none} / {rerolled}{mark} / {strengthened}"

    rows = [[dice_text(material, dice), *(chances((dice, goal)) for goal in rules.bands)] for dice in pairs]
    header = [words("column.dice"), *(rerolls.say("goal", goal) for goal in rules.bands)]
    text = words("sheet.spend_text", reroll=rules.reroll_cost, strength=rules.strength_cost)
    yield from part(words, "spend", header, rows, 1, text)
    leads = {case: strong[case] - row["reach_goal"] for case, row in again.items()}
    risk = words("sheet.all_worth" if all(map(is_worth_the_risk, again.values())) else "sheet.risky")
    yield Items([("", _better_use(material, leads)), ("", risk)])


def _better_use(material: Material, leads: dict[tuple[str, int], float]) -> str:
    """``leads`` holds how far a strength is ahead of a reroll, by dice and goal."""
    words = material.words
    cases = {
        use: [
            words("sheet.case", dice=dice_text(material, dice), goal=goal)
            for (dice, goal), lead in leads.items()
            if sign * lead > NOISE
        ]
        for use, sign in (("strength", 1), ("reroll", -1))
    }
    rarer = min(cases, key=lambda use: len(cases[use]))
    return (
        words(f"sheet.{rarer}_only", cases=words.join(cases[rarer])) if cases[rarer] else words(f"sheet.{rarer}_never")
    )
