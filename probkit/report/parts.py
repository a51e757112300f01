"""The parts that each game gives to the report and the sheet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from probkit.report import defaults, explorer
from probkit.report.document import Block
from probkit.report.study_tables import Material
from probkit.study.games import Declaration
from probkit.study.tables import Options


@dataclass(frozen=True)
class ReportParts:
    """By default, each part follows from the game's tables."""

    chapter: Callable[[Material, Declaration], Iterable[Block]] = defaults.chapter
    strengths: Callable[[Material, Declaration], Iterable[str]] = defaults.strengths
    checked: Callable[[Material, Declaration], tuple[str, Sequence[str], Options] | None] = defaults.checked
    menus: Callable[[Material, Declaration], explorer.Data] = explorer.menus
    sheet: Callable[[Material, Declaration], Iterable[Block]] = defaults.sheet


def parts_of(game: Declaration) -> ReportParts:
    return game.report() if game.report else ReportParts()
