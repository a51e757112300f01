"""The explorer's figures: every case that its menus offer, worked out and formatted here."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from probkit.games.herz.rules import ATTRIBUTE_DICE, BANDS, CONDITION, die_name
from probkit.report.document import Explorer
from probkit.report.grids import cell
from probkit.report.material import TYPICAL_BONUS, Found, Material
from probkit.study.tables import Row
from probkit.tables.phrases import key_text

Data = dict[str, Any]
_NOBODY = "none"


def explorer(material: Material) -> Explorer:
    games = [{"qin": _qin, "herz": _herz}[game](material) for game in material.survey.games]
    return Explorer(material.words("explorer.title"), games)


def _control(name: str, label: str, options: Mapping[Any, str], default: object) -> Data:
    choices = [(str(value), text) for value, text in options.items()]
    return {"name": name, "label": label, "options": choices, "default": str(default)}


def _panel(name: str, found: Found, controls: Sequence[Data], columns: Sequence[str], rows: Callable[..., Row]) -> Data:
    """``rows`` gives the row for one value of each control."""
    cases = itertools.product(*([value for value, _ in control["options"]] for control in controls))
    about, words = found.about, found.words

    def figures(row: Row) -> list[tuple[float, str]]:
        shares = (round(100 * row[column], 1) if about.kinds[column] == "chance" else 0 for column in columns)
        return list(zip(shares, (cell(about, row, column, words) for column in columns), strict=True))

    return {
        "name": name,
        "title": words(f"explorer.{name}"),
        "controls": [control["name"] for control in controls],
        "default": "|".join(control["default"] for control in controls),
        "columns": [(column, about.label(column, words)) for column in columns],
        "rows": {"|".join(case): figures(rows(*case)) for case in cases},
    }


def _index(found: Found) -> dict[tuple[str, ...], Row]:
    return {tuple(str(row[key]) for key in found.about.keys): row for row in found.rows}


def _qin(material: Material) -> Data:
    words, named = material.words, [st for _, st in material.survey.study.qin.rules.ladder]
    odds = material("qin odds", st=sorted({*named, *range(named[0], min(named[-1], named[0] + 30))}))
    controls = [
        _control("bonus", words("column.bonus"), {row["bonus"]: str(row["bonus"]) for row in odds.rows}, TYPICAL_BONUS),
        _control(
            "st",
            words("column.st"),
            {row["st"]: f"{row['st']} {row['difficulty']}" for row in odds.rows},
            material.typical_st,
        ),
    ]
    rows = _index(odds)
    columns = ("success", "balance", "critical_failure", "mean_margin")
    return {
        "title": words("report.qin"),
        "controls": controls,
        "panels": [_panel("test", odds, controls, columns, lambda *key: rows[key])],
    }


def _herz(material: Material) -> Data:
    words, rules, about = material.words, material.survey.study.herz.rules, material("herz odds").about

    def menu(dice: Sequence[int]) -> dict[str, str]:
        names = {die_name(sides): key_text(about, "dice", die_name(sides), words) for sides in dice}
        return names | {die_name(CONDITION): words("explorer.condition")}

    attributes, emotions = menu(ATTRIBUTE_DICE), menu(sorted(set(rules.emotion_dice)))
    pairs = [f"{one}/{two}" for one in attributes for two in emotions]
    odds, assist, reroll, contest = (
        material(f"herz {name}", dice=pairs) for name in ("odds", "assist", "reroll", "contest")
    )
    alone, helped, rerolled, opposed = map(_index, (odds, assist, reroll, contest))

    def choices(found: Found, key: str, default: object, more: Mapping[str, str] = {}) -> Data:
        options = {row[key]: key_text(about, key, row[key], words) for row in found.rows}
        return _control(key, words(f"column.{key}"), {**more, **options}, default)

    attribute, emotion = material.typical_dice.split("/")
    dice = [
        _control("attribute", words("explorer.attribute"), attributes, attribute),
        _control("emotion", words("explorer.emotion"), emotions, emotion),
    ]
    help = [
        choices(assist, "helper", _NOBODY, {_NOBODY: words("explorer.nobody")}),
        choices(assist, "help", "accepted"),
    ]
    herz = [choices(reroll, "herz", 1), choices(reroll, "goal", rules.bands[1])]
    against = [choices(contest, "against", material.typical_dice)]

    def check(one: str, two: str, helper: str, how: str) -> Row:
        return alone[f"{one}/{two}",] if helper == _NOBODY else helped[f"{one}/{two}", helper, how]

    panels = [
        _panel("check", odds, dice + help, (*BANDS, "partial_or_better"), check),
        _panel(
            "rerolls",
            reroll,
            dice + herz,
            (*BANDS, "reach_goal"),
            lambda one, two, *rest: rerolled[f"{one}/{two}", *rest],
        ),
        _panel(
            "contest",
            contest,
            dice + against,
            list(contest.about.kinds),
            lambda one, two, foe: opposed[f"{one}/{two}", foe],
        ),
    ]
    return {"title": words("report.herz"), "controls": [*dice, *help, *herz, *against], "panels": panels}
