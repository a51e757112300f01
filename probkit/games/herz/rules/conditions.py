"""The rules of stress, conditions and being out: what one character suffers, and how it heals.

A rule here is a ``Move``. Its function gives what changes, and ``when`` says whom it concerns. ``optional`` makes it
the player's choice. Each works on many cases at once, so ``np.where(test, a, b)`` reads "if test, a; otherwise b".
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import Choice, Move, Test, optional
from probkit.engine.processes.turns import Seat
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
from probkit.games.herz.rules.state import MENTAL, PHYSICAL, UNCOUNTED, PlayerColumns, Trait

Changes = dict[str, Array | int]
Traits = tuple[Trait, Trait]  # the attribute and the emotion of a check

STILL_IN, OUT_BODY, OUT_MIND, OUT_UNPAID = range(4)
CLEARED_BY_REST = {"none": (), "short": (LIGHT,), "long": (LIGHT, MEDIUM)}
AVOIDING = "avoiding"  # the names of two rolls
COPING = "coping"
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
    columns: PlayerColumns = field(default_factory=lambda: PlayerColumns(Seat(0)))

    @property
    def seat(self) -> Seat:
        return self.columns.seat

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
        return self.columns.hurt(traits[0]), self.columns.hurt(traits[1])

    def dice(self, traits: Traits, name: str, by: tuple[str, ...] = ()) -> MoveDice:
        """A check with the traits as they are at that moment, or as the columns in ``by`` have them."""
        return MoveDice(functools.partial(self.check, traits), by or self.hurt(traits), name)

    def can_bear(self, kind: str) -> int:
        """More physical conditions than half of Body put a character out, and likewise mental ones and Psyche."""
        sides = self.character.body if kind == PHYSICAL else self.character.psyche
        return math.floor(self.rules.out_share * sides + _ROUNDING)

    def with_more_herz(self, state: Columns, more: Array | int) -> Changes:
        """Herz never rises above the character's most."""
        return {self.columns.herz: np.minimum(state[self.columns.herz] + more, self.character.most_herz)}


def always(_: Columns) -> Array:
    return np.array(True)


def never(_: Columns) -> Array:
    return np.array(False)


# Harm and stress


@dataclass(frozen=True, eq=False)
class Toll:
    """What a turn may cost one who took part in it: a condition on ``harm_to``, then stress on the emotion rolled."""

    player: Player
    rolled: Traits  # also the dice for avoiding
    harm_to: Trait | None
    severity: str
    stress: int
    only_if: tuple[str, ...] = ()  # the columns that say whether the player did take part

    @property
    def opposite(self) -> Trait:
        return self.player.emotion(dict(self.player.rules.opposites)[self.rolled[1].name])


def suffering(toll: Toll, avoid: str) -> Iterator[Move | Choice]:
    """The harm comes first. Then each point of stress that finds its emotion full is a light condition."""
    own = toll.player.columns
    capacity = toll.player.rules.stress_capacity
    stress = own.stress(toll.rolled[1].name)
    hurt = toll.player.hurt(toll.rolled)

    def keep_the_dice(state: Columns) -> Changes:
        """An avoiding check uses the dice as they were before this turn's conditions."""
        return {before: state[now] for before, now in zip(HURT_BEFORE, hurt, strict=True)}

    def take_stress(state: Columns) -> Changes:
        full = state[stress] >= capacity
        return {stress: np.minimum(state[stress] + 1, capacity), own.coming: full}

    yield Move(keep_the_dice, reads=hurt, sets=HURT_BEFORE)
    if toll.harm_to:
        yield from _coming_condition(toll, toll.harm_to, toll.severity, avoid)
    for _ in range(toll.stress):
        yield Move(take_stress, reads=[stress], sets=[stress, own.coming])
        yield from _coming_condition(toll, toll.opposite, LIGHT, avoid)


