"""A call of a built-in function, and the ways to read its arguments."""

from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.values import Names, Translating, Value


class Call:
    def __init__(self, translator: Translating, form: Form, names: Names) -> None:
        self.translator, self.builder, self.form, self.names = translator, translator.builder, form, names
        self.name: str = form.value
        self.args = form.parts

    def whole_roll(self, value: Value, form: Form) -> Value:
        if value.per_die:
            raise form.place.error(
                f"in this test the pool's name stands for one die at a time, which {self.name} cannot work on. "
                "Work it out on a line before, as in top = highest(dice); count(dice == top)."
            )
        return value

    def pool(self, form: Form) -> Value:
        value = self.whole_roll(self.translator.value(form, self.names), form)
        if value.test and self.name != "pool":
            raise form.place.error(f"{self.name} takes dice, not a test. For some of them, write only(dice >= 5).")
        return value._replace(at=self.builder.as_pool(value.at), test=False)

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
