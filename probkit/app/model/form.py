"""The controls for a study, as a tree of plain data. They follow from what its games' readers say that they take."""

import contextlib
import dataclasses
import itertools
import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from probkit.app.model import encounters
from probkit.app.model.reading import CheckedText, Mistake, Path
from probkit.app.model.suggestions import Suggestions
from probkit.app.model.values import box_text, list_text, plain, value_of
from probkit.app.model.wording import column_label, key_label, sentence, setting_label, spoken, table_title
from probkit.base.errors import InputError
from probkit.base.readers import Reader, Takes, fold, mapping_of, takes
from probkit.base.records import Record, entries_of, facts_of, reader_of, record
from probkit.games.written.records import KINDS, WrittenAction, WrittenEncounter, WrittenGame, WrittenTarget
from probkit.language import Words, capital
from probkit.study.addresses import at
from probkit.study.games import Declaration, free_name
from probkit.study.model import Study, games_at_hand
from probkit.study.overrides import setting_text
from probkit.study.settings import Setting
from probkit.study.splices import OnOneLine
from probkit.study.syntax import value_in

_SUMMARY_LETTERS = 80
_MOST_BOXES = 7  # a longer list of numbers is typed in one
_UNLISTED = ("name", "about")  # in the summary of a record
_ORDERED = ("outcomes", "show", "figures", "choices", "actions", "sides")  # named entries whose order matters
_FIRST_KEYS: dict[type, tuple[str, ...]] = {  # what a designer changes most, where the record does not begin with it
    WrittenGame: ("rules", "data", "encounters", "rolls", "processes"),
    WrittenEncounter: ("sides", "actions", "start", "out", "initiative"),
    WrittenAction: ("when", "target", "do"),
}


@dataclass
class Node:
    """A control, or a group of them. ``wanted`` is what its reader takes."""

    kind: Literal[
        "group",
        "text",
        "lines",
        "numbers",
        "range",
        "select",
        "several",
        "flag",
        "add",
        "add_named",
        "add_picked",
        "data",
    ]
    path: Path
    label: str
    value: Any = None
    part: str = ""  # tells apart nodes with the same path
    hint: str = ""
    choices: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # for those choices that are not shown as they are
    span: tuple[int, int] | None = None
    stated: bool = False  # whether the text has it
    removal: Literal["", "reset", "remove"] = ""
    place: tuple[int, int] | None = None  # where the order matters: its position, and how many there are
    key: str = ""  # as it is typed, if it can be renamed
    is_name: bool = False  # whether its value is the name of its record, which other places may use
    written_first: list[tuple[Path, Any]] = field(
        default_factory=list
    )  # what holds it, if the text does not spell that out
    open: bool = False
    children: list["Node"] = field(default_factory=list)
    mistakes: list[tuple[str, bool]] = field(default_factory=list)  # each message, and whether it is only a warning
    wanted: Takes = field(default_factory=Takes)

    @property
    def id(self) -> str:
        return node_id(self.path, self.part)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def for_page(self) -> dict[str, Any]:
        private = ("path", "part", "wanted", "written_first")
        sent = {name: value for name, value in vars(self).items() if name not in private}
        return sent | {"id": self.id, "children": [child.for_page() for child in self.children]}


def node_id(path: Path, part: str = "") -> str:
    """Such as ``targets.0.name``. A key that could be mistaken for more is quoted."""
    steps = (str(step) if isinstance(step, int) or step.isidentifier() else json.dumps(step) for step in path)
    return ".".join(steps) + (f":{part}" if part else "")


def games_by_interest(good: CheckedText | None) -> list[Declaration]:
    """The designer's own come first, and then the others in the order of the text."""
    study = (good and good.study) or Study()
    keys = [fold(key) for key in (good and good.data) or ()]
    return sorted(games_at_hand(study), key=lambda game: (not game.own, [*keys, game.name].index(game.name)))


def groups_around(path: Path, good: CheckedText | None) -> set[str]:
    """The ids of the groups that must be open to see what stands at this path."""
    ids = {node_id(path[:depth]) for depth in range(1, len(path) + 1)}
    for game in games_by_interest(good):
        if path[: len(game.rules_path)] == game.rules_path:
            ids |= {node_id(game.rules_path, _part_of(game, path))}
    return ids


