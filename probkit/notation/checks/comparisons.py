"""A comparison straight after dice or braces. It tests the total here, but could count dice or make them explode."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from probkit.base.errors import InputError
from probkit.engine.dice.cost import cost_of
from probkit.notation.checks.ambiguity import Ambiguity, Rewrites, Site, inclusive_ends
from probkit.notation.dice import dice_kept, faces_of, has_face, keeps_one, node_of_notation, plain_ranges
from probkit.notation.rewrites import UNWRITTEN_ONE, bracketed, compared, in_place, made, number, refusal, written
from probkit.notation.tree import (
    TESTS,
    Dice,
    Form,
    Modifier,
    first_term,
    has_brackets,
    holds_dice,
    is_notation,
    last_term,
    replaced,
    subject_of,
    walk,
)

_MOST_DICE_WRITTEN_OUT = 20
_TESTING_EACH_DIE = ("count", "only", "explode")
_INCLUSIVE = {">": ">=", "<": "<=", "==": "="}  # each sign as Roll20 reads it


def check_comparison(site: Site) -> Iterator[Ambiguity]:
    left = site.form.parts[0]
    last = last_term(left)
    if last.kind == "dice" and last.value.modifiers and last.value.modifiers[-1].kind == "explode":
        yield from _after_explosion(site, last)
    if left.kind == "dice" and not left.value.counts:
        yield from _total_or_count(site)
    if site.in_notation and left.kind in ("dice", "group") and not left.value.counts:
        yield from _after_dice(site) if left.kind == "dice" else _after_group(site)


# After an explosion


def _after_explosion(site: Site, dice: Form) -> Iterator[Ambiguity]:
    test = site.form
    right = test.parts[1]
    explosion: Modifier = dice.value.modifiers[-1]
    unexploded = Site(dice, site.around).swapped(explosion)
    total = replaced(test, [dice], bracketed(dice)), "compare the total"
    if explosion.word == "!" and explosion.number is None and dice.place.text.plain.startswith("=", dice.place.end):
        not_equal = compared(replaced(test.parts[0], [dice], bracketed(unexploded)), "!=", right)
        rewrites = [(not_equal, "the total is not equal"), (total[0], "explode, then compare the total")]
        if not holds_dice(right):
            rewrites += _exploding(site, dice, right)
        yield site.refusal(explosion.place, "!= could mean 'is not', or 'explode on'.", rewrites)
    if test.value == "!=" or holds_dice(right) or _wants_a_test(site):
        return
    target = _constant(right)
    if target is not None and len(dice.parts) == 1 and target not in faces_of(dice.value).faces:
        return
    if explosion.number is None:
        why = "this compares the total. A name or bracket after an explosion does not say when the dice explode."
        yield site.warning(explosion.place, why, [total, *_exploding(site, dice, right)])
    elif not explosion.sign and explosion.number > 0 and _number_in(right) is not None:
        why = f"this explodes on {explosion.number}, and compares the total. Elsewhere, the number limits explosions."
        yield site.warning(explosion.place, why, [total, *_exploding(site, dice, right, explosion.number)])


def _wants_a_test(site: Site) -> bool:
    """Whether it stands where dice would make no sense: after ``if``, beside ``and``, or in ``count``."""
    inner = site.form
    for outer in reversed(site.around):
        if outer.kind in ("if", "when"):
            return any(test is inner for test in outer.parts[:-1:2])
        if outer.kind != "bracket" or len(outer.parts) > 1:
            return outer.kind in TESTS[1:] or (outer.kind == "call" and outer.value in _TESTING_EACH_DIE)
        inner = outer
    return False


def _exploding(site: Site, dice: Form, right: Form, most: int | None = None) -> Rewrites:
    """The comparison, taken for the condition of the explosion before it."""
    left = site.form.parts[0]
    explosion: Modifier = dice.value.modifiers[-1]
    if "p" in explosion.word or dice.value.of("keep"):
        return []
    most = 1 if explosion.once else most
    unexploded = Site(dice, site.around).swapped(explosion)
    template = f"explode({{}} {site.form.value} {{}}" + (f", {most})" if most else ")")
    pieces = [unexploded]
    if not explosion.adds_dice:
        count = dice.parts[0]
        pieces = [unexploded._replace(parts=(UNWRITTEN_ONE, *dice.parts[1:]))]
        template = f"total({template})"
        if not count.is_one:
            pieces.insert(0, count)
            template = f"repeat({{}}, {template})"
    meaning = "explode on that" + (f", with at most {most} more for each die" if most else "")
    rewrites = [(replaced(left, [dice], made("other", template, *pieces, right)), meaning)]
    if right.kind == "sum":
        first = right.parts[0]
        exploded = replaced(left, [dice], made("other", template, *pieces, first))
        rewrites.append((replaced(right, [first], exploded), f"explode on {first.place.typed}, then add the rest"))
    return rewrites


# After dice that another tool would count


def _after_dice(site: Site) -> Iterator[Ambiguity]:
    left, right = site.form.parts
    sign = site.form.value
    dice: Dice = left.value
    if has_brackets(left):
        return
    faces = faces_of(dice).faces
    leading = _number_in(first_term(right))
    if sign == "!=":  # no tool counts with it
        return
    target = _constant(right)
    if _has_several(left):
        if (leading is not None and leading in faces) or _could_be_a_face(right, faces):
            why = "this compares the total. Other dice tools count the dice that match."
            yield site.warning(left.place, why, [_total(site), *_counts(site, left)])
    elif sign in ("<", ">") and target is not None and target in faces:
        included, beyond = (compared(left, f"{sign}=", number(end)) for end in inclusive_ends(sign, target))
        rewrites = [(beyond, f"leave out the {target}"), (included, f"include the {target}, as in Roll20")]
        if not dice.ends_in_bare_explosion:
            yield site.warning(left.place, f"{sign}{target} leaves out the {target}. Roll20 includes it.", rewrites)


def _total_or_count(site: Site) -> Iterator[Ambiguity]:
    """Several dice against one of their faces. ``8d6>=5`` is refused, and in a formula its relatives get a warning."""
    left, right = site.form.parts
    sign = site.form.value
    count = left.parts[0]
    face = _number_in(right) if site.in_notation else _constant(right)
    if face is None or not has_face(left.value, face) or count.is_one or keeps_one(left):
        return
    calls = [form for form in site.around if form.kind == "call" and form.value in _TESTING_EACH_DIE]
    if any(subject_of(call.parts[0]) is left for call in calls):
        return
    rewrites = [_total(site)]
    if site.in_notation and sign != "!=":
        ends = reversed(inclusive_ends(sign, face)) if sign in ("<", ">") else [face]
        rewrites += [(_counting(left, sign, end), "count the dice that match") for end in ends]
    elif not calls:
        dice = bracketed(left) if sign == "!=" or left.value.ends_in_bare_explosion else left
        rewrites.append((made("other", f"count({{}} {sign} {{}})", dice, right), "count the dice that match"))
    keeps_all = count.kind == "number" and count.value > 1 and not left.value.of("keep")
    if keeps_all and (site.in_notation or right.kind == "number"):
        yield site.refusal(left.place, "this could compare the total, or count the dice that match.", rewrites)
    elif not site.in_notation:
        yield site.warning(left.place, f"this compares the total of {left.place.typed}.", rewrites)


def _after_group(site: Site) -> Iterator[Ambiguity]:
    left, right = site.form.parts
    sign = site.form.value
    if sign == "!=":
        return
    counted = _dice_in_braces(left) if not _has_several(left) and left.value.members == 1 else None
    if _has_several(left):
        why = "this compares the total. Roll20 counts the subtotals that match."
        yield site.warning(left.place, why, [_total(site), *_counts(site, left)])
    elif counted:
        why = "this compares the total. Roll20 counts the dice in braces, with the arithmetic done on each."
        total = compared(bracketed(left.parts[0]), sign, right)
        yield site.warning(left.place, why, [(total, "compare the total"), *_counts(site, *counted)])
    elif sign in ("<", ">"):
        included = compared(bracketed(left), f"{sign}=", right)
        rewrites = [_total(site), (included, "include the target, as in Roll20")]
        yield site.warning(left.place, f"{sign} leaves out the target. Roll20 includes it.", rewrites)


def _dice_in_braces(group: Form) -> tuple[Form, int] | None:
    """What Roll20 counts in a group of one, and the bonus to each. None unless it holds several like dice."""
    member = group.parts[0]
    all_dice = [form for form in walk(member) if form.kind == "dice"]
    if len(all_dice) != 1 or all_dice[0].value.counts or not _has_several(all_dice[0]):
        return None
    [dice] = all_dice
    terms = list(zip(("+", *member.value), member.parts, strict=True)) if member.kind == "sum" else [("+", member)]
    only_adds = all(_number_in(term) is not None or (term is dice and sign == "+") for sign, term in terms)
    if only_adds:
        return dice, _constant(replaced(member, [dice], number(0))) or 0
    count = dice.parts[0].value
    if dice.value.modifiers or len(plain_ranges(dice.value)) > 1 or count > _MOST_DICE_WRITTEN_OUT:
        return None
    each = replaced(member, [dice], dice._replace(parts=(UNWRITTEN_ONE,)))
    return group._replace(parts=(each,) * count, value=replace(group.value, members=count)), 0


def _has_several(form: Form) -> bool:
    return form.value.adds_dice or dice_kept(form) > 1


def _total(site: Site) -> tuple[Form, str]:
    left, right = site.form.parts
    return compared(bracketed(left), site.form.value, right), "compare the total"


def _counting(dice: Form, sign: str, face: int) -> Form:
    count = Modifier("count", dice.place, "cs", _INCLUSIVE.get(sign, sign), face)
    return dice._replace(value=replace(dice.value, modifiers=(*dice.value.modifiers, count)))


def _counts(site: Site, dice: Form, bonus: int = 0) -> Rewrites:
    """The rewrites that count ``dice``, each with ``bonus`` added."""
    right = site.form.parts[1]
    sign = site.form.value
    is_strict = sign in ("<", ">")
    leading = first_term(right) if _number_in(first_term(right)) is not None else right
    target = _constant(leading)
    if target is None:
        less_bonus = f"{-bonus:+}" if bonus else ""
        subject = bracketed(dice) if dice.value.ends_in_bare_explosion else dice
        meanings = {sign: "count those that match, with the target rolled once"}
        if is_strict:
            meanings[f"{sign}="] = "the same, including the target"
        templates = {f"count({{}}{own}{{}}{less_bonus})": meaning for own, meaning in meanings.items()}
        return [(made("other", template, subject, right), meaning) for template, meaning in templates.items()]
    then = ", then do the rest" if leading is not right else ""
    meanings_by_face = {target: f"count those that match{then}, as in Roll20"}
    if is_strict:
        meanings_by_face[inclusive_ends(sign, target)[1]] = f"the same, leaving out the {target}"
    counts = [(_counting(dice, sign, face - bonus), meaning) for face, meaning in meanings_by_face.items()]
    return [(replaced(right, [leading], counted), meaning) for counted, meaning in counts]


def _number_in(form: Form) -> int | None:
    """Its value, if it is a number with or without a minus."""
    if form.kind == "minus" and form.parts[0].kind == "number":
        return -int(form.parts[0].value)
    return int(form.value) if form.kind == "number" else None


def _span(form: Form) -> tuple[float, float] | None:
    try:
        return cost_of(node_of_notation(form), 1).span if is_notation(form) else None
    except InputError:  # it is refused when it is rolled
        return None


def _constant(form: Form) -> int | None:
    span = _span(form)
    return int(span[0]) if span and span[0] == span[1] else None


def _could_be_a_face(right: Form, faces: Sequence[int]) -> bool:
    """Whether the right side looks like a target for each die. In brackets, it may overlap the faces."""
    span = _span(right)
    if not span:
        return False
    ends = [sum(span) / 2] if first_term(right).kind == "bracket" else span
    return all(faces[0] <= end <= faces[-1] for end in ends)


def explosion_condition(form: Form) -> tuple[str, str] | None:
    """For dice such as ``d6!>=5``, which look like a test: the dice without the condition, and the condition."""
    explosion = form.value.explosion if form.kind == "dice" and not form.value.counts else None
    if not explosion or not explosion.sign:
        return None
    modifiers = [own._replace(sign="", number=None) if own is explosion else own for own in form.value.modifiers]
    dice = form._replace(value=replace(form.value, modifiers=tuple(modifiers)))
    return written(dice), f"{explosion.sign}{explosion.number}"


def refuse_explosion_as_test(form: Form) -> None:
    found = explosion_condition(form)
    if found:
        dice, condition = found
        rewrites = in_place(form.place, {f"({dice}) {condition}": "compare the total"})
        raise refusal(form.place, f"{condition} here says when the dice explode, and tests nothing.", rewrites)
