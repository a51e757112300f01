"""Edits that rename the keys of a study or put them in another order. Like all edits, they keep its comments."""

from collections.abc import Mapping, Sequence
from typing import Any

from probkit.base.errors import InputError, shown
from probkit.base.readers import fold
from probkit.study import splices
from probkit.study.editing import checked_edit
from probkit.study.splices import Splice, spliced
from probkit.study.syntax import key_as_typed, parsed, value_in
from probkit.study.text_positions import Item, KeyPath, Layout, folded, layout_of


def rename_keys(text: str, names: Mapping[KeyPath, str]) -> str:
    """The text with the key at each path under its new name, in every heading and dotted key that spells it.

    >>> from probkit.study.keys import rename_keys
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
    return checked_edit(text, spliced(layout, changes), data, next(iter(names), ()))


def _span_of_key(layout: Layout, item: Item) -> tuple[int, int]:
    if item.kind == "header":
        brackets = 2 if layout.bare.startswith("[[", item.start) else 1
        return item.start + brackets, item.end - brackets
    key = layout.bare[item.start : item.value_start].rstrip().removesuffix("=").rstrip()
    return item.start, item.start + len(key)


def order_keys(text: str, orders: Mapping[KeyPath, Sequence[str]]) -> str:
    """The text with the keys of the table at each path in this order. Keys that a table lacks are passed over.

    >>> from probkit.study.keys import order_keys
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
    return checked_edit(text, spliced(layout, changes), data, next(iter(orders), ()))
