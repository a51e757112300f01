"""Random dice expressions, each with its answer by listing every roll. Nothing here uses probkit."""

import functools
import itertools
import math
import operator
import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import icepool

LEFT = 1e-13  # an endless explosion is dropped below this, so a listing that holds one sums to a little less than 1
DEPTH = 24
SIGNS = {">=": operator.ge, "<=": operator.le, "=": operator.eq, ">": operator.gt, "<": operator.lt, "!=": operator.ne}
DICE = {
    "d2": [1, 2],
    "d3": [1, 2, 3],
    "d4": [1, 2, 3, 4],
    "w4": [1, 2, 3, 4],
    "d6": [1, 2, 3, 4, 5, 6],
    "df": [-1, 0, 1],
    "d{0..3}": [0, 1, 2, 3],
    "d{5,1,2,1}": [1, 1, 2, 5],
    "d{-3..-1,4}": [-3, -2, -1, 4],
    "d{-4..-1}": [-4, -3, -2, -1],
}


class Case(NamedTuple):
    text: str
    odds: dict  # Fractions, or floats where dice explode without end
    peer: object  # a function that makes the icepool die, or None


def crossed(rule, *parts):
    odds = defaultdict(int)
    for fall in itertools.product(*(part.items() for part in parts)):
        if (chance := math.prod(chance for _, chance in fall)) > 1e-17 or isinstance(chance, Fraction):
            odds[rule(*(value for value, _ in fall))] += chance
    return dict(odds)


def condition(rng, faces):
    sign, target = rng.choice([">=", "<=", "=", ""]), rng.choice(faces)
    return f"{sign or '=' * (target < 0)}{target}", lambda value: SIGNS[sign or "="](value, target)


def rerolled(odds, again, once):
    if once:
        return crossed(lambda first, second: second if again(first) else first, odds, odds)
    stays = {value: chance for value, chance in odds.items() if not again(value)}
    return {value: chance / sum(stays.values()) for value, chance in stays.items()}


def exploded(odds, again, once, penalty, score):
    done, rolling = defaultdict(int), {0: 1 if once else 1.0}
    for extra in itertools.count():
        later = defaultdict(int)
        for (total, so_far), (face, chance) in itertools.product(rolling.items(), odds.items()):
            goes_on = again(face) and not (once and extra)
            (later if goes_on else done)[total + score(face) - penalty * bool(extra)] += so_far * chance
        if sum((rolling := later).values()) < LEFT:
            break
    return dict(done)


def counting(rng, faces):
    hit_text, hit = condition(rng, faces)
    miss_text, miss = condition(rng, faces) if rng.random() < 0.4 else ("", lambda _: False)
    return f"cs{hit_text}{miss_text and 'f'}{miss_text}", lambda value: int(hit(value)) - int(miss(value))


def keeping(rng, count):
    """Up to two keeps or drops, and the positions that stay, counted from the lowest die."""
    text, places = "", list(range(count))
    for _ in range(rng.choice([1, 1, 2])):
        word = rng.choice(["kh", "k", "kl", "dl", "d", "dh"])
        if (most := len(places) - word.startswith("d")) < 1:
            break
        n = rng.randint(1, most)
        text += word + ("" if n == 1 and len(word) == 2 and rng.random() < 0.5 else str(n))
        if word in ("kh", "k", "kl"):
            places = places[:n] if word == "kl" else places[-n:]
        else:
            places = places[:-n] if word == "dh" else places[n:]
    return text, places


def pooled(text, parts, places, score):
    def rule(*values):
        return sum(score(sorted(values)[place]) for place in places)

    def peer():
        pool = icepool.Pool([part.peer() for part in parts])[places[0] : places[-1] + 1]
        return pool.expand().map(lambda kept: sum(map(score, kept)), star=False)

    return Case(text, crossed(rule, *(part.odds for part in parts)), all(part.peer for part in parts) and peer)


def same(value):
    return value


