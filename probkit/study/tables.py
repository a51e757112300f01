"""What it takes to declare a table. Commands, charts, reports, findings, targets and the rest all work from this."""

import itertools
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

from probkit.base import limits
from probkit.base.errors import InputError, unknown
from probkit.base.readers import Reader, flag, several
from probkit.engine.results.cases import Cases
from probkit.engine.running.method import Experiment, Method
from probkit.engine.running.threads import one_thread
from probkit.language import Words

Row = dict[str, Any]
Kind = Literal["chance", "change", "mean", "text"]  # a change is a difference of two chances
Options = Mapping[str, object]
Mark = Literal["bars", "stacks", "dots", "lines", "heat"]


class Sections(Protocol):
    """A study as a table sees it: each game's section, by name or as an attribute."""

    def section(self, game: str) -> Any: ...
    def __getattr__(self, game: str) -> Any: ...


@dataclass(frozen=True)
class Query:
    """The setting in which a table is worked out."""

    study: Sections
    method: Method = field(default_factory=Method)
    words: Words = field(default_factory=Words)
    notes: list[str] = field(default_factory=list)  # what a reader must know beside the figures

    def run(self, experiment: Callable[..., Experiment], *axes: Sequence[Any]) -> Iterator[tuple[Any, list[Cases]]]:
        """Each combination of the axes' values, with the results of its experiment."""
        count = math.prod(map(len, axes))
        limits.ROWS.check(count, "Choose fewer values.")
        keys = list(itertools.product(*axes))
        return zip(keys, self.method.run(((key, experiment(*key)) for key in keys), count), strict=True)


@dataclass(frozen=True)
class Option:
    name: str
    read: Reader[Any]
    default: Callable[[Sections], Any]
    help: str
    form: Literal["many", "one", "switch"] = "many"


def many(name: str, read: Reader[Any], default: Callable[[Sections], Iterable[Any]], help: str) -> Option:
    return Option(name, several(read), lambda study: tuple(default(study)), help)


def switch(name: str, help: str) -> Option:
    return Option(name, flag, lambda _: False, help, "switch")


@dataclass(frozen=True)
class Probe:
    """Where to look for a balance problem: at ``columns``, as ``key`` changes and the other keys stay.

    - ``steps``: each step along the key should move the columns the same way, by a fair amount.
    - ``switch``: the key has two values, and one that is nearly always the better should be so always.
    - ``penalty``: the second of the key's ``values``, or else what ``then`` makes of a value, should never do better.
    - ``choice``: the key's ``values`` are a player's alternatives, and none should always be the worse one.
    - ``spend``: after its first value, the key spends something, which should not do more harm than good.
    - ``setback``: the key's value is changed by ``then``, which should not make the next setback far more likely.
    - ``time``: the column is a pool, which should stay level as the key goes on. ``then`` gives the pool's size.
    """

    looks_for: Literal["steps", "switch", "penalty", "choice", "spend", "setback", "time"]
    key: str
    columns: tuple[str, ...]
    sign: int = 1  # 1 if higher figures are better (along steps: are expected), -1 if lower ones, 0 to go by the trend
    part: int | None = None  # for a pair such as d8/d6, which half takes the steps
    values: tuple[object, ...] = ()
    then: Callable[[Any], Any] = lambda value: value
    lower: tuple[str, ...] = ()  # for a choice: the columns that count the other way
    means: tuple[str, ...] = ()  # the columns that are no chances
    wanted: tuple[str, ...] = ()  # where steps go by the trend: the columns that surely should follow one
    cause: str | None = None  # for a penalty: its name in the finding's id
    idle: object = None  # for a choice: the value that does nothing. One with the same figures was not paid for.
    exceptions: float = 0.0  # for a choice: the share of cases that one may win and still count as the worse
    buys: str | None = None  # for spending: the chance that it is meant to raise, which weighs against the harm


class Layout(NamedTuple):
    """One way to chart a table. The key ``across`` runs along lines, or under stacks of several columns. In any other
    chart it gives the colours, or the columns of a heat map. The keys that are left name the lines or the rows.
    """

    columns: tuple[str, ...]  # stacks take them from worst to best
    mark: Mark | None = None  # without one, it follows from the keys, and so does ``across``
    across: str | None = None
    panels: tuple[str, ...] = ()  # keys whose values get a panel each
    rest: str | None = None  # among the columns of stacks, the name for what the others leave of 100 %
    renamed: tuple[tuple[str, str], ...] = ()  # a column, and the one whose label it takes
    topic: str = ""  # the question that it answers, if not the table's


