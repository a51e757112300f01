"""Qin's sheet for the game master."""

from collections.abc import Iterator

from probkit.balance.detectors import NOISE
from probkit.games.qin.examples import MOST_ACROSS, by_ladder, tests_of
from probkit.games.qin.rolls import values
from probkit.report.building import Report
from probkit.report.document import Block, Heading, TableBlock, Text
from probkit.report.gm_sheets import sheet_table
from probkit.study.games import Declaration

_AIMS = (0.9, 0.75, 0.5, 0.25)


def sheet(report: Report, game: Declaration) -> Iterator[Block]:
    odds = report.table("qin odds")
    words = report.words
    rules = report.study.qin.rules
    yield from _characters(report)
    yield Heading(words("sheet.difficulty"), 3)
    yield TableBlock(by_ladder(odds, "success"))
    specials = {"balance": odds.percent("balance"), "critical": odds.percent("critical_failure")}
    yield Text(words("sheet.specials", **specials, loss=rules.critical_chi_loss))
    yield from _thresholds_to_call(report)


def _characters(report: Report) -> list[Block]:
    words = report.words
    game = report.study.qin
    tests = [(who, test) for who in game.characters for test in tests_of(who, game)]
    if not tests:
        return []
    rungs = [st for _, st in game.rules.ladder] if len(game.rules.ladder) <= MOST_ACROSS else []
    odds = report.table("qin odds", bonus=sorted({who.bonus(test) for who, test in tests}))
    rows = []
    for who, test in tests:
        traits = " + ".join(filter(None, [words(f"sheet.{test.aspect}"), test.skill]))
        chances = (odds.percent("success", bonus=who.bonus(test), st=st) for st in rungs)
        rows.append([who.name, traits, str(who.bonus(test)), *chances])
    header = [words("column.character"), words("sheet.test"), words("column.bonus"), *(f"ST {st}" for st in rungs)]
    return sheet_table(words, "characters", header, rows, 2, words("sheet.characters_text"))


def _thresholds_to_call(report: Report) -> list[Block]:
    """A test depends on bonus and ST only through their difference, so the chances with no bonus say it all."""
    words = report.words
    added = values(report.study.qin.rules)
    spread = report.table("qin odds", bonus=0, st=range(added.start - 1, added.stop + 1)).rows
    reach = [max((row["st"] for row in spread if row["success"] >= aim - NOISE), default=None) for aim in _AIMS]
    rows = [
        [str(bonus), *("–" if st is None else "∞" if st == added.stop else f"ST {bonus + st}" for st in reach)]
        for bonus in report.table("qin odds").values("bonus")
    ]
    header = [words("column.bonus"), *(words.percent(aim, 0) for aim in _AIMS)]
    return sheet_table(words, "pick", header, rows, 0, words("sheet.pick_text"))
