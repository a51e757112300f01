"""A call of a built-in function, and the ways to read its arguments."""

from collections.abc import Callable
from dataclasses import dataclass

from probkit.notation.formulas.translate import Translator
from probkit.notation.formulas.values import Names, Value
from probkit.notation.tree import Form

_ALSO_FOR_NUMBERS = ("pool", "total", "draw", "beats")


class Call:
    def __init__(self, translator: Translator, form: Form, names: Names) -> None:
        self.translator = translator
        self.builder = translator.builder
        self.form = form
        self.names = names
        self.name: str = form.value
        self.args = form.parts

    def whole_roll(self, value: Value, form: Form) -> Value:
        if value.per_die:
            raise form.place.error(
                f"in this test the pool's name stands for one die at a time, which {self.name} cannot work on. "
                "Work it out on a line before, as in top = highest(dice); count(dice == top)."
            )
        return self.translator.plain(value, form)

    def pool(self, form: Form) -> Value:
        value = self.whole_roll(self.translator.value(form, self.names), form)
        if value.test and self.name != "pool":
            raise form.place.error(f"{self.name} takes dice, not a test. For some of them, write only(dice >= 5).")
        if self.name not in _ALSO_FOR_NUMBERS and not any(form is later for later in self.args[1:]):
            self._check_for_one_number(value, form)
        return value._replace(at=self.builder.as_pool(value.at), test=False, successes=value.test or value.successes)

    def _check_for_one_number(self, value: Value, form: Form) -> None:
        typed = form.place.typed
        if value.stored and self.name in ("highest", "lowest") and len(self.args) > 1:
            raise form.place.error(f"{self.name} keeps dice of a pool. For two numbers, write max(a, b) or min(a, b).")
        if value.stored:
            raise form.place.error(
                f"the state holds numbers, not pools, so {typed} is one number with no dice to read. "
                "Keep what you need of the dice as numbers, as in sixes = count(5d6 == 6)."
            )
        if value.added:
            self.translator.warn(
                form.place,
                f"{typed} is added up already, so {self.name} sees one number. To keep the dice apart, write "
                "pool(2d6, d8) or (n)d6, and add any bonus afterwards.",
            )

    def numbered_pool(self, form: Form) -> Value:
        pool = self.pool(form)
        if not pool.numbers:
            self.translator.warn(form.place, f"{self.name} goes by numbers, and these faces have only words.")
        return pool

    def amount(self, position: int, default: int = 1) -> int:
        if position >= len(self.args):
            return self.builder.number(default)
        form = self.args[position]
        amount = self.whole_roll(self.translator.number(form, self.names), form).at
        below_zero = self.builder.add("<", amount, self.builder.number(0))
        self.translator.check(below_zero, form.place, f"this can be fewer than none. Write max({form.place.typed}, 0).")
        return amount


@dataclass(frozen=True)
class Function:
    translate: Callable[[Call], Value]
    fewest: int  # arguments
    most: float
    example: str

    def __call__(self, translator: Translator, form: Form, names: Names) -> Value:
        if not self.fewest <= len(form.parts) <= self.most:
            at_fault = form.parts[int(self.most)] if len(form.parts) > self.most else form
            raise at_fault.place.error(f"{form.value} is written as in {self.example}.")
        return self.translate(Call(translator, form, names))
