"""The grammar, and how its pieces become dice and plain words."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput

from probkit.base import limits
from probkit.base.errors import InputError
from probkit.engine.dice import nodes
from probkit.engine.dice.changes import Absolute, Count, Negate, comparison
from probkit.engine.dice.nodes import Changed, Faces, Product, Sum
from probkit.notation import clashes, modifiers, offers
from probkit.notation.comparisons import check_comparison
from probkit.notation.hints import syntax_error
from probkit.notation.modifiers import CONDITION, Bare, Modified, Modifier, Term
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
FACES: /-?\d+(\.\.-?\d+)?(:\d+)?/
GROUP: "{{"
OPEN: "("
FUNCTION: /(min|max|abs)\(/
SIGN: /[+-]/
COMPARE: /[<>]=?|==?|!=/
KEEP: /[kd][hl]\d*|[kd]\d+/
EXPLODE.2: /(!!p?|!p|!|x)o?{CONDITION}?/
REROLL: /r[or]?{CONDITION}?/
CLAMP: /(min|max)-?\d+/
COUNT: /cs{CONDITION}?(d?f{CONDITION}?)?/
"""
_COMPARISONS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than", "=": "exactly", "!=": "not"}


@functools.cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse(typed: str) -> Term:
    """Read an expression. One that means something else in another dice tool is refused, or read with a warning."""
    try:
        source = read_source(typed)
        term = _read(source)
    except Ambiguity as ambiguity:
        raise offers.refusal(ambiguity, _doubts_of) from None
    offers.warn_of(source.doubts, _doubts_of)
    return term


def is_notation(typed: str) -> bool:
    """Whether the grammar covers the text. It may still be refused for what it means."""
    if re.search(r"(?<![^\W\d])or\b", typed, re.IGNORECASE):  # a keyword, not an explosion's o and a reroll's r
        return False
    try:
        _parser().parse(read_source(typed).text)
    except (InputError, UnexpectedInput):
        return False
    return True


def _doubts_of(typed: str) -> list[Ambiguity]:
    source = read_source(typed)
    _read(source)
    return source.doubts


def _read(source: Source) -> Term:
    spans = re.findall(r"(-?\d+)\.\.(-?\d+)(?=,)|(?<=,)(-?\d+)\.\.(-?\d+)", source.text)
    limits.FACES.check(sum(abs(int(b or d) - int(a or c)) for a, b, c, d in spans), "List fewer faces.")
    copies = re.findall(r"(-?\d+)(?:\.\.(-?\d+))?:(\d+)", source.text)
    limits.FACES.check(sum((abs(int(b or a) - int(a)) + 1) * int(n) for a, b, n in copies), "List fewer faces.")
    sides = [int(size) for size in re.findall(r"[dw](\d+)(?=[!xrm])", source.text)]
    sides += [abs(int(b) - int(a)) for a, b in re.findall(r"\{(-?\d+)\.\.(-?\d+)\}(?=[!xrm])", source.text)]
    if len(sides) > 1:  # their faces are listed while reading, before any cost is known
        limits.VALUES.check(sum(sides), "Reroll or explode fewer or smaller dice.")
    try:
        return _term(source, _parser().parse(source.text))
    except UnexpectedInput as error:
        raise syntax_error(source, error) from None


def _term(source: Source, tree: Tree[Token]) -> Term:
    terms = [_term(source, child) for child in tree.children if isinstance(child, Tree)]
    term = _joined(source, tree, terms)
    return term._replace(dice=tuple(lot for part in terms for lot in part.dice)) if terms else term


