"""The smallest changes to a study's text that add, cut or reorder its parts, in the style of the text around them."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit

from probkit.study.text_positions import Item, KeyPath, Layout

_INDENT = "  "


class OnOneLine(dict[str, Any]):
    """A table that is written in braces, and gets no section of its own."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str
    is_section: bool = False  # at one place, keys go before sections, or they would fall into them


def spliced(layout: Layout, splices: Iterable[Splice]) -> str:
    text = ""
    position = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end, splice.is_section)):
        text += layout.text[position : splice.start]
        addition = re.sub(r"(?<!\r)\n", layout.newline, splice.text)
        is_empty = len(text) <= layout.start
        if splice.start == layout.end and splice.text.endswith("\n") and not is_empty and text[-1] not in "\r\n":
            text += layout.newline  # the last line had no end
        text += addition.lstrip("\r\n") if is_empty else addition
        position = max(position, splice.end)
    return text + layout.text[position:]


def inline(value: object) -> str:
    """The value as TOML on one line, spaced as the starter studies are."""
    if isinstance(value, dict):
        members = ", ".join(f"{dotted_key([key])} = {inline(item)}" for key, item in value.items())
        return f"{{ {members} }}" if members else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if type(value) is int:  # tomlkit is slow for a table of thousands
        return str(value)
    scalar: Any = value
    return str(tomlkit.item(scalar).as_string())


def dotted_key(path: Iterable[str | int]) -> str:
    return ".".join(_quoted_key(step) for step in path if isinstance(step, str))


@functools.lru_cache(maxsize=1024)
def _quoted_key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _is_table_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(entry, dict) for entry in value)


def _pairs(values: Mapping[str, Any], prefix: KeyPath = (), indent: str = "") -> str:
    """A line for each key, and one for each entry of a list of tables."""
    lines = []
    for key, value in values.items():
        if _is_table_list(value):
            entries = "".join(f"{indent}{_INDENT}{inline(entry)},\n" for entry in value)
            lines.append(f"{indent}{dotted_key([*prefix, key])} = [\n{entries}{indent}]\n")
        else:
            lines.append(f"{indent}{dotted_key([*prefix, key])} = {inline(value)}\n")
    return "".join(lines)


