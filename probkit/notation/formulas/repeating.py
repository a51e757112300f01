"""``repeat`` and ``draw``, which make a pool from something that has not been rolled yet."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.programs.as_dice import Repeated
from probkit.engine.programs.steps import POOLS, Die, Step, parameters, pools_under
from probkit.notation.formulas import one_roll_warnings
from probkit.notation.formulas.calls import Call
from probkit.notation.formulas.operators import DieMaker
from probkit.notation.formulas.translate import Translator
from probkit.notation.formulas.values import Names, Value, mixed
from probkit.notation.rewrites import edited, in_place, refusal
from probkit.notation.tree import Form, unbracketed

MOST_WRITTEN_OUT = 100  # repeats and passes that have to be written out one by one
_PUT_BACK = "put the cards back first"
_STILL_OUT = "the earlier cards are still out"


def repeat(call: Call) -> Value:
    translator = call.translator
    builder = call.builder
    body = call.args[1]
    count = call.amount(0)
    rolled_before = len(translator.rolled)
    history_before = len(translator.history)
    repeats = not (call.args[0].kind == "number" and call.args[0].value <= 1)
    wanted = builder.add(">", count, builder.number(0))
    with translator.repeating(call.form, body) if repeats else nullcontext(), translator.under(wanted):
        value = call.whole_roll(translator.value(body, call.names), body)
    if body.kind == "name" and body.value in call.names.visible and (value.added or translator.is_pool(value)):
        translator.warn(body.place, one_roll_warnings.for_a_name(body))
    if repeats:
        _warn_of_repeated_draws(call, draws_since(translator, history_before))
    fresh = translator.rolled[rolled_before:]
    step = builder.steps[value.at]
    if fresh == [value.at] and step.kind == "dice" and builder.known(step.args[1]) == 1 and not step.detail.separate:
        dice = translator.roll("dice", count, *parameters(step), maker=step.detail)  # one die: only the count changes
        return mixed(dice, [value])._replace(several=True)
    result = builder.as_number(value.at)
    inside = builder.resting_on(fresh, [result, *builder.checks()])
    given = builder.read_by(inside) + ([] if result in inside else [result])
    constants = [at for at in given if builder.known(at) is not None or builder.steps[at] == Step("pool")]
    inside = sorted({*inside, *constants})
    given = [at for at in dict.fromkeys(given) if at not in inside]
    keeps_words = value.words and not value.several
    if keeps_words or any(builder.steps[at].kind in POOLS for at in given):
        return _written_out(call, count, value)
    maker = Repeated(builder.part(inside, given, [result]))
    builder.take_checks(fresh)
    pool = translator.roll("dice", count, *given, maker=maker)
    return Value(pool, successes=value.test or value.successes, several=True, words_lost=value.words)


def _written_out(call: Call, count: int, first: Value) -> Value:
    """For results that read a pool from outside, or bear words."""
    translator = call.translator
    builder = call.builder
    copies = builder.most(count)
    if copies > MOST_WRITTEN_OUT and translator.checking and builder.known(count) is None:
        copies = 1  # the count may rest on an input, and is judged once that has a value
    if copies > MOST_WRITTEN_OUT:
        raise call.args[0].place.error(
            "what is repeated here reads a pool from outside or chooses among dice with words, so it can be "
            f"repeated {MOST_WRITTEN_OUT} times at most. Say so, as in repeat(min(n, 10), …)."
        )
    warnings = dict(translator.warnings)  # the first copy has said all that there is to say
    results = []
    for copy in range(int(copies)):
        wanted = builder.add(">", count, builder.number(copy))
        with translator.under(wanted):
            value = translator.value(call.args[1], call.names) if copy else first
        result = builder.as_pool(builder.as_number(value.at))
        if value.words and not value.several:  # a result that is one face keeps its words
            one_face = builder.add("==", builder.size(builder.as_pool(value.at)), builder.number(1))
            result = builder.add("either", one_face, builder.as_pool(value.at), result)
        results.append(builder.add("either", wanted, result, builder.add("pool")))
    translator.warnings = warnings
    lost = first.words_lost or (first.words and first.several)
    return mixed(builder.add("pool", *results), [first])._replace(several=True, words_lost=lost)


class Draw(NamedTuple):
    """Cards that were drawn, and how that was written."""

    at: int
    deck: tuple[object, ...]  # the die's maker and parameters
    form: Form  # the call of draw, or of a definition that is nothing else
    arguments: tuple[Form, ...]
    says_what_is_out: bool  # its hand is written as pool(…)
    warning: str = ""

    def written(self, count: str = "", out: Sequence[str] | None = None) -> str:
        """The same draw with another ``count``, or with the hands that are ``out`` besides its own."""
        cards, deck, *hand = (argument.place.typed for argument in self.arguments)
        if out is not None:
            hand = [f"pool({', '.join([*hand, *out])})"]
        return f"draw({', '.join([count or cards, deck, *hand])})"


def draws_since(translator: Translator, start: int) -> list[Draw]:
    return [event for event in translator.history[start:] if isinstance(event, Draw)]


def draw(call: Call) -> Value:
    translator = call.translator
    builder = call.builder
    form = call.args[1]
    count = call.amount(0)
    rolled_before = len(translator.rolled)
    deck = translator.plain(translator.value(form, call.names), form)
    step = builder.steps[deck.at]
    if deck.unknown and form.kind in ("call", "field", "index"):  # a rule or input, which may yet turn out to be a deck
        return deck._replace(several=True)
    if deck.at not in translator.rolled[rolled_before:] and step.kind in (*POOLS, "input"):
        why = "this die is already rolled, so it is one face and no deck."
        why += " A deck is called with brackets: write deck() = d{…}, which in a game goes under define."
        if deck.rule and not deck.named and not translator.open_calls and form.kind == "name":
            raise refusal(form.place, why, in_place(form.place, {f"{form.place.typed}()": "draw from its faces"}))
        raise form.place.error(why)
    is_plain_die = isinstance(step.detail, Die) or (
        isinstance(step.detail, DieMaker) and not step.detail.dice.modifiers
    )
    if step.kind != "dice" or builder.known(step.args[1]) != 1 or not is_plain_die:
        raise form.place.error("cards are drawn from the faces of one plain die, as in draw(5, d{1..13:4}).")
    hand = _hand(call)
    held = builder.size(hand) if builder.steps[hand].args else builder.number(0)
    if isinstance(step.detail, Die):
        _check_cards_left(call, step.detail, count, held)
    if builder.known(translator.guard):
        limits.CARDS.check(builder.known(count) or 0, "Draw fewer cards.")
    drawn = translator.roll("draw", count, hand, held, *parameters(step), maker=step.detail)
    _note_draw(call, drawn, step, hand)
    return mixed(drawn, [deck])._replace(several=not call.args[0].is_one, after_hand=len(call.args) > 2)


def _check_cards_left(call: Call, deck: Die, count: int, held: int) -> None:
    builder = call.builder
    try:
        size = sum(copies for _, copies in deck.cards())
    except InputError as error:
        raise call.args[1].place.error(str(error)) from None
    left = builder.add("max", builder.add("-", builder.number(size), held), builder.number(0))
    less_hand = ", less those in the hand" if len(call.args) > 2 else ""
    why = f"this can draw more cards than there are. The deck has {size}{less_hand}."
    call.translator.check(builder.add(">", count, left), call.args[0].place, why)


def _hand(call: Call) -> int:
    if len(call.args) < 3:
        return call.builder.add("pool")
    form = call.args[2]
    hand = call.pool(form)
    if hand.words_lost:
        raise form.place.error("these cards were picked by number, so it is open which they are. Use only(...).")
    if hand.after_hand:
        name = form.place.typed
        earlier = _name_of(call.builder.steps[hand.at].args[2], call.names)
        rewrites = {f"pool({earlier}, {name})": "both hands are out of the deck"} if earlier else {}
        rewrites[f"pool({name})"] = "only this one is out"
        why = f"{name} was itself drawn after an earlier hand. Name all that are out in one pool(…)."
        raise refusal(form.place, why, in_place(form.place, rewrites))
    return hand.at


def _name_of(step: int, names: Names) -> str | None:
    return next((name for name, value in names.visible.items() if value.at == step), None)


def _note_draw(call: Call, drawn: int, die: Step, hand: int) -> None:
    """Warn if it leaves out cards that were drawn from the same deck: hands mostly come from one deck."""
    translator = call.translator
    steps = call.builder.steps
    form = call.form
    names = call.names
    for outer in reversed(translator.open_calls):
        if unbracketed(outer.definition.body) is not form or outer.definition.arguments:
            break
        form = outer.form
        names = outer.names
    hand_form = unbracketed(call.args[-1])
    is_written_as_pool = hand_form.kind == "call" and hand_form.value == "pool"
    says_what_is_out = len(call.args) > 2 and (is_written_as_pool or steps[hand].kind == "pool")
    this = Draw(drawn, (die.detail, *parameters(die)), form, call.args, says_what_is_out)
    out = pools_under(steps, [hand])
    left_out = [other for other in draws_since(translator, 0) if other.deck == this.deck and other.at not in out]
    if left_out and not says_what_is_out:
        why = "this draws as if the earlier cards were back in the deck."
        rewrites = {this.written(out=[]): _PUT_BACK}
        hands = list(filter(None, (_name_of(other.at, names) for other in left_out)))
        if len(hands) == len(left_out):
            is_one_hand = len(hands) == 1 and len(call.args) == len(left_out[0].arguments) == 2
            still_out = f"{this.written()[:-1]}, {hands[0]})" if is_one_hand else this.written(out=hands)
            rewrites[still_out] = _STILL_OUT
        else:
            why += " If they are still out, draw all at once, or name them: first = draw(…); draw(…, first)."
        this = this._replace(warning=translator.warn(form.place, why, in_place(form.place, rewrites)))
    translator.history.append(this)


def _warn_of_repeated_draws(call: Call, draws: Sequence[Draw]) -> None:
    for this in (own for own in draws if not own.says_what_is_out):
        why = "each repeat draws as if the earlier cards were back in the deck."
        rewrites = in_place(this.form.place, {this.written(out=[]): _PUT_BACK})
        if unbracketed(call.args[1]) is this.form and this.arguments[0].is_one:
            rewrites |= in_place(call.form.place, {this.written(call.args[0].place.typed): _STILL_OUT})
        else:
            why += " If they are still out, draw all at once, as in draw(5, deck())."
        call.translator.warn(this.form.place, why, rewrites)


def warn_of_draws_in_loop(translator: Translator, draws: Sequence[Draw]) -> None:
    for this in (own for own in draws if len(own.arguments) == 2):
        why = "each pass draws as if the earlier cards were back in the deck. If they are still out, keep them in a "
        why += "pool, as in hand = pool(hand, draw(1, deck(), hand))."
        translator.warn(this.form.place, why, in_place(this.form.place, {this.written(out=[]): _PUT_BACK}))


def warn_of_joined_draws(call: Call, draws: Sequence[Draw]) -> None:
    """For ``pool(draw(…), draw(…))``: one warning, whose rewrite is one draw, in place of theirs."""
    first = draws[0]
    alike = all(own.deck == first.deck and len(own.arguments) == 2 for own in draws)
    others = [part.place.typed for part in call.args if not any(unbracketed(part) is own.form for own in draws)]
    if len(draws) < 2 or first.warning or not alike or len(others) + len(draws) != len(call.args):
        return
    for own in draws[1:]:
        call.translator.warnings.pop(own.warning, None)
    counts = [own.arguments[0] for own in draws]
    if all(count.kind == "number" for count in counts):
        together = first.written(str(sum(count.value for count in counts)))
    else:
        together = first.written(" + ".join(f"({count.place.typed})" for count in counts))
    rewrites = {
        edited({own.form.place: own.written(out=[]) for own in draws[1:]}): _PUT_BACK,
        edited({call.form.place: f"pool({', '.join([together, *others])})" if others else together}): _STILL_OUT,
    }
    call.translator.warn(draws[1].form.place, "this draws as if the earlier cards were back in the deck.", rewrites)
