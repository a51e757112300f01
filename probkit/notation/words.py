"""An expression in plain words, so that its writer can see how it was read."""

from collections.abc import Sequence

from probkit.base.readers import fold
from probkit.notation.dice import clamps_on_each_roll
from probkit.notation.tree import (
    TESTS,
    Bracketed,
    Dice,
    FaceRange,
    Form,
    Modifier,
    Number,
    changes_something,
    holds_dice,
    mentions_of,
    replaced,
    subject_of,
    unbracketed,
    walk,
)

_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "//": "divided by", "%": "divided by"}
_COMPARISONS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than", "==": "exactly", "!=": "not"}
# For each function, its words with one, two and three arguments.
_CALLS = {
    "abs": ("the absolute value of {}",),
    "floor": ("{}, rounded down",),
    "ceil": ("{}, rounded up",),
    "round": ("{}, rounded to the nearest with halves up",),
    "repeat": ("", "a pool of {1}, rolled anew as many times as {0}"),
    "total": ("the total of {}",),
    "count": ("the number of dice in {}", "how often {} shows {}"),
    "highest": ("the highest die of {}", "the {1} highest dice of {0}"),
    "lowest": ("the lowest die of {}", "the {1} lowest dice of {0}"),
    "matched": ("the dice of {} whose face shows at least twice", "the dice of {} whose face shows at least {} times"),
    "largest_set": ("the size of the largest set of equal faces in {}",),
    "set_face": ("the face of the largest set in {}",),
    "sets": ("how many faces show at least twice in {}", "how many faces show at least {1} times in {0}"),
    "straight": ("the length of the longest run of faces in {}",),
    "cancel": ("", "{}, less one die for each equal die of {}"),
    "beats": ("", "how many of {} are higher than {}, paired off from the top"),
    "draw": ("", "{} cards drawn from {}", "{} cards drawn from {}, less the cards of {}"),
}


def in_words(form: Form) -> str:
    parts = form.parts
    match form.kind:
        case "lines" | "bracket":
            *earlier, last = parts
            if changes_something(last):
                return "; ".join(map(_line, parts))
            result = _valued(last)
            return "; ".join([*map(_line, earlier), f"the result is {result}"]) if earlier else result
        case "set":
            once = ", rolled once" if holds_dice(parts[0]) else ""
            reads_itself = any(piece.kind == "name" and piece.value == fold(form.value) for piece in walk(form))
            return f"{form.value} {'becomes' if reads_itself else 'is'} {_valued(parts[0])}{once}"
        case "set_field":
            return f"{in_words(parts[0])} becomes {_valued(parts[1])}"
        case "for":
            return f"for each {form.value} from {_inside(parts[0])} to {_inside(parts[1])}: {_line(parts[2])}"
        case "field":
            return _field(form)
        case "index":
            return f"the entry for {_inside(parts[1])} in {_inside(parts[0])}"
        case "define":
            return f"{form.value[0]}({', '.join(form.value[1])}) is {_inside(parts[0])}, anew at each call"
        case "if" | "when":
            say = _inside if form.kind == "if" and not _sets_in_branches(form) else _line
            steps = [f"if {_test(test)}, then {say(then)}" for test, then in zip(parts[::2], parts[1::2], strict=False)]
            return ", otherwise ".join([*steps, *map(say, parts[len(steps) * 2 :])])
        case "sum" | "product":
            said = _inside(parts[0])
            for sign, part in zip(form.value, parts[1:], strict=True):
                said += f" {_SIGNS[sign]} {_inside(part)}" + (" and rounded down" if sign == "//" else "")
                if sign == "%":
                    said = f"the remainder of {said}" if part is parts[-1] else f"(the remainder of {said})"
            return said
        case "compare":
            return f"{_inside(parts[0])} is {_COMPARISONS[form.value]} {_inside(parts[1])}"
        case "and" | "or":
            return f" {form.kind} ".join(_test(part) if part.kind == "compare" else _bracketed(part) for part in parts)
        case "not":
            return f"it is not so that {_bracketed(parts[0])}"
        case "each":
            return "the die"
        case "minus":
            return f"minus {_inside(parts[0])}"
        case "call":
            return _call(form)
        case "dice":
            return _dice(form)
        case "group":
            subtotals = f"the subtotals {_listed(parts[: form.value.members])}"
            return ", ".join([subtotals, *_keeping_and_counting(form)])
    return form.place.typed if form.kind != "number" else str(form.value)


def _line(line: Form) -> str:
    """One that is there for what it sets, and not for a result."""
    if line.kind != "bracket" or not changes_something(line):
        return in_words(line)
    return f"({'; '.join(map(_line, line.parts))})"


def _sets_in_branches(choice: Form) -> bool:
    """As in ``if hit then (a = 1; b = 2) else (a = 0)``, where no branch ends in a mere value."""
    branches = [*choice.parts[1::2], choice.parts[-1]]
    return all(branch.kind == "bracket" and changes_something(branch.parts[-1]) for branch in branches)


def _field(form: Form) -> str:
    [owner] = form.parts
    field = form.place.typed.rpartition(".")[2]
    if owner.kind == "field" and owner.parts[0].kind == "name":  # as in weapons.Rifle.cost
        table, _, row = owner.place.typed.partition(".")
        return f"the {field} of {row} in {table}"
    return f"my {field}" if owner.kind == "name" and owner.value == "me" else f"the {field} of {_inside(owner)}"


def _valued(form: Form) -> str:
    is_test = unbracketed(form).kind in TESTS
    return f"1 if {in_words(unbracketed(form))}, else 0" if is_test else in_words(form)


def _test(form: Form) -> str:
    form = unbracketed(form)
    return in_words(form) if form.kind in TESTS else f"{_inside(form)} is true"


