"""Random AnyDice programs that are valid, and small enough for dyceum."""

import random

_SIGNS = ("+", "+", "-", "*", "/", "=", "!=", "<", ">", "<=", ">=", "&", "|")
_COMPARISONS = _SIGNS[5:11]


def random_program(seed):
    return _Writer(random.Random(seed)).program()


class _Writer:
    """Each method writes an expression of one type. ``names`` holds the variables by type: n, s or d."""

    def __init__(self, rng):
        self.rng = rng
        self.names = {"n": ["G"], "s": ["LIST"], "d": ["DIE"]}
        self.functions = []  # each as its word, the types of its parameters, and whether it always gives a number

    def one_of(self, depth, simple, compound):
        return self.rng.choice(compound if depth > 0 and self.rng.random() < 0.75 else simple)(depth - 1)

    def name(self, kind):
        return lambda _: self.rng.choice(self.names[kind][-3:])

    def number(self, depth):
        pick, number, sequence = self.rng.choice, self.number, self.sequence
        simple = [lambda _: str(self.rng.randint(0, 6)), self.name("n"), self.name("n")]
        compound = [
            lambda d: f"({number(d)} {pick(_SIGNS)} {number(d)} {pick(_SIGNS)} {number(d)})",
            lambda d: f"({sequence(d)} {pick(_SIGNS)} {pick([number, sequence])(d)})",
            lambda d: f"({number(d)} {pick(_COMPARISONS)} {sequence(d)})",
            lambda d: f"({pick([number, sequence])(d)} @ {pick([sequence, sequence, number])(d)})",
            lambda d: f"({pick('-!#')}{pick([number, sequence])(d)})",
            lambda d: f"({number(0)} ^ {pick('012')})",
            lambda d: f"[count {sequence(d)} in {sequence(d)}]",
            lambda d: f"[{sequence(d)} contains {number(d)}]",
            lambda d: f"[{pick(['highest', 'lowest'])} of {number(d)} and {number(d)}]",
            lambda d: f"[absolute {number(d)}]",
            lambda d: self.call(d, rolling=False),
        ]
        return self.one_of(depth, simple, compound)

    def sequence(self, depth):
        pick, number, sequence = self.rng.choice, self.number, self.sequence
        simple = [lambda _: f"{{{pick('123')}..{pick('2345')}}}", self.name("s"), self.name("s")]
        compound = [
            lambda d: f"{{{number(d)}, {sequence(d)}, {number(0)}:{pick('012')}}}",
            lambda d: f"{{1..[lowest of 4 and {number(d)}]}}",
            lambda d: f"[{pick(['sort', 'reverse'])} {{{sequence(d)}, 2}}]",  # dyceum reverses {} to 0
        ]
        return self.one_of(depth, simple, compound)

    def pool(self):
        pick = self.rng.choice
        return f"({pick(['1', '2', '3', '3', '-2'])}d{pick(['3', '4', '6', '{-1, 0:2, 5}', '{2, 2, 30}'])})"

    def dice(self, depth):
        pick, number, dice = self.rng.choice, self.number, self.dice
        simple = [lambda _: self.pool(), self.name("d")]
        compound = [
            lambda d: f"({dice(d)} {pick(_SIGNS)} {pick([dice, number, self.sequence])(d)})",
            lambda d: f"({pick('-!')}{dice(d)})",
            lambda d: f"({pick(['2', '3', '(d3 - 1)'])}d{dice(0)})",
            lambda d: f"(d{{{self.sequence(d)}, 1}})",
            lambda d: f"({pick([number, self.sequence])(d)} @ {self.pool()})",
            lambda d: f"[{pick(['highest', 'lowest', 'middle'])} {pick([number(0), 'd3'])} of {self.pool()}]",
            lambda d: f"[{pick(['highest', 'lowest'])} 2 of {self.pool()} and {self.pool()}]",
            lambda d: f"[{pick(['highest', 'lowest'])} of {dice(d)} and {pick([dice, number])(d)}]",
            lambda d: f"[count {self.sequence(d)} in {self.pool()}]",
            lambda d: f"[{self.pool()} contains {number(d)}]",
            lambda d: f"[{pick(['explode', 'absolute'])} {dice(0)}]",
        ]
        return self.one_of(depth, simple, compound)

    def call(self, depth, rolling):
        known = [function for function in self.functions if rolling or function[2]]
        if not known:
            return self.number(0)
        word, kinds, _ = self.rng.choice(known)
        plain = {"n": self.number, "s": self.sequence, "d": self.dice}
        arguments = [self.pool() if rolling and self.rng.random() < 0.8 else plain[kind](depth) for kind in kinds]
        return f"[{word} {' with '.join(arguments)}]"

    def function(self, word):
        rng = self.rng
        kinds = rng.choices("nssd", k=rng.randint(1, 2))
        outer = self.names
        self.names = {kind: list(names) for kind, names in outer.items()}
        for name, kind in zip("AB", kinds, strict=False):
            self.names[kind] += [name, name]
        gives_number = rng.random() < 0.6
        results = [self.number] if gives_number else [self.number, self.sequence, self.dice, lambda _: "d{}"]
        lines = [f"T: {self.number(2)}"]
        self.names["n"].append("T")
        for _ in range(rng.randint(1, 3)):
            test = f"if {self.number(2)}"
            step = f"T: T + I * {self.number(1)}"
            choices = [
                f"{test} {{ result: {rng.choice(results)(1)} }}",
                f"{test} {{ T: T + 1 }} else if {self.number(1)} {{ T: {self.number(1)} }} else {{ T: -T }}",
                f"loop I over {self.sequence(1)} {{ if I > {self.number(0)} {{ {step} }} }}",
            ]
            lines.append(rng.choice(choices))
        if kinds == ["n"] and not gives_number:
            lines = [f"if A > 2 {{ result: 1 + [{word} d4] }}", "T: A"]  # no condition is to meet the depth
        lines.append(f"result: T + {rng.choice(results[:3])(1)}")
        self.names = outer
        self.functions.append((word, kinds, gives_number))
        signature = " with ".join(f"{name}:{kind}" for name, kind in zip("AB", kinds, strict=False))
        return f"function: {word} {signature} {{\n  " + "\n  ".join(lines) + "\n}"

    def program(self):
        rng = self.rng
        lines = [
            f'set "position order" to "{rng.choice(["highest", "lowest"])} first"',
            f'set "explode depth" to {rng.randint(1, 3)}',
            f'set "maximum function depth" to {rng.randint(7, 9)}',
            f"G: {rng.randint(-2, 120)} LIST: {{3, 1, {rng.randint(-3, 9)}}} DIE: {self.pool()}",
            self.function("first"),
            self.function("second"),
            f'loop G over {{1, 4}} {{ output {self.call(1, rolling=True)} named "at [G]" }}',
            f"output {self.call(1, rolling=True)}",
            f"output {self.dice(2)}",
            f"output {self.number(3)} output {self.sequence(2)}",
        ]
        return "\n".join(lines)