def _lines_and_sections(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values that stand on a line, and those that get sections of their own."""
    large = {key: value for key, value in values.items() if type(value) is dict or _is_table_list(value)}
    return {key: value for key, value in values.items() if key not in large}, large


def _sections(spelling: KeyPath, value: Any) -> str:
    if isinstance(value, list):
        return "".join(f"\n[[{dotted_key(spelling)}]]\n{_pairs(entry)}" for entry in value)
    small, large = _lines_and_sections(value)
    own = f"\n[{dotted_key(spelling)}]\n{_pairs(small)}" if small or not large else ""
    return own + "".join(_sections((*spelling, key), inner) for key, inner in large.items())


def _new_sections(layout: Layout, after: Item | None, text: str) -> Splice:
    position = layout.section_end(after.start) if after else layout.end
    gap = "\n" if layout.text[position : min(layout.next_line(position), layout.end)].strip() else ""
    return Splice(position, position, text + gap, is_section=True)


def _new_lines(layout: Layout, after: Item, values: Mapping[str, Any], prefix: KeyPath = ()) -> Splice:
    position = layout.next_line(after.end)
    return Splice(position, position, _pairs(values, prefix, layout.indent(after.start) or ""))


def _new_members(after: Item, values: Mapping[str, Any], prefix: KeyPath = ()) -> Splice:
    members = "".join(f", {dotted_key([*prefix, key])} = {inline(value)}" for key, value in values.items())
    return Splice(after.end, after.end, members)


def add_keys(layout: Layout, table: KeyPath, values: Mapping[str, Any]) -> list[Splice]:
    """Add keys to a table, whether it is a section, in braces, made by dotted keys, or only implied."""
    inside = layout.under(table)
    own = next(iter(layout.at(table)), None)
    if own and own.kind != "header":
        members = [item for item in inside if own.start < item.start < own.end and item.depth == len(table)]
        return [_new_members(members[-1], values) if members else Splice(own.value_start, own.end, inline(values))]
    dotted = [item for item in inside if item.kind != "header" and item.depth < len(table)]
    if dotted and not own:
        last = dotted[-1]
        prefix = last.spelling[last.depth : len(table)]
        return [_new_lines(layout, last, values, prefix) if last.kind == "pair" else _new_members(last, values, prefix)]
    return _add_to_section(layout, table, values)


def _add_to_section(layout: Layout, table: KeyPath, values: Mapping[str, Any]) -> list[Splice]:
    """The table has a section, or gets one now. The study itself is the table with an empty path."""
    inside = layout.under(table)
    own = next(iter(layout.at(table)), None)
    in_a_list = any(isinstance(step, int) for step in table)
    small, large = (dict(values), {}) if in_a_list else _lines_and_sections(values)
    spelling = (own or inside[0]).spelling[: len(table)] if table else ()
    pairs = [item for item in inside if item.kind == "pair" and item.spelling[: item.depth] == spelling]
    neighbour = pairs[-1] if pairs else own
    sections = "".join(_sections((*spelling, key), value) for key, value in large.items())
    splices = []
    if small and neighbour:
        splices.append(_new_lines(layout, neighbour, small))
    elif small and table:
        sections = f"\n[{dotted_key(spelling)}]\n{_pairs(small)}{sections}"
    elif small:  # the first key of the file stands before every section
        position = layout.with_comments_above(inside[0].start) if inside else layout.end
        gap = "\n" if inside else ""
        splices.append(Splice(position, position, _pairs(small) + gap))
    if sections:
        splices.append(_new_sections(layout, inside[-1] if table else None, sections))
    return splices


def add_entries(layout: Layout, path: KeyPath, length: int, entries: list[Any]) -> list[Splice]:
    """Add entries to a list that has ``length`` of them."""
    if not length:
        opener = layout.at(path)[0]
        lines = "".join(f"\n{_INDENT}{inline(entry)}," for entry in entries) + "\n"
        text = lines if _is_table_list(entries) and opener.kind == "pair" else inline(entries)[1:-1]
        return [Splice(opener.value_start + 1, opener.value_start + 1, text)]
    inside = layout.under((*path, length - 1))
    last = inside[0]
    if last.kind == "header":
        return [_new_sections(layout, inside[-1], _sections(last.spelling, entries))]
    texts = list(map(inline, entries))
    indent = layout.indent(last.start)
    if indent is None or not layout.ends_line(last.end):
        gap = " " if indent is None else f"\n{indent}"
        return [Splice(last.end, last.end, "".join(f",{gap}{text}" for text in texts))]
    position = layout.next_line(last.end)
    if _comma_after(layout, last) is None:
        lines = ",\n".join(indent + text for text in texts) + "\n"
        return [Splice(last.end, last.end, ","), Splice(position, position, lines)]
    position = layout.next_line(_comma_after(layout, last) or last.end)
    return [Splice(position, position, "".join(f"{indent}{text},\n" for text in texts))]


def _comma_after(layout: Layout, item: Item) -> int | None:
    found = re.compile(r"\s*,").match(layout.bare, item.end)
    return found.end() - 1 if found else None


def comments_in(layout: Layout, start: int, end: int) -> list[str]:
    return [layout.text[first:last] for first, last in layout.comments if start <= first < end]


def replace(layout: Layout, item: Item, value: object) -> list[Splice]:
    """Write another value. Comments inside the one it replaces go above it."""
    return [*_comments_moved_above(layout, item), Splice(item.value_start, item.end, inline(value))]


def _comments_moved_above(layout: Layout, item: Item) -> list[Splice]:
    """The comments inside an item, written again above the key whose value holds it."""
    comments = comments_in(layout, item.start, item.end)
    if not comments:
        return []
    pair = next(other for other in reversed(layout.items) if other.kind == "pair" and other.start <= item.start)
    above = layout.line_start(pair.start)
    return [Splice(above, above, "".join(f"{comment}\n" for comment in comments))]


def cut(layout: Layout, item: Item) -> list[Splice]:
    """Cut one item out, and leave its comments."""
    comma = _comma_after(layout, item) if item.kind in ("member", "element") else None
    indent = layout.indent(item.start)
    if indent is not None and layout.ends_line(item.end):
        start = layout.line_start(item.start)
        end = layout.next_line(item.end)
        kept = "".join(f"{indent}{comment}\n" for comment in comments_in(layout, start, end))
        if item.kind == "header" and start > layout.start:
            above = layout.line_start(start - 1)
            has_comments = comments_in(layout, start, layout.section_end(item.start))
            start = start if layout.text[above:start].strip() or has_comments else above
        if comma and comma >= end:  # it stands on a later line
            return [Splice(start, end, kept), Splice(comma, comma + 1, "")]
        return [Splice(start, end, kept)]
    start = item.start
    splices = _comments_moved_above(layout, item)
    before = len(layout.bare[: item.start].rstrip()) - 1
    if comma is not None:
        spaces = re.compile(r" *(?=[^\s#])").match(layout.text, comma + 1)
        splices.append(Splice(comma, spaces.end() if spaces else comma + 1, ""))
    elif layout.bare[before] == "," and "\n" not in layout.bare[before : item.start]:
        start = before
    return [*splices, Splice(start, item.end, "")]


def reorder(layout: Layout, path: KeyPath, order: Sequence[int], keys: Sequence[str] = ()) -> list[Splice] | None:
    """Put entry ``order[n]`` in place n, with the comments above and beside it. None for a list in mixed styles.

    With its ``keys``, the entries are those of a table.
    """
    entries = [layout.under((*path, step)) for step in keys or range(len(order))]
    kinds = {entry[0].kind for entry in entries}
    if len(kinds) > 1:
        return None
    splices = []
    for place, source in enumerate(order):
        if place != source and kinds == {"header"}:
            splices += _section_into(layout, entries[source], entries[place], len(path))
        elif place != source:
            own_lines = all(_has_own_line(layout, entry[0]) for entry in entries)
            parts = (_movable_spans(layout, entries[position][0], own_lines) for position in (source, place))
            for (first, last), (start, end) in zip(*parts, strict=True):
                splices.append(Splice(start, end, layout.text[first:last]))
    return splices


def _has_own_line(layout: Layout, element: Item) -> bool:
    return layout.indent(element.start) is not None and layout.ends_line(element.end)


def _movable_spans(layout: Layout, element: Item, own_line: bool) -> list[tuple[int, int]]:
    """Its value, and if it has a line to itself, the comments above it and the one beside it."""
    if not own_line:
        return [(element.start, element.end)]
    line_end = layout.next_line(element.end)
    code_end = element.end + len(layout.bare[element.end : line_end].rstrip())
    beside = code_end, code_end + len(layout.text[code_end:line_end].rstrip("\r\n"))
    above = layout.with_comments_above(element.start), layout.line_start(element.start)
    return [above, (element.start, element.end), beside]


def _section_into(layout: Layout, entry: list[Item], place: list[Item], depth: int) -> list[Splice]:
    """Write an entry's sections where those of another stand. Its headers take the spelling of that place."""

    def span(header: Item) -> tuple[int, int]:
        return layout.with_comments_above(header.start), layout.section_end(header.start)

    blocks = []
    for header in (item for item in entry if item.kind == "header"):
        start, end = span(header)
        title = layout.text[header.start : header.end]
        if header.spelling[:depth] != place[0].spelling[:depth]:
            key = dotted_key(place[0].spelling[:depth] + header.spelling[depth:])
            title = f"[[{key}]]" if title.startswith("[[") else f"[{key}]"
        block = layout.text[start : header.start] + title + layout.text[header.end : end]
        blocks.append(block if block.endswith(("\n", "\r")) else block + "\n")
    first, *others = (span(item) for item in place if item.kind == "header")
    return [Splice(*first, "\n".join(blocks)), *(Splice(*other, "") for other in others)]
