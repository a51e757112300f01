"""``repeat`` and ``draw``, which make a pool from something that has not been rolled yet."""

from probkit.base.errors import InputError
from probkit.engine.programs.as_dice import Repeated
from probkit.engine.programs.steps import CARDS, POOLS, Die, parameters
from probkit.notation.formulas import doubts
from probkit.notation.formulas.calls import Call
from probkit.notation.formulas.lots import Lot
from probkit.notation.formulas.text import rewrites
from probkit.notation.formulas.values import Value, mixed

_MOST_WRITTEN_OUT = 100  # repeats that have to be written out one by one


def _one_die(call: Call, value: Value, rolled_before: int) -> bool:
    """Whether it is one die that was written in the argument itself, with nothing else rolled for it."""
    step = call.builder.steps[value.at]
    alone = call.translator.rolled[rolled_before:] == [value.at]
    return alone and step.kind == "dice" and call.builder.known(step.args[1]) == 1 and not step.detail.separate


def repeat(call: Call) -> Value:
    translator, builder, form = call.translator, call.builder, call.args[1]
    count, before = call.amount(0), len(translator.rolled)
    wanted = builder.add(">", count, builder.number(0))
    value = call.whole_roll(translator.guarded(wanted, form, call.names), form)
    if form.kind == "name" and (value.rule or value.added or builder.steps[value.at].kind in POOLS):
        translator.warn(form.place, doubts.rolled_once(form))
    if _one_die(call, value, before):
        step = builder.steps[value.at]
        return mixed(
            translator.roll("dice", count, *parameters(step), maker=step.detail), [value._replace(several=True)]
        )
    fresh, result = translator.rolled[before:], builder.as_number(value.at)
    checks = [at for at, step in enumerate(builder.steps) if step.kind == "check"]
    inside = builder.resting_on(fresh, [result, *checks])
    given = builder.read_by(inside) + [result] * (result not in inside)
    keeps_words = value.words and not value.several
    if keeps_words or any(builder.steps[at].kind in POOLS for at in given):
        return _written_out(call, count, value)
    inside = sorted({*inside, *(at for at in given if builder.known(at) is not None)})
    given = [at for at in dict.fromkeys(given) if at not in inside]
    maker = Repeated(builder.part(inside, given, [result]))
    builder.take_checks(fresh)
    return Value(translator.roll("dice", count, *given, maker=maker), several=True, words_lost=value.words)


def _written_out(call: Call, count: int, first: Value) -> Value:
    """For results that read a pool from outside, or bear words."""
    builder, copies = call.builder, call.builder.most(count)
    if copies > _MOST_WRITTEN_OUT and call.translator.checking and builder.known(count) is None:
        copies = 1  # the count may rest on an input, and is judged once that has a value
    if copies > _MOST_WRITTEN_OUT:
        raise call.args[0].place.error(
            "what is repeated here reads a pool from outside or chooses among dice with words, so it can be "
            f"repeated {_MOST_WRITTEN_OUT} times at most. Say so, as in repeat(min(n, 10), …)."
        )
    results, nothing = [], builder.add("pool")
    for copy in range(int(copies)):
        wanted = builder.add(">", count, builder.number(copy))
        value = call.translator.guarded(wanted, call.args[1], call.names) if copy else first
        result = builder.as_pool(builder.as_number(value.at))
        if value.words and not value.several:  # a result that is one face keeps its words
            one_face = builder.add("==", builder.size(builder.as_pool(value.at)), builder.number(1))
            result = builder.add("either", one_face, builder.as_pool(value.at), result)
        results.append(builder.add("either", wanted, result, nothing))
    lost = first.words_lost or (first.words and first.several)
    return mixed(builder.add("pool", *results), [first])._replace(several=True, words_lost=lost)


def draw(call: Call) -> Value:
    translator, builder, form = call.translator, call.builder, call.args[1]
    count, before = call.amount(0), len(translator.rolled)
    deck = translator.value(form, call.names)
    step = builder.steps[deck.at]
    if deck.at not in translator.rolled[before:] and step.kind in (*POOLS, "input"):
        raise form.place.error(
            "this die is already rolled, so it is one face and no deck. Write deck() = d{…}, and draw(5, deck())."
            + " In a game that goes under define, where it may read rules and inputs: d{(low)..13:4}." * bool(deck.rule)
        )
    plain = step.kind == "dice" and builder.known(step.args[1]) == 1
    if not plain or isinstance(step.detail, Repeated) or (isinstance(step.detail, Lot) and step.detail.modifiers):
        raise form.place.error("cards are drawn from the faces of one plain die, as in draw(5, d{1..13:4}).")
    hand = _hand(call)
    held = builder.size(hand) if builder.steps[hand].args else builder.number(0)
    if isinstance(step.detail, Die):
        try:
            size = sum(copies for _, copies in step.detail.cards())
        except InputError as error:
            raise form.place.error(str(error)) from None
        left = builder.add("max", builder.add("-", builder.number(size), held), builder.number(0))
        what = f"this can draw more cards than there are. The deck has {size}"
        what += ", less those in the hand." if len(call.args) > 2 else "."
        translator.check(builder.add(">", count, left), call.args[0].place, what)
    if builder.known(translator.guard):
        CARDS.check(builder.known(count) or 0, "Draw fewer cards.")
    drawn = translator.roll("draw", count, hand, held, *parameters(step), maker=step.detail)
    several = not call.args[0].is_one
    return mixed(drawn, [deck])._replace(several=several, after_hand=len(call.args) > 2)


def _hand(call: Call) -> int:
    if len(call.args) < 3:
        return call.builder.add("pool")
    form, hand = call.args[2], call.pool(call.args[2])
    if hand.words_lost:
        raise form.place.error("these cards were picked by number, so it is open which they are. Use only(...).")
    if hand.after_hand:
        name = form.place.typed
        offers = {f"pool(earlier, {name})": "both hands are out of the deck", f"pool({name})": "only this one is"}
        raise form.place.error(f"{name} was itself drawn after an earlier hand." + rewrites(offers))
    return hand.at
