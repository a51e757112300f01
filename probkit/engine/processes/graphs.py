"""A stage or a loop, worked out: its states as the nodes of a graph. Chances flow forwards, and values backwards.

Both are held in a matrix [node, rest]. A node has the columns that the moves touch, and a *rest* has all others. So a
move is worked out once for each node, however many rests there are.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, Columns, add_up
from probkit.engine.processes.equations import Cycle
from probkit.engine.processes.model import Choice

_CELLS = 2**19  # of a matrix at a time
_ITERATIONS = 1_000  # policy iteration takes about ten

Policy = Sequence[Array | None]  # for each level with a choice, the option that is made, as [node, rest]


@dataclass(eq=False)
class Edges:
    """Where a level's nodes lead. An edge's owner is ``option * len(nodes) + position of the node``."""

    owners: Array
    targets: Array
    chances: Array

    def push(self, moving: Array, chances: Array) -> None:
        """Add to the ``chances`` of the targets what the owners send."""
        self._forwards.add(moving, chances)

    def expect(self, values: Array, size: int) -> Array:
        """For each of ``size`` owners, the mean of its targets' ``values``."""
        means = np.zeros((size, values.shape[1]), values.dtype)
        self._backwards.add(values, means)
        return means

    @cached_property
    def _forwards(self) -> "_Sparse":
        return _Sparse(self.targets, self.owners, self.chances)

    @cached_property
    def _backwards(self) -> "_Sparse":
        return _Sparse(self.owners, self.targets, self.chances)


@dataclass(eq=False)
class _Sparse:
    """A sparse matrix that also holds fractions, and spares a scene the import of SciPy."""

    rows: Array
    columns: Array
    entries: Array

    def add(self, factor: Array, sums: Array) -> None:
        """Add its product with ``factor`` to ``sums``."""
        width = factor.shape[1]
        if width == 1:
            np.add.at(sums[:, 0], self.rows, factor[:, 0].take(self.columns) * self.entries)
        elif factor.dtype == object:
            np.add.at(sums, self.rows, factor[self.columns] * self.entries[:, None])
        else:
            for rows, columns, entries in self._bundles:
                sums[rows] += np.einsum("re,rec->rc", entries, factor.take(columns, axis=0))

    @cached_property
    def _bundles(self) -> list[tuple[Array, Array, Array]]:
        """Rows of about equal length, padded to rectangles: their numbers, columns and entries."""
        order = self.rows.argsort(kind="stable")
        lengths = np.bincount(self.rows)
        starts = lengths.cumsum() - lengths
        kinds = np.where(lengths, np.frexp(lengths - 1)[1], -1)
        bundles = []
        for kind in set(kinds.tolist()) - {-1}:
            own = (kinds == kind).nonzero()[0]
            places = np.arange(lengths[own].max())
            length = lengths[own, None]
            padded = order[starts[own, None] + np.minimum(places, length - 1)]
            bundles.append((own, self.columns[padded], np.where(places < length, self.entries[padded], 0)))
        return bundles


class Offer(NamedTuple):
    """A choice, as some nodes meet it."""

    choice: Choice
    position: int  # among the moves of its stage
    states: Columns
    habit: Array
    usable: Array  # [option, node]: it is allowed, and leads somewhere


@dataclass(eq=False)
class Level:
    """Nodes that lead only to those of later levels, unless there is a ``trap``.

    A level with one also leads back into itself, and ``trap(position)`` is the error for a node with no way out.
    """

    nodes: Array
    edges: Callable[[Array | None], Edges]  # at least those of one option for each node; for None, those of all
    offer: Offer | None = None
    gains: Mapping[str, Array] = field(default_factory=dict)  # by total, what a visit adds, as [option, node]
    trap: Callable[[int], Exception] | None = None

    @property
    def options(self) -> int:
        return len(self.offer.usable) if self.offer else 1

    def gained(self, name: str, visits: Array, made: Array | None) -> Array:
        """What the visits add to a total, as [node, rest]."""
        gains = self.gains[name]
        each = gains[0, :, None] if made is None else gains[made, np.arange(len(made))[:, None]]
        return np.asarray(visits * each.astype(visits.dtype, copy=False))