def dice(rng, endless):
    name = rng.choice(list(DICE))
    faces, count = DICE[name], rng.choice([1, 1, 2, 2, 3, 4])
    odds = {face: Fraction(faces.count(face), len(faces)) for face in faces}
    text, steps, clamp, clamp_text, expressible = "", [], same, "", True
    if rng.random() < 0.3:
        (on, redo), once = condition(rng, faces), rng.random() < 0.5
        if once or not all(map(redo, faces)):
            text, odds = ("ro" if once else "rr") + on, rerolled(odds, redo, once)
            steps.append(lambda die: die.reroll([*filter(redo, faces)], depth=1 if once else "inf"))
            expressible = not all(map(redo, faces))
    if rng.random() < 0.25:
        word, bound = rng.choice(["min", "max"]), rng.choice(faces)
        clamp, clamp_text = functools.partial(max if word == "min" else min, bound), f"{word}{bound}"
    count_text, score = counting(rng, faces) if rng.random() < 0.3 else ("", same)
    may_keep = True
    if rng.random() < 0.45:
        word = rng.choice(["!", "x", "!!", "!p"] * endless + ["xo", "!o", "!!o", "!po"])
        on, again = condition(rng, faces) if rng.random() < 0.4 else ("", lambda face: face == faces[-1])
        on = "=" + on if word == "x" and on.isdecimal() else on
        word = "x" if word == "!" and on.startswith("=") else word
        single = word.endswith("o")
        if single or sum(chance for face, chance in odds.items() if again(face)) <= Fraction(1, 3):
            count, may_keep = min(count, 2 + single), word.startswith(("!!", "!p"))
            late_clamp, late_score, odds_before = clamp, score, odds
            each = same if may_keep else lambda face: late_score(late_clamp(face))
            text, odds = text + word + on, exploded(odds, again, single, "p" in word, each)
            expressible &= "p" not in word and (may_keep or not (clamp_text or count_text))
            expressible &= not all(map(again, odds_before))
            steps.append(lambda die: die.explode([*filter(again, faces)], depth=1 if single else DEPTH))
            clamp, score = (clamp, score) if may_keep else (same, same)
    keep_text, places = keeping(rng, count) if may_keep and rng.random() < 0.5 else ("", list(range(count)))

    def peer():
        return functools.reduce(lambda die, step: step(die), steps, icepool.Die(faces)).map(clamp, star=False)

    one = Case("", crossed(clamp, odds), expressible and peer)
    head = f"{count if count > 1 or rng.random() < 0.3 else ''}{name}"
    return pooled(head + text + clamp_text + keep_text + count_text, [one] * count, places, score)


def joined(text, rule, *parts):
    def peer():
        return icepool.map(rule, *(part.peer() for part in parts), star=False)

    return Case(text, crossed(rule, *(part.odds for part in parts)), all(part.peer for part in parts) and peer)


def expression(rng, depth=2, endless=True):
    """A case that can stand as an operand of any operator."""
    kind = rng.choice(["dice", "dice", "number", "+", "-", "*", "chain", "minus", "abs", "extreme", "group", "test"])
    if kind == "number":
        number = rng.randint(0, 9)
        return Case(str(number), {number: Fraction(1)}, lambda: icepool.Die([number]))
    if kind == "dice" or not depth:
        return dice(rng, endless)
    count = {"minus": 1, "abs": 1, "chain": 3, "group": rng.randint(2, 3), "extreme": rng.randint(2, 3)}.get(kind, 2)
    parts = [expression(rng, depth - 1, endless) for _ in range(count)]
    if math.prod(len(part.odds) for part in parts) > 3000:
        return parts[0]
    texts = [part.text for part in parts]
    if kind in "+-*":
        rule = {"+": operator.add, "-": operator.sub, "*": operator.mul}[kind]
        return joined(f"({texts[0]} {kind} {texts[1]})", rule, *parts)
    if kind == "chain":
        if rng.random() < 0.5:
            return joined("({}-{}-{})".format(*texts), lambda a, b, c: a - b - c, *parts)
        return joined("({}+{}*{})".format(*texts), lambda a, b, c: a + b * c, *parts)
    if kind == "minus":
        return joined(f"(-{texts[0]})", operator.neg, *parts)
    if kind == "abs":
        return joined(f"abs({texts[0]})", abs, *parts)
    if kind == "extreme":
        rule = rng.choice([min, max])
        return joined(f"{rule.__name__}({', '.join(texts)})", rule, *parts)
    if kind == "test":
        sign = rng.choice(list(SIGNS))
        return joined(f"(({texts[0]}){sign}{texts[1]})", lambda a, b: int(SIGNS[sign](a, b)), *parts)
    keep_text, places = keeping(rng, count) if rng.random() < 0.8 else ("", list(range(count)))
    count_text, score = counting(rng, range(8)) if rng.random() < 0.3 else ("", same)
    return pooled(f"{{{','.join(texts)}}}{keep_text}{count_text}", parts, places, score)


PIECES = re.findall(
    "[^ ]+",
    "d6 2d6 4d4 3W8 d% dF d20 d{1,2} d{0..3} d1 d2 d66 0 1 2 3 6 10 + - * ( ) { } , .. kh kl k dl dh d ! !! !p x xo "
    "r ro rr min max min( max( abs( cs f >= <= > < = != . / % w ² ٣ × − é \0 \n 99999999999 100",
)


def noise(rng):
    """Text that is mostly wrong: loose pieces, or a good expression with a slip in it."""
    if rng.random() < 0.6:
        return rng.choice(PIECES[:12]) + "".join(rng.choices([*PIECES, " "], k=rng.randint(0, 5)))
    text = dice(rng, endless=False).text
    at = rng.randrange(len(text) + 1)
    return text[:at] + rng.choice(["", *PIECES]) + text[at + rng.randint(0, 2) :]
