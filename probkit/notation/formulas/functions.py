"""The built-in functions, as steps of a program."""

import functools
import math
from collections.abc import Mapping

from probkit.notation.formulas import die_tests, repeating
from probkit.notation.formulas.calls import Call, Function
from probkit.notation.formulas.operators import check_divisor, warn_of_one_roll_twice
from probkit.notation.formulas.translate import Operation
from probkit.notation.formulas.values import Value, mixed
from probkit.notation.rewrites import in_place, refusal
from probkit.notation.tree import unbracketed


def _extreme(call: Call) -> Value:
    given = [call.translator.value(arg, call.names) for arg in call.args]
    warn_of_one_roll_twice(call.translator, call.form, given)
    values = list(map(call.translator.as_number, given, call.args))
    at = functools.reduce(functools.partial(call.builder.add, call.name), (value.at for value in values))
    return Value(at, per_die=any(value.per_die for value in values))


def _absolute(call: Call) -> Value:
    value = call.translator.number(call.args[0], call.names)
    return Value(call.builder.add("abs", value.at), per_die=value.per_die)


def _rounded(call: Call) -> Value:
    form = unbracketed(call.args[0])
    add = call.builder.add
    number = call.builder.number
    if form.kind != "product" or form.value[-1] != "/":
        return call.translator.number(form, call.names)
    before = form._replace(parts=form.parts[:-1], value=form.value[:-1])
    top, bottom = (call.translator.number(part, call.names) for part in (before, form.parts[-1]))
    check_divisor(call.translator, bottom, form.parts[-1])
    if call.name == "floor":
        at = add("//", top.at, bottom.at)
    elif call.name == "ceil":
        at = add("-", number(0), add("//", add("-", number(0), top.at), bottom.at))
    else:
        at = add("//", add("+", add("*", top.at, number(2)), bottom.at), add("*", bottom.at, number(2)))
    return Value(at, per_die=top.per_die or bottom.per_die)


def _joined(call: Call) -> Value:
    history_before = len(call.translator.history)
    parts = [call.pool(arg) for arg in call.args]
    draws = repeating.draws_since(call.translator, history_before)
    if draws:
        repeating.warn_of_joined_draws(call, draws)
    warn_of_one_roll_twice(call.translator, call.form, parts)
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
    return mixed(call.builder.add("matched", pool.at, call.amount(1, default=2)), [pool])._replace(successes=False)


def _cancel(call: Call) -> Value:
    pool, other = map(call.numbered_pool, call.args)
    return mixed(call.builder.add("cancel", pool.at, other.at), [pool])._replace(words_lost=pool.words, successes=False)


def _kept(call: Call) -> Value:
    pool = call.numbered_pool(call.args[0])
    if len(call.args) > 1 and call.args[1].kind != "number":
        both = ", ".join(arg.place.typed for arg in call.args)
        plain = f"{'max' if call.name == 'highest' else 'min'}({both})"
        why = f"the second value of {call.name} is how many dice to keep."
        if call.args[1].kind == "dice":
            first, second = (arg.place.typed for arg in call.args)
            rewrites = {
                plain: f"the {call.name} of the two",
                f"{call.name}({first}, ({second}))": "keep that many",
            }
            raise refusal(call.args[1].place, why, in_place(call.form.place, rewrites))
        if not pool.several and not pool.unknown and call.args[1].kind != "bracket":
            call.translator.warn(call.args[1].place, f"{why} For the {call.name} of the two, write {plain}.")
    pick = call.builder.highest if call.name == "highest" else call.builder.lowest
    one = len(call.args) == 1 or call.args[1].is_one
    kept = mixed(pick(pool.at, call.amount(1)), [pool])
    return kept._replace(several=pool.several and not one, words_lost=pool.words)


FUNCTIONS: Mapping[str, Operation] = {
    "min": Function(_extreme, 2, math.inf, "min(d6, d8). For one die of a pool, write 2d6kl1 or lowest(dice)"),
    "max": Function(_extreme, 2, math.inf, "max(d6, d8). For one die of a pool, write 2d6kh1 or highest(dice)"),
    "abs": Function(_absolute, 1, 1, "abs(d10 - d10)"),
    "floor": Function(_rounded, 1, 1, "floor(8d6 / 2)"),
    "ceil": Function(_rounded, 1, 1, "ceil(8d6 / 2)"),
    "round": Function(_rounded, 1, 1, "round(8d6 / 2)"),
    "repeat": Function(repeating.repeat, 2, 2, "repeat(3, 2d6 + 1)"),
    "pool": Function(_joined, 0, math.inf, "pool(2d6, d8)"),
    "total": Function(_total, 1, 1, "total(dice)"),
    "only": Function(die_tests.only, 1, 1, "only(dice >= 5)"),
    "count": Function(die_tests.count, 1, 2, 'count(dice >= 5), count(dice) or count(dice, "hit")'),
    "explode": Function(die_tests.explode, 1, 2, "explode(6d10 >= 9), or explode(4d6 == 6, 3) for at most 3 more"),
    "highest": Function(_kept, 1, 2, "highest(dice) or highest(dice, 3). For the highest of several values, write max"),
    "lowest": Function(_kept, 1, 2, "lowest(dice) or lowest(dice, 3). For the lowest of several values, write min"),
    "matched": Function(_matched, 1, 2, "matched(dice) or matched(dice, 3)"),
    "largest_set": Function(_reader, 1, 1, "largest_set(dice)"),
    "set_face": Function(_reader, 1, 1, "set_face(dice)"),
    "sets": Function(_sets, 1, 2, "sets(dice, 2)"),
    "straight": Function(_reader, 1, 1, "straight(dice)"),
    "cancel": Function(_cancel, 2, 2, "cancel(attack, defence)"),
    "beats": Function(_reader, 2, 2, "beats(attack, defence)"),
    "draw": Function(repeating.draw, 2, 3, "draw(5, d{1..13:4}) or draw(2, deck(), hand)"),
}
