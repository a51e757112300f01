"""Qin's sheet for the game master."""

from collections.abc import Iterator

from probkit.balance.detectors import NOISE
from probkit.games.qin.examples import MOST_ACROSS, by_ladder, tests_of
from probkit.games.qin.rolls import values
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.gm_sheets import part
from probkit.report.study_tables import Material
from probkit.study.games import Declaration

_AIMS = (0.9, 0.75, 0.5, 0.25)


def sheet(material: Material, game: Declaration) -> Iterator[Block]:
    odds, words, rules = material("qin odds"), material.words, material.survey.study.qin.rules
    yield from _characters(material)
    yield Heading(words("sheet.difficulty"), 3)
    yield Tabulation(by_ladder(odds, "success"))
    specials = {"balance": odds.percent("balance"), "critical": odds.percent("critical_failure")}
    yield Text(words("sheet.specials", **specials, loss=rules.critical_chi_loss))
    yield from _thresholds_to_call(material)


def _characters(material: Material) -> list[Block]:
    words, game = material.words, material.survey.study.qin
    tests = [(who, test) for who in game.characters for test in tests_of(who, game)]
    if not tests:
        return []
    rungs = [st for _, st in game.rules.ladder] if len(game.rules.ladder) <= MOST_ACROSS else []
    odds, rows = material("qin odds", bonus=sorted({who.bonus(test) for who, test in tests})), []
    for who, test in tests:
        traits = " + ".join(filter(None, [words(f"sheet.{test.aspect}"), test.skill]))
        chances = (odds.percent("success", bonus=who.bonus(test), st=st) for st in rungs)
        rows.append([who.name, traits, str(who.bonus(test)), *chances])
    header = [words("column.character"), words("sheet.test"), words("column.bonus"), *(f"ST {st}" for st in rungs)]
    return part(words, "characters", header, rows, 2, words("sheet.characters_text"))


def _thresholds_to_call(material: Material) -> list[Block]:
    """A test depends on bonus and ST only through their difference, so the chances with no bonus say it all."""
    words, added = material.words, values(material.survey.study.qin.rules)
    spread = material("qin odds", bonus=0, st=range(added.start - 1, added.stop + 1)).rows
    reach = [max((row["st"] for row in spread if row["success"] >= aim - NOISE), default=None) for aim in _AIMS]
    rows = [
        [str(bonus), *("–" if st is None else "∞" if st == added.stop else f"ST {bonus + st}" for st in reach)]
        for bonus in material("qin odds").values("bonus")
    ]
    header = [words("column.bonus"), *(words.percent(aim, 0) for aim in _AIMS)]
    return part(words, "pick", header, rows, 0, words("sheet.pick_text"))
