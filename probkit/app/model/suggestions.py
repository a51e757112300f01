"""What a control offers where its reader does not say: a target's tables and columns, and values used nearby."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from probkit.app.model.reading import Path
from probkit.base.readers import fold
from probkit.study.model import Study, games_at_hand
from probkit.study.syntax import value_in
from probkit.study.tables import Table
from probkit.tables.catalog import FINDINGS
from probkit.tables.expressions import DICE

_MOST = 40


def option_values(table: Table, name: str, study: Study) -> list[str]:
    """The usual values of a table's option, as they are typed."""
    usual = [value for one in table.options if one.name == name and one.form == "many" for value in one.default(study)]
    return [f"d{one}" if name in table.dice and type(one) is int else str(getattr(one, "name", one)) for one in usual]


def views_of(table: Table) -> list[str]:
    """The switches that each give other rows, or one trial in words. Only one of them can be on."""
    with_rows = [table.needs[key] for key in table.keys if key in table.needs]
    with_trace = [option.name for option in table.options if table.trace and option.name == "trace"]
    return list(dict.fromkeys([*with_rows, *with_trace]))


def first_table(tables: Mapping[str, Table], study: Study) -> str:
    """The one to open on. In a designer's own game, that is where their first target is."""
    own = {fold(name): name for name, table in tables.items() if table.own}
    aimed_at = [own[fold(target.table)] for target in study.targets if fold(target.table) in own]
    return next(iter([*aimed_at, *tables]), "")


@dataclass(frozen=True)
class Suggestions:
    data: Mapping[str, Any]
    study: Study

    def choices(self, path: Path) -> list[str]:
        """All that can stand here, if that is known."""
        match path:
            case ("targets", _, "table"):
                return list(self._tables())
            case ("targets", _, "column"):
                table = self.table_of(path)
                return [name for name, kind in table.columns.items() if kind != "text"] if table else []
            case ("games", _, "encounters", own, "like" | "after"):
                return [name for name in value_in(self.data, path[:3]) if fold(name) != own]
        return []

    def names(self, path: Path) -> list[str]:
        """Names for a further entry."""
        match path:
            case ("targets", _, "where"):
                table = self.table_of(path)
                return list(dict.fromkeys([*table.keys, *(option.name for option in table.options)])) if table else []
        return list(dict.fromkeys(name for value in self._alike(path) if isinstance(value, dict) for name in value))

    def values(self, path: Path) -> list[str]:
        match path:
            case ("targets", _, "where", str(key)):
                table = self.table_of(path)
                if table:
                    return option_values(table, key, self.study)[:_MOST]
        short = (value for value in self._alike(path) if isinstance(value, str) and path[-1] not in ("name", "title"))
        return sorted(set(short))[:_MOST]

    def _tables(self) -> dict[str, Table]:
        tables = [*(table for game in games_at_hand(self.study) for table in game.tables), DICE, FINDINGS]
        return {table.name: table for table in tables}

    def table_of(self, path: Path) -> Table | None:
        named = fold(value_in(self.data, (*path[:2], "table")))
        return next((table for name, table in self._tables().items() if fold(name) == named), None)

    def _alike(self, path: Path) -> Iterator[object]:
        """The values under the same key in the neighbouring entries of a list."""
        for depth in reversed(range(len(path))):
            if isinstance(path[depth], int):
                for entry in value_in(self.data, path[:depth])[:_MOST]:
                    yield value_in(entry, path[depth + 1 :])
                return


def table_moved_by(path: Path, study: Study, shown: str) -> str:
    """The table on show, if an edit at this path can move it; or else the first one that it can."""
    for game in study.known_games:
        section = game.rules_path[:-1]
        if path[: len(section)] != section:
            continue
        match path[len(section) :]:
            case ("rules", setting, *_):
                moved = [table.name for table in game.tables if table.reads is None or setting in table.reads]
            case ("data", *_):
                moved = []
            case (_, str(name), *_) if game.written:
                moved = [table.name for table in game.tables if fold(table.name) == f"{game.name}_{name}"]
            case (str(records), int(), *_):  # the tables that choose their rows from that list
                moved = [one.name for one in game.tables if any(f"{key}s" == records for key in one.keys)]
            case _:
                moved = [table.name for table in game.tables]
        return moved[0] if moved and shown not in moved else shown
    return shown
