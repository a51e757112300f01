"""Random formulas, each with a function that plays it out die by die. Nothing here comes from probkit.

A piece is its text and a function of (names, pick). ``pick(n)`` is a fair choice among n. A number is an int, and a
pool is a list of (number, words).
"""

import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

COMPARE = {
    "==": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}
DECK = [(1, ("red",)), (1, ()), (2, ("red",)), (2, ("red",)), (3, ()), (5, ("red", "red"))]
DECK_TEXT = 'd{1 "red", 1, 2 "red":2, 3, 5 "red red"}'
SYMBOLS = [(0, ()), (0, ("red",)), (1, ("blue", "red"))]
SYMBOLS_TEXT = 'd{"", "red", 1 "red blue"}'


class Impossible(Exception):
    """The formula asks for what cannot be done."""


class TooMany(Exception):
    pass


class Piece(NamedTuple):
    text: str
    play: object
    words: bool = False  # a pool whose words can be counted
    lost: bool = False  # a pool whose words cannot


def odds(play, most_rolls):
    """Play every sequence of choices once."""
    found, path = Counter(), []
    for _ in range(most_rolls):
        made = []

        def pick(options, made=made, path=path):
            made.append([path[len(made)][0] if len(made) < len(path) else 0, options])
            return made[-1][0]

        result = total(play({}, pick))
        found[result] += Fraction(1, math.prod(options for _, options in made))
        while made and made[-1][0] == made[-1][1] - 1:
            made.pop()
        if not made:
            return dict(found)
        made[-1][0] += 1
        path = made
    raise TooMany


def total(value):
    return sum(number for number, _ in value) if isinstance(value, list) else int(value)


def dice(value):
    return value if isinstance(value, list) else [(int(value), ())]


def faces(value):
    return sorted((number for number, _ in dice(value)), reverse=True)


def plain(numbers):
    return [(number, ()) for number in numbers]


def amount(value):
    if total(value) < 0:
        raise Impossible
    return total(value)


def divided(a, b):
    if b == 0:
        raise Impossible
    return Fraction(a, b)


def straight(pool):
    shown = set(faces(pool))
    return max((next(n for n in range(99) if face + n not in shown) for face in shown), default=0)


def set_face(pool):
    return max(((times, face) for face, times in Counter(faces(pool)).items()), default=(0, 0))[1]


ARITHMETIC = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} // {})": lambda a, b: math.floor(divided(a, b)),
    "floor({} / {})": lambda a, b: math.floor(divided(a, b)),
    "ceil({} / {})": lambda a, b: math.ceil(divided(a, b)),
    "round({} / {})": lambda a, b: math.floor(divided(a, b) + Fraction(1, 2)),
    "min({}, {})": min,
    "max({}, {})": max,
    "abs(-{} + {})": lambda a, b: abs(b - a),
    "{{{}, {}}}kl1": min,
    "({{{}, {}, 2}}kh2cs>=2f<=0)": lambda a, b: sum((x >= 2) - (x <= 0) for x in sorted([a, b, 2])[1:]),
}
READERS = {
    "total({})": total,
    "count({})": lambda pool: len(dice(pool)),
    "largest_set({})": lambda pool: max(Counter(faces(pool)).values(), default=0),
    "set_face({})": set_face,
    "straight({})": straight,
    "sets({}, 1)": lambda pool: len(set(faces(pool))),
    "sets({}, 2)": lambda pool: sum(times >= 2 for times in Counter(faces(pool)).values()),
}


