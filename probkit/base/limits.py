"""What a limit is, and those that several layers share. A test holds the manual's tables of limits to the code."""

from typing import NamedTuple

from probkit.base.errors import LimitError, worded

SIMULATE_IT = worded("simulate it (--simulate 1000000).", in_app="simulate it (type 1000000 under Trials).")


class Limit(NamedTuple):
    most: int
    counts: str

    def check(self, amount: float, advice: str = "") -> None:
        """Refuse an ``amount`` above the limit, naming both."""
        if amount > self.most:
            size = f"{amount:,.0f}" if amount < 1e15 else f"about {amount:.0e}" if amount < 1e300 else "over 1e+300"
            problem = f"too many {self.counts}: {size}, and the limit is {self.most:,}."
            raise LimitError(problem + " " + advice if advice else problem)


CHARACTERS = Limit(10_000, "characters in an expression or formula")
NESTING = Limit(50, "levels of nesting")
DICE = Limit(100_000, "dice in one roll")
FACES = Limit(1_000_000, "faces on one die")
VALUE = Limit(10**15, "points in a result")
REPEATS = Limit(1_000, "rolls on average before a die comes to rest")
GROUP = Limit(12, "different parts in a group that keeps several")
VALUES = Limit(5_000_000, "distinct results")
WORK = Limit(30_000_000_000, "arithmetic steps for an exact answer")
FORMULA_PARTS = Limit(20_000, "parts in a formula, with each call written out")
FORMULA_DEPTH = Limit(120, "levels of calls and brackets, with each call written out")
FORMULA_CASES = Limit(12_000_000, "cases of a formula at one time")
FORMULA_WORK = Limit(600_000_000, "cases of a formula in all")
PASSES = Limit(10_000, "passes of a loop, times those of the loops around it")
CARDS = Limit(500, "cards in one draw")
HOUSE_RULE_POINTS = Limit(1_000_000, "points from a formula that is a house rule")
CASES = Limit(50_000_000, "combinations of dice for an exact rule")
STATES = Limit(2_000_000, "states at one step of a scene or process")
STATE_WORK = Limit(1_000_000_000, "state updates for an exact scene or process")
STATE_MEMORY = Limit(600, "megabytes of tables for a scene or process")
STEPS = Limit(2_000, "steps in a scene, chain or process")
FRACTION_LOOP_WORK = Limit(250_000, "arithmetic steps for fractions in a process that comes back to a state")
SLOW_LOOP_WORK = Limit(2_000_000_000, "arithmetic steps for a loop that takes thousands of rounds to leave")
TURNS = Limit(10_000, "turns in an adventure")
ADVENTURE_WORK = Limit(200_000_000, "state updates for an exact adventure")  # a few seconds, since its states are wide
MEMBERS = Limit(250, "members in an encounter")
TIMES = Limit(1_000, "runs of an action in one turn")
ENCOUNTER_WORK = Limit(100_000_000, "state updates for an exact encounter")  # so that a refusal comes within 3 s
BY_ROUND_WORK = Limit(2_000_000_000, "state updates for an exact encounter by round")  # each round has its own states
HERZ = Limit(50, "Herz")
ROWS = Limit(200_000, "rows in a table")
DATA_ROWS = Limit(10_000, "rows in a data table")
DATA_FIELDS = Limit(500, "fields in a row of data")
CHART_ROWS = Limit(10_000, "rows of a chart")
CHART_SERIES = Limit(400, "lines in a chart, or columns of a heat map")
REPORT_ROWS = Limit(15_000, "rows in the tables of a report")
# Typesetting a row takes about 110 kB, and a scene of one step has a row in three tables.
APPENDIX_ROWS = Limit(4_000, "rows in the tables of a report with an appendix")
TRIALS = Limit(10**12, "trials")
WORKERS = Limit(256, "worker processes")
COMBINATIONS = Limit(100_000, "combinations to search")
SEARCH_SECONDS = Limit(3_600, "seconds of searching, by estimate")
ANYDICE_CHARACTERS = Limit(100_000, "characters in an AnyDice program")
ANYDICE_BYTES = Limit(400_000, "bytes in the file of an AnyDice program")
ANYDICE_NAME = Limit(500, "characters in the name of an output")
ANYDICE_STEPS = Limit(20_000_000, "steps of an AnyDice program")  # a few seconds, and they bound its memory too
ANYDICE_OUTPUTS = Limit(2_000, "outputs of an AnyDice program")
ANYDICE_SEQUENCE = Limit(1_000_000, "numbers in a sequence")
ANYDICE_NESTING = Limit(1_000, "operators, calls and blocks that build on each other in a statement")
ANYDICE_DEPTH = Limit(1_000, "calls inside each other")
CURE_TRIES = Limit(5_000, "changes to try for the cure of one target, where a fight or scene counts ten times")
TUNE_TRIES = Limit(100_000, "changes to try in tune, counted in the same way")
FILE_BYTES = Limit(10_000_000, "bytes in a study file")
ROSTER_BYTES = Limit(5_000_000, "bytes in a roster file")
ROSTER_UNPACKED_BYTES = Limit(20_000_000, "bytes in an xlsx roster once it is unpacked")
ROSTER_CELLS = Limit(200_000, "cells in a roster")
ROSTER_CHARACTERS = Limit(1_000, "characters in a roster")
STAT_SHEET_BYTES = Limit(10_000_000, "bytes in a file of stats")
STAT_SHEET_UNPACKED_BYTES = Limit(100_000_000, "bytes in an xlsx file of stats once it is unpacked")
STAT_SHEET_CELLS = Limit(1_000_000, "cells in a file of stats")
LOG_BYTES = Limit(50_000_000, "bytes in a playtest's log")
LOG_UNPACKED_BYTES = Limit(200_000_000, "bytes in an xlsx log once it is unpacked")
LOG_CELLS = Limit(3_000_000, "cells in a log")
LOG_KINDS = Limit(2_000, "different rolls or groups in a log")
