"""A loop, worked out exactly: round by round while no state comes up again, and otherwise as a graph of its states."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.base.progress import progress
from probkit.engine.arrays import Array, Columns, count_rows, locate, runs, spans, stack, take
from probkit.engine.processes import graphs, stages
from probkit.engine.processes.equations import LEFT
from probkit.engine.processes.errors import never_ends, still_running, too_large
from probkit.engine.processes.graphs import Edges, Graph, Level, Offer, Ties
from probkit.engine.processes.model import ROUNDS, Loop, Plan, Step
from probkit.engine.processes.rounds import Numbering, Rounds, sums_by_source
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.engine.running.budget import TOO_LARGE, Budget

_TIES = Ties(share=1e-12, noise=1e-15, keep_habit=True)  # solving equations leaves more rounding than adding up does
_FRACTION_BYTES = 150  # of one transition whose chance is a Fraction
_FLOAT_BYTES = 20  # and of one with a float, with room to copy it once
_DEEPER = 1.1, 2.0  # after a vain look at the cut-off, the search goes at least and at most this much deeper
_STALLED = 3  # and this much, if the chance to get further has stopped falling
_CHUNK = 2**20  # transitions that are counted at a time


def advance(plan: Plan, step: Step, loop: Loop, before: Cases, budget: Budget) -> Cases:
    """The cases after a loop, under the habit."""
    rounds = Rounds(step, loop, before, budget)
    cases = _round_by_round(rounds)
    if not cases:
        graph = graph_of(rounds, free=False)
        cases = stages.after(plan, step, graph, before, graphs.flow(graph, graph.entered(before.weights)))
    if loop.turns == 1 or ROUNDS not in step.kept.intersection(plan.totals):
        return cases
    earlier: Any = before.means[ROUNDS]
    turns = cases.means[ROUNDS] - earlier  # here each turn counts as a round
    return replace(cases, means={**cases.means, ROUNDS: earlier + turns / loop.turns})


def _round_by_round(rounds: Rounds) -> Cases | None:
    """The last states; or None as soon as a state is seen to come up in two rounds.

    A state that counts its rounds never comes up again. A graph of it would take much memory and save no work.
    """
    loop = rounds.loop
    cases = rounds.start
    fractions = rounds.budget.fractions
    done: list[Cases] = []
    mean_rounds = 0 * cases.weights.sum()
    landmark: Columns = {}  # the states of the last round whose number is a power of two, as in Brent's cycle search
    with progress("Playing rounds", loop.last_turn) as advance:
        for played in range(limits.STEPS.most * loop.turns + 1):
            over = loop.is_over(cases.columns, len(cases.weights), played)
            if over.any():
                gather_into(done, cases.where(over))
                cases = cases.where(~over)
            running = cases.weights.sum()
            if not running or (running < LEFT and not fractions and loop.rounds is None):
                break
            whole_rounds, further_turns = divmod(played, loop.turns)
            if not further_turns:
                if landmark and locate(landmark, count_rows(landmark), cases.columns, len(cases.weights)).max() >= 0:
                    return None
                if whole_rounds.bit_count() <= 1:
                    landmark = cases.columns
            if played == limits.STEPS.most * loop.turns:
                raise still_running(loop, cases.columns, fractions)
            try:
                cases = _next_round(rounds, cases)
            except LimitError as error:
                raise too_large(loop, error, cases.columns, played) from None
            mean_rounds += running
            advance(1)
    cutoff = rounds.start.cutoff + float(running) + rounds.cutoff * float(mean_rounds)
    means = {name: mean + mean_rounds * (name == ROUNDS) for name, mean in rounds.start.means.items()}
    return replace(gathered(done), cutoff=cutoff, means=means)


def _next_round(rounds: Rounds, cases: Cases) -> Cases:
    habit = rounds.offered(cases.columns)[1]
    after: list[Cases] = []
    for option in range(len(rounds.choice.options)):
        for rows, found in rounds.listed(option, cases.columns, (habit == option).nonzero()[0]):
            gather_into(after, merged(found.columns, cases.weights[rows][found.sources] * found.weights))
            limits.STATES.check(len(after[0].weights), TOO_LARGE)
    return gathered(after)


# Finding the states


def graph_of(rounds: Rounds, *, free: bool) -> Graph:
    """The states that the habit can reach or, with a ``free`` choice, that any play can.

    Where they go on without end, the search stops once no play has a chance above ``LEFT`` to get further.
    """
    loop = rounds.loop
    search = _Search(rounds, free)
    may_cut = loop.rounds is None and not rounds.budget.fractions
    look_from = 0.0
    beyond = math.inf
    with progress("Finding states", None) as advance:
        while count_rows(search.frontier) and len(search.layers) != loop.last_turn:
            depth = len(search.layers)
            if may_cut and search.any_end and depth >= look_from and search.flow.sum() < LEFT:
                graph = search.graph()
                before = beyond
                beyond = _chance_beyond(graph, rounds.start.weights, free)
                if beyond < LEFT:
                    return graph
                look_from = _next_look(depth, beyond, before)
            if depth == limits.STEPS.most * loop.turns:
                over = loop.is_over(search.frontier, count_rows(search.frontier), depth)
                if not over.all():
                    raise still_running(loop, take(search.frontier, ~over), rounds.budget.fractions)
            advance(count_rows(search.frontier))
            try:
                search.expand()
            except LimitError as error:
                raise too_large(loop, error, search.frontier, depth) from None
    return search.graph()


def escape(graph: Graph) -> Array:
    """From each node, the highest chance that any play has to get beyond the cut-off."""
    scale = 1e200  # so that the least of chances stand clear of the noise that counts as a tie
    values = np.zeros((graph.size, 1))
    if len(graph.beyond):
        values[graph.beyond] = scale
        for _ in graphs.decide(graph, values):
            pass
    return values[:, 0] / scale


def _chance_beyond(graph: Graph, start: Array, free: bool) -> float:
    if free:
        return float(start @ escape(graph)[graph.entries])
    return float(graphs.flow(graph, graph.entered(start)).beyond.sum())


def _next_look(depth: int, beyond: float, before: float) -> float:
    """The depth at which a chance that keeps falling at the same rate is small enough."""
    if math.isclose(beyond, before):
        return _STALLED * depth if _STALLED**2 * depth < limits.STEPS.most else limits.STEPS.most
    least, most = _DEEPER
    factor = math.log(LEFT) / math.log(beyond) if beyond < 1 else most
    return min(depth * min(least * factor, most), limits.STEPS.most)


class _Nodes(NamedTuple):
    """What is known of some states. The last three are [option, state], or have one line for the habit."""

    ended: Array
    running: Array  # a state that has neither ended nor is running lies beyond the search
    habit: Array
    firsts: Array  # where its transitions begin in the list of all
    lengths: Array
    stay: Array  # the mean number of rounds until the state changes


class _Search:
    """Breadth first. The round of each state and option is worked out once.

    Without a most number of rounds, a transition from a state to itself is left out, and the others are scaled up.
    """

    def __init__(self, rounds: Rounds, free: bool) -> None:
        self.rounds = rounds
        self.free = free
        rounds.bytes_each = _FRACTION_BYTES if rounds.budget.fractions else _FLOAT_BYTES
        self.numbering = Numbering()
        self.entries = self.numbering.of(rounds.start.columns)
        self.frontier = self.numbering.fresh()
        # At least this much can reach each state of the frontier.
        self.flow: Array = np.bincount(self.entries, rounds.start.weights.astype(float))
        self.layers: list[tuple[Columns, _Nodes]] = []
        self.targets = [np.zeros(0, np.int32)]
        self.chances = [rounds.budget.ones(0)]
        self.transitions = 0
        self.any_end = False

    def expand(self) -> None:
        """Work out the rounds of the frontier. The states that they find are the next frontier."""
        states = self.frontier
        layer = self._blank()
        size = count_rows(states)
        known = len(self.numbering)
        layer.ended[:] = self.rounds.loop.is_over(states, size, len(self.layers))
        layer.running[:] = ~layer.ended
        self.any_end |= bool(layer.ended.any())
        followed = np.zeros((len(self.rounds.choice.options), size), bool)
        if layer.running.any():
            followed[:, layer.running], layer.habit[layer.running] = self.rounds.offered(take(states, layer.running))
        if not self.free:
            followed &= np.arange(len(followed))[:, None] == layer.habit
        shares = self.flow / np.maximum(followed.sum(axis=0), 1)
        found = [take(states, slice(0))]
        flows = []
        for option, own in enumerate(followed):
            for rows, (sources, after, chances, _) in self.rounds.listed(option, states, own.nonzero()[0]):
                targets = self.numbering.of(after)
                found.append(self.numbering.fresh())
                onward = (targets >= known).nonzero()[0]
                sent = shares[rows][sources[onward]] * chances[onward].astype(float)
                flows.append(np.bincount(targets[onward] - known, sent))
                self._keep(layer, option * self.free, rows, known - size, Edges(sources, targets, chances))
        self.layers.append((states, layer))
        self.frontier = stack(found)
        self.flow = np.zeros(count_rows(self.frontier))
        for flow in flows:
            self.flow[: len(flow)] += flow

    def _keep(self, layer: _Nodes, line: int, rows: Array, first_node: int, edges: Edges) -> None:
        sources = edges.owners
        targets = edges.targets
        chances = edges.chances
        if self.rounds.loop.rounds is None:
            leaves = targets != (first_node + rows)[sources]
            leaving = sums_by_source(sources, chances * leaves, len(rows))
            sources = sources[leaves]
            targets = targets[leaves]
            leaving[leaving == 0] = self.rounds.budget.ones(1)
            chances = chances[leaves] / leaving[sources]
            layer.stay[line, rows] = 1 / leaving
        lengths = np.bincount(sources, minlength=len(rows))
        layer.lengths[line, rows] = lengths
        layer.firsts[line, rows] = self.transitions + lengths.cumsum() - lengths
        self.targets.append(targets)
        self.chances.append(chances)
        self.transitions += len(targets)
        limits.STATES.check(len(self.numbering), TOO_LARGE)
        limits.STATE_MEMORY.check(self.rounds.bytes_each * self.transitions / 1e6, TOO_LARGE)

    def _blank(self) -> _Nodes:
        """The frontier, as states from which nothing is known to follow."""
        size = count_rows(self.frontier)
        shape = (len(self.rounds.choice.options) if self.free else 1, size)
        return _Nodes(
            ended=np.zeros(size, bool),
            running=np.zeros(size, bool),
            habit=np.zeros(size, np.intp),
            firsts=np.zeros(shape, np.int32),
            lengths=np.zeros(shape, np.int32),
            stay=self.rounds.budget.ones(shape[0] * size).reshape(shape),
        )

    def graph(self) -> Graph:
        states, layers = zip(*self.layers, (self.frontier, self._blank()), strict=True)
        nodes = _Nodes(*(np.concatenate(field, axis=-1) for field in zip(*layers, strict=True)))
        self.targets = [np.concatenate(self.targets)]
        self.chances = [np.concatenate(self.chances)]
        chain = _Chain(self.rounds, self.free, stack(states), nodes, self.targets[0], self.chances[0])
        if self.rounds.loop.last_turn is None:
            levels = chain.levels_in_order()
            exits = nodes.ended.nonzero()[0]
            beyond = (~nodes.ended & ~nodes.running).nonzero()[0]
        else:
            levels, last = chain.levels_by_round(np.unique(self.entries), self.rounds.loop.last_turn)
            exits = np.union1d(nodes.ended.nonzero()[0], last)
            beyond = exits[:0]
        exit_states = take(chain.states, exits)
        size = len(nodes.ended)
        return Graph(levels, size, self.entries, exits, exit_states, _TIES, cutoff=self.rounds.cutoff, beyond=beyond)


# Putting them in order


@dataclass(frozen=True, eq=False)
class _Chain:
    """All states that were found, and the transitions between them."""

    rounds: Rounds
    free: bool
    states: Columns
    nodes: _Nodes
    targets: Array
    chances: Array

    def levels_by_round(self, first: Array, most: int) -> tuple[list[Level], Array]:
        """One level for each round, since the best choice depends on the rounds left; and the nodes after the last."""
        levels: list[Level] = []
        reached = first
        visits = 0
        known: dict[bytes, tuple[Level, Array]] = {}
        while len(levels) < most and self.nodes.running[reached].any():
            running = reached[self.nodes.running[reached]]
            if running.tobytes() not in known:
                self.rounds.budget.hold(8 * len(running) * (4 + self.free * (len(self.states) + 3)))
                known[running.tobytes()] = self._level(running), np.bincount(self._successors(running)).nonzero()[0]
            level, reached = known[running.tobytes()]
            levels.append(level)
            passes = 4 if self.free and not self.rounds.budget.fractions else 1
            self.rounds.budget.charge(passes * int(self.nodes.lengths[:, running].sum()))
            visits += len(running)
            limits.STATES.check(visits * self.free, TOO_LARGE)  # best play keeps a decision for each
        return levels, reached

    def levels_in_order(self) -> list[Level]:
        """The running states, from the start to the end."""
        running = self.nodes.running
        habit = self.nodes.habit * self.free
        stuck = running & (self.nodes.lengths[habit, np.arange(len(habit))] == 0)
        if stuck.any():
            raise never_ends(self.rounds.loop, self.states, int(stuck.argmax()))
        arrivals = np.zeros(len(running), np.int64)
        for first in range(0, len(self.targets), _CHUNK):
            arrivals += np.bincount(self.targets[first : first + _CHUNK], minlength=len(running))
        layers = _topological(arrivals, running, self._successors)
        if sum(map(len, layers)) == np.count_nonzero(running):
            return [self._level(layer) for layer in layers]
        return self._levels_with_cycles()

    def _levels_with_cycles(self) -> list[Level]:
        """States that can reach each other (a strongly connected component) share a level."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        size = len(self.nodes.running)
        targets = self._successors(np.arange(size))
        owners = np.arange(size, dtype=np.int32).repeat(self.nodes.lengths.sum(axis=0))
        links = csr_array((np.ones(len(targets), bool), (owners, targets)), (size, size))
        total, labels = connected_components(links, connection="strong")
        before = labels[owners]
        after = labels[targets]
        apart = before != after
        between = csr_array((apart[apart], (before[apart], after[apart])), (total, total))
        layers = _topological(
            np.bincount(between.indices, minlength=total),
            np.bincount(labels[self.nodes.running], minlength=total) > 0,
            lambda some: between.indices[runs(between.indptr[some], between.indptr[some + 1] - between.indptr[some])],
        )
        members = labels.argsort(kind="stable")
        sizes = np.bincount(labels)
        firsts = sizes.cumsum() - sizes
        levels = []
        for layer in layers:
            nodes = np.sort(members[runs(firsts[layer], sizes[layer])])
            trap = functools.partial(self._never_ends, nodes) if sizes[layer].max() > 1 else None
            levels.append(replace(self._level(nodes), trap=trap))
        return levels

    def _never_ends(self, nodes: Array, position: int) -> Exception:
        return never_ends(self.rounds.loop, self.states, nodes[position])

    def _level(self, nodes: Array) -> Level:
        offer = None
        if self.free:
            usable = self.nodes.lengths[:, nodes] > 0
            offer = Offer(self.rounds.choice, 0, take(self.states, nodes), self.nodes.habit[nodes], usable)
        return Level(nodes, functools.partial(self._edges, nodes), offer, {ROUNDS: self.nodes.stay[:, nodes]})

    def _edges(self, nodes: Array, made: Array | None) -> Edges:
        if made is None:
            owners, places = spans(self.nodes.firsts[:, nodes].ravel(), self.nodes.lengths[:, nodes].ravel())
        else:
            positions, places = spans(self.nodes.firsts[made, nodes], self.nodes.lengths[made, nodes])
            owners = (made.astype(np.intp) * len(nodes) + np.arange(len(nodes)))[positions]
        return Edges(owners, self.targets[places], self.chances[places])

    def _successors(self, nodes: Array) -> Array:
        """Where any option leads from these states, in their order, with repeats."""
        places = runs(self.nodes.firsts[:, nodes].T.ravel(), self.nodes.lengths[:, nodes].T.ravel())
        return np.asarray(self.targets[places])


def _topological(arrivals: Array, wanted: Array, successors: Callable[[Array], Array]) -> list[Array]:
    """Kahn's order: each layer has the nodes whose ``arrivals`` all come from earlier ones. Cycles are left over."""
    layers = []
    ready = (wanted & (arrivals == 0)).nonzero()[0]
    while len(ready):
        layers.append(ready)
        reached = successors(ready)
        np.subtract.at(arrivals, reached, 1)
        ready = np.unique(reached[arrivals[reached] == 0])
        ready = ready[wanted[ready]]
    return layers