def groups_to_fill_in(data: object, path: Path) -> set[str]:
    """The ids of the groups to open in a new entry: an encounter's sides, and its own actions."""
    if path[2::2] != ("encounters",) or len(path) != 4:
        return set()
    inner = [(key, fold(name)) for key in ("sides", "actions") for name in value_in(data, (*path, key)) or ()]
    return {node_id((*path, *steps)) for steps in [("sides",), ("actions",), *inner]}


def _part_of(game: Declaration, path: Path) -> str:
    """House rules and rulings share a path, and are two groups."""
    settings = (game.settings.get(str(key)) for key in path[len(game.rules_path) :][:1])
    return "rulings" if any(setting and setting.readings for setting in settings) else "house"


def controls(
    data: Mapping[str, Any],
    good: CheckedText | None,
    words: Words,
    opened: Collection[str],
    mistakes: Sequence[Mistake] = (),
) -> list[Node]:
    """A key that an encounter takes from another is shown as it is in force. An edit gives it a copy of its own."""
    taken = encounters.taken_keys(data, (good and good.study) or Study())
    in_force = encounters.spelt_out(data, taken)
    top = _Form(in_force, good, words, opened).nodes(mistakes)
    for node in (node for root in top for node in root.walk() if node.path[:5] in taken):
        node.written_first.insert(0, (node.path[:5], value_in(in_force, node.path[:5])))
        node.stated = False
        node.key = ""
        node.hint = words("app.taken", name=spoken(taken[node.path[:5]]))
        if len(node.path) == 5 and not node.part:
            node.removal = ""
            node.label = words("app.as_in", key=node.label, name=spoken(taken[node.path]))
    return top


