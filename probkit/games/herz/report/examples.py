"""The dice that the report and the sheet take as examples: those of the study's characters, if it has any."""

from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, HERZ_LIMIT, Die, Hurt, Pair, Rules, die_name
from probkit.report.building import Report, ReportTable

_USUAL_ATTRIBUTE = 8
_MOST_SHOWN = 5  # attribute dice


def rules_of(report: Report) -> Rules:
    rules: Rules = report.study.herz.rules
    return rules


def middle_emotion(report: Report) -> int:
    """The die of the base emotion's neighbours."""
    return rules_of(report).emotion_dice[1]


def usual_dice(report: Report) -> str:
    return str(Pair(_USUAL_ATTRIBUTE, middle_emotion(report)))


def example_dice(report: Report) -> str:
    """The first character's Body, with the middle emotion die."""
    characters = report.study.herz.characters
    return str(Pair(characters[0].body, middle_emotion(report))) if characters else usual_dice(report)


def example_text(report: Report) -> str:
    """As in "Fighter (d10/d6)"."""
    characters = report.study.herz.characters
    dice = dice_text(report, example_dice(report))
    return report.words("report.roller", who=characters[0].name, dice=dice) if characters else dice


def dice_text(report: Report, dice: str | Die) -> str:
    """A pair or a single die, in the reader's language."""
    name = dice if isinstance(dice, str) else die_name(dice.sides if isinstance(dice, Hurt) else dice)
    text = name.replace("d", report.words("format.die"))
    return report.words("report.hurt_die", die=text) if isinstance(dice, Hurt) else text


def attribute_dice(report: Report) -> list[int]:
    """The characters' attribute dice. Without characters, or with many different dice, the usual ones."""
    own = {sides for who in report.study.herz.characters for sides in who.attributes.values()}
    return sorted(own) if 0 < len(own) <= _MOST_SHOWN else list(ATTRIBUTE_DICE)


def middle_pairs(report: Report) -> list[str]:
    return [str(Pair(sides, middle_emotion(report))) for sides in attribute_dice(report)]


def shown_pairs(report: Report) -> list[str]:
    """Each attribute die with the middle emotion die, between the weakest pair and the strongest."""
    attributes = attribute_dice(report)
    emotions = rules_of(report).emotion_dice
    weakest = Pair(attributes[0], min(emotions))
    strongest = Pair(attributes[-1], max(emotions))
    return list(dict.fromkeys([str(weakest), *middle_pairs(report), str(strongest)]))


def paid_rerolls(report: Report, **options: object) -> ReportTable:
    """With the Herz for none, one, two and three rerolls."""
    cost = rules_of(report).reroll_cost
    herz = {} if cost == 1 else {"herz": range(0, min(3 * cost, HERZ_LIMIT.most) + 1, cost)}
    return report.table("herz reroll", **herz, **options)
