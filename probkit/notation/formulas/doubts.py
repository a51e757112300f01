"""Messages for formulas that probably mean something other than they say."""

import re
from collections.abc import Mapping, Sequence

from probkit.base.errors import InputError, hint, listed, shown
from probkit.base.readers import fold
from probkit.notation.formulas.forms import Form
from probkit.notation.formulas.lots import Hole
from probkit.notation.formulas.text import FUNCTIONS, rewrites
from probkit.notation.formulas.values import Definition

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


def pool_compared(test: Form, pool: Form, other: Form, in_die_test: bool) -> str:
    """The warning for several dice on one side of a comparison, if any. Refuses what plain notation does."""
    dice, sign, target = pool.place.typed, test.value, other.place.typed
    on_the_left = pool is test.parts[0]
    if pool.kind == "dice" and on_the_left and other.kind == "number":
        runs = [run for run in pool.value.runs if not isinstance(run.first, Hole) and not isinstance(run.last, Hole)]
        if runs and not any(run.first <= other.value <= run.last for run in runs):
            return ""
        if runs and pool.parts[0].kind == "number" and pool.parts[0].value > 1 and not pool.value.keeps:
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