@dataclass(frozen=True)
class _Form:
    data: Mapping[str, Any]
    good: CheckedText | None  # the last valid text, for its declarations
    words: Words
    opened: Collection[str]  # only these groups get their children

    @property
    def study(self) -> Study:
        return (self.good and self.good.study) or Study()

    def nodes(self, mistakes: Sequence[Mistake] = ()) -> list[Node]:
        own = entries_of(Study)
        top = [self._node(("title",), own["title"].read, None)]
        written = value_in(self.data, ("games",))
        top += [self._written(name) for name in (written if isinstance(written, dict) else ())]
        top += [self._game(game) for game in games_by_interest(self.good) if not game.written]
        top += [self._node((key,), own[key].read, own[key].default) for key in ("targets", "intended")]
        game = Takes("mapping", item=record(WrittenGame), key=free_name("game"))
        top.append(Node("add_named", ("games",), self.words("app.new_game"), part="add", wanted=game))
        every = [node for root in top for node in root.walk() if not node.kind.startswith("add")]
        for mistake in mistakes:
            holders = [node for node in every if mistake.path[: len(node.path)] == node.path]
            if holders:
                around = groups_around(mistake.path, self.good)
                node = max(holders, key=lambda node: (len(node.path), node.id in around))
                message = mistake.brief if node.path == mistake.path else mistake.message
                node.mistakes.append((sentence(message), mistake.warning))
        return top

    def _group(self, path: Path, label: str, children: Iterator[Node], summary: str = "", part: str = "") -> Node:
        is_open = node_id(path, part) in self.opened
        summary = summary[:_SUMMARY_LETTERS]
        return Node("group", path, label, summary, part, open=is_open, children=list(children) if is_open else [])

    def _game(self, game: Declaration) -> Node:
        return self._group((game.name,), game.title_in(self.words), self._section(game))

    def _written(self, name: str) -> Node:
        """A game in formulas."""
        path = "games", fold(name)
        fields = self._fields(path, WrittenGame)
        node = self._group(path, box_text(value_in(self.data, (*path, "title"))) or name, fields)
        return dataclasses.replace(node, removal="remove", key=name)

    def _section(self, game: Declaration) -> Iterator[Node]:
        for part in ("house", "rulings"):
            settings = [one for one in game.settings.values() if bool(one.readings) == (part == "rulings")]
            if settings:
                stated = [one.name for one in settings if value_in(self.data, (*game.rules_path, one.name)) is not None]
                controls = (self._setting(game, one) for one in settings)
                summary = ", ".join(setting_label(game, name, self.words) for name in stated)
                yield self._group(game.rules_path, self.words(f"app.{part}"), controls, summary, part)
        yield from self._strays(game.rules_path, game.settings)
        section = takes(game.read_section).record
        if section:
            yield from self._fields((game.name,), section, without=("rules",))

    def _setting(self, game: Declaration, setting: Setting) -> Node:
        path = (*game.rules_path, setting.name)
        usual = setting_text(setting, setting.default)
        wanted = takes(setting.read)
        raw = value_in(self.data, path)
        if wanted.kind == "anything" and setting.readings and isinstance(raw, str | None):
            wanted = Takes("keyword", choices=tuple(map(str, setting.readings)))
        is_plain = isinstance(setting.default, int | float) or _is_numbers(plain(setting.default))
        node = self._control(path, wanted, plain(setting.default) if is_plain else usual)
        node.label = setting_label(game, setting.name, self.words)
        node.hint = (
            f"{game.meaning_of(setting.name, self.words)} {self.words('app.usual', name=setting.name, value=usual)}"
        )
        return node

    def _fields(self, path: Path, cls: type[Record], without: Collection[str] = ()) -> Iterator[Node]:
        known = entries_of(cls)
        for key in dict.fromkeys([*_FIRST_KEYS.get(cls, ()), *known]):
            if key not in without:
                node = self._field((*path, key), cls)
                if path[0] == "games" and self.words.has(f"key_help.{key}"):
                    node.hint = self.words(f"key_help.{key}")
                yield node
        yield from self._strays(path, known)

    def _field(self, path: Path, cls: type[Record]) -> Node:
        key = str(path[-1])
        if cls is WrittenGame and key == "data":
            return self._data(path)
        if cls is WrittenGame and key in KINDS:
            return self._node(path, mapping_of(free_name("table"), record(KINDS[key][0]), ""), ())
        facts = facts_of(cls, key)
        usual = self._around(path, facts["like"]) if "like" in facts else facts.get("usual")
        node = self._node(path, reader_of(cls, key), entries_of(cls)[key].default if usual is None else usual)
        node.is_name = key == "name"
        if node.kind == "group" and path[0] == "games" and len(path) > 4 and value_in(self.data, path) is not None:
            node.removal = "reset" if key == "target" or value_in(self.data, (*path[:-1], "like")) else ""
        if cls is WrittenTarget and key == "where":
            node.label = key_label("only_if", self.words)
        if "names" in facts:
            self._offer_names(node, cls, facts["names"])
        return node

    def _around(self, path: Path, key: str) -> object:
        """The value of the nearest other key of this name, in the same record or one around it."""
        for depth in reversed(range(2, len(path))):
            if isinstance(path[depth - 1], int) and (*path[:depth], key) != path:
                with contextlib.suppress(LookupError, AttributeError):
                    return value_in(self.data, (*path[:depth], key)) or at(self.study, (*path[:depth], key))
        return None

    def _offer_names(self, node: Node, cls: type[Record], kind: str) -> None:
        records = value_in(self.data, (node.path[0], kind))
        names = [box_text(value_in(one, ("name",))) for one in (records if isinstance(records, list) else ())]
        if "tuple" in str(cls.__dataclass_fields__[str(node.path[-1])].type):
            node.wanted = Takes("list")
            node.value = list_text(value_in(self.data, node.path)) or node.value
            names.append(list_text(names))
        node.choices = list(dict.fromkeys(names))

    def _data(self, path: Path) -> Node:
        """Each data table leads to its grid."""
        raw = value_in(self.data, path)
        names = list(raw) if isinstance(raw, dict) else []
        tables = [Node("data", (*path, fold(name)), spoken(name), key=name, removal="remove") for name in names]
        tables.append(Node("data", path, self.words("app.new_data"), part="add"))
        return self._group(path, key_label("data", self.words), iter(tables), ", ".join(names))

    def _strays(self, path: Path, known: Collection[str]) -> Iterator[Node]:
        """Keys that the text has and no reader knows, so that they can be removed."""
        raw = value_in(self.data, path)
        for key in raw if isinstance(raw, dict) else ():
            if fold(key) not in known:
                yield dataclasses.replace(self._control((*path, fold(key)), Takes(), None), removal="remove")

    def _node(self, path: Path, read: Reader[Any] | None, default: object, label: str = "") -> Node:
        wanted = takes(read)
        raw = value_in(self.data, path)
        label = label or key_label(str(path[-1]), self.words)
        if path[2::2] == ("encounters", "sides") and len(path) == 6 and read:
            with contextlib.suppress(InputError):  # then it is mended as text
                return self._side(path, label, read(raw) if raw else ())
        if wanted.record and isinstance(raw, dict | None):
            shown = (
                box_text(value) for key, value in (raw or {}).items() if fold(key) not in _UNLISTED and _is_word(value)
            )
            fields = self._fields(path, wanted.record)
            if wanted.record is WrittenTarget and raw is None:  # its other keys only narrow the first
                fields = itertools.islice(fields, 1)
            return self._group(path, label, fields, " · ".join(shown))
        if wanted.kind == "list" and takes(wanted.item).record and isinstance(raw, list | None):
            return self._group(path, label, self._entries(path, wanted, raw or []), str(len(raw or ()) or ""))
        if wanted.kind == "mapping" and isinstance(raw, dict | None):
            shown = (f"{key} {box_text(value)}" if _is_word(value) else key for key, value in (raw or {}).items())
            return self._group(path, label, self._named(path, wanted, raw or {}), ", ".join(shown))
        node = self._control(path, wanted, None if default in (dataclasses.MISSING, ()) else plain(default))
        node.label = label
        if default is dataclasses.MISSING:
            node.removal = ""
        return node

    def _side(self, path: Path, label: str, members: Sequence[tuple[str, str]]) -> Node:
        """A line for each member, with its copies. A side that is a list becomes a table on its first edit."""
        counts = Counter(name for name, _ in members)
        copies = OnOneLine(
            {name: counts[name] if counts[name] > 1 else value_of(own, Takes()) for name, own in members}
        )
        lines = [
            Node("text", (*path, fold(name)), name, box_text(count), span=(0, 999), stated=True, removal="remove")
            for name, count in copies.items()
        ]
        for position, line in enumerate(lines):
            line.hint = self.words("app.copies")
            line.place = (position, len(lines))
        game = value_in(self.data, path[:2])
        known = [*encounters.inputs_with_rows(game, value_in(self.data, path[:4])), *encounters.rows_of_game(game)]
        free = [name for name in known if fold(name) not in map(fold, copies)]
        lines.append(Node("add_picked", path, self.words("app.add_member"), 1, "add", choices=free))
        for line in lines:
            line.written_first = [(path, copies)]
        summary = ", ".join(name if count == 1 else f"{name} × {count}" for name, count in copies.items())
        return self._group(path, label, iter(lines), summary)

    def _entries(self, path: Path, wanted: Takes, raw: Sequence[object]) -> Iterator[Node]:
        for position in range(len(raw)):
            name = box_text(value_in(self.data, (*path, position, "name"))) or f"{position + 1}."
            node = self._node((*path, position), wanted.item, None, name)
            node.removal = "remove"
            node.place = (position, len(raw))
            yield node
        first = self._first_target() if path == ("targets",) else None
        yield Node("add", path, self.words("app.add"), first, part="add", wanted=wanted)

    def _first_target(self) -> dict[str, Any] | None:
        """One that is valid as it stands, on the first chance of the first table."""
        tables = (table for game in games_by_interest(self.good) for table in game.tables)
        chances = ((one.name, name) for one in tables for name, kind in one.columns.items() if kind == "chance")
        for table, column in chances:
            return {
                "name": capital(self.words("report.target")),
                "table": table,
                "column": column,
                "between": ["40%", "60%"],
            }
        return None

    def _named(self, path: Path, wanted: Takes, raw: Mapping[str, object]) -> Iterator[Node]:
        keys = {fold(key): key for key in raw}.values()
        for position, key in enumerate(keys):
            node = self._node((*path, fold(key)), wanted.item, None, spoken(key))
            node.removal = "remove"
            node.key = "" if takes(wanted.key).choices or path[0] == "targets" else key
            node.place = (position, len(keys)) if path[-1] in _ORDERED else None
            yield node
        names = takes(wanted.key).choices or Suggestions(self.data, self.study).names(path)
        free = [name for name in names if fold(name) not in map(fold, raw)]
        label = self.words("app.add_named" if takes(wanted.item).record else "app.add_valued")
        if path[0] == "games" and path[-1] in ("encounters", "sides", "actions"):
            label = self.words(f"app.name_new_{path[-1]}")
        yield Node("add_named", path, label, self._first_value(path, raw), "add", choices=free, wanted=wanted)

    def _first_value(self, path: Path, raw: Mapping[str, object]) -> object:
        """Of a further entry, where the study says more of that than its reader does."""
        match path:
            case ("games", _, "encounters"):
                return encounters.new_encounter(value_in(self.data, path[:2]))
            case ("games", _, "encounters", _, "sides"):
                return encounters.rows_of_game(value_in(self.data, path[:2]))[-1:]
            case ("games", _, "encounters", _, "actions") if raw:
                return list(raw.values())[-1]
        return None

    def _control(self, path: Path, wanted: Takes, usual: Any) -> Node:
        raw = value_in(self.data, path)
        value = usual if raw is None else raw
        if path[0] == "games" and wanted.kind == "anything":
            wanted = _in_written_game(path, value)
        typed = list_text(value) if wanted.kind == "list" else box_text(value)
        node = Node("text", path, str(path[-1]), typed, span=wanted.span, stated=raw is not None, wanted=wanted)
        node.removal = "reset" if node.stated else ""
        node.hint = self.words("app.key", key=path[-1])
        offers = Suggestions(self.data, self.study)
        choices = wanted.choices or offers.choices(path)
        item = takes(wanted.item)
        if choices and _is_word(value or ""):
            known = {fold(choice): choice for choice in choices}
            node.kind = "select"
            node.value = known.get(fold(node.value), node.value)
            node.choices = list(dict.fromkeys([*([""] if usual is None else []), *choices, node.value]))
            node.labels = self._labels(path, choices)
        elif isinstance(value, bool) and wanted.kind in ("flag", "anything"):
            node.kind = "flag"
            node.value = value
        elif _is_numbers(usual) and _is_numbers(value):
            node.kind = "numbers"
            node.value = value
        elif path[0] == "targets" and path[-1] == "between" and isinstance(value, list) and len(value) == 2:
            node.kind = "range"
            node.value = [box_text(end) for end in value]
        elif item.choices and isinstance(value, list | None) and all(one in item.choices for one in value or ()):
            node.kind = "several"
            node.value = value or []
            node.choices = item.choices
            node.labels = self._labels(path, item.choices)
        elif wanted.kind == "lines" or "\n" in node.value:
            node.kind = "lines"
        else:
            node.choices = offers.values(path)
        return node

    def _labels(self, path: Path, choices: Sequence[str]) -> dict[str, str]:
        words = self.words
        table = Suggestions(self.data, self.study).table_of(path) if path[0] == "targets" else None
        match path:
            case ("targets", _, "table"):
                return {name: table_title(name, self.study, words) for name in choices}
            case ("targets", _, "column") if table:
                return {name: column_label(table, name, self.study, words) for name in choices}
            case (_, "rules", *_):  # as the meaning of the setting spells them
                return {}
            case ("games", *_, "like" | "after"):
                return {name: spoken(name) for name in choices}
        keys = ((name, f"{topic}.{fold(name)}") for name in choices for topic in ("column", "trait", "choice"))
        return {name: words(key) for name, key in keys if words.has(key)}


def _in_written_game(path: Path, value: object) -> Takes:
    """Nearly all is a formula there. Rules, inputs and the start are short, and often plain numbers."""
    is_short = path[-2] in ("rules", "start", "inputs", "shared") or path[-1] in ("like", "after", "rounds", "times")
    return Takes() if is_short or not isinstance(value, str | None) else Takes("lines")


def _is_word(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and "\n" not in str(value)


def _is_numbers(value: object) -> bool:
    return isinstance(value, list) and 0 < len(value) <= _MOST_BOXES and all(type(item) is int for item in value)
