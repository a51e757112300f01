"""Tricks that keep the states of a scene few. None changes a figure that is asked for, and none is a rule.

Each takes moves that ``scenes`` or ``conditions`` made, and returns moves with the same effect on the game.
"""

import functools
import itertools
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, group, reached
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import END, Choice, Move
from probkit.engine.rolls.crossing import Inputs, pmf_and_cutoff
from probkit.engine.running.budget import TOO_LARGE
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.conditions import OUT_UNPAID, Changes, Toll
from probkit.games.herz.rules.scenes import (
    CHECK,
    HELP,
    HELPED,
    HELPING,
    LOCKED,
    OPPOSING,
    OPPOSITION,
    OWN,
    POOLED,
    STRONG,
    Turn,
)
from probkit.games.herz.rules.settings import ACCEPTED_RESULT, DOUBLE_ONE, LOWEST_FAILURE, Rules
from probkit.games.herz.tables.experiments import coarse

Moves = Iterable[Move | Choice]
HOPELESS = OUT_UNPAID + 1  # one more reason for a single scene to end


@dataclass(frozen=True)
class _RoundedDice:
    """A move's dice, with the total rounded down to the highest of the cuts that it reaches."""

    dice: Callable[..., Inputs]
    cuts: tuple[int, ...]

    def __call__(self, *by: int) -> Inputs:
        return {"total": coarse(cast(Node, self.dice(*by)["total"]), self.cuts)}


def _rounded(move: Move, dice: MoveDice, cuts: tuple[int, ...]) -> Move:
    return Move(
        move.rule, move.reads, move.sets, move.when, MoveDice(_RoundedDice(dice.inputs, cuts), dice.by, dice.name)
    )


def _each_roll(moves: Moves, change: Callable[[Move, MoveDice], Move]) -> Iterator[Move | Choice]:
    """The moves, with a change to each that rolls dice, also among the options of a choice."""

    def changed(move: Move) -> Move:
        return change(move, move.dice) if isinstance(move.dice, MoveDice) else move

    for move in moves:
        yield changed(move) if isinstance(move, Move) else replace(move, options=[*map(changed, move.options)])


def by_band(moves: Moves, rules: Rules) -> Moves:
    """Of an avoiding or coping check, only the band matters."""
    return _each_roll(moves, lambda move, dice: _rounded(move, dice, rules.bands))


def with_fewer_totals(moves: Moves, turn: Turn) -> Moves:
    """The actor's and the helper's totals, each rounded down to the least that does the same."""
    if turn.step.helper and ACCEPTED_RESULT.is_set(turn.rules):
        return _under_a_formula(list(moves), turn)
    if turn.step.against:
        return _each_roll(
            moves, lambda move, dice: move if dice.name == OPPOSITION else _in_a_contest(move, dice, turn)
        )
    return _each_roll(moves, lambda move, dice: _rounded(move, dice, (*turn.rules.bands, turn.reroll_below)))


# Contests


def _deciding_gaps(turn: Turn) -> list[int]:
    """The leads at which a contest's meaning changes. A close loss matters only to an opponent from the party."""
    close_loss, _, close_win, clear_win = rolls.gap_cuts(turn.rules)
    return [close_loss, close_win, clear_win] if turn.opponent else [close_win, clear_win]


def _in_a_contest(move: Move, dice: MoveDice, turn: Turn) -> Move:
    """What matters of a total depends on the opponent's, so each case has its own cuts."""
    gaps = _deciding_gaps(turn)

    def cuts(state: Columns) -> list[Array | int]:
        deciding = [np.maximum(state[OPPOSING] + gap, LOWEST_FAILURE) for gap in gaps]
        return [LOWEST_FAILURE, *deciding] if dice.name == CHECK else [*deciding]

    def rule(state: Columns, total: Array) -> Changes:
        rounded = np.full_like(total, DOUBLE_ONE)
        for cut in cuts(state):
            rounded = np.where(total >= cut, cut, rounded)
        changes = dict(move.rule(state, total=rounded))
        if dice.name == CHECK:
            changes |= _forgetting_totals(cast(Columns, ChainMap(changes, cast(Changes, state))), turn, gaps)
        return changes

    reads = [*move.reads, OPPOSING]
    sets = list(move.sets)
    if dice.name == CHECK:
        reads += [*turn.totals, turn.actor.columns.herz]
        sets += [OPPOSING, HELP, STRONG]
    return Move(rule, reads, sets, move.when, replace(dice, cuts=cuts))


def _forgetting_totals(state: Columns, turn: Turn, gaps: list[int]) -> Changes:
    """Once no reroll can improve a contest, all that ended alike get the same made-up totals, and so become one."""
    lead = turn.result(state) - state[OPPOSING]
    cannot_pay = state[turn.actor.columns.herz] < turn.rules.reroll_cost
    is_over = state[LOCKED] | cannot_pay | (lead >= gaps[-1])

    worst_lead = gaps[0] - 1
    least_lead_alike = np.take([worst_lead, *gaps], reached(lead, gaps))
    opposing = LOWEST_FAILURE - worst_lead  # high enough that the worst loss is no double 1
    made_up: Changes = {OPPOSING: opposing, OWN: opposing + least_lead_alike, HELP: 0, STRONG: 0, LOCKED: 1}
    return {name: np.where(is_over, value, state[name]) for name, value in made_up.items()}


