"""All of a study's tables, under its own rules or others. A table is worked out again only if that can change it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base.errors import LimitError, warn
from probkit.language import Words
from probkit.study.games import Declaration
from probkit.study.model import Study, games_in
from probkit.study.overrides import Address, setting_text, with_changes
from probkit.study.settings import Setting
from probkit.study.tables import Options, Query, Row, Table


class Variant(NamedTuple):
    """One ruling read another way."""

    game: str
    setting: Setting
    value: object
    current: str  # the reading in force, as it is typed


@dataclass(frozen=True)
class Survey:
    study: Study
    games: tuple[Declaration, ...]
    words: Words = field(default_factory=Words)
    skipped: list[str] = field(default_factory=list)
    _found: dict[object, list[Row]] = field(default_factory=dict)

    def tables(self) -> list[Table]:
        return [table for game in self.games for table in game.tables]

    def variants(self, game: str) -> Iterator[Variant]:
        for setting in self.study.game(game).settings.values():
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
            self._found[key] = self._compute(table, self.study, options)
        rows = self._found[key]
        if variant is None or not rows or (table.reads is not None and variant.setting.name not in table.reads):
            return rows
        other = (*key, variant.setting.name, variant.value)
        if other not in self._found:
            study = with_changes(self.study, [(Address(variant.game, variant.setting, None), variant.value)])
            self._found[other] = self._compute(table, study, options)
        return self._found[other]

    def _compute(self, table: Table, study: Study, options: Options) -> list[Row]:
        try:
            return table.compute(Query(study, words=self.words), options)
        except LimitError as error:
            if not options and not table.own:
                raise
            self.skip(", ".join(value for value in options.values() if isinstance(value, str)) or table.name, error)
            return []


def where_of(table: Table, row: Row) -> str:
    return ", ".join(f"{key}={row[key]}" for key in table.keys if key in row)


def games_covered(game: str | None, plain: Study, changed: Study) -> tuple[Declaration, ...]:
    """The one game named; or those that the study speaks of, and any whose rules were changed on the way."""
    if game is not None:
        return (changed.game(game),)
    spoken = games_in(plain)
    return tuple(
        one for one in changed.known_games if one in spoken or plain.section(one.name) != changed.section(one.name)
    )
