"""A rule or input that holds dice is rolled once, and a field each time. Messages for where the opposite seems meant.

Those that offer a rewrite take the names that are ``taken``, so that it can set a new one.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from probkit.base.errors import listed
from probkit.base.readers import fold
from probkit.notation.formulas.values import Definition, Value
from probkit.notation.rewrites import edited, with_rewrites
from probkit.notation.text import Place
from probkit.notation.tree import Form, walk


class RuleRead(NamedTuple):
    """A rule or input that holds dice was read by its name alone, and so gave its one roll."""

    form: Form
    value: Value
    definition: Definition | None  # the one in which it stands
    cell: str = ""  # or else the field, as a message names it


def for_a_name(form: Form) -> str:
    return (
        f"{form.place.typed} holds one roll, so it is the same each time. For dice that are rolled anew, write them "
        "out, as in d(sides), or call a definition, rule or input with brackets, as in damage()."
    )


def throughout(reads: Sequence[RuleRead], whole: Form, body: Form | None, taken: Container[str]) -> str:
    """For reads side by side in the ``whole``, or in the ``body`` that it repeats."""
    forms = [read.form for read in reads]
    rewrites = {
        _named_first(forms, whole, "", taken, bare=body): "the same roll each time",
        _rolled_anew(forms, body, taken): "roll it anew each time",
    }
    why = f"{forms[0].place.typed} holds one roll of {reads[0].value.rule}, so it is the same each time."
    return with_rewrites(forms[0].place, why, rewrites, refused=False)


def in_each_call(read: RuleRead, taken: Container[str]) -> str:
    definition = read.definition
    assert definition
    forms = [form for form in walk(definition.body) if form.kind == "name" and form.value == read.form.value]
    name = forms[0].place.typed
    why = (
        f"{name} holds one roll of {read.value.rule}, so it is the same at each call of {definition.name}. If you "
        f"mean that, define and call it as {definition.name}({listed([*definition.arguments, name])})."
    )
    anew = {_rolled_anew(forms, definition.body, taken): "roll it anew at each call"}
    return with_rewrites(forms[0].place, why, anew, refused=True)


def of_tested_fields(parts: Sequence[Form], rolled: Container[Place]) -> Iterator[str]:
    """For ``if gun.damage >= left then … else left - gun.damage``. The ``parts`` are a test and all that follows it."""
    test, *later = parts
    comparisons = [piece for piece in walk(test) if piece.kind == "compare" and not _asks_for_any(piece)]
    tested = {fold(piece.place.typed) for one in comparisons for piece in walk(one) if piece.place in rolled}
    for piece in (piece for part in later for piece in walk(part) if piece.kind == "field"):
        field = piece.place.typed
        if fold(field) in tested:
            tested.remove(fold(field))
            yield piece.place.message(
                f"{field} can hold dice, and rolls them anew here, so this is not the roll that was tested. For one "
                f"roll, write rolled = {field} on a line before, and use that name in both places. For two rolls, use "
                "it only in the test."
            )


def _asks_for_any(comparison: Form) -> bool:
    """``spell.heal > 0`` is the same for every roll."""
    return any(side.kind == "number" and side.value == 0 for side in comparison.parts)


def _rolled_anew(forms: Sequence[Form], body: Form | None, taken: Container[str]) -> str:
    """A name that is read twice in one run of the body stays one roll there."""
    if body and len({form.place for form in forms}) > len({form.value for form in forms}):
        return _named_first(forms, body, "()", taken)
    return edited({form.place: f"{form.place.typed}()" for form in forms})


def _named_first(forms: Sequence[Form], whole: Form, call: str, taken: Container[str], bare: Form | None = None) -> str:
    """The text with the ``whole`` in brackets that first give each roll a name of its own."""
    spelled = {form.value: form.place.typed for form in forms}
    new_names = {}
    for key, name in spelled.items():
        new_names[key] = f"one_{name}"
        while fold(new_names[key]) in taken or fold(new_names[key]) in whole.place.text.plain:
            new_names[key] += "_"
    # A name that is all that a repeat rolls would look like dice again.
    edits = {form.place: new_names[form.value] + (" + 0" if form is bare else "") for form in forms}
    settings = "".join(f"{new_names[key]} = {name}{call}; " for key, name in spelled.items())
    return edited({whole.place: f"({settings}{edited(edits, whole.place)})"})
