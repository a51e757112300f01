"""The states of a chain and the transitions between them, and an order in which to solve them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.processes.chains.listing import spans
from probkit.engine.processes.chains.model import ROUNDS, Chain
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE, Budget

_CHUNK = 2**20  # transitions that are counted at a time


class Moves(NamedTuple):
    """The transitions from some states."""

    owners: Array  # the position of the state before, among those asked for
    targets: Array  # the number of the state after
    chances: Array


class Level(NamedTuple):
    """States that lead only to later levels or, if they are ``looped``, to each other as well."""

    states: Array
    looped: bool = False


@dataclass(frozen=True, eq=False)
class Graph:
    """States are numbered, and the first ones are those of the ``start``.

    Without a most number of rounds, a transition from a state to itself is left out. The rest then add up to the
    chance of leaving it.
    """

    chain: Chain
    start: Cases
    states: Columns
    ended: Array
    running: Array
    habit: Array
    allowed: Array  # [choice, state]
    firsts: Array  # [choice, state]: where its transitions begin in the next two
    lengths: Array  # [choice, state]
    targets: Array
    chances: Array
    cutoff: float  # of the dice, in each round

    @property
    def size(self) -> int:
        return len(self.running)

    @property
    def fractions(self) -> bool:
        return bool(self.start.weights.dtype == object)

    @property
    def beyond(self) -> Array:
        """Which states lie beyond the cut-off."""
        return np.asarray(~self.running & ~self.ended)

    def moves(self, states: Array, choices: Array | int) -> Moves:
        owners, places = spans(self.firsts[choices, states], self.lengths[choices, states])
        return Moves(owners, self.targets[places], self.chances[places])

    def successors(self, states: Array) -> Array:
        """Where any choice leads from these states, in their order, with repeats."""
        places = spans(self.firsts[:, states].T.ravel(), self.lengths[:, states].T.ravel()).places
        return np.asarray(self.targets[places])

    @functools.cached_property
    def levels(self) -> list[Level]:
        """The running states, from the start to the end."""
        arrivals = np.zeros(self.size, np.int64)
        for first in range(0, len(self.targets), _CHUNK):
            arrivals += np.bincount(self.targets[first : first + _CHUNK], minlength=self.size)
        layers = _topological(arrivals, self.running, self.successors)
        if sum(map(len, layers)) == np.count_nonzero(self.running):
            return [Level(layer) for layer in layers]
        return self._levels_with_loops()

    def _levels_with_loops(self) -> list[Level]:
        """States that can reach each other (a strongly connected component) share a level."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        lengths, targets = self.lengths.sum(axis=0), self.successors(np.arange(self.size))
        owners = np.arange(self.size, dtype=np.int32).repeat(lengths)
        links = csr_array((np.ones(len(targets), bool), (owners, targets)), (self.size, self.size))
        total, labels = connected_components(links, connection="strong")
        before, after = labels[owners], labels[targets]
        apart = before != after
        between = csr_array((apart[apart], (before[apart], after[apart])), (total, total))
        layers = _topological(
            np.bincount(between.indices, minlength=total),
            np.bincount(labels[self.running], minlength=total) > 0,
            lambda some: between.indices[
                spans(between.indptr[some], between.indptr[some + 1] - between.indptr[some])[1]
            ],
        )
        members, sizes = labels.argsort(kind="stable"), np.bincount(labels)
        firsts = sizes.cumsum() - sizes
        return [
            Level(np.sort(members[spans(firsts[layer], sizes[layer]).places]), bool(sizes[layer].max() > 1))
            for layer in layers
        ]


def _topological(arrivals: Array, wanted: Array, successors: Callable[[Array], Array]) -> list[Array]:
    """Kahn's order: each layer has the nodes whose ``arrivals`` all come from earlier ones. Loops are left over."""
    layers, ready = [], (wanted & (arrivals == 0)).nonzero()[0]
    while len(ready):
        layers.append(ready)
        reached = successors(ready)
        np.subtract.at(arrivals, reached, 1)
        ready = np.unique(reached[arrivals[reached] == 0])
        ready = ready[wanted[ready]]
    return layers


@dataclass(frozen=True, eq=False)
class Timed(Graph):
    """A graph whose states also hold the number of rounds played. All rounds share one list of transitions."""

    numbers: Array  # [rounds played, state of the plain graph]: its number here

    def moves(self, states: Array, choices: Array | int) -> Moves:
        owners, targets, chances = super().moves(states, choices)
        return Moves(owners, self.numbers[self.states[ROUNDS][states[0]] + 1][targets], chances)

    @functools.cached_property
    def levels(self) -> list[Level]:
        running = self.running.nonzero()[0]
        changes = np.diff(self.states[ROUNDS][running]).nonzero()[0] + 1
        return [Level(states) for states in np.split(running, changes) if len(states)]


def timed(graph: Graph, rounds: int) -> Timed:
    """Each state once for each round in which it can occur, since the best choice depends on the rounds left."""
    budget, layers, total = Budget(graph.fractions), [np.arange(len(graph.start.weights))], 0
    while len(layers) <= rounds and graph.running[layers[-1]].any():
        reached = graph.successors(layers[-1])
        budget.charge(len(reached) * (1 if graph.fractions else 4))
        layers.append(np.bincount(reached).nonzero()[0])
        limits.STATES.check(total := total + len(layers[-1]), TOO_LARGE)
    limits.STATE_MEMORY.check(4e-6 * len(layers) * graph.size, TOO_LARGE)
    plain, played = np.concatenate(layers), np.arange(len(layers)).repeat([len(layer) for layer in layers])
    numbers = np.zeros((len(layers), graph.size), np.int32)
    numbers[played, plain] = np.arange(len(plain))
    running = graph.running[plain] & (played < rounds)
    return Timed(
        graph.chain,
        graph.start,
        take(graph.states, plain) | {ROUNDS: played},
        ended=~running,
        running=running,
        habit=graph.habit[plain],
        allowed=graph.allowed[:, plain] & running,
        firsts=graph.firsts[:, plain],
        lengths=graph.lengths[:, plain],
        targets=graph.targets,
        chances=graph.chances,
        cutoff=graph.cutoff,
        numbers=numbers,
    )
