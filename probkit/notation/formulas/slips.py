"""Lines that the grammar would take, but not in the sense that their writer had in mind."""

import re

from probkit.notation.formulas.forms import Form

_NUMBERS = ("number", "truth", "sum", "product", "minus", "dice")
_NUMBER_FUNCTIONS = ("min", "max", "abs", "floor", "ceil", "round")


def refuse_two_settings(value: Form) -> None:
    """``hp = hp - 1 and fear = 2`` would set hp to a test."""
    if value.kind != "and":
        return
    first, second = value.parts[:2]
    no_test = first.kind in _NUMBERS or (first.kind == "call" and first.value in _NUMBER_FUNCTIONS)
    if no_test and second.kind == "compare" and re.match(r"[^\s=<>!()]+ *=(?!=)", second.place.typed):
        raise second.place.error(
            "and joins tests, so this would compare. Set each name on a line of its own, each with its own if … then."
        )


def refuse_comparing_branch(branch: Form, in_test: bool) -> None:
    """For ``if hit then hp == hp - 1``, which has no else."""
    if branch.kind == "compare" and branch.value == "==" and branch.parts[0].kind == "name" and not in_test:
        name, value = (part.place.typed for part in branch.parts)
        raise branch.place.error(f"== compares. To set {name}, write {name} = {value}; to give a result, add else.")


def refuse_block(before: Form, line: Form) -> None:
    """A line that is indented under an ``if``, as in Python, would run whether or not the test holds."""
    if before.kind != "when":
        return
    branch = before.parts[-1]
    outer, inner, own = map(_indent, (before, branch, line))
    if outer is not None and inner is not None and own is not None and outer < inner <= own:
        raise line.place.error(
            "then and else take one line, so this one would always run. Give it its own if … then, or line it up "
            "with the if above."
        )


def refuse_stray_else(outer: Form) -> None:
    """An else that is lined up with an outer ``if`` would go to the inner one."""
    inner, plain = outer.parts[-1], outer.place.text.plain
    if len(outer.parts) % 2 or inner.kind != "when":
        return
    line = plain[: outer.place.start + 1].rpartition("\n")[2]
    lined_up = re.compile(rf"\n {{0,{len(line) - len(line.lstrip())}}}(else)\b")
    if _indent(inner) != _indent(outer) and (found := lined_up.search(plain, inner.place.start, inner.place.end)):
        raise inner.place._replace(start=found.start(1)).error(
            "this else would belong to the inner if. Join the two tests with and, and give each case its own line."
        )


def _indent(form: Form) -> int | None:
    """How far it is indented, if it is the first thing on its line."""
    before = form.place.text.plain[: form.place.start].rpartition("\n")[2]
    return None if before.strip() else len(before)
