"""The built-in functions, as steps of a program."""

import functools
from collections.abc import Callable

from probkit.notation.formulas import counting, doubts, drawing
from probkit.notation.formulas.calls import Call
from probkit.notation.formulas.forms import Form, unbracketed
from probkit.notation.formulas.text import rewrites
from probkit.notation.formulas.values import Names, Translating, Value, mixed


def called(translator: Translating, form: Form, names: Names) -> Value:
    read, least, most, example = _FUNCTIONS[form.value]
    if not least <= len(form.parts) <= most:
        raise form.place.error(f"{form.value} is written as in {example}.")
    return read(Call(translator, form, names))


def _extreme(call: Call) -> Value:
    given = [call.translator.value(arg, call.names) for arg in call.args]
    doubts.warn_of_one_roll_twice(call.translator, call.args, given)
    values = list(map(call.translator.as_number, given, call.args))
    at = functools.reduce(functools.partial(call.builder.add, call.name), (value.at for value in values))
    return Value(at, per_die=any(value.per_die for value in values))


def _absolute(call: Call) -> Value:
    value = call.translator.number(call.args[0], call.names)
    return Value(call.builder.add("abs", value.at), per_die=value.per_die)


def _rounded(call: Call) -> Value:
    form, add, number = unbracketed(call.args[0]), call.builder.add, call.builder.number
    if form.kind != "product" or form.value[-1] != "/":
        return call.translator.number(form, call.names)
    before = form._replace(parts=form.parts[:-1], value=form.value[:-1])
    top, bottom = (call.translator.number(part, call.names) for part in (before, form.parts[-1]))
    by_zero = add("==", bottom.at, number(0))
    call.translator.check(by_zero, form.parts[-1].place, "this can be 0, and nothing divides by 0.")
    if call.name == "floor":
        at = add("//", top.at, bottom.at)
    elif call.name == "ceil":
        at = add("-", number(0), add("//", add("-", number(0), top.at), bottom.at))
    else:
        at = add("//", add("+", add("*", top.at, number(2)), bottom.at), add("*", bottom.at, number(2)))
    return Value(at, per_die=top.per_die or bottom.per_die)


def _joined(call: Call) -> Value:
    parts = [call.pool(arg) for arg in call.args]
    doubts.warn_of_one_roll_twice(call.translator, call.args, parts)
    pool = mixed(call.builder.add("pool", *(part.at for part in parts)), parts)
    return pool._replace(several=pool.several or len(parts) > 1)


def _total(call: Call) -> Value:
    return Value(call.builder.add("total", call.numbered_pool(call.args[0]).at))


def _reader(call: Call) -> Value:
    return Value(call.builder.add(call.name, *(call.numbered_pool(arg).at for arg in call.args)))


def _sets(call: Call) -> Value:
    return Value(call.builder.add("sets", call.numbered_pool(call.args[0]).at, call.amount(1, default=2)))


def _matched(call: Call) -> Value:
    pool = call.numbered_pool(call.args[0])
    return mixed(call.builder.add("matched", pool.at, call.amount(1, default=2)), [pool])


def _cancel(call: Call) -> Value:
    pool, other = map(call.numbered_pool, call.args)
    return mixed(call.builder.add("cancel", pool.at, other.at), [pool])._replace(words_lost=pool.words)


def _kept(call: Call) -> Value:
    pool = call.numbered_pool(call.args[0])
    if len(call.args) > 1 and call.args[1].kind != "number":
        both = ", ".join(arg.place.typed for arg in call.args)
        plain = f"{'max' if call.name == 'highest' else 'min'}({both})"
        why = f"the second value of {call.name} is how many dice to keep."
        if call.args[1].kind == "dice":
            first, second = (arg.place.typed for arg in call.args)
            offers = {plain: f"the {call.name} of the two", f"{call.name}({first}, ({second}))": "keep that many"}
            raise call.args[1].place.error(why + rewrites(offers))
        if not pool.several and not pool.unknown:
            call.translator.warn(call.args[1].place, f"{why} For the {call.name} of the two, write {plain}.")
    pick = call.builder.highest if call.name == "highest" else call.builder.lowest
    one = len(call.args) == 1 or call.args[1].is_one
    kept = mixed(pick(pool.at, call.amount(1)), [pool])
    return kept._replace(several=pool.several and not one, words_lost=pool.words)


_ANY = 10**6
_FUNCTIONS: dict[str, tuple[Callable[[Call], Value], int, int, str]] = {
    "min": (_extreme, 2, _ANY, "min(d6, d8). For one die of a pool, write lowest(dice)"),
    "max": (_extreme, 2, _ANY, "max(d6, d8). For one die of a pool, write highest(dice)"),
    "abs": (_absolute, 1, 1, "abs(d10 - d10)"),
    **{name: (_rounded, 1, 1, f"{name}(8d6 / 2)") for name in ("floor", "ceil", "round")},
    "repeat": (drawing.repeat, 2, 2, "repeat(3, 2d6 + 1)"),
    "pool": (_joined, 0, _ANY, "pool(2d6, d8)"),
    "total": (_total, 1, 1, "total(dice)"),
    "only": (counting.only, 1, 1, "only(dice >= 5)"),
    "count": (counting.count, 1, 2, 'count(dice >= 5), count(dice) or count(dice, "hit")'),
    "highest": (_kept, 1, 2, "highest(dice) or highest(dice, 3). For the highest of several values, write max"),
    "lowest": (_kept, 1, 2, "lowest(dice) or lowest(dice, 3). For the lowest of several values, write min"),
    "matched": (_matched, 1, 2, "matched(dice) or matched(dice, 3)"),
    **{name: (_reader, 1, 1, f"{name}(dice)") for name in ("largest_set", "set_face", "straight")},
    "sets": (_sets, 1, 2, "sets(dice, 2)"),
    "cancel": (_cancel, 2, 2, "cancel(attack, defence)"),
    "beats": (_reader, 2, 2, "beats(attack, defence)"),
    "draw": (drawing.draw, 2, 3, "draw(5, d{1..13:4}) or draw(2, deck(), hand)"),
}
