"""The dice that the report and the sheet take as examples: those of the study's characters, if it has any."""

from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, HERZ_LIMIT, Die, Hurt, Pair, Rules, die_name
from probkit.report.study_tables import Found, Material

_USUAL_ATTRIBUTE = 8
_MOST_SHOWN = 5  # attribute dice


def rules_of(material: Material) -> Rules:
    rules: Rules = material.survey.study.herz.rules
    return rules


def middle_emotion(material: Material) -> int:
    """The die of the base emotion's neighbours."""
    return rules_of(material).emotion_dice[1]


def usual_dice(material: Material) -> str:
    return str(Pair(_USUAL_ATTRIBUTE, middle_emotion(material)))


def example_dice(material: Material) -> str:
    """The first character's Body, with the middle emotion die."""
    characters = material.survey.study.herz.characters
    return str(Pair(characters[0].body, middle_emotion(material))) if characters else usual_dice(material)


def example_text(material: Material) -> str:
    """As in "Fighter (d10/d6)"."""
    characters, dice = material.survey.study.herz.characters, dice_text(material, example_dice(material))
    return material.words("report.roller", who=characters[0].name, dice=dice) if characters else dice


def dice_text(material: Material, dice: str | Die) -> str:
    """A pair or a single die, in the reader's language."""
    name = dice if isinstance(dice, str) else die_name(dice.sides if isinstance(dice, Hurt) else dice)
    text = name.replace("d", material.words("format.die"))
    return material.words("report.hurt_die", die=text) if isinstance(dice, Hurt) else text


def attribute_dice(material: Material) -> list[int]:
    """The characters' attribute dice. Without characters, or with many different dice, the usual ones."""
    own = {sides for who in material.survey.study.herz.characters for sides in who.attributes.values()}
    return sorted(own) if 0 < len(own) <= _MOST_SHOWN else list(ATTRIBUTE_DICE)


def middle_pairs(material: Material) -> list[str]:
    return [str(Pair(sides, middle_emotion(material))) for sides in attribute_dice(material)]


def shown_pairs(material: Material) -> list[str]:
    """Each attribute die with the middle emotion die, between the weakest pair and the strongest."""
    attributes, emotions = attribute_dice(material), rules_of(material).emotion_dice
    weakest, strongest = Pair(attributes[0], min(emotions)), Pair(attributes[-1], max(emotions))
    return list(dict.fromkeys([str(weakest), *middle_pairs(material), str(strongest)]))


def paid_rerolls(material: Material, **options: object) -> Found:
    """With the Herz for none, one, two and three rerolls."""
    cost = rules_of(material).reroll_cost
    herz = {} if cost == 1 else {"herz": range(0, min(3 * cost, HERZ_LIMIT.most) + 1, cost)}
    return material("herz reroll", **herz, **options)
