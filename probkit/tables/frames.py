"""Rows as a tidy DataFrame, which carries in ``attrs`` what charts and writers need to know of it."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from probkit.base.errors import InputError, listed, warn
from probkit.base.text import printable
from probkit.engine.results.distribution import Distribution, Result, Sample
from probkit.engine.results.estimates import Estimate
from probkit.engine.rolls.joint import Joint
from probkit.engine.running.method import Method
from probkit.language import Words
from probkit.study.model import Study
from probkit.study.tables import Kind, Layout, Row, Table
from probkit.tables.catalog import tables_of
from probkit.tables.kinds import could_be, evident_kind

AnyTable = pd.DataFrame | pd.Series | Distribution | Sample | Joint
ENDS = ("_low", "_high")


@dataclass(frozen=True)
class About:
    """``kinds`` covers the columns that are not keys, without the ends of their intervals."""

    name: str
    keys: Sequence[str]
    kinds: Mapping[str, Kind]
    chart: str = "own"
    across: str | None = None
    marks: Mapping[str, str] = field(default_factory=dict)
    ranked: Sequence[str] = ()  # a designer's named outcomes, from worst to best
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()  # those that were given as it was worked out
    trials: int = 0
    seed: int = 0
    own: bool = False  # its columns are named by a designer, and stay as they are
    game: str = ""  # whose table it is, if any game's
    figure_kinds: Mapping[str, Kind] = field(default_factory=dict)  # where rows quote tables: by "table: column"
    sorted_by: str = ""  # the column by which its rows stand best first
    guessed: Sequence[str] = ()  # taken for chances only because they lie from 0 to 1
    reshaped: bool = False  # its keys or columns are not those that its own chart and layout count on
    labels: Mapping[str, str] = field(default_factory=dict)  # in place of the usual ones

    # As in ``Table``.
    title: str = ""
    lower_is_better: Sequence[str] = ()
    player_chooses: Sequence[str] = ()
    even: Sequence[str] = ()
    dice: Sequence[str] = ()
    named_by: Mapping[str, str] = field(default_factory=dict)
    remarks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unlisted: Sequence[str] = ()
    layouts: Sequence[Layout] = ()
    same_for_each: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_encounter(self) -> bool:
        """Only an encounter has charts of its members and rounds."""
        return any(Layout(*layout).topic in ("members", "rounds") for layout in self.layouts)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def quoted_kind(self, row: Row) -> Kind | None:
        """In a comparison or a list of targets, each row says which table's column it holds."""
        return self.figure_kinds.get(f"{row.get('table')}: {row.get('column')}")

    def label(self, column: str, words: Words) -> str:
        if column in self.labels:
            return self.labels[column]
        name = printable(column) if self.own else words.term("column", printable(column))
        better = re.fullmatch(r"(.+)_or_better", column)
        if better and name == column:
            name = words("column.or_better", outcome=better[1])
        return f"{name} ({self.marks[column]})" if column in self.marks else name

    def spoken(self, column: str, words: Words) -> str:
        """The label as a reader would say it: a designer's name stays, but for its underscores."""
        if self.is_encounter and column not in self.labels and words.has(f"encounter.{column}"):
            return words(f"encounter.{column}")
        label = self.label(column, words)
        return (label.replace("_", " ").strip() or column) if self.own else label


def about_table(table: Table, study: Study) -> About:
    shared = {one.name: getattr(table, one.name) for one in fields(About) if hasattr(table, one.name)}
    game = table.game if table.game != table.name else ""
    shared.update(kinds=dict(table.columns), marks=table.marks(study), game=game)
    return About(**shared)


def figure_kinds(tables: Iterable[Table]) -> dict[str, Kind]:
    """For ``About.figure_kinds``."""
    return {f"{table.name}: {column}": kind for table in tables for column, kind in table.columns.items()}


def frame_of(rows: Sequence[Row], about: About, method: Method | None = None) -> pd.DataFrame:
    """Estimates become three columns. Without rows, the frame still has all its columns."""
    data: dict[str, Any] = {}
    for name in dict.fromkeys(name for row in rows for name in row) if rows else [*about.keys, *about.kinds]:
        values = [row.get(name) for row in rows]
        if any(isinstance(value, Estimate) for value in values):
            for suffix, end in zip(("", *ENDS), ("value", "low", "high"), strict=True):
                data[name + suffix] = [getattr(value, end, value) for value in values]
        else:
            data[name] = values
    frame = pd.DataFrame(data)
    if method:
        about = replace(about, trials=method.trials, seed=method.seed)
    frame.attrs["probkit"] = vars(_present(about, frame))
    return frame


def _present(about: About, frame: pd.DataFrame) -> About:
    kinds = {name: about.kinds[name] for name in frame.columns if name in about.kinds}
    return replace(about, keys=[key for key in about.keys if key in frame], kinds=kinds, notes=list(about.notes))


def about_of(frame: pd.DataFrame) -> About:
    """What a frame's columns hold, for showing or judging them. Warns of what was guessed in a caller's table."""
    about = read_about(frame)
    if about.guessed and frame.attrs.get("probkit", {}).get("guessed"):
        warn(
            f"this table does not say what its figures are. These are taken for chances: {listed(about.guessed, 8)}. "
            "Say it with declare_columns(table, chances=[...], means=[...]). If pandas has reshaped one of probkit's "
            "tables, declare_columns(table, like=original) brings back what was known."
        )
    return about


