"""One stage, worked out exactly: cross states with outcomes, make the move, merge equal states.

While states are few, each is taken through the moves whole, with its chance. Otherwise they are split into the columns
that the stage touches and the rest, and only the first part is taken through, which makes a graph.
"""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array, Columns, add_up, group, group_lines, take
from probkit.engine.processes import graphs
from probkit.engine.processes.columns import Of, PerMember, Rows, zeros
from probkit.engine.processes.graphs import Edges, Flow, Graph, Level, Offer, Ties
from probkit.engine.processes.model import (
    END,
    PASS,
    ROUNDS,
    Block,
    Choice,
    Move,
    Outcomes,
    Plan,
    Stage,
    Step,
    forget_after_the_end,
)
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE, Budget

_TIES = Ties(share=1e-13, noise=0.0, keep_habit=False)  # an optional move that changes nothing is passed up
_ROW = "(row)"  # the column that says from which of the states before the stage a row comes
FEW_STATES = 2_000  # so many are quicker to carry whole than to split
_CROWDED = 16_000  # unless one move turns them into more than this
_FEW_ROWS = 50  # so many are quicker to carry along than to merge
FRACTION = 20  # a row whose chance is a fraction counts as so many
_EDGE_BYTES = 80  # laid out for products in both directions
_PACKED = 3  # the columns of a rest are narrow, so that this many cost as much as one


class _Crowded(Exception):
    """A move has too many outcomes to carry whole."""


