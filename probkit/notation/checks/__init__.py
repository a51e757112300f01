"""Checks on the tree: what cannot be meant is refused, and what has several readings gets a rewrite for each.

A check raises an InputError, or yields an ``Ambiguity``. Each rewrite is a tree, and is checked in turn before it is
offered, so that it reads with no further warning. Checks that need to know what a name holds are in ``formulas``.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.notation.checks import comparisons, lines, modifiers
from probkit.notation.checks.ambiguity import Ambiguity, Site
from probkit.notation.dice import count_faces
from probkit.notation.parser import parse
from probkit.notation.rewrites import bracketed, with_rewrites, written
from probkit.notation.tree import Form, last_term, replaced, walk

_CHECKS: Mapping[str, Callable[[Site], Iterator[Ambiguity] | None]] = {
    "dice": modifiers.check_dice,
    "group": modifiers.check_group,
    "compare": comparisons.check_comparison,
    "lines": lines.check_indentation,
    "bracket": lines.check_indentation,
    "when": lines.check_else,
    "set": lines.check_setting,
    "set_field": lines.check_setting,
}
_MOST_WARNINGS = 3
_MOST_FURTHER_CHOICES = 3  # further refusals whose readings are all offered. Later ones take their first.
_LETTERS_TO_CHECK_AGAIN = 20_000  # for one rewrite, so that a long text full of ambiguities is still refused at once


class Checked(NamedTuple):
    tree: Form
    warnings: tuple[str, ...]


def read_tree(typed: str, *, test: bool = False, pasted: bool = False, decimals: bool = False) -> Checked:
    tree = parse(typed, test=test, pasted=pasted, decimals=decimals)
    _check_sizes(tree)
    doubtful = []
    for ambiguity in _ambiguities(tree):
        if ambiguity.refused:
            raise InputError(_message(tree, ambiguity))
        doubtful.append(ambiguity)
    return Checked(tree, tuple(_message(tree, ambiguity) for ambiguity in doubtful[:_MOST_WARNINGS]))


def _check_sizes(tree: Form) -> None:
    """The checks list the faces of many dice, before any cost is known."""
    if not tree.place.text.is_notation:
        return
    all_dice = [form.value for form in walk(tree) if form.kind == "dice"]
    limits.FACES.check(sum(count_faces(dice) for dice in all_dice if len(dice.faces) > 1), "List fewer faces.")
    sizes = [count_faces(dice) for dice in all_dice if dice.of("explode", "reroll", "clamp")]
    if len(sizes) > 1:
        limits.VALUES.check(sum(sizes), "Reroll or explode fewer or smaller dice.")


def _ambiguities(form: Form, around: tuple[Form, ...] = ()) -> Iterator[Ambiguity]:
    """Those of the parts come first. Nothing may be read after a refused one, since later checks rely on it."""
    for part in form.parts:
        yield from _ambiguities(part, (*around, form))
    if form.kind in _CHECKS:
        yield from _CHECKS[form.kind](Site(form, around)) or ()


def _first_ambiguity(tree: Form) -> Ambiguity | None:
    """A refused one if there is any."""
    first = None
    for ambiguity in _ambiguities(tree):
        if ambiguity.refused:
            return ambiguity
        first = first or ambiguity
    return first


def _rewritten(tree: Form, ambiguity: Ambiguity) -> list[tuple[Form, str]]:
    trees = []
    for form, meaning in ambiguity.rewrites:
        last = last_term(form)
        if last.kind == "dice" and last.value.ends_in_bare_explosion and ambiguity.site.before_comparison:
            form = replaced(form, [last], bracketed(last))
        trees.append((replaced(tree, [ambiguity.site.form], form), meaning))
    return trees


def _message(tree: Form, ambiguity: Ambiguity) -> str:
    """Offer the rewrites that read. Where one is ambiguous in turn, offer its own rewrites."""
    waiting = _rewritten(tree, ambiguity)
    choices_left = _MOST_FURTHER_CHOICES
    checks_left = len(waiting) * min(_LETTERS_TO_CHECK_AGAIN // len(tree.place.text.plain), 100)
    offers: dict[str, str] = {}
    dead_ends = []
    while waiting:
        rewrite, meaning = waiting.pop(0)
        checks_left -= 1
        try:
            further = _first_ambiguity(rewrite) if checks_left >= 0 else None
        except InputError as error:
            dead_ends.append(f"Nor can it be written {written(rewrite)}: {error}")
            continue
        if not further:
            offers.setdefault(written(rewrite), meaning)
        elif further.refused and choices_left:
            choices_left -= 1
            waiting[:0] = [(option, f"{meaning}; {more}") for option, more in _rewritten(rewrite, further)]
        else:
            option, more = _rewritten(rewrite, further)[0]
            waiting.insert(0, (option, f"{meaning}; {more}" if further.refused else meaning))
    if not offers:
        return f"{ambiguity.place.message(ambiguity.why)}\n  {dead_ends[0]}"
    return with_rewrites(ambiguity.place, ambiguity.why, offers, ambiguity.refused)
