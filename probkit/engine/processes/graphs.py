"""One stage of a plan as a layered graph over the few columns it touches.

A whole state is a pair: its *local* columns, which the stage touches, and the *rest*. Chances and values are held in
a matrix [local state, rest], so each move is worked out once for each local state, however many rests there are.
"""

import functools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array, Columns, add_up, group, group_lines, take
from probkit.engine.processes.plans import END, Stage
from probkit.engine.processes.rowwise import others
from probkit.engine.processes.transitions import Transitions, arrivals, listed
from probkit.engine.running.budget import Budget

_CELLS = 2**19  # matrix cells at a time
_EDGE_BYTES = 150  # with its transpose, and both laid out for products


@dataclass(frozen=True, eq=False)
class Edges:
    """A sparse matrix of chances, sorted by row."""

    rows: Array
    columns: Array
    chances: Array

    @functools.cached_property
    def filled(self) -> Array:
        """The rows that are not empty."""
        return np.bincount(self.rows).nonzero()[0]

    @functools.cached_property
    def transposed(self) -> "Edges":
        order = self.columns.argsort(kind="stable")
        return Edges(self.columns[order], self.rows[order], self.chances[order])

    @functools.cached_property
    def _dense(self) -> tuple[Array, Array] | None:
        """The columns that are not empty and their contents, unless most of those would be 0."""
        columns = np.bincount(self.columns).nonzero()[0]
        if len(self.filled) * len(columns) > 8 * len(self.rows) + 2048:
            return None
        dense = np.zeros((len(self.filled), len(columns)))
        dense[self.filled.searchsorted(self.rows), columns.searchsorted(self.columns)] = self.chances
        return columns, dense

    @functools.cached_property
    def _bundles(self) -> list[tuple[Array, Array, Array]]:
        """Rows of about equal length, padded to rectangles: their positions, columns and chances."""
        starts, lengths = self.rows.searchsorted(self.filled), np.bincount(self.rows)[self.filled]
        kinds, bundles = np.frexp(lengths - 1)[1], []
        for kind in np.bincount(kinds).nonzero()[0]:
            own = (kinds == kind).nonzero()[0]
            places, length = np.arange(lengths[own].max()), lengths[own, None]
            edges = starts[own, None] + np.minimum(places, length - 1)
            bundles.append((own, self.columns[edges], np.where(places < length, self.chances[edges], 0)))
        return bundles

    def times(self, matrix: Array) -> Array:
        """The ``filled`` rows of the product with a matrix."""
        if matrix.dtype == object:
            return np.add.reduceat(matrix[self.columns] * self.chances[:, None], self.rows.searchsorted(self.filled))
        if self._dense:
            return np.asarray(self._dense[1] @ matrix.take(self._dense[0], axis=0))
        product = np.empty((len(self.filled), matrix.shape[1]))
        for own, columns, chances in self._bundles:
            product[own] = np.einsum("re,rec->rc", chances, matrix.take(columns, axis=0))
        return product


@dataclass(frozen=True, eq=False)
class Layer:
    """One move. The ``movers`` follow ``edges``; the ``stayers`` go unchanged to ``stays``. A choice has both."""

    position: int
    size_before: int
    size_after: int
    movers: Array
    edges: Edges
    stayers: Array
    stays: Array
    offered: Columns | None = None  # the movers' states, for a choice


