"""What a control does to the text."""

import dataclasses
import functools
import re
from typing import Any

from probkit.app.model.changes import unused_name
from probkit.app.model.form import Node
from probkit.app.model.reading import Games, Path
from probkit.app.model.renaming import renamed
from probkit.app.model.starters import EXAMPLES
from probkit.app.model.values import value_of, with_value
from probkit.base import readers
from probkit.base.errors import InputError, shown
from probkit.base.readers import Takes, fold, takes
from probkit.base.records import entries_of, reader_of
from probkit.study.editing import append_entry, move_entry, order_keys, remove_value, set_value, value_at
from probkit.study.starter import starter_text
from probkit.study.syntax import parsed, value_in


def edited(text: str, games: Games, node: Node, action: str, value: Any) -> tuple[str, Path]:
    """The text after the action, and the path of what has changed."""
    path = node.path
    for holder, spelt_out in node.written_first:
        text = set_value(text, holder, spelt_out)
    if action == "rename":
        return renamed(text, games, path, str(value)), (*path[:-1], fold(value))
    if node.is_name and action == "set":
        return renamed(text, games, path, str(value)), path
    if path[-2:] == ("target", "among") and value == "":  # the action is aimed at nobody
        return remove_value(text, path[:-1]), path
    if action == "remove" or (action == "set" and value == "" and node.removal != "remove"):
        return remove_value(text, path), path
    if action == "move" and node.place and isinstance(path[-1], int):
        return move_entry(text, path[:-1], node.place[0], int(value)), (*path[:-1], int(value))
    if action == "move" and node.place:
        keys = list(value_at(text, path[:-1]))
        keys.insert(int(value), keys.pop(node.place[0]))
        return order_keys(text, {path[:-1]: keys}), path
    if node.kind == "add":
        entries = value_at(text, path) or []
        return append_entry(text, path, _further(entries, node)), (*path, len(entries))
    if node.kind == "add_picked":
        return set_value(text, (*path, value), node.value), (*path, fold(value))
    if node.kind == "add_named":
        name, _, typed = (part.strip() for part in str(value).partition("="))
        named = value_at(text, path) or {}
        item = takes(node.wanted.item)
        (node.wanted.key or readers.text)(name)  # a name cannot be mended in a control, so it is checked first
        if fold(name) in map(fold, named):
            raise InputError(f"there is a {shown(name)} already. Choose another name.")
        start = value_of(typed, item) if typed and not item.record else node.value or _example(item)
        return set_value(text, (*path, name), start), (*path, fold(name))
    if node.kind == "range" and any(end.endswith("%") for end in node.value):
        value = list(map(_in_per_cent, value))
    if node.kind in ("numbers", "range"):
        return set_value(text, path, [value_of(str(number), Takes()) for number in value]), path
    value = value_of(value, node.wanted) if isinstance(value, str) else value
    return with_value(text, path, value, [value]), path


def _in_per_cent(typed: str) -> str:
    """70 in place of 45% means 70%. A share such as 0.7 stays as it is."""
    return f"{typed.strip()}%" if re.fullmatch(r"0|[1-9]\d*(\.\d+)?", typed.strip()) else typed


def _further(entries: list[Any], node: Node) -> Any:
    """A further entry begins as a copy of the last, or else of a starter's, so that the study stays valid."""
    model = entries[-1] if entries else node.value or _in_starter(node.path) or _example(takes(node.wanted.item))
    if not isinstance(model, dict):
        return model
    taken = [value_in(entry, ("name",)) for entry in entries]
    return {key: unused_name(str(value), taken) if fold(key) == "name" else value for key, value in model.items()}


def _in_starter(path: Path) -> Any:
    return value_in(_starter(), (*(0 if isinstance(step, int) else step for step in path), 0))


@functools.cache
def _starter() -> dict[str, object]:
    return parsed(starter_text())


def _example(wanted: Takes) -> Any:
    """A value to start from. Where none can be guessed it is empty, and is marked as a mistake until it is filled."""
    if wanted.record in EXAMPLES:
        return EXAMPLES[wanted.record]
    if wanted.record:
        needed = [key for key, one in entries_of(wanted.record).items() if one.default is dataclasses.MISSING]
        return {key: "?" if key == "name" else _example(takes(reader_of(wanted.record, key))) for key in needed}
    if wanted.span:
        return min(max(1, wanted.span[0]), wanted.span[1])
    if wanted.choices:
        return wanted.choices[0]
    if wanted.kind == "list" and takes(wanted.item).record:
        return [_example(takes(wanted.item))]
    return {"flag": False, "list": [], "mapping": {}}.get(wanted.kind, "")
