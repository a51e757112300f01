"""Tricks that keep the states of a scene few. None changes a figure that is asked for, and none is a rule.

Each takes moves that ``scenes`` or ``conditions`` made, and returns moves with the same effect on the game.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Node
from probkit.engine.processes.plans import END, Move
from probkit.engine.processes.thresholds import reached
from probkit.engine.rolls.crossing import Inputs
from probkit.games.herz import rolls
from probkit.games.herz.conditions import OUT_UNPAID, Changes
from probkit.games.herz.rules import DOUBLE_ONE, Rules
from probkit.games.herz.scenes import CHECK, HELP, HELPING, LOCKED, OPPOSING, OWN, POOLED, STRONG, Turn

HOPELESS = OUT_UNPAID + 1  # one more reason for a single scene to end
_ABOVE_DOUBLE_ONE = DOUBLE_ONE + 1


@dataclass(frozen=True)
class _RoundedDice:
    """A move's dice, with the total rounded down to the highest of the cuts that it reaches."""

    dice: Callable[..., Inputs]
    cuts: tuple[int, ...]

    def __call__(self, *by: int) -> Inputs:
        return {"total": rolls.coarse(cast(Node, self.dice(*by)["total"]), self.cuts)}


def by_band(moves: Iterable[Move], rules: Rules) -> Iterator[Move]:
    """Of an avoiding or coping check, only the band matters."""
    for move in moves:
        yield replace(move, dice=_RoundedDice(move.dice, rules.bands)) if move.roll else move


def with_fewer_totals(moves: Iterable[Move], turn: Turn) -> Iterator[Move]:
    """The actor's and the helper's totals, each rounded down to the least that does the same."""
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
        deciding = [np.maximum(state[OPPOSING] + gap, _ABOVE_DOUBLE_ONE) for gap in gaps]
        return [_ABOVE_DOUBLE_ONE, *deciding] if move.roll == CHECK else [*deciding]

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
    opposing = _ABOVE_DOUBLE_ONE - worst_lead  # high enough that the worst loss is no double 1
    made_up: Changes = {OPPOSING: opposing, OWN: opposing + least_lead_alike, HELP: 0, STRONG: 0, LOCKED: 1}
    return {name: np.where(is_over, value, state[name]) for name, value in made_up.items()}


# Successes


def stop_counting(need: int) -> Move:
    """Successes beyond the need change nothing. Each character's own are added up outside the state."""
    return Move(lambda _: {POOLED: need}, when=lambda state: state[POOLED] > need)


def give_up(need: int, checks_left: int) -> Move:
    """A character alone, who can no longer win, stops. Of all figures, only the chance to win stays right."""
    return Move(lambda _: {END: HOPELESS}, when=lambda state: state[POOLED] + checks_left < need)
