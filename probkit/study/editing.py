"""Edits to the text of a study that keep every comment, and the layout of all that they do not change.

A path is a sequence of keys and list positions, such as ``("targets", 0, "between")``. Keys match as they
do when a study is read: case, spaces, hyphens and underscores do not matter. Positions count from 0.

Each edit is read back before it is returned. It must give the intended values and still hold every comment, or
an ``InputError`` is raised. Whether those values make a valid study is for the caller to check.
"""

import copy
import numbers
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from probkit.base.errors import InputError, shown
from probkit.base.readers import fold
from probkit.study import splices
from probkit.study.splices import OnOneLine, Splice, spliced
from probkit.study.syntax import key_as_typed, parsed, value_in
from probkit.study.text_positions import Item, KeyPath, Layout, folded, layout_of

Steps = Sequence[str | int]
Value = str | int | float | bool | Sequence["Value"] | Mapping[str, "Value"]


class Position(NamedTuple):
    """A place in the text. Both count from 1."""

    line: int
    column: int


def value_at(text: str, path: Steps) -> Any:
    """The value as typed, in plain dicts and lists, or None if there is none.

    >>> from probkit.study.editing import value_at
    >>> value_at('[Duel.rules]\\nExplode = True', ["duel", "rules", "explode"])
    True
    """
    return value_in(parsed(text), path)


def set_value(text: str, path: Steps, value: Value) -> str:
    """The text with ``value`` at ``path``. Missing tables are made. Of a table or list, only what differs is written.

    >>> from probkit.study.editing import set_value
    >>> set_value("need = 2  # of three", ["need"], 3)
    'need = 3  # of three'
    """
    before = parsed(text)
    after = _with_value(before, path, _plain(value))
    return _checked_edit(text, _rewritten(text, before, after), after, path)


def remove_value(text: str, path: Steps) -> str:
    """The text without the key, table or list entry at ``path``. Its comments stay. A missing key is no error."""
    data = parsed(text)
    if not path:
        raise InputError("name the key or list entry to remove.")
    if isinstance(path[-1], int):
        _list_at(data, path[:-1], path[-1])
    elif value_in(data, path) is None:
        return text
    parent = value_in(data, path[:-1])
    del parent[path[-1] if isinstance(path[-1], int) else key_as_typed(parent, path[-1])]
    return _checked_edit(text, _without(text, folded(tuple(path))), data, path)


def append_entry(text: str, path: Steps, value: Value) -> str:
    """The text with ``value`` at the end of the list at ``path``, which is made if it is missing."""
    data = parsed(text)
    entries = [] if value_in(data, path) is None else _list_at(data, path)
    return set_value(text, path, [*entries, value])


def move_entry(text: str, path: Steps, source: int, target: int) -> str:
    """The text with entry ``source`` of the list at ``path`` moved to position ``target``, with its comments."""
    before = parsed(text)
    entries = _list_at(before, path, source, target)
    order = list(range(len(entries)))
    order.insert(target, order.pop(source))
    after = _with_value(before, path, [entries[position] for position in order])
    layout = layout_of(text)
    moves = splices.reorder(layout, folded(tuple(path)), order)
    edited = _rewritten(text, before, after) if moves is None else spliced(layout, moves)
    return _checked_edit(text, edited, after, path)


def rename_keys(text: str, names: Mapping[KeyPath, str]) -> str:
    """The text with the key at each path under its new name, in every heading and dotted key that spells it.

    >>> from probkit.study.editing import rename_keys
    >>> rename_keys("[foes.Orc]  # big\\nhp = 9", {("foes", "orc"): "Orc chief"})
    '[foes."Orc chief"]  # big\\nhp = 9'
    """
    names = {folded(path): name for path, name in names.items()}
    data = parsed(text)
    for path in sorted(names, key=len, reverse=True):
        table = value_in(data, path[:-1])
        if fold(names[path]) != path[-1] and fold(names[path]) in map(fold, table):
            raise InputError(f"there is a {shown(names[path])} already. Choose another name.")
        table[names[path]] = table.pop(key_as_typed(table, str(path[-1])))
    layout = layout_of(text)
    changes = []
    for item in layout.items:
        own = range(item.depth, len(item.path))
        spelling = [names.get(item.path[: step + 1], item.spelling[step]) for step in own]
        if spelling != list(item.spelling[item.depth :]):
            changes.append(Splice(*_span_of_key(layout, item), splices.dotted_key(spelling)))
    return _checked_edit(text, spliced(layout, changes), data, next(iter(names), ()))


