"""Dice and groups in braces, as steps of a program."""

import math
from collections.abc import Sequence

from probkit.engine.programs.steps import comparing
from probkit.notation.formulas import doubts
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.lots import Hole, Keep, Lot
from probkit.notation.formulas.values import Names, Translating, Value


def _whole_number(translator: Translating, form: Form, names: Names, counts_dice: bool = False) -> int:
    return _checked(translator, form, translator.value(form, names), counts_dice)


def _checked(translator: Translating, form: Form, value: Value, counts_dice: bool = False) -> int:
    value = translator.as_number(value, form)
    if value.per_die:
        raise form.place.error("in this test, all dice are rolled once. They cannot depend on each die of the pool.")
    if counts_dice:
        below_zero = translator.builder.add("<", value.at, translator.builder.number(0))
        translator.check(below_zero, form.place, f"this can be fewer than no dice. Write (max({form.place.typed}, 0)).")
    return value.at


def dice(translator: Translating, form: Form, names: Names) -> Value:
    lot: Lot = form.value
    count = _whole_number(translator, form.parts[0], names, counts_dice=True)
    given = []
    for position, part in enumerate(form.parts[1:]):
        value = translator.value(part, names)
        if lot.runs[0].last == Hole(position):
            doubts.refuse_die_as_sides(part, value)
        given.append(_checked(translator, part, value))
    translator.words |= lot.words
    if lot.counts:
        keeps = [_whole_number(translator, keep.amount, names, counts_dice=True) for keep in lot.keeps]
        return Value(translator.roll("roll", count, *keeps, *given, maker=lot))
    if len(lot.runs) == 1 and given and lot.runs[0].first == 1 and not isinstance(lot.runs[0].last, int):
        no_side = translator.builder.add(
            "and", count, translator.builder.add("<", given[0], translator.builder.number(1))
        )
        translator.check(
            no_side, form.place, "this die can have no side. Give it at least one, as in d(max(sides, 1))."
        )
    pool = _kept(translator, translator.roll("dice", count, *given, maker=lot if given else lot()), lot.keeps, names)
    one = form.parts[0].is_one  # with its extra rolls, one exploding die is mostly meant as a total
    one = one or any(keep.word[0] == "k" and keep.amount.is_one for keep in lot.keeps)
    numbers = not lot.words or any(run[:2] != (0, 0) for run in lot.runs)
    lost = bool(lot.words and lot.keeps)
    lasts = [math.inf if isinstance(run.last, Hole) else run.last for run in lot.runs]
    top_face = max(lasts) if all(modifier.kind == "KEEP" for modifier in lot.modifiers) else math.inf
    return Value(pool, several=not one, top_face=top_face, words=bool(lot.words), numbers=numbers, words_lost=lost)


def _kept(translator: Translating, pool: int, keeps: Sequence[Keep], names: Names) -> int:
    """The pool after its keeps and drops, as one stretch of its sorted dice."""
    if not keeps:
        return pool
    add = translator.builder.add
    skip, left = translator.builder.number(0), translator.builder.size(pool)
    for word, form in keeps:
        taken = add("min", _whole_number(translator, form, names, counts_dice=True), left)
        stay = add("-", left, taken) if word[0] == "d" else taken
        skip, left = add("+", skip, add("-", left, stay)) if word in ("kl", "dh") else skip, stay
    return add("ranked", pool, skip, left)


def group(translator: Translating, form: Form, names: Names) -> Value:
    add, (keeps, tests) = translator.builder.add, form.value
    members = [add("one", _whole_number(translator, part, names)) for part in form.parts]
    pool = _kept(translator, add("pool", *members), keeps, names)
    if not tests:
        return Value(pool, several=len(members) > 1 and not any(keep.amount.is_one for keep in keeps))
    counts = []
    for sign, target in tests:
        test = comparing(sign)
        counts.append(add("count", add("only", pool, _whole_number(translator, target, names), detail=test)))
    return Value(counts[0] if len(counts) == 1 else add("-", *counts))
