"""Modifiers that have a meaning here and another one in Roll20, Foundry or rpg-dice-roller. Each gets a warning."""

import itertools
import re
from collections import Counter

from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.exact import face_values
from probkit.engine.dice.nodes import Faces
from probkit.notation.modifiers import Modified, Modifier, clamp_of, count_conditions

_MOST_FACES_WRITTEN_OUT = 100


def check_modifiers(pool: Modified, die: Faces, kept: int) -> None:
    """Note each doubt about dice with the faces of ``die``, of which ``kept`` are kept."""
    for blast in pool.of("EXPLODE"):
        _penetrating_before_a_keep(pool, blast)
        _reroll_after_explosion(pool, die, blast)
    for count in pool.of("COUNT"):
        _count_after_clamp(pool, die, count)
        _critical_mark(pool, count, kept)


def _critical_mark(pool: Modified, count: Modifier, kept: int) -> None:
    """Roll20's ``cs`` only colours a die. It is likely meant with a bare face, on one die, or before a bonus."""
    if "f" in count.text:
        return
    text = pool.source.text
    bare_face, one_face = count.rest.isdecimal(), not count.rest.startswith(("<", ">"))
    one_die = kept == 1 and not pool.of("EXPLODE")
    bonus = re.match(r"[-+]\d+(?![\ddw])", text[count.end :]) is not None
    bracketed = text[: pool.start].endswith("(") and text.startswith(")", count.end)
    signs_of_a_mark = one_face + one_die + bonus
    if bare_face or (signs_of_a_mark >= 2 and not bracketed):
        dice = text[pool.start : count.start]
        counted = f"{dice}cs{'=' * bare_face}{count.rest}"
        offers = {
            f"({counted})" if signs_of_a_mark >= 2 and not bracketed else counted: "count the dice",
            _standing_alone(pool, dice, count.end): "add up the dice, as in Roll20",
        }
        why = f"{count.text} counts the dice that match. In Roll20 it only marks a critical."
        pool.source.doubt(pool.start, count.end, why, offers)


def _standing_alone(pool: Modified, dice: str, end: int) -> str:
    """The dice, in brackets if a comparison follows that would read differently straight after them."""
    return f"({dice})" if pool.source.text.startswith(("<", ">", "=", "!"), end) else dice


def _penetrating_before_a_keep(pool: Modified, blast: Modifier) -> None:
    if blast.word.startswith("!p") and pool.of("KEEP"):
        why = (
            "each die adds up its extra rolls before the keep. rpg-dice-roller keeps or drops the extra dice one by "
            'one; for that, see "Extra dice kept apart" in docs/notation.md.'
        )
        pool.source.doubt(blast.start, blast.end, why, {f"!{blast.text}": "add them up first"})


def _reroll_after_explosion(pool: Modified, die: Faces, blast: Modifier) -> None:
    late = [reroll for reroll in pool.of("REROLL") if reroll.start > blast.start]
    from_foundry = blast.word.startswith("x") or any(reroll.word == "rr" for reroll in late)
    if not late or not blast.adds_dice or not from_foundry:
        return
    text = pool.source.text
    others = [other.text for other in pool.modifiers if other.start > blast.start and other not in late]
    # A bare x before d1 or a number would read differently, and ! means the same.
    explosion = blast.text.replace("x", "!")
    reordered = text[pool.start : blast.start] + "".join([*(reroll.text for reroll in late), explosion, *others])
    end = pool.modifiers[-1].end
    offers = {_standing_alone(pool, reordered, end): "a rerolled die can explode"}
    why = "a die is rerolled before it explodes. Foundry goes in the order written, so a rerolled die does not explode."
    if rewrite := _exploded_then_rerolled(pool, die, blast, late):
        top = die.faces[-1]
        meaning = f"it cannot, as in Foundry ({top + 1} stands for a {top} that explodes)"
        offers[_standing_alone(pool, rewrite + "".join(others), end)] = meaning
    else:
        why += " That needs a rule in Python: see docs/cookbook.md."
    pool.source.doubt(pool.start, end, why, offers)


def _exploded_then_rerolled(pool: Modified, die: Faces, blast: Modifier, rerolls: list[Modifier]) -> str | None:
    """A die whose faces have the reroll built in, where only the top face explodes and nothing else interferes."""
    if list(pool.modifiers[: len(rerolls) + 1]) != [blast, *rerolls] or len(die.faces) > _MOST_FACES_WRITTEN_OUT:
        return None
    faces, top = list(die.faces), die.faces[-1]

    def matching(condition: str) -> set[int]:
        values = face_values(die)
        return set(values[matches(pool.condition(condition, pool.start)[0], values)].tolist())

    rerolled = set().union(*(matching(reroll.rest) for reroll in rerolls))
    if matching(blast.rest or f"={top}") != {top} or top in rerolled or len({reroll.word for reroll in rerolls}) > 1:
        return None
    second_rolls = faces if rerolls[0].word == "ro" else [face for face in faces if face not in rerolled]
    copies = Counter[int]()
    for face in faces:
        if face in rerolled:
            copies.update(second_rolls)
        else:
            copies[top + 1 if face == top else face] += len(second_rolls)
    number = re.split("[dw]", pool.source.text[pool.start :])[0]
    return f"{number}d{{{_listed(copies)}}}!{'o' * blast.word.endswith('o')}max{top}"


def _listed(copies: Counter[int]) -> str:
    """Faces with their copies, as in ``2..5:6,6``."""
    runs = []
    by_run = itertools.groupby(enumerate(sorted(copies)), lambda pair: (pair[1] - pair[0], copies[pair[1]]))
    for (_, times), run in by_run:
        first, *rest = (face for _, face in run)
        runs.append(f"{first}{f'..{rest[-1]}' if rest else ''}{f':{times}' if times > 1 else ''}")
    return ",".join(runs)


def _count_after_clamp(pool: Modified, die: Faces, count: Modifier) -> None:
    clamps = pool.of("CLAMP")
    if not clamps or not all(blast.adds_dice for blast in pool.of("EXPLODE")):
        return
    faces = face_values(die)
    clamped = changed(tuple(map(clamp_of, clamps)), faces)

    def on_natural_faces(condition: str) -> str:
        """The condition that picks the same dice without the clamp."""
        match = pool.condition(condition, count.start)[0]
        picked = matches(match, clamped)
        if (picked == matches(match, faces)).all():
            return condition
        if not picked.any():
            return f">={faces[-1] + 1}"
        return f">={faces[picked][0]}" if picked[-1] else f"<={faces[picked][-1]}"

    conditions = [condition for condition in count_conditions(count) if condition]
    same_dice = list(map(on_natural_faces, conditions))
    if same_dice != conditions:
        start = clamps[0].start
        between = "".join(other.text for other in pool.of("REROLL", "EXPLODE", "KEEP") if other.start > start)
        offers = {
            f"{between}cs{'f'.join(same_dice)}": "count the clamped values",
            between + count.text: "count the faces as rolled, as in Foundry",
        }
        why = f"{count.text} looks at each die after {clamps[0].text}. Foundry looks at the face as rolled."
        pool.source.doubt(start, count.end, why, offers)
