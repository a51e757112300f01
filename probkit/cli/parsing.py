"""Options, on argparse with our own kind of error message. Values stay text here: the tables read them."""

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from probkit.base.errors import InputError, shown, unknown
from probkit.base.readers import fold
from probkit.language import capital
from probkit.study.model import Study
from probkit.study.tables import Option
from probkit.tables.studies import StudyLike, load_study

FORMATS = ("table", "csv", "json", "markdown")
_FLAG = re.compile(r"--[^\W\d]{2}|--$|-h$")  # anything else that starts with a minus sign is a value, such as -2..5


class HelpShown(Exception):
    """The command has printed its help, and has no more to do."""


class Parser(argparse.ArgumentParser):
    """One command's options. ``loaded`` is the study that ``--load`` made."""

    def __init__(self, command: str, summary: str, loaded: Study | None) -> None:
        description = f"{capital(summary).rstrip('.')}.".replace("%(", "% (")
        super().__init__(f"probkit {command}", description=description, allow_abbrev=False)
        self.command = command
        self.loaded = loaded

    def study_from(self, file: str | None) -> StudyLike:
        """The study that a command is to work on."""
        if self.loaded is None:
            return file
        from_python: Any = [game for game in self.loaded.games if not game.written]
        return self.loaded if file is None else load_study(file, games=from_python)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise HelpShown

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def option(self, name: str, value: str, help: str, **more: Any) -> None:
        self.add_argument(f"--{name.replace('_', '-')}", metavar=value, help=help.replace("%", "%%"), **more)

    def switch(self, name: str, help: str) -> None:
        self.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=help)

    def study(self) -> None:
        self.add_argument("study", nargs="?", metavar="STUDY", help="a study file (default: the built-in study)")
        self.option("study", "STUDY", "the same", dest="named_study")
        self.rules()

    def rules(self) -> None:
        help = "set a ruling, a house rule, or a key such as characters.NAME.KEY; repeats. `probkit rules` lists them"
        self.option("rule", "NAME=VALUE", help, action="append")
        self.option("load", "GAME.py", "run this Python file, and take up the games that it declares")

    def language(self) -> None:
        self.option("lang", "en|de|th", "the language of charts and sentences (default: en)", default="en")

    def game(self) -> None:
        self.option("game", "GAME", "only the game of this name")

    def output(self, chart: bool = True) -> None:
        self.option("format", "|".join(FORMATS), "table is for people; csv and json carry full precision")
        self.option("out", "FILE", "write the table as .csv, .json, .md or .xlsx")
        if chart:
            self.option("plot", "FILE", "write the chart as .png, .svg or .pdf")
            self.option("column", "NAME", "only this column, such as at_least: in the chart, or else in the table")
        self.language()

    def workers(self) -> None:
        self.option("workers", "W", "the number of processes; it does not change the result")

    def rows(self, options: Iterable[Option]) -> None:
        """A table's own options. They come back together, as ``rows``."""
        for option in options:
            flags = dict.fromkeys([f"--{option.name.replace('_', '-')}", f"--{option.name}"])
            how: dict[str, Any] = {"action": "store_true"}
            if option.form != "switch":
                how = {"action": "append" if option.form == "many" else "store", "metavar": option.name.upper()}
            self.add_argument(*flags, dest=f"row {option.name}", help=option.help.replace("%", "%%"), **how)

    def vary(self) -> None:
        help = "a name as for --rule, and the values to try, as a range (0..9) or a list (a,b); repeats"
        self.option("vary", "NAME=VALUES", help, action="append")

    def arranging(self, own: Iterable[Option]) -> list[str]:
        """``--average`` and ``--sort``, unless an input has the name. Gives the names that were free."""
        taken = {fold(option.name) for option in own}
        if "average" not in taken:
            self.option("average", "KEY", "drop this key, and give the mean over its values; repeats", action="append")
        if "sort" not in taken:
            self.option("sort", "COLUMN", "put the rows that are best in this column first")
        return [name for name in ("average", "sort") if name not in taken]

    def trials(self) -> None:
        self.option("simulate", "N", "simulate your own games, and what the study simulates, with N trials")
        self.option("seed", "S", "the seed for those")

    def method(self) -> None:
        self.option("simulate", "N", "roll N trials for each row, and give 95 % intervals")
        self.option("seed", "S", "repeat a simulation")
        self.workers()
        self.switch("fractions", "chances as exact fractions")

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        flags, others = self._sorted(arguments)
        options, extra = self.parse_known_args([*flags, "--", *others] if others else flags)
        extra = [word for word in extra if word != "--"]
        if extra:
            self.error(f"unexpected {shown(extra[0])}. Repeat an option for each value, or join them with commas")
        values = vars(options)
        named = values.pop("named_study", None)
        if named is not None:
            if values["study"] is not None:
                self.error("two studies are given, and this command takes one")
            values["study"] = named
        rows = {name.removeprefix("row "): values.pop(name) for name in list(values) if name.startswith("row ")}
        return argparse.Namespace(**values, rows=rows)

    def _sorted(self, arguments: Sequence[str]) -> tuple[list[str], list[str]]:
        """The options, each joined to its value, and the other words. Apart, argparse would take -2 for an option."""
        takes_value = {flag: action.nargs != 0 for action in self._actions for flag in action.option_strings}
        flags = list[str]()
        others = list[str]()
        waiting = list(arguments)
        while waiting:
            word = waiting.pop(0)
            flag, sign, value = word.partition("=")
            if flag.startswith("--") and flag not in takes_value:  # an input, typed in another case
                flag = next((known for known in takes_value if fold(known) == fold(flag)), flag)
                word = flag + sign + value
            if word == "--":
                return flags, [*others, *waiting]
            if flag in takes_value:
                has_value = takes_value[flag] and word == flag and waiting and not _FLAG.match(waiting[0])
                flags.append(f"{flag}={waiting.pop(0)}" if has_value else word)
            elif flag == "--best":
                raise InputError("--best is for a table in which the player has choices and a goal. This one has not.")
            elif _FLAG.match(word):
                raise InputError(unknown("option", flag, [known for known in takes_value if known.startswith("--")]))
            else:
                others.append(word)
        return flags, others
