"""What to say about a name or function that a formula does not know, and what may have been meant."""

import re
from typing import TYPE_CHECKING

from probkit.base.data import DataRow, DataTable
from probkit.base.errors import hint, listed, shown
from probkit.base.readers import fold
from probkit.notation.cursor import hint_for
from probkit.notation.formulas.values import Names
from probkit.notation.tree import Form

if TYPE_CHECKING:
    from probkit.notation.formulas.translate import Translator

_ENDINGS = ("end", "endif", "endfor", "done")
_OTHER_NAMES = {"sum": "total", "len": "count", "size": "count", "best": "highest", "worst": "lowest", "filter": "only"}


def unknown_name(translator: "Translator", form: Form, names: Names) -> str:
    key = form.value
    name = form.place.typed
    if key in translator.gone and not translator.open_calls and not translator.is_in_field:
        return (
            f"{shown(name)} was made in a loop or in brackets, and stays inside. To keep it, set it on a line "
            f"before, as in {name} = 0."
        )
    if key in _ENDINGS:
        return f"{shown(name)} is not needed. Several lines go in brackets, as in do (…) or then (…)."
    if key in translator.scope.hints and not translator.open_calls:
        return f"unknown name {shown(name)}. {translator.scope.hints[key]}"
    if key in names.definitions or key in translator.language.functions:
        arguments = listed(names.definitions[key].arguments) if key in names.definitions else "…"
        return f"{shown(name)} is called with brackets, as in {name}({arguments})."
    known = [
        translator.spelled.get(own, own)
        for own in (*names.own, *names.outer, *map(fold, translator.scope.given))
        if "." not in own
    ]
    known += translator.scope.choices
    keys = set(map(fold, known))
    advice = hint(name, known)
    dice = re.fullmatch(r"(.+?)([dw]\d+)", key)
    die = re.fullmatch(r"[dw]\d+(\D.*)|([dw])", key)
    notation = die and hint_for(die[1] or die[2])
    table = next((own for own in translator.tables.values() if own.has_row(key) or own.column(key)), None)
    if dice and dice[1] in keys:
        advice = f"For that many dice, write ({dice[1]}){dice[2]}. "
    elif key[0] in "dw" and key[1:] in keys:
        advice = f"For a die with that many sides, write d({key[1:]}). "
    elif notation:
        return f"unknown name {shown(name)}. {notation}"
    elif translator.is_in_field:
        return f"unknown name {shown(name)}. {advice}".strip()
    elif table:
        row = next(
            (own for own, value in translator.scope.given.items() if _is_row_of(value, table)), table.name + "[…]"
        )
        advice += (
            f"For the row, write {table.name}.{name}. "
            if table.has_row(key)
            else f"For the field, write {row}.{name}. "
        )
    elif any(key in map(fold, own.words(field)) for own in translator.tables.values() for field in own.field_names()):
        advice += f'A word goes in quotes: "{name}". '
    if translator.open_calls:
        advice += "A definition sees its arguments, rules and inputs, and not the names of its caller. "
    offer = f"Known here: {listed(dict.fromkeys(known))}." if known else f"Set it first, as in {name} = d6."
    return f"unknown name {shown(name)}. {advice}{offer}"


def unknown_function(translator: "Translator", form: Form, names: Names) -> str:
    name = form.place.typed.partition("(")[0].strip()
    if form.value in names.visible and not form.parts:
        return f"{shown(name)} holds one roll. To roll anew at each call, define it with brackets: {name}() = …."
    known = [*(definition.name for definition in names.definitions.values()), *translator.language.functions]
    advice = hint(_OTHER_NAMES.get(form.value, name), known) or "To multiply, write *. "
    return f"unknown function {shown(name)}. {advice}Choose from: {listed(known, 40)}."


def _is_row_of(given: object, table: DataTable) -> bool:
    return isinstance(given, DataRow) and given.table == table.name
