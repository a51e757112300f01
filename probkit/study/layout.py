"""Where each section, key and list entry stands in the text of a study.

No TOML library gives positions, or reads all that ``syntax.parsed`` does. This scan takes text that it has accepted.
"""

import functools
import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from probkit.base.readers import fold

Path = tuple[str | int, ...]

_STRING = r"""\"\"\"(?:[^\\]|\\.)*?\"{3,5}|'''.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|(#[^\n]*)|[^\S\n ]|[\u200b\ufeff]", re.DOTALL)
_KEY = re.compile(rf" *({_STRING}|[^\n\"'=.\]]+) *", re.DOTALL)
_SCALAR = re.compile(rf"{_STRING}|[^,\]}}\n]*[^,\]}}\s]", re.DOTALL)
_GAP = re.compile(r"[\s,]*")
_LINE_END = re.compile(r"\r*\n|\r")


@dataclass
class Item:
    """A section's ``header``, a ``pair`` on a line of its own, a ``member`` of { }, or an ``element`` of [ ]."""

    kind: Literal["header", "pair", "member", "element"]
    spelling: Path  # its keys as typed
    depth: int  # how many steps of its path lead to the section or brackets that it stands in
    start: int
    value_start: int
    end: int = 0
    path: Path = ()  # its keys folded, and its positions as the study counts them


@dataclass
class Layout:
    text: str
    bare: str  # the same length, with comments and marks blanked out, and each line ending in \n
    comments: list[tuple[int, int]]
    start: int  # of the study itself, after a byte-order mark or a fence
    end: int
    items: list[Item] = field(default_factory=list)  # in the order of the text
    _under: dict[Path, list[Item]] = field(default_factory=dict)

    @property
    def newline(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    def under(self, path: Path) -> list[Item]:
        """The item at ``path``, and all inside it."""
        return self._under.get(path, [])

    def at(self, path: Path) -> list[Item]:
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
        while start > self.start and self.is_comment(above := self.line_start(start - 1)):
            start = above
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
    start, end = len(text) - len(text.lstrip("\ufeff")), len(text.rstrip("\x1a"))
    if fenced := re.fullmatch(r"\s*```\w* *\n(.*\n)?```\s*", lines[start:end], re.DOTALL):
        start, end = start + lines[start:].index("\n", lines[start:].index("`")) + 1, start + fenced[0].rindex("```")
    lines = " " * start + lines[start:end]
    comments = []

    def blanked(found: re.Match[str]) -> str:
        if found[2]:
            comments.append((found.start(), found.start() + len(found[2].rstrip())))
        return found[1] or " " * len(found[0])

    layout = Layout(text, _STRING_OR_COMMENT.sub(blanked, lines), comments, start, end)
    _scan(layout)
    _number(layout.items)
    for item in layout.items:
        for depth in range(len(item.path) + 1):
            layout._under.setdefault(item.path[:depth], []).append(item)
    return layout


def _skip(bare: str, position: int) -> int:
    gap = _GAP.match(bare, position)
    return gap.end() if gap else position


def _scan(layout: Layout) -> None:
    bare, position = layout.bare, 0
    section: Path = ()
    lengths = Counter[Path]()  # of each list of sections so far
    while (position := _skip(bare, position)) < len(bare):
        if bare[position] != "[":
            position = _pair(layout, "pair", section, position)
            continue
        brackets = 2 if bare.startswith("[[", position) else 1
        keys, after = _keys(bare, position + brackets)
        section = ()
        for step, key in enumerate(keys, 1):
            section += (key,)
            if brackets == 2 and step == len(keys):
                lengths[section] += 1
            if section in lengths:
                section += (lengths[section] - 1,)
        layout.items.append(Item("header", section, 0, position, position, after + brackets))
        position = after + brackets


def _keys(bare: str, position: int) -> tuple[tuple[str, ...], int]:
    """The parts of a dotted key, and where the = or ] after it stands."""
    keys = []
    while found := _KEY.match(bare, position):
        key = found[1].strip()
        keys.append(tomllib.loads(f"key = {key}")["key"] if key[0] in "\"'" else key)
        position = found.end()
        if bare[position] != ".":
            break
        position += 1
    return tuple(keys), position


def _pair(layout: Layout, kind: Literal["pair", "member"], table: Path, start: int) -> int:
    keys, equals = _keys(layout.bare, start)
    return _value(layout, Item(kind, table + keys, len(table), start, _skip(layout.bare, equals + 1)))


def _value(layout: Layout, item: Item) -> int:
    """Add the item and all inside its value, and say where it ends."""
    layout.items.append(item)
    bare, position, count = layout.bare, item.value_start, 0
    if closer := {"[": "]", "{": "}"}.get(bare[position]):
        position += 1
        while bare[position := _skip(bare, position)] != closer:
            if closer == "}":
                position = _pair(layout, "member", item.spelling, position)
            else:
                element = Item("element", (*item.spelling, count), len(item.spelling), position, position)
                position, count = _value(layout, element), count + 1
        item.end = position + 1
    else:
        scalar = _SCALAR.match(bare, position)
        assert scalar, "the text has been read as TOML"
        item.end = scalar.end()
    return item.end


def folded(path: Path) -> Path:
    return tuple(step if isinstance(step, int) else fold(step) for step in path)


def _number(items: list[Item]) -> None:
    """Give each item its path. Lists that differ only in spelling are one list, the first spelling's entries first."""
    first_seen: dict[Path, int] = {}
    for item in items:
        for depth in range(1, len(item.spelling) + 1):
            first_seen.setdefault(item.spelling[:depth], len(first_seen))
    paths: dict[Path, Path] = {(): ()}
    lengths = Counter[Path]()
    for spelling in sorted(first_seen, key=lambda keys: [first_seen[keys[: n + 1]] for n in range(len(keys))]):
        parent, step = paths[spelling[:-1]], spelling[-1]
        paths[spelling] = (*parent, lengths[parent] if isinstance(step, int) else fold(step))
        lengths[parent] += isinstance(step, int)
    for item in items:
        item.path = paths[item.spelling]
