"""What a check looks at, and what it finds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from probkit.notation.rewrites import bracketed
from probkit.notation.text import Place
from probkit.notation.tree import ARITHMETIC, Form, Modifier, holds_dice

Rewrites = list[tuple[Form, str]]  # what to write in the place of a form, each with its meaning


class Ambiguity(NamedTuple):
    """A form with several readings. Unless it is ``refused``, its first rewrite is the reading that probkit takes."""

    site: "Site"
    place: Place  # where the message points
    why: str
    rewrites: Rewrites
    refused: bool


class Site(NamedTuple):
    """A form, with the forms around it from the outermost in."""

    form: Form
    around: tuple[Form, ...]

    @property
    def in_notation(self) -> bool:
        """Whether the whole text is plain notation, and so may have been written for another tool."""
        return self.around[0].place.text.is_notation

    @property
    def in_brackets(self) -> bool:
        outer = self.around[-1]
        return outer.kind in ("bracket", "other") or (outer.kind == "call" and len(outer.parts) == 1)

    @property
    def following(self) -> list[tuple[str, Form]]:
        """Each operator after it, with the form that comes next, up to the end of the calculation or comparison."""
        found: list[tuple[str, Form]] = []
        inner = self.form
        for outer in reversed(self.around):
            if outer.kind not in (*ARITHMETIC, "compare"):
                break
            position = next(position for position, part in enumerate(outer.parts) if part is inner)
            signs = [outer.value] if outer.kind == "compare" else outer.value or ()
            found += zip(signs[position:], outer.parts[position + 1 :], strict=True)
            inner = outer
        return found

    @property
    def before_comparison(self) -> bool:
        return any(sign[0] in "<>=!" for sign, _ in self.following[:1])

    def refusal(self, place: Place, why: str, rewrites: Rewrites) -> Ambiguity:
        return Ambiguity(self, place, why, rewrites, refused=True)

    def warning(self, place: Place, why: str, rewrites: Rewrites) -> Ambiguity:
        return Ambiguity(self, place, why, rewrites, refused=False)

    def dice(self, modifiers: Sequence[Modifier], **changes: Any) -> Form:
        """These dice with other modifiers."""
        return self.form._replace(value=replace(self.form.value, modifiers=tuple(modifiers), **changes))

    def swapped(self, old: Modifier, *new: Modifier) -> Form:
        """These dice with ``new`` modifiers for an ``old`` one."""
        modifiers = self.form.value.modifiers
        position = modifiers.index(old)
        return self.dice([*modifiers[:position], *new, *modifiers[position + 1 :]])

    def as_test(self, comparison: Form) -> Form:
        """A comparison to stand where these dice do. It needs brackets where there could be a second one."""
        outer = next(form for form in [*reversed(self.around), self.form] if form.kind not in ARITHMETIC)
        is_alone = outer.kind not in ("compare", "other", "dice") and not any(
            holds_dice(form) for _, form in self.following
        )
        return comparison if is_alone else bracketed(comparison)


def inclusive_ends(sign: str, target: Any) -> tuple[Any, Any]:
    """The last value that a bare < or > includes: in Roll20, and elsewhere."""
    step = 1 if sign == ">" else -1
    return target, target + step if isinstance(target, int) else target._replace(plus=step)
