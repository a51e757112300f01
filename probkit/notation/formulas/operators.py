"""Arithmetic, tests, choices and dice, as steps of a program."""

import functools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from probkit.base.errors import InputError
from probkit.base.readers import fold
from probkit.engine.programs.steps import Card, Die, comparing
from probkit.notation.checks.ambiguity import Site
from probkit.notation.checks.modifiers import check_faces
from probkit.notation.dice import count_faces, has_face, keeps_one, one_die, plain_ranges, total_of
from probkit.notation.formulas import one_roll_warnings, things
from probkit.notation.formulas.translate import Operation, Translator
from probkit.notation.formulas.values import Names, Value
from probkit.notation.rewrites import edited, in_place, refusal, written
from probkit.notation.tree import Bracketed, Dice, Form, Number, is_notation, unbracketed

_NO_SIDE = "this die can have no side. Give it at least one, as in d(max(sides, 1))."
_POOL_FUNCTIONS = ("pool", "only", "draw", "explode")  # whose total is seldom what a comparison is after


# Arithmetic


def _minus(translator: Translator, form: Form, names: Names) -> Value:
    value = translator.number(form.parts[0], names)
    return Value(translator.builder.add("-", translator.builder.number(0), value.at), per_die=value.per_die)


def _arithmetic(translator: Translator, form: Form, names: Names) -> Value:
    if "/" in form.value:
        raise _bare_division(form)
    _refuse_dropping_by_letter(translator, form, names)
    terms = [translator.plain(translator.value(part, names), part) for part in form.parts]
    warn_of_one_roll_twice(translator, form, terms)
    _warn_of_pools_added_to_each_die(translator, form, terms)
    result, *others = map(translator.as_number, terms, form.parts)
    for sign, part, value in zip(form.value, form.parts[1:], others, strict=True):
        if sign in ("//", "%"):
            check_divisor(translator, value, part)
        result = Value(translator.builder.add(sign, result.at, value.at), per_die=result.per_die or value.per_die)
    rolls = sum(part.kind == "dice" or translator.is_pool(term) for part, term in zip(form.parts, terms, strict=True))
    looks_like_several = rolls > 1 or (rolls == 1 and "*" in form.value)  # as d6 + d8 and 3 * d6 do
    return result._replace(added=looks_like_several or any(term.several or term.added for term in terms))


def check_divisor(translator: Translator, value: Value, form: Form) -> None:
    is_zero = translator.builder.add("==", value.at, translator.builder.number(0))
    translator.check(is_zero, form.place, "this can be 0, and nothing divides by 0.")


def _bare_division(form: Form) -> InputError:
    position = form.value.index("/")
    top = form.place.to(form.parts[position].place)
    bottom = form.parts[position + 1].place
    both = top.to(bottom)
    rewrites = {
        f"floor({both.typed})": "round down",
        f"ceil({both.typed})": "round up",
        f"round({both.typed})": "to the nearest, with halves up",
        f"{top.typed} // {bottom.typed}": "round down",
    }
    slash = top._replace(start=top.text.plain.index("/", top.end))
    return refusal(slash, "results are whole numbers, so say how this division rounds.", in_place(both, rewrites))


def _refuse_dropping_by_letter(translator: Translator, form: Form, names: Names) -> None:
    """``4d6-L`` drops the lowest die in some tools. Here L could only be a name."""

    def is_drop(position: int) -> bool:
        part = form.parts[position]
        is_letter = part.kind == "name" and part.value in ("h", "l") and not translator.knows(part.value, names)
        return is_letter and form.value[position - 1] == "-"

    first = next(filter(is_drop, range(1, len(form.parts))), None)
    if first is None or form.parts[first - 1].kind != "dice":
        return
    dice = form.parts[first - 1]
    end = next((position for position in range(first, len(form.parts)) if not is_drop(position)), len(form.parts))
    letters = Counter(part.value for part in form.parts[first:end])
    why = "to drop the lowest or highest dice, write dl or dh with their number, as in 4d6dl1."
    too_few = dice.parts[0].kind == "number" and dice.parts[0].value < letters.total()
    if too_few or dice.value.of("keep", "count") or dice.value.explosion:
        raise form.parts[first].place.error(why)
    drops = "".join(f"d{letter}{times}" for letter, times in letters.items())
    rewrites = in_place(dice.place.to(form.parts[end - 1].place), {dice.place.typed + drops: "drop those dice"})
    raise refusal(form.parts[first].place, why, rewrites)


