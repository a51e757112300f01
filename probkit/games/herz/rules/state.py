"""A character's Herz, stress and conditions as columns of the state. This is bookkeeping, and holds no rule.

A condition is noted in three ways, and the engine forgets each once no later move reads it:

- among those of its kind, to tell when the character is out;
- as the worst on its trait, for rolling that trait;
- among those on its trait, for healing it.

The fewer facts a state holds, the more states are equal. So a severity is noted only as far as a later rest or step
tells it from a worse one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.model import Move
from probkit.engine.processes.turns import Seat
from probkit.games.herz.rules.settings import MEDIUM, SEVERE, SEVERITIES

KINDS = PHYSICAL, MENTAL, UNCOUNTED = ("physical", "mental", "uncounted")
_RANK = {severity: rank for rank, severity in enumerate(SEVERITIES, 1)}  # 0 stands for no condition


class Trait(NamedTuple):
    name: str
    kind: str  # what its conditions count towards


@dataclass(eq=False)
class PlayerColumns:
    """The names of one character's columns in one scene."""

    seat: Seat
    rests: tuple[tuple[str, ...], ...] = ()  # the severities that each rest from here on clears

    def __post_init__(self) -> None:
        self.herz = self.seat.column("herz")
        self.coming = self.seat.column("coming")  # whether a condition is on its way
        self.successes = self.seat.column("successes")
        self.conditions = self.seat.column("conditions")
        self._tallies = {kind: self._tallies_of(kind) for kind in KINDS}

    def stress(self, emotion: str) -> str:
        return self.seat.column(f"stress on {emotion}")

    def hurt(self, trait: Trait) -> str:
        """Above 0 if the trait has a condition."""
        return self.seat.column(f"worst on {trait.name}")

    def of_kind(self, kind: str) -> list[str]:
        """The columns that ``count`` reads."""
        return list(self._tallies[kind].values())

    def on_trait(self, trait: Trait) -> list[str]:
        """The columns that ``has`` and ``remove`` read."""
        return [self._on_trait(trait, severity) for severity in SEVERITIES]

    def of_condition(self, trait: Trait, severity: str) -> list[str]:
        """The columns that ``add`` and ``remove`` set."""
        return [*self._counters(trait, severity), self.hurt(trait)]

    # Reading and writing conditions

    def count(self, state: Columns, kind: str) -> Array:
        """How many physical or mental conditions there are."""
        first, *others = (state[name] for name in self._tallies[kind].values())
        return sum(others, first)

    def has(self, state: Columns, trait: Trait, severity: str) -> Array:
        return state[self._on_trait(trait, severity)] > 0

    def add(self, state: Columns, trait: Trait, severity: str) -> Columns:
        changes = {name: state[name] + 1 for name in self._counters(trait, severity)}
        changes[self.hurt(trait)] = np.maximum(state[self.hurt(trait)], _RANK[self._filed_as(severity)])
        return changes

    def remove(self, state: Columns, trait: Trait, severity: str) -> Columns:
        changes = {name: state[name] - 1 for name in self._counters(trait, severity)}
        worst = np.zeros_like(state[self.hurt(trait)])
        for level, name in zip(SEVERITIES, self.on_trait(trait), strict=True):
            worst = np.where(changes.get(name, state[name]) > 0, _RANK[self._filed_as(level)], worst)
        return changes | {self.hurt(trait): worst}

    def clearing(self, severities: tuple[str, ...], traits: list[Trait]) -> list[Move]:
        """Moves that remove all conditions of the lightest few severities, for the first of the rests."""
        tallies = [name for kind in KINDS for level, name in self._tallies[kind].items() if level in severities]
        counters = [*tallies, *(self._on_trait(trait, level) for trait in traits for level in severities)]

        def uncount(state: Columns) -> dict[str, Array | int]:
            left = state[self.conditions] - sum(state[name] for name in tallies)
            return {**dict.fromkeys(counters, 0), self.conditions: left}

        def heal(worst: str) -> Move:
            return Move(lambda state: {worst: state[worst] * (state[worst] > len(severities))}, sets=[worst])

        return [Move(uncount, tallies, [*counters, self.conditions]), *(heal(self.hurt(trait)) for trait in traits)]

    def _filed_as(self, severity: str) -> str:
        """The worst severity that the rests clear no later than this one."""
        for cleared in self.rests:
            if severity in cleared:
                return cleared[-1]
        return SEVERE

    def _tallies_of(self, kind: str) -> dict[str, str]:
        """The columns that count one kind of condition, by severity. Uncounted ones matter only to a rest."""
        levels = dict.fromkeys(map(self._filed_as, SEVERITIES))
        return {level: self.seat.column(f"{level} {kind}") for level in levels if (kind, level) != (UNCOUNTED, SEVERE)}

    def _counters(self, trait: Trait, severity: str) -> list[str]:
        """The columns that count one condition."""
        tally = self._tallies[trait.kind].get(self._filed_as(severity))
        return [self.conditions, self._on_trait(trait, severity), *([tally] if tally else [])]

    def _on_trait(self, trait: Trait, severity: str) -> str:
        """The column that counts a trait's conditions. Steps tell only light ones from the rest."""
        level = self._filed_as(MEDIUM) if severity == MEDIUM else severity
        return self.seat.column(f"{level} on {trait.name}")
