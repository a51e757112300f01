"""From a tree of notation to the engine's dice. All numbers are plain here, and the tree has passed its checks."""

from collections.abc import Sequence

from probkit.base import limits
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Absolute, Change, Clamp, Count, Match, Negate, comparison
from probkit.engine.dice.nodes import Changed, Explode, Faces, Node, Product, Reroll, Sum
from probkit.notation.tree import Dice, Form, Modifier, has_brackets


def node_of_notation(form: Form) -> Node:
    if form.kind == "number":
        return nodes.constant(form.value)
    if form.kind == "dice":
        return total_of(form.value, form.parts[0].value)
    parts = [node_of_notation(part) for part in form.parts]
    match form.kind, form.value:
        case "minus", _:
            return Changed(parts[0], Negate())
        case "sum", signs:
            later = zip(signs, parts[1:], strict=True)
            return Sum((parts[0], *(part if sign == "+" else Changed(part, Negate()) for sign, part in later)))
        case "product", _:
            return Product(tuple(parts))
        case "compare", sign:
            gap = Sum((parts[0], Changed(parts[1], Negate())))
            return Changed(gap, Count(comparison(sign.replace("==", "="), 0)))
        case "call", "abs":
            return Changed(parts[0], Absolute())
        case "call", name:
            return nodes.kept([(part, 1) for part in parts], 0 if name == "max" else len(parts) - 1, 1)
        case "group", group:
            return _kept_total([(part, 1) for part in parts], group, _scoring(group))
    return parts[0]  # of a bracket


def count_faces(dice: Dice) -> int:
    return sum(max(last - first + 1, 0) * copies for first, last, _, copies in plain_ranges(dice))


def plain_ranges(dice: Dice) -> list[tuple[int, int, tuple[str, ...], int]]:
    """The ranges of faces that have no bracket in them."""
    ranges = []
    for first, last, words, copies in dice.faces:
        if isinstance(first, int) and isinstance(last, int) and isinstance(copies, int):
            ranges.append((first, last, words, copies))
    return ranges


def has_face(dice: Dice, face: int) -> bool:
    return any(first <= face <= last for first, last, _, _ in plain_ranges(dice))


def faces_of(dice: Dice) -> Faces:
    limits.FACES.check(count_faces(dice), "Use a smaller die.")
    ranges = [range(first, last + 1) for first, last, _, copies in plain_ranges(dice) for _ in range(copies)]
    if len(ranges) == 1:
        return Faces(ranges[0])
    return Faces(tuple(sorted(face for faces in ranges for face in faces)))


def match_of(modifier: Modifier, faces: Sequence[int] = ()) -> Match:
    """The faces that its condition names. An explosion without one has the highest of the ``faces``."""
    face = faces[-1] if modifier.number is None else modifier.number
    return comparison(modifier.sign if modifier.sign.strip("=") else "=", face)


def clamps_of(modifiers: Sequence[Modifier]) -> tuple[Clamp, ...]:
    return tuple(Clamp(low=clamp.number) if clamp.word == "min" else Clamp(high=clamp.number) for clamp in modifiers)


def clamps_on_each_roll(dice: Dice) -> list[Modifier]:
    """Those that act on each roll of an explosion. The others act on the die's total."""
    if not dice.explosion:
        return []
    return (dice if dice.adds_dice else dice.before(dice.explosion)).of("clamp")


def one_die(dice: Dice) -> Node:
    """A die that is rerolled, exploded and clamped. Where extra dice are counted one by one, it gives their count."""
    faces = faces_of(dice)
    node: Node = faces
    for once in (False, True):
        rerolled = [span for reroll in dice.of("reroll") if reroll.once == once for span in match_of(reroll)]
        if rerolled:
            node = Reroll(node, tuple(rerolled), once)
    early_clamps = clamps_on_each_roll(dice)
    explosion = dice.explosion
    if explosion:
        each = (*clamps_of(early_clamps), *(_scoring(dice) if dice.adds_dice else ()))
        times = 1 if explosion.once else None
        node = Explode(node, match_of(explosion, faces.faces), times, int("p" in explosion.word), each)
    for clamp in clamps_of(dice.of("clamp")[len(early_clamps) :]):
        node = Changed(node, clamp)
    return node


def total_of(dice: Dice, count: int) -> Node:
    """So many of these dice, kept and then counted or added up."""
    limits.DICE.check(count, "Roll fewer dice.")
    return _kept_total([(one_die(dice), count)], dice, () if dice.adds_dice else _scoring(dice))


def kept_ranks(keeps: Sequence[Modifier], size: int) -> range:
    """Which of so many dice are left, with 0 for the highest. Keeping more dice than there are keeps all."""
    ranks = range(size)
    for keep in keeps:
        amount = min(max(keep.amount, 0), len(ranks))
        cut = amount if keep.takes_highest else len(ranks) - amount
        ranks = ranks[:cut] if keep.takes_highest != keep.drops else ranks[cut:]
    return ranks


def dice_kept(form: Form) -> int:
    """How many dice, or members of a group, are left. It has no bracketed number."""
    return len(kept_ranks(form.value.of("keep"), form.value.members or form.parts[0].value))


def keeps_one(form: Form) -> bool:
    keeps = form.value.of("keep")
    if keeps and not has_brackets(form):
        return dice_kept(form) <= 1
    return any(keep.amount == 1 and not keep.drops for keep in keeps)


def _scoring(dice: Dice) -> tuple[Change, ...]:
    conditions = [match_of(modifier) for modifier in dice.of("count", "failure")]
    return (Count(*conditions),) if conditions else ()


def _kept_total(parts: list[tuple[Node, int]], dice: Dice, scoring: tuple[Change, ...]) -> Node:
    size = sum(count for _, count in parts)
    ranks = kept_ranks(dice.of("keep"), size)
    if len(ranks) == size and scoring:  # with no need to sort them, each die can be scored first
        parts = [(Changed(part, scoring[0]), count) for part, count in parts]
        scoring = ()
    if len(ranks) == size == 1:
        return parts[0][0]
    return nodes.kept(parts, ranks.start, len(ranks), scoring)
