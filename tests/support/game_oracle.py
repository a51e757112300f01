"""Random formulas with loops, blocks and rows of data, and random data for them. Nothing here comes from probkit.

A row is a dict of its fields. Every formula can read the row ``gear`` and the number ``size``, in definitions too.
"""

from tests.support.formula_oracle import Impossible, Piece, Writer, dice, divided, plain, total

ROWS = ("Axe", "Long bow", "Club")
SPANS = {"-2..0": range(-2, 1), "1": [1], "2..4": range(2, 5)}
TEXTS = {
    "d2": lambda pick: plain([pick(2) + 1]),
    "2d2": lambda pick: plain([pick(2) + 1, pick(2) + 1]),
    "d2 - bonus": lambda pick: pick(2),
    "bonus": lambda _: 1,
}


class GameWriter(Writer):
    def __init__(self, rng):
        super().__init__(rng)
        self.data = {"gears": {name: self.fields() for name in ROWS}, "steps": {name: self.fields() for name in SPANS}}
        self.rows, self.settable, self.inputs = [], [], {}

    def fields(self):
        choose = self.rng.choice
        fields = {"size": self.rng.randint(0, 3), "harm": choose([0, 1, 2, *TEXTS]), "kind": choose(["Old", "new"])}
        fields |= {"skill": choose(["size", "HARM"]), "next": choose(ROWS).lower()}
        return fields | choose([{"rare": 2}] * 6 + [{"rare": "d2"}, {"rare": "prose"}, {"rare": 0.5}, {}])

    def playing(self, formula, gear, size):
        """The formula's ``play`` for one row of the table."""
        self.inputs.update(gear=self.data["gears"][gear], size=size)
        return formula.play

    def formula(self):
        lines = [self.definition() for _ in range(self.rng.random() < 0.2)]
        lines += [self.new_name(kind) for kind in ("number", self.rng.choice(["number", "row", "pool"]))]
        lines += [self.statement(2) for _ in range(self.rng.randint(1, 2))]
        counted = [name for name in self.settable if name in self.numbers]
        lines.append(self.joined("0 + {} + {}", lambda a, b: total(a) + total(b), counted[0], self.number(1)))
        return self.sequence(lines, "{}")

    def sequence(self, lines, template):
        text = template.format(self.rng.choice(["; ", "\n"]).join(line.text for line in lines))
        return Piece(text, lambda names, pick: [line.play(names, pick) for line in lines][-1])

    def lines(self, count, depth, lines=(), top=False):
        """Brackets within a calculation, whose blocks set only its own names."""
        outer = self.settable, self.rows[:], self.numbers[:], self.pools[:]
        self.settable = []
        inside = self.sequence([self.new_name("number"), self.statement(depth), self.number(0)], "{}")
        self.settable, self.rows, self.numbers, self.pools = outer
        return Piece(inside.text, lambda names, pick: inside.play(dict(names), pick))

    def value_of(self, kind):
        if kind == "pool":
            return self.bare()
        return self.row(1) if kind == "row" else self.number(self.rng.randint(0, 1))

    def bare(self):
        """A pool without words, so that a name's later values can be read like its first."""
        more = Piece("d2", lambda _, pick: plain([pick(2) + 1]))
        known = [pool for pool in self.pools if not pool.words and not pool.lost]
        if known and self.rng.random() < 0.6:
            return self.joined("pool({}, {})", lambda p, q: dice(p) + q, self.rng.choice(known), more)
        return more

    def setting(self, name, value):
        return Piece(f"{name} = {value.text}", lambda names, pick: names.update({name: value.play(names, pick)}))

    def new_name(self, kind):
        value, name = self.value_of(kind), self.fresh("v")
        read = Piece(name, lambda names, _: names[name])
        {"number": self.numbers, "row": self.rows, "pool": self.pools}[kind].append(read)
        self.settable.append(read)
        return self.setting(name, value)

    def statement(self, depth):
        kind = self.rng.choice(["for", "for", "if", "block", "set"]) if depth > 0 else "set"
        if kind == "for":
            return self.loop(depth)
        if kind == "block":
            return self.block(depth)
        if kind == "if":
            test, branches = self.test(0), [self.block(depth) for _ in range(self.rng.randint(1, 2))]

            def play(names, pick):
                for branch in branches[:1] if test.play(names, pick) else branches[1:]:
                    branch.play(names, pick)

            return Piece(f"if {test.text} then {' else '.join(branch.text for branch in branches)}", play)
        name = self.rng.choice(self.settable)
        if name not in self.numbers:
            return self.setting(name.text, self.value_of("row" if name in self.rows else "pool"))
        added = self.joined("{} + {}", lambda a, b: total(a) + total(b), name, self.value_of("number"))
        return self.setting(name.text, added if self.rng.random() < 0.7 else self.value_of("number"))

    def block(self, depth):
        outer = self.settable[:], self.rows[:], self.numbers[:], self.pools[:]
        lines = [self.new_name(self.rng.choice(["number", "row"])) for _ in range(self.rng.random() < 0.3)]
        lines += [self.statement(depth - 1) for _ in range(self.rng.randint(1, 2))]
        self.settable, self.rows, self.numbers, self.pools = outer
        return self.sequence(lines, "({})")

    def loop(self, depth):
        first, last, name = self.rng.choice([1, 1, 0, 2]), self.small(self.rng.randint(0, 2)), self.fresh("i")
        self.numbers.append(Piece(name, lambda names, _: names[name]))
        body = self.block(depth) if self.rng.random() < 0.6 else self.statement(0)
        self.numbers.pop()

        def play(names, pick):
            for counter in range(first, total(last.play(names, pick)) + 1):
                names[name] = counter
                body.play(names, pick)

        return Piece(f"for {name} in {first}..{last.text} do {body.text}", play)

    def row(self, depth):
        gears = self.data["gears"]
        kind = self.rng.choice(["gear", "gear", "named", "name", *["next", "numbered", "if"] * (depth > 0)])
        if kind == "name" and self.rows:
            return self.rng.choice(self.rows)
        if kind == "named":
            name = self.rng.choice(ROWS)
            return Piece(f'gears["{name}"]' if " " in name else f"gears.{name}", lambda *_: gears[name])
        if kind == "next":
            return self.joined("gears[{}.next]", lambda row: gears[row["next"].capitalize()], self.row(depth - 1))
        if kind == "numbered":
            return self.joined("steps[{}]", self.numbered, self.number(depth - 1))
        if kind == "if":
            return self.choice(self.test(0), self.row(depth - 1), self.row(depth - 1))
        return Piece("gear", lambda *_: self.inputs["gear"])

    def numbered(self, number):
        for name, span in SPANS.items():
            if total(number) in span:
                return self.data["steps"][name]
        raise Impossible

    def field(self, depth):
        row, other = self.row(depth), self.row(0)
        name = self.rng.choice(["size", "size", "harm", "harm", "rare", None])

        def play(names, pick):
            cell = row.play(names, pick).get(name or other.play(names, pick)["skill"].lower())
            if isinstance(cell, int):
                return cell
            if cell not in TEXTS:
                raise Impossible
            return TEXTS[cell](pick)

        if name == "rare":  # it may be no number, which counts only where one is needed
            return self.joined("(0 + {})", total, Piece(f"{row.text}.rare", play))
        return Piece(f"{row.text}.{name}" if name else f"{row.text}[{other.text}.skill]", play)

    def number(self, depth):
        kind = self.rng.choice(["field", "field", "input", "remainder", "word", "other", "other", "other", "other"])
        if kind == "field":
            return self.field(depth)
        if kind == "input":
            return Piece("size", lambda *_: self.inputs["size"])
        if kind == "remainder" and depth > 0:
            rest = lambda a, b: total(a) - total(b) * (divided(total(a), total(b)) // 1)  # noqa: E731
            return self.joined("({} % {})", rest, self.number(depth - 1), self.number(0))
        if kind == "word" and self.rng.random() < 0.5:
            return self.joined('(0 + ({}.kind == "old"))', lambda row: int(row["kind"] == "Old"), self.row(depth))
        if kind == "word":
            return self.joined(
                "(0 + ({}.kind != {}.kind))", lambda a, b: int(a["kind"] != b["kind"]), self.row(0), self.row(0)
            )
        return super().number(depth)