# Help by a formula, of which nothing can be assumed


def _under_a_formula(moves: list[Move | Choice], turn: Turn) -> Moves:
    """Try the rules on every pair of totals, and join neighbouring totals that always mean the same.

    Only neighbours are joined, so that a reroll's "better result" is still the better one.
    """
    by_roll = {
        move.dice.name: move.dice for move in moves if isinstance(move, Move) and isinstance(move.dice, MoveDice)
    }
    if HELPING not in by_roll:
        return moves
    table = functools.cache(lambda: _HelpedResults.of(by_roll[CHECK], by_roll[HELPING], turn))

    def helper_cuts(state: Columns) -> list[Array | int]:
        kinds, examples = group([state[OPPOSING]], len(state[OPPOSING]))
        meanings = (_meaning(table().results, opposing, turn) for opposing in state[OPPOSING][examples, None, None])
        changes = np.array([(meaning[1:] != meaning[:-1]).any(axis=1) for meaning in meanings])
        return _cuts_at(changes, table().helps, kinds)

    def own_cuts(state: Columns) -> list[Array | int]:
        kinds, examples = group([state[OPPOSING], state[HELP], state[HELPED]], len(state[OPPOSING]))
        owns = table().owns
        helped = state[HELPED][examples] == 1
        results = np.tile(owns, (len(examples), 1))
        results[helped] = table().results[table().helps.searchsorted(state[HELP][examples][helped])]
        meaning = _meaning(results, state[OPPOSING][examples, None], turn)
        return _cuts_at((meaning[:, 1:] != meaning[:, :-1]) | (owns[:-1] == DOUBLE_ONE), owns, kinds)

    cuts = {HELPING: helper_cuts, CHECK: own_cuts}

    def with_cuts(move: Move, dice: MoveDice) -> Move:
        return replace(move, reads=[*move.reads, OPPOSING, HELP, HELPED], dice=replace(dice, cuts=cuts.get(dice.name)))

    return _each_roll(moves, with_cuts)


class _HelpedResults(NamedTuple):
    helps: Array  # every total that the helper can roll
    owns: Array  # and the actor
    results: Array  # [help, own]

    @classmethod
    def of(cls, check: MoveDice, helping: MoveDice, turn: Turn) -> "_HelpedResults":
        helps = _every_total(helping)
        owns = _every_total(check)
        limits.VALUES.check(len(helps) * len(owns), TOO_LARGE)
        results = rolls.accepted(np.tile(owns, len(helps)), helps.repeat(len(owns)), turn.rules)
        return cls(helps, owns, results.reshape(len(helps), len(owns)))


def _every_total(dice: MoveDice) -> Array:
    """With and without each condition, and a strength."""
    ways = (dice.inputs(*by)["total"] for by in itertools.product((0, 1), repeat=len(dice.by)))
    return np.unique(np.concatenate([pmf_and_cutoff(cast(Node, way), False)[0].values for way in ways]))


def _meaning(results: Array, opposing: Array, turn: Turn) -> Array:
    """One number for all that follows from a result: its band or the contest's end, and whether to reroll by habit."""
    flat = {OWN: results.ravel(), OPPOSING: np.broadcast_to(opposing, results.shape).ravel()}
    state = flat | dict.fromkeys((HELP, HELPED), np.zeros(results.size, np.int8))  # the help is in the results
    outcome = turn.contest(state) if turn.step.against else turn.band(state)
    return np.asarray(2 * outcome + turn.wants_to_reroll(state)).reshape(results.shape)


def _cuts_at(changes: Array, totals: Array, kinds: Array) -> list[Array | int]:
    """From [kind, gap between two totals] where the meaning changes, the first, second, ... cut of each case."""
    beyond = totals[-1] + 1  # fills up the cases with fewer cuts
    cuts = np.sort(np.where(changes, totals[1:], beyond), axis=1)[:, : changes.sum(axis=1).max()]
    return [*cuts[kinds].T, int(beyond)]


# Stress


def overflowing(scenes: Sequence[tuple[Iterable[Toll], str]], rules: Rules) -> list[set[str]]:
    """From each scene's tolls and rest, the stress that is worth counting: that which could overflow between rests."""
    since_rest: Counter[str] = Counter()
    counters = []
    for tolls, rest in scenes:
        for toll in tolls:
            since_rest[_stress_of(toll)] += toll.stress
        counters.append(since_rest)
        if rest != "none":
            since_rest = Counter()
    return [{name for name, points in counter.items() if points > rules.stress_capacity} for counter in counters]


def without_idle_stress(toll: Toll, worth_counting: set[str]) -> Toll:
    return toll if _stress_of(toll) in worth_counting else replace(toll, stress=0)


def _stress_of(toll: Toll) -> str:
    return toll.player.columns.stress(toll.rolled[1].name)


# Successes


def stop_counting(need: int) -> Move:
    """Successes beyond the need change nothing. Each character's own are added up outside the state."""
    return Move(lambda _: {POOLED: need}, sets=[POOLED], when=lambda state: state[POOLED] > need)


def give_up(need: int, checks_left: int) -> Move:
    """A character alone, who can no longer win, stops. Of all figures, only the chance to win stays right."""
    return Move(
        lambda _: {END: HOPELESS}, reads=[POOLED], sets=[END], when=lambda state: state[POOLED] + checks_left < need
    )
