"""The parts that each game gives to the report and the sheet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from probkit.report import defaults, explorer
from probkit.report.building import Report
from probkit.report.document import Block, ExplorerGame
from probkit.study.games import Declaration


@dataclass(frozen=True)
class ReportParts:
    """By default, each part follows from the game's tables."""

    chapter: Callable[[Report, Declaration], Iterable[Block]] = defaults.chapter
    what_works: Callable[[Report, Declaration], Iterable[str]] = defaults.what_works
    simulation_check: Callable[[Report, Declaration], defaults.Check | None] = defaults.simulation_check
    menus: Callable[[Report, Declaration], ExplorerGame] = explorer.menus
    sheet: Callable[[Report, Declaration], Iterable[Block]] = defaults.sheet


def parts_of(game: Declaration) -> ReportParts:
    return game.report() if game.report else ReportParts()
