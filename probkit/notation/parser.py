"""The grammar, and how its pieces become dice and plain words."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Absolute, Count, Negate, comparison
from probkit.engine.dice.nodes import Changed, Faces, Product, Sum
from probkit.notation import modifiers
from probkit.notation.modifiers import CONDITION, Modified, Modifier, Term
from probkit.notation.source import Ambiguity, Source, read_source

_GRAMMAR = rf"""
?start: test
?test: sum (COMPARE sum)?
?sum: product (SIGN product)*
?product: signed ("*" signed)*
?signed: SIGN* atom
?atom: NUMBER -> number
     | DICE _modifier* -> dice
     | LISTED FACES ("," FACES)* "}}" _modifier* -> dice
     | GROUP test ("," test)* "}}" _modifier* -> group
     | FUNCTION test ("," test)* ")" -> function
     | OPEN test ")" -> bracket
_modifier: KEEP | EXPLODE | REROLL | CLAMP | COUNT

DICE.2: /\d*[dw](\d+|%|f)/
LISTED.2: /\d*[dw]\{{/
NUMBER: /\d+/
FACES: /-?\d+(\.\.-?\d+)?/
GROUP: "{{"
OPEN: "("
FUNCTION: /(min|max|abs)\(/
SIGN: /[+-]/
COMPARE: /[<>]=?|==?|!=/
KEEP: /[kd][hl]\d*|[kd]\d+/
EXPLODE.2: /(!!|!p|!|x)o?{CONDITION}?/
REROLL: /r[or]?{CONDITION}?/
CLAMP: /(min|max)-?\d+/
COUNT: /cs{CONDITION}?(f{CONDITION}?)?/
"""
_EXPECTED = {
    "DICE": "dice such as 2d6",
    "NUMBER": "a number",
    "FACES": "faces such as 1,1,2 or 0..9",
    "KEEP": "a modifier such as kh1, ! or ro1",
    "STAR": "+, - or *",
    "COMMA": "a comma",
    "RPAR": "a closing )",
    "RBRACE": "a closing }",
}
_HINTS = {
    r"[÷/]": " There is no division; in Python, write d(...) // 2.",
    r"[.,]\d": " Only whole numbers are allowed.",
    r"x[\d(dw]|\(": " Write * to multiply.",
    r"[dw](?![\d%f{])": " A die needs its number of sides, as in d6, and a drop its count, as in dl1.",
    r"k": " A keep is written kh, kl or k3, straight after the dice.",
    r"[dw][\d%f{]": " The number of dice is a plain number, as in 3d6.",
    r"e": " Exploding dice are written d6!.",
    r"[hl]": " To keep the highest or lowest dice write kh1 or kl1, and to drop them dh1 or dl1.",
    r"f": " Failures follow a count of successes, as in cs>=8f1.",
}
_COMPARISONS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than", "=": "exactly", "!=": "not"}


@functools.cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse(typed: str) -> Term:
    try:
        return _read(typed)
    except Ambiguity as doubt:
        offers = _settled(doubt)
        width = max(map(len, offers))
        lines = "".join(f"\n    {text:{width}}    {meaning}" for text, meaning in offers.items())
        raise InputError(f"{doubt.why}\n  Write instead:{lines}") from None


def _settled(doubt: Ambiguity) -> dict[str, str]:
    """The offers, with the first few doubts that remain in them settled too, less those that cannot be rolled."""
    waiting, offers, dead_ends, spare = list(doubt.offers.items()), dict[str, str](), [], 3
    while waiting:
        text, meaning = waiting.pop(0)
        try:
            _read(text)
        except Ambiguity as further:
            if (spare := spare - 1) >= 0:
                waiting[:0] = [(rewrite, f"{meaning}; {more}") for rewrite, more in further.offers.items()]
                continue
        except InputError as error:
            dead_ends.append(f"{doubt.why}\n  Nor can it be written {text}: {error}")
            continue
        offers.setdefault(text, meaning)
    if not offers:
        raise InputError(dead_ends[0]) from None
    return offers


def _read(typed: str) -> Term:
    source = read_source(typed)
    spans = re.findall(r"(-?\d+)\.\.(-?\d+)(?=,)|(?<=,)(-?\d+)\.\.(-?\d+)", source.text)
    limits.FACES.check(sum(abs(int(b or d) - int(a or c)) for a, b, c, d in spans), "List fewer faces.")
    sides = [int(size) for size in re.findall(r"[dw](\d+)(?=[!xrm])", source.text)]
    sides += [abs(int(b) - int(a)) for a, b in re.findall(r"\{(-?\d+)\.\.(-?\d+)\}(?=[!xrm])", source.text)]
    if len(sides) > 1:  # their faces are listed while reading, before any cost is known
        limits.VALUES.check(sum(sides), "Reroll or explode fewer or smaller dice.")
    try:
        return _term(source, _parser().parse(source.text))
    except UnexpectedInput as error:
        raise _syntax_error(source, error) from None


def _syntax_error(source: Source, error: UnexpectedInput) -> InputError:
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    position = len(source.text) if at_end else error.pos_in_stream or 0
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    expected = [words for name, words in _EXPECTED.items() if name in accepted] or ["the end"]
    hint = next((hint for pattern, hint in _HINTS.items() if re.match(pattern, source.text[position:])), "")
    found = "the expression ends too soon" if at_end else f"cannot read {shown(source.text[position])} here"
    return source.error(position, f"{found}. Expected {', or '.join(expected)}.{hint}")


def _term(source: Source, tree: Tree[Token]) -> Term:
    tokens = [child for child in tree.children if isinstance(child, Token)]
    terms = [_term(source, child) for child in tree.children if isinstance(child, Tree)]
    first: Any = tree.children[0]
    start = (first.start_pos or 0) if isinstance(first, Token) else terms[0].start
    trailing = [Modifier(token.type, str(token), token.start_pos or 0) for token in tokens[1:] if token.type != "FACES"]
    match tree.data:
        case "number":
            return Term(nodes.constant(int(first)), str(int(first)), start)
        case "bracket":
            return terms[0]._replace(start=start, loose_faces=())
        case "dice":
            return _dice(Modified(source, start, trailing), first, [token for token in tokens if token.type == "FACES"])
        case "group":
            return _group(Modified(source, start, trailing), terms)
        case "function":
            return _function(source, first[:3], start, terms)
        case "signed":
            if tokens.count(Token("SIGN", "-")) % 2 == 0:
                return terms[0]._replace(start=start)
            return Term(Changed(terms[0].node, Negate()), f"minus {_inside(terms[0])}", start)
        case "product":
            return Term(Product(tuple(term.node for term in terms)), " times ".join(map(_inside, terms)), start, True)
        case "sum":
            signed = list(zip(tokens, terms[1:], strict=True))
            rest = [term.node if sign == "+" else Changed(term.node, Negate()) for sign, term in signed]
            words = "".join(f" {'plus' if sign == '+' else 'minus'} {_inside(term)}" for sign, term in signed)
            return Term(Sum((terms[0].node, *rest)), _inside(terms[0]) + words, start, True)
    return _test(source, terms[0], tokens[0], terms[1])


def _inside(term: Term) -> str:
    return f"({term.words})" if term.compound else term.words


def _test(source: Source, left: Term, token: Token, right: Term) -> Term:
    sign, at = "=" if token == "==" else str(token), token.start_pos or 0
    if (target := re.match(r"-?\d+(?![\d*+dw-])", source.text[right.start :])) and int(target[0]) in left.loose_faces:
        dice, face = source.text[left.start : at], int(target[0])
        offers = {f"({dice}){token}{face}": "compare the total"}
        for value in {">": (face + 1, face), "<": (face - 1, face)}.get(sign, (face,)):
            offers[f"{dice}cs{sign.rstrip('=')}={value}"] = "count the dice that match"
        why = "this could compare the total, or count the dice that match."
        raise source.choose(left.start, right.start + len(target[0]), why, offers)
    gap = Sum((left.node, Changed(right.node, Negate())))
    words = f"1 if {_inside(left)} is {_COMPARISONS[sign]} {_inside(right)}, else 0"
    return Term(Changed(gap, Count(comparison(sign, 0))), words, left.start, True)


def _function(source: Source, name: str, start: int, terms: list[Term]) -> Term:
    if name == "abs":
        if len(terms) > 1:
            raise source.error(terms[1].start, "abs takes one value, as in abs(d10-d10).")
        return Term(Changed(terms[0].node, Absolute()), f"the absolute value of {_inside(terms[0])}", start, True)
    if len(terms) == 1:
        raise source.error(start, f"{name} takes two or more values. For one die of a pool, write 2d6kh1 or 2d6kl1.")
    node = nodes.kept([(term.node, 1) for term in terms], 0 if name == "max" else len(terms) - 1, 1)
    return Term(node, f"the {'highest' if name == 'max' else 'lowest'} of {_listed(terms)}", start, True)


def _listed(terms: list[Term]) -> str:
    return " and ".join(map(_inside, terms))


def _group(pool: Modified, terms: list[Term]) -> Term:
    modifiers.check_order(pool, ())
    for stray in pool.of("EXPLODE", "REROLL", "CLAMP"):
        raise pool.source.error(
            stray.start, f"{stray.text} belongs to dice. Put it inside the braces, as in {{d8!,d6!}}."
        )
    if len(terms) == 1 and pool.modifiers:
        message = "a group of one is read as its dice in Roll20, and as one total elsewhere. Leave out the braces."
        raise pool.source.error(pool.start, message)
    each, counting = modifiers.success_count(pool)
    node, keeping = modifiers.pooled(pool, [(term.node, 1) for term in terms], each)
    return Term(node, ", ".join([f"the subtotals {_listed(terms)}", *keeping, *counting]), pool.start, True)


def _dice(pool: Modified, head: str, listed: Sequence[Token]) -> Term:
    number, sides = re.split("[dw]", head)
    count = int(number or 1)
    limits.DICE.check(count, "Roll fewer dice.")
    die, kind = _listed_die(pool.source, listed) if listed else _plain_die(pool, head, sides)
    modifiers.check_order(pool, die.faces)
    each, counting = modifiers.success_count(pool)
    one, rolling, each = modifiers.single_die(pool, die, each)
    node, keeping = modifiers.pooled(pool, [(one, count)], each)
    loose = count > 1 and not keeping and not counting
    words = [f"{count} {kind.replace('#', 'die' if count == 1 else 'dice')}", *rolling, *keeping, *counting]
    total = ["added up"] if count > 1 and not counting else []
    return Term(node, ", ".join(words + total), pool.start, len(words + total) > 1, die.faces if loose else ())


def _plain_die(pool: Modified, head: str, sides: str) -> tuple[Faces, str]:
    if sides == "f":
        return Faces(range(-1, 2)), "Fate # (-1, 0, +1)"
    size, end = 100 if sides == "%" else int(sides), pool.start + len(head)
    limits.FACES.check(size, "Use a smaller die.")
    if size == 0:
        raise pool.source.error(end - 1, "a die needs at least one side, as in d6.")
    if size in (66, 666):
        dice = head[: -len(sides)]
        hundreds = [0] if size == 66 else range(100, 700, 100)
        rows = ",".join(f"{base + tens + 1}..{base + tens + 6}" for base in hundreds for tens in range(10, 70, 10))
        digits = "d6*10+d6" if size == 66 else "d6*100+d6*10+d6"
        if int(dice[:-1] or 1) != 1 or pool.modifiers:
            digits = f"{dice}{{{rows}}}"
        elif head != pool.source.text:
            digits = f"({digits})"
        offers = {f"{dice}{{1..{size}}}": f"{size} faces", digits: "one d6 for each digit"}
        raise pool.source.choose(pool.start, end, f"d{size} could have {size} faces, or be read as digits.", offers)
    return Faces(range(1, size + 1)), f"{size}-sided #"


def _listed_die(source: Source, listed: Sequence[Token]) -> tuple[Faces, str]:
    runs = []
    for token in listed:
        first, last = int(token.split("..")[0]), int(token.split("..")[-1])
        if first > last:
            raise source.error(token.start_pos or 0, f"this range runs backwards. Write {last}..{first}.")
        limits.FACES.check(last - first + 1, "Use a smaller die.")
        runs.append(range(first, last + 1))
    faces = runs[0] if len(runs) == 1 else tuple(sorted(face for run in runs for face in run))
    return Faces(faces), f"# with the faces {', '.join(token.replace('..', ' to ') for token in listed)}"
