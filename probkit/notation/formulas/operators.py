"""Arithmetic, comparisons, and, or and not, as steps of a program."""

from probkit.notation.formulas import doubts
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.values import Names, Translating, Value


def minus(translator: Translating, form: Form, names: Names) -> Value:
    value = translator.number(form.parts[0], names)
    return Value(translator.builder.add("-", translator.builder.number(0), value.at), per_die=value.per_die)


def arithmetic(translator: Translating, form: Form, names: Names) -> Value:
    if "/" in form.value:
        raise doubts.bare_division(form)
    terms = [translator.value(part, names) for part in form.parts]
    doubts.warn_of_one_roll_twice(translator, form.parts, terms)
    result, *others = map(translator.as_number, terms, form.parts)
    for sign, part, value in zip(form.value, form.parts[1:], others, strict=True):
        if sign == "//":
            by_zero = translator.builder.add("==", value.at, translator.builder.number(0))
            translator.check(by_zero, part.place, "this can be 0, and nothing divides by 0.")
        result = Value(translator.builder.add(sign, result.at, value.at), per_die=result.per_die or value.per_die)
    lots = sum(part.kind == "dice" for part in form.parts)
    looks_like_several = lots > 1 or (lots == 1 and "*" in form.value)  # as d6 + d8 and 3 * d6 do
    return result._replace(added=looks_like_several or any(term.several or term.added for term in terms))


def compare(translator: Translating, form: Form, names: Names) -> Value:
    sides = [translator.value(part, names) for part in form.parts]
    left, right = map(translator.as_number, sides, form.parts)
    in_die_test, target = bool(translator.die_tests), translator.builder.known(right.at)
    for part, side in zip(form.parts, sides, strict=True):
        only_a_total = target is not None and target > side.top_face  # no single die gets there
        if side.several and not only_a_total and (doubt := doubts.pool_compared(form, part, target, in_die_test)):
            translator.warn(part.place, doubt)
    return Value(translator.builder.add(form.value, left.at, right.at), True, per_die=left.per_die or right.per_die)


def negation(translator: Translating, form: Form, names: Names) -> Value:
    value = translator.truth(form.parts[0], names)
    return Value(translator.builder.add("not", value.at), True, per_die=value.per_die)


def logic(translator: Translating, form: Form, names: Names) -> Value:
    result = translator.truth(form.parts[0], names)
    for part in form.parts[1:]:
        if part.kind == "number" and form.parts[0].kind == "compare":
            translator.warn(
                part.place, f"a number on its own is no comparison. Write both out: x == 1 {form.kind} x == 6."
            )
        goes_on = result.at if form.kind == "and" else translator.builder.add("not", result.at)
        with translator.under(goes_on, result.per_die):
            value = translator.truth(part, names)
        result = Value(translator.builder.add(form.kind, result.at, value.at), per_die=result.per_die or value.per_die)
    return result._replace(test=True)