@dataclass(frozen=True, eq=False)
class Graph:
    layers: Sequence[Layer]
    gains: Columns  # what each total has gained, in the local states after the last move
    exits: Array  # for each of those states, its number once all but the kept columns are dropped
    exit_states: Columns
    cutoff: float

    @property
    def cost(self) -> int:
        """Updates for each rest."""
        return sum(layer.size_after + len(layer.edges.rows) // 4 for layer in self.layers) + len(self.exits)

    def stretches(self, rests: int) -> Iterator[slice]:
        widest = max([len(self.exits), *(max(layer.size_after, len(layer.edges.rows)) for layer in self.layers)])
        step = max(1, _CELLS // widest)
        return (slice(start, start + step) for start in range(0, rests, step))

    @functools.cached_property
    def leaving(self) -> Edges:
        return Edges(np.arange(len(self.exits)), self.exits, np.ones(len(self.exits), np.int64)).transposed


def build(
    stage: Stage, local: Columns, totals: Sequence[str], kept: Collection[str], budget: Budget, *, free: bool
) -> Graph:
    """Follow the stage's moves from the distinct ``local`` states. With ``free``, choices go both ways."""
    names = [*local, *stage.scratch, *(name for name in totals if name in stage.columns)]
    table = np.zeros((len(names), len(local[END])), np.int64)
    table[: len(local)] = list(local.values())
    state = dict(zip(names, table, strict=True))
    layers, cutoff = [], 0.0
    for position, move in enumerate(stage.moves):
        movers, size = move.rows(state, free), table.shape[1]
        if not len(movers):
            continue
        choice = free and move.habit is not None
        stayers = np.arange(size) if choice else others(movers, size)
        parts, cut = listed(move, state, movers, budget)
        budget.rows(len(stayers) + sum(len(part.sources) for part in parts), len(names))
        after = arrivals(move, names, table, stayers, parts)
        numbers, examples = group_lines(after)
        edges = _edges(movers, parts, numbers[len(stayers) :], len(examples))
        offered = take(state, movers) if choice else None
        stays = numbers[: len(stayers)].copy()
        layers.append(Layer(position, size, len(examples), movers, edges, stayers, stays, offered))
        budget.hold(_EDGE_BYTES * len(edges.rows) + 8 * (2 * size + choice * len(names) * len(movers)))
        table, cutoff = after.take(examples, axis=1), cutoff + cut
        state = dict(zip(names, table, strict=True))
    leaving = [name for name in local if name in kept]
    exits, examples = group_lines(np.array([state[name] for name in leaving]))
    gains = {name: state[name].copy() for name in totals if name in state}
    return Graph(layers, gains, exits, {name: state[name][examples] for name in leaving}, cutoff)


def _edges(movers: Array, parts: Sequence[Transitions], targets: Array, size: int) -> Edges:
    sources = movers.searchsorted(np.concatenate([part.sources for part in parts]))
    numbers, firsts = group([sources * size + targets], len(sources))
    chances = add_up(numbers, np.concatenate([part.weights for part in parts]), len(firsts))
    return Edges(sources[firsts], targets[firsts], chances)


def step(before: Array, layer: Layer, takes: Array | None = None) -> Array:
    """Chances one move on. Without ``takes`` a choice goes both ways in full, which finds all that can be reached."""
    after = np.zeros((layer.size_after, before.shape[1]), before.dtype)
    after[layer.stays] = before.take(layer.stayers, axis=0)
    moving = before.take(layer.movers, axis=0)
    if takes is not None:
        after[layer.stays[layer.movers]] = moving * ~takes
        moving = moving * takes
    edges = layer.edges.transposed
    after[edges.filled] += edges.times(moving)
    return after


def leave(graph: Graph, last: Array, totals: Sequence[str]) -> Array:
    """Chances by exit state, followed by one row for what each total gains."""
    gains = [graph.gains[name].astype(last.dtype) @ last for name in totals]
    return np.vstack([graph.leaving.times(last), *gains])


def push(graph: Graph, chances: Array, totals: Sequence[str] = ()) -> Array:
    """Chances through the whole stage, laid out as ``leave`` gives them."""
    entries, rests = chances.shape
    if 2 * entries < rests and graph.cost > 20 * entries:  # cheaper to find the stage's own matrix first
        return np.asarray(push(graph, np.identity(entries, int).astype(chances.dtype), totals) @ chances)
    parts = [leave(graph, functools.reduce(step, graph.layers, chances[:, s]), totals) for s in graph.stretches(rests)]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def step_back(layer: Layer, after: Array) -> tuple[Array, Array | None]:
    """Values one move back: V(s) = max(V(stay), sum of chance × V(arrival)).

    For a choice, also what making it does: 1 where it gains, -1 where it loses, and 0 where it changes nothing.
    """
    before = np.empty((layer.size_before, after.shape[1]), after.dtype)
    before[layer.stayers] = after.take(layer.stays, axis=0)
    moved, verdict = layer.edges.times(after), None
    if layer.offered is not None:
        stay = before.take(layer.movers, axis=0)
        slack = 0 if after.dtype == object else 1e-13 * stay  # rounding must not break a tie
        gains = moved > stay + slack
        moved, verdict = np.where(gains, moved, stay), gains.view(np.int8) - (moved < stay - slack).view(np.int8)
    before[layer.movers] = moved
    return before, verdict
