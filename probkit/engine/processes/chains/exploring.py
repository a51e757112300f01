"""Finding the states of a chain, breadth first. The round of each state and choice is worked out once."""

import math
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.base.progress import progress
from probkit.engine.arrays import Array, Columns, add_up, group, stack, take
from probkit.engine.processes.chains import policies
from probkit.engine.processes.chains.graph import Graph
from probkit.engine.processes.chains.listing import LEFT, Lister, Numbering
from probkit.engine.processes.chains.model import Chain, count
from probkit.engine.processes.chains.refusals import still_running, too_large
from probkit.engine.results.cases import merged
from probkit.engine.running.budget import TOO_LARGE

_FRACTION_BYTES = 150  # of one transition whose chance is a Fraction
_FLOAT_BYTES = 20  # and of one with a float, with room to copy it once
_DEEPER = 1.1, 2.0  # after a vain look at the cut-off, the search goes at least and at most this much deeper
_STALLED = 3  # and this much, if the chance to get further has stopped falling


class _Layer(NamedTuple):
    """The states that are first reached in the same round. The fields are those of a Graph."""

    states: Columns
    ended: Array
    running: Array
    habit: Array
    allowed: Array
    firsts: Array
    lengths: Array


def explore(chain: Chain, fractions: bool, *, free: bool) -> Graph:
    """The states that the habit can reach or, with a ``free`` choice, that any play can.

    Where they go on without end, the search stops once no play has a chance above ``LEFT`` to get further.
    """
    search, look_from, beyond = _Search(chain, fractions, free), 0.0, math.inf
    may_cut = chain.rounds is None and not fractions
    with progress("Finding states", None) as advance:
        while count(search.frontier):
            depth = len(search.layers)
            if depth == chain.rounds:
                break
            if may_cut and search.any_end and depth >= look_from and search.flow.sum() < LEFT:
                graph = search.graph()
                before, beyond = beyond, _chance_beyond(graph, free)
                if beyond < LEFT:
                    return graph
                look_from = _next_look(depth, beyond, before)
            if depth == limits.STEPS.most and not (over := chain.ends_at(search.frontier, depth)).all():
                raise still_running(chain, take(search.frontier, ~over), fractions)
            advance(count(search.frontier))
            try:
                search.expand()
            except LimitError as error:
                raise too_large(chain, error, search.frontier, depth) from None
    return search.graph()


def _chance_beyond(graph: Graph, free: bool) -> float:
    """The most chance that play has to get beyond the states explored."""
    if free:
        return float((graph.start.weights * policies.escape(graph)[: len(graph.start.weights)]).sum())
    return float(policies.visits(graph, graph.habit)[graph.beyond].sum())


def _next_look(depth: int, beyond: float, before: float) -> float:
    """The depth at which a chance that keeps falling at the same rate is small enough."""
    if math.isclose(beyond, before):
        return _STALLED * depth if _STALLED**2 * depth < limits.STEPS.most else limits.STEPS.most
    least, most = _DEEPER
    factor = math.log(LEFT) / math.log(beyond) if beyond < 1 else most
    return min(depth * min(least * factor, most), limits.STEPS.most)


class _Search:
    def __init__(self, chain: Chain, fractions: bool, free: bool) -> None:
        self.chain, self.free = chain, free
        self.lister, self.numbering = Lister(chain, fractions), Numbering()
        first = chain.first_states(chain.start.solve(fractions)[0])
        self.start = merged(first.columns, first.weights, first.cutoff)
        self.numbering.of(self.start.columns)
        self.frontier = self.numbering.fresh()
        self.flow = self.start.weights.astype(float)  # at least this much can reach each state of the frontier
        self.layers: list[_Layer] = []
        self.targets, self.chances = [np.zeros(0, np.int32)], [self.start.weights[:0]]
        self.transitions, self.any_end = 0, False

    def expand(self) -> None:
        """Work out the rounds of the frontier. The states that they find are the next frontier."""
        layer, known = self._blank(), len(self.numbering)
        layer.ended[:] = self.chain.ends_at(layer.states, len(self.layers))
        self.any_end |= bool(layer.ended.any())
        layer.running[:] = ~layer.ended
        if layer.running.any():
            options = self.chain.options(take(layer.states, layer.running))
            layer.allowed[:, layer.running], layer.habit[layer.running] = options
        if not self.free:
            layer.allowed[:] &= np.arange(len(self.chain.choices))[:, None] == layer.habit
        shares = self.flow / np.maximum(layer.allowed.sum(axis=0), 1)
        found, flows = [], []
        for choice, allowed in enumerate(layer.allowed):
            for rows, (sources, after, chances, _) in self.lister.rounds(choice, layer.states, allowed.nonzero()[0]):
                targets = self.numbering.of(after)
                numbers, examples = group([sources, targets], len(sources))
                sources, targets, chances = (
                    sources[examples],
                    targets[examples],
                    add_up(numbers, chances, len(examples)),
                )
                if self.chain.rounds is None:
                    leaving = targets != (known - len(allowed) + rows)[sources]
                    sources, targets, chances = sources[leaving], targets[leaving], chances[leaving]
                self._keep(layer, choice, rows, sources, targets, chances)
                onward = targets >= known
                flows.append(
                    np.bincount(targets[onward] - known, shares[rows][sources[onward]] * chances[onward].astype(float))
                )
                found.append(self.numbering.fresh())
        self.layers.append(layer)
        self.frontier = stack(found) if found else take(layer.states, slice(0))
        self.flow = np.zeros(count(self.frontier))
        for flow in flows:
            self.flow[: len(flow)] += flow

    def _keep(self, layer: _Layer, choice: int, rows: Array, sources: Array, targets: Array, chances: Array) -> None:
        lengths = np.bincount(sources, minlength=len(rows))
        layer.lengths[choice, rows] = lengths
        layer.firsts[choice, rows] = self.transitions + lengths.cumsum() - lengths
        self.targets.append(targets)
        self.chances.append(chances)
        self.transitions += len(targets)
        each = _FRACTION_BYTES if self.lister.fractions else _FLOAT_BYTES
        limits.STATES.check(len(self.numbering), TOO_LARGE)
        limits.STATE_MEMORY.check(each * self.transitions / 1e6, TOO_LARGE)

    def _blank(self) -> _Layer:
        """The frontier, as states from which nothing is known to follow."""
        size = count(self.frontier)
        table = (len(self.chain.choices), size)
        return _Layer(
            self.frontier,
            ended=np.zeros(size, bool),
            running=np.zeros(size, bool),
            habit=np.zeros(size, np.intp),
            allowed=np.zeros(table, bool),
            firsts=np.zeros(table, np.int32),
            lengths=np.zeros(table, np.int32),
        )

    def graph(self) -> Graph:
        states, *fields = zip(*self.layers, self._blank(), strict=True)
        ended, running, habit, allowed, firsts, lengths = (np.concatenate(field, axis=-1) for field in fields)
        self.targets = [np.concatenate(self.targets)]
        self.chances = [np.concatenate(self.chances)]
        return Graph(
            self.chain,
            self.start,
            stack(states),
            ended=ended,
            running=running,
            habit=habit,
            allowed=allowed,
            firsts=firsts,
            lengths=lengths,
            targets=self.targets[0],
            chances=self.chances[0],
            cutoff=self.lister.cutoff,
        )
