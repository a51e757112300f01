"""Stress, conditions and being out, as moves of a scene.

The state keeps one flag for each trait that is still to be rolled, and the two totals that put a character out. Only a
trait that a later step heals has its conditions counted.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.plans import END
from probkit.games.herz.records import Character, Scene
from probkit.games.herz.rules import EMOTIONS, Rules

OUT_BODY, OUT_MIND, OUT_UNPAID, HOPELESS = 1, 2, 3, 4


def overflows(scene: Scene, rules: Rules) -> Iterator[list[str]]:
    """For each step, the emotions that its stress gives a condition. The dice have no say in this."""
    stress: Counter[str] = Counter()
    for step in scene.steps:
        if step.action == "cope":
            stress.clear()
        emotion, base = str(step.emotion), step.emotion == scene.emotion
        points = 0 if step.action else rules.base_spell_stress if base and step.spell else int(base or step.spell)
        spilt = max(0, stress[emotion] + points - rules.stress_capacity) if points else 0
        stress[emotion] += points - spilt
        yield [dict(rules.opposites)[emotion] for _ in range(spilt)]


def hurt(trait: str) -> str:
    return f"hurt {trait}"


@dataclass(frozen=True)
class Ledger:
    """The columns that record one trait's conditions at one point of a scene."""

    flag: str | None  # whether it has any
    counts: tuple[str, ...]  # its light ones and its worse ones
    total: str | None  # the total that they count towards
    most: int  # the highest total that a character can bear

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.flag, *self.counts, self.total, "conditions") if name)

    def fatal(self, state: Columns) -> Array:
        """Where one more condition would put the character out."""
        return state[self.total] >= self.most if self.total else np.zeros(len(state[END]), bool)

    def add(self, state: Columns, light: bool) -> Columns:
        changes = self._change(state, int(light), int(not light))
        return changes | {END: self.fatal(state) * (OUT_BODY if self.total == "physical" else OUT_MIND)}

    def remove_light(self, state: Columns) -> Columns:
        return self._change(state, -1 * (state[self.counts[0]] > 0), 0)

    def remove_worst(self, state: Columns, where: Array) -> Columns:
        worse = where & (state[self.counts[1]] > 0)
        return self._change(state, -1 * (where & ~worse & (state[self.counts[0]] > 0)), -1 * worse)

    def _change(self, state: Columns, light: Array | int, worse: Array | int) -> Columns:
        changes = {name: state[name] + light + worse for name in (self.total, "conditions") if name}
        changes |= {name: state[name] + more for name, more in zip(self.counts, (light, worse), strict=False)}
        if self.flag:
            left = sum(changes[name] for name in self.counts) if self.counts else 1
            changes[self.flag] = np.broadcast_to(np.asarray(left) > 0, len(state[END]))
        return changes


def ledger(trait: str, rolled: bool, healed: bool, character: Character, rules: Rules) -> Ledger:
    """The ledger of a trait that may yet be ``rolled`` or ``healed``."""
    physical = trait == "body" or trait in dict(character.physical)
    counted = trait not in EMOTIONS or rules.emotion_conditions == "mental"
    most = math.floor(rules.out_share * (character.body if physical else character.psyche) + 1e-9)
    counts = (f"light {trait}", f"worse {trait}") if healed else ()
    total = "physical" if physical else "mental" if counted else None
    return Ledger(hurt(trait) if rolled else None, counts, total, most)