def _joined(source: Source, tree: Tree[Token], terms: list[Term]) -> Term:
    tokens = [child for child in tree.children if isinstance(child, Token)]
    first: Any = tree.children[0]
    start = (first.start_pos or 0) if isinstance(first, Token) else terms[0].start
    trailing = [Modifier(token.type, str(token), token.start_pos or 0) for token in tokens[1:] if token.type != "FACES"]
    match tree.data:
        case "number":
            return Term(nodes.constant(int(first)), str(int(first)), start)
        case "bracket":
            return terms[0]._replace(start=start, bare=None)
        case "dice":
            listed = [token for token in tokens if token.type == "FACES"]
            term = _dice(Modified(source, start, trailing), first, listed)
            end = (tokens[-1].end_pos or 0) + len("}" if listed and not trailing else "")
            return term._replace(dice=((source.text[start:end], term.bare),))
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
    check_comparison(source, left, str(token), right)
    sign = "=" if token == "==" else str(token)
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
        _refuse_group_of_one(pool, terms[0])
    each, counting = modifiers.success_count(pool)
    node, keeping = modifiers.pooled(pool, [(term.node, 1) for term in terms], each)
    bare = None if counting else Bare((), modifiers.kept_of(pool, len(terms)) > 1, members=tuple(terms))
    return Term(node, ", ".join([f"the subtotals {_listed(terms)}", *keeping, *counting]), pool.start, True, bare)


def _refuse_group_of_one(pool: Modified, member: Term) -> None:
    why = "a group of one is read as its dice in Roll20, and as one total elsewhere."
    first, inside = pool.modifiers[0], pool.source.text[pool.start + 1 : pool.modifiers[0].start - 1]
    if first.kind == "COUNT" and first.rest and "f" not in first.text:
        test = f"({inside}){'=' * first.rest.isdecimal()}{first.rest}"
        whole = pool.start == 0 and first.end == len(pool.source.text)
        rewrites = {test if whole else f"({test})": "compare the total, as in Foundry"}
        if member.bare and member.bare.several:
            rewrites[inside + first.text] = "count the dice that match"
        raise pool.source.choose(pool.start, first.end, why, rewrites)
    advice = "Leave out the braces." if member.bare else "List what to choose among, as in {d6,d6,d8}kh2."
    raise pool.source.error(pool.start, f"{why} {advice}")


def _dice(pool: Modified, head: str, listed: Sequence[Token]) -> Term:
    number, sides = re.split("[dw]", head)
    count = int(number or 1)
    limits.DICE.check(count, "Roll fewer dice.")
    die, kind = _listed_die(pool.source, listed) if listed else _plain_die(pool, head, sides)
    kept = modifiers.kept_of(pool, count)
    modifiers.check_order(pool, die.faces)
    modifiers.refuse_loose_mark(pool, kept)
    each, counting = modifiers.success_count(pool)
    one, rolling, each = modifiers.single_die(pool, die, each)
    node, keeping = modifiers.pooled(pool, [(one, count)], each)
    clashes.check_modifiers(pool, die, kept)
    several = kept > 1 or any(blast.adds_dice for blast in pool.of("EXPLODE"))
    bare = None if counting else Bare(die.faces, several, loose=count > 1 and not keeping)
    words = [f"{count} {kind.replace('#', 'die' if count == 1 else 'dice')}", *rolling, *keeping, *counting]
    total = ["added up"] if count > 1 and not counting else []
    return Term(node, ", ".join(words + total), pool.start, len(words + total) > 1, bare)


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
        rewrites = {f"{dice}{{1..{size}}}": f"{size} faces", digits: "one d6 for each digit"}
        raise pool.source.choose(pool.start, end, f"d{size} could have {size} faces, or be read as digits.", rewrites)
    return Faces(range(1, size + 1)), f"{size}-sided #"


def _listed_die(source: Source, listed: Sequence[Token]) -> tuple[Faces, str]:
    runs = []
    for token in listed:
        span, _, copies = token.partition(":")
        first, last = int(span.split("..")[0]), int(span.split("..")[-1])
        if copies and int(copies) == 0:
            raise source.error(token.start_pos or 0, "a face needs at least one copy. Leave it out.")
        if first > last:
            raise source.error(token.start_pos or 0, f"this range runs backwards. Write {last}..{first}.")
        limits.FACES.check(last - first + 1, "Use a smaller die.")
        runs += [range(first, last + 1)] * int(copies or 1)
    faces = runs[0] if len(runs) == 1 else tuple(sorted(face for run in runs for face in run))
    said = [re.sub(r":(\d+)", r" (\1 times)", token.replace("..", " to ")) for token in listed]
    return Faces(faces), f"# with the faces {', '.join(said)}"
