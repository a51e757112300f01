"""A scene as a plan: each step's roll and rerolls, then its conditions."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.plans import END, Move, Plan, Stage, Test
from probkit.games.herz import rolls
from probkit.games.herz.conditions import HOPELESS, OUT_UNPAID, Ledger, hurt, ledger, overflows
from probkit.games.herz.records import Character, Scene, Step
from probkit.games.herz.rules import BANDS, CONDITION, PARTIAL, Pair, Rules, emotion_die

TOPICS = ("strength", "reroll_miss", "reroll_harm", "avoid_fatal", "avoid_other")


def scene_plan(scene: Scene, character: Character, rules: Rules, *, by_step: bool, give_up: bool = False) -> Plan:
    """With ``give_up``, a character who can no longer win stops. That is faster, and only ``win`` stays right."""
    last_roll = {trait: at for at, step in enumerate(scene.steps) for trait in (step.attribute, step.emotion)}
    last_heal = {step.trait: at for at, step in enumerate(scene.steps)}
    stages: list[Stage] = []
    for at, (step, spills, left) in enumerate(
        zip(scene.steps, overflows(scene, rules), checks_left(scene), strict=True)
    ):
        ledgers = [
            ledger(trait, last_roll.get(trait, -1) > at, last_heal.get(trait, -1) >= at, character, rules)
            for trait in (str(step.trait or step.harm_to or step.attribute), *spills)
        ]
        turn = _Turn(step, scene, character, rules)
        if step.action:
            stages.append(turn.healing(ledgers[0]))
        else:
            stages += [turn.rolling(), _counting(scene.need, left if give_up else scene.need), turn.harming(ledgers)]
        stages[-1] = replace(stages[-1], checkpoint=by_step or at == len(scene.steps) - 1)
    return Plan({"herz": character.herz}, tuple(stages), ("herz", "progress"), ("successes", "conditions"))


def checks_left(scene: Scene) -> list[int]:
    """After each step, how many successes are still to be had."""
    checks = np.array([step.action is None for step in scene.steps])
    return list((checks.sum() - checks.cumsum()).tolist())


def has_won(state: Columns, need: int) -> Array:
    return np.asarray((state[END] == 0) & (state["progress"] >= need))


def _counting(need: int, left: int) -> Stage:
    """Successes beyond ``need`` change nothing, so the state stops there, and their mean is kept on the side."""

    def count(state: Columns) -> dict[str, Array | int]:
        progress = np.minimum(state["progress"] + state["won"], need)
        ended = HOPELESS * (progress + left < need)
        return {"progress": progress, "successes": state["successes"] + state["won"], "won": 0, END: ended}

    return Stage(("won", "progress", "successes"), (Move(count),))


@dataclass(frozen=True)
class _Turn:
    """One character's one step."""

    step: Step
    scene: Scene
    character: Character
    rules: Rules

    @property
    def flags(self) -> tuple[str, str]:
        return hurt(str(self.step.attribute)), hurt(str(self.step.emotion))

    @functools.cached_property
    def dice(self) -> Pair:
        emotion = emotion_die(str(self.step.emotion), self.scene.emotion, self.rules)
        return Pair(self.character.attributes[str(self.step.attribute)], emotion)

    def check(self, attribute_hurt: int, emotion_hurt: int, strong: int = 0) -> Node:
        dice = Pair(
            CONDITION if attribute_hurt else self.dice.attribute, CONDITION if emotion_hurt else self.dice.emotion
        )
        return rolls.check(dice, self.rules, bool(strong))

    def banded(self, attribute_hurt: int, emotion_hurt: int) -> dict[str, Node]:
        return {"total": rolls.coarse(self.check(attribute_hurt, emotion_hurt), self.rules.bands)}

    # The roll

    def rolling(self) -> Stage:
        moves = [*self._strength(), *self._others(), *self._own_rolls(), Move(self._verdict)]
        return Stage((*self.flags, "herz", "won", "harm"), tuple(moves), ("strong", "foe", "helper", "own", "locked"))

    def _strength(self) -> Iterator[Move]:
        if self.step.strength and rolls.strength_helps(self.dice.attribute, self.rules):
            cost = self.rules.strength_cost
            yield Move(
                lambda state: {"herz": state["herz"] - cost, "strong": 1},
                when=lambda state: (state["herz"] >= cost) & (state[self.flags[0]] == 0),
                habit=_always,
                topics={"strength": _always},
            )

    def _others(self) -> Iterator[Move]:
        """The opponent's roll, then the helper's."""
        if against := self.step.against:
            yield Move(lambda _, total: {"foe": total}, dice=lambda: {"total": rolls.check(against, self.rules)})
        if helper := self.step.helper:

            def helping(state: Columns, total: Array) -> Columns:
                return {"helper": self._seen(state, total) * (total > state["foe"])}  # one that cannot win adds nothing

            dice = {"total": self._coarse(rolls.die(helper, self.rules))}
            yield Move(helping, dice=lambda: dice, cuts=self._cuts)

    def _own_rolls(self) -> Iterator[Move]:
        """The check, then a reroll on offer at each level of Herz, from the top down."""

        def roll(*how: int) -> dict[str, Node]:
            return {"total": self._coarse(self.check(*how))}

        def first(state: Columns, total: Array) -> Columns:
            return self._tidied(state, rolls.first_roll(self._seen(state, total), self.rules))

        def again(state: Columns, total: Array) -> Columns:
            changes = rolls.rerolled(state["own"], self._seen(state, total))
            return self._tidied(state, changes | {"herz": state["herz"] - cost})

        def wants(state: Columns) -> Array:
            if self.step.against:
                return np.asarray((self._verdict(state)["won"] == 0) & (self.scene.reroll_below > 0))
            return self._result(state) < self.scene.reroll_below

        def holding(herz: int) -> Test:
            return lambda state: (state["herz"] == herz) & (state["locked"] == 0)

        topics: dict[str, Test] = {
            "reroll_miss": lambda state: self._verdict(state)["won"] == 0,
            "reroll_harm": lambda state: np.logical_and(*self._verdict(state).values()),
        }
        by = (*self.flags, "strong")
        yield Move(first, None, roll, by, cuts=self._cuts)
        cost = self.rules.reroll_cost
        for herz in range(self.character.herz, cost - 1, -1):
            yield Move(again, holding(herz), roll, by, wants, topics, self._cuts)

    def _coarse(self, total: Node) -> Node:
        return total if self.step.against else rolls.coarse(total, [*self.rules.bands, self.scene.reroll_below])

    @property
    def _cuts(self) -> Callable[[Columns], list[Array | int]] | None:
        """All that matters of a total in a contest: a double 1, a close win and a clear one."""
        clear = self.rules.close_gap + 1
        return (lambda state: [2, state["foe"] + 1, state["foe"] + clear]) if self.step.against else None

    def _seen(self, state: Columns, total: Array) -> Array:
        """In a contest, a total rounded down to the least that does as well against this opponent."""
        seen = total if self._cuts is None else np.ones_like(total)
        for cut in self._cuts(state) if self._cuts else ():
            seen = np.where(total >= cut, cut, seen)
        return seen

    def _tidied(self, state: Columns, changes: Columns) -> Columns:
        """A contest that no reroll can improve forgets its totals, and keeps the least that give the same verdict."""
        if not self.step.against:
            return changes
        after = state | changes
        verdict = self._verdict(after)
        over = after["locked"] | ~verdict["harm"] | (after["herz"] < self.rules.reroll_cost)
        own = 2 + verdict["won"] + self.rules.close_gap * ~verdict["harm"]
        plain = {"foe": 2, "own": own, "helper": 0, "strong": 0, "locked": 1}
        return changes | {name: np.where(over, value, after[name]) for name, value in plain.items()}

    def _result(self, state: Columns) -> Array:
        return rolls.helped(state["own"], state["helper"], self.rules) if self.step.helper else state["own"]

    @functools.cached_property
    def _harmful(self) -> Array:
        return np.array([name in self.step.harmful_bands for name in BANDS])

    def _verdict(self, state: Columns) -> Columns:
        if self.step.against:
            result = rolls.contest_result(self._result(state) - state["foe"], self.rules)
            return {"won": result > rolls.TIE, "harm": result < rolls.CLEAR_WIN}
        band = rolls.band(self._result(state), self.rules)
        return {"won": band >= PARTIAL, "harm": self._harmful[band]}

    # The conditions

    def harming(self, ledgers: list[Ledger]) -> Stage:
        """The step's own harm, then each overflow of stress. Avoiding checks use the dice that the step began with."""
        begin = Move(lambda state: {"was 0": state[self.flags[0]], "was 1": state[self.flags[1]]})
        moves = [begin, *self._condition(ledgers[0], self.step.severity == "light")]
        for spill in ledgers[1:]:
            moves += [Move(lambda _: {"harm": 1}), *self._condition(spill, light=True)]
        columns = dict.fromkeys(["harm", "herz", *self.flags, *(name for own in ledgers for name in own.columns)])
        return Stage(tuple(columns), tuple(moves), ("was 0", "was 1"))

    def _condition(self, own: Ledger, light: bool) -> Iterator[Move]:
        def coming(state: Columns) -> Array:
            return np.asarray(state["harm"] == 1)

        def avoid(state: Columns, total: Array) -> dict[str, Array | int]:
            cost = rolls.avoid_cost(rolls.band(total, self.rules), self.rules)
            unpaid = cost > state["herz"]
            return {"harm": 0, "herz": state["herz"] - cost * ~unpaid, END: OUT_UNPAID * unpaid}

        def wants(state: Columns) -> Array:
            if self.scene.avoid == "if-safe":
                return state["herz"] >= max(self.rules.avoid_costs)
            return np.full(len(state[END]), self.scene.avoid == "always")

        topics: dict[str, Test] = {"avoid_fatal": own.fatal, "avoid_other": lambda state: ~own.fatal(state)}
        yield Move(avoid, coming, self.banded, ("was 0", "was 1"), wants, topics)
        yield Move(lambda state: {**own.add(state, light), "harm": 0}, coming)

    def healing(self, own: Ledger) -> Stage:
        if self.step.action == "recover":
            return Stage(own.columns, (Move(own.remove_light),))

        def cope(state: Columns, total: Array) -> Columns:
            return own.remove_worst(state, rolls.band(total, self.rules) >= PARTIAL)

        return Stage(tuple(dict.fromkeys([*self.flags, *own.columns])), (Move(cope, None, self.banded, self.flags),))


def _always(state: Columns) -> Array:
    return np.ones(len(state[END]), bool)
