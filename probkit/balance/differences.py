"""What two studies say differently: each rule, character, field, formula and target.

The walk knows only the shapes that a study is made of, so a new key or a new kind of table needs nothing here.
"""

import difflib
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from probkit.base.data import DataTable
from probkit.base.readers import fold
from probkit.base.records import Record, entries_of
from probkit.language import Words
from probkit.study.addresses import name_part
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.overrides import setting_text
from probkit.study.settings import Values, typed

_WORD_OR_SIGN = re.compile(r"\w+|\S")
_MOST_NOTES = 20
_LONGEST_NOTE = 120  # letters of what was added or removed
_MOST_PARTS = 200  # that are spelt out, of something that was added or removed as a whole


class Difference(NamedTuple):
    game: str  # empty for the study's own title, targets and intended findings
    path: tuple[str, ...]
    before: str  # empty where this side does not have it
    after: str
    line: int = 0  # in a formula of several lines, where the difference begins
    is_order: bool = False  # the same parts stand in another order

    @property
    def name(self) -> str:
        """As after ``--rule``, or else as in the study file: rolls.attack.formula."""
        return ".".join(self.path)

    def place(self, words: Words) -> str:
        if self.is_order:
            return words("differs.order", name=self.name)
        return words("differs.line", name=self.name, line=self.line) if self.line else self.name

    def in_words(self, words: Words, with_game: bool = False) -> str:
        name = f"{self.game}: {self.place(words)}" if with_game and self.game else self.place(words)
        before, after = (text.replace("\n", "; ") for text in (self.before, self.after))
        if before and after:
            return words("differs.changed", name=name, before=before, after=after)
        value = textwrap.shorten(before or after, _LONGEST_NOTE, placeholder=" …")
        return words("differs.added" if after else "differs.removed", name=name, value=value)


def differences(before: Study, after: Study) -> list[Difference]:
    """All that differs, game by game. Spacing is no difference, and nor is a default that is spelt out."""
    found: list[Difference] = []
    for name in dict.fromkeys(game.name for game in (*after.known_games, *before.known_games)):
        old, new = (_game_as_data(study, name) for study in (before, after))
        if old and new:
            found += _each_once(_compared(name, (), old, new))
        else:
            found.append(Difference(name, ("games", name), _summary(old), _summary(new)))
    return [*found, *_compared("", (), _own_keys(before), _own_keys(after))]


def notes_on(before: Study, after: Study, words: Words, game: str | None = None) -> list[str]:
    """What differs in one game or in all, as lines to stand beside the figures."""
    found = [one for one in differences(before, after) if game in (None, one.game)]
    with_game = len({one.game for one in found if one.game}) > 1
    notes = [one.in_words(words, with_game) for one in found[:_MOST_NOTES]]
    if len(found) > _MOST_NOTES:
        notes.append(words("differs.more", count=words.number(len(found) - _MOST_NOTES, 0)))
    return [*notes, *on_python_code(before, after, words)] or [words("differs.nothing")]


def on_python_code(before: Study, after: Study, words: Words) -> list[str]:
    """A note on the games whose code may differ, though there is no text of it to compare."""
    earlier = {game.name: game for game in before.games}
    names = [game.name for game in after.games if not game.written and earlier.get(game.name, game) != game]
    return [words("differs.python", games=words.join(names))] if names else []


def _each_once(found: Iterable[Difference]) -> Iterator[Difference]:
    """The same change to several of a kind is one difference, such as rolls.(hit, parry).formula."""
    alike: dict[Difference, list[Difference]] = {}
    for one in found:
        unnamed = (one.path[0], "", *one.path[2:]) if len(one.path) > 2 else one.path
        alike.setdefault(one._replace(path=unnamed), []).append(one)
    for first, *others in alike.values():
        if others:
            names = ", ".join(one.path[1] for one in (first, *others))
            first = first._replace(path=(first.path[0], f"({names})", *first.path[2:]))
        yield first


def _game_as_data(study: Study, name: str) -> dict[str, Any] | None:
    """The game as it is written, with its rules and data as they are in force. Those stand first, as in ``--rule``."""
    game = next((game for game in study.known_games if game.name == name), None)
    if game is None:
        return None
    section = dict(vars(study.section(name)))
    rules = _rules_as_data(game, section.pop("rules"))
    data = vars(section.pop("data", Values({})))
    written = vars(game.written) if game.written else {"tables": tuple(table.name for table in game.tables)}
    rest = {key: value for key, value in (section | written).items() if key not in ("rules", "data")}
    named: dict[str, Any] = rules | data
    return named | {f"{name}.{key}" if key in named else key: value for key, value in rest.items()}


