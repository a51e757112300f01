"""Writing a tree out as text again, and messages that offer other ways to write something."""

from collections.abc import Mapping, Sequence

from probkit.base.errors import InputError
from probkit.notation.text import Place, Text
from probkit.notation.tree import Bracketed, Dice, FaceRange, Form, Modifier, Number

_WIDEST_COLUMN = 40
_LONGEST_REWRITE = 160  # of a longer one, only the part that changes is shown
_CONTEXT = 20  # with so many letters on either side


def made(kind: str, template: str, *parts: Form, value: object = None) -> Form:
    """A form for a rewrite. One that the checks need not look into has the kind "other"."""
    return Form(kind, Place(Text("", "", ()), 0, 0), parts, value, template)


UNWRITTEN_ONE = made("number", "", value=1)  # the count of d6


def bracketed(form: Form) -> Form:
    return made("bracket", "({})", form)


def number(value: int) -> Form:
    return made("number", str(value), value=value)


def compared(left: Form, sign: str, right: Form) -> Form:
    written_sign = "=" if sign == "==" and left.kind == "bracket" else sign
    return made("compare", f"{{}}{written_sign}{{}}", left, right, value=sign)


def written(form: Form) -> str:
    """What no rewrite has touched stays as it was typed; notation only loses its spaces."""
    parts = [written(part) for part in form.parts]
    if form.template:
        return form.template.format(*parts)
    if form.kind == "group":
        members = ",".join(parts[: form.value.members])
        return f"{{{members}}}" + "".join(written_modifier(modifier, parts) for modifier in form.value.modifiers)
    if form.kind == "dice":
        dice: Dice = form.value
        sides = _written_number(dice.sides, parts)
        if dice.sides == "{":
            sides += ",".join(_written_faces(faces, parts) for faces in dice.faces) + "}"
        return parts[0] + dice.letter + sides + "".join(written_modifier(own, parts) for own in dice.modifiers)
    places = [part.stands_for or part.place for part in form.parts]
    return _spliced(form.place, list(zip(places, parts, strict=True)))


def written_modifier(modifier: Modifier, parts: Sequence[str] = ()) -> str:
    return modifier.word + modifier.sign + ("" if modifier.number is None else _written_number(modifier.number, parts))


def _written_number(value: Number | str, parts: Sequence[str]) -> str:
    if not isinstance(value, Bracketed):
        return str(value)
    text = parts[value.position] if parts else "(…)"
    return f"({text}{value.plus:+})" if value.plus else text


def _written_faces(faces: FaceRange, parts: Sequence[str]) -> str:
    text = _written_number(faces.first, parts)
    if faces.last != faces.first:
        text += ".." + _written_number(faces.last, parts)
    if faces.words:
        text += f' "{" ".join(faces.words)}"'
    if faces.copies != 1:
        text += ":" + _written_number(faces.copies, parts)
    return text


def _spliced(whole: Place, edits: Sequence[tuple[Place, str]]) -> str:
    def source(start: int, end: int) -> str:
        return whole.text.plain[start:end] if whole.text.is_notation else Place(whole.text, start, end).typed

    text = ""
    position = whole.start
    for place, replacement in sorted(edits, key=lambda edit: edit[0].start):
        text += source(position, place.start) + replacement
        position = place.end
    return text + source(position, whole.end)


def edited(edits: Mapping[Place, str], within: Place | None = None) -> str:
    """The whole text in which these places lie, or the stretch ``within`` it, with each replaced."""
    text = next(iter(edits)).text
    return _spliced(within or Place(text, 0, len(text.plain)), list(edits.items()))


def with_rewrites(place: Place, why: str, rewrites: Mapping[str, str], refused: bool) -> str:
    """A message that ends in rewrites of the whole text, each with its meaning.

    Where the text is not ``refused``, the first rewrite is the reading that probkit has taken.
    """
    shown = [(_changed_part(place.text.typed, text), meaning) for text, meaning in rewrites.items()]
    if not refused:
        shown[0] = (shown[0][0], f"{shown[0][1]}, as probkit has done")
    width = min(max(len(text) for text, _ in shown), _WIDEST_COLUMN)
    lines = "".join(f"\n    {text:{width}}    {meaning}" for text, meaning in shown)
    heading = "Write instead:" if refused else "To say which you mean, write:"
    return f"{place.message(why)}\n  {heading}{lines}"


def in_place(place: Place, pieces: Mapping[str, str]) -> dict[str, str]:
    """Rewrites of one place, each with its meaning, as rewrites of the whole text."""
    return {edited({place: piece}): meaning for piece, meaning in pieces.items()}


def refusal(place: Place, why: str, rewrites: Mapping[str, str]) -> InputError:
    return InputError(with_rewrites(place, why, rewrites, refused=True))


def as_term(form: Form) -> str:
    """As it was typed, and in brackets unless an operator can follow it as it is."""
    return (
        form.place.typed
        if form.kind in ("number", "name", "call", "bracket", "field", "index")
        else f"({form.place.typed})"
    )


def _changed_part(typed: str, rewritten: str) -> str:
    old_lines = {line.strip() for line in typed.splitlines()}
    new_lines = [line.strip() for line in rewritten.splitlines()]
    text = "\n    ".join([line for line in new_lines if line not in old_lines] or new_lines)
    if len(text) <= _LONGEST_REWRITE or "\n" in text:
        return text
    same_start = _letters_alike(typed, rewritten)
    same_end = _letters_alike(typed[same_start:][::-1], rewritten[same_start:][::-1])
    start = max(same_start - _CONTEXT, 0)
    end = len(rewritten) - same_end + _CONTEXT
    return ("…" if start else "") + " ".join(rewritten[start:end].split()) + ("…" if end < len(rewritten) else "")


def _letters_alike(one: str, other: str) -> int:
    """How many letters they start with in common."""
    shorter = min(len(one), len(other))
    return next((position for position in range(shorter) if one[position] != other[position]), shorter)
