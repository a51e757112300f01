"""What a game declares. Commands, its section of a study, the balancing tools and the report all follow from this."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from probkit.base.errors import InputError, shown
from probkit.base.readers import Reader, fold, text
from probkit.base.records import Record, record
from probkit.base.registry import built_in_names, registered
from probkit.language import Words
from probkit.study.settings import Setting, rules_reader, section_reader, settings_of
from probkit.study.tables import Table

# A game is a command and a section of the study, a table follows it on the command line, and an input is an option.
TAKEN = {
    "game": (
        *("dice", "init", "import", "rules", "findings", "rulings", "compare", "targets", "tune", "report", "sheet"),
        *("app", "help", "format", "title", "games", "intended"),
    ),
    "table": ("solve", "help"),
    "input": (
        *("study", "rule", "rules", "vary", "format", "out", "plot", "column", "lang", "load", "help"),
        *("simulate", "seed", "rng", "workers", "fractions", "best"),
    ),
    "setting": (),
}


@dataclass(frozen=True)
class Solver:
    """A game's own command ``solve``."""

    inputs: Mapping[str, str]  # its options, each with its line in the help
    solve: Callable[..., Any]  # takes the inputs, ``chance``, ``study`` and ``rules``, and gives a DataFrame


@dataclass(frozen=True, eq=False)
class Declaration:
    """A game. Its section of a study is frozen data with ``rules``, which has an attribute for each setting."""

    name: str
    settings: Mapping[str, Setting]
    tables: tuple[Table, ...]
    read_rules: Reader[Any]
    read_section: Reader[Any]
    title: str = ""  # a built-in game has its title, and all other words, in its phrases
    about: str = ""
    written: Record | None = None  # what the study file says, if the game is written there
    warnings: tuple[str, ...] = ()  # of what is doubtful in its formulas

    # What a game has in place of the toolkit's defaults. Each is a function, so that it is loaded only when needed.
    # Its result's type, named beside it, belongs to the tool that asks for it.
    roster: Callable[[], Any] | None = None  # a Roster: which columns of a spreadsheet make a character
    searches: Callable[[], Sequence[Any]] = tuple  # each a Search for findings: see balance.searches
    solver: Callable[[], Solver] | None = None
    report: Callable[[], Any] | None = None  # its ReportParts

    # Given its section, a path in it, the value there and an entry: that value with the entries that go without saying.
    spell_out: Callable[[Any, tuple[str | int, ...], object, str], object] | None = None

    @property
    def rules_path(self) -> tuple[str, ...]:
        """Where its rules stand in a study file."""
        return ("games", self.name, "rules") if self.written else (self.name, "rules")

    @property
    def own(self) -> bool:
        """Whether it is a designer's, whose words are never translated."""
        return self.name not in built_in_names()

    @functools.cached_property
    def blank(self) -> Any:
        """Its section in a study that says nothing of it."""
        return self.read_section({})

    def title_in(self, words: Words) -> str:
        return self.title or self.name if self.own else words(f"report.{self.name}")

    def label_of(self, setting: str, words: Words) -> str:
        """A setting as a designer would say it."""
        return words(f"label.{setting}") if not self.own and words.has(f"label.{setting}") else setting

    def meaning_of(self, setting: str, words: Words) -> str:
        return "" if self.own else words(f"setting.{setting}")

    def __eq__(self, other: object) -> bool:
        """The same text gives the same game."""
        written = (
            isinstance(other, Declaration) and self.written and (self.name, self.written) == (other.name, other.written)
        )
        return self is other or bool(written)

    def __hash__(self) -> int:
        return hash(self.name)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}>"


def with_records(name: str, rules: type[Record], section: type[Record], tables: Iterable[Table]) -> Declaration:
    """A game whose section also holds records, such as characters."""
    return Declaration(name, settings_of(rules), tuple(tables), record(rules), record(section))


def with_settings(
    name: str, settings: Iterable[Setting], tables: Iterable[Table], title: str = "", about: str = ""
) -> Declaration:
    """A game whose section holds only its rules."""
    by_name = {setting.name: setting for setting in settings}
    read_rules = rules_reader(by_name)
    return Declaration(name, by_name, tuple(tables), read_rules, section_reader(name, read_rules), title, about)


@functools.cache
def built_in() -> tuple[Declaration, ...]:
    return tuple(game.load() for game in registered().games)


def free_name(what: str) -> Callable[[object], str]:
    """A reader for the name that a designer gives a game, table, input or setting."""

    def read(value: object) -> str:
        name = fold(text(value))
        if not name.isidentifier() or name.startswith("_"):
            raise InputError(
                f"{shown(value)} cannot name a {what}. Start with a letter, and use letters, digits and _."
            )
        if name in TAKEN[what] or (what == "game" and name in built_in_names()):
            raise InputError(f"probkit uses the name {shown(name)} itself. Call the {what} {name}_1, or anything else.")
        return name

    return read
