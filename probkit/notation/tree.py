"""The tree that notation and formulas are read into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from probkit.notation.text import Place

TESTS = ("compare", "and", "or", "not")
ARITHMETIC = ("sum", "product", "minus")
SETTING = ("set", "set_field", "when", "for")  # lines that are there to change something


class Form(NamedTuple):
    """One piece of an expression.

    ====================  ===============================================  ==================================
    Kind                  Parts                                            Value
    ====================  ===============================================  ==================================
    number, truth                                                          the number, or true or false
    decimal                                                                the number, as a Fraction
    name                                                                   the word, as it is compared
    quoted                                                                 the words, with their quotes
    dice                  the count, then the die's bracketed numbers      ``Dice``
    group                 the members, then the bracketed numbers          ``Dice`` with no faces
    call                  the arguments                                    the name
    field                 what has it                                      the word, as it is compared
    index                 what has it, and what stands in [ ]
    sum, product          the terms                                        the signs between them
    compare               both sides                                       the sign
    and, or, not, minus   what they work on
    if                    test, result, test, result, …, the last result
    lines, bracket        the lines
    set                   the value                                        the name
    set_field             a field or index, and the value
    when                  as for ``if``, of lines that set; the last one may be missing
    for                   the first and last number, and the line          the name
    define                the body                                         the name, and its arguments' names
    ====================  ===============================================  ==================================
    """

    kind: str
    place: Place
    parts: tuple["Form", ...] = ()
    value: Any = None
    template: str = ""  # of a form that a rewrite made: how it is written, with {} for each part
    stands_for: Place | None = None  # of a form that a rewrite moved: the text that it replaces

    @property
    def is_one(self) -> bool:
        return self.kind == "number" and self.value == 1


class Bracketed(NamedTuple):
    """A number of some dice that stands in brackets, as in ``d(sides)``."""

    position: int  # among the parts of their form
    plus: int = 0  # only a rewrite adds to it


Number = int | Bracketed


class FaceRange(NamedTuple):
    first: Number
    last: Number
    words: tuple[str, ...] = ()
    copies: Number = 1


class Modifier(NamedTuple):
    """What follows a die, such as ``kh3`` or ``ro<=2``."""

    kind: str  # keep, explode, reroll, clamp, count, failure, or foreign for another tool's spelling
    place: Place
    word: str
    sign: str = ""
    number: Any = None  # a Number, where one is written

    @property
    def adds_dice(self) -> bool:
        """Whether an explosion's extra rolls are dice of their own, and not part of one die's total."""
        return not self.word.startswith(("!!", "!p"))

    @property
    def once(self) -> bool:
        return self.word.endswith("o")

    @property
    def drops(self) -> bool:
        return self.word.startswith("d")

    @property
    def takes_highest(self) -> bool:
        """Whether a keep keeps the highest dice, or a drop drops them."""
        return self.word in ("k", "kh", "dh")

    @property
    def amount(self) -> Any:
        """How many dice a keep or drop takes."""
        return 1 if self.number is None else self.number


@dataclass(frozen=True)
class Dice:
    """The die and the modifiers of like dice, or the modifiers of a group."""

    modifiers: tuple[Modifier, ...]
    faces: tuple[FaceRange, ...] = ()
    letter: str = ""  # d or w
    sides: Number | str = ""  # as written: also "%", "f", "{" for listed faces, or nothing
    members: int = 0  # of a group
    count_stands_apart: bool = False  # as in "4 d20"

    def of(self, *kinds: str) -> list[Modifier]:
        return [modifier for modifier in self.modifiers if modifier.kind in kinds]

    def before(self, modifier: Modifier) -> "Dice":
        return replace(self, modifiers=self.modifiers[: self.modifiers.index(modifier)])

    @property
    def explosion(self) -> Modifier | None:
        return next(iter(self.of("explode")), None)

    @property
    def adds_dice(self) -> bool:
        return any(explosion.adds_dice for explosion in self.of("explode"))

    @property
    def counts(self) -> bool:
        return bool(self.of("count"))

    @property
    def words(self) -> frozenset[str]:
        return frozenset(word for faces in self.faces for word in faces.words)

    @property
    def ends_in_bare_explosion(self) -> bool:
        """Whether a comparison straight after it looks like the explosion's condition."""
        return bool(self.modifiers) and self.modifiers[-1].kind == "explode" and self.modifiers[-1].number is None

    def filled(self, values: Mapping[int, int]) -> "Dice":
        """The same with plain numbers for the bracketed ones, whose ``values`` are given by position."""

        def plain(number: Any) -> Any:
            return values.get(number.position, number) if isinstance(number, Bracketed) else number

        faces = [
            FaceRange(plain(first), plain(last), words, plain(copies)) for first, last, words, copies in self.faces
        ]
        modifiers = [modifier._replace(number=plain(modifier.number)) for modifier in self.modifiers]
        return replace(self, faces=tuple(faces), modifiers=tuple(modifiers))