def order_keys(text: str, orders: Mapping[KeyPath, Sequence[str]]) -> str:
    """The text with the keys of the table at each path in this order. Keys that a table lacks are passed over.

    >>> from probkit.study.editing import order_keys
    >>> order_keys("foe = { hp = 9, hit = 2 }", {("foe",): ["hit", "armour", "hp"]})
    'foe = { hit = 2, hp = 9 }'
    """
    data: Any = parsed(text)
    layout = layout_of(text)
    changes = []
    for path, wanted in orders.items():
        keys = list(map(fold, value_in(data, path)))
        rank = {fold(key): position for position, key in enumerate(wanted)}
        order = sorted(range(len(keys)), key=lambda position: rank.get(keys[position], len(rank)))
        moves = splices.reorder(layout, folded(path), order, keys)
        if moves is None:
            raise InputError("some of these have a heading, and some stand on a line. Reorder them in the text itself.")
        changes += moves
    return _checked_edit(text, spliced(layout, changes), data, next(iter(orders), ()))


def position_of(text: str, path: Steps) -> Position:
    """Where the key, section or list entry at ``path`` begins. If it is missing, where its nearest parent does.

    >>> from probkit.study.editing import position_of
    >>> position_of("[duel]\\nrules = { explode = 7 }", ["duel", "rules", "explode"])
    Position(line=2, column=11)
    """
    parsed(text)
    layout = layout_of(text)
    steps = folded(tuple(path))
    while steps and not layout.under(steps):
        steps = steps[:-1]
    if not steps:
        return Position(1, 1)
    start = (layout.at(steps) or layout.under(steps))[0].start
    return Position(layout.line_number(start), start - layout.line_start(start) + 1)


def _span_of_key(layout: Layout, item: Item) -> tuple[int, int]:
    if item.kind == "header":
        brackets = 2 if layout.bare.startswith("[[", item.start) else 1
        return item.start + brackets, item.end - brackets
    key = layout.bare[item.start : item.value_start].rstrip().removesuffix("=").rstrip()
    return item.start, item.start + len(key)


def _path_in_words(path: Steps) -> str:
    return ": ".join(f"entry {step + 1}" if isinstance(step, int) else step for step in path) or "the study"


def _list_at(data: object, path: Steps, *positions: int) -> list[Any]:
    entries = value_in(data, path)
    if not isinstance(entries, list):
        raise InputError(
            f"{_path_in_words(path)} is not a list. Write it in [ ], or open each entry with double brackets."
        )
    for position in positions:
        if not 0 <= position < len(entries):
            raise InputError(f"{_path_in_words(path)} has no entry {position + 1}: it has {len(entries)}.")
    return entries


def _with_value(data: dict[str, Any], path: Steps, value: object) -> dict[str, Any]:
    """A copy of the data with the value set."""
    if not path:
        raise InputError("name the key or list entry to set.")
    changed = copy.deepcopy(data)
    parent: Any = changed
    for depth, step in enumerate(path):
        if isinstance(step, int):
            _list_at(changed, path[:depth], step)
        elif isinstance(parent, dict):
            step = key_as_typed(parent, step)
            parent.setdefault(step, {})
        else:
            raise InputError(f"{_path_in_words(path[:depth])} is not a table, so it cannot hold {shown(step)}.")
        if depth == len(path) - 1:
            parent[step] = value
        parent = parent[step]
    return changed


def _plain(value: object) -> object:
    """The value in the types that reading TOML gives."""
    if isinstance(value, str | bool) or hasattr(value, "isoformat"):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        table = {str(key): _plain(item) for key, item in value.items()}
        return OnOneLine(table) if isinstance(value, OnOneLine) else table
    if isinstance(value, Sequence):
        return [_plain(item) for item in value]
    raise InputError(f"a study holds text, numbers, true, false, lists and tables; not {shown(value)}.")