def advance(plan: Plan, step: Step, before: Cases, budget: Budget) -> Cases:
    """The cases after a stage, under the habit."""
    if before.columns.keys() <= {END, *step.columns}:
        return carried_whole(plan, step, before, budget)
    if len(before.weights) <= FEW_STATES:
        with contextlib.suppress(_Crowded, LimitError):
            return carried_whole(plan, step, before, budget, room=_CROWDED // (FRACTION if budget.fractions else 1))
    graph = graph_of(step, before.columns, len(before.weights), plan.totals, budget, free=False)
    budget.release()
    return after(plan, step, graph, before, flow_through(graph, graph.entered(before.weights)))


def carried_whole(plan: Plan, step: Step, before: Cases, budget: Budget, room: int | None = None) -> Cases:
    """Without a limit on its ``room``, the states that come out are merged, and sorted by the columns left alone."""
    local, rest = _split(step, before.columns)
    if len(before.weights) <= _FEW_ROWS:
        local = rest | local
        rest = {}
    elif rest:
        local[_ROW] = np.arange(len(before.weights))
    walk = _Carrying(step, local, before.weights, budget, room)
    walk.make_moves(free=False)
    chances = walk.tags
    gains = {name: walk.table[name].astype(chances.dtype) @ chances for name in plan.totals if name in walk.table}
    states = {name: column for name, column in walk.table.items() if name in step.kept and name not in plan.totals}
    rest = {name: column for name, column in rest.items() if name in step.kept}
    forget_after_the_end(states, plan.watch)
    if rest:
        rest_of = group(list(rest.values()), len(before.weights))[0]
        examples, chances = _distinct([rest_of[walk.table[_ROW]], *states.values()], chances)
        states = take(rest, walk.table[_ROW][examples]) | take(states, examples)
        forget_after_the_end(states, plan.watch)
    elif room is None or len(chances) > _FEW_ROWS:
        examples, chances = _distinct(list(states.values()), chances)
        states = take(states, examples)
    return Cases(states, chances, before.cutoff + walk.cutoff, _means(step, before, gains))


def _distinct(columns: Sequence[Array], chances: Array) -> tuple[Array, Array]:
    """One row for each state, and that state's whole chance."""
    numbers, examples = group(columns, len(chances))
    sums = add_up(numbers, chances, len(examples))
    possible = sums.nonzero()[0]  # a chance can be too small for a float
    return examples[possible], sums[possible]


def _split(step: Step, state: Columns) -> tuple[Columns, Columns]:
    """The columns that the stage touches, and the rest."""
    rest = dict(state)
    local = {name: rest.pop(name) for name in (END, *step.columns) if name in rest}
    return local, rest


def flow_through(graph: Graph, entered: Array) -> Flow:
    """With far more rests than first nodes, it is cheaper to follow each of those nodes alone."""
    if 2 * len(entered) >= graph.width:
        return graphs.flow(graph, entered)
    each = graphs.flow(graph, np.identity(len(entered), int).astype(entered.dtype))
    return Flow(each.exits @ entered, each.beyond, {name: gain @ entered for name, gain in each.gains.items()})


def after(plan: Plan, step: Step, graph: Graph, before: Cases, flow: Flow) -> Cases:
    """The cases that leave a graph."""
    chances = flow.exits.ravel()
    cells = (chances > 0).nonzero()[0]
    return carried_on(step, graph, before, flow, states_at(plan, step, graph, cells), chances[cells])


def carried_on(step: Step, graph: Graph, before: Cases, flow: Flow, states: Columns, chances: Array) -> Cases:
    """New states and chances, with the totals and the cut-off so far."""
    gains = {name: gain.sum() for name, gain in flow.gains.items()}
    cutoff = graph.cutoff * float(gains.get(ROUNDS, 1)) + float(flow.beyond.sum())
    return Cases(states, chances, before.cutoff + cutoff, _means(step, before, gains))


def _means(step: Step, before: Cases, gains: Mapping[str, Any]) -> dict[str, Any]:
    zero = 0 * before.weights[0]
    return {name: mean + gains.get(name, 0) if name in step.kept else zero for name, mean in before.means.items()}


def states_at(plan: Plan, step: Step, graph: Graph, cells: Array) -> Columns:
    """The whole states in some cells of the matrix [exit, rest], less all that no longer matters."""
    limits.STATES.check(len(cells), TOO_LARGE)
    exits = cells // graph.width
    rests = cells - exits * graph.width
    leaving = {name: _narrow(column) if graph.rests else column for name, column in graph.exit_states.items()}
    state = take(leaving, exits) | take({name: own for name, own in graph.rests.items() if name in step.kept}, rests)
    forget_after_the_end(state, plan.watch)
    return state


def _narrow(column: Array) -> Array:
    return column.astype(np.int8) if np.abs(column).max() < 128 else column


def graph_of(step: Step, state: Columns, size: int, totals: Collection[str], budget: Budget, *, free: bool) -> Graph:
    """Follow a stage's moves from some states. With ``free``, choices go every way."""
    local, rest = _split(step, state)
    budget.rows(size, len(state) // _PACKED)
    node_of, nodes = group(list(local.values()), size)
    rest_of, rests = group(list(rest.values()), size)
    width = len(rests)

    walk = _Linking(step, take(local, nodes), len(nodes), budget)
    walk.make_moves(free)
    exits, exit_states = walk.leave(totals)

    cells = max(len(nodes), len(exits)) * width
    budget.states(cells // 8)
    # Best play is refused while it explores, which is quick, so it may plan twice the work.
    budget.charge(cells + walk.cost * (width // 2 if free else min(width, 2 * len(nodes))))
    if free:
        budget.hold(8 * size + 2 * width * sum(len(level.nodes) for level in walk.levels if level.offer))
    entries = (node_of * width + rest_of).astype(np.int32)
    return Graph(walk.levels, walk.size, entries, exits, exit_states, _TIES, take(rest, rests), width, walk.cutoff)


class _Fork(NamedTuple):
    """The ways in which a move turns out for some rows."""

    move: Move
    option: int  # its position in a choice
    parents: Array  # for each way, the row
    outcomes: Outcomes


class _Walk:
    """Takes rows through the moves of a stage. A move without dice changes them in place, and any other branches."""

    room: int | None = None  # the most rows

    def __init__(self, step: Step, states: Columns, tags: Array, budget: Budget) -> None:
        self.step = step
        self.budget = budget
        self.cutoff = 0.0
        self.names = [*states, *(name for name in step.columns if name not in states)]
        self.places, width = _places(self.names)
        lines = np.zeros((width, len(tags)), np.int64)
        for name, column in states.items():
            lines[self.places[name]] = column
        self.hold(lines, tags)

    def hold(self, lines: Array, tags: Array) -> None:
        self.lines = lines
        self.table = {name: lines[place] for name, place in self.places.items()}
        self.tags = tags  # what each row carries along

    def tidy(self) -> None:
        """Merge equal rows, if that is worth it."""

    def follow(self, forks: Sequence[_Fork], stayers: Array, offer: Offer | None) -> None:
        """Go on with the ``stayers``, and with what has become of the other rows."""
        raise NotImplementedError

    def make_moves(self, free: bool) -> None:
        for stage in (*self.step.leading, self.step.stage):
            self._make_moves_of(stage, free)

    def _make_moves_of(self, stage: Stage, free: bool) -> None:
        for position, move in enumerate(stage.moves):
            if isinstance(move, Block):
                self._enter(move)
                continue
            if isinstance(move, Choice) or move.dice:
                self.tidy()
            rows = stage.taking_part(move, self.table, len(self.tags)).nonzero()[0]
            if not len(rows):
                continue
            if isinstance(move, Choice):
                self._choose(position, move, rows, free)
            elif move.dice:
                self._branch([self._fork(move, rows)])
            else:
                move.make(Rows(self.table, rows, move.columns), {})

    def _enter(self, block: Block) -> None:
        """The rows that do not enter are put aside until the others have left."""
        aside = []
        while len(self.tags):
            self.budget.calls(len(block.moves))
            taking = np.broadcast_to(block.when(self._all(block)) if block.when else True, len(self.tags))
            if not taking.all():
                aside.append((self.lines.compress(~taking, axis=1), self.tags[~taking]))
                self.hold(self.lines.compress(taking, axis=1), self.tags[taking])
            if len(self.tags):
                self._play(block)
            if not block.again:
                break
        if aside:
            lines, tags = zip((self.lines, self.tags), *aside, strict=True)
            self.hold(_end_to_end([own for own in lines if own.size]), np.concatenate(tags))

    def _play(self, block: Block) -> None:
        around = self.places
        width = len(self.lines)
        if block.own:
            self.places = _places([*around, *block.own])[0]
            self.hold(np.vstack([self.lines, *(zeros(name, len(self.tags)) for name in block.own)]), self.tags)
        for move in block.moves:
            if isinstance(move, Block):
                self._enter(move)
            elif move.dice:
                self.tidy()
                self._branch([self._fork(move, np.arange(len(self.tags)))])
            else:
                move.make(self._all(move), {})
        self.places = around
        self.hold(self.lines[:width], self.tags)

    def _all(self, move: Move | Block) -> Rows:
        return Rows(self.table, np.arange(len(self.tags)), move.columns)

    def _choose(self, position: int, choice: Choice, taking: Array, free: bool) -> None:
        rows = Rows(self.table, taking, choice.columns)
        offer = None
        if free:
            allowed = choice.allowed(rows)
            offer = Offer(choice, position, take(self.table, taking), choice.by_habit(rows, allowed), allowed)
            makers = {at: taking[own] for at, own in enumerate(allowed)}
        else:
            habit = choice.by_habit(rows)
            makers = {at: taking[habit == at] for at, option in enumerate(choice.options) if option is not PASS}
        forks = [self._fork(choice.options[at], own, at) for at, own in makers.items() if len(own)]
        if forks:
            self._branch(forks, offer)

    def _fork(self, move: Move, rows: Array, option: int = 0) -> _Fork:
        if move.dice:
            outcomes = move.dice.listed(Rows(self.table, rows, move.columns), self.budget)
        else:
            outcomes = Outcomes(np.arange(len(rows)), {}, self.budget.ones(len(rows)))
        return _Fork(move, option, rows[outcomes.sources], outcomes)

    def _branch(self, forks: Sequence[_Fork], offer: Offer | None = None) -> None:
        parents = _end_to_end([fork.parents for fork in forks])
        if self.room and len(self.tags) + len(parents) > self.room:
            raise _Crowded
        self.budget.rows(len(parents), len(self.lines))
        self.cutoff += max([fork.outcomes.cutoff for fork in forks])
        moving = np.zeros(len(self.tags), bool)
        moving[parents] = True
        self.follow(forks, (~moving).nonzero()[0], offer)

    def _moved(self, forks: Sequence[_Fork], rows: Array) -> Array:
        """A copy of the ``rows``. The last of them are the forks' parents, and make their moves."""
        lines = self.lines.take(rows, axis=1)
        end = len(rows)
        for move, _, parents, outcomes in reversed(forks):
            own = lines[:, end - len(parents) : end]
            end -= len(parents)
            before = Rows(self.table, parents, move.columns)
            for name, values in move.changes(before, outcomes.columns):
                if isinstance(name, Of):
                    own[self.places[name.column]][before[name.who], np.arange(len(parents))] = values
                else:
                    own[self.places[name]] = values
        return lines


class _Carrying(_Walk):
    """Each row carries its chance."""

    def __init__(self, step: Step, states: Columns, chances: Array, budget: Budget, room: int | None) -> None:
        super().__init__(step, states, chances, budget)
        self.room = room
        self.untidy = False  # some rows may be equal

    def follow(self, forks: Sequence[_Fork], stayers: Array, offer: Offer | None) -> None:
        rows = np.concatenate([stayers, *[fork.parents for fork in forks]])
        chances = self.tags[rows]
        chances[len(stayers) :] *= _end_to_end([fork.outcomes.weights for fork in forks])
        self.hold(self._moved(forks, rows), chances)
        self.untidy = True

    def tidy(self) -> None:
        few = _FEW_ROWS if self.budget.fractions else self.room // 2 if self.room else FEW_STATES
        if self.untidy and len(self.tags) > few:
            numbers, examples = group_lines(self.lines)
            self.hold(self.lines.take(examples, axis=1), add_up(numbers, self.tags, len(examples)))
            self.untidy = False


class _Linking(_Walk):
    """Each row carries its node in a graph. The rows are those nodes from which no edge leads yet."""

    def __init__(self, step: Step, states: Columns, size: int, budget: Budget) -> None:
        super().__init__(step, states, np.arange(size), budget)
        self.size = size
        self.levels: list[Level] = []
        self.cost = 0  # updates for each rest

    def follow(self, forks: Sequence[_Fork], stayers: Array, offer: Offer | None) -> None:
        """An edge leads to the node of a state that has stayed, if there is one, and otherwise to a new node."""
        parents = _end_to_end([fork.parents for fork in forks])
        moved = self._moved(forks, parents)
        near = self._within_range(stayers, moved)
        numbers, examples = group_lines(np.concatenate([self.lines.take(near, axis=1), moved], axis=1))
        node_of = np.full(len(examples), -1)
        node_of[numbers[: len(near)]] = self.tags[near]
        fresh = (node_of < 0).nonzero()[0]
        node_of[fresh] = self._new_nodes(len(fresh))

        movers = np.bincount(parents) > 0
        nodes = self.tags[movers.nonzero()[0]]
        positions = movers.cumsum() - 1
        owners = _end_to_end([positions[fork.parents] + (fork.option * len(nodes) if offer else 0) for fork in forks])
        chances = _end_to_end([fork.outcomes.weights for fork in forks])
        self._add_level(nodes, Edges(owners, node_of[numbers[len(near) :]], chances), offer, {})

        lines = np.empty((len(self.lines), len(stayers) + len(fresh)), np.int64)
        for old, new in zip(self.lines, lines, strict=True):
            old.take(stayers, out=new[: len(stayers)], mode="clip")
        lines[:, len(stayers) :] = moved.take(examples[fresh] - len(near), axis=1)
        self.hold(lines, np.concatenate([self.tags[stayers], node_of[fresh]]))

    def _within_range(self, rows: Array, lines: Array) -> Array:
        """Those of the ``rows`` that may equal some state of the ``lines``, where a closer look would cost more."""
        if len(rows) < max(lines.shape[1], FEW_STATES):
            return rows
        for own, low, high in zip(self.lines, lines.min(axis=1), lines.max(axis=1), strict=True):
            values = own[rows]
            rows = rows.compress((values >= low) & (values <= high))
        return rows

    def leave(self, totals: Collection[str]) -> tuple[Array, Columns]:
        """Merge the nodes that agree on what is kept. Returns the exits and their states."""
        names = [name for name in self.names if name in self.step.kept and name not in totals]
        size = len(self.tags)
        numbers, examples = group([self.table[name] for name in names], size)
        exits = self._new_nodes(len(examples))
        gains = {name: self.table[name][None].copy() for name in totals if name in self.table}
        self._add_level(self.tags, Edges(np.arange(size), exits[numbers], self.budget.ones(size)), None, gains)
        return exits, take({name: self.table[name] for name in names}, examples)

    def _new_nodes(self, count: int) -> Array:
        self.size += count
        return np.arange(self.size - count, self.size)

    def _add_level(self, nodes: Array, edges: Edges, offer: Offer | None, gains: Columns) -> None:
        self.levels.append(Level(nodes, lambda _: edges, offer, gains))
        self.cost += len(nodes) + len(edges.owners) // 4
        self.budget.hold(_EDGE_BYTES * len(edges.owners) + 8 * len(nodes) * (len(self.names) if offer else 1))


def _places(names: Sequence[str]) -> tuple[dict[str, int | slice], int]:
    """Where each column lies among the lines of one array, and how many lines that has."""
    places: dict[str, int | slice] = {}
    width = 0
    for name in names:
        places[name] = slice(width, width + name.members) if isinstance(name, PerMember) else width
        width += name.members if isinstance(name, PerMember) else 1
    return places, width


def _end_to_end(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
