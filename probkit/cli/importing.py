"""``probkit import``: bring a roster or a sheet of stats into a study, and say what changed."""

import itertools
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from probkit.cli.parsing import Parser

_MOST_LINES = 20  # of stats that are added or unchanged; every update is told
_LONGEST_LINE = 120


def roster(parser: Parser, arguments: Sequence[str]) -> int:
    parser.add_argument("file", metavar="FILE", help="a CSV or xlsx file, with a row for each character or thing")
    parser.add_argument("study", metavar="STUDY", help="the study file to update, or to create")
    parser.option("into", "GAME.TABLE", "bring the rows in as this data table of your own game, as in armoury.weapons")
    parser.option("load", "GAME.py", "run this Python file, and take up the games that it declares")
    options = parser.read(arguments)
    from probkit.tables.importing import import_roster

    games: Any = parser.loaded.games if parser.loaded else ()
    changes = import_roster(options.file, options.study, into=options.into, games=games)
    counts = Counter[str]()
    for (place, name, change), values in itertools.groupby(changes.fillna("").to_numpy().tolist(), lambda row: row[:3]):
        counts[change] += 1
        if options.into is None or change == "updated" or counts[change] <= _MOST_LINES:
            said = ", ".join(_said(key, before, after) for *_, key, before, after in values if key)
            line = f"{name} ({place}): {said}" if said else f"{name} ({place})"
            if options.into is not None and change == "added":
                line = textwrap.shorten(line, _LONGEST_LINE, placeholder=" …")
            print(f"{change:11}{line}")
    if options.into is not None and counts.total() > _MOST_LINES:
        print(f"In all: {', '.join(f'{count:,} {change}' for change, count in counts.items())}.")
    print(f"Wrote {options.study}." if counts.keys() - {"unchanged"} else f"{options.study} is up to date.")
    return 0


def _said(key: str, before: str, after: str) -> str:
    return f"{key} {before} -> {after}" if before else f"{key} {after}"