def read_about(frame: pd.DataFrame) -> About:
    """What was declared, as far as it still holds. Of other columns, whole numbers and text are taken to be keys."""
    declared = _declared(frame)
    known = _present(declared, frame)
    keys = list(known.keys)
    kinds = dict(known.kinds)
    guessed = set(known.guessed)
    for name in frame.columns:
        if name in keys or _is_end(name, frame):
            continue
        values = frame[name].tolist()
        if name in kinds:
            if not could_be(kinds[name], values):  # as after multiplying by 100
                kinds[name] = evident_kind(name, values) or "mean"
        elif any(isinstance(value, float | Fraction) and value == value for value in values):
            kind = evident_kind(name, values)
            kinds[name] = kind or "chance"
            guessed |= set() if kind else {name}
        elif frame[name].dtype.kind == "f":  # no figure exists
            kinds[name] = "mean"
        else:
            keys.append(name)
    is_whole = keys == list(declared.keys) and declared.kinds.items() <= kinds.items()
    return replace(
        known,
        keys=keys,
        kinds=kinds,
        guessed=[name for name, kind in kinds.items() if name in guessed and kind == "chance"],
        reshaped=declared.reshaped or not is_whole,
    )


def _is_end(name: str, frame: pd.DataFrame) -> bool:
    """Whether the column is one end of another's interval, of which both ends are there."""
    figure = name.rpartition("_")[0]
    return name.endswith(ENDS) and all(figure + end in frame for end in ("", *ENDS))


def _declared(frame: pd.DataFrame) -> About:
    """pandas drops ``attrs`` in a merge or a CSV file. A built-in table is then known by its columns."""
    if "probkit" in frame.attrs:
        return About(**frame.attrs["probkit"])
    study = Study()
    names = set(frame.columns)
    matches = []
    for table in tables_of(study).values():
        needed = {*table.keys, *table.columns} - set(table.needs)
        if needed <= names:
            # Marks such as 8+ depend on the rules, which are lost.
            matches.append(_present(replace(about_table(table, study), marks={}), frame))
    return max(matches, key=lambda about: len(about.kinds), default=About("", (), {}, own=True))


def with_about(frame: pd.DataFrame, about: About) -> pd.DataFrame:
    """A copy of the frame that carries ``about``."""
    told = frame.copy()
    told.attrs = {**frame.attrs, "probkit": vars(about)}
    return told


def checked(table: object) -> pd.DataFrame:
    """A caller's table or result as plain columns, however pandas has reshaped it. Its index becomes keys."""
    table = table.to_series() if isinstance(table, Result) else table
    table = table.to_frame() if isinstance(table, pd.Series | Joint) else table
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"expected a table (a DataFrame), not a {type(table).__name__}.")
    frame, labels = _flattened(table)
    about = _declared(frame)
    if labels and table.index.names == [None]:  # as after describe(): what were keys now holds figures
        figures: dict[str, Kind] = {key: "mean" for key in about.keys if key in frame and frame[key].dtype.kind == "f"}
        about = replace(about, keys=[key for key in about.keys if key not in figures], kinds={**about.kinds, **figures})
    added = [name for name in labels if name not in about.keys and name not in about.kinds]
    if added:
        about = replace(about, keys=[*added, *about.keys], reshaped=True)
    return with_about(frame, read_about(with_about(frame, about)))


def rows_of(frame: pd.DataFrame) -> list[Row]:
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*(frame[c].tolist() for c in frame), strict=True)]


def _flattened(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Plain columns with a name each, and the names of those that were its index. No label is lost on the way."""
    names = _distinct([_name_of(column, list(table.columns.names)) for column in table.columns])
    columns = {name: _plain(table.iloc[:, position]) for position, name in enumerate(names)}
    labels: dict[str, Any] = {}
    for level in _telling_levels(table):
        values = _plain(table.index.get_level_values(level).to_series())
        name = "label" if table.index.names[level] is None else str(table.index.names[level])
        if name not in columns or not values.equals(columns[name]):  # as after set_index(drop=False)
            labels[_distinct([*columns, *labels, name])[-1]] = values
    frame = pd.DataFrame(labels | columns)
    frame.attrs = table.attrs
    return frame, list(labels)


def _name_of(column: Hashable, levels: list[Hashable]) -> str:
    """A column of several levels is named by all of them, as in "success st=6"."""
    if not isinstance(column, tuple) or len(levels) == 1:
        return str(column)
    named = zip(levels, column, strict=True)
    return " ".join(str(part) if level is None else f"{level}={part}" for level, part in named if part != "")


def _distinct(names: list[str]) -> list[str]:
    """A name that comes again gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        free = name
        count = 1
        while free in taken:
            count += 1
            free = f"{name} ({count})"
        taken[free] = None
    return list(taken)


def _telling_levels(table: pd.DataFrame) -> range:
    """The levels of the index, less a last one that only numbers the rows."""
    index = table.index
    last = table.index.nlevels - 1
    if index.names[last] is not None or (len(index) and index.get_level_values(last).dtype.kind not in "iu"):
        return range(index.nlevels)
    if last:  # as after concat or stack: the numbers stay if nothing else tells the rows apart
        outer = [index.get_level_values(level) for level in range(last)]
        keys = [column.astype(str) for _, column in table.select_dtypes(exclude="float").items()]
        if len(set(zip(*outer, *keys, strict=True))) < len(index):
            return range(index.nlevels)
    return range(last)


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """With Python's own values, None or NaN for what is missing, and a list as its text."""
    column = column.reset_index(drop=True)
    if column.dtype.kind == "f":
        return column.astype(float)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        return column
    return pd.Series([_plain_value(value) for value in column.tolist()], dtype=object)


def _plain_value(value: object) -> object:
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, np.number | np.bool_):
        return value.item()
    return value if isinstance(value, Hashable) else str(value)
