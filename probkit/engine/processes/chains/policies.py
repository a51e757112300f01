"""What a policy leads to, and which policy is best. A policy is an array with a choice for each state of a graph."""

from typing import NamedTuple

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, add_up
from probkit.engine.processes.chains.graph import Graph, Level, Moves
from probkit.engine.processes.chains.loops import Loop
from probkit.engine.processes.chains.model import zeros
from probkit.engine.processes.chains.refusals import never_ends

_TIE = 1e-12  # floats that differ by less than this share count as equal
_NOISE = 1e-15  # and so do those that differ by less than this
_ITERATIONS = 1_000  # policy iteration takes about ten


class Decided(NamedTuple):
    policy: Array
    values: Array  # the goal that is expected from each state
    worth: Array  # [choice, state]: the same, as a float, after making that choice; -inf where it leads nowhere


def visits(graph: Graph, policy: Array) -> Array:
    """For a running state, the mean number of rounds spent in it; for any other, the chance to stop there."""
    found = zeros(graph.size, graph.fractions)
    found[: len(graph.start.weights)] = graph.start.weights
    for level in graph.levels:
        states, moves = level.states, graph.moves(level.states, policy[level.states])
        if level.looped:
            loop, moves = _split(states, moves)
            _check_ending(graph, states, loop.stuck())
            found[states] = loop.solve(found[states], forwards=True)
        else:
            leaving = add_up(moves.owners, moves.chances, len(states))
            _check_ending(graph, states, leaving == 0)
            found[states] /= leaving
        np.add.at(found, moves.targets, found[states][moves.owners] * moves.chances)
    return found


def best(graph: Graph, goals: Array) -> Decided:
    """The policy that makes the most of ``goals``, which give the value of each state that is not running.

    This is backward induction: value(state) = max over choices of the sum of chance × value(next state). Within a
    loop it is policy iteration from the habit. A choice replaces the habit only where it is strictly better, so best
    play never stalls for ever.
    """
    decided = Decided(graph.habit.copy(), goals.copy(), np.full(graph.allowed.shape, -np.inf))
    for level in reversed(graph.levels):
        states = level.states
        if level.looped:
            worth = _iterate(graph, level, decided)
        else:
            _check_ending(graph, states, graph.lengths[graph.habit[states], states] == 0)
            worth = _worth(graph, states, decided.values)
            decided.policy[states] = _improved(worth, graph.habit[states])
            decided.values[states] = worth[decided.policy[states], np.arange(len(states))]
        decided.worth[:, states] = worth
    return decided


def escape(graph: Graph) -> Array:
    """From each state, the highest chance that any play has to get beyond the cut-off."""
    beyond = graph.beyond
    scale = 1e200  # so that the least of chances stand clear of the noise that counts as a tie
    return best(graph, beyond * scale).values / scale if beyond.any() else np.zeros(graph.size)


def beats(one: Array, other: Array) -> Array:
    """Where ``one``, which is finite, is higher by more than rounding."""
    if one.dtype == object:
        return np.asarray(one > other)
    return np.asarray(one > other + (_TIE * np.abs(one) + _NOISE))


def _worth(graph: Graph, states: Array, values: Array) -> Array:
    """[choice, state]: the value of keeping to that choice until the state changes."""
    choices, rows = graph.lengths[:, states].nonzero()
    owners, targets, chances = graph.moves(states[rows], choices)
    firsts = owners.searchsorted(np.arange(len(rows)))
    worth = np.full((len(graph.allowed), len(states)), -np.inf, values.dtype)
    worth[choices, rows] = np.add.reduceat(chances * values[targets], firsts) / np.add.reduceat(chances, firsts)
    return worth


def _improved(worth: Array, policy: Array) -> Array:
    """The policy, or where that can be beaten, the first choice that cannot."""
    unbeaten = ~beats(worth.max(axis=0), worth)
    return np.where(unbeaten[policy, np.arange(len(policy))], policy, unbeaten.argmax(axis=0))


def _iterate(graph: Graph, level: Level, decided: Decided) -> Array:
    """Improve the decisions in a loop until none can be. Returns the worth of each choice."""
    states, values = level.states, decided.values
    policy = habit = graph.habit[states]
    loop, out = _split(states, graph.moves(states, policy))
    _check_ending(graph, states, loop.stuck())
    for _ in range(_ITERATIONS):
        gains = add_up(out.owners, out.chances * values[out.targets], len(states))
        values[states] = loop.solve(gains, forwards=False)
        worth = _worth(graph, states, values)
        better = _still_ending(graph, states, _improved(worth, policy), policy)
        if (better == policy).all():
            tied = ~beats(worth.max(axis=0), worth[habit, np.arange(len(states))])
            decided.policy[states] = _still_ending(graph, states, np.where(tied, habit, policy), policy)
            return worth
        policy = better
        loop, out = _split(states, graph.moves(states, policy))
    raise InputError("the choices are too close to tell which is best. Ask for fractions, or limit the rounds.")


def _still_ending(graph: Graph, states: Array, wished: Array, safe: Array) -> Array:
    """The ``wished`` policy, but the ``safe`` one wherever equally good choices would go round in circles."""
    if (wished == safe).all():
        return safe
    return np.where(_split(states, graph.moves(states, wished))[0].stuck(), safe, wished)


def _split(states: Array, moves: Moves) -> tuple[Loop, Moves]:
    """The transitions among some sorted states, and those that lead out."""
    places = np.minimum(states.searchsorted(moves.targets), len(states) - 1)
    within = states[places] == moves.targets
    out = Moves(*(part[~within] for part in moves))
    exits = add_up(out.owners, out.chances, len(states))
    return Loop(moves.owners[within], places[within], moves.chances[within], exits), out


def _check_ending(graph: Graph, states: Array, stuck: Array) -> None:
    if stuck.any():
        raise never_ends(graph.chain, graph.states, states[stuck.argmax()])
