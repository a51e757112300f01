"""Herz's menus in the report's explorer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from probkit.games.herz.report.examples import dice_text, rules_of, usual_dice
from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, BANDS, CONDITION, Hurt, die_name
from probkit.report.building import Report, ReportTable
from probkit.report.document import ExplorerGame, Menu
from probkit.report.explorer import menu, options_of, panel, row_finder
from probkit.study.games import Declaration
from probkit.study.tables import Row

_NOBODY = "none"


def menus(report: Report, game: Declaration) -> ExplorerGame:
    words = report.words
    rules = rules_of(report)
    attributes = _dice_options(report, ATTRIBUTE_DICE)
    emotions = _dice_options(report, sorted(set(rules.emotion_dice)))
    pairs = [f"{one}/{two}" for one in attributes for two in emotions]
    odds = report.table("herz odds", dice=pairs)
    assist = report.table("herz assist", dice=pairs)
    reroll = report.table("herz reroll", dice=pairs)
    reroll = replace(reroll, about=replace(reroll.about, ranked=BANDS))  # for the colours that the check has
    contest = report.table("herz contest", dice=pairs)

    usual_attribute, usual_emotion = usual_dice(report).split("/")
    dice = [
        menu("attribute", words("explorer.attribute"), attributes, usual_attribute),
        menu("emotion", words("explorer.emotion"), emotions, usual_emotion),
    ]
    helpers = {_NOBODY: words("explorer.nobody"), **options_of(assist, "helper")}
    help = [menu("helper", assist.label("helper"), helpers, _NOBODY), _key_menu(assist, "help", "accepted")]
    herz = [_key_menu(reroll, "herz", 1), _key_menu(reroll, "goal", rules.bands[1])]
    against = [_key_menu(contest, "against", usual_dice(report))]

    alone = _by_two_dice(odds)
    helped = _by_two_dice(assist)

    def check(attribute: str, emotion: str, helper: str, how: str) -> Row:
        return alone(attribute, emotion) if helper == _NOBODY else helped(attribute, emotion, helper, how)

    panels = [
        panel("check", odds, dice + help, (*BANDS, "partial_or_better", "success_or_better"), check),
        panel("rerolls", reroll, dice + herz, (*BANDS, "reach_goal"), _by_two_dice(reroll)),
        panel("contest", contest, dice + against, list(contest.about.kinds), _by_two_dice(contest)),
    ]
    return ExplorerGame(game.title_in(words), [*dice, *help, *herz, *against], panels)


def _dice_options(report: Report, dice: Sequence[int]) -> dict[str, str]:
    names = {die_name(sides): dice_text(report, sides) for sides in dice}
    if report.is_changed("herz", "hurt_roll"):
        return names | {die_name(Hurt(sides)): dice_text(report, Hurt(sides)) for sides in dice}
    return names | {die_name(CONDITION): report.words("explorer.condition")}


def _key_menu(table: ReportTable, key: str, default: object) -> Menu:
    return menu(key, table.label(key), options_of(table, key), default)


def _by_two_dice(table: ReportTable) -> Callable[..., Row]:
    """The table has one key for a pair of dice, and the explorer a menu for each die."""
    row = row_finder(table)
    return lambda attribute, emotion, *others: row(f"{attribute}/{emotion}", *others)
