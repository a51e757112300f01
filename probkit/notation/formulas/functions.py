"""The built-in functions, as steps of a program."""

import functools
from collections.abc import Callable

from probkit.base.errors import InputError
from probkit.engine.dice.programs.bridge import Repeated
from probkit.engine.dice.programs.steps import CARDS, POOLS, Die, parameters
from probkit.notation.formulas.dice_parser import quoted_words
from probkit.notation.formulas.forms import Form, unbracketed
from probkit.notation.formulas.lots import Lot
from probkit.notation.formulas.text import rewrites
from probkit.notation.formulas.values import Names, Translating, Value, mixed

_TESTS = ("compare", "and", "or", "not")
_MOST_WRITTEN_OUT = 100  # repeats that have to be written out one by one


class Call:
    def __init__(self, translator: Translating, form: Form, names: Names) -> None:
        self.translator, self.builder, self.form, self.names = translator, translator.builder, form, names
        self.name: str = form.value
        self.args = form.parts

    def result(self) -> Value:
        read, least, most, example = _FUNCTIONS[self.name]
        if not least <= len(self.args) <= most:
            raise self.form.place.error(f"{self.name} is written as in {example}.")
        return read(self)

    def _whole_roll(self, value: Value, form: Form) -> Value:
        if value.per_die:
            raise form.place.error(
                f"in this test the pool's name stands for one die at a time, which {self.name} cannot work on. "
                "Work it out on a line before, as in top = highest(dice); count(dice == top)."
            )
        return value

    def _pool(self, form: Form) -> Value:
        value = self._whole_roll(self.translator.value(form, self.names), form)
        if value.test and self.name != "pool":
            raise form.place.error(f"{self.name} takes dice, not a test. For some of them, write only(dice >= 5).")
        return value._replace(at=self.builder.as_pool(value.at), test=False)

    def _numbered_pool(self, form: Form) -> Value:
        pool = self._pool(form)
        if not pool.numbers:
            self.translator.warn(form.place, f"{self.name} goes by numbers, and these faces have only words.")
        return pool

    def _amount(self, position: int, default: int = 1) -> int:
        if position >= len(self.args):
            return self.builder.number(default)
        form = self.args[position]
        amount = self._whole_roll(self.translator.number(form, self.names), form).at
        below_zero = self.builder.add("<", amount, self.builder.number(0))
        self.translator.check(below_zero, form.place, f"this can be fewer than none. Write max({form.place.typed}, 0).")
        return amount

    def extreme(self) -> Value:
        values = [self.translator.number(arg, self.names) for arg in self.args]
        at = functools.reduce(functools.partial(self.builder.add, self.name), (value.at for value in values))
        return Value(at, per_die=any(value.per_die for value in values))

    def absolute(self) -> Value:
        value = self.translator.number(self.args[0], self.names)
        return Value(self.builder.add("abs", value.at), per_die=value.per_die)

    def rounded(self) -> Value:
        form, add, number = unbracketed(self.args[0]), self.builder.add, self.builder.number
        if form.kind != "product" or form.value[-1] != "/":
            return self.translator.number(form, self.names)
        before = form._replace(parts=form.parts[:-1], value=form.value[:-1])
        top, bottom = (self.translator.number(part, self.names) for part in (before, form.parts[-1]))
        by_zero = add("==", bottom.at, number(0))
        self.translator.check(by_zero, form.parts[-1].place, "this can be 0, and nothing divides by 0.")
        if self.name == "floor":
            at = add("//", top.at, bottom.at)
        elif self.name == "ceil":
            at = add("-", number(0), add("//", add("-", number(0), top.at), bottom.at))
        else:
            at = add("//", add("+", add("*", top.at, number(2)), bottom.at), add("*", bottom.at, number(2)))
        return Value(at, per_die=top.per_die or bottom.per_die)

    def pool(self) -> Value:
        parts = [self._pool(arg) for arg in self.args]
        pool = mixed(self.builder.add("pool", *(part.at for part in parts)), parts)
        return pool._replace(several=pool.several or len(parts) > 1)

    def total(self) -> Value:
        return Value(self.builder.add("total", self._numbered_pool(self.args[0]).at))

    def reader(self) -> Value:
        return Value(self.builder.add(self.name, *(self._numbered_pool(arg).at for arg in self.args)))

    def sets(self) -> Value:
        return Value(self.builder.add("sets", self._numbered_pool(self.args[0]).at, self._amount(1, default=2)))

    def matched(self) -> Value:
        pool = self._numbered_pool(self.args[0])
        return mixed(self.builder.add("matched", pool.at, self._amount(1, default=2)), [pool])

    def cancel(self) -> Value:
        pool, other = map(self._numbered_pool, self.args)
        return mixed(self.builder.add("cancel", pool.at, other.at), [pool])._replace(words_lost=pool.words)

    def kept(self) -> Value:
        pool = self._numbered_pool(self.args[0])
        if len(self.args) > 1 and self.args[1].kind != "number":
            both = ", ".join(arg.place.typed for arg in self.args)
            plain = f"{'max' if self.name == 'highest' else 'min'}({both})"
            why = f"the second value of {self.name} is how many dice to keep."
            if self.args[1].kind == "dice":
                first, second = (arg.place.typed for arg in self.args)
                offers = {plain: f"the {self.name} of the two", f"{self.name}({first}, ({second}))": "keep that many"}
                raise self.args[1].place.error(why + rewrites(offers))
            if not pool.several and not pool.unknown:
                self.translator.warn(self.args[1].place, f"{why} For the {self.name} of the two, write {plain}.")
        pick = self.builder.highest if self.name == "highest" else self.builder.lowest
        one = len(self.args) == 1 or self.args[1][::3] == ("number", 1)
        kept = mixed(pick(pool.at, self._amount(1)), [pool])
        return kept._replace(several=pool.several and not one, words_lost=pool.words)

    def count(self) -> Value:
        pool = self.only() if unbracketed(self.args[0]).kind in _TESTS else self._uncounted(self.args[0])
        if len(self.args) == 1:
            return Value(self.builder.add("count", pool.at))
        word = self.args[1]
        if word.kind != "quoted" or len(quoted_words(word.value)) != 1:
            raise word.place.error('count takes one word in quotes, as in count(dice, "hit"); or count(dice == 6).')
        if pool.words_lost:
            raise word.place.error(
                "these dice were picked or added up by their numbers, so it is open which words they show. "
                "Count the word before highest, lowest, cancel or a keep, or pick the dice with only(...)."
            )
        if not pool.words and not pool.unknown:
            raise word.place.error('these dice have no words. A die with words is written d{"":2, "hit":4}.')
        if pool.words or not pool.unknown:
            self.translator.counted_words.append((quoted_words(word.value)[0], word.place))
        return Value(self.builder.add("word", pool.at, detail=quoted_words(word.value)[0]))

    def _uncounted(self, form: Form) -> Value:
        if form.kind == "dice" and form.value.counts:
            raise form.place.error("cs has counted these dice already. Leave out count, or cs.")
        self._refuse_explosion(form)
        return self._pool(form)

    def _refuse_explosion(self, form: Form) -> None:
        blast = form.value.explosion if form.kind == "dice" else None
        if blast and blast.rest[:1] in ("<", ">", "="):
            written = form.place.typed.replace(" ", "")
            dice = written.replace(blast.rest, "", 1)
            offers = {
                f"{self.name}(({dice}) {blast.rest})": f"explode on the highest face, and take those {blast.rest}",
                f"{self.name}(({written}) {blast.rest})": f"explode on {blast.rest}, and take the same",
            }
            raise form.place.error(f"{blast.rest} here says when the dice explode." + rewrites(offers))

    def only(self) -> Value:
        translator, builder, test = self.translator, self.builder, unbracketed(self.args[0])
        self._refuse_explosion(test)
        if test.kind not in _TESTS:
            raise test.place.error("only takes a test that begins with its pool, as in only(dice >= 5).")
        subject = _first_in(test)
        pool = self._numbered_pool(subject)
        # The face is an input that only this test reads.
        face, names = builder.add("input", detail=("face", len(builder.steps))), self.names.inside()
        key = unbracketed(subject).value if unbracketed(subject).kind == "name" else "the die"
        names.outer = {**names.outer, key: Value(face, per_die=True)}
        totals, translator.totals_taken = translator.totals_taken, []
        translator.die_tests += 1
        passes = translator.number(_replaced(test, subject, Form("name", subject.place, (), key)), names)
        translator.die_tests -= 1
        others, translator.totals_taken = translator.totals_taken, totals
        if others and not pool.several and not pool.unknown:
            raise subject.place.error(
                f"the test of {self.name} begins with its pool, and this is one number. Turn the test round, as in "
                f"{self.name}({others[0].place.typed} >= …), or write total({others[0].place.typed})."
            )

        def passing(result: int) -> int:
            inside = builder.resting_on([face], [result])
            given = builder.read_by(inside, [face]) if inside else [result]
            inside = sorted({*inside, *(at for at in given if builder.known(at) is not None)} - {face})
            given = [at for at in given if at not in inside]
            return builder.add("only", pool.at, *given, detail=builder.part(inside, [face, *given], [result]))

        for bad, message in builder.take_checks([face]):
            builder.add("check", builder.add("count", passing(bad)), detail=message)
        return mixed(passing(passes.at), [pool])

    def _one_die(self, value: Value, rolled_before: int) -> bool:
        """Whether it is one die that was written in the argument itself, with nothing else rolled for it."""
        step = self.builder.steps[value.at]
        alone = self.translator.rolled[rolled_before:] == [value.at]
        return alone and step.kind == "dice" and self.builder.known(step.args[1]) == 1 and not step.detail.separate

    def repeat(self) -> Value:
        translator, builder, form = self.translator, self.builder, self.args[1]
        count, before = self._amount(0), len(translator.rolled)
        wanted = builder.add(">", count, builder.number(0))
        value = self._whole_roll(translator.guarded(wanted, form, self.names), form)
        if self._one_die(value, before):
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
            return self._written_out(count, value)
        inside = sorted({*inside, *(at for at in given if builder.known(at) is not None)})
        given = [at for at in dict.fromkeys(given) if at not in inside]
        maker = Repeated(builder.part(inside, given, [result]))
        builder.take_checks(fresh)
        return Value(translator.roll("dice", count, *given, maker=maker), several=True, words_lost=value.words)

    def _written_out(self, count: int, first: Value) -> Value:
        """For results that read a pool from outside, or bear words."""
        builder, copies = self.builder, self.builder.most(count)
        if copies > _MOST_WRITTEN_OUT:
            raise self.args[0].place.error(
                "what is repeated here reads a pool from outside or chooses among dice with words, so it can be "
                f"repeated {_MOST_WRITTEN_OUT} times at most. Say so, as in repeat(min(n, 10), …)."
            )
        results, nothing = [], builder.add("pool")
        for copy in range(int(copies)):
            wanted = builder.add(">", count, builder.number(copy))
            value = self.translator.guarded(wanted, self.args[1], self.names) if copy else first
            result = builder.as_pool(builder.as_number(value.at) if value.several else value.at)
            results.append(builder.add("either", wanted, result, nothing))
        lost = first.words_lost or (first.words and first.several)
        return mixed(builder.add("pool", *results), [first])._replace(several=True, words_lost=lost)

    def draw(self) -> Value:
        translator, builder, form = self.translator, self.builder, self.args[1]
        count, before = self._amount(0), len(translator.rolled)
        deck = translator.value(form, self.names)
        step = builder.steps[deck.at]
        if deck.at not in translator.rolled[before:] and step.kind in (*POOLS, "input"):
            raise form.place.error(
                "this die is already rolled, so it is one face and no deck. Write deck() = d{…}, and draw(5, deck())."
            )
        plain = step.kind == "dice" and builder.known(step.args[1]) == 1
        if not plain or isinstance(step.detail, Repeated) or (isinstance(step.detail, Lot) and step.detail.modifiers):
            raise form.place.error("cards are drawn from the faces of one plain die, as in draw(5, d{1..13:4}).")
        hand = self._hand()
        held = builder.size(hand) if builder.steps[hand].args else builder.number(0)
        if isinstance(step.detail, Die):
            try:
                size = sum(copies for _, copies in step.detail.cards())
            except InputError as error:
                raise form.place.error(str(error)) from None
            left = builder.add("max", builder.add("-", builder.number(size), held), builder.number(0))
            what = f"this can draw more cards than there are. The deck has {size}"
            what += ", less those in the hand." if len(self.args) > 2 else "."
            translator.check(builder.add(">", count, left), self.args[0].place, what)
        if builder.known(translator.guard):
            CARDS.check(builder.known(count) or 0, "Draw fewer cards.")
        drawn = translator.roll("draw", count, hand, held, *parameters(step), maker=step.detail)
        several = self.args[0][::3] != ("number", 1)
        return mixed(drawn, [deck])._replace(several=several, after_hand=len(self.args) > 2)

    def _hand(self) -> int:
        if len(self.args) < 3:
            return self.builder.add("pool")
        form, hand = self.args[2], self._pool(self.args[2])
        if hand.words_lost:
            raise form.place.error("these cards were picked by number, so it is open which they are. Use only(...).")
        if hand.after_hand:
            name = form.place.typed
            offers = {f"pool(earlier, {name})": "both hands are out of the deck", f"pool({name})": "only this one is"}
            raise form.place.error(f"{name} was itself drawn after an earlier hand." + rewrites(offers))
        return hand.at


