"""``probkit import``: bring a roster into a study, and say what changed."""

import itertools
from collections.abc import Sequence
from typing import Any

from probkit.cli.parsing import Parser


def roster(parser: Parser, arguments: Sequence[str]) -> int:
    parser.add_argument("file", metavar="FILE", help="a CSV or xlsx file, with a row for each character")
    parser.add_argument("study", metavar="STUDY", help="the study file to update, or to create")
    parser.option("load", "GAME.py", "run this Python file, and take up the games that it declares")
    options = parser.read(arguments)
    from probkit.tables.importing import import_roster

    games: Any = parser.loaded.games if parser.loaded else ()
    changes = import_roster(options.file, options.study, games=games)
    rows = changes.fillna("").to_dict("records")
    for (game, name, change), values in itertools.groupby(rows, lambda r: (r["game"], r["character"], r["change"])):
        said = ", ".join(_said(value["key"], value["before"], value["after"]) for value in values if value["key"])
        line = f"{change:11}{name} ({game})"
        print(f"{line}: {said}" if said else line)
    written = any(row["change"] != "unchanged" for row in rows)
    print(f"Wrote {options.study}." if written else f"{options.study} is up to date.")
    return 0


def _said(key: str, before: str, after: str) -> str:
    return f"{key} {before} -> {after}" if before else f"{key} {after}"
