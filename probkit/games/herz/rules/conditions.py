"""The rules of stress, conditions and being out: what one character suffers, and how it heals.

A rule here is a ``Move``. Its function gives what changes, ``when`` says whom it concerns, and a ``habit`` makes it the
player's choice. Each works on many cases at once, so ``np.where(test, a, b)`` reads "if test then a, otherwise b".
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.plans import END, Move, Test
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.records import Character
from probkit.games.herz.rules.settings import (
    BASE,
    EMOTIONS,
    LIGHT,
    MEDIUM,
    PARTIAL,
    SEVERITIES,
    Die,
    Hurt,
    Pair,
    Rules,
    emotion_die,
)
from probkit.games.herz.rules.state import MENTAL, PHYSICAL, UNCOUNTED, Sheet, Trait

Changes = dict[str, Array | int]
Traits = tuple[Trait, Trait]  # the attribute and the emotion of a check

STILL_IN, OUT_BODY, OUT_MIND, OUT_UNPAID = range(4)
CLEARED_BY_REST = {"none": (), "short": (LIGHT,), "long": (LIGHT, MEDIUM)}
AVOIDING, COPING = "avoiding", "coping"  # the rolls
HURT_BEFORE = ("attribute hurt before", "emotion hurt before")
COPED = "coped"
_OUT_BY = {PHYSICAL: OUT_BODY, MENTAL: OUT_MIND}
_ROUNDING = 1e-9  # so that 0.29 of 100 sides is 29, which it is not quite in floating point


@dataclass(frozen=True, eq=False)
class Player:
    """A character in one scene, with the ``base`` emotion chosen for it."""

    character: Character
    base: str
    rules: Rules
    sheet: Sheet

    def emotion(self, word: str) -> Trait:
        counted = self.rules.emotion_conditions == "mental"
        return Trait(self.base if word == BASE else word, MENTAL if counted else UNCOUNTED)

    def trait(self, word: str) -> Trait:
        """The attribute of that name, or else the emotion."""
        if word in EMOTIONS or (word == BASE and word not in self.character.attributes):
            return self.emotion(word)
        return Trait(word, PHYSICAL if word == "body" or word in dict(self.character.physical) else MENTAL)

    def die(self, trait: Trait, hurt: int) -> Die:
        if trait.name in EMOTIONS:
            sides = emotion_die(trait.name, self.base, self.rules)
        else:
            sides = self.character.attributes[trait.name]
        return Hurt(sides) if hurt else sides

    def check(self, traits: Traits, attribute_hurt: int, emotion_hurt: int, strong: int = 0) -> dict[str, Node]:
        dice = Pair(self.die(traits[0], attribute_hurt), self.die(traits[1], emotion_hurt))
        return {"total": rolls.check(dice, self.rules, bool(strong))}

    def hurt(self, traits: Traits) -> tuple[str, str]:
        """The columns that say whether each of a check's traits has a condition."""
        return self.sheet.hurt(traits[0]), self.sheet.hurt(traits[1])

    def is_in(self, state: Columns) -> Array:
        return np.asarray(state[self.sheet.out] == STILL_IN)

    def can_bear(self, kind: str) -> int:
        """More physical conditions than half of Body put a character out, and likewise mental ones and Psyche."""
        sides = self.character.body if kind == PHYSICAL else self.character.psyche
        return math.floor(self.rules.out_share * sides + _ROUNDING)

    def with_more_herz(self, state: Columns, more: Array | int) -> Changes:
        """Herz never rises above the character's most."""
        return {self.sheet.herz: np.minimum(state[self.sheet.herz] + more, self.character.most_herz)}


def always(state: Columns) -> Array:
    return np.ones(len(state[END]), bool)


def never(state: Columns) -> Array:
    return np.zeros(len(state[END]), bool)


# Harm and stress


@dataclass(frozen=True, eq=False)
class Toll:
    """What a turn may cost one who took part in it: a condition on ``harm_to``, then stress on the emotion rolled."""

    player: Player
    due: str  # the column that says whether the player did take part
    rolled: Traits  # also the dice for avoiding
    harm_to: Trait | None
    severity: str
    stress: int

    @property
    def opposite(self) -> Trait:
        return self.player.emotion(dict(self.player.rules.opposites)[self.rolled[1].name])


