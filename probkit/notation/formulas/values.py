"""What a formula may read, and what is known of each of its pieces."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from probkit.base.data import DataRow, DataTable
from probkit.base.readers import fold
from probkit.notation.tree import Form

if TYPE_CHECKING:
    from probkit.notation.formulas.things import PossibleWords
    from probkit.notation.formulas.translate import Translator


class Thing:
    """What a piece of a formula holds, where that is more than a number or dice. Each kind says what it can do."""

    what = "no number"  # for messages

    @property
    def is_number(self) -> bool:
        """Whether it may as well be the number or dice that it gives."""
        return False

    def value(self, translator: "Translator") -> "Value":
        return Value(translator.builder.number(0), thing=self)

    def as_dice(self, translator: "Translator", value: "Value", form: Form) -> "Value":
        """What it gives where a number or a pool is needed."""
        raise form.place.error(f"this is {self.what}, and a number belongs here.")

    def field(self, translator: "Translator", name: str, form: Form) -> "Value":
        raise form.parts[0].place.error(f"this is {self.what}, which has no fields.")

    def set_field(self, translator: "Translator", name: str, value: "Value", when: int, form: Form) -> None:
        """Set it to the number, where the step ``when`` holds. See ``Translator.store``."""
        raise form.place.error(f"{form.parts[0].place.typed} is {self.what}, which cannot be changed.")

    def words(self, translator: "Translator") -> "PossibleWords | None":
        """What it gives where it names a row or field, or is compared with a word."""
        return None

    def count(self, translator: "Translator") -> int | None:
        """The step for ``count``, if it stands for several."""
        return None

    def identity(self, translator: "Translator") -> int | None:
        """A step by which ``==`` tells it from others of its kind."""
        return None


class Value(NamedTuple):
    """What is known of a piece of a formula before any die is rolled."""

    at: int  # the step that gives it
    test: bool = False
    successes: bool = False  # it counts successes, or is a pool of tests or of such counts
    several: bool = False  # a pool that may hold more than one die
    top_face: float = math.inf  # no die of the pool shows more
    words: bool = False  # some of its faces bear words
    numbers: bool = True  # some of its faces bear a number other than 0
    words_lost: bool = False  # dice with words were picked by number, or added up
    unknown: bool = False  # it rests on a rule or input that could be anything
    choice: bool = False
    after_hand: bool = False  # cards drawn from what a hand had left
    per_die: bool = False  # in the test of only, count or explode: it differs from die to die
    added: bool = False  # dice went into this number by arithmetic, and are no longer a pool
    stored: bool = False  # a number of a process's state, as the round before left it
    rule: str = ""  # the formula of the rule or input that it is, if that rolls dice
    named: bool = False  # a line has given it a name, which says that it is one roll
    thing: Thing | None = None


@dataclass(frozen=True, eq=False)
class Either(Thing):
    """The option of the first test that holds, or else the last option. See ``Translator.each``."""

    tests: Sequence[Value]
    options: Sequence[Value]

    @functools.cached_property
    def is_number(self) -> bool:
        return all(not option.thing or option.thing.is_number for option in self.options)


@dataclass(frozen=True)
class RowColumn:
    """An input that is a column of the table that the program runs over, and gives a position among these rows."""

    rows: tuple[DataRow, ...]


def mixed(at: int, values: Iterable[Value]) -> Value:
    """A pool that may hold the dice of any of these."""
    parts = list(values)
    return Value(
        at,
        successes=bool(parts) and all(part.test or part.successes for part in parts),
        several=any(part.several for part in parts),
        top_face=max((part.top_face for part in parts), default=math.inf),
        words=any(part.words for part in parts),
        numbers=any(part.numbers for part in parts) or not parts,
        words_lost=any(part.words_lost for part in parts),
        unknown=any(part.unknown for part in parts),
    )


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    arguments: tuple[str, ...]
    body: Form
    beside: Mapping[str, "Definition"] = field(repr=False)  # the definitions that it may call


@dataclass(frozen=True)
class Scope:
    """What a formula may read.

    ``given`` holds the rules and inputs, which definitions see too. Each is a whole number, true or false, the text of
    a formula, data, a ``Thing``, or None for a column of the table that the program runs over. ``state`` names further
    columns, which definitions do not see. With ``choices``, the result is one of those names, by position.
    ``hints`` say, for a word that a writer may well take for a name here, what to write instead.

    ``seen`` gathers what has been read, in this scope and its copies: a given (name,), a (table, row, field), and the
    (name, field) of a ``RowColumn``.
    """

    given: Mapping[str, int | bool | str | DataRow | DataTable | RowColumn | Thing | None] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    state: Sequence[str] = ()
    choices: Sequence[str] = ()
    hints: Mapping[str, str] = field(default_factory=dict)
    seen: set[tuple[str, ...]] = field(default_factory=set, compare=False, repr=False)

    def hinting(self, hints: Mapping[str, str]) -> "Scope":
        return replace(self, hints={**self.hints, **{fold(word): hint for word, hint in hints.items()}})


@dataclass
class Names:
    """What a line can see. The ``outer`` names are outside its brackets, so it cannot set them."""

    own: dict[str, Value]
    outer: Mapping[str, Value]
    definitions: Mapping[str, Definition]
    in_brackets: bool = False  # within a calculation or a definition, where a block is not
    counters: frozenset[str] = frozenset()  # of the loops around it

    @property
    def visible(self) -> dict[str, Value]:
        return {**self.outer, **self.own}

    def inside(self) -> "Names":
        return Names({}, self.visible, self.definitions, True)
