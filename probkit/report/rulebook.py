"""A chapter with the rules of a designer's own game, for somebody else to check: settings, data and formulas.

It follows the records of the study file by their shape, so a new key is printed without being named here.
"""

import textwrap
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from probkit.base.data import DataRow, DataTable, Field
from probkit.base.readers import fold
from probkit.base.records import Record, entries_of
from probkit.language import Words
from probkit.notation.text import words_in
from probkit.report.building import Report
from probkit.report.defaults import heading_of
from probkit.report.document import Block, Heading, ListingBlock, ListingLine, TableBlock, Text
from probkit.report.grids import Grid
from probkit.study.data import data_in
from probkit.study.games import Declaration
from probkit.study.overrides import changed_records, setting_text
from probkit.study.settings import typed

_FIELDS_ACROSS = 12  # of one printed table
_ROWS_IN_PLACE = 400  # a longer data table goes to the appendix
_TOLD_ELSEWHERE = ("title", "about")
Data = Mapping[str, DataTable]


def chapter(report: Report, game: Declaration) -> Iterator[Block]:
    """A game from Python has only settings to show, and a built-in one has its rules in the chapter on method."""
    if not game.own or not (game.written or game.settings):
        return
    words = report.words
    yield Heading(words("rulebook.title", game=game.title_in(words)), 1, new_page=True)
    if game.written:
        yield Text(words("rulebook.intro"))
    settings = _settings(report, game)
    if settings.rows:
        yield TableBlock(settings, words("caption.settings", game=game.title_in(words)))
    if not game.written:
        return
    data = data_in(report.study.section(game.name))
    listings = dict(_listings(game, game.written, data, words))
    formulas = [line.text for listing in listings.values() for line in listing.lines]
    read = _words_read([*formulas, *(row[1] for row in settings.rows)], data)
    if data:
        yield Heading(words("rulebook.data"), 2)
    changes = changed_records(report.study, game.name, report.as_given)
    if changes:
        yield Text(words("note.rules", rules=words("format.semicolon").join(changes)), "note")
    for table in data.values():
        yield from _data_table(report, table, read)
    for title, listing in listings.items():
        yield Heading(title, 2)
        yield listing


def _settings(report: Report, game: Declaration) -> Grid:
    values = vars(report.study.section(game.name).rules)
    header = [report.words(f"report.{name}") for name in ("setting", "in_force", "default")]
    rows = [
        [name, setting_text(setting, values[name]), setting_text(setting, setting.default)]
        for name, setting in game.settings.items()
    ]
    return Grid(header, rows, [False] * 3)


def _words_read(formulas: Collection[str], data: Data) -> set[str]:
    """Every word of the formulas, and of the fields that they name. One of those may name a further field."""
    read: set[str] = set()
    texts = set(formulas)
    while texts:
        new = {word for text in texts for word in (*words_in(text), fold(text))} - read
        read |= new
        rows = (fields for table in data.values() for fields in table.values())
        texts = {value for fields in rows for name, value in fields.items() if name in new and isinstance(value, str)}
    return read


def _data_table(report: Report, table: DataTable, read: Collection[str]) -> Iterator[Block]:
    """Only the fields that a formula may read. A wide table comes in several parts."""
    words = report.words
    names = list(dict.fromkeys([*(name for row in table.listed for name in table[row]), *table.default]))
    fields = [name for name in names if name in read]
    starts = range(0, len(fields), _FIELDS_ACROSS)
    for number, start in enumerate(starts, 1):
        own = fields[start : start + _FIELDS_ACROSS]
        values = {row: [table.get_field(row, name) for name in own] for row in table.listed}
        cells = [[row, *(_field_text(value, words) for value in own_values)] for row, own_values in values.items()]
        numeric = [all(len(row[column]) <= 12 for row in cells) for column in range(1, len(own) + 1)]
        caption = words("rulebook.table", table=table.name)
        if len(starts) > 1:
            caption += " " + words("report.chart_part", part=number, count=len(starts))
        yield from report.table_or_appendix(
            Grid([table.name, *own], cells, [False, *numeric]), caption, longest=_ROWS_IN_PLACE
        )
    unread = [name for name in names if name not in read]
    if unread:
        yield Text(words("rulebook.unread", table=table.name, fields=words.join(unread)), "note")


def _field_text(value: Field | None, words: Words) -> str:
    if isinstance(value, float):
        return str(value).replace(".", words("format.point"))
    return "–" if value is None else typed(value)


def _listings(game: Declaration, written: Record, data: Data, words: Words) -> Iterator[tuple[str, ListingBlock]]:
    """The definitions, and then each table, under their headings."""
    if vars(written)["define"]:
        yield words("rulebook.define"), ListingBlock([ListingLine("define", _text(vars(written)["define"]))])
    records = {fold(name): one for kind in vars(written).values() if _holds_records(kind) for name, one in kind}
    for declared in game.tables:
        name = declared.name.removeprefix(f"{game.name} ")
        heading = heading_of(declared)
        title = words("rulebook.formulas", table=heading if fold(heading) == name else f"{heading} ({name})")
        yield title, ListingBlock(list(_lines(records[fold(name)], data, words)))


def _holds_records(value: object) -> bool:
    return isinstance(value, tuple) and any(isinstance(pair, tuple) and isinstance(pair[1], Record) for pair in value)


def _stated(record: Record) -> Iterator[tuple[str, Any]]:
    """Less what an encounter takes from the one that it is like. Inputs stay, since it may also have put them away."""
    taken = vars(record).get("taken", {})
    for key, known in entries_of(type(record)).items():
        value = getattr(record, key)
        if value != known.default and key not in _TOLD_ELSEWHERE and (key == "inputs" or key not in taken):
            yield key, value


def _lines(record: Record, data: Data, words: Words, is_inner: bool = False) -> Iterator[ListingLine]:
    for key, value in _stated(record):
        if _holds_records(value):
            for number, (name, inner) in enumerate(value, 1):
                yield ListingLine(words(f"rulebook.{key}", number=number, name=name), "")
                yield from _lines(inner, data, words, is_inner=True)
        elif key == "inputs":
            yield ListingLine(key, "\n".join(f"{name}: {_input_text(axis, data)}" for name, axis in value))
        elif key == "sides":
            yield ListingLine(key, "\n".join(f"{name}: {_side_text(side)}" for name, side in value))
        else:
            yield ListingLine(key, _text(value), is_inner)


def _text(value: Any) -> str:
    if isinstance(value, Record):
        return "\n".join(f"{key}: {_text(inner)}" for key, inner in _stated(value))
    if not isinstance(value, tuple):
        return textwrap.dedent(typed(value).expandtabs(2)).strip()
    if all(isinstance(item, tuple) for item in value):
        return "\n".join(f"{name}: {_text(inner)}" for name, inner in value)
    return ", ".join(map(_text, value))


def _input_text(axis: tuple[tuple[object, Any], ...], data: Data) -> str:
    values = [value for _, value in axis]
    first = values[0]
    if isinstance(first, DataRow) and values == [DataRow(first.table, row) for row in data[first.table].listed]:
        return first.table
    if len(values) > 2 and type(first) is int and axis == tuple((n, n) for n in range(first, first + len(values))):
        return f"{first}..{values[-1]}"
    named = (
        str(label) if isinstance(value, DataRow) or str(label) == typed(value) else f"{label} = {typed(value)}"
        for label, value in axis
    )
    return ", ".join(named)


def _side_text(side: tuple[tuple[str, str], ...]) -> str:
    return ", ".join(row if copies == "1" else f"{row} × {copies}" for row, copies in side)