def _own_keys(study: Study) -> dict[str, Any]:
    targets = {f"“{target.name}”": target for target in study.targets}
    return {"title": study.title, "targets": targets, "intended": study.intended}


def _rules_as_data(game: Declaration, rules: object) -> dict[str, Any]:
    return {name: setting_text(setting, getattr(rules, name)) for name, setting in game.settings.items()}


def _compared(game: str, path: tuple[str, ...], old: Any, new: Any) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, DataTable) and isinstance(new, DataTable):
        old, new = _with_defaults(old, new), _with_defaults(new, old)
    old_parts = _parts(old)
    new_parts = _parts(new)
    if old_parts is None or new_parts is None or not (old_parts or new_parts):
        yield from _lines_compared(game, path, _summary(old), _summary(new))
        return
    earlier = {_key(key): part for key, part in old_parts.items()}
    later = {_key(key): part for key, part in new_parts.items()}
    spelt = {_key(key): key for key in (*new_parts, *old_parts)}
    for key, part in spelt.items():
        yield from _compared(game, (*path, part), earlier.get(key), later.get(key))
    old_order = [spelt[key] for key in earlier if key in later]
    new_order = [spelt[key] for key in later if key in earlier]
    if isinstance(new, tuple) and old_order != new_order:  # the order of outcomes or of actions is a rule
        yield Difference(game, path, ", ".join(old_order), ", ".join(new_order), is_order=True)


def _key(name: str) -> tuple[bool, str]:
    """Folding would take the minus sign of -1 for a hyphen."""
    return name.startswith("-"), fold(name)


def _with_defaults(table: DataTable, other: DataTable) -> dict[str, dict[str, object]]:
    """Its rows. A field that only the other table's row spells out is that of the default row here."""
    return {
        name_part(row): {field: table.get_field(row, field) for field in (*fields, *other.get(row, ()))}
        for row, fields in table.items()
    }


def _parts(value: Any) -> Mapping[str, Any] | None:
    """By name, or None for a value that is compared as a whole."""
    if isinstance(value, Record | Values):
        return vars(value)
    if isinstance(value, Mapping):
        return value
    if type(value) is not tuple:
        return None
    if all(isinstance(item, Record) for item in value):
        return {name_part(getattr(item, "name", None) or str(at)): item for at, item in enumerate(value, 1)}
    if _is_pairs(value) and not _is_plain_list(value):
        return {name_part(str(key)): item for key, item in value}
    return None


def _is_pairs(value: tuple[Any, ...]) -> bool:
    return all(type(item) is tuple and len(item) == 2 for item in value)


def _is_plain_list(value: tuple[Any, ...]) -> bool:
    """Whether each value is its own label, as in an input such as "2..6"."""
    return _is_pairs(value) and all(typed(label) == typed(item) for label, item in value)


def _summary(value: Any) -> str:
    """A value as it might be typed, with a line for each of its parts."""
    lines = [f"{'.'.join(path)} = {text}" if path else text for path, text in _leaves((), value)]
    if len(lines) > _MOST_PARTS:
        lines[_MOST_PARTS:] = [f"… (+{len(lines) - _MOST_PARTS})"]
    return "\n".join(lines)


def _leaves(path: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """Of a record, only what is not left at its default."""
    parts = _parts(value)
    if parts is None:
        if type(value) is tuple and _is_plain_list(value):
            value = [label for label, _ in value]
        if value is not None:
            yield path, typed(value).strip() or '""'
        return
    if isinstance(value, Record):
        usual = entries_of(type(value))
        parts = {key: part for key, part in parts.items() if key != "name" and part != usual[key].default}
    if not parts and isinstance(value, Record | Mapping):
        yield path, "{}"
    for key, part in parts.items():
        yield from _leaves((*path, key), part)


def _lines_compared(game: str, path: tuple[str, ...], old: str, new: str) -> Iterator[Difference]:
    """Of a formula of several lines, only the lines that differ."""
    old_lines = old.splitlines()
    new_lines = new.splitlines()
    is_long = bool(old and new) and max(len(old_lines), len(new_lines)) > 1
    matcher = difflib.SequenceMatcher(None, _unspaced(old_lines), _unspaced(new_lines), autojunk=False)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before = _joined(old_lines[old_start:old_end])
        after = _joined(new_lines[new_start:new_end])
        if change != "equal" and (before or after):
            yield Difference(game, path, before, after, new_start + 1 if is_long else 0)


def _unspaced(lines: Sequence[str]) -> list[tuple[str, ...]]:
    """Each line's words and signs. A space matters only between two words."""
    return [tuple(_WORD_OR_SIGN.findall(line)) for line in lines]


def _joined(lines: Sequence[str]) -> str:
    return "\n".join(line.strip() for line in lines if line.strip())