def warn_of_one_roll_twice(translator: Translator, form: Form, values: Sequence[Value]) -> None:
    """``max(die, die)`` looks like two dice, if the rule or input ``die`` is dice."""
    reads = [one_roll_warnings.RuleRead(part, value, None) for part, value in zip(form.parts, values, strict=True)]
    reads = [read for read in reads if read.form.kind == "name" and read.value.rule and not read.value.named]
    times = Counter(read.form.value for read in reads)
    repeated = [read for read in reads if times[read.form.value] > 1]
    if repeated and translator.open_calls:  # the name may be an argument's
        translator.warn(repeated[1].form.place, one_roll_warnings.for_a_name(repeated[1].form))
    elif repeated:
        translator.warnings[one_roll_warnings.throughout(repeated, form, None, translator.spelled)] = None


def _warn_of_pools_added_to_each_die(translator: Translator, form: Form, terms: Sequence[Value]) -> None:
    """``count(3d6 + 2d8 >= 5)`` looks like a test of five dice."""
    subject = form.parts[0]
    if form.kind != "sum" or [subject.place] != translator.tested_pools[-1:]:
        return
    pools = []
    rest = ""
    for sign, part, term in zip(form.value, form.parts[1:], terms[1:], strict=True):
        if sign == "+" and translator.is_pool(term):
            pools.append(part.place)
        else:
            rest += f" {sign} {part.place.typed}"
    if pools:
        one_pool = f"pool({', '.join(place.typed for place in [subject.place, *pools])}){rest}"
        rewrites = {
            edited({place: f"total({place.typed})" for place in pools}): "add the total to each die",
            edited({form.place: one_pool}): "test each of all these dice",
        }
        why = f"this tests only the dice of {subject.place.typed}, with the total of {pools[0].typed} added to each."
        translator.warn(pools[0], why, rewrites)


# Tests and choices


def _compare(translator: Translator, form: Form, names: Names) -> Value:
    sides = [translator.value(part, names) for part in form.parts]
    as_numbers = functools.partial(_compare_numbers, translator, form)
    if form.value in ("==", "!=") and any(side.thing for side in sides):
        return things.same(translator, form, sides, as_numbers)
    return as_numbers(*sides)


def _compare_numbers(translator: Translator, form: Form, *sides: Value) -> Value:
    left, right = map(translator.as_number, sides, form.parts)
    is_checked_already = form.place.text.is_notation
    if translator.checking and not is_checked_already and any(side.several for side in sides):
        _check_pools_compared(translator, form, sides, translator.builder.possible(right.at))
    return Value(translator.builder.add(form.value, left.at, right.at), True, per_die=left.per_die or right.per_die)


def _check_pools_compared(translator: Translator, form: Form, sides: Sequence[Value], targets: set[int]) -> None:
    """Several dice on one side could be meant for a count. ``targets`` are the right side, if no roll decides it."""
    left = form.parts[0]
    pools = []
    for part, side in zip(form.parts, sides, strict=True):
        if not side.several or (targets and min(targets) > side.top_face):
            continue
        if part is left and part.kind == "dice" and targets:
            is_checked_already = is_notation(form.parts[1])  # the tree knows a target that has no name in it
            shows_one = any(has_face(part.value, target) for target in targets)
            if not plain_ranges(part.value) or (shows_one and not is_checked_already):
                pools.append(part)
        elif part.kind in ("name", "field", "index") or (part.kind == "call" and part.value in _POOL_FUNCTIONS):
            pools.append(part)
    if not pools:
        return
    totals = {pool.place: f"total({pool.place.typed})" for pool in pools}
    rewrites = {edited(totals): "compare the total"}
    if pools[0] is left and not translator.tested_pools:
        test = edited(totals | {left.place: left.place.typed}, form.place)
        rewrites[edited({form.place: f"count({test})"})] = "count the dice that match"
    translator.warn(pools[0].place, f"this compares the total of {pools[0].place.typed}.", rewrites, "total")


def _not(translator: Translator, form: Form, names: Names) -> Value:
    value = translator.truth(form.parts[0], names)
    return Value(translator.builder.add("not", value.at), True, per_die=value.per_die)


