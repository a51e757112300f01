"""Messages for formulas that probably mean something other than they say."""

import re
from collections.abc import Mapping, Sequence

from probkit.base.errors import InputError, hint, listed, shown
from probkit.base.readers import fold
from probkit.notation.formulas.forms import Form, unbracketed
from probkit.notation.formulas.lots import Hole
from probkit.notation.formulas.text import FUNCTIONS, rewrites
from probkit.notation.formulas.values import Definition, Translating, Value

_OTHER_NAMES = {"sum": "total", "len": "count", "size": "count", "best": "highest", "worst": "lowest", "filter": "only"}


def unknown_name(form: Form, known: Sequence[str], definitions: Mapping[str, Definition], in_definition: bool) -> str:
    name = form.place.typed
    if form.value in definitions or form.value in FUNCTIONS:
        arguments = listed(definitions[form.value].arguments) if form.value in definitions else "…"
        return f"{shown(name)} is called with brackets, as in {name}({arguments})."
    keys = set(map(fold, known))
    advice = hint(name, known)
    if (dice := re.fullmatch(r"(.+?)([dw]\d+)", form.value)) and dice[1] in keys:
        advice = f"For that many dice, write ({dice[1]}){dice[2]}. "
    elif form.value[0] in "dw" and form.value[1:] in keys:
        advice = f"For a die with that many sides, write d({form.value[1:]}). "
    if in_definition:
        advice += "A definition sees its arguments, rules and inputs, and not the names of its caller. "
    offer = f"Known here: {listed(dict.fromkeys(known))}." if known else f"Set it first, as in {name} = d6."
    return f"unknown name {shown(name)}. {advice}{offer}"


def unknown_function(form: Form, known: Sequence[str]) -> str:
    name = form.place.typed.partition("(")[0].strip()
    advice = hint(_OTHER_NAMES.get(form.value, name), known) or "To multiply, write *. "
    return f"unknown function {shown(name)}. {advice}Choose from: {listed(known, 40)}."


def bare_division(form: Form) -> InputError:
    position = form.value.index("/")
    top, bottom = form.place.to(form.parts[position].place), form.parts[position + 1].place
    both = top.to(bottom).typed
    offers = {
        f"floor({both})": "round down",
        f"ceil({both})": "round up",
        f"round({both})": "to the nearest, with halves up",
        f"{top.typed} // {bottom.typed}": "round down",
    }
    slash = top._replace(start=top.text.plain.index("/", top.end))
    return slash.error("results are whole numbers, so say how this division rounds." + rewrites(offers))


def refuse_explosion_as_test(form: Form) -> None:
    blast = form.value.explosion if form.kind == "dice" and not form.value.counts else None
    if blast and blast.rest[:1] in ("<", ">", "="):
        dice = form.place.typed.replace(" ", "").replace(blast.rest, "", 1)
        offers = {f"({dice}) {blast.rest}": "compare the total"}
        raise form.place.error(f"{blast.rest} here says when the dice explode, and tests nothing." + rewrites(offers))


def ends_in_a_slip_for_a_test(lines: Sequence[Form]) -> bool:
    """As ``a = d6; a = 6`` does."""
    *earlier, last = lines
    names = {fold(line.value) for line in earlier if line.kind == "set"}
    return last.kind == "set" and fold(last.value) in names and last.parts[0].kind in ("name", "number")


def refuse_idle_lines(lines: Sequence[Form]) -> None:
    """Among lines that give no result, one that sets no name is lost. A bare name does no harm."""
    for line in lines:
        if line.kind == "compare" and line.value == "==" and line.parts[0].kind == "name":
            name, value = (part.place.typed for part in line.parts)
            raise line.place.error(f"== compares, so this line sets no name. Write {name} = {value}.")
        if line.kind not in ("set", "when", "define", "name"):
            raise line.place.error(
                f"this line sets no name, so nothing can read it. Give it one, as in result = {line.place.typed}."
            )


def warn_of_fresh_decks(translator: Translating, lines: Sequence[Form]) -> None:
    """Two hands that are dealt alike are mostly meant to come from one deck."""
    hands: dict[str, str] = {}
    for line in (line for line in lines if line.kind == "set"):
        call = line.parts[0]
        if call.kind == "call" and call.value == "draw" and len(call.parts) == 2:
            cards, deck = (part.place.typed for part in call.parts)
            if deck in hands:
                translator.warn(
                    call.place,
                    f"this draws from a full deck again. Write draw({cards}, {deck}, {hands[deck]}) if those cards are "
                    f"still out, or draw({cards}, {deck}, pool()) if none are.",
                )
            hands.setdefault(deck, line.value)


def warn_of_one_roll_twice(translator: Translating, forms: Sequence[Form], values: Sequence[Value]) -> None:
    """``max(die, die)`` looks like two dice, if the rule or input ``die`` is dice."""
    seen = set()
    for form, value in zip(forms, values, strict=True):
        if value.rule and form.kind == "name":
            if form.value in seen:
                translator.warn(form.place, rolled_once(form))
            seen.add(form.value)


def rolled_once(form: Form) -> str:
    return (
        f"{form.place.typed} holds one roll, so it is the same each time. For dice that are rolled anew, write them "
        "out, as in d(sides), or call a definition."
    )


def refuse_die_as_sides(form: Form, value: Value) -> None:
    """``d(die)``, where the rule or input is "d8", would roll a d8 to find the number of sides."""
    if unbracketed(form).kind == "name" and (die := re.fullmatch(r"1?[dw](\d+)", fold(value.rule))):
        name = unbracketed(form).place.typed
        raise form.place.error(
            f"{name} is the die {value.rule}, and a number of sides belongs here. Give {name} as {die[1]}; an input "
            f"may have labels, as in {{ d{die[1]} = {die[1]} }}. To roll for the sides, write d(total({name}))."
        )


def pool_compared(test: Form, pool: Form, number: int | None, in_die_test: bool) -> str:
    """The warning for several dice on one side of a comparison, if any. Refuses what plain notation does.

    ``number`` is the right side, where no roll decides it.
    """
    on_the_left = pool is test.parts[0]
    other = test.parts[1] if on_the_left else test.parts[0]
    dice, sign, target = pool.place.typed, test.value, other.place.typed
    if pool.kind == "dice" and on_the_left and number is not None:
        runs = [run for run in pool.value.runs if not isinstance(run.first, Hole) and not isinstance(run.last, Hole)]
        if runs and not any(run.first <= number <= run.last for run in runs):
            return ""
        plain = pool.parts[0].kind == other.kind == "number" and not pool.value.keeps
        if runs and plain and pool.parts[0].value > 1:
            offers = {f"({dice}) {sign} {target}": "compare the total", f"count({test.place.typed})": "count the dice"}
            raise pool.place.error("this could compare the total, or count the dice that match." + rewrites(offers))
    elif pool.kind not in ("name", "call") or (pool.kind == "call" and pool.value not in ("pool", "only", "draw")):
        return ""
    if in_die_test or not on_the_left:
        return f"this compares the total of {dice}. To say so, write total({dice})."
    return (
        f"this compares the total of {dice}. To say so, write total({dice}) {sign} {target}; "
        f"to count the dice that match, count({dice} {sign} {target})."
    )