def _first_in(test: Form) -> Form:
    """What a test begins with. Brackets are opened only where they hold a test."""
    while True:
        if test.kind == "bracket" and unbracketed(test).kind in _TESTS:
            test = unbracketed(test)
        if test.kind not in (*_TESTS, "sum", "product"):
            return test
        test = test.parts[0]


def _replaced(test: Form, subject: Form, die: Form) -> Form:
    if test is subject:
        return die
    return test._replace(parts=(_replaced(test.parts[0], subject, die), *test.parts[1:]))


_ANY = 10**6
_FUNCTIONS: dict[str, tuple[Callable[[Call], Value], int, int, str]] = {
    "min": (Call.extreme, 2, _ANY, "min(d6, d8). For one die of a pool, write lowest(dice)"),
    "max": (Call.extreme, 2, _ANY, "max(d6, d8). For one die of a pool, write highest(dice)"),
    "abs": (Call.absolute, 1, 1, "abs(d10 - d10)"),
    **{name: (Call.rounded, 1, 1, f"{name}(8d6 / 2)") for name in ("floor", "ceil", "round")},
    "repeat": (Call.repeat, 2, 2, "repeat(3, 2d6 + 1)"),
    "pool": (Call.pool, 0, _ANY, "pool(2d6, d8)"),
    "total": (Call.total, 1, 1, "total(dice)"),
    "only": (Call.only, 1, 1, "only(dice >= 5)"),
    "count": (Call.count, 1, 2, 'count(dice >= 5), count(dice) or count(dice, "hit")'),
    "highest": (Call.kept, 1, 2, "highest(dice) or highest(dice, 3). For the highest of several values, write max"),
    "lowest": (Call.kept, 1, 2, "lowest(dice) or lowest(dice, 3). For the lowest of several values, write min"),
    "matched": (Call.matched, 1, 2, "matched(dice) or matched(dice, 3)"),
    **{name: (Call.reader, 1, 1, f"{name}(dice)") for name in ("largest_set", "set_face", "straight")},
    "sets": (Call.sets, 1, 2, "sets(dice, 2)"),
    "cancel": (Call.cancel, 2, 2, "cancel(attack, defence)"),
    "beats": (Call.reader, 2, 2, "beats(attack, defence)"),
    "draw": (Call.draw, 2, 3, "draw(5, d{1..13:4}) or draw(2, deck(), hand)"),
}