class Ties(NamedTuple):
    """Two floats are equally good if they differ by less than a ``share`` of the better one, plus ``noise``."""

    share: float
    noise: float
    keep_habit: bool  # among equally good options. Otherwise the first is made.

    def beaten(self, worth: Array, top: Array) -> Array:
        if worth.dtype == object:
            return np.asarray(worth < top)
        return np.asarray(worth < top - (self.share * np.abs(top) + self.noise))


@dataclass(eq=False)
class Graph:
    """The states that enter have the first nodes. ``entries`` has the cell of each in the matrix [node, rest]."""

    levels: Sequence[Level]
    size: int
    entries: Array
    exits: Array  # the nodes that leave
    exit_states: Columns
    ties: Ties
    rests: Columns = field(default_factory=dict)
    width: int = 1  # the number of rests
    cutoff: float = 0.0  # of the dice; in a loop, for each round
    beyond: Array = field(default_factory=lambda: np.arange(0))  # the nodes that were too unlikely to follow

    @property
    def habit(self) -> Policy:
        return [level.offer.habit[:, None] if level.offer else None for level in self.levels]

    @cached_property
    def first_nodes(self) -> int:
        return int(self.entries.max()) // self.width + 1

    def entered(self, weights: Array) -> Array:
        """The chances of the first nodes."""
        return add_up(self.entries, weights, self.first_nodes * self.width).reshape(self.first_nodes, self.width)

    def stretches(self, width: int) -> list[slice]:
        """The rests, a few at a time."""
        step = max(1, _CELLS // self.size)
        return [slice(start, start + step) for start in range(0, width, step)]


# Forwards


class Flow(NamedTuple):
    """What has become of some chances, for each rest."""

    exits: Array  # [exit, rest]
    beyond: Array
    gains: Columns  # by total


Watcher = Callable[[int, slice, Array], None]  # hears a level's position, some rests, and the visits [node, rest]


def flow(graph: Graph, entered: Array, policy: Policy | None = None, watcher: Watcher | None = None) -> Flow:
    """Chances through the graph. Without a ``policy`` every option is made in full, which finds all that can happen."""
    width = entered.shape[1]
    found = Flow(np.empty((len(graph.exits), width), entered.dtype), np.zeros(width), {})
    for stretch in graph.stretches(width):
        first = entered[:, stretch]
        chances = np.zeros((graph.size, first.shape[1]), first.dtype)
        chances[: len(first)] = first
        for position, level in enumerate(graph.levels):
            made = policy[position] if policy else None
            if made is not None and made.shape[1] > 1:
                made = made[:, stretch]
            visits = _push(level, chances, made)
            for name in level.gains:
                total = found.gains.setdefault(name, np.zeros(width, first.dtype))
                total[stretch] += level.gained(name, visits, made).sum(axis=0)
            if watcher:
                watcher(position, stretch, visits)
        found.exits[:, stretch] = chances.take(graph.exits, axis=0)
        if len(graph.beyond):
            found.beyond[stretch] = chances[graph.beyond].sum(axis=0)
    return found


def _push(level: Level, chances: Array, made: Array | None) -> Array:
    """Move the chances of a level's nodes on. Returns the mean number of visits to each."""
    visits = chances.take(level.nodes, axis=0)
    chances[level.nodes] = 0
    if level.trap:
        cycle, out = _split(level, _one_rest(level, made), level.trap)
        visits = cycle.solve(visits[:, 0], forwards=True)[:, None]
        out.push(visits, chances)
    elif level.options == 1:
        level.edges(None).push(visits, chances)
    elif made is None:
        level.edges(None).push(np.tile(visits, (level.options, 1)), chances)
    else:
        moving = (visits * (made == np.arange(level.options)[:, None, None])).reshape(-1, visits.shape[1])
        level.edges(made[:, 0] if made.shape[1] == 1 else None).push(moving, chances)
    return visits


def _one_rest(level: Level, made: Array | None) -> Array:
    return np.zeros(len(level.nodes), np.intp) if made is None else made[:, 0]


# Backwards


class Decided(NamedTuple):
    """Best play in one level."""

    made: Array  # [node, rest]
    worth: Array  # [option, node, rest]: the goal that is expected after each option; -inf if it is not usable
    beaten: Array  # the same shape: whether another option is better


def decide(graph: Graph, values: Array) -> Iterator[tuple[int, Decided]]:
    """Fill in the ``values`` from those of the exits, and yield the decisions of each level that has a choice.

    This is backward induction: value(node) = max over options of the sum of chance × value(target). Where a level leads
    back into itself, it is policy iteration from the habit.
    """
    for position in reversed(range(len(graph.levels))):
        level = graph.levels[position]
        if level.trap:
            decided = _iterate(level, values, graph.ties, level.trap)
        elif level.offer:
            worth = _worth(level, values)
            top = worth.max(axis=0)
            values[level.nodes] = top
            beaten = graph.ties.beaten(worth, top)
            decided = Decided(_unbeaten(beaten, level.offer.habit if graph.ties.keep_habit else None), worth, beaten)
        else:
            values[level.nodes] = _worth(level, values)[0]
        if level.offer:
            yield position, decided


def _worth(level: Level, values: Array) -> Array:
    size = len(level.nodes)
    worth = level.edges(None).expect(values, level.options * size).reshape(level.options, size, -1)
    if level.offer:
        worth[~level.offer.usable] = -np.inf
    return worth


def _unbeaten(beaten: Array, preferred: Array | None) -> Array:
    """The ``preferred`` option of each node if it is not beaten, and otherwise the first that is not."""
    first = np.zeros(beaten.shape[1:], np.min_scalar_type(len(beaten)))
    all_beaten = np.ones(first.shape, bool)
    for option in beaten[:-1]:
        all_beaten &= option
        first += all_beaten
    if preferred is None:
        return first
    return np.where(beaten[preferred, np.arange(len(preferred))], first, preferred[:, None])


def _iterate(level: Level, values: Array, ties: Ties, trap: Callable[[int], Exception]) -> Decided:
    """Improve the decisions until none can be. An option is replaced only by a better one, so play never stalls."""
    habit = level.offer.habit if level.offer else _one_rest(level, None)
    made = habit
    for _ in range(_ITERATIONS):
        cycle, out = _split(level, made, trap)
        values[level.nodes, 0] = cycle.solve(out.expect(values, len(made))[:, 0], forwards=False)
        worth = _worth(level, values)
        beaten = ties.beaten(worth, worth.max(axis=0))
        better = _still_ending(level, _unbeaten(beaten, made)[:, 0], made)
        if (better == made).all():
            with_habit = np.where(beaten[habit, np.arange(len(habit)), 0], made, habit)
            return Decided(_still_ending(level, with_habit, made)[:, None], worth, beaten)
        made = better
    raise InputError("the choices are too close to tell which is best. Ask for fractions, or limit the rounds.")


def _still_ending(level: Level, wished: Array, safe: Array) -> Array:
    """The ``wished`` options, but the ``safe`` ones wherever equally good options would go round in circles."""
    if (wished == safe).all():
        return safe
    return np.where(_split(level, wished, None)[0].stuck(), safe, wished)


def _split(level: Level, made: Array, trap: Callable[[int], Exception] | None) -> tuple[Cycle, Edges]:
    """The edges among a level's nodes, which are sorted, and those that lead out."""
    size = len(level.nodes)
    edges = level.edges(made)
    owners = edges.owners % size
    places = np.minimum(level.nodes.searchsorted(edges.targets), size - 1)
    within = level.nodes[places] == edges.targets
    out = Edges(owners[~within], edges.targets[~within], edges.chances[~within])
    cycle = Cycle(owners[within], places[within], edges.chances[within], add_up(out.owners, out.chances, size))
    if trap and cycle.stuck().any():
        raise trap(int(cycle.stuck().argmax()))
    return cycle, out
