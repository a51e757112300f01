"""Rows as a tidy DataFrame, which carries in ``attrs`` what charts and writers need to know of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any

import pandas as pd

from probkit.base.errors import InputError
from probkit.engine.results.distribution import Result
from probkit.engine.results.estimates import Estimate
from probkit.engine.rolls.roll import Joint
from probkit.engine.running.method import Method
from probkit.language import Words
from probkit.study.model import Study
from probkit.study.tables import Kind, Row, Table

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
    trials: int = 0
    seed: int = 0
    own: bool = False  # its columns are named by a designer, and stay as they are
    game: str = ""  # whose table it is, if any game's
    figure_kinds: Mapping[str, Kind] = field(default_factory=dict)  # where rows quote tables: by "table: column"

    # As in ``Table``.
    title: str = ""
    lower_is_better: Sequence[str] = ()
    player_chooses: Sequence[str] = ()
    dice: Sequence[str] = ()
    named_by: Mapping[str, str] = field(default_factory=dict)
    remarks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unlisted: Sequence[str] = ()
    topics: Mapping[str, str] = field(default_factory=dict)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def quoted_kind(self, row: Row) -> Kind | None:
        """In a comparison or a list of targets, each row says which table's column it holds."""
        return self.figure_kinds.get(f"{row.get('table')}: {row.get('column')}")

    def label(self, column: str, words: Words) -> str:
        name = column if self.own else words.term("column", column)
        if name == column and (better := re.fullmatch(r"(.+)_or_better", column)):
            name = words("column.or_better", outcome=better[1])
        return f"{name} ({self.marks[column]})" if column in self.marks else name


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
    """What is known of a frame. For columns that are not ours, whole numbers and text are taken to be keys."""
    known = _present(About(**frame.attrs.get("probkit", {"name": "", "keys": (), "kinds": {}, "own": True})), frame)
    keys, kinds = list(known.keys), dict(known.kinds)
    for name in frame.columns:
        is_end = any(name.endswith(end) and name.removesuffix(end) in frame for end in ENDS)
        if name in keys or name in kinds or is_end:
            continue
        if frame[name].dtype.kind == "f" or (len(frame) and isinstance(frame[name].iloc[0], Fraction)):
            kinds[name] = kind_of(name, frame[name].tolist())
        else:
            keys.append(name)
    return replace(known, keys=keys, kinds=kinds)


def kind_of(name: str, values: Sequence[Any]) -> Kind:
    """A figure is a chance if it lies from 0 to 1, unless its name says that it is an average."""
    if any(isinstance(value, str) for value in values):
        return "text"
    is_mean = re.search("mean|average|expected|median|^sd$", name.lower()) or all(type(v) is int for v in values)
    return "mean" if is_mean or any(not 0 <= float(v) <= 1 for v in values if v is not None and v == v) else "chance"


def checked(table: object) -> pd.DataFrame:
    """A caller's table or result, with any named index as columns."""
    table = table.to_series() if isinstance(table, Result) else table
    table = table.to_frame() if isinstance(table, pd.Series | Joint) else table
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"expected a table (a DataFrame), not a {type(table).__name__}.")
    frame = table.reset_index() if any(table.index.names) else table
    return frame if all(isinstance(name, str) for name in frame.columns) else frame.rename(columns=str)


def rows_of(frame: pd.DataFrame) -> list[Row]:
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*(frame[c].tolist() for c in frame), strict=True)]