@dataclass(frozen=True)
class Table:
    name: str
    summary: str
    rows: Callable[..., Iterable[Row]]  # called with a Query and each option by name
    options: tuple[Option, ...]
    keys: tuple[str, ...]
    columns: Mapping[str, Kind]
    across: str | None = None  # a key to lay out sideways, for people
    needs: Mapping[str, str] = field(default_factory=dict)  # the switch without which a key or column is absent
    asides: tuple[str, ...] = ()  # columns that are there for comparison, and are no result of the table's own
    cases: Callable[[Sections], Iterable[Options]] = lambda _: [{}]  # the options that cover a whole study
    marks: Callable[[Sections], Mapping[str, str]] = lambda _: {}  # what to add to a column's label, such as "8+"
    probes: tuple[Probe, ...] = ()
    reads: tuple[str, ...] | None = None  # the only settings that can change it, which spares the tools much work
    reader: Callable[[Query, Options], set[tuple[str, ...]]] | None = None  # see ``reads_of``
    ignores: Callable[[Sections, Options], Container[str]] = lambda *_: ()  # of those, what some rows do not read
    simulated: bool = False  # whether a study may ask for it to be simulated, in every tool
    trials: int = 0  # if the study has asked that for the whole table
    even: tuple[str, ...] = ()  # columns that should be about the same, whatever the player chooses
    outcomes: tuple[str, ...] = ()  # columns of which exactly one happens, where they are not ``ranked``
    after: str = ""  # a table of its game that is played first, and must be won for this one to be won
    size: Callable[[Sections], int] | None = None  # its rows in a report, if not one for each combination of options
    trace: Callable[..., list[str]] | None = None  # one trial in words; called like ``rows``

    # How it is shown. These go with its DataFrame: see ``About``.
    own: bool = False  # its words are a designer's, and are never translated
    title: str = ""
    text: str = ""  # a paragraph about it
    ranked: tuple[str, ...] = ()  # columns that are outcomes, from worst to best
    lower_is_better: tuple[str, ...] = ()
    player_chooses: tuple[str, ...] = ()
    dice: tuple[str, ...] = ()  # keys whose values are dice, which German writes with W
    named_by: Mapping[str, str] = field(default_factory=dict)  # for a key, the text column that names its values
    remarks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # columns of sentences, and the keys of each
    unlisted: tuple[str, ...] = ()  # columns for which a terminal has no room
    chart: str = "own"  # the question that its chart answers, as the phrases name it
    layouts: tuple[Layout, ...] = ()  # its chart takes the first that suits the rows, or else the default
    same_for_each: Mapping[str, str] = field(default_factory=dict)  # for a column, a key on which it does not depend

    @property
    def game(self) -> str:
        return self.name.split()[0]

    @property
    def may_simulate(self) -> bool:
        """Whether it may be simulated though the question does not ask for that."""
        return self.simulated or bool(self.trials)

    def method_for(self, asked: Method) -> Method:
        """The study's ``simulate`` holds unless the question itself asks for trials or for fractions."""
        return asked if asked.trials or asked.fractions else replace(asked, trials=self.trials)

    def method_in_tools(self, asked: Method) -> Method:
        """A balancing tool's trials and seed hold only for what a study may simulate. All else stays exact."""
        return asked if self.simulated or self.own else Method()

    def rows_in_report(self, study: Sections) -> int:
        if self.size:
            return self.size(study)
        return math.prod(len(option.default(study)) for option in self.options if option.form == "many")

    def read(self, study: Sections, given: Options) -> dict[str, Any]:
        """Every option's value, from those given and the defaults."""
        known = {option.name: option for option in self.options}
        values = {}
        problems = [unknown("option", name, known) for name in given if name not in known]
        for name, option in known.items():
            try:
                values[name] = option.default(study) if given.get(name) is None else option.read(given[name])
            except InputError as error:
                if len(error.problems) == 1 and type(error) is not InputError:
                    raise error.at(name) from None
                problems += error.at(name).problems
        if problems:
            raise InputError(*problems)
        return values

    def reads_of(self, query: Query, given: Options) -> set[tuple[str, ...]] | None:
        """Each (rule,) and each (table, row, field) that can change these rows, if the table can tell.

        It works the rows out, unless that has been done for the same query.
        """
        query = replace(query, method=self.method_for(query.method))
        with one_thread():
            return self.reader(query, self.read(query.study, given)) if self.reader else None

    def compute(self, query: Query, given: Options) -> list[Row]:
        query = replace(query, method=self.method_for(query.method))
        with one_thread():  # once for all rows, as switching takes longer than a small row
            rows = list(itertools.islice(self.rows(query, **self.read(query.study, given)), limits.ROWS.most + 1))
        limits.ROWS.check(len(rows), "Choose fewer values.")
        return rows
