"""The tests that the report and the sheet take as examples: those of the study's characters, if it has any."""

from typing import NamedTuple

from probkit.base.readers import fold
from probkit.games.qin.records import Character, Game, Step
from probkit.report.building import Report, ReportTable
from probkit.report.grids import Grid

USUAL_BONUS = 4
MOST_ACROSS = 9  # difficulties in a table's header


class Example(NamedTuple):
    bonus: int
    text: str  # as in "Scout (bonus 4)"


def usual_st(report: Report) -> int:
    """The third rung of the ladder, which is Average as written."""
    ladder = report.study.qin.rules.ladder
    return int(ladder[min(2, len(ladder) - 1)][1])


def tests_of(who: Character, game: Game) -> list[Step]:
    """Each of the character's skills with the Aspects that the chains pair it with, or else with the best Aspect.
    Then each Aspect alone.
    """
    steps = [step for chain in game.chains for step in chain.steps if step.skill]
    best = [max(who.aspects, key=lambda aspect: aspect[1])[0]] if who.aspects else []
    tests: list[tuple[str | None, str | None]] = []
    for skill, _ in who.skills:
        paired = [step.aspect for step in steps if fold(step.skill) == fold(skill)]
        tests += [(aspect, skill) for aspect in paired or best]
    tests += [(aspect, None) for aspect, _ in who.aspects]
    return [Step(aspect=aspect, skill=skill, st=0) for aspect, skill in dict.fromkeys(tests)]


def example(report: Report) -> Example:
    """The first character's first test."""
    game = report.study.qin
    words = report.words
    for who in game.characters:
        for test in tests_of(who, game):
            bonus = words("case.bonus", value=who.bonus(test))
            return Example(who.bonus(test), words("report.roller", who=who.name, dice=bonus))
    return Example(USUAL_BONUS, words("case.bonus", value=USUAL_BONUS))


def by_ladder(odds: ReportTable, column: str) -> Grid:
    """The ladder runs across the page, unless it is too long for that."""
    rungs = odds.where(bonus=odds.rows[0]["bonus"]).rows
    if len(rungs) <= MOST_ACROSS:
        return odds.wide(column, "st")
    grid = odds.wide(column, "bonus")
    rows = [[odds.case(rung, "st"), *row[1:]] for rung, row in zip(rungs, grid.rows, strict=True)]
    return Grid([name.replace(" ", "\n") for name in grid.header], rows, [False, *grid.numeric[1:]])
