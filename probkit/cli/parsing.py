"""Options, on argparse with our own kind of error message. Values stay text here: the analysis reads them."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from probkit.base.errors import InputError, shown, unknown
from probkit.cli import COMMANDS
from probkit.study.tables import Table

FORMATS = ("table", "csv", "json", "markdown")
_OWN = "\0"  # marks a value that starts with a minus sign, which argparse would take for an option


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str) -> None:
        summary = COMMANDS[name]
        super().__init__(f"probkit {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False)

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
        help = "set a ruling or house rule, such as close_gap=2; repeats. `probkit rules` lists them"
        self.option("rule", "NAME=VALUE", help, action="append")

    def language(self) -> None:
        self.option("lang", "en|de|th", "the language of charts and sentences (default: en)", default="en")

    def game(self) -> None:
        self.option("game", "qin|herz", "only this game")

    def output(self, chart: bool = True) -> None:
        self.option("format", "|".join(FORMATS), "table is for people; csv and json carry full precision")
        self.option("out", "FILE", "write the table as .csv, .json, .md or .xlsx")
        if chart:
            self.option("plot", "FILE", "write the chart as .png, .svg or .pdf")
            self.option("column", "NAME", "chart this column in place of the usual, such as at_least")
        self.language()

    def workers(self) -> None:
        self.option("workers", "W", "the number of processes; it does not change the result")

    def table(self, table: Table) -> None:
        for option in table.options:
            if option.name == "expression":
                self.add_argument("expression", nargs="+", metavar="EXPR", help=option.help)
            elif option.form == "switch":
                self.switch(option.name, option.help)
            else:
                self.option(
                    option.name, option.name.upper(), option.help, action="append" if option.form == "many" else "store"
                )
        self.rules() if table.name == "dice" else self.study()
        self.output()
        self.option("simulate", "N", "roll N trials for each row, and give 95 % intervals")
        self.option("seed", "S", "repeat a simulation")
        self.workers()
        self.switch("fractions", "chances as exact fractions")

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        marked = [_OWN + word if re.match(r"-(?!-[a-z]{2}|-$|h$)", word) else word for word in arguments]
        flags = [flag for action in self._actions for flag in action.option_strings if flag.startswith("--")]
        for word in marked:
            if word.startswith("--") and word != "--" and word.split("=")[0] not in flags:
                raise InputError(unknown("option", word.split("=")[0], flags))
        options, extra = self.parse_known_intermixed_args(marked)
        if extra:
            self.error(
                f"unexpected {shown(_unmarked(extra[0]))}. Repeat an option for each value, or join them with commas"
            )
        values = {name: _unmarked(value) for name, value in vars(options).items()}
        if (named := values.pop("named_study", None)) is not None:
            if values["study"] is not None:
                self.error("two studies are given, and this command takes one")
            values["study"] = named
        return argparse.Namespace(**values)


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unmarked(item) for item in value]
    return value.removeprefix(_OWN) if isinstance(value, str) else value
