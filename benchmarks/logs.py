"""Long logs of playtests, and the command that reads them."""

import contextlib
import csv
import random
import tempfile
from pathlib import Path

from benchmarks.sides import python

_PLAYERS = ("Ada", "Bo", "Jördis", "Emil", "Wen")


def of_dice(dice):
    """Thirty kinds of roll."""
    count = dice.randint(1, 2)
    sides = dice.choice((6, 20, 100))
    bonus = dice.randint(1, 5)
    return {"roll": f"{count}d{sides}+{bonus}", "result": sum(dice.randint(1, sides) for _ in range(count)) + bonus}


def of_checks(dice):
    """Fifteen pairs of dice. The outcomes are not fair, which costs no less time."""
    pair = f"d{dice.choice((4, 6, 8, 10, 12))}/d{dice.choice((4, 6, 8))}"
    return {"dice": pair, "outcome": dice.choice(("disaster", "failure", "partial", "success", "outstanding"))}


def command_on(roll, count, *options):
    """A side that runs ``probkit playtest`` on so many rolls. Writing the log is not timed."""

    @contextlib.contextmanager
    def side():
        dice = random.Random(1)
        rows = [{"number": number, "player": dice.choice(_PLAYERS), **roll(dice)} for number in range(count)]
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log.csv")
            with log.open("w", encoding="utf-8", newline="") as stream:
                writer = csv.DictWriter(stream, rows[0])
                writer.writeheader()
                writer.writerows(rows)
            with python("-m", "probkit", "playtest", str(log), *options)() as work:
                yield work

    return side
