"""A scene or an adventure as a plan for the engine: the rules' moves in order, in stages that name their columns.

This file holds no rule. It decides what each sheet must remember, and where the ``shortcuts`` apply.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from probkit.base.readers import fold
from probkit.engine.processes.plans import Move, Plan, Stage
from probkit.games.herz.rules import conditions, scenes
from probkit.games.herz.rules.conditions import CLEARED_BY_REST, COPED, HURT_BEFORE, Player, Toll
from probkit.games.herz.rules.records import Adventure, AdventureScene, Character, Helper, Opponent, Scene, Step
from probkit.games.herz.rules.scenes import ACTING, HELPED, LOST_ANY, POOLED, STEP_TAKEN, SUCCEEDED, WON, Turn
from probkit.games.herz.rules.settings import ALL, EMOTIONS, Rules
from probkit.games.herz.rules.state import Ahead, Sheet, Trait
from probkit.games.herz.tables import shortcuts

_WHILE_ROLLING = (scenes.STRONG, scenes.OPPOSING, scenes.HELP, scenes.OWN, scenes.LOCKED)


class Played(NamedTuple):
    """A plan, and the party whose sheets name its columns."""

    plan: Plan
    party: Sequence[Player]


def scene_plan(scene: Scene, character: Character, rules: Rules, *, by_step: bool, give_up: bool = False) -> Played:
    """A party of one, with a checkpoint at the end or after each step. ``give_up`` is as in ``shortcuts``."""
    [act] = _acts([scene], [character], rules, alone=True)
    stager, stages = _Stager(_overflowing([act], rules)[0], alone=True, quick=True), list[Stage]()
    for turns, left in zip(act.steps, checks_left(scene), strict=True):
        stop = [shortcuts.stop_counting(scene.need), *([shortcuts.give_up(scene.need, left)] if give_up else [])]
        stages += stager.step(turns, stop, "")
        if by_step or turns is act.steps[-1]:
            stages[-1] = replace(stages[-1], checkpoint=True)
    sheet = act.party[0].sheet
    plan = Plan({sheet.herz: character.herz}, tuple(stages), (sheet.herz, POOLED), (sheet.successes, sheet.conditions))
    return Played(plan, act.party)


def adventure_plan(adventure: Adventure, party: Sequence[Character], rules: Rules, *, quick: bool) -> Played:
    """A checkpoint at the end of each scene. ``quick`` takes the shortcuts that an exact answer needs."""
    acts, stages = _acts(adventure.scenes_with_habits, party, rules, alone=False), list[Stage]()
    for act, overflowing in zip(acts, _overflowing(acts, rules), strict=True):
        stager, need = _Stager(overflowing, alone=False, quick=quick), act.scene.need
        for number, turns in enumerate(act.steps, 1):
            stages += stager.step(turns, [shortcuts.stop_counting(need)] if quick else [], f"{act.scene.name} {number}")
        outs = [player.sheet.out for player in act.party]
        stages.append(Stage((*outs, POOLED, WON, LOST_ANY), (scenes.ending(act.party, need),), checkpoint=True))
        if act is not acts[-1]:
            stages.append(Stage((WON,), (Move(lambda _: {WON: 0}),)))
            stages += [stager.between_scenes(player, act) for player in act.party]
    players = acts[-1].party
    sheets = [player.sheet for player in players]
    successes = tuple(sheet.successes for sheet in sheets)
    plan = Plan(
        start={player.sheet.herz: player.character.herz for player in players},
        stages=tuple(stages),
        watch=(WON, LOST_ANY, *(name for sheet in sheets for name in (sheet.herz, sheet.out))),
        totals=(*successes, *(sheet.conditions for sheet in sheets)),
        fresh=successes,
    )
    return Played(plan, players)


def checks_left(scene: Scene) -> list[int]:
    """After each step, how many successes one character can still get."""
    left, after = 0, []
    for step in reversed(scene.steps):
        after.append(left)
        left += step.action is None
    return after[::-1]


# Looking ahead


class _Act(NamedTuple):
    """A scene with its turns, step by step, and with the party as it is at the scene's end."""

    scene: Scene | AdventureScene
    steps: list[list[Turn]]
    party: list[Player]
    rest: str
    regain: int