def _bracketed(test: Form) -> str:
    return f"({_test(test)})" if unbracketed(test).kind in TESTS else _test(test)


def _inside(form: Form) -> str:
    """Its words among those of another form: in brackets, unless it is plain where they end."""
    form = unbracketed(form)
    said = _valued(form)
    one_plain_die = form.kind == "dice" and unbracketed(form.parts[0]).kind in ("number", "name") and "," not in said
    return (
        said if one_plain_die or " " not in said or form.kind in ("quoted", "minus", "each", "field") else f"({said})"
    )


def _listed(forms: Sequence[Form]) -> str:
    return " and ".join(map(_inside, forms))


def _passing(test: Form) -> str:
    """The test of only, count or explode, with its pool as one die at a time."""
    pool = subject_of(test)
    each_die = replaced(test, mentions_of(pool, test), Form("each", pool.place))
    return f"in {_inside(pool)} where {_test(each_die)}"


def _call(form: Form) -> str:
    name = form.value
    parts = form.parts
    if name in ("only", "count", "explode") and parts and unbracketed(parts[0]).kind in TESTS:
        dice = f"the dice {_passing(unbracketed(parts[0]))}"
        if name == "explode":
            most = f", at most {_inside(parts[1])} more for each first die" if len(parts) > 1 else ""
            return f"{_inside(subject_of(parts[0]))}, exploding {dice} into extra dice{most}"
        if len(parts) > 1:
            return f"how often {_inside(parts[1])} shows on {dice}"
        return dice if name == "only" else f"the number of {dice.removeprefix('the ')}"
    if name in ("min", "max"):
        return f"the {'lowest' if name == 'min' else 'highest'} of {_listed(parts)}"
    if name == "pool":
        return f"one pool of {_listed(parts) or 'no dice'}"
    if name in _CALLS and 0 < len(parts) <= len(_CALLS[name]):
        say = in_words if name in ("floor", "ceil", "round") else _inside
        return _CALLS[name][len(parts) - 1].format(*map(say, parts))
    return f"{form.place.typed.partition('(')[0].strip()}({', '.join(map(_valued, parts))})"


def _number(number: Number, form: Form) -> str:
    if not isinstance(number, Bracketed):
        return str(number)
    said = _inside(form.parts[number.position])
    return f"({said} {number.plus:+})" if number.plus else said


def _dice(form: Form) -> str:
    dice: Dice = form.value
    count = form.parts[0]
    noun = "die" if count.is_one else "dice"
    if dice.sides == "f":
        kind = f"Fate {noun} (-1, 0, +1)"
    elif dice.sides == "{":
        kind = f"{noun} with the faces {', '.join(_faces(faces, form) for faces in dice.faces)}"
    elif isinstance(dice.sides, Bracketed):
        kind = f"{noun} with {_number(dice.sides, form)} sides"
    else:
        kind = f"{dice.faces[0].last}-sided {noun}"
    has_plain_count = unbracketed(count).kind in ("number", "name")
    said = [f"{_inside(count)} {kind}" if has_plain_count else f"as many {kind} as {_inside(count)}"]
    said += _rolling(form) + _keeping_and_counting(form)
    if form.place.text.is_notation and count.value > 1 and not dice.counts:
        said.append("added up")
    return ", ".join(said)


def _faces(faces: FaceRange, form: Form) -> str:
    said = []
    if faces.first != faces.last:
        said.append(f"{_number(faces.first, form)} to {_number(faces.last, form)}")
    elif faces.first != 0 or not form.value.words:
        said.append(_number(faces.first, form))
    if faces.words:
        said.append(f'"{" ".join(faces.words)}"')
    copies = f" ({_number(faces.copies, form)} times)" if faces.copies != 1 else ""
    return (" ".join(said) or "blank") + copies


def condition_in_words(modifier: Modifier, form: Form) -> str:
    """The faces that a modifier of the dice in ``form`` names."""
    if modifier.number is None:
        sides = form.value.sides
        return str(sides) if isinstance(sides, int) else "the highest face"
    return _number(modifier.number, form) + {">=": " or more", "<=": " or less"}.get(modifier.sign, "")


def _rolling(form: Form) -> list[str]:
    """What happens to each die, in the order in which it happens."""
    dice: Dice = form.value
    said = []
    for once, how_often in ((False, "until it is gone"), (True, "once")):
        faces = [condition_in_words(reroll, form) for reroll in dice.of("reroll") if reroll.once == once]
        if faces:
            said.append(f"rerolling {' or '.join(faces)} {how_often}")
    for explosion in dice.of("explode"):
        once_only = "once " if explosion.once else ""
        into = "extra dice" if explosion.adds_dice else "the same die's total"
        less = ", each extra roll counting 1 less" if "p" in explosion.word else ""
        said.append(f"exploding {once_only}on {condition_in_words(explosion, form)} into {into}{less}")
    for clamp in dice.of("clamp"):
        each = "roll" if clamp in clamps_on_each_roll(dice) else "die"
        bound = "at least" if clamp.word == "min" else "at most"
        said.append(f"each {each} counting {bound} {_number(clamp.number, form)}")
    return said


def _keeping_and_counting(form: Form) -> list[str]:
    said = []
    for keep in form.value.of("keep"):
        verb = "dropping" if keep.drops else "keeping"
        end = "highest" if keep.takes_highest else "lowest"
        said.append(f"{verb} the {end} {_number(keep.amount, form)}")
    for condition in form.value.of("count", "failure"):
        verb = "counting" if condition.kind == "count" else "less"
        said.append(f"{verb} those that show {condition_in_words(condition, form)}")
    return said
