"""Lines that the parser takes, but not in the sense that their writer had in mind."""

import itertools
import re
from collections.abc import Iterator

from probkit.notation.checks.ambiguity import Site
from probkit.notation.tree import ARITHMETIC, Form, changes_something

_NUMBERS = ("number", "truth", "dice", *ARITHMETIC)
_NUMBER_FUNCTIONS = ("min", "max", "abs", "floor", "ceil", "round")


def check_setting(site: Site) -> None:
    """``hp = hp - 1 and fear = 2`` would set hp to a test."""
    value = site.form.parts[-1]
    if value.kind != "and":
        return
    first, second = value.parts[:2]
    no_test = first.kind in _NUMBERS or (first.kind == "call" and first.value in _NUMBER_FUNCTIONS)
    if no_test and second.kind == "compare" and re.match(r"[^\s=<>!()]+\s*=(?!=)", second.place.typed):
        raise second.place.error(
            "and joins tests, so this would compare. Set each name on a line of its own, as in "
            "if hit then (hp = hp - 1; fear = 2)."
        )


def check_indentation(site: Site) -> None:
    """A line that is indented under an ``if`` or a ``for``, as in Python, would be no part of it."""
    for before, line in itertools.pairwise(site.form.parts):
        if before.kind not in ("when", "for"):
            continue
        outer, inner, own = map(_indent, (before, before.parts[-1], line))
        ends_in_loop = any(last.kind == "for" for last in _last_lines(before))
        if ends_in_loop and own is not None and own > _margin(before) and changes_something(line):
            raise line.place.error(
                "do takes one line, so this one would run once, after the loop. Put the loop's lines in brackets, as "
                "in do (…), or line this one up with the for above."
            )
        if (
            outer is not None
            and inner is not None
            and own is not None
            and outer < inner <= own
            and before.kind == "when"
        ):
            raise line.place.error(
                "then and else take one line, so this one would always run. Put the lines in brackets, as in "
                "then (…), or line this one up with the if above."
            )


def check_else(site: Site) -> None:
    """An else that is lined up with an outer ``if`` would go to the inner one."""
    outer = site.form
    inner = next(line for line in _last_lines(outer.parts[-1]) if line.kind != "for")
    if len(outer.parts) % 2 or inner.kind != "when" or _indent(inner) == _indent(outer):
        return
    plain = outer.place.text.plain
    lined_up = re.compile(rf"\n {{0,{_margin(outer)}}}(else)\b")
    found = lined_up.search(plain, inner.place.start, inner.place.end)
    if found:
        raise inner.place._replace(start=found.start(1)).error(
            "this else would belong to the inner if. Join the two tests with and, and give each case its own line."
        )


def _last_lines(line: Form) -> Iterator[Form]:
    """The line, the line that it ends in without brackets, and so on."""
    yield line
    if line.kind in ("when", "for"):
        yield from _last_lines(line.parts[-1])


def _margin(form: Form) -> int:
    """How far the line on which it begins is indented."""
    line = form.place.text.plain[: form.place.start + 1].rpartition("\n")[2]
    return len(line) - len(line.lstrip())


def _indent(form: Form) -> int | None:
    """How far it is indented, if it is the first thing on its line."""
    before = form.place.text.plain[: form.place.start].rpartition("\n")[2]
    return None if before.strip() else len(before)