def _acts(
    played: Sequence[Scene | AdventureScene], party: Sequence[Character], rules: Rules, alone: bool
) -> list[_Act]:
    """Built from the last turn back to the first, so that each sheet knows what lies ahead of it."""
    aheads, acts = [Ahead()] * len(party), list[_Act]()
    seats = {fold(character.name): seat for seat, character in enumerate(party)}

    def players(bases: Sequence[str]) -> list[Player]:
        return [Player(one, bases[seat], rules, Sheet(seat, aheads[seat], alone)) for seat, one in enumerate(party)]

    for scene in reversed(played):
        rest, regain = (scene.rest, scene.regain) if isinstance(scene, AdventureScene) and acts else ("none", 0)
        if cleared := CLEARED_BY_REST[rest]:
            aheads = [ahead._replace(rests=tuple(dict.fromkeys([cleared, *ahead.rests]))) for ahead in aheads]
        bases = [scene.base_of(character.name) for character in party]
        act = _Act(scene, [], players(bases), rest, regain)
        for step in reversed(scene.steps):
            turns: list[Turn] = []
            for seat in reversed(range(len(party)) if step.who == ALL else [seats[fold(name)] for name in step.who]):
                turns.append(_turn(step, scene, seat, players(bases), seats))
                _look_back_over(turns[-1], aheads)
            act.steps.append(turns[::-1])
        act.steps.reverse()
        acts.append(act)
    return acts[::-1]


def _turn(step: Step, scene: Scene | AdventureScene, seat: int, party: list[Player], seats: dict[str, int]) -> Turn:
    helper = party[seats[fold(step.helper.who)]] if isinstance(step.helper, Helper) else None
    opponent = party[seats[fold(step.against.who)]] if isinstance(step.against, Opponent) else None
    patient = party[seats[fold(step.on)] if step.on else seat]
    return Turn(step, party[seat], helper, opponent, patient, scene.reroll_below or 0, scene.avoid or "never")


def _look_back_over(turn: Turn, aheads: list[Ahead]) -> None:
    """Add what a turn rolls and heals to what lies ahead of the turns before it."""
    for player, traits in _rolled_in(turn):
        ahead = aheads[player.sheet.seat]
        aheads[player.sheet.seat] = ahead._replace(rolled=ahead.rolled.union(traits))
    if turn.step.action:
        ahead = aheads[turn.patient.sheet.seat]
        aheads[turn.patient.sheet.seat] = ahead._replace(healed=ahead.healed | {turn.healed})


def _rolled_in(turn: Turn) -> Iterator[tuple[Player, Sequence[Trait]]]:
    if turn.step.action == "cope":
        yield turn.actor, turn.rolled
    for toll in _tolls_of(turn):
        yield toll.player, toll.rolled
    if turn.help_from_party:
        helper, trait = turn.help_from_party
        yield helper, [trait]


def _tolls_of(turn: Turn) -> Iterable[Toll]:
    return () if turn.step.action or turn.is_skipped else turn.tolls()


def _overflowing(acts: Sequence[_Act], rules: Rules) -> list[set[str]]:
    """For each scene, the stress that is worth counting: that which could overflow between one rest and the next."""
    since_rest, counters = Counter[str](), []
    for act in acts:
        for toll in (toll for turns in act.steps for turn in turns for toll in _tolls_of(turn)):
            since_rest[toll.player.sheet.stress(toll.rolled[1].name)] += toll.stress
        counters.append(since_rest)
        if act.rest != "none":
            since_rest = Counter()
    return [{name for name, points in counter.items() if points > rules.stress_capacity} for counter in counters]


# Stages