def suffering(toll: Toll, avoid: str) -> Iterator[Move]:
    """The harm comes first. Then each point of stress that finds its emotion full is a light condition."""
    sheet, capacity = toll.player.sheet, toll.player.rules.stress_capacity
    stress, hurt = sheet.stress(toll.rolled[1].name), toll.player.hurt(toll.rolled)

    def keep_the_dice(state: Columns) -> Changes:
        """An avoiding check uses the dice as they were before this turn's conditions."""
        return {before: state[now] for before, now in zip(HURT_BEFORE, hurt, strict=True)}

    def take_stress(state: Columns) -> Changes:
        full = state[stress] >= capacity
        return {stress: np.minimum(state[stress] + 1, capacity), sheet.coming: full}

    yield Move(keep_the_dice)
    if toll.harm_to:
        yield from _coming_condition(toll, toll.harm_to, toll.severity, avoid)
    for _ in range(toll.stress):
        yield Move(take_stress)
        yield from _coming_condition(toll, toll.opposite, LIGHT, avoid)


def _coming_condition(toll: Toll, trait: Trait, severity: str, avoid: str) -> Iterator[Move]:
    """A condition is avoided or taken. A character who is out takes no further one."""
    player, sheet, rules = toll.player, toll.player.sheet, toll.player.rules

    def is_coming(state: Columns) -> Array:
        return np.asarray((state[sheet.coming] == 1) & player.is_in(state))

    def is_fatal(state: Columns) -> Array:
        if trait.kind == UNCOUNTED:
            return never(state)
        return sheet.count(state, trait.kind) >= player.can_bear(trait.kind)

    def is_safe_to_avoid(state: Columns) -> Array:
        return state[sheet.herz] >= max(rules.avoid_costs)

    def avoid_it(state: Columns, total: Array) -> Changes:
        """One who cannot pay is out, keeps the Herz and takes no condition."""
        herz, cost = state[sheet.herz], rolls.avoid_cost(rolls.band(total, rules), rules)
        can_pay = herz >= cost
        return {
            sheet.herz: np.where(can_pay, herz - cost, herz),
            sheet.out: np.where(can_pay, STILL_IN, OUT_UNPAID),
            sheet.coming: 0,
        }

    def take_it(state: Columns) -> Changes:
        out = np.where(is_fatal(state), _OUT_BY.get(trait.kind, STILL_IN), STILL_IN)
        return {**sheet.add(state, trait, severity), sheet.out: out, sheet.coming: 0}

    habits: dict[str, Test] = {"never": never, "always": always, "if-safe": is_safe_to_avoid, "if-fatal": is_fatal}
    yield Move(
        avoid_it,
        when=is_coming,
        dice=lambda *hurt: player.check(toll.rolled, *hurt),
        by=HURT_BEFORE,
        habit=habits[avoid],
        topics={"avoid_fatal": is_fatal, "avoid_other": lambda state: ~is_fatal(state)},
        roll=AVOIDING,
    )
    yield Move(take_it, when=is_coming)


# Healing


def _without_stress(sheet: Sheet, stressed: tuple[str, ...]) -> Changes:
    return {sheet.stress(emotion): 0 for emotion in stressed}


def coping(player: Player, rolled: Traits, trait: Trait, stressed: tuple[str, ...]) -> Iterator[Move]:
    """All stress goes. A check that is partial or better also removes the trait's worst condition."""
    sheet = player.sheet

    def cope(_: Columns, total: Array) -> Changes:
        return {**_without_stress(sheet, stressed), COPED: rolls.band(total, player.rules) >= PARTIAL}

    def remove_one(severity: str) -> Move:
        return Move(
            lambda state: {**sheet.remove(state, trait, severity), COPED: 0},
            when=lambda state: (state[COPED] == 1) & sheet.has(state, trait, severity),
        )

    yield Move(cope, dice=lambda *hurt: player.check(rolled, *hurt), by=player.hurt(rolled), roll=COPING)
    yield from map(remove_one, reversed(SEVERITIES))


def recovering(patient: Player, trait: Trait) -> Iterator[Move]:
    """One light condition goes, with no roll. This brings nobody back into the running scene."""
    sheet = patient.sheet
    yield Move(lambda state: sheet.remove(state, trait, LIGHT), when=lambda state: sheet.has(state, trait, LIGHT))


def between_scenes(player: Player, rest: str, regain: int, stressed: tuple[str, ...]) -> Iterator[Move]:
    """Everyone rests and regains Herz. Whoever still has too many conditions sits out, and the others are in again."""
    sheet = player.sheet

    def take_a_rest(state: Columns) -> Changes:
        return {**_without_stress(sheet, stressed), **sheet.clear(state, CLEARED_BY_REST[rest])}

    def sit_out_or_return(state: Columns) -> Changes:
        too_many = [sheet.count(state, kind) > player.can_bear(kind) for kind in _OUT_BY]
        return {sheet.out: np.select(too_many, list(_OUT_BY.values()), STILL_IN)}

    if rest != "none":
        yield Move(take_a_rest)
    yield Move(lambda state: player.with_more_herz(state, regain))
    yield Move(sit_out_or_return)
