"""Where each section, key and list entry stands in the text of a study.

No TOML library gives positions. tomlkit edits without them, but it refuses much that ``syntax.parsed`` reads, and it
parts a comment from the section below when it adds an entry. This scan takes text that ``parsed`` has accepted.
"""

import functools
import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from probkit.base.readers import fold
from probkit.study.syntax import STRING, study_span

KeyPath = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(rf"({STRING})|(#[^\n]*)|[^\S\n ]|[\u200b\ufeff]")
_KEY = re.compile(rf" *({STRING}|[^\n\"'=.\]]+) *")
_SCALAR = re.compile(rf"{STRING}|[^,\]}}\n]*[^,\]}}\s]")
_GAP = re.compile(r"[\s,]*")
_LINE_END = re.compile(r"\r*\n|\r")


@dataclass
class Item:
    """A section's ``header``, a ``pair`` on a line of its own, a ``member`` of { }, or an ``element`` of [ ]."""

    kind: Literal["header", "pair", "member", "element"]
    spelling: KeyPath  # its keys as typed
    depth: int  # how many steps of its path lead to the section or brackets that it stands in
    start: int
    value_start: int
    end: int = 0
    path: KeyPath = ()  # its keys folded, and its positions as the study counts them


@dataclass
class Layout:
    text: str
    bare: str  # the same length, with comments and marks blanked out, and each line ending in \n
    comments: list[tuple[int, int]]
    start: int  # of the study itself, after a byte-order mark or a fence
    end: int
    items: list[Item] = field(default_factory=list)  # in the order of the text
    _under: dict[KeyPath, list[Item]] = field(default_factory=dict)

    @property
    def newline(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def under(self, path: KeyPath) -> list[Item]:
        """The item at ``path``, and all inside it."""
        return self._under.get(path, [])

    def at(self, path: KeyPath) -> list[Item]:
        return [item for item in self.under(path) if item.path == path]

    def line_number(self, position: int) -> int:
        return len(_LINE_END.findall(self.text, 0, position)) + 1

    def line_start(self, position: int) -> int:
        return max(self.bare.rfind("\n", 0, position) + 1, self.start)

    def next_line(self, position: int) -> int:
        return self.bare.find("\n", position) + 1 or self.end

    def indent(self, position: int) -> str | None:
        """The space before ``position``, if nothing else stands before it on its line."""
        start = self.line_start(position)
        return None if self.bare[start:position].strip() else self.text[start:position]

    def ends_line(self, position: int) -> bool:
        """Whether at most a comma and a comment follow on the line."""
        return not self.bare[position : self.next_line(position)].strip(" ,\n")

    def is_comment(self, line_start: int) -> bool:
        line = slice(line_start, self.next_line(line_start))
        return not self.bare[line].strip() and "#" in self.text[line]

    def with_comments_above(self, position: int) -> int:
        """The start of its line, or of the comment lines straight above it."""
        start = self.line_start(position)
        while start > self.start and self.is_comment(self.line_start(start - 1)):
            start = self.line_start(start - 1)
        return start

    def section_end(self, position: int) -> int:
        """The end of the section around ``position``. A comment straight above the next section is not part of it."""
        following = next((item.start for item in self.items if item.kind == "header" and item.start > position), None)
        limit = self.end if following is None else self.with_comments_above(following)
        end = self.next_line(len(self.bare[:limit].rstrip()))
        while end < limit and self.is_comment(end):
            end = self.next_line(end)
        return end


@functools.lru_cache(maxsize=2)  # an edit asks several times about the text before it and after it
def layout_of(text: str) -> Layout:
    """The layout is shared, so callers only read it."""
    lines = _LINE_END.sub(lambda end: "\n".rjust(len(end[0])), text)
    start, end = study_span(lines)
    lines = " " * start + lines[start:end]
    comments = []

    def blanked(found: re.Match[str]) -> str:
        if found[2]:
            comments.append((found.start(), found.start() + len(found[2].rstrip())))
        return found[1] or " " * len(found[0])

    layout = Layout(text, _STRING_OR_COMMENT.sub(blanked, lines), comments, start, end)
    _scan(layout)
    _assign_paths(layout.items)
    for item in layout.items:
        for depth in range(len(item.path) + 1):
            layout._under.setdefault(item.path[:depth], []).append(item)
    return layout


def _skip(bare: str, position: int) -> int:
    gap = _GAP.match(bare, position)
    return gap.end() if gap else position


def _scan(layout: Layout) -> None:
    bare = layout.bare
    position = _skip(bare, 0)
    section: KeyPath = ()
    lengths = Counter[KeyPath]()  # of each list of sections so far
    while position < len(bare):
        if bare[position] != "[":
            position = _skip(bare, _scan_pair(layout, "pair", section, position))
            continue
        brackets = 2 if bare.startswith("[[", position) else 1
        keys, after = _scan_keys(bare, position + brackets)
        section = ()
        for step, key in enumerate(keys, 1):
            section += (key,)
            if brackets == 2 and step == len(keys):
                lengths[section] += 1
            if section in lengths:
                section += (lengths[section] - 1,)
        layout.items.append(Item("header", section, 0, position, position, after + brackets))
        position = _skip(bare, after + brackets)


def _scan_keys(bare: str, position: int) -> tuple[tuple[str, ...], int]:
    """The parts of a dotted key, and where the = or ] after it stands."""
    keys = []
    while True:
        found = _KEY.match(bare, position)
        assert found, "the text has been read as TOML"
        key = found[1].strip()
        keys.append(tomllib.loads(f"key = {key}")["key"] if key[0] in "\"'" else key)
        position = found.end()
        if bare[position] != ".":
            break
        position += 1
    return tuple(keys), position


def _scan_pair(layout: Layout, kind: Literal["pair", "member"], table: KeyPath, start: int) -> int:
    keys, equals = _scan_keys(layout.bare, start)
    return _scan_value(layout, Item(kind, table + keys, len(table), start, _skip(layout.bare, equals + 1)))


def _scan_value(layout: Layout, item: Item) -> int:
    """Add the item and all inside its value, and say where it ends."""
    layout.items.append(item)
    bare = layout.bare
    position = item.value_start
    closer = {"[": "]", "{": "}"}.get(bare[position])
    if closer:
        count = 0
        position = _skip(bare, position + 1)
        while bare[position] != closer:
            if closer == "}":
                end = _scan_pair(layout, "member", item.spelling, position)
            else:
                end = _scan_value(
                    layout, Item("element", (*item.spelling, count), len(item.spelling), position, position)
                )
                count += 1
            position = _skip(bare, end)
        item.end = position + 1
    else:
        scalar = _SCALAR.match(bare, position)
        assert scalar, "the text has been read as TOML"
        item.end = scalar.end()
    return item.end


def folded(path: KeyPath) -> KeyPath:
    return tuple(step if isinstance(step, int) else fold(step) for step in path)


def _assign_paths(items: list[Item]) -> None:
    """Give each item its path. Lists that differ only in spelling are one list, the first spelling's entries first."""
    first_seen: dict[KeyPath, int] = {}
    for item in items:
        for depth in range(1, len(item.spelling) + 1):
            first_seen.setdefault(item.spelling[:depth], len(first_seen))
    paths: dict[KeyPath, KeyPath] = {(): ()}
    lengths = Counter[KeyPath]()
    for spelling in sorted(first_seen, key=lambda keys: [first_seen[keys[: n + 1]] for n in range(len(keys))]):
        parent = paths[spelling[:-1]]
        step = spelling[-1]
        if isinstance(step, int):
            paths[spelling] = (*parent, lengths[parent])
            lengths[parent] += 1
        else:
            paths[spelling] = (*parent, fold(step))
    for item in items:
        item.path = paths[item.spelling]
