"""Rows that have been worked out, each with what it read. After a change, only those that read it are done again."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from probkit.base.data import DataRow, DataTable

T = TypeVar("T")
Given = Mapping[str, Any]  # rules and data tables, or a row's inputs
Labels = tuple[Any, ...]  # of one row's inputs
Read = tuple[str, ...]  # as in ``Scope.seen``
_VERSIONS = 64  # of the rules and data
_MOST_ROWS = 100_000  # in all but the latest version


class Worked(NamedTuple, Generic[T]):
    result: T
    warnings: tuple[str, ...]
    inputs: Given
    seen: Collection[Read]  # rows that were worked out together share it

    def reads(self) -> Iterator[Read]:
        """Each (rule,) and each (table, row, field). A data table counts as a rule, for the names of its rows."""
        for read in self.seen:
            if read[0] not in self.inputs or len(read) == 3:
                yield read
            elif len(read) == 2:
                yield self.inputs[read[0]].table, self.inputs[read[0]].name, read[1]

    def has_read(self, read: Read) -> bool:
        if read in self.seen:
            return True
        holders = [name for name, value in self.inputs.items() if len(read) == 3 and value == DataRow(*read[:2])]
        return any((name, read[2]) in self.seen for name in holders)


@dataclass(eq=False)
class _Version(Generic[T]):
    question: Hashable
    given: Given
    rows: dict[Labels, Worked[T]] = field(default_factory=dict)


class RowCache(Generic[T]):
    def __init__(self) -> None:
        self._versions: list[_Version[T]] = []  # the last to be of use comes first

    def found(self, question: Hashable, given: Given, keys: Collection[Labels]) -> dict[Labels, Worked[T]]:
        """Those of the rows that hold for these rules and data. The ``question`` is all else that decides them."""
        found: dict[Labels, Worked[T]] = {}
        useful = []
        for version in (version for version in self._versions if version.question == question):
            sought = [key for key in keys if key not in found and key in version.rows]
            changes = list(_changes(version.given, given)) if sought else []
            valid = [key for key in sought if not any(map(version.rows[key].has_read, changes))]
            found |= {key: version.rows[key] for key in valid}
            if valid:
                useful.append(version)
        self._versions = [*useful, *(version for version in self._versions if version not in useful)]
        return found

    def keep(self, question: Hashable, given: Given, rows: Mapping[Labels, Worked[T]]) -> None:
        if not rows:
            return
        asked = (version for version in self._versions if version.question == question)
        same = next((version for version in asked if not any(_changes(version.given, given))), None)
        latest = same if same and len(same.rows) < _MOST_ROWS else _Version(question, given)
        latest.rows.update(rows)
        earlier = [version for version in self._versions if version is not same][: _VERSIONS - 1]
        while sum(len(version.rows) for version in earlier) > _MOST_ROWS:
            earlier.pop()
        self._versions = [latest, *earlier]


def _changes(before: Given, after: Given) -> Iterator[Read]:
    for name in before.keys() | after.keys():
        old = before.get(name)
        new = after.get(name)
        if not isinstance(old, DataTable) or not isinstance(new, DataTable):
            if _differ(old, new):
                yield (name,)
        elif old is not new:
            yield from _changed_fields(old, new)


def _changed_fields(old: DataTable, new: DataTable) -> Iterator[Read]:
    if old.listed != new.listed:
        yield (old.name,)
    same_default = old.default is new.default or not (old.default or new.default)
    for row in old:
        if row not in new or old[row] is not new[row] or not same_default:
            before = old.fields_of(row)
            after = new.fields_of(row) if row in new else {}
            yield from (
                (old.name, row, name) for name in {*before, *after} if _differ(before.get(name), after.get(name))
            )


def _differ(old: object, new: object) -> bool:
    """True is not 1 here."""
    return type(old) is not type(new) or old != new
