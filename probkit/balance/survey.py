"""All of a study's tables, under its own rules or others. A table is worked out again only if that can change it."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from probkit.base.errors import LimitError, warn
from probkit.base.readers import keyword
from probkit.base.records import Record
from probkit.language import Words
from probkit.study.model import GAMES, Study
from probkit.study.overrides import SETTINGS, Address, setting_text, with_changes
from probkit.study.settings import Setting
from probkit.study.tables import Options, Query, Row, Table
from probkit.tables.catalog import TABLES


class Variant(NamedTuple):
    """One ruling read another way."""

    game: str
    setting: Setting
    value: object
    current: str  # the reading in force, as it is typed


@dataclass(frozen=True)
class Survey:
    study: Study
    games: tuple[str, ...] = GAMES
    words: Words = field(default_factory=Words)
    skipped: list[str] = field(default_factory=list)
    _found: dict[object, tuple[list[Row], set[str]]] = field(default_factory=dict)

    def tables(self) -> list[Table]:
        return [table for table in TABLES.values() if table.game in self.games]

    def variants(self, game: str) -> Iterator[Variant]:
        for setting in SETTINGS[game].values():
            current = Address(game, setting, None).value_in(self.study)
            for value in setting.readings if setting.kind_of(current) == "ruling" else ():
                if setting.read(value) != current:
                    yield Variant(game, setting, value, setting_text(setting, current))

    def rows(self, table: Table, variant: Variant | None = None, options: Options | None = None) -> list[Row]:
        """The rows that cover the study, or those of some ``options``."""
        cases = table.cases(self.study) if options is None else [options]
        parts = [self._case(table, case, variant) for case in cases]
        return parts[0] if len(parts) == 1 else [row for part in parts for row in part]

    def skip(self, name: str, error: LimitError) -> None:
        self.skipped.append(name)
        warn(f"left out, as too large to work out exactly: {error}")

    def _case(self, table: Table, options: Options, variant: Variant | None) -> list[Row]:
        key = table.name, repr(options)
        if key not in self._found:
            read: set[str] = set()
            self._found[key] = self._compute(table, _watching(self.study, table.game, read), options), read
        rows, read = self._found[key]
        if variant is None or variant.setting.name not in read or not rows:
            return rows
        other = (*key, variant.setting.name, variant.value)
        if other not in self._found:
            study = with_changes(self.study, [(Address(variant.game, variant.setting, None), variant.value)])
            self._found[other] = self._compute(table, study, options), set()
        return self._found[other][0]

    def _compute(self, table: Table, study: Study, options: Options) -> list[Row]:
        try:
            return table.compute(Query(study, words=self.words), options)
        except LimitError as error:
            if not options:
                raise
            self.skip(", ".join(value for value in options.values() if isinstance(value, str)), error)
            return []


def _watching(study: Study, game: str, read: set[str]) -> Study:
    """The same study, but its rules note in ``read`` each setting that is looked at."""
    rules = getattr(study, game).rules

    def look(self: Record, name: str) -> Any:
        read.add(name)
        return object.__getattribute__(self, name)

    watched = copy.copy(rules)
    object.__setattr__(watched, "__class__", type("Rules", (type(rules),), {"__getattribute__": look}))
    return study.replace(**{game: getattr(study, game).replace(rules=watched)})


def where_of(table: Table, row: Row) -> str:
    return ", ".join(f"{key}={row[key]}" for key in table.keys if key in row)


def games_named(game: str | None) -> tuple[str, ...]:
    """One game, or both for None."""
    return GAMES if game is None else (keyword("game", *GAMES)(game),)
