"""``only``, ``count`` and ``explode``, whose test is made on each die of a pool."""

from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base.errors import InputError, LimitError
from probkit.engine.programs.as_dice import exploding
from probkit.engine.programs.steps import CALCULATIONS, SOURCES, Die, Maker, Program, Step, parameters, pools_under
from probkit.notation.checks.comparisons import explosion_condition
from probkit.notation.formulas.calls import Call
from probkit.notation.formulas.values import Value, mixed
from probkit.notation.parser import quoted_words
from probkit.notation.rewrites import as_term, in_place, refusal
from probkit.notation.text import Place
from probkit.notation.tree import TESTS, Form, holds_dice, mentions_of, replaced, subject_of, unbracketed

_ENDLESS = -1  # as the most extra dice


class _DieTest(NamedTuple):
    program: Program  # its input 0 is the face
    given: list[int]  # the steps for its other inputs

    def passing(self, call: Call, pool: int) -> int:
        return call.builder.add("only", pool, *self.given, detail=self.program)


def _pool_and_test(call: Call) -> tuple[Value, _DieTest]:
    translator = call.translator
    builder = call.builder
    test = unbracketed(call.args[0])
    _refuse_explosion_condition(call, test)
    if test.kind not in TESTS:
        raise test.place.error(f"{call.name} takes a test that begins with its pool, as in {call.name}(dice >= 5).")
    subject = subject_of(test)
    pool = call.numbered_pool(subject)
    face = translator.new_input()  # which only this test reads
    key = unbracketed(subject).value if unbracketed(subject).kind == "name" else "the die"
    names = call.names.inside()
    names.outer = {**names.outer, key: Value(face, per_die=True)}
    totals_before = translator.totals_taken
    translator.totals_taken = []
    translator.tested_pools.append(subject.place)
    mentions = [subject] if subject.kind == "name" else mentions_of(subject, test)
    passes = translator.number(replaced(test, mentions, Form("name", subject.place, (), key)), names)
    translator.tested_pools.pop()
    if translator.totals_taken and not pool.several and not pool.unknown:
        other = translator.totals_taken[0].place.typed
        raise subject.place.error(
            f"the test of {call.name} begins with its pool, and this is one number. Turn the test round, as in "
            f"{call.name}({other} >= …), or write total({other}). To test all these dice, join them with pool(…)."
        )
    translator.totals_taken = totals_before
    tested = unbracketed(test.parts[0])
    if tested.kind == "product" and "*" in tested.value and holds_dice(tested) and not (pool.several or pool.unknown):
        translator.warn(tested.place, "this multiplies one die, and tests that once. For so many dice, write (n)d6.")

    def on_each_die(result: int) -> _DieTest:
        inside = builder.resting_on([face], [result])
        if any(builder.steps[at].kind not in (*CALCULATIONS, "input") for at in inside):
            raise test.place.error("in this test, only arithmetic and comparisons can depend on each die of the pool.")
        given = builder.read_by(inside, [face]) if inside else [result]
        inside = sorted({*inside, *(at for at in given if builder.known(at) is not None)} - {face})
        given = [at for at in given if at not in inside]
        return _DieTest(builder.part(inside, [face, *given], [result]), given)

    for _, (bad, *about), message in builder.take_checks([face]):
        builder.add("check", builder.add("count", on_each_die(bad).passing(call, pool.at)), *about, detail=message)
    return pool, on_each_die(passes.at)


def _refuse_explosion_condition(call: Call, form: Form) -> None:
    found = explosion_condition(form)
    if not found:
        return
    dice, condition = found
    why = f"{condition} here says when the dice explode."
    if call.name == "explode":
        raise form.place.error(f"{why} In explode, leave out the !, as in explode(6d10 >= 9).")
    rewrites = {
        f"({dice}) {condition}": f"explode on the highest face, and take those {condition}",
        f"({form.place.typed}) {condition}": f"explode on {condition}, and take the same",
    }
    raise refusal(form.place, why, in_place(form.place, rewrites))


def only(call: Call) -> Value:
    pool, test = _pool_and_test(call)
    return mixed(test.passing(call, pool.at), [pool])._replace(successes=False)