def _coming_condition(toll: Toll, trait: Trait, severity: str, avoid: str) -> Iterator[Move | Choice]:
    """A condition is avoided or taken. A character who is out takes no further one."""
    player = toll.player
    own = player.columns
    seat = player.seat
    rules = player.rules

    def is_coming(state: Columns) -> Array:
        return np.asarray((state[own.coming] == 1) & seat.is_in(state))

    def is_fatal(state: Columns) -> Array:
        if trait.kind == UNCOUNTED:
            return never(state)
        return own.count(state, trait.kind) >= player.can_bear(trait.kind)

    def is_safe_to_avoid(state: Columns) -> Array:
        return state[own.herz] >= max(rules.avoid_costs)

    def avoid_it(state: Columns, total: Array) -> Changes:
        """One who cannot pay is out, keeps the Herz and takes no condition."""
        herz = state[own.herz]
        cost = rolls.avoid_cost(rolls.band(total, rules), rules)
        can_pay = herz >= cost
        return {
            own.herz: np.where(can_pay, herz - cost, herz),
            seat.out: np.where(can_pay, STILL_IN, OUT_UNPAID),
            own.coming: 0,
        }

    def take_it(state: Columns) -> Changes:
        out = np.where(is_fatal(state), _OUT_BY.get(trait.kind, STILL_IN), STILL_IN)
        return {**own.add(state, trait, severity), seat.out: out, own.coming: 0}

    at_stake = [own.coming, seat.out, *own.of_kind(trait.kind)]
    avoiding = Move(
        avoid_it,
        reads=[*at_stake, own.herz],
        sets=[own.herz, seat.out, own.coming],
        when=is_coming,
        dice=player.dice(toll.rolled, AVOIDING, by=HURT_BEFORE),
    )
    habits: dict[str, Test] = {"never": never, "always": always, "if-safe": is_safe_to_avoid, "if-fatal": is_fatal}
    yield optional(avoiding, habits[avoid], {"avoid_fatal": is_fatal, "avoid_other": lambda state: ~is_fatal(state)})
    yield Move(take_it, reads=at_stake, sets=[*own.of_condition(trait, severity), seat.out, own.coming], when=is_coming)


# Healing


def _losing_all_stress(player: Player) -> Move:
    stress = [player.columns.stress(emotion) for emotion in EMOTIONS]
    return Move(lambda _: dict.fromkeys(stress, 0), sets=stress)


def coping(player: Player, rolled: Traits, trait: Trait) -> Iterator[Move]:
    """All stress goes. A check that is partial or better also removes the trait's worst condition."""
    own = player.columns

    def cope(_: Columns, total: Array) -> Changes:
        return {COPED: rolls.band(total, player.rules) >= PARTIAL}

    def remove_one(severity: str) -> Move:
        return Move(
            lambda state: {**own.remove(state, trait, severity), COPED: 0},
            reads=[COPED, *own.on_trait(trait)],
            sets=[COPED, *own.of_condition(trait, severity)],
            when=lambda state: (state[COPED] == 1) & own.has(state, trait, severity),
        )

    yield _losing_all_stress(player)
    yield Move(cope, sets=[COPED], dice=player.dice(rolled, COPING))
    yield from map(remove_one, reversed(SEVERITIES))


def recovering(patient: Player, trait: Trait) -> Move:
    """One light condition goes, with no roll. This brings nobody back into the running scene."""
    own = patient.columns
    return Move(
        lambda state: own.remove(state, trait, LIGHT),
        reads=own.on_trait(trait),
        sets=own.of_condition(trait, LIGHT),
        when=lambda state: own.has(state, trait, LIGHT),
    )


def between_scenes(player: Player, rest: str, regain: int) -> Iterator[Move]:
    """Everyone rests and regains Herz. Whoever still has too many conditions sits out, and the others are in again."""
    own = player.columns

    def sit_out_or_return(state: Columns) -> Changes:
        too_many = [own.count(state, kind) > player.can_bear(kind) for kind in _OUT_BY]
        return {player.seat.out: np.select(too_many, list(_OUT_BY.values()), STILL_IN)}

    if rest != "none":
        yield _losing_all_stress(player)
        yield from own.clearing(CLEARED_BY_REST[rest], [*map(player.trait, (*player.character.attributes, *EMOTIONS))])
    yield Move(lambda state: player.with_more_herz(state, regain), sets=[own.herz])
    yield Move(sit_out_or_return, reads=[*own.of_kind(PHYSICAL), *own.of_kind(MENTAL)], sets=[player.seat.out])