@dataclass(frozen=True)
class _Stager:
    overflowing: set[str]  # the columns of stress that are kept
    alone: bool  # the engine stops a lone character who is out, so nobody need ask who acts
    quick: bool

    def step(self, turns: Sequence[Turn], after_counting: Sequence[Move], name: str) -> Iterator[Stage]:
        for turn in turns:
            *stages, last = self._turn(turn, after_counting, f"{name} {turn.actor.character.name}")
            step_is_over = turn.step.who == ALL or turn is turns[-1]
            coming = [player.sheet.coming for player in (turn.actor, turn.helper, turn.opponent) if player]
            yield from stages
            yield replace(last, spent=(ACTING, HELPED, SUCCEEDED, *coming, *([STEP_TAKEN] if step_is_over else [])))

    def between_scenes(self, player: Player, act: _Act) -> Stage:
        sheet, stressed = player.sheet, self._stressed(player)
        moves = conditions.between_scenes(player, act.rest, act.regain, stressed)
        return _stage([sheet.herz, sheet.out, *map(sheet.stress, stressed), *sheet.all_columns()], moves)

    def _turn(self, turn: Turn, after_counting: Sequence[Move], name: str) -> Iterator[Stage]:
        if not self.alone:
            outs = [player.sheet.out for player in (turn.actor, turn.opponent) if player]
            yield _stage([*outs, STEP_TAKEN, ACTING], [turn.stepping_up()])
        if turn.step.action:
            yield self._only_if(ACTING, self._healing(turn), name)
        elif not turn.is_skipped:
            yield self._only_if(ACTING, self._rolling(turn), name)
            yield _stage([SUCCEEDED, POOLED, turn.actor.sheet.successes], [turn.counting(), *after_counting])
            for toll in turn.tolls():
                if stage := self._suffering(toll, turn.avoid):
                    yield self._only_if(toll.due, stage, f"{name} {toll.player.character.name}")

    def _only_if(self, column: str, stage: Stage, name: str) -> Stage:
        if self.alone:
            return stage
        moves = tuple(move.only_where(lambda state: state[column] == 1) for move in stage.moves)
        return replace(stage, columns=(*stage.columns, column), moves=moves, name=name)

    def _rolling(self, turn: Turn) -> Stage:
        sheet = turn.actor.sheet
        columns = [*turn.actor.hurt(turn.rolled), sheet.herz, sheet.coming, SUCCEEDED]
        if turn.step.helper:
            columns.append(HELPED)
        if turn.help_from_party:
            helper, trait = turn.help_from_party
            columns += [helper.sheet.out, helper.sheet.hurt(trait)]
        if turn.opposition_from_party:
            opponent, traits = turn.opposition_from_party
            columns += [opponent.sheet.coming, *opponent.hurt(traits)]
        moves = shortcuts.with_fewer_totals(turn.rolling(), turn) if self.quick else turn.rolling()
        return _stage(columns, moves, _WHILE_ROLLING)

    def _suffering(self, toll: Toll, avoid: str) -> Stage | None:
        player, sheet = toll.player, toll.player.sheet
        columns = [sheet.coming, sheet.herz, sheet.out, *player.hurt(toll.rolled)]
        if toll.harm_to:
            columns += sheet.columns_of(toll.harm_to)
        if toll.stress and (stress := sheet.stress(toll.rolled[1].name)) in self.overflowing:
            columns += [stress, *sheet.columns_of(toll.opposite)]
        elif toll.harm_to:
            toll = replace(toll, stress=0)
        else:
            return None
        return _stage(columns, self._by_band(conditions.suffering(toll, avoid), player), HURT_BEFORE)

    def _healing(self, turn: Turn) -> Stage:
        player = turn.patient
        columns = player.sheet.columns_of(turn.healed, healing=True)
        if turn.step.action == "recover":
            return _stage(columns, conditions.recovering(player, turn.healed))
        stressed = self._stressed(player)
        columns += [*player.hurt(turn.rolled), *map(player.sheet.stress, stressed)]
        moves = conditions.coping(player, turn.rolled, turn.healed, stressed)
        return _stage(columns, self._by_band(moves, player), (COPED,))

    def _by_band(self, moves: Iterable[Move], player: Player) -> Iterable[Move]:
        return shortcuts.by_band(moves, player.rules) if self.quick else moves

    def _stressed(self, player: Player) -> tuple[str, ...]:
        return tuple(emotion for emotion in EMOTIONS if player.sheet.stress(emotion) in self.overflowing)


def _stage(columns: Iterable[str], moves: Iterable[Move], scratch: tuple[str, ...] = ()) -> Stage:
    return Stage(tuple(dict.fromkeys(columns)), tuple(moves), scratch)