def walk(form: Form) -> Iterator[Form]:
    yield form
    for part in form.parts:
        yield from walk(part)


def holds_dice(form: Form) -> bool:
    return any(piece.kind == "dice" for piece in walk(form))


def changes_something(line: Form) -> bool:
    """Whether the line sets a name or a field, perhaps in a block or a branch."""
    if line.kind == "if":
        return any(map(changes_something, [*line.parts[1::2], line.parts[-1]]))
    return line.kind in SETTING or (line.kind == "bracket" and any(map(changes_something, line.parts)))


def has_brackets(form: Form) -> bool:
    """Whether any number of these dice, or of this group's modifiers, stands in brackets."""
    if form.kind == "group":
        return len(form.parts) > int(form.value.members)
    return len(form.parts) > 1 or form.parts[0].kind != "number"


def is_notation(form: Form) -> bool:
    """Whether it is plain dice notation: no name, no choice, and only numbers in its dice."""
    match form.kind:
        case "lines" | "bracket":
            plain = len(form.parts) == 1
        case "dice" | "group":
            plain = not has_brackets(form) and not form.value.words
        case "call":
            plain = (
                len(form.parts) == 1 if form.value == "abs" else form.value in ("min", "max") and len(form.parts) > 1
            )
        case "product":
            plain = set(form.value) == {"*"}
        case _:
            plain = form.kind in ("number", "sum", "minus", "compare")
    return plain and all(map(is_notation, form.parts))


def unbracketed(form: Form) -> Form:
    while form.kind in ("bracket", "lines") and len(form.parts) == 1:
        form = form.parts[0]
    return form


def first_term(form: Form) -> Form:
    while form.kind in ("sum", "product"):
        form = form.parts[0]
    return form


def last_term(form: Form) -> Form:
    while form.kind in ARITHMETIC:
        form = form.parts[-1]
    return form


def subject_of(test: Form) -> Form:
    """What a test begins with. Brackets are opened only where they hold a test."""
    while unbracketed(test).kind in TESTS:
        test = first_term(unbracketed(test).parts[0])
    return test


def mentions_of(pool: Form, test: Form) -> list[Form]:
    """The pool that a test begins with, and each place where the test reads the same name or field again."""
    if pool.kind == "name":
        return [form for form in walk(test) if form.kind == "name" and form.value == pool.value]
    if pool.kind not in ("field", "index") or holds_dice(pool):
        return [pool]
    spelling = pool.place.typed.lower()
    return [form for form in walk(test) if form.kind == pool.kind and form.place.typed.lower() == spelling]


def replaced(form: Form, old: Sequence[Form], new: Form) -> Form:
    """The tree with ``new`` in the place of each of the ``old`` forms."""
    if any(form is one for one in old):
        return new._replace(stands_for=form.stands_for or form.place)
    if not form.parts:
        return form
    return form._replace(parts=tuple(replaced(part, old, new) for part in form.parts))
