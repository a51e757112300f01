"""Best play as a few rules of thumb.

Each rule is true: wherever its conditions hold and its choice is allowed, no other choice is better. Each gain is
worked out by playing the habit with the rules so far. What the rules leave out is stated as the ``rest``.
"""

import contextlib
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array
from probkit.engine.processes.chains import policies
from probkit.engine.processes.chains.boxes import Box, Features
from probkit.engine.processes.chains.model import ROUNDS
from probkit.engine.processes.chains.refusals import Endless
from probkit.engine.processes.chains.solving import BestPlay

_MOST_RULES = 4
_SMALL = 0.02  # a rule must bring this share of all that best play gains
_NOTHING = 1e-11  # a gain below this share of the goal is rounding
_SETTLED = 1e-9  # decisions are left out where the cut-off is more likely than this to be reached


@dataclass(frozen=True)
class Condition:
    """A part of the state, or the number of the round if ``name`` is ROUNDS, lies from ``low`` to ``high``."""

    name: str
    low: int | None
    high: int | None
    flag: bool = False


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]  # all must hold
    choice: str
    restricted: bool  # the choice is not allowed everywhere that they do


@dataclass(frozen=True)
class Tip:
    """Rules, and what they add to the habit and the tips before. There are several if they pay only together."""

    rules: tuple[Rule, ...]
    gain: float


@dataclass(frozen=True)
class Advice:
    """Where two rules apply, the earlier one counts. The gains and the ``rest`` add up to all that best play gains."""

    tips: tuple[Tip, ...]
    rest: float
    is_chance: bool


def advise(best: BestPlay) -> Advice:
    """Add one rule after another, each where play so far loses the most."""
    graph, worth = best.graph, best.decided.worth
    settled = graph.running & (policies.escape(graph) < _SETTLED)
    states = settled.nonzero()[0]
    top = worth[:, states].max(axis=0, initial=-np.inf)
    beaten, allowed = policies.beats(top, worth[:, states]), graph.allowed[:, states]
    features = Features({name: column[states] + (name == ROUNDS) for name, column in graph.states.items()})
    policy, taken = graph.habit.copy(), np.zeros(len(states), bool)
    visits, reached = _played(best, policy)
    most = float(best.goal)
    noise, whole_gain = _NOTHING * max(abs(most), 1), most - reached
    tips, pending = list[Tip](), list[Rule]()
    for _ in range(_MOST_RULES):
        at = policy[states], np.arange(len(states))
        losses = np.where(beaten[at], visits[states] * (top - worth[:, states][at]), 0)
        if most - reached <= noise or not losses.any():
            break
        choice, box = _best_box(features, losses, allowed & ~beaten, allowed & beaten)
        inside = features.inside(box)
        changed = inside & allowed[choice] & ~taken
        policy[states[changed]], taken = choice, taken | changed
        conditions = tuple(Condition(name, *ends, flag=name in graph.chain.flags) for name, ends in box.items())
        pending.append(Rule(conditions, graph.chain.choices[choice].name, not allowed[choice, inside].all()))
        with contextlib.suppress(Endless):  # a further rule may lead out again
            visits, goal = _played(best, policy)
            if goal - reached > _SMALL * whole_gain:
                tips.append(Tip(tuple(pending), goal - reached))
                reached, pending = goal, []
    return Advice(tuple(tips), most - reached if most - reached > noise else 0.0, best.is_chance)


def _played(best: BestPlay, policy: Array) -> tuple[Array, float]:
    """The visits to each state under a policy, and the goal that it gets."""
    visits, ended = policies.visits(best.graph, policy).astype(float), best.graph.ended
    return visits, float((visits[ended] * best.goals[ended].astype(float)).sum() / visits[ended].sum())


def _best_box(features: Features, losses: Array, right: Array, wrong: Array) -> tuple[int, Box]:
    """The choice and the box that mend the most losses. ``right`` and ``wrong`` are [choice, state]."""
    found = [
        (float((losses * right[choice])[features.inside(box)].sum()), -len(box), choice, box)
        for choice in range(len(right))
        if losses[right[choice]].any()
        for box in features.boxes(losses * right[choice], wrong[choice])
    ]
    return max(found, key=lambda one: one[:2])[2:]
