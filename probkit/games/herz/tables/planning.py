"""A scene or an adventure as a plan for the engine: the rules' moves in order, in stages.

This file holds no rule. It seats the party, and decides where the ``shortcuts`` apply.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from probkit.base.readers import fold
from probkit.engine.processes import turns
from probkit.engine.processes.model import END, Choice, Move, Plan, Stage
from probkit.games.herz.rules import conditions, scenes
from probkit.games.herz.rules.conditions import CLEARED_BY_REST, COPED, HURT_BEFORE, Player, Toll
from probkit.games.herz.rules.records import Adventure, AdventureScene, Character, Helper, Opponent, Scene, Step
from probkit.games.herz.rules.scenes import HELPED, LOST_ANY, POOLED, SUCCEEDED, WON, Turn
from probkit.games.herz.rules.settings import ALL, Rules
from probkit.games.herz.rules.state import PlayerColumns
from probkit.games.herz.tables import shortcuts

_WHILE_ROLLING = (scenes.STRONG, scenes.OPPOSING, scenes.HELP, scenes.OWN, scenes.LOCKED)


class Played(NamedTuple):
    """A plan, and the party whose columns it reports."""

    plan: Plan
    party: Sequence[Player]


def scene_plan(scene: Scene, character: Character, rules: Rules, *, by_step: bool, give_up: bool = False) -> Played:
    """A party of one, with a checkpoint at the end or after each step. ``give_up`` is as in ``shortcuts``."""
    player = Player(character, scene.base_of(character.name), rules, PlayerColumns(turns.Seat(0, alone=True)))
    steps = [_turns_of(step, scene, [player]) for step in scene.steps]
    [overflowing] = shortcuts.overflowing([(_tolls(steps), "none")], rules)
    staging = _Staging(overflowing, quick=True)
    stages: list[Stage] = []
    for step, left in zip(steps, checks_left(scene), strict=True):
        after_counting = [shortcuts.stop_counting(scene.need)]
        if give_up:
            after_counting.append(shortcuts.give_up(scene.need, left))
        stages += staging.step(step, after_counting, "")
        if by_step or step is steps[-1]:
            stages[-1] = replace(stages[-1], checkpoint=True)
    own = player.columns
    plan = Plan(stages, (END, own.herz, POOLED), (own.successes, own.conditions), {own.herz: character.herz})
    return Played(plan, [player])


def adventure_plan(adventure: Adventure, characters: Sequence[Character], rules: Rules, *, quick: bool) -> Played:
    """A checkpoint at the end of each scene. ``quick`` takes the shortcuts that an exact answer needs."""
    played = adventure.scenes_with_habits
    parties = _parties(played, characters, rules)
    steps = [
        [_turns_of(step, scene, party) for step in scene.steps] for scene, party in zip(played, parties, strict=True)
    ]
    overflowing = shortcuts.overflowing(
        [(_tolls(own), scene.rest) for own, scene in zip(steps, played, strict=True)], rules
    )
    stages: list[Stage] = []
    for position, (scene, party) in enumerate(zip(played, parties, strict=True)):
        staging = _Staging(overflowing[position], quick)
        after_counting = [shortcuts.stop_counting(scene.need)] if quick else []
        for number, step in enumerate(steps[position], 1):
            stages += staging.step(step, after_counting, f"{scene.name} {number}")
        stages.append(Stage([scenes.ending(party, scene.need)], checkpoint=True))
        for player in party if position < len(played) - 1 else ():
            moves = list(conditions.between_scenes(player, scene.rest, scene.regain))
            stages.append(Stage(moves, forget=(WON, player.columns.successes)))
    party = parties[-1]
    plan = Plan(
        stages,
        watch=(WON, LOST_ANY, *(name for player in party for name in (player.columns.herz, player.seat.out))),
        totals=tuple(name for player in party for name in (player.columns.successes, player.columns.conditions)),
        start={player.columns.herz: player.character.herz for player in party},
    )
    return Played(plan, party)


def checks_left(scene: Scene) -> list[int]:
    """After each step, how many successes one character can still get."""
    left = 0
    after = []
    for step in reversed(scene.steps):
        after.append(left)
        left += step.action is None
    return after[::-1]


def _parties(played: Sequence[AdventureScene], characters: Sequence[Character], rules: Rules) -> list[list[Player]]:
    """The party in each scene, with the rests that are still to come. There is none after the last scene."""
    rests: tuple[tuple[str, ...], ...] = ()
    parties: list[list[Player]] = []
    for scene in reversed(played):
        if parties and CLEARED_BY_REST[scene.rest]:
            rests = tuple(dict.fromkeys([CLEARED_BY_REST[scene.rest], *rests]))
        parties.append(
            [
                Player(one, scene.base_of(one.name), rules, PlayerColumns(turns.Seat(number), rests))
                for number, one in enumerate(characters)
            ]
        )
    return parties[::-1]


def _turns_of(step: Step, scene: Scene | AdventureScene, party: Sequence[Player]) -> list[Turn]:
    """One turn for each who may take the step."""
    named = {fold(player.character.name): player for player in party}
    helper = named[fold(step.helper.who)] if isinstance(step.helper, Helper) else None
    opponent = named[fold(step.against.who)] if isinstance(step.against, Opponent) else None
    patient = named[fold(step.on)] if step.on else None
    actors = party if step.who == ALL else [named[fold(name)] for name in step.who]
    habits = (scene.reroll_below or 0, scene.avoid or "never")
    return [Turn(step, actor, helper, opponent, patient or actor, *habits) for actor in actors]


def _tolls(steps: Sequence[Sequence[Turn]]) -> Iterator[Toll]:
    for step in steps:
        for turn in step:
            if not turn.step.action and not turn.is_skipped:
                yield from turn.tolls()


@dataclass(frozen=True)
class _Staging:
    overflowing: set[str]  # the columns of stress that are worth counting
    quick: bool

    def step(self, step: Sequence[Turn], after_counting: Sequence[Move], name: str) -> Iterator[Stage]:
        staged = []
        for turn in step:
            stages = list(self._turn(turn, after_counting, f"{name} {turn.actor.character.name}"))
            coming = [player.columns.coming for player in (turn.actor, turn.helper, turn.opponent) if player]
            staged.append(turns.Turn(turn.actor.seat, stages, forget=(HELPED, SUCCEEDED, *coming)))
        return turns.each_in_turn(staged) if step[0].step.who == ALL else turns.first_still_in(staged)

    def _turn(self, turn: Turn, after_counting: Sequence[Move], name: str) -> Iterator[Stage]:
        if turn.step.action == "recover":
            yield Stage([conditions.recovering(turn.patient, turn.healed)])
        elif turn.step.action == "cope":
            moves = conditions.coping(turn.patient, turn.rolled, turn.healed)
            yield Stage(self._by_band(moves, turn.rules), forget=(COPED,), name=name)
        elif turn.is_skipped:
            yield Stage([])
        else:
            rolling = shortcuts.with_fewer_totals(turn.rolling(), turn) if self.quick else turn.rolling()
            yield Stage(list(rolling), forget=_WHILE_ROLLING, name=name)
            yield Stage([turn.counting(), *after_counting])
            yield from self._suffering(turn, name)

    def _suffering(self, turn: Turn, name: str) -> Iterator[Stage]:
        for whole in turn.tolls():
            toll = shortcuts.without_idle_stress(whole, self.overflowing)
            if toll.harm_to or toll.stress:
                moves = self._by_band(conditions.suffering(toll, turn.avoid), turn.rules)
                yield Stage(moves, HURT_BEFORE, toll.only_if, name=f"{name} {toll.player.character.name}")

    def _by_band(self, moves: shortcuts.Moves, rules: Rules) -> list[Move | Choice]:
        return list(shortcuts.by_band(moves, rules) if self.quick else moves)
