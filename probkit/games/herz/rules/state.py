"""A character sheet as columns of the state. This file is bookkeeping, and holds no rule of the game.

The fewer facts a state holds, the more states are equal, and the faster an exact answer comes. So a sheet looks at
what lies ``Ahead``, and writes down only what something later will ask:

- how many conditions of each kind there are, to tell when the character is out;
- the worst condition on a trait, only if that trait is rolled again;
- how many conditions a trait has, only if a later step may heal it;
- a condition's severity, only as far as a later rest or step tells it from a worse one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.plans import END
from probkit.games.herz.rules.settings import LIGHT, MEDIUM, SEVERE, SEVERITIES

KINDS = PHYSICAL, MENTAL, UNCOUNTED = ("physical", "mental", "uncounted")
_RANK = {severity: rank for rank, severity in enumerate(SEVERITIES, 1)}  # 0 stands for no condition


class Trait(NamedTuple):
    name: str
    kind: str  # what its conditions count towards


class Ahead(NamedTuple):
    """What may yet happen to one character."""

    rolled: frozenset[Trait] = frozenset()
    healed: frozenset[Trait] = frozenset()
    rests: tuple[tuple[str, ...], ...] = ()  # the severities that each rest clears


@dataclass(frozen=True, eq=False)
class Sheet:
    """One character's columns, at one point of an adventure."""

    seat: int  # the character's place in the party
    ahead: Ahead
    alone: bool = False  # in a single scene, so that being out ends everything

    @property
    def herz(self) -> str:
        return f"{self.seat} herz"

    @property
    def out(self) -> str:
        """Why the character is out, or 0."""
        return END if self.alone else f"{self.seat} out"

    @property
    def coming(self) -> str:
        """Whether a condition is on its way."""
        return f"{self.seat} coming"

    @property
    def successes(self) -> str:
        return f"{self.seat} successes"

    @property
    def conditions(self) -> str:
        return f"{self.seat} conditions"

    def stress(self, emotion: str) -> str:
        return f"{self.seat} stress on {emotion}"

    def hurt(self, trait: Trait) -> str:
        """Above 0 if the trait has a condition."""
        return f"{self.seat} worst on {trait.name}"

    # Reading and writing conditions

    def count(self, state: Columns, kind: str) -> Array:
        """How many physical or mental conditions there are."""
        first, *others = (state[name] for name in self._tallies(kind).values())
        return sum(others, first)

    def has(self, state: Columns, trait: Trait, severity: str) -> Array:
        """Whether a trait that is being healed has a condition of this severity."""
        return state[self._on_trait(trait, severity)] > 0

    def add(self, state: Columns, trait: Trait, severity: str) -> Columns:
        changes = self._tallied(state, trait, severity, +1)
        if trait in self.ahead.healed:
            changes[self._on_trait(trait, severity)] = state[self._on_trait(trait, severity)] + 1
        if trait in self.ahead.rolled:
            changes[self.hurt(trait)] = np.maximum(state[self.hurt(trait)], _RANK[self._filed_as(severity)])
        return changes

    def remove(self, state: Columns, trait: Trait, severity: str) -> Columns:
        changes = self._tallied(state, trait, severity, -1)
        changes[self._on_trait(trait, severity)] = state[self._on_trait(trait, severity)] - 1
        if trait in self.ahead.rolled:
            worst = np.zeros_like(state[self.hurt(trait)])
            for level in SEVERITIES:
                name = self._on_trait(trait, level)
                worst = np.where(changes.get(name, state[name]) > 0, _RANK[self._filed_as(level)], worst)
            changes[self.hurt(trait)] = worst
        return changes

    def clear(self, state: Columns, severities: tuple[str, ...]) -> dict[str, Array | int]:
        """Remove all conditions of the lightest few severities, for the first of the rests ahead."""
        tallies = [name for kind in KINDS for level, name in self._tallies(kind).items() if level in severities]
        on_traits = [self._on_trait(trait, level) for trait in self.ahead.healed for level in severities]
        changes: dict[str, Array | int] = dict.fromkeys([*tallies, *on_traits], 0)
        changes[self.conditions] = state[self.conditions] - sum(state[name] for name in tallies)
        for trait in self.ahead.rolled:
            worst = state[self.hurt(trait)]
            changes[self.hurt(trait)] = np.where(worst > len(severities), worst, 0)
        return changes

    # The columns that those methods touch

    def columns_of(self, trait: Trait, healing: bool = False) -> list[str]:
        """For adding a condition to a trait, or for ``healing`` it."""
        names = [self.conditions, *self._tallies(trait.kind).values()]
        if trait in self.ahead.rolled:
            names.append(self.hurt(trait))
        if healing or trait in self.ahead.healed:
            names += [self._on_trait(trait, level) for level in SEVERITIES]
        return names

    def all_columns(self) -> list[str]:
        """For counting and clearing conditions."""
        tallies = [name for kind in KINDS for name in self._tallies(kind).values()]
        on_traits = [name for trait in sorted(self.ahead.rolled | self.ahead.healed) for name in self.columns_of(trait)]
        return [self.conditions, *tallies, *on_traits]

    def _filed_as(self, severity: str) -> str:
        """The worst severity that the rests ahead clear no later than this one."""
        for cleared in self.ahead.rests:
            if severity in cleared:
                return cleared[-1]
        return SEVERE

    def _tallies(self, kind: str) -> dict[str, str]:
        """The columns that count one kind of condition, by severity. Uncounted ones matter only to a rest."""
        levels = dict.fromkeys(map(self._filed_as, SEVERITIES)) if self.ahead.rests else [SEVERE]
        return {level: f"{self.seat} {level} {kind}" for level in levels if (kind, level) != (UNCOUNTED, SEVERE)}

    def _tallied(self, state: Columns, trait: Trait, severity: str, more: int) -> Columns:
        tally = self._tallies(trait.kind).get(self._filed_as(severity))
        return {name: state[name] + more for name in (self.conditions, tally) if name}

    def _on_trait(self, trait: Trait, severity: str) -> str:
        """The column that counts a trait's conditions. Steps tell only light ones from the rest."""
        level = self._filed_as(MEDIUM) if severity == MEDIUM else LIGHT if severity == LIGHT else SEVERE
        return f"{self.seat} {level} on {trait.name}"
