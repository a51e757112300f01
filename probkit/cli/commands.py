"""Each command: its options, and the function it calls."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from probkit.base.errors import InputError, warn
from probkit.base.files import write_files
from probkit.cli.output import announce, deliver
from probkit.cli.parsing import Parser
from probkit.study.files import starter_text
from probkit.tables.asking import ask
from probkit.tables.catalog import TABLES

Arguments = Sequence[str]


def run(name: str, arguments: Arguments) -> int:
    parser = Parser(name)
    try:
        return _table(name, parser, arguments) if name in TABLES else _OTHERS[name](parser, arguments)
    except SystemExit:  # argparse has printed the help
        return 0


def _table(name: str, parser: Parser, arguments: Arguments) -> int:
    parser.table(TABLES[name])
    given = vars(options := parser.read(arguments))
    rows = {option.name: given[option.name] for option in TABLES[name].options}
    if options.seed is not None and options.simulate is None:
        warn("--seed has no effect without --simulate: these figures are exact.")
    common = {key: given[key] for key in ("simulate", "workers", "fractions", "lang")}
    deliver(options, lambda: ask(name, given.get("study"), rows, common | {"rules": options.rule, "rng": options.seed}))
    return 0


def _solve(parser: Parser, arguments: Arguments, solve: Callable[..., pd.DataFrame], inputs: dict[str, str]) -> int:
    parser.option("chance", "CHANCE", "the chance wanted, such as 70% or 0.7", required=True)
    for name, help in inputs.items():
        parser.option(name, name.upper(), help)
    parser.study()
    parser.output()
    given = vars(options := parser.read(arguments))
    chosen = {name: given[name] for name in (*inputs, "chance", "study")}
    return int("limit" in set(deliver(options, lambda: solve(**chosen, rules=options.rule))["match"]))


def _qin_solve(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.solving import solve_qin

    return _solve(
        parser, arguments, solve_qin, {"bonus": "find the ST for this bonus", "st": "find the bonus for this ST"}
    )


def _herz_solve(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.solving import solve_herz

    inputs = {
        "dice": "such as d8/d6; leave it out to find the pair, or write ?/d6 to find one die",
        "herz": "Herz for rerolls; leave it out to find it",
        "goal": "the result wanted; leave it out to find it",
        "against": "find the dice that win a contest against these",
    }
    return _solve(parser, arguments, solve_herz, inputs)


def _init(parser: Parser, arguments: Arguments) -> int:
    parser.add_argument("file", nargs="?", default="study.toml", metavar="FILE", help="(default: study.toml)")
    file = Path(parser.read(arguments).file)
    if os.path.lexists(file.expanduser()):
        raise InputError(f"{file} exists, and init never overwrites. Give another name, as in: probkit init other.toml")
    write_files({file: starter_text().encode()})
    print(f"Wrote {file}. Edit it, then try: probkit findings {file}")
    return 0


def _rules(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.in_force import rules_in_force

    parser.study()
    parser.game()
    parser.output(chart=False)
    options = parser.read(arguments)
    deliver(options, lambda: rules_in_force(options.study, rules=options.rule, game=options.game, lang=options.lang))
    return 0


def _findings(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.findings import findings

    parser.study()
    parser.game()
    parser.switch("every", "every case, and not only the largest of each cause")
    parser.output()
    o = parser.read(arguments)
    deliver(o, lambda: findings(o.study, rules=o.rule, game=o.game, every=o.every, lang=o.lang))
    return 0


def _rulings(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.comparing import rulings

    parser.study()
    parser.output()
    options = parser.read(arguments)
    deliver(options, lambda: rulings(options.study, rules=options.rule))
    return 0


def _compare(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.comparing import compare

    parser.add_argument("before", nargs="?", metavar="A", help="a study file (default: the built-in study)")
    parser.add_argument("after", nargs="?", metavar="B", help="another (default: A); --rule applies to this one")
    parser.rules()
    parser.game()
    parser.output()
    options = parser.read(arguments)
    deliver(options, lambda: compare(options.before, options.after, rules=options.rule, game=options.game))
    return 0


def _targets(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.targets import targets

    parser.study()
    parser.output()
    options = parser.read(arguments)
    return int(not deliver(options, lambda: targets(options.study, rules=options.rule))["met"].all())


def _tune(parser: Parser, arguments: Arguments) -> int:
    from probkit.balance.tuning import tune

    help = "a setting and the values to try, such as close_gap=0..9 or explode=once,unlimited; repeats"
    parser.option("vary", "NAME=VALUES", help, action="append", required=True)
    parser.study()
    parser.output()
    parser.workers()
    o = parser.read(arguments)
    return int(not deliver(o, lambda: tune(o.study, vary=o.vary, rules=o.rule, workers=o.workers))["met"].all())


def _document(parser: Parser) -> None:
    parser.study()
    parser.option("out", "DIR", "the folder to write to (default: reports)", default="reports")
    parser.game()
    parser.language()
    parser.option("paper", "a4|letter", "the PDF's page size (default: a4)", default="a4")


def _report(parser: Parser, arguments: Arguments) -> int:
    _document(parser)
    parser.option("seed", "S", "for the simulation that checks the exact figures (default: 1)", default="1")
    o = parser.read(arguments)
    from probkit.report.balance import write_report

    announce(*write_report(o.study, out=o.out, rules=o.rule, game=o.game, lang=o.lang, paper=o.paper, rng=o.seed))
    return 0


def _sheet(parser: Parser, arguments: Arguments) -> int:
    _document(parser)
    o = parser.read(arguments)
    from probkit.report.balance import write_sheet

    announce(write_sheet(o.study, out=o.out, rules=o.rule, game=o.game, lang=o.lang, paper=o.paper))
    return 0


_OTHERS: dict[str, Callable[[Parser, Arguments], int]] = {
    "qin solve": _qin_solve,
    "herz solve": _herz_solve,
    "init": _init,
    "rules": _rules,
    "findings": _findings,
    "rulings": _rulings,
    "compare": _compare,
    "targets": _targets,
    "tune": _tune,
    "report": _report,
    "sheet": _sheet,
}
