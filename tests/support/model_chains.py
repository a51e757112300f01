"""Small random board games, and their figures by brute force: every policy is tried, in fractions."""

import functools
import itertools
import random
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from probkit import Process, d

SIDES = 3
NAMES = ("walk", "run", "hide")


@dataclass(frozen=True)
class Board:
    """A piece starts on square 0. The first squares are in play, and the others end the game with a prize."""

    leads_to: list  # [choice][square][face]
    allowed: list  # [choice][square]
    wishes: list  # [square]
    prizes: list  # [square]
    rounds: int | None

    @property
    def squares(self):
        return range(len(self.wishes))

    def options(self, square):
        return [choice for choice in range(len(self.allowed)) if self.allowed[choice][square]]

    def habit(self, square, played=0):
        return self.wishes[square] if self.wishes[square] in self.options(square) else self.options(square)[0]

    def process(self):
        def move(table):
            return lambda square, die: {"square": np.array(table)[square, die - 1]}

        def test(line):
            return lambda square: np.array(line)[square]

        return Process(
            start={"square": 0},
            dice={"die": d(SIDES)},
            until=lambda square: square >= len(self.wishes),
            steps=self.rounds,
            choices=dict(zip(NAMES, map(move, self.leads_to), strict=False)),
            when=dict(zip(NAMES, map(test, self.allowed), strict=False)),
            habit=lambda square: np.array(NAMES)[np.array(self.wishes)[square]],
            goal=lambda square: np.array(self.prizes)[square],
        )

    def reachable(self, options, start=0):
        seen = [start]
        for square in seen:
            if square in self.squares:
                seen += {to for choice in options(square) for to in self.leads_to[choice][square]} - set(seen)
        return seen

    def value(self, policy, prizes=None, fee=0, start=0):
        """The mean prize, plus a fee for each round; None if the game may never end."""
        prizes = prizes or self.prizes
        if self.rounds is not None:
            return self._timed(lambda square, played: [policy(square, played)], prizes, fee)
        live = [square for square in self.reachable(lambda square: [policy(square)], start) if square in self.squares]
        rows = []
        for square in live:
            ways = self.leads_to[policy(square)][square]
            gain = Fraction(sum(prizes[to] for to in ways if to not in live), SIDES) + fee
            rows.append([(to == square) - Fraction(ways.count(to), SIDES) for to in live] + [gain])
        for at, pivot in enumerate(rows):
            if not pivot[at]:
                return None
            pivot[:] = [entry / pivot[at] for entry in pivot]
            for row in rows:
                if row is not pivot:
                    row[:] = [entry - row[at] * other for entry, other in zip(row, pivot, strict=True)]
        return rows[0][-1]

    def best(self, start=0):
        if self.rounds is not None:
            return self._timed(lambda square, _: self.options(square), self.prizes, 0)
        policies = itertools.product(*map(self.options, self.squares))
        values = (self.value(policy.__getitem__, start=start) for policy in policies)
        return max(value for value in values if value is not None)

    def _timed(self, options, prizes, fee):
        @functools.cache
        def value(square, played):
            if square not in self.squares or played == self.rounds:
                return Fraction(prizes[square])
            rolls = (self.leads_to[choice][square] for choice in options(square, played))
            return fee + max(sum(value(to, played + 1) for to in ways) for ways in rolls) / SIDES

        return value(0, 0)


def board(seed):
    rng = random.Random(seed)
    live, choices = rng.randint(1, 5), rng.randint(2, 3)
    total = live + rng.randint(1, 3)

    def ways():
        return [rng.randrange(live)] * SIDES if rng.random() < 0.15 else rng.choices(range(total), k=SIDES)

    return Board(
        leads_to=[[ways() for _ in range(live)] for _ in range(choices)],
        allowed=[[choice == choices - 1 or rng.random() < 0.8 for _ in range(live)] for choice in range(choices)],
        wishes=rng.choices(range(choices), k=live),
        prizes=rng.choices(range(-2, 4), k=total),
        rounds=rng.choice([None, None, None, 0, 2, 5]),
    )