def _and_or(translator: Translator, form: Form, names: Names) -> Value:
    result = translator.truth(form.parts[0], names)
    for part in form.parts[1:]:
        if part.kind == "number" and form.parts[0].kind == "compare":
            why = f"a number on its own is no comparison. Write both out: x == 1 {form.kind} x == 6."
            translator.warn(part.place, why)
        goes_on = result.at if form.kind == "and" else translator.builder.add("not", result.at)
        with translator.under(goes_on, result.per_die):
            value = translator.truth(part, names)
        result = Value(translator.builder.add(form.kind, result.at, value.at), per_die=result.per_die or value.per_die)
    return result._replace(test=True)


def _if(translator: Translator, form: Form, names: Names) -> Value:
    tests = []
    options = []
    for test, branch in translator.branches(form.parts, names):
        tests.append(test)
        options.append(translator.value(branch, names))
    return translator.chosen(tests[:-1], options)


# Dice


@dataclass(frozen=True)
class DieMaker:
    """Makes one die from the numbers in its brackets. Where dice are counted, the die is the whole count."""

    dice: Dice
    positions: tuple[int, ...]  # of the numbers that it takes, among the parts of the form
    form: Form = field(compare=False)

    @property
    def separate(self) -> bool:
        return self.dice.adds_dice

    @functools.lru_cache(maxsize=128)  # noqa: B019, as each row of a table and each cure asks for the same few dice
    def __call__(self, *values: int) -> Die:
        by_position = dict(zip(self.positions, values, strict=True))
        dice = self.dice.filled(by_position)
        if len(self.form.parts) > 1:
            self._check(dice)
        if dice.counts:
            return Die(total_of(dice, max(by_position[0], 0)))
        node = one_die(dice)
        symbols = Counter[Card]()
        for first, last, words, copies in plain_ranges(dice) if dice.words else ():
            symbols.update({Card(face, words): copies for face in range(first, last + 1) if copies})
        return Die(node, self.separate, tuple(sorted(symbols.items())))

    def _check(self, dice: Dice) -> None:
        """What the checks on the tree could not know."""
        place = self.form.place
        for first, last, _, copies in plain_ranges(dice):
            if first > last and len(dice.faces) > 1:
                raise place.error(f"the faces {first}..{last} run backwards.")
            if copies < 0:
                raise place.error(f"a face would have {copies} copies.")
        if not count_faces(dice):
            raise place.error(_NO_SIDE)
        for ambiguity in check_faces(Site(self.form, ()), dice):
            rewrites = {written(form): meaning for form, meaning in ambiguity.rewrites}
            raise refusal(ambiguity.place, ambiguity.why, in_place(place, rewrites))


def _dice(translator: Translator, form: Form, names: Names) -> Value:
    dice: Dice = form.value
    builder = translator.builder
    numbers = _numbers_of(translator, form, names)
    translator.words |= dice.words
    if dice.counts:
        maker = DieMaker(dice, tuple(range(len(numbers))), form)
        return Value(translator.roll("roll", *numbers, maker=maker), successes=not dice.of("failure"))
    if len(dice.faces) == 1 and dice.faces[0].first == 1 and isinstance(dice.faces[0].last, Bracketed):
        no_side = builder.add("<", _step_of(translator, dice.faces[0].last, numbers), builder.number(1))
        translator.check(builder.add("and", numbers[0], no_side), form.place, _NO_SIDE)
    shaping = tuple(position for position in range(1, len(numbers)) if position not in _amounts_kept(dice))
    maker = DieMaker(dice, shaping, form)
    given = [numbers[position] for position in shaping]
    pool = translator.roll("dice", numbers[0], *given, maker=maker if shaping else maker())
    only_keeps = len(dice.of("keep")) == len(dice.modifiers)
    return Value(
        _kept(translator, pool, dice, numbers),
        several=not keeps_one(form) and not form.parts[0].is_one,  # one exploding die is mostly meant as a total
        top_face=max(_top(faces.last) for faces in dice.faces) if only_keeps else math.inf,
        words=bool(dice.words),
        numbers=not dice.words or any(faces[:2] != (0, 0) for faces in dice.faces),
        words_lost=bool(dice.words and dice.of("keep")),
    )


