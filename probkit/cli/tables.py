"""The commands that follow from a declaration: one for each table, and each game's ``solve``."""

from collections.abc import Sequence

import pandas as pd

from probkit.base.errors import InputError, listed, warn
from probkit.base.readers import fold
from probkit.cli.output import deliver
from probkit.cli.parsing import Parser
from probkit.study.games import Declaration, Solver
from probkit.study.model import Study
from probkit.study.tables import Table
from probkit.tables.asking import ask
from probkit.tables.expressions import DICE


def game_command(parser: Parser, arguments: Sequence[str]) -> int:
    name, command = parser.command.split()
    game = (parser.loaded or Study()).game(name)
    if command != "solve":
        return _table(next(table for table in game.tables if table.name == parser.command), parser, arguments)
    parser.option("chance", "CHANCE", "the chance wanted, such as 70% or 0.7", required=True)
    found = _own_solve(game.solver(), parser, arguments) if game.solver else _usual_solve(game, parser, arguments)
    return int("limit" in set(found["match"]))


def dice(parser: Parser, arguments: Sequence[str]) -> int:
    return _table(DICE, parser, arguments)


def _table(table: Table, parser: Parser, arguments: Sequence[str]) -> int:
    if table is DICE:
        parser.add_argument("row expression", nargs="+", metavar="EXPR", help=table.options[0].help)
        parser.rows(table.options[1:])
        parser.rules()
    else:
        parser.rows(table.options)
        parser.study()
        parser.vary()
    arranging = parser.arranging(table.options)
    parser.output()
    parser.method()
    options = parser.read(arguments)
    given = vars(options)
    if options.seed is not None and options.simulate is None and not (table.may_simulate or options.rows.get("trace")):
        warn("--seed has no effect without --simulate: these figures are exact.")
    common = {key: given[key] for key in ("simulate", "workers", "fractions", "lang", *arranging)}
    common |= {"rules": options.rule, "rng": options.seed, "vary": given.get("vary")}
    deliver(options, lambda: ask(table.name, parser.study_from(given.get("study")), options.rows, common))
    return 0


def _own_solve(solver: Solver, parser: Parser, arguments: Sequence[str]) -> pd.DataFrame:
    for name, help in solver.inputs.items():
        parser.option(name, name.upper(), help)
    parser.study()
    parser.output()
    options = parser.read(arguments)
    given = vars(options)
    chosen = {name: given[name] for name in (*solver.inputs, "chance")}
    return deliver(options, lambda: solver.solve(**chosen, study=parser.study_from(options.study), rules=options.rule))


def _usual_solve(game: Declaration, parser: Parser, arguments: Sequence[str]) -> pd.DataFrame:
    from probkit.balance.solving import solve
    from probkit.tables.frames import about_of

    tables = {table.name.split()[1]: table for table in game.tables}
    parser.option("table", "|".join(tables), "the table to search, if there are several")
    parser.option("along", "INPUT", "the input to find, for each value of the others (default: the varied name)")
    inputs = {option.name: option for table in game.tables for option in table.options}
    parser.rows([option for name, option in inputs.items() if name not in ("chance", "table", "along")])
    parser.study()
    parser.vary()
    parser.trials()
    parser.output()
    options = parser.read(arguments)
    name = fold(options.table) if options.table else next(iter(tables)) if len(tables) == 1 else ""
    if name not in tables:
        raise InputError(f"say which table to search, with --table. Choose from: {listed(tables)}.")
    rows = {key: value for key, value in options.rows.items() if value}
    column = options.column and fold(options.column)
    common = {"rules": options.rule, "vary": options.vary, "simulate": options.simulate, "rng": options.seed}
    options.column = None

    def search() -> pd.DataFrame:
        table = ask(tables[name].name, parser.study_from(options.study), rows, common)
        keys = {fold(key): key for key in about_of(table).keys}
        varied = table.columns[0] if options.vary else None
        along = keys.get(fold(options.along), options.along) if options.along else varied
        return solve(table, options.chance, column=column, along=along)

    return deliver(options, search)
