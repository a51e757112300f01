"""``only`` and ``count``, whose test is made on each die of a pool."""

from probkit.engine.programs.steps import ARITHMETIC
from probkit.notation.formulas.calls import Call
from probkit.notation.formulas.dice_parser import quoted_words
from probkit.notation.formulas.forms import TESTS, Form, first_in, replaced, unbracketed
from probkit.notation.formulas.text import rewrites
from probkit.notation.formulas.values import Value, mixed


def count(call: Call) -> Value:
    pool = only(call) if unbracketed(call.args[0]).kind in TESTS else _uncounted(call, call.args[0])
    if len(call.args) == 1:
        return Value(call.builder.add("count", pool.at))
    word = call.args[1]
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
        call.translator.counted_words.append((quoted_words(word.value)[0], word.place))
    return Value(call.builder.add("word", pool.at, detail=quoted_words(word.value)[0]))


def _uncounted(call: Call, form: Form) -> Value:
    if form.kind == "dice" and form.value.counts:
        raise form.place.error("cs has counted these dice already. Leave out count, or cs.")
    _refuse_explosion(call, form)
    return call.pool(form)


def _refuse_explosion(call: Call, form: Form) -> None:
    blast = form.value.explosion if form.kind == "dice" else None
    if blast and blast.rest[:1] in ("<", ">", "="):
        written = form.place.typed.replace(" ", "")
        dice = written.replace(blast.rest, "", 1)
        offers = {
            f"{call.name}(({dice}) {blast.rest})": f"explode on the highest face, and take those {blast.rest}",
            f"{call.name}(({written}) {blast.rest})": f"explode on {blast.rest}, and take the same",
        }
        raise form.place.error(f"{blast.rest} here says when the dice explode." + rewrites(offers))


def only(call: Call) -> Value:
    translator, builder, test = call.translator, call.builder, unbracketed(call.args[0])
    _refuse_explosion(call, test)
    if test.kind not in TESTS:
        raise test.place.error("only takes a test that begins with its pool, as in only(dice >= 5).")
    subject = first_in(test)
    pool = call.numbered_pool(subject)
    # The face is an input that only this test reads.
    face, names = builder.add("input", detail=("face", len(builder.steps))), call.names.inside()
    key = unbracketed(subject).value if unbracketed(subject).kind == "name" else "the die"
    names.outer = {**names.outer, key: Value(face, per_die=True)}
    totals, translator.totals_taken = translator.totals_taken, []
    translator.die_tests += 1
    passes = translator.number(replaced(test, subject, Form("name", subject.place, (), key)), names)
    translator.die_tests -= 1
    others, translator.totals_taken = translator.totals_taken, totals
    if others and not pool.several and not pool.unknown:
        raise subject.place.error(
            f"the test of {call.name} begins with its pool, and this is one number. Turn the test round, as in "
            f"{call.name}({others[0].place.typed} >= …), or write total({others[0].place.typed})."
        )

    def passing(result: int) -> int:
        inside = builder.resting_on([face], [result])
        if any(builder.steps[at].kind not in (*ARITHMETIC, "input") for at in inside):
            raise test.place.error("in this test, only arithmetic and comparisons can depend on each die of the pool.")
        given = builder.read_by(inside, [face]) if inside else [result]
        inside = sorted({*inside, *(at for at in given if builder.known(at) is not None)} - {face})
        given = [at for at in given if at not in inside]
        return builder.add("only", pool.at, *given, detail=builder.part(inside, [face, *given], [result]))

    for bad, message in builder.take_checks([face]):
        builder.add("check", builder.add("count", passing(bad)), detail=message)
    return mixed(passing(passes.at), [pool])
