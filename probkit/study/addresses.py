"""What a name means in ``--rule`` and ``--vary``: a setting, or a key of the study's characters and other records."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from probkit.base.data import DataTable
from probkit.base.errors import InputError, listed, shown, unknown
from probkit.base.readers import fold
from probkit.base.records import Record, entries_of
from probkit.language import LANGUAGES, Words
from probkit.study.data import data_in, typed_field
from probkit.study.games import Declaration
from probkit.study.model import Study, games_at_hand
from probkit.study.settings import Setting, entry_position

Path = tuple[str | int, ...]  # keys and positions, from a game's section down
_PART = re.compile(r"""(?:^|\.)(\s*"[^"]*"\s*|\s*'[^']*'\s*|[^.]*)""")  # between dots, or in quotes


class Address(NamedTuple):
    game: str
    setting: Setting
    entry: str | None  # of a list or map
    in_records: tuple[Path, ...] = ()  # where the value stands, if not among the rules

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.in_records or (("rules", self.setting.name),)

    @property
    def is_field(self) -> bool:
        """Whether it names a field of a data table."""
        return self.paths[0][0] == "data"

    @property
    def root(self) -> str:
        """The setting or data table that it lies in."""
        return str(self.paths[0][1]) if self.is_field else self.setting.name

    def value_in(self, study: Study) -> Any:
        return self.spelt_out(at(study.section(self.game), self.paths[0]), self.paths[0], study)

    def spelt_out(self, value: object, path: Path, study: Study) -> Any:
        """Where an entry is meant, the game may spell out those that go without saying."""
        spell_out = study.game(self.game).spell_out
        if self.entry is not None and self.in_records and spell_out:
            return spell_out(study.section(self.game), path, value, self.entry)
        return value


def at(value: Any, path: Path) -> Any:
    for position, step in enumerate(path):
        if isinstance(value, DataTable):
            return value.get_field(str(step), str(path[position + 1]))
        value = value[step] if isinstance(step, int) else getattr(value, step)
    return value


def name_part(name: str) -> str:
    """A character's or other record's name, as it is typed between the dots."""
    name, quote = name.replace(" ", "_"), '"' if "'" in name else "'"
    return f"{quote}{name}{quote}" if "." in name or "=" in name else name


def _parts(name: str) -> list[str]:
    return [part.strip().strip("\"'") for part in _PART.findall(name)]


def address(name: str, study: Study) -> Address:
    """The game's name may lead, and must where two games would fit."""
    parts = _parts(name)
    named = [game for game in study.known_games if game.name == fold(parts[0]) and len(parts) > 1]
    first, *rest = parts[1:] if named else parts
    likely = named or games_at_hand(study)
    owners = [game for game in likely if fold(first) in data_in(study.section(game.name))]
    if len(owners) > 1:
        raise InputError(
            f"this fits {listed(game.name for game in owners)}. Put the game first, as in {owners[0].name}.{name}."
        )
    if owners:
        return _in_data(owners[0].name, data_in(study.section(owners[0].name))[fold(first)], rest)
    for games in (likely, named or study.known_games):
        owners = [game for game in games if fold(first) in game.settings]
        if len(owners) > 1:
            ways = " or ".join(f"{game.name}.{name}" for game in owners)
            raise InputError(f"more than one game has the setting {shown(first)}. Write {ways}.")
        if owners:
            return Address(owners[0].name, owners[0].settings[fold(first)], ".".join(rest) if rest else None)
    owners = [game for game in likely if fold(first) in _lists_of(game)]
    if owners:
        return _in_records(study, owners, name, fold(first), rest)
    in_full = _in_full(study, likely, first, rest)
    if in_full:
        raise InputError(f"{shown(first)} is no setting. Name it in full, as in {in_full}.")
    lists = dict.fromkeys(known for game in likely for known in _lists_of(game)) if rest else ()
    tables = [table for game in likely for table in data_in(study.section(game.name))]
    raise InputError(
        unknown("setting", first, [*tables, *lists, *(known for game in likely for known in game.settings)])
    )


def _in_data(game: str, table: DataTable, parts: Sequence[str]) -> Address:
    """``TABLE.ROW.FIELD``. With ``all`` for the row, it is that field in every row that has it."""
    if len(parts) < 2:
        raise InputError(f"say which row and field is meant, as in {table.name}.ROW.FIELD or {table.name}.all.FIELD.")
    typed_row = ".".join(parts[:-1])  # it may be called 5..10
    if not table.has_row(typed_row):  # such as Mk. II, which has lost its space
        typed_row = next((row for row in table if fold(".".join(_parts(row))) == fold(typed_row)), typed_row)
    field = fold(parts[-1])
    every_row = fold(typed_row) == "all" and not table.has_row(typed_row)
    rows = list(table.listed) if every_row else [table.row_named(typed_row)]
    if field not in table.field_names():
        raise InputError(f"{table.name}: {unknown('field', parts[-1], table.field_names())}")
    if every_row:
        rows = [row for row in rows if table.get_field(row, field) is not None]
    paths = tuple(("data", table.name, row, field) for row in rows)
    return Address(game, Setting(field, None, (), typed_field), None, paths)


