"""A formula in plain words, so that its writer can see how it was read."""

import re
from collections.abc import Sequence

from probkit.notation.formulas.forms import TESTS, Form, first_in, replaced, unbracketed
from probkit.notation.formulas.lots import Hole, Keep, Lot, Run, Slot, Test, Written

_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "//": "divided by"}
_COMPARISONS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than", "==": "exactly", "!=": "not"}
_CONDITIONS = {"=": "{}", "==": "{}", "": "{}", ">=": "{} or more", "<=": "{} or less"}
_KEEPS = {
    "kh": "keeping the highest",
    "kl": "keeping the lowest",
    "dh": "dropping the highest",
    "dl": "dropping the lowest",
}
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
            result = _valued(last)
            return "; ".join([*map(in_words, earlier), f"the result is {result}"]) if earlier else result
        case "set":
            once = ", rolled once" if _rolls(parts[0]) else ""
            return f"{form.value} is {_valued(parts[0])}{once}"
        case "define":
            return f"{form.value[0]}({', '.join(form.value[1])}) is {_inside(parts[0])}, anew at each call"
        case "if" | "when":
            say = _inside if form.kind == "if" else in_words
            steps = [f"if {_test(test)}, then {say(then)}" for test, then in zip(parts[::2], parts[1::2], strict=False)]
            return ", otherwise ".join([*steps, *map(say, parts[len(steps) * 2 :])])
        case "sum" | "product":
            said = _inside(parts[0])
            for sign, part in zip(form.value, parts[1:], strict=True):
                said += f" {_SIGNS[sign]} {_inside(part)}" + " and rounded down" * (sign == "//")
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
            return _dice(form.value, parts[0], parts[1:])
        case "group":
            return ", ".join([f"the subtotals {_listed(parts)}", *map(_keep, form.value[0]), *_counted(form.value[1])])
    return form.place.typed if form.kind != "number" else str(form.value)


def _rolls(form: Form) -> bool:
    return form.kind == "dice" or any(map(_rolls, form.parts))


def _valued(form: Form) -> str:
    is_test = unbracketed(form).kind in TESTS
    return f"1 if {in_words(unbracketed(form))}, else 0" if is_test else in_words(form)


def _test(form: Form) -> str:
    form = unbracketed(form)
    return in_words(form) if form.kind in TESTS else f"{_inside(form)} is true"


def _bracketed(test: Form) -> str:
    return f"({_test(test)})" if unbracketed(test).kind in TESTS else _test(test)


def _inside(form: Form) -> str:
    form, said = unbracketed(form), _valued(unbracketed(form))
    plain_dice = (
        form.kind == "dice" and said.endswith(("die", "dice")) and not said.startswith("as many") and "," not in said
    )
    return said if plain_dice or " " not in said or form.kind in ("quoted", "minus", "each") else f"({said})"


def _listed(forms: Sequence[Form]) -> str:
    return " and ".join(map(_inside, forms))


def _passing(test: Form) -> str:
    """The test of only or count, with its pool as one die at a time."""
    pool = first_in(test)
    die = Form("each", pool.place)

    def marked(form: Form) -> Form:
        is_pool = form.kind == pool.kind == "name" and form.value == pool.value
        return die if is_pool else form._replace(parts=tuple(map(marked, form.parts)))

    return f"in {_inside(pool)} where {_test(marked(replaced(test, pool, die)))}"


def _call(form: Form) -> str:
    name, parts = form.value, form.parts
    if name in ("only", "count") and unbracketed(parts[0]).kind in TESTS:
        dice = f"the dice {_passing(unbracketed(parts[0]))}"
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


def _dice(lot: Lot, count: Form, holes: Sequence[Form]) -> str:
    def slot(value: Slot | str) -> str:
        return _inside(holes[value.position]) if isinstance(value, Hole) else str(value)

    def faces(run: Run) -> str:
        numbers = slot(run.first) if run.first == run.last else f"{slot(run.first)} to {slot(run.last)}"
        said = [numbers] * (numbers != "0" or not lot.words) + [f'"{" ".join(run.words)}"'] * bool(run.words)
        return (" ".join(said) or "blank") + (f" ({slot(run.copies)} times)" if run.copies != 1 else "")

    noun, [first, *others] = "die" if count.is_one else "dice", lot.runs
    if not others and first.first == 1 and first.copies == 1 and not first.words:
        kind = f"{first.last}-sided {noun}" if isinstance(first.last, int) else f"{noun} with {slot(first.last)} sides"
    else:
        kind = f"{noun} with the faces {', '.join(map(faces, lot.runs))}"
    keeps = iter(lot.keeps)
    said = [
        _keep(next(keeps)) if written.kind == "KEEP" else _modifier(written, list(map(slot, written.pieces)))
        for written in lot.modifiers
    ]
    lead = (
        f"{_inside(count)} {kind}"
        if unbracketed(count).kind in ("number", "name")
        else f"as many {kind} as {_inside(count)}"
    )
    return ", ".join([lead, *said])


def _keep(keep: Keep) -> str:
    return f"{_KEEPS[keep.word]} {_inside(keep.amount)}"


def _condition(sign: str, target: str) -> str:
    return _CONDITIONS.get(sign, sign + "{}").format(target)


def _counted(tests: Sequence[Test]) -> list[str]:
    conditions = [_condition(test.sign, _inside(test.target)) for test in tests]
    return ["counting those that show " + ", less those that show ".join(conditions)] if tests else []


def _modifier(written: Written, pieces: Sequence[str]) -> str:
    word = pieces[0]
    if written.kind == "REROLL":
        return f"rerolling {_condition(*pieces[1:])} {'once' if word == 'ro' else 'until it is gone'}"
    if written.kind == "CLAMP":
        return f"each counting at {'least' if word == 'min' else 'most'} {pieces[1]}"
    if written.kind == "COUNT":
        conditions = [_condition(*pieces[start : start + 2]) for start in range(1, len(pieces), 3)]
        return "counting those that show " + ", less those that show ".join(conditions)
    mark, sign, face = re.split(r"([<>=]+|(?=\d)|$)", word, maxsplit=1)
    into = "the same die's total" if mark.startswith(("!!", "!p")) else "extra dice"
    less = ", each extra roll counting 1 less" if "p" in mark else ""
    on = _condition(sign, face) if face else "the highest face"
    return f"exploding {'once ' * mark.endswith('o')}on {on} into {into}{less}"
