"""Dice odds and game balance for tabletop designers.

Names are imported on first use, so ``import probkit`` and ``probkit --help`` stay fast.
"""

import importlib
from typing import TYPE_CHECKING

from probkit.base import VERSION as __version__
from probkit.base import registry as _registry
from probkit.games import REGISTRY as _GAMES

_registry.register(_GAMES)

if TYPE_CHECKING:
    from probkit import herz, qin
    from probkit.balance.comparing import compare
    from probkit.balance.findings import findings
    from probkit.balance.levers import levers
    from probkit.balance.playtests import playtest
    from probkit.balance.rulings import rules_in_force, rulings
    from probkit.balance.solving import solve
    from probkit.balance.targets import targets
    from probkit.balance.tuning import tune
    from probkit.base.errors import InputError, LimitError, ProbkitWarning
    from probkit.charts import plot
    from probkit.engine.processes.process import Process
    from probkit.engine.results.arithmetic import highest, lowest
    from probkit.engine.results.distribution import Distribution, Sample
    from probkit.engine.results.estimates import Estimate
    from probkit.engine.rolls.dice import Dice
    from probkit.engine.rolls.pools import Pool
    from probkit.engine.rolls.roll import Joint, Roll
    from probkit.notation import d, pool
    from probkit.report.balance import write_report, write_sheet
    from probkit.report.exports import write_table
    from probkit.report.own import Section, write_document
    from probkit.study.model import Study, Target
    from probkit.tables.anydice import anydice
    from probkit.tables.asking import dice, table
    from probkit.tables.declaring import declare_columns
    from probkit.tables.game import Game
    from probkit.tables.importing import import_roster
    from probkit.tables.studies import load_study
    from probkit.tables.sweeps import sweep
else:
    _HOMES = {
        "tables.anydice": "anydice",
        "tables.asking": "dice table",
        "balance.comparing": "compare",
        "balance.findings": "findings",
        "balance.rulings": "rules_in_force rulings",
        "balance.levers": "levers",
        "balance.playtests": "playtest",
        "balance.solving": "solve",
        "tables.declaring": "declare_columns",
        "tables.game": "Game",
        "tables.importing": "import_roster",
        "tables.studies": "load_study",
        "tables.sweeps": "sweep",
        "balance.targets": "targets",
        "balance.tuning": "tune",
        "base.errors": "InputError LimitError ProbkitWarning",
        "charts": "plot",
        "engine.results.arithmetic": "highest lowest",
        "engine.rolls.dice": "Dice",
        "engine.rolls.pools": "Pool",
        "engine.results.estimates": "Estimate",
        "engine.processes.process": "Process",
        "engine.results.distribution": "Distribution Sample",
        "engine.rolls.roll": "Joint Roll",
        "notation": "d pool",
        "report.balance": "write_report write_sheet",
        "report.exports": "write_table",
        "report.own": "Section write_document",
        "study.model": "Study Target",
    }

    def __getattr__(name: str) -> object:
        if name in _registry.built_in_names():
            return importlib.import_module(f"probkit.{name}")
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"probkit.{home}"), name)
        raise AttributeError(f"module 'probkit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Dice",
    "Distribution",
    "Estimate",
    "Game",
    "InputError",
    "Joint",
    "LimitError",
    "Pool",
    "ProbkitWarning",
    "Process",
    "Roll",
    "Sample",
    "Section",
    "Study",
    "Target",
    "__version__",
    "anydice",
    "compare",
    "d",
    "declare_columns",
    "dice",
    "findings",
    "herz",
    "highest",
    "import_roster",
    "levers",
    "load_study",
    "lowest",
    "playtest",
    "plot",
    "pool",
    "qin",
    "rules_in_force",
    "rulings",
    "solve",
    "sweep",
    "table",
    "targets",
    "tune",
    "write_document",
    "write_report",
    "write_sheet",
    "write_table",
]