def _group(translator: Translator, form: Form, names: Names) -> Value:
    group: Dice = form.value
    add = translator.builder.add
    values = [translator.value(part, names) for part in form.parts]
    numbers = _numbers_of(translator, form, names, values)
    members = [add("one", member) for member in numbers[: group.members]]
    pool = _kept(translator, add("pool", *members), group, numbers)
    if not group.counts:
        successes = all(value.test or value.successes for value in values[: group.members])
        return Value(pool, several=len(members) > 1 and not keeps_one(form), successes=successes)
    counts = []
    for condition in group.of("count", "failure"):
        test = comparing(condition.sign if condition.sign.strip("=") else "==")
        counts.append(add("count", add("only", pool, _step_of(translator, condition.number, numbers), detail=test)))
    return Value(add("-", *counts)) if len(counts) > 1 else Value(counts[0], successes=True)


def _numbers_of(translator: Translator, form: Form, names: Names, values: Sequence[Value] = ()) -> list[int]:
    """The step for each part of some dice or a group."""
    builder = translator.builder
    counts_dice = _amounts_kept(form.value) | ({0} if form.kind == "dice" else set())
    steps = []
    for position, part in enumerate(form.parts):
        value = values[position] if values else translator.value(part, names)
        if form.kind == "dice" and form.value.faces[0].last == Bracketed(position):
            _refuse_die_as_sides(part, value)
        value = translator.as_number(value, part)
        if value.per_die:
            why = "in this test, all dice are rolled once. They cannot depend on each die of the pool."
            raise part.place.error(why)
        if position in counts_dice:
            why = f"this can be fewer than no dice. Write (max({part.place.typed}, 0))."
            translator.check(builder.add("<", value.at, builder.number(0)), part.place, why)
        steps.append(value.at)
    return steps


def _refuse_die_as_sides(form: Form, value: Value) -> None:
    """``d(die)``, where the rule or input is "d8", would roll a d8 to find the number of sides."""
    texts = (
        [cell for cell in value.thing.cells if isinstance(cell, str)]
        if isinstance(value.thing, things.FieldCells)
        else []
    )
    if any(re.fullmatch(r"1?[dw]\d+", fold(text)) for text in texts):
        field = unbracketed(form).place.typed
        raise form.place.error(
            f"{field} holds a die, and a number of sides belongs here. To roll that die, write just {field}; for "
            f"several, repeat(3, {field}). To roll for the sides, write d(total({field}))."
        )
    die = re.fullmatch(r"1?[dw](\d+)", fold(value.rule))
    if die and unbracketed(form).kind == "name":
        name = unbracketed(form).place.typed
        raise form.place.error(
            f"{name} is the die {value.rule}, and a number of sides belongs here. To roll that die, write {name}(). "
            f"Or give {name} as {die[1]}; an input may have labels, as in {{ d{die[1]} = {die[1]} }}. To roll for the "
            f"sides, write d(total({name}))."
        )


def _amounts_kept(dice: Dice) -> set[int]:
    """The positions of the brackets that say how many dice to keep or drop."""
    return {keep.amount.position for keep in dice.of("keep") if isinstance(keep.amount, Bracketed)}


def _step_of(translator: Translator, number: Number, parts: Sequence[int]) -> int:
    return parts[number.position] if isinstance(number, Bracketed) else translator.builder.number(number)


def _top(face: Number) -> float:
    return math.inf if isinstance(face, Bracketed) else face


def _kept(translator: Translator, pool: int, dice: Dice, numbers: Sequence[int]) -> int:
    """The pool after its keeps and drops, as one stretch of its dice from the highest down."""
    if not dice.of("keep"):
        return pool
    add = translator.builder.add
    passed_over = translator.builder.number(0)
    left = translator.builder.size(pool)
    for keep in dice.of("keep"):
        taken = add("min", _step_of(translator, keep.amount, numbers), left)
        staying = add("-", left, taken) if keep.drops else taken
        loses_highest = keep.takes_highest == keep.drops
        if loses_highest:
            passed_over = add("+", passed_over, add("-", left, staying))
        left = staying
    return add("ranked", pool, passed_over, left)


FORMS: Mapping[str, Operation] = {
    "minus": _minus,
    "sum": _arithmetic,
    "product": _arithmetic,
    "compare": _compare,
    "not": _not,
    "and": _and_or,
    "or": _and_or,
    "if": _if,
    "quoted": things.quoted,
    "field": things.field,
    "index": things.index,
    "dice": _dice,
    "group": _group,
}
