"""What follows a die: rerolls, explosions, clamps, keeping and counting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probkit.base.errors import InputError, LimitError
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Change, Clamp, Count, Match, changed, comparison, matches
from probkit.engine.dice.cost import cost_of
from probkit.engine.dice.exact import face_values
from probkit.engine.dice.nodes import Changed, Explode, Faces, Node, Reroll
from probkit.notation.source import Ambiguity, Source

CONDITION = r"(?:(?:[<>]=?|==?)-?\d+|\d+)"
_CONDITION_WORDS = {"=": "{}", ">=": "{} or more", "<=": "{} or less"}


class Modifier(NamedTuple):
    kind: str  # the grammar's name for it
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def word(self) -> str:
        """The letters before its number or condition."""
        return re.split(r"[-<>=\d]", self.text)[0]

    @property
    def rest(self) -> str:
        return self.text[len(self.word) :]

    @property
    def adds_dice(self) -> bool:
        """Whether an explosion's extra rolls are dice of their own, and not part of one die's total."""
        return not self.word.startswith(("!!", "!p"))


class Bare(NamedTuple):
    """Dice or a group with no count and no brackets, so that another tool could count them."""

    faces: Sequence[int]  # none for a group
    several: bool  # more than one die or subtotal is kept
    loose: bool = False  # several dice, with no keep
    members: tuple["Term", ...] = ()  # of a group


class Term(NamedTuple):
    node: Node
    words: str
    start: int
    compound: bool = False  # its words need brackets inside others'
    bare: Bare | None = None
    dice: tuple[tuple[str, Bare | None], ...] = ()  # each lot of dice inside it, with its text


@dataclass(frozen=True)
class Modified:
    """The modifiers after the dice or group that begin at ``start``."""

    source: Source
    start: int
    modifiers: Sequence[Modifier]

    def of(self, *kinds: str) -> list[Modifier]:
        return [modifier for modifier in self.modifiers if modifier.kind in kinds]

    def condition(self, text: str, start: int) -> tuple[Match, str]:
        sign = re.split(r"[-\d]", text)[0]
        target = int(text[len(sign) :])
        if sign in ("<", ">"):
            offers = {f"{sign}={end}": _CONDITION_WORDS[f"{sign}="].format(end) for end in _readings(sign, target)}
            why = f"{text} includes {target} in Roll20, and does not elsewhere."
            raise self.source.choose(start, start + len(text), why, offers)
        sign = "=" if sign in ("", "==") else sign
        return comparison(sign, target), _CONDITION_WORDS[sign].format(target)

    def moved(self, late: Modifier, early: Modifier, why: str) -> Ambiguity:
        between = self.source.text[early.start : late.start]
        return self.source.choose(early.start, late.end, why, {late.text + between: f"{late.text} comes first"})


def _readings(sign: str, target: int) -> tuple[int, int]:
    """The last value that a bare < or > includes: in Roll20, and elsewhere."""
    return target, target + (1 if sign == ">" else -1)


def check_order(pool: Modified, faces: Sequence[int]) -> None:
    """Refuse modifiers that clash or could be misread. A group has no ``faces``."""
    source = pool.source
    for blast in pool.of("EXPLODE"):
        if source.text.startswith("!=", blast.start):
            before, after = source.text[pool.start : blast.start], blast.rest.lstrip("=")
            offers = {f"({before})!={after}": "the total is not equal"}
            if after and int(after) in faces:
                offers[f"{before}{'!' if after.isdecimal() else 'x='}{after}"] = f"explode on {after}"
            why = "!= could mean 'is not', or 'explode on'."
            raise source.choose(pool.start, max(blast.end, blast.start + 2), why, offers)
        if blast.word == "x" and blast.rest.isdecimal():
            offers = {f"*{blast.rest}": f"times {blast.rest}"}
            if int(blast.rest) in faces:
                offers[f"!{blast.rest}"] = f"explode on {blast.rest}"
            why = f"{blast.text} could mean times {blast.rest}, or explode on {blast.rest}."
            raise source.choose(blast.start, blast.end, why, offers)
        if blast.text == "x" and re.match(r"d\d", source.text[blast.end :]):
            offers = {"*": "times the next die", "!!": "explode into each die's total, then drop"}
            raise source.choose(blast.start, blast.end, "x could mean times, or explode.", offers)
    for kind, what in (("EXPLODE", "explode"), ("COUNT", "be counted")):
        if len(found := pool.of(kind)) > 1:
            raise source.error(found[1].start, f"dice can {what} in one way only. Use one condition, such as >=9.")
    for late in pool.modifiers:
        for early in pool.of("COUNT", *(["KEEP"] if late.kind in ("EXPLODE", "REROLL") else [])):
            if early.start < late.start and (faces or late.kind == "KEEP"):
                raise pool.moved(late, early, f"dice tools disagree on {late.text} after {early.text}.")


def single_die(pool: Modified, die: Faces, rolls: tuple[Change, ...]) -> tuple[Node, list[str], tuple[Change, ...]]:
    """One die with its rerolls, explosions and clamps, and their words.

    ``rolls`` is a success count. It is taken up here if extra dice count one by one, and else handed back.
    """
    node: Node = die
    words = []
    for once in (False, True):
        found = [_reroll(pool, die, reroll) for reroll in pool.of("REROLL") if (reroll.word == "ro") == once]
        if found:
            node = Reroll(node, tuple(span for match, _ in found for span in match), once)
            faces = " or ".join(said for _, said in found)
            words.append(f"rerolling {faces} {'once' if once else 'until it is gone'}")
    clamps = pool.of("CLAMP")
    for blast in pool.of("EXPLODE"):
        separate = blast.adds_dice
        if separate and pool.of("KEEP"):
            why = "with a keep or drop, dice tools disagree on whether extra dice are separate or add up."
            offer = "!!" + "o" * blast.word.endswith("o") + blast.rest
            raise pool.source.choose(blast.start, blast.end, why, {offer: "each die adds up its extra rolls"})
        early = [clamp for clamp in clamps if separate or clamp.start < blast.start]
        clamps = [clamp for clamp in clamps if clamp not in early]
        on, said = _explosion(pool, die, blast)
        each = (*map(clamp_of, early), *(rolls if separate else ()))
        node = Explode(node, on, 1 if blast.word.endswith("o") else None, int("p" in blast.word), each)
        rolls = () if separate else rolls
        words += [said, *(_clamp_words(clamp, "roll") for clamp in early)]
    for clamp in clamps:
        node = Changed(node, clamp_of(clamp))
        words.append(_clamp_words(clamp, "die"))
    if pool.of("REROLL", "EXPLODE"):
        try:
            cost_of(node, 1)
        except InputError as error:
            if isinstance(error, LimitError):
                raise
            raise pool.source.error(pool.of("REROLL", "EXPLODE")[-1].start, str(error)) from None
    return node, words, rolls


def _reroll(pool: Modified, die: Faces, reroll: Modifier) -> tuple[Match, str]:
    if reroll.word == "r":
        rests = [reroll.rest or f"{'=' * (die.faces[0] < 0)}{die.faces[0]}"]
        if loose := re.fullmatch(r"([<>])(-?\d+)", reroll.rest):
            rests = [f"{loose[1]}={value}" for value in _readings(loose[1], int(loose[2]))]
        ways = {"ro": "reroll once", "rr": "reroll until it is gone"}
        offers = {word + rest: meaning for rest in rests for word, meaning in ways.items()}
        raise pool.source.choose(reroll.start, reroll.end, "r rerolls once in Foundry, and again in Roll20.", offers)
    if not reroll.rest:
        raise pool.source.error(reroll.end, f"say what to reroll, as in {reroll.word}1 or {reroll.word}<=2.")
    return _on_natural_face(pool, die, reroll, *pool.condition(reroll.rest, reroll.end - len(reroll.rest)))


def _explosion(pool: Modified, die: Faces, blast: Modifier) -> tuple[Match, str]:
    top = die.faces[-1]
    on, faces = _on_natural_face(
        pool, die, blast, *pool.condition(blast.rest or f"={top}", blast.end - len(blast.rest))
    )
    if not matches(on, face_values(die)).any():
        dice = pool.source.text[pool.start : blast.end - len(blast.rest)]
        test = blast.rest if not blast.rest.isdecimal() else f"={blast.rest}"
        offers = {f"({dice}){test}": "compare the total", dice: f"explode on {top}"}
        raise pool.source.choose(pool.start, blast.end, f"no face is {faces}, so nothing would explode.", offers)
    into = "extra dice" if blast.adds_dice else "the same die's total"
    less = ", each extra roll counting 1 less" if "p" in blast.word else ""
    return on, f"exploding {'once ' if blast.word.endswith('o') else ''}on {faces} into {into}{less}"


def _on_natural_face(pool: Modified, die: Faces, modifier: Modifier, on: Match, words: str) -> tuple[Match, str]:
    """Refuse where an earlier clamp makes it unclear which face the condition looks at."""
    if clamps := [clamp for clamp in pool.of("CLAMP") if clamp.start < modifier.start]:
        faces = face_values(die)
        if (matches(on, faces) != matches(on, changed(tuple(map(clamp_of, clamps)), faces))).any():
            raise pool.moved(modifier, clamps[0], f"{modifier.text} could look at the face, or at the clamped value.")
    return on, words


def clamp_of(clamp: Modifier) -> Clamp:
    return Clamp(low=int(clamp.rest)) if clamp.word == "min" else Clamp(high=int(clamp.rest))


def _clamp_words(clamp: Modifier, what: str) -> str:
    return f"each {what} counting at {'least' if clamp.word == 'min' else 'most'} {clamp.rest}"


def count_conditions(count: Modifier) -> tuple[str, str]:
    """What counts as a success, and what as a failure. Either may be missing."""
    success, _, failure = count.text.removeprefix("cs").partition("f")
    return success.removesuffix("d"), failure


def success_count(pool: Modified) -> tuple[tuple[Change, ...], list[str]]:
    for count in pool.of("COUNT"):
        success, failure = count_conditions(count)
        if not success or count.text.endswith("f"):
            raise pool.source.error(count.end if success else count.start + 2, "say what counts, as in cs>=8f1.")
        hit, hit_words = pool.condition(success, count.start + 2)
        if not failure:
            return (Count(hit),), [f"counting those that show {hit_words}"]
        miss, miss_words = pool.condition(failure, count.end - len(failure))
        if "df" in count.text and any(low <= last and first <= high for low, high in hit for first, last in miss):
            raise pool.source.error(count.start, "a die could be both a success and a failure. Keep the two apart.")
        return (Count(hit, miss),), [f"counting those that show {hit_words}, less those that show {miss_words}"]
    return (), []


def refuse_loose_mark(pool: Modified, kept: int) -> None:
    """Refuse ``cs>19``, which counts in Foundry and only marks a critical in Roll20."""
    for count in pool.of("COUNT"):
        if loose := re.fullmatch(r"cs([<>])(-?\d+)", count.text):
            sign, why = loose[1], f"{count.text} only marks a critical in Roll20, and counts dice elsewhere."
            offers = {"": "add up the dice, as in Roll20"} if kept == 1 else {}
            for end in _readings(sign, int(loose[2])):
                offers[f"cs{sign}={end}"] = f"count those that show {_CONDITION_WORDS[f'{sign}='].format(end)}"
            advice = "" if kept == 1 else " Leave out a mark; for a count, say which faces."
            raise pool.source.choose(count.start, count.end, why + advice, offers)


def kept_of(pool: Modified, total: int) -> int:
    """How many of ``total`` dice or subtotals are left after the keeps and drops."""
    for keep in pool.of("KEEP"):
        count = int(keep.rest or 1)
        total = total - count if keep.word.startswith("d") else count
    return total


def pooled(pool: Modified, parts: list[tuple[Node, int]], each: tuple[Change, ...]) -> tuple[Node, list[str]]:
    """The parts, kept or dropped in the order written, with ``each`` change made and all added up."""
    skip, left, words = 0, (total := sum(count for _, count in parts)), []
    for keep in pool.of("KEEP"):
        count, dropping = int(keep.rest or 1), keep.word.startswith("d")
        verb, high = "drop" if dropping else "keep", keep.word in ("k", "kh", "dh")
        if count > left:
            raise pool.source.error(keep.start, f"cannot {verb} {count} of {left}. Write {keep.word}{left} or less.")
        stay = left - count if dropping else count
        skip, left = skip + (left - stay if high == dropping else 0), stay
        words.append(f"{verb}{'p' * dropping}ing the {'highest' if high else 'lowest'} {count}")
    if left == total:
        parts, each = [(Changed(part, each[0]) if each else part, count) for part, count in parts], ()
    return parts[0][0] if total == left == 1 else nodes.kept(parts, skip, left, each), words
