"""The ``probkit`` command: parse, call, print. Nothing heavy is imported until a command needs it."""

import importlib
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from probkit.base import VERSION
from probkit.base.errors import InputError, unknown
from probkit.base.registry import registered
from probkit.cli.running import guarded

if TYPE_CHECKING:
    from probkit.study.model import Study

# The commands that belong to no game: the function that runs each, and its line in the help.
TOOLS = {
    "app": ("app.app", "open the workbench in your browser: change a rule, and watch the game change"),
    "dice": ("tables.dice", "the odds of any dice expression, such as 4d6dl1"),
    "anydice": ("anydice.command", "run an AnyDice program"),
    "init": ("commands.init", "write a starter study"),
    "import": ("importing.roster", "bring characters or stats from a CSV or xlsx file into a study"),
    "rules": ("commands.rules", "list the rulings and house rules"),
    "findings": ("commands.findings", "list balance problems, each with a cure"),
    "rulings": ("commands.rulings", "rank the rulings by how far they move the odds"),
    "compare": ("commands.compare", "what changes between two studies, or under a rule"),
    "targets": ("commands.targets", "test a study's targets, and find a cure for each that is missed"),
    "levers": ("commands.levers", "which numbers matter: how far one step of each moves a figure"),
    "tune": ("commands.tune", "find the fewest changes that meet every target"),
    "playtest": ("commands.playtest", "hold a log of real rolls against the rules"),
    "report": ("reports.report", "write balance.html and balance.pdf"),
    "sheet": ("reports.sheet", "write sheet.pdf, a game master's page for each game"),
}
ALSO_NAMES_OF_GAMES = ("levers", "playtest", "anydice")  # released studies may have games of these names
_HELP = ("-h", "--help", "help")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit 0; 1 for a missed target or a chance out of reach; 2 for bad input; 130 after Ctrl-C."""
    return guarded(lambda: _start(list(sys.argv[1:] if arguments is None else arguments)))


def summaries(loaded: "Study | None" = None) -> dict[str, str]:
    """Every command, with its line in the help."""
    lines = {
        f"{game.name} {command}": summary for game in registered().games for command, summary in game.commands.items()
    }
    for own in loaded.games if loaded else ():
        lines |= {table.name: table.summary for table in own.tables}
        lines[f"{own.name} solve"] = "the input that gives a chance"
    return lines | {name: summary for name, (_, summary) in TOOLS.items()}


def _start(arguments: list[str]) -> int:
    if arguments[:1] == ["--version"]:
        print(f"probkit {VERSION}")
        return 0
    if not any(word.partition("=")[0] == "--load" for word in arguments):
        return _run(arguments, None)
    from probkit.cli import loading

    files, arguments = loading.files_among(arguments)
    with loading.faults_located(files):
        return _run(arguments, loading.study_in(files))


def _run(arguments: list[str], loaded: "Study | None") -> int:
    commands = summaries(loaded)
    if _may_name_a_written_game(arguments, commands):
        from probkit.cli.loading import with_written_games

        with_games = with_written_games(arguments[1:], loaded)
        if _word(arguments[0]) not in TOOLS or _names_a_table(arguments, summaries(with_games)):
            loaded = with_games
            commands = summaries(loaded)
    games = {name.split()[0] for name in commands if " " in name}
    if not _names_a_table(arguments, commands):
        games -= TOOLS.keys()
    game = f"{_word(arguments.pop(0))} " if arguments and _word(arguments[0]) in games else ""
    known = {name: summary for name, summary in commands.items() if name.startswith(game)}
    if not arguments or arguments[0] in _HELP:
        _print_help(known)
        return 0
    name = game + _word(arguments[0])
    if name not in known:
        advice = "" if game else " For a game of your own, name its study: probkit GAME TABLE STUDY."
        raise InputError(unknown("command", game + arguments[0], known) + advice)
    from probkit.cli.parsing import HelpShown, Parser

    module, function = (TOOLS[name][0] if name in TOOLS else "tables.game_command").split(".")
    command = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    try:
        return int(command(Parser(name, known[name], loaded), arguments[1:]))
    except HelpShown:
        return 0


def _may_name_a_written_game(arguments: Sequence[str], commands: Collection[str]) -> bool:
    if not arguments or arguments[0] in _HELP:
        return False
    if _word(arguments[0]) in ALSO_NAMES_OF_GAMES:
        return len(arguments) > 2 and _word(arguments[1]).isidentifier()
    return _word(arguments[0]) not in {name.split()[0] for name in commands}


def _names_a_table(arguments: Sequence[str], commands: Collection[str]) -> bool:
    return len(arguments) > 1 and " ".join(map(_word, arguments[:2])) in commands


def _word(typed: str) -> str:
    from probkit.base.readers import fold

    return typed if typed.startswith("-") else fold(typed)


def _print_help(commands: dict[str, str]) -> None:
    width = max(map(len, commands)) + 2
    lines = "\n".join(f"  {name:{width}}{summary}" for name, summary in commands.items())
    print(f"Dice odds and game balance for tabletop designers.\n\nUsage: probkit COMMAND [options]\n\n{lines}\n")
    print("`probkit COMMAND --help` lists a command's options. A good start: probkit findings")