def count(call: Call) -> Value:
    form = call.args[0]
    is_tested = unbracketed(form).kind in TESTS
    if form.kind == "dice" and form.value.counts:
        raise form.place.error("cs has counted these dice already. Leave out count, or cs.")
    _refuse_explosion_condition(call, form)
    if form.kind == "name" and len(call.args) == 1:
        thing = call.translator.value(form, call.names).thing
        counted = thing.count(call.translator) if thing else None
        if counted is not None:
            return Value(counted)
    pool = only(call) if is_tested else call.pool(form)
    if len(call.args) > 1:
        return _count_word(call, pool, call.args[1])
    if pool.successes:
        rewrites = {
            f"count({as_term(form)} >= 0)": "count all the results",
            f"total({form.place.typed})": "count the successes",
        }
        why = "these results are tests or successes, and count takes them all, whether or not they succeed."
        call.translator.warn(form.place, why, in_place(call.form.place, rewrites))
    return Value(call.builder.add("count", pool.at), successes=is_tested)


def _count_word(call: Call, pool: Value, form: Form) -> Value:
    if form.kind != "quoted" or len(quoted_words(form.value)) != 1:
        raise form.place.error('count takes one word in quotes, as in count(dice, "hit"); or count(dice == 6).')
    if pool.words_lost:
        raise form.place.error(
            "these dice were picked or added up by their numbers, so it is open which words they show. "
            "Count the word before highest, lowest, cancel or a keep, or pick the dice with only(...)."
        )
    if not pool.words and not pool.unknown:
        raise form.place.error('these dice have no words. A die with words is written d{"":2, "hit":4}.')
    [word] = quoted_words(form.value)
    if pool.words:
        call.translator.counted_words.append((word, form.place))
    return Value(call.builder.add("word", pool.at, detail=word), successes=True)


@dataclass(frozen=True)
class _ExplodingDieMaker:
    """Takes the most extra dice, then the parameters of the die, then those of the test."""

    die: Maker
    die_parameters: int
    test: Program
    place: Place = field(compare=False)
    separate = True

    def __call__(self, most: int, *values: int) -> Die:
        die = self.die(*values[: self.die_parameters])
        try:
            return exploding(die, self.test, values[self.die_parameters :], None if most == _ENDLESS else most)
        except LimitError:
            raise
        except InputError as error:
            raise self.place.error(str(error)) from None


def explode(call: Call) -> Value:
    translator = call.translator
    builder = call.builder
    pool, test = _pool_and_test(call)
    subject = unbracketed(subject_of(call.args[0]))
    has_limit = len(call.args) > 1
    most = call.amount(1, default=_ENDLESS)
    if pool.unknown:
        return pool
    if pool.words:
        raise subject.place.error("dice with words do not explode. Use only(...), and roll more.")

    def rolled(like: Step, count: int, most_extra: int) -> int:
        """Dice like those of a step, which explode."""
        if like.kind != "dice":
            raise subject.place.error(
                "explode rolls more dice like those of its pool, and this holds numbers or cards."
            )
        if like.detail.separate:
            raise subject.place.error("these dice explode already. Let them explode in one way only.")
        maker = _ExplodingDieMaker(like.detail, len(parameters(like)), test.program, call.form.place)
        return translator.roll("dice", count, most_extra, *parameters(like), *test.given, maker=maker)

    def extra_dice(part: int) -> int:
        """For the dice of a pool that pass: each is followed by one of its own kind."""
        step = builder.steps[part]
        sources = [builder.steps[at] for at in pools_under(builder.steps, [part])]
        sources = [source for source in sources if source.kind in (*SOURCES, "one")]
        kinds = {(source.detail, parameters(source)) if source.kind == "dice" else None for source in sources}
        if len(kinds) == 1:
            passing = builder.add("count", test.passing(call, part))
            if not has_limit:
                return rolled(sources[0], passing, most)
            one_fewer = builder.add("max", builder.add("-", most, builder.number(1)), builder.number(0))
            return rolled(sources[0], builder.add("if", most, passing, builder.number(0)), one_fewer)
        if step.kind == "pool":
            return builder.add("pool", *map(extra_dice, step.args))
        if step.kind == "either":
            return builder.add("either", step.args[0], *map(extra_dice, step.args[1:]))
        raise subject.place.error(
            "these dice were picked from dice of several kinds, so it is open which to roll again. Explode them first."
        )

    first = builder.steps[pool.at]
    if subject.kind == "dice" and first.kind == "dice":  # nothing else reads them, so they can explode as they fall
        return mixed(rolled(first, first.args[1], most), [pool])
    return mixed(builder.add("pool", pool.at, extra_dice(pool.at)), [pool])._replace(successes=False)