def _rewritten(text: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """The text, which holds ``before``, with the fewest changes that make it hold ``after``."""
    layout = layout_of(text)
    changes: list[Splice] = []
    removals: list[KeyPath] = []
    reshaped: list[KeyPath] = []

    def compare(path: KeyPath, old: object, new: object) -> None:
        if repr(old) == repr(new):
            return
        if isinstance(old, dict) and isinstance(new, dict):
            known = {fold(key): value for key, value in old.items()}
            for key, value in new.items():
                if fold(key) in known:
                    compare((*path, fold(key)), known[fold(key)], value)
            added = {key: value for key, value in new.items() if fold(key) not in known}
            if added:
                changes.extend(splices.add_keys(layout, path, added))
            removals.extend((*path, key) for key in known.keys() - set(map(fold, new)))
        elif isinstance(old, list) and isinstance(new, list) and _fits(layout, path, new):
            for position, (was, entry) in enumerate(zip(old, new, strict=False)):
                compare((*path, position), was, entry)
            if len(new) > len(old):
                changes.extend(splices.add_entries(layout, path, len(old), new[len(old) :]))
            removals.extend((*path, position) for position in reversed(range(len(new), len(old))))
        elif layout.at(path) and layout.at(path)[0].kind != "header":
            changes.extend(splices.replace(layout, layout.at(path)[0], new))
        else:
            reshaped.append(path)

    compare((), before, after)
    if reshaped:  # a section gives way to a plain value: take it out, and add the value anew
        text = _without(text, reshaped[0])
        return _rewritten(text, parsed(text), after)
    text = spliced(layout, changes)
    while removals:
        layout = layout_of(text)
        together = _apart(layout, removals)
        if together:
            text = spliced(layout, [cut for path in together for cut in splices.cut(layout, layout.under(path)[0])])
        else:
            text = _without(text, removals[0])
        removals = [path for path in removals if path not in together] if together else removals[1:]
    return text


def _apart(layout: Layout, paths: Sequence[KeyPath]) -> set[KeyPath]:
    """Single keys that can be cut in one pass, such as a field in every row: at most one from each table."""
    is_in_a_list = any(isinstance(step, int) for path in paths for step in path)  # whose entries move up
    single = {path[:-1]: path for path in paths if len(layout.under(path)) == 1}
    return set() if is_in_a_list else set(single.values())


def _fits(layout: Layout, path: KeyPath, entries: list[Any]) -> bool:
    """Whether the list can hold these entries as it is written: sections can only be tables."""
    return bool(layout.at(path)) or (bool(entries) and all(isinstance(entry, dict) for entry in entries))


def _without(text: str, path: KeyPath) -> str:
    while True:
        layout = layout_of(text)
        outermost = [item for item in layout.under(path) if item.kind in ("header", "pair") or item.depth < len(path)]
        in_braces = [item for item in outermost if item.kind == "member"]
        if len(in_braces) <= 1:
            return spliced(layout, [splice for item in outermost for splice in splices.cut(layout, item)])
        text = spliced(layout, splices.cut(layout, in_braces[0]))  # one at a time, since neighbours share a comma


def _meaning(value: object) -> object:
    """What a study takes from the value. An empty table or list is as good as none, and true is not 1."""
    if isinstance(value, dict):
        meanings = {fold(key): _meaning(item) for key, item in value.items()}
        return {key: meaning for key, meaning in meanings.items() if meaning not in ({}, [])}
    return [_meaning(item) for item in value] if isinstance(value, list) else repr(value)


def _comments(text: str) -> list[str]:
    return sorted(splices.comments_in(layout_of(text), 0, len(text)))


def _checked_edit(text: str, edited: str, intended: dict[str, Any], path: Steps) -> str:
    """The ``edited`` text, if it holds what was ``intended`` and all of the comments."""
    try:
        if _meaning(parsed(edited)) == _meaning(intended) and _comments(edited) == _comments(text):
            return edited
    except InputError:
        pass
    raise InputError(f"{_path_in_words(path)} cannot be changed safely as it is written. Change it in the text itself.")
