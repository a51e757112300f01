"""Dice and modifiers that cannot be meant, or that have several readings."""

import re
from collections.abc import Iterator

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.engine.dice.changes import changed, matches
from probkit.engine.dice.cost import cost_of
from probkit.engine.dice.exact import face_values
from probkit.notation.checks import other_tools
from probkit.notation.checks.ambiguity import Ambiguity, Rewrites, Site, inclusive_ends
from probkit.notation.dice import clamps_of, dice_kept, faces_of, has_face, kept_ranks, match_of, one_die, plain_ranges
from probkit.notation.rewrites import UNWRITTEN_ONE, bracketed, compared, made, number, written_modifier
from probkit.notation.tree import (
    Bracketed,
    Dice,
    FaceRange,
    Form,
    Modifier,
    has_brackets,
    holds_dice,
    unbracketed,
)
from probkit.notation.words import condition_in_words


def check_dice(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    count = site.form.parts[0]
    is_plain = not has_brackets(site.form) and not dice.words
    yield from _check_die(site)
    yield from _check_count(site)
    if is_plain:
        limits.DICE.check(count.value, "Roll fewer dice.")
    if not dice.modifiers:
        return
    if dice.words and len(dice.of("keep")) < len(dice.modifiers):
        raise site.form.place.error("dice with words can only be kept or dropped. Use count(...) or only(...) on them.")
    yield from _foreign_spellings(site)
    yield from _check_order(site)
    yield from _check_conditions(site)
    if is_plain:
        _check_keeps(dice, count.value)
    if len(site.form.parts) == 1:
        yield from check_faces(site, dice)
    yield from _keep_among_extra_dice(site)
    if is_plain:
        yield from other_tools.check_modifiers(site)


def check_group(site: Site) -> Iterator[Ambiguity]:
    group: Dice = site.form.value
    if site.form.place.text.is_anydice:
        raise site.form.place.error("for a die with these faces, write d{1,2,3}.")
    for stray in group.of("explode", "reroll", "clamp", "foreign"):
        if not _could_be_not_equal(stray):
            raise stray.place.error(
                f"{stray.place.typed} belongs to dice. Put it inside the braces, as in {{d8!,d6!}}."
            )
    yield from _check_order(site)
    if group.members == 1 and group.modifiers:
        yield _group_of_one(site)
    yield from _check_conditions(site)
    if site.in_notation:
        _check_keeps(group, group.members)
        _check_failures(group)


# The die and the count


def _check_die(site: Site) -> Iterator[Ambiguity]:
    form = site.form
    dice: Dice = form.value
    if not dice.faces:
        six_sided = site.dice((), sides=6, faces=(FaceRange(1, 6),))
        yield site.refusal(form.place, "this die has no number of sides.", [(six_sided, "a six-sided die")])
    if dice.sides == 0:
        sides_at = form.parts[0].place.just_after()
        raise sides_at._replace(start=sides_at.start + 1).error("a die needs at least one side, as in d6.")
    if dice.sides in (66, 666):
        yield _die_of_digits(site)
    if isinstance(dice.sides, Bracketed):
        sides = unbracketed(form.parts[1])
        if holds_dice(sides) and not (sides.kind in ("call", "other") and sides.value == "total"):
            once = form._replace(parts=(form.parts[0], _total(sides), *form.parts[2:]))
            rewrites = [(once, "roll the number of sides first")]
            if not dice.modifiers:
                count = number(1) if form.parts[0].is_one else unbracketed(form.parts[0])
                rewrites.append((made("other", "repeat({}, {})", count, sides), "roll it so many times, as in AnyDice"))
            why = "this rolls for the number of sides. In AnyDice, the dice in brackets are the die itself."
            yield site.warning(form.parts[1].place, why, rewrites)


def _total(form: Form) -> Form:
    """In brackets. A test has no total, but is a number once 0 is added."""
    template = "total(({}) + 0)" if form.kind in ("compare", "bracket", "if", "and", "or", "not") else "total({})"
    return bracketed(made("other", template, form, value="total"))


def _die_of_digits(site: Site) -> Ambiguity:
    form = site.form
    dice: Dice = form.value
    size = 66 if dice.sides == 66 else 666
    hundreds = [0] if size == 66 else range(100, 700, 100)
    rows = tuple(FaceRange(base + tens + 1, base + tens + 6) for base in hundreds for tens in range(10, 70, 10))
    digits = site.dice(dice.modifiers, sides="{", faces=rows)
    if form.parts[0].is_one and not dice.modifiers:
        digits = made("other", "d6*10+d6" if size == 66 else "d6*100+d6*10+d6")
        digits = digits if site.around[-1].kind == "lines" else bracketed(digits)
    rewrites = [(site.dice(dice.modifiers, sides="{"), f"{size} faces"), (digits, "one d6 for each digit")]
    refused = len(form.parts) == 1 or form.parts[0].kind != "number"  # 2d66kh(n) has always been read
    return Ambiguity(site, form.place, f"d{size} could have {size} faces, or be read as digits.", rewrites, refused)


def _check_count(site: Site) -> Iterator[Ambiguity]:
    form = site.form
    dice: Dice = form.value
    count = form.parts[0]
    if count.kind == "bracket" and dice.letter == "d" and isinstance(dice.sides, int):
        inner = count.parts[-1]
        is_pool = len(count.parts) == 1 and inner.kind == "dice" and not inner.value.counts
        if is_pool and inner.parts[0].kind == "number" and dice.sides < inner.parts[0].value:
            yield _drop_or_die(site, inner, dice.sides)
    if form.place.text.is_anydice and dice.modifiers and dice.modifiers[0].word == "d":
        why = "AnyDice rolls that many dice here, and probkit drops dice. To drop the lowest, write dl1."
        raise dice.modifiers[0].place.error(why)
    leads = site.in_notation and form.place.start == 0 and dice.count_stands_apart
    if leads and count.value > 1 and re.match(r"\d+ +d\d", form.place.typed, re.I):
        one_die_only = site.dice(dice.modifiers, count_stands_apart=False)._replace(parts=(number(1),))
        rewrites = [
            (site.dice(dice.modifiers, count_stands_apart=False), f"add up {count.value} dice"),
            (one_die_only, f"each of {count.value} separate rolls, as in Dice Maiden"),
        ]
        why = f"this adds up {count.value} dice. After a space, Dice Maiden makes {count.value} separate rolls."
        yield site.warning(form.place, why, rewrites)


def _drop_or_die(site: Site, inner: Form, sides: int) -> Ambiguity:
    """``(4d6)d1`` drops a die in some tools."""
    form = site.form
    drop = Modifier("keep", form.place, "dl", "", sides)
    rewrites = [(site.dice(form.value.modifiers, sides=f"({sides})"), "roll that many dice")]
    if len(form.parts) == 1:
        dropping = Site(inner, site.around).dice([*inner.value.modifiers, drop, *form.value.modifiers])
        rewrites.insert(0, (dropping, "drop the lowest"))
    return site.refusal(form.place, f"d{sides} could drop dice, or be a die.", rewrites)


def _group_of_one(site: Site) -> Ambiguity:
    member = site.form.parts[0]
    modifiers = site.form.value.modifiers
    first = modifiers[0]
    why = "a group of one is read as its dice in Roll20 and rpg-dice-roller, and as one total in Foundry."
    rewrites: Rewrites = []
    if first.kind == "count" and len(modifiers) == 1 and isinstance(first.number, int):
        test = compared(bracketed(member), first.sign if first.sign.strip("=") else "==", number(first.number))
        whole = site.around[-1].kind == "lines"
        rewrites.append((test if whole else bracketed(test), "compare the total, as in Foundry"))
    if member.kind == "dice" and not member.value.counts and not has_brackets(site.form):
        opened = Site(member, site.around).dice([*member.value.modifiers, *modifiers])
        rewrites.append((opened, "count the dice that match" if first.kind == "count" else "choose among the dice"))
    if not rewrites:
        raise site.form.place.error(f"{why} List what to choose among, as in {{d6,d6,d8}}kh2.")
    return site.refusal(site.form.place, why, rewrites)


# Modifiers, whatever the faces are


def _foreign_spellings(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    for foreign in dice.of("foreign"):
        face = foreign.number
        explosion = foreign._replace(kind="explode", word="!")
        on_top_face = face == dice.faces[-1].last and len(dice.faces) == 1
        exactly = explosion._replace(number=None) if on_top_face else explosion
        or_more = exactly if on_top_face else explosion._replace(sign=">=")
        if foreign.word == "e":
            once = site.swapped(foreign, or_more._replace(word="!o"))
            rewrites = [
                (site.swapped(foreign, exactly), f"explode on exactly {face}, as in Avrae"),
                (once, f"explode once on {face} or more, as in Dice Maiden"),
            ]
        elif foreign.word == "ie":
            rewrites = [(site.swapped(foreign, or_more), f"explode on {face} or more")]
        elif foreign.word == "t":
            counting = [_as_count(modifier, foreign) for modifier in dice.modifiers]
            rewrites = [(site.dice(counting), f"count the dice that show {face} or more")]
        else:
            clamp = foreign._replace(kind="clamp", word="min" if foreign.word == "mi" else "max")
            bound = "at least" if clamp.word == "min" else "at most"
            rewrites = [(site.swapped(foreign, clamp), f"each die counts {bound} {face}")]
        yield site.refusal(foreign.place, f"{foreign.place.typed} is a chat bot's spelling.", rewrites)


def _as_count(modifier: Modifier, target: Modifier) -> Modifier:
    """Dice Maiden's t7 f1 is cs>=7f<=1."""
    if modifier is target:
        return modifier._replace(kind="count", word="cs", sign=">=")
    if modifier.kind == "failure" and not modifier.sign and modifier.number is not None:
        return modifier._replace(sign="<=")
    return modifier


def _could_be_not_equal(modifier: Modifier) -> bool:
    return modifier.word == "!" and modifier.sign.startswith("=")


def _check_order(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    for explosion in dice.of("explode"):
        yield from _explosion_or_operator(site, explosion)
    for kind, what in (("explode", "explode"), ("count", "be counted")):
        for second in dice.of(kind)[1:]:
            raise second.place.error(f"dice can {what} in one way only. Use one condition, such as >=9.")
    for late in dice.of("keep", "explode", "reroll", "clamp"):
        must_follow = ("count", "keep") if late.kind in ("explode", "reroll") else ("count",)
        for early in dice.before(late).of(*must_follow):
            yield _moved(site, late, early, f"dice tools disagree on {written_modifier(late)} after {early.word}.")


def _explosion_or_operator(site: Site, explosion: Modifier) -> Iterator[Ambiguity]:
    """``d6!=6`` could be a comparison, and ``3d6x10`` or ``3d6xd20`` a product."""
    dice: Dice = site.form.value
    earlier = site.dice(dice.before(explosion).modifiers)
    later = dice.modifiers[len(earlier.value.modifiers) + 1 :]
    face = explosion.number
    rewrites: Rewrites = []
    if _could_be_not_equal(explosion):
        why = "!= could mean 'is not', or 'explode on'."
        operation = site.as_test(compared(bracketed(earlier), "!=", number(face))), "the total is not equal"
    elif explosion.word == "x" and not explosion.sign and face is not None:
        why = f"x{face} could mean times {face}, or explode on {face}."
        operation = made("product", "{}*{}", earlier, number(face), value=("*",)), f"times {face}"
    elif written_modifier(explosion) == "x" and later and later[0].word == "d" and isinstance(later[0].number, int):
        sides = later[0].number
        next_die = site.dice(later[1:], letter="d", sides=sides, faces=(FaceRange(1, sides),))
        next_die = next_die._replace(parts=(UNWRITTEN_ONE, *next_die.parts[1:]))
        rewrites = [
            (made("product", "{}*{}", earlier, next_die, value=("*",)), "times the next die"),
            (site.swapped(explosion, explosion._replace(word="!!")), "explode into each die's total, then drop"),
        ]
        yield site.refusal(explosion.place, "x could mean times, or explode.", rewrites)
        return
    else:
        return
    if not later:
        rewrites.append(operation)
    if later or has_face(dice, face):
        plain = explosion._replace(word="!", sign="") if face >= 0 else explosion._replace(word="x", sign="=")
        rewrites.append((site.swapped(explosion, plain), f"explode on {face}"))
    if not dice.faces and later:
        raise explosion.place.error(f"{why} Put the group in brackets.")
    yield site.refusal(explosion.place, why, rewrites)


def _moved(site: Site, late: Modifier, early: Modifier, why: str) -> Ambiguity:
    others = [modifier for modifier in site.form.value.modifiers if modifier.place != late.place]
    position = [modifier.place for modifier in others].index(early.place)
    [as_written] = [modifier for modifier in site.form.value.modifiers if modifier.place == late.place]
    reordered = site.dice([*others[:position], as_written, *others[position:]])
    return site.refusal(early.place, why, [(reordered, f"{written_modifier(as_written)} comes first")])


def _check_conditions(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    for modifier in dice.of("count", "failure", "reroll", "explode"):
        if modifier.word == "r":
            yield _reroll_how_often(site, modifier)
        if modifier.number is None and modifier.kind != "explode":
            example = "cs>=8f1" if modifier.kind != "reroll" else f"{modifier.word}1 or {modifier.word}<=2"
            raise modifier.place.just_after().error(f"say which faces are meant, as in {example}.")
        if modifier.sign in ("<", ">"):
            yield _strict_condition(site, modifier)


def _inclusive(modifier: Modifier) -> list[Modifier]:
    """A modifier with a bare < or >, as Roll20 reads it and as other tools do."""
    ends = inclusive_ends(modifier.sign, modifier.number)
    return [modifier._replace(sign=f"{modifier.sign}=", number=end) for end in ends]


def _reroll_how_often(site: Site, reroll: Modifier) -> Ambiguity:
    conditions = _inclusive(reroll) if reroll.sign in ("<", ">") else [reroll]
    if reroll.number is None:
        lowest = min((first for first, *_ in plain_ranges(site.form.value)), default=1)
        conditions = [reroll._replace(sign="=" if lowest < 0 else "", number=lowest)]
    rewrites = []
    for condition in conditions:
        rewrites.append((site.swapped(reroll, condition._replace(word="ro")), "reroll once"))
        rewrites.append((site.swapped(reroll, condition._replace(word="rr")), "reroll until it is gone"))
    return site.refusal(reroll.place, "r rerolls once in Foundry, and again in Roll20.", rewrites)


def _strict_condition(site: Site, modifier: Modifier) -> Ambiguity:
    dice: Dice = site.form.value
    text = written_modifier(modifier)
    why = f"{text} includes its number in Roll20, and does not elsewhere."
    rewrites = [(site.swapped(modifier, end), condition_in_words(end, site.form)) for end in _inclusive(modifier)]
    if modifier.kind == "count" and dice.faces and not dice.of("failure"):
        why = f"{text} only marks a critical in Roll20 and rpg-dice-roller, and counts dice in Foundry."
        rewrites = [(form, f"count those that show {faces}") for form, faces in rewrites]
        if not has_brackets(site.form) and dice_kept(site.form) == 1:
            rewrites.insert(0, (site.swapped(modifier), "add up the dice, as in Roll20"))
        else:
            why += " Leave out a mark; for a count, say which faces."
    return site.refusal(modifier.place, why, rewrites)


def _check_keeps(dice: Dice, count: int) -> None:
    for keep in dice.of("keep"):
        if keep.amount > count:
            verb = "drop" if keep.drops else "keep"
            raise keep.place.error(f"cannot {verb} {keep.amount} of {count}. Write {keep.word}{count} or less.")
        count = len(kept_ranks([keep], count))


def _keep_among_extra_dice(site: Site) -> Iterator[Ambiguity]:
    dice: Dice = site.form.value
    explosion = dice.explosion
    keeps = dice.of("keep")
    if not explosion or not keeps or explosion.word.startswith("!!"):
        return
    word = "!!" + explosion.word.lstrip("!x")
    rewrites = [(site.swapped(explosion, explosion._replace(word=word)), "each die adds up its extra rolls")]
    unkept = site.dice([modifier for modifier in dice.modifiers if modifier.kind != "keep"])
    pool = unkept if explosion.adds_dice else _penetrating_pool(unkept)
    if pool and len(keeps) == 1 and not dice.counts:
        rewrites.append((_kept_by_function(site.form, pool, keeps[0]), "each extra roll is a die of its own"))
    if explosion.adds_dice:
        why = "with a keep or drop, dice tools disagree on whether extra dice are separate or add up."
        yield site.refusal(explosion.place, why, rewrites)
    elif not has_brackets(site.form):
        why = "each die adds up its extra rolls before the keep. rpg-dice-roller keeps or drops them one by one."
        yield site.warning(explosion.place, why, rewrites)


def _penetrating_pool(form: Form) -> Form | None:
    """``4d6!p`` with its extra dice apart. Each of them is a die with faces 1 lower."""
    sides = form.value.sides
    if not isinstance(sides, int) or list(map(written_modifier, form.value.modifiers)) != ["!p"]:
        return None
    extra_dice = f"(count(first_dice == {sides}))d{{{{0..{sides - 1}}}}}!"
    return made("other", f"(first_dice = {{}}d{sides}; pool(first_dice, {extra_dice}))", form.parts[0])


def _kept_by_function(form: Form, pool: Form, keep: Modifier) -> Form:
    amount = number(keep.amount) if isinstance(keep.amount, int) else form.parts[keep.amount.position]
    function = "highest" if keep.takes_highest != keep.drops else "lowest"
    if keep.drops:
        return made("other", f"(all_dice = {{}}; {function}(all_dice, (max(count(all_dice) - {{}}, 0))))", pool, amount)
    return made("other", f"{function}({{}}, {{}})", pool, amount)


# Modifiers on known faces


def check_faces(site: Site, dice: Dice) -> Iterator[Ambiguity]:
    """``dice`` are those of the site, with a value for each bracketed number. All that is found here is refused."""
    _check_failures(dice)
    repeating = dice.of("reroll", "explode")
    if not repeating:
        return
    die = faces_of(dice)
    faces = face_values(die)
    for modifier in repeating:
        match = match_of(modifier, die.faces)
        clamps = dice.before(modifier).of("clamp")
        if clamps and (matches(match, faces) != matches(match, changed(clamps_of(clamps), faces))).any():
            why = f"{written_modifier(modifier)} could look at the face, or at the clamped value."
            yield _moved(site, modifier, clamps[0], why)
        if modifier.kind == "explode" and not matches(match, faces).any():
            yield _nothing_explodes(site, modifier, die.faces[-1])
    try:
        cost_of(one_die(dice), 1)  # which refuses a roll that never ends
    except LimitError:
        raise
    except InputError as error:
        raise repeating[-1].place.error(str(error)) from None


def _check_failures(dice: Dice) -> None:
    for success, failure in zip(dice.of("count"), dice.of("failure"), strict=False):
        [(low, high)] = match_of(success)
        [(first, last)] = match_of(failure)
        if failure.word == "df" and low <= last and first <= high:
            raise success.place.error("a die could be both a success and a failure. Keep the two apart.")


def _nothing_explodes(site: Site, explosion: Modifier, top_face: int) -> Ambiguity:
    on_top_face = site.swapped(explosion, explosion._replace(sign="", number=None))
    rewrites = [(on_top_face, f"explode on {top_face}")]
    if explosion == site.form.value.modifiers[-1]:
        sign = explosion.sign if explosion.sign.strip("=") else "=="
        test = compared(bracketed(on_top_face), sign, number(explosion.number))
        rewrites.insert(0, (site.as_test(test), "compare the total"))
    why = f"no face is {condition_in_words(explosion, site.form)}, so nothing would explode."
    return site.refusal(site.form.place, why, rewrites)
