"""Lines that set names: on their own, in branches, in blocks and in loops."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence

from probkit.base import limits
from probkit.base.errors import hint, located, shown
from probkit.base.readers import fold
from probkit.engine.programs.steps import FEWER_PASSES, POOLS, SOURCES, pools_under
from probkit.notation.formulas import things
from probkit.notation.formulas.repeating import MOST_WRITTEN_OUT, draws_since, warn_of_draws_in_loop
from probkit.notation.formulas.translate import LineOperation, Translator
from probkit.notation.formulas.values import Names, Value
from probkit.notation.tree import Form, walk

Branch = tuple[Value, Callable[[], Value | None]]  # a test, and what runs its lines


def _set(translator: Translator, line: Form, names: Names, gives: bool) -> Value:
    key = fold(line.value)
    if key in names.counters:
        raise line.place.error(
            f"{shown(line.value)} counts the passes of its loop, and cannot be set. Use another name."
        )
    if names.in_brackets and key not in names.own and translator.knows(key, names):
        raise line.place.error(
            f"{shown(line.value)} was made outside these brackets, and cannot be set inside. Use another name, "
            "or == to compare."
        )
    value = translator.value(line.parts[0], names)
    names.own[key] = value._replace(named=bool(value.rule))
    if not names.in_brackets:
        translator.sets.add(translator.spelled.setdefault(key, line.value))
    return names.own[key]


def _block(translator: Translator, form: Form, names: Names, gives: bool) -> Value | None:
    """Brackets that are a whole line. They may set outer names, and the names that they make stay inside."""
    outer = set(names.own)
    definitions = names.definitions
    value = translator.lines(form, names, gives)
    names.definitions = definitions
    _forget_inner_names(translator, form, names, outer, gives)
    return value


def _forget_inner_names(translator: Translator, form: Form, names: Names, outer: set[str], gives: bool) -> None:
    for key in [key for key in names.own if key not in outer and not translator.is_given(key)]:
        del names.own[key]
        translator.gone.add(key)
        if not names.in_brackets:
            translator.sets.discard(translator.spelled.get(key, key))
        if not gives and not any(piece.kind == "name" and piece.value == key for piece in walk(form)):
            line = next(piece for piece in walk(form) if piece.kind == "set" and fold(piece.value) == key)
            advice = hint(line.value, sorted(outer)) or f"To keep it, set it on a line before, as in {line.value} = 0."
            translator.warn(
                line.place, f"{line.value} is made here and stays inside, where nothing reads it. {advice}".strip()
            )


def _choice(translator: Translator, form: Form, names: Names, gives: bool) -> Value | None:
    gives = gives and form.kind == "if"
    branches = (
        (test, functools.partial(translator.line, line, names, gives))
        for test, line in translator.branches(form.parts, names)
    )
    return _in_branches(translator, branches, len(form.parts) % 2 == 1, form, names, gives)


def _in_branches(
    translator: Translator, branches: Iterable[Branch], has_else: bool, form: Form, names: Names, gives: bool
) -> Value | None:
    """Run each branch on the names as they were, then give each name the value of the branch that is taken."""
    before = names.own
    tests = []
    results = []
    outcomes = []  # the names after each branch
    for test, run in branches:
        names.own = dict(before)
        results.append(run())
        tests.append(test)
        outcomes.append(names.own)
        names.own = before
    if has_else:
        tests.pop()
    else:
        outcomes.append(before)
    names.own = dict(outcomes[-1])
    for key in dict.fromkeys(key for outcome in outcomes for key in outcome):
        options = [outcome.get(key) or translator.rule(key) for outcome in outcomes]
        if None in options:
            name = shown(translator.spelled.get(key, key))
            raise form.parts[0].place.error(f"{name} has no value where this test fails. Set it on a line before.")
        names.own[key] = translator.chosen(tests, [value for value in options if value])
    values = [value for value in results if value]
    return translator.chosen(tests, values) if gives and len(values) == len(results) else None


def _for(translator: Translator, form: Form, names: Names, gives: bool) -> None:
    builder = translator.builder
    if translator.knows(fold(form.value), names):
        raise form.place.error(f"{shown(form.value)} is a name already. Let the loop count with a new one.")
    first, last = (translator.number(part, names).at for part in form.parts[:2])
    low, high = form.parts[:2]
    if low.kind == high.kind == "number" and low.value > high.value > 0:
        translator.warn(low.place, f"a loop counts upwards, so this one never runs. Write {high.value}..{low.value}.")
    span = builder.add("+", builder.add("-", last, first), builder.number(1))
    if builder.known(translator.guard) != 0:
        with located(f"for {form.value}"):
            limits.PASSES.check(builder.known(span) or 0, FEWER_PASSES)
    none = builder.number(0)
    passes = builder.add("if", translator.guard, builder.add("max", span, none), none)
    start = len(translator.history)
    with translator.repeating(form, form.parts[2]):
        before = dict(names.own)
        if not _as_loop_step(translator, form, names, first, passes):
            names.own = before
            del translator.history[start:]
            _written_out(translator, form, names, first, last, passes)
    warn_of_draws_in_loop(translator, draws_since(translator, start))


def _one_pass(translator: Translator, form: Form, names: Names, counter: int) -> None:
    key = fold(form.value)
    outer = set(names.own)
    counters = names.counters
    names.own[key] = Value(counter)
    names.counters = counters | {key}
    translator.line(form.parts[2], names, gives=False)
    names.counters = counters
    del names.own[key]
    translator.gone.add(key)
    _forget_inner_names(translator, form, names, outer, gives=False)


def _as_loop_step(translator: Translator, form: Form, names: Names, first: int, passes: int) -> bool:
    """Translate one pass, from the numbers before it to those after it. False if more than numbers cross over."""
    builder = translator.builder
    before = {key: names.own.get(key) or translator.rule(key) for key in _may_set(translator, form, names)}
    outer = {key: value for key, value in before.items() if value}
    if not all(_is_one_number(translator, value) for value in outer.values()):
        return False
    firsts = {key: translator.as_number(value, form).at for key, value in outer.items()}
    inputs = {key: translator.new_input() for key in outer}
    counter = translator.new_input()
    running = translator.new_input()  # which all dice and checks of a pass rest on
    unchanged = dict(names.own)
    names.own |= {key: _carried(inputs[key], [value]) for key, value in outer.items()}
    with translator.in_loop(running if builder.known(passes) != 0 else passes):
        _one_pass(translator, form, names, counter)
        after = {key: names.own[key] for key in outer if names.own[key].at != inputs[key] or names.own[key].thing}
        is_numbers = all(_is_one_number(translator, value) for value in after.values())
        results = [translator.as_number(value, form).at for value in after.values()] if is_numbers else []
    # Each of the loop's numbers: its input, and its first value. Those that a pass sets come first.
    numbers = {inputs[key]: firsts[key] for key in after} | {counter: first}
    results.append(builder.add("+", counter, builder.number(1)))
    numbers |= {inputs[key]: firsts[key] for key in outer} | {running: translator.always}
    lasts = _loop_step(translator, passes, numbers, results) if is_numbers else None
    builder.take_checks(list(numbers))
    if lasts is None:
        return False
    names.own = unchanged | {key: _carried(at, [outer[key], after[key]]) for key, at in zip(after, lasts, strict=False)}
    return True


def _loop_step(translator: Translator, passes: int, numbers: Mapping[int, int], results: list[int]) -> list[int] | None:
    """The results after the last pass; or nothing where a pass reads dice of a pool from outside."""
    builder = translator.builder
    steps = builder.steps
    if builder.known(passes) == 0:
        return list(numbers.values())
    inside = set(builder.resting_on(list(numbers), [*results, *builder.checks()])).difference(numbers)
    pools = pools_under(steps, [at for at in builder.read_by(sorted(inside)) if steps[at].kind in POOLS])
    if any(steps[at].kind in SOURCES for at in pools):
        return None
    inside.update(pools)
    given = sorted({*builder.read_by(sorted(inside)), *results}.difference(inside, numbers))
    body = builder.part(sorted(inside), [*numbers, *given], results)
    lasts = builder.loop(passes, [*numbers.values(), *given], body)
    if body.rolls:
        translator.rolled.append(steps[lasts[0]].args[0])
    if any(step.kind == "check" for step in body.steps):  # then the loop must run, even if nothing reads its results
        builder.add("check", builder.add("!=", lasts[-1], lasts[-1]), detail="")
    return lasts


def _may_set(translator: Translator, form: Form, names: Names) -> list[str]:
    pieces = list(walk(form.parts[2]))
    keys = [fold(piece.value) for piece in pieces if piece.kind == "set"]
    if any(piece.kind == "set_field" for piece in pieces):
        keys += map(fold, translator.scope.state)
    return [key for key in dict.fromkeys(keys) if key in names.own or not names.in_brackets]


def _is_one_number(translator: Translator, value: Value) -> bool:
    """Whether nothing is lost by adding it up: it is a number, or one plain die."""
    steps = translator.builder.steps
    if (value.thing and not value.thing.is_number) or value.words:
        return False
    for kind, args, die in (steps[at] for at in pools_under(steps, [value.at])):
        is_one_die = kind == "dice" and translator.builder.known(args[1]) == 1 and not die.separate
        if kind in POOLS and kind not in ("one", "either") and not is_one_die:
            return False
    return True


def _carried(at: int, values: Sequence[Value]) -> Value:
    return Value(
        at,
        test=all(value.test for value in values),
        unknown=any(value.unknown for value in values),
        stored=all(value.stored for value in values),
    )


def _written_out(translator: Translator, form: Form, names: Names, first: int, last: int, passes: int) -> None:
    """For passes that hand on a pool, a row or a word, or read the dice of a pool from outside."""
    builder = translator.builder
    start = builder.known(first)
    most = builder.most(passes) if start is None else min(builder.most(passes), builder.most(last) - start + 1)
    if most > MOST_WRITTEN_OUT and translator.checking and builder.known(passes) is None:
        most = 1  # the ends may rest on an input, and are judged once that has a value
    if most > MOST_WRITTEN_OUT:
        raise form.parts[1].place.error(
            "this loop reads the dice of a pool from outside, or hands on a pool, a row or a word, so it can run "
            f"{MOST_WRITTEN_OUT} times at most. Say so, as in 1..min(n, 10). If a pool is only added up, write "
            "total(2d6) where it is rolled."
        )

    def branch(played: int) -> Iterable[Branch]:
        test = builder.add(">", passes, builder.number(played))
        counter = builder.add("+", first, builder.number(played))
        with translator.under(test):
            yield Value(test), functools.partial(_one_pass, translator, form, names, counter)

    for played in range(max(int(most), 1)):
        _in_branches(translator, branch(played), False, form, names, gives=False)


LINES: Mapping[str, LineOperation] = {
    "set": _set,
    "set_field": things.set_field,
    "bracket": _block,
    "if": _choice,
    "when": _choice,
    "for": _for,
}
