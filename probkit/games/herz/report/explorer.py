"""Herz's menus in the report's explorer."""

from collections.abc import Mapping, Sequence

from probkit.games.herz.report.examples import dice_text, usual_dice
from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, BANDS, CONDITION, Hurt, die_name
from probkit.report.explorer import Data, control, index, panel
from probkit.report.study_tables import Found, Material
from probkit.study.games import Declaration
from probkit.study.tables import Row
from probkit.tables.phrases import key_text

_NOBODY = "none"


def menus(material: Material, game: Declaration) -> Data:
    words, rules, about = material.words, material.survey.study.herz.rules, material("herz odds").about

    def menu(dice: Sequence[int]) -> dict[str, str]:
        names = {die_name(sides): dice_text(material, sides) for sides in dice}
        if material.is_changed("herz", "hurt_roll"):
            return names | {die_name(Hurt(sides)): dice_text(material, Hurt(sides)) for sides in dice}
        return names | {die_name(CONDITION): words("explorer.condition")}

    attributes, emotions = menu(ATTRIBUTE_DICE), menu(sorted(set(rules.emotion_dice)))
    pairs = [f"{one}/{two}" for one in attributes for two in emotions]
    odds, assist, reroll, contest = (
        material(f"herz {name}", dice=pairs) for name in ("odds", "assist", "reroll", "contest")
    )
    alone, helped, rerolled, opposed = map(index, (odds, assist, reroll, contest))

    def choices(found: Found, key: str, default: object, more: Mapping[str, str] = {}) -> Data:
        options = {row[key]: key_text(about, key, row[key], words) for row in found.rows}
        return control(key, words(f"column.{key}"), {**more, **options}, default)

    attribute, emotion = usual_dice(material).split("/")
    dice = [
        control("attribute", words("explorer.attribute"), attributes, attribute),
        control("emotion", words("explorer.emotion"), emotions, emotion),
    ]
    help = [
        choices(assist, "helper", _NOBODY, {_NOBODY: words("explorer.nobody")}),
        choices(assist, "help", "accepted"),
    ]
    herz = [choices(reroll, "herz", 1), choices(reroll, "goal", rules.bands[1])]
    against = [choices(contest, "against", usual_dice(material))]

    def check(one: str, two: str, helper: str, how: str) -> Row:
        return alone[f"{one}/{two}",] if helper == _NOBODY else helped[f"{one}/{two}", helper, how]

    panels = [
        panel("check", odds, dice + help, (*BANDS, "partial_or_better", "success_or_better"), check),
        panel(
            "rerolls",
            reroll,
            dice + herz,
            (*BANDS, "reach_goal"),
            lambda one, two, *rest: rerolled[f"{one}/{two}", *rest],
        ),
        panel(
            "contest",
            contest,
            dice + against,
            list(contest.about.kinds),
            lambda one, two, foe: opposed[f"{one}/{two}", foe],
        ),
    ]
    return {"title": words("report.herz"), "controls": [*dice, *help, *herz, *against], "panels": panels}