class Writer:
    def __init__(self, rng):
        self.rng, self.made = rng, 0
        self.numbers, self.pools, self.hands, self.definitions = [], [], [], []

    def fresh(self, stem):
        self.made += 1
        return f"{stem}{self.made}"

    def formula(self):
        lines = [self.definition() for _ in range(self.rng.random() < 0.3)]
        return self.lines(self.rng.randint(0, 4), 2, lines, top=True)

    def definition(self):
        self.numbers, self.pools = [Piece("n", lambda names, _: names["n"])], [Piece("q", lambda names, _: names["q"])]
        body, name = self.number(2), self.fresh("rule")
        self.numbers, self.pools = [], []
        self.definitions.append((name, body))
        return Piece(f"{name}(n, q) = {body.text}", lambda *_: None)

    def lines(self, count, depth, lines=(), top=False):
        before = self.numbers[:], self.pools[:], self.hands[:]
        lines = [*lines, *(self.line(depth, top) for _ in range(count)), self.number(depth + top)]
        self.numbers, self.pools, self.hands = before

        def play(names, pick):
            names = dict(names)
            return [line.play(names, pick) for line in lines][-1]

        return Piece(self.rng.choice(["; ", "\n", " # so\n"]).join(line.text for line in lines), play)

    def line(self, depth, top):
        kind = self.rng.choice(["number", "pool", "pool", "hand", "change"])
        if kind == "change" and top and self.numbers:
            name, test, value = self.rng.choice(self.numbers).text, self.test(1), self.number(depth)

            def change(names, pick):
                if test.play(names, pick):
                    names[name] = value.play(names, pick)

            return Piece(f"if {test.text} then {name} = {value.text}", change)
        value = self.draw() if kind == "hand" else self.pool(depth - 1) if kind == "pool" else self.number(depth)
        name = self.fresh("v")
        read = value._replace(text=name, play=lambda names, _: names[name])
        (self.pools if kind in ("pool", "hand") else self.numbers).append(read)
        if kind == "hand":
            self.hands.append(read)
        return Piece(f"{name} = {value.text}", lambda names, pick: names.update({name: value.play(names, pick)}))

    def joined(self, template, work, *parts, **marks):
        text = template.format(*(part.text for part in parts))
        return Piece(text, lambda names, pick: work(*[part.play(names, pick) for part in parts]), **marks)

    def small(self, depth):
        """A number of dice, which now and then can be fewer than none."""
        if depth <= 0 or self.rng.random() < 0.5:
            value = self.rng.randint(0, 3)
            return Piece(str(value), lambda *_: value)
        least = self.rng.choice([0] * 9 + [-1])
        return self.joined(
            f"max(min({{}}, 3), {least})", lambda a: max(min(total(a), 3), least), self.number(depth - 1)
        )

    def number(self, depth):
        rng = self.rng
        kind = rng.choice(["plus", "reader", "reader", "reader", "if", "test", "beats", "word", "call", "lines", "cs"])
        if depth <= 0 or rng.random() < 0.1:
            if self.numbers and rng.random() < 0.6:
                return rng.choice(self.numbers)
            if self.pools and rng.random() < 0.7:
                return self.joined(*rng.choice(list(READERS.items())), rng.choice(self.pools))
            value = rng.randint(-1, 3)
            die = Piece("(d3)", lambda _, pick: pick(3) + 1)
            return die if rng.random() < 0.4 else Piece(f"({value})", lambda *_: value)
        if kind == "reader":
            return self.joined(*rng.choice(list(READERS.items())), self.pool(depth - 1))
        if kind == "if":
            return self.choice(self.test(depth - 1), self.number(depth - 1), self.number(depth - 1))
        if kind == "test":
            return self.joined("({} + 0)", int, self.test(depth - 1))
        if kind == "beats":
            beats = lambda p, q: sum(a > b for a, b in zip(faces(p), faces(q), strict=False))  # noqa: E731
            return self.joined("beats({}, {})", beats, self.pool(depth - 1), self.pool(depth - 1))
        if kind == "word" and (pool := self.pool(depth - 1)).words and not pool.lost:
            return self.joined('count({}, "Red")', lambda p: sum(words.count("red") for _, words in dice(p)), pool)
        if kind == "call" and self.definitions:
            (name, body), n, q = rng.choice(self.definitions), self.number(depth - 1), self.pool(depth - 1)

            def call(names, pick):
                return body.play({"n": n.play(names, pick), "q": q.play(names, pick)}, pick)

            return Piece(f"{name}({n.text}, {q.text})", call)
        if kind == "lines":
            return self.joined("({})", lambda value: value, self.lines(1, depth - 1))
        if kind == "cs":
            count, target = self.small(depth - 1), self.number(depth - 1)

            def successes(names, pick):
                dice, least = amount(count.play(names, pick)), total(target.play(names, pick))
                return sum(face >= least for face in sorted(pick(3) + 1 for _ in range(dice))[-2:])

            return Piece(f"(({count.text})d3kh(2)cs>=({target.text}))", successes)
        template, work = rng.choice([*ARITHMETIC.items(), *list(ARITHMETIC.items())[:3] * 3])
        return self.joined(
            template, lambda a, b: work(total(a), total(b)), self.number(depth - 1), self.number(depth - 1)
        )

    def choice(self, test, first, second):
        def play(names, pick):
            return (first if test.play(names, pick) else second).play(names, pick)

        text = f"(if {test.text} then {first.text} else {second.text})"
        return Piece(text, play, first.words or second.words, first.lost or second.lost)

    def test(self, depth):
        kind = self.rng.choice(["and", "or", "not", *["compare"] * 4]) if depth > 0 else "compare"
        if kind == "not":
            return self.joined("(not {})", lambda holds: not holds, self.test(depth - 1))
        if kind == "compare":
            sign, holds = self.rng.choice(list(COMPARE.items()))
            left, right = self.number(depth), self.number(depth - 1)
            return self.joined(f"(0 + {{}} {sign} {{}})", lambda a, b: holds(total(a), total(b)), left, right)
        first, second = self.test(depth - 1), self.test(depth - 1)
        both = all if kind == "and" else any
        text = f"({first.text} {kind} {second.text})"
        return Piece(text, lambda names, pick: both(part.play(names, pick) for part in (first, second)))

    def draw(self):
        count, hand = self.small(1), self.rng.choice(self.hands) if self.hands and self.rng.random() < 0.8 else None

        def play(names, pick):
            wanted, left = amount(count.play(names, pick)), DECK[:]
            for card in hand.play(names, pick) if hand else ():
                left.remove(card)
            if wanted > len(left):
                raise Impossible
            return [left.pop(pick(len(left))) for _ in range(wanted)]

        return Piece(f"draw({count.text}, {DECK_TEXT}{f', pool({hand.text})' if hand else ''})", play, words=True)

    def rolled(self, depth):
        count, sides = self.small(depth), self.small(depth)
        kind = self.rng.choice(["plain", "plain", "sides", "symbols", "listed", "once", "kept", "reroll"])

        def die(pick, size):
            match kind:
                case "symbols":
                    return [SYMBOLS[pick(3)]]
                case "listed":
                    return plain([[-1, 2, 2][pick(3)]])
                case "once":
                    return plain([1] if pick(2) == 0 else [2, pick(2) + 1])
                case "reroll":
                    return plain([max((pick(3) or pick(3)) + 1, 2)])
            return plain([pick(size) + 1])

        def play(names, pick):
            dice = amount(count.play(names, pick))
            size = total(sides.play(names, pick)) + 2 if kind == "sides" else 3
            pool = [face for _ in range(dice) for face in die(pick, size)]
            return plain(faces(pool)[1:][-2:]) if kind == "kept" else pool

        text = {"symbols": SYMBOLS_TEXT, "listed": "d{-1, 2:2}", "once": "d2!o", "reroll": "d3ro(1)min2"}
        text |= {"plain": "d3", "kept": "d3dh1kl2", "sides": f"d({sides.text} + 2)"}
        return Piece(f"(({count.text}){text[kind]})", play, words=kind == "symbols")

    def pool(self, depth):
        rng = self.rng
        if depth <= 0 or rng.random() < 0.15:
            return rng.choice(self.pools) if self.pools and rng.random() < 0.8 else self.rolled(depth + 1)
        kind = rng.choice(["pool", "only", "only", "highest", "lowest", "matched", "cancel", "if", "repeat", "one"])
        first, size = self.pool(depth - 1), self.small(depth)
        kept = {"words": first.words, "lost": first.lost}
        if kind in ("pool", "one"):
            second = self.pool(depth - 1) if kind == "pool" else self.number(depth - 1)
            marks = {"words": first.words or second.words, "lost": first.lost or second.lost}
            return self.joined("pool({}, {})", lambda p, q: dice(p) + dice(q), first, second, **marks)
        if kind == "highest":
            return self.joined("highest({}, {})", lambda p, n: plain(faces(p)[: amount(n)]), first, size, lost=True)
        if kind == "lowest":
            return self.joined(
                "lowest({}, {})", lambda p, n: plain(faces(p)[::-1][: amount(n)]), first, size, lost=True
            )
        if kind == "matched":

            def matched(pool, size):
                least = amount(size)
                return [die for die in dice(pool) if faces(pool).count(die[0]) >= least]

            return self.joined("matched({}, {})", matched, first, size, **kept)
        if kind == "cancel":
            cancel = lambda p, q: plain((Counter(faces(p)) - Counter(faces(q))).elements())  # noqa: E731
            return self.joined("cancel({}, {})", cancel, first, self.pool(depth - 1), lost=True)
        if kind == "if":
            return self.choice(self.test(depth - 1), first, self.pool(depth - 1))
        if kind == "repeat":
            each = self.number(depth)

            def repeat(names, pick):
                return plain([total(each.play(names, pick)) for _ in range(amount(size.play(names, pick)))])

            return Piece(f"repeat({size.text}, 0 + {each.text})", repeat)
        (sign, holds), target, name = rng.choice(list(COMPARE.items())), self.number(depth - 1), self.fresh("p")

        def only(pool, target):
            return [die for die in dice(pool) if holds(die[0], total(target)) or die[0] * 2 == 2]

        template = f"({name} = {{}}; only({name} {sign} total({{}}) or {name} * 2 == 2))"
        return self.joined(template, only, first, target, **kept)
