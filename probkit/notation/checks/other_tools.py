"""Dice without brackets that have one meaning here and another in some other dice tool. Each gets a warning."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.exact import face_values
from probkit.notation.checks.ambiguity import Ambiguity, Site
from probkit.notation.dice import clamps_of, dice_kept, faces_of, kept_ranks, match_of
from probkit.notation.rewrites import bracketed, made, written_modifier
from probkit.notation.tree import (
    Dice,
    FaceRange,
    Form,
    Modifier,
    first_term,
)

_MOST_FACES_WRITTEN_OUT = 100


def check_modifiers(site: Site) -> Iterator[Ambiguity]:
    yield from _reroll_after_explosion(site)
    yield from _count_after_clamp(site)
    yield from _critical_mark(site)
    yield from _several_keeps(site)


def _critical_mark(site: Site) -> Iterator[Ambiguity]:
    """Roll20's ``cs`` only colours a die. It is likely meant with a bare face, on one die, or before a bonus."""
    dice: Dice = site.form.value
    if not dice.counts or dice.of("failure"):
        return
    [count] = dice.of("count")
    one_face = not count.sign.strip("=")
    only_one_die = dice_kept(site.form) == 1 and not dice.explosion
    has_bonus = site.in_notation and any(
        sign in "+-" and first_term(form).kind == "number" for sign, form in site.following[:1]
    )
    looks_like_a_mark = one_face + only_one_die + has_bonus >= 2 and not site.in_brackets
    if looks_like_a_mark or not count.sign:
        counted = site.swapped(count, count._replace(sign=count.sign or "="))
        added_up = site.swapped(count)
        if site.before_comparison:
            added_up = bracketed(added_up)
        rewrites = [
            (bracketed(counted) if looks_like_a_mark else counted, "count the dice"),
            (added_up, "add up the dice, as in Roll20"),
        ]
        why = "cs counts the dice that match. In Roll20 and rpg-dice-roller it only marks a critical."
        yield site.warning(site.form.place, why, rewrites)


def _several_keeps(site: Site) -> Iterator[Ambiguity]:
    """Here each keep or drop takes from the dice that are left. Elsewhere each looks at all of them."""
    dice: Dice = site.form.value
    keeps = dice.of("keep")
    size = site.form.parts[0].value
    if len(keeps) < 2:
        return
    kept = {rank for keep in keeps if not keep.drops for rank in kept_ranks([keep], size)}
    if all(keep.drops for keep in keeps):
        kept = set(range(size))
    for drop in (keep for keep in keeps if keep.drops):
        kept.intersection_update(kept_ranks([drop], size))
    here = kept_ranks(keeps, size)
    if kept == set(here):
        return
    rewrites = [(_keeping(site, here), "each takes from the dice that are left")]
    stretches = _stretches(sorted(kept))
    if len(stretches) == 1:
        rewrites.append((_keeping(site, stretches[0]), "each looks at all the dice"))
    elif len(stretches) == 2 and not dice.counts:
        unkept = site.dice([modifier for modifier in dice.modifiers if modifier.kind != "keep"])
        high, low = (_ranks_by_function(ranks) for ranks in stretches)
        both = made("other", f"(all_dice = {{}}; pool({high}, {low}))", unkept)
        rewrites.append((both, "each looks at all the dice"))
    why = "each keep or drop takes from the dice that are left. In some other tools, each looks at all the dice."
    yield site.warning(keeps[1].place, why, rewrites)


def _stretches(numbers: Sequence[int]) -> list[range]:
    """Sorted numbers, as runs without a gap."""
    stretches: list[range] = []
    for value in numbers:
        start = stretches.pop().start if stretches and stretches[-1].stop == value else value
        stretches.append(range(start, value + 1))
    return stretches


def _ranks_by_function(ranks: range) -> str:
    highest = f"highest(all_dice, {ranks.stop})"
    return f"lowest({highest}, {len(ranks)})" if ranks.start else highest


def _keeping(site: Site, ranks: range) -> Form:
    """The dice, with drops that leave these ranks and that all tools read alike."""
    dice: Dice = site.form.value
    first, second = dice.of("keep")[:2]
    below = site.form.parts[0].value - ranks.stop
    drops = [first._replace(word="dh", number=ranks.start), second._replace(word="dl", number=below)]
    rolling = dice.of("reroll", "explode", "clamp")
    return site.dice([*rolling, *(drop for drop in drops if drop.number), *dice.of("count", "failure")])


