"""``if … then … else``, as steps of a program."""

import contextlib
from collections.abc import Iterator, Sequence

from probkit.engine.programs.steps import POOLS
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.values import Names, Translating, Value, mixed


def if_form(translator: Translating, form: Form, names: Names) -> Value:
    tests, options = [], []
    for test, branch in branches(translator, form.parts, names):
        tests.append(test)
        options.append(translator.value(branch, names))
    return chosen(translator, tests[:-1], options)


def branches(translator: Translating, parts: Sequence[Form], names: Names) -> Iterator[tuple[Value, Form]]:
    """Each test and its branch. While the caller works on a branch, it counts only where it is taken."""
    with contextlib.ExitStack() as earlier:
        for test_form, branch in zip(parts[::2], parts[1::2], strict=False):
            test = translator.truth(test_form, names)
            with translator.under(test.at, test.per_die):
                yield test, branch
            earlier.enter_context(translator.under(translator.builder.add("not", test.at), test.per_die))
        if len(parts) % 2:
            yield Value(translator.always), parts[-1]


def chosen(translator: Translating, tests: Sequence[Value], options: Sequence[Value]) -> Value:
    """The option of the first test that holds, or else the last option."""
    builder = translator.builder
    if len(set(options)) == 1:
        return options[0]
    per_die = any(value.per_die for value in (*tests, *options))
    pools = not per_die and any(builder.steps[option.at].kind in POOLS for option in options)
    *earlier, at = ((builder.as_pool if pools else builder.as_number)(option.at) for option in options)
    for test, option in reversed(list(zip(tests, earlier, strict=True))):
        at = builder.add("either" if pools else "if", test.at, option, at)
    is_test, choice = all(option.test for option in options), all(option.choice for option in options)
    return mixed(at, options)._replace(test=is_test, choice=choice, per_die=per_die)