def _in_full(study: Study, games: Sequence[Declaration], first: str, rest: Sequence[str]) -> str:
    """The whole name, where only a record's key was given, or only its own name and key."""
    for game in games:
        for table in data_in(study.section(game.name)).values():
            if table.has_row(first):
                return ".".join([table.name, name_part(first), *(rest or ["FIELD"])])
            if fold(first) in table.field_names() and not rest:
                return f"{table.name}.all.{first}"
        for kind in _lists_of(game):
            for _, one in _records(study.section(game.name), kind, ()):
                if fold(first) == fold(one.name):
                    return ".".join([kind, name_part(first), *(rest or ["KEY"])])
                if fold(first) in entries_of(type(one)) and not rest:
                    return f"{kind}.all.{first}"
    return ""


def _lists_of(game: Declaration) -> list[str]:
    return [key for key in vars(game.blank) if key not in ("rules", "data")]


def _in_records(study: Study, games: Sequence[Declaration], typed: str, kind: str, parts: Sequence[str]) -> Address:
    """``KIND.NAME.KEY`` means that key in every record of that kind and name that has it."""
    if len(parts) < 2:
        raise InputError(f"say whose key is meant, as in {kind}.NAME.KEY or {kind}.all.KEY; not {shown(typed)}.")
    every = [(game.name, *found) for game in games for found in _records(study.section(game.name), kind, ())]
    meant = [found for found in every if fold(found[2].name) == fold(parts[0])]
    meant = meant or [found for found in every if fold(parts[0]) in _translations(found[2].name)]
    meant = meant or (every if fold(parts[0]) == "all" else [])
    if not meant:
        raise InputError(f"{kind}: {unknown('name', parts[0], dict.fromkeys(one.name for _, _, one in every))}")
    having = [found for found in meant if fold(parts[1]) in entries_of(type(found[2]))]
    if not having or fold(parts[1]) == "name":
        keys = dict.fromkeys(key for _, _, one in meant for key in entries_of(type(one)) if key != "name")
        raise InputError(f"{kind}.{parts[0]}: {unknown('key', parts[1], keys)}")
    owners = list(dict.fromkeys(game for game, _, _ in having))
    if len(owners) > 1:
        raise InputError(f"this fits {listed(owners)}. Put the game first, as in {owners[0]}.{typed}.")
    places = list[Address]()
    errors = list[InputError]()
    for game, path, one in having:
        try:
            places.append(_in_record(study, game, one, path, parts[1:]))
        except InputError as error:
            errors.append(error)
    if not places:
        raise errors[-1].at(".".join((kind, *parts[:2])))
    return places[0]._replace(in_records=tuple(place.paths[0] for place in places))


def _in_record(study: Study, game: str, record: Record, path: Path, parts: Sequence[str]) -> Address:
    """Refuses a step or an entry that this record does not have."""
    path, setting, entry = _descend(record, path, parts)
    place = Address(game, setting, entry, (path,))
    if entry is not None:
        entry_position(place.value_in(study), entry)
    return place


def _translations(name: str) -> set[str]:
    """A cure in German names the built-in study's characters in German, and must work as it is typed."""
    return {fold(Words(lang).term("starter", name)) for lang in LANGUAGES}


def _records(parent: Any, kind: str, path: Path) -> Iterator[tuple[Path, Any]]:
    """The records in every list called ``kind``, however deep."""
    for key, value in vars(parent).items():
        for position, item in enumerate(value) if _holds_records(value) else ():
            if key == kind:
                yield (*path, key, position), item
            yield from _records(item, kind, (*path, key, position))


def _holds_records(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], Record)


def _descend(record: Record, path: Path, parts: Sequence[str]) -> tuple[Path, Setting, str | None]:
    """Follow the parts through records inside records, as in ``steps.2.KEY``."""
    known = entries_of(type(record))
    (key, *rest) = parts
    key = fold(key)
    if key not in known:
        raise InputError(unknown("key", key, known))
    value = getattr(record, key)
    if isinstance(value, Record) and rest:
        return _descend(value, (*path, key), rest)
    if not _holds_records(value):
        return (*path, key), Setting(key, known[key].default, (), known[key].read), ".".join(rest) if rest else None
    if len(rest) < 2:
        raise InputError(f"say which of the {key} and which of its keys, as in {key}.1.KEY.")
    position = entry_position(value, rest[0])
    return _descend(value[position], (*path, key, position), rest[1:])
