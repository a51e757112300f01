"""What is known of a piece of a formula before any die is rolled."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from probkit.base.readers import fold
from probkit.engine.programs.builder import Builder
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.text import Place


class Value(NamedTuple):
    at: int  # the step that gives it
    test: bool = False
    several: bool = False  # a pool that may hold more than one die
    top_face: float = math.inf  # no die of the pool shows more
    words: bool = False  # some of its faces bear words
    numbers: bool = True  # some of its faces bear a number other than 0
    words_lost: bool = False  # dice with words were picked by number, or added up
    unknown: bool = False  # it rests on a rule or input that could be anything
    choice: bool = False
    after_hand: bool = False  # cards drawn from what a hand had left
    per_die: bool = False  # in the test of only or count: it differs from die to die
    added: bool = False  # dice went into this number by arithmetic, and are no longer a pool
    stored: bool = False  # a number of a process's state, as the round before left it
    rule: str = ""  # the formula of the rule or input that it is, if that rolls dice


def mixed(at: int, values: Iterable[Value]) -> Value:
    """A pool that may hold the dice of any of these."""
    parts = list(values)
    return Value(
        at,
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
    a formula, or None for a column of the table that the program runs over. ``state`` names further columns, which
    definitions do not see. With ``choices``, the result is one of those names, and comes as its position.
    ``hints`` say, for a word that a writer may well take for a name here, what to write instead.
    """

    given: Mapping[str, int | bool | str | None] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    state: Sequence[str] = ()
    choices: Sequence[str] = ()
    hints: Mapping[str, str] = field(default_factory=dict)

    def hinting(self, hints: Mapping[str, str]) -> "Scope":
        return replace(self, hints={**self.hints, **{fold(word): hint for word, hint in hints.items()}})


@dataclass
class Names:
    """What a line can see. The ``outer`` names are outside its brackets, so it cannot set them."""

    own: dict[str, Value]
    outer: Mapping[str, Value]
    definitions: Mapping[str, Definition]
    in_brackets: bool = False

    def inside(self) -> "Names":
        return Names({}, {**self.outer, **self.own}, self.definitions, True)


class Translating(Protocol):
    """What operators, dice and functions need of the translator."""

    builder: Builder
    checking: bool
    always: int
    guard: int
    rolled: list[int]
    counted_words: list[tuple[str, Place]]
    words: set[str]
    die_tests: int
    totals_taken: list[Form]

    def value(self, form: Form, names: Names) -> Value: ...
    def number(self, form: Form, names: Names) -> Value: ...
    def as_number(self, value: Value, form: Form) -> Value: ...
    def truth(self, form: Form, names: Names) -> Value: ...
    def under(self, test: int, per_die: bool = False) -> AbstractContextManager[None]: ...
    def guarded(self, test: int, form: Form, names: Names) -> Value: ...
    def check(self, bad: int, place: Place, what: str) -> None: ...
    def roll(self, kind: str, *args: int, maker: object) -> int: ...
    def warn(self, place: Place, what: str) -> None: ...
