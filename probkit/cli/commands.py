"""The commands that belong to no game: their options, and the function that each calls."""

import itertools
import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import probkit
from probkit.base.errors import InputError
from probkit.base.files import write_files
from probkit.base.readers import fold, text
from probkit.cli.loading import with_written_games
from probkit.cli.output import deliver
from probkit.cli.parsing import Parser
from probkit.study.model import Study
from probkit.study.starter import starter_text, starters
from probkit.study.tables import Option, many

Arguments = Sequence[str]


def init(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("file", nargs="?", default="study.toml", metavar="FILE", help="(default: study.toml)")
    parser.option("from", "NAME", "start from this game in formulas, in place of the built-in study", dest="starter")
    parser.switch("list", "name the starters")
    options = parser.read(arguments)
    if options.list:
        named = starters()
        width = max(map(len, named))
        print("\n".join(f"{name:{width}}  {about}" for name, about in named.items()))
        return 0
    file = Path(options.file)
    text = starter_text(options.starter)
    if os.path.lexists(file.expanduser()):
        raise InputError(f"{file} exists, and init never overwrites. Give another name, as in: probkit init other.toml")
    write_files({file: text.encode()})
    print(f"Wrote {file}. Edit it, then try: probkit findings {file}")
    return 0


def rules(parser: Parser, arguments: Arguments) -> int:
    parser.study()
    parser.game()
    parser.output(chart=False)
    options = parser.read(arguments)
    keywords = {"rules": options.rule, "game": options.game, "lang": options.lang}
    deliver(options, lambda: probkit.rules_in_force(parser.study_from(options.study), **keywords))
    return 0


def findings(parser: Parser, arguments: Arguments) -> int:
    parser.game()
    parser.switch("every", "every case, and not only the most telling one of each finding")
    _balancing_tool(probkit.findings, parser, arguments, "game", "every", "lang")
    return 0


def rulings(parser: Parser, arguments: Arguments) -> int:
    _balancing_tool(probkit.rulings, parser, arguments)
    return 0


def targets(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("--no-cures", dest="cures", action="store_false", help="only test, and search for no cure")
    return int(not _balancing_tool(probkit.targets, parser, arguments, "cures", "lang")["met"].all())


def levers(parser: Parser, arguments: Arguments) -> int:
    parser.option("table", "TABLE", "in place of the targets, this table's --column; the table's options choose rows")
    parser.study()
    parser.trials()
    parser.workers()
    parser.output()
    parser.rows(_options_of_the_table(parser, arguments))
    options = parser.read(arguments)
    keywords = _shared(options) | {name: getattr(options, name) for name in ("table", "workers", "lang")}
    if options.table or options.column not in ("value", "down", "up"):  # or else it is one of the result's own
        keywords["column"] = options.column
        options.column = None
    where = {name: value for name, value in options.rows.items() if value}
    deliver(options, lambda: probkit.levers(parser.study_from(options.study), where=where, **keywords))
    return 0


def _options_of_the_table(parser: Parser, arguments: Arguments) -> list[Option]:
    """Those of the table that ``--table`` names, and one for each other key. They are needed before parsing."""
    from probkit.tables.catalog import table_meant

    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    names = [word for before, word in itertools.pairwise(words) if before == "--table"]
    if not names:
        return []
    table = table_meant(names[-1], with_written_games(["levers", *arguments], parser.loaded) or Study())
    own = {key: many(key, text, lambda _: (), "only the rows with this value") for key in table.keys}
    own |= {option.name: option for option in table.options}
    return [option for name, option in own.items() if fold(name) != "table"]


def tune(parser: Parser, arguments: Arguments) -> int:
    parser.vary()
    parser.workers()
    return int(not _balancing_tool(probkit.tune, parser, arguments, "vary", "workers", "lang")["met"].all())


def playtest(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("log", metavar="LOG", help="a CSV or xlsx file, with a row for each roll")
    parser.option("table", "NAME", "the table that was rolled on; without it, the log has a roll and a result")
    parser.option("by", "COLUMN", "split the log by this column, such as player; repeats", action="append")
    _balancing_tool(probkit.playtest, parser, arguments, "log", "table", "by", "lang")
    return 0


def _balancing_tool(tool: Callable[..., pd.DataFrame], parser: Parser, arguments: Arguments, *own: str) -> pd.DataFrame:
    """Run a tool on one study. ``own`` names the options that it takes besides those that all tools share."""
    parser.study()
    parser.trials()
    parser.output()
    options = parser.read(arguments)
    keywords = _shared(options) | {name: getattr(options, name) for name in own}
    return deliver(options, lambda: tool(study=parser.study_from(options.study), **keywords))


def _shared(options: Namespace) -> dict[str, Any]:
    return {"rules": options.rule, "simulate": options.simulate, "rng": options.seed}


def compare(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("before", nargs="?", metavar="A", help="a study file (default: the built-in study)")
    parser.add_argument("after", nargs="?", metavar="B", help="another (default: A); --rule applies to this one")
    parser.rules()
    parser.game()
    parser.trials()
    parser.output()
    options = parser.read(arguments)
    before = parser.study_from(options.before)
    after = options.after and parser.study_from(options.after)
    deliver(options, lambda: probkit.compare(before, after, game=options.game, lang=options.lang, **_shared(options)))
    return 0
