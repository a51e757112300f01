"""Tricks that keep the states of a scene few. None changes a figure that is asked for, and none is a rule.

Each takes moves that ``scenes`` or ``conditions`` made, and returns moves with the same effect on the game.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, group
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.plans import END, Move
from probkit.engine.processes.thresholds import reached
from probkit.engine.rolls.crossing import Inputs, pmf_and_cutoff
from probkit.engine.running.budget import TOO_LARGE
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.conditions import OUT_UNPAID, Changes
from probkit.games.herz.rules.scenes import CHECK, HELP, HELPED, HELPING, LOCKED, OPPOSING, OWN, POOLED, STRONG, Turn
from probkit.games.herz.rules.settings import ACCEPTED_RESULT, DOUBLE_ONE, LOWEST_FAILURE, Rules
from probkit.games.herz.tables.experiments import coarse

HOPELESS = OUT_UNPAID + 1  # one more reason for a single scene to end


@dataclass(frozen=True)
class _RoundedDice:
    """A move's dice, with the total rounded down to the highest of the cuts that it reaches."""

    dice: Callable[..., Inputs]
    cuts: tuple[int, ...]

    def __call__(self, *by: int) -> Inputs:
        return {"total": coarse(cast(Node, self.dice(*by)["total"]), self.cuts)}


def by_band(moves: Iterable[Move], rules: Rules) -> Iterator[Move]:
    """Of an avoiding or coping check, only the band matters."""
    for move in moves:
        yield replace(move, dice=_RoundedDice(move.dice, rules.bands)) if move.roll else move


def with_fewer_totals(moves: Iterable[Move], turn: Turn) -> Iterator[Move]:
    """The actor's and the helper's totals, each rounded down to the least that does the same."""
    if turn.step.helper and ACCEPTED_RESULT.is_set(turn.rules):
        yield from _under_a_formula(list(moves), turn)
        return
    for move in moves:
        if move.roll not in (CHECK, HELPING):
            yield move
        elif turn.step.against:
            yield _in_a_contest(move, turn)
        else:
            yield replace(move, dice=_RoundedDice(move.dice, (*turn.rules.bands, turn.reroll_below)))


# Contests


def _deciding_gaps(turn: Turn) -> list[int]:
    """The leads at which a contest's meaning changes. A close loss matters only to an opponent from the party."""
    close_loss, _, close_win, clear_win = rolls.gap_cuts(turn.rules)
    return [close_loss, close_win, clear_win] if turn.opponent else [close_win, clear_win]


def _in_a_contest(move: Move, turn: Turn) -> Move:
    """What matters of a total depends on the opponent's, so each case has its own cuts."""
    gaps = _deciding_gaps(turn)

    def cuts(state: Columns) -> list[Array | int]:
        deciding = [np.maximum(state[OPPOSING] + gap, LOWEST_FAILURE) for gap in gaps]
        return [LOWEST_FAILURE, *deciding] if move.roll == CHECK else [*deciding]

    def apply(state: Columns, total: Array) -> Changes:
        rounded = np.full_like(total, DOUBLE_ONE)
        for cut in cuts(state):
            rounded = np.where(total >= cut, cut, rounded)
        changes = dict(move.apply(state, total=rounded))
        if move.roll == CHECK:
            changes |= _forgetting_totals(cast(Columns, state | changes), turn, gaps)
        return changes

    return replace(move, apply=apply, cuts=cuts)


def _forgetting_totals(state: Columns, turn: Turn, gaps: list[int]) -> Changes:
    """Once no reroll can improve a contest, all that ended alike get the same made-up totals, and so become one."""
    lead = turn.result(state) - state[OPPOSING]
    cannot_pay = state[turn.actor.sheet.herz] < turn.rules.reroll_cost
    is_over = state[LOCKED] | cannot_pay | (lead >= gaps[-1])

    worst_lead = gaps[0] - 1
    least_lead_alike = np.take([worst_lead, *gaps], reached(lead, gaps))
    opposing = LOWEST_FAILURE - worst_lead  # high enough that the worst loss is no double 1
    made_up: Changes = {OPPOSING: opposing, OWN: opposing + least_lead_alike, HELP: 0, STRONG: 0, LOCKED: 1}
    return {name: np.where(is_over, value, state[name]) for name, value in made_up.items()}


# Help by a formula, of which nothing can be assumed


def _under_a_formula(moves: list[Move], turn: Turn) -> Iterator[Move]:
    """Try the rules on every pair of totals, and join neighbouring totals that always mean the same.

    Only neighbours are joined, so that a reroll's "better result" is still the better one.
    """
    by_roll = {move.roll: move for move in moves}
    if HELPING not in by_roll:
        yield from moves
        return
    table = functools.cache(lambda: _HelpedResults.of(by_roll[CHECK], by_roll[HELPING], turn))

    def helper_cuts(state: Columns) -> list[Array | int]:
        kinds, examples = group([state[OPPOSING]], len(state[OPPOSING]))
        meanings = (_meaning(table().results, opposing, turn) for opposing in state[OPPOSING][examples, None, None])
        changes = np.array([(meaning[1:] != meaning[:-1]).any(axis=1) for meaning in meanings])
        return _cuts_at(changes, table().helps, kinds)

    def own_cuts(state: Columns) -> list[Array | int]:
        kinds, examples = group([state[OPPOSING], state[HELP], state[HELPED]], len(state[OPPOSING]))
        owns, helped = table().owns, state[HELPED][examples] == 1
        results = np.tile(owns, (len(examples), 1))
        results[helped] = table().results[table().helps.searchsorted(state[HELP][examples][helped])]
        meaning = _meaning(results, state[OPPOSING][examples, None], turn)
        return _cuts_at((meaning[:, 1:] != meaning[:, :-1]) | (owns[:-1] == DOUBLE_ONE), owns, kinds)

    cuts = {HELPING: helper_cuts, CHECK: own_cuts}
    yield from (replace(move, cuts=cuts.get(move.roll)) for move in moves)


class _HelpedResults(NamedTuple):
    helps: Array  # every total that the helper can roll
    owns: Array  # and the actor
    results: Array  # [help, own]

    @classmethod
    def of(cls, check: Move, helping: Move, turn: Turn) -> "_HelpedResults":
        helps, owns = _every_total(helping), _every_total(check)
        limits.VALUES.check(len(helps) * len(owns), TOO_LARGE)
        results = rolls.accepted(np.tile(owns, len(helps)), helps.repeat(len(owns)), turn.rules)
        return cls(helps, owns, results.reshape(len(helps), len(owns)))


def _every_total(move: Move) -> Array:
    """With and without each condition, and a strength."""
    ways = (move.dice(*by)["total"] for by in itertools.product((0, 1), repeat=len(move.by)))
    return np.unique(np.concatenate([pmf_and_cutoff(cast(Node, dice), False)[0].values for dice in ways]))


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


# Successes


def stop_counting(need: int) -> Move:
    """Successes beyond the need change nothing. Each character's own are added up outside the state."""
    return Move(lambda _: {POOLED: need}, when=lambda state: state[POOLED] > need)


def give_up(need: int, checks_left: int) -> Move:
    """A character alone, who can no longer win, stops. Of all figures, only the chance to win stays right."""
    return Move(lambda _: {END: HOPELESS}, when=lambda state: state[POOLED] + checks_left < need)