def _reroll_after_explosion(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    explosion = dice.explosion
    if not explosion or not explosion.adds_dice:
        return
    earlier = dice.before(explosion).modifiers
    later = dice.modifiers[len(earlier) + 1 :]
    rerolls = [modifier for modifier in later if modifier.kind == "reroll"]
    others = [modifier for modifier in later if modifier.kind != "reroll"]
    from_foundry = explosion.word.startswith("x") or any(reroll.word == "rr" for reroll in rerolls)
    if not rerolls or not from_foundry:
        return
    exclaimed = (
        explosion if explosion.sign.startswith("=") else explosion._replace(word="!o" if explosion.once else "!")
    )
    rewrites = [(site.dice([*earlier, *rerolls, exclaimed, *others]), "a rerolled die can explode")]
    why = "a die is rerolled before it explodes. Foundry goes in the order written, so a rerolled die does not explode."
    faces = _faces_with_reroll(dice, rerolls) if not earlier and list(later[: len(rerolls)]) == rerolls else ()
    if faces:
        top = faces_of(dice).faces[-1]
        on_top_face = Modifier("explode", explosion.place, "!o" if explosion.once else "!")
        clamp = Modifier("clamp", rerolls[0].place, "max", "", top)
        meaning = f"it cannot, as in Foundry ({top + 1} stands for a {top} that explodes)"
        rewrites.append((site.dice([on_top_face, clamp, *others], sides="{", faces=faces), meaning))
    else:
        why += " That needs a rule in Python: see docs/python/cookbook.md."
    yield site.warning(site.form.place, why, rewrites)


def _faces_with_reroll(dice: Dice, rerolls: Sequence[Modifier]) -> tuple[FaceRange, ...]:
    """Faces with the reroll built in, and one above the top face for a first roll that explodes. None if too hard."""
    die = faces_of(dice)
    faces = face_values(die)
    top = die.faces[-1]

    def matching(modifiers: Sequence[Modifier]) -> set[int]:
        return {face for own in modifiers for face in faces[matches(match_of(own, die.faces), faces)].tolist()}

    if len(faces) > _MOST_FACES_WRITTEN_OUT or len({reroll.word for reroll in rerolls}) > 1:
        return ()
    rerolled = matching(rerolls)
    if matching(dice.of("explode")) != {top} or top in rerolled:
        return ()
    second_rolls = [face for face in die.faces if rerolls[0].once or face not in rerolled]
    copies = Counter[int]()
    for face in die.faces:
        if face in rerolled:
            copies.update(second_rolls)
        else:
            copies[top + 1 if face == top else face] += len(second_rolls)
    ranges = []
    for times, alike in itertools.groupby(sorted(copies), copies.__getitem__):
        ranges += [FaceRange(run[0], run[-1], (), times) for run in _stretches(list(alike))]
    return tuple(ranges)


def _count_after_clamp(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    clamps = dice.of("clamp")
    if not clamps or not dice.counts or (dice.explosion and not dice.adds_dice):
        return
    faces = face_values(faces_of(dice))
    clamped = changed(clamps_of(clamps), faces)

    def on_faces_as_rolled(condition: Modifier) -> Modifier:
        """The condition that picks the same dice without the clamp."""
        picked = matches(match_of(condition), clamped)
        if (picked == matches(match_of(condition), faces)).all():
            return condition
        if not picked.any():
            return condition._replace(sign=">=", number=int(faces[-1]) + 1)
        if picked[-1]:
            return condition._replace(sign=">=", number=int(faces[picked][0]))
        return condition._replace(sign="<=", number=int(faces[picked][-1]))

    conditions = dice.of("count", "failure")
    same_dice = list(map(on_faces_as_rolled, conditions))
    if same_dice != conditions:
        others = dice.of("reroll", "explode", "keep")
        if len(same_dice) > 1:
            same_dice[1] = same_dice[1]._replace(word="f")
        rewrites = [
            (site.dice([*others, *same_dice]), "count the clamped values"),
            (site.dice([*others, *conditions]), "count the faces as rolled, as in Foundry"),
        ]
        why = f"cs looks at each die after {written_modifier(clamps[0])}. Foundry looks at the face as rolled."
        yield site.warning(clamps[0].place, why, rewrites)
