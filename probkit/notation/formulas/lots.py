"""A lot of like dice in a formula, such as ``(n)d(sides)!`` or ``4d{"hit":2, ""}``, and the dice that it makes.

What follows the die means what it does in plain notation, and is read by the same code once its numbers are known.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.engine.dice.nodes import Faces
from probkit.engine.programs.steps import Card, Die
from probkit.notation import modifiers
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.text import Place, rewrites
from probkit.notation.modifiers import Modified, Modifier
from probkit.notation.source import Ambiguity, Source


class Hole(NamedTuple):
    """A number in brackets: which of the die's parameters it is."""

    position: int


Slot = int | Hole


class Run(NamedTuple):
    """Faces from ``first`` to ``last``."""

    first: Slot
    last: Slot
    words: tuple[str, ...] = ()
    copies: Slot = 1


class Keep(NamedTuple):
    word: str  # kh, kl, dh or dl
    amount: Form


class Test(NamedTuple):
    """What a success or a failure is."""

    sign: str
    target: Form


class Written(NamedTuple):
    """A modifier: its kind in the grammar of plain notation, and its text, in pieces."""

    kind: str
    pieces: tuple[str | Hole, ...]

    def text(self, values: Sequence[int]) -> str:
        return "".join(piece if isinstance(piece, str) else str(values[piece.position]) for piece in self.pieces)


@dataclass(frozen=True)
class Lot:
    """Calling it with the numbers in its brackets makes one die. If it ``counts`` successes, the number of dice and of
    each keep come first, and the die that it makes is the whole count."""

    place: Place = field(compare=False)
    runs: tuple[Run, ...]
    modifiers: tuple[Written, ...]
    keeps: tuple[Keep, ...] = field(compare=False)

    @property
    def counts(self) -> bool:
        return any(modifier.kind == "COUNT" for modifier in self.modifiers)

    @property
    def explosion(self) -> Modifier | None:
        return next((Modifier(own.kind, own.text(()), 0) for own in self.modifiers if own.kind == "EXPLODE"), None)

    @property
    def separate(self) -> bool:
        return self.explosion is not None and self.explosion.adds_dice

    @property
    def words(self) -> frozenset[str]:
        return frozenset(word for run in self.runs for word in run.words)

    def __call__(self, *values: int) -> Die:
        count, kept = 1, [1] * len(self.keeps)
        if self.counts:
            count, *kept = (max(value, 0) for value in values[: 1 + len(kept)])
            values = values[1 + len(kept) :]
        runs = self._runs(values)
        faces = runs[0][0] if len(runs) == runs[0][2] == 1 else _every_face(runs)
        pool = self._modified(faces, values, count, kept)
        with self._in_place():
            modifiers.check_order(pool, faces)
            each, _ = modifiers.success_count(pool)
            node, _, each = modifiers.single_die(pool, Faces(faces), each)
            if self.counts:
                limits.DICE.check(count, "Roll fewer dice.")
                return Die(modifiers.pooled(pool, [(node, count)], each)[0])
        symbols = Counter[Card]()
        for numbers, words, copies in runs if self.words else ():
            symbols.update({Card(number, words): copies for number in numbers})
        return Die(node, self.separate, tuple(sorted(symbols.items())))

    def _runs(self, values: Sequence[int]) -> list[tuple[range, tuple[str, ...], int]]:
        runs = []
        for run in self.runs:
            slots = (run.first, run.last, run.copies)
            first, last, copies = (values[slot.position] if isinstance(slot, Hole) else slot for slot in slots)
            if first > last and len(self.runs) > 1:
                raise self.place.error(f"the faces {first}..{last} run backwards.")
            if copies < 0:
                raise self.place.error(f"a face would have {copies} copies.")
            if copies and first <= last:
                runs.append((range(first, last + 1), run.words, copies))
        if not runs:
            raise self.place.error("this die can have no side. Give it at least one, as in d(max(sides, 1)).")
        limits.FACES.check(sum(len(numbers) * copies for numbers, _, copies in runs), "Use a smaller die.")
        return runs

    def _modified(self, faces: Sequence[int], values: Sequence[int], count: int, kept: Sequence[int]) -> Modified:
        """The modifiers, as plain notation would have them. A keep takes no more dice than there are."""
        text = f"d{faces[-1]}" if faces == range(1, len(faces) + 1) else "d{…}"
        found, keeps = [], iter(zip(self.keeps, kept, strict=True))
        for written in self.modifiers:
            own = written.text(values)
            if written.kind == "KEEP":
                keep, wanted = next(keeps)
                taken = min(wanted, count)
                own, count = f"{keep.word}{taken}", count - taken if keep.word[0] == "d" else taken
            found.append(Modifier(written.kind, own, len(text)))
            text += own
        return Modified(Source(text, text, tuple(range(len(text)))), 0, found)

    @contextlib.contextmanager
    def _in_place(self) -> Iterator[None]:
        try:
            yield
        except Ambiguity as doubt:
            raise moved_here(InputError(f"{doubt.why}{rewrites(doubt.offers)}"), self.place) from None
        except LimitError:
            raise
        except InputError as error:
            raise moved_here(error, self.place) from None


def _every_face(runs: Sequence[tuple[range, tuple[str, ...], int]]) -> tuple[int, ...]:
    return tuple(sorted(number for numbers, _, copies in runs for number in [*numbers] * copies))


def moved_here(error: InputError, place: Place) -> InputError:
    """An error about a piece of plain notation, pointing into the formula that holds it."""
    found = re.fullmatch(r"column \d+: (.*?)\n.*?\n *\^(.*)", str(error), re.DOTALL)
    return type(error)(place.message(found[1] + found[2] if found else str(error)))
